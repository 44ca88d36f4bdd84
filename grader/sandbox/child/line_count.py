"""Counts the lines that a module runs, and stops it at a given number, which is the same on every machine."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from .interpreter import Interpreter
from .protocol import OutOfLines

_Count = Callable[[int], None]
_TOOL = 3
"""One of the two ids of `sys.monitoring` that no kind of tool has a claim on."""


@contextmanager
def counting_lines(interpreter: Interpreter, file: str, most: int) -> Iterator[dict[int, int]]:
    """Gives how often each line of the file has run."""
    ran: dict[int, int] = {}
    left = most

    def count(line: int) -> None:
        nonlocal left
        if left >= 0:
            ran[line] = ran.get(line, 0) + 1
            left -= 1
            if left < 0:
                raise OutOfLines

    with interpreter.own_doing():
        _counter.start(file, count)
    try:
        yield ran
    finally:
        with interpreter.own_doing():
            _counter.stop()


class _Tracing:
    def start(self, file: str, count: _Count) -> None:
        def on_line(frame: FrameType, event: str, _: object) -> Any:
            if event == "line":
                count(frame.f_lineno)
            return on_line

        sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename == file else None)

    def stop(self) -> None:
        sys.settrace(None)


class _Monitoring:
    """The same from Python 3.12, where each `settrace` rewrites all code that then runs, and this only the file's."""

    def __init__(self, monitoring: Any) -> None:
        self._monitoring, self._events = monitoring, monitoring.events
        self._file = ""
        self._count: _Count | None = None
        self._watched: dict[int, tuple[CodeType, dict[int, int]]] = {}
        """By its id: some code, and the line at each of its offsets, once that is needed."""

    def start(self, file: str, count: _Count) -> None:
        monitoring, events = self._monitoring, self._events
        if not self._file:
            monitoring.use_tool_id(_TOOL, "grader")
            monitoring.register_callback(_TOOL, events.PY_START, self._on_start)
            monitoring.register_callback(_TOOL, events.LINE, self._on_line)
            monitoring.register_callback(_TOOL, events.JUMP, self._on_jump)
            monitoring.set_events(_TOOL, events.PY_START)
        elif file != self._file:
            monitoring.restart_events()
        self._file, self._count = file, count

    def stop(self) -> None:
        self._count = None
        while self._watched:
            self._monitoring.set_local_events(_TOOL, self._watched.popitem()[1][0], 0)

    def _on_start(self, code: CodeType, offset: int) -> object:
        if code.co_filename != self._file:
            return self._monitoring.DISABLE
        if self._count and id(code) not in self._watched:
            self._watched[id(code)] = code, {}
            self._monitoring.set_local_events(_TOOL, code, self._events.LINE | self._events.JUMP)
        return None

    def _on_line(self, code: CodeType, line: int) -> None:
        if self._count:
            self._count(line)

    def _on_jump(self, code: CodeType, origin: int, target: int) -> None:
        """A loop on one line runs it again each time that it goes back."""
        if target <= origin and self._count:
            lines = self._watched[id(code)][1]
            if not lines:
                lines.update((at, line) for start, end, line in code.co_lines() for at in range(start, end, 2) if line)  # type: ignore[attr-defined, unused-ignore]
            if target in lines and lines[target] == lines.get(origin):
                self._count(lines[target])


_counter = _Monitoring(vars(sys)["monitoring"]) if sys.version_info >= (3, 12) else _Tracing()
