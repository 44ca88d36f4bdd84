"""Sources as lines and syntax trees. Parsing runs none of their code."""

import ast
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TypeGuard

from grader.model.files import Source

UNCOMPILABLE = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)


def parse_afresh(text: str) -> ast.Module | None:
    """The syntax tree, or None if this Python can't parse the text. The caller may change it."""
    with warnings.catch_warnings(action="ignore"), suppress(*UNCOMPILABLE):
        return ast.parse(text)
    return None


parse = lru_cache(maxsize=16)(parse_afresh)
"""The same, but the tree is shared: never change it."""


def statements_of(text: str) -> list[ast.stmt]:
    """Its top-level statements, or none if it is not Python. They are parsed afresh, so the caller may change them."""
    return tree.body if (tree := parse_afresh(text)) else []


def line_text(source: Source, line: int) -> str:
    """A line as Python counts them, or nothing if there is no such line."""
    lines = source.text.split("\n", line)
    return lines[line - 1] if 1 <= line <= len(lines) else ""


def is_main_guard(node: ast.AST) -> TypeGuard[ast.If]:
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), _, []):
            return True
    return False


def form_of(node: ast.AST | None, left_out: Callable[[object], bool]) -> Iterator[object]:
    """As `ast.dump`, but without some statements, and without recursion, which a very deep tree would overflow."""
    pending: list[object] = [node]
    while pending:
        part = pending.pop()
        if isinstance(part, ast.Constant):
            yield type(part.value), part.value
        elif isinstance(part, ast.AST):
            yield type(part)
            pending += [value for _, value in ast.iter_fields(part)]
        elif isinstance(part, list):
            items = [item for item in part if not left_out(item)]
            yield len(items)
            pending += items
        else:
            yield part
