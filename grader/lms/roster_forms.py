"""What the columns of a roster mean: a Moodle worksheet, a Canvas gradebook or a plain list.

An LMS writes headings in its user's language, so where they are not English its sheet is known by its shape.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from grader.formats.tables import Row, Table, heading_key, read_number
from grader.formats.text import names_of
from grader.intake.dates import read_date
from grader.model.spec import Spec

_IDS = (
    *("id", "student id", "student number", "id number", "user id", "username", "login", "netid", "sid", "identifier"),
    *("SIS User ID", "SIS Login ID", "OrgDefinedId", "github username", "email", "email address", "Matrikelnummer"),
)
_FULL_NAMES = ("full name", "student name", "name", "student", "vollständiger name", "nom complet", "nombre completo")
_FIRST_NAMES = ("first name", "given name", "forename", "vorname", "prénom", "nombre", "nome", "voornaam")
_LAST_NAMES = ("last name", "surname", "family name", "nachname", "nom", "apellidos", "cognome", "achternaam", "name")
_GROUPS = ("group", "gruppe", "groupe", "grupo", "gruppo", "groep")
HEADINGS = (*_IDS, *_FULL_NAMES, *_FIRST_NAMES, *_LAST_NAMES, "section", "status", "grade", "maximum grade")

_PARTICIPANT = re.compile(r"(\D*[^\d\s])\s*(\d+)")
_ASSIGNMENT = re.compile(r"(.*\S)\s*\((\d+)\)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Member:
    row: Row
    id: str
    name: str
    group: str = ""
    submitted: str = ""
    maximum: str = ""
    """The most that the sheet takes as a mark, as it writes it."""


@dataclass(frozen=True)
class Form:
    """A roster, with what its columns mean."""

    table: Table
    members: tuple[Member, ...]
    id_columns: tuple[int, ...]
    """Those that may hold the ids by which submissions are known."""
    grade_column: int = 0
    upload_columns: tuple[int, ...] = ()
    """Those that go back to the LMS."""


def read_moodle(table: Table) -> Form | None:
    identifier, maximum = table.column("identifier") or 0, table.column("maximum grade")
    matches = [_PARTICIPANT.fullmatch(row.text(identifier)) for row in table.rows]
    if maximum is None or table.column("grade") is None:
        # The label is a word, such as "Teilnehmer/in": `s01` is somebody's login.
        labels = [found[1] for found in matches if found and (len(found[1]) > 6 or not found[1].isascii())]
        if 2 * len(labels) <= len(matches) or len(set(labels)) > 1 or len(table.header.cells) < 6:
            if table.column("grade can be changed") is None:
                return None
            raise table.error("this worksheet has no numeric Maximum Grade. Give the assignment points, not a scale.")
        maximum = _moodle_maximum(table)
    grade = table.column("grade")
    grade = maximum - 1 if grade is None else grade
    submitted = table.column("last modified (submission)")
    if submitted is None:
        after = range(maximum + 1, len(table.header.cells))
        submitted = next((it for it in after if any(read_date(row.text(it)) for row in table.rows)), None)
    name, group = table.column(*_FULL_NAMES), table.column(*_GROUPS)
    # Under blind marking there is no name, and the status comes second.
    if name is None and grade > 2 and 2 * len({row.text(1) for row in table.rows}) > len(table.rows):
        name = None if "@" in table.rows[0].cells[1] else 1
    members = []
    for row, found in zip(table.rows, matches, strict=True):
        if not found:
            raise table.error(f'"{row.text(identifier)}" is not an identifier such as "Participant 123".', row)
        _require_maximum(table, row, maximum)
        members.append(
            Member(row, found[2], _name(row, [name]), row.text(group), row.text(submitted), row.text(maximum))
        )
    every = tuple(range(len(table.header.cells)))
    others = (it for it in range(grade) if it != identifier)
    return Form(table, tuple(members), (identifier, *others), grade, upload_columns=every)


def _moodle_maximum(table: Table) -> int:
    """Find the column of the maximum grade: it is the same in every row, and the grade stands just before it."""
    columns = [
        column
        for column in range(3, len(table.header.cells))
        if len(values := {read_number(row.text(column)) for row in table.rows}) == 1
        and (maximum := values.pop())
        and all(_is_grade(row.text(column - 1), maximum) for row in table.rows)
    ]
    # If everyone has one grade, that column looks like a maximum too.
    if not columns or columns[0] < columns[-1] - 1:
        message = "this looks like a Moodle worksheet, but its grade and maximum grade can't be told by their values."
        raise table.error(f"{message} Download it with Moodle in English, and with points, not a scale.", table.header)
    return columns[-1]


def _is_grade(text: str, maximum: Fraction) -> bool:
    number = read_number(text)
    return text in ("", "-") or (number is not None and number <= maximum)


def _require_maximum(table: Table, row: Row, column: int) -> None:
    if (read_number(row.text(column)) or 0) <= 0:
        heading = table.header.text(column)
        message = f'the maximum under "{heading}" is "{row.text(column)}". It must be a plain number above 0.'
        raise table.error(message, row)


def read_canvas(table: Table, spec: Spec, choice: str) -> Form | None:
    header = table.header
    assignments = {it: found for it in range(len(header.cells)) if (found := _ASSIGNMENT.fullmatch(header.text(it)))}
    if (id := table.column("id")) is None:
        return None
    above = [row for row in table.rows[:3] if not row.text(id)]
    points = next((row for row in above if heading_key(row.cells[0]) == "pointspossible"), None)
    if not assignments:
        if not any(heading_key(row.cells[0]) == "pointspossible" for row in table.rows[:3]):
            return None
        raise table.error(
            'this gradebook has no column headed like "Lab 1 (123)". Export it from Canvas again.', header
        )
    points = points or next((it for it in above if any(read_number(it.text(at)) for at in assignments)), None)
    if not points:
        if table.column("SIS Login ID") is None and table.column("SIS User ID") is None:
            return None
        raise table.error('this gradebook has no "Points Possible" row. Export it from Canvas again.', header)
    rows = [row for row in table.rows if row.text(id)]
    grade = _canvas_column(table, assignments, rows, spec, choice)
    _require_maximum(table, points, grade)
    names = _name_columns(table) or [0]
    members = tuple(Member(it, it.text(id), _name(it, names), maximum=points.text(grade)) for it in rows)
    leading = range(min(assignments))
    # A course's own columns, such as Notes, stand between Section and the assignments, and Canvas reads them back.
    last = next((at for at in leading if heading_key(header.text(at)) == "section"), len(leading))
    identity = [at for at in leading if at <= max(last, id)]
    return Form(table, members, tuple(leading), grade, upload_columns=(*identity, grade))


def _canvas_column(table: Table, titles: dict[int, re.Match[str]], rows: list[Row], spec: Spec, choice: str) -> int:
    """Find this assignment's column, or refuse: a wrong guess would overwrite another assignment's marks."""
    wanted = {heading_key(it) for it in ([choice] if choice else [spec.title, spec.name])} - {""}
    columns = [at for at, it in titles.items() if wanted & set(map(heading_key, (it[0], it[1], choice and it[2])))]
    if not columns and not choice and len(titles) == 1:
        columns = [at for at in titles if all(read_number(row.text(at)) is None for row in rows)]
    if len(columns) == 1:
        return columns[0]
    named = f'"{choice}"' if choice else f'the spec\'s title, "{spec.title or spec.name}",'
    there = names_of([f'"{titles[at][0]}"' for at in columns or titles], 30)
    fits = "more than one column" if columns else "no column"
    raise table.error(f"{named} fits {fits}. Give --column the title or number of one of: {there}.", table.header)


def read_list(table: Table, known_ids: Collection[str]) -> Form:
    cells = [cell.strip().casefold() for cell in table.header.cells]
    if table.column(*HEADINGS) is None:
        if any(cell in known_ids or re.search(r"@|\d", cell) for cell in cells):
            blank = Row(0, ("",) * len(cells))
            above = [Row(it.line, (it.cells + blank.cells)[: len(cells)]) for it in table.above]
            listed = [row for row in above if row.text(0).casefold() in known_ids]
            table = replace(table, header=blank, rows=(*listed, table.header, *table.rows))
        else:
            warning = f'Line {table.header.line} of the roster, "{cells[0]}", was taken for its headings.'
            table = replace(table, warnings=(*table.warnings, warning))
    id = table.column(*_IDS)
    names = _name_columns(table)
    if id is None and not names:
        # With no heading to go by, a name is what has a space in it.
        spaced = (at for at in range(len(cells)) if 2 * sum(" " in it.text(at) for it in table.rows) > len(table.rows))
        names = list(spaced)[:1]
    rows = (row for row in table.rows if heading_key("".join(row.cells)))
    members = tuple(Member(row, row.text(id), _name(row, names)) for row in rows)
    return Form(table, members, tuple(range(len(cells))))


def _name_columns(table: Table) -> list[int]:
    first, last, full = table.column(*_FIRST_NAMES), table.column(*_LAST_NAMES), table.column(*_FULL_NAMES)
    if first is not None and last is not None:
        return [first, last]
    return [column for column in (full, last, first) if column is not None][:1]


def _name(row: Row, columns: Sequence[int | None]) -> str:
    return " ".join(" ".join(map(row.text, columns)).split())
