"""Files in a guest: the null device, the calls that a native child only pretends to make, and what opening costs."""

from __future__ import annotations

import builtins
import errno
import os
import sys
from typing import TYPE_CHECKING, Any

from .guest_folders import SCRATCH

if TYPE_CHECKING:  # Loaded this early, it would take the real `process_time`.
    from .clock import Clock

_EMPTY, _SINK = 0, 2
"""The host gives a guest's standard input no data, and drops what is written to its standard error."""

_BATCH = 100
_EXTRA_SECONDS = _BATCH * 50e-6
"""What opening, using and closing that many files costs a guest beyond what it does natively."""
_MOST_FORGIVEN = 2 / 3
"""Of the time that they took, so that a loop which never ends still runs out of time."""

_real_open, _real_exists = builtins.open, os.path.exists
_real_write, _real_mkdir, _real_chdir = os.write, os.mkdir, os.chdir


class Allowance:
    """Takes the extra cost of files off a case's clock."""

    def __init__(self) -> None:
        self.clock: Clock | None = None
        self._job = self._opened = 0
        self._since = 0.0

    def note_opening(self) -> None:
        if self.clock is None:
            return
        if self._job != self.clock.job:
            self._job, self._opened, self._since = self.clock.job, 0, 0.0
        self._opened += 1
        if self._opened % _BATCH == 0:
            cpu, wall = self.clock.used()
            self._since = cpu - min(_EXTRA_SECONDS, max(0.0, cpu - self._since) * _MOST_FORGIVEN)
            self.clock.wind_back((self._since, wall))


ALLOWANCE = Allowance()


def install() -> None:
    builtins.open = _open
    os.path.exists = lambda path: _is_null(path) or _real_exists(path)
    names: dict[str, object] = dict.fromkeys(("chmod", "fchmod", "fchown", "utime"), _do_nothing)
    names.update(umask=lambda mask, /: 0, write=_write, mkdir=_mkdir, chdir=_chdir)
    for module in (os, sys.modules["posix"]):
        vars(module).update(names)
        del vars(module)["dup"]  # It always fails. Absent, it is reported as a lack.
    vars(os)["__all__"].remove("dup")


def _is_null(file: object) -> bool:
    return isinstance(file, (str, os.PathLike)) and str(file) == os.devnull


def _open(file: Any, mode: str = "r", *arguments: Any, **named: Any) -> Any:
    if _is_null(file):
        file, arguments, named["closefd"] = _EMPTY if "r" in mode else _SINK, arguments[:4], False
    ALLOWANCE.note_opening()
    return _real_open(file, mode, *arguments, **named)


def _write(descriptor: int, data: Any, /) -> int:
    """WASI takes 4 KB at a time, and Linux all that there is room for."""
    view = memoryview(data).cast("B")
    written = _real_write(descriptor, view)
    while written < len(view):
        written += _real_write(descriptor, view[written:])
    return written


def _mkdir(path: Any, mode: int = 0o777, *, dir_fd: int | None = None) -> None:
    if mode & 0o700 != 0o700:  # WASI ignores the mode. Natively, a folder can't be closed to its owner.
        raise PermissionError(errno.EPERM, os.strerror(errno.EPERM), path)
    _real_mkdir(path, mode, dir_fd=dir_fd)


def _chdir(path: Any) -> None:
    if path != SCRATCH or os.getcwd() != SCRATCH:  # Each program starts with this, and it costs a call to the host.
        _real_chdir(path)


def _do_nothing(file: object, *arguments: object, **named: object) -> None:
    """As natively, whether or not the file is there."""
