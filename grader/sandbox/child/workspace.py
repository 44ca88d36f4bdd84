"""The child's scratch folder. The parent lays the files, and only when asked: most code never touches one.

Each is laid with an old date, so its size and date show whether a case has changed it, however large it is.
"""

from __future__ import annotations

import errno
import gc
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from stat import S_ISDIR, S_ISREG
from typing import Any

from . import scratch
from .descriptors import open_descriptors
from .picture_files import is_picture, read_picture
from .protocol import KB, MB, SPOILED, Job, OverLimit

_Look = tuple[int, ...]
"""What shows that a file is the same as before. Empty for a folder."""

_PROBE_BYTES = 16 << 10


class Workspace:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.ask: Callable[[], None] = lambda: None
        """Has the parent lay whichever of the job's files are not there."""
        self.wanted: object = None
        """Equal for jobs that should find the same files."""
        self._laid_for: object = None
        self._laid: dict[str, _Look] = {}

    def lay(self) -> None:
        try:
            if self._remove_strays():
                return
        except PermissionError:
            os._exit(SPOILED)  # On Windows, a file that an earlier case left open can't go until its child has.
        self.ask()
        self._laid_for, self._laid = self.wanted, dict(_everything(self.folder))

    def _remove_strays(self) -> bool:
        """Remove what the job should not find. True if all that it should find is there."""
        if self._laid_for != self.wanted:
            scratch.clear(self.folder)
            return False
        strays, whole = self._changes()
        for path in strays:
            scratch.remove_entry(path)
        return whole

    def distrust(self) -> None:
        """Have all files laid afresh. Writing through a memory map need not change a file's date."""
        self._laid_for = None

    def undo_driver(self, job: Job) -> None:
        """Undo what a call at the top level did to the given files, and to those that the case is to write.

        The module may hold a file open for its functions to use. That file stays, and a given one gets its text back.
        """
        if self._changes() == ([], True):
            return
        gc.collect()
        held, set_aside = _open_files(), {}
        paths = [os.path.join(self.folder, *name.split("/")) for name in dict.fromkeys((*job.writes, *job.files))]
        for path in paths:
            with suppress(OSError):
                look = _look(path)
                if not look or look == self._laid.get(path):
                    continue
                if path in self._laid and look[0] in held:
                    os.rename(path, f"{path}.held")
                    set_aside[path] = f"{path}.held"
                elif not held.get(look[0]):
                    os.remove(path)
        absent = [path for path in paths if path in self._laid and not os.path.lexists(path)]
        if absent:
            self.ask()
            self._laid.update((path, _look(path)) for path in absent if os.path.lexists(path))
        for path, old in set_aside.items():
            with open(path, "rb") as given, open(old, "wb") as file:
                file.writelines(iter(partial(given.read, 1 << 20), b""))
            os.replace(old, path)

    def inspect(self, job: Job) -> bool:
        """Hold it to its limits, after a case that may have used it. True if the case changed anything."""
        if self._changes() == ([], True):
            return False
        most_bytes = job.limits.scratch_mb * MB + sum(look[1] for look in self._laid.values() if look)
        limit = scratch.passed_limit(self.folder, most_bytes, job.limits.scratch_files + len(self._laid))
        if limit:
            raise OverLimit(limit)
        return True

    def is_disk_full(self) -> bool:
        """Whether a small write fails. Code may catch the error, and a file that is dropped unclosed raises none."""
        path = os.path.join(self.folder, ".room")
        try:
            with open(path, "wb") as file:
                file.write(bytes(_PROBE_BYTES))
        except OSError as error:
            return error.errno in (errno.ENOSPC, errno.EDQUOT)
        finally:
            with suppress(OSError):
                os.remove(path)
        return False

    def is_cramped(self, job: Job) -> bool:
        """Whether the disk lacks room for all that a case may write. sqlite takes back a write that didn't fit."""
        if not hasattr(os, "statvfs"):
            return False
        status = os.statvfs(self.folder)
        return status.f_blocks > 0 and status.f_bavail * status.f_frsize < job.limits.scratch_mb * MB

    def report_written(self, job: Job, figures: Mapping[str, str], report: dict[str, Any]) -> None:
        """Add the files under `writes`. `figures` has the drawing that was saved to each real path."""
        report["written"] = written = []
        for name in job.writes:
            path = os.path.join(self.folder, name)
            plot = figures.get(os.path.realpath(path))
            if not is_picture(path, plot is not None):
                data = _read(path, job.limits.output_kb * KB, "output_kb")
                written.append([name, None if data is None else _as_text(data)])
            elif (data := _read(path, job.limits.scratch_mb * MB, "scratch_mb")) is None:
                written.append([name, None])
            else:
                picture = read_picture(path, data, plot)
                text, digest = _text_and_digest(data, picture["state"], job.limits.output_kb * KB)
                written.append([name, text])
                report.setdefault("pictures", []).append({"name": name, "digest": digest, **picture})

    def _changes(self) -> tuple[list[str], bool]:
        """The paths that are not as they were laid, and whether all that was laid is still so."""
        strays, found, pending = [], 0, [self.folder]
        while pending:
            folder = pending.pop()
            for name in os.listdir(folder):
                path = os.path.join(folder, name)
                if path not in self._laid or self._laid[path] != _look(path):
                    strays.append(path)
                    continue
                found += 1
                pending += [] if self._laid[path] else [path]
        return strays, found == len(self._laid)


def _read(path: str, most_bytes: int, limit: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            data = file.read(min(os.fstat(file.fileno()).st_size, most_bytes) + 1)
    except OSError:
        return None
    if len(data) > most_bytes:
        raise OverLimit(limit)
    return data


def _as_text(data: bytes) -> str:
    return data.decode("utf-8", "backslashreplace").replace(os.linesep, "\n")


def _text_and_digest(data: bytes, state: str, most_bytes: int) -> tuple[str, str]:
    """Of a picture's file. Its text is kept where it is text, as a PPM may be, or where nothing else can be had.

    A key that was built without pixels holds the file's text, so the digest of a small file is that of its text.
    """
    if state == "figure":
        return "", ""
    text = _as_text(data) if len(data) <= most_bytes else ""
    digest = __import__("hashlib").sha256(text.encode() or data).hexdigest()
    is_text = data.isascii() and b"\0" not in data and not data.startswith((b"P4", b"P5", b"P6"))
    return text if is_text or state == "no_pillow" else "", digest


def _look(path: str) -> _Look:
    status = os.lstat(path)
    return () if S_ISDIR(status.st_mode) else (status.st_ino, status.st_size, status.st_mtime_ns, status.st_mode)


def _everything(folder: str) -> list[tuple[str, _Look]]:
    found = [(path, _look(path)) for path in (os.path.join(folder, name) for name in os.listdir(folder))]
    return found + [inner for path, look in found if not look for inner in _everything(path)]


def _open_files() -> dict[int, bool]:
    """By inode: whether it is open for writing."""
    inodes: dict[int, bool] = {}
    for descriptor, status in open_descriptors():
        with suppress(OSError):
            inodes.setdefault(status.st_ino, False)
            if S_ISREG(status.st_mode):
                os.write(descriptor, b"")
                inodes[status.st_ino] = True
    return inodes
