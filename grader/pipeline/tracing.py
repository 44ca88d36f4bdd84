"""Runs a failing case again, to record its steps.

The first run notes every line, but variables only for the first so many. If the steps that are worth showing go beyond
those, a second run records just them. Both are bounded by a count of steps, so that the result doesn't depend on time.
Where one long call uses up that count, the first run is made again with only the start and the end of that call.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from grader.judge.judgement import wrong_line
from grader.model.files import Location
from grader.model.observation import Ending, Observation, Outcome
from grader.model.recording import Recording, read_recording
from grader.model.spec import CaseKind
from grader.model.traces import Trace
from grader.pipeline.failures import FailedRun
from grader.pipeline.traces.changes import events_of, steps_at, turning_points
from grader.pipeline.traces.folding import fold
from grader.pipeline.traces.repetition import repetition
from grader.pipeline.traces.tree import Call, Tree
from grader.runs.steps import called_function
from grader.sandbox.child.previews import without_addresses
from grader.sandbox.child.protocol import GAP, MOST_DETAILED, RETURN, SKIM_AFTER
from grader.sandbox.session import Session
from grader.sandbox.steps import Step

_MOST_EVENTS = 100_000
_MOST_SKIMMED = 3
_SECONDS_AFTER_OVERRUN = 1.0
"""Enough for `MOST_DETAILED` events many times over. It ends what no count can, such as one huge sum."""
_LEAST_RESULT_KB = 1024
_BEHAVIOUR = ("end", "value", "calls", "changes", "printed", "error", "exit_code", "written", "drawing", "asked")
_OF_A_LINE = ("end", "printed", "error", "echoes")


def trace_of(failed: FailedRun, session: Session, blamed: Sequence[Location] = ()) -> Trace | None:
    """The steps, with one on each `blamed` line that ran.

    None if none of the student's code ran, or if it did not do again what it was marked for.
    """
    outcome = failed.failure.got.outcome
    never_ran = outcome.ending in (Ending.SYNTAX_ERROR, Ending.MISSING)
    # A result that is too large ends the child before it can send a recording.
    too_large = outcome.limit in ("result_kb", "result_depth")
    if never_ran or too_large or failed.failure.passes_alone or outcome.ending is Ending.CRASHED:
        return None
    # The recording is the child's word, and one that makes no sense is only left out.
    with suppress(ValueError, LookupError, RecursionError):
        return _trace(failed, session, blamed)
    return None


def _trace(failed: FailedRun, session: Session, blamed: Sequence[Location]) -> Trace | None:
    step, recording, tree = _best_recording(failed, session)
    kept, asides = turning_points(tree, recording), _asides(failed, tree)
    places = fold(tree, kept, asides, cut=recording.cut)
    shown = [place.line.statement for place in places if place.line]
    lost = [each for each in blamed if not any(statement.covers(each) for statement in shown)]
    if starts := [at for each in lost if (at := next((it.start for it in tree.lines if it.statement.covers(each)), 0))]:
        asides = {call for call in asides if not any(call.start <= at < call.end for at in starts)}
        places = fold(tree, [*kept, *starts], asides, cut=recording.cut)
    if not (needed := events_of(places)) <= recording.snapshots.keys():
        path, recording = recording.path, _record(failed, replace(step, detailed=tuple(sorted(needed))), session)
        if recording.path != path:
            return None
    steps = tuple(steps_at(places, recording))
    outcome = failed.failure.got.outcome
    stuck = repetition(tree, recording) if recording.cut and _overran(outcome) and not outcome.finished_late else None
    return Trace(steps, len(tree.lines), recording.cut, stuck) if steps else None


def _best_recording(failed: FailedRun, session: Session) -> tuple[Step, Recording, Tree]:
    """Record the case, and again for each long call that keeps the rest from being seen."""
    sources = (failed.run.program.main, *failed.run.program.modules)
    step, overran = _traced_step(failed), _overran(failed.failure.got.outcome)
    recording = _record(failed, step, session)
    tree = Tree(recording, sources)
    for _ in range(_MOST_SKIMMED):
        long = [call.function.name for call in _asides(failed, tree) if _is_long(call) and not call.gap]
        # Where the case passed a limit, a helper may yet return. The task's function won't.
        if recording.long is not None and not (overran and recording.long in ("", _subject(failed))):
            long.append(recording.long)
        if not (names := sorted(set(long) - set(step.skimmed))):
            break
        skimming = replace(step, skimmed=(*step.skimmed, *names))
        try:
            again = _record(failed, skimming, session)
        except ValueError:
            break
        if again.long in skimming.skimmed or (overran and not (again.cut and GAP in again.path)):
            break
        step, recording, tree = skimming, again, Tree(again, sources)
    return step, recording, tree


def _subject(failed: FailedRun) -> str:
    return failed.task.function or called_function(failed.task, failed.run.case)


def _is_long(call: Call) -> bool:
    return call.gap is not None or call.end - call.start > 2 * SKIM_AFTER


def _asides(failed: FailedRun, tree: Tree) -> set[Call]:
    """What the case calls to get ready for the task's function. In a snippet, a short call may be under test too."""
    subject, is_call = _subject(failed), failed.run.case.kind is CaseKind.CALL
    own = {call for call in tree.calls if subject and call.function.name.partition(".")[0] == subject}
    last = max((call.start for call in own), default=0)
    before = (call for call in tree.calls if call.end < last and call.ending == RETURN and call not in own)
    return {call for call in before if is_call or _is_long(call)}


def _overran(outcome: Outcome) -> bool:
    """Whether it passed a limit on the way, so that there is no end to record."""
    too_deep = any(each.error and "RecursionError" in each.error.types for each in (outcome, *outcome.lines))
    return too_deep or outcome.ending in (Ending.TIMEOUT, Ending.OUT_OF_MEMORY, Ending.OUTPUT_LIMIT)


def _traced_step(failed: FailedRun) -> Step:
    step, prepared, failure = failed.step, failed.run.prepared, failed.failure
    limits, outcome = step.limits, failure.got.outcome
    if step.session:
        expected = prepared.expectation(failed.reading, failure.reference)
        if wrong := wrong_line(prepared.task, prepared.case, expected, outcome):
            step = replace(step, session=step.session[: wrong[0].at + 1])
    overran = _overran(outcome)
    seconds = _SECONDS_AFTER_OVERRUN if overran and not step.libraries else 2 + 4 * limits.seconds
    return replace(
        step,
        traced=MOST_DETAILED if overran else _MOST_EVENTS,
        limits=replace(limits, result_kb=max(limits.result_kb, _LEAST_RESULT_KB)),
        short=(seconds, max(limits.wall, seconds)),
        group="",
        fresh=True,
    )


def _record(failed: FailedRun, step: Step, session: Session) -> Recording:
    """Raises ValueError if there is no recording of the run that was marked."""
    [again] = session.observe(failed.run.program, [step])
    recording, lines = read_recording(again.outcome.recording), len(step.session)
    if not recording.cut and _behaviour(again, lines) != _behaviour(failed.failure.got, lines):
        raise ValueError("it behaved differently this time")
    return recording


def _behaviour(observation: Observation, lines: int) -> list[Any]:
    """All that it was seen to do; or, of a session, what its first `lines` did."""
    report = json.loads(observation.wire)
    parts, keys = (report.get("lines", [report])[:lines], _OF_A_LINE) if lines else ([report], _BEHAVIOUR)
    return [
        [without_addresses(each.get(key, "")) if key == "printed" else each.get(key) for key in keys] for each in parts
    ]
