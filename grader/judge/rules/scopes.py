"""Python's scopes, from the source alone: where each name in a module is bound."""

import ast
import builtins
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from grader.formats.syntax_trees import is_main_guard, parse
from grader.model.files import Source

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_LEAVE_THE_BLOCK = (ast.Return, ast.Raise, ast.Break, ast.Continue)


@dataclass(eq=False)
class Scope:
    node: ast.AST
    parent: "Scope | None" = None
    bindings: "dict[str, list[Binding]]" = field(default_factory=dict)
    declared: dict[str, type] = field(default_factory=dict)
    """The names in its `global` and `nonlocal` statements, each with the kind of statement."""


@dataclass(frozen=True)
class Binding:
    """One statement or parameter that gives a name a meaning."""

    node: ast.AST
    value: ast.expr | None = None
    imported: str = ""
    """A dotted name, with its leading dots if it is relative."""


class Module:
    def __init__(self, source: Source, tree: ast.Module) -> None:
        self.source = source
        self.tree = tree
        self.top = Scope(tree)
        self.scope_of: dict[ast.AST, Scope] = {}
        """The scope in which each node is evaluated."""
        self.opened_by: dict[ast.AST, Scope] = {}
        self.starred: list[str] = []
        """The modules of its `from … import *` statements."""
        self.fields: dict[str, list[ast.expr | None]] = {}
        """The values that are assigned to each attribute, of whatever object. None is one that isn't spelt out."""
        self._unconditional = set(tree.body)
        self._assigned: dict[ast.AST, ast.expr] = {}
        self._called: set[ast.AST] = set()
        self._guarded = {node for each in tree.body if is_main_guard(each) for node in ast.walk(each)}
        self._read()

    def owner(self, name: ast.Name) -> Scope | None:
        """The scope whose binding a use of a name sees. None for a built-in or undefined name."""
        start = self.scope_of.get(name, self.top)
        scope: Scope | None = start
        while scope:
            if scope.declared.get(name.id) is ast.Global:
                return self.top if name.id in self.top.bindings else None
            bindings = scope.bindings.get(name.id)
            if bindings and _sees(name, start, scope, bindings[0]):
                return None if self._calls_past_a_driver(name, bindings) else scope
            scope = scope.parent
        return None

    def enclosing(self, node: ast.AST, kinds: type | tuple[type, ...]) -> ast.AST | None:
        """The innermost function or class of these kinds in whose scope the node runs."""
        scope = self.scope_of.get(node)
        while scope and not isinstance(scope.node, kinds):
            scope = scope.parent
        return scope.node if scope else None

    def is_reset(self, name: ast.AST) -> bool:
        """Whether it is a global to which the function that uses it gives a value of its own."""
        scope = self.scope_of.get(name)
        if not (isinstance(name, ast.Name) and scope and scope.declared.get(name.id) is ast.Global):
            return False
        return any(each.value and self.scope_of[each.node] is scope for each in self.top.bindings.get(name.id, ()))

    def _calls_past_a_driver(self, name: ast.Name, bindings: list[Binding]) -> bool:
        """Whether a call means a builtin that is rebound only under the main guard, as by `sum = total(xs)`."""
        is_value = all(isinstance(each.node, ast.Name) and not isinstance(each.value, ast.Lambda) for each in bindings)
        is_hidden = is_value and all(each.node in self._guarded for each in bindings)
        return is_hidden and name in self._called and name not in self._guarded and hasattr(builtins, name.id)

    def _read(self) -> None:
        # A stack, not recursion: a long chain of `elif` or `+` is a very deep tree.
        pending: list[tuple[ast.AST, Scope]] = [(node, self.top) for node in reversed(self.tree.body)]
        while pending:
            node, scope = pending.pop()
            self.scope_of[node] = scope
            self._note_bindings(node, scope)
            pending += reversed(self._children(node, scope))

    def _children(self, node: ast.AST, scope: Scope) -> list[tuple[ast.AST, Scope]]:
        if isinstance(node, ast.NamedExpr):
            return [(node.value, scope), (node.target, _outside_comprehensions(scope))]
        if not isinstance(node, (*DEFINITIONS, ast.Lambda, *COMPREHENSIONS)):
            return [(child, scope) for child in evaluated_children(node)]
        inner = self.opened_by[node] = Scope(node, scope)
        if isinstance(node, ast.ClassDef):
            # A decorated `def` may add to an earlier one of its name, as a property's setter does.
            plain = [each for each in node.body if isinstance(each, ast.FunctionDef) and not each.decorator_list]
            self._unconditional.update(plain)
        outside = set(_evaluated_outside(node))
        return [(child, scope if child in outside else inner) for child in evaluated_children(node)]

    def _note_bindings(self, node: ast.AST, scope: Scope) -> None:
        match node:
            case ast.Name(name, ast.Store()):
                self._bind(scope, name, Binding(node, self._assigned.get(node)))
            case ast.Attribute(_, name, ast.Store()):
                self.fields.setdefault(name, []).append(self._assigned.get(node))
            case ast.Call(function):
                self._called.add(function)
            case ast.Assign(targets, value):
                self._assigned.update(pair for target in targets for pair in _paired(target, value))
            case ast.AnnAssign(target, _, ast.expr() as value) | ast.NamedExpr(target, value):
                self._assigned[target] = value
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                self._bind(scope, name, Binding(node))
            case ast.arg(name) | ast.ExceptHandler(_, str(name)) | ast.MatchAs(_, str(name)) | ast.MatchStar(str(name)):
                self._bind(scope, name, Binding(node))
            case ast.Global(names) | ast.Nonlocal(names):
                scope.declared.update(dict.fromkeys(names, type(node)))
            case ast.Import() | ast.ImportFrom():
                self._bind_imports(node, scope)

    def _bind_imports(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        for alias, dotted in zip(node.names, imported_names(node), strict=True):
            if alias.name == "*":
                self.starred.append(dotted.removesuffix(".*"))
            elif alias.asname or isinstance(node, ast.ImportFrom):
                self._bind(scope, alias.asname or alias.name, Binding(node, imported=dotted))
            else:
                package = dotted.partition(".")[0]
                self._bind(scope, package, Binding(node, imported=package))

    def _bind(self, scope: Scope, name: str, binding: Binding) -> None:
        if scope.declared.get(name) is ast.Global:
            scope = self.top
        while scope.declared.get(name) is ast.Nonlocal and scope.parent:
            scope = scope.parent
        if binding.node in self._unconditional:
            # Students keep earlier tries in the file. Only the last `def` of a name runs.
            scope.bindings.pop(name, None)
        scope.bindings.setdefault(name, []).append(binding)


@lru_cache(maxsize=16)
def read_module(source: Source) -> Module | None:
    tree = parse(source.text)
    return Module(source, tree) if tree else None


def imported_names(node: ast.Import | ast.ImportFrom) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    prefix = "." * node.level + (f"{node.module}." if node.module else "")
    return [prefix + alias.name for alias in node.names]


def evaluated_children(node: ast.AST) -> list[ast.AST]:
    """A node's children, but for type hints: `-> list` is no use of `list`."""
    if isinstance(node, ast.Name | ast.Constant | ast.arg):
        return []
    hint = getattr(node, "returns", None) or getattr(node, "annotation", None)
    children: list[ast.AST] = []
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.arguments | ast.comprehension):
            children += ast.iter_child_nodes(child)
        elif child is not hint and child._fields:
            children.append(child)
    return children


def own_nodes(start: ast.AST) -> Iterator[ast.AST]:
    """The nodes that run when `start` does, parents first. The inside of a nested function or class is left out."""
    pending = [start]
    while pending:
        node = pending.pop()
        yield node
        if (node is start or not isinstance(node, (*DEFINITIONS, ast.Lambda))) and not _only_mentions(node):
            pending += reversed(_live_children(node))


def _live_children(node: ast.AST) -> list[ast.AST]:
    """The children that can run. Students keep earlier tries below a `return`, or under `if False`."""
    children = evaluated_children(node)
    if not isinstance(node, ast.stmt | ast.ExceptHandler | ast.match_case):
        return children
    dead: set[ast.AST] = set()
    for block in (getattr(node, "body", []), getattr(node, "orelse", [])):
        ends = (at for at, each in enumerate(block) if isinstance(each, _LEAVE_THE_BLOCK))
        dead.update(block[next(ends, len(block)) + 1 :])
    if isinstance(node, ast.If) and isinstance(node.test, ast.Constant):
        dead.update(node.orelse if node.test.value else node.body)
    return [child for child in children if child not in dead]


def _only_mentions(node: ast.AST) -> bool:
    """Whether a statement names something without using it, as `items.sort` and `order = sorted` do."""
    match node:
        case ast.Expr(ast.Name() | ast.Attribute(ast.Name())):
            return True
        case ast.Assign([ast.Name()], ast.Name() | ast.Attribute(ast.Name()) | ast.Lambda()):
            return True
    return False


def _evaluated_outside(node: ast.AST) -> list[ast.AST | None]:
    """The parts of a definition or comprehension that belong to the scope around it."""
    if isinstance(node, COMPREHENSIONS):
        return [node.generators[0].iter]
    if isinstance(node, FUNCTIONS):
        return [*node.args.defaults, *node.args.kw_defaults, *getattr(node, "decorator_list", ())]
    return [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.stmt)]


def _outside_comprehensions(scope: Scope) -> Scope:
    while isinstance(scope.node, COMPREHENSIONS) and scope.parent:
        scope = scope.parent
    return scope


def _paired(target: ast.expr, value: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    match target, value:
        case (ast.Tuple(names) | ast.List(names), ast.Tuple(values) | ast.List(values)) if len(names) == len(values):
            yield from zip(names, values, strict=True)
        case _:
            yield target, value


def _sees(name: ast.Name, start: Scope, scope: Scope, first: Binding) -> bool:
    """Whether a name used in `start` finds a binding of `scope`, of which `first` is the earliest."""
    if isinstance(scope.node, (*FUNCTIONS, *COMPREHENSIONS)):
        return True
    if scope is not start:
        return scope.parent is None
    # A module or class body runs from top to bottom, so `old = sorted` above `def sorted` takes the built-in.
    bound = first.value or first.node
    return not hasattr(name, "lineno") or _end(bound) < _end(name)


def _end(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)
