"""A guest's files lie on its host's disk, whose rules on Windows and macOS are not Linux's.

An error that only differs in kind is made Linux's. What Linux would have allowed is reported as a lack.
"""

from __future__ import annotations

import errno
import os
import re
import sys
from typing import Any

from .guest_folders import SCRATCH
from .lacks import FILE_NAME, FUNCTION, LACKS, OPEN_FILE

_NOT_ON_WINDOWS = re.compile(
    r'[<>:"|?*\\\x00-\x1f]|[^./][. ]+(/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d) *(\.|/|$)', re.IGNORECASE
)
_REMOVING = ("os.remove", "os.rmdir", "os.rename")
_EVENTS = frozenset({"open", "os.mkdir", "sqlite3.connect", *_REMOVING})
_MOST_NAMES = 10_000


class Disk:
    def __init__(self) -> None:
        self.is_linux, self.is_windows = True, False
        self._event, self._flags = "", 0
        """Of the latest call on a file."""
        self._spellings: dict[str, str] = {}

    def begin(self, platform: str) -> None:
        """`platform` is the host's `sys.platform`."""
        self.is_linux, self.is_windows = platform == "linux", platform == "win32"
        if not self.is_linux:
            sys.addaudithook(self._audit)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS:
            return
        self._event, self._flags = event, arguments[2] if event == "open" else 0
        if event in _REMOVING:
            self._spellings.pop(_in_scratch(arguments[0]).casefold(), None)
        if event == "os.rename":
            self._note_making(arguments[1])
        elif event == "os.mkdir" or self._flags & os.O_CREAT or (event == "sqlite3.connect" and _is_file(arguments[0])):
            self._note_making(arguments[0])

    def _note_making(self, name: Any) -> None:
        path = _in_scratch(name)
        if self._is_forbidden(path):  # Windows would make some of them, but as files that can't be found or removed.
            LACKS.note(FILE_NAME)
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL), name)
        if len(self._spellings) > _MOST_NAMES:
            self._spellings.clear()
        if self._spellings.setdefault(path.casefold(), path) != path:
            LACKS.note(FILE_NAME)

    def _is_forbidden(self, path: str) -> bool:
        return self.is_windows and bool(_NOT_ON_WINDOWS.search(path))

    def as_linux_would(self, number: int, error: OSError) -> int:
        """The number for an error that the host gave."""
        if self.is_linux or not (path := _in_scratch(error.filename)):
            return number
        if self._is_forbidden(path):
            return errno.ENOENT
        if number in (errno.EACCES, errno.EPERM) and self._event in ("open", "os.remove") and os.path.isdir(path):
            return errno.EEXIST if self._flags & os.O_EXCL else errno.EISDIR
        if number == errno.ENOENT and os.path.isfile(os.path.dirname(path)):
            return errno.ENOTDIR
        if number == errno.EACCES and self._event in _REMOVING:  # The sandbox's own refusals are EPERM.
            LACKS.note(OPEN_FILE)
        elif number == errno.EINVAL and self._flags & (os.O_CREAT | os.O_TRUNC) and not self._flags & os.O_WRONLY:
            LACKS.note(FUNCTION, "os.open")
        return number


def _in_scratch(path: object) -> str:
    """The whole path, or nothing if it leads elsewhere."""
    whole = os.path.abspath(os.fsdecode(path)) if isinstance(path, (str, bytes, os.PathLike)) else ""
    return whole if f"{whole}/".startswith(f"{SCRATCH}/") else ""


def _is_file(database: object) -> bool:
    """Whether sqlite takes the name for a file's, and not for its memory or a URI."""
    return not str(database).startswith((":memory:", "file:"))


DISK = Disk()
