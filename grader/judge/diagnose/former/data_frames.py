"""The former conditions of `diagnose/data_frames.py`."""

import ast
from collections.abc import Iterator

from grader.judge.diagnose.code import Block, is_name, within
from grader.judge.diagnose.failure import FailedCase
from grader.judge.diagnose.former.mutation import under_contract
from grader.judge.equality import IDENTICAL, same
from grader.model.results import NoteKind
from grader.model.spec import Contract
from grader.model.values import TABLES, is_a, nodes_in, type_name

_GIVING_NEW = frozenset(
    {"assign", "astype", "clip", "drop", "drop_duplicates", "dropna", "ffill", "fillna", "merge", "query", "reindex"}
    | {"rename", "replace", "reset_index", "round", "set_index", "sort_index", "sort_values"}
)
_INDEXERS = ("loc", "iloc", "at", "iat")
_DEEPEST_HELPER = 2


def changed_table(failure: FailedCase) -> str | None:
    """An `unchanged` frame or series has changed, and a line of the function, or of a helper, changes it."""
    for function, _, name, argument, _ in under_contract(failure, Contract.UNCHANGED):
        if not is_a(argument.before, *TABLES) or same(argument.before, argument.after, IDENTICAL):
            continue
        if note := _first_change(function, name, type_name(argument.before)):
            return note
    return None


def _first_change(function: Block, name: str, noun: str, depth: int = 0) -> str | None:
    names = {name}
    for node in function.nodes:
        if isinstance(node, ast.stmt) and any(_changes(node, each) for each in names):
            return "changed_argument"
        for helper, parameter in _handed_on(function, node, names) if depth < _DEEPEST_HELPER else ():
            if note := _first_change(helper, parameter, noun, depth + 1):
                return note
        match node:
            case ast.Assign([ast.Name(target)], ast.Name(source)) if source in names:
                names = names | {target}
            case ast.Assign([ast.Name(target)]):
                names -= {target}
    return None


def _handed_on(function: Block, node: ast.AST, names: set[str]) -> Iterator[tuple[Block, str]]:
    """Each of the student's functions to which a statement passes the table, with its name there."""
    is_simple = isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr | ast.Return)
    for call in within([node]) if is_simple else ():
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
            continue
        if helper := function.file.function(call.func.id):
            given = [*zip(helper.parameters, call.args, strict=False), *((it.arg, it.value) for it in call.keywords)]
            yield from ((helper, to) for to, value in given if to and any(is_name(value, each) for each in names))


def dropped_table(failure: FailedCase) -> str | None:
    """A method that gives a new table stands on a line by itself."""
    function = failure.function
    if not function or function.all(ast.Try) or (not _has_tables(failure)):
        return None
    for statement in function.all(ast.Expr):
        match statement.value:
            case ast.Call(ast.Attribute(_, method)) as call if method in _GIVING_NEW and (not _names_inplace(call)):
                return "no_effect"
    return None


def none_from_inplace(failure: FailedCase) -> str | None:
    """What a method gave with `inplace=True` is kept or returned, and there was a None where none should be."""
    error = failure.outcome.error
    saw_none = "NoneType" in error.message if error else failure.wrong_result and failure.outcome.value is None
    if not failure.function or not saw_none:
        return None
    for statement in failure.function.all(ast.stmt):
        if isinstance(statement, ast.Assign | ast.Return) and _is_inplace(statement.value):
            return "none_from_method"
    return None


def whole_column_as_condition(failure: FailedCase) -> str | None:
    raised = failure.raised
    if not raised or not raised.error.message.startswith("The truth value of a Series is ambiguous"):
        return None
    return NoteKind.EXCEPTION


def _has_tables(failure: FailedCase) -> bool:
    return any(node.kind in TABLES for node in nodes_in(failure.outcome.values()))


def _names_inplace(call: ast.Call) -> bool:
    return any(each.arg in ("inplace", None) for each in call.keywords)


def _is_inplace(node: ast.AST | None) -> bool:
    keywords = node.keywords if isinstance(node, ast.Call) else []
    return any(each.arg == "inplace" and getattr(each.value, "value", None) is True for each in keywords)


def _changes(statement: ast.stmt, name: str) -> bool:
    match statement:
        case ast.Assign(targets) | ast.Delete(targets) if any(_is_part(each, name) for each in targets):
            return True
        case ast.AugAssign(target):
            return is_name(target, name) or _is_part(target, name)
        case ast.Expr(value) | ast.Assign(_, value):
            match value:
                case ast.Call(ast.Attribute(owner, method)) if is_name(owner, name):
                    return _is_inplace(value) or method in ("pop", "insert", "update")
    return False


def _is_part(target: ast.expr, name: str) -> bool:
    match target:
        case ast.Subscript(ast.Attribute(owner, indexer)) if indexer in _INDEXERS:
            return is_name(owner, name)
        case ast.Subscript(owner) | ast.Attribute(owner):
            return is_name(owner, name)
    return False
