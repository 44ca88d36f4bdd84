"""grades.csv: one row for each student, as a spreadsheet opens it."""

from collections.abc import Iterable, Sequence

from grader.report.spreadsheet import as_text, csv_text
from grader.report.summary import Summary
from grader.report.wording import mark_text

_FIXED = ("id", "name", "status", "mark", "max_mark")


def grades_csv(summaries: Sequence[Summary]) -> str:
    tasks = list(dict.fromkeys(task.id for summary in summaries for task in summary.tasks))
    return csv_text([*_FIXED, *map(as_text, _headings(tasks))], (_row(summary, tasks) for summary in summaries))


def _row(summary: Summary, tasks: Sequence[str]) -> list[str]:
    marks = {task.id: mark_text(task.mark, task.max_mark) for task in summary.tasks}
    return [
        as_text(summary.id),
        as_text(summary.name),
        summary.status.value,
        mark_text(summary.mark, summary.max_mark),
        mark_text(summary.max_mark),
        *(marks.get(task, "") for task in tasks),
    ]


def _headings(tasks: Sequence[str]) -> Iterable[str]:
    """The tasks' headings. A task called `mark` must not hide the real column from whoever reads by name."""
    taken = {*_FIXED, *tasks}
    for task in tasks:
        heading = task
        while task in _FIXED and heading in taken:
            heading = f"task_{heading}"
        yield heading
