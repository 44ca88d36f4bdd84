"""Runs a failing case again, to record its steps.

The first run notes every line, but variables only for the first so many. If the steps that are worth showing go beyond
those, a second run records just them. Both are bounded by a count of steps, so that the result doesn't depend on time.
"""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

from grader.judge.judgement import wrong_line
from grader.model.observation import Ending, Observation, Outcome
from grader.model.recording import Recording, read_recording
from grader.model.traces import Trace
from grader.pipeline.failures import FailedRun
from grader.pipeline.traces.changes import events_of, steps_at, turning_points
from grader.pipeline.traces.folding import fold
from grader.pipeline.traces.repetition import repetition
from grader.pipeline.traces.tree import Tree
from grader.sandbox.child.previews import without_addresses
from grader.sandbox.child.protocol import MOST_DETAILED
from grader.sandbox.session import Session
from grader.sandbox.steps import Step

_MOST_EVENTS = 100_000
_SECONDS_AFTER_OVERRUN = 1.0
"""Enough for `MOST_DETAILED` events many times over. It ends what no count can, such as one huge sum."""
_LEAST_RESULT_KB = 1024
_BEHAVIOUR = ("end", "value", "calls", "changes", "printed", "error", "exit_code", "written", "drawing", "asked")
_OF_A_LINE = ("end", "printed", "error", "echoes")


def trace_of(failed: FailedRun, session: Session) -> Trace | None:
    """None if none of the student's code ran, or if it did not do again what it was marked for."""
    outcome = failed.failure.got.outcome
    never_ran = outcome.ending in (Ending.SYNTAX_ERROR, Ending.MISSING)
    if never_ran or failed.failure.passes_alone or outcome.ending is Ending.CRASHED:
        return None
    # The recording is the child's word, and one that makes no sense is only left out.
    with suppress(ValueError, LookupError, RecursionError):
        return _trace(failed, session)
    return None


def _trace(failed: FailedRun, session: Session) -> Trace | None:
    program, step = failed.run.program, _traced_step(failed)
    recording = _record(failed, step, session)
    tree = Tree(recording, (program.main, *program.modules))
    places = fold(tree, turning_points(tree, recording), cut=recording.cut)
    if not (needed := events_of(places)) <= recording.snapshots.keys():
        path, recording = recording.path, _record(failed, replace(step, detailed=tuple(sorted(needed))), session)
        if recording.path != path:
            return None
    steps = tuple(steps_at(places, recording))
    stuck = repetition(tree, recording) if recording.cut and _overran(failed.failure.got.outcome) else None
    return Trace(steps, len(tree.lines), recording.cut, stuck) if steps else None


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
    seconds = _SECONDS_AFTER_OVERRUN if overran and not step.libraries else 2 + 2 * limits.seconds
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
