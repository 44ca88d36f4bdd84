"""Slips in a student's own classes: a misspelt `__init__`, a forgotten `self`, a list that all objects share."""

import ast
import re
from functools import cached_property, lru_cache

from grader.judge.diagnose.code import Block, ParsedFile, is_call, is_name, names_in, quote, within
from grader.judge.diagnose.effects import changed_object, does_nothing, is_mutable
from grader.judge.diagnose.failure import FailedCase
from grader.judge.diagnose.spelling import near_miss
from grader.model.results import Note

_NO_MEMBER = re.compile(r"'(\w+)' object has no attribute '(\w+)'|(\w+)\(\) takes no arguments")
_DEFAULT_TEXT = re.compile(r"\.(\w+) object at 0x")


class OwnClass:
    def __init__(self, file: ParsedFile, node: ast.ClassDef) -> None:
        self.file, self.node, self.name = file, node, node.name
        self.defs = [file.block(each) for each in node.body if isinstance(each, ast.FunctionDef)]
        self.methods = {each.name: each for each in self.defs}
        self.getters = {each.name: each for each in self.defs if decorated_as(each) == ["property"]}
        self.setters = {marks[0]: each for each in self.defs if (marks := decorated_as(each))[1:] == ["setter"]}
        """By the name of the property, which a setter's own name should be too."""

    @cached_property
    def fields(self) -> dict[str, ast.Attribute]:
        """Where each is set."""
        return {each.attr: each for method in self.methods.values() for each in uses_of_self(method, ast.Store)}


def decorated_as(method: Block) -> list[str]:
    """The parts of its first decorator's dotted name."""
    return [part for each in getattr(method.node, "decorator_list", [])[:1] for part in ast.unparse(each).split(".")]


@lru_cache(maxsize=16)
def classes_of(file: ParsedFile) -> dict[str, OwnClass]:
    return {name: OwnClass(file, node) for name, node in file.definitions.items() if isinstance(node, ast.ClassDef)}


def missing_member(failure: FailedCase) -> Note | None:
    found = _NO_MEMBER.match(failure.outcome.error.message) if failure.outcome.error else None
    if not found or not (owner := classes_of(failure.main).get(found[1] or found[3])):
        return None
    name = found[2]
    if note := _misplaced_member(owner, name):
        return note
    if not (meant := near_miss(name, [*owner.methods, *owner.fields])):
        return None
    return _spelt_otherwise(
        owner.file, owner.methods[meant].node if meant in owner.methods else owner.fields[meant], meant, name
    )


def unset_field(failure: FailedCase) -> Note | None:
    """A method reads a field of its own object that has no value."""
    raised = failure.raised
    found = _NO_MEMBER.match(raised.error.message) if raised else None
    if not raised or not found or not (owner := classes_of(failure.main).get(found[1])):
        return None
    method, file = raised.block, owner.file
    names = (found[2], found[2].removeprefix(f"_{owner.name}"))  # Python renames `__size` for its class.
    use = next((each for each in uses_of_self(method) if each.lineno == raised.line and each.attr in names), None)
    if not use or method not in owner.defs or _misplaced_member(owner, use.attr):
        return None
    if any(call.func is use for call in raised.nodes(ast.Call)):
        return None
    stores = {
        each.attr: each
        for other in reversed(owner.defs)
        for each in uses_of_self(other, ast.Store)
        if each.attr not in owner.getters and not isinstance(other.parents[each], ast.AugAssign)
    }
    if store := stores.get(use.attr):
        advice = (
            "Set it sooner."
            if file.block_at(store.lineno).name == "__init__"
            else "Give it a first value in `__init__`."
        )
        message = f"{quote(use)} has no value yet: {file.place(store)}, which sets it, had not run."
        return raised.note("unset_field", f"{message} {advice}")
    if meant := near_miss(use.attr, stores):
        return _spelt_otherwise(file, stores[meant], meant, use.attr)
    # A field `_size` beside a method `size` is a custom, not a slip.
    if near_miss(use.attr, owner.methods) not in ("", use.attr.lstrip("_")):
        return None
    advice = "Give it one in `__init__`" + ", or call `super().__init__(…)` there" * bool(owner.node.bases)
    if method.name in owner.fields and (setter := owner.setters.get(method.name)):
        advice = f"Store the value there in the setter {file.on_place(setter.node)}"
    return raised.note("unset_field", f"nothing in `{owner.name}` gives {quote(use)} a first value. {advice}.")


def _spelt_otherwise(file: ParsedFile, place: ast.AST, written: str, name: str) -> Note:
    return file.on_line("near_miss_name", place, f"you have `{written}`, which is not the same name as `{name}`.")


def _misplaced_member(owner: OwnClass, name: str) -> Note | None:
    file = owner.file
    if written := "__init__" not in owner.methods and near_miss("__init__", owner.methods):
        message = f"`{written}` never runs. Its name must be `__init__`, with two underscores on each side."
        return file.on_line("near_miss_name", owner.methods[written].node, message)
    if not name:
        return file.on_line("wrong_parameters", owner.node, f"`{owner.name}` needs an `__init__` to take its values.")
    for method in owner.methods.values():
        if name not in owner.fields and (note := _set_without_self(method, name)):
            return note
    return _out_of_line(owner, name)


def hidden_method(failure: FailedCase) -> Note | None:
    error, raised = failure.outcome.error, failure.raised
    if not error or "is not callable" not in error.message:
        return None
    nodes = raised.nodes(ast.Attribute) if raised else within(failure.test)
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    for owner in classes_of(failure.main).values():
        for name in sorted(used & owner.fields.keys() & owner.methods.keys()):
            if not getattr(owner.methods[name].node, "decorator_list", None):
                message = f"setting {quote(owner.fields[name])} hides the method `{name}`. Give the value another name."
                return owner.file.on_line("hidden_function", owner.fields[name], message)
    return None


def object_as_text(failure: FailedCase) -> Note | None:
    error, classes = failure.outcome.error, classes_of(failure.main)
    if error:
        name, _, rest = error.message.partition(" ")
        methods = [each.methods[name] for each in classes.values() if name in each.methods]
        if len(methods) != 1 or not rest.startswith("returned non-string"):
            return None
        message = f"`{name}` must `return` a string{', not print it' * bool(methods[0].calls('print'))}."
        if all(map(does_nothing, methods[0].body)):
            message = f"`{name}` doesn't do anything yet. It must `return` a string."
        return failure.main.on_line("object_as_text", methods[0].node, message)
    found = _DEFAULT_TEXT.search(failure.outcome.printed[:2000]) if classes else None
    wanted = failure.expected.printed
    if not found or not wanted or " object at " in wanted or not (owner := classes.get(found[1])):
        return None
    needed = "`__repr__`, which lists and dicts use" if "__str__" in owner.methods else "`__str__`"
    message = f"`{owner.name}` has no {needed}, so Python prints only its type and address. Add that method."
    return owner.file.on_line("object_as_text", owner.node, message)


def forgotten_self(failure: FailedCase) -> Note | None:
    """A method that the case ran sets a variable named like a field, and never uses it."""
    for owner in _used(failure):
        called = {node.attr for node in within(failure.test) if isinstance(node, ast.Attribute)} | {"__init__"}
        for method in (each for name, each in owner.methods.items() if name in called):
            for name in owner.fields:
                if note := _set_without_self(method, name):
                    return note
    return None


def shared_by_class(failure: FailedCase) -> Note | None:
    """The case made two objects of a class whose methods change a list that belongs to the class itself."""
    for owner in _used(failure):
        if sum(is_call(node, owner.name) for node in within(failure.test)) < 2:
            continue
        for statement in owner.node.body:
            match statement:
                case ast.Assign([ast.Name(field)], value) if is_mutable(value) and _only_changed(owner, field):
                    message = f"{quote(statement)} is made once, and every `{owner.name}` shares it. Give each its own:"
                    return owner.file.on_line("kept_state", statement, f"{message} set `self.{field}` in `__init__`.")
    return None


def member_meant(method: Block, name: str) -> str:
    """`self.name`, if this is a method and its class has such a member."""
    for owner in classes_of(method.file).values():
        if method in owner.methods.values() and method.parameters and name in {*owner.methods, *owner.fields}:
            return f"{method.parameters[0]}.{name}"
    return ""


def _out_of_line(owner: OwnClass, name: str) -> Note | None:
    """The method's `def` is indented too far, or not at all."""
    inner = (each for method in owner.methods.values() for each in method.all(ast.FunctionDef))
    for node in (*inner, *owner.file.top.all(ast.FunctionDef)):
        if node.name == name and owner.file.block(node).parameters[:1] == ["self"]:
            message = f"`{name}` is not a method of `{owner.name}`. Its `def` must be one indent inside the `class`."
            return owner.file.on_line("method_outside_class", node, message)
    return None


def _used(failure: FailedCase) -> list[OwnClass]:
    classes = classes_of(failure.main)
    return [owner for name, owner in classes.items() if any(name in names_in(each) for each in failure.test)]


def uses_of_self(method: Block, context: type = ast.expr_context) -> list[ast.Attribute]:
    """Its uses of `self.something`, or with `ast.Store` only those that set it."""
    uses = (node for node in method.all(ast.Attribute) if isinstance(node.ctx, context))
    return [node for node in uses if method.parameters and is_name(node.value, method.parameters[0])]


def _only_changed(owner: OwnClass, field: str) -> bool:
    uses = {node for method in owner.methods.values() for node in uses_of_self(method) if node.attr == field}
    changed = (changed_object(node) for method in owner.methods.values() for node in method.nodes)
    return field not in owner.fields and any(each in uses for each in changed)


def _set_without_self(method: Block, name: str) -> Note | None:
    assignments = method.assignments(name)
    if not assignments or not method.parameters or any(each.attr == name for each in uses_of_self(method, ast.Store)):
        return None
    last = assignments[-1]
    if any(each.id == name and each.lineno > (last.end_lineno or 0) for each in method.all(ast.Name)):
        return None
    message = (
        f"`{name} = …` sets a variable that is gone when the method ends. Write `{method.parameters[0]}.{name} = …`."
    )
    return method.file.on_line("forgotten_self", last, message)
