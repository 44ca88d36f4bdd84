"""What a case tried to do outside its own memory, from Python's audit events. It is the kernel that refuses."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import os
import sys
from typing import Any

from .protocol import EVERY_FILE, KILLED_ITSELF, SIGKILL

_BLOCKED = {
    **dict.fromkeys(("socket.bind", "socket.connect", "socket.getaddrinfo", "socket.gethostbyname"), "network"),
    **dict.fromkeys(("os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.system", "subprocess.Popen"), "process"),
    **dict.fromkeys(("os.link", "os.symlink"), "file"),
    "os.kill": "signal",
    "os.killpg": "signal",
    "socket.__new__": "network",
}
_MOST_OPENED = 20
_AF_UNIX = 3 if sys.platform == "wasi" else 1


class Touches:
    def __init__(self) -> None:
        self.blocked = ""
        """What it tried that is not allowed."""
        self.opened: list[str] = []
        """The data files in the scratch folder that it tried to read."""
        self.wrote = False
        self.mapped = False
        self.outgrew = False
        """A write failed, because its file could be no larger."""
        if hasattr(_signal, "SIGXFSZ"):
            _signal.signal(_signal.SIGXFSZ, lambda *_: setattr(self, "outgrew", True))

    def forget(self) -> None:
        self.blocked, self.opened = "", []
        self.wrote = self.mapped = self.outgrew = False

    def note(self, event: str, arguments: tuple[Any, ...], scratch: str) -> None:
        if event == "open":
            self._note_opening(arguments[0], arguments[2], scratch)
        elif event in ("os.mkdir", "sqlite3.connect"):
            self.wrote = True
        elif event in ("os.listdir", "os.scandir"):
            self._note_listing(sys._getframe(2).f_globals.get("__name__"))
        elif event == "mmap.__new__":
            self.mapped = True
        elif event == "os.kill" and arguments == (os.getpid(), SIGKILL):
            os._exit(KILLED_ITSELF)  # The parent takes any other SIGKILL for the machine's doing.
        elif event in _BLOCKED and not (event == "socket.__new__" and arguments[1] in (-1, _AF_UNIX)):
            self.blocked = _BLOCKED[event]

    def _note_listing(self, by_module: object) -> None:
        """Note that a folder was listed, unless by an import or by us."""
        ours = str(by_module).partition(".")[0] in ("importlib", "_frozen_importlib_external", __package__)
        if not ours and EVERY_FILE not in self.opened:
            self.opened.insert(0, EVERY_FILE)

    def _note_opening(self, path: object, flags: int, scratch: str) -> None:
        self.wrote |= bool(flags & (os.O_WRONLY | os.O_RDWR))
        if flags & (os.O_WRONLY | os.O_CREAT) or not isinstance(path, (str, os.PathLike)):
            return
        name = os.path.normpath(os.path.join(scratch, os.fsdecode(path)))
        if name.startswith(scratch + os.sep) and not name.endswith((".py", ".pyc")):
            name = name[len(scratch) + 1 :].replace(os.sep, "/")[:300]
            if name not in self.opened and len(self.opened) < _MOST_OPENED:
                self.opened.append(name)
