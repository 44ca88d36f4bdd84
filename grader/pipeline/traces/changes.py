"""What each step did, from the snapshots on either side of it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from grader.model.recording import Binding, Recording, Snapshot
from grader.model.traces import Result, StepKind, TraceStep, Unit, Variable
from grader.pipeline.traces.folding import Place
from grader.pipeline.traces.tree import Call, Line, Tree
from grader.sandbox.child.protocol import END, RETURN, UNWIND, YIELD

_MOST_VARIABLES = 10
_MOST_TEXT = 300


def turning_points(tree: Tree, recording: Recording) -> list[int]:
    """The events that start the first line to change the caller's object, and the first to leave it."""
    seen = recording.snapshots
    changes = (at for at, now in seen.items() if at + 1 in seen and any(_mutated(now, seen[at + 1])))
    spans = (each for each in tree.lines if each.start in seen and each.end in seen and seen[each.start].arguments)
    leaves = (each.start for each in spans if any(it.left for it in _changed(seen[each.start], seen[each.end], each)))
    return [at for found in (changes, leaves) if (at := next(found, None)) is not None]


def events_of(places: Iterable[Place]) -> set[int]:
    """Those whose snapshots the steps need."""
    needed = (at for each in places for at in (each.since, each.until, each.line.error if each.line else None))
    return {at for at in needed if at is not None}


def steps_at(places: Sequence[Place], recording: Recording) -> Iterator[TraceStep]:
    """Raises KeyError if one of their snapshots is missing."""
    seen, done = recording.snapshots, -1
    for place in places:
        before, now = seen.get(done), seen[place.until]
        between, done = [seen[at] for at in range(done + 1, place.until + 1) if at in seen], place.until
        if place.call and place.kind in (StepKind.CALL, StepKind.RESUME):
            yield _called(place, place.call, now)
            continue
        # The last event has no variables, since no line was there to have them.
        finished = place.since is not None and recording.path[place.until] != END
        printed, typed = _joined(each.printed for each in between), _joined(each.typed for each in between)
        step = TraceStep(
            place.kind,
            place.depth,
            round=place.round,
            mutated=tuple(_mutated(before, now)) if before else (),
            printed=printed.removesuffix(typed) if place.line else printed,
            typed=typed if place.line else "",
            left_out=place.left_out,
            unit=place.unit,
        )
        if place.line and place.call:
            step = _ran(step, place.line, place.call, seen, finished)
        elif place.call:
            step = _ended(step, place.call, now)
        elif finished and place.since is not None:
            step = replace(step, variables=tuple(_changed(seen[place.since], now, None))[:_MOST_VARIABLES])
        if _is_worth_showing(step, place):
            yield step


def variable(binding: Binding, snapshot: Snapshot) -> Variable:
    kind = next((each.type for each in snapshot.arguments if each.name == binding.argument), "")
    is_part = binding.part and bool(binding.argument)
    return Variable(binding.name, binding.text, binding.argument, kind, is_part, former=bool(binding.former))


def parameters(call: Call, snapshot: Snapshot) -> list[Binding]:
    return [each for each in snapshot.variables if each.name.partition(".")[0] in call.function.parameters]


def _called(place: Place, call: Call, now: Snapshot) -> TraceStep:
    given = () if call.function.resumed else parameters(call, now)[:_MOST_VARIABLES]
    name = "lambda" if call.is_lambda else call.function.name
    return TraceStep(place.kind, place.depth, code=name, variables=tuple(variable(each, now) for each in given))


def _ran(step: TraceStep, line: Line, call: Call, seen: dict[int, Snapshot], finished: bool) -> TraceStep:
    statement = line.statement
    step = replace(step, location=statement.location, code=statement.code)
    if not finished:
        return step
    now, result, value = seen[line.end], None, None
    if line.error is not None:
        # An error that comes up through a call was shown where it began.
        if (error := seen[line.error].value) and not (line.calls and line.calls[-1].ending == UNWIND):
            exits = error.type == "SystemExit"
            result, value = (Result.EXITED, None) if exits else (Result.RAISED, Variable("", error.text))
    elif line is call.last and now.value and (call.ending == YIELD or statement.returns or call.is_lambda):
        result, value = Result.YIELDED if call.ending == YIELD else Result.RETURNED, variable(now.value, now)
    elif (truth := statement.came_true(line.next_line, did_something=_did_something(step, line, seen))) is not None:
        result = Result.TRUE if truth else Result.FALSE
    elif statement.is_for and statement.body and line.next_line not in statement.body:
        result = Result.EXHAUSTED
    sets = statement.assigned if result is None and line.error is None else set()
    variables = () if statement.is_quiet else tuple(_changed(seen[line.start], now, line, sets))
    return replace(step, variables=variables[:_MOST_VARIABLES], result=result, value=value)


def _did_something(step: TraceStep, line: Line, seen: dict[int, Snapshot]) -> bool:
    """Whether something changed, and no function of the student's could have done it."""
    return not line.calls and bool(
        step.printed or step.mutated or any(_changed(seen[line.start], seen[line.end], line))
    )


def _ended(step: TraceStep, call: Call, now: Snapshot) -> TraceStep:
    if call.ending != RETURN or now.value is None or call.function.resumed or call.function.name.endswith(".__init__"):
        return replace(step, code=call.function.name)
    result = Result.RETURNED if call.has_returned or call.is_lambda or step.unit is Unit.RETURN else Result.NO_RETURN
    return replace(step, code=call.function.name, result=result, value=variable(now.value, now))


def _is_worth_showing(step: TraceStep, place: Place) -> bool:
    if step.kind is StepKind.END:
        return step.code.rpartition(".")[2] != "__init__"
    quiet = step.kind is StepKind.BACK or (place.line and place.line.statement.is_quiet and not place.line.calls)
    return not quiet or bool(step.variables or step.mutated or step.printed or step.typed or step.result)


def _changed(before: Snapshot, now: Snapshot, line: Line | None, sets: Iterable[str] = ()) -> Iterator[Variable]:
    """The variables that differ, and those that the line `sets` to what they were."""
    earlier = {each.name: each for each in before.variables}
    for binding in now.variables:
        old = earlier.get(binding.name)
        if old and _leaves(old, binding, line):
            yield replace(variable(old, now), value=binding.text, left=True)
        elif old is None or (old.text, old.state) != (binding.text, binding.state) or binding.name in sets:
            yield variable(binding, now)


def _leaves(old: Binding, new: Binding, line: Line | None) -> bool:
    """Whether a name was the caller's object and now is not, or was a part of it and is set to a thing like it."""
    if not old.argument or new.argument:
        return False
    is_set = line is not None and not line.statement.is_for and new.name in line.statement.assigned
    return not old.part or (is_set and old.type == new.type)


def _mutated(before: Snapshot, now: Snapshot) -> Iterator[Variable]:
    """The arguments that changed; or else a part that was taken out of one, and changed."""
    pairs = zip(before.arguments, now.arguments, strict=False)
    if changed := [new for old, new in pairs if old != new and old.argument == new.argument]:
        yield from (Variable(new.name, new.text, new.name, new.type) for new in changed)
        return
    earlier = {each.former: (each.text, each.state) for each in before.variables if each.former}
    parts = (
        each for each in now.variables if each.former in earlier and earlier[each.former] != (each.text, each.state)
    )
    yield from (variable(each, now) for each in islice(parts, 1))


def _joined(texts: Iterable[str]) -> str:
    text = "".join(texts)
    return text if len(text) <= _MOST_TEXT + 1 else f"{text[: _MOST_TEXT // 2]}…{text[-_MOST_TEXT // 2 :]}"
