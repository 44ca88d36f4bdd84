"""Loops and recursion that skip items, stop too soon or never stop."""

import ast
from collections.abc import Iterator, Sequence
from functools import lru_cache

from grader.judge.diagnose.code import Block, alike, is_name, names_in, quote, spans, within
from grader.judge.diagnose.effects import (
    ADDING,
    EXITS,
    PURE_FUNCTIONS,
    REMOVING,
    can_finish,
    has,
    is_fixed,
    is_pure,
    resizes,
    updated_name,
)
from grader.judge.diagnose.failure import FailedCase, length
from grader.judge.diagnose.known import Known
from grader.model.results import Note
from grader.model.values import Value, type_name


def removed_while_iterating(failure: FailedCase) -> Note | None:
    """Points at a loop that removes from its own list, if the result's length shows that items were skipped."""
    function = failure.function
    if not function or not (found := _resized_in_own_loop(function, REMOVING)):
        return None
    loop, name, removal = found
    arguments = [each for call in failure.outcome.calls if (each := failure.argument(call, name))]
    is_argument = bool(arguments) and name not in function.stores
    if is_argument and not any(0 < (length(each.after) or 0) < (length(each.before) or 0) for each in arguments):
        return None
    if not any(_shows_skipping(function, name, wanted, got) for wanted, got in failure.wrong_sequences):
        return None
    message = (
        f"{quote(removal)} removes from `{name}` while the loop {function.file.on_place(loop)} is going through it. "
        "The later items move up, so the loop skips some. Loop over a copy, or use a `while` loop with an index."
    )
    return function.file.on_line("removed_while_iterating", removal, message)


def grew_while_iterating(failure: FailedCase) -> Note | None:
    function = failure.function
    if not function or function.all(ast.While) or not (found := _resized_in_own_loop(function, ADDING)):
        return None
    loop, name, addition = found
    message = (
        f"{quote(addition)} adds to `{name}` while the loop {function.file.on_place(loop)} is going through it, "
        "so the loop never gets to the end. Loop over a copy, or add to another list."
    )
    return function.file.on_line("endless_loop", addition, message)


def loop_that_stalls(failure: FailedCase) -> Note | None:
    """Says why a `while` loop never ends, if there is only one to suspect."""
    notes = list(failure.found(_stalled))
    return notes[0] if len(notes) == 1 else None


def returned_too_early(failure: FailedCase) -> Note | None:
    function = failure.function
    if not function or not failure.wrong_result:
        return None
    wanted, got = failure.expected.value, failure.outcome.value
    # A later `return` would not give another kind of value.
    if type_name(wanted) != type_name(got) and {type(wanted), type(got)} != {int, float}:
        return None
    for loop, last in function.found(_loops_of_one_round):
        if isinstance(loop, ast.While) and (length(got) or 0) > (length(wanted) or 0) and has(loop.body, ast.While):
            continue  # The inner loop has done too much already.
        if _has_more_rounds(failure, function, loop):
            message = (
                f"The loop {function.file.on_place(loop)} never gets past its first round, because every way "
                f"through it ends in a `return`. Should the one {function.file.on_place(last)} come after the loop?"
            )
            return function.file.note("returned_too_early", last, message)
    return None


def broke_too_early(failure: FailedCase) -> Note | None:
    """A `for` loop over an argument of several items ends with a `break` that nothing guards."""
    function = failure.function
    if not function:
        return None
    for loop in function.all(ast.For):
        given = (failure.passed(function).get(name) for name in names_in(loop.iter))
        if (
            isinstance(loop.body[-1], ast.Break)
            and not has(loop.body, ast.Continue)
            and any((length(each) or 0) > 1 for each in given)
        ):
            message = f"`break` ends the loop {function.file.on_place(loop)} in its first round, whatever happens."
            return function.file.on_line("broke_too_early", loop.body[-1], f"{message} Should it be inside an `if`?")
    return None


def endless_recursion(failure: FailedCase) -> Note | None:
    error = failure.outcome.error
    if not error or error.types[0] != "RecursionError" or not error.traceback:
        return None
    frame = max(error.traceback, key=lambda frame: frame.repeats)
    file, line = failure.file(frame.location.file), frame.location.line
    if not file or not (calls := [c for c in file.block_at(line).calls(frame.function) if c.lineno == line]):
        return None
    function, call = file.block_at(line), calls[0]
    if not _can_avoid(function, call):
        if later := [each for each in function.body if isinstance(each, ast.If) and each.lineno > line]:
            message = f"`{function.name}` calls itself before it gets to the `if` {file.on_place(later[0])}, so it"
            return file.on_line("no_base_case", call, f"{message} never stops. The base case must come first.")
        message = f"`{function.name}` always calls itself, so it never stops. It needs a base case first: an `if` that"
        return file.on_line("no_base_case", call, f"{message} returns the simplest answer with no further call.")
    message = f"{quote(call)} kept being called. Check that a base case covers this input, and that each call gets"
    return file.on_line("endless_recursion", call, f"{message} nearer to it.")


def _can_avoid(function: Block, call: ast.Call) -> bool:
    """Whether the call is inside a choice, or comes after a way out."""
    choices = (ast.IfExp, ast.BoolOp, ast.comprehension)
    for statement in function.body:
        if spans(statement, call.lineno):
            return not isinstance(statement, ast.Return | ast.Assign | ast.Expr) or has([statement], *choices)
        if has([statement], ast.Return, ast.Raise):
            break
    return True


@lru_cache(maxsize=32)
def _resized_in_own_loop(function: Block, methods: frozenset[str]) -> tuple[ast.For, str, ast.AST] | None:
    for loop in function.all(ast.For):
        match loop.iter:
            case ast.Name(name) | ast.Call(ast.Name("enumerate"), [ast.Name(name), *_]):
                inside = within(loop.body)
                if any(isinstance(node, EXITS) or node in function.stores.get(name, ()) for node in inside):
                    continue
                if found := [node for node in inside if resizes(node, name, methods)]:
                    return loop, name, found[0]
    return None


def _shows_skipping(function: Block, name: str, wanted: Value, got: Value) -> bool:
    """Whether too much is left in the loop's own list, or too little in a list that the loop fills."""
    wanted_length, got_length = length(wanted), length(got)
    if wanted_length is None or not got_length:
        return False
    if all(node.value is None or is_name(node.value, name) for node in function.all(ast.Return)):
        return got_length > wanted_length
    return got_length < wanted_length and not function.all(ast.While)


def _loops_of_one_round(function: Block) -> Iterator[tuple[ast.For | ast.While, ast.Return]]:
    """Each loop that always returns at once, with its last `return`, if the rest would make sense with that moved."""
    for loop in function.body:
        if not isinstance(loop, ast.For | ast.While) or not _always_returns(loop):
            continue
        inside = within(loop.body)
        *others, last = [node for node in inside if isinstance(node, ast.Return)]
        item = names_in(loop.target) if isinstance(loop, ast.For) else set()
        goes_somewhere = any(map(updated_name, inside)) or not all(alike(each, last) for each in others)
        if goes_somewhere and not item & names_in(last) and function.reads.keys() >= set(function.parameters):
            yield loop, last


def _always_returns(loop: ast.For | ast.While) -> bool:
    """Whether the first round must return. False if an inner loop returns: either might be the misplaced one."""
    inner = [node for node in within(loop.body) if isinstance(node, ast.For | ast.While)]
    if has(loop.body, ast.Continue, ast.Break) or any(has(each.body, ast.Return) for each in inner):
        return False
    return not can_finish(loop.body) and has(loop.body, ast.Return)


def _has_more_rounds(failure: FailedCase, function: Block, loop: ast.For | ast.While) -> bool:
    """An argument has several items for the loop, and no earlier `return` can have been the one."""
    if any(node.lineno < loop.lineno for node in function.all(ast.Return)):
        return False
    named = names_in(loop.iter if isinstance(loop, ast.For) else loop.test)
    if not named & set(function.parameters) and loop is function.body[-1]:
        named = set(function.parameters)  # It goes through something made from them, and must have had a round.
    arguments = [failure.argument(call, name) for call in failure.outcome.calls for name in named]
    return any(argument and (length(argument.before) or 0) > 1 for argument in arguments)


def _stalled(block: Block) -> Iterator[Note]:
    for loop in block.all(ast.While):
        if all(map(is_pure, within([loop.test]))) and (note := _why_stalled(block, loop)):
            yield note


def _why_stalled(block: Block, loop: ast.While) -> Note | None:
    file, watched = block.file, names_in(loop.test) - PURE_FUNCTIONS
    if not _can_progress(block, loop.body, watched):
        message = f"nothing in the loop changes its condition, {quote(loop.test)}, so once it starts it never ends."
        advice = "Change one of those variables inside the loop." if watched else "It needs a `break` or a `return`."
        return file.on_line("endless_loop", loop, f"{message} {advice}")
    for position, choice in enumerate(loop.body):
        if not isinstance(choice, ast.If):
            continue
        before, after = loop.body[:position], loop.body[position + 1 :]
        for branch, outcome in ((choice.orelse, "false"), (choice.body, "true")):
            skips = bool(branch) and isinstance(branch[-1], ast.Continue)
            path = [*before, choice.test, *branch, *([] if skips else after)]
            if not _can_progress(block, path, watched | names_in(choice.test) - PURE_FUNCTIONS):
                message = (
                    f"the loop gets stuck: when the test {file.on_place(choice)} is {outcome}, nothing changes, so "
                    "the same round repeats for ever. Every way through the loop must move it on."
                )
                return file.on_line("endless_loop", loop, message)
    return None


def _can_progress(block: Block, path: Sequence[ast.AST], watched: set[str]) -> bool:
    """Whether anything here might leave the loop, or change what its conditions read."""
    related = set(watched)
    for assignment in block.all(ast.Assign):
        if isinstance(assignment.value, ast.Name | ast.Subscript | ast.Attribute) and names_in(assignment) & watched:
            related |= names_in(assignment)
    for node in within(path):
        match node:
            case ast.Name(name, ast.Store() | ast.Del()) if name in watched:
                return True
            case ast.AugAssign(target) | ast.Subscript(target, _, ast.Store() | ast.Del()):
                if names_in(target) & related:
                    return True
            case ast.Call(ast.Attribute(ast.Name(name), method)) if method in ADDING and name not in related:
                pass
            case _ if isinstance(node, EXITS) or not is_pure(node):
                return True
    return False


def empty_range(failure: FailedCase) -> Note | None:
    """A `range` that is meant to count down has no step, or has one and its ends the wrong way round."""
    for block in failure.reached:
        for call in block.calls("range") if not block.owner("range") else ():
            known = Known(block, failure.passed(block))
            match [known.number(each) for each in call.args], call.args:
                case [int(start), int(stop)], [_, end] if start > stop + 1 and stop <= 1 and is_fixed(end):
                    advice = (
                        "`range` counts upwards unless it is given a step. To count down, add a third number, `-1`."
                    )
                case [int(start), int(stop), -1], [first, *_] if start < stop and is_fixed(first):
                    advice = "With a step of `-1` it counts down, so it must start at the bigger number."
                case _:
                    continue
            return block.file.on_line("empty_range", call, f"{quote(call)} has no numbers in it. {advice}")
    return None
