"""A statement as a flat list in which each variable is tied to its scope, so that it can be compared under renaming."""

import ast
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.formats.outline import does_nothing

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_BINDING_FIELD = {ast.ExceptHandler: "name", ast.MatchAs: "name", ast.MatchStar: "name", ast.MatchMapping: "rest"}


@dataclass(eq=False)
class Scope:
    node: ast.AST
    outer: "Scope | None"
    """None stands for the module."""
    bound: set[str] = field(default_factory=set)
    parameters: set[str] = field(default_factory=set)
    globals: set[str] = field(default_factory=set)
    nonlocals: set[str] = field(default_factory=set)


class Variable(NamedTuple):
    scope: Scope | None
    name: str


class Flattened:
    """One top-level statement, without its docstrings and `pass`."""

    def __init__(self, tree: ast.stmt) -> None:
        self.tree = tree
        self.parts: list[object] = []
        """Each is a Variable or a plain value."""
        self.attributes: set[str] = set()
        self.sets_attributes = False
        self.keywords: set[str | None] = set()
        """Those of its calls. None is for `**`."""
        self.imports: set[str] = set()
        self.visible: set[str] = set()
        """Names whose spelling shows when it runs: of imports, classes and their members."""
        self.is_generic = False
        """It has type parameters, whose scopes are not followed."""
        self._stores: list[Variable] = []
        self._pending: list[tuple[object, Scope | None]] = [(tree, None)]
        while self._pending:
            self._take(*self._pending.pop())
        self.parts = [_resolved(*part) if isinstance(part, Variable) else part for part in self.parts]
        self.variables = {part for part in self.parts if isinstance(part, Variable)}
        self.mentions = {name for scope, name in self.variables if scope is None}
        """The module's names and the builtins that it reads or sets."""
        self.binds = {name for scope, name in (_resolved(*each) for each in self._stores) if scope is None}
        """The module's names that it sets, even through `global`."""

    def _take(self, node: object, scope: Scope | None) -> None:
        if isinstance(node, ast.Name):
            self._name(node.id, scope, binds=not isinstance(node.ctx, ast.Load))
        elif isinstance(node, list):
            items = [(item, scope) for item in node if not does_nothing(item)]
            self.parts.append(len(items))
            self._pending += items
        elif isinstance(node, ast.Constant):
            # Python refuses to write a very long integer in decimal.
            self.parts.append(("constant", hex(node.value) if type(node.value) is int else [node.value]))
        elif isinstance(node, ast.AST):
            self.parts.append(type(node).__name__)
            fields = {name: (getattr(node, name, None), scope) for name in node._fields if name != "ctx"}
            if type(node) in _SPECIAL:
                self._place(node, scope, fields)
            self._pending += fields.values()
        else:
            self.parts.append(node)

    def _name(self, name: str, scope: Scope | None, *, binds: bool = True) -> None:
        self.parts.append(Variable(scope, name))
        if binds:
            self._stores.append(Variable(scope, name))
            if scope:
                scope.bound.add(name)
                if isinstance(scope.node, ast.ClassDef):
                    self.visible.add(name)

    def _place(self, node: ast.AST, scope: Scope | None, fields: dict[str, tuple[object, Scope | None]]) -> None:
        """Note the names that a node spells, and move each of its fields to the scope in which Python reads it."""
        self.is_generic |= bool(getattr(node, "type_params", None))
        if isinstance(node, ast.Attribute):
            self.attributes.add(node.attr)
            self.sets_attributes |= not isinstance(node.ctx, ast.Load)
        elif isinstance(node, ast.keyword):
            self.keywords.add(node.arg)
        elif isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            self._definition(node, scope, fields)
        elif isinstance(node, ast.arguments) and scope:
            fields |= {name: (fields[name][0], scope.outer) for name in ("defaults", "kw_defaults")}
        elif isinstance(node, ast.arg) and scope:
            scope.parameters.add(node.arg)
            fields |= {"arg": (_stored(node.arg), scope), "annotation": (node.annotation, scope.outer)}
        elif isinstance(node, _COMPREHENSIONS):
            inner = Scope(node, scope)
            fields |= {name: (value, inner) for name, (value, _) in fields.items()}
        elif isinstance(node, ast.comprehension) and scope and isinstance(scope.node, _COMPREHENSIONS):
            fields["iter"] = node.iter, scope.outer if node is scope.node.generators[0] else scope
        elif isinstance(node, ast.NamedExpr):
            while scope and isinstance(scope.node, _COMPREHENSIONS):
                scope = scope.outer
            fields["target"] = node.target, scope
        elif isinstance(node, ast.Global | ast.Nonlocal):
            if scope:
                (scope.globals if isinstance(node, ast.Global) else scope.nonlocals).update(node.names)
            fields["names"] = [ast.Name(name, ast.Load()) for name in node.names], scope
        elif isinstance(node, ast.ImportFrom):
            self.imports.update((node.module or "").split("."))
        elif isinstance(node, ast.alias):
            self.imports.update(node.name.split("."))
            self.visible.add(name := node.asname or node.name.partition(".")[0])
            self._name(name, scope)
        elif (key := _BINDING_FIELD.get(type(node))) and getattr(node, key):
            fields[key] = _stored(getattr(node, key)), scope

    def _definition(self, node: ast.AST, scope: Scope | None, fields: dict[str, tuple[object, Scope | None]]) -> None:
        inner = Scope(node, scope)
        fields |= {name: (fields[name][0], inner) for name in ("args", "body") if name in fields}
        if name := getattr(node, "name", ""):
            fields["name"] = _stored(name), scope
            if isinstance(node, ast.ClassDef):
                self.visible.add(name)


_SPECIAL = frozenset(
    {ast.Attribute, ast.keyword, ast.ClassDef, ast.arguments, ast.arg, ast.comprehension, ast.NamedExpr}
    | {ast.Global, ast.Nonlocal, ast.ImportFrom, ast.alias, *_FUNCTIONS, *_COMPREHENSIONS, *_BINDING_FIELD}
    | set(filter(None, [getattr(ast, "TypeAlias", None)]))
)


def _stored(name: str) -> ast.Name:
    return ast.Name(name, ast.Store())


def _resolved(start: Scope | None, name: str) -> Variable:
    """The variable that a name means where it stands. A class's names can't be seen from the scopes inside it."""
    scope = start
    while scope:
        if scope is start or not isinstance(scope.node, ast.ClassDef):
            if name in scope.globals:
                break
            if name in scope.bound and name not in scope.nonlocals:
                # Until a class has set a name, it reads the module's.
                return Variable(None if isinstance(scope.node, ast.ClassDef) else scope, name)
        scope = scope.outer
    return Variable(None, name)
