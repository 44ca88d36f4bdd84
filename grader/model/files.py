"""Files as they travel: by content, so that no later stage needs the file system that they came from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    """A Python module, decoded, with `\\n` line endings. `name` is a relative path with forward slashes."""

    name: str
    text: str
    cells: tuple[tuple[int, int], ...] = ()
    """For a notebook: (first line in `text`, the cell's number in the notebook) of each code cell, in order."""


@dataclass(frozen=True)
class File:
    """A file to lay in the scratch folder. `name` is a relative path with forward slashes."""

    name: str
    data: bytes


@dataclass(frozen=True)
class Location:
    """A line of a student's source."""

    file: str
    line: int


def line_name(source: Source, line: int) -> str:
    """What the student would call this line: "line 7", or in a notebook "cell 3, line 2"."""
    for first, cell in reversed(source.cells):
        if line >= first:
            return f"cell {cell}, line {line - first + 1}"
    return f"line {line}"
