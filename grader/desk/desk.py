"""One marker's view of one graded assignment. Its lock is held for the whole of each request."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from grader.batch.assignment import Assignment, Batch
from grader.batch.marker import Marker
from grader.batch.options import Options
from grader.desk.files import DecisionFiles
from grader.formats.user_cache import user_cache
from grader.intake.entries import Entry
from grader.intake.work import work_digest
from grader.marks.merging import SUBJECTS, Marking
from grader.model.marking import Decision, ItemEdit, MarkerFile
from grader.model.overrides import LmsDeadline, Override
from grader.model.results import SubmissionResult
from grader.pipeline.submission import GradedAttempt
from grader.report.summary import Summary, summarise


class Refused(Exception):
    """A request that can't be granted. Its text is for the marker, and `status` for the browser."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Seat:
    """Who is marking, and whom."""

    marker: str
    share: tuple[int, int] = (1, 1)
    anonymous: bool = False


@dataclass(frozen=True)
class Student:
    entry: Entry
    handle: str
    """Stands for them in addresses. It gives nothing away, and is the same for every marker."""
    label: str
    """What the marker is shown. Nothing else may name them."""

    @property
    def id(self) -> str:
        return self.entry.id


class Desk:
    def __init__(self, batch: Batch, summaries: Sequence[Summary], options: Options, seat: Seat) -> None:
        """`summaries` are those of the batch, which has just been graded."""
        self.lock, self.seat, self._options = threading.RLock(), seat, options
        self.load(batch, summaries)

    def load(self, batch: Batch, summaries: Sequence[Summary]) -> None:
        self.batch, self.spec = batch, batch.assignment.key.spec
        self.tasks = {task.id: task for task in self.spec.tasks}
        everyone = [self._student(entry) for entry in batch.entries]
        self.everyone = {each.handle: each for each in everyone}
        self.students = self._share_of(everyone)
        """Those who are this marker's, in the order in which they come."""
        lock = Path(user_cache(), "desk.lock")
        self.files = DecisionFiles(self.spec, self.seat.marker, self._options.overrides, lock)
        self.files.refresh()
        self._merge()
        self._work: dict[tuple[str, tuple[str, ...]], tuple[list[GradedAttempt], str]] = {}
        self._summaries = {each.id: (list(batch.assignment.overrides.get(each.id, ())), each) for each in summaries}

    def _student(self, entry: Entry) -> Student:
        handle = hashlib.sha256(ascii((self.spec.name, entry.id)).encode()).hexdigest()[:12]
        return Student(entry, handle, f"Student {handle[:5]}" if self.seat.anonymous else entry.name or entry.id)

    def _share_of(self, everyone: Sequence[Student]) -> list[Student]:
        """Shares are even slices in the order of handles, so a late hand-in moves at most one student of each."""
        (number, of), ordered = self.seat.share, sorted(everyone, key=lambda each: each.handle)
        mine = ordered[len(ordered) * (number - 1) // of : len(ordered) * number // of]
        return mine if self.seat.anonymous else sorted(mine, key=lambda each: each.id)

    def refresh(self) -> None:
        """Take in what has changed on the disk. Raises InputError if some file can't be read."""
        if self.files.refresh():
            self._merge()

    def _merge(self) -> None:
        written: dict[str, list[Override]] = {}
        from_lms = (it for each in self.batch.assignment.overrides.values() for it in each if type(it) is LmsDeadline)
        for override in (*self.files.overrides, *from_lms):
            written.setdefault(override.student, []).append(override)
        self._group_comments = written.pop("", [])
        self.marking = Marking(self.spec, self.files.markers, written)

    def _assignment(self, student: Student) -> Assignment:
        overrides = {student.id: self.marking.overrides_of(student.id)}
        return replace(self.batch.assignment, overrides=overrides, group_comments=self._group_comments)

    def work(self, student: Student) -> tuple[list[GradedAttempt], str]:
        """Their graded attempts and the digest of their work. Code is run only if a person has chosen another file."""
        assignment = self._assignment(student)
        use = tuple(assignment.files_to_use(student.id))
        if (student.id, use) not in self._work:
            with ExitStack() as stack:
                graded = Marker(assignment, stack).graded(assignment.attempts(student.entry))
            self._work[student.id, use] = graded, work_digest(student.entry, use)
        return self._work[student.id, use]

    def result(self, student: Student) -> SubmissionResult:
        """As `grade` would now give it."""
        assignment = self._assignment(student)
        return Marker(assignment, ExitStack()).result(self.work(student)[0], assignment.overrides_of(student.entry))

    def summary(self, student: Student) -> Summary:
        overrides = self.marking.overrides_of(student.id)
        if self._summaries[student.id][0] != overrides:
            self._summaries[student.id] = overrides, summarise(self.result(student))
        return self._summaries[student.id][1]

    def version(self, student: Student, task: str) -> str:
        """It changes with anyone's decision on this. A page sends back the one that it showed."""
        said = self.marking.by_marker(student.id, task), [self.marking.claims(student.id, task, it) for it in SUBJECTS]
        return hashlib.sha256(ascii(said).encode()).hexdigest()[:12]

    def own(self, student: Student, task: str) -> Decision:
        return self.marking.by_marker(student.id, task).get(self.seat.marker) or Decision(student.id, task)

    def overruling(self, student: Student, task: str, subject: str, **fields: Any) -> Decision:
        """The marker's decision with these fields, setting aside what others now say on one of `SUBJECTS`."""
        own, claims = self.own(student, task), self.marking.claims(student.id, task, subject)
        others = (claim.stamp for claim in claims if claim.author != self.seat.marker)
        return replace(own, **fields, overrules=tuple(dict.fromkeys((*own.overrules, *others))))

    @contextmanager
    def deciding(self) -> Iterator[None]:
        """Check versions and call `save` inside this, so that nothing comes between the two."""
        with self.files.turn():
            self.refresh()
            yield

    def save(self, decisions: Sequence[Decision] = (), edits: Sequence[ItemEdit] = ()) -> None:
        """Put these in the place of the marker's earlier ones, all or none."""
        own = self.files.own
        by_subject = {(each.student, each.task): each for each in (*own.decisions, *decisions)}
        kept = (it for it in by_subject.values() if replace(it, submission="") != Decision(it.student, it.task))
        rubric = {(each.task, each.id): each for each in (*own.rubric, *edits)}
        try:
            self.files.save(MarkerFile(own.marker, tuple(rubric.values()), tuple(kept)))
        except OSError as error:
            raise Refused(f"Not saved: {self.files.own_path} can't be written ({error.strerror}).", 507) from None
        self._merge()
