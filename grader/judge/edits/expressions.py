"""Edits inside one statement. Each function gives those of one kind at a site."""

import ast
from collections.abc import Callable, Iterator
from functools import wraps

from grader.formats.splicing import but
from grader.judge.edits.edit import Edit, EditKind
from grader.judge.edits.sites import Site

_Options = Iterator[ast.AST]

_COMPARISONS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE, ast.Gt, ast.GtE, ast.NotEq, ast.Eq),
    ast.LtE: (ast.Lt, ast.GtE, ast.Gt, ast.Eq, ast.NotEq),
    ast.Gt: (ast.GtE, ast.Lt, ast.LtE, ast.NotEq, ast.Eq),
    ast.GtE: (ast.Gt, ast.LtE, ast.Lt, ast.Eq, ast.NotEq),
    ast.Eq: (ast.NotEq, ast.GtE, ast.LtE, ast.Gt, ast.Lt, ast.In),
    ast.NotEq: (ast.Eq, ast.Lt, ast.Gt, ast.NotIn),
    ast.In: (ast.NotIn, ast.Eq),
    ast.NotIn: (ast.In, ast.NotEq),
    ast.Is: (ast.Eq, ast.IsNot),
    ast.IsNot: (ast.NotEq, ast.Is),
}
_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub, ast.Mult),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add, ast.Div, ast.Pow),
    ast.Div: (ast.FloorDiv, ast.Mod, ast.Mult),
    ast.FloorDiv: (ast.Div, ast.Mod),
    ast.Mod: (ast.FloorDiv, ast.Div),
    ast.Pow: (ast.Mult,),
    ast.BitXor: (ast.Pow,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
}
_MISTAKEN_FOR_EACH_OTHER = (
    *("min max", "any all", "int float round", "len sum", "sorted reversed", "list tuple set", "floor ceil"),
    *("append extend", "pop remove", "sort reverse", "keys values items", "find index rfind count", "mean median sum"),
    *("lower upper title capitalize", "strip lstrip rstrip", "startswith endswith", "isdigit isalpha isalnum"),
    *("islower isupper", "read readline readlines", "randint randrange", "idxmin idxmax", "head tail"),
)
_LIKE = {
    name: [other for other in group.split() if other != name]
    for group in _MISTAKEN_FOR_EACH_OTHER
    for name in group.split()
}
_MEASURES = ("{}[1]", "{}[0]", "len({})", "abs({})", "int({})", "{}.lower()")
"""What two things may be meant to be compared by."""
_KEYS = [f"key=lambda each: {form.format('each')}" for form in _MEASURES]
_LEFT_OUT = {
    **{name: ["reverse=True", *_KEYS] for name in ("sort", "sorted")},
    **dict.fromkeys(("min", "max"), _KEYS),
    "print": ["end=''", "end=' '", "sep=''"],
    "split": ["','"],
    "round": ["1", "2"],
    "pop": ["0"],
}
_CONVERSIONS = ("int({})", "str({})", "float({})", "list({})", "abs({})", "{}.lower()", "{}.strip()")


def expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _of_kind(kind: EditKind) -> Callable[[Callable[[ast.AST, Site], _Options]], Callable[[Site], Iterator[Edit]]]:
    """Turn a function that gives the replacements for one node into one that gives the edits at a site."""

    def decorate(options: Callable[[ast.AST, Site], _Options]) -> Callable[[Site], Iterator[Edit]]:
        @wraps(options)
        def edits(site: Site) -> Iterator[Edit]:
            for node in site.parts:
                if isinstance(node, ast.expr | ast.stmt):
                    yield from site.replacing(node, kind, options(node, site))

        return edits

    return decorate


def _with(items: list[ast.AST] | list[ast.expr] | list[ast.cmpop], at: int, *new: ast.AST) -> list[ast.AST]:
    return [*items[:at], *new, *items[at + 1 :]]


def _number(node: ast.AST | None) -> float | None:
    match node:
        case ast.Constant(bool()):
            return None
        case ast.Constant(int(value) | float(value)):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value) | float(value))):
            return -value
    return None


def _off_by_one(node: ast.expr) -> Iterator[ast.expr]:
    match node:
        case ast.Starred() | ast.Tuple() | ast.Constant(str() | bool() | float() | None):
            pass
        case _ if (number := _number(node)) is not None:
            yield from (expression(repr(number + step)) for step in (-1, 1))
        case ast.BinOp(left, ast.Add() | ast.Sub(), ast.Constant(1)):
            yield left
            yield ast.BinOp(left, ast.Sub() if isinstance(node.op, ast.Add) else ast.Add(), ast.Constant(1))
        case _:
            yield from (ast.BinOp(node, step(), ast.Constant(1)) for step in (ast.Add, ast.Sub))


@_of_kind(EditKind.COMPARISON)
def comparisons(node: ast.AST, site: Site) -> _Options:
    if isinstance(node, ast.Compare):
        for at, operator in enumerate(node.ops):
            yield from (but(node, ops=_with(node.ops, at, other())) for other in _COMPARISONS[type(operator)])


@_of_kind(EditKind.CONDITION)
def conditions(node: ast.AST, site: Site) -> _Options:
    match node:
        case ast.BoolOp(operator, [first, *others] as values):
            yield but(node, op=ast.Or() if isinstance(operator, ast.And) else ast.And())
            if isinstance(first, ast.Compare):  # `x == 1 or 2`
                spelt = [each if isinstance(each, ast.Compare) else but(first, comparators=[each]) for each in others]
                yield but(node, values=[first, *spelt])
            for at in range(len(values)):
                rest = _with(values, at)
                yield but(node, values=rest) if len(rest) > 1 else rest[0]
            yield but(node, values=values[::-1])
        case ast.UnaryOp(ast.Not(), operand):
            yield operand
        case ast.Compare(_, [_], [right]) if not isinstance(right, ast.Constant | ast.Name | ast.Subscript):
            yield from (but(node, comparators=[each]) for each in _off_by_one(right))
        case ast.Name() | ast.Call() if node is getattr(site.node, "test", None):
            yield ast.UnaryOp(ast.Not(), node)


@_of_kind(EditKind.BOUND)
def bounds(node: ast.AST, site: Site) -> _Options:
    match node:
        case ast.Call(ast.Name("range"), [*given]) if given:
            for at, bound in enumerate(given[:2]):
                yield from (but(node, args=_with(given, at, new)) for new in _off_by_one(bound))
            if len(given) == 1:
                yield but(node, args=[ast.Constant(1), *given])
            yield but(node, args=[*given, expression("-1")] if len(given) == 2 else given[:2])
        case ast.Call(ast.Name("enumerate"), [sequence, *start]):
            yield but(node, args=[sequence] if start else [sequence, ast.Constant(1)], keywords=[])
        case ast.Subscript(slice=ast.Slice() as part):
            for side, absent in (("lower", "1"), ("upper", "-1")):
                bound = getattr(part, side)
                for new in [*_off_by_one(bound), None] if bound else [expression(absent)]:
                    yield but(node, slice=but(part, **{side: new}))
        case ast.Subscript(slice=index):
            yield from (but(node, slice=new) for new in _off_by_one(index))


@_of_kind(EditKind.OPERATOR)
def operators(node: ast.AST, site: Site) -> _Options:
    if isinstance(node, ast.BinOp | ast.AugAssign):
        yield from (but(node, op=other()) for other in _OPERATORS.get(type(node.op), ()))
    match node:
        case ast.AugAssign(target, _, value):
            yield ast.Assign([target], value, lineno=0)
        case ast.Assign([ast.Name() | ast.Subscript() | ast.Attribute() as target], value):
            if site.in_loop or not isinstance(target, ast.Name):
                yield ast.AugAssign(target, ast.Add(), value)
        case ast.UnaryOp(ast.USub(), operand):
            yield operand
        case ast.BinOp(left, ast.Add() | ast.Sub(), ast.Constant(1)):
            yield left
    match node:  # Brackets that were left out.
        case ast.BinOp(first, ast.Add() | ast.Sub() as weak, ast.BinOp(second, strong, third)):
            yield ast.BinOp(ast.BinOp(first, weak, second), strong, third)
    match node:
        case ast.BinOp(ast.BinOp(first, inner, second), outer, third) if not isinstance(inner, ast.Add):
            yield ast.BinOp(first, inner, ast.BinOp(second, outer, third))


@_of_kind(EditKind.CALL)
def functions(node: ast.AST, site: Site) -> _Options:
    match node:
        case ast.Call(ast.Name(name) as called, given, named):
            yield from (but(node, func=but(called, id=other)) for other in _LIKE.get(name, ()))
            yield from given[:1] if node is not getattr(site.node, "value", None) or name != "print" else ()
        case ast.Call(ast.Attribute(receiver, name) as called, given, named):
            yield from (but(node, func=but(called, attr=other)) for other in _LIKE.get(name, ()))
            yield from () if isinstance(site.node, ast.Expr) and node is site.node.value else [receiver]
        case _:
            return
    yield from (but(node, keywords=[each for each in named if each is not dropped]) for dropped in named)
    for extra in _LEFT_OUT.get(name, ()):
        more = expression(f"f({extra})")
        assert isinstance(more, ast.Call)
        yield but(node, args=[*given, *more.args], keywords=[*named, *more.keywords])
    if given and name in ("split", "strip", "pop"):
        yield but(node, args=[])
    elif name == "insert" and isinstance(called, ast.Attribute):
        yield but(node, func=but(called, attr="append"), args=given[1:])
    elif name == "set" and given:
        yield but(node, func=expression("dict.fromkeys"))  # Which keeps the order.


@_of_kind(EditKind.VALUE)
def numbers(node: ast.AST, site: Site) -> _Options:
    if not isinstance(node, ast.Constant):
        return
    if isinstance(node.value, bool):
        yield ast.Constant(not node.value)
    elif isinstance(node.value, str):
        texts = (node.value.strip(" "), f"{node.value} ", f" {node.value}", node.value.lower(), f"{node.value}\n")
        yield from (ast.Constant(text) for text in texts if text != node.value)
    elif _number(node) is not None:
        yield from _off_by_one(node)
        yield from map(ast.Name, site.parameters) if node.value not in (0, 1) else ()


@_of_kind(EditKind.COPY)
def copies(node: ast.AST, site: Site) -> _Options:
    match node, site.node:
        case ast.Name(), ast.For(iter=value) | ast.Assign(value=value) | ast.Return(value) if node is value:
            yield expression(f"{node.id}.copy()")
        case ast.Name(), ast.Expr(ast.Call(ast.Attribute(attr="append"), [value])) if node is value:
            yield expression(f"{node.id}.copy()")
        case ast.Name(name, ast.Store()), ast.Assign() if name in site.parameters:
            yield expression(f"{name}[:]")


@_of_kind(EditKind.RESULT)
def results(node: ast.AST, site: Site) -> _Options:
    if not isinstance(node, ast.Return):
        return
    if node.value is None or isinstance(node.value, ast.Constant | ast.Tuple | ast.List):
        yield from map(ast.Return, likely_results(site))
    else:
        yield from map(ast.Return, [*_off_by_one(node.value), ast.UnaryOp(ast.Not(), node.value)])


def likely_results(site: Site) -> Iterator[ast.expr]:
    lengths = (f"len({name})" for name in site.parameters)
    alone = ["[[]]", *(f"[{name}]" for name in site.parameters)]
    return map(
        expression, [*site.variables[::-1], *lengths, "False", "True", "0", "1", "-1", "[]", "''", "None", *alone]
    )


@_of_kind(EditKind.NAME)
def names(node: ast.AST, site: Site) -> _Options:
    match node:
        case ast.Name(name) if name in site.variables:
            yield from (ast.Name(other) for other in site.variables if other != name)
            yield from [ast.Constant(1)] if isinstance(site.node, ast.AugAssign) and node is site.node.value else ()
        case ast.Name(name, ast.Load()) if not any(getattr(each, "func", None) is node for each in site.parts):
            yield from map(ast.Name, site.variables)
        case ast.Attribute(ast.Name("self"), name) if name in site.variables:
            yield ast.Name(name)


@_of_kind(EditKind.TYPE)
def items(node: ast.AST, site: Site) -> _Options:
    """A position for its item, a pair for one of its parts, an item for a list of it, and the other way round."""
    loops = [each.node for each in site.ancestors() if isinstance(each.node, ast.For)]
    match node:
        case ast.Subscript(whole, index, ast.Load()) if not isinstance(index, ast.Slice):
            yield from [whole] if isinstance(index, ast.Constant) else [index]
        case ast.Name(name, ast.Load()) if any(getattr(loop.target, "id", "") == name for loop in loops):
            yield from (expression(f"{each}[{name}]") for each in site.parameters)
            yield from (expression(text.format(name)) for text in ("{}[0]", "{}[1]", "[{}]", "({},)"))
        case ast.List([only], ast.Load()):
            yield only
    if isinstance(site.node, ast.For) and node is site.node.iter:
        match node:
            case ast.Call(ast.Name("range"), [ast.Call(ast.Name("len"), [sequence])]):
                yield sequence
            case ast.Name(name):
                yield from (expression(text.format(name)) for text in ("range(len({}))", "{}.values()", "{}.split()"))


@_of_kind(EditKind.OPERATOR)
def orders(node: ast.AST, site: Site) -> _Options:
    match node:
        case ast.BinOp(left, operator, right) if not isinstance(operator, ast.Mult) and _number(right) != 1:
            yield but(node, left=right, right=left)
        case ast.Call(args=[first, second, *rest]):
            yield but(node, args=[second, first, *rest])
        case ast.Tuple([first, second]):
            yield but(node, elts=[second, first])
        case ast.IfExp(body=first, orelse=second):
            yield but(node, body=second, orelse=first)
        case ast.Compare(left, [ast.In() | ast.NotIn()], [right]):
            yield but(node, left=right, comparators=[left])


@_of_kind(EditKind.TYPE)
def conversions(node: ast.AST, site: Site) -> _Options:
    """A call that is missing around what is returned, read, compared or passed on."""
    compared = (each.left for each in site.parts if isinstance(each, ast.Compare))
    calls = (each for each in site.parts if isinstance(each, ast.Call))
    forms: tuple[str, ...]
    match node, site.node:
        case ast.Compare(ast.Name() | ast.Subscript() as left, [_], [ast.Name() | ast.Subscript() as right]), _:
            for form in _MEASURES:
                one, other = (expression(form.format(ast.unparse(side))) for side in (left, right))
                yield but(node, left=one, comparators=[other])
            return
        case ast.Constant() | ast.Compare() | ast.BoolOp(), _:
            return
        case ast.expr(), ast.Return(value) if node is value:
            forms = (*_CONVERSIONS, "tuple({})", "sorted({})", "len({})", "round({})", "round({}, 2)")
        case ast.Call(ast.Name("input")), _:
            forms = _CONVERSIONS
        case ast.Name(), _ if any(node is each for each in compared):
            forms = ("len({})", "int({})", "abs({})", "{}.lower()")
        case ast.Name(), ast.For(iter=value) if node is value:
            forms = ("{}.lower()", "sorted({})")
        case ast.Name(name), _ if name in site.parameters and any(node in each.args for each in calls):
            forms = ("abs({})", "str({})", "int({})")
        case _:
            return
    yield from (expression(form.format(f"({ast.unparse(node)})")) for form in forms)
