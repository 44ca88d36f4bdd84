"""A guest's host, and what only the host can do for it: tell its CPU time, and end it.

The `wasi_*` modules each make one more subject as it is in a native child. `install` puts them all in place, before
anything can take the real names.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from time import monotonic
from typing import Any

from . import wasi_errors, wasi_files, wasi_libraries, wasi_platform, wasi_processes, wasi_time
from .held_output import HELD
from .protocol import SLOWDOWN

host: Any = sys.modules.get("_host") or __import__("_host")
"""The functions that `guest.wit` imports. None can be called until the snapshot has been taken."""

_MOMENT = 0.003
_cpu: Callable[[], float] = monotonic


def install() -> None:
    time.process_time = time.thread_time = lambda: _cpu()
    time.process_time_ns = time.thread_time_ns = lambda: int(_cpu() * 1e9)
    os.times = lambda: os.times_result((_cpu(), 0.0, 0.0, 0.0, time.monotonic()))
    vars(os)["_exit"] = vars(sys.modules["posix"])["_exit"] = _exit
    for subject in (wasi_errors, wasi_files, wasi_libraries, wasi_platform, wasi_processes, wasi_time):
        subject.install()


def _exit(status: int) -> None:
    try:
        HELD.release()
    finally:
        host.exit(status % 256)


class _HostClock:
    """Asking the host takes as long as a small case, so for a moment after each answer the guest counts for itself."""

    def __init__(self) -> None:
        self._asked = self._told = self._latest = -1.0

    def read(self) -> float:
        if (passed := monotonic() - self._asked) > _MOMENT or self._told < 0:
            self._told, self._asked, passed = host.cpu(), monotonic(), 0.0
        self._latest = max(self._latest, self._told + passed / SLOWDOWN)
        return self._latest


def start() -> None:
    """From now on there is a host."""
    global _cpu
    _cpu = _HostClock().read
