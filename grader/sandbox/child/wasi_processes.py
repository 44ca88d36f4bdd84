"""Processes, which are refused in a guest just as they are natively, and threads, which only a guest lacks."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _thread
import errno
import gc
import os
import sys
from collections.abc import Callable
from time import sleep as _sleep
from typing import NoReturn

from .lacks import LACKS, THREADS
from .protocol import ABORTED
from .wasi_platform import show_only_to_them

_REFUSED = {
    **dict.fromkeys(("execv", "execve"), "os.exec"),
    **dict.fromkeys(("spawnl", "spawnlp", "spawnv", "spawnvp"), "os.fork"),
    **dict.fromkeys(("posix_spawn", "posix_spawnp"), "os.posix_spawn"),
    "forkpty": "os.forkpty",
    "killpg": "os.killpg",
}
"""Each function's audit event."""
_NO_SHELL = 127 << 8
_USER = 0
"""WASI gives every file this owner, and pytest's `tmp_path` insists on a folder of the user's own."""


def install() -> None:
    names: dict[str, object] = {name: refusal(event) for name, event in _REFUSED.items()}
    names.update(dict.fromkeys(("getuid", "geteuid", "getgid", "getegid"), lambda: _USER), getppid=lambda: 1)
    names.update(system=_system, kill=_kill, abort=lambda: os._exit(ABORTED))
    for module in (os, sys.modules["posix"]):
        vars(module).update(names)
    vars(os)["__all__"] += [name for name in names if name not in vars(os)["__all__"]]
    show_only_to_them(os, "fork", refusal("os.fork"))  # A library would expect all that comes with it.
    vars(_thread).update(dict.fromkeys(("start_new", "start_new_thread", "start_joinable_thread"), _start_thread))
    if "threading" in sys.modules:
        vars(sys.modules["threading"])["_start_joinable_thread"] = _start_thread
    names, real = gc.get_referents(vars(_thread.LockType))[0], _thread.LockType.acquire
    names["acquire"] = lambda lock, blocking=True, timeout=-1: real(lock, False) or _wait(timeout if blocking else 0)
    vars(sys)["_clear_internal_caches"]()


def refusal(event: str) -> Callable[..., NoReturn]:
    def refuse(*arguments: object, **named: object) -> NoReturn:
        sys.audit(event, *arguments)
        raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))

    return refuse


def _system(command: str) -> int:
    sys.audit("os.system", os.fsencode(command))
    return _NO_SHELL


def _kill(process: int, signal: int, /) -> None:
    if process != os.getpid():
        refusal("os.kill")(process, signal)
    sys.audit("os.kill", process, signal)
    if signal == _signal.SIGSTOP:
        _wait(-1)
    if signal:
        _signal.raise_signal(signal)


def _wait(seconds: float) -> bool:
    """Wait for what only another thread could bring, for ever if `seconds` is negative. WASI gives up at once."""
    while seconds < 0:
        _sleep(60)
    if seconds:
        _sleep(seconds)
    return False


def _start_thread(*arguments: object, **named: object) -> NoReturn:
    LACKS.note(THREADS)
    raise RuntimeError("can't start new thread")
