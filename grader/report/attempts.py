"""What a page says of the attempts that don't count. Everything here is raw text, still to be escaped."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from grader.formats.text import clip
from grader.model.results import NEVER_STARTED, Attempt, SubmissionResult
from grader.report import wording

_MOST_REASONS = 4
"""For each attempt, of which there may be many."""
_LONGEST = 300


class Reason(NamedTuple):
    """One way in which an attempt lost marks."""

    task: str
    case: str
    message: str


class AttemptRow(NamedTuple):
    attempt: Attempt
    reasons: list[Reason]
    more: int
    """How many reasons are left out."""


def attempt_rows(result: SubmissionResult) -> list[AttemptRow]:
    rows = []
    for attempt in result.attempts:
        reasons = _distinct(attempt.result) if attempt.result else []
        rows.append(AttemptRow(attempt, reasons[:_MOST_REASONS], len(reasons[_MOST_REASONS:])))
    return rows


def why_uncounted(attempt: Attempt, counted: Attempt, out_of: Fraction) -> str:
    if attempt.mark is None:
        return f"Attempt {attempt.number} could not be marked. Even with all cases right, it would not be worth more."
    worth = f"Attempt {attempt.number} is worth {wording.mark_text(attempt.mark, out_of)}"
    if counted.mark is None:
        return f"{worth}. Attempt {counted.number} has no mark yet, and may be worth more."
    if counted.mark == attempt.mark:
        return f"{worth}, which is no more than attempt {counted.number}, so that one still counts."
    return f"{worth}, and attempt {counted.number} is worth {wording.mark_text(counted.mark, out_of)}. The best counts."


def _distinct(result: SubmissionResult) -> list[Reason]:
    """Its reasons, cut short, with a fault of the whole file given once."""
    reasons = (each._replace(message=wording.clip_message(each.message, _LONGEST)) for each in _reasons(result))
    return list(dict.fromkeys(reasons))


def _reasons(result: SubmissionResult) -> Iterator[Reason]:
    if any(task.mark is None and not task.manual for task in result.tasks):
        yield Reason("", "", "This attempt could not be marked.")
        return
    for task in result.tasks:
        name = clip(task.title or task.id, 80)
        for case in wording.failures(task.cases)[:1]:
            about_file = case.verdict in NEVER_STARTED
            yield (
                Reason("", "", case.message)
                if about_file
                else Reason(name, wording.case_title(case), wording.message_of(case))
            )
        yield from [Reason(name, "", each.message) for each in task.adjustments if wording.is_loss(each)][:1]
    yield from (Reason("", "", each.message) for each in result.adjustments if wording.is_loss(each))
