"""What can be told of an expression's value without running it: its type, or the whole number that it comes to."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.judge.diagnose.code import Block, end_of, start_of
from grader.judge.diagnose.effects import gives_nothing
from grader.judge.diagnose.failure import length
from grader.model.values import Value, type_name

LAZY = frozenset({"range", "map", "filter", "zip", "reversed", "enumerate", "generator", "dict_values"})
_PLAIN = frozenset({"list", "tuple", "set", "dict", "str", "int", "float", "bool"})
_BY_FUNCTION = {name: name for name in (*_PLAIN, *LAZY, "type")}
_BY_FUNCTION |= {"len": "int", "sorted": "list", "input": "str", "print": "None"}
_BY_METHOD = {"sort": "None", "reverse": "None", "append": "None", "split": "list", "values": "dict_values"}
_BY_METHOD |= dict.fromkeys(("lower", "upper", "strip", "join"), "str")
_BY_SYNTAX = {ast.List: "list", ast.ListComp: "list", ast.Tuple: "tuple", ast.Set: "set", ast.SetComp: "set"}
_BY_SYNTAX |= {ast.Dict: "dict", ast.DictComp: "dict", ast.JoinedStr: "str", ast.GeneratorExp: "generator"}
_MOST_STORES = 4


@dataclass(frozen=True)
class Known:
    block: Block
    passed: Mapping[str, Value]
    depth: int = 4
    """How many more variables may be followed."""

    def type(self, node: ast.expr) -> str:
        """The name of one of Python's own types, or nothing if it is in doubt."""
        match node:
            case ast.Constant(value):
                return _plain(type(value).__name__)
            case ast.Name(name):
                return _plain(type_name(self.passed[name])) if name in self.passed else self._variable_type(node)
            case ast.Call(ast.Name(name)) if not self.block.owner(name):
                return _BY_FUNCTION.get(name, "")
            case ast.Call(ast.Name(name)) if self.block.owner(name) is self.block.file.top:
                return "None" if (helper := self.block.file.function(name)) and gives_nothing(helper) else ""
            case ast.Call(ast.Attribute(subject, method)) if self.type(subject) in _PLAIN:
                return _BY_METHOD.get(method, "")
            case ast.Attribute(subject, method) if self.type(subject) == "str" and hasattr(str, method):
                return "function"
            case ast.Subscript(subject, index):
                whole = self.type(subject)
                return whole if whole == "str" or (isinstance(index, ast.Slice) and whole in _PLAIN) else ""
        return _BY_SYNTAX.get(type(node), "")

    def number(self, node: ast.expr) -> int | None:
        match node:
            case ast.Constant(int(value)):
                return value
            case ast.UnaryOp(ast.USub(), operand) if (number := self.number(operand)) is not None:
                return -number
            case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
                first, second = self.number(left), self.number(right)
                if first is not None and second is not None:
                    return first + second if isinstance(sign, ast.Add) else first - second
            case ast.Call(ast.Name("len"), [ast.Name(name)]):
                return length(self.passed.get(name))
            case ast.Name(name) if name in self.passed:
                given = self.passed[name]
                return given if isinstance(given, int) else None
            case ast.Name(name):
                match self._stores(name):
                    case [ast.Assign(_, assigned)]:
                        return self._deeper.number(assigned)
        return None

    @property
    def _deeper(self) -> "Known":
        return Known(self.block, self.passed, self.depth - 1)

    def _stores(self, name: str) -> Sequence[ast.AST]:
        """What holds the name, wherever one of the block's own variables is set."""
        block, stores = self.block, self.block.stores.get(name, [])
        if not self.depth or len(stores) > _MOST_STORES or name in block.parameters or name in block.shared:
            return []
        return [block.parents[each] for each in stores]

    def _variable_type(self, name: ast.Name) -> str:
        stores = self._stores(name.id)
        straight = [each for each in stores if isinstance(each, ast.Assign) and each in self.block.body]
        if len(straight) == len(stores):
            stores = [each for each in straight if end_of(each) < start_of(name)][-1:]
        types = {self._deeper._stored_type(each) for each in stores}
        return types.pop() if len(types) == 1 else ""

    def _stored_type(self, store: ast.AST) -> str:
        match store:
            case ast.Assign(_, value):
                return self.type(value)
            case ast.For(iter=items) | ast.comprehension(iter=items):
                return {"str": "str", "range": "int"}.get(self.type(items), "")
        return ""


def is_value(node: ast.expr, value: Value) -> bool:
    """Whether it is that number, string, truth value, None or empty list or tuple, written out."""
    match node:
        case ast.Constant(written):
            return type(written) is type(value) and written == value
        case ast.UnaryOp(ast.USub(), ast.Constant(int(size) | float(size))):
            return -size == value
        case ast.List([]) | ast.Tuple([]):
            return length(value) == 0 and type_name(value) == _BY_SYNTAX[type(node)]
    return False


def _plain(name: str) -> str:
    return name if name in _PLAIN else ""
