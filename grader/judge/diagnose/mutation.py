"""An argument that should have changed and didn't, or that changed and shouldn't have."""

import ast
from collections.abc import Iterator

from grader.judge.comparers import changed
from grader.judge.diagnose.code import Block, is_name, quote
from grader.judge.diagnose.failure import FailedCase
from grader.judge.diagnose.sharing import Mutation, Share, changes
from grader.judge.show import show
from grader.model.observation import Argument, Call
from grader.model.results import Channel, Note
from grader.model.spec import Contract
from grader.model.values import TABLES, Node, Value, is_a, type_name


def left_argument(failure: FailedCase) -> Note | None:
    """An `in_place` argument is just as it was passed."""
    for function, call, name, argument, wanted in under_contract(failure, Contract.IN_PLACE):
        if not failure.same(argument.before, argument.after) or _is_right(failure, argument.after, wanted):
            continue
        if wanted is None and show(argument.after) not in failure.outcome.printed:
            continue
        noun = type_name(argument.before)
        cause = _why_left(function, name, noun)
        if call.result is not None and _is_right(failure, call.result, wanted):
            return _returned_instead(function, name, noun, cause)
        return cause
    return None


def _is_right(failure: FailedCase, value: Value, wanted: Value) -> bool:
    """Whether it is what the argument should become, which a snippet says only by printing it."""
    return show(value) in (failure.expected.printed or "") if wanted is None else failure.same(wanted, value)


def changed_argument(failure: FailedCase) -> Note | None:
    """An `unchanged` argument has changed."""
    for function, _, name, argument, _ in under_contract(failure, Contract.UNCHANGED):
        if changed(argument) and not is_a(argument.before, *TABLES):
            nested = isinstance(argument.before, Node) and any(isinstance(i, Node) for i in argument.before.items)
            possible = (Share.WHOLE, Share.PART) if nested else (Share.WHOLE,)
            found = [change for change in changes(function, name) if change.link.share in possible]
            return _why_changed(found[0], name, type_name(argument.before)) if found else None
    return None


def under_contract(failure: FailedCase, contract: Contract) -> Iterator[tuple[Block, Call, str, Argument, Value]]:
    """Each argument with this contract, by the student's name for it, and what it should become if that is known."""
    function, parameters = failure.function, failure.expected.parameters
    if not function or not (failure.failed_on(Channel.ARGUMENT) or failure.failed_on(Channel.OUTPUT)):
        return
    own_names = dict(zip(parameters, function.parameters, strict=False))
    for number, call in enumerate(failure.outcome.calls):
        afters = dict(failure.expected.afters[number]) if number < len(failure.expected.afters) else {}
        for parameter, declared in failure.evidence.task.arguments:
            argument = failure.argument(call, own_names.get(parameter, ""))
            if declared is contract and argument:
                yield function, call, own_names[parameter], argument, afters.get(parameter)


def _returned_instead(function: Block, name: str, noun: str, cause: Note | None) -> Note:
    start = f"You returned the right {noun}, but this task asks you to change the {noun} that you were given."
    if cause:
        return Note("returned_new", f"{start} {cause.message}", cause.location)
    returns = function.all(ast.Return)
    if len(returns) != 1:
        return Note("returned_new", f"{start} {_how_to_change(name, noun)}")
    middle = f"{function.file.opening(returns[0])}, {quote(returns[0])} hands back a new one."
    return function.file.note("returned_new", returns[0], f"{start} {middle} {_how_to_change(name, noun)}")


def _why_left(function: Block, name: str, noun: str) -> Note | None:
    file, found = function.file, changes(function, name)
    if any(change.link.share is not Share.COPY for change in found):
        return None
    if rebindings := function.assignments(name):
        message = f"`{name} = …` only points the name at a new {noun}, and the caller's {noun} stays as it was."
        return file.on_line("rebound_parameter", rebindings[0], f"{message} {_how_to_change(name, noun)}")
    if found and (copy := found[0].link.copy):
        message = f"{quote(copy)} makes a copy, and you change only the copy. Change `{name}` itself."
        return file.on_line("changed_a_copy", copy, message)
    for loop in function.all(ast.For):
        if is_name(loop.iter, name) and isinstance(loop.target, ast.Name) and noun == "list":
            item = loop.target.id
            if stores := [
                each for each in function.stores[item] if loop.lineno < each.lineno <= (loop.end_lineno or 0)
            ]:
                message = f"giving `{item}` a new value doesn't change the list. Assign to `{name}[index]` instead."
                return file.on_line("rebound_item", stores[0], message)
    return None


def _how_to_change(name: str, noun: str) -> str:
    if noun == "list":
        return f"`{name}[:] = …`, `del` and methods such as `.pop()` change the list itself."
    if noun == "dict":
        return f"`{name}[key] = …`, `del` and `.update()` change the dict itself."
    if noun == "DataFrame":
        return f"`{name}[column] = …`, and methods that are given `inplace=True`, change the DataFrame itself."
    return f"Change `{name}` itself."


def _why_changed(change: Mutation, name: str, noun: str) -> Note:
    file, link, place = change.block.file, change.link, change.block.file.on_place(change.node)
    statement = change.block.statement_of(change.node)
    code = quote(change.node if hasattr(statement, "body") else statement)
    if link.copy:
        message = (
            f"{quote(link.copy)} copies only the outside: the items in the copy are still the caller's own. "
            f"So {code} {place} changes them. Copy the items too, as `copy.deepcopy({name})` does."
        )
        return file.on_line("changed_through_copy", link.copy, message)
    shallow_will_do = link.share is Share.WHOLE and noun in ("list", "dict", "set")
    copying = f"`{name}.copy()`" if shallow_will_do else f"`copy.deepcopy({name})`"
    if link.alias:
        message = f"{quote(link.alias)} makes no copy, only a second name for the same {noun}."
        return file.on_line(
            "changed_through_alias", link.alias, f"{message} So {code} {place} changes it. Use {copying}."
        )
    message = f"{code} changes the {noun} that the caller gave you. Work on a copy, such as {copying}."
    return file.on_line("changed_argument", change.node, message)
