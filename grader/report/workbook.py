"""The class's marks as an Excel workbook."""

import importlib.util
import io
import shlex
import sys
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from grader.formats.rounding import round_mark
from grader.formats.text import clip, printable
from grader.model.errors import InputError
from grader.model.results import Run
from grader.report.summary import Summary

_MOST_CHARACTERS = 32_000  # Excel's limit for a cell is a little higher.


def require_xlsx() -> None:
    if importlib.util.find_spec("xlsxwriter") is None:
        # A bare `python` is another one, unless the grader's environment is active.
        command = f"{shlex.quote(sys.executable)} -m pip install XlsxWriter"
        raise InputError.at("", f"Writing XLSX needs XlsxWriter. Install it with: {command}")


def grades_xlsx(run: Run, summaries: Sequence[Summary]) -> bytes:
    """The columns of grades.csv, and what awaits a person. Marks are numbers, and all else is text."""
    require_xlsx()
    import xlsxwriter

    tasks = list(dict.fromkeys(task.id for summary in summaries for task in summary.tasks))
    headings = ["id", "name", "status", "mark", "max_mark", *tasks, "review"]
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        book.set_properties({"title": printable(run.title)})
        sheet = book.add_worksheet("Marks")
        _write_row(sheet, 0, headings, book.add_format({"bold": True}))
        for number, it in enumerate(summaries, 1):
            marks = {task.id: _number(task.mark, task.max_mark) for task in it.tasks}
            totals = _number(it.mark, it.max_mark), _number(it.max_mark, None)
            cells = [it.id, it.name, it.status.value, *totals, *map(marks.get, tasks), " ".join(it.review)]
            _write_row(sheet, number, cells)
        for column, heading in enumerate(headings):
            sheet.set_column(column, column, 28 if column == 1 else min(40, max(13, len(heading) + 4)))
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(summaries), len(headings) - 1)
    return stream.getvalue()


def _number(mark: Fraction | None, out_of: Fraction | None) -> float | None:
    return None if mark is None else float(round_mark(mark, out_of))


def _write_row(sheet: Any, row: int, cells: Sequence[str | float | None], style: Any = None) -> None:
    for column, cell in enumerate(cells):
        if isinstance(cell, float):
            sheet.write_number(row, column, cell, style)
        elif cell:
            # Plain `write` would make a formula of "=1+1". Even here, "<r>…</r>" would go in as raw XML.
            text = clip(printable(cell), _MOST_CHARACTERS)
            sheet.write_string(row, column, text + " " * (text.startswith("<r>") and text.endswith("</r>")), style)
