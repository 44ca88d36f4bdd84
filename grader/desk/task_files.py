"""A student's files on the marking page: highlighted, with what is said of a line beside it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape, unescape

from markupsafe import Markup

from grader.desk.blocks import Block, Line
from grader.desk.handed_in import candidates, shown_files
from grader.desk.sheet import Sheet
from grader.formats.outline import outline
from grader.model.files import Location, line_name
from grader.model.results import SubmissionResult, TaskResult
from grader.report import wording
from grader.report.highlight import highlight

_TAG = re.compile("(<[^>]*>)")


@dataclass(frozen=True)
class Tab:
    name: str
    source: str | None
    blocks: Sequence[Block]


class Files:
    def __init__(self, sheet: Sheet, result: SubmissionResult, outcome: TaskResult) -> None:
        desk, student, self._sources = sheet.desk, sheet.student, result.sources
        use = desk.files_to_use(student)
        shown, anonymous = shown_files(student.entry, desk.spec, result, sheet.task, use), desk.seat.anonymous
        self.tabs = [Tab(it.masked_name if anonymous else it.name, it.source, it.blocks) for it in shown]
        rivals = candidates(student.entry, desk.spec, use) if result.review and sheet.task.manual else []
        undecided = {it.wanted for it in rivals} - {it.wanted for it in rivals if it.is_chosen}
        has_its_own = sheet.task.file and sheet.task.file not in undecided and any(it.is_asked_for for it in shown)
        self.must_choose = bool(undecided) and not has_its_own
        """A person has yet to say which file answers the task."""
        self.flags = dict(reversed(list(_flags(outcome))))
        self.start = self._start(sheet.task.function)
        self._sheet = sheet
        self._masks = {
            name: file.masked_name
            for file in shown
            for name in (file.name, file.source, file.name.rpartition("/")[2])
            if name and anonymous
        }

    def _start(self, function: str) -> Location | None:
        """Where the task's function is defined, in the first file. The last definition is the one that ran."""
        source = next((it for it in self._sources if self.tabs and it.name == self.tabs[0].source), None)
        if not (source and function):
            return None
        lines = [each.first for each in outline(source.text) if function.partition(".")[0] in each.defines]
        return Location(source.name, lines[-1]) if lines else None

    def position(self, source: str | None) -> int | None:
        return next((at for at, each in enumerate(self._sources) if each.name == source), None)

    def line_id(self, location: Location) -> str:
        return f"L{self.position(location.file)}-{location.line}"

    def line_name(self, location: Location) -> str:
        at = self.position(location.file)
        line = f"line {location.line}" if at is None else line_name(self._sources[at], location.line)
        tab = next((each for each in self.tabs[1:] if each.source == location.file), None)
        return f"{tab.name}, {line}" if tab else line

    def lines(self, tab: Tab, block: Block) -> Iterator[tuple[Line, Markup, Location | None]]:
        html = self.masked("\n".join(highlight("\n".join(line.text for line in block.lines))))
        for line, marked_up in zip(block.lines, html.split("\n"), strict=True):
            yield line, marked_up, Location(tab.source, line.number) if tab.source and line.number else None

    def masked(self, html: str) -> Markup:
        """The HTML, in whose text neither the student nor their files are named, if the marker may not know them."""
        if not self._sheet.desk.seat.anonymous:
            return Markup(html)
        parts = _TAG.split(str(html))
        parts[::2] = [escape(self._masked_text(unescape(text))) for text in parts[::2]]
        return Markup("".join(parts))

    def _masked_text(self, text: str) -> str:
        for name in sorted(self._masks, key=len, reverse=True):
            text = text.replace(name, self._masks[name]) if "." in name else text
        return self._sheet.desk.masked(text, self._sheet.student)


def _flags(outcome: TaskResult) -> Iterator[tuple[Location, str]]:
    """What the grader has to say of single lines."""
    said = [(it.location, it.message) for each in outcome.adjustments for it in each.places or [each]]
    for case in wording.failures(outcome.cases):
        said += [(note.location, note.message) for note in case.diagnoses if not note.task]
        said.append((case.location, wording.message_of(case)))
    return ((at, wording.clip_message(message.partition("\n")[0], 300)) for at, message in said if at)
