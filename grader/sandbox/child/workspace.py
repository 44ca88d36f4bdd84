"""The child's scratch folder. Most code never touches a file, so nothing is laid there until some code might."""

from __future__ import annotations

import os
from contextlib import suppress

from . import scratch
from .protocol import Job, OverLimit


class Workspace:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.files: dict[str, bytes] = {}
        """What the case should find there."""
        self._laid: dict[str, bytes] | None = {}
        """What is there; None once it has been changed."""

    def lay(self) -> None:
        if self.files != self._laid:
            scratch.clear(self.folder)
            scratch.lay(self.folder, self.files)
            self._laid = self.files

    def undo_driver(self, job: Job) -> None:
        """A test call at the top level may have overwritten a given file, or written what the case is to write."""
        if not scratch.is_as_laid(self.folder, self.files):
            for name in job.writes:
                with suppress(OSError):
                    os.remove(os.path.join(self.folder, name))
            scratch.lay(self.folder, {name: self.files[name] for name, _ in job.files})

    def inspect(self, job: Job) -> None:
        """After a case that may have used it."""
        if not scratch.is_as_laid(self.folder, self.files):
            self._laid = None
            most_bytes = job.scratch_bytes + sum(map(len, self.files.values()))
            limit = scratch.passed_limit(self.folder, most_bytes, job.scratch_files + 2 * len(self.files))
            if limit:
                raise OverLimit(limit)

    def read(self, name: str, most_bytes: int) -> str | None:
        try:
            with open(os.path.join(self.folder, name), "rb") as file:
                data = file.read(most_bytes + 1)
        except OSError:
            return None
        if len(data) > most_bytes:
            raise OverLimit("output_kb")
        return data.decode("utf-8", "backslashreplace").replace(os.linesep, "\n")
