"""A student's keyboard and screen. The screen is descriptor 1, a file that the parent can read after a kill."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from os import read  # Before anyone replaces it.
from types import FrameType
from typing import Any

from .dialogue import Dialogue
from .held_output import HELD, HoldingFile
from .protocol import OverLimit

_IS_GUEST = sys.platform == "wasi"


class Keyboard(io.TextIOBase):
    """The case's input lines, each shown as it is read, as a terminal would."""

    encoding, errors = "utf-8", "strict"
    name, mode = "<stdin>", "r"
    line_buffering = write_through = False

    def __init__(self) -> None:
        self._text: io.StringIO | None = None
        self._echo = False
        self.prompted: Callable[[], None] | None = None
        """Set while a file loads, when there is nobody to ask."""
        self.dialogue: Dialogue | None = None
        self.reads: list[str] | None = None
        """Set by whoever wants to know what each read gave."""

    def type(self, lines: tuple[str, ...], echo: bool, dialogue: Dialogue | None = None) -> None:
        self._text = io.StringIO("\n".join(lines) + "\n") if lines else None
        self._echo, self.prompted, self.dialogue = echo, None, dialogue

    def _typed(self, read: Callable[[io.StringIO, int], str], size: int | None) -> str:
        if self.prompted:
            self.prompted()
        size, dialogue = -1 if size is None else size, self.dialogue
        text = read(self._text, size) if self._text else ""
        if dialogue:
            dialogue.reading(_size())
            if size and not text:
                self._text = io.StringIO(dialogue.more())
                text = read(self._text, size)
        if self.reads is not None:
            self.reads.append(text)
        if self._echo and text:
            _flush_streams()
            HELD.write(text.encode("utf-8", "backslashreplace"))
            if not _IS_GUEST:
                HELD.release()
        if dialogue:
            dialogue.has_read(_size())
        return text

    def readline(self, size: int | None = -1) -> str:  # type: ignore[override]
        return self._typed(io.StringIO.readline, size)

    def read(self, size: int | None = -1) -> str:
        if self.dialogue and (size is None or size < 0):
            return "".join(iter(self.readline, ""))
        return self._typed(io.StringIO.read, size)

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def detach(self) -> Any:
        return self.buffer

    def reconfigure(self, **settings: object) -> None:
        """It is text already."""

    def close(self) -> None:
        """`exit()` would close it."""

    @property
    def buffer(self) -> _KeyboardBytes:
        return _KeyboardBytes(self)


class _KeyboardBytes(io.BufferedIOBase):
    name, mode = "<stdin>", "rb"

    def __init__(self, keyboard: Keyboard) -> None:
        self._keyboard = keyboard

    def readline(self, size: int | None = -1) -> bytes:
        return self._keyboard.readline(size).encode()

    def read(self, size: int | None = -1) -> bytes:
        return self._keyboard.read(size).encode()

    def read1(self, size: int = -1) -> bytes:
        return self.readline(size if size < 0 else max(1, size // 4))

    def fileno(self) -> int:
        return 0

    @property
    def raw(self) -> _KeyboardBytes:
        return self

    def readable(self) -> bool:
        return True


keyboard = Keyboard()
_screen: io.TextIOWrapper | None = None
_said: list[str] = []
"""What the case printed itself, with none of the student's code running."""
_their_files: Container[str] | None = None


class _Screen(io.TextIOWrapper):
    mode = "w"

    def write(self, text: str) -> int:
        written = super().write(text)
        if _their_files is not None and not is_running(_their_files):
            _said.append(text)
        return written


@cache
def watch_prompts() -> None:
    """From now on, tell a dialogue where the argument of each `input()` starts."""

    def notice(event: str, arguments: object) -> None:
        if event == "builtins.input" and keyboard.dialogue and not keyboard.prompted:
            keyboard.dialogue.prompt = _size()

    sys.addaudithook(notice)


def tell_apart(their_files: Container[str] | None) -> None:
    """From now on, note what is printed while no code of these files is running."""
    global _their_files
    _their_files = their_files


def is_running(files: Container[str]) -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename not in files:
        frame = frame.f_back
    return frame is not None


def attach() -> None:
    """Make new streams, with nothing left of what the last case did to its own."""
    global _screen, keyboard
    flush()
    _screen, keyboard = None, Keyboard()
    reconnect()


def reconnect() -> None:
    """Put back the streams, which a driver may have closed or replaced. Any that `from sys import` took stay good."""
    global _screen
    if _screen is None or _screen.buffer is None or _screen.closed:
        raw: Any = HoldingFile() if _IS_GUEST else io.FileIO(1, "w", closefd=False)
        raw.name = "<stdout>"
        _screen = _Screen(io.BufferedWriter(raw), "utf-8", "backslashreplace", "\n", line_buffering=True)
    sys.stdout = sys.__stdout__ = _screen  # type: ignore[misc]
    sys.stdin = sys.__stdin__ = keyboard  # type: ignore[misc, assignment]


def flush() -> None:
    _flush_streams()
    with suppress(OSError):
        HELD.release()


def _flush_streams() -> None:
    for stream in (_screen,) if sys.stdout is _screen else (sys.stdout, _screen):
        try:
            if stream is not None and type(stream) in (io.TextIOWrapper, _Screen):
                stream.flush()
        except (OSError, ValueError):
            continue


def _size() -> int:
    flush()
    return 0 if _IS_GUEST and HELD.is_blank else os.lseek(1, 0, os.SEEK_END)


def wipe() -> None:
    _said.clear()
    HELD.writes = 0
    if _size():
        os.ftruncate(1, 0)
        os.lseek(1, 0, os.SEEK_SET)


@contextmanager
def set_aside(prompted: Callable[[], None]) -> Iterator[None]:
    """Suspend a case's console: meanwhile there is nobody to ask, and what is printed is dropped."""
    size = _size()
    keyboard.prompted, stdin = prompted, sys.stdin
    if type(stdin).__module__ == "_pytest.capture":  # pytest's stand-in, which raises an ordinary error when read.
        sys.stdin = keyboard
    try:
        yield
    finally:
        flush()
        keyboard.prompted, sys.stdin = None, stdin
        os.ftruncate(1, size)
        os.lseek(1, size, os.SEEK_SET)


def printed_since(mark: tuple[int, int], most_bytes: int) -> tuple[str, str, tuple[int, int]]:
    """As `take_printed`, but it leaves the screen as it is, and also gives the next mark. The first is (0, 0)."""
    size = _size()
    if size > most_bytes:
        raise OverLimit("output_kb")
    os.lseek(1, min(mark[0], size), os.SEEK_SET)
    data, said = read(1, max(size - mark[0], 0)), "".join(_said[mark[1] :]).encode("utf-8", "backslashreplace")
    return data.decode("utf-8", "backslashreplace"), said.decode(), (size, len(_said))


def take_printed(most_bytes: int) -> tuple[str, str]:
    """All that was printed, and the part of it that the case printed itself."""
    size = _size()
    if not size:
        return "", ""
    if size > most_bytes:
        raise OverLimit("output_kb")
    os.lseek(1, 0, os.SEEK_SET)
    data = read(1, size)
    if keyboard.dialogue:
        keyboard.dialogue.printed = data
    said = "".join(_said).encode("utf-8", "backslashreplace")
    wipe()
    return data.decode("utf-8", "backslashreplace"), said.decode("utf-8", "backslashreplace")
