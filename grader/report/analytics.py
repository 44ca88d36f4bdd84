"""What a class's marks say, taken together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import median

from grader.model.key import Key, TaskKey
from grader.model.spec import Case, Task
from grader.report.summary import FAILED, PASSED, Summary, TaskSummary

SUSPECT_PERCENT = 10
"""A case is flagged when at most this share of those who ran it passed."""
SUSPECT_AT_LEAST = 5
"""And only when this many ran it."""


@dataclass(frozen=True)
class Marks:
    """The marks of those who have one."""

    students: int
    graded: int
    max_mark: Fraction
    mean: Fraction | None
    median: Fraction | None
    full: int
    bins: tuple[int, ...]
    """How many are in each tenth of the marks, lowest first, and then how many have full marks."""


@dataclass(frozen=True)
class CaseRate:
    case: Case
    passed: int
    ran: int

    @property
    def suspect(self) -> bool:
        return self.ran >= SUSPECT_AT_LEAST and 100 * self.passed <= SUSPECT_PERCENT * self.ran


@dataclass(frozen=True)
class TaskRate:
    task: Task
    marks: Marks
    cases: tuple[CaseRate, ...]


def marks_of(marked: Sequence[Summary] | Sequence[TaskSummary]) -> Marks:
    most = marked[0].max_mark if marked else Fraction(0)
    # A class has few distinct marks, and fractions are slow.
    counts = Counter(each.mark.as_integer_ratio() for each in marked if each.mark is not None)
    tally = sorted((Fraction(*ratio), count) for ratio, count in counts.items())
    graded = counts.total()
    bins = [0] * 11
    for mark, count in tally:
        bins[10 if mark >= most else int(10 * mark / most) if mark > 0 else 0] += count
    mean = sum((mark * count for mark, count in tally), Fraction(0)) / graded if graded else None
    middle = median(mark for mark, count in tally for _ in range(count)) if graded else None
    return Marks(len(marked), graded, most, mean, middle, bins[10], tuple(bins))


def task_rates(key: Key, summaries: Sequence[Summary]) -> list[TaskRate]:
    return [_task_rate(task_key, _of_task(task_key, summaries)) for task_key in key.tasks]


def _of_task(task_key: TaskKey, summaries: Sequence[Summary]) -> list[TaskSummary]:
    return [task for summary in summaries for task in summary.tasks if task.id == task_key.task.id]


def _task_rate(task_key: TaskKey, tasks: Sequence[TaskSummary]) -> TaskRate:
    patterns = Counter(task.outcomes for task in tasks if len(task.outcomes) == len(task_key.cases))
    rates = []
    for position, case_key in enumerate(task_key.cases):
        signs: Counter[str] = Counter()
        for pattern, count in patterns.items():
            signs[pattern[position]] += count
        rates.append(CaseRate(case_key.case, signs[PASSED], signs[PASSED] + signs[FAILED]))
    return TaskRate(task_key.task, marks_of(tasks), tuple(rates))
