"""The methods that a piece of syntax calls on an object: `push` for `a.push`, `__add__` for `a + b`."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from grader.judge.rules.scopes import COMPREHENSIONS

_OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.MatMult: "matmul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.UAdd: "pos",
    ast.USub: "neg",
    ast.Invert: "invert",
}
# Of each comparison: what the left side is asked, and what the right side is asked if the left has no answer.
_COMPARISONS: dict[type, tuple[str, str]] = {
    ast.Eq: ("eq", "eq"),
    ast.NotEq: ("ne eq", "ne eq"),
    ast.Lt: ("lt", "gt"),
    ast.Gt: ("gt", "lt"),
    ast.LtE: ("le", "ge"),
    ast.GtE: ("ge", "le"),
}
_SUBSCRIPTS: dict[type, str] = {ast.Load: "getitem", ast.Store: "setitem", ast.Del: "delitem"}
_TRUTH, _TEXT, _ITEMS, _ORDER, _LOOKUP = "bool len", "str repr", "iter getitem", "lt gt", "eq hash"
# What a built-in asks of its arguments. Python calls the first of each entry's methods that the object has.
_OF_ARGUMENTS = {
    **{name: name for name in ("len", "abs", "repr", "hash", "round", "next", "divmod", "pow", "bytes", "complex")},
    **dict.fromkeys(("str", "print", "input"), _TEXT),
    **dict.fromkeys(("iter", "list", "tuple", "set", "frozenset", "dict", "sorted", "sum", "any", "all"), _ITEMS),
    **dict.fromkeys(("min", "max", "zip", "enumerate", "map", "filter"), _ITEMS),
    **dict.fromkeys(("range", "bin", "oct", "hex", "chr"), "index"),
    "ascii": "repr",
    "bool": _TRUTH,
    "float": "float index",
    "format": f"format {_TEXT}",
    "int": "int index",
    "reversed": "reversed getitem",
}
# What a built-in, or a method of a built-in type, may ask of the objects inside what it is given.
_OF_CONTENTS = {
    **dict.fromkeys(("str", "print", "repr", "ascii", "format"), "repr"),
    **dict.fromkeys(("sorted", "min", "max", ".sort"), _ORDER),
    **dict.fromkeys(("set", "frozenset", "dict", "hash", ".add", ".discard", ".get", ".setdefault"), _LOOKUP),
    **dict.fromkeys((".index", ".count", ".remove"), _LOOKUP),
    **dict.fromkeys(("any", "all", "filter"), _TRUTH),
    **dict.fromkeys((".join", ".extend", ".update"), f"{_ITEMS} next"),
    ".format": f"format {_TEXT}",
    "sum": "add radd",
}


@dataclass(frozen=True)
class Operation:
    methods: tuple[str, ...]
    """The first of these that the object has is called."""
    operand: ast.expr | None
    """None where the object has no expression of its own, such as the items that `sorted` compares."""
    assigns: bool = False
    """It sets or deletes an attribute, so of a property it calls no getter."""
    spelt: bool = False
    """The source names the method."""


def operations(node: ast.AST) -> Iterator[Operation]:
    match node:
        case ast.Attribute(value, name, context):
            yield Operation((name,), value, assigns=not isinstance(context, ast.Load), spelt=True)
            yield from _maybe("getattr getattribute get" if isinstance(context, ast.Load) else "setattr delattr set")
            yield from _maybe(_OF_CONTENTS.get(f".{name}", ""))
        case ast.Call(ast.Name("getattr"), [value, ast.Constant(str(name)), *_]):
            yield Operation((name,), value, spelt=True)
        case ast.Call(function):
            yield from _asks("call", function)
        case ast.BinOp(left, operator, right) | ast.AugAssign(left, operator, right):
            yield from _arithmetic(left, operator, right, in_place=isinstance(node, ast.AugAssign))
        case ast.Compare(left, comparisons, rights):
            for each in zip([left, *rights], comparisons, rights, strict=False):
                yield from _comparison(*each)
        case ast.UnaryOp(sign, operand):
            yield from _asks(_OPERATORS.get(type(sign), _TRUTH), operand)
        case ast.Subscript(value, index, context):
            yield from _asks(_SUBSCRIPTS[type(context)], value)
            yield from _asks("hash", index)
            yield from _maybe(f"{_LOOKUP} index missing")
        case ast.Set() | ast.Dict():
            yield from _maybe(_LOOKUP)
        case ast.FormattedValue(value, conversion):
            yield from _asks({ord("s"): _TEXT, -1: f"format {_TEXT}"}.get(conversion, "repr"), value)
            yield from _maybe("repr")
        case _:
            yield from _control(node)


def builtin_operations(name: str, call: ast.Call | None) -> Iterator[Operation]:
    """What a built-in does to its arguments. With no `call`, it is only passed on, as in `map(str, cells)`."""
    methods = _OF_ARGUMENTS.get(name, "")
    if call is None or any(isinstance(argument, ast.Starred) for argument in call.args):
        yield from _maybe(methods)
    elif methods:
        for argument in call.args:
            yield from _iteration(argument) if methods == _ITEMS else _asks(methods, argument)
    yield from _maybe(_OF_CONTENTS.get(name, ""))


def library_operations() -> Iterator[Operation]:
    """What a library may do to the objects in a list that it is given, as `heapq` and `copy` do."""
    return _maybe(f"{_ORDER} {_LOOKUP} copy deepcopy")


def _control(node: ast.AST) -> Iterator[Operation]:
    match node:
        case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.Assert(test):
            yield from _asks(_TRUTH, test)
        case ast.BoolOp(_, values):
            yield from _asks(_TRUTH, *values)
        case ast.For(_, items) | ast.Starred(items) | ast.YieldFrom(items) | ast.Assign([ast.Tuple()], items):
            yield from _iteration(items)
        case ast.withitem(manager):
            yield from _asks("enter", manager)
            yield from _asks("exit", manager)
        case ast.AsyncFor() | ast.AsyncWith() | ast.Await():
            yield from _maybe("aiter anext aenter aexit await")
        case _ if isinstance(node, COMPREHENSIONS):
            for generator in node.generators:
                yield from _iteration(generator.iter)
                yield from _asks(_TRUTH, *generator.ifs)
            yield from _maybe(_LOOKUP if isinstance(node, ast.SetComp | ast.DictComp) else "")


def _arithmetic(left: ast.expr, operator: ast.operator, right: ast.expr, in_place: bool) -> Iterator[Operation]:
    name = _OPERATORS[type(operator)]
    yield from _asks(f"i{name} {name}" if in_place else name, left)
    yield from _asks(f"r{name}", right) if isinstance(left, ast.Constant) else _maybe(f"r{name}")
    if isinstance(operator, ast.Mod) and isinstance(left, ast.Constant) and isinstance(left.value, str):
        yield from _maybe(_TEXT)


def _comparison(left: ast.expr, comparison: ast.cmpop, right: ast.expr) -> Iterator[Operation]:
    if isinstance(comparison, ast.In | ast.NotIn):
        yield from _asks(f"contains {_ITEMS}", right)
        yield from _maybe(f"{_LOOKUP} next")
    elif type(comparison) in _COMPARISONS:
        asked, reflected = _COMPARISONS[type(comparison)]
        yield from _asks(asked, left)
        # Lists compare their items, and `functools.total_ordering` makes each ordering from another.
        yield from _maybe(reflected if isinstance(comparison, ast.Eq | ast.NotEq) else "lt gt le ge eq")


def _iteration(items: ast.expr) -> Iterator[Operation]:
    yield from _asks(_ITEMS, items)
    yield from _asks("next", items)
    yield from _maybe("next")


def _asks(methods: str, *operands: ast.expr) -> Iterator[Operation]:
    return (Operation(tuple(f"__{name}__" for name in methods.split()), operand) for operand in operands)


def _maybe(methods: str) -> Iterator[Operation]:
    return (Operation((f"__{name}__",), None) for name in methods.split())
