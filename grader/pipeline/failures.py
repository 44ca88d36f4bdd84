"""A failed case, explained: on its smallest input, with what went wrong and why."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.judge.endings import ending_message, error_location, not_allowed
from grader.judge.evidence import Evidence
from grader.judge.judgement import Judgement
from grader.judge.text import show_file, show_text
from grader.model.files import Source
from grader.model.observation import Observation, Outcome
from grader.model.results import CaseResult, Channel, Note
from grader.pipeline.prepared import PreparedCase
from grader.pipeline.trials import Decision, Trial, Trials
from grader.runs.case_files import files_used
from grader.runs.checker import CheckerFault
from grader.runs.steps import step_on, test_text
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.session import Session
from grader.sandbox.steps import Step

_MOST_FILES = 3


@dataclass(frozen=True)
class Failure:
    """One failing run."""

    judgement: Judgement
    reference: Observation | None
    got: Observation
    value: str | None = None
    """The generated input."""
    passes_alone: bool = False


def first_failure(case: PreparedCase, reading: int, decision: Decision) -> Failure:
    assert decision.got is not None
    value = case.key.inputs.values[decision.run] if case.key.inputs else None
    return Failure(decision.judgement, case.reference(reading, decision.run), decision.got, value)


class Shrinker:
    """Runs a submission again to show a failure better. It has its own session, so it can't change a mark."""

    def __init__(self, session: Session, checkers: Session, sandbox: Sandbox) -> None:
        self._session, self._sandbox = session, sandbox
        self._trials = Trials(session, checkers)

    def improve(self, trial: Trial, reading: int, failure: Failure, smaller: bool) -> Failure:
        try:
            if (
                trial.decisions[reading].in_sequence
                and failure.judgement.completed
                and self._passes_alone(trial, reading, failure)
            ):
                return replace(failure, passes_alone=True)
            return self._smallest(trial, reading, failure) if smaller else failure
        except CheckerFault:
            return failure

    def _passes_alone(self, trial: Trial, reading: int, failure: Failure) -> bool:
        [alone] = self._session.observe(trial.program, [_hurried(trial.case, failure.value or "")])
        return self._trials.judge(trial.case, reading, [(failure.reference, alone)])[0].passed

    def _smallest(self, trial: Trial, reading: int, failure: Failure) -> Failure:
        case = trial.case
        found = {failure.value: failure}

        def fails(candidates: Sequence[tuple[str, Observation]]) -> int | None:
            steps = [_hurried(case, value) for value, _ in candidates]
            seen = self._session.observe(trial.program, steps, give_up=True)
            runs = [(reference, got) for (_, reference), got in zip(candidates, seen, strict=False)]
            for at, judgement in enumerate(self._trials.judge(case, reading, runs)):
                if not judgement.passed and not seen[at].outcome.limit:
                    value, reference = candidates[at]
                    found[value] = Failure(judgement, reference, seen[at], value)
                    return at
            return None

        # Candidates are hurried, so one that passes a limit shows nothing, and each that did would cost its full time.
        if failure.got.outcome.limit:
            return failure
        from grader.inputs.shrink import shrink

        value, _ = shrink(case.task_key, reading, case.key, trial.decisions[reading].run, fails, self._sandbox)
        return found.get(value, failure)


def _hurried(case: PreparedCase, value: str) -> Step:
    return replace(step_on(case.task_key, case.key, value), group="")


def failed_case(
    case: PreparedCase, reading: int, failure: Failure, sources: Sequence[Source], explain: bool
) -> CaseResult:
    """The first of the sources is the task's own file."""
    task, outcome, judgement = case.task_key.task, failure.got.outcome, failure.judgement
    test = case.test if failure.value is None else test_text(task, case.key, failure.value)
    expected = case.expectation(reading, failure.reference)
    diagnoses: tuple[Note, ...] = ()
    if explain:
        from grader.judge.diagnose import diagnose  # Like `shrink`, slow to import, and not needed for right work.

        failures = judgement.failures if judgement.completed else ()
        facts = (expected, outcome, judgement.verdict, failures, failure.passes_alone)
        diagnoses = diagnose(Evidence(task, case.case, test, sources[0], tuple(sources), *facts))
    if judgement.completed:
        lines = [finding.message for finding in judgement.failures]
    else:
        lines = [ending_message(outcome, task.limits, sources)]
    if failure.passes_alone:
        lines.append("This call is right on its own, and only went wrong after earlier calls.")
    lines += [not_allowed(outcome), *(note.message for note in diagnoses)]
    compared = judgement.completed and any(each.channel is Channel.OUTPUT for each in judgement.findings)
    shows_printed = compared and (not expected.only_said or outcome.said == outcome.printed)
    used = files_used(task, case.key, test, failure.reference)
    return replace(
        case.result(judgement.verdict, "\n".join(filter(None, lines))),
        test=test,
        findings=judgement.findings,
        diagnoses=diagnoses,
        hint=case.case.hint,
        location=error_location(outcome) or next((note.location for note in diagnoses if note.location), None),
        traceback=outcome.error.traceback if outcome.error else (),
        printed="" if shows_printed else show_text(outcome.printed),
        limit=outcome.limit,
        behaviour=_behaviour(test, judgement, outcome),
        files=tuple((file.name, show_file(file.data)) for file in used[:_MOST_FILES]),
    )


def _behaviour(test: str, judgement: Judgement, outcome: Outcome) -> str:
    """Without what only differs with a student's own names and layout, such as an error's message and line."""
    seen = [outcome.error.types[0]] if outcome.error else [each.got and each.got.text for each in judgement.failures]
    return hashlib.sha256(ascii((test, judgement.verdict.value, seen)).encode()).hexdigest()[:12]
