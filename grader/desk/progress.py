"""How far the marking of a task has come, student by student."""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from grader.desk.desk import Desk, Student
from grader.desk.likeness import Likeness
from grader.model.marking import Marked
from grader.model.spec import Task


class State(StrEnum):
    MARKED = "marked"
    UNMARKED = "not marked"
    DISPUTED = "in dispute"
    CHANGED = "changed since marked"
    NO_WORK = "nothing handed in"

    @property
    def is_open(self) -> bool:
        """Whether it waits for a marker."""
        return self not in (State.MARKED, State.NO_WORK)


@dataclass(frozen=True)
class Standing:
    student: Student
    state: State
    mark: Fraction | None


class Progress:
    """Every page shows it, so a student's part is worked out again only when something about them has changed."""

    def __init__(self, desk: Desk, likeness: Likeness) -> None:
        self._desk, self._likeness = desk, likeness
        self._known: dict[tuple[str, str], tuple[object, Standing]] = {}
        self._marking = desk.marking
        self._overrides = desk.files.overrides

    def of_class(self, task: Task) -> list[Standing]:
        return [self.of(student, task) for student in self._desk.students]

    def of(self, student: Student, task: Task) -> Standing:
        desk, marking = self._desk, self._desk.marking
        if marking is not self._marking:
            if (marking.rubrics, desk.files.overrides) != (self._marking.rubrics, self._overrides):
                self._known.clear()
            self._marking, self._overrides = marking, desk.files.overrides
        digest, key = self._likeness.digest(student), (student.handle, task.id)
        depends_on, known = (marking.decisions.get(student.id), digest), self._known.get(key)
        if known is None or known[0] != depends_on:
            known = self._known[key] = depends_on, self._standing(student, task, digest)
        return known[1]

    def _standing(self, student: Student, task: Task, digest: str | None) -> Standing:
        said = [each for each in self._desk.marking.overrides_of(student.id) if each.task == task.id]
        marked = [each for each in said if isinstance(each, Marked)]
        if any(each.disputes for each in marked):
            return Standing(student, State.DISPUTED, None)
        if not student.entry.hand_ins and all(each.mark is None for each in said):
            return Standing(student, State.NO_WORK, None)
        if task.manual:
            mark = next((each.mark for each in reversed(said) if each.mark is not None), None)
        else:
            mark = next((each.mark for each in self._desk.summary(student).tasks if each.id == task.id), None)
        if digest and any(not digest.startswith(seen) for each in marked for _, seen in each.looked_at):
            return Standing(student, State.CHANGED, mark)
        return Standing(student, State.UNMARKED if mark is None else State.MARKED, mark)
