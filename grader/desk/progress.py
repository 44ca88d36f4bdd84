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


@dataclass(frozen=True)
class Standing:
    student: Student
    state: State
    mark: Fraction | None


@dataclass(frozen=True)
class _Known:
    depends_on: object
    mark: Fraction | None
    disputed: bool
    looked_at: frozenset[str]


class Progress:
    """Every page shows it, so a student's part is worked out again only when something about them has changed."""

    def __init__(self, desk: Desk, likeness: Likeness) -> None:
        self._desk, self._likeness = desk, likeness
        self._known: dict[tuple[str, str], _Known] = {}

    def of_class(self, task: Task) -> list[Standing]:
        return [self.of(student, task) for student in self._desk.students]

    def of(self, student: Student, task: Task) -> Standing:
        known, digest = self._look_up(student, task), self._likeness.digest(student)
        if known.disputed:
            return Standing(student, State.DISPUTED, None)
        if digest and known.looked_at - {digest}:
            return Standing(student, State.CHANGED, known.mark)
        return Standing(student, State.UNMARKED if known.mark is None else State.MARKED, known.mark)

    def _look_up(self, student: Student, task: Task) -> _Known:
        desk, marking = self._desk, self._desk.marking
        decisions = {id: dict(each) for id, each in marking.decisions.get(student.id, {}).items()}
        ticked = (tick.item for each in decisions.get(task.id, {}).values() for tick in each.items or ())
        items = [marking.rubrics.get(task.id, {}).get(id) for id in ticked]
        depends_on = decisions, items, desk.files.overrides, task.manual or self._likeness.digest(student)
        known = self._known.get((student.id, task.id))
        if known is None or known.depends_on != depends_on:
            said = [each for each in marking.overrides_of(student.id) if each.task == task.id]
            if task.manual:
                mark = next((each.mark for each in reversed(said) if each.mark is not None), None)
            else:
                mark = next((each.mark for each in desk.summary(student).tasks if each.id == task.id), None)
            marked = [each for each in said if isinstance(each, Marked)]
            looked_at = frozenset(digest for each in marked for _, digest in each.looked_at)
            known = _Known(depends_on, mark, any(each.disputes for each in marked), looked_at)
            self._known[student.id, task.id] = known
        return known
