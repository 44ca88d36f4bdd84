"""What some code needed that a native child has and a WebAssembly guest doesn't. Its failure is then no verdict."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable

from .guest_folders import PACKAGES

MODULE, THREADS, FUNCTION, LARGE_SIZE = "module", "threads", "function", "large_size"

_MOST_CAUSES = 10
_NOT_ON_LINUX = frozenset({"_overlapped", "_scproxy", "_winapi", "_wmi", "msvcrt", "nt", "winreg", "winsound"})


class Lacks:
    def __init__(self) -> None:
        self.found: tuple[str, str] | None = None
        """The first since it was cleared: its kind, and its name if it has one."""
        self._native: frozenset[str] = frozenset()
        """The modules of a native standard library. It is empty in a native child, which lacks nothing."""

    def begin(self, native: Iterable[str]) -> None:
        self._native = frozenset({*native, *vars(sys)["stdlib_module_names"]}) - _NOT_ON_LINUX

    def note(self, kind: str, name: str = "") -> None:
        self.found = self.found or (kind, name)

    def note_import(self, module: str, error: BaseException) -> None:
        """Somebody's `import` of a library has failed, whether or not they go on to catch that."""
        package = module.partition(".")[0]
        if self._native and (self._missing_module(error) or (package not in sys.modules and _is_package(package))):
            self.note(MODULE, package)

    def note_error(self, error: BaseException | None) -> None:
        if self._native and (module := self._missing_module(error)):
            self.note(MODULE, module)

    def _missing_module(self, error: BaseException | None) -> str:
        """The package of a module that only a guest lacks, if that led to the error."""
        for _ in range(_MOST_CAUSES):
            name = error.name if type(error) is ModuleNotFoundError else None
            if type(name) is str and (name in self._native or _is_compiled(name)):
                return name.partition(".")[0]
            error = error and error.__context__
        return ""


def _is_package(name: str) -> bool:
    return any(os.path.exists(f"{folder}/{name}{ending}") for folder in PACKAGES for ending in ("/__init__.py", ".py"))


def _is_compiled(module: str) -> bool:
    *parents, name = module.split(".")
    folders = filter(os.path.isdir, ("/".join([folder, *parents]) for folder in PACKAGES))
    files = (file for folder in folders for file in os.listdir(folder))
    return any(file.startswith(name + ".") and file.endswith((".so", ".pyd")) for file in files)


LACKS = Lacks()
