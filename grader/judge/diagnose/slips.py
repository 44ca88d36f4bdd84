"""A line that works something out, or makes an exception, and then drops it; and `=+` for `+=`."""

import ast
from collections.abc import Iterator

from grader.formats.tokens import TokenKind
from grader.judge.diagnose.code import Block, names_in, quote, start_of
from grader.judge.diagnose.effects import (
    CHANGING,
    GIVING_NONE,
    can_finish,
    changed_object,
    does_nothing,
    gives_nothing,
    has,
    is_fixed,
    is_pure,
)
from grader.judge.diagnose.failure import FailedCase, length
from grader.model.observation import Ending
from grader.model.results import Note
from grader.model.values import Value, type_name

_TIDYING = frozenset({"upper", "lower", "strip", "lstrip", "rstrip", "title", "capitalize"})
_NEW_STRING = _TIDYING | {"replace", "split"}
_NEW_VALUE = frozenset({"sorted", "reversed", "int", "float", "str", "round", "abs", "list"})


def line_without_effect(failure: FailedCase) -> Note | None:
    # Such a line is seldom why an empty or zero input goes wrong.
    if any(0 in (each.before, length(each.before)) for call in failure.outcome.calls for each in call.arguments):
        return None
    for block in failure.reached:
        for value, note in block.found(_idle_lines):
            if not _is_tidy_already(value, failure.passed(block)):
                return note
    return None


def reversed_sign(failure: FailedCase) -> Note | None:
    """`total =+ n`, in a run that went wrong, that never left the loop around it, or that stopped at that line."""
    for block in failure.reached:
        for statement, note in block.found(_reversed_signs):
            if failure.outcome.error:
                if failure.raised and failure.raised.line == statement.lineno:
                    return note
            elif failure.outcome.ending is Ending.RETURNED or isinstance(block.loop_of(statement), ast.While):
                return note
    return None


def changer_not_called(failure: FailedCase) -> Note | None:
    """`return a.sort`, where adding brackets alone would give None."""
    raised, kind = failure.raised, "builtin_function_or_method"
    is_result = failure.wrong_result and type_name(failure.outcome.value) == kind
    block = raised.block if raised and f"'{kind}'" in raised.error.message else failure.function if is_result else None
    if not block:
        return None
    users = raised.nodes(ast.stmt) if raised else block.all(ast.Return)
    used = {name for each in users for name in names_in(each)}
    for statement in block.all(ast.stmt):
        match statement:
            case ast.Return(ast.Attribute(subject, method)) if method in GIVING_NONE and not raised:
                start = f"you return the method `.{method}` itself. Return {quote(subject)}."
            case ast.Assign([ast.Name(name)], ast.Attribute(subject, method)) if method in GIVING_NONE and name in used:
                if block.calls(name):
                    continue
                start = f"you store the method `.{method}` itself in `{name}`, not {quote(subject)}."
            case _:
                continue
        advice = f"If you need `.{method}(…)`, call it on a line of its own, because it gives nothing back."
        return block.file.on_line("not_called", statement, f"{start} {advice}")
    return None


def exception_not_raised(failure: FailedCase) -> Note | None:
    wanted = failure.expected.raises
    if not wanted:
        return None
    for node in ast.walk((failure.function or failure.main.top).node):
        match node:
            case ast.Expr(ast.Call(ast.Name(name))) | ast.Return(ast.Call(ast.Name(name)) | ast.Name(name)):
                if name == wanted:
                    message = f"{quote(node)} doesn't raise anything. Write `raise {wanted}(…)`."
                    return failure.main.on_line("not_raised", node, message)
    return None


def _reversed_signs(block: Block) -> Iterator[tuple[ast.Assign, Note]]:
    for statement in block.all(ast.Assign):
        first, target = statement.value, statement.targets[-1]
        while isinstance(first, ast.BinOp):
            first = first.left
        if not isinstance(first, ast.UnaryOp) or not isinstance(first.op, ast.UAdd | ast.USub):
            continue
        sign = "+" if isinstance(first.op, ast.UAdd) else "-"
        is_new = isinstance(target, ast.Name) and target.id not in {*block.parameters, *block.declared}
        if is_new and not any(start_of(each) < start_of(target) for each in block.stores[getattr(target, "id", "")]):
            continue
        others = (each.value for each in block.all(ast.Assign) if names_in(each.targets[-1]) == names_in(target))
        if sign == "+" and is_fixed(first) and any(isinstance(getattr(n, "op", None), ast.USub) for n in others):
            continue  # `step=+1` beside `step=-1` is as meant.
        if statement.lineno in block.file.top.found(_lines_with_reversed_signs):
            does = "add to" if sign == "+" else "take away from"
            message = f"`={sign}` only stores a new value in {quote(target)}. To {does} it, write `{sign}=`."
            yield statement, block.file.on_line("reversed_sign", statement, message)


def _lines_with_reversed_signs(top: Block) -> Iterator[int]:
    """The tree has no spaces, and they are what tells `x =- 1` and `x =-n` from `x =-1` and `x = -n`."""
    tokens = top.file.tokens
    for before, equals, sign, after in zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False):
        is_apart = sign.end < after.start or (before.end < equals.start and after.kind is not TokenKind.NUMBER)
        if equals.text == "=" and equals.end == sign.start and (sign.text == "+" or (sign.text == "-" and is_apart)):
            yield equals.line


def _idle_lines(block: Block) -> Iterator[tuple[ast.expr, Note]]:
    if block.all(ast.Try):
        return  # There, a bare expression may be a test of whether it raises.
    for statement in block.all(ast.Expr):
        if (advice := _advice(statement.value, block)) and not _is_only_filler(statement, block):
            message = f"{quote(statement)} changes nothing. {advice}"
            yield statement.value, block.file.on_line("no_effect", statement, message)


def _is_tidy_already(call: ast.expr, passed: dict[str, Value]) -> bool:
    """Whether it is such as `text.strip()`, and this case's text would be the same after it."""
    match call:
        case ast.Call(ast.Attribute(ast.Name(name), method), []) if method in _TIDYING:
            return isinstance(text := passed.get(name), str) and getattr(text, method)() == text
    return False


def _is_for_its_result(helper: Block, caller: Block) -> bool:
    """Not so one that starts the work, and whose `return` may be only a way to stop or a sign of success."""
    takes_values = bool(helper.parameters) and helper.name != "main"
    if takes_values and caller.name:
        return True
    returns = helper.all(ast.Return)
    if can_finish(helper.body) or any(map(does_nothing, returns)):
        return False
    return takes_values or not all(is_fixed(each.value) for each in returns)


def _only_returns(helper: Block | None, caller: Block) -> bool:
    """Whether all that comes of calling it is its result."""
    if not helper or gives_nothing(helper) or helper.declared or has(helper.body, ast.Raise, ast.Assert):
        return False
    if not _is_for_its_result(helper, caller):
        return False
    if any(names_in(each.target) & set(helper.parameters) for each in helper.all(ast.AugAssign)):
        return False
    return all(is_pure(node) and not changed_object(node) for node in helper.nodes) and not helper.calls("print")


def _advice(value: ast.expr, function: Block) -> str:
    match value:
        case ast.Compare(ast.Name() | ast.Subscript() | ast.Attribute(), [ast.Eq()]):
            return "`==` only compares. To store a value, use one `=`."
        case ast.Attribute(_, method) if method in CHANGING:
            return f"A method runs only when it is called, with brackets: `.{method}(…)`."
        case ast.Call(ast.Name(name)) if _only_returns(function.file.function(name), function):
            return f"`{name}` only gives back a result, and that is dropped. Store it with `=`, print it or return it."
        case ast.Call(ast.Name(name), [ast.Name(), *_]) if name in _NEW_VALUE and not function.owner(name):
            return f"`{name}` gives a new value and leaves the old one as it was. Store its result with `=`."
        case ast.Call(ast.Attribute(subject, method)) if method in _NEW_STRING and not _is_own(
            function, subject, method
        ):
            return f"`.{method}()` gives a new value and leaves the string as it was. Store its result with `=`."
        case ast.BinOp() if not any(isinstance(node, ast.Call) for node in ast.walk(value)):
            return "It works out a value and then drops it. Store the value with `=`, or return it."
    return ""


def _is_only_filler(statement: ast.Expr, function: Block) -> bool:
    """Whether it stands for `pass`, as a beginner's `count == count` or `count + 0` does."""
    match statement.value:
        case ast.Compare(left, _, [right]):
            return ast.dump(left) == ast.dump(right)
        case ast.BinOp(_, _, ast.Constant(0)):
            return True
    return not names_in(statement) & function.bound


def _is_own(function: Block, subject: ast.expr, method: str) -> bool:
    """Whether it may be no string's method: one of the student's, or a library's such as `os.replace`."""
    top = function.file.top
    classes = (node for node in top.body if isinstance(node, ast.ClassDef))
    imported = {(alias.asname or alias.name) for alias in top.all(ast.alias)}
    return bool(names_in(subject) & imported) or any(method in function.file.block(each).bound for each in classes)
