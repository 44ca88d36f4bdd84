"""The former conditions of `diagnose/loops.py`."""

import ast
from collections.abc import Iterator, Sequence
from functools import lru_cache

from grader.judge.diagnose.code import Block, is_name, names_in, spans, within
from grader.judge.diagnose.effects import ADDING, REMOVING, can_finish, has, resizes
from grader.judge.diagnose.failure import FailedCase, length
from grader.model.spec import CaseKind
from grader.model.values import Value

_PURE_FUNCTIONS = frozenset({"len", "abs", "min", "max", "sum", "int", "float", "str", "range", "sorted", "print"})
_PURE_METHODS = frozenset(dir(str)) | {"keys", "values", "items", "get", "copy"}
_EXITS = (ast.Break, ast.Return, ast.Raise, ast.Yield, ast.YieldFrom)


def removed_while_iterating(failure: FailedCase) -> str | None:
    """Points at a loop that removes from its own list, if the result's length shows that items were skipped."""
    function = failure.function
    if not function or not (found := _resized_in_own_loop(function, REMOVING)):
        return None
    _loop, name, _removal = found
    arguments = [each for call in failure.outcome.calls if (each := failure.argument(call, name))]
    is_argument = bool(arguments) and name not in function.stores
    if is_argument and (not any(0 < (length(each.after) or 0) < (length(each.before) or 0) for each in arguments)):
        return None
    if not any((_shows_skipping(function, name, wanted, got) for wanted, got in _wrong_lists(failure))):
        return None
    return "removed_while_iterating"


def grew_while_iterating(failure: FailedCase) -> str | None:
    function = failure.function
    if not function or function.all(ast.While) or (not _resized_in_own_loop(function, ADDING)):
        return None
    return "endless_loop"


def loop_that_stalls(failure: FailedCase) -> str | None:
    """Says why a `while` loop never ends, if there is only one to suspect."""
    start = failure.main.top if failure.evidence.case.kind is CaseKind.PROGRAM else failure.function
    return _stalled(start) if start else None


def returned_too_early(failure: FailedCase) -> str | None:
    function = failure.function
    if not function or not failure.wrong_result:
        return None
    for loop in function.body:
        if isinstance(loop, ast.For) and _always_returns(loop) and _has_more_rounds(failure, function, loop):
            return "returned_too_early"
    return None


def endless_recursion(failure: FailedCase) -> str | None:
    error = failure.outcome.error
    if not error or error.types[0] != "RecursionError" or (not error.traceback):
        return None
    frame = max(error.traceback, key=lambda frame: frame.repeats)
    file, line = failure.file(frame.location.file), frame.location.line
    if not file or not (calls := [c for c in file.block_at(line).calls(frame.function) if c.lineno == line]):
        return None
    function, call = file.block_at(line), calls[0]
    if not _can_avoid(function, call):
        return "no_base_case"
    return "endless_recursion"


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
                if any(isinstance(node, _EXITS) or node in function.stores.get(name, ()) for node in inside):
                    continue
                if found := [node for node in inside if resizes(node, name, methods)]:
                    return loop, name, found[0]
    return None


def _wrong_lists(failure: FailedCase) -> Iterator[tuple[Value, Value]]:
    if failure.wrong_result:
        yield failure.expected.value, failure.outcome.value
    for call, afters in zip(failure.outcome.calls, failure.expected.afters, strict=False):
        passed = {argument.key: argument.after for argument in call.arguments}
        for name, wanted in afters:
            yield wanted, passed.get(failure.expected.parameters.index(name), passed.get(name))


def _shows_skipping(function: Block, name: str, wanted: Value, got: Value) -> bool:
    """Whether too much is left in the loop's own list, or too little in a list that the loop fills."""
    wanted_length, got_length = length(wanted), length(got)
    if wanted_length is None or not got_length:
        return False
    if all(node.value is None or is_name(node.value, name) for node in function.all(ast.Return)):
        return got_length > wanted_length
    return got_length < wanted_length and (not function.all(ast.While))


def _always_returns(loop: ast.For) -> bool:
    """Whether the first round must return. False if an inner loop returns: either might be the misplaced one."""
    inner = [node for node in within(loop.body) if isinstance(node, ast.For | ast.While)]
    if has(loop.body, ast.Continue, ast.Break) or any(has(each.body, ast.Return) for each in inner):
        return False
    return not can_finish(loop.body) and has(loop.body, ast.Return)


def _has_more_rounds(failure: FailedCase, function: Block, loop: ast.For) -> bool:
    """The loop is over an argument of several items, and no earlier `return` can have been the one."""
    if any(node.lineno < loop.lineno for node in function.all(ast.Return)):
        return False
    arguments = [failure.argument(call, name) for call in failure.outcome.calls for name in names_in(loop.iter)]
    return any(argument and (length(argument.before) or 0) > 1 for argument in arguments)


@lru_cache(maxsize=32)
def _stalled(start: Block) -> str | None:
    blocks = [start]
    for block in blocks:
        called = (start.file.function(call.func.id) for call in block.all(ast.Call) if isinstance(call.func, ast.Name))
        blocks += [helper for helper in dict.fromkeys(called) if helper and helper not in blocks][: 20 - len(blocks)]
    loops = [(block, loop) for block in blocks for loop in block.all(ast.While)]
    if len(loops) != 1 or not all(map(_is_pure, within([loops[0][1].test]))):
        return None
    return _why_stalled(*loops[0])


def _why_stalled(block: Block, loop: ast.While) -> str | None:
    watched = names_in(loop.test) - _PURE_FUNCTIONS
    if not _can_progress(block, loop.body, watched):
        return "endless_loop"
    for position, choice in enumerate(loop.body):
        if not isinstance(choice, ast.If):
            continue
        before, after = loop.body[:position], loop.body[position + 1 :]
        for branch, _outcome in ((choice.orelse, "false"), (choice.body, "true")):
            skips = bool(branch) and isinstance(branch[-1], ast.Continue)
            path = [*before, choice.test, *branch, *([] if skips else after)]
            if not _can_progress(block, path, watched | names_in(choice.test) - _PURE_FUNCTIONS):
                return "endless_loop"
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
            case _ if isinstance(node, _EXITS) or not _is_pure(node):
                return True
    return False


def _is_pure(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name(name)):
            return name in _PURE_FUNCTIONS
        case ast.Call(ast.Attribute(_, method)):
            return method in _PURE_METHODS
        case ast.Call() | ast.NamedExpr() | ast.Attribute(ctx=ast.Store()) | ast.Try():
            return False
    return True
