"""How much of a task a file has done, as far as its source shows."""

import ast
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum

from grader.formats.outline import Statement, does_nothing


class Effort(IntEnum):
    NONE = 0
    """The name is absent, has an empty body, or is as the starter has it."""
    PLACEHOLDER = 1
    """It works nothing out, as with `return 0`. That is most likely a stub, but some tasks ask for no more."""
    WRITTEN = 2


def effort_on(name: str, file: Sequence[Statement], starter: Sequence[Statement], modules: Collection[str]) -> Effort:
    """How far the file has got with this name. `modules` are the hand-in's, from which `import *` may bring it."""
    binding = _last_binding(name, file, modules)
    if binding is None:
        return Effort.NONE
    given = {statement.form for statement in starter}
    if binding.form in given:
        # A starter's function may leave the work to a helper.
        changed = (each for each in _reached(binding, file) if each.form not in given)
        return max(map(_effort_in, changed), default=Effort.NONE)
    return _effort_in(binding)


def new_statements(file: Sequence[Statement], starter: Sequence[Statement]) -> int:
    """How many statements, at any depth, are in those top-level ones that the starter doesn't have."""
    given = {statement.form for statement in starter}
    new = [each for each in file if not (given and each.form in given)]
    lines = sum(len({token.line for token in each.tokens}) for each in new)
    return lines + sum(isinstance(node, ast.stmt) and not does_nothing(node) for each in new for node in each.nodes)


def _last_binding(name: str, file: Sequence[Statement], modules: Collection[str]) -> Statement | None:
    for statement in reversed(file):
        match statement.tree:
            case ast.ImportFrom(str(module), [ast.alias("*")]) if module.rpartition(".")[2] in modules:
                return statement
        if name in statement.binds:
            return statement
    return None


def _reached(start: Statement, file: Sequence[Statement]) -> Iterator[Statement]:
    """The statements that give a value to what this one uses, and so on."""
    bindings = {name: statement for statement in file for name in statement.binds}
    pending = [start]
    while pending:
        found = {bindings.pop(name) for name in pending.pop().names if name in bindings}
        pending += found
        yield from found


def _effort_in(statement: Statement) -> Effort:
    if statement.tree is not None:
        return _effort_of(statement.tree)
    # A `def` with nothing but a comment under it doesn't parse.
    return Effort.NONE if statement.tokens[-1].text == ":" and _is_one_header(statement) else Effort.WRITTEN


def _is_one_header(statement: Statement) -> bool:
    depth = 0
    for token in statement.tokens[:-1]:
        depth += token.nesting
        if not depth and token.text == ":":
            return False
    return True


def _effort_of(node: ast.stmt) -> Effort:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef(bases=[], decorator_list=[]):
            return max(map(_effort_inside, node.body))
    return Effort.WRITTEN


def _effort_inside(node: ast.stmt) -> Effort:
    match node:
        case ast.Return(None | ast.Constant(None)):
            return Effort.NONE
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return Effort.NONE
        case ast.Return(ast.expr() as value) | ast.Assign([ast.Name()], value) if _is_plain(value):
            return Effort.PLACEHOLDER
        case ast.Expr(ast.Call(ast.Name("print"), values)) if all(map(_is_plain, values)):
            return Effort.PLACEHOLDER
        case ast.Raise():
            return Effort.PLACEHOLDER
    return Effort.NONE if does_nothing(node) else _effort_of(node)


def _is_plain(value: ast.expr) -> bool:
    """Whether it is a literal or a bare name."""
    kinds = ast.Constant | ast.Name | ast.List | ast.Tuple | ast.Dict | ast.UnaryOp | ast.USub | ast.Load
    return all(isinstance(node, kinds) for node in ast.walk(value))
