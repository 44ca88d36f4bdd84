"""The former conditions of `diagnose/returns.py`."""

import ast
import builtins
from collections.abc import Iterator

from grader.judge.diagnose.code import Block, is_call
from grader.judge.diagnose.effects import call_giving_none, can_finish, has
from grader.judge.diagnose.failure import FailedCase
from grader.judge.show import show
from grader.model.results import Channel
from grader.model.values import Node, Value

_NEVER_NONE = frozenset(dir(builtins)) - {"print", "next", "getattr", "eval", "exec"}
_METHODS_NEVER_NONE = frozenset(dir(str)) | {"copy", "pop", "keys", "values", "items"}


def unwritten(failure: FailedCase) -> str | None:
    return _unwritten(failure.function)


def _unwritten(function: Block | None) -> str | None:
    if function and all(map(_does_nothing, function.body)):
        return "unwritten"
    return None


def printed_not_returned(failure: FailedCase) -> str | None:
    function = failure.function
    if not function or not (prints := function.calls("print")) or (not _printed_the_answer(failure)):
        return None
    returns_values = any(node.value and node.value not in prints for node in function.all(ast.Return))
    if returns_values and (not any(getattr(last, "value", None) in prints for last in _last_statements(function.body))):
        return None
    return "printed_not_returned"


def method_returned_none(failure: FailedCase) -> str | None:
    """A method with no `return` gave None where the case wanted a value."""
    classes = [node for node in failure.main.definitions.values() if isinstance(node, ast.ClassDef)]
    methods = [node for each in classes for node in each.body if isinstance(node, ast.FunctionDef)]
    for name, wanted in _methods_that_gave_none(failure):
        named = [node for node in methods if node.name == name]
        if len(named) != 1 or named[0].decorator_list or has(named[0].body, ast.Return):
            continue
        method = failure.main.block(named[0])
        if method.calls("print") and _text(wanted) in failure.outcome.printed.splitlines():
            return "printed_not_returned"
        return _unwritten(method) or "missing_return"
    return None


def _methods_that_gave_none(failure: FailedCase) -> Iterator[tuple[str, Value]]:
    """Each method that gave None at the end of the case, with what it should have given."""
    if (
        not failure.failed_on(Channel.VALUE)
        or not failure.test
        or (not isinstance((last := failure.test[-1]), ast.Expr))
    ):
        return
    wanted, got = failure.expected.value, failure.outcome.value
    results = [(last.value, wanted, got)]
    if isinstance(last.value, ast.Tuple) and isinstance(wanted, Node) and isinstance(got, Node):
        results = list(zip(last.value.elts, wanted.items, got.items, strict=False))
    for call, answer, result in results:
        match call:
            case ast.Call(ast.Attribute(_, method)) if result is None and answer is not None:
                yield method, answer


def returned_not_printed(failure: FailedCase) -> str | None:
    function, wanted = failure.function, (failure.expected.printed or "").strip()
    results = (_text(call.result) for call in failure.outcome.calls if call.result is not None)
    if not function or not wanted or failure.outcome.printed.strip() or ("\n".join(results).strip() != wanted):
        return None
    return "returned_not_printed"


def returned_none(failure: FailedCase) -> str | None:
    """Points at why the function gave None, if its source has just one way to do so."""
    function = failure.function
    if not function or not _none_was_used(failure):
        return None
    suspects = [node for node in function.all(ast.Return) if _may_be_none(node.value, function)]
    if can_finish(function.body):
        return None if suspects else "missing_return"
    return _none_in_return(function, suspects[0]) if len(suspects) == 1 else None


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
    return False


def _text(value: Value) -> str:
    return value if isinstance(value, str) else show(value)


def _none_was_used(failure: FailedCase) -> bool:
    """The function gave None where the case wanted a value, whether to compare it or to print it."""
    if failure.wrong_result:
        return failure.outcome.value is None and failure.expected.value is not None
    if not failure.failed_on(Channel.OUTPUT) or "None" in (failure.expected.printed or "").split():
        return False
    printed_results = [
        argument
        for statement in failure.test
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
        for argument in statement.value.args
        if is_call(argument, failure.evidence.task.function)
    ]
    gave_none = any(call.result is None for call in failure.outcome.calls)
    return bool(printed_results) and gave_none and ("None" in failure.outcome.printed.split())


def _printed_the_answer(failure: FailedCase) -> bool:
    if not _none_was_used(failure):
        return False
    printed = failure.outcome.printed.strip()
    if not failure.wrong_result:
        return [word for word in printed.split() if word != "None"] == (failure.expected.printed or "").split()
    answer = _text(failure.expected.value).strip()
    return bool(answer) and (printed == answer or printed.endswith((f"\n{answer}", f": {answer}", f" is {answer}")))


def _may_be_none(value: ast.expr | None, function: Block, seen: frozenset[str] = frozenset()) -> bool:
    match value:
        case None | ast.Constant(None) | ast.Attribute() | ast.Await():
            return True
        case ast.BoolOp(_, parts):
            return any(_may_be_none(part, function, seen) for part in parts)
        case ast.IfExp(_, first, second):
            return _may_be_none(first, function, seen) or _may_be_none(second, function, seen)
        case ast.Call(ast.Name(name)):
            return name != function.name and (name not in _NEVER_NONE or name in function.file.definitions)
        case ast.Call(ast.Attribute(_, method)):
            return method not in _METHODS_NEVER_NONE
        case ast.Name(name) if name not in seen:
            values = [assignment.value for assignment in function.assignments(name)]
            too_tangled = len(seen) > 3 or len(values) > 10
            return too_tangled or any(_may_be_none(each, function, seen | {name}) for each in values)
    return False


def _last_statements(body: list[ast.stmt]) -> list[ast.stmt]:
    match body:
        case [*_, ast.If(_, first, second)]:
            return _last_statements(first) + _last_statements(second)
    return body[-1:]


def _none_in_return(function: Block, statement: ast.Return) -> str | None:
    if _does_nothing(statement):
        return "missing_return"
    if isinstance(statement.value, ast.Name):
        return assigned_none(function, statement.value.id)
    return _gives_none(statement.value)


def assigned_none(block: Block, name: str) -> str | None:
    """The variable holds None, and one line such as `a = a.sort()` is the only reason that it can."""
    suspects = [each for each in block.assignments(name) if _may_be_none(each.value, block, frozenset({name}))]
    return _gives_none(suspects[0].value) if len(suspects) == 1 else None


def _gives_none(value: ast.expr | None) -> str | None:
    if not call_giving_none(value):
        return None
    return "none_from_method"
