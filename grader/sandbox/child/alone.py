"""A child that is started as an interpreter of its own, where there is no fork server. It has limits only."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from . import serve

_BINARY = getattr(os, "O_BINARY", 0)
_ORPHAN_SECONDS = 600
"""The CPU time after which a child ends even if its parent has been killed."""


def main(scratch: str, board: str, output: str, memory_bytes: str, file_bytes: str) -> None:
    jobs, frames = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(output, os.O_RDWR | _BINARY), 1)
    _take_limits((jobs, frames, 1), int(memory_bytes), int(file_bytes))
    runner = serve.new_runner(serve.prepare(), os.open(board, os.O_RDWR | _BINARY), scratch)
    # On Windows a virtual environment's python.exe only launches the real one, so the parent can't know this.
    os.write(frames, os.getpid().to_bytes(4, "little"))
    serve.serve(runner, jobs, frames)


def _take_limits(descriptors: tuple[int, ...], memory_bytes: int, file_bytes: int) -> None:
    """Those that the system offers. The parent watches them all in any case."""
    if sys.platform == "win32":
        import msvcrt

        for descriptor in descriptors:
            msvcrt.setmode(descriptor, os.O_BINARY)
        msvcrt.SetErrorMode(msvcrt.SEM_NOGPFAULTERRORBOX)  # A crash would wait behind a dialogue box.
    else:
        import resource

        limits = {"AS": memory_bytes, "FSIZE": file_bytes, "CPU": _ORPHAN_SECONDS, "CORE": 0}
        for name, most in limits.items():
            with suppress(ValueError, OSError):
                resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))
