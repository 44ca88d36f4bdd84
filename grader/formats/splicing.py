"""Puts new code in the place of one node of a source, and leaves the rest as it was typed."""

import ast
import copy
from collections.abc import Iterator, Sequence

from grader.formats.syntax_trees import parse_afresh

Change = tuple[ast.expr | ast.stmt, ast.AST | str, str]
"""A node, what takes its place, and what kind of change that is."""

_NOT_BEHAVIOUR = frozenset({"annotation", "returns", "decorator_list", "type_params", "pattern"})


def changeable(node: ast.AST, *, into_blocks: bool = True) -> Iterator[ast.AST]:
    """The node and all under it that says what the code does. Without `into_blocks`, no statement inside it."""
    match node:
        case ast.Expr(ast.Constant()) | ast.Assert() | ast.JoinedStr() | ast.Compare(ast.Name("__name__")):
            return  # Before Python 3.12, the parts of an f-string have no reliable position.
    yield node
    for name, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            wanted = isinstance(child, ast.AST) and (into_blocks or not isinstance(child, ast.stmt))
            if wanted and name not in _NOT_BEHAVIOUR:
                yield from changeable(child, into_blocks=into_blocks)


def but(node: ast.AST, **fields: object) -> ast.AST:
    """A copy of the node with other fields."""
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def around(lines: Sequence[str], node: ast.expr | ast.stmt) -> tuple[str, str]:
    """What stands before the node on its first line, and after it on its last. Its positions count UTF-8 bytes."""
    first, last = (lines[line - 1].encode() for line in (node.lineno, node.end_lineno or node.lineno))
    return first[: node.col_offset].decode(), last[node.end_col_offset :].decode()


def shape(text: str) -> str:
    """Equal for sources that differ only in layout; empty for one that doesn't parse."""
    return ast.dump(tree) if (tree := parse_afresh(text)) else ""
