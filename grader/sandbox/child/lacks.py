"""What some code needed that a native child has and a WebAssembly guest doesn't. Its failure is then no verdict."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from types import ModuleType

from .guest_folders import LIBRARY, PACKAGES

MODULE, THREADS, FUNCTION, LARGE_SIZE = "module", "threads", "function", "large_size"
OPEN_FILE, FILE_NAME = "open_file", "file_name"

_MOST_CAUSES = 10
_NOT_ON_LINUX = frozenset({"_overlapped", "_scproxy", "_winapi", "_wmi", "msvcrt", "nt", "winreg", "winsound"})

_ONLY_NATIVE = {
    "os": """
        chown chroot ctermid dup dup2 eventfd fchdir fstatvfs fwalk getgroups getloadavg getpgid getpgrp getpriority
        getrandom getsid lchown lockf major makedev minor mkfifo mknod nice openpty pipe pipe2 posix_fallocate preadv
        pwritev readv register_at_fork sched_getaffinity sendfile setsid statvfs sync ttyname wait waitpid
        waitstatus_to_exitcode writev
    """,
    "signal": """
        ITIMER_PROF ITIMER_REAL ITIMER_VIRTUAL ItimerError SIG_BLOCK SIG_SETMASK SIG_UNBLOCK alarm getitimer pause
        pthread_kill pthread_sigmask setitimer siginterrupt sigpending sigtimedwait sigwait valid_signals
    """,
    "time": "CLOCK_PROCESS_CPUTIME_ID CLOCK_THREAD_CPUTIME_ID CLOCK_MONOTONIC_RAW pthread_getcpuclockid tzset",
    "threading": "get_native_id",
    "select": "epoll",
    "socket": "AF_UNIX",
    "shutil": "disk_usage",
    "hashlib": "pbkdf2_hmac scrypt",
}
_C_SIZES = ("C ssize_t", "C long", "C unsigned long", "C size_t", "index-sized", "is too long")
"""Python's words where a number doesn't fit 32 bits, and might fit 64. It has no class or code for that."""


class Lacks:
    def __init__(self) -> None:
        self.found: tuple[str, str] | None = None
        """The first since it was cleared: its kind, and its name if it has one."""
        self._native: frozenset[str] = frozenset()
        """The modules of a native standard library. It is empty in a native child, which lacks nothing."""

    def begin(self, native: Iterable[str]) -> None:
        self._native = frozenset({*native, *vars(sys)["stdlib_module_names"]}) - _NOT_ON_LINUX

    def note(self, kind: str, name: str = "") -> None:
        self.found = self.found or (kind, name)

    def note_import(self, module: str, error: BaseException) -> None:
        """Somebody's `import` of a library has failed, whether or not they go on to catch that."""
        package = module.partition(".")[0]
        if self._native and (self._missing_module(error) or (package not in sys.modules and _is_package(package))):
            self.note(MODULE, package)

    def note_error(self, error: BaseException | None) -> None:
        if not self._native:
            return
        if module := self._missing_module(error):
            self.note(MODULE, module)
        elif function := _missing_function(error):
            self.note(FUNCTION, function)
        elif error and _is_too_large(error):
            self.note(LARGE_SIZE)

    def _missing_module(self, error: BaseException | None) -> str:
        """The package of a module that only a guest lacks, if that led to the error."""
        for _ in range(_MOST_CAUSES):
            name = error.name if type(error) is ModuleNotFoundError else None
            if type(name) is str and (name in self._native or _is_compiled(name)):
                return name.partition(".")[0]
            error = error and error.__context__
        return ""


def _missing_function(error: BaseException | None) -> str:
    owner: object = getattr(error, "obj", None) if type(error) is AttributeError else None
    if isinstance(owner, ModuleType):
        module, name = vars(owner).get("__name__"), getattr(error, "name", None)
        if module in _ONLY_NATIVE and _standard_library_uses(name, error):
            return f"{module}.{name}"
    elif type(error) is ImportError:
        module, name = error.name, getattr(error, "name_from", None)
    else:
        return ""
    return f"{module}.{name}" if name in _ONLY_NATIVE.get(str(module), "").split() else ""


def _standard_library_uses(name: object, error: BaseException | None) -> bool:
    """Whether its own code, on the error's way, has the name written in it. The name is then no student's slip."""
    entry = error.__traceback__ if error else None
    while entry:
        code, entry = entry.tb_frame.f_code, entry.tb_next
        if code.co_filename.startswith(f"{LIBRARY}/") and name in code.co_names:
            return True
    return False


def _is_too_large(error: BaseException) -> bool:
    text = error.args[0] if type(error) is OverflowError and error.args else None
    return type(text) is str and any(words in text for words in _C_SIZES)


def _is_package(name: str) -> bool:
    return any(os.path.exists(f"{folder}/{name}{ending}") for folder in PACKAGES for ending in ("/__init__.py", ".py"))


def _is_compiled(module: str) -> bool:
    *parents, name = module.split(".")
    folders = filter(os.path.isdir, ("/".join([folder, *parents]) for folder in PACKAGES))
    files = (file for folder in folders for file in os.listdir(folder))
    return any(file.startswith(name + ".") and file.endswith((".so", ".pyd")) for file in files)


LACKS = Lacks()
