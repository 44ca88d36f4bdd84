"""Keeps one case from changing the next, although they share an interpreter.

What is cheap to put back is put back. After anything else the child says that it is unfit, and is replaced. Most code
imports only harmless modules and opens no file, and then there is nothing to put back. This is for fairness between
honest cases: no protection rests on it.
"""

from __future__ import annotations

import _thread
import builtins
import os
import random
import re
import sys
import time
from collections.abc import Callable
from operator import is_
from types import ModuleType
from typing import Any

from .clock import Clock
from .loader import Loader
from .protocol import IMPORTING

# Their state is out of sight of a look at the module's names.
_STATEFUL = frozenset(
    {"atexit", "ctypes", "gc", "importlib", "locale", "logging", "resource", "signal", "tracemalloc", "warnings"}
)
_SETTERS = re.compile(
    r"\b(?:dup2|field_size_limit|register_\w+|set_int_max_str_digits|set_printoptions|seterr|setfirstweekday|stack_size)\b"
)
_IMPORTS = re.compile(r"\bimport\b.*")
_ASSIGNED_INTO = re.compile(r"(?m)^[ \t]*(?!sys\.std)(\w+)(?:\.\w+|\[[^]\n]*\])+ *[-+*]?=(?!=)")
HARMLESS = frozenset(
    {"collections", "copy", "functools", "heapq", "itertools", "math", "random", "re", "string", "typing"}
)
"""What first-year code imports most. They touch no file and no setting of the interpreter."""
_HARMLESS_EVENTS = frozenset(
    {"builtins.id", "builtins.input", "builtins.input/result", "code.__new__", "compile", "exec", "marshal.dumps"}
    | {"marshal.loads", "object.__getattr__", "sys._getframe"}
)
_BLOCKED = {
    **dict.fromkeys(("socket.bind", "socket.connect", "socket.getaddrinfo", "socket.gethostbyname"), "network"),
    **dict.fromkeys(("os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.system", "subprocess.Popen"), "process"),
    **dict.fromkeys(("os.link", "os.symlink"), "file"),
    "os.kill": "signal",
    "os.killpg": "signal",
    "socket.__new__": "network",
}
_RECURSION_LIMIT = 1015
"""Python's own 1000, and our frames beneath the student's."""


def alters_libraries(text: str) -> bool:
    """Whether it seems to change a library's classes or settings, which would cost too much to look over each time."""
    imported = " ".join(_IMPORTS.findall(text)).replace(",", " ").replace(".", " ").split() if "import" in text else ()
    return bool(imported and (_SETTERS.search(text) or not set(imported).isdisjoint(_ASSIGNED_INTO.findall(text))))


class Interpreter:
    def __init__(self) -> None:
        self.clock = Clock(-1)
        self.loader: Loader | None = None
        self.blocked = ""
        self.seed = 0
        self._stateful = False
        self._watched: dict[str, tuple[ModuleType, dict[str, Any]]] = {}
        self._displaced: dict[str, ModuleType | None] = {}
        self._real_import, builtins.__import__ = builtins.__import__, self._import
        self._real_sleep, time.sleep = time.sleep, self._sleep  # type: ignore[assignment]
        self._random = random.seed
        self._path, self._meta_path = list(sys.path), list(sys.meta_path)
        self._builtins, self._sys = dict(vars(builtins)), dict(vars(sys))
        self._environment: dict[Any, Any] = {}
        self._scratch = ""
        self._nested = False
        self.reached_out = True
        """Since `begin`, some code may have used a file or changed the interpreter."""
        self._on_reaching_out: Callable[[], None] = lambda: None
        sys.addaudithook(self._audit)

    def move_in(self, clock: Clock, scratch: str) -> None:
        self.clock, self._scratch = clock, scratch
        os.environ.update(HOME=scratch, TMPDIR=scratch)
        self._environment = dict(os.environ._data)  # type: ignore[attr-defined]

    def begin(self, loader: Loader, files: list[str], on_reaching_out: Callable[[], None]) -> None:
        """As in plain Python, a module in the scratch folder comes before a library's of the same name."""
        self.loader, self._on_reaching_out = loader, on_reaching_out
        self._nested = any("/" in file for file in files)
        tops = {file.partition("/")[0].partition(".")[0] for file in files if file.endswith(".py")}
        for name in {*tops, *loader.positions, "__main__"}:
            self._displaced[name] = sys.modules.get(name)
            if name not in sys.builtin_module_names and name != "__main__":
                sys.modules.pop(name, None)
        sys.path = [self._scratch, *self._path]
        sys.meta_path = [*self._meta_path[:1], loader, *self._meta_path[1:]]
        sys.path_importer_cache.pop(self._scratch, None)
        sys.setrecursionlimit(_RECURSION_LIMIT)
        os.chdir(self._scratch)

    def reach_out(self) -> None:
        if not self.reached_out:
            self.reached_out = True
            self._on_reaching_out()

    def end(self) -> None:
        changeable = ((builtins, self._builtins), (sys, self._sys)) if self.reached_out else ()
        self.reached_out = True  # What we do until the next case is not the student's reach.
        for module, saved in changeable:
            names = vars(module)
            names.update(saved)
            if len(names) != len(saved):
                for name in names.keys() - saved.keys():
                    del names[name]
        if self._nested:
            for name in [name for name in sys.modules if name.partition(".")[0] in self._displaced]:
                del sys.modules[name]
        for name, displaced in self._displaced.items():
            sys.modules.pop(name, None)
            if displaced is not None:
                sys.modules[name] = displaced
        self._displaced.clear()
        if "decimal" in sys.modules:
            sys.modules["decimal"].setcontext(sys.modules["decimal"].Context())

    def reseed(self, seed: int) -> None:
        self.seed = seed
        self._random(seed)
        if "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed(seed)

    def is_unfit(self) -> bool:
        if self._watched and any(_was_patched(*watched) for watched in self._watched.values()):
            return True
        return self.reached_out and (
            self._stateful
            or _thread._count() > 0
            or self._sys["stderr"].closed
            or sys.gettrace() is not None
            or sys.getprofile() is not None
            or os.environ._data != self._environment  # type: ignore[attr-defined]
        )

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        top = name.partition(".")[0]
        importer = globals.get("__name__") if type(globals) is dict else None
        theirs = importer is None or str(importer).partition(".")[0] in self._displaced
        if theirs and name not in HARMLESS:
            self.reach_out()
        if not theirs or level or top in self._displaced or self.clock.phase == IMPORTING:
            return self._real_import(name, globals, locals, fromlist, level)
        paused = None if name in sys.modules else self.clock.pause()
        try:
            module = self._real_import(name, globals, locals, fromlist, level)
            if top == "numpy" and top not in self._watched:
                self._real_import("numpy.random").random.seed(self.seed)
        finally:
            if paused:
                self.clock.resume(paused)
        self._stateful |= top in _STATEFUL
        if top not in self._watched and top not in ("builtins", "sys"):
            self._watched[top] = (sys.modules[top], dict(vars(sys.modules[top])))
        return module

    def _sleep(self, seconds: float) -> None:
        """A driver's pauses would be sat through again for every case."""
        if not (self.loader and self.loader.loading):
            self._real_sleep(seconds)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """An attempt at what is blocked is only noted, for the message. It is the kernel that refuses."""
        if event in _HARMLESS_EVENTS:
            return
        self.reach_out()
        if event in _BLOCKED and not (event == "socket.__new__" and arguments[1] in (-1, 1)):
            self.blocked = _BLOCKED[event]


def _was_patched(module: ModuleType, saved: dict[str, Any]) -> bool:
    names = vars(module)
    if not all(map(is_, names.values(), saved.values())) or len(names) < len(saved):
        return True
    # Importing a submodule adds its name, and a warning its registry.
    added = names.keys() - saved.keys() - {"__warningregistry__"} if len(names) > len(saved) else ()
    return any(type(names[name]) is not ModuleType for name in added)
