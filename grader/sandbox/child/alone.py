"""A child that is started as an interpreter of its own, where there is no fork server. It has limits only."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from . import scratch, serve
from .clock import board_in
from .libraries import GREETING, by_package
from .preloading import Preloader
from .protocol import BATCH

_BINARY = getattr(os, "O_BINARY", 0)
_ORPHAN_SECONDS = 600
"""The CPU time after which a child ends even if its parent has been killed."""


def main(folder: str, board: str, output: str, memory_bytes: str, file_bytes: str) -> None:
    jobs, frames = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(output, os.O_RDWR | _BINARY), 1)
    _make_binary((jobs, frames, 1))
    before = _address_space()
    whole = _load_libraries(jobs, folder)
    taken = _address_space() - before
    _take_limits(int(memory_bytes) + taken, int(file_bytes))
    runner = serve.new_runner(serve.prepare(), board_in(os.open(board, os.O_RDWR | _BINARY)), folder)
    # On Windows a virtual environment's python.exe only launches the real one, so the parent can't know this.
    os.write(frames, GREETING.pack(os.getpid(), whole))
    serve.serve(runner, jobs, frames)


def _make_binary(descriptors: tuple[int, ...]) -> None:
    if sys.platform == "win32":
        import msvcrt

        for descriptor in descriptors:
            msvcrt.setmode(descriptor, os.O_BINARY)


def _load_libraries(jobs: int, folder: str) -> bool:
    """Load those that the parent names, as a fork server would, and say whether all their packages loaded."""
    with open(jobs, "rb", closefd=False) as stream:  # Nothing more is sent until we answer.
        modules = stream.read(BATCH.unpack(stream.read(BATCH.size))[0]).decode().split()
    if not modules:
        return True
    preloader = Preloader(folder)
    loaded = [preloader.load(*package) for package in by_package(modules).items()]
    scratch.clear(folder)
    return all(loaded)


def _address_space() -> int:
    """In bytes, on Linux. No other system holds a process to a limit on it."""
    if sys.platform == "linux":
        with suppress(OSError), open("/proc/self/statm", "rb") as file:
            return int(file.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    return 0


def _take_limits(memory_bytes: int, file_bytes: int) -> None:
    """Those that the system offers. The parent watches them all in any case."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.SetErrorMode(msvcrt.SEM_NOGPFAULTERRORBOX)  # A crash would wait behind a dialogue box.
    else:
        import resource

        limits = {"AS": memory_bytes, "FSIZE": file_bytes, "CPU": _ORPHAN_SECONDS, "CORE": 0}
        for name, most in limits.items():
            with suppress(ValueError, OSError):
                resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))
