"""Code that can never run: below a way out, or under a condition that is never met."""

import ast
from collections.abc import Iterator
from itertools import islice
from typing import TypeGuard

from grader.judge.diagnose.code import Block, alike, is_call, line_of, names_in, quote, within
from grader.judge.diagnose.effects import can_finish, does_nothing, is_fixed, is_pure, updated_name
from grader.judge.diagnose.failure import FailedCase
from grader.judge.diagnose.known import is_value
from grader.model.observation import Ending
from grader.model.results import Channel, Note

_MOST_TESTS = 30
_LEAVES = {ast.Return: "the function", ast.Raise: "the function", ast.Break: "the loop", ast.Continue: "the round"}


def below_a_way_out(failure: FailedCase) -> Note | None:
    """Work stands below a `return`, `raise`, `break` or `continue`, and the failure is the lack of it."""
    for block in failure.reached:
        for way_out, dead in block.found(_cut_off):
            if _is_missed(failure, block, way_out, dead):
                file, ends = block.file, _LEAVES.get(type(way_out))
                why = f"{quote(way_out)} ends {ends}" if ends else "every way through this ends the function"
                leftover = ends and way_out in block.body[:2] and _is_placeholder(block, way_out)
                advice = (
                    "If it is left over from the starter, remove it."
                    if leftover
                    else "Check the order and indentation."
                )
                message = f"{why}, so {file.place(dead[0])} below it never runs. {advice}"
                return file.on_line("unreachable_code", way_out, message)
    return None


def branch_never_taken(failure: FailedCase) -> Note | None:
    """A branch is shut off by a fixed condition or by an earlier test, and it holds what the case wanted."""
    for dead, note in failure.found(_dead_branches):
        if _holds_the_answer(failure, dead):
            return note
    return None


def _cut_off(block: Block) -> Iterator[tuple[ast.stmt, list[ast.stmt]]]:
    for suite in block.suites:
        for at, statement in enumerate(suite[:-1]):
            if type(statement) in _LEAVES or not can_finish(
                statement.body if _is_always_taken(statement) else [statement]
            ):
                if dead := [each for each in suite[at + 1 :] if _is_work(block, each)]:
                    yield statement, dead
                break


def _is_always_taken(statement: ast.stmt) -> TypeGuard[ast.If]:
    return isinstance(statement, ast.If) and isinstance(statement.test, ast.Constant) and bool(statement.test.value)


def _is_work(block: Block, statement: ast.stmt) -> bool:
    """Not filler, a definition or the student's own test of the function."""
    if does_nothing(statement) or isinstance(statement, ast.Break | ast.Continue | ast.FunctionDef):
        return False
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Call) and block.name not in names_in(statement)
    return True


def _is_placeholder(block: Block, statement: ast.stmt) -> bool:
    match statement:
        case ast.Return(ast.Name(name)):
            updates = (node for node in block.nodes if updated_name(node) == name and line_of(node) < statement.lineno)
            earlier = (block.statement_of(node) for node in updates)
            return all(isinstance(each, ast.Assign) and is_fixed(each.value) and each in block.body for each in earlier)
        case ast.If(_, [*_, last]) if _is_always_taken(statement):
            return _is_placeholder(block, last)
        case ast.Return(value):
            return is_fixed(value)
    return isinstance(statement, ast.Raise)


def _is_missed(failure: FailedCase, block: Block, way_out: ast.stmt, dead: list[ast.stmt]) -> bool:
    if error := failure.outcome.error:
        frames = error.traceback[-1:]
        return isinstance(way_out, ast.Raise) and any(each.location.line == way_out.lineno for each in frames)
    if failure.outcome.ending is not Ending.RETURNED:
        return isinstance(way_out, ast.Continue) and isinstance(block.loop_of(way_out), ast.While)
    if all(isinstance(each, ast.Expr) and is_call(each.value, "print") for each in dead):
        return failure.failed_on(Channel.OUTPUT) and _holds_the_answer(failure, dead)
    if way_out in block.body and _is_placeholder(block, way_out):
        return True
    # Below a real answer, another `return` is an earlier try or a spare.
    has_answer = any(isinstance(node, ast.Return) for node in within(dead))
    if has_answer and not isinstance(way_out, ast.Break | ast.Continue):
        return _wanted_in(failure, dead) and not isinstance(failure.expected.value, bool | int)
    return _holds_the_answer(failure, dead)


def _holds_the_answer(failure: FailedCase, dead: list[ast.stmt]) -> bool:
    """Code with a fixed result or fixed words must have those that the case wanted. Other work may be what it lacks."""
    match dead:
        case [ast.Return(value)] if is_fixed(value):
            return _wanted_in(failure, dead)
        case [ast.Raise()]:
            return bool(failure.expected.raises)
    if all(isinstance(each, ast.Expr) and is_call(each.value, "print") for each in dead):
        return failure.failed_on(Channel.OUTPUT) and (not _words(dead) or _wanted_in(failure, dead))
    return not _words(dead) or _wanted_in(failure, dead) or any(map(updated_name, within(dead)))


def _wanted_in(failure: FailedCase, dead: list[ast.stmt]) -> bool:
    wanted, got = failure.wanted_text, failure.got_text
    if any(wanted.count(words) > got.count(words) for words in _words(dead)):
        return True
    results = (node.value for node in within(dead) if isinstance(node, ast.Return) and node.value)
    return failure.failed_on(Channel.VALUE) and any(is_value(each, failure.expected.value) for each in results)


def _words(code: list[ast.stmt]) -> list[str]:
    texts = (node.value for node in within(code) if isinstance(node, ast.Constant))
    return [text.strip() for text in texts if isinstance(text, str) and text.strip()]


def _dead_branches(block: Block) -> Iterator[tuple[list[ast.stmt], Note]]:
    def never(choice: ast.stmt, dead: list[ast.stmt], why: str) -> Iterator[tuple[list[ast.stmt], Note]]:
        if work := [each for each in dead if _is_work(block, each)]:
            place = block.file.place(work[0]) if work[0].lineno > choice.lineno else "the rest of the line"
            message = f"{why}, so {place} never runs."
            yield work, block.file.on_line("unreachable_code", choice, message)

    for loop in block.all(ast.While):
        if isinstance(loop.test, ast.Constant) and not loop.test.value:
            yield from never(loop, loop.body, f"{quote(loop.test)} is never true")
    for choice in block.all(ast.If)[:_MOST_TESTS]:
        if isinstance(choice.test, ast.Constant):
            always = bool(choice.test.value)
            why = f"{quote(choice.test)} is {'always' if always else 'never'} true"
            yield from never(choice, choice.orelse if always else choice.body, why)
        for later in islice(_asked_only_if_false(block, choice), _MOST_TESTS):
            if _implies(later.test, choice.test) and not alike(later.body[0], choice.body[0]):
                first = f"{quote(choice.test)} {block.file.on_place(choice)} is true as well and comes first"
                why = f"whenever {quote(later.test)} is true, {first}"
                if alike(later.test, choice.test):
                    why = f"{quote(later.test)} has been tested already, {block.file.on_place(choice)}"
                yield from never(later, later.body, why)


def _asked_only_if_false(block: Block, choice: ast.If) -> Iterator[ast.If]:
    """Its `elif`s, or the `if`s straight after one that returns."""
    suite = next(each for each in block.suites if choice in each)
    rest = suite[suite.index(choice) + 1 :]
    while all(map(is_pure, within([choice.test]))):
        if not choice.orelse and not can_finish(choice.body):
            following, rest = rest[:1], rest[1:]
        else:
            following, rest = choice.orelse[:1], rest if len(choice.orelse) == 1 and not can_finish(choice.body) else []
        if not following or not isinstance(following[0], ast.If):
            return
        choice = following[0]
        yield choice


def _implies(narrow: ast.expr, wide: ast.expr) -> bool:
    """Whether the second test is true whenever the first is."""
    match narrow, wide:
        case _ if alike(narrow, wide):
            return True
        case ast.BoolOp(ast.And(), parts), _:
            return any(_implies(part, wide) for part in parts)
        case _, ast.BoolOp(ast.Or(), parts):
            return any(_implies(narrow, part) for part in parts)
        case (
            ast.Compare(a, [first], [ast.Constant(int(x) | float(x))]),
            ast.Compare(b, [second], [ast.Constant(int(y) | float(y))]),
        ) if alike(a, b):
            if isinstance(first, ast.Gt | ast.GtE | ast.Eq) and isinstance(second, ast.Gt | ast.GtE):
                return x > y or (x == y and isinstance(second, ast.GtE))
            if isinstance(first, ast.Lt | ast.LtE | ast.Eq) and isinstance(second, ast.Lt | ast.LtE):
                return x < y or (x == y and isinstance(second, ast.LtE))
    return False
