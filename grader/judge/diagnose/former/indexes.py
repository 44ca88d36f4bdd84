"""The former conditions of `diagnose/indexes.py`."""

import ast

from grader.judge.diagnose.code import Block, is_name, line_of, spans, within
from grader.judge.diagnose.effects import ADDING, REMOVING, resizes
from grader.judge.diagnose.failure import FailedCase, Raised, length


def bad_index(failure: FailedCase) -> str | None:
    raised = failure.raised
    if not raised or raised.type != "IndexError" or "index out of range" not in raised.error.message:
        return None
    subscripts = [node for node in raised.nodes(ast.Subscript) if not isinstance(node.slice, ast.Slice)]
    subscripts = [
        n for n in subscripts if not (isinstance(n.value, ast.Subscript) and isinstance(n.slice, ast.Constant))
    ]
    names = {node.value.id if isinstance(node.value, ast.Name) else "" for node in subscripts}
    if len(names) != 1 or not (name := names.pop()) or "pop" in raised.error.message:
        return None
    indexes = [node.slice for node in subscripts]
    return (
        _empty(failure, raised, name)
        or _at_length(name, subscripts)
        or _past_argument(failure, raised, name, subscripts)
        or _in_loop(raised, name, indexes)
    )


def _passed_length(failure: FailedCase, raised: Raised, name: str) -> int | None:
    """The length of a parameter that still holds, unaltered, what the case passed."""
    block, frames = raised.block, raised.error.traceback
    if block is not failure.function or len(frames) != 1 or frames[0].repeats > 1 or (not failure.outcome.calls):
        return None
    argument = failure.argument(failure.outcome.calls[-1], name)
    if not argument or name in block.stores or length(argument.before) != length(argument.after):
        return None
    return length(argument.before)


def _empty(failure: FailedCase, raised: Raised, name: str) -> str | None:
    if _passed_length(failure, raised, name) != 0:
        return None
    return "empty_sequence"


def _at_length(name: str, subscripts: list[ast.Subscript]) -> str | None:
    if len(subscripts) == 1 and _from_length(subscripts[0].slice, name) == 0:
        return "off_by_one"
    return None


def _past_argument(failure: FailedCase, raised: Raised, name: str, subscripts: list[ast.Subscript]) -> str | None:
    size, index = _passed_length(failure, raised, name), subscripts[0].slice
    if not size or len(subscripts) > 1 or (not isinstance(index, ast.Name)) or (index.id in raised.block.stores):
        return None
    argument = failure.argument(failure.outcome.calls[-1], index.id)
    if not argument or argument.before != size:
        return None
    return "off_by_one"


def _in_loop(raised: Raised, name: str, indexes: list[ast.expr]) -> str | None:
    block = raised.block
    loops: list[ast.For | ast.While] = [*block.all(ast.For), *block.all(ast.While)]
    for loop in sorted((each for each in loops if spans(each, raised.line)), key=line_of, reverse=True):
        inside = within(loop.body)
        if _indexed_by_item(loop, name, indexes):
            return "item_as_index"
        if not (counter := _counter(block, loop, name)) or not (steps := _steps(indexes, counter[0])):
            continue
        variable, last = counter
        ran = inside if isinstance(loop, ast.For) else [node for node in inside if line_of(node) < raised.line]
        if any(node in ran for each in (name, variable) for node in block.stores.get(each, ())):
            return None
        if last + max(steps) == 0 and (not any(resizes(node, name, ADDING) for node in block.nodes)):
            return "off_by_one"
        if [node for node in ran if resizes(node, name, REMOVING)]:
            return "removed_while_iterating" if isinstance(loop, ast.For) else None
    return None


def _indexed_by_item(loop: ast.For | ast.While, name: str, indexes: list[ast.expr]) -> bool:
    match loop:
        case ast.For(ast.Name(item), ast.Name(items)) if items == name:
            return is_name(indexes[0], item) and bool(_steps(indexes, item))
    return False


def _counter(block: Block, loop: ast.For | ast.While, name: str) -> tuple[str, int] | None:
    """The loop's index variable, and its greatest value less `len(name)`."""
    match loop:
        case ast.For(ast.Name(variable), ast.Call(ast.Name("range"), [stop] | [_, stop])):
            excess = -1
        case ast.For(ast.Tuple([ast.Name(variable), _]), ast.Call(ast.Name("enumerate"), [ast.Name(items)], [])):
            return (variable, -1) if items == name else None
        case ast.While(ast.Compare(ast.Name(variable), [ast.Lt() | ast.LtE() as comparison], [stop])):
            excess = -1 if isinstance(comparison, ast.Lt) else 0
        case _:
            return None
    base, step = _split(stop)
    if isinstance(base, ast.Name) and len(block.stores.get(base.id, ())) == 1 and (name not in block.stores):
        stop = next((each.value for each in block.assignments(base.id)), stop)
        excess += step
    offset = _from_length(stop, name)
    return None if offset is None else (variable, offset + excess)


def _steps(indexes: list[ast.expr], variable: str) -> list[int]:
    """How far each index is from the variable; nothing if any of them is something else."""
    parts = [_split(index) for index in indexes]
    return [step for _, step in parts] if all((is_name(base, variable) for base, _ in parts)) else []


def _from_length(node: ast.expr, name: str) -> int | None:
    match _split(node):
        case [ast.Call(ast.Name("len"), [ast.Name(measured)]), offset] if measured == name:
            return offset
    return None


def _split(node: ast.expr) -> tuple[ast.expr, int]:
    """`i - 1` is `i` and -1."""
    match node:
        case ast.BinOp(base, ast.Add() | ast.Sub() as sign, ast.Constant(int(step))) if step < 1000:
            return base, step if isinstance(sign, ast.Add) else -step
    return node, 0
