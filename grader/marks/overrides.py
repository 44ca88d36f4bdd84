"""Applying a person's marks and comments to one student's result."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

from grader.formats.rounding import show_mark
from grader.model.overrides import Override
from grader.model.results import Adjustment, AdjustmentKind, Status, SubmissionResult, TaskResult

_ZERO = Fraction(0)


def override_task(task: TaskResult, overrides: Sequence[Override]) -> TaskResult:
    for override in overrides:
        if override.task != task.id:
            continue
        if override.comment:
            task = replace(task, comments=(*task.comments, override.comment))
        if override.mark is not None:
            kind = AdjustmentKind.MANUAL if task.manual else AdjustmentKind.OVERRIDE
            adjustment = _adjustment(kind, override, task.mark, task.max_mark)
            task = replace(task, mark=override.mark, unchecked_mark=_ZERO, adjustments=(*task.adjustments, adjustment))
    return task


def override_total(result: SubmissionResult, overrides: Sequence[Override]) -> SubmissionResult:
    """Apply the staff's total and comments. A total stands whatever the penalties, and settles any review."""
    for override in overrides:
        if override.task:
            continue
        if override.comment:
            result = replace(result, comments=(*result.comments, override.comment))
        if override.mark is not None:
            adjustment = _adjustment(AdjustmentKind.OVERRIDE, override, known_mark(result), result.max_mark)
            result = replace(
                result,
                status=Status.GRADED,
                mark=override.mark,
                unchecked_mark=_ZERO,
                adjustments=(*result.adjustments, adjustment),
                review=(),
            )
    return result


def with_group_comments(result: SubmissionResult, on: Callable[[TaskResult], Sequence[Override]]) -> SubmissionResult:
    """Put the comments that are `on` each task's group before those for the student alone."""
    tasks = (replace(task, comments=(*(each.comment for each in on(task)), *task.comments)) for task in result.tasks)
    return replace(result, tasks=tuple(tasks))


def known_mark(result: SubmissionResult) -> Fraction:
    """The sum so far, leaving out the tasks that have no mark."""
    tasks = sum((task.mark for task in result.tasks if task.mark is not None), _ZERO)
    return tasks + sum(adjustment.amount for adjustment in result.adjustments)


def _adjustment(kind: AdjustmentKind, override: Override, before: Fraction | None, out_of: Fraction) -> Adjustment:
    assert override.mark is not None
    given = f"The staff gave {show_mark(override.mark, out_of)} out of {show_mark(out_of)}"
    message = f"{given}: {override.reason}" if override.reason else f"{given}."
    return Adjustment(kind, override.mark - (before or 0), message)
