"""One marker's view of one graded assignment. Its lock is held for the whole of each request."""

import hashlib
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from grader.batch.assignment import Assignment, Batch
from grader.batch.changes import check_overrides
from grader.batch.marker import Marker
from grader.batch.options import Options
from grader.batch.store.ledger import LedgerRow, find_lines, read_row
from grader.desk.files import DecisionFiles
from grader.desk.inputs import Inputs
from grader.desk.masking import masked
from grader.formats.user_cache import user_cache
from grader.intake.entries import Entry
from grader.intake.work import work_digest
from grader.marks.attempts import attempt_tag
from grader.marks.lateness import last_moment, own_deadline
from grader.marks.merging import SUBJECTS, Marking
from grader.marks.overrides import against_files
from grader.model.errors import GraderFault, InputError, cause_of
from grader.model.marking import BEFORE_ATTEMPT, Decision, ItemEdit, MarkerFile
from grader.model.overrides import LmsDeadline, Override
from grader.model.results import Status, SubmissionResult
from grader.model.submission import Submission
from grader.pipeline.submission import GradedAttempt, student_result
from grader.report.summary import Summary, summarise
from grader.spec.marker_files import marker_name


def short_hash(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]


class Refused(Exception):
    """A request that can't be granted. Its text is for the marker, and `status` for the browser."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class Outdated(Refused):
    """What the batch came from has changed, so nothing is shown or decided until it is graded again."""

    def __init__(self, message: str) -> None:
        super().__init__(message, 503)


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


@dataclass(frozen=True)
class _Work:
    use: tuple[str, ...]
    entry: Entry
    graded: list[GradedAttempt]
    digest: str


class Desk:
    def __init__(self, batch: Batch, summaries: Sequence[Summary], options: Options, seat: Seat) -> None:
        """`summaries` are those of the batch, which has just been graded."""
        self.lock, self.seat, self._options = threading.RLock(), seat, options
        self._changed = threading.Event()
        self.load(batch, summaries)

    def load(self, batch: Batch, summaries: Sequence[Summary]) -> None:
        """Hold this batch from now on. After an InputError, the desk is as it was."""
        spec = batch.assignment.key.spec
        self.seat = replace(self.seat, marker=marker_name(spec, self.seat.marker))
        files = DecisionFiles(spec, self.seat.marker, self._options.overrides, Path(user_cache(), "desk.lock"))
        files.refresh()
        self.batch, self.spec, self.files, self.inputs = batch, spec, files, Inputs(batch)
        self.tasks = {task.id: task for task in spec.tasks}
        self._work: dict[str, _Work] = {}
        self._results: dict[str, SubmissionResult] = {}
        self._tags: dict[str, str] = {}
        self._summaries = {each.id: each for each in summaries}
        self._overrides = {id: list(each) for id, each in batch.assignment.overrides.items()}
        """By student, those from which their result and summary came."""
        self._current: set[str] = set()
        """The students whose entry in `_overrides` is known to be up to date."""
        self.written: dict[str, list[Override]] = {}
        """The hand-written overrides and the LMS's deadlines, by student."""
        self.marking = Marking(spec, (), {})
        self._group_comments = list(batch.assignment.group_comments)
        self._last_rows = _ledger_rows(batch, {each.student for each in files.overrides if each.student})
        self._seat_students(batch.entries)
        self._merge()

    def _seat_students(self, entries: Iterable[Entry]) -> None:
        everyone = list(map(self._student, entries))
        self.everyone = {each.handle: each for each in everyone}
        self.students = self._share_of(everyone)
        """Those who are this marker's, in the order in which they come."""

    def _student(self, entry: Entry) -> Student:
        handle = short_hash((self.spec.name, entry.id))
        return Student(entry, handle, f"Student {handle[:5]}" if self.seat.anonymous else entry.name or entry.id)

    def _share_of(self, everyone: Sequence[Student]) -> list[Student]:
        """Shares are even slices in the order of handles, so a late hand-in moves at most one student of each."""
        (number, of), ordered = self.seat.share, sorted(everyone, key=lambda each: each.handle)
        mine = ordered[len(ordered) * (number - 1) // of : len(ordered) * number // of]
        return mine if self.seat.anonymous else sorted(mine, key=lambda each: each.id)

    def masked(self, text: str, student: Student | None = None) -> str:
        """The text; if the desk is anonymous, without the student's id and name, or else without anybody's."""
        if not self.seat.anonymous:
            return text
        return masked(text, (student.entry,) if student else tuple(self.batch.entries))

    def refresh(self) -> None:
        """Take in what has changed on the disk. Raises InputError if some file can't be read."""
        if changed := self.inputs.changed():
            raise Outdated(f"{changed} has changed since the class was graded. Grade it again to carry on.")
        if self.files.refresh():
            self._merge()

    def _merge(self) -> None:
        written: dict[str, list[Override]] = {}
        from_lms = (it for each in self.batch.assignment.overrides.values() for it in each if type(it) is LmsDeadline)
        for override in (*self.files.overrides, *from_lms):
            written.setdefault(override.student, []).append(override)
        if (group_comments := written.pop("", [])) != self._group_comments:
            self._group_comments, self._results = group_comments, {}
        before, now = self.marking, Marking(self.spec, self.files.markers, written)
        if (before.rubrics, self.written) != (now.rubrics, written):
            self._current = set()
        self._current = {id for id in self._current if before.decisions.get(id) == now.decisions.get(id)}
        self.marking, self.written = now, written
        if self._options.at_deadline:
            self._seat_students(map(self._at_own_deadline, self.batch.entries))
        self._changed.set()

    def _at_own_deadline(self, entry: Entry) -> Entry:
        """An extension changes which commit of a clone is graded."""
        deadline = own_deadline(self.spec.deadline, self.marking.overrides_of(entry.id))
        cut_off = last_moment(deadline) if deadline else None
        return replace(entry, hand_ins=tuple(replace(it, before=cut_off) if it.before else it for it in entry.hand_ins))

    def _overrides_of(self, student: Student) -> list[Override]:
        """Everyone's word on the student. What was worked out from an earlier word is forgotten."""
        if student.id not in self._current:
            if (now := self.marking.overrides_of(student.id)) != self._overrides.get(student.id, []):
                self._overrides[student.id] = now
                self._forget(student)
            self._current.add(student.id)
        return self._overrides.get(student.id, [])

    def files_to_use(self, student: Student) -> tuple[str, ...]:
        return tuple(name for each in self._overrides_of(student) for name in each.use)

    def _forget(self, student: Student) -> None:
        self._tags.pop(student.id, None)
        self._results.pop(student.id, None)
        self._summaries.pop(student.id, None)

    def _assignment(self, student: Student) -> Assignment:
        overrides = {student.id: self._overrides_of(student)}
        return replace(self.batch.assignment, overrides=overrides, group_comments=self._group_comments)

    def look_again(self, student: Student) -> None:
        """Notice if their files have changed, so that a page and its decisions are about the same work."""
        known = self._work.get(student.id)
        if known and known.digest != _digest(student.entry, known.use):
            del self._work[student.id]
            self._forget(student)

    def work(self, student: Student) -> tuple[list[GradedAttempt], str]:
        """Their graded attempts and a decision's `submission` for them. Code is run only if the batch has not."""
        use = self.files_to_use(student)
        known = self._work.get(student.id)
        if known is None or (known.use, known.entry) != (use, student.entry):
            digest = _digest(student.entry, use)
            known = self._work[student.id] = _Work(use, student.entry, self._graded(student), digest)
        if len(student.entry.hand_ins) < 2:
            return known.graded, known.digest
        if student.id not in self._tags:
            attempts = student_result(self.spec, known.graded, self._overrides_of(student)).attempts
            counted = next((each.number for each in attempts if each.counted), 1)
            self._tags[student.id] = attempt_tag(counted, len(known.graded))
        return known.graded, f"{known.digest}{BEFORE_ATTEMPT}{self._tags[student.id]}"

    def _graded(self, student: Student) -> list[GradedAttempt]:
        assignment = self._assignment(student)
        try:
            with ExitStack() as stack:
                return Marker(assignment, stack).graded(assignment.attempts(student.entry))
        except Exception as error:  # As in a batch, one student's failure leaves the others to be marked.
            return Marker(assignment, ExitStack()).failed(Submission(student.id, student.entry.name), cause_of(error))

    def result(self, student: Student) -> SubmissionResult:
        """As `grade` would now give it."""
        graded, digest = self.work(student)
        if student.id not in self._results:
            assignment = self._assignment(student)
            overrides = [against_files(each, digest) for each in self._overrides_of(student)]
            result = Marker(assignment, ExitStack()).result(graded, overrides)
            use, last = assignment.files_to_use(student.id), self._last_rows.get(student.id)
            self._results[student.id] = check_overrides(result, overrides, use, last)[0]
            self._summaries.pop(student.id, None)
        return self._results[student.id]

    def summary(self, student: Student) -> Summary:
        self._overrides_of(student)
        if student.id not in self._summaries:
            self._summaries[student.id] = summarise(self.result(student))
        return self._summaries[student.id]

    def work_ahead(self) -> None:
        """Work out results while the marker reads, so that no page waits for a whole class. It needs a thread."""
        while self._changed.wait():
            self._changed.clear()
            for handle in dict.fromkeys([*(each.handle for each in self.students), *self.everyone]):
                time.sleep(0.001)  # A lock is not fair, and a request must get its turn.
                # A page that needs this student will meet the same fault, and show it.
                with self.lock, suppress(Exception):
                    if self.summary(student := self.everyone[handle]).status is not Status.GRADER_ERROR:
                        self.result(student)
                        self.summary(student)

    def version(self, student: Student, task: str) -> str:
        """It changes with the work, and with anyone's decision on this. A page sends back the one that it showed."""
        said = self.marking.by_marker(student.id, task), [self.marking.claims(student.id, task, it) for it in SUBJECTS]
        return short_hash((said, self.spec.digest, self.work(student)[1]))

    def own(self, student: Student, task: str) -> Decision:
        return self.marking.by_marker(student.id, task).get(self.seat.marker) or Decision(student.id, task)

    def overruling(self, student: Student, task: str, subject: str, **fields: Any) -> Decision:
        """The marker's decision with these fields, setting aside what others now say on one of `SUBJECTS`."""
        overrules = self.marking.overrules(self.seat.marker, student.id, task, subject)
        return replace(self.own(student, task), **fields, overrules=overrules)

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
        empty = {
            (it.student, it.task) for it in decisions if replace(it, submission="") == Decision(it.student, it.task)
        }
        kept = (each for subject, each in by_subject.items() if subject not in empty)
        rubric = {(each.task, each.id): each for each in (*own.rubric, *edits)}
        try:
            self.files.save(MarkerFile(own.marker, tuple(rubric.values()), tuple(kept)))
        except OSError as error:
            raise Refused(f"Not saved: {self.files.own_path} can't be written ({error.strerror}).", 507) from None
        self._merge()


def _digest(entry: Entry, use: Sequence[str]) -> str:
    try:
        return work_digest(entry, use)
    except (InputError, GraderFault, OSError):
        return "unreadable"


def _ledger_rows(batch: Batch, students: Collection[str]) -> dict[str, LedgerRow]:
    """These say which work each hand-written override was made for."""
    ledger = batch.assignment.folder.ledger
    positions = find_lines(ledger) if students else {}
    return {id: found[1] for id in students if (found := read_row(ledger, positions.get(id)))}
