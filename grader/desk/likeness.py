"""Which of a marker's students share a mistake, or have the same code.

Every submission must be read for that, which takes seconds in a large class. So it is done once, behind the pages.
"""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

from grader.desk.alike import same_code
from grader.desk.desk import Desk, Student
from grader.model.errors import GraderFault, InputError
from grader.model.spec import Task
from grader.report.groups import fault_of

_SECONDS_BEFORE_THE_FIRST_PAGE = 0.3


class Kind(StrEnum):
    MISTAKE = "mistake"
    CODE = "code"


@dataclass(frozen=True)
class _Facts:
    digest: str
    keys: Mapping[tuple[str, Kind], str | None]


class Likeness:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._facts: dict[str, _Facts] = {}
        until = time.monotonic() + _SECONDS_BEFORE_THE_FIRST_PAGE
        for student in desk.students:
            if time.monotonic() > until:
                threading.Thread(target=self._learn_behind_the_pages, daemon=True).start()
                break
            self.learn(student)

    def _learn_behind_the_pages(self) -> None:
        for student in self._desk.students:
            # The student's own page will say what is wrong.
            with self._desk.lock, suppress(InputError, GraderFault, OSError):
                self.learn(student)
            time.sleep(0.001)  # A lock is not fair, and a request may be waiting.

    @property
    def complete(self) -> bool:
        return all(student.handle in self._facts for student in self._desk.students)

    def learn(self, student: Student) -> _Facts:
        desk = self._desk
        digest, known = desk.work(student)[1], self._facts.get(student.handle)
        if known is None or known.digest != digest:
            result = desk.result(student)
            faults = {task.id: fault_of(task, result.sources) for task in result.tasks}
            keys = {(task.id, Kind.CODE): same_code(result, task) for task in desk.spec.tasks}
            keys |= {(id, Kind.MISTAKE): fault.group for id, fault in faults.items() if fault}
            known = self._facts[student.handle] = _Facts(digest, keys)
        return known

    def learn_all(self) -> None:
        for student in self._desk.students:
            self.learn(student)

    def digest(self, student: Student) -> str | None:
        """Of their work, if it has been read yet."""
        return self._desk.work(student)[1] if student.handle in self._facts else None

    def groups(self, task: Task, kind: Kind) -> list[list[Student]]:
        """Those of two or more among the students read so far, the largest first."""
        by_key: dict[str, list[Student]] = {}
        for student in self._desk.students:
            if (known := self._facts.get(student.handle)) and (key := known.keys.get((task.id, kind))):
                by_key.setdefault(key, []).append(student)
        return sorted((members for members in by_key.values() if len(members) > 1), key=len, reverse=True)

    def group_of(self, student: Student, task: Task, kind: Kind) -> list[Student]:
        """It has the student too, unless it is empty."""
        if not (key := self.learn(student).keys.get(subject := (task.id, kind))):
            return []
        alike = {handle for handle, known in self._facts.items() if known.keys.get(subject) == key}
        members = [each for each in self._desk.students if each.handle in alike]
        return members if len(members) > 1 and any(each.handle == student.handle for each in members) else []
