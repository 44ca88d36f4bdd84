"""Loads a beginner's file, which usually runs a driver at its top level and often calls `input()` there.

Its statements run one by one. One that raises, exits or prompts is abandoned, and the next runs. One that hangs gets
this child killed, and the parent tells the next child to skip it.
"""

from __future__ import annotations

import builtins
import gc
import io
import os
import random
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import ModuleSpec
from types import CodeType, FunctionType, ModuleType
from typing import Any

from . import jupyter
from .clock import Clock
from .compiling import UNCOMPILABLE, Statement, compile_statements, compile_whole
from .console import set_aside
from .failures import describe, describe_syntax, shortage_behind
from .fixed_time import fixed_time
from .lacks import LACKS
from .library_state import HEAP_TYPE
from .protocol import FILLED_MEMORY, GENERATOR, IDLE, LOADING, PROMPTING_FOR_EVER

_MOST_PROMPTS = 50
_MOST_ABANDONED = 20
_MOST_HANGS = 3
_IS_FUNCTION = 1  # `inspect.CO_OPTIMIZED`, which is not worth the import.

_Why = tuple[str, str, str]
"""Why a statement was abandoned: the reason, what to say of it, and the error's class or the limit's name."""


class Prompted(BaseException):
    """Not an Exception, so that a loop which retries on bad input doesn't catch it."""


class Uncompilable(BaseException):
    """`args[0]` describes the syntax error."""


def module_name(file: str) -> str:
    folder, _, name = file.rpartition("/")
    parts = [*(folder.split("/") if folder else ()), name.partition(".")[0]]
    return ".".join(parts[:-1] if folder and parts[-1] == "__init__" else parts)


def _would_hang_too(code: CodeType, stuck: list[str]) -> bool:
    """Whether it is one more call to a function that several have hung on. Each that hangs costs a child."""
    defines = any(type(each) is CodeType and each.co_name.isidentifier() for each in code.co_consts)
    return not defines and any(stuck.count(name) >= _MOST_HANGS for name in code.co_names)


def _line_in_class(error: BaseException, statement: CodeType) -> int:
    """The line that an error came through in the body of a class that the statement makes; or 0."""
    line, entry = 0, error.__traceback__
    while entry is not None:
        code = entry.tb_frame.f_code
        if not code.co_flags & _IS_FUNCTION and any(code is each for each in statement.co_consts):
            line, statement = entry.tb_lineno or 0, code
        entry = entry.tb_next
    return line


class Loader:
    """The finder and loader of one program's modules. It compiles each once, and runs it afresh for each case."""

    def __init__(self, modules: tuple[tuple[str, str], ...], scratch: str, clock: Clock, main: Any = None) -> None:
        """`main` is the statements of the first module, if they are compiled already."""
        self.modules = modules
        self.files = {file for file, _ in modules}
        self.positions = {module_name(file): at for at, (file, _) in reversed(list(enumerate(modules)))}
        self.own_modules = set(self.positions)
        self.skip: dict[tuple[int, int], _Why] = {}
        self.given: set[str] = set()
        self.abandoned: list[list[Any]] = []
        self.broken: list[Any] | None = None
        """The syntax error in a module that the main one imports."""
        self.shortage = ""
        """What may have run out, where an error was caught."""
        self.loading = False
        self.forgiving = True
        """False where importing a module means running it as Python would: in a whole program, or inside a test."""
        self.rewind_time = fixed_time.rewind
        """For pytest, whose every test starts at the case's `now`."""
        self._alias = ""
        self.scratch = scratch
        self._clock = clock
        self._prompts = 0
        self._statements: dict[int, list[Statement]] = {} if main is None else {0: main}
        self._wholes: dict[int, CodeType] = {}
        self._made: list[ModuleType] = []

    def begin(self, alias: str, *, forgiving: bool) -> None:
        """Start a new load. The main module is named for `alias`, which is what the task calls its file."""
        self.forgiving, self.abandoned, self.broken = forgiving, [], None
        if self._alias != (alias := alias or self.modules[0][0]):
            self._alias = alias
            self._main = self._spec(module_name(alias), 0)
            self._main_names = {self._main.name, module_name(self.modules[0][0])}
            self.own_modules = {*self.positions, self._main.name}

    def new_main(self, name: str = "") -> ModuleType:
        """A new, empty main module, which is run as a program if it is given a `name`."""
        module = ModuleType(name or self._main.name)
        vars(module).update(__file__=self._main.origin, __loader__=self)
        if not name:
            module.__package__, module.__spec__ = self._main.parent, self._main
        sys.modules.update(dict.fromkeys([name] if name else self._main_names, module))
        self._adopt(module, 0)
        return module

    def _adopt(self, module: ModuleType, position: int) -> None:
        vars(module)["__builtins__"] = builtins  # Otherwise `exec` would hand it our private copy.
        if jupyter.is_notebook(self.modules[position][0]):
            vars(module).update(jupyter.NAMES)
        self._made.append(module)

    def load(self) -> ModuleType:
        module = self.new_main()
        self.loading = True
        try:
            self._run_statements(0, vars(module))
        finally:
            self.loading = False
        return module

    def whole(self, position: int) -> CodeType:
        if position not in self._wholes:
            self._wholes[position] = self._compile(position, compile_whole)
        return self._wholes[position]

    def flush_files(self) -> None:
        """Flush every open file. The collector may close one before its buffer, and lose what was written."""
        for each in gc.get_objects():
            if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
                with suppress(OSError, ValueError):
                    each.flush()

    def release(self) -> bool:
        """Free what the modules hold, which also closes the files that they left open. False if there were none."""
        any_made = bool(self._made)
        while self._made:
            namespace = vars(self._made.pop())
            # Objects go first, so that their finalisers still find the functions and modules that they use.
            for name in [name for name, value in namespace.items() if type(value).__flags__ & HEAP_TYPE]:
                namespace[name] = None
            namespace.clear()
        return any_made

    def note_error(self, error: BaseException | None) -> None:
        self.shortage = self.shortage or shortage_behind(error)
        LACKS.note_error(error)

    def prompted(self) -> None:
        self._prompts += 1
        if self._prompts > _MOST_PROMPTS:
            os._exit(PROMPTING_FOR_EVER)
        raise Prompted

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        position = 0 if name == module_name(self._alias) else self.positions.get(name)
        if position is None or (position and self.modules[position][0] in self.given):
            return None
        return self._spec(name, position)

    def _spec(self, name: str, position: int) -> ModuleSpec:
        file = os.path.join(self.scratch, self.modules[position][0] if position else self._alias)
        spec = ModuleSpec(name, self, origin=file, loader_state=position)  # type: ignore[arg-type]
        spec.has_location = True
        if file.endswith(os.sep + "__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(file)]
        return spec

    def get_code(self, name: str) -> CodeType:
        """For `runpy`."""
        return self.whole(self._position(name))

    def get_source(self, name: str) -> str:
        """For `inspect`."""
        return self.modules[self._position(name)][1]

    def _position(self, name: str) -> int:
        return 0 if name == module_name(self._alias) else self.positions.get(name, 0)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        position = module.__spec__.loader_state  # type: ignore[union-attr]
        self._adopt(module, position)
        if self.loading:
            importer = self._clock.statement
            try:
                self._run_statements(position, vars(module))
            finally:
                self._clock.begin(LOADING, importer)
        elif not self.forgiving or module.__name__.partition(".")[0] == GENERATOR:
            jupyter.execute(self.whole(position), vars(module))
        else:
            self._load_late(position, vars(module))

    def _load_late(self, position: int, namespace: dict[str, Any]) -> None:
        """Load a module that is imported inside a function, keeping its driver out of the case."""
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
            reason, detail, kind = self.skip.get((position, number), (None, "", ""))
            class_line = 0
            if reason:
                stuck += [name for name in code.co_names if type(namespace.get(name)) is FunctionType]
            elif stuck and _would_hang_too(code, stuck):
                reason, kind = "overran", "seconds"
            if reason is None:
                if not only_defines:
                    self._clock.begin(LOADING, (position, number))
                (reason, detail, kind), class_line = self._attempt(code, namespace)
                if self._prompts:  # Even if it caught what we raised.
                    reason, detail, kind, self._prompts = "prompted", "", "", 0
            if reason and len(self.abandoned) < _MOST_ABANDONED:
                self.abandoned.append([self.modules[position][0], line, reason, detail, kind, class_line])

    def _attempt(self, code: CodeType, namespace: dict[str, Any]) -> tuple[_Why, int]:
        """Why it did not finish, if so, and the line of a class's body that raised, or 0."""
        self._prompts = 0
        try:
            jupyter.execute(code, namespace)
        except Prompted:
            return ("prompted", "", ""), 0
        except SystemExit:
            return ("exited", "", ""), 0
        except Uncompilable as error:
            self.broken = self.broken or error.args[0]
            file, line, *_ = error.args[0][2][0]
            return ("raised", f"{file} has a syntax error on line {line}", "SyntaxError"), 0
        except MemoryError:
            os._exit(FILLED_MEMORY)
        except BaseException as error:
            self.note_error(error)
            types, message, *_ = describe(error, (), self.scratch)
            return ("raised", f"{types[0]}: {message}"[:300], types[0]), _line_in_class(error, code)
        return ("", "", ""), 0
