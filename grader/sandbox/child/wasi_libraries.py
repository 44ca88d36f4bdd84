"""Mends the modules of the standard library that would fail in a guest, each as it is first imported."""

from __future__ import annotations

import _csv
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType, SimpleNamespace
from typing import Any

from .guest_folders import LIBRARY, is_library
from .wasi_disk import DISK
from .wasi_platform import REAL_MAXSIZE
from .wasi_processes import refusal

_real_field_size_limit = _csv.field_size_limit


def install() -> None:
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder())
    vars(_csv)["field_size_limit"] = _field_size_limit
    _place_frozen_modules()
    for name in _MENDS.keys() & sys.modules.keys():
        _MENDS[name](sys.modules[name])


def _place_frozen_modules() -> None:
    """Those that are built into Python, such as `os`, name their files in a folder that isn't there."""
    absent, vars(sys)["_stdlib_dir"] = vars(sys)["_stdlib_dir"], LIBRARY
    for module in sys.modules.values():
        if (file := vars(module).get("__file__") or "").startswith(absent):
            module.__file__ = LIBRARY + file.removeprefix(absent)


def _field_size_limit(new_limit: int | None = None) -> int:
    return _real_field_size_limit() if new_limit is None else _real_field_size_limit(min(new_limit, REAL_MAXSIZE))


def _event_loop(module: Any) -> None:
    """A loop's pair of sockets is for another thread or a signal to wake it, and a guest has neither."""
    for name in ("_make_self_pipe", "_close_self_pipe", "_write_to_self"):
        setattr(module.BaseSelectorEventLoop, name, lambda _: None)


def _subprocess(module: Any) -> None:
    module._can_fork_exec = True
    module.Popen._get_handles = refusal("subprocess.Popen")


def _multiprocessing(module: Any) -> None:
    module.BaseContext.Pool = module.process.BaseProcess.start = refusal("os.fork")


def _decompression(module: Any) -> None:
    """It alone in the standard library hands `sys.maxsize` to C as a size."""
    module.sys = SimpleNamespace(maxsize=REAL_MAXSIZE)


def _tempfile(module: Any) -> None:
    """A file with no name is one that was deleted while open. Python on Windows does without them too."""
    if DISK.is_windows:
        module.TemporaryFile = module.NamedTemporaryFile


_MENDS: dict[str, Callable[[Any], None]] = {
    "asyncio.selector_events": _event_loop,
    "compression._common._streams": _decompression,
    "multiprocessing.context": _multiprocessing,
    "subprocess": _subprocess,
    "tempfile": _tempfile,
}


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _MENDS[self.name](module)


class _Finder:
    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _MENDS else None
        if spec and spec.origin and is_library(spec.origin):
            spec.loader = _Loader(name, spec.origin)
        return spec
