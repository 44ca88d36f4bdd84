"""A result that was printed, forgotten, or lost to a method that gives None."""

import ast
import builtins
from collections.abc import Iterator
from dataclasses import replace

from grader.judge.diagnose.classes import classes_of
from grader.judge.diagnose.code import Block, end_of, is_call, names_in, quote, within
from grader.judge.diagnose.effects import call_giving_none, can_finish, changed_object, does_nothing, gives_nothing, has
from grader.judge.diagnose.failure import FailedCase, length
from grader.judge.diagnose.known import Known, is_value
from grader.judge.show import show
from grader.model.results import Channel, Note
from grader.model.values import Node, Value

_NEVER_NONE = frozenset(dir(builtins)) - {"print", "next", "getattr", "eval", "exec"}
_METHODS_NEVER_NONE = frozenset(dir(str)) | {"copy", "pop", "keys", "values", "items"}


def unwritten(failure: FailedCase) -> Note | None:
    return _unwritten(failure.function)


def unwritten_part(failure: FailedCase) -> Note | None:
    """The case itself uses a method, property or other function that does nothing."""
    owners = classes_of(failure.main)
    uses = [node for node in within(failure.test) if isinstance(node, ast.Name | ast.Attribute)]
    for use in sorted(uses, key=end_of):
        if isinstance(use, ast.Attribute):
            # Where several classes have it, an empty one may be there to be overridden.
            found = [each.getters.get(use.attr) or each.methods.get(use.attr) for each in owners.values()]
        elif use.id in owners:
            found = [start] if (start := owners[use.id].methods.get("__init__")) and start.parameters[1:] else []
        else:
            found = [failure.main.function(use.id)]
        parts = [each for each in found if each]
        if len(parts) == 1 and (note := _unwritten(parts[0])):
            return note
    return None


def _unwritten(function: Block | None) -> Note | None:
    if function and all(map(does_nothing, function.body)):
        message = f"`{function.name}` doesn't do anything yet. Write its code there, indented under the `def`."
        return function.file.on_line("unwritten", function.node, message)
    return None


def printed_not_returned(failure: FailedCase) -> Note | None:
    function = failure.function
    if not function or not (prints := function.calls("print")) or not _printed_the_answer(failure):
        return None
    if _is_blank(failure.expected.value) and failure.wrong_result and not _ends_by_printing_its_own(function, prints):
        return None
    # Beside a real `return`, a print that isn't the last thing done is only there for debugging.
    returns_values = any(node.value and node.value not in prints for node in function.all(ast.Return))
    if returns_values and not any(getattr(last, "value", None) in prints for last in _last_statements(function.body)):
        return None
    return _only_prints(function, prints)


def _is_blank(value: Value) -> bool:
    """Whether it is what a variable holds before any work is done, and so may be printed by chance."""
    return not value.items if isinstance(value, Node) else not value


def _ends_by_printing_its_own(function: Block, prints: list[ast.Call]) -> bool:
    """Whether its last act is to print something other than an argument, and it prints nowhere else."""
    last = [getattr(each, "value", None) for each in _last_statements(function.body)]
    shown = (each for call in prints for each in call.args)
    return all(call in last for call in prints) and not any(getattr(n, "id", "") in function.parameters for n in shown)


def helper_gave_none(failure: FailedCase) -> Note | None:
    """The result of one of the student's own functions is used, and it has none."""
    raised, error = failure.raised, failure.outcome.error
    if error and not (raised and "NoneType" in error.message):
        return None
    for block in [raised.block] if raised else failure.reached:
        for call, helper in block.found(_helpers_used):
            if not _none_matters(failure, block, call):
                continue
            if is_call(block.parents[call], "print") and gives_nothing(helper) and _only_none_is_extra(failure):
                message = f"`{helper.name}` gives nothing back, so printing its result shows None."
                return block.file.on_line("printed_none", call, f"{message} Call it with no `print` round it.")
            bare = [each for each in helper.all(ast.Return) if does_nothing(each)]
            note: Note | None
            if gives_nothing(helper) and not bare:
                note = _unwritten(helper) or _missing_return(helper)
            elif helper is block and raised and len(bare) + can_finish(helper.body) == 1:
                note = _none_in_return(helper, bare[0]) if bare else _missing_return(helper)
            else:
                note = _unwritten(helper)
            if note:
                start = f"{block.file.opening(call)}, you use what `{helper.name}` gives back."
                return replace(note, message=f"{start} {note.message}")
    return None


def _only_none_is_extra(failure: FailedCase) -> bool:
    words = [word for word in failure.outcome.printed.split() if word != "None"]
    return bool(words) and words == (failure.expected.printed or "").split()


def _helpers_used(block: Block) -> Iterator[tuple[ast.Call, Block]]:
    for call in block.all(ast.Call):
        helper = block.file.function(call.func.id) if isinstance(call.func, ast.Name) else None
        if helper and block.owner(helper.name) is block.file.top and not isinstance(block.parents[call], ast.Expr):
            yield call, helper


def _none_matters(failure: FailedCase, block: Block, call: ast.Call) -> bool:
    parent, lines = block.parents[call], {call.lineno}
    if isinstance(parent, ast.Assign):
        lines = {use.lineno for name in names_in(parent.targets[0]) for use in block.reads.get(name, ())}
        lines |= {call.lineno} if isinstance(parent.targets[0], ast.Tuple) else set()
    if failure.raised:
        return failure.raised.line in lines
    if _none_was_used(failure) or failure.got_text.count("None") > failure.wanted_text.count("None"):
        return bool(lines)
    return isinstance(parent, ast.If | ast.While | ast.Compare | ast.BoolOp | ast.UnaryOp)


def wrong_for_empty(failure: FailedCase) -> Note | None:
    """The function starts by testing for an empty argument, which this is, and the answer that it gives is wrong."""
    function = failure.function
    if not function or not failure.wrong_result:
        return None
    passed = failure.passed(function)
    for statement in function.body:
        match statement:
            case ast.If(test, [ast.Return(value) as answer]) if name := _found_empty(test, passed):
                if value is None or is_value(value, failure.outcome.value):
                    message = f"you deal with an empty `{name}`, but {quote(answer)} is not the answer for it."
                    if value is None:
                        message = f"a bare `return` gives None. Put the answer for an empty `{name}` after it."
                    return function.file.on_line("wrong_for_empty", answer, message)
        if not does_nothing(statement):
            break
    return None


def _found_empty(test: ast.expr, passed: dict[str, Value]) -> str:
    """The argument that makes this test true by being empty; or nothing."""
    match test:
        case ast.BoolOp(ast.Or(), parts):
            return next(filter(None, (_found_empty(part, passed) for part in parts)), "")
        case ast.Compare(ast.Name(name), [ast.Eq()], [value]) if name in passed and is_value(value, passed[name]):
            return name * (length(passed[name]) == 0)
        case ast.UnaryOp(ast.Not(), ast.Name(name)) | ast.Compare(
            ast.Call(ast.Name("len"), [ast.Name(name)]), [ast.Eq()], [ast.Constant(0)]
        ):
            return name * (length(passed.get(name)) == 0)
    return ""


def method_returned_none(failure: FailedCase) -> Note | None:
    """A method with no `return` gave None where the case wanted a value."""
    classes = [node for node in failure.main.definitions.values() if isinstance(node, ast.ClassDef)]
    methods = [node for each in classes for node in each.body if isinstance(node, ast.FunctionDef)]
    for name, wanted in _methods_that_gave_none(failure):
        named = [node for node in methods if node.name == name]
        if len(named) != 1 or named[0].decorator_list or has(named[0].body, ast.Return):
            continue
        method = failure.main.block(named[0])
        if (prints := method.calls("print")) and _text(wanted) in failure.outcome.printed.splitlines():
            return _only_prints(method, prints)
        return _unwritten(method) or _missing_return(method)
    return None


def _methods_that_gave_none(failure: FailedCase) -> Iterator[tuple[str, Value]]:
    """Each method that gave None at the end of the case, with what it should have given."""
    if not failure.failed_on(Channel.VALUE) or not failure.test or not isinstance(last := failure.test[-1], ast.Expr):
        return
    wanted, got = failure.expected.value, failure.outcome.value
    results = [(last.value, wanted, got)]
    if isinstance(last.value, ast.Tuple) and isinstance(wanted, Node) and isinstance(got, Node):
        results = list(zip(last.value.elts, wanted.items, got.items, strict=False))
    for call, answer, result in results:
        match call:
            case ast.Call(ast.Attribute(_, method)) if result is None and answer is not None:
                yield method, answer


def _only_prints(function: Block, prints: list[ast.Call]) -> Note:
    advice = "Printing only shows a value. Use `return` to hand it back to the code that called the function."
    if len(prints) > 1:
        message = f"`{function.name}` prints the right answer but doesn't return it. {advice}"
        return function.file.note("printed_not_returned", function.node, message)
    message = f"you print the right answer but don't return it. {advice}"
    return function.file.on_line("printed_not_returned", prints[0], message)


def returned_not_printed(failure: FailedCase) -> Note | None:
    function, wanted = failure.function, (failure.expected.printed or "").strip()
    results = (_text(call.result) for call in failure.outcome.calls if call.result is not None)
    if not function or not wanted or failure.outcome.printed.strip() or "\n".join(results).strip() != wanted:
        return None
    returns = function.all(ast.Return)
    message = "You return the right text, but this task asks you to print it. Use `print(…)` in place of `return`"
    where = f" {function.file.on_place(returns[0])}" if len(returns) == 1 else ""
    return function.file.note("returned_not_printed", returns[0] if where else function.node, f"{message}{where}.")


def returned_none(failure: FailedCase) -> Note | None:
    """Points at why the function gave None, if its source has just one way to do so."""
    function = failure.function
    if not function or not _none_was_used(failure):
        return None
    suspects = [node for node in function.all(ast.Return) if _may_be_none(node.value, function)]
    if can_finish(function.body):
        return None if function.all(ast.Return) else _missing_return(function)
    return _none_in_return(function, suspects[0]) if len(suspects) == 1 else None


def missed_every_return(failure: FailedCase) -> Note | None:
    """The function gave None, which none of its `return`s can."""
    function = failure.function
    if not function or not _none_was_used(failure) or not can_finish(function.body):
        return None
    if any(_may_be_none(node.value, function) for node in function.all(ast.Return)):
        return None
    return _missing_return(function, failure.passed(function))


def _text(value: Value) -> str:
    return value if isinstance(value, str) else show(value)


def _none_was_used(failure: FailedCase) -> bool:
    """The function gave None where the case wanted a value, whether to compare it or to print it."""
    if failure.wrong_result:
        return failure.outcome.value is None and failure.expected.value is not None
    if not failure.failed_on(Channel.OUTPUT) or "None" in (failure.expected.printed or "").split():
        return False
    printed_results = [
        argument
        for statement in failure.test
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
        for argument in statement.value.args
        if is_call(argument, failure.evidence.task.function)
    ]
    gave_none = any(call.result is None for call in failure.outcome.calls)
    return bool(printed_results) and gave_none and "None" in failure.outcome.printed.split()


def _printed_the_answer(failure: FailedCase) -> bool:
    if not _none_was_used(failure):
        return False
    printed = failure.outcome.printed.strip()
    if not failure.wrong_result:
        return [word for word in printed.split() if word != "None"] == (failure.expected.printed or "").split()
    answer = _text(failure.expected.value).strip()
    return bool(answer) and (printed == answer or printed.endswith((f"\n{answer}", f": {answer}", f" is {answer}")))


def _may_be_none(value: ast.expr | None, function: Block, seen: frozenset[str] = frozenset()) -> bool:
    match value:
        case None | ast.Constant(None) | ast.Attribute() | ast.Await():
            return True
        case ast.BoolOp(_, parts):
            return any(_may_be_none(part, function, seen) for part in parts)
        case ast.IfExp(_, first, second):
            return _may_be_none(first, function, seen) or _may_be_none(second, function, seen)
        case ast.Call(ast.Name(name)):
            return name != function.name and (name not in _NEVER_NONE or name in function.file.definitions)
        case ast.Call(ast.Attribute(_, method)):
            return method not in _METHODS_NEVER_NONE
        case ast.Name(name) if name not in seen:
            values = [assignment.value for assignment in function.assignments(name)]
            too_tangled = len(seen) > 3 or len(values) > 10
            return too_tangled or any(_may_be_none(each, function, seen | {name}) for each in values)
    return False


def _missing_return(function: Block, passed: dict[str, Value] | None = None) -> Note:
    file, name = function.file, function.name
    for statement in _last_statements(function.body):
        if isinstance(statement, ast.Expr) and _gives_a_result(function, statement.value):
            message = f"the result of {quote(statement)} is thrown away. Put `return` in front of the call."
            return file.on_line("missing_return", statement, message)
    body = _working(function.body)
    match body:
        case [*_, ast.For(body=[*_, ast.Return() as inside]) | ast.While(body=[*_, ast.Return() as inside])]:
            message = (
                f"the `return` is inside the loop, and on this input the loop never gets to it, so `{name}` gives "
                f"None. To return after the loop, line it up with {file.place(body[-1])}."
            )
            return file.on_line("missing_return", inside, message)
    if not function.all(ast.Return):
        last = function.body[-1].end_lineno or 0
        message = (
            f"`{name}` has no `return`, so it gives None. Return the answer when it ends, after {file.place(last)}."
        )
        return file.note("missing_return", last, message)
    place, what = body[-1], f"`{name}` gets to its end"
    advice = "Should a condition have come out the other way, or does this input need a `return` of its own?"
    match _ways_to_the_end(body):
        case [ast.For(orelse=[]) as place] if empty := _empty_for(function, place, passed or {}):
            what = f"`{empty}` is empty, so the loop {file.on_place(place)} has nothing to go through. It ends"
            advice = f"What should the answer be for an empty `{empty}`?"
        case [ast.For(orelse=[]) | ast.While(orelse=[]) as place]:
            what = f"the loop {file.on_place(place)} ends"
        case [ast.If() as place]:
            what = f"the test {file.on_place(place)} is false, and the function ends"
    message = f"On this input {what} without reaching a `return`, so `{name}` gives None. {advice}"
    return file.note("missing_return", place, message)


def _working(body: list[ast.stmt]) -> list[ast.stmt]:
    """Without any `pass` or stray docstring, unless that is all there is."""
    return [each for each in body if isinstance(each, ast.Return) or not does_nothing(each)] or body


def _ways_to_the_end(body: list[ast.stmt]) -> list[ast.stmt]:
    """The statements that can be the last to run, with no `return`. An `if` stands for its test being false."""
    if not can_finish(body):
        return []
    last = _working(body)[-1]
    if isinstance(last, ast.If):
        return _ways_to_the_end(last.body) + (_ways_to_the_end(last.orelse) if last.orelse else [last])
    return [last]


def _empty_for(function: Block, loop: ast.For, passed: dict[str, Value]) -> str:
    """The empty argument that leaves this loop with no rounds; or nothing."""
    empty = [name for name in sorted(names_in(loop.iter)) if length(passed.get(name)) == 0]
    if not empty or function.calls(function.name) or any(map(changed_object, function.nodes)):
        return ""
    match loop.iter:
        case ast.Name() | ast.Call(ast.Name("enumerate" | "reversed" | "sorted"), [ast.Name()]):
            return empty[0]
        case ast.Call(ast.Name("range"), [_] | [_, _] as ends):
            *_, start, stop = 0, *map(Known(function, passed).number, ends)
            return empty[0] if start is not None and stop is not None and stop <= start else ""
    return ""


def _gives_a_result(function: Block, call: ast.expr) -> bool:
    """Whether it calls the function itself, or another of the student's that returns a value."""
    name = call.func.id if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) else ""
    inner = [function.file.block(each) for each in function.all(ast.FunctionDef) if each.name == name]
    helper = inner[-1] if inner else function.file.function(name)
    return helper is function or (helper is not None and not all(map(does_nothing, helper.all(ast.Return))))


def _last_statements(body: list[ast.stmt]) -> list[ast.stmt]:
    match body:
        case [*_, ast.If(_, first, second)]:
            return _last_statements(first) + _last_statements(second)
    return body[-1:]


def _none_in_return(function: Block, statement: ast.Return) -> Note | None:
    if does_nothing(statement):
        message = f"{quote(statement)} ends the function and gives None. Put the answer after `return`."
        return function.file.on_line("missing_return", statement, message)
    if isinstance(statement.value, ast.Name):
        return assigned_none(function, statement.value.id)
    return _gives_none(function, statement, statement.value)


def assigned_none(block: Block, name: str) -> Note | None:
    """The variable holds None, and one line such as `a = a.sort()` is the only reason that it can."""
    suspects = [each for each in block.assignments(name) if _may_be_none(each.value, block, frozenset({name}))]
    return _gives_none(block, suspects[0], suspects[0].value) if len(suspects) == 1 else None


def _gives_none(block: Block, statement: ast.stmt, value: ast.expr | None) -> Note | None:
    if not (call := call_giving_none(value)):
        return None
    does = "only shows its values" if call == "print()" else "changes the object itself"
    verb = "returns" if isinstance(statement, ast.Return) else "stores"
    message = f"{quote(statement)} {verb} None, because `{call}` {does} and gives nothing back."
    return block.file.on_line("none_from_method", statement, f"{message} Call it on a line of its own.")
