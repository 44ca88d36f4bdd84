"""grades.csv: one row for each student, as a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from grader.model.results import Run
from grader.model.text import printable
from grader.report.summary import Summary
from grader.report.wording import mark_text

_FIXED = ("id", "name", "status", "mark", "max_mark")
# In many countries Excel splits rows at semicolons, so a cell may also start after one.
_FORMULA = re.compile(r"""(?:\A|(?<=;))(?=[\s"]*[-=+@＝＋－＠])""")


def grades_csv(run: Run, summaries: Sequence[Summary]) -> str:
    """Write it as UTF-8, with its line endings as they are. The BOM is what makes Excel read it as UTF-8."""
    tasks = list(dict.fromkeys(task.id for summary in summaries for task in summary.tasks))
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow([*_FIXED, *map(as_text, _headings(tasks))])
    for summary in summaries:
        marks = {task.id: mark_text(task.mark, task.max_mark) for task in summary.tasks}
        writer.writerow(
            [
                as_text(summary.id),
                as_text(summary.name),
                summary.status.value,
                mark_text(summary.mark, summary.max_mark),
                mark_text(summary.max_mark),
                *(marks.get(task, "") for task in tasks),
            ]
        )
    return "\ufeff" + stream.getvalue()


def as_text(cell: str) -> str:
    """A cell that no spreadsheet takes for a formula."""
    return _FORMULA.sub("'", printable(cell).replace("\n", " ").replace("\t", " "))


def _headings(tasks: Sequence[str]) -> Iterable[str]:
    """A task called `mark` must not hide the real column from whoever reads by name."""
    taken = {*_FIXED, *tasks}
    for task in tasks:
        heading = task
        while task in _FIXED and heading in taken:
            heading = f"task_{heading}"
        yield heading
