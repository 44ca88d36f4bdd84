"""A function, method or class that is defined twice, so that Python forgets the first."""

import ast
from collections.abc import Iterator
from typing import TypeAlias

from grader.judge.diagnose.code import Block, alike, start_of
from grader.judge.diagnose.effects import does_nothing, is_fixed
from grader.judge.diagnose.failure import FailedCase, misfit_call
from grader.model.results import Note

_Definition: TypeAlias = ast.FunctionDef | ast.ClassDef
_MOST_DEFINITIONS = 100


def defined_twice(failure: FailedCase) -> Note | None:
    """The `def` or `class` that counts is a placeholder or doesn't fit the call, and one above it has real work."""
    error = failure.outcome.error
    for block, first, last in _redefinitions(failure):
        if error and error.types[0] == "AttributeError":
            fits = error.name in _members(first) - _members(last)
        elif error:
            fits = misfit_call(error)[1] == last.name and _sizes(first) != _sizes(last)
        else:
            fits = False
        if fits or _is_stub(last):
            return _replaced(block, first, last)
    return None


def rewritten(failure: FailedCase) -> Note | None:
    """Two definitions of one name both do real work. The student may be mending the one that doesn't count."""
    return next((_replaced(*each) for each in _redefinitions(failure)), None)


def misnamed_copy(failure: FailedCase) -> Note | None:
    """The task's function is missing, and another is defined twice."""
    for first, last in failure.main.top.found(_twice):
        if failure.outcome.detail.isidentifier() and not _is_stub(first) and not _is_stub(last):
            again = f"you define `{last.name}` again, as you did {failure.main.on_place(first)}."
            return failure.main.on_line("defined_twice", last, f"{again} Should one be `{failure.outcome.detail}`?")
    return None


def _redefinitions(failure: FailedCase) -> Iterator[tuple[Block, _Definition, _Definition]]:
    """Those that the case reaches, where the one that is lost has real work."""
    file = failure.main
    classes = [file.block(node) for node in file.definitions.values() if isinstance(node, ast.ClassDef)]
    for block in dict.fromkeys((file.top, *classes, *failure.reached)):
        for first, last in block.found(_twice):
            used = block.name if last.name.startswith("__") else last.name
            if used in failure.named and not _is_stub(first):
                yield block, first, last


def _twice(block: Block) -> Iterator[tuple[_Definition, _Definition]]:
    """Each definition that a different one replaces, with that one. A decorator, as for a setter, may keep it."""
    definitions = [each for each in block.body if isinstance(each, _Definition)]
    last = {each.name: each for each in definitions}
    for first in definitions[:_MOST_DEFINITIONS]:
        second = last[first.name]
        if second is first or first.decorator_list or second.decorator_list or alike(first, second):
            continue
        uses = (each for each in block.reads.get(first.name, ()) if each in block.parents)
        if not any(start_of(first) < start_of(each) < start_of(second) for each in uses) or _is_stub(second):
            yield first, second


def _replaced(block: Block, first: _Definition, last: _Definition) -> Note:
    message = f"you define `{last.name}` again. Python uses only this one, and forgets the one"
    return block.file.on_line("defined_twice", last, f"{message} {block.file.on_place(first)}. Remove or rename one.")


def _is_stub(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(body=body) | ast.ClassDef(body=body):
            return all(map(_is_stub, body))
        case ast.Return(value):
            return is_fixed(value)
    return does_nothing(node) or isinstance(node, ast.Raise)


def _members(node: _Definition) -> set[str]:
    names = {each.name for each in node.body if isinstance(each, ast.FunctionDef)}
    return names | {each.attr for each in ast.walk(node) if isinstance(each, ast.Attribute)}


def _sizes(node: _Definition) -> tuple[int, int]:
    return (len(node.args.args), len(node.args.defaults)) if isinstance(node, ast.FunctionDef) else (0, 0)
