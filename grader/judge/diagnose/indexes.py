"""Why an index was out of range. Each cause must explain the only subscripts on the line that could have failed."""

import ast

from grader.formats.text import plural
from grader.judge.diagnose.code import Block, alike, is_name, line_of, quote, spans, within
from grader.judge.diagnose.effects import ADDING, REMOVING, is_fixed, resizes
from grader.judge.diagnose.failure import FailedCase, Raised, length
from grader.judge.diagnose.known import Known
from grader.model.results import Note


def bad_index(failure: FailedCase) -> Note | None:
    raised = failure.raised
    if raised and raised.type == "TypeError" and "indices must be integers" in raised.error.message:
        return _item_of_another_type(raised)
    if not raised or raised.type != "IndexError" or "index out of range" not in raised.error.message:
        return None
    subscripts = [node for node in raised.nodes(ast.Subscript) if not isinstance(node.slice, ast.Slice)]
    # In `people[i][1]`, the outer subscript is a field of a record.
    subscripts = [
        n for n in subscripts if not (isinstance(n.value, ast.Subscript) and isinstance(n.slice, ast.Constant))
    ]
    names = {node.value.id if isinstance(node.value, ast.Name) else "" for node in subscripts}
    if len(names) != 1 or not (name := names.pop()) or "pop" in raised.error.message:
        return None
    indexes = [node.slice for node in subscripts]
    return (
        _empty(failure, raised, name, subscripts[0])
        or _at_length(raised, name, subscripts)
        or _past_argument(failure, raised, name, subscripts)
        or _in_loop(raised, name, indexes)
    )


def out_of_range(failure: FailedCase, raised: Raised, kind: str) -> str:
    """What is known of the index and the length, where the cause is not, and what to look at."""
    start, block = f"an index is outside the {kind}.", raised.block
    subscripts = [node for node in raised.nodes(ast.Subscript) if not isinstance(node.slice, ast.Slice)]
    is_sure = len({ast.dump(node) for node in subscripts}) == 1
    suspects = subscripts if is_sure else [node for node in subscripts if not is_fixed(node.slice)]
    if not suspects or not all(alike(node.value, suspects[0].value) for node in suspects):
        return f"{start} Compare each index there with the length of its {kind}: the last index is one less."
    items, index = suspects[0].value, suspects[0].slice
    name = items.id if isinstance(items, ast.Name) else ""
    indexes = " and ".join(dict.fromkeys(quote(node.slice) for node in suspects))
    # A length may have changed since the call, and an inner call has arguments of its own.
    passed = {key: value for key, value in failure.passed(block).items() if isinstance(value, int)}
    number = Known(block, passed if len(raised.error.traceback) == 1 else {}).number(index) if is_sure else None
    if size := _passed_length(failure, raised, name):
        holds = f"`{name}` has {plural(size, 'item')} in this case, so its last index is {size - 1}."
        if number is not None and not -size <= number < size:
            return f"{quote(suspects[0])} asks for index {number}, but {holds}"
        return f"{start} {holds} Compare {indexes} with that."
    look = f"{start} Compare {indexes} with the length of {quote(items)} at that moment: the last index is one less."
    is_empty = is_sure and (number in (0, -1) or _from_length(index, name) == -1)
    if is_empty:
        look = f"{quote(items)} is empty at that moment, so there is no {quote(suspects[0])}."
    elif number is not None:
        look = (
            f"{quote(suspects[0])} needs {number + 1 if number > 0 else -number} items, and {quote(items)} has fewer."
        )
    for loop in (each for each in block.around(suspects[0]) if isinstance(each, ast.For | ast.While)):
        stores = block.stores.get(name, ())
        if change := next((n for n in within(loop.body) if resizes(n, name, REMOVING) or n in stores), None):
            look += f" The loop {block.file.on_place(loop)} changes `{name}` {block.file.on_place(change)}."
            return look + " Should it have stopped by then?" * (is_empty and change not in stores)
    return look + " Look at where it gets its items." * is_empty


def _passed_length(failure: FailedCase, raised: Raised, name: str) -> int | None:
    """The length of a parameter that still holds, unaltered, what the case passed."""
    block, frames = raised.block, raised.error.traceback
    if block is not failure.function or len(frames) != 1 or frames[0].repeats > 1 or not failure.outcome.calls:
        return None
    argument = failure.argument(failure.outcome.calls[-1], name)
    if not argument or name in block.stores or length(argument.before) != length(argument.after):
        return None
    return length(argument.before)


def _empty(failure: FailedCase, raised: Raised, name: str, subscript: ast.Subscript) -> Note | None:
    if _passed_length(failure, raised, name) != 0:
        return None
    message = f"`{name}` is empty in this case, so there is no {quote(subscript)}."
    advice = f"Deal with that first, as in `if len({name}) == 0:`."
    return raised.note("empty_sequence", f"{message} {advice}")


def _at_length(raised: Raised, name: str, subscripts: list[ast.Subscript]) -> Note | None:
    if len(subscripts) == 1 and _from_length(subscripts[0].slice, name) == 0:
        message = f"{quote(subscripts[0])} is one past the end. Indexes start at 0, so the last is `len({name}) - 1`."
        return raised.note("off_by_one", message)
    return None


def _past_argument(failure: FailedCase, raised: Raised, name: str, subscripts: list[ast.Subscript]) -> Note | None:
    size, index = _passed_length(failure, raised, name), subscripts[0].slice
    if not size or len(subscripts) > 1 or not isinstance(index, ast.Name) or index.id in raised.block.stores:
        return None
    argument = failure.argument(failure.outcome.calls[-1], index.id)
    if not argument or argument.before != size:
        return None
    message = f"`{index.id}` is {size}, which is one past the end: `{name}` has {plural(size, 'item')}, and indexes"
    return raised.note("off_by_one", f"{message} start at 0, so its last is {size - 1}.")


def _in_loop(raised: Raised, name: str, indexes: list[ast.expr]) -> Note | None:
    block = raised.block
    loops: list[ast.For | ast.While] = [*block.all(ast.For), *block.all(ast.While)]
    for loop in sorted((each for each in loops if spans(each, raised.line)), key=line_of, reverse=True):
        inside = within(loop.body)
        if _indexed_by_item(loop, name, indexes):
            return _item_as_index(raised, loop, name, indexes[0])
        if not (counter := _counter(block, loop, name)) or not (steps := _steps(indexes, counter[0])):
            continue
        variable, last = counter
        # A `while` loop tests its condition anew each round, so only the lines above the error count.
        ran = inside if isinstance(loop, ast.For) else [node for node in inside if line_of(node) < raised.line]
        if any(node in ran for each in (name, variable) for node in block.stores.get(each, ())):
            return None
        if last + max(steps) == 0 and not any(resizes(node, name, ADDING) for node in block.nodes):
            return _one_too_far(raised, loop, name, variable, last)
        if removals := [node for node in ran if resizes(node, name, REMOVING)]:
            return _shrank(raised, loop, name, removals[0]) if isinstance(loop, ast.For) else None
    return None


def _item_of_another_type(raised: Raised) -> Note | None:
    match raised.nodes(ast.Subscript):
        case [ast.Subscript(ast.Name(name), index) as subscript]:
            for loop in raised.block.around(subscript):
                if isinstance(loop, ast.For) and _indexed_by_item(loop, name, [index]):
                    return _item_as_index(raised, loop, name, index)
    return None


def _item_as_index(raised: Raised, loop: ast.stmt, name: str, index: ast.expr) -> Note:
    message = f"{quote(index)} is an item of `{name}`, not an index: the loop {raised.block.file.on_place(loop)} gives"
    return raised.note(
        "item_as_index", f"{message} the items themselves. Use it as it is, or loop over `range(len({name}))`."
    )


def _one_too_far(raised: Raised, loop: ast.stmt, name: str, variable: str, last: int) -> Note:
    index = f"{variable} {'+' if last < 0 else '-'} {abs(last)}" if last else variable
    message = (
        f"`{name}[{index}]` goes one past the end: the loop {raised.block.file.on_place(loop)} lets `{index}` reach "
        f"`len({name})`, but the last index is `len({name}) - 1`. Stop the loop one step sooner."
    )
    return raised.note("off_by_one", message)


def _shrank(raised: Raised, loop: ast.stmt, name: str, removal: ast.AST) -> Note:
    message = (
        f"{quote(removal)} makes `{name}` shorter, but the `range` {raised.block.file.on_place(loop)} was worked out "
        "before that, so the index runs past the new end. Use a `while` loop, or build a new list."
    )
    return raised.block.file.on_line("removed_while_iterating", removal, message)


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
    if isinstance(base, ast.Name) and len(block.stores.get(base.id, ())) == 1 and name not in block.stores:
        # `size = len(items)`, and then `range(size)`.
        stop = next((each.value for each in block.assignments(base.id)), stop)
        excess += step
    offset = _from_length(stop, name)
    return None if offset is None else (variable, offset + excess)


def _steps(indexes: list[ast.expr], variable: str) -> list[int]:
    """How far each index is from the variable; nothing if any of them is something else."""
    parts = [_split(index) for index in indexes]
    return [step for _, step in parts] if all(is_name(base, variable) for base, _ in parts) else []


def _from_length(node: ast.expr, name: str) -> int | None:
    match _split(node):
        case ast.Call(ast.Name("len"), [ast.Name(measured)]), offset if measured == name:
            return offset
    return None


def _split(node: ast.expr) -> tuple[ast.expr, int]:
    """`i - 1` is `i` and -1."""
    match node:
        case ast.BinOp(base, ast.Add() | ast.Sub() as sign, ast.Constant(int(step))) if step < 1000:
            return base, step if isinstance(sign, ast.Add) else -step
    return node, 0
