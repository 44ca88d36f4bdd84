"""The former conditions of `diagnose/classes.py`."""

import ast
import re
from functools import cached_property, lru_cache

from grader.judge.diagnose.code import Block, ParsedFile, is_call, is_name, names_in, within
from grader.judge.diagnose.effects import changed_object, is_mutable
from grader.judge.diagnose.failure import FailedCase
from grader.judge.diagnose.spelling import near_miss

_NO_MEMBER = re.compile("'(\\w+)' object has no attribute '(\\w+)'|(\\w+)\\(\\) takes no arguments")
_DEFAULT_TEXT = re.compile("\\.(\\w+) object at 0x")


class _Class:
    def __init__(self, file: ParsedFile, node: ast.ClassDef) -> None:
        self.file, self.node, self.name = (file, node, node.name)
        self.methods = {each.name: file.block(each) for each in node.body if isinstance(each, ast.FunctionDef)}

    @cached_property
    def fields(self) -> dict[str, ast.Attribute]:
        """Where each is set."""
        return {each.attr: each for method in self.methods.values() for each in _own(method, ast.Store)}


@lru_cache(maxsize=16)
def _classes(file: ParsedFile) -> dict[str, _Class]:
    return {name: _Class(file, node) for name, node in file.definitions.items() if isinstance(node, ast.ClassDef)}


def missing_member(failure: FailedCase) -> str | None:
    found = _NO_MEMBER.match(failure.outcome.error.message) if failure.outcome.error else None
    if not found or not (owner := _classes(failure.main).get(found[1] or found[3])):
        return None
    name = found[2]
    if "__init__" not in owner.methods and near_miss("__init__", owner.methods):
        return "near_miss_name"
    if not name:
        return "wrong_parameters"
    for method in owner.methods.values():
        if name not in owner.fields and (note := _set_without_self(method, name)):
            return note
    if not near_miss(name, [*owner.methods, *owner.fields]):
        return None
    return "near_miss_name"


def hidden_method(failure: FailedCase) -> str | None:
    error, raised = failure.outcome.error, failure.raised
    if not error or "is not callable" not in error.message:
        return None
    nodes = raised.nodes(ast.Attribute) if raised else within(failure.test)
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    for owner in _classes(failure.main).values():
        for name in sorted(used & owner.fields.keys() & owner.methods.keys()):
            if not getattr(owner.methods[name].node, "decorator_list", None):
                return "hidden_function"
    return None


def object_as_text(failure: FailedCase) -> str | None:
    error, classes = failure.outcome.error, _classes(failure.main)
    if error:
        name, _, rest = error.message.partition(" ")
        methods = [each.methods[name] for each in classes.values() if name in each.methods]
        if len(methods) != 1 or not rest.startswith("returned non-string"):
            return None
        return "object_as_text"
    found = _DEFAULT_TEXT.search(failure.outcome.printed[:2000]) if classes else None
    wanted = failure.expected.printed
    if not found or not wanted or " object at " in wanted or (not classes.get(found[1])):
        return None
    return "object_as_text"


def forgotten_self(failure: FailedCase) -> str | None:
    """A method that the case ran sets a variable named like a field, and never uses it."""
    for owner in _used(failure):
        called = {node.attr for node in within(failure.test) if isinstance(node, ast.Attribute)} | {"__init__"}
        for method in (each for name, each in owner.methods.items() if name in called):
            for name in owner.fields:
                if note := _set_without_self(method, name):
                    return note
    return None


def shared_by_class(failure: FailedCase) -> str | None:
    """The case made two objects of a class whose methods change a list that belongs to the class itself."""
    for owner in _used(failure):
        if sum(is_call(node, owner.name) for node in within(failure.test)) < 2:
            continue
        for statement in owner.node.body:
            match statement:
                case ast.Assign([ast.Name(field)], value) if is_mutable(value) and _only_changed(owner, field):
                    return "kept_state"
    return None


def _used(failure: FailedCase) -> list[_Class]:
    classes = _classes(failure.main)
    return [owner for name, owner in classes.items() if any(name in names_in(each) for each in failure.test)]


def _own(method: Block, context: type = ast.expr_context) -> list[ast.Attribute]:
    """Its uses of `self.something`, or with `ast.Store` only those that set it."""
    uses = (node for node in method.all(ast.Attribute) if isinstance(node.ctx, context))
    return [node for node in uses if method.parameters and is_name(node.value, method.parameters[0])]


def _only_changed(owner: _Class, field: str) -> bool:
    uses = {node for method in owner.methods.values() for node in _own(method) if node.attr == field}
    changed = (changed_object(node) for method in owner.methods.values() for node in method.nodes)
    return field not in owner.fields and any(each in uses for each in changed)


def _set_without_self(method: Block, name: str) -> str | None:
    assignments = method.assignments(name)
    if not assignments or not method.parameters or any(each.attr == name for each in _own(method, ast.Store)):
        return None
    last = assignments[-1]
    if any(each.id == name and each.lineno > (last.end_lineno or 0) for each in method.all(ast.Name)):
        return None
    return "forgotten_self"
