"""All that a student handed in, as a marker sees it."""

import codecs
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial

from grader.desk.blocks import Block, Html, Room, code_blocks, picture, picture_type, plain_blocks, remark
from grader.desk.notebook_view import markdown_blocks, notebook_blocks
from grader.formats.decoding import decode_source, decode_text
from grader.formats.saved_notebooks import saved_cells
from grader.formats.text import plural, printable
from grader.intake import limits
from grader.intake.archives import expand
from grader.intake.assembly import Offer, offer_of
from grader.intake.broken_cells import with_cells_restored
from grader.intake.by_hand import files_for
from grader.intake.choice import Chooser, files_named, use_text
from grader.intake.entries import Entry, HandIn
from grader.intake.items import Item, Listing, Unreadable
from grader.intake.sources import is_named_as_notebook
from grader.intake.students import list_attempt, read_attempts
from grader.intake.wanted import looks_like_python
from grader.marks.attempts import attempts_to_grade
from grader.model.files import Source
from grader.model.results import SubmissionResult
from grader.model.spec import Spec, Task

_MOST_FILES = 100
_MOST_RIVALS = 12
_TEXT_BYTES = 2 * limits.MB
_DATA_CHARACTERS = 5_000
_MARKDOWN = (".md", ".markdown")
_PROSE = (".txt", ".rst", ".tex", "")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
_NOT_TEXT = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".xls", ".xlsx", ".ppt", ".pptx", ".zip", ".rar", ".7z", ".gz")
_DATA = (".csv", ".tsv", ".json", ".html", ".xml", ".yaml", ".yml", ".toml")
# What follows any other dot may be a surname.
_KINDS = frozenset({".py", ".ipynb", *_MARKDOWN, *_PROSE, *_PICTURES, *_NOT_TEXT, *_DATA})


@dataclass(frozen=True)
class ShownFile:
    name: str
    masked_name: str
    """For a marker who may not know whose it is. `name`, `path` and `source` may all hold the student's name."""
    path: str
    """In the hand-in, as `use` names it."""
    source: str | None
    """The name of the result's source whose lines these are."""
    size: int
    blocks: tuple[Block, ...]
    is_asked_for: bool = False
    """It answers the task, or with no task given, any task."""


@dataclass(frozen=True)
class Candidate:
    wanted: str
    """The spec's `file` that it could answer."""
    use: str
    file: ShownFile
    is_chosen: bool = False


def shown_files(
    entry: Entry, spec: Spec, result: SubmissionResult, task: Task | None = None, use: Sequence[str] = ()
) -> list[ShownFile]:
    """The files of the attempt that counts: the task's first, then other graded ones. `use` is a person's choice."""
    if not entry.hand_ins:
        return []
    counted = _attempt_that_counts(entry, spec, result, use)
    files = _files_of(counted, spec, result, task, use)
    if counted is not entry.hand_ins[-1]:
        at = sum(file.is_asked_for for file in files)
        files[at:at] = _later_work(counted, entry.hand_ins[-1], spec, task)
    return files


def _later_work(counted: HandIn, latest: HandIn, spec: Spec, task: Task | None) -> Iterator[ShownFile]:
    """Manual tasks' own files that changed afterwards. Only the code decides which attempt counts."""
    automatic = {each.file for each in spec.tasks if not each.manual}
    tasks = [each for each in ([task] if task else spec.tasks) if each.file not in automatic]
    with _opened(counted, spec) as (before, _), _opened(latest, spec) as (after, _):
        earlier, viewer = {item.name: item for item in before.items}, _Viewer(after, spec)
        for item in list(dict.fromkeys(it for each in tasks for it in files_for(each, after.items)))[:_MOST_RIVALS]:
            if not _is_copy(item, earlier.get(item.name)):
                file, said = viewer.show(item, None, True), "{} (from the latest attempt)"
                yield replace(file, name=said.format(file.name), masked_name=said.format(file.masked_name))


def _is_copy(item: Item, other: Item | None) -> bool:
    with suppress(Unreadable):
        return other is not None and item.size == other.size <= limits.NOTEBOOK_BYTES and item.read() == other.read()
    return False


def _files_of(
    hand_in: HandIn, spec: Spec, result: SubmissionResult, task: Task | None, use: Sequence[str]
) -> list[ShownFile]:
    with _opened(hand_in, spec) as (offer, listing):
        sources = _origins(offer, result.sources, use)
        answers = {each.id: [it for it, source in sources.items() if source.name == each.file] for each in result.tasks}
        asked = {each.id: answers.get(each.id) or files_for(each, offer.items) for each in spec.tasks}
        anyones = [item for items in asked.values() for item in items]
        first = (task and asked[task.id]) or anyones
        notebooks = [item.written_by for item in first if item.written_by]
        rest = sorted(offer.items, key=lambda item: (not looks_like_python(item.base), item.name))
        ordered = list(dict.fromkeys((*first, *notebooks, *anyones, *sources, *rest)))
        viewer = _Viewer(offer, spec)
        files = [viewer.show(item, sources.get(item), item in first) for item in ordered[:_MOST_FILES]]
        more = len(ordered) - len(files)
        missed = [f"{plural(more, 'more file')} can't be listed here."] if more else []
        if listing.unread or listing.refused:
            missed.append("Part of this hand-in can't be read, such as a damaged or very large archive.")
        rest_of_it = ShownFile("Not shown", "Not shown", "", None, 0, tuple(map(remark, missed)))
        return [*files, rest_of_it] if missed else files


def candidates(entry: Entry, spec: Spec, use: Sequence[str] = ()) -> list[Candidate]:
    """The files between which a person must choose, or has chosen by `use`. Rivals are next to one another."""
    found: dict[str, dict[str, Candidate]] = {}
    for hand_in in reversed(entry.hand_ins if spec.penalty_regime else entry.hand_ins[-1:]):
        with _opened(hand_in, spec) as (offer, listing):
            if listing.refused:
                continue
            unaided, viewer = Chooser(offer.files).choose(), _Viewer(offer, spec)
            chosen = Chooser(offer.files).choose(use).chosen if use else unaided.chosen
            for want in offer.files.wanted:
                rivals, pick = unaided.rivals.get(want, [])[:_MOST_RIVALS], chosen.get(want)
                if pick is not unaided.chosen.get(want):
                    rivals += filter(None, (unaided.chosen.get(want), pick))
                for item in rivals:
                    known, text = found.setdefault(want.pattern, {}), use_text(want, item)
                    if text not in known:
                        known[text] = Candidate(want.pattern, text, viewer.show(item), item is pick)
    return [each for rivals in found.values() for each in rivals.values()]


@contextmanager
def _opened(hand_in: HandIn, spec: Spec) -> Iterator[tuple[Offer, Listing]]:
    listing = Listing()
    with listing.opened:
        list_attempt(listing, hand_in)
        expand(listing)
        yield offer_of(listing, spec), listing


def _attempt_that_counts(entry: Entry, spec: Spec, result: SubmissionResult, use: Sequence[str]) -> HandIn:
    if spec.penalty_regime is None or len(entry.hand_ins) == 1:
        return entry.hand_ins[-1]
    handed_in = read_attempts(entry, spec, use)
    number = next((each.number for each in result.attempts if each.counted), 1)
    counted = attempts_to_grade(handed_in, spec.penalty_regime)[:number][-1]
    return next(hand_in for hand_in, each in zip(entry.hand_ins, handed_in, strict=True) if each is counted)


def _origins(offer: Offer, sources: Sequence[Source], use: Sequence[str]) -> dict[Item, Source]:
    """The file that each source was read from. One that has been edited since it was graded has no source."""
    items, origins = offer.items + offer.written, {}
    named = [item for text in use for item in files_named(text, items)]
    for source in sources:
        near = [item for item in items if f"/{item.path}".endswith(f"/{source.name}")]
        # Intake renames a file whose name is taken, or which some file system can't hold.
        near = near or [item for item in items if looks_like_python(item.base)]
        near.sort(key=lambda item: (item not in named, len(item.name), item.name))
        if found := next((it for it in near if it not in origins and _reads_as(offer, it, source)), None):
            origins[found] = source
    return origins


def _reads_as(offer: Offer, item: Item, source: Source) -> bool:
    try:
        decoded = offer.reader.decoded(item)
    except Unreadable:
        return False
    return with_cells_restored(decoded.source, decoded.broken).text == with_cells_restored(source, decoded.broken).text


class _Viewer:
    def __init__(self, offer: Offer, spec: Spec) -> None:
        self._offer, self._room, self._bytes = offer, Room(), limits.SOURCE_BYTES
        self._asked_names = {task.file.rpartition("/")[2] for task in spec.tasks}
        self._numbers = {item: number for number, item in enumerate(offer.items + offer.written, 1)}
        self._by_name = {item.name: item for item in offer.items}
        self._bases = Counter(item.base for item in self._numbers)

    def show(self, item: Item, source: Source | None = None, is_asked_for: bool = False) -> ShownFile:
        try:
            blocks = self._blocks(item, source)
        except Unreadable:
            blocks = [remark(f"This file ({_size(item.size)}) is damaged, or too large to show here.")]
        name, masked = printable(item.name), self._masked(item)
        source_name = source.name if source else None
        return ShownFile(name, masked, item.name, source_name, item.size, tuple(blocks), is_asked_for)

    def _masked(self, item: Item) -> str:
        if item.base in self._asked_names:
            return item.base if self._bases[item.base] == 1 else f"{item.base} (file {self._numbers[item]})"
        return f"file {self._numbers[item]}{item.suffix if item.suffix in _KINDS else ''}"

    def _read(self, item: Item, most: int) -> bytes:
        if item.size > min(most, self._bytes):
            raise Unreadable(f"{item.name} is too large.")
        self._bytes -= item.size
        return item.read()

    def _blocks(self, item: Item, source: Source | None) -> list[Block]:
        room, is_notebook = self._room, is_named_as_notebook(item) or bool(source and source.cells)
        if source and (item.written_by or not source.cells) and source.text.strip():
            return code_blocks(source.text, 1, room)
        not_text = remark(f"This kind of file ({_size(item.size)}) can't be shown here. Open it from the hand-in.")
        if item.suffix in _NOT_TEXT:
            return [not_text]
        data = self._read(item, limits.NOTEBOOK_BYTES if is_notebook or item.suffix in _PICTURES else _TEXT_BYTES)
        if not data.strip():
            return [remark("This file is empty.")]
        if item.suffix in _PICTURES or picture_type(data):
            return [Html(picture(data, "A picture that was handed in", room, is_svg=item.suffix == ".svg"))]
        if b"\0" in data[:4096] and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return [not_text]
        text, _ = (decode_source if item.suffix == ".py" else decode_text)(data)
        return self._text_blocks(item, text, source)

    def _text_blocks(self, item: Item, text: str, source: Source | None) -> list[Block]:
        room, find = self._room, partial(self._picture_beside, item)
        is_json = text.lstrip().startswith("{")
        if is_json and (cells := saved_cells(text)) is not None:
            return notebook_blocks(cells, source, room, find)
        if is_json and is_named_as_notebook(item):
            damaged = remark("This notebook is damaged, so it is shown as plain text.")
            return [damaged, *plain_blocks(text, "file-text", room, _DATA_CHARACTERS)]
        if looks_like_python(item.base):
            return code_blocks(text, None, room)
        if item.suffix in _MARKDOWN:
            return markdown_blocks(text, room, find)
        if item.suffix in _PROSE or item.base in self._asked_names:
            return plain_blocks(text, "file-text", room)
        return plain_blocks(text, "file-text", room, _DATA_CHARACTERS)

    def _picture_beside(self, beside: Item, address: str) -> tuple[bytes, bool] | None:
        if item := self._by_name.get(posixpath.normpath(beside.folder + address)):
            with suppress(Unreadable):
                return self._read(item, limits.NOTEBOOK_BYTES), item.suffix == ".svg"
        return None


def _size(size: int) -> str:
    if size < 1024:
        return plural(size, "byte")
    return f"{size / 1024:,.0f} KB" if size < limits.MB else f"{size / limits.MB:,.1f} MB"
