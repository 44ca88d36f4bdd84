"""A worker's job: one student, whose last results either still stand or are made again."""

import errno
import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from grader.batch.assignment import Assignment
from grader.batch.class_results import Done
from grader.batch.store.folder import PageNotSaved, on_disk
from grader.batch.store.hashes import content_stamp, file_checksum, stamp
from grader.batch.store.ledger import LedgerRow, read_row
from grader.intake.entries import Entry
from grader.model.errors import cause_of
from grader.model.submission import Submission

if TYPE_CHECKING:
    from grader.batch.marker import Marker


@dataclass(frozen=True, slots=True)
class StudentJob:
    entry: Entry
    position: int | None
    """Of the student's line in the last batch's ledger."""
    reuse: bool = True
    """The last batch's line and pages may stand if nothing has changed."""
    keep: bool = False
    """They stand whatever has changed."""


class Worker:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._stack = ExitStack()

    def __enter__(self) -> Callable[[StudentJob], Done]:
        return self.do

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @cached_property
    def _marker(self) -> "Marker":
        """The marker, made on first use: importing all that it needs would be a fifth of an unchanged regrade."""
        from grader.batch.marker import Marker

        return Marker(self._assignment, self._stack)

    def do(self, job: StudentJob) -> Done:
        try:
            return self._do(job)
        except Exception as error:
            disk_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
            if disk_full or isinstance(error, PageNotSaved) or os.environ.get("GRADER_DEBUG"):
                raise
            return self.give_up(job, cause_of(error))

    def give_up(self, job: StudentJob, cause: str) -> Done:
        last = read_row(self._assignment.folder.ledger, job.position)
        return self._marker.fail(Submission(job.entry.id, job.entry.name), cause, last[1] if last else None)

    def _do(self, job: StudentJob) -> Done:
        assignment = self._assignment
        line, last = read_row(assignment.folder.ledger, job.position) or (None, None)
        if job.keep and line and last and self._pages_stand(last):
            return Done(line, kept=True)
        attempts, overrides = assignment.attempts(job.entry), assignment.overrides_of(job.entry)
        inputs = stamp(assignment.stamp, overrides, *map(_all_of, attempts))
        if job.reuse and line and last and last.stamp == inputs and self._pages_stand(last):
            return Done(line)
        return self._marker.mark(attempts, overrides, inputs, last)

    def _pages_stand(self, row: LedgerRow) -> bool:
        folder = self._assignment.folder.path
        return all(file_checksum(f"{folder}/{on_disk(name)}") == value for name, value in row.pages.items())


def _all_of(submission: Submission) -> tuple[object, ...]:
    """All of a submission that can change its pages, with a hash in place of its files."""
    return content_stamp(submission), replace(submission, sources=(), files=())
