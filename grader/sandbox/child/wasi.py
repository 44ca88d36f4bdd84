"""What a native child has and CPython on WASI doesn't, put there before anything can take the real names."""

from __future__ import annotations

import os
import sys
import time
from typing import Any

host: Any = sys.modules.get("_host") or __import__("_host")
"""The functions that `guest.wit` imports. None can be called until the snapshot has been taken."""

_cpu = time.monotonic


def install() -> None:
    time.process_time = lambda: _cpu()
    time.process_time_ns = lambda: int(_cpu() * 1e9)
    vars(os)["_exit"] = lambda status: host.exit(status % 256)


def start() -> None:
    """From now on there is a host."""
    global _cpu
    _cpu = host.cpu
