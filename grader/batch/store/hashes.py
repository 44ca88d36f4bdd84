"""Hashes that say whether earlier work still holds, and checksums that say whether it is still whole."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from zlib import crc32

from grader import version
from grader.model.errors import Place
from grader.model.key import Key
from grader.model.observation import Observation
from grader.model.spec import CaseKind
from grader.model.submission import Submission

_PACKAGE = Path(version.__file__).parent


def stamp(*parts: object) -> str:
    """Hash values by their repr, which must say all there is to them."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def content_stamp(submission: Submission) -> str:
    """Hash what decides a submission's verdicts, which leaves out who handed it in."""
    notebooks = [(source.cells, source.rewritten, source.broken) for source in submission.sources]
    return stamp(submission.digest, submission.chosen, submission.review, notebooks)


def task_stamps(key: Key, setting: str) -> dict[str, str]:
    """Hash what decides each task's result, by task id. `setting` covers the grader, Python and the confinement."""
    # What can't change a task's result is named, and not what can, so that a new field counts unless it is listed.
    shared = replace(
        key.spec,
        tasks=(),
        title="",
        path="",
        description="",
        examples=(),
        penalty_regime=None,
        deadline=None,
        digest="",
        reference_paths=(),
    )
    # A file that any task runs as a whole program gets no note about what it does at its top level.
    programs = {task.file for task in key.spec.tasks if any(case.kind is CaseKind.PROGRAM for case in task.cases)}
    # Style is not marked on what any task gives. The version of ruff is in the task's own `lint`.
    given = [(task.file, task.starter, task.rules.fixed, task.all_files) for task in key.spec.tasks]
    return {
        each.task.id: stamp(
            setting,
            each.task.file in programs,
            each.task.lint and given,
            *_parts(shared),
            *_parts(replace(each, task=replace(each.task, rubric=(), rubric_start="full"))),
        )
        for each in key.tasks
    }


def _parts(value: object) -> Iterator[object]:
    """All of a value but for measured times and positions in the spec, which change while no result does."""
    if isinstance(value, Observation):
        yield value.wire
    elif isinstance(value, tuple):
        yield len(value)
        for item in value:
            yield from _parts(item)
    elif not is_dataclass(value):
        yield value
    elif not isinstance(value, Place):
        for field in fields(value):
            yield from _parts(getattr(value, field.name))


@cache
def grader_stamp() -> str:
    """Hash every file of the grader's package: two installs from git can differ under one version number."""
    files = []
    for folder, folders, names in os.walk(_PACKAGE):
        folders[:] = [name for name in folders if name != "__pycache__" and not name.startswith(".")]
        files += [Path(folder, name) for name in names if not name.startswith(".")]
    return stamp([hashlib.sha256(path.read_bytes()).digest() for path in sorted(files, key=Path.as_posix)])


def interpreter_stamp(python: str | None, version: str) -> str:
    """Hash the Python that runs students' code, with the names and versions of its packages but the grader."""
    program = Path(shutil.which(python or sys.executable) or python or sys.executable).absolute()
    prefixes = (program.parent, program.parent.parent)
    folders = ("lib/python*/*-packages", "local/lib/python*/*-packages", "Lib/site-packages")
    packages = [path.name for prefix in prefixes for folder in folders for path in prefix.glob(f"{folder}/*-info")]
    return stamp(str(program.resolve()), version, sorted(it for it in packages if not it.startswith("refgrader-")))


def file_checksum(path: Path | str) -> int | None:
    """The checksum of a file's contents, or None if it can't be read."""
    value = 0
    try:
        with open(path, "rb", buffering=0) as stream:
            while block := stream.read(1 << 16):
                value = crc32(block, value)
    except OSError:
        return None
    return value


def seal(data: bytes) -> bytes:
    return b"%08x%b" % (crc32(data), data)


def unseal(sealed: bytes) -> bytes | None:
    """What was sealed, or None if it has been damaged."""
    data = sealed[8:]
    return data if sealed[:8] == b"%08x" % crc32(data) else None
