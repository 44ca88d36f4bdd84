"""Finds what this process has open, where /proc can't be listed."""

from __future__ import annotations

import os
from collections.abc import Iterator

from .protocol import OPEN_FILES

_MOST_FREE_IN_A_ROW = 16


def open_descriptors() -> Iterator[tuple[int, os.stat_result]]:
    """Each, with its status. They are given out from the lowest up, so a long gap ends the search."""
    last = 0
    for descriptor in range(OPEN_FILES):
        if descriptor > last + _MOST_FREE_IN_A_ROW:
            return
        try:
            status, last = os.fstat(descriptor), descriptor
        except OSError:
            continue
        yield descriptor, status
