"""The former conditions of `diagnose/state.py`."""

import ast
from itertools import pairwise

from grader.judge.diagnose.code import Block, is_name, within
from grader.judge.diagnose.effects import ADDING, changed_object, is_mutable, resizes
from grader.judge.diagnose.failure import FailedCase
from grader.model.observation import Ending
from grader.model.values import Kind, Node, Value


def kept_state(failure: FailedCase) -> str | None:
    function, certain = failure.function, failure.evidence.passes_alone
    if certain:
        cause = _in_default(function, certain) or _in_global(function) if function else None
        return cause or "kept_state"
    if function and failure.outcome.ending is Ending.RETURNED and _results_pile_up(failure):
        return _in_default(function, certain) or _in_global(function)
    return None


def shared_rows(failure: FailedCase) -> str | None:
    values = [failure.outcome.value, *(call.result for call in failure.outcome.calls)]
    if not failure.function or not _repeated_row(failure.function):
        return None
    if not any(map(_rows_are_one, values)) or _rows_are_one(failure.expected.value):
        return None
    sizes = [len(value.items) for value in (failure.expected.value, failure.outcome.value) if isinstance(value, Node)]
    if len(set(sizes)) > 1:
        return None
    return "shared_rows"


def _results_pile_up(failure: FailedCase) -> bool:
    """Each call's result starts with the whole of the one before, and more was printed or returned than wanted."""
    results = [call.result.items for call in failure.outcome.calls if isinstance(call.result, Node)]
    if len(results) < 2 or not all((0 < len(old) < len(new) for old, new in pairwise(results))):
        return False
    wanted = failure.expected.printed
    if wanted and len(failure.outcome.printed) <= len(wanted):
        return False
    return all((all(map(failure.same, old, new)) for old, new in pairwise(results)))


def _changes(function: Block, name: str) -> list[ast.AST]:
    targets = ((n, n.target if isinstance(n, ast.AugAssign) else changed_object(n)) for n in function.nodes)
    return [node for node, target in targets if target and is_name(target, name)]


def _in_default(function: Block, certain: bool) -> str | None:
    assert isinstance(function.node, ast.FunctionDef)
    for name, default in zip(reversed(function.parameters), reversed(function.node.args.defaults), strict=False):
        if is_mutable(default) and _changes(function, name) and (certain or not function.assignments(name)):
            return "kept_state"
    return None


def _in_global(function: Block) -> str | None:
    file = function.file
    declared = {name for statement in function.all(ast.Global) for name in statement.names}
    outer = [name for name in file.top.stores if name in declared or name not in function.bound]
    for name in outer:
        if _changes(function, name) or function.stores.get(name):
            return "kept_state"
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
            match (product.op, side):
                case [ast.Mult(), ast.List([ast.List() | ast.Dict() | ast.ListComp() | ast.BinOp() | ast.Name()])]:
                    return product
    for loop in function.all(ast.For):
        inside = within([loop])
        for call in inside:
            match call:
                case ast.Call(ast.Attribute(ast.Name(grid)), [ast.Name(row)]) if resizes(call, grid, ADDING):
                    if row in function.stores and (not any(store in inside for store in function.stores[row])):
                        return call
    return None
