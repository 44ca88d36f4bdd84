"""Does by other means what honest code may do in its scratch folder, and an old Landlock can't allow there alone.

Before ABI 3 the seccomp filter refuses to truncate any file that is not open for writing. ABI 1 itself refuses to move
anything to another folder. Nothing here is a guard: these run inside the confinement, with the code's own rights.
"""

from __future__ import annotations

import errno
import fcntl
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import update_wrapper
from itertools import count
from stat import S_IMODE, S_ISDIR
from typing import Any

from .confine import MOVING_ABI
from .descriptors import open_descriptors
from .seccomp import TRUNCATING_ABI

_KEPT_FLAGS = os.O_ACCMODE | os.O_APPEND | os.O_NONBLOCK
_real_open, _real_rename = os.open, os.rename


def install(abi: int) -> None:
    """Put in place what this ABI needs, before any library can take the real functions."""
    needed: dict[str, Callable[..., Any]] = {}
    if abi < TRUNCATING_ABI:
        needed.update(truncate=_truncate, open=_open)
    if abi < MOVING_ABI:
        needed.update(rename=_rename, replace=_rename)
    # Before Python 3.11, pathlib keeps its own, and a .pth file may have imported it.
    accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)
    for name, otherwise in needed.items():
        real = getattr(os, name)
        stand_in = _StandIn(real, otherwise)
        for holder in (os, sys.modules["posix"], accessor):
            if getattr(holder, name, None) is real:
                setattr(holder, name, stand_in)
        for supported in (os.supports_fd, os.supports_dir_fd):
            if real in supported:
                supported.add(stand_in)


class _StandIn:
    """Calls the real function, and `otherwise` with its error. Like a builtin, it doesn't become a method."""

    def __init__(self, real: Callable[..., Any], otherwise: Callable[..., Any]) -> None:
        self._real, self._otherwise = real, otherwise
        update_wrapper(self, real)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        try:
            return self._real(*arguments, **named)
        except OSError as error:
            refusal = error
        try:
            return self._otherwise(refusal, *arguments, **named)
        except OSError as error:
            raise OSError(error.errno, error.strerror, refusal.filename, None, refusal.filename2) from None

    def __reduce__(self) -> str:
        return self._real.__name__


def _truncate(refusal: OSError, path: Any, length: int) -> None:
    if refusal.errno != errno.EACCES or isinstance(path, int):
        raise refusal
    descriptor = _real_open(path, os.O_WRONLY)
    try:
        os.ftruncate(descriptor, length)
    finally:
        os.close(descriptor)


def _open(refusal: OSError, path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> int:
    """Empty a file that is opened only to be read, by first opening it to write."""
    if refusal.errno != errno.EACCES or flags & (os.O_ACCMODE | os.O_TRUNC) != os.O_TRUNC:
        raise refusal
    os.close(_real_open(path, flags | os.O_RDWR, mode, dir_fd=dir_fd))
    return _real_open(path, flags & ~(os.O_TRUNC | os.O_EXCL), mode, dir_fd=dir_fd)


def _rename(
    refusal: OSError, src: Any, dst: Any, *, src_dir_fd: int | None = None, dst_dir_fd: int | None = None
) -> None:
    """Move by copying. Open files and the working folder follow, as they would a real move."""
    if refusal.errno != errno.EXDEV:
        raise refusal
    source, target = _absolute(src, src_dir_fd), _absolute(dst, dst_dir_fd)
    _real_rename(source, source)  # Changes nothing, but is refused unless it may be taken from its folder.
    held, here = _descriptors(), os.stat(".")
    pending, emptied = [(source, target)], []
    while pending:
        source, target = pending.pop()
        status = os.lstat(source)
        _copy(source, target, status.st_mode)
        for descriptor in held.get((status.st_dev, status.st_ino), ()):
            _reopen(descriptor, target)
        if not S_ISDIR(status.st_mode):
            os.unlink(source)
            continue
        if os.path.samestat(status, here):
            os.chdir(target)
        pending += [(os.path.join(source, name), os.path.join(target, name)) for name in os.listdir(source)]
        emptied.append(source)
    for folder in reversed(emptied):
        os.rmdir(folder)


def _absolute(path: Any, folder: int | None) -> bytes:
    """As bytes, which `Touches` doesn't take for a data file that the code has read."""
    start = "" if folder is None else os.readlink(f"/proc/self/fd/{folder}")
    return os.path.abspath(os.path.join(os.fsencode(start), os.fsencode(path)))


def _copy(source: bytes, target: bytes, mode: int) -> None:
    """Copy a file, or a folder without its contents. It is renamed into place, so the kernel says what it replaces."""
    names = (os.path.join(os.path.dirname(target), b".moving-%d" % number) for number in count())
    with ExitStack() as undo:
        for spare in names:
            with suppress(FileExistsError):
                if S_ISDIR(mode):
                    os.mkdir(spare, S_IMODE(mode))
                    undo.callback(os.rmdir, spare)
                else:
                    with open(_real_open(spare, os.O_WRONLY | os.O_CREAT | os.O_EXCL, S_IMODE(mode)), "wb") as new:
                        undo.callback(os.unlink, spare)
                        with open(source, "rb") as old:
                            new.writelines(iter(lambda: old.read(1 << 16), b""))
                break
        _real_rename(spare, target)
        undo.pop_all()


def _descriptors() -> dict[tuple[int, int], list[int]]:
    """Those that are open, by device and inode."""
    found: dict[tuple[int, int], list[int]] = {}
    for descriptor, status in open_descriptors():
        found.setdefault((status.st_dev, status.st_ino), []).append(descriptor)
    return found


def _reopen(descriptor: int, path: bytes) -> None:
    new = _real_open(path, fcntl.fcntl(descriptor, fcntl.F_GETFL) & _KEPT_FLAGS)
    with suppress(OSError):  # One that only stands for a path has no position.
        os.lseek(new, os.lseek(descriptor, 0, os.SEEK_CUR), os.SEEK_SET)
    os.dup2(new, descriptor, os.get_inheritable(descriptor))
    os.close(new)
