"""From verdicts to a task's mark, and from tasks' marks to a submission's. All of it is exact."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from grader.model.results import (
    Adjustment,
    AdjustmentKind,
    CaseResult,
    Note,
    Status,
    SubmissionResult,
    TaskResult,
    Verdict,
)
from grader.model.spec import Task

_ZERO = Fraction(0)


def earned(task: Task, cases: Sequence[CaseResult]) -> tuple[Fraction, Fraction]:
    """The marks that the cases earned, and those that the ones not run still could."""
    if all(case.verdict is Verdict.PASSED for case in cases):
        return task.marks, _ZERO
    counted = [case for case in cases if case.weight] or cases
    passed = [case for case in counted if case.verdict is Verdict.PASSED]
    unchecked = [case for case in counted if case.verdict is Verdict.NOT_RUN]
    if task.all_or_nothing or not counted[0].weight:
        if len(passed) + len(unchecked) < len(counted):
            return _ZERO, _ZERO
        return (_ZERO, task.marks) if unchecked else (task.marks, _ZERO)
    share = task.marks / _weight(counted)
    return share * _weight(passed), share * _weight(unchecked)


def _weight(cases: Sequence[CaseResult]) -> Fraction:
    return sum((case.weight for case in cases), _ZERO)


def mark_task(task: Task, cases: Sequence[CaseResult]) -> TaskResult:
    mark, unchecked = earned(task, cases)
    undecided = task.manual or any(case.verdict is Verdict.GRADER_ERROR for case in cases)
    return TaskResult(
        id=task.id,
        mark=None if undecided else mark,
        max_mark=task.marks,
        unchecked_mark=task.marks if task.manual else unchecked,
        cases=tuple(cases),
        title=task.title,
        all_or_nothing=task.all_or_nothing,
        manual=task.manual,
    )


def deduct(result: TaskResult, reasons: Sequence[Note], cost: Fraction | None = None) -> TaskResult:
    """Take `cost`, or else everything, once for all the reasons. A task's mark never goes below 0."""
    if result.mark is None or not reasons:
        return result
    cost = result.max_mark if cost is None else cost
    taken = min(cost, result.mark)
    adjustments = tuple(
        Adjustment(AdjustmentKind(it.kind), _ZERO if at else -taken, it.message, it.location, cause=it.cause)
        for at, it in enumerate(reasons)
    )
    unchecked = max(_ZERO, result.unchecked_mark - (cost - taken))
    return replace(
        result, mark=result.mark - taken, unchecked_mark=unchecked, adjustments=result.adjustments + adjustments
    )


def deduct_each(result: TaskResult, losses: Sequence[Adjustment]) -> TaskResult:
    """Take each loss in turn. Once the mark is 0, the rest are still listed, and take nothing."""
    mark, taken = result.mark or _ZERO, []
    for loss in losses:
        taken.append(replace(loss, amount=max(loss.amount, -mark)))
        mark += taken[-1].amount
    return replace(result, mark=mark, adjustments=(*result.adjustments, *taken))


def with_close_calls(result: TaskResult, shares: Sequence[float], *, loading: bool = False) -> TaskResult:
    """Ask for review if there are any `shares` of the limit. No figure is given, so like students stand together.

    Work that ends near its time limit might earn another mark on another machine.
    """
    if not shares:
        return result
    side = "just past its time limit, and lost" if max(shares) > 1 else "just within its time limit, and could lose"
    where = f"At the top level of {result.file}" if loading else f"In task `{result.id}`"
    reason = f"{where}, some work ended {side} marks by it. Check that the limit is fair."
    return replace(result, review=(*result.review, reason))


def total(result: SubmissionResult) -> SubmissionResult:
    """Work out the status and the marks from the tasks and the adjustments."""
    undecided = [task for task in result.tasks if task.mark is None]
    faulty = any(case.verdict is Verdict.GRADER_ERROR for task in undecided for case in task.cases)
    mark = sum((task.mark or _ZERO for task in result.tasks), _ZERO) + sum(each.amount for each in result.adjustments)
    return replace(
        result,
        status=Status.GRADER_ERROR if faulty else Status.NEEDS_REVIEW if undecided else Status.GRADED,
        mark=None if undecided else max(_ZERO, mark),
        max_mark=sum((task.max_mark for task in result.tasks), _ZERO),
        unchecked_mark=sum((task.unchecked_mark for task in result.tasks), _ZERO),
    )
