"""The files in which people's decisions lie. Any of them may change under the desk, as by a `git pull`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.formats.locks import wait_for_lock
from grader.model.files import write_whole
from grader.model.marking import MarkerFile
from grader.model.overrides import Override
from grader.model.spec import Spec
from grader.spec.marker_files import find_marker_files, marker_file_bytes, marker_path, read_marker_file
from grader.spec.overrides_file import load_overrides, overrides_paths

Look = tuple[int, int, int]


def look_of(path: Path) -> Look:
    """What changes when a file does."""
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


class DecisionFiles:
    def __init__(self, spec: Spec, marker: str, overrides: Path | None, lock: Path) -> None:
        """`lock` is a file by which two desks of one marker take turns."""
        self._spec, self._marker, self._overrides_path, self._lock = spec, marker, overrides, lock
        self.own_path = marker_path(spec, marker)
        self._read: dict[Path, tuple[Look, MarkerFile]] = {}
        self._overrides_looks: list[tuple[Path, Look]] | None = None
        self.overrides: tuple[Override, ...] = ()

    @property
    def markers(self) -> list[MarkerFile]:
        return [file for _, (_, file) in sorted(self._read.items())]

    @property
    def own(self) -> MarkerFile:
        return self._read[self.own_path][1] if self.own_path in self._read else MarkerFile(self._marker)

    def refresh(self) -> bool:
        """Read those that have changed, and say whether any had. Raises InputError, and then keeps what it had."""
        looks = {path: look_of(path) for path in find_marker_files(self._spec)}
        read = {
            path: known if (known := self._read.get(path)) and known[0] == look else (look, self._load(path))
            for path, look in looks.items()
        }
        written = [(path, look_of(path)) for path in overrides_paths(self._spec, self._overrides_path)]
        changed = looks != {path: look for path, (look, _) in self._read.items()}
        if written != self._overrides_looks:
            self.overrides, changed = load_overrides(self._spec, self._overrides_path)[0], True
        self._read, self._overrides_looks = read, written
        return changed

    def _load(self, path: Path) -> MarkerFile:
        return read_marker_file(path, self._spec)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Hold this from reading the marker's own file until it has been written."""
        self._lock.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._lock.open("ab") as lock:
            wait_for_lock(lock.fileno())
            yield

    def save(self, own: MarkerFile) -> None:
        """It is on the disk when this returns. After an OSError the file is as it was."""
        write_whole(self.own_path, marker_file_bytes(own))
        with suppress(OSError):  # Windows can't open a folder.
            folder = os.open(self.own_path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        self._read[self.own_path] = look_of(self.own_path), own
