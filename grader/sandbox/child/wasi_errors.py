"""Looks at each error as it is raised in a guest, so that it makes no difference whether the code goes on to catch it.

An OSError gets Linux's number and words. An error that reaches somebody's code is searched for what a guest lacks.
"""

from __future__ import annotations

import errno
import os
import sys
from contextlib import ExitStack, suppress
from types import CodeType

from .guest_folders import SCRATCH, is_library
from .lacks import LACKS, LARGE_SIZE
from .wasi_disk import DISK

_TOOL = 4
"""One of the two ids of `sys.monitoring` that no kind of tool has a claim on."""

_NAMES = """
    EPERM ENOENT ESRCH EINTR EIO ENXIO E2BIG ENOEXEC EBADF ECHILD EAGAIN ENOMEM EACCES EFAULT ENOTBLK EBUSY EEXIST EXDEV
    ENODEV ENOTDIR EISDIR EINVAL ENFILE EMFILE ENOTTY ETXTBSY EFBIG ENOSPC ESPIPE EROFS EMLINK EPIPE EDOM ERANGE EDEADLK
    ENAMETOOLONG ENOLCK ENOSYS ENOTEMPTY ELOOP
"""
_SOCKET_NAMES = """
    ENOTSOCK EDESTADDRREQ EMSGSIZE EPROTOTYPE ENOPROTOOPT EPROTONOSUPPORT ESOCKTNOSUPPORT ENOTSUP EPFNOSUPPORT
    EAFNOSUPPORT EADDRINUSE EADDRNOTAVAIL ENETDOWN ENETUNREACH ENETRESET ECONNABORTED ECONNRESET ENOBUFS EISCONN
    ENOTCONN ESHUTDOWN ETOOMANYREFS ETIMEDOUT ECONNREFUSED EHOSTDOWN EHOSTUNREACH EALREADY EINPROGRESS ESTALE
"""
_LINUX = {
    **{name: number for number, name in enumerate(_NAMES.split(), 1)},
    **{name: number for number, name in enumerate(_SOCKET_NAMES.split(), 88)},
    "ENOMSG": 42,
    "EIDRM": 43,
    "ENOLINK": 67,
    "EPROTO": 71,
    "EMULTIHOP": 72,
    "EBADMSG": 74,
    "EOVERFLOW": 75,
    "EILSEQ": 84,
    "EDQUOT": 122,
    "ECANCELED": 125,
    "EOWNERDEAD": 130,
    "ENOTRECOVERABLE": 131,
}
_OTHER_WORDS = {
    "EIO": "Input/output error",
    "EMFILE": "Too many open files",
    "ENAMETOOLONG": "File name too long",
    "ENOTSUP": "Operation not supported",
    "ERANGE": "Numerical result out of range",
    "ESPIPE": "Illegal seek",
}

_WASI = {name: number for name, number in vars(errno).items() if name in _LINUX}
_RENUMBERED = {(number, os.strerror(number)): _LINUX[name] for name, number in _WASI.items()}
"""By WASI's number and words. With the words, one that is Linux's already isn't taken for one of WASI's."""
_WORDS = {_LINUX[name]: _OTHER_WORDS.get(name) or os.strerror(number) for name, number in _WASI.items()}
_CLASSES = {_LINUX[name]: type(OSError(number, "")) for name, number in _WASI.items()}
_OUT_OF_RANGE = (errno.ERANGE, os.strerror(errno.ERANGE))
_PAST_MAXSIZE = ("Stop argument for islice() must be None or an integer: 0 <= x <= sys.maxsize.",)
_SIGNS_OF_A_LACK = frozenset({AttributeError, ImportError, ModuleNotFoundError, OverflowError})
_SPARE_FILES = 8
_real_open = os.open


def install() -> None:
    vars(errno).update(_LINUX, EWOULDBLOCK=_LINUX["EAGAIN"], EOPNOTSUPP=_LINUX["ENOTSUP"])
    vars(errno)["errorcode"] = {number: name for name, number in _LINUX.items()}
    os.strerror = lambda number, /: _WORDS.get(number, f"Unknown error {number}")
    monitoring = vars(sys)["monitoring"]
    monitoring.use_tool_id(_TOOL, "grader")
    monitoring.register_callback(_TOOL, monitoring.events.RAISE, _on_raise)
    monitoring.set_events(_TOOL, monitoring.events.RAISE)


def _on_raise(code: CodeType, offset: int, error: BaseException) -> None:
    """It is called in each frame that the error passes through. What it raises takes the error's place."""
    kind = type(error)
    if kind is ValueError:
        if error.args == _PAST_MAXSIZE:  # Python says the same of a negative one, which then waits for review too.
            LACKS.note(LARGE_SIZE)
    elif isinstance(error, OSError):
        _make_native(error)
    elif kind is OverflowError and error.args == _OUT_OF_RANGE:
        error.args = errno.ERANGE, _WORDS[errno.ERANGE]
    elif kind in _SIGNS_OF_A_LACK and not is_library(code.co_filename):
        LACKS.note_error(error)


def _make_native(error: OSError) -> None:
    if type(error.errno) is not int or type(error.strerror) is not str:
        return
    # Python chose the class by WASI's meaning of the number, unless the code named a class itself.
    was_chosen = type(error) is type(OSError(error.errno, ""))
    if number := _RENUMBERED.get((error.errno, error.strerror)):
        number = _as_linux_would(number, error)
        error.args = error.errno, error.strerror = number, _WORDS[number]
    if was_chosen and type(error) is not (kind := _CLASSES.get(error.errno, OSError)):
        other = kind(error.errno, error.strerror, error.filename, None, error.filename2)
        other.args = error.args
        raise other.with_traceback(error.__traceback__)


def _as_linux_would(number: int, error: OSError) -> int:
    if error.filename == "":
        return errno.ENOENT
    number = DISK.as_linux_would(number, error)
    if number == errno.EPERM and error.filename is not None and error.filename2 is None:
        return errno.EACCES
    if number == errno.EACCES and error.filename is None:  # A socket.
        return errno.EPERM
    if number == errno.EIO and not _can_open():  # WASI has no number for too many open files.
        return errno.EMFILE
    return number


def _can_open() -> bool:
    """Whether several more files can be. One is no test, as the host opens and closes some of its own."""
    with ExitStack() as opened, suppress(OSError):
        for _ in range(_SPARE_FILES):
            opened.callback(os.close, _real_open(SCRATCH, os.O_RDONLY))
        return True
    return False
