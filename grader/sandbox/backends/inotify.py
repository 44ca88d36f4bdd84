"""Asks Linux whether a file has been open for writing. Its date can't tell: a memory map need not change that."""

import ctypes
import os
from collections.abc import Callable
from contextlib import suppress
from struct import Struct

_CLOSED_AFTER_WRITING = 0x8
_EVENT = Struct("iIII")
"""A watch's number, what happened, a cookie and the length of a name. A file's own events have no name."""
_OVERFLOW = -1


class Inotify:
    def __init__(self) -> None:
        self._descriptor = -1
        self._written: set[int] = set()
        self._watched: set[int] = set()

    def watch(self, path: str) -> Callable[[], bool] | None:
        libc = ctypes.CDLL(None)
        if self._descriptor < 0:
            self._descriptor = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        number: int = libc.inotify_add_watch(self._descriptor, os.fsencode(path), _CLOSED_AFTER_WRITING)
        if number < 0:
            return None
        self._watched.add(number)
        return lambda: self._was_written(number)

    def _was_written(self, number: int) -> bool:
        """Linux tells once the file is closed, as it is when its process ends."""
        with suppress(BlockingIOError):
            while events := os.read(self._descriptor, 256 * _EVENT.size):
                for watched, *_ in _EVENT.iter_unpack(events):
                    self._written |= self._watched if watched == _OVERFLOW else {watched}
        return number in self._written

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
            self._descriptor = -1
