"""What a way of starting children must offer, and what all of them share."""

import os
import site
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

BOOT = str(Path(__file__).parent / "child" / "boot.py")

_FIXED = {
    "PYTHONHASHSEED": "0",  # So that a set of strings has the same order every time.
    "PYTHONUTF8": "1",
    "LC_ALL": "C.UTF-8",
    "LD_BIND_NOW": "1",  # Once in the fork server, and not again in each child.
    "TZ": "UTC",
    "MPLBACKEND": "Agg",
    # Each arena and each BLAS thread reserves address space, which the memory limit counts.
    "MALLOC_ARENA_MAX": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}
_NEEDED_TO_RUN = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT")


def environment(python: str) -> dict[str, str]:
    kept = {name: os.environ[name] for name in _NEEDED_TO_RUN if name in os.environ}
    return _FIXED | kept | {"PYTHONUSERBASE": site.getuserbase()} | (_own_pytest() if python == sys.executable else {})


def _own_pytest() -> dict[str, str]:
    """A bundle installs the grader, and with it pytest, in a folder that a new interpreter wouldn't look in."""
    found = find_spec("pytest")
    folder = str(Path(found.origin).parent.parent) if found and found.origin else ""
    return {} if folder in ("", *site.getsitepackages(), site.getusersitepackages()) else {"PYTHONPATH": folder}


class BackendLost(Exception):
    """The fork server died, or a child did before it was ready. It is no student's fault, and worth another try."""


@dataclass(frozen=True)
class Usage:
    """What the operating system says of a child. What it can't tell is 0."""

    cpu: float
    waiting: float = 0.0
    """Seconds spent waiting for a free core."""
    memory: int = 0
    threads: int = 0


class Child(Protocol):
    pid: int

    def send(self, data: bytes, timeout: float) -> None:
        """Gives up quietly if the child is dead or won't read."""

    def receive(self, timeout: float) -> bytes | None:
        """None if nothing came in time, and empty at the end."""

    def usage(self) -> Usage: ...

    def board(self) -> bytes: ...

    def output_size(self) -> int: ...

    def output(self, start: int, size: int) -> bytes: ...

    def has_ended(self) -> bool:
        """Whether it is dead or dying, through no doing of ours."""

    def kill(self) -> int:
        """Its exit code, or minus a signal, once it is gone. What it sent and printed can still be read."""

    def close(self) -> None: ...


class Backend(Protocol):
    def python_version(self) -> str: ...

    def is_lost(self) -> bool:
        """Whether it must be replaced."""

    def new_scratch(self) -> str:
        """A folder that lasts until `close`."""

    def start(self, scratch: str, memory_bytes: int, file_bytes: int) -> Child: ...

    def close(self) -> None: ...
