"""What Jupyter gives a notebook's code, beyond plain Python."""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

_AWAITS = 0x80  # CO_COROUTINE
_loops: list[Any] = []


def is_notebook(file: str) -> bool:
    return file.lower().endswith(".ipynb")


def execute(code: CodeType, namespace: dict[str, Any]) -> None:
    """As `exec`, but with `await` at the top level. All cells share one event loop."""
    if not code.co_flags & _AWAITS:
        exec(code, namespace)
        return
    if not _loops:
        _loops.append(__import__("asyncio").new_event_loop())
    _loops[0].run_until_complete(eval(code, namespace))


def display(*values: object, **options: object) -> None:
    for value in values:
        if not isinstance(value, _Idle):
            print(repr(value))


class _Idle:
    """IPython's shell, or one of its rich displays: whatever is asked of it, nothing happens."""

    def __call__(self, *arguments: object, **named: object) -> _Idle:
        return self

    def __getattr__(self, name: str) -> _Idle:
        if name.startswith("__"):
            raise AttributeError(name)
        return self


NAMES = {"display": display, "get_ipython": _Idle()}


class AbsentIPython:
    """The last finder: a student's notebook may import IPython, which the grader's Python need not have."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top != "IPython" or (name != top and getattr(sys.modules.get(top), "__loader__", None) is not self):
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(NAMES, __getattr__=_Idle().__getattr__)
        if module.__name__ == "IPython":
            __import__("IPython.display")
