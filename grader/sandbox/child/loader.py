"""Loads a beginner's file, which usually runs a driver at its top level and often calls `input()` there.

Its statements run one by one. One that raises, exits or prompts is abandoned, and the next runs. One that hangs gets
this child killed, and the parent tells the next child to skip it.
"""

from __future__ import annotations

import builtins
import os
import random
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .clock import Clock
from .compiling import UNCOMPILABLE, Statement, compile_statements
from .console import open_keyboard_too, set_aside
from .failures import describe, describe_syntax
from .protocol import FILLED_MEMORY, GENERATOR, IDLE, LOADING, PROMPTING_FOR_EVER

_MOST_PROMPTS = 50
_MOST_ABANDONED = 20
_MOST_HANGS = 3
_A_CLASS_OF_ITS_OWN = 1 << 9  # Py_TPFLAGS_HEAPTYPE


class Prompted(BaseException):
    """Not an Exception, so that a loop which retries on bad input doesn't catch it."""


class Uncompilable(BaseException):
    """`args[0]` describes the syntax error."""


def module_name(file: str) -> str:
    folder, _, name = file.rpartition("/")
    parts = [*(folder.split("/") if folder else ()), name.partition(".")[0]]
    return ".".join(parts[:-1] if folder and parts[-1] == "__init__" else parts)


def _compile_whole(file: str, text: str) -> CodeType:
    return compile(text, file, "exec", dont_inherit=True)


def _would_hang_too(code: CodeType, stuck: list[str]) -> bool:
    """One more test call to a function that several have hung on. There may be dozens, and each costs a child."""
    defines = any(type(each) is CodeType and each.co_name.isidentifier() for each in code.co_consts)
    return not defines and any(stuck.count(name) >= _MOST_HANGS for name in code.co_names)


class Loader:
    """The finder and loader of one program's modules. It compiles each once, and runs it afresh for each case."""

    def __init__(self, modules: tuple[tuple[str, str], ...], scratch: str, clock: Clock, main: Any = None) -> None:
        """`main` is the statements of the first module, if they are compiled already."""
        self.modules = modules
        self.files = {file for file, _ in modules}
        self.positions = {module_name(file): at for at, (file, _) in reversed(list(enumerate(modules)))}
        self.skip: dict[tuple[int, int], str] = {}
        self.given: set[str] = set()
        self.abandoned: list[list[Any]] = []
        self.broken: list[Any] | None = None
        """The syntax error in a module that the main one imports."""
        self.loading = False
        self._as_program = False
        self._scratch = scratch
        self._clock = clock
        self._prompts = 0
        self._statements: dict[int, list[Statement]] = {} if main is None else {0: main}
        self._opens_keyboard = any("open(0" in text or "/dev/stdin" in text for _, text in modules)
        self._main: dict[str, Any] = {}
        self._wholes: dict[int, CodeType] = {}
        self._made: list[ModuleType] = []

    def new_main(self, name: str = "") -> ModuleType:
        if not self._main:
            file = self.modules[0][0]
            self._main = {"__name__": module_name(file), "__file__": os.path.join(self._scratch, file)}
            self._main["__package__"] = file.rpartition("/")[0].replace("/", ".")
        module = ModuleType("")
        vars(module).update(self._main)
        self._as_program = bool(name)
        if name:
            module.__name__, module.__package__ = name, None
        sys.modules[module.__name__] = module
        self._adopt(module)
        return module

    def _adopt(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = builtins  # Otherwise `exec` would hand it our private copy.
        if self._opens_keyboard:
            vars(module)["open"] = open_keyboard_too
        self._made.append(module)

    def load(self, alias: str) -> ModuleType:
        module = self.new_main()
        if alias and alias != self.modules[0][0]:
            sys.modules[module_name(alias)] = module
        self.abandoned, self.broken = [], None
        self.loading = True
        try:
            self._run_statements(0, vars(module))
        finally:
            self.loading = False
        return module

    def whole(self, position: int) -> CodeType:
        if position not in self._wholes:
            self._wholes[position] = self._compile(position, _compile_whole)
        return self._wholes[position]

    def release(self) -> bool:
        """Free what the modules hold, which also closes the files that they left open. False if there were none."""
        any_made = bool(self._made)
        while self._made:
            namespace = vars(self._made.pop())
            # Objects go first, so that their finalisers still find the functions and modules that they use.
            for name in [name for name, value in namespace.items() if type(value).__flags__ & _A_CLASS_OF_ITS_OWN]:
                namespace[name] = None
            namespace.clear()
        return any_made

    def prompted(self) -> None:
        self._prompts += 1
        if self._prompts > _MOST_PROMPTS:
            os._exit(PROMPTING_FOR_EVER)
        raise Prompted

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        position = self.positions.get(name)
        if position is None or (position and self.modules[position][0] in self.given):
            return None
        file = os.path.join(self._scratch, self.modules[position][0])
        spec = ModuleSpec(name, self, origin=file, loader_state=position)  # type: ignore[arg-type]
        spec.has_location = True
        if os.path.basename(file) == "__init__.py":
            spec.submodule_search_locations = [os.path.dirname(file)]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        position = module.__spec__.loader_state  # type: ignore[union-attr]
        self._adopt(module)
        if self.loading:
            importer = self._clock.statement
            try:
                self._run_statements(position, vars(module))
            finally:
                self._clock.begin(LOADING, importer)
        elif self._as_program or module.__name__.partition(".")[0] == GENERATOR:
            exec(self.whole(position), vars(module))
        else:
            self._load_late(position, vars(module))

    def _load_late(self, position: int, namespace: dict[str, Any]) -> None:
        """A module that is imported inside a function: its driver is no part of the case."""
        paused, state = self._clock.pause(), random.getstate()
        self.loading = True
        try:
            with set_aside(self.prompted):
                self._run_statements(position, namespace)
        finally:
            self.loading = False
            random.setstate(state)
            self._clock.resume(paused)

    def _compile(self, position: int, compiler: Callable[[str, str], Any]) -> Any:
        try:
            return compiler(*self.modules[position])
        except UNCOMPILABLE as error:
            raise Uncompilable(describe_syntax(error, *self.modules[position])) from None

    def _split(self, position: int) -> list[Statement]:
        if position not in self._statements:
            self._clock.begin(IDLE)
            self._statements[position] = self._compile(position, compile_statements)
        return self._statements[position]

    def _run_statements(self, position: int, namespace: dict[str, Any]) -> None:
        stuck: list[str] = []
        for number, (line, only_defines, code) in enumerate(self._split(position)):
            reason, detail = self.skip.get((position, number)), ""
            if reason:
                stuck += [name for name in code.co_names if type(namespace.get(name)) is FunctionType]
            elif stuck and _would_hang_too(code, stuck):
                reason = "overran"
            if reason is None:
                if not only_defines:
                    self._clock.begin(LOADING, (position, number))
                reason, detail = self._attempt(code, namespace)
                if self._prompts:  # Even if it caught what we raised.
                    reason, detail, self._prompts = "prompted", "", 0
            if reason and len(self.abandoned) < _MOST_ABANDONED:
                self.abandoned.append([self.modules[position][0], line, reason, detail])

    def _attempt(self, code: CodeType, namespace: dict[str, Any]) -> tuple[str, str]:
        self._prompts = 0
        try:
            exec(code, namespace)
        except Prompted:
            return "prompted", ""
        except SystemExit:
            return "exited", ""
        except Uncompilable as error:
            self.broken = self.broken or error.args[0]
            return "raised", f"{error.args[0][2][0][0]} has a syntax error on line {error.args[0][2][0][1]}"
        except MemoryError:
            os._exit(FILLED_MEMORY)
        except BaseException as error:
            types, message, *_ = describe(error, (), self._scratch)
            return "raised", f"{types[0]}: {message}"[:300]
        return "", ""
