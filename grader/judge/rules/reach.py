"""Everything that a function uses, itself or through the helpers that it reaches."""

import ast
from collections import defaultdict, deque
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from grader.judge.rules.names import Code, Meanings, Names
from grader.judge.rules.scopes import (
    COMPREHENSIONS,
    DEFINITIONS,
    FUNCTIONS,
    Module,
    evaluated_children,
    imported_names,
)
from grader.model.files import Source

_CONSTRUCTS: dict[type, tuple[str, ...]] = {
    ast.For: ("for", "loop"),
    ast.AsyncFor: ("for", "loop"),
    ast.While: ("while", "loop"),
    ast.Global: ("global",),
    **dict.fromkeys(COMPREHENSIONS, ("comprehension",)),
}
_BUILT_IN_METHODS = frozenset(name for kind in (list, dict, set, str, deque) for name in dir(kind))


@dataclass(frozen=True)
class Use:
    source: Source
    line: int
    certain: bool = True
    """False where the source leaves doubt, as over `x.sort()` beside a class with a `sort` method."""


@dataclass(frozen=True)
class _Attribute:
    name: str
    receiver: ast.expr
    function: ast.AST | None
    use: Use


class Reach:
    """`uses` maps each thing used, spelt as a rule would spell it, to the places where it is."""

    def __init__(self, names: Names, main: Module, function: str) -> None:
        self.uses: dict[str, list[Use]] = defaultdict(list)
        self._names = names
        self._whole = None if function else main
        self._seen: set[ast.AST] = set()
        self._pending: list[Code] = []
        self._calls: dict[tuple[ast.AST, ast.AST], Use] = {}
        self._attributes: list[_Attribute] = []
        self._members: dict[str, list[ast.AST]] = defaultdict(list)
        self._receivers: set[ast.AST] = set()
        if function:
            self._follow(names.meanings(main, ast.Name(function)), None, Use(main.source, 0))
        else:
            self._pending.append(Code(main, main.tree))
        while self._pending:
            self._visit(self._pending.pop())
        self._settle_attributes()
        self._find_recursion()

    def _visit(self, code: Code) -> None:
        module, node = code.module, code.node
        if node in self._seen:
            return
        self._seen.add(node)
        use = Use(module.source, getattr(node, "lineno", 0))
        for construct in _CONSTRUCTS.get(type(node), ()):
            self.uses[construct].append(use)
        if isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.Lambda):
            self._visit_expression(module, node, use)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for dotted in imported_names(node):
                self._note_import(dotted, use)
        elif isinstance(node, ast.ClassDef):
            for name, bindings in module.opened_by[node].bindings.items():
                self._members[name] += [binding.node for binding in bindings]
        if not _only_mentions(module, node):
            runs_definitions = module is self._whole or isinstance(node, ast.ClassDef)
            children = evaluated_children(node)
            self._pending += [Code(module, c) for c in children if runs_definitions or not isinstance(c, DEFINITIONS)]

    def _visit_expression(self, module: Module, node: ast.expr, use: Use) -> None:
        function = _function_around(module, node)
        match node:
            case ast.Name(_, ast.Store() | ast.Del()):
                return
            case ast.Attribute(receiver, name, ast.Store() | ast.Del()):
                self._receivers.add(receiver)
                self._members[name].append(node)
                return
            case ast.Lambda():
                self._follow((Code(module, node),), function, use)
            case ast.Attribute(receiver, name) | ast.Call(ast.Name("getattr"), [receiver, ast.Constant(str(name)), *_]):
                self._receivers.add(receiver)
                if not any(isinstance(each, Code) for each in self._names.meanings(module, node)):
                    self._attributes.append(_Attribute(name, receiver, function, use))
        # `count.calls += 1` inside `count` names the function without calling it.
        self._follow(self._names.meanings(module, node), None if node in self._receivers else function, use)

    def _follow(self, meanings: Meanings, caller: ast.AST | None, use: Use) -> None:
        for meaning in meanings:
            if isinstance(meaning, str):
                self.uses[f"name {meaning}"].append(use)
                self._note_import(meaning, use)
            elif not isinstance(meaning.node, ast.Module):
                self._pending.append(meaning)
                if caller and isinstance(meaning.node, FUNCTIONS):
                    self._calls.setdefault((caller, meaning.node), use)

    def _note_import(self, dotted: str, use: Use) -> None:
        parts = dotted.split(".", 10)
        for length in range(1, len(parts) + 1):
            self.uses[f"import {'.'.join(parts[:length])}"].append(use)

    def _settle_attributes(self) -> None:
        """The type of `x` in `x.name` is unknown, so it may be any reached class that has such a member."""
        for attribute in self._attributes:
            members, use = self._members.get(attribute.name, []), attribute.use
            on_self = isinstance(attribute.receiver, ast.Name) and attribute.receiver.id in ("self", "cls")
            if not (members and on_self):
                self.uses[f".{attribute.name}"].append(Use(use.source, use.line, not members))
            match attribute.receiver:
                case ast.Call(ast.Name("super")):
                    continue
            certain = len(members) == 1 and (on_self or attribute.name not in _BUILT_IN_METHODS)
            for member in members[:20]:
                if attribute.function and isinstance(member, FUNCTIONS):
                    self._calls.setdefault((attribute.function, member), Use(use.source, use.line, certain))

    def _find_recursion(self) -> None:
        certain = {call: use for call, use in self._calls.items() if use.certain}
        if uses := _cycle(certain) or _cycle(self._calls):
            self.uses["recursion"].append(min(uses, key=lambda use: (use.certain, use.line)))


def _cycle(calls: dict[tuple[ast.AST, ast.AST], Use]) -> list[Use]:
    sorter: TopologicalSorter[ast.AST] = TopologicalSorter()
    for caller, called in calls:
        sorter.add(called, caller)
    try:
        sorter.prepare()
    except CycleError as error:
        return [calls[call] for call in pairwise(error.args[1])]
    return []


def _function_around(module: Module, node: ast.AST) -> ast.AST | None:
    scope = module.scope_of.get(node)
    while scope and not isinstance(scope.node, FUNCTIONS):
        scope = scope.parent
    return scope.node if scope else None


def _only_mentions(module: Module, node: ast.AST) -> bool:
    """`items.sort` alone on a line does nothing, and nor does `order = sorted` until `order` is used."""
    match node:
        case ast.Expr(ast.Name() | ast.Attribute(ast.Name())):
            return True
        case ast.Assign([ast.Name()], ast.Name() | ast.Attribute(ast.Name())):
            return not isinstance(module.scope_of[node].node, ast.ClassDef)
    return False
