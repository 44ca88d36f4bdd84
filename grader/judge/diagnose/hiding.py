"""A name that stands for two things, so that Python's function, an import or the student's own function is hidden."""

import ast
import builtins
from collections.abc import Iterator

from grader.judge.diagnose.code import Block, is_name, line_of, names_in, within
from grader.judge.diagnose.failure import FailedCase, Raised, misfit_call, unknown_name
from grader.model.results import Channel, Note


def hidden_function(failure: FailedCase) -> Note | None:
    """An error comes from using a name for what it meant before a variable, a parameter or a `def` took it."""
    error, raised = failure.outcome.error, failure.raised
    if error and not error.traceback and _is_uncallable(error.message):
        called = (node.func for node in within(failure.test) if isinstance(node, ast.Call))
        notes = (_by_variable(failure.main.top, each.id) for each in called if isinstance(each, ast.Name))
        return next(filter(None, notes), None)
    if not raised:
        return None
    notes = (_by_variable(raised.block, name) for name in _misused(raised))
    return next(filter(None, notes), None) or _by_definition(raised)


def replaced_function(failure: FailedCase) -> Note | None:
    """`print = …` where something should be printed, or the task's function given a new value below its `def`."""
    file, function = failure.main, failure.function
    if function and any(_replaces(each, function) for each in file.top.assignments(function.name)):
        return _by_variable(file.top, function.name)
    if failure.failed_on(Channel.OUTPUT):
        for block in failure.reached:
            if block.assignments("print") and not block.calls("print"):
                message = "`print = …` prints nothing: it makes a variable that hides `print`. Leave out the `=`."
                return file.on_line("hidden_function", block.stores["print"][0], message)
    return None


def _replaces(statement: ast.Assign, function: Block) -> bool:
    """Not as `f = cache(f)` does, which keeps it."""
    wraps = isinstance(statement.value, ast.Call) and any(is_name(n, function.name) for n in statement.value.args)
    return statement in function.file.top.body and statement.lineno > line_of(function.node) and not wraps


def _is_uncallable(message: str) -> bool:
    return message.endswith("object is not callable")


def _misused(raised: Raised) -> Iterator[str]:
    """The names on the line that are used as a function, a type or a module, and that the error may be about."""
    message, calls = raised.error.message, raised.nodes(ast.Call)
    called = [call.func.id for call in calls if isinstance(call.func, ast.Name)]
    dotted = [(node.value.id, node.attr) for node in raised.nodes(ast.Attribute) if isinstance(node.value, ast.Name)]
    modules = [(name, attribute) for name, attribute in dotted if _import_of(raised.block, name)]
    if raised.type == "UnboundLocalError":
        yield from {unknown_name(raised.error)} & {*called, *(name for name, _ in modules)}
    elif raised.type == "AttributeError":
        yield from (name for name, attribute in modules if attribute == raised.error.name)
    elif raised.type == "TypeError" and _is_uncallable(message):
        # `list(0)` on a list called `list` is an index in the wrong brackets.
        indexed = (call.func for call in calls if [type(getattr(n, "value", n)) for n in call.args] == [int])
        kept = {name for each in indexed for name in names_in(each)} & {"list", "tuple", "dict"}
        yield from (name for name in called if name not in kept)
        handed = [*(each.value for each in raised.nodes(ast.keyword) if each.arg == "key")]
        handed += [call.args[0] for call in calls if names_in(call.func) & {"map", "filter"} and call.args]
        yield from (each.id for each in handed if isinstance(each, ast.Name))
    elif raised.type == "TypeError" and message.startswith("isinstance() arg 2"):
        yield from sorted(
            name for call in calls if is_name(call.func, "isinstance") for name in names_in(call.args[-1])
        )


def _import_of(block: Block, name: str) -> ast.alias | None:
    aliases = (alias for each in (block, *block.outer) for alias in each.all(ast.alias))
    return next((alias for alias in aliases if name == (alias.asname or alias.name).partition(".")[0]), None)


def _by_variable(block: Block, name: str) -> Note | None:
    file, owner = block.file, block.owner(name)
    if not owner:
        return None
    if alias := _import_of(block, name):
        hidden = f"the `{name}` that you import {file.on_place(alias)}"
    elif name in file.definitions:
        hidden = f"the function of that name, which you define {file.on_place(file.definitions[name])}"
    elif callable(getattr(builtins, name, None)):
        hidden = "the function of that name that Python has"
    else:
        return None
    if name in owner.parameters:
        return file.on_line("hidden_function", owner.node, f"the parameter `{name}` hides {hidden}. Rename it.")
    # A comprehension's variable is gone when it ends.
    stores = [each for each in owner.stores.get(name, ()) if not isinstance(owner.parents[each], ast.comprehension)]
    message = f"`{name}` is made a variable, which hides {hidden}. Rename the variable."
    return file.on_line("hidden_function", stores[0], message) if stores else None


def _by_definition(raised: Raised) -> Note | None:
    """The student's function has the name of one that they meant to call."""
    file, block, name = raised.block.file, raised.block, misfit_call(raised.error)[1]
    if raised.type == "RecursionError":
        unchanged = any(names_in(call) - {block.name} <= set(block.parameters) for call in block.calls(block.name))
        if unchanged and not block.all(ast.If) and not block.all(ast.IfExp) and not block.all(ast.Subscript):
            name = block.name
    if raised.type == "AttributeError":
        owners = (node.value for node in raised.nodes(ast.Attribute) if node.attr == raised.error.name)
        name = next((each.id for each in owners if isinstance(each, ast.Name)), "")
    definition, alias = file.definitions.get(name), _import_of(block, name)
    if not definition or block.owner(name) is not file.top or (alias and alias.lineno > definition.lineno):
        return None
    if not alias and (raised.type == "AttributeError" or not hasattr(builtins, name)):
        return None
    hidden = f"the `{name}` that you import {file.on_place(alias)}" if alias else f"Python's own `{name}`"
    message = f"your `{name}` hides {hidden}, so {file.place(raised.line)} gets yours."
    return file.on_line("hidden_function", definition, f"{message} To use both, they need different names.")
