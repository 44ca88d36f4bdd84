"""One object where there should be several: kept from call to call, or used for every row."""

import ast
from itertools import pairwise

from grader.judge.diagnose.code import Block, is_name, quote, within
from grader.judge.diagnose.effects import ADDING, changed_object, is_mutable, resizes
from grader.judge.diagnose.failure import FailedCase
from grader.model.observation import Ending
from grader.model.results import Note
from grader.model.values import Kind, Node, Value


def kept_state(failure: FailedCase) -> Note | None:
    function, certain = failure.function, failure.evidence.passes_alone
    if certain:
        cause = (_in_default(function, certain) or _in_global(function)) if function else None
        return cause or Note("kept_state", "Something that one call changes is still there for the next.")
    if function and failure.outcome.ending is Ending.RETURNED and _results_pile_up(failure):
        return _in_default(function, certain) or _in_global(function)
    return None


def shared_rows(failure: FailedCase) -> Note | None:
    values = [failure.outcome.value, *(call.result for call in failure.outcome.calls)]
    if not failure.function or not (repeated := _repeated_row(failure.function)):
        return None
    if not any(map(_rows_are_one, values)) or _rows_are_one(failure.expected.value):
        return None
    sizes = [len(value.items) for value in (failure.expected.value, failure.outcome.value) if isinstance(value, Node)]
    if len(set(sizes)) > 1:
        return None
    message = (
        f"{quote(repeated)} uses one and the same row each time, so a change to one row shows in them all. "
        "Make a new row each time, as in `[[0] * width for _ in range(height)]`."
    )
    return failure.function.file.on_line("shared_rows", repeated, message)


def _results_pile_up(failure: FailedCase) -> bool:
    """Each call's result starts with the whole of the one before, and more was printed or returned than wanted."""
    results = [call.result.items for call in failure.outcome.calls if isinstance(call.result, Node)]
    if len(results) < 2 or not all(0 < len(old) < len(new) for old, new in pairwise(results)):
        return False
    wanted = failure.expected.printed
    if wanted and len(failure.outcome.printed) <= len(wanted):
        return False
    return all(all(map(failure.same, old, new)) for old, new in pairwise(results))


def _changes(function: Block, name: str) -> list[ast.AST]:
    targets = ((n, n.target if isinstance(n, ast.AugAssign) else changed_object(n)) for n in function.nodes)
    return [node for node, target in targets if target and is_name(target, name)]


def _in_default(function: Block, certain: bool) -> Note | None:
    assert isinstance(function.node, ast.FunctionDef)
    for name, default in zip(reversed(function.parameters), reversed(function.node.args.defaults), strict=False):
        if is_mutable(default) and _changes(function, name) and (certain or not function.assignments(name)):
            message = (
                f"the default {quote(default)} for `{name}` is made only once, so every call shares it. "
                f"Write `{name}=None`, and make a new one inside the function when it is None."
            )
            return function.file.on_line("kept_state", default, message)
    return None


def _in_global(function: Block) -> Note | None:
    file = function.file
    declared = {name for statement in function.all(ast.Global) for name in statement.names}
    outer = [name for name in file.top.stores if name in declared or name not in function.bound]
    for name in outer:
        if changes := _changes(function, name) or function.stores.get(name):
            message = (
                f"you change `{name}`, which is made outside the function, {file.on_place(file.top.stores[name][0])}, "
                "and so keeps its value from one call to the next. Make it inside the function."
            )
            return file.on_line("kept_state", changes[0], message)
    return None


def _rows_are_one(value: Value) -> bool:
    if not isinstance(value, Node) or value.kind is not Kind.LIST or len(value.items) < 2:
        return False
    first = value.items[0]
    return isinstance(first, Node) and first.kind is not Kind.TUPLE and all(row is first for row in value.items)


def _repeated_row(function: Block) -> ast.AST | None:
    """`[row] * n`, or `grid.append(row)` in a loop that never makes a new `row`."""
    for product in function.all(ast.BinOp):
        for side in (product.left, product.right):
            match product.op, side:
                case ast.Mult(), ast.List([ast.List() | ast.Dict() | ast.ListComp() | ast.BinOp() | ast.Name()]):
                    return product
    for loop in function.all(ast.For):
        inside = within([loop])
        for call in inside:
            match call:
                case ast.Call(ast.Attribute(ast.Name(grid)), [ast.Name(row)]) if resizes(call, grid, ADDING):
                    if row in function.stores and not any(store in inside for store in function.stores[row]):
                        return call
    return None
