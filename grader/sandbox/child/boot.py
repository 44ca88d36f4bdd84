"""The script that a sandbox's interpreter starts with: `boot.py MODULE ARGUMENTS…` calls that module's `main`."""

from __future__ import annotations

import builtins
import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType

PACKAGE = "_grader_child"
FOLDER = os.path.dirname(os.path.abspath(__file__))


class _Loader(SourceFileLoader):
    """Gives our modules builtins of their own, so that a student who replaces `len` doesn't replace ours."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = dict(vars(builtins))
        super().exec_module(module)


class _Finder:
    """Finds this folder without putting it, or the rest of the grader, on `sys.path`."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        if package != PACKAGE:
            return None
        loader = _Loader(name, os.path.join(FOLDER, f"{module or '__init__'}.py"))
        return ModuleSpec(name, loader, is_package=not module)


def load(module: str) -> ModuleType:
    finder = _Finder()
    sys.meta_path.insert(0, finder)
    try:
        return import_module(f"{PACKAGE}.{module}")
    finally:
        sys.meta_path[:] = [each for each in sys.meta_path if each is not finder]


if __name__ == "__main__":
    del sys.path[0]
    load(sys.argv[1]).main(*sys.argv[2:])
