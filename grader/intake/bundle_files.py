"""The files in a student's folder that the self-check put there. None is an answer, unless they have worked in it."""

import re
from contextlib import suppress
from itertools import islice

from grader.formats.file_digests import written_digest
from grader.intake import limits
from grader.intake.items import Item, Unreadable

BEFORE_THE_UPDATE = "before the update"
"""Tags the student's own version of a given file that had to be replaced."""
PAGES = "selfcheck-report*.html"
"""What the launcher leaves where there is no terminal."""
CASES_FILE = "test_selfcheck.py"
"""Where pytest finds a bundle's cases. It is nobody's work, unless the spec asks for a file of that name."""

_NAMES = frozenset({"selfcheck.py", "TASKS.md", "report.html", "result.json"})
_NUMBERED = re.compile(rf"selfcheck-report(-\d+)?\.html|.* \({BEFORE_THE_UPDATE}( \d+)?\)(\.[^.]*)?")
_SIDE_COPY = re.compile(r"(?P<stem>.*) \(from the bundle ?(?P<seal>\d*)( \d+)?\)(?P<suffix>\.[^./]*)?(\.txt)?")
_MOST_SIDE_COPIES = 50


def is_from_the_selfcheck(base: str) -> bool:
    return base in _NAMES or _NUMBERED.fullmatch(base) is not None


def side_copy_tag(name: str, data: bytes) -> str:
    """The tag for a side copy: the staff's version of a file that is the student's to keep.

    Its number is made from the contents, so that an edit shows, whichever revision the copy came from.
    """
    return f"from the bundle {_seal(name, data)}"


def original_of(name: str) -> str:
    """The file that a side copy was put beside, or nothing if it is no side copy."""
    return found["stem"] + (found["suffix"] or "") if (found := _SIDE_COPY.fullmatch(name)) else ""


def untouched_side_copies(items: list[Item]) -> set[Item]:
    untouched = set()
    copies = ((item, found) for item in items if (found := _SIDE_COPY.fullmatch(item.base)))
    for item, found in islice(copies, _MOST_SIDE_COPIES):
        with suppress(Unreadable):
            if item.size <= limits.NOTEBOOK_BYTES and found["seal"] == _seal(item.base, item.read()):
                untouched.add(item)
    return untouched


def _seal(name: str, data: bytes) -> str:
    # Only digits, since letters among them could spell a task's file, such as a2.py.
    return f"{int(written_digest(name, data), 16) % 10**6:06}"
