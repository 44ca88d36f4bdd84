"""Bytes to a tree of nodes, within limits."""

import re
from pathlib import Path
from typing import Any

import yaml

from grader.formats.decoding import decode_text
from grader.model.errors import InputError, Place, Problem
from grader.spec.unparsable import LOADER, NON_BREAKING, Unparsable, explain
from grader.spec.yaml_nodes import MAX_PROBLEMS, Collection, Document, Mapping, Scalar, Sequence, YamlNode

MAX_BYTES = 2 * 2**20
MAX_DEPTH = 50
MAX_NODES = 200_000
MAX_EXPANDED_CHARACTERS = 16 * 2**20

# YAML forbids most of these, and takes the rest for line ends where an editor doesn't.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_ANCHOR = re.compile(r"&[\w-]+(?:\s+(?:#.*\s+)*)?")


class TooLarge(ValueError):
    """A file is past its limit."""


def read_bytes(path: Path, most: int) -> bytes:
    """A file's content. Raises ValueError with what is wrong, worded to follow the file's name."""
    try:
        if not path.is_file():
            raise ValueError("is not a file" if path.exists() else "does not exist")
        with path.open("rb") as stream:
            data = stream.read(most + 1)
    except OSError as error:
        raise ValueError(f"can't be read: {error.strerror}") from None
    if len(data) > most:
        raise TooLarge(f"is larger than the limit of {most / 2**20:g} MB")
    return data


def read_input(path: Path, most: int = MAX_BYTES) -> bytes:
    try:
        return read_bytes(path, most)
    except ValueError as error:
        raise InputError.at(path, f"this {error}.") from None


def read_yaml(path: Path) -> YamlNode:
    return parse_yaml(read_input(path), str(path))


def parse_yaml(data: bytes, file: str, *, large: bool = False) -> YamlNode:
    """The root node. When it has been read, `node.document.finish()` raises what was found on the way.

    The limits of a `large` file grow with its size, so that only aliases can take it past them.
    """
    text, guessed = decode_text(data)
    document = Document(file, text, guessed_encodings={Path(file): guessed} if guessed else {})
    _refuse_control_characters(document)
    # Each line that YAML can't parse costs another pass, so a large file gets fewer.
    passes = min(MAX_PROBLEMS - 1, MAX_BYTES // (len(data) + 1))
    while True:
        try:
            return _Composer(document, 1 + large * len(data) // MAX_NODES).compose()
        except Unparsable as failure:
            problem, mended = explain(document, failure)
        document.problems.append(problem)
        if mended is None or len(document.problems) >= passes:
            raise InputError(document.problems)
        document.text = mended
        document.unreadable_lines.add(problem.place.line)
        document.aliases.clear()


def _refuse_control_characters(document: Document) -> None:
    if found := _CONTROL.search(document.text):
        lines = document.text[: found.end()].split("\n")
        message = (
            f"there is an invisible character here (U+{ord(found[0]):04X}). Delete it, or write it as "
            f"\\u{ord(found[0]):04x} inside double quotes. The file must be plain text."
        )
        raise InputError.at(document.file, message, len(lines), len(lines[-1]))


class _Composer:
    """Builds the tree from YAML's events, counting each alias at the size of what it stands for."""

    def __init__(self, document: Document, scale: int) -> None:
        self.document = document
        self.most_nodes, self.most_characters = MAX_NODES * scale, MAX_EXPANDED_CHARACTERS * scale
        self.events = yaml.parse(document.text, LOADER)
        self.anchors: dict[str, tuple[YamlNode, int, int, int]] = {}
        self.nodes = self.characters = self.deepest = 0

    def compose(self) -> YamlNode:
        self._next()
        if isinstance(self._next(), yaml.StreamEndEvent):
            return Scalar(self.document, Place(self.document.file, 1, 1), 0, 0)
        root = self._node(self._next(), 0)
        self._next()
        while not isinstance(event := self._next(), yaml.StreamEndEvent):
            if isinstance(event, yaml.NodeEvent) and getattr(event, "value", True):
                raise self._refusal(event, 'a second YAML document starts here. Remove the "---" above it.')
        return root

    def _next(self) -> Any:
        try:
            return next(self.events)
        except yaml.MarkedYAMLError as error:
            marks = [(mark.line + 1, mark.column + 1) for mark in (error.problem_mark, error.context_mark) if mark]
            raise Unparsable(error.problem or "", marks) from None
        except (yaml.YAMLError, ValueError, OverflowError) as error:
            raise InputError.at(self.document.file, f"this can't be read as YAML: {error}") from None

    def _place(self, event: Any) -> Place:
        return Place(self.document.file, event.start_mark.line + 1, event.start_mark.column + 1)

    def _refusal(self, event: Any, message: str) -> InputError:
        return InputError([*self.document.problems, Problem(self._place(event), message)])

    def _unparsable(self, event: Any, reason: str) -> Unparsable:
        place = self._place(event)
        return Unparsable(reason, [(place.line, place.column)], certain=True)

    def _node(self, event: Any, depth: int) -> YamlNode:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if event.tag:
            raise self._unparsable(event, 'a value that starts with "!" is a YAML tag, and tags are not supported')
        nodes, characters, deepest = self.nodes, self.characters, self.deepest
        self.deepest = 0
        self._count(event, 1, len(getattr(event, "value", "")), depth)
        node = self._scalar(event) if isinstance(event, yaml.ScalarEvent) else self._collection(event, depth)
        if event.anchor and (found := _ANCHOR.match(self.document.text, node.start)):
            node.anchor, node.start = event.anchor, min(found.end(), node.end)
            # An alias within a value is written out as typed, so the spaces and comments in its node count too.
            size = self.characters - characters + node.end - node.start
            self.anchors[event.anchor] = (node, self.nodes - nodes, size, self.deepest - depth)
        self.deepest = max(deepest, self.deepest)
        return node

    def _alias(self, event: Any, depth: int) -> YamlNode:
        if event.anchor not in self.anchors:
            raise self._unparsable(event, f'"*{event.anchor}" is an alias, and no "&{event.anchor}" ends before it')
        node, nodes, characters, height = self.anchors[event.anchor]
        self._count(event, nodes, characters, depth + height)
        node.aliased = True
        self.document.aliases[event.start_mark.index] = (event.end_mark.index, node)
        return node

    def _count(self, event: Any, nodes: int, characters: int, depth: int) -> None:
        self.nodes += nodes
        self.characters += characters
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise self._refusal(event, f"this is nested more than {MAX_DEPTH} deep. Put the value in a | block.")
        if self.nodes > self.most_nodes or self.characters > self.most_characters:
            raise self._refusal(
                event,
                f"with its aliases written out, the file passes the limit of {self.most_nodes:,} values or "
                f"{self.most_characters // 2**20} MB here. Keep large data in a file of its own.",
            )

    def _scalar(self, event: Any) -> Scalar:
        start, end = event.start_mark.index, event.end_mark.index
        if not event.value.isascii() and re.search("[\ud800-\udfff]", event.value):
            raise self._unparsable(event, "found an escape that is no Unicode character")
        if not event.style and re.match(r"(-|\w+:)?\xa0", event.value):
            raise self._refusal(event, NON_BREAKING)
        return Scalar(self.document, self._place(event), start, end, text=event.value, style=event.style or "")

    def _collection(self, event: Any, depth: int) -> Collection:
        kind = Mapping if isinstance(event, yaml.MappingStartEvent) else Sequence
        start = event.start_mark.index
        node = kind(self.document, self._place(event), start, start, flow=bool(event.flow_style))
        inner: Any
        while type(inner := self._next()) not in (yaml.MappingEndEvent, yaml.SequenceEndEvent):
            node.items.append(self._node(inner, depth + 1))
            node.end = max(inner.end_mark.index, node.items[-1].end)  # An alias ends after its node.
        # Only a closing bracket has a width: other ends are reported at whatever comes next.
        if inner.end_mark.index > inner.start_mark.index:
            node.end = inner.end_mark.index
        return node
