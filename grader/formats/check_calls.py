"""Leaves a student's calls of the self-check out of their code, line for line.

`from selfcheck import check` and `check("mean")` stay in what is handed in, where they are no part of the answer.
"""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from grader.formats.magics import SELF_CHECK
from grader.formats.notebooks import replace_node
from grader.formats.outline import Definition, Statement, does_nothing, outside_definitions
from grader.formats.syntax_trees import parse
from grader.model.files import Source

_FUNCTION = "check"
_SHOWING = ("print", "display", "help")


def without_check_calls(source: Source) -> Source:
    """The source with each statement that only checks made a comment, and `None` for a check's result."""
    # Only a shortcut: nearly every file never spells the name.
    if SELF_CHECK not in source.text or (tree := parse(source.text)) is None:
        return source
    found = sorted(_checks_in(tree), key=lambda node: (node.lineno, node.col_offset), reverse=True)
    lines, rewritten = source.text.split("\n"), set(source.rewritten)
    for node in found:
        replace_node(lines, node, "pass" if isinstance(node, ast.stmt) else "None")
        # At the top level no statement is needed, and one would count as code: above an import, or in given code.
        lines[node.lineno - 1] = re.sub(r"^pass  (?=#)", "", lines[node.lineno - 1])
        rewritten.update(range(node.lineno, (node.end_lineno or node.lineno) + 1))
    return replace(source, text="\n".join(lines), rewritten=tuple(sorted(rewritten)))


def was_check_import(line: str) -> bool:
    """Whether a rewritten line is what is left of a top-level import of the self-check."""
    tree = parse(line.removeprefix("# ")) if line.startswith("# ") else None
    return tree is not None and any(map(_imported, tree.body))


def _checks_in(tree: ast.Module) -> Iterator[ast.stmt | ast.expr]:
    """Where the student has a `check` of their own too, the name is ours only from its import to their next one."""
    nodes = list(ast.walk(tree))
    taken = {name for node in nodes if not _imported(node) for name in _bound_by(node)}
    only_ours = {name for node in nodes for name in _imported(node)} - taken
    in_functions = set() if "*" in taken else only_ours
    names = set(only_ours)
    for statement in tree.body:
        names -= Statement(0, 0, statement).binds
        names |= {name for node in outside_definitions(statement) for name in _imported(node)}
        yield from _outermost(statement, names, in_functions)


def _outermost(root: ast.stmt, names: Collection[str], in_functions: Collection[str]) -> Iterator[ast.stmt | ast.expr]:
    pending: list[tuple[ast.AST, Collection[str]]] = [(root, names)]
    while pending:
        node, names = pending.pop()
        if (isinstance(node, ast.stmt) and _only_checks(node, names)) or (
            isinstance(node, ast.Call) and _is_ours(node.func, names)
        ):
            yield node
        elif not isinstance(node, ast.JoinedStr):
            has_scope = isinstance(node, Definition | ast.Lambda) or hasattr(node, "generators")
            pending += [(child, in_functions if has_scope else names) for child in ast.iter_child_nodes(node)]


def _only_checks(node: ast.stmt, names: Collection[str]) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Name(name), [value])) if name in _SHOWING:
            return _is_ours(value.func if isinstance(value, ast.Call) else value, names)
        case ast.Expr(ast.Call(value)) | ast.Expr(value):
            return _is_ours(value, names)
        case ast.For(iter=head, body=body, orelse=[]):
            is_plain = not any(isinstance(each, ast.Call | ast.NamedExpr) for each in ast.walk(head))
            return is_plain and all(_only_checks(each, names) for each in body)
        case ast.Try(body, handlers, [], []):
            is_quiet = all(does_nothing(each) for handler in handlers for each in handler.body)
            return is_quiet and all(_only_checks(each, names) for each in body)
    return bool(_imported(node))


def _is_ours(node: ast.expr, names: Collection[str]) -> bool:
    match node:
        case ast.Name(name):
            return name in names
        case ast.Attribute(ast.Name(name), attribute):
            return name in names and attribute == _FUNCTION
    return False


def _imported(node: ast.AST) -> set[str]:
    """The names that it binds, if all that it does is to import the self-check."""
    match node:
        case ast.Import([ast.alias(module, name)]) if module == SELF_CHECK:
            return {name or module}
        case ast.ImportFrom(module, [ast.alias(what, name)], 0) if module == SELF_CHECK and what in (_FUNCTION, "*"):
            return {name or _FUNCTION}
    return set()


def _bound_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name):
            return [name]
        case ast.Import(aliases) | ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name for alias in aliases]
    return [node.name] if isinstance(node, Definition) else []
