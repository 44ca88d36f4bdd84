"""Conditions that always come out one way, whatever they are asked about."""

import ast
from collections.abc import Iterator

from grader.judge.diagnose.code import Block, alike, is_name, names_in, quote, spans, start_of
from grader.judge.diagnose.effects import is_fixed
from grader.judge.diagnose.failure import FailedCase, length
from grader.judge.diagnose.known import LAZY, Known
from grader.model.observation import Ending
from grader.model.results import Note

_MOST_TESTS = 50
_NUMBERS = ("int", "float", "bool")
_NOUNS = dict.fromkeys(LAZY, "not yet a list") | {"int": "a number", "float": "a number", "bool": "True or False"}
_NOUNS |= {"str": "a string", "None": "None", "range": "a range"}
_PAIRS = {frozenset({"str", number}): ("string_number",) for number in ("int", "float")}
_PAIRS |= {frozenset({"list", "tuple"}): ("list_tuple",)}


def never_equal(failure: FailedCase) -> Note | None:
    """`==` or `!=` stands between values of types that are never equal."""
    for block in failure.reached:
        known = Known(block, failure.passed(block))
        for test in block.found(_lone_equalities):
            left, right = test.left, test.comparators[0]
            first, second = known.type(left), known.type(right) if known.type(left) else ""
            if not second or first == second or (first in _NUMBERS and second in _NUMBERS):
                continue
            if not _may_be_for_other_input(known, left, right) and _could_cause(failure, block, test):
                result = "never" if isinstance(test.ops[0], ast.Eq) else "always"
                what = f"{quote(left)} is {_noun(first)} and {quote(right)} is {_noun(second)}"
                empty = _empty_argument(failure, block, test) if is_fixed(right) else ""
                remedy = f"`len({empty}) == 0` tests whether it is empty." if empty else _remedy({first, second})
                message = f"{quote(test)} is {result} true here, because {what}. {remedy}"
                return block.file.on_line("never_equal", test, message, *_PAIRS.get(frozenset({first, second}), ()))
    return None


def always_true(failure: FailedCase) -> Note | None:
    """Such as `x == 1 or 2`, and a function's name where its answer should be."""
    for block in failure.reached:
        for test, note in block.found(_misjoined):
            if _could_cause(failure, block, test):
                return note
    return None


def _could_cause(failure: FailedCase, block: Block, test: ast.expr) -> bool:
    """A wrong answer may come from any condition; a run that never ended, only from one that keeps a loop going."""
    if isinstance(block.loop_of(test), ast.For) and _empty_argument(failure, block, test):
        return False  # It may never have been asked.
    if failure.outcome.ending is Ending.RETURNED:
        return True
    if failure.raised and failure.raised.type == "IndexError":
        comes_first = all(start_of(test) < start_of(each) for each in failure.raised.nodes(ast.Subscript))
        return comes_first and test.lineno <= failure.raised.line and bool(_empty_argument(failure, block, test))
    if failure.outcome.error and not (failure.raised and failure.raised.lacks_input):
        return False
    statement, loop = block.statement_of(test), block.loop_of(test)
    if not isinstance(loop, ast.While) or (failure.raised and not spans(loop, failure.raised.line)):
        return False
    return statement is loop or any(isinstance(each, ast.Break | ast.Return) for each in ast.walk(statement))


def _empty_argument(failure: FailedCase, block: Block, test: ast.expr) -> str:
    passed = failure.passed(block)
    return next((name for name in sorted(names_in(test)) if length(passed.get(name)) == 0), "")


def _lone_equalities(block: Block) -> Iterator[ast.Compare]:
    """Not those of `a == [] or a == ()`, where one of them is meant to be false."""
    tests = [test for test in block.all(ast.Compare) if [type(op) for op in test.ops] in ([ast.Eq], [ast.NotEq])]
    for test in tests[:_MOST_TESTS]:
        left = test.left
        siblings = [each.comparators[0] for each in tests if isinstance(left, ast.Name) and is_name(each.left, left.id)]
        if len({type(getattr(each, "value", each)) for each in siblings if is_fixed(each)}) < 2:
            yield test


def _may_be_for_other_input(known: Known, left: ast.expr, right: ast.expr) -> bool:
    """Whether it tests an argument, which may be of another type in another case, for a value that is unlike it."""
    for argument, other in ((left, right), (right, left)):
        if isinstance(argument, ast.Name) and argument.id in known.passed and is_fixed(other):
            given = known.passed[argument.id]
            match other:
                case ast.Constant(value):
                    return str(value) != str(given) and not (length(given) == 0 and not value)
                case ast.List(items) | ast.Tuple(items):
                    return len(items) != length(given)
            return length(given) != 0
    # Two arguments are as the task gives them.
    return all(isinstance(each, ast.Name) and each.id in known.passed for each in (left, right))


def _noun(kind: str) -> str:
    return _NOUNS.get(kind, f"a {kind}")


def _remedy(kinds: set[str]) -> str:
    if "None" in kinds:
        return "A call that only changes or prints something, as `.sort()` and `.reverse()` do, gives nothing back."
    if "function" in kinds:
        return "Add `()` to call it."
    if "type" in kinds:
        return "A type's name is written with no quotes, as in `type(x) == int`."
    if "range" in kinds and kinds & {"int", "float"}:
        return "To test whether a number is in a range, use `in`."
    if kinds & LAZY:
        return "Put `list(…)` round it to compare its items with a list's."
    if "str" in kinds and kinds & {"int", "float"}:
        return "`'1'` is not equal to `1`: make both numbers, or both strings."
    return "Those are never equal, whatever they hold. Make both sides the same kind of thing."


def _misjoined(block: Block) -> Iterator[tuple[ast.expr, Note]]:
    for test in block.all(ast.BoolOp):
        if message := _why_misjoined(block, test):
            yield test, block.file.on_line("misjoined_condition", test, message)
    for name in block.all(ast.Name):
        if name.id in block.file.definitions and block.owner(name.id) is block.file.top and _is_tested(block, name):
            message = f"`{name.id}` is not called, so it always counts as true. Add `(…)`, with the values it needs."
            yield name, block.file.on_line("not_called", name, message)
    for method in block.all(ast.Attribute):
        if method.attr.startswith("is") and hasattr(str, method.attr) and _is_tested(block, method):
            message = f"{quote(method)} is not called, so it always counts as true. Add `()` after it."
            yield method, block.file.on_line("not_called", method, message)


def _why_misjoined(block: Block, test: ast.BoolOp) -> str:
    word, parent = "or" if isinstance(test.op, ast.Or) else "and", block.parents.get(test)
    advice = f"Write a whole comparison on each side of `{word}`."
    if isinstance(parent, ast.Compare) and all(map(_is_bare_value, test.values)):
        return f"{quote(test)} comes to just one of those values, so only that one is compared. {advice}"
    bare = [each for each in test.values if _is_bare_value(each)]
    compared = [each for each in test.values if isinstance(each, ast.Compare)]
    # `a > b and 'yes' or 'no'` is an old way to choose between values.
    if bare and compared and (word == "or" or _is_tested(block, test)):
        counts = "true" if getattr(bare[0], "value", True) else "false"
        return f"{quote(bare[0])} in {quote(test)} is compared with nothing, and always counts as {counts}. {advice}"
    match test:
        case ast.BoolOp(ast.Or(), [ast.Compare(a, [ast.NotEq()], [x]), ast.Compare(b, [ast.NotEq()], [y]), *_]):
            if alike(a, b) and is_fixed(x) and is_fixed(y) and not alike(x, y):
                return f"{quote(test)} is always true, because no value is equal to both. Did you mean `and`?"
        case ast.BoolOp(ast.And(), [ast.Compare(a, [ast.Eq()], [x]), ast.Compare(b, [ast.Eq()], [y]), *_]):
            if alike(a, b) and is_fixed(x) and is_fixed(y) and not alike(x, y):
                return f"{quote(test)} is never true, because no value is equal to both. Did you mean `or`?"
    return ""


def _is_bare_value(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value):
            return type(value) in (int, float, str)
        case ast.UnaryOp(ast.USub(), ast.Constant()):
            return True
    return False


def _is_tested(block: Block, node: ast.expr) -> bool:
    """Whether all that matters is if it counts as true."""
    match block.parents.get(node):
        case ast.If(test) | ast.While(test) | ast.IfExp(test):
            return node is test
        case ast.UnaryOp(ast.Not()):
            return True
        case ast.BoolOp() as joined:
            return _is_tested(block, joined)
        case ast.comprehension(ifs=tests):
            return node in tests
    return False
