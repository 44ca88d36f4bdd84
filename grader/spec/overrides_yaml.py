"""An overrides file in YAML."""

from pathlib import Path

from grader.formats.decoding import guess_warning
from grader.spec.maps import refuse_newer_format
from grader.spec.overrides import FORMAT, KEYS, Cell, Cells, Entries, check_format
from grader.spec.parsing import parse_yaml, read_yaml_bytes
from grader.spec.scalars import read_prose, read_word
from grader.spec.shapes import Section, Shape
from grader.spec.yaml_nodes import Mapping, Scalar, Sequence, YamlNode


def read_yaml_entries(path: Path) -> Entries:
    root = parse_yaml(read_yaml_bytes(path), str(path))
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
    if isinstance(node, Scalar) and node.is_empty:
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
