"""A student's source on their page, and links to its lines."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from urllib.parse import quote

from markupsafe import Markup

from grader.formats.identity_cache import by_identity
from grader.model.files import Location, Source
from grader.model.results import SubmissionResult, TaskResult
from grader.report import markup, wording
from grader.report.comments import markdown
from grader.report.highlight import highlight

MOST_FILES = 10
MOST_LINES = 5000
MOST_CHARACTERS = 200_000
"""Of each file."""


@dataclass(frozen=True)
class _Uncounted(Source):
    """A source of an attempt that doesn't count. The one that counts is on the page too, with the same name."""


@dataclass(frozen=True)
class CodeListing:
    name: str
    lines: Markup
    left_out: bool


def listed_sources(result: SubmissionResult, *, counts: bool = True) -> tuple[Source, ...]:
    """The sources that a page lists, with those that were graded first. Links to them stay within their attempt."""
    sources = result.sources if counts else tuple(_Uncounted(**vars(source)) for source in result.sources)
    if len(sources) < 2:
        return sources
    graded = {task.file for task in result.tasks}
    pinned = {location.file for task in result.tasks for location in _pinned_places(task)}
    return tuple(sorted(sources, key=lambda it: (it.name not in graded, it.name not in pinned))[:MOST_FILES])


def listings(result: SubmissionResult, sources: Sequence[Source]) -> list[CodeListing]:
    flags: dict[str, dict[int, str]] = {}
    for location, message in _flagged(result):
        if location:
            flags.setdefault(location.file, {}).setdefault(location.line, message)
    pins: dict[Location, str] = {}
    for location, pin in _pins(result, sources):
        pins[location] = pins.get(location, "") + pin
    return [_listing(source, flags.get(source.name, {}), pins) for source in sources]


def is_listed(location: Location | None, sources: Sequence[Source]) -> bool:
    """Whether the page shows this line."""
    source = location and wording.source_of(location, sources)
    return bool(location and source and 0 < location.line <= len(_rows(source)))


def link(location: Location | None, sources: Sequence[Source]) -> Markup:
    """The line's name, linked to it if it is on the page."""
    if location is None:
        return Markup()
    name = markup.text(wording.file_and_line(location, sources))
    source = wording.source_of(location, sources)
    if source is None or not is_listed(location, sources):
        return Markup(f'<span class="place">{name}</span>')
    return Markup(f'<a class="place" href="#{_anchor(source)}{location.line}">{name}</a>')


def _flagged(result: SubmissionResult) -> Iterator[tuple[Location | None, str]]:
    for task in result.tasks:
        for case in task.cases:
            if case.diagnoses or case.location:
                yield from ((note.location, note.message) for note in case.diagnoses if not note.task)
                yield case.location, wording.message_of(case)
        yield from ((it.location, it.message) for each in task.adjustments for it in each.places or [each])
    yield from ((each.location, each.message) for each in result.adjustments)


def _pinned_places(task: TaskResult) -> Iterator[Location]:
    yield from (location for item in task.rubric for location in item.locations)
    yield from (each.location for each in task.line_comments if each.location)


def _pins(result: SubmissionResult, sources: Sequence[Source]) -> Iterator[tuple[Location, str]]:
    """What the staff put under each line. An item counts once, wherever it is pinned, so only one pin has its marks."""
    for task in (each for each in result.tasks if each.rubric or each.line_comments):
        pin = partial(markup.macros("task.html").pin, task, task_anchor(task.id, sources))
        for item in task.rubric:
            places = (location for location in item.locations if is_listed(location, sources))
            for again, location in enumerate(sorted(places, key=lambda it: (it.file, it.line))):
                yield location, str(pin(markdown(item.text), item.marks, again))
        yield from ((each.location, str(pin(markdown(each.text)))) for each in task.line_comments if each.location)


def _listing(source: Source, flags: Mapping[int, str], pins: Mapping[Location, str]) -> CodeListing:
    rows = list(_rows(source))
    for line, message in flags.items():
        if 0 < line <= len(rows):
            said = markup.inline(wording.clip_message(message.partition("\n")[0], 300))
            row = rows[line - 1].replace('<div id="', '<div class="at" id="', 1)
            rows[line - 1] = f'{row}<p class="flag">{said}</p>'
    for location, html in pins.items():
        if is_listed(location, [source]):
            rows[location.line - 1] += html
    left_out = len(source.text) > MOST_CHARACTERS or source.text.count("\n") > MOST_LINES
    return CodeListing(source.name, Markup("\n".join(rows)), left_out)


@by_identity(2 * MOST_FILES)
def _rows(source: Source) -> list[str]:
    lines = source.text[:MOST_CHARACTERS].removesuffix("\n").split("\n", MOST_LINES)[:MOST_LINES]
    anchor, starts = _anchor(source), dict(source.cells)
    rows, first = [], 1
    for number, line in enumerate(highlight("\n".join(lines)), 1):
        heading = ""
        if number in starts:
            first = number
            heading = f'<p class="cell">Cell {starts[number]}</p>'
        rows.append(f'{heading}<div id="{anchor}{number}"><b>{number - first + 1}</b><code>{line}</code></div>')
    return rows


def task_anchor(task: str, sources: Sequence[Source]) -> str:
    """The id of a task's card, in the attempt that has these sources."""
    return f"{_attempt_prefix(sources[0]) if sources else ''}task:{_quoted(task)}"


def _anchor(source: Source) -> str:
    return f"{_attempt_prefix(source)}{_quoted(source.name)}-L"


def _attempt_prefix(source: Source) -> str:
    return "latest:" if isinstance(source, _Uncounted) else ""


@lru_cache(maxsize=256)
def _quoted(name: str) -> str:
    return quote(name, safe="", errors="surrogatepass").replace("%", "~")
