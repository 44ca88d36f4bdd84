"""Gathers what a guest prints into fewer writes, each of which costs it fifty times what it does natively.

A case's first lines are written at once, so that they can be shown if it is killed.
"""

from __future__ import annotations

import io
from os import write  # Before anyone replaces it.
from typing import Any

_PROMPT_WRITES = 500
_MOST_BYTES = 4096


class HeldOutput:
    def __init__(self) -> None:
        self.writes = 0
        """Since the screen was wiped."""
        self.is_blank = True
        """Nothing has been printed, and no code has been able to reach the screen in another way."""
        self._held = bytearray()

    def write(self, data: Any) -> int:
        self._held += data
        self.writes, self.is_blank = self.writes + 1, False
        if self.writes <= _PROMPT_WRITES or len(self._held) > _MOST_BYTES:
            self.release()
        return len(data)

    def release(self) -> None:
        if self._held:
            data, self._held = self._held, bytearray()
            while data:
                del data[: write(1, data)]


HELD = HeldOutput()


class HoldingFile(io.RawIOBase):
    """Descriptor 1. A `FileIO`, and the streams above it, would ask the host about it three times."""

    write = HELD.write
    mode, name = "wb", "<stdout>"

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1
