"""The part of a file that a task's cases need. Every edit is compiled and loaded afresh, so the rest is left out."""

import ast
from collections.abc import Iterable

from grader.formats.outline import Statement, names_in_code, outline


def needed_statements(text: str, cases: Iterable[str]) -> list[Statement]:
    """The top-level statements that make what the cases' code names, and those that they need in turn."""
    names, found = names_in_code(*cases), set[Statement]()
    while more := [each for each in outline(text) if each not in found and _makes(each, names)]:
        found.update(more)
        names.update(*map(_taken_from_outside, more))
    return [each for each in outline(text) if each in found]


def _makes(statement: Statement, names: set[str]) -> bool:
    imports_all = isinstance(statement.tree, ast.ImportFrom) and statement.tree.names[0].name == "*"
    return imports_all or not names.isdisjoint(statement.makes)


def _taken_from_outside(statement: Statement) -> set[str]:
    """Its names, less a function's own variables, which a driver often shares by chance."""
    nodes = statement.nodes if statement.defines else []
    own = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    shared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return {node.id for node in statement.nodes if isinstance(node, ast.Name)} - (own - shared)


def only(lines: list[str], statements: Iterable[Statement]) -> list[str]:
    """The lines, with those of all other statements left blank."""
    kept = {at for each in statements for at in range(each.first - 1, each.last)}
    return [line if at in kept else "" for at, line in enumerate(lines)]
