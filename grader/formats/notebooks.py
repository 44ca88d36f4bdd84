"""A Jupyter notebook as one module: its code cells in order, line for line, each doing what it does in Jupyter."""

import ast
import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

from grader.formats.magics import commented, translate
from grader.formats.outline import Statement, first_line, outline, outside_definitions
from grader.formats.syntax_trees import UNCOMPILABLE
from grader.formats.text import plain_newlines
from grader.model.files import Source

Cell = tuple[int, str]
"""A code cell's number and text. Cells of every kind count, from 1."""

_IS_CODE = {"code": True, "markdown": False, "raw": False, "heading": False}
_COLAB = "google.colab"


class NotANotebook(Exception):
    """Its text is a sentence that names the file and the cause."""


@dataclass(frozen=True)
class BrokenCell:
    """A cell with a syntax error. In the module, the lines of it that Jupyter would not run are comments."""

    first: int
    """The line of the module at which `text` belongs."""
    text: str
    line: int
    """The line of the module that has the error."""

    @property
    def statements(self) -> tuple[Statement, ...]:
        return outline(self.text)

    @property
    def binds(self) -> set[str]:
        return {name for statement in self.statements for name in statement.binds}


@dataclass(frozen=True)
class Decoded:
    """A handed-in file as a module, with what was met in reading it."""

    source: Source
    cells_with_magics: tuple[int, ...] = ()
    """Those in which something was left out."""
    broken: tuple[BrokenCell, ...] = ()
    runs: tuple[str, ...] = ()
    """The files that `%run` names."""
    guessed_encoding: str = ""


def code_cells(name: str, text: str) -> list[Cell]:
    try:
        notebook = json.loads(text)
        old = "cells" not in notebook
        cells = [cell for sheet in notebook["worksheets"] for cell in sheet["cells"]] if old else notebook["cells"]
        return [
            (number, _plain("".join(cell.get("input" if old else "source") or "")))
            for number, cell in enumerate(cells, 1)
            if _IS_CODE[cell["cell_type"]]
        ]
    except json.JSONDecodeError as error:
        raise NotANotebook(f"{name} is a damaged notebook: its JSON breaks at line {error.lineno}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise NotANotebook(f"{name} is not a Jupyter notebook: its cells are not as Jupyter writes them.") from error


def read_notebook(name: str, cells: Sequence[Cell]) -> Decoded:
    module = _Module()
    with warnings.catch_warnings(action="ignore"):
        for number, text in cells:
            module.add(number, text)
    return module.finished(name)


def _plain(code: str) -> str:
    # JSON can spell half a surrogate pair, which no file can hold.
    return plain_newlines(code.encode(errors="replace").decode()).removesuffix("\n")


class _Module:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._starts: list[tuple[int, int]] = []
        self._with_magics: dict[int, None] = {}
        self._broken: list[BrokenCell] = []
        self._errors: list[tuple[int, str]] = []
        self._rewritten: list[int] = []
        self._runs: list[str] = []
        self._variables: set[str] = set()
        self._from_colab: set[str] = set()
        self._postpones_annotations = False

    def add(self, number: int, text: str) -> None:
        cell = translate(text, self._variables)
        lines, above = cell.lines, len(self._lines)
        self._starts.append((above + 1, number))
        self._runs += cell.runs
        if cell.left_out:
            self._with_magics[number] = None
        statements, error = _what_runs(lines)
        if error:
            kept = first_line(error[0]) - 1 if statements and error[0] else 0
            line = above + min(max(error[1], kept + 1), len(lines))
            self._broken.append(BrokenCell(above + kept + 1, "\n".join(lines[kept:]), line))
            self._errors.append((line, error[2]))
            lines[kept:] = commented(lines[kept:])
        nodes = [node for each in statements for node in outside_definitions(each) if isinstance(node, ast.stmt)]
        nodes.sort(key=lambda node: (node.lineno, node.col_offset))
        for node in reversed([node for node in nodes if self._is_left_out(node, number)]):
            replace_node(lines, node, "pass")
        self._variables.update(name for each in statements for name in Statement(0, 0, each).binds)
        pairs = enumerate(zip(lines, text.split("\n"), strict=False), above + 1)
        self._rewritten += [at for at, (line, typed) in pairs if not typed.endswith(line)]
        self._lines += lines

    def _is_left_out(self, node: ast.stmt, number: int) -> bool:
        """Whether it suits a cell but would stop a module: a late `__future__` or `global`, or Colab's library."""
        match node:
            case ast.Global():
                return True
            case ast.ImportFrom("__future__", aliases):
                self._postpones_annotations |= any(alias.name == "annotations" for alias in aliases)
                return True
            case ast.ImportFrom(str(module), aliases) if f"{module}.".startswith(f"{_COLAB}."):
                self._from_colab.update(alias.asname or alias.name for alias in aliases)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))) if name in self._from_colab:
                pass
            case ast.Assign(_, ast.Call(ast.Attribute(ast.Name(name)))) if name in self._from_colab:
                pass
            case _:
                if self._from_colab and not hasattr(node, "body"):
                    self._from_colab -= Statement(0, 0, node).binds
                return False
        self._with_magics[number] = None
        return True

    def finished(self, name: str) -> Decoded:
        head = ["from __future__ import annotations"] if self._postpones_annotations else []
        text = "".join(line + "\n" for line in head + self._lines)
        starts = tuple((line + len(head), number) for line, number in self._starts)
        broken = tuple(BrokenCell(it.first + len(head), it.text, it.line + len(head)) for it in self._broken)
        errors = tuple((line + len(head), message) for line, message in self._errors)
        source = Source(name, text, starts, tuple(line + len(head) for line in self._rewritten), errors)
        return Decoded(source, tuple(self._with_magics), broken, tuple(self._runs))


def _what_runs(lines: list[str]) -> tuple[list[ast.stmt], tuple[ast.stmt | None, int, str] | None]:
    """The statements that Jupyter runs; and if it meets a syntax error, the statement, the line and the message.

    It parses a cell whole, and then compiles each statement in its turn. Neither runs any code.
    """
    statements: list[ast.stmt] = []
    node = None
    try:
        for node in ast.parse("\n".join(lines) + "\n").body:
            compile(ast.Module([node], []), "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
            statements.append(node)
    except UNCOMPILABLE as error:
        shares_a_line = node and statements and statements[-1].end_lineno == node.lineno
        message = getattr(error, "msg", "Python can't compile this code")
        return [] if shares_a_line else statements, (node, getattr(error, "lineno", None) or 1, message)
    return statements, None


def replace_node(lines: list[str], node: ast.stmt | ast.expr, word: str) -> None:
    """Put the word in the node's place. What shares its first or last line stays there. Columns count bytes."""
    first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
    before = lines[first].encode()[: node.col_offset].decode()
    after = lines[last].encode()[node.end_col_offset :].decode()
    if after.strip():
        lines[first : last + 1] = (f"{before}{word}" + " \\\n" * (last - first) + after).split("\n")
    else:
        written = commented([line.strip() for line in lines[first : last + 1]])
        lines[first : last + 1] = [f"{before}{word}  {written[0]}", *written[1:]]
