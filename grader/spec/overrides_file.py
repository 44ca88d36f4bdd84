"""Finding and reading an assignment's overrides, in YAML or as a table."""

import re
from pathlib import Path

from grader.formats.decoding import guess_warning
from grader.formats.tables import Table, heading_key, read_table
from grader.model.errors import InputError, Place, Problem
from grader.model.overrides import Override
from grader.model.spec import Spec
from grader.spec.maps import refuse_newer_format
from grader.spec.overrides import FORMAT, KEYS, Cell, Cells, Entries, check_format, make_overrides, without_placeholders
from grader.spec.parsing import read_yaml
from grader.spec.scalars import quoted, read_prose, read_word, suggestion
from grader.spec.shapes import Section, Shape
from grader.spec.yaml_nodes import Mapping, Sequence, YamlNode

_SUFFIXES = (".yaml", ".yml", ".csv", ".tsv")
_HEADINGS = {key: (key,) for key in (*KEYS, "format")} | {"student": ("student", "student id", "id")}
_FOR_PEOPLE = ("name", "notes")
"""Columns that are not read."""
_KNOWN = {heading_key(heading) for headings in (*_HEADINGS.values(), _FOR_PEOPLE) for heading in headings}


def load_overrides(spec: Spec, path: Path | None) -> tuple[tuple[Override, ...], list[str]]:
    """The overrides in `path`, or else in every NAME.overrides.* beside the spec, and warnings about those files."""
    paths = overrides_paths(spec, path)
    files = [_read_yaml(each) if each.suffix.lower() in (".yaml", ".yml") else _read_table(each) for each in paths]
    entries = [cells for file in files for cells in file.cells]
    overrides = make_overrides(entries, spec, [problem for file in files for problem in file.problems])
    overrides, warnings = without_placeholders(overrides)
    warnings += [warning for file in files for warning in file.warnings]
    return overrides, warnings + ([] if path else _misnamed(spec))


def overrides_paths(spec: Spec, path: Path | None) -> list[Path]:
    return [path] if path else _beside(spec)


def _beside(spec: Spec) -> list[Path]:
    """A file that was meant for this but can't be read is an error, as leaving it out would lose marks in silence."""
    stem = f"{spec.name}.overrides".casefold()
    found = sorted(path for path in Path(spec.path).parent.iterdir() if path.name.casefold().startswith(stem))
    readable = [path for path in found if path.stem.casefold() == stem and path.suffix.lower() in _SUFFIXES]
    if found and not readable:
        message = f"overrides are read only from {spec.name}.overrides.yaml or .csv. Save it as one, or move it away."
        raise InputError.at(found[0], message)
    return readable


def _misnamed(spec: Spec) -> list[str]:
    """Warnings of files beside the spec that seem to be meant as its overrides, and are not read."""
    near = re.compile(rf"({re.escape(spec.name)}[-._ ]*)?(over+ides?|marking-sheet)", re.IGNORECASE)
    return [
        f"{path} was not read. If it holds overrides for {spec.name}, name it {spec.name}.overrides{path.suffix}."
        for path in sorted(Path(spec.path).parent.iterdir())
        if near.fullmatch(path.stem) and path.suffix.lower() in _SUFFIXES and path != Path(spec.path)
        if path.stem.casefold() != f"{spec.name}.overrides".casefold()
    ]


def _read_table(path: Path) -> Entries:
    """Read a table, which has a column for each key and a row for each entry."""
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
    problems: list[Problem] = []
    for column, heading in enumerate(table.header.cells):
        if column in read or heading_key(heading) in _FOR_PEOPLE:
            continue
        if heading_key(heading) in _KNOWN:
            problems += table.error(f"the column {quoted(heading)} repeats another. Keep one.", table.header).problems
        elif heading.strip():
            message = f"unknown column {quoted(heading)}. {suggestion(heading.strip(), KEYS)}"
            problems += table.error(f'{message} For your own remarks, head it "notes".', table.header).problems
        elif row := next((row for row in table.rows if row.text(column)), None):
            problems += table.error(f"{quoted(row.text(column))} is in a column that has no heading.", row).problems
    if problems:
        raise InputError(problems)


def _read_yaml(path: Path) -> Entries:
    root = read_yaml(path)
    if isinstance(root, Mapping):
        refuse_newer_format(root, FORMAT)
        found = _FILE.read(root).get("overrides", [])
    else:
        root.report(f'an overrides file starts with "format: {FORMAT}", then "overrides:" and a list of entries.')
        found = _entries(root) if isinstance(root, Sequence) else []
    warnings = [guess_warning(path.name, each) for each in root.document.guessed_encodings.values()]
    # Where YAML could not parse a line, any entry may lack a key that was typed.
    return Entries([] if root.document.unreadable_lines else found, root.document.problems, warnings)


def _word(node: YamlNode) -> Cell:
    return Cell(read_word(node), node.place)


def _prose(node: YamlNode) -> Cell | None:
    text = read_prose(node).strip()
    return Cell(text, node.place) if text else None


def _names(node: YamlNode) -> Cell:
    items = node.items if isinstance(node, Sequence) and node.items else [node]
    return Cell("\n".join(map(read_word, items)), node.place)


def _entries(node: YamlNode) -> list[Cells]:
    if node.is_empty:
        return []
    if not isinstance(node, Sequence):
        raise node.error('expected a list here. Start each entry with "- student: …", on a line of its own.')
    return [cells for item in node.items if (cells := item.attempt(_entry))]


def _entry(node: YamlNode) -> Cells | None:
    """None if it has a fault, so that a misspelt key is not also reported as a missing one."""
    known = len(node.document.problems)
    fields = _ENTRY.read(node)
    return Cells(node.place, fields.values) if len(node.document.problems) == known else None


_READERS = {"comment": _prose, "reason": _prose, "use": _names}
_ENTRY = Section("an entry", {key: (Shape(_READERS.get(key, _word), {}), "") for key in KEYS})
_FILE = Section(
    "an overrides file",
    {
        "format": (Shape(lambda node: check_format(_word(node)), {}), f'Start it with "format: {FORMAT}".'),
        "overrides": (Shape(_entries, {}), ""),
    },
    required=("format",),
)
