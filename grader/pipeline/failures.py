"""A failed case, explained: on its smallest input, with what went wrong and why."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from grader.formats.moments import clock_text
from grader.judge.comparers import describe_error
from grader.judge.endings import ending_message, error_location, not_allowed
from grader.judge.evidence import Evidence
from grader.judge.judgement import Judgement
from grader.judge.show import show
from grader.judge.text import show_file, show_text
from grader.model.files import Source
from grader.model.observation import Observation, Outcome
from grader.model.results import CaseResult, Channel, Finding, Note, Verdict
from grader.model.spec import Task
from grader.pipeline.case_run import CaseRun
from grader.pipeline.failing_part import FailingPart, failing_part
from grader.pipeline.prepared import PreparedCase
from grader.runs.case_files import files_used
from grader.runs.checker import CheckerFault
from grader.runs.steps import step_on
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.session import Session
from grader.sandbox.steps import Step

_MOST_FILES = 3
_BY_ERROR = (Verdict.RAISED, Verdict.SYNTAX_ERROR)


@dataclass(frozen=True)
class Failure:
    """The failing input or repeat that a student is shown. Unlike a `Decision`, it has no bearing on the mark."""

    judgement: Judgement
    reference: Observation | None
    got: Observation
    value: str | None = None
    """The generated input."""
    passes_alone: bool = False

    def part(self, prepared: PreparedCase, reading: int) -> FailingPart:
        return failing_part(prepared, reading, self.reference, self.got, self.value)


class FailedRun(NamedTuple):
    """A failed case, with all that it takes to run it again as the student is shown it."""

    run: CaseRun
    reading: int
    failure: Failure

    @property
    def task(self) -> Task:
        return self.run.prepared.task

    @property
    def step(self) -> Step:
        prepared, value = self.run.prepared, self.failure.value
        if value is not None:
            return step_on(prepared.task_key, prepared.key, value)
        return prepared.steps[self.run.decisions[self.reading].at]


def first_failure(run: CaseRun, reading: int) -> Failure:
    decision, inputs = run.decisions[reading], run.prepared.key.inputs
    assert decision.got is not None
    value = inputs.values[decision.at] if inputs else None
    return Failure(decision.judgement, run.prepared.reference(reading, decision.at), decision.got, value)


def clearest_failure(
    run: CaseRun, reading: int, session: Session, checkers: Session, sandbox: Sandbox, *, smaller: bool
) -> Failure:
    """Run a failed generated case again, to see if its input passes alone, or else to find a `smaller` one."""
    prepared, decision, failure = run.prepared, run.decisions[reading], first_failure(run, reading)
    found = {failure.value: failure}

    def first_to_fail(candidates: Sequence[tuple[str, Observation]]) -> int | None:
        seen = session.observe(run.program, [_hurried(prepared, value) for value, _ in candidates], give_up=True)
        pairs = [(reference, got) for (_, reference), got in zip(candidates, seen, strict=False)]
        for at, judgement in enumerate(prepared.judge_all(reading, pairs, checkers)):
            if not judgement.passed and not seen[at].outcome.limit:
                value, reference = candidates[at]
                found[value] = Failure(judgement, reference, seen[at], value)
                return at
        return None

    try:
        if decision.in_sequence and failure.judgement.completed:
            [alone] = session.observe(run.program, [_hurried(prepared, failure.value or "")])
            if prepared.judge_all(reading, [(failure.reference, alone)], checkers)[0].passed:
                return replace(failure, passes_alone=True)
        # Candidates are hurried, so one that passes a limit shows nothing, and each that did would cost its full time.
        if not smaller or failure.got.outcome.limit:
            return failure
        from grader.inputs.shrink import shrink

        value, _ = shrink(prepared.task_key, reading, prepared.key, decision.at, first_to_fail, sandbox)
        return found.get(value, failure)
    except CheckerFault:
        return failure


def _hurried(prepared: PreparedCase, value: str) -> Step:
    return replace(step_on(prepared.task_key, prepared.key, value), group="")


def failed_case(
    prepared: PreparedCase, reading: int, failure: Failure, sources: Sequence[Source], explain: bool
) -> CaseResult:
    """The result that tells a student of the failure. The first of the sources is the task's own file."""
    task, judgement = prepared.task, failure.judgement
    test, code, expected, outcome = failure.part(prepared, reading)
    diagnoses: tuple[Note, ...] = ()
    former: tuple[str, ...] = ()
    if explain:
        from grader.judge.diagnose import diagnose  # Like `shrink`, slow to import, and not needed for right work.

        failures = judgement.failures if judgement.completed else ()
        facts = (expected, outcome, judgement.verdict, failures, failure.passes_alone)
        evidence = Evidence(task, prepared.case, code, sources[0], tuple(sources), *facts)
        diagnoses, former = diagnose(evidence)
    if judgement.completed:
        lines = [finding.message for finding in judgement.failures]
    else:
        lines = [ending_message(outcome, task.limits, sources)]
    if judgement.completed and outcome.exit_code and outcome.detail and not expected.exit_code:
        lines.append(f"Your program stopped itself, with the message `{show(outcome.detail)}`.")
    if failure.passes_alone:
        lines.append("This call is right on its own, and only went wrong after earlier calls.")
    if prepared.case.now and judgement.completed:
        lines.append(f"In this case, {clock_text(prepared.case.now)}.")
    lines += [not_allowed(outcome), *(note.message for note in diagnoses)]
    compared = judgement.completed and any(each.channel is Channel.OUTPUT for each in judgement.findings)
    shows_printed = compared and (not expected.only_said or outcome.said == outcome.printed)
    used = files_used(task, prepared.key, code, failure.reference)
    return replace(
        prepared.result(judgement.verdict, "\n".join(filter(None, lines))),
        test=test,
        findings=judgement.findings,
        diagnoses=diagnoses,
        hint=prepared.case.hint,
        location=error_location(outcome) or next((note.location for note in diagnoses if note.location), None),
        traceback=outcome.error.traceback if outcome.error else (),
        printed="" if shows_printed else show_text(outcome.printed),
        error=outcome.error.types[0] if outcome.error else "",
        missing_name=outcome.error.name if outcome.error else "",
        limit=outcome.limit,
        behaviour=_behaviour(test, judgement, outcome),
        error_text=describe_error(outcome.error) if outcome.error and judgement.verdict in _BY_ERROR else "",
        former_kinds=former,
        files=tuple((file.name, show_file(file.data)) for file in used[:_MOST_FILES]),
    )


def _behaviour(test: str, judgement: Judgement, outcome: Outcome) -> str:
    """A hash of how the case failed, without what differs by a student's own names and layout."""
    seen = [outcome.error.types[0]] if outcome.error else [_seen(each) for each in judgement.failures]
    return hashlib.sha256(ascii((test, judgement.verdict.value, seen)).encode()).hexdigest()[:12]


def _seen(finding: Finding) -> str | None:
    """What was wrong. A dialogue's screen has the student's own words, so its message stands for it."""
    if finding.channel is Channel.OUTPUT and finding.name:
        return finding.message
    return finding.got.text if finding.got else None
