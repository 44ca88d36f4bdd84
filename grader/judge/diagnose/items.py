"""A list with its items in the wrong order, lost or repeated, and the line that does that to them."""

import ast
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from grader.judge.diagnose.code import Block, alike, is_call, is_name, names_in, quote, spans, within
from grader.judge.diagnose.effects import EXITS, has, is_pure, updated_name
from grader.judge.diagnose.failure import FailedCase, length
from grader.judge.diagnose.known import Known
from grader.model.results import Note
from grader.model.values import Node, Value

_MOST_ITEMS = 500


def wrong_order(failure: FailedCase) -> Note | None:
    """The items are the right ones, and their order is just what one line of the function would give."""
    function = failure.function
    if not function:
        return None
    for wanted, got in _wrong_items(failure, same_length=True):
        if Counter(wanted) != Counter(got) or wanted == got:
            continue
        if _is_sorted_by_a_later_part(wanted):
            return _compared_whole(function, got) if not _is_sorted(wanted) else None
        for source in (_items(each.before) for call in failure.outcome.calls[-1:] for each in call.arguments):
            if _is_in_order(wanted, source) and not _is_sorted(wanted):
                return _order_lost(function, source, got)
    return None


def lost_in_swap(failure: FailedCase) -> Note | None:
    """`a = b`, and then `b = a`."""
    return next(failure.found(_half_swaps), None)


def same_item_added(failure: FailedCase) -> Note | None:
    """The result is one item over and over, and a loop adds something that it never changes."""
    if any(len(got) > 1 and len(set(got)) == 1 < len(set(wanted)) for wanted, got in _wrong_items(failure)):
        return next(failure.found(_unchanging_additions), None)
    return None


def shifted_positions(failure: FailedCase) -> Note | None:
    """An item is removed by its position, and then another by a position that was right before that."""
    raised = failure.raised
    if failure.outcome.error and not (raised and raised.type == "IndexError"):
        return None
    for block in failure.reached:
        for name, first, second in block.found(_removals_in_turn):
            if raised and not spans(block.statement_of(second), raised.line):
                continue
            if not raised and any(length(wanted) != length(got) for wanted, got in failure.wrong_sequences):
                continue
            known = Known(block, failure.passed(block))
            if known.type(block.reads[name][0]) == "list" and (first is second or _is_further_on(known, first, second)):
                earlier = "each removal" if first is second else f"the removal {block.file.on_place(first)}"
                message = (
                    f"the position {quote(second)} no longer holds the item that it did: {earlier} moves the later "
                    f"items of `{name}` up by one. Remove the item that is furthest along first."
                )
                return block.file.on_line("shifted_positions", second, message)
    return None


def _wrong_items(failure: FailedCase, *, same_length: bool = False) -> Iterator[tuple[list[Hashable], list[Hashable]]]:
    for wanted, got in failure.wrong_sequences:
        if not same_length or length(wanted) == length(got):
            yield _items(wanted), _items(got)


def _items(value: Value) -> list[Hashable]:
    """The items of a string, or of a short list or tuple of plain values or records of them. Otherwise none."""
    if not 0 < (length(value) or 0) <= _MOST_ITEMS:
        return []
    items = list(value) if isinstance(value, str) else getattr(value, "items", [])
    plain = [tuple(each.items) if length(each) and isinstance(each, Node) else each for each in items]
    parts = (part for each in plain for part in (each if isinstance(each, tuple) else [each]))
    return [] if any(isinstance(part, Node) for part in parts) else plain


def _is_in_order(part: list[Hashable], whole: list[Hashable]) -> bool:
    rest = iter(whole)
    return all(item in rest for item in part)


def _is_sorted(items: Sequence[Any]) -> bool:
    """Upwards or downwards."""
    try:
        return list(items) in (sorted(items), sorted(items, reverse=True))
    except TypeError:
        return False


def _sorts(function: Block) -> list[ast.Call]:
    return [
        call for call in function.all(ast.Call) if is_call(call, "sorted") or getattr(call.func, "attr", "") == "sort"
    ]


def _order_lost(function: Block, given: list[Hashable], got: list[Hashable]) -> Note | None:
    """The items should have stayed in the order in which they came."""
    start, file = "You have the right items in the wrong order.", function.file
    sorts, sets = _sorts(function), function.calls("set")
    if len(sorts) == 1 and _is_sorted(got):
        message = f"{quote(sorts[0])} sorts them, but they should stay in the order in which they came."
        return file.note("order_lost", sorts[0], f"{start} {file.opening(sorts[0])}, {message}")
    if len(sets) == 1 and sets[0].args and not sorts and not isinstance(function.parents[sets[0]], ast.Compare):
        message = f"{quote(sets[0])} forgets the order in which they came, because a set has no order."
        return file.note("order_lost", sets[0], f"{start} {file.opening(sets[0])}, {message}")
    removals = [call for call in function.all(ast.Call) if getattr(call.func, "attr", "") == "remove"]
    if len(removals) == 1 and not sorts and got == list(dict.fromkeys(reversed(given)))[::-1]:
        message = f"{quote(removals[0])} takes out the first item with that value, so it is the last that stays."
        return file.note("removed_first_match", removals[0], f"{start} {file.opening(removals[0])}, {message}")
    return None


def _is_sorted_by_a_later_part(items: list[Hashable]) -> bool:
    records = [each for each in items if isinstance(each, tuple)]
    return records == items and any(map(_is_sorted, list(zip(*records, strict=False))[1:]))


def _compared_whole(function: Block, got: list[Hashable]) -> Note | None:
    """Records should be in the order of a later part, and are in that of their first."""
    if len(got) < 3 or not _is_sorted(got):
        return None
    places: list[ast.expr] = [*_sorts(function), *function.calls("max"), *function.calls("min")]
    places = [call for call in places if not any(each.arg == "key" for each in getattr(call, "keywords", ()))]
    places += [test for test in function.all(ast.Compare) if _compares_items(function, test)]
    if not places or not all(alike(each, places[0]) for each in places):
        return None
    message = (
        f"{quote(places[0])} compares whole items, which Python does by their first parts. "
        "This task orders them by another part, so compare that one."
    )
    return function.file.on_line("compared_whole_items", places[0], message)


def _compares_items(function: Block, test: ast.Compare) -> bool:
    items = {
        name for loop in function.all(ast.For) if isinstance(loop.iter, ast.Name) for name in names_in(loop.target)
    }
    sides = [test.left, *test.comparators]
    if not isinstance(test.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
        return False
    indexed = [each for each in sides if isinstance(each, ast.Subscript) and isinstance(each.value, ast.Name)]
    by_position = indexed == sides and all(names_in(each.slice) for each in indexed)
    return by_position or any(isinstance(each, ast.Name) and each.id in items for each in sides)


def _half_swaps(block: Block) -> Iterator[Note]:
    for suite in block.suites:
        for first, second in pairwise(suite):
            match first, second:
                case ast.Assign([a], b), ast.Assign([c], d) if alike(a, d) and alike(b, c):
                    message = (
                        f"{quote(first)} writes over {quote(a)}, so {quote(second)} only copies the same value back. "
                        "To swap two values, set both at once, as in `a, b = b, a`."
                    )
                    yield block.file.on_line("lost_in_swap", first, message)


def _unchanging_additions(block: Block) -> Iterator[Note]:
    for call in block.all(ast.Call):
        if getattr(call.func, "attr", "") != "append" or len(call.args) != 1 or not (loop := block.loop_of(call)):
            continue
        inside, item = within([loop]), call.args[0]
        if not all(is_pure(node) or node is call for node in inside) or has(loop.body, *EXITS):
            continue
        if names_in(item) & block.bound and not names_in(item) & set(map(updated_name, inside)):
            message = f"{quote(call)} adds the same item in every round, because nothing in the loop"
            yield block.file.on_line(
                "same_item_added", call, f"{message} {block.file.on_place(loop)} changes {quote(item)}."
            )


def _removal(statement: ast.stmt) -> Iterator[tuple[str, ast.expr]]:
    """The list and the position, for each `a.pop(i)` or `del a[i]` of a simple statement."""
    for node in within([statement]) if not hasattr(statement, "body") else ():
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), "pop"), [at]) | ast.Subscript(ast.Name(name), at, ast.Del()):
                if not isinstance(at, ast.Slice):
                    yield name, at
            case ast.Call(ast.Attribute(ast.Name(name), "remove"), [ast.Subscript(items, at)]) if is_name(items, name):
                yield name, at


def _removals_in_turn(block: Block) -> Iterator[tuple[str, ast.expr, ast.expr]]:
    """Two positions that are removed one after the other; or one twice, if a loop removes each of several."""
    for suite in block.suites:
        removals = [(at, *each) for at, statement in enumerate(suite) for each in _removal(statement)]
        for (start, name, first), (end, other, second) in pairwise(removals):
            between = {updated_name(node) for node in within(suite[start + 1 : end])}
            if name == other and not between & {name, *names_in(second)}:
                yield name, first, second
    for loop in block.all(ast.For):
        for name, at in _removal(loop.body[0]) if len(loop.body) == 1 else ():
            if not isinstance(loop.target, ast.Name) or not is_name(at, loop.target.id):
                continue
            match loop.iter:
                case ast.List([first, second, *_]) | ast.Tuple([first, second, *_]):
                    yield name, first, second
                case ast.Call(ast.Name("range"), [_] | [_, _]) if name not in names_in(loop.iter):
                    yield name, at, at
                case ast.Name(positions) if _is_built_upwards(block, positions):
                    yield name, at, at


def _is_built_upwards(block: Block, positions: str) -> bool:
    """Whether all that is done to this list of positions is to add a rising count to it."""
    changes = [node for node in block.nodes if updated_name(node) == positions and not isinstance(node, ast.Name)]
    loops = [block.loop_of(node) for node in changes if getattr(getattr(node, "func", None), "attr", "") == "append"]
    counts = [each.iter for each in loops if isinstance(each, ast.For)]
    rising = [each for each in counts if is_call(each, "enumerate") or (is_call(each, "range") and len(each.args) < 3)]
    return len(block.stores.get(positions, ())) == len(changes) == len(rising) == 1


def _is_further_on(known: Known, first: ast.expr, second: ast.expr) -> bool:
    match second:
        case ast.BinOp(base, ast.Add(), ast.Constant(int(step))) if alike(base, first):
            return step > 0
        case ast.BinOp(_, ast.Sub()):
            return False  # It may allow for the move.
    start, end = known.number(first), known.number(second)
    return start is not None and end is not None and 0 <= start < end
