"""Names that are missing, misspelt or not yet set, and calls that don't fit a function's parameters."""

import ast
import builtins
import math
import re
from functools import partial
from itertools import islice

from grader.formats.syntax_trees import parse
from grader.formats.text import plural
from grader.formats.tokens import TokenKind, code_tokens
from grader.judge.diagnose.classes import member_meant
from grader.judge.diagnose.code import Block, ParsedFile, is_name, line_of, names_in, quote, spans, within
from grader.judge.diagnose.effects import call_giving_none
from grader.judge.diagnose.failure import FailedCase, Raised, misfit_call, unknown_name
from grader.judge.diagnose.returns import assigned_none
from grader.judge.diagnose.spelling import near_miss
from grader.model.files import Source
from grader.model.results import Note

_BUILT_IN = frozenset(name for name in dir(builtins) if not name.startswith("_"))
_TYPES = {kind.__name__: kind for kind in (list, tuple, str, dict, set, int, float, bool, range)}
_COMMON_MODULES = {"math", "random", "sys", "os", "re", "json", "csv", "heapq", "itertools", "collections", "datetime"}
_IN_MATH = frozenset(dir(math))
_METHODS = frozenset(dir(str) + dir(list) + dir(dict))
_NO_ATTRIBUTE = re.compile(r"'(\w+)' object has no attribute '(\w+)'")


def missing_name(failure: FailedCase) -> Note | None:
    name, file = failure.outcome.detail, failure.main
    if not name.isidentifier() or name in file.definitions:
        return None
    if written := near_miss(name, file.definitions):
        message = f"you define `{written}`, but the name must be exactly `{name}`."
        reason = " Capital letters count." if written.lower() == name.lower() else " Check the spelling."
        return file.on_line("near_miss_name", file.definitions[written], message + reason)
    return _out_of_reach(file, name) or _only_in_text(file, name)


def wrong_parameters(failure: FailedCase) -> Note | None:
    error = failure.outcome.error
    owner, name = misfit_call(error) if error else ("", "")
    if owner:
        return _method_without_self(failure, owner, name)
    if not (function := failure.main.function(name)):
        return None
    if any(each.name == "__init__" for each in function.all(ast.FunctionDef)):
        message = f"`def` makes `{name}` a function. A class starts with `class {name}:`."
        return function.file.on_line("def_for_class", function.node, message)
    has = f"`{name}` has {plural(len(function.parameters), 'parameter')}"
    if raised := failure.raised:
        message = f"the call doesn't fit the `def` {function.file.on_place(function.node)}, where {has}."
        return raised.note("wrong_parameters", f"{message} Give one value for each.")
    wanted = failure.expected.parameters if name == failure.evidence.task.function else ()
    advice = f"Start it with `def {name}({', '.join(wanted)}):`." if wanted else "Make them match the task's call."
    return function.file.on_line("wrong_parameters", function.node, f"{has}, which doesn't fit this task. {advice}")


def undefined_name(failure: FailedCase) -> Note | None:
    raised = failure.raised
    if not raised or raised.type != "NameError" or not (name := unknown_name(raised.error)):
        return None
    return _why_undefined(failure, raised, name)


def unset_variable(failure: FailedCase) -> Note | None:
    raised = failure.raised
    if not raised or raised.type != "UnboundLocalError" or not (name := unknown_name(raised.error)):
        return None
    return _why_unset(failure, raised, name)


def no_such_attribute(failure: FailedCase) -> Note | None:
    raised = failure.raised
    if not raised or raised.type != "AttributeError" or not (found := _NO_ATTRIBUTE.match(raised.error.message)):
        return None
    kind, name = found.groups()
    block = raised.block
    owners = [node.value for node in raised.nodes(ast.Attribute) if node.attr == name]
    subject = quote(owners[0]) if len(owners) == 1 else f"the value before `.{name}`"
    if kind == "NoneType":
        cause = assigned_none(block, owners[0].id) if len(owners) == 1 and isinstance(owners[0], ast.Name) else None
        message = f"{subject} is None, which has no `.{name}`. Look at where it got its value."
        if len(owners) == 1 and (call := call_giving_none(owners[0])):
            advice = "Does its bracket close too soon?" if call == "print()" else "Call it on a line of its own."
            message = f"`{call}` gives nothing back, so `.{name}` can't follow it. {advice}"
            return raised.note("none_from_method", message)
        return cause or raised.note("no_such_attribute", message)
    if kind in ("builtin_function_or_method", "function", "method"):
        message = f"{subject} is a function, not its result. Somewhere it needs `(…)` to call it."
        return raised.note("not_called", message)
    message = f"{subject} is of type {kind}, which has no `.{name}`.{_attribute_advice(kind, name)}"
    return raised.note("no_such_attribute", message)


def _out_of_reach(file: ParsedFile, name: str) -> Note | None:
    for node in ast.walk(file.top.node):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
            message = f"`{name}` is indented inside other code, where it can't be called. Start it at the left margin."
            return file.on_line("nested_definition", node, message)
    return None


def _only_in_text(file: ParsedFile, name: str) -> Note | None:
    """Its definition starts a line of a comment or a string."""
    for token in file.tokens:
        if token.kind is TokenKind.COMMENT and _starts_definition(token.text.lstrip("# \t"), name):
            if _is_left_out(file.source, token.line):
                return None
            message = f"`{name}` is in a comment. Remove the `#` from its lines."
            return file.on_line("commented_out", token.line, message)
        for line, text in enumerate(token.text.split("\n") if token.kind is TokenKind.STRING else (), token.line):
            if _starts_definition(text.lstrip("'\""), name):
                return file.on_line("commented_out", line, f"`{name}` is inside a string, so Python takes it for text.")
    return None


def _starts_definition(text: str, name: str) -> bool:
    match [token.text for token in islice(code_tokens(text), 3)]:
        case ["def" | "class", defined, "(" | ":"]:
            return defined == name
    return False


def _is_left_out(source: Source, line: int) -> bool:
    """Whether it is in a notebook's cell that is not Python, which we made into comments. That has a note already."""
    if not source.cells:
        return False
    start = max((first for first, _ in source.cells if first <= line), default=1)
    end = next((first - 1 for first, _ in source.cells if first > line), None)
    cell = source.text.split("\n")[start - 1 : end]
    return all(text.startswith("# ") for text in cell if text) and not parse("\n".join(text[2:] for text in cell))


def _method_without_self(failure: FailedCase, owner: str, name: str) -> Note | None:
    file, raised = failure.main, failure.raised
    definition = file.definitions.get(owner)
    for method in reversed(definition.body) if isinstance(definition, ast.ClassDef) else ():
        if isinstance(method, ast.FunctionDef) and method.name == name and not method.decorator_list:
            block = file.block(method)
            first = "".join(block.parameters[:1])
            is_self = any(is_name(each.value, first) for each in block.all(ast.Attribute)) and "self" not in block.reads
            if first != "self" and not (is_self and first in ("this", "me", "s", "_")):
                message = f"`{name}` has no `self`. Python passes the object first, so a method's first parameter is"
                return file.on_line("wrong_parameters", method, f"{message} `self`.")
            if not raised:
                message = f"the parameters of `{name}` don't fit how it is called."
                return file.on_line("wrong_parameters", method, message)
            calls = [call for call in raised.nodes(ast.Call) if getattr(call.func, "attr", "") == name]
            twice = any(is_name(each, "self") for call in calls for each in call.args[:1])
            advice = (
                "Python passes `self` for you, so leave it out." if twice else "Give one value for each but `self`."
            )
            message = f"the call doesn't fit the parameters of `{name}` {file.on_place(method)}. {advice}"
            return raised.note("wrong_parameters", message)
    return None


def _why_undefined(failure: FailedCase, raised: Raised, name: str) -> Note:
    block, file, note = raised.block, raised.block.file, partial(raised.note, "undefined_name")
    start = f"Python doesn't know the name `{name}`."
    if name in block.declared and (outer := next((each for each in block.outer[:-1] if name in each.bound), None)):
        return note(
            f"`global` looks for `{name}` outside every function, but it is in `{outer.name}`. Use `nonlocal {name}`.",
            "nonlocal",
        )
    if name in file.top.bound:
        return note(_why_not_set_at_top(file, name))
    called = any(is_name(call.func, name) for call in raised.nodes(ast.Call))
    dotted = any(is_name(node.value, name) for node in raised.nodes(ast.Attribute))
    if dotted and name in _COMMON_MODULES:
        return note(
            f"you use the `{name}` module without importing it. Put `import {name}` at the top of your file.",
            "import",
            name,
        )
    if meant := member_meant(block, name):
        return note(f"{start} Did you mean `{meant}`?", "member")
    known = {*file.definitions, *_BUILT_IN} - {block.name} if called else {*block.bound, "True", "False", "None"}
    if (meant := near_miss(name, known if called else known | file.top.bound)) and _may_be_set(raised, meant):
        return note(f"{start} Did you mean `{meant}`?", "near_miss")
    if name in _IN_MATH and (called or name == "pi"):
        return note(
            f"`{name}` belongs to the `math` module. Write `math.{name}`, with `import math` at the top of your file.",
            "import",
            "math",
        )
    if called and name in _METHODS:
        return note(
            f"{start} There is a method of that name, which goes after a value and a dot: `….{name}(…)`.", "method"
        )
    if called:
        return note(f"you call `{name}`, but your file neither defines nor imports it.", "call")
    other = next((each for each in failure.reached if each.name and each.assignments(name)), None)
    if other and block.calls(other.name):
        return note(
            f"{start} The `{name}` in `{other.name}` is gone when that ends. Return it, and store the result.", "local"
        )
    if len(name) > 1 and name in failure.wanted_text.replace("\0", " ").split():
        return note(f"{start} If it is meant as text, put quotes round it.", "text")
    where = "this function" if block.name else "your file, outside its functions,"
    return note(f"{start} Nothing in {where} gives it a value. Check its spelling, or set it first.", "variable")


def _why_not_set_at_top(file: ParsedFile, name: str) -> str:
    if stores := file.top.stores.get(name):
        return f"`{name}` has no value yet: the top-level code that sets it {file.on_place(stores[0])} had not run."
    for alias in file.top.all(ast.alias):
        if name == (alias.asname or alias.name).partition(".")[0]:
            return f"`{name}` is unknown, because the `import` {file.on_place(alias)} failed or had not run."
    return f"`{name}` is used before its definition has run. Move the definition above the code that uses it."


def _why_unset(failure: FailedCase, raised: Raised, name: str) -> Note:
    block, file, note = raised.block, raised.block.file, partial(raised.note, "unset_variable")
    updates = [node.target for node in block.all(ast.AugAssign)]
    stores = [node for node in block.stores.get(name, ()) if node not in updates and node.lineno != raised.line]
    outer = next((each for each in block.outer if name in each.stores or name in each.parameters), None)
    # Above the error, a line that sets it was meant to give its first value.
    if outer and not any(each.lineno < raised.line or _loop_of(block, each) for each in stores):
        start = (
            f"assigning to `{name}` makes it a new variable of this function, with no value yet. It is not the "
            f"`{name}` of {file.place(outer.stores.get(name, [outer.node])[0])}."
        )
        if outer.name:
            return note(f"{start} To change that one, put `nonlocal {name}` at the start of `{block.name}`.", "global")
        keeps = f" Or, if it must last from one call to the next, put `global {name}` at the start of `{block.name}`."
        keeps *= "global" not in failure.evidence.task.rules.forbid
        return note(f"{start} Give it a first value inside the function.{keeps}", "global")
    if not stores:
        meant = member_meant(block, name) or near_miss(name, (n for n in block.bound if _may_be_set(raised, n)))
        return note(
            f"`{name}` is used before it has a value. " + (f"Did you mean `{meant}`?" if meant else "Set it first.")
        )
    if len(stores) == 1 and (loop := _loop_of(block, stores[0])):
        if raised.line > (loop.end_lineno or 0):
            return note(
                f"`{name}` has no value, because the loop {file.on_place(loop)} that sets it didn't run even once.",
                "empty_loop",
            )
        return note(
            f"`{name}` belongs to the loop {file.on_place(loop)}, which has not started. Did you mean another name?"
        )
    if len(stores) == 1:
        return note(
            f"`{name}` has no value yet: {file.place(stores[0])}, which sets it, had not run. Give it a first value."
        )
    return note(f"`{name}` has no value yet: none of the lines that set it had run. Give it a first value.")


def _may_be_set(raised: Raised, name: str) -> bool:
    """Whether a name may have a value on the line that failed. `n = n + 1` gives no first value."""
    block = raised.block
    if name not in block.stores or name in block.parameters or name in block.shared:
        return True
    for store in block.stores[name]:
        statement = block.statement_of(store)
        is_above = statement.lineno <= raised.line
        if isinstance(statement, ast.AugAssign) and store is statement.target:
            continue
        if isinstance(statement, ast.Assign) and store in within(statement.targets):
            if name in names_in(statement.value):
                continue
            is_above = statement.lineno < raised.line or raised.shares_line
        loops = (each for each in block.around(store) if isinstance(each, ast.For | ast.While))
        if is_above or any(spans(loop, raised.line) for loop in loops):
            return True
    return False


def _loop_of(block: Block, variable: ast.Name) -> ast.For | None:
    loops = (loop for loop in block.all(ast.For) if spans(loop, line_of(variable)))
    return next((loop for loop in loops if variable in within([loop.target])), None)


def _attribute_advice(kind: str, name: str) -> str:
    if kind not in _TYPES:
        return ""
    if meant := near_miss(name, (each for each in dir(_TYPES[kind]) if not each.startswith("_"))):
        return f" Did you mean `.{meant}`?"
    if name in ("len", "length", "size") and hasattr(_TYPES[kind], "__len__"):
        return " Use `len(…)`."
    owners = [each for each in ("list", "str", "dict", "set") if hasattr(_TYPES[each], name)]
    return f" That is a method of a {' or a '.join(owners)}." if owners else ""
