"""The former conditions of `diagnose/slips.py`."""

import ast
from functools import lru_cache

from grader.judge.diagnose.code import Block, names_in
from grader.judge.diagnose.effects import CHANGING
from grader.judge.diagnose.failure import FailedCase, length

_NEW_STRING = frozenset({"upper", "lower", "strip", "lstrip", "rstrip", "replace", "title", "capitalize", "split"})


def line_without_effect(failure: FailedCase) -> str | None:
    calls = failure.outcome.calls
    if not failure.function or any(
        0 in (each.before, length(each.before)) for call in calls for each in call.arguments
    ):
        return None
    return _first_idle_line(failure.function)


def exception_not_raised(failure: FailedCase) -> str | None:
    wanted = failure.expected.raises
    if not wanted:
        return None
    for node in ast.walk((failure.function or failure.main.top).node):
        match node:
            case ast.Expr(ast.Call(ast.Name(name))) | ast.Return(ast.Call(ast.Name(name)) | ast.Name(name)):
                if name == wanted:
                    return "not_raised"
    return None


@lru_cache(maxsize=32)
def _first_idle_line(function: Block) -> str | None:
    if function.all(ast.Try):
        return None
    for statement in function.all(ast.Expr):
        if _advice(statement.value, function) and (not _is_only_filler(statement, function)):
            return "no_effect"
    return None


def _advice(value: ast.expr, function: Block) -> str:
    match value:
        case ast.Compare(ast.Name() | ast.Subscript() | ast.Attribute(), [ast.Eq()]):
            return "`==` only compares. To store a value, use one `=`."
        case ast.Attribute(_, method) if method in CHANGING:
            return f"A method runs only when it is called, with brackets: `.{method}(…)`."
        case ast.Call(ast.Name("sorted" | "reversed" as name)) if name not in function.file.definitions:
            return f"`{name}` gives a new value and leaves the old one as it was. Store its result with `=`."
        case ast.Call(ast.Attribute(_, method)) if method in _NEW_STRING:
            return f"`.{method}()` gives a new value and leaves the string as it was. Store its result with `=`."
        case ast.BinOp() if not any(isinstance(node, ast.Call) for node in ast.walk(value)):
            return "It works out a value and then drops it. Store the value with `=`, or return it."
    return ""


def _is_only_filler(statement: ast.Expr, function: Block) -> bool:
    """Whether it stands for `pass`, as a beginner's `count == count` or `count + 0` does."""
    match statement.value:
        case ast.Compare(left, _, [right]):
            return ast.dump(left) == ast.dump(right)
        case ast.BinOp(_, _, ast.Constant(0)):
            return True
    return not names_in(statement) & function.bound
