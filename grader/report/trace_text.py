"""A trace as lines for a terminal: each step's code, and beside it what the step did."""

from collections.abc import Iterator, Sequence

from grader.formats.text import clip, plural
from grader.model.files import Location, Source
from grader.model.results import Shown
from grader.model.traces import StepKind, Trace, TraceStep
from grader.report.console import Console, columns
from grader.report.trace_wording import Row, closing, rows_of

_MOST_IN_SHORT = 12
_ENDS, _ENDS_WHEN_CUT = (3, 5), (8, 2)
"""How many first and last steps to keep. Where there is no end, a whole round says most."""
_WIDEST_CODE = 44
_DEEPEST = 6


def trace_lines(
    trace: Trace, sources: Sequence[Source], console: Console, indent: str, blamed: Sequence[Location], *, whole: bool
) -> Iterator[str]:
    """Unless it is `whole`, about a dozen steps: the first, the last, a `blamed` line's, and the turning points."""
    rows = rows_of(trace, sources)
    shown = range(len(rows)) if whole or len(rows) <= _MOST_IN_SHORT else _in_short(rows, trace.cut, blamed)
    digits = max(len(row.number) for row in rows)
    margin = f"{indent}  {'':{digits}} {console.signs['gutter']} "
    lefts = {at: console.clean(_left(rows[at])) for at in shown}
    widest = min(_WIDEST_CODE, (console.width - len(margin)) // 2)
    wide = max((columns(left) for left in lefts.values() if columns(left) <= widest), default=0) + 2
    yield from console.prose("Step by step:", indent)
    done = 0
    for at in shown:
        row = rows[at]
        if at > done:
            folded = any(each.step.kind is StepKind.FOLD for each in rows[done:at])
            yield from console.prose("… many more steps" if folded else f"… {plural(at - done, 'more step')}", margin)
        if place := next((each.place for each in reversed(rows[done : at + 1]) if each.place), ""):
            yield from console.prose(f"in {place}:", margin)
        done = at + 1
        start = f"{indent}  {row.number:>{digits}} {console.signs['gutter']} "
        left, right = lefts[at], _right(row, whole)
        if right and columns(left) < wide:
            yield from console.prose(right, start + left + " " * (wide - columns(left)), margin + " " * wide)
        else:
            yield from console.value(Shown(left), start, margin)
            yield from console.prose(right, margin + "    ") if right else ()
        for note in row.notes:
            yield from (console.paint(line, "yellow") for line in console.prose(note, margin + "    "))
    if said := closing(trace, sources):
        yield from console.prose(said, indent)


def _in_short(rows: Sequence[Row], cut: bool, blamed: Sequence[Location]) -> list[int]:
    first, last = _ENDS_WHEN_CUT if cut else _ENDS
    changes = [at for at, row in enumerate(rows) if row.step.mutated]
    leaves = [at for at, row in enumerate(rows) if any(each.left for each in row.step.variables)]
    kept = {*range(first), *changes[:1], *leaves[:1], *range(len(rows) - last, len(rows))}
    for location in blamed:
        on_it = [at for at, row in enumerate(rows) if row.step.is_on(location)]
        if on_it and kept.isdisjoint(on_it):
            kept |= _around(rows, on_it)
    kept |= {start for at in kept if at - 1 not in kept for start in _start_of(rows, at)}
    # Saying that one step is left out takes as much room as showing it.
    return sorted(kept | {at + 1 for at in kept if at + 2 in kept})


def _around(rows: Sequence[Row], on_line: Sequence[int]) -> set[int]:
    """The first step on a line, those on either side, and its rest if that comes after a call."""
    first, *later = on_line
    level = next((at for at in later if rows[at].step.depth == rows[first].step.depth), first)
    return {first - 1, first, first + 1, level if rows[level].step.kind is StepKind.BACK else first}


def _start_of(rows: Sequence[Row], at: int) -> Iterator[int]:
    """The step that starts the innermost round or call that this one is in the middle of, if there is one."""
    step = rows[at].step
    if step.round or step.kind is StepKind.CALL:
        return
    indent = _indent(step)
    for before in reversed(range(at)):
        earlier = rows[before].step
        if earlier.depth < step.depth:
            return
        if earlier.depth > step.depth:
            continue
        is_around = earlier.location is not None and _indent(earlier) < indent
        if (is_around and earlier.round) or earlier.kind in (StepKind.CALL, StepKind.RESUME):
            yield before
            return
        indent = _indent(earlier) if is_around else indent


def _indent(step: TraceStep) -> int:
    return len(step.code) - len(step.code.lstrip())


def _left(row: Row) -> str:
    step = row.step
    first, *rest = step.code.split("\n")
    code = " ".join([first, *map(str.strip, rest)])
    text = row.words.replace("`", "") or code
    return "  " * min(step.depth, _DEEPEST) + ("… " if step.kind is StepKind.FOLD else "") + clip(text, 100)


def _right(row: Row, whole: bool) -> str:
    parts = [f"round {row.step.round:,}"] if row.step.round else []
    for effect in row.effects:
        value = clip(effect.value.replace("\n", "\\n"), 200 if whole else 60)
        owner = f"({effect.owner.replace('`', '')})" if effect.owner else ""
        parts.append(" ".join(filter(None, (effect.words, value, owner))))
    return "; ".join(parts)
