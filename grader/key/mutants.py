"""Small faulty variants of a solution, each with one mistake of a kind that students make. Nothing is run here.

A variant is the source with one stretch of text replaced, so that its diff is as short as the mistake.
"""

import ast
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from grader.formats.splicing import Change, around, but, changeable, shape
from grader.formats.syntax_trees import parse
from grader.model.files import Source

Function = ast.FunctionDef | ast.AsyncFunctionDef

_COMPARISONS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq, ast.LtE, ast.GtE),
    ast.NotEq: (ast.Eq, ast.Lt, ast.Gt),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.FloorDiv,
    ast.FloorDiv: ast.Div,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.And: ast.Or,
    ast.Or: ast.And,
}
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}
_COPIERS = frozenset({"list", "dict", "set", "copy", "deepcopy"})
_DROPPED_FUNCTIONS = frozenset({"abs", "sorted", "reversed", "round"})
_DROPPED_METHODS = frozenset({"lower", "upper", "casefold", "strip", "rstrip", "lstrip"})
_CHANGING_METHODS = frozenset(
    {"append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse", "add", "discard", "update"}
    | {"setdefault", "popitem"}
)
_STATEMENTS = (ast.Assign, ast.AugAssign, ast.Expr, ast.Delete, ast.Break, ast.Continue, ast.Return, ast.Raise)


@dataclass(frozen=True)
class Mutant:
    source: Source
    line: int
    kind: str
    """Such as "comparison" or "dropped copy"."""


def mutants_of(
    source: Source,
    function: str,
    *others: str,
    more: Callable[[ast.AST], Iterator[Change]] = lambda node: iter(()),
    free: Callable[[ast.Module], Container[ast.AST]] = lambda tree: (),
) -> tuple[Mutant, ...]:
    """Distinct variants, by line, of the named functions or classes and of what they reach.

    "__main__" names the top-level code. With none of the names in the source, they are variants of the whole file.
    Some may behave just as the source does, and some never end. `more` gives further changes to a node, and `free`
    the nodes that are to be left alone.
    """
    if (tree := parse(source.text)) is None:
        return ()
    lines = source.text.split("\n")
    mutants, left_alone = [], free(tree)
    for statement in reached(tree, {function, *others}) or tree.body:
        # Only the statement's own lines are parsed again, so a long file costs no more for each variant.
        start, end = statement.lineno - 1, statement.end_lineno
        above, own, below = lines[:start], lines[start:end], lines[end:]
        seen = {"", shape("\n".join(own))}
        changes = (change for node in changeable(statement) for change in chain(more(node), _changes(node)))
        for node, new, kind in (change for change in changes if change[0] not in left_alone):
            text = _spliced(lines, statement, node, new)
            if text and (form := shape(text)) not in seen:
                seen.add(form)
                whole = "\n".join([*above, text, *below])
                mutants.append(Mutant(replace(source, text=whole), node.lineno, kind))
    return tuple(sorted(mutants, key=lambda mutant: mutant.line))


def reached(tree: ast.Module, names: set[str]) -> list[ast.stmt]:
    """The top-level statements that define these names, and those that they use in turn."""
    found = [statement for statement in tree.body if _defined_by(statement) & names]
    used = {node.id for statement in found for node in ast.walk(statement) if isinstance(node, ast.Name)}
    return found if used <= names else reached(tree, names | used)


def _defined_by(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return {statement.name}
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return {name, "__main__"}
    return {"__main__"}


def _changes(node: ast.AST) -> Iterator[Change]:
    if isinstance(node, _STATEMENTS):
        yield node, ast.Pass(), "dropped statement"
    if isinstance(node, ast.expr):
        for maker in (_operators, _constants, _bounds, _calls, _dropped_copies):
            yield from ((node, new, kind) for new, kind in maker(node))
    elif isinstance(node, Function):
        yield from _works_on_a_copy(node)
        yield from _works_in_place(node)
    elif isinstance(node, ast.AugAssign):
        yield from ((node, new, kind) for new, kind in _operators(node))
        yield node, f"{ast.unparse(node.target)} = {ast.unparse(node.value)}", "operator"
    elif isinstance(node, ast.If) and not node.orelse and not _asks_if_main(node.test):
        yield node.test, ast.Constant(True), "dropped condition"


def _asks_if_main(test: ast.expr) -> bool:
    return any(isinstance(node, ast.Name) and node.id == "__name__" for node in ast.walk(test))


def _operators(node: ast.AST) -> Iterator[tuple[ast.AST, str]]:
    match node:
        case ast.Compare(ops=operators):
            for index, operator in enumerate(operators):
                for other in _COMPARISONS[type(operator)]:
                    yield but(node, ops=[*operators[:index], other(), *operators[index + 1 :]]), "comparison"
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op) if type(op) in _OPERATORS:
            yield but(node, op=_OPERATORS[type(op)]()), "operator"
        case ast.UnaryOp(ast.Not(), operand):
            yield operand, "operator"
    if isinstance(node, ast.BoolOp):
        for index in range(len(node.values)):
            rest = node.values[:index] + node.values[index + 1 :]
            yield but(node, values=rest) if len(rest) > 1 else rest[0], "dropped condition"


def _constants(node: ast.expr) -> Iterator[tuple[ast.AST, str]]:
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value), "constant"
        case ast.Constant(int(number) | float(number)):
            yield from ((ast.Constant(number + step), "constant") for step in (1, -1))
        case ast.Constant(str(text)):
            yield ast.Constant(text + "X"), "constant"


def _bounds(node: ast.expr) -> Iterator[tuple[ast.AST, str]]:
    def moved(bound: ast.expr) -> list[ast.expr]:
        # A bound that ends in a number is moved when that number is changed.
        if isinstance(bound.right if isinstance(bound, ast.BinOp) else bound, ast.Constant | ast.Starred):
            return []
        return [ast.BinOp(bound, step(), ast.Constant(1)) for step in (ast.Sub, ast.Add)]

    match node:
        case ast.Call(ast.Name("range"), [*bounds]):
            for index, bound in enumerate(bounds[:2]):
                for new in moved(bound):
                    yield but(node, args=[*bounds[:index], new, *bounds[index + 1 :]]), "bound"
            if len(bounds) == 1:
                yield but(node, args=[ast.Constant(1), *bounds]), "bound"
        case ast.Subscript(slice=ast.Slice() as part):
            for side in ("lower", "upper"):
                for new in moved(getattr(part, side)) if getattr(part, side) else ():
                    yield but(node, slice=but(part, **{side: new})), "bound"


def _calls(node: ast.expr) -> Iterator[tuple[ast.AST, str]]:
    match node:
        case ast.Call(ast.Name(name)) if name in _OPPOSITES:
            yield but(node, func=ast.Name(_OPPOSITES[name])), "function"
        case ast.Call(ast.Name(name), [argument, *_]) if name in _DROPPED_FUNCTIONS:
            yield argument, "dropped call"
        case ast.Call(ast.Attribute(receiver, name)) if name in _DROPPED_METHODS:
            yield receiver, "dropped call"


def _dropped_copies(node: ast.expr) -> Iterator[tuple[ast.AST, str]]:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("copy"), name), [original], []) if name in _COPIERS:
            if isinstance(original, ast.Name | ast.Attribute | ast.Subscript):
                yield original, "dropped copy"
                if name == "deepcopy":
                    yield ast.Call(ast.Attribute(original, "copy"), [], []), "shallow copy"
        case ast.Call(ast.Attribute(original, "copy"), [], []):
            yield original, "dropped copy"
        case ast.Subscript(original, ast.Slice(None, None, None), context):
            yield original, "dropped copy" if isinstance(context, ast.Load) else "works on a copy"


def parameters_of(function: Function) -> list[str]:
    """The names of its positional parameters, without `self`."""
    return [each.arg for each in (*function.args.posonlyargs, *function.args.args) if each.arg != "self"]


def _before(statement: ast.stmt, line: str) -> Change:
    """A change that puts a new line above a statement: it replaces nothing, at the statement's start."""
    start = ast.Pass(lineno=statement.lineno, col_offset=statement.col_offset)
    start.end_lineno, start.end_col_offset = statement.lineno, statement.col_offset
    return start, f"{line}\n", "works on a copy"


def _works_on_a_copy(function: Function) -> Iterator[Change]:
    changed = set()
    for node in ast.walk(function):
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), method)) if method in _CHANGING_METHODS:
                changed.add(name)
            case ast.Subscript(ast.Name(name), _, ast.Store() | ast.Del()):
                changed.add(name)
    body = function.body[ast.get_docstring(function) is not None :]
    yield from (_before(body[0], f"{name} = {name}.copy()") for name in parameters_of(function) if name in changed)


def _works_in_place(function: Function) -> Iterator[Change]:
    for node in ast.walk(function):
        match node:
            case ast.Assign(value=value) | ast.Return(ast.expr() as value):
                for name in parameters_of(function):
                    if (line := _in_place(name, value)) and isinstance(node, ast.stmt):
                        yield node, f"{line}\n{ast.unparse(but(node, value=ast.Name(name)))}", "works in place"


def _in_place(parameter: str, value: ast.expr) -> str:
    """A statement that leaves in the parameter the new list that `value` makes from it."""
    match value:
        case ast.Call(ast.Name("sorted"), [ast.Name(name)], keywords) if name == parameter:
            return ast.unparse(ast.Call(ast.Attribute(ast.Name(name), "sort"), [], keywords))
        case (
            ast.ListComp(_, [ast.comprehension(iter=ast.Name(name))])
            | ast.Call(ast.Name("sorted"), [ast.GeneratorExp(_, [ast.comprehension(iter=ast.Name(name))])])
            | ast.Call(ast.Name("sorted"), [ast.ListComp(_, [ast.comprehension(iter=ast.Name(name))])])
            | ast.BinOp(ast.Name(name), ast.Add(), ast.List())
        ) if name == parameter:
            return f"{name}[:] = {ast.unparse(value)}"
    return ""


def _spliced(lines: list[str], statement: ast.stmt, node: ast.expr | ast.stmt, new: ast.AST | str) -> str:
    """The lines of a top-level statement, with `new` in the place of a node in it."""
    head, tail = around(lines, node)
    above, below = lines[statement.lineno - 1 : node.lineno - 1], lines[node.end_lineno : statement.end_lineno]

    def with_text(text: str) -> str:
        return "\n".join([*above, head + text + tail, *below])

    if isinstance(new, str):
        return "" if "\n" in new and head.strip() else with_text(new.replace("\n", f"\n{head}"))
    bare = with_text(ast.unparse(new))
    if isinstance(node, ast.stmt):
        return bare
    bracketed = with_text(f"({ast.unparse(new)})")
    return bare if shape(bare) == shape(bracketed) else bracketed
