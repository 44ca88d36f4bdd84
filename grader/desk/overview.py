"""What the home page says of the class."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from grader.desk.desk import Desk, Student
from grader.desk.masking import file_masks
from grader.model.results import Status, Verdict
from grader.model.spec import Task
from grader.report.summary import Summary

Row = tuple[Student, Summary]


@dataclass(frozen=True)
class Progress:
    task: Task
    marked: int
    students: int
    mean: Fraction | None


def mean(marks: Sequence[Fraction | None]) -> Fraction | None:
    given = Counter(mark.as_integer_ratio() for mark in marks if mark is not None)
    return sum((Fraction(*it) * count for it, count in given.items()), Fraction(0)) / given.total() if given else None


def progress(desk: Desk, rows: Sequence[Row]) -> list[Progress]:
    """For each task. Those who handed in nothing are left out, or no task would ever be finished."""
    marks: dict[str, list[Fraction | None]] = {id: [] for id in desk.tasks}
    for task in (task for student, summary in rows if student.entry.hand_ins for task in summary.tasks):
        marks.setdefault(task.id, []).append(task.mark)
    return [
        Progress(task, sum(mark is not None for mark in marks[id]), len(marks[id]), mean(marks[id]))
        for id, task in desk.tasks.items()
    ]


def reasons(desk: Desk, student: Student) -> list[str]:
    """Why they need a person, apart from a mark that is only awaited."""
    result = desk.result(student)
    cases = (case for task in result.tasks if task.mark is None for case in task.cases)
    failures = [case.message for case in cases if case.verdict is Verdict.GRADER_ERROR and case.message]
    said = dict.fromkeys((*result.review, *(failures if result.status is not Status.GRADED else ())))
    masks = file_masks(student.entry, desk.spec) if said and desk.seat.anonymous else {}
    return [desk.masked(_replaced(each, masks), student) for each in said]


def _replaced(text: str, masks: Mapping[str, str]) -> str:
    return re.sub("|".join(map(re.escape, masks)), lambda found: masks[found[0]], text) if masks else text


def needing_a_person(desk: Desk, rows: Sequence[Row]) -> dict[str, list[Student]]:
    """By reason, the rarest first."""
    found: dict[str, list[Student]] = {}
    for student, summary in rows:
        if _may_need_a_person(desk, summary):
            for reason in reasons(desk, student):
                found.setdefault(reason, []).append(student)
    return dict(sorted(found.items(), key=lambda each: len(each[1])))


def needing_this_marker(desk: Desk, everyone: Sequence[Row]) -> tuple[dict[str, list[Student]], int]:
    """Those in the marker's share or on whom they have decided something, and how many others need a person."""
    theirs = {each.id for each in desk.students} | {each.student for each in desk.files.own.decisions}
    others = sum(student.id not in theirs and _may_need_a_person(desk, summary) for student, summary in everyone)
    return needing_a_person(desk, [row for row in everyone if row[0].id in theirs]), others


def _may_need_a_person(desk: Desk, summary: Summary) -> bool:
    """False if it has one reason for each mark that it awaits, and so no other. That saves reading the work."""
    awaited = sum(task.mark is None and not task.disputed and task.id in desk.marking.rubrics for task in summary.tasks)
    return bool(summary.review) and (summary.status is not Status.NEEDS_REVIEW or len(summary.review) != awaited)
