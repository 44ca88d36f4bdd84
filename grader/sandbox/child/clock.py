"""The child's side of the board: what it is doing, and since when. The parent holds it to its limits."""

from __future__ import annotations

import os
from collections.abc import Callable
from time import monotonic, process_time

from .protocol import BOARD, CASE, IDLE, IMPORTING

Board = Callable[[bytes], object]
"""Puts up a `BOARD` where the parent can read it."""


def _seek_and_write(descriptor: int, data: bytes, offset: int) -> int:
    os.lseek(descriptor, offset, os.SEEK_SET)
    return os.write(descriptor, data)


_write_at = getattr(os, "pwrite", _seek_and_write)


def board_in(descriptor: int) -> Board:
    return lambda data: _write_at(descriptor, data, 0)


class Clock:
    def __init__(self, board: Board = lambda _: None) -> None:
        self._board = board
        self.job = 0
        self.phase = IDLE
        self.statement = (0, 0)
        self._cpu = self._wall = 0.0

    def begin(self, phase: int, statement: tuple[int, int] = (0, 0)) -> None:
        self.phase, self.statement = phase, statement
        self._cpu, self._wall = process_time(), monotonic()
        self._post()

    def _post(self) -> None:
        self._board(BOARD.pack(self.job, self.phase, *self.statement, self._cpu))

    def pause(self) -> tuple[int, float, float]:
        """Stop the clock for a library's first import, whose time would fall on whichever case came first."""
        paused = (self.phase, process_time() - self._cpu, monotonic() - self._wall)
        self.begin(IMPORTING, self.statement)
        return paused

    def resume(self, paused: tuple[int, float, float]) -> None:
        self.phase = paused[0]
        self._cpu, self._wall = process_time() - paused[1], monotonic() - paused[2]
        self._post()

    def wind_back(self, used: tuple[float, float]) -> None:
        """Set a case's clock back to `used`, since what we do in the middle of it is not the student's time."""
        if self.phase == CASE:
            self.resume((CASE, *used))

    def used(self) -> tuple[float, float]:
        """The case's CPU and wall seconds."""
        return (process_time() - self._cpu, monotonic() - self._wall) if self.phase == CASE else (0.0, 0.0)
