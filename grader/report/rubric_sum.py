"""How a task's rubric items add up to its mark, as a page sets it out."""

from dataclasses import dataclass
from fractions import Fraction

from grader.model.results import BY_RUBRIC, TaskResult


@dataclass(frozen=True)
class RubricSum:
    start: Fraction
    total: Fraction
    """The start and the items, before that is held between 0 and full marks."""
    rounded: bool
    """Some item has more than the two decimals that are shown, so the column may seem to be a little off."""


def rubric_sum(task: TaskResult) -> RubricSum | None:
    """None unless the items make the mark.

    A rubric starts from 0 or from full marks, and the mark tells which. Where both give it, the items' sign does.
    """
    if task.mark is None or not any(each.cause == BY_RUBRIC for each in task.adjustments):
        return None
    items = sum((item.marks for item in task.rubric), Fraction(0))
    for start in (Fraction(0), task.max_mark) if items > 0 else (task.max_mark, Fraction(0)):
        if min(max(start + items, Fraction(0)), task.max_mark) == task.mark:
            return RubricSum(start, start + items, any(100 % item.marks.denominator for item in task.rubric))
    return None
