"""A student's classes: their members, and which of them an expression's value belongs to."""

import ast
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from grader.judge.rules.names import Code, Names
from grader.judge.rules.scopes import COMPREHENSIONS, DEFINITIONS, Binding, Module, Scope, own_nodes

Classes: TypeAlias = frozenset[Code] | None
"""None where the source doesn't show. Empty for a value of Python's own, such as a list."""

_MOST_STEPS = 30
_MOST_ALTERNATIVES = 20
_PLAIN: frozenset[Code] = frozenset()
_DISPLAYS = (ast.Constant, ast.JoinedStr, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.Compare, *COMPREHENSIONS)
_MAKE_PLAIN_VALUES = frozenset(
    {"bool", "dict", "float", "input", "int", "len", "list", "range", "repr", "set", "sorted", "str", "tuple"}
    | {"collections.deque", "collections.defaultdict", "collections.Counter"}
)
_INERT_BASES = frozenset({"object", "abc.ABC", "typing.NamedTuple", "enum.Enum"})


class Objects:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._known: dict[object, Classes] = {}
        self._depth = 0

    def lineage(self, start: Code) -> list[Code]:
        """The class, and then the student's classes that it inherits from."""
        found = [start]
        for each in found:
            bases = (base for base in self._bases(each) if isinstance(base, Code) and is_class(base))
            found += [base for base in dict.fromkeys(bases) if base not in found][: _MOST_ALTERNATIVES - len(found)]
        return found

    def has_foreign_base(self, start: Code) -> bool:
        """Whether it inherits from a library or the spec, which may then call any method that it overrides."""
        bases = (base for each in self.lineage(start) for base in self._bases(each))
        return any(isinstance(base, str) and base not in _INERT_BASES for base in bases)

    def lookup(self, start: Code, names: Iterable[str], assigns: bool = False) -> list[Code]:
        """The first of the names that the class has or inherits."""
        lineage = self.lineage(start)
        return next((found for name in names for each in lineage if (found := members(each, name, assigns))), [])

    def lookup_each(self, start: Code, names: Iterable[str]) -> list[Code]:
        """What the class has or inherits under each of the names."""
        return [member for name in names for member in self.lookup(start, [name])]

    def all_members(self, start: Code, setters: bool = False) -> Iterator[Code]:
        """All that the class has or inherits, even what it overrides."""
        for each in self.lineage(start):
            for name in member_names(each):
                yield from members(each, name) + (members(each, name, assigns=True) if setters else [])

    def classes_of(self, module: Module, node: ast.AST) -> Classes:
        """The classes of which an expression may be an instance. A class stands for its instances."""
        if node not in self._known and self._depth < _MOST_STEPS:
            self._known[node] = None  # Ends a circle of assignments or calls.
            self._depth += 1
            self._known[node] = self._classes_of(module, node)
            self._depth -= 1
        return self._known.get(node)

    def returned_by(self, function: Code) -> Classes:
        if is_class(function):
            return frozenset({function})
        if not isinstance(function.node, ast.FunctionDef) or function.node.decorator_list:
            return None
        if function not in self._known:
            self._known[function] = None
            results = [node.value for node in own_nodes(function.node) if isinstance(node, ast.Return) and node.value]
            self._known[function] = self._of_all(function.module, results)
        return self._known[function]

    def _bases(self, code: Code) -> Iterator[Code | str]:
        for base in getattr(code.node, "bases", ())[:_MOST_ALTERNATIVES]:
            yield from self._names.meanings(code.module, base.value if isinstance(base, ast.Subscript) else base)

    def _classes_of(self, module: Module, node: ast.AST) -> Classes:
        match node:
            case ast.IfExp(_, one, other):
                return self._of_all(module, [one, other])
            case ast.BinOp(left, _, right):
                return _PLAIN if self._of_all(module, [left, right]) == _PLAIN else None
            case ast.Call(function):
                return self._made_by(module, function)
            case ast.Name(name) if (scope := module.owner(node)) and not scope.bindings[name][0].imported:
                bindings = scope.bindings[name]
                if len(bindings) > _MOST_ALTERNATIVES:
                    return None
                return _union(self._bound(module, scope, binding) for binding in bindings)
            case ast.Attribute(receiver, name) if class_of_self(module, receiver):
                return self._field(module, name)
            case ast.Name() | ast.Attribute():
                meanings = self._names.meanings(module, node)
                return _union(self._meant(each) for each in meanings) if meanings else None
        return _PLAIN if isinstance(node, _DISPLAYS) else None

    def _meant(self, meaning: Code | str) -> Classes:
        if isinstance(meaning, str):
            return None
        if isinstance(meaning.node, (*DEFINITIONS, ast.Module)):
            return frozenset({meaning}) if is_class(meaning) else _PLAIN
        return self.classes_of(meaning.module, meaning.node)

    def _bound(self, module: Module, scope: Scope, binding: Binding) -> Classes:
        if own := _class_given_to(module, scope, binding.node):
            return frozenset({own})
        if binding.value:
            return self.classes_of(module, binding.value)
        return self._meant(Code(module, binding.node)) if isinstance(binding.node, DEFINITIONS) else None

    def _made_by(self, module: Module, function: ast.expr) -> Classes:
        if own := class_of_self(module, function):
            return frozenset({own})
        meanings = self._names.meanings(module, function)
        made = (
            self.returned_by(each) if isinstance(each, Code) else _PLAIN if each in _MAKE_PLAIN_VALUES else None
            for each in meanings
        )
        return _union(made) if meanings else None

    def _field(self, module: Module, name: str) -> Classes:
        """The classes of an attribute. One that starts as None awaits an object, which may come from anywhere."""
        values = module.fields.get(name, [None])
        if any(value is None or (isinstance(value, ast.Constant) and value.value is None) for value in values[:50]):
            return None
        return self._of_all(module, [value for value in values[:50] if value])

    def _of_all(self, module: Module, nodes: list[ast.expr]) -> Classes:
        if len(nodes) > _MOST_ALTERNATIVES:
            return None
        return _union(self.classes_of(module, node) for node in nodes)


def is_class(code: Code) -> bool:
    return isinstance(code.node, ast.ClassDef)


def member_names(code: Code) -> list[str]:
    return list(code.module.opened_by[code.node].bindings)


def members(code: Code, name: str, assigns: bool = False) -> list[Code]:
    """What a class itself gives to a name. With `assigns`, the property's setter and deleter."""
    bindings = code.module.opened_by[code.node].bindings.get(name, [])
    nodes = (binding.value or binding.node for binding in bindings)
    return [Code(code.module, node) for node in nodes if _is_setter(node) == assigns or isinstance(node, ast.Call)]


def class_of_self(module: Module, node: ast.AST) -> Code | None:
    """The class of the method whose first parameter this name is, whatever the student calls it."""
    if isinstance(node, ast.Name) and (scope := module.owner(node)):
        bindings = scope.bindings[node.id]
        return _class_given_to(module, scope, bindings[0].node) if len(bindings) == 1 else None
    return None


def _class_given_to(module: Module, scope: Scope, parameter: ast.AST) -> Code | None:
    method = scope.node
    if not (isinstance(method, ast.FunctionDef) and scope.parent and isinstance(scope.parent.node, ast.ClassDef)):
        return None
    is_static = any(isinstance(each, ast.Name) and each.id == "staticmethod" for each in method.decorator_list)
    is_first = parameter in [*method.args.posonlyargs, *method.args.args][:1]
    return Code(module, scope.parent.node) if is_first and not is_static else None


def _is_setter(node: ast.AST) -> bool:
    decorators = getattr(node, "decorator_list", ())
    return any(isinstance(each, ast.Attribute) and each.attr in ("setter", "deleter") for each in decorators)


def _union(parts: Iterable[Classes]) -> Classes:
    found = _PLAIN
    for part in parts:
        if part is None:
            return None
        found |= part
    return found
