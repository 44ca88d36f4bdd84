"""An overrides file as a table: a column for each key, and a row for each entry."""

from pathlib import Path

from grader.formats.tables import Row, Table, heading_key, read_table
from grader.model.errors import InputError, Place, Problem
from grader.spec.overrides import KEYS, Cell, Cells, Entries, check_format
from grader.spec.scalars import quoted, suggestion

_HEADINGS = {key: (key,) for key in (*KEYS, "format")} | {"student": ("student", "student id", "id")}
_FOR_PEOPLE = ("name", "notes")
"""Columns that are not read."""
_KNOWN = {heading_key(heading) for headings in (*_HEADINGS.values(), _FOR_PEOPLE) for heading in headings}


def read_csv_entries(path: Path) -> Entries:
    table = read_table(path, _KNOWN)
    columns = {key: column for key, headings in _HEADINGS.items() if (column := table.column(*headings)) is not None}
    entries = []
    for row in table.rows:
        place = Place(str(path), row.line)
        texts = {key: "\n".join(row.text(column).splitlines()) for key, column in columns.items()}
        cells = {key: Cell(text, place) for key, text in texts.items() if text}
        if version := cells.pop("format", None):
            check_format(version)
        # A marking sheet lists everybody, and is filled in over time.
        if cells.keys() - {"student", "task"}:
            entries.append(Cells(place, cells))
    if not columns.keys() & {"student", "group"}:
        raise table.error('an overrides table needs a header row, with a column "student" or "group".', table.header)
    _refuse_other_columns(table, set(columns.values()))
    return Entries(entries, warnings=table.warnings)


def _refuse_other_columns(table: Table, read: set[int]) -> None:
    """A misspelt heading would otherwise drop a whole column of marks."""
    problems = []
    for column, heading in enumerate(table.header.cells):
        if column in read or heading_key(heading) in _FOR_PEOPLE:
            continue
        if heading_key(heading) in _KNOWN:
            problems.append(_problem(table, table.header, f"the column {quoted(heading)} repeats another. Keep one."))
        elif heading.strip():
            message = f"unknown column {quoted(heading)}. {suggestion(heading.strip(), KEYS)}"
            problems.append(_problem(table, table.header, f'{message} For your own remarks, head it "notes".'))
        elif row := next((row for row in table.rows if row.text(column)), None):
            problems.append(_problem(table, row, f"{quoted(row.text(column))} is in a column that has no heading."))
    if problems:
        raise InputError(problems)


def _problem(table: Table, row: Row, message: str) -> Problem:
    return Problem(Place(table.path, row.line), message)
