"""The manual marks that are still to be given, as an overrides table to fill in."""

from collections.abc import Iterable

from grader.model.results import Status
from grader.model.spec import Spec
from grader.report.spreadsheet import as_text, csv_text
from grader.report.summary import Summary

MARKING_SHEET = "marking-sheet.csv"


def marking_sheet(spec: Spec, summaries: Iterable[Summary]) -> str:
    """The sheet as CSV, or nothing if no manual mark is awaited."""
    manual = {task.id for task in spec.tasks if task.manual}
    rows = [
        [as_text(student.id), as_text(student.name), as_text(task.id), "", ""]
        for student in summaries
        if student.status is not Status.GRADED
        for task in student.tasks
        if task.id in manual and task.mark is None
    ]
    return csv_text(["student", "name", "task", "mark", "reason"], rows) if rows else ""
