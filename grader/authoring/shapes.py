"""The shape of an argument, from its type hint or guessed, with a strategy and sample values for it."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from random import Random

from grader.formats.literals import read_literal
from grader.formats.syntax_trees import parse


@dataclass(frozen=True)
class InputShape:
    name: str
    """A builtin type's name, or `natural`, `tuple...` (of any length), `either` or `literal`."""
    parts: tuple["InputShape", ...] = ()
    values: tuple[object, ...] = ()


@dataclass(frozen=True)
class Bounds:
    """How much of a shape is used. A solution often doesn't cope with negative numbers or empty lists."""

    least: int
    most: int
    shortest: int
    words: tuple[str, ...] = ()
    """Strings that the solution looks for."""
    ragged: bool = True
    """Whether the lists in a list may differ in length."""


INT, FLOAT, STR, BOOL = InputShape("int"), InputShape("float"), InputShape("str"), InputShape("bool")
_NUMBERS, _WORDS, _COUNTS = InputShape("list", (INT,)), InputShape("list", (STR,)), InputShape("dict", (STR, INT))
_GRID, _PAIRS = InputShape("list", (_NUMBERS,)), InputShape("list", (InputShape("tuple", (STR, INT)),))
_UNKNOWN_ITEMS = (INT, STR, _NUMBERS, InputShape("tuple", (STR, INT)))
_USUAL = (INT, _NUMBERS, STR, _WORDS, _GRID, _PAIRS, _COUNTS, FLOAT, InputShape("set", (INT,)), BOOL)
_SYNONYMS = {
    **dict.fromkeys(("sequence", "mutablesequence", "iterable", "collection"), "list"),
    **dict.fromkeys(("mapping", "mutablemapping"), "dict"),
    "union": "either",
}
# What a parameter's name suggests.
_CLUES = (
    (_GRID, r"grid|matrix|board|table|rows"),
    (_COUNTS, r"dict|^d$|mapping|counts"),
    (_WORDS, r"words|names|strings|lines"),
    (STR, r"^s\d?$|str|text|word|name|sentence|char|letter"),
    (_NUMBERS, r"list|lst|seq|arr|..s$|^xs$|data"),
)
_BY_METHOD = {
    **{name: STR for name in dir(str) if not name.startswith("_") and not hasattr(list, name)},
    **dict.fromkeys(("items", "keys", "values", "get"), _COUNTS),
    **dict.fromkeys(("append", "sort", "pop"), _NUMBERS),
}
_COUNTING = re.compile(r"^[nkij]$|^(n|num)_|count|len|size|index|pos|times|width|height|sides|steps|move|age$|year")
_LETTERS = "abeAE1 "
_SAMPLE_WORDS = ("a", "level", "Python", "to be or not to be", "Hello World", "banana", "abc123", "aA")


def hinted(hint: ast.expr, aliases: Mapping[str, ast.expr]) -> list[InputShape]:
    """The shapes that fit a type hint: several if it leaves something open, and none if it isn't plain data."""
    match hint:
        case ast.Constant(None):
            return [InputShape("literal", values=(None,))]
        case ast.Constant(str(text)) if (tree := parse(text)) and tree.body and isinstance(tree.body[0], ast.Expr):
            return hinted(tree.body[0].value, aliases)
        case ast.Name(name) if name in aliases:
            return hinted(aliases[name], {other: value for other, value in aliases.items() if other != name})
        case ast.BinOp(left, ast.BitOr(), right):
            return _generic("either", [left, right], aliases)
        case ast.Name(name) | ast.Attribute(attr=name):
            return _generic(name.lower(), [], aliases)
        case ast.Subscript(ast.Name(name) | ast.Attribute(attr=name), inner):
            return _generic(name.lower(), inner.elts if isinstance(inner, ast.Tuple) else [inner], aliases)
    return []


def _generic(name: str, arguments: Sequence[ast.expr], aliases: Mapping[str, ast.expr]) -> list[InputShape]:
    name = _SYNONYMS.get(name, name)
    if name in ("int", "float", "str", "bool"):
        return [InputShape(name)]
    if name in ("any", "object", "t"):
        return list(_UNKNOWN_ITEMS)
    if name == "literal":
        try:
            return [InputShape(name, values=tuple(read_literal(ast.unparse(each)) for each in arguments))]
        except ValueError:
            return []
    if name == "optional":
        name, arguments = "either", [*arguments, ast.Constant(None)]
    if name == "tuple" and (not arguments or ast.unparse(arguments[-1]) == "..."):
        name, arguments = "tuple...", arguments[:-1]
    options: list[Sequence[InputShape]] = [hinted(each, aliases) for each in arguments]
    if name in ("list", "set", "tuple...", "dict") and len(options) != 1 + (name == "dict"):
        options = [(STR, INT), _UNKNOWN_ITEMS] if name == "dict" else [(INT, STR) if name == "set" else _UNKNOWN_ITEMS]
    if name not in ("list", "set", "tuple...", "dict", "tuple", "either") or not options:
        return []
    return [InputShape(name, parts) for parts in islice(product(*options), 8)]


def guessed(parameter: str, function: ast.FunctionDef) -> list[InputShape]:
    """Every usual shape, the likeliest first, by how the function uses the parameter and what it is called."""
    if any(_is_opened(node, parameter) for node in ast.walk(function)):
        return [STR]  # `open` would take a number too, for a descriptor.
    uses = {_shape_used(node, parameter) for node in ast.walk(function)}
    by_use = [shape for shape, _ in _CLUES if shape in uses]
    by_name = [shape for shape, name in _CLUES if re.search(name, parameter.lower())]
    certain = [shape for shape in by_use if shape != _NUMBERS]
    compares_text = [STR] if any(map(_compares_with_text, ast.walk(function))) else []
    return list(dict.fromkeys([*certain, *by_name, *by_use, *compares_text, *_USUAL]))


def _is_opened(node: ast.AST, parameter: str) -> bool:
    match node:
        case ast.Call(ast.Name("open"), [ast.Name(name), *_]):
            return name == parameter
    return False


def _shape_used(node: ast.AST, parameter: str) -> InputShape | None:
    """What this use of the parameter takes it for."""
    match node:
        case ast.Subscript(ast.Subscript(ast.Name(name))) if name == parameter:
            return _GRID
        case ast.For(ast.Name(row), ast.Name(name)) if name == parameter:
            return _GRID if _is_indexed(row, node) else _NUMBERS
        case ast.ListComp() | ast.GeneratorExp() | ast.SetComp() | ast.DictComp():
            loops = [each for each in node.generators if isinstance(each.iter, ast.Name) and each.iter.id == parameter]
            rows = [each.target.id for each in loops if isinstance(each.target, ast.Name)]
            return _GRID if any(_is_indexed(row, node) for row in rows) else None
        case ast.Call(ast.Attribute(_, "join"), [ast.Name(name)]) if name == parameter:
            return _WORDS
        case ast.Call(ast.Attribute(ast.Name(name), method)) if name == parameter:
            return _BY_METHOD.get(method)
        case ast.Call(ast.Name("len" | "sum"), [ast.Name(name)]) | ast.Subscript(ast.Name(name)) if name == parameter:
            return _NUMBERS
        case ast.For(_, ast.Name(name)) | ast.Compare(_, [ast.In() | ast.NotIn()], [ast.Name(name)]):
            return _NUMBERS if name == parameter else None
    return None


def _is_indexed(name: str, within: ast.AST) -> bool:
    indexed = (node.value for node in ast.walk(within) if isinstance(node, ast.Subscript))
    return any(isinstance(each, ast.Name) and each.id == name for each in indexed)


def _compares_with_text(node: ast.AST) -> bool:
    match node:
        case ast.Compare(_, [ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn()], [other]):
            holders = ast.List | ast.Tuple | ast.Set | ast.Dict
            first = next((each for each in ast.walk(other) if not isinstance(each, holders)), None)
            return isinstance(first, ast.Constant) and isinstance(first.value, str)
    return False


def narrowed(shape: InputShape, parameter: str, function: ast.FunctionDef) -> InputShape:
    """Make an int a natural number if it is a count or a position, unless the code shows that it may be negative."""
    is_count = shape == INT and _COUNTING.search(parameter.lower()) and not any(map(_minds_sign, ast.walk(function)))
    return InputShape("natural") if is_count else shape


def _minds_sign(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("abs" | "fabs") | ast.Attribute(_, "abs" | "fabs")):
            return True
        case ast.Compare(left, operators, others):
            has_zero = any(isinstance(each, ast.Constant) and each.value == 0 for each in (left, *others))
            return has_zero and any(isinstance(each, ast.Lt | ast.LtE | ast.Gt | ast.GtE) for each in operators)
    return False


def shape_of(value: object) -> Iterator[InputShape]:
    """An example's shape, if it shows one."""
    if type(value) in (int, float, str, bool):
        yield InputShape(type(value).__name__)
    elif isinstance(value, list | set | tuple) and value:
        name = "tuple..." if isinstance(value, tuple) else type(value).__name__
        yield from (InputShape(name, (part,)) for part in shape_of(next(iter(value))))
    elif isinstance(value, dict) and value:
        yield from (InputShape("dict", parts) for parts in product(*map(shape_of, next(iter(value.items())))))


def strategy(shape: InputShape, bounds: Bounds, nested: bool = False) -> str:
    parts = ", ".join(strategy(part, bounds, nested=True) for part in shape.parts)
    sizes = f"min_size={bounds.shortest}, max_size=6" if bounds.shortest else "max_size=6"
    match shape.name:
        case "int" | "natural":
            return f"integers({_least(shape, bounds)}, {bounds.most})"
        case "list" if nested and not bounds.ragged:
            return f"lists({parts}, min_size=3, max_size=3)"
        case "float":
            return f"floats({bounds.least}, {bounds.most}).map(lambda x: round(x, 2))"
        case "bool":
            return "booleans()"
        case "str":
            letters = "".join(dict.fromkeys([*_LETTERS, *(word for word in bounds.words if len(word) == 1)]))
            words = [word for word in bounds.words if len(word) > 1]
            return f"text({letters!r}, {sizes})" + (f" | sampled_from({words!r})" if words else "")
        case "literal":
            return f"sampled_from({list(shape.values)!r})"
        case "tuple" | "either":
            return f"{'tuples' if shape.name == 'tuple' else 'one_of'}({parts})"
        case "tuple...":
            return f"lists({parts}, {sizes}).map(tuple)"
    return f"{'dictionaries' if shape.name == 'dict' else shape.name + 's'}({parts}, {sizes})"


def _least(shape: InputShape, bounds: Bounds) -> int:
    return max(bounds.least, 0) if shape.name == "natural" else bounds.least


def sample(shape: InputShape, bounds: Bounds, random: Random, length: int) -> object:
    """Draw a value. Each collection has `length` items, so lists match and grids are square; 0 gives the low edge."""

    def items(part: InputShape) -> list[object]:
        return [sample(part, bounds, random, length) for _ in range(max(length, bounds.shortest))]

    match shape.name:
        case "int" | "natural":
            least = _least(shape, bounds)
            index = random.randint(max(least, 0), max(length - 1, 1))
            others = [random.randint(max(least, -2), 9), random.randint(least, bounds.most)]
            return random.choice([index, index, *others]) if length else least
        case "float":
            return random.randint(2 * bounds.least, 2 * bounds.most) / 2 if length else float(bounds.least)
        case "bool":
            return random.random() < 0.5
        case "str":
            words = random.choice([bounds.words, bounds.words, ()]) or _SAMPLE_WORDS
            return random.choice(words) if length else "a" * bounds.shortest
        case "literal":
            return random.choice(shape.values)
        case "either":
            return sample(random.choice(shape.parts), bounds, random, length)
        case "tuple":
            return tuple(sample(part, bounds, random, length) for part in shape.parts)
        case "dict":
            return dict(zip(*map(items, shape.parts), strict=True))
    return {"list": list, "set": set, "tuple...": tuple}[shape.name](items(shape.parts[0]))
