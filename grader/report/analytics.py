"""What a class's marks say, taken together."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import median

from grader.formats.text import clip
from grader.model.key import Key, TaskKey
from grader.model.results import Verdict
from grader.model.spec import Case, CaseKind, Task
from grader.report.groups import Fault
from grader.report.summary import FAILED, PASSED, Summary, TaskSummary
from grader.report.wording import clip_message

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


@dataclass(frozen=True)
class Group:
    task: Task
    fault: Fault
    """The clearest example of it."""
    example: Summary
    """Whose that is."""
    size: int
    failed_cases: tuple[Case, ...]
    """Those that all its students fail."""

    @property
    def smaller(self) -> Case | None:
        """The smallest written case that they all fail, if it is smaller than the example's."""
        if not (self.fault.test and self.failed_cases):
            return None
        first, *others = self.failed_cases
        shown = len(self.fault.test) if first.kind is CaseKind.GENERATE else _size(first)
        written = [case for case in others if case.kind not in (CaseKind.GENERATE, CaseKind.TEST)]
        return min((case for case in written if _size(case) < shown), key=_size, default=None)

    @property
    def gist(self) -> str:
        """One line that tells this group from the others."""
        fault = self.fault
        if not fault.test or not fault.sides or any("\n" in shown.text.rstrip() for _, shown in fault.sides):
            return clip_message(fault.message.partition("\n")[0], 160)
        setting_up, _, last = fault.test.strip().rpartition("\n")
        test = clip(f"… {last.strip()}" if setting_up else last, 70)
        sides = fault.sides[-1:] if fault.verdict is Verdict.RAISED else fault.sides[-2:]
        return f"`{test}`: " + ", ".join(f"{label} `{clip(s.text.strip(), 50) or '(nothing)'}`" for label, s in sides)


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
    return [_task_rate(task_key, [task for _, task in _of_task(task_key, summaries)]) for task_key in key.tasks]


def groups_of(key: Key, summaries: Sequence[Summary]) -> list[Group]:
    """The groups of students who made the same mistake, largest first."""
    groups = []
    for task_key in key.tasks:
        members: dict[str, list[tuple[Summary, TaskSummary, Fault]]] = {}
        for summary, task in _of_task(task_key, summaries):
            if task.fault:
                members.setdefault(task.fault.group, []).append((summary, task, task.fault))
        groups += [_group(task_key, members[group]) for group in sorted(members)]
    return sorted(groups, key=lambda group: -group.size)


def _size(case: Case) -> int:
    return sum(map(len, (case.source.strip(), *case.argv, *case.input)))


def _of_task(task_key: TaskKey, summaries: Sequence[Summary]) -> list[tuple[Summary, TaskSummary]]:
    return [(summary, task) for summary in summaries for task in summary.tasks if task.id == task_key.task.id]


def _task_rate(task_key: TaskKey, tasks: Sequence[TaskSummary]) -> TaskRate:
    patterns = Counter(task.outcomes for task in tasks if len(task.outcomes) == len(task_key.cases))
    rates = []
    for position, case_key in enumerate(task_key.cases):
        signs: Counter[str] = Counter()
        for pattern, count in patterns.items():
            signs[pattern[position]] += count
        rates.append(CaseRate(case_key.case, signs[PASSED], signs[PASSED] + signs[FAILED]))
    return TaskRate(task_key.task, marks_of(tasks), tuple(rates))


def _group(task_key: TaskKey, members: Sequence[tuple[Summary, TaskSummary, Fault]]) -> Group:
    patterns = Counter(task.outcomes for _, task, _ in members)

    def unclearness(member: tuple[Summary, TaskSummary, Fault]) -> tuple[int, int, str]:
        """The best example fails the cases that most of the group fail, and is short."""
        summary, task, fault = member
        return -patterns[task.outcomes], len(fault.sample), summary.id

    example, _, fault = min(members, key=unclearness)
    failed = tuple(
        case_key.case
        for position, case_key in enumerate(task_key.cases)
        if all(pattern[position : position + 1] == FAILED for pattern in patterns)
    )
    return Group(task_key.task, fault, example, len(members), failed)
