"""The former conditions of `diagnose/near_values.py`."""

import ast

from grader.judge.diagnose.failure import FailedCase, length
from grader.judge.show import show
from grader.model.values import Kind, Node, type_name


def wrong_type(failure: FailedCase) -> str | None:
    function, wanted, got = failure.function, failure.expected.value, failure.outcome.value
    if not function or not failure.wrong_result or (not failure.expected.has_value):
        return None
    if isinstance(got, str) and (not isinstance(wanted, str)) and (got.lower() == show(wanted).lower()):
        return "string_for_value"
    if isinstance(wanted, str) and type(got) in (int, float, bool) and (wanted == show(got)):
        return "wrong_type"
    if type_name(got) in ("builtin_function_or_method", "function", "method") and type_name(wanted) != type_name(got):
        return "not_called"
    if isinstance(wanted, Node) and isinstance(got, Node) and _only_the_container_differs(failure, wanted, got):
        return "wrong_type"
    return None


def nearly_the_text(failure: FailedCase) -> str | None:
    """The string is wrong only in its capitals or outer spaces, and is written out just once in the function."""
    function, wanted, got = failure.function, failure.expected.value, failure.outcome.value
    if not function or not failure.wrong_result or (not isinstance(wanted, str)) or (not isinstance(got, str)):
        return None
    spelt = [node for node in function.all(ast.Constant) if node.value == got]
    if len(spelt) != 1 or any(node.value == wanted for node in function.all(ast.Constant)):
        return None
    if not got.strip() or got.strip().lower() != wanted.strip().lower():
        return None
    return "nearly_the_text"


def opposite_order(failure: FailedCase) -> str | None:
    function, wanted, got = failure.function, failure.expected.value, failure.outcome.value
    if not function or not failure.wrong_result or (not isinstance(got, Node)) or ((length(got) or 0) < 3):
        return None
    calls = [call for call in function.all(ast.Call) if _sets_order(call)]
    if len(calls) != 1 or not failure.same(wanted, Node(got.kind, got.type, items=got.items[::-1])):
        return None
    return "opposite_order"


def _sets_order(call: ast.Call) -> bool:
    match call.func:
        case ast.Name("sorted" | "reversed") | ast.Attribute(_, "sort" | "reverse"):
            return True
    return False


def _only_the_container_differs(failure: FailedCase, wanted: Node, got: Node) -> bool:
    return (
        wanted.kind in (Kind.LIST, Kind.TUPLE)
        and got.kind in {Kind.LIST, Kind.TUPLE, Kind.ITERATOR, Kind.DEQUE} - {wanted.kind}
        and bool(wanted.items)
        and failure.same(wanted, Node(wanted.kind, wanted.type, items=got.items))
    )
