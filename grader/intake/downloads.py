"""The names that each LMS gives to what it packs into a download."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from grader.formats.text import common_start
from grader.intake.dates import read_date


@dataclass(frozen=True, slots=True)
class Label:
    """What an LMS says about a file or folder through its name."""

    id: str
    name: str
    file: str
    """The student's own name for it; empty for a folder of theirs."""
    time: datetime | None = None
    late: bool = False
    is_receipt: bool = False
    assignment: str = ""
    moodle_prefix: str = ""
    attachment: str = ""
    """Canvas's number for the file. A text entry has none."""
    attempt_word: str = ""
    """Blackboard's word for "attempt", which is in the language of whoever downloaded it."""


_MOODLE = re.compile(r"(?P<name>.*?)_(?:(?P<id>\d*)_)?assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?", re.DOTALL)
_CANVAS = re.compile(
    r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*)_(?P<attachment>\d+)_(?P<file>.+)", re.DOTALL
)
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?anon_(?P<id>[^\W_]+)_(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)", re.DOTALL
)
_CANVAS_TEXT = re.compile(r"(?P<name>.+?)(?P<late>_LATE|_late)?_(?P<id>\d+)_(?P<file>(?:text|link)\.html)")
_COLLISION = re.compile(r"-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")
_BLACKBOARD = re.compile(
    r"(?P<head>.+?_.+?)_(?P<word>[^_\d]+)_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))", re.DOTALL
)
# A receipt's labels are translated, so its lines are known by their shape.
_RECEIPT_LABEL = r"[^:：\n]{1,100}[:：] ?"
_RECEIPT_NAME = re.compile(rf"^{_RECEIPT_LABEL}(.{{0,300}})[(（](.{{1,300}})[)）][ \t]*$", re.MULTILINE)
_RECEIPT_FILE = re.compile(rf"^{_RECEIPT_LABEL}(.+)\n(?={_RECEIPT_LABEL}(.+))", re.MULTILINE)
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-(?P<assignment>\d+) - (?P<name>.+?) ?- "
    r"(?P<time>[\w .,]{0,20}\d{4}[\w\s.,:]{3,14}?)(?: - (?P<file>.+))?",
    re.DOTALL,
)


def _moodle(name: str, is_folder: bool) -> Label | None:
    if not (found := _MOODLE.fullmatch(name)):
        return None
    # Moodle reads a feedback file's name in the way that it wrote the download's.
    ending = "/" if found["file"] is None else "_/" if is_folder else "_"
    prefix = f"{name[: found.start('plugin')]}file{ending}"
    return Label(found["id"] or found["name"], found["name"], found["file"] or "", moodle_prefix=prefix)


def _canvas(name: str, is_folder: bool) -> Label | None:
    found = _CANVAS_ANONYMOUS.fullmatch(name) or _CANVAS.fullmatch(name) or _CANVAS_TEXT.fullmatch(name)
    if not found:
        return None
    who, attachment = (found.groupdict("").get(part, "") for part in ("name", "attachment"))
    return Label(found["id"], who, found["file"], late=bool(found["late"]), attachment=attachment)


def _blackboard(name: str, is_folder: bool) -> Label | None:
    """The id still has the assignment's title before it: see `blackboard_title`."""
    if not (found := _BLACKBOARD.fullmatch(name)):
        return None
    try:
        time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
    return Label(
        found["head"], "", found["file"] or "", time, is_receipt=found["file"] is None, attempt_word=found["word"]
    )


def _brightspace(name: str, is_folder: bool) -> Label | None:
    if not (found := _BRIGHTSPACE.fullmatch(name)):
        return None
    time = read_date(found["time"])
    return Label(found["id"], found["name"], found["file"] or "", time, assignment=found["assignment"])


LABELLERS: dict[str, Callable[[str, bool], Label | None]] = {
    "moodle": _moodle,
    "blackboard": _blackboard,
    "brightspace": _brightspace,
    "canvas": _canvas,
}
"""Canvas is last, because its names are the least distinctive."""


def without_collision(file: str) -> str:
    """Canvas renames a second upload of `lists.py` to `lists-1.py`."""
    return _COLLISION.sub("", file)


def blackboard_title(heads: set[str], usernames: dict[str, str]) -> str:
    """The start that all of `<assignment>_<username>` share. Both may hold underscores, so a receipt decides."""
    for head, username in usernames.items():
        title = head.removesuffix(username)
        if title.endswith("_") and all(other.startswith(title) for other in heads):
            return title
    first = min(heads)
    return first[: first.rfind("_", 0, common_start(first, max(heads))) + 1]


def read_receipt(text: str, receipt: str) -> tuple[str, str, dict[str, str]]:
    """From Blackboard's receipt: the name, the username, and each file's original name by its name in the download.

    `receipt` is the receipt's own name, with which those of the attempt's files begin.
    """
    start = f"{receipt.removesuffix('.txt')}_"
    who = next((found for found in _RECEIPT_NAME.finditer(text) if f"_{found[2]}_" in start), None)
    originals = {
        stored.strip(): re.split(r"[/\\]", original)[-1].strip()
        for original, stored in _RECEIPT_FILE.findall(text)
        if stored.strip().startswith(start)
    }
    return (who[1].strip(), who[2], originals) if who else ("", "", originals)
