"""The manual marks that are still to be given, as an overrides table to fill in."""

import csv
import io
from collections.abc import Iterable

from grader.batch.assignment import is_absent
from grader.model.results import Status
from grader.model.spec import Spec
from grader.report.grades_csv import as_text
from grader.report.summary import Summary

MARKING_SHEET = "marking-sheet.csv"


def marking_sheet(spec: Spec, summaries: Iterable[Summary]) -> str:
    """Empty if no manual mark is awaited."""
    manual = {task.id for task in spec.tasks if task.manual}
    rows = [
        [as_text(student.id), as_text(student.name), as_text(task.id), "", ""]
        for student in summaries
        if student.status is not Status.GRADED and not is_absent(student)
        for task in student.tasks
        if task.id in manual and task.mark is None
    ]
    if not rows:
        return ""
    stream = io.StringIO()
    csv.writer(stream).writerows([["student", "name", "task", "mark", "reason"], *rows])
    return "\ufeff" + stream.getvalue()
