"""One spec, ready to be marked, and its class."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.batch.store.cache import Cache
from grader.batch.store.folder import Folder
from grader.batch.store.hashes import stamp
from grader.intake.entries import Entry
from grader.intake.students import read_attempts
from grader.intake.work import work_digest
from grader.lms.roster import Roster
from grader.lms.systems import Lms
from grader.marks.attempts import attempts_to_grade
from grader.marks.overrides import against_files
from grader.model.key import Key
from grader.model.marking import Marked
from grader.model.overrides import Override
from grader.model.results import Run
from grader.model.submission import Submission
from grader.report.class_page import Notice
from grader.report.summary import Summary

_HANDED_IN_NOTHING = "On the roster, but handed in nothing."


@dataclass(frozen=True)
class Assignment:
    """All that a worker needs besides the student."""

    key: Key
    run: Run
    folder: Folder
    cache: Cache
    python: str | None
    basis: Mapping[str, str]
    """Stamps of what can change everyone's mark, under the names by which a change is reported."""
    overrides: Mapping[str, Sequence[Override]]
    """By student."""
    group_comments: Sequence[Override]
    new_key: str
    """The stamp under which to cache the key; empty if it came from the cache."""
    warnings: Sequence[str] = ()
    """About the spec's own files, and the overrides."""
    on_references: Sequence[Notice] = ()
    """What went wrong when they were graded as submissions."""
    overruled: Sequence[str] = ()
    """A line for each hand-written override that a marker has set aside."""

    @cached_property
    def stamp(self) -> str:
        """Of all that goes into every student's pages."""
        return stamp(self.run, self.basis, self.cache.stamps, self.group_comments)

    @cached_property
    def scheme(self) -> str:
        return stamp([(each.task.id, each.task.marks) for each in self.key.tasks])

    def files_to_use(self, student: str) -> list[str]:
        return [name for override in self.overrides.get(student, ()) for name in override.use]

    def overrides_of(self, entry: Entry) -> Sequence[Override]:
        """The student's, with the markers named whose decisions were made for other work than is there now."""
        overrides = self.overrides.get(entry.id, ())
        if not any(isinstance(each, Marked) and each.looked_at for each in overrides):
            return overrides
        now = work_digest(entry, self.files_to_use(entry.id))
        return [against_files(each, now) for each in overrides]

    def attempts(self, entry: Entry) -> list[Submission]:
        if not entry.hand_ins:
            return [Submission(entry.id, entry.name, review=(_HANDED_IN_NOTHING,))]
        spec = self.key.spec
        return attempts_to_grade(read_attempts(entry, spec, self.files_to_use(entry.id)), spec.penalty_regime)


@dataclass(frozen=True)
class Batch:
    assignment: Assignment
    entries: Sequence[Entry]
    """Everybody who handed in, or is on the roster."""
    lms: Lms
    """The one that the download came from."""
    warnings: Sequence[str]
    roster: Roster

    def absent(self, students: Iterable[Summary]) -> set[str]:
        """The ids of those who handed in nothing, and to whom no person has given a mark."""
        empty_handed = {entry.id for entry in self.entries if not entry.hand_ins}
        return {student.id for student in students if student.mark is None and student.id in empty_handed}
