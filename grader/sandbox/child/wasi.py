"""A guest's host, and what only the host can do for it: tell its CPU time, and end it.

The `wasi_*` modules each make one more subject as it is in a native child. `install` puts them all in place, before
anything can take the real names.
"""

from __future__ import annotations

import os
import sys
import time
from typing import Any

from . import wasi_errors, wasi_files, wasi_libraries, wasi_platform, wasi_processes, wasi_time
from .held_output import HELD

host: Any = sys.modules.get("_host") or __import__("_host")
"""The functions that `guest.wit` imports. None can be called until the snapshot has been taken."""

_cpu = time.monotonic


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


def start() -> None:
    """From now on there is a host."""
    global _cpu
    _cpu = host.cpu
