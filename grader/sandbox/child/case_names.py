"""Keeps a case's own variables apart from the student's globals, which may have the same names by chance."""

from __future__ import annotations

import builtins
from collections.abc import Collection
from types import ModuleType
from typing import Any


class CaseNames(dict[str, Any]):
    """The globals of a case. Its own names stay here, and all others are read and set in the module."""

    def __init__(self, module: dict[str, Any], own: Collection[str]) -> None:
        super().__init__(__name__=module["__name__"], __builtins__=_Around(module))
        self._module, self._own = module, own

    def __setitem__(self, name: str, value: object) -> None:
        if name not in self._own:
            self._module[name] = value
            return
        super().__setitem__(name, value)
        # A class or a helper may be meant for the student's code, and `sorted = None` to keep it from the builtin.
        if _is_equipment(value):
            self._module.setdefault(name, value)

    def __delitem__(self, name: str) -> None:
        dict.__delitem__(self if name in self else self._module, name)

    def give_back(self, before: dict[str, Any]) -> None:
        """After `setup`: where its data replaced a student's global, each gets its own again."""
        for name in self._own:
            if name in before and name in self._module and not _is_equipment(self._module[name]):
                super().__setitem__(name, self._module[name])
                self._module[name] = before[name]


class _Around(dict[str, Any]):
    """As the case's builtins, this is where Python looks for any name that is not the case's own."""

    def __init__(self, module: dict[str, Any]) -> None:
        super().__init__(vars(builtins))
        self._module = module

    def __getitem__(self, name: str) -> Any:
        return self._module[name] if name in self._module else vars(builtins)[name]

    def __getattr__(self, name: str) -> Any:
        return getattr(builtins, name)


def _is_equipment(value: object) -> bool:
    return value is None or callable(value) or isinstance(value, ModuleType)
