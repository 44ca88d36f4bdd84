"""A student's keyboard and screen. The screen is descriptor 1, a file that the parent can read after a kill."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable

from .protocol import OverLimit


class Keyboard(io.TextIOBase):
    """The case's input lines, each shown as it is read, as a terminal would."""

    encoding = "utf-8"

    def __init__(self, lines: tuple[str, ...], echo: bool) -> None:
        self._text = io.StringIO("".join(line + "\n" for line in lines))
        self._echo = echo

    def _typed(self, text: str) -> str:
        if self._echo and text:
            flush()
            os.write(1, text.encode("utf-8", "backslashreplace"))
        return text

    def readline(self, size: int | None = -1) -> str:  # type: ignore[override]
        return self._typed(self._text.readline(-1 if size is None else size))

    def read(self, size: int | None = -1) -> str:
        return self._typed(self._text.read(size))

    def readable(self) -> bool:
        return True

    @property
    def buffer(self) -> _KeyboardBytes:
        return _KeyboardBytes(self)


class _KeyboardBytes(io.BufferedIOBase):
    def __init__(self, keyboard: Keyboard) -> None:
        self._keyboard = keyboard

    def readline(self, size: int | None = -1) -> bytes:
        return self._keyboard.readline(size).encode()

    def read(self, size: int | None = -1) -> bytes:
        return self._keyboard.read(size).encode()


class NoKeyboard(Keyboard):
    """While a file loads there is nobody to ask."""

    def __init__(self, prompted: Callable[[], None]) -> None:
        self._prompted = prompted

    def read(self, size: int | None = -1) -> str:
        self._prompted()
        return ""

    readline = read


_screen: io.TextIOWrapper | None = None


def attach(keyboard: Keyboard) -> None:
    """Start with an empty screen."""
    global _screen
    flush()
    _wipe()
    raw = io.BufferedWriter(io.FileIO(1, "w", closefd=False))
    _screen = io.TextIOWrapper(raw, "utf-8", "backslashreplace", "\n", line_buffering=True)
    sys.stdout = sys.__stdout__ = _screen  # type: ignore[misc]
    sys.stdin = sys.__stdin__ = keyboard  # type: ignore[misc, assignment]


def flush() -> None:
    for stream in (sys.stdout, _screen):
        try:
            if type(stream) is io.TextIOWrapper:
                stream.flush()
        except (OSError, ValueError):
            continue


def _wipe() -> None:
    if os.lseek(1, 0, os.SEEK_END):
        os.ftruncate(1, 0)
        os.lseek(1, 0, os.SEEK_SET)


def take_printed(most_bytes: int) -> str:
    flush()
    size = os.lseek(1, 0, os.SEEK_END)
    if not size:
        return ""
    if size > most_bytes:
        raise OverLimit("output_kb")
    os.lseek(1, 0, os.SEEK_SET)
    text = os.read(1, size).decode("utf-8", "backslashreplace")
    _wipe()
    return text
