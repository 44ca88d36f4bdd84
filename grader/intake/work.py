"""All that a student handed in, as a person looks at it: also what no task runs, such as a notebook's text."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from grader.intake.archives import expand
from grader.intake.entries import Entry, HandIn
from grader.intake.items import Item, Listing, Unreadable
from grader.intake.limits import NOTEBOOK_BYTES
from grader.intake.students import list_attempt


@contextmanager
def files_of(hand_in: HandIn) -> Iterator[list[Item]]:
    """They can be read until the block ends."""
    listing = Listing()
    with listing.opened:
        list_attempt(listing, hand_in)
        expand(listing)
        yield sorted(listing.items, key=lambda item: item.name)


def work_digest(entry: Entry, use: Sequence[str] = ()) -> str:
    """It changes with any file of any attempt, and with a person's choice among them. Markers' files hold it."""
    digest = hashlib.sha256(ascii(sorted(use)).encode())
    for hand_in in entry.hand_ins:
        with files_of(hand_in) as items:
            for item in items:
                digest.update(ascii((item.name, item.size)).encode())
                with suppress(Unreadable):
                    digest.update(item.read() if item.size <= NOTEBOOK_BYTES else b"")
    return digest.hexdigest()[:12]
