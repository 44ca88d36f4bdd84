"""A solution with its work taken out: a starter for students, or an answer that does nothing."""

import ast
import copy
import re
from collections.abc import Callable

from grader.key.mutants import Function, defined_by


def hollowed(definition: ast.stmt, body: Callable[[Function], str]) -> ast.stmt:
    """A function or class, in which each function keeps its signature and docstring and gets `body`."""
    hollow = copy.deepcopy(definition)
    for function in [hollow, *(hollow.body if isinstance(hollow, ast.ClassDef) else ())]:
        if isinstance(function, Function):
            docstring = function.body[:1] if ast.get_docstring(function) is not None else []
            function.body = [*docstring, *ast.parse(body(function)).body]
    return hollow


def starter_of(tree: ast.Module, names: set[str], has_program: bool) -> str:
    """The imports, the named definitions' signatures and docstrings, and what those need in order to load."""
    hollows = {each: _without_helpers(hollowed(each, lambda _: "pass")) for each in tree.body}
    while True:
        kept = [hollow for each, hollow in hollows.items() if defined_by(each) & names]
        used = {node.id for each in kept for node in ast.walk(each) if isinstance(node, ast.Name)}
        if used <= names:
            break
        names = names | used
    imports = "\n".join(ast.unparse(each) for each in tree.body if isinstance(each, ast.Import | ast.ImportFrom))
    parts = [imports, *map(ast.unparse, kept), "# Write your program here." if has_program else ""]
    return "\n\n\n".join(filter(None, parts)) + "\n"


def _without_helpers(statement: ast.stmt) -> ast.stmt:
    if isinstance(statement, ast.ClassDef):
        kept = [each for each in statement.body if not (isinstance(each, Function) and re.match("_(?!_)", each.name))]
        statement.body = kept or [ast.Pass()]
    return statement
