"""A result that is nearly right: only its type, its capitals or its order is wrong."""

import ast

from grader.judge.diagnose.code import Block, quote
from grader.judge.diagnose.failure import FailedCase, length
from grader.judge.show import show
from grader.model.results import Note
from grader.model.values import Kind, Node, Value, type_name


def wrong_type(failure: FailedCase) -> Note | None:
    function, wanted, got = failure.function, failure.expected.value, failure.outcome.value
    if not function or not failure.wrong_result or not failure.expected.has_value:
        return None
    if isinstance(got, str) and not isinstance(wanted, str) and got.lower() == show(wanted).lower():
        return _string_for_value(function, wanted, got)
    if isinstance(wanted, str) and type(got) in (int, float, bool) and wanted == show(got):
        return _about_result(function, "wrong_type", "This task wants the answer as a string. `str(…)` makes one.")
    if type_name(got) in ("builtin_function_or_method", "function", "method") and type_name(wanted) != type_name(got):
        return _about_result(function, "not_called", "You return a function, not its result. Add `(…)` to call it.")
    if isinstance(wanted, Node) and isinstance(got, Node) and _only_the_container_differs(failure, wanted, got):
        message = f"The items are right, and `{wanted.type}(…)` would put them in a {wanted.type}."
        return _about_result(function, "wrong_type", message)
    return None


def nearly_the_text(failure: FailedCase) -> Note | None:
    """The string is wrong only in its capitals or outer spaces, and is written out just once in the function."""
    function, wanted, got = failure.function, failure.expected.value, failure.outcome.value
    if not function or not failure.wrong_result or not isinstance(wanted, str) or not isinstance(got, str):
        return None
    spelt = [node for node in function.all(ast.Constant) if node.value == got]
    # With the right text there too, the fault is in choosing between them.
    if len(spelt) != 1 or any(node.value == wanted for node in function.all(ast.Constant)):
        return None
    if not got.strip() or got.strip().lower() != wanted.strip().lower():
        return None
    what = "Spaces" if got.strip() == wanted.strip() else "Capital letters"
    message = f"you write {show(got)}, but it must be exactly {show(wanted)}. {what} count."
    return function.file.on_line("nearly_the_text", spelt[0], message)


def opposite_order(failure: FailedCase) -> Note | None:
    function, wanted, got = failure.function, failure.expected.value, failure.outcome.value
    if not function or not failure.wrong_result or not isinstance(got, Node) or (length(got) or 0) < 3:
        return None
    # Items can come out backwards by chance, so there must be one call that sets their order.
    calls = [call for call in function.all(ast.Call) if _sets_order(call)]
    if len(calls) != 1 or not failure.same(wanted, Node(got.kind, got.type, items=got.items[::-1])):
        return None
    message = f"You have the right items in the opposite order. Look at {quote(calls[0])}"
    return function.file.note("opposite_order", calls[0], f"{message} {function.file.on_place(calls[0])}.")


def _sets_order(call: ast.Call) -> bool:
    match call.func:
        case ast.Name("sorted" | "reversed") | ast.Attribute(_, "sort" | "reverse"):
            return True
    return False


def _string_for_value(function: Block, wanted: Value, got: str) -> Note:
    start = f"{show(got)} is a string, which is not the same as the {type_name(wanted)} {show(wanted)}."
    spelt = [node for node in function.all(ast.Constant) if node.value == got]
    if len(spelt) == 1:
        advice = f"{function.file.opening(spelt[0])}, write {show(wanted)} with no quotes."
        return function.file.note("string_for_value", spelt[0], f"{start} {advice}")
    return _about_result(function, "string_for_value", f"{start} Return the value itself, with no quotes or `str(…)`.")


def _only_the_container_differs(failure: FailedCase, wanted: Node, got: Node) -> bool:
    return (
        wanted.kind in (Kind.LIST, Kind.TUPLE)
        and got.kind in {Kind.LIST, Kind.TUPLE, Kind.ITERATOR, Kind.DEQUE} - {wanted.kind}
        and bool(wanted.items)
        and failure.same(wanted, Node(wanted.kind, wanted.type, items=got.items))
    )


def _about_result(function: Block, kind: str, message: str) -> Note:
    returns = function.all(ast.Return)
    if len(returns) != 1:
        return Note(kind, message)
    return function.file.note(kind, returns[0], f"{message} The `return` is {function.file.on_place(returns[0])}.")
