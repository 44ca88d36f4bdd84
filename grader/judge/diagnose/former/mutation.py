"""The former conditions of `diagnose/mutation.py`."""

import ast
from collections.abc import Iterator

from grader.judge.comparers import changed
from grader.judge.diagnose.code import Block, is_name
from grader.judge.diagnose.failure import FailedCase
from grader.judge.diagnose.sharing import Mutation, Share, changes
from grader.judge.show import show
from grader.model.observation import Argument, Call
from grader.model.results import Channel
from grader.model.spec import Contract
from grader.model.values import TABLES, Node, Value, is_a, type_name


def left_argument(failure: FailedCase) -> str | None:
    """An `in_place` argument is just as it was passed."""
    for function, call, name, argument, wanted in under_contract(failure, Contract.IN_PLACE):
        if not failure.same(argument.before, argument.after) or _is_right(failure, argument.after, wanted):
            continue
        if wanted is None and show(argument.after) not in failure.outcome.printed:
            continue
        noun = type_name(argument.before)
        cause = _why_left(function, name, noun)
        if call.result is not None and _is_right(failure, call.result, wanted):
            return "returned_new"
        return cause
    return None


def _is_right(failure: FailedCase, value: Value, wanted: Value) -> bool:
    """Whether it is what the argument should become, which a snippet says only by printing it."""
    return show(value) in (failure.expected.printed or "") if wanted is None else failure.same(wanted, value)


def changed_argument(failure: FailedCase) -> str | None:
    """An `unchanged` argument has changed."""
    for function, _, name, argument, _ in under_contract(failure, Contract.UNCHANGED):
        if changed(argument) and (not is_a(argument.before, *TABLES)):
            nested = isinstance(argument.before, Node) and any(isinstance(i, Node) for i in argument.before.items)
            possible = (Share.WHOLE, Share.PART) if nested else (Share.WHOLE,)
            found = [change for change in changes(function, name) if change.link.share in possible]
            return _why_changed(found[0]) if found else None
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


def _why_left(function: Block, name: str, noun: str) -> str | None:
    found = changes(function, name)
    if any(change.link.share is not Share.COPY for change in found):
        return None
    if function.assignments(name):
        return "rebound_parameter"
    if found and found[0].link.copy:
        return "changed_a_copy"
    for loop in function.all(ast.For):
        if is_name(loop.iter, name) and isinstance(loop.target, ast.Name) and (noun == "list"):
            item = loop.target.id
            if [each for each in function.stores[item] if loop.lineno < each.lineno <= (loop.end_lineno or 0)]:
                return "rebound_item"
    return None


def _why_changed(change: Mutation) -> str:
    link = change.link
    if link.copy:
        return "changed_through_copy"
    if link.alias:
        return "changed_through_alias"
    return "changed_argument"
