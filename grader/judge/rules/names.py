"""What a name or attribute stands for, through aliases and imports, across a student's modules."""

import ast
import builtins
import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from grader.judge.rules.scopes import DEFINITIONS, Binding, Module, Scope, read_module
from grader.model.files import Source

_MOST_STEPS = 40
_MOST_MEANINGS = 100
_IMPORTERS = frozenset({"__import__", "importlib.import_module"})


@dataclass(frozen=True)
class Code:
    """Something that the student wrote: a module, a definition, or an expression given to a name."""

    module: Module
    node: ast.AST


Meaning: TypeAlias = Code | str
"""A string is the full name of something from outside, such as `sorted` or `heapq.nlargest`."""
Meanings: TypeAlias = tuple[Meaning, ...]


class Names:
    def __init__(self, main: Source, sources: Sequence[Source], file: str = "") -> None:
        """`file` is what the task calls the main module, whatever the student has called it."""
        self._sources = {source.name: source for source in (*sources, main)}
        self._folder = posixpath.dirname(main.name)
        self._main = main
        self._main_name = posixpath.splitext(file)[0]
        self.cases: Module | None = None
        """The cases' code, which sees the names of the student's module, in which it runs."""
        self._modules: dict[str, Module | None] = {}
        self._known: dict[object, Meanings] = {}
        self._depth = 0

    def module(self, name: str) -> Module | None:
        if name not in self._modules:
            self._modules[name] = read_module(self._sources[name]) if name in self._sources else None
        return self._modules[name]

    def may_have_classes(self) -> bool:
        main = self.module(self._main.name)
        scopes = main.opened_by if main else ()
        return len(self._sources) > 1 or any(isinstance(node, ast.ClassDef) for node in scopes)

    def module_name(self, module: Module) -> str:
        """The dotted name by which it is imported."""
        if module.source.name == self._main.name and self._main_name:
            return self._main_name
        path = posixpath.splitext(module.source.name)[0].removeprefix(f"{self._folder}/")
        return path.removesuffix("/__init__").replace("/", ".")

    def spellings(self, code: Code) -> list[str]:
        """The names by which a rule can mean one of the student's definitions."""
        if not isinstance(code.node, DEFINITIONS):
            return []
        name, module, around = code.node.name, self.module_name(code.module), code.module.scope_of[code.node].node
        if isinstance(around, ast.ClassDef):
            return [name, f".{name}", f"{around.name}.{name}", f"{module}.{around.name}.{name}"]
        return [name, f"{module}.{name}"]

    def meanings(self, module: Module, node: ast.AST) -> Meanings:
        """All that an expression may stand for, as far as the source shows."""
        if self._depth > _MOST_STEPS:
            return ()
        self._depth += 1
        found = self._meanings(module, node)
        self._depth -= 1
        return found

    def imported(self, module: Module, dotted: str) -> Meanings:
        absolute = dotted.lstrip(".")
        dots = len(dotted) - len(absolute)
        folder = posixpath.join(posixpath.dirname(module.source.name), "../" * (dots - 1)) if dots else self._folder
        parts = absolute.split(".")
        for length in range(min(len(parts), _MOST_STEPS), 0, -1):
            if own := self._module_at(posixpath.join(folder, *parts[:length])):
                found: Meanings = (Code(own, own.tree),)
                for part in parts[length:]:
                    found = self._attribute(found, part)
                return found
        return (_outside(absolute),)

    def _meanings(self, module: Module, node: ast.AST) -> Meanings:
        match node:
            case ast.Name(name):
                scope = module.owner(node)
                return self._bound(module, scope, name) if scope else self._unbound(module, name)
            case ast.Attribute(value, name) | ast.Call(ast.Name("getattr"), [value, ast.Constant(str(name)), *_]):
                return self._attribute(self.meanings(module, value), name)
            case ast.Call(function, [ast.Constant(str(name)), *_]):
                if _IMPORTERS.intersection(self.meanings(module, function)):
                    return self.imported(module, name)
        return ()

    def _bound(self, module: Module, scope: Scope, name: str) -> Meanings:
        if (scope, name) not in self._known and self._depth <= _MOST_STEPS:
            self._known[scope, name] = ()  # Ends a circle of aliases or imports.
            self._depth += 1
            self._known[scope, name] = _merged(self._given(module, binding) for binding in scope.bindings[name])
            self._depth -= 1
        return self._known.get((scope, name), ())

    def _given(self, module: Module, binding: Binding) -> Meanings:
        if binding.imported:
            return self.imported(module, binding.imported)
        if binding.value:
            return (Code(module, binding.value), *self.meanings(module, binding.value))
        return (Code(module, binding.node),) if isinstance(binding.node, DEFINITIONS) else ()

    def _unbound(self, module: Module, name: str) -> Meanings:
        """A built-in, a name from `import *`, or one that the spec's `setup` provides."""
        main = self.module(self._main.name)
        if module is self.cases and main:
            return self._bound(main, main.top, name) if name in main.top.bindings else self._unbound(main, name)
        if (module, name) not in self._known:
            self._known[module, name] = ()
            starred = self._attribute(_merged(self.imported(module, star) for star in module.starred[:20]), name)
            own = tuple(each for each in starred if isinstance(each, Code))
            self._known[module, name] = own or ((name,) if hasattr(builtins, name) else (name, *starred))
        return self._known[module, name]

    def _attribute(self, owners: Meanings, name: str) -> Meanings:
        return _merged(self._member(owner, name) for owner in owners)

    def _member(self, owner: Meaning, name: str) -> Meanings:
        if isinstance(owner, str):
            return (_outside(f"{owner}.{name}"),)
        module = owner.module
        scope = module.top if owner.node is module.tree else module.opened_by.get(owner.node)
        if scope and isinstance(scope.node, ast.Module | ast.ClassDef) and name in scope.bindings:
            return self._bound(module, scope, name)
        if scope is module.top and module.source.name.endswith("__init__.py"):
            inner = self._module_at(posixpath.join(posixpath.dirname(module.source.name), name))
            return (Code(inner, inner.tree),) if inner else ()
        return ()

    def _module_at(self, path: str) -> Module | None:
        path = posixpath.normpath(path)
        if self._main_name and path == posixpath.join(self._folder, self._main_name):
            return self.module(self._main.name)
        return self.module(f"{path}/__init__.py") or self.module(f"{path}.py")


def _outside(dotted: str) -> str:
    return dotted.removeprefix("builtins.").removeprefix("__builtins__.")


def _merged(groups: Iterable[Meanings]) -> Meanings:
    """The meanings as one tuple, bounded so that a name assigned thousands of times can't make its uses slow."""
    merged = dict.fromkeys(meaning for group in groups for meaning in group)
    return tuple(sorted(merged, key=lambda meaning: isinstance(meaning, Code)))[:_MOST_MEANINGS]
