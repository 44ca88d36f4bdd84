"""Repeated attempts, under CodeRunner's penalty regime."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from grader.model.results import SubmissionResult, TaskResult, Verdict
from grader.model.spec import PenaltyRegime
from grader.model.submission import Submission


def attempts_to_grade(handed_in: Sequence[Submission], regime: PenaltyRegime | None) -> list[Submission]:
    """The hand-ins that count as attempts: with no regime the latest, or else all that differ from the one before."""
    if regime is None:
        return [handed_in[-1]]
    attempts = [handed_in[0]]
    for attempt in handed_in[1:]:
        if (attempt.digest, attempt.review) != (attempts[-1].digest, attempts[-1].review):
            attempts.append(attempt)
    return attempts


def attempt_penalty(regime: PenaltyRegime | None, number: int) -> Fraction:
    """The percentage that attempt `number` loses. The first is free."""
    if regime is None or number <= 1 or not regime.percents:
        return Fraction(0)
    percents = regime.percents
    beyond = number - 1 - len(percents)
    percent = percents[min(number - 2, len(percents) - 1)]
    if beyond > 0 and regime.continues:
        percent += beyond * (percents[-1] - (percents[-2] if len(percents) > 1 else 0))
    return min(max(percent, Fraction(0)), Fraction(100))


def attempt_tag(number: int, of: int) -> str:
    """Says which attempt counts. Markers' files hold it. The latest has one tag, with a regime or without."""
    return "latest" if number == of else f"{number}of{of}"


def abridged(result: SubmissionResult) -> SubmissionResult:
    """The marks of an attempt, and the first thing that went wrong in each task."""
    return replace(result, sources=(), tasks=tuple(map(_first_failure, result.tasks)))


def _first_failure(task: TaskResult) -> TaskResult:
    failed = [case for case in task.cases if case.verdict not in (Verdict.PASSED, Verdict.NOT_RUN)]
    first = sorted(failed, key=lambda case: case.hidden)[:1]
    cases = (replace(case, findings=(), traceback=(), printed="", files=(), trace=None) for case in first)
    return replace(task, cases=tuple(cases), repair=None)
