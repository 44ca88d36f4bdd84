"""The names that each LMS gives to what it packs into a download."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from grader.formats.decoding import decode_text
from grader.formats.text import common_start
from grader.intake import limits
from grader.intake.dates import read_date
from grader.intake.entries import HandIn, Layout
from grader.intake.file_tree import TreeNode
from grader.intake.hand_ins import list_hand_in
from grader.intake.items import Listing, Unreadable
from grader.intake.wanted import Wanted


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
    feedback_prefix: str = ""
    attachment: str = ""
    """Canvas's number for the file. A text entry has none."""
    attempt_word: str = ""
    """Blackboard's word for "attempt", which is in the language of whoever downloaded it."""


Labelled = list[tuple[TreeNode, Label]]
Named = list[tuple[TreeNode, str]]

_MOST_FILES_EACH = 5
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
    return Label(found["id"] or found["name"], found["name"], found["file"] or "", feedback_prefix=prefix)


def _canvas(name: str, is_folder: bool) -> Label | None:
    found = _CANVAS_ANONYMOUS.fullmatch(name) or _CANVAS.fullmatch(name) or _CANVAS_TEXT.fullmatch(name)
    if not found:
        return None
    who, attachment = (found.groupdict("").get(part, "") for part in ("name", "attachment"))
    return Label(found["id"], who, found["file"], late=bool(found["late"]), attachment=attachment)


def _blackboard(name: str, is_folder: bool) -> Label | None:
    """Read a Blackboard name. The id still has the assignment's title before it: see `_blackboard_title`."""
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


def _is_blackboard(labelled: Labelled, real: int) -> bool:
    """Whether Blackboard made the names. A student may put any word before a time, so only "attempt" is proof."""
    labels = [label for _, label in labelled]
    if any(label.attempt_word == "attempt" for label in labels):
        return True
    heads = {label.id for label in labels}
    shares_a_title = len(heads) > 1 and _blackboard_title(heads, {}) != ""
    return real < 2 * len(labels) and (shares_a_title or any(label.is_receipt for label in labels))


def _is_canvas(labelled: Labelled, real: int) -> bool:
    """Whether Canvas made the names. `s01_2025_10_lists.py` and `lab_1_900123_s01.py` only fit its pattern."""
    files = [(node, label) for node, label in labelled if not node.is_folder]
    ids, names = {label.id for _, label in files}, {label.name for _, label in files}
    attachments = {label.attachment or node.name for node, label in files}
    if not 0 < real <= 2 * len(files) or len({(label.id, label.name) for _, label in files}) > len(ids):
        return False
    # One name throughout is an assignment's, unless the download is of a single student or two namesakes.
    return len(names) > 1 or names == {""} or len(attachments) == len(files) <= _MOST_FILES_EACH


def _with_receipts(labelled: Labelled) -> Labelled:
    """Add what Blackboard's receipts hold: the students' names, and the files' names before it changed them."""
    names, usernames, originals = {}, {}, {}
    for node, label in labelled:
        if label.is_receipt:
            name, username, files = _read_receipt(_receipt_text(node), node.name)
            originals.update(files)
            if username:
                names[label.id], usernames[label.id] = name, username
    title = _blackboard_title({label.id for _, label in labelled}, usernames)
    mended = []
    for node, it in labelled:
        file = originals.get(node.name) or it.file
        mended.append((node, replace(it, id=it.id.removeprefix(title), name=names.get(it.id, ""), file=file)))
    return mended


def _blackboard_title(heads: set[str], usernames: dict[str, str]) -> str:
    """The start that all of `<assignment>_<username>` share. Both may hold underscores, so a receipt decides."""
    for head, username in usernames.items():
        title = head.removesuffix(username)
        if title.endswith("_") and all(other.startswith(title) for other in heads):
            return title
    first = min(heads)
    return first[: first.rfind("_", 0, common_start(first, max(heads))) + 1]


def _read_receipt(text: str, receipt: str) -> tuple[str, str, dict[str, str]]:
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


def _receipt_text(node: TreeNode) -> str:
    listing = Listing()
    list_hand_in(listing, HandIn(tuple(node.parts("receipt.txt"))))
    try:
        return "".join(decode_text(item.read())[0] for item in listing.items if item.size <= limits.MB)
    except Unreadable:
        return ""


def _with_student_ids(labelled: Labelled) -> Labelled:
    """Put the student's number in `id`. Brightspace doesn't say which of its two that is: it is the one that varies."""
    if len({it.id for _, it in labelled}) >= len({it.assignment for _, it in labelled}):
        return labelled
    return [(node, replace(it, id=it.assignment, assignment=it.id)) for node, it in labelled]


def _own_names(files: Labelled, wanted: list[Wanted]) -> Named:
    return [(node, label.file) for node, label in files if not label.is_receipt]


def _blackboard_names(files: Labelled, wanted: list[Wanted]) -> Named:
    return _own_names(files, wanted) or [(node, "receipt.html") for node, _ in files]


def _canvas_names(files: Labelled, wanted: list[Wanted]) -> Named:
    """Undo Canvas's renaming of a second `lists.py` to `lists-1.py`, unless the number tells two files apart."""
    plain = [_COLLISION.sub("", label.file) for _, label in files]
    counts, named = Counter(plain), []
    for (node, label), name in zip(files, plain, strict=True):
        is_asked_for = any(want.resembles(label.file) and not want.resembles(name) for want in wanted)
        named.append((node, label.file if counts[name] > 1 or is_asked_for else name))
    return named


@dataclass(frozen=True)
class Naming:
    """How one LMS names what it packs into a download."""

    label: Callable[[str, bool], Label | None]
    """Reads one name, given whether it is a folder's."""
    makes_sense: Callable[[Labelled, int], bool] = lambda labelled, real: True
    """Whether the names that fit are this LMS's and not chance, given how many might be students."""
    corrected: Callable[[Labelled], Labelled] = list
    """Mends the labels by what only the whole download shows."""
    file_names: Callable[[Labelled, list[Wanted]], Named] = _own_names
    """Gives one attempt's files the names that the student gave them."""
    has_times: bool = False


NAMINGS = {
    Layout.MOODLE: Naming(_moodle),
    Layout.BLACKBOARD: Naming(_blackboard, _is_blackboard, _with_receipts, _blackboard_names, has_times=True),
    Layout.BRIGHTSPACE: Naming(_brightspace, corrected=_with_student_ids, has_times=True),
    Layout.CANVAS: Naming(_canvas, _is_canvas, file_names=_canvas_names),
}
"""They are tried in this order. Canvas is last, because its names are the least distinctive."""
