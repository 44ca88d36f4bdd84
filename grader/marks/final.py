"""From a student's graded attempts to the mark that stands.

The order is fixed: choose the attempt, apply the staff's marks for tasks, take off the penalty for the attempt and
then for lateness, and last apply the staff's total.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from fractions import Fraction

from grader.formats.rounding import show_mark
from grader.marks.attempts import abridged, attempt_penalty, attempt_tag
from grader.marks.lateness import deadline_in_doubt, late_penalty, lateness, own_deadline, show_lateness
from grader.marks.overrides import known_mark, override_task, override_total, with_markers_doubts
from grader.marks.tasks import total
from grader.model.marking import BEFORE_ATTEMPT, Marked
from grader.model.overrides import Override
from grader.model.results import Adjustment, AdjustmentKind, Attempt, Note, Status, SubmissionResult
from grader.model.spec import Deadline, Spec
from grader.model.submission import Submission

_HOW_LATE = (
    "The LMS marks this as late but doesn't say when it was handed in. "
    "Give the time at the marking desk, or as `submitted` in the overrides file."
)
_WHEN_DUE = (
    "Give the student's deadline at the marking desk or as `extension` in the overrides file: `0 days` if it is the "
    "spec's."
)


@dataclass(frozen=True)
class _Weighed:
    """An attempt, with the percentages that it loses."""

    number: int
    result: SubmissionResult
    penalty: Fraction
    late: timedelta
    late_penalty: Fraction

    @property
    def multiplier(self) -> Fraction:
        return (100 - self.penalty) * (100 - self.late_penalty) / 10_000

    @property
    def raw_mark(self) -> Fraction | None:
        """What the grader gave. Manual tasks are left out, so that marking one never changes which attempt counts."""
        unmarked = any(task.mark is None and not task.manual for task in self.result.tasks)
        return None if unmarked else max(known_mark(self.result), Fraction(0))

    @property
    def best_possible(self) -> Fraction:
        """The most that it can be worth. With no mark it may be right, and is passed over only if it can't win."""
        if self.raw_mark is not None:
            return self.raw_mark * self.multiplier
        return sum(task.max_mark for task in self.result.tasks if not task.manual) * self.multiplier


def final_result(
    spec: Spec,
    attempts: Sequence[tuple[Submission, SubmissionResult]],
    overrides: Sequence[Override],
    this_attempt: int | None = None,
) -> SubmissionResult:
    """The result that stands, of `attempts` oldest first; or of one just handed in, whose number is `this_attempt`."""
    if len(attempts) == 1 and not overrides and spec.deadline is None and this_attempt is None:
        return attempts[0][1]
    deadline = own_deadline(spec.deadline, overrides)
    results = [result for _, result in attempts]
    for override in overrides:
        if override.submitted:
            results[-1] = replace(results[-1], submitted_at=override.submitted)
    first = 1 if this_attempt is None else this_attempt
    graded = [_weigh(spec, deadline, number, result) for number, result in enumerate(results, first)]
    doubted = deadline_in_doubt(overrides)
    held = doubted and (doubted.chose_the_commit or any(each.late_penalty for each in graded))
    if doubted:
        graded = [_weigh(spec, None, each.number, each.result) for each in graded]
    counted = max(graded, key=lambda each: (each.best_possible, each.raw_mark is not None, -each.number))
    overrides = [_against_attempt(each, attempt_tag(counted.number, graded[-1].number)) for each in overrides]

    result = _with_task_overrides(counted.result, overrides)
    result = _with_penalties(total(result), counted, announce=bool(spec.penalty_regime) and this_attempt is not None)
    if len(graded) > 1:
        listed = (_attempt(each, counted=each is counted, latest=each is graded[-1]) for each in graded)
        result = replace(result, attempts=tuple(listed))
    untimed_and_late = attempts[counted.number - first][0].flagged_late and result.submitted_at is None
    if untimed_and_late and deadline and deadline.penalty_percent:
        result = _hold(result, _HOW_LATE)
    if doubted and held:
        result = _hold(result, f"{doubted.doubt} {_WHEN_DUE}")
    return with_markers_doubts(override_total(result, overrides), overrides)


def _against_attempt(override: Override, tag: str) -> Override:
    """Name the markers who looked at another attempt. A deadline can change which counts, with no file changed."""
    if not isinstance(override, Marked):
        return override
    others = (marker for marker, seen in override.looked_at if seen.partition(BEFORE_ATTEMPT)[2] not in ("", tag))
    return replace(override, changed_since=tuple(dict.fromkeys((*override.changed_since, *others))))


def _with_task_overrides(result: SubmissionResult, overrides: Sequence[Override]) -> SubmissionResult:
    """A mark for a task that had none also settles the reasons why a person had to look at that task."""
    tasks = tuple(override_task(task, overrides) for task in result.tasks)
    given = [now for was, now in zip(result.tasks, tasks, strict=True) if was.mark is None and now.mark is not None]
    settled = {reason for task in given for reason in task.review}
    settled -= {reason for task in tasks if task not in given for reason in task.review}
    return replace(result, tasks=tasks, review=tuple(reason for reason in result.review if reason not in settled))


def _weigh(spec: Spec, deadline: Deadline | None, number: int, result: SubmissionResult) -> _Weighed:
    late = lateness(deadline, result.submitted_at) if deadline and result.submitted_at else timedelta(0)
    lost = late_penalty(deadline, late) if deadline else Fraction(0)
    return _Weighed(number, result, attempt_penalty(spec.penalty_regime, number), late, lost)


def _with_penalties(result: SubmissionResult, attempt: _Weighed, *, announce: bool = False) -> SubmissionResult:
    """Take off what the attempt's number and lateness cost. `announce` tells its number, as it was just handed in."""
    if attempt.penalty or announce:
        cause = f"This {'is' if announce else 'was'} attempt {attempt.number}"
        result = _penalise(result, AdjustmentKind.PENALTY, attempt.penalty, cause)
    if attempt.late:
        cause = f"Handed in {show_lateness(attempt.late)} late"
        result = _penalise(result, AdjustmentKind.LATE, attempt.late_penalty, cause)
    return result


def _penalise(result: SubmissionResult, kind: AdjustmentKind, percent: Fraction, cause: str) -> SubmissionResult:
    """Take a percentage off the mark. A cause that costs nothing is told in a note of the same kind."""
    if not percent:
        return replace(result, notes=(*result.notes, Note(kind, f"{cause}.")))
    loss = max(known_mark(result), Fraction(0)) * percent / 100
    adjustment = Adjustment(kind, -loss, f"{cause}, which costs {show_mark(percent)}% of the mark.")
    return total(replace(result, adjustments=(*result.adjustments, adjustment)))


def _attempt(graded: _Weighed, *, counted: bool, latest: bool) -> Attempt:
    """Its row in the list. Of those that don't count only the latest is kept whole, since there may be very many."""
    raw = graded.raw_mark
    mark = None if raw is None else raw * graded.multiplier
    attempt = Attempt(graded.number, raw, graded.multiplier, mark, counted, graded.result.submitted_at)
    if counted:
        return attempt
    result = _with_penalties(graded.result, graded)
    return replace(attempt, result=result if latest else abridged(result), abridged=not latest)


def _hold(result: SubmissionResult, question: str) -> SubmissionResult:
    """Leave the student with no mark until a person has answered."""
    status = Status.NEEDS_REVIEW if result.status is Status.GRADED else result.status
    return replace(result, status=status, mark=None, review=(*result.review, question))
