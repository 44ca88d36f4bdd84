"""Work that need not be done again: the tasks that have been graded, and the last batch's key.

Each distinct submission has a file, with a line for each task. It is written as soon as the submission is graded,
which is how an interrupted batch resumes. A line counts only if its checksum holds and it starts with the stamps of
this submission and this task; anything else is graded again.
"""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from grader.batch.store.hashes import content_stamp, seal, stamp, unseal
from grader.formats.identity_cache import by_identity
from grader.formats.locks import wait_for_lock
from grader.formats.records import dump_record, load_record
from grader.inputs.lock_file import lock_path
from grader.key.key_file import data_files
from grader.model.key import Key
from grader.model.results import CaseResult, TaskResult, Verdict
from grader.model.spec import Spec
from grader.model.submission import Submission

_LABEL = 64
"""The length of two stamps."""


@dataclass(frozen=True)
class Cache:
    folder: Path
    key: Key
    stamps: Mapping[str, str]
    """By task id."""

    def tasks(self, submission: Submission, grade: Callable[[Key], Collection[TaskResult]]) -> tuple[TaskResult, ...]:
        """Every task's result. `grade` is given a key of only those tasks that are not cached."""
        name = content_stamp(submission)
        with self._open(name) as stream:
            tasks = self._read(name, stream)
            if missing := tuple(each for each in self.key.tasks if each.task.id not in tasks):
                tasks |= {task.id: task for task in grade(replace(self.key, tasks=missing))}
                self._write(name, stream, tasks.values())
        return tuple(tasks[each.task.id] for each in self.key.tasks)

    def missing(self, name: str) -> list[str]:
        """The ids of the tasks that are not cached for the submission with this content stamp."""
        with self._open(name) as stream:
            tasks = self._read(name, stream)
        return [task for task in self.stamps if task not in tasks]

    def add(self, name: str, tasks: Collection[TaskResult]) -> None:
        with self._open(name) as stream:
            self._write(name, stream, [*self._read(name, stream).values(), *tasks])

    def forget(self, unwanted: Callable[[str], bool]) -> None:
        """Remove the files whose content stamps are unwanted."""
        for name in filter(unwanted, os.listdir(self.folder)):
            with suppress(OSError):
                os.unlink(self.folder / name)

    @contextmanager
    def _open(self, name: str) -> Iterator[BinaryIO]:
        try:
            descriptor = os.open(f"{self.folder}/{name}", os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600)
        except OSError:
            yield BytesIO()
            return
        with open(descriptor, "r+b", buffering=0) as stream:
            # A worker with an identical submission waits here, and then finds it graded.
            wait_for_lock(descriptor)
            yield stream

    def _read(self, name: str, stream: BinaryIO) -> dict[str, TaskResult]:
        wanted = {f"{name}{stamp}".encode() for stamp in self.stamps.values()}
        tasks = {}
        with suppress(OSError):
            for line in map(unseal, stream.read().split(b"\n")):
                if line and line[:_LABEL] in wanted:
                    with suppress(ValueError):
                        task = _load(line[_LABEL:])
                        tasks[task.id] = task
        return tasks

    def _write(self, name: str, stream: BinaryIO, tasks: Collection[TaskResult]) -> None:
        """Replace the file's lines. A failure is ignored, since it costs time and nothing else."""
        with suppress(OSError, ValueError):
            lines = [
                seal(f"{name}{self.stamps[task.id]}".encode() + _dump(task))
                for task in tasks
                if not has_grader_error(task)
            ]
            if stream.tell():
                stream.seek(0)
                stream.truncate()
            stream.write(b"\n".join(lines))


# Most of a class shares most of its cases' results. Each is converted once, and loads as one object, which the
# renderers then render once.
@by_identity(1024)
def _dump_case(case: CaseResult) -> bytes:
    return dump_record(case)


@lru_cache(maxsize=1024)
def _load_case(record: bytes) -> CaseResult:
    return load_record(CaseResult, record)


@by_identity(64)
def _dump(task: TaskResult) -> bytes:
    return b"\t".join([dump_record(replace(task, cases=())), *map(_dump_case, task.cases)])


def _load(records: bytes) -> TaskResult:
    task, *cases = records.split(b"\t")
    return replace(load_record(TaskResult, task), cases=tuple(map(_load_case, cases)))


def has_grader_error(task: TaskResult) -> bool:
    return any(case.verdict is Verdict.GRADER_ERROR for case in task.cases)


def key_stamp(spec: Spec, setting: str) -> str:
    """Hash all that a key comes from: the setting, the locked inputs, and the spec with its references and files."""
    try:
        locked = lock_path(spec).read_bytes()
    except OSError:
        locked = b""
    return stamp(setting, spec, locked)


def read_cached_key(path: Path, wanted: str, spec: Spec) -> Key | None:
    """The last batch's key. With generated inputs, running the reference again would take most of a regrade."""
    with suppress(OSError, ValueError):
        label, _, record = (unseal(path.read_bytes()) or b"").partition(b" ")
        if label == wanted.encode():
            return load_record(Key, record, data_files(spec.tasks))
    return None


def write_cached_key(path: Path, label: str, key: Key) -> None:
    """Cache the key, without the contents of the spec's files, which whoever reads it has in the spec."""
    with suppress(OSError):
        path.write_bytes(seal(f"{label} ".encode() + dump_record(key, data_files(key.spec.tasks))))
