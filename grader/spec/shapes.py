"""What a key may hold. A shape both reads a node and describes itself in JSON Schema, so the two can't drift."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from grader.formats.text import nearest
from grader.spec import python, scalars
from grader.spec.maps import entries
from grader.spec.scalars import quoted, read_word, suggestion
from grader.spec.yaml_nodes import Mapping, Sequence, YamlNode

Schema = dict[str, Any]


@dataclass(frozen=True)
class Shape:
    read: Callable[[YamlNode], Any]
    schema: Schema


@dataclass
class Fields:
    """A section as read. A key whose value was faulty is `in` it but has no value, so one fault gives one message."""

    node: YamlNode
    keys: dict[str, YamlNode] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)

    def __contains__(self, name: str) -> bool:
        return name in self.keys

    def get(self, name: str, default: Any = None) -> Any:
        return self.values.get(name, default)

    def pick(self, *names: str) -> dict[str, Any]:
        """Those of the named values that were given, to pass as keywords."""
        return {name: self.values[name] for name in names if name in self.values}

    def section(self, name: str) -> dict[str, Any]:
        """The values of an inner section, or none if it was not given."""
        return dict(self.values[name].values) if name in self.values else {}

    def report(self, name: str, message: str) -> None:
        self.keys.get(name, self.node).report(message)

    def refuse(self, names: Iterable[str], reason: str) -> None:
        for name in names:
            if name in self.values:
                self.report(name, f'"{name}" {reason}')


@dataclass(frozen=True)
class Section:
    """A map with a fixed set of keys, each with its shape and one sentence for an editor to show."""

    name: str
    keys: dict[str, tuple[Shape, str]]
    required: tuple[str, ...] = ()
    free_prefix: str = ""
    """Keys that start so are not read: a place to define anchors."""
    homes: Callable[[str], list[str]] = lambda _: []
    """The names of the sections that do take a key."""
    other_words: dict[str, str] = field(default_factory=dict)
    """For a word that other tools use: our keys for the same thing."""

    @property
    def shape(self) -> Shape:
        properties = {name: {"description": about, **shape.schema} for name, (shape, about) in self.keys.items()}
        schema: Schema = {"type": "object", "properties": properties, "additionalProperties": False}
        if self.required:
            schema["required"] = list(self.required)
        if self.free_prefix:
            schema["patternProperties"] = {f"^{self.free_prefix}": {}}
        return Shape(self.read, schema)

    def read(self, node: YamlNode) -> Fields:
        fields = Fields(node)
        for key, value in entries(node):
            name = read_word(key)
            if name in self.keys:
                fields.keys[name] = key
                if (read := value.attempt(self.keys[name][0].read)) is not None:
                    fields.values[name] = read
            elif not (self.free_prefix and name.startswith(self.free_prefix)):
                self._unknown(name, key, fields)
        for name in self.required:
            if name not in fields:
                node.report(f'{self.name} needs "{name}". {self.keys[name][1]}')
        return fields

    def _unknown(self, name: str, key: YamlNode, fields: Fields) -> None:
        usual = [each for each in self.other_words.get(name, "").split() if each in self.keys]
        if usual:
            remedy = f"Did you mean {' or '.join(map(quoted, usual))}?"
            fields.keys.setdefault(usual[0], key)
        elif homes := self.homes(name):
            remedy = f"It belongs in {' or '.join(homes)}, not {self.name}: move it, or check its indentation."
        else:
            remedy = suggestion(name, self.keys)
            if meant := nearest(name[:100], self.keys):
                fields.keys.setdefault(meant, key)
        key.report(f"unknown key {quoted(name)}. {remedy}")


_ANY_SCALAR = {"type": ["string", "number", "boolean", "null"]}
# An editor applies YAML's typing, so to it `prints: 5` is a number and `prints: [1]` a list.
TEXT = Shape(scalars.read_text, {})
PROSE = Shape(scalars.read_prose, {})
LINES = Shape(scalars.read_lines, {})
WORD = Shape(read_word, _ANY_SCALAR)
SWITCH = Shape(scalars.read_switch, {"enum": [True, False, "yes", "no", "on", "off"]})
TIME = Shape(scalars.read_time, {"type": "string"})
NAME = Shape(python.read_name, {"type": ["string", "boolean"]})
DOTTED_NAME = Shape(python.read_dotted_name, {"type": "string"})
EXPRESSION = Shape(python.read_expression, {})
CODE = Shape(python.read_code, {})
VALUE = Shape(python.read_value, {})


def number(least: float, most: float, kind: Callable[[Fraction], object] = Fraction) -> Shape:
    """The shape of a number, whose `kind` is `int`, `float` or `Fraction`."""

    def read(node: YamlNode) -> object:
        value = scalars.read_number(node)
        if not Fraction(str(least)) <= value <= most or (kind is int and value.denominator != 1):
            what = "a whole number" if kind is int else "a number"
            raise node.error(f"expected {what} from {least:,} to {most:,}, not {read_word(node)}.")
        return kind(value)

    # YAML 1.1 takes 1e-6, like 1/3, for a string.
    types = ["integer" if kind is int else "number", "string"]
    return Shape(read, {"type": types, "minimum": least, "maximum": most, "pattern": r"^[-+\d._eE/]+$"})


def choice(*words: str) -> Shape:
    """One of some words, or of an enum's members."""
    known = {str(word): word for word in words}

    def read(node: YamlNode) -> str:
        word = read_word(node)
        if word not in known:
            raise node.error(f"unknown value {quoted(word)}. {suggestion(word, known)}")
        return known[word]

    return Shape(read, {"enum": list(known)})


def list_of(shape: Shape, *, or_one: bool = False, filled: bool = False) -> Shape:
    """The shape of a list. `or_one` lets a single item stand without it, and `filled` refuses an empty one."""

    def read(node: YamlNode) -> tuple[Any, ...] | None:
        if not isinstance(node, Sequence):
            if or_one:
                return (shape.read(node),)
            raise node.error('expected a list here. Start each item with "- ", on a line of its own.')
        if filled and not node.items:
            raise node.error("this list is empty. Give it at least one item.")
        values = tuple(value for item in node.items if (value := item.attempt(shape.read)) is not None)
        return values if values or not node.items else None

    schema = {"type": "array", "items": shape.schema} | ({"minItems": 1} if filled else {})
    return Shape(read, {"anyOf": [shape.schema, schema]} if or_one else schema)


def map_of(keys: Shape, values: Shape) -> Shape:
    """A map whose keys are the writer's own, read as (key, value) pairs."""

    def read(node: YamlNode) -> tuple[tuple[Any, Any], ...] | None:
        pairs = [(key.attempt(keys.read), value.attempt(values.read)) for key, value in entries(node)]
        return None if any(key is None or value is None for key, value in pairs) else tuple(pairs)

    return Shape(read, {"type": "object", "additionalProperties": values.schema})


def map_or(as_map: Shape, otherwise: Shape) -> Shape:
    def read(node: YamlNode) -> Any:
        return (as_map if isinstance(node, Mapping) else otherwise).read(node)

    other = {"allOf": [{"not": {"type": "object"}}, otherwise.schema]}
    return Shape(read, {"anyOf": [as_map.schema, other]})


def then(shape: Shape, convert: Callable[[Any], Any]) -> Shape:
    """The shape, with what it reads passed through `convert`."""

    def read(node: YamlNode) -> Any:
        value = shape.read(node)
        return None if value is None else convert(value)

    return Shape(read, shape.schema)


def placed(shape: Shape) -> Shape:
    """Reads (node, value), for a value that is checked later against others."""
    return Shape(lambda node: None if (value := shape.read(node)) is None else (node, value), shape.schema)
