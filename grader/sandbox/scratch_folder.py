"""A scratch folder, as the parent fills it. A large given file is written once, and linked in for child after child."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from grader.model.files import File
from grader.sandbox.backends.protocol import Backend
from grader.sandbox.child import scratch

_LARGE = 64 << 10
"""Below this, writing a file again is as quick as checking it."""
_LAID_NS = 1_700_000_000 * 10**9
"""Every file is dated thus, so that any write changes its date, however coarse the clock."""


@dataclass(frozen=True)
class _Copy:
    path: str
    mode: int
    was_written: Callable[[], bool] | None


class ScratchFolder:
    def __init__(self, backend: Backend) -> None:
        self.backend, self.path = backend, backend.new_scratch()
        self._store = ""
        self._copies: dict[File, _Copy] = {}
        self._numbers = count()

    def lay(self, own: Iterable[File], given: Iterable[File]) -> None:
        """Add the files that are not there. `given` files are the same for other children, and so are worth keeping."""
        for files, keep in ((given, True), (own, False)):
            for file in files:
                name = os.fsdecode(file.name.encode("utf-8", "replace"))  # A child's names are UTF-8 in any locale.
                path = os.path.join(self.path, *name.split("/"))
                # A student's file may have the name of a given folder, or the reverse.
                if not os.path.lexists(path) and self._make_folders(name):
                    with suppress(FileExistsError):
                        self._link(file, path) if keep and len(file.data) >= _LARGE else self._write(file, path)

    def empty(self) -> None:
        """Remove all that is in it, once its child is gone."""
        scratch.clear(self.path)
        for file in list(self._copies):
            self._intact_copy(file)

    def _make_folders(self, name: str) -> bool:
        folder = self.path
        for part in name.split("/")[:-1]:
            folder = os.path.join(folder, part)
            if not os.path.lexists(folder):
                os.mkdir(folder)
                self.backend.hand_over(folder)
            elif os.path.islink(folder) or not os.path.isdir(folder):
                return False
        return True

    def _write(self, file: File, path: str) -> None:
        with open(path, "xb") as stream:
            stream.write(file.data)
        os.utime(path, ns=(_LAID_NS, _LAID_NS))
        self.backend.hand_over(path)

    def _link(self, file: File, path: str) -> None:
        copy = self._intact_copy(file) or self._new_copy(file)
        os.utime(copy.path, ns=(_LAID_NS, _LAID_NS))  # When it was last read is no business of the next child's.
        try:
            os.link(copy.path, path)
        except OSError:  # This file system has no links.
            shutil.copy2(copy.path, path)

    def _new_copy(self, file: File) -> _Copy:
        self._store = self._store or tempfile.mkdtemp(dir=os.path.dirname(self.path))
        path = os.path.join(self._store, str(next(self._numbers)))
        try:
            self._write(file, path)
        except OSError:
            with suppress(OSError):
                os.unlink(path)
            raise
        self._copies[file] = _Copy(path, os.stat(path).st_mode, self.backend.watch_writes(path))
        return self._copies[file]

    def _intact_copy(self, file: File) -> _Copy | None:
        """The kept copy, unless a child may have changed it: then it is thrown away, as others' marks rest on it."""
        copy = self._copies.get(file)
        if copy is None or self._is_intact(file, copy):
            return copy
        del self._copies[file]
        scratch.remove_entry(copy.path)
        return None

    def _is_intact(self, file: File, copy: _Copy) -> bool:
        status = os.stat(copy.path)
        if (status.st_size, status.st_mtime_ns, status.st_mode) != (len(file.data), _LAID_NS, copy.mode):
            return False
        if copy.was_written:
            return not copy.was_written()
        with open(copy.path, "rb") as stream:
            return stream.read() == file.data
