"""Applying a person's marks and comments to one student's result."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

from grader.formats.rounding import show_mark
from grader.model.marking import BEFORE_ATTEMPT, Marked
from grader.model.overrides import Override
from grader.model.results import BY_RUBRIC, Adjustment, AdjustmentKind, Status, SubmissionResult, TaskResult

_ZERO = Fraction(0)


def override_task(task: TaskResult, overrides: Sequence[Override]) -> TaskResult:
    for override in overrides:
        if override.task != task.id:
            continue
        if override.comment:
            task = replace(task, comments=(*task.comments, override.comment))
        if isinstance(override, Marked):
            task = _as_marked(task, override)
        if override.mark is not None:
            kind = AdjustmentKind.MANUAL if task.manual else AdjustmentKind.OVERRIDE
            adjustment = _adjustment(kind, override, task.mark, task.max_mark)
            task = replace(task, mark=override.mark, unchecked_mark=_ZERO, adjustments=(*task.adjustments, adjustment))
    disputed = any(isinstance(each, Marked) and each.task == task.id and each.disputes for each in overrides)
    return replace(task, mark=None, disputed=True) if disputed else task


def _as_marked(task: TaskResult, marked: Marked) -> TaskResult:
    """Add the markers' items and comments. A line's number says nothing once the work has changed."""
    comments, rubric = marked.comments, marked.rubric or ()
    if marked.changed_since:
        comments = tuple(replace(each, location=None) for each in comments)
        rubric = tuple(replace(each, locations=()) for each in rubric)
    return replace(
        task,
        rubric=rubric,
        comments=(*task.comments, *(each.text for each in comments if not each.location)),
        line_comments=tuple(each for each in comments if each.location),
    )


def against_files(override: Override, digest: str) -> Override:
    """The override, with the markers named who looked at other files than those with this `work_digest`."""
    if not isinstance(override, Marked):
        return override
    others = (marker for marker, seen in override.looked_at if not digest.startswith(seen.partition(BEFORE_ATTEMPT)[0]))
    return replace(override, changed_since=tuple(others))


def with_markers_doubts(result: SubmissionResult, overrides: Sequence[Override]) -> SubmissionResult:
    """Ask for review where markers disagree, which leaves no mark, or looked at work that has since changed.

    A total stands whatever the tasks' marks, the file and the deadline, so a dispute over those doesn't withhold it.
    """
    has_total = any(each.mark is not None and not each.task for each in overrides)
    for marked in (each for each in overrides if isinstance(each, Marked)):
        reasons = [f"{dispute} Settle it at the marking desk (`grader mark`)." for dispute in marked.disputes]
        if marked.changed_since:
            subject = f"task `{marked.task}`" if marked.task else "it"
            what = "The submission, or which attempt counts," if result.attempts else "The submission"
            reasons.append(
                f"{what} has changed since {' and '.join(marked.changed_since)} marked {subject}. "
                "That marking still applies. Confirm or change it at the marking desk (`grader mark`)."
            )
        result = replace(result, review=(*result.review, *reasons))
        if marked.disputes and not has_total and result.status is Status.GRADED:
            result = replace(result, status=Status.NEEDS_REVIEW, mark=None)
    return result


def override_total(result: SubmissionResult, overrides: Sequence[Override]) -> SubmissionResult:
    """Apply the staff's total and comments. A total stands whatever the penalties, and settles any review."""
    for override in overrides:
        if override.task:
            continue
        if override.comment:
            result = replace(result, comments=(*result.comments, override.comment))
        if isinstance(override, Marked):
            result = replace(result, comments=(*result.comments, *(each.text for each in override.comments)))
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
    share, amount = f"{show_mark(override.mark, out_of)} out of {show_mark(out_of)}", override.mark - (before or 0)
    given = f"The staff gave {share}"
    if isinstance(override, Marked) and override.by_rubric:
        return Adjustment(kind, amount, f"The rubric gives {share}.", cause=BY_RUBRIC)
    if isinstance(override, Marked) and override.rubric:
        given += ", in place of what the rubric gives"
    message = f"{given}: {override.reason}" if override.reason else f"{given}."
    return Adjustment(kind, amount, message)
