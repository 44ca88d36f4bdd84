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
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import compress, count, islice
from operator import is_, is_not
from types import ModuleType
from typing import Any

from .aliases import Aliases
from .clock import Clock
from .fixed_time import fixed_time
from .held_output import HELD
from .jupyter import AbsentIPython
from .lacks import LACKS
from .library_state import HARMLESS, LibraryState
from .loader import Loader
from .protocol import GENERATOR, IMPORTING
from .touches import Touches
from .tracer import TRACER
from .turtle_screen import SCREEN
from .unimported import Unimported

_HARMLESS_EVENTS = frozenset(
    {"builtins.id", "builtins.input", "builtins.input/result", "code.__new__", "compile", "exec", "marshal.dumps"}
    | {"marshal.loads", "object.__getattr__", "sys._getframe"}
)
_TRACER_EVENTS = ("sys.settrace", "gc.get_referrers")
"""The tracer's own, which need no files and leave nothing to put back."""
_RECURSION_LIMIT = 1050
"""Python's own 1000, and room for our frames around the student's."""


class Interpreter:
    def __init__(self) -> None:
        self.clock = Clock()
        self.loader: Loader | None = None
        self.libraries, self.aliases, self.touches = LibraryState(), Aliases(), Touches()
        self._seed = 0
        self._may_draw = False
        """Whether any code so far could have drawn a random number. Seeding takes as long as a small case."""
        self._displaced: dict[str, ModuleType | None] = {}
        self._unimported = Unimported(self._is_theirs)
        self._real_import, builtins.__import__ = builtins.__import__, self._import
        self._real_sleep, time.sleep = time.sleep, self._sleep  # type: ignore[assignment]
        self._random = random.seed
        self._path, self._meta_path = list(sys.path), [*sys.meta_path, AbsentIPython()]
        self._builtins, self._sys, self._modules = dict(vars(builtins)), dict(vars(sys)), dict(sys.modules)
        self.builtins_version: object = None
        """Its `value` changes whenever the builtins do, on a back end that can tell."""
        self._same_at: int | None = None
        self._environment: dict[Any, Any] = {}
        self._scratch = ""
        self._screen: tuple[int, int] | None = None
        self._nested = False
        self.reached_out = True
        """Since `begin`, some code may have used a file or changed the interpreter."""
        self._on_reaching_out: Callable[[], None] = lambda: None
        sys.addaudithook(self._audit)

    def move_in(self, clock: Clock, scratch: str) -> None:
        self.clock, self._scratch = clock, scratch
        os.environ.update(HOME=scratch, TMPDIR=scratch)
        self._environment = dict(os.environ._data)  # type: ignore[attr-defined]

    def replace_builtin(self, name: str, value: object) -> None:
        vars(builtins)[name] = self._builtins[name] = value

    def begin(self, loader: Loader, files: list[str], on_reaching_out: Callable[[], None]) -> None:
        """Set up for a program. As in plain Python, its modules come before a library's of the same name."""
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
        self.reached_out, self._unimported.withheld = False, True

    def reach_out(self) -> None:
        if not self.reached_out:
            self.reached_out, HELD.is_blank = True, False
            self._screen = self._screen or _screen()
            self._expect_draws()
            self._on_reaching_out()

    @contextmanager
    def own_doing(self) -> Iterator[None]:
        """What is done meanwhile, such as setting a trace function, is not the student's reach."""
        before, self.reached_out = self.reached_out, True
        try:
            yield
        finally:
            self.reached_out = before

    def has_changed(self) -> bool:
        """Whether there is anything for `end` to put back. `__builtins__` is within reach with no import."""
        names, version = vars(builtins), getattr(self.builtins_version, "value", None)
        if self.reached_out or (version and version == self._same_at):
            return self.reached_out
        same = len(names) == len(self._builtins) and all(map(is_, names.values(), self._builtins.values()))
        self._same_at = version if same else None
        return not same

    def end(self) -> None:
        changed = self.has_changed()
        self.reached_out = True  # What we do until the next case is not the student's reach.
        for module, saved in ((builtins, self._builtins), (sys, self._sys)) if changed else ():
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
        if changed:
            self.libraries.restore()

    def reseed(self, seed: int) -> None:
        self._seed = seed
        if self._may_draw:
            self._random(seed)
            if "numpy.random" in sys.modules:
                sys.modules["numpy.random"].seed(seed)

    def _expect_draws(self) -> None:
        if not self._may_draw:
            self._may_draw = True
            self.reseed(self._seed)

    def is_unfit(self) -> bool:
        return self.libraries.was_patched() or (
            self.reached_out
            and (
                _thread._count() > 0
                or self._sys["stderr"].closed
                or self._screen != _screen()
                or sys.gettrace() is not None
                or sys.getprofile() is not None
                or os.environ._data != self._environment  # type: ignore[attr-defined]
                or (not self.libraries.only_preloaded and self._has_false_module())
            )
        )

    def _has_false_module(self) -> bool:
        """Whether a module was put in `sys.modules` by hand, as a mock is."""
        known, modules = self._modules, sys.modules.copy()
        # Most are the same and in the same order, and a large library has thousands.
        same = next(compress(count(), map(is_not, modules.values(), known.values())), len(known))
        return any(
            known.get(name) is not module and name.partition(".")[0] not in self._displaced
            for name, module in islice(modules.items(), same, None)
            if name in known or not getattr(module, "__dict__", {}).get("__spec__")
        )

    def _is_theirs(self, globals: object) -> bool:
        name = str(globals.get("__name__")).partition(".")[0] if isinstance(globals, dict) else "__main__"
        return name in self._displaced and name != GENERATOR

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        if self.clock.phase == IMPORTING:
            return self._real_import(name, globals, locals, fromlist, level)
        # An `import` statement never gives a list of members: that is Python importing for itself.
        theirs = type(fromlist) is not list and self._is_theirs(globals)
        is_library = not level and name.partition(".")[0] not in self._displaced
        if theirs and name not in HARMLESS:
            self.reach_out()
        elif theirs and name == "random":
            self._expect_draws()
        paused = self.clock.pause() if is_library and not _is_loaded(name, fromlist) else None
        known = set(sys.modules) if paused else ()
        try:
            module = self._real_import(name, globals, locals, fromlist, level)
            if paused and "numpy" in sys.modules and "numpy" not in known:
                self._real_import("numpy.random").random.seed(self._seed)
            if theirs and is_library:
                self.libraries.imported(name, fromlist or ())
                self._unimported.note(name, fromlist)
        except Exception as error:
            if theirs and is_library:
                LACKS.note_import(name, error)
            raise
        finally:
            if paused:
                self._modules.update((each, sys.modules[each]) for each in sys.modules.keys() - known)
                self.clock.resume(paused)
        if theirs and fromlist:
            self.aliases.note(globals, module, fromlist)
        return module

    def _sleep(self, seconds: float) -> None:
        """Sleep, except while a file loads, a turtle draws or steps are recorded: no person is watching."""
        if not (SCREEN.watched or TRACER.is_on or (self.loader and self.loader.loading)):
            self._real_sleep(seconds)
        fixed_time.slept(seconds)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _HARMLESS_EVENTS and not (TRACER.is_on and event in _TRACER_EVENTS):
            self.reach_out()
            if self.clock.phase != IMPORTING:
                self.touches.note(event, arguments, self._scratch)


def _is_loaded(name: str, members: Any) -> bool:
    """Whether an import would load nothing new. `from scipy import stats` loads a module too."""
    if name not in sys.modules:
        return False
    names = getattr(sys.modules[name], "__dict__", {})
    return "__path__" not in names or all(member in names for member in members or ())


def _screen() -> tuple[int, int] | None:
    try:
        status = os.fstat(1)
    except OSError:
        return None
    return status.st_dev, status.st_ino
