"""Makes a patch reach a name that the student took with `from x import y`.

A case that replaces `random.randint` means every use of it, however the student chose to import it.
"""

from __future__ import annotations

from collections.abc import Container
from types import ModuleType
from typing import Any

from .console import is_running

_ABSENT = object()


class Aliases:
    def __init__(self) -> None:
        self._files: Container[str] = ()
        self.not_theirs: Container[str] = ()
        """The names that the case itself binds in the student's module."""
        self._taken: dict[ModuleType, list[tuple[dict[str, Any], Any]]] = {}
        """By module: each namespace that took names from it, and those names."""
        aliases = self

        class Patchable(ModuleType):
            def __setattr__(self, name: str, value: object) -> None:
                old = vars(self).get(name, _ABSENT)
                super().__setattr__(name, value)
                aliases._follow(self, name, old, value)

        Patchable.__name__ = "module"
        self._patchable = Patchable

    def begin(self, files: Container[str]) -> None:
        """Follow what the code in `files` imports."""
        self.end()
        self._files, self.not_theirs = files, ()

    def end(self) -> None:
        self._files = ()
        while self._taken:
            self._taken.popitem()[0].__class__ = ModuleType

    def note(self, importer: dict[str, Any], module: Any, names: Any) -> None:
        if self._files and type(module) in (ModuleType, self._patchable) and is_running(self._files):
            taken = self._taken.setdefault(module, [])
            if not any(namespace is importer and known == names for namespace, known in taken):
                taken.append((importer, names))
            module.__class__ = self._patchable

    def _follow(self, module: ModuleType, name: str, old: object, new: object) -> None:
        if is_running(self._files):
            return  # A student who wraps a library's function has kept the original on purpose.
        for namespace, names in self._taken.get(module, ()):
            if name in names or "*" in names:
                # `as` may have renamed it, but any 3 is the same object as any other.
                candidates = list(namespace) if callable(old) else [name]
                for alias in candidates:
                    if alias in namespace and namespace[alias] is old and alias not in self.not_theirs:
                        namespace[alias] = new
