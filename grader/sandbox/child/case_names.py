"""Keeps a case's own names apart from the student's globals, which may be the same by chance."""

from __future__ import annotations

import builtins
from collections.abc import Collection
from types import ModuleType
from typing import Any


class CaseNames(dict[str, Any]):
    """The globals of a case and its setup. Their own names stay here, and all others are read and set in the module."""

    def __init__(self, module: dict[str, Any], own: Collection[str]) -> None:
        super().__init__(__name__=module["__name__"], __builtins__=_Around(module, own))
        self._module, self._own, self._theirs = module, own, set(module)
        self.lends_data = True
        """Whether the student's code may see data too, as it may the setup's."""

    def __setitem__(self, name: str, value: object) -> None:
        if name in self._own:
            super().__setitem__(name, value)
            # A helper may be meant for the student's code, and `sorted = None` to keep it from the builtin.
            lent = self.lends_data or value is None or callable(value) or isinstance(value, ModuleType)
            if name in self._theirs or not lent:
                return
        self._module[name] = value

    def __delitem__(self, name: str) -> None:
        dict.__delitem__(self if name in self else self._module, name)


class _Around(dict[str, Any]):
    """As the case's builtins, this is where Python looks for any name that the case has not set."""

    def __init__(self, module: dict[str, Any], own: Collection[str]) -> None:
        super().__init__(vars(builtins))
        self._module, self._own = module, own

    def __getitem__(self, name: str) -> Any:
        if name in self._module and not (name in self._own and name in vars(builtins)):
            return self._module[name]
        return vars(builtins)[name]

    def __getattr__(self, name: str) -> Any:
        return getattr(builtins, name)
