"""Slips with `@property`: no setter, one that runs itself, and brackets where there should be none."""

import ast
import re
from collections.abc import Iterator

from grader.judge.diagnose.classes import OwnClass, classes_of, decorated_as, uses_of_self
from grader.judge.diagnose.code import ParsedFile, is_name, quote, within
from grader.judge.diagnose.failure import FailedCase
from grader.model.results import Note
from grader.model.values import type_name

# Python names the property from 3.10, and its class from 3.11.
_NO_SETTER = re.compile(r"property '(\w+)' of '(\w+)' object has no setter|can't set attribute(?: '(\w+)')?$")


def no_setter(failure: FailedCase) -> Note | None:
    error, raised = failure.outcome.error, failure.raised
    if not error or error.types[0] != "AttributeError" or not (found := _NO_SETTER.match(error.message)):
        return None
    stores = [node for node in _failed_code(failure) if isinstance(node, ast.Attribute)]
    for owner, target in _properties(failure, [node for node in stores if isinstance(node.ctx, ast.Store)]):
        name, file = target.attr, owner.file
        if (found[1] or found[3] or name) != name or (found[2] or owner.name) != owner.name:
            continue
        if setter := owner.setters.get(name):
            if setter.name == name:
                continue
            message = f"the setter is called `{setter.name}`, so `{name}` has none. Its `def` must be named `{name}`."
            return file.on_line("misused_property", setter.node, message, "setter_name")
        add = f"add a method `{name}` below it, under `@{name}.setter`"
        if not raised:
            message = f"`{name}` is a property with no setter, and this case sets it. To allow that, {add}."
            return file.on_line("misused_property", owner.getters[name].node, message, "no_setter")
        message = f"you set {quote(target)}, but the `@property` `{name}` {file.on_place(owner.getters[name].node)}"
        if target not in uses_of_self(raised.block):
            return raised.note("misused_property", f"{message} can only be read. To set it, {add}.", "no_setter")
        advice = f"Keep the value in `{ast.unparse(target.value)}.{_store(owner, name)}` for the property to return"
        return raised.note("misused_property", f"{message} can only be read. {advice}, or {add}.", "no_setter")
    return None


def runs_itself(failure: FailedCase) -> Note | None:
    """A getter reads its own property, or a setter sets it."""
    error = failure.outcome.error
    if not error or error.types[0] != "RecursionError" or not error.traceback:
        return None
    place = max(error.traceback, key=lambda frame: frame.repeats).location
    if place.file != failure.main.source.name:
        return None
    method = failure.main.block_at(place.line)
    for owner in classes_of(failure.main).values():
        for methods, context, does in ((owner.getters, ast.Load, "reading"), (owner.setters, ast.Store, "setting")):
            for use in uses_of_self(method, context):
                if use.lineno == place.line and methods.get(use.attr) is method:
                    message = (
                        f"{does} {quote(use)} runs this same method again, without end. Keep the value under another "
                        f"name, and use that here: `{method.parameters[0]}.{_store(owner, use.attr)}`."
                    )
                    return owner.file.on_line("misused_property", use, message, "runs_itself")
    return None


def called(failure: FailedCase) -> Note | None:
    error, raised = failure.outcome.error, failure.raised
    if not error or error.types[0] != "TypeError" or not error.message.endswith("object is not callable"):
        return None
    callees = [node.func for node in _failed_code(failure) if isinstance(node, ast.Call) and not node.args]
    for owner, use in _properties(failure, [node for node in callees if isinstance(node, ast.Attribute)]):
        if raised:
            message = f"`{use.attr}` is a property, so {quote(use)} is its value already. Leave out the `()`."
            return raised.note("misused_property", message, "called")
        message = f"`{use.attr}` is a property, but this case calls it, as `.{use.attr}()`. Take `@property` off it."
        return owner.file.on_line("misused_property", owner.getters[use.attr].node, message, "called")
    return None


def not_a_property(failure: FailedCase) -> Note | None:
    """The case reads a value with no brackets, and gets a method."""
    if type_name(failure.outcome.value) != "method" or type_name(failure.expected.value) == "method":
        return None
    match failure.test:
        case [*_, ast.Expr(ast.Attribute(_, name))]:
            methods = [each.methods[name] for each in classes_of(failure.main).values() if name in each.methods]
            if len(methods) == 1 and not decorated_as(methods[0]):
                message = f"`{name}` is a method, but this case reads `.{name}` with no `()`. Put `@property` above it."
                return failure.main.on_line("misused_property", methods[0].node, message, "missing")
    return None


def setter_advice(file: ParsedFile, line: int) -> str:
    """What to do about a class that could not be made, if it stopped at a `@name.setter` with no such property."""
    body = file.block_at(line)
    for method in body.all(ast.FunctionDef):
        match method.decorator_list:
            case [ast.Attribute(ast.Name(name), "setter" | "deleter" as role) as mark] if mark.lineno == line:
                if name in ("property", "self"):
                    return f"Write `@{method.name}.{role}` there."
                above = [each for each in body.all(ast.FunctionDef) if each.name == name and each.lineno < line]
                if not any(is_name(each, "property") for other in above for each in other.decorator_list):
                    return f"`@{name}.{role}` must come below a method `{name}` that has `@property` on it."
    return ""


def _failed_code(failure: FailedCase) -> list[ast.AST]:
    """The line that raised, or the case if none of the student's did."""
    if raised := failure.raised:
        return raised.nodes(ast.AST)
    return [] if failure.outcome.error and failure.outcome.error.traceback else within(failure.test)


def _properties(failure: FailedCase, uses: list[ast.Attribute]) -> Iterator[tuple[OwnClass, ast.Attribute]]:
    """Those that name a property of one class, and no other class's method."""
    for use in uses:
        owners = [each for each in classes_of(failure.main).values() if use.attr in each.methods]
        if len(owners) == 1 and use.attr in owners[0].getters:
            yield owners[0], use


def _store(owner: OwnClass, name: str) -> str:
    """The field that the getter returns, or else the usual name for one."""
    getter = owner.getters.get(name)
    uses = (
        [each.attr for each in uses_of_self(getter) if isinstance(getter.parents[each], ast.Return)] if getter else []
    )
    return next((each for each in uses if each not in owner.methods), f"_{name}")
