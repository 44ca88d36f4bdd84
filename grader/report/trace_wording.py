"""A trace in words, for the page and the terminal alike. What is between backticks is code."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from grader.formats.text import names_of, plural
from grader.model.files import Location, Source
from grader.model.traces import Repetition, Result, StepKind, Trace, TraceStep, Unit, Variable
from grader.report import wording

_TYPES = {"dict": "dictionary", "ndarray": "array", "DataFrame": "data frame", "Series": "series"}
_RESULTS = {
    Result.TRUE: "true",
    Result.FALSE: "false",
    Result.EXHAUSTED: "no more items",
    Result.RETURNED: "returns",
    Result.NO_RETURN: "returns",
    Result.YIELDED: "yields",
    Result.RAISED: "raises",
    Result.EXITED: "ends the program",
}


class Tone(StrEnum):
    PLAIN = "plain"
    TEST = "test"
    RETURN = "return"
    ERROR = "error"


class Effect(NamedTuple):
    """One thing that a step did: some words, a value, and whose that is."""

    words: str
    value: str = ""
    owner: str = ""
    tone: Tone = Tone.PLAIN


class Row(NamedTuple):
    step: TraceStep
    number: str
    """Of its line, in its file or cell."""
    place: str
    """Its file or cell, where that is not the last row's."""
    words: str
    """What stands in place of code."""
    effects: list[Effect]
    notes: list[str]
    """What it did to the caller's objects."""


def rows_of(trace: Trace, sources: Sequence[Source]) -> list[Row]:
    arguments = {each.argument for step in trace.steps for each in (*step.variables, *step.mutated)} - {""}
    files = {step.location.file for step in trace.steps if step.location}
    rows, last_place, named = [], "", len(arguments) > 1
    changed: set[tuple[str, bool]] = set()
    for step in trace.steps:
        number, place = _numbered(step.location, sources, len(files) > 1) if step.location else ("", last_place)
        effects, notes = list(_effects(step, named)), list(_notes(step, named, changed))
        changed.update((each.argument, each.former) for each in step.mutated)
        rows.append(Row(step, number, "" if place == last_place else place, _words(step, number), effects, notes))
        last_place = place
    return rows


def extent(trace: Trace) -> str:
    """Such as "12 lines ran"."""
    uncounted = trace.cut or any(step.kind is StepKind.FOLD and not step.left_out for step in trace.steps)
    return f"{'at least ' * uncounted}{plural(trace.lines_run, 'line')} ran"


def closing(trace: Trace, sources: Sequence[Source]) -> str:
    """What to say of a trace that stops before the code did."""
    if not trace.cut:
        return ""
    if trace.repetition is None:
        return f"The steps stop here, after {plural(trace.lines_run, 'line')}. The rest is too much to show."
    return " ".join(_repeated(trace.repetition, sources))


def _repeated(seen: Repetition, sources: Sequence[Source]) -> Iterator[str]:
    number, place = _numbered(seen.location, sources, False)
    line, unit = ", ".join(filter(None, (place, f"line {number}"))), seen.unit.value
    if seen.unit is Unit.ROUND:
        yield f"The loop on {line} was still going after {plural(seen.count, 'round')}, so the steps stop here."
    else:
        yield f"The calls from {line} were {seen.count:,} deep and still going, so the steps stop here."
    if seen.same:
        when = f"At the start of every {unit}" + (f" from {unit} {seen.since:,} on" if seen.since > 1 else "")
        yield f"{when}, {names_of([f'`{each.name}` was `{each.value}`' for each in seen.same])}."
    if seen.changing:
        yield f"{names_of([f'`{name}`' for name in seen.changing])} kept changing."


def _numbered(location: Location, sources: Sequence[Source], with_file: bool) -> tuple[str, str]:
    source = wording.source_of(location, sources)
    cells = [each for each in source.cells if each[0] <= location.line] if source else []
    first, cell = cells[-1] if cells else (1, 0)
    places = [location.file] * with_file + [f"cell {cell}"] * bool(cells)
    return str(location.line - first + 1), ", ".join(places)


def _words(step: TraceStep, number: str) -> str:
    count = step.left_out
    match step.kind, step.unit:
        case StepKind.CALL, _:
            return f"`{step.code}` is called"
        case StepKind.RESUME, _:
            return f"`{step.code}` goes on"
        case StepKind.BACK, _:
            return f"back on line {number}"
        case StepKind.END, _:
            return f"`{step.code}` ends" + " without a `return`" * (step.result is Result.NO_RETURN)
        case _, Unit.DEEPER_CALL:
            return f"{plural(count, 'level')} of calls left out"
        case _, Unit.RETURN:
            return "those calls end, and the outermost"
        case _, Unit.CALL if step.code:
            return f"`{step.code}` runs, with its steps left out"
        case _, Unit.STEP if not count:
            return "the steps up to the end are left out"
        case _, Unit() as unit:
            return f"{plural(count, unit.value)} left out"
    return ""


def _effects(step: TraceStep, named: bool) -> Iterator[Effect]:
    if step.printed:
        yield Effect("prints", step.printed.removesuffix("\n") or "(an empty line)")
    if step.typed:
        yield Effect("reads", step.typed.removesuffix("\n") or "(an empty line)")
    for each in step.variables:
        yield Effect("", f"{each.name} = {each.value}", "" if each.left else _owner(each, named))
    if step.result:
        value, tones = step.value, {Result.RAISED: Tone.ERROR, Result.EXITED: Tone.RETURN}
        tone = tones.get(step.result, Tone.RETURN if value else Tone.TEST)
        yield Effect(_RESULTS[step.result], value.value if value else "", _owner(value, named) if value else "", tone)


def _notes(step: TraceStep, named: bool, changed: Collection[tuple[str, bool]]) -> Iterator[str]:
    """A second change to an object needs no sentence, if one of the step's variables shows it."""
    who = "These steps change" if step.kind is StepKind.FOLD else "This changes"
    for each in step.mutated:
        whole = any(it.argument == each.argument and not (it.part or it.left) for it in step.variables)
        shown = each in step.variables if each.former else whole
        if not (shown and (each.argument, each.former) in changed):
            whose = "what " * each.former + _owner(replace(each, name=""), named)
            yield f"{who} {whose}" + ("." if shown else f". It is now `{each.value}`.")
    for each in (each for each in step.variables if each.left):
        yield f"`{each.name}` is no longer {'what ' * each.former}{_owner(each, named)}."


def _owner(variable: Variable, named: bool) -> str:
    """Such as "the caller's list". It is `named` where there are several."""
    if not variable.argument:
        return ""
    whole = f"the caller's {_TYPES.get(variable.type, variable.type)}"
    whole += f", given as `{variable.argument}`" if named and variable.name != variable.argument else ""
    return f"{'was ' * variable.former}part of {whole}" if variable.part else whole
