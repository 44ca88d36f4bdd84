"""Records the steps of a case: every line, call and return in the student's own files, and at some the variables.

It knows nothing of loops or statements. The parent finds those in the source, and works out what each line changed.
"""

from __future__ import annotations

import gc
import os
import sys
from json import dumps
from opcode import opname
from types import CodeType, FrameType, FunctionType
from typing import Any

from . import console
from .loader import module_name
from .previews import CODE, Previewer, is_all, without_addresses
from .protocol import END, FIRST_CALL, GAP, KB, MOST_DETAILED, RAISE, RETURN, SKIM_AFTER, UNWIND, YIELD, Job
from .watcher import Running, Watcher

_IS_FUNCTION, _HAS_VARARGS, _HAS_KEYWORDS, _CAN_PAUSE = 0x1, 0x4, 0x8, 0x20 | 0x80 | 0x200
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")
_OUR_FRAMES = 60
_MOST_VARIABLES = 40
_MOST_TEXT = 300
_MOST_READS = 50
_LARGEST = 1 << 20
_MOST_WORK = 250_000
"""On variables, unless the parent has named the events. It is about a tenth of a second."""
_MOST_UNSEEN = 20
"""For each event that may be recorded, the lines that may run inside comprehensions and imports."""
_MOST_IN_GAPS = 1_000_000
"""Calls; and lines too, if the case may never end."""


class _Skim:
    """A call that is recorded only at its start and its end."""

    def __init__(self, name: str, frame: FrameType, level: int) -> None:
        self.name, self.frame, self.level = name, frame, level
        self.left = SKIM_AFTER
        self.error: tuple[int, BaseException] | None = None


class _Recording:
    def __init__(self, running: Running) -> None:
        job, loader = running.job, running.loader
        self._loader, self._end, self._most = loader, running.end, job.traced
        self._most_output = job.limits.output_kb * KB // 2
        self._chosen = frozenset(job.detailed)
        self._most_detailed = 0 if job.detailed else MOST_DETAILED
        given = {module_name(file) for file in job.files if file.endswith(".py")}
        self._previewer = Previewer({*loader.own_modules, "__main__"} - given, given)
        self._path: list[int] = []
        self._functions: dict[tuple[str, str, tuple[str, ...], bool], int] = {}
        self._variables: dict[tuple[Any, ...], int] = {}
        self._seen: list[list[Any]] = []
        self._unseen = _MOST_UNSEEN * job.traced
        self._may_not_end = job.traced <= MOST_DETAILED
        self._skimmed, self._left_in_gaps = job.skimmed, _MOST_IN_GAPS
        self._skims: list[_Skim] = []
        self._in_gap = False
        self._spent = 0
        """Events and unseen lines, outside gaps."""
        self._open: list[tuple[str, int]] = []
        """Each call that has not ended: its name, and what was spent before it."""
        self._depth = 0
        """Of the student's functions."""
        self._given: dict[str, Any] = {}
        """The arguments of the outermost call that can change, or that hold something that can."""
        self._given_as: list[int] = []
        self._given_at = ""
        """The event of that call, which tells its arguments from those of the next."""
        self._owners: dict[int, tuple[str, bool, Any]] = {}
        """By id, each object in them: its argument, whether it is only a part of that, and itself."""
        self._first_parts: dict[int, tuple[str, int, Any]] = {}
        """The same as the call began, each with a number of its own. A part may since have been taken out."""
        self._parts_met = 0
        self._sees_all: dict[str, bool] = {}
        """For each argument: whether it is small enough that a part which is not found in it has been taken out."""
        self._defaults: dict[CodeType, list[Any]] = {}
        self._mark, self._reads_told = (0, 0), 0
        self._reads: list[str] = []
        console.keyboard.reads = self._reads

    def on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        code = frame.f_code
        if code.co_filename not in self._loader.files or self._loader.loading:
            return None
        if self._in_gap:
            return self._on_unseen(frame, event, argument)
        frame.f_trace_lines = True
        is_function = code.co_flags & _IS_FUNCTION
        if code.co_name in _COMPREHENSIONS or (self._path and not is_function) or _is_class_body(code):
            return self._on_unseen
        resumed = frame.f_trace is not None
        if is_function and not self._depth and not resumed:
            self._take_arguments(frame)
        self._depth += is_function
        name = getattr(code, "co_qualname", code.co_name).rpartition("<locals>.")[2] if is_function else ""
        function = (code.co_filename, name, _parameters(code), resumed)
        if name in self._skimmed and all(each.name != name for each in self._skims):
            self._skims.append(_Skim(name, frame, len(self._open)))
        self._open.append((name, self._spent))
        self._note(FIRST_CALL - self._functions.setdefault(function, len(self._functions)), frame)
        return self._on_event

    def _on_unseen(self, frame: FrameType, event: str, argument: object) -> Any:
        if self._in_gap:
            frame.f_trace_lines = self._may_not_end
            self._left_in_gaps -= event != "return"
        else:
            self._unseen, self._spent = self._unseen - 1, self._spent + 1
            self._count_down()
        if self._unseen < 0 or self._left_in_gaps < 0:
            self._cut()
        return self._on_unseen

    def _count_down(self) -> None:
        if self._skims:
            self._skims[-1].left -= 1
            self._in_gap = self._skims[-1].left < 0

    def _on_gap(self, frame: FrameType, event: str, argument: Any) -> Any:
        skim = self._skims[-1]
        if frame is not skim.frame:
            return self._on_unseen(frame, event, argument)
        if event != "return":
            skim.error = (frame.f_lineno or 0, argument[1]) if event == "exception" else skim.error
            self._on_unseen(frame, event, argument)
            return self._on_event
        inner = len(self._open) - skim.level - 1
        del self._open[skim.level + 1 :]
        self._path += [UNWIND] * inner
        self._depth, self._in_gap = self._depth - inner, False
        self._note(GAP, frame)
        error = skim.error if self._ending(frame) == UNWIND else None
        self._note(error[0] if error else frame.f_lineno or 0, frame)
        if error:
            self._note(RAISE, frame, error[1])
        return self._on_event(frame, event, argument)

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> Any:
        if self._in_gap:
            return self._on_gap(frame, event, argument)
        if event == "line":
            self._note(frame.f_lineno or 0, frame)
            self._count_down()
        elif event == "return":
            ending = self._ending(frame)
            self._note(ending, frame, argument)
            self._depth -= frame.f_code.co_flags & _IS_FUNCTION
            del self._open[-1:]
            if self._skims and self._skims[-1].frame is frame:
                self._skims.pop()
            if not self._depth and ending != YIELD:
                self._given, self._owners, self._first_parts = {}, {}, {}
        # Python also ends a loop or an `await` with an exception, which nobody wrote.
        elif event == "exception" and (
            argument[0] not in (StopIteration, StopAsyncIteration) or _operation(frame).startswith(("CALL", "RAISE"))
        ):
            self._note(RAISE, frame, argument[1])
        return self._on_event

    def _ending(self, frame: FrameType) -> int:
        operation = _operation(frame)
        if operation.startswith("RETURN_"):
            return RETURN
        pauses = operation in ("YIELD_VALUE", "RESUME") or _operation(frame, 2) == "YIELD_FROM"
        return YIELD if frame.f_code.co_flags & _CAN_PAUSE and pauses and self._path[-1] != RAISE else UNWIND

    def _note(self, event: int, frame: FrameType, value: Any = None) -> None:
        at = len(self._path)
        self._path.append(event)
        self._spent += 1
        if at < self._most_detailed or at in self._chosen:
            try:
                self._look(at, frame, value)
            except Exception:  # It must not come up in the student's code, as if from their line.
                self._end({"end": "returned"})
            if self._previewer.work > _MOST_WORK:
                self._most_detailed = min(self._most_detailed, at + 1)
            if self._may_not_end and (at + 1 == self._most_detailed or self._is_near_a_limit()):
                self._cut()
        if at + 1 >= self._most:
            self._cut()

    def _is_near_a_limit(self) -> bool:
        """A value that doubles, a flood of text or a loop that keeps asking gets to one within few steps."""
        return self._previewer.largest > _LARGEST or self._mark[0] > self._most_output or len(self._reads) > _MOST_READS

    def _cut(self) -> None:
        del self._path[self._most_detailed :]
        self._end({"end": "returned", "recording": dumps(self.data(cut=True))})

    def data(self, *, cut: bool) -> dict[str, Any]:
        self._seen.append([len(self._path), *self._console(), [], [], None])
        tables = {"functions": list(self._functions), "variables": list(self._variables)}
        return {"path": [*self._path, END], "seen": self._seen, "cut": cut, "long": self._long_call(), **tables}

    def _long_call(self) -> str | None:
        """The innermost call that is still going, and has used much of what could be recorded."""
        if self._in_gap:
            return self._skims[-1].name
        return next((name for name, before in reversed(self._open) if before <= self._spent * 3 // 4), None)

    def _take_arguments(self, frame: FrameType) -> None:
        code, names, previewer = frame.f_code, frame.f_locals, self._previewer
        named = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        arguments = {name: names[name] for name in named if name != "self" and name in names}
        if code.co_flags & _HAS_VARARGS:
            rest = code.co_varnames[len(named)]
            arguments.update((f"{rest}[{at}]", each) for at, each in enumerate(names[rest][:_MOST_VARIABLES]))
        self._given, self._given_as, self._given_at = {}, [], str(len(self._path))
        self._first_parts = {}
        for name, value in arguments.items():
            parts = [each for each, _ in previewer.inside(value) if previewer.is_mutable(each)]
            if parts and not any(value is each for each in (*self._given.values(), *self._defaults_of(code))):
                self._given[name] = value
                for each in parts:
                    self._parts_met += 1
                    self._first_parts.setdefault(id(each), (name, self._parts_met, each))

    def _defaults_of(self, code: CodeType) -> list[Any]:
        """A parameter's default is not the caller's. A frame doesn't say which function it runs."""
        if code not in self._defaults:
            functions = [each for each in gc.get_referrers(code) if type(each) is FunctionType]
            pairs = [(each.__defaults__ or (), (each.__kwdefaults__ or {}).values()) for each in functions]
            self._defaults[code] = [value for pair in pairs for values in pair for value in values]
        return self._defaults[code]

    def _look(self, at: int, frame: FrameType, value: Any) -> None:
        given_as = [self._number(name, each, self._given_at, False) for name, each in self._given.items()]
        if given_as != self._given_as:
            self._given_as, self._owners = given_as, {}
            for name, whole in reversed(self._given.items()):
                found = list(self._previewer.inside(whole))
                self._owners.update((id(each), (name, True, each)) for each, _ in found)
                self._sees_all[name] = is_all(found)
            self._owners.update((id(whole), (name, False, whole)) for name, whole in self._given.items())
        variables = [self._variable(name, each) for name, each in self._visible(frame)]
        result = None
        if self._path[at] == RAISE:
            error = ("", self._error(value), 0, True, type(value).__name__, "", False, 0)
            result = self._variables.setdefault(error, len(self._variables))
        elif self._path[at] in (RETURN, YIELD):
            result = self._variable("", value)
        self._seen.append([at, *self._console(), variables, given_as, result])

    def _visible(self, frame: FrameType) -> list[tuple[str, Any]]:
        """Its locals, with the fields of `self`, and those globals that its own code names."""
        code, module = frame.f_code, frame.f_globals
        names = dict(frame.f_locals) if code.co_flags & _IS_FUNCTION else {}
        fields = self._previewer.fields(names["self"]) if "self" in names else None
        if fields is not None and not issubclass(type(names["self"]), (list, dict, set, tuple)):
            del names["self"]
            names.update((f"self.{name}", each) for name, each in fields.items())
        for name in code.co_names:
            is_global = name in module and name[:2] != "__" and name not in code.co_varnames
            if is_global and not issubclass(type(module[name]), CODE):
                names.setdefault(name, module[name])
        return [each for each in names.items() if each[0][:1] != "." and each[0] != "__class__"][:_MOST_VARIABLES]

    def _variable(self, name: str, value: Any) -> int:
        owner, is_part, _ = self._owners.get(id(value), ("", False, None)) if self._depth else ("", False, None)
        first_owner, number, _ = self._first_parts.get(id(value), ("", 0, None))
        if not owner and self._depth and self._sees_all.get(first_owner):
            return self._number(name, value, first_owner, True, number)
        if not owner and type(value).__name__ == "ndarray" and type(value).__module__ == "numpy":
            arrays = ((name, each) for name, each in self._given.items() if type(each) is type(value))
            shares = sys.modules["numpy"].may_share_memory
            owner, is_part = next((name for name, each in arrays if shares(each, value)), ""), True
        return self._number(name, value, *((owner, is_part) if self._previewer.is_mutable(value) else ("", False)))

    def _number(self, name: str, value: Any, owner: str, is_part: bool, former: int = 0) -> int:
        text, state, whole = self._previewer.preview(value)
        variable = (name, self._steady(text), state, whole, type(value).__name__, owner, is_part, former)
        return self._variables.setdefault(variable, len(self._variables))

    def _error(self, error: BaseException) -> str:
        """Its name and message. The message is left out if it would take the student's code to make it."""
        kind = type(error)
        plain = type(kind.__str__) is not FunctionType and all(type(each) in (str, int) for each in error.args)
        message = str(error) if plain else ""
        return self._steady(f"{kind.__name__}: {message}" if message else kind.__name__)

    def _console(self) -> tuple[str, str]:
        """What has been printed, and what typed, since this was last asked."""
        printed, _, self._mark = console.printed_since(self._mark, sys.maxsize)
        typed, self._reads_told = "".join(self._reads[self._reads_told :]), len(self._reads)
        return self._steady(printed), self._steady(typed)

    def _steady(self, text: str) -> str:
        """Cut short, and without what differs from run to run."""
        scratch = self._loader.scratch
        text = without_addresses(text.replace(scratch + os.sep, "").replace(scratch, "."))
        return text if len(text) <= _MOST_TEXT else f"{text[: _MOST_TEXT // 2]}…{text[-_MOST_TEXT // 2 :]}"


def _is_class_body(code: CodeType) -> bool:
    return not code.co_flags & _IS_FUNCTION and code.co_name != "<module>"


def _parameters(code: CodeType) -> tuple[str, ...]:
    starred = bool(code.co_flags & _HAS_VARARGS) + bool(code.co_flags & _HAS_KEYWORDS)
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]


def _operation(frame: FrameType, ahead: int = 0) -> str:
    code, at = frame.f_code.co_code, frame.f_lasti + ahead
    return opname[code[at]] if 0 <= at < len(code) else ""


class Tracer(Watcher):
    key = "recording"

    def __init__(self) -> None:
        self._recording: _Recording | None = None
        self._recursion_limit = 0

    @property
    def is_on(self) -> bool:
        return self._recording is not None

    def is_wanted(self, job: Job) -> bool:
        return job.traced > 0

    def begin(self, running: Running) -> None:
        self._recording, self._recursion_limit = _Recording(running), sys.getrecursionlimit()
        sys.setrecursionlimit(self._recursion_limit + _OUR_FRAMES)
        sys.settrace(self._recording.on_call)

    def finish(self) -> object:
        recording = self._recording
        # Code that sets a tracer of its own, as a debugger does, ends ours.
        is_whole = recording and sys.gettrace() == recording.on_call
        sys.settrace(None)
        sys.setrecursionlimit(self._recursion_limit)
        self._recording = console.keyboard.reads = None
        return recording.data(cut=False) if recording and is_whole else None


TRACER = Tracer()
