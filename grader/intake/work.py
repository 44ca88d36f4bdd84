"""All that a student handed in, as a person looks at it: also what no task runs, such as a notebook's text."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from grader.intake.archives import expand
from grader.intake.entries import Entry, HandIn
from grader.intake.items import Item, Listing, Unreadable
from grader.intake.limits import NOTEBOOK_BYTES, UNPACKED_BYTES
from grader.intake.students import list_attempt
from grader.model.marking import FILES_DIGITS

_ARCHIVE = re.compile(r"\.zip/", re.IGNORECASE)


@contextmanager
def files_of(hand_in: HandIn) -> Iterator[list[Item]]:
    """They can be read until the block ends."""
    listing = Listing()
    with listing.opened:
        list_attempt(listing, hand_in)
        expand(listing)
        yield sorted(listing.items, key=lambda item: item.name)


def work_digest(entry: Entry, use: Sequence[str] = ()) -> str:
    """It changes with any file of any attempt, and with a person's choice among them.

    Markers' files hold it, so it must be the same in every release and on every machine. That leaves out line endings,
    which git converts, and the folders and zips that a file lies in, which depend on who unpacked the download.
    """
    return _digest(list(map(_contents, entry.hand_ins)))[:FILES_DIGITS] + _digest(sorted(set(use)))[:6]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _contents(hand_in: HandIn) -> list[tuple[str, str]]:
    """Each file's name and hash. For a file that can't be read within the limits, its size stands in."""
    contents, left = set(), UNPACKED_BYTES
    with files_of(hand_in) as items:
        opened = {item.name[: end.end() - 1] for item in items for end in _ARCHIVE.finditer(item.name)}
        for item in (each for each in items if each.name not in opened):
            content = str(item.size)
            if item.size <= min(NOTEBOOK_BYTES, left):
                left -= item.size
                with suppress(Unreadable):
                    content = hashlib.sha256(item.read().replace(b"\r\n", b"\n")).hexdigest()
            contents.add((item.base, content))
    return sorted(contents)
