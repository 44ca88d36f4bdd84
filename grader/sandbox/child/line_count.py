"""Counts the lines that a module runs, and stops it at a given number, which is the same on every machine."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from .interpreter import Interpreter
from .protocol import OutOfLines


@contextmanager
def counting_lines(interpreter: Interpreter, file: str, most: int) -> Iterator[dict[int, int]]:
    """Gives how often each line of the file has run."""
    ran: dict[int, int] = {}
    left = most

    def on_line(frame: FrameType, event: str, _: object) -> Any:
        nonlocal left
        if event == "line":
            ran[frame.f_lineno] = ran.get(frame.f_lineno, 0) + 1
            left -= 1
            if left < 0:
                raise OutOfLines
        return on_line

    interpreter.trace(lambda frame, *_: on_line if frame.f_code.co_filename == file else None)
    try:
        yield ran
    finally:
        interpreter.trace(None)
