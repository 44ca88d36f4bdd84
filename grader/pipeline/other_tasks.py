"""Points from a failed case to another task, whose function the case's own function uses.

A task's result is cached alone, so this is added as an attempt is added up. It reads only the source and the public
cases, and changes only what is said of public cases.
"""

import ast
import builtins
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from grader.formats.identity_cache import by_identity
from grader.formats.outline import outline
from grader.formats.syntax_trees import statements_of
from grader.model.explaining import only_explaining
from grader.model.files import Location
from grader.model.results import NEVER_STARTED, CaseResult, Channel, Note, NoteKind, TaskResult, Verdict
from grader.model.spec import CaseKind, Spec, Task
from grader.model.submission import Submission
from grader.pipeline.broken_blocks import without_broken_blocks

_NOT_WRONG = (Verdict.PASSED, Verdict.NOT_RUN, Verdict.GRADER_ERROR)
_ERRORS_OF_NONE = ("TypeError", "AttributeError")


def with_other_tasks(spec: Spec, submission: Submission, tasks: Sequence[TaskResult]) -> Sequence[TaskResult]:
    """The results, with a diagnosis on each public case that another task's function may have failed."""
    if len(tasks) < 2 or all(case.hidden or case.verdict in _NOT_WRONG for task in tasks for case in task.cases):
        return tasks
    by_id = {task.id: task for task in spec.tasks}
    with only_explaining():
        answers = [_Answer(by_id[result.id], result, submission) for result in tasks]
        return [_pointed(answer, answers) if answer.failures else answer.result for answer in answers]
    return tasks


class _Answer:
    """The student's function for one task, and how it did on that task's public cases."""

    def __init__(self, task: Task, result: TaskResult, submission: Submission) -> None:
        self.task, self.result, self._submission, self._sources = task, result, submission, submission.sources
        self.name = _function_of(task)
        self.label = f'task "{task.title or task.id}"'
        self.public = [case for case in result.cases if not case.hidden]
        self.failures = [case for case in self.public if case.verdict not in _NOT_WRONG]
        self._file = dict(submission.chosen).get(task.file, "")
        self._source = next((source for source in self._sources if source.name == self._file), None)

    @cached_property
    def lines(self) -> range:
        """Those of its last definition, which is the one that runs."""
        statements = outline(self._source.text) if self._source else ()
        found = [range(each.first, each.last + 1) for each in statements if self.name in each.defines]
        return found[-1] if found else range(0)

    def holds(self, location: Location | None) -> bool:
        return location is not None and location.file == self._file and location.line in self.lines

    @cached_property
    def reached(self) -> set[Location]:
        from grader.judge.rules import reached_code  # Slow to import, and needed only when two tasks fail.

        if not (self._source and self.lines):
            return set()
        public = tuple(case for case in self.task.cases if not case.hidden)
        task = replace(self.task, function=self.name, cases=public, pytest=None)
        return reached_code(task, without_broken_blocks(self._source)[0], self._sources)

    def uses(self, other: "_Answer") -> bool:
        return any(map(other.holds, self.reached))

    def wrong_helpers(self, others: Sequence["_Answer"]) -> list["_Answer"]:
        """Those that it uses and that fail cases of their own. Of a chain, the last is the one to mend first."""
        wrong = [other for other in others if other.failures and self.uses(other) and not other.uses(self)]
        return sorted(wrong, key=lambda each: len(each.reached))

    def without_edit(self) -> "_Answer":
        """As if no edit had been found, since one in a right function can make up for a wrong helper."""
        cases = tuple(map(_without_edit, self.result.cases))
        return _Answer(self.task, replace(self.result, cases=cases, repair=None), self._submission)

    @cached_property
    def blamed(self) -> set[Location]:
        """The lines that its failed cases point to."""
        diagnosed = (note.location for case in self.failures for note in case.diagnoses)
        return set(filter(None, [*diagnosed, *(case.location for case in self.failures)]))

    @property
    def gives_none(self) -> bool:
        findings = (each for case in self.failures for each in case.findings if each.verdict is Verdict.WRONG_VALUE)
        return any(each.channel is Channel.VALUE and each.got and each.got.text == "None" for each in findings)

    @property
    def place(self) -> Location:
        """The line that its own failures point to, or else its `def`."""
        own = (case.location for case in self.failures if self.holds(case.location))
        return next(own, None) or Location(self._file, self.lines.start)


@by_identity(200)
def _function_of(task: Task) -> str:
    """The task's `function`, or else the one name that its public cases call; empty if there is no such name."""
    if task.function:
        return task.function
    cases = (case for case in task.cases if not case.hidden and case.kind not in (CaseKind.PROGRAM, CaseKind.TEST))
    nodes = (node for case in cases for statement in statements_of(case.source) for node in ast.walk(statement))
    called = {node.func.id for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)}
    called -= vars(builtins).keys()
    return called.pop() if len(called) == 1 else ""


def _pointed(own: _Answer, answers: Sequence[_Answer]) -> TaskResult:
    others = [each for each in answers if each.name and each.name != own.name]
    if own.result.repair and own.wrong_helpers(others):
        own = own.without_edit()

    def pointed(case: CaseResult) -> CaseResult:
        if case.hidden or case.verdict in (*_NOT_WRONG, *NEVER_STARTED):
            return case
        note = _undefined(case, others) or _error_inside(case, own, others) or _wrong_helper(case, own, others)
        if note is None:
            return case
        message, diagnoses = f"{case.message}\n{note.message}".lstrip("\n"), (*case.diagnoses, note)
        return replace(case, message=message, diagnoses=diagnoses, unshrunk=case.unshrunk and pointed(case.unshrunk))

    return replace(own.result, cases=tuple(map(pointed, own.result.cases)))


def _without_edit(case: CaseResult) -> CaseResult:
    if not case.diagnoses or (note := case.diagnoses[-1]).kind != NoteKind.ONE_EDIT:
        return case
    message, location = case.message.removesuffix(f"\n{note.message}"), case.location if case.traceback else None
    return replace(case, message=message, diagnoses=case.diagnoses[:-1], location=location)


def _note(other: _Answer, message: str, location: Location | None) -> Note:
    return Note(NoteKind.OTHER_TASK, message, location, other.task.id)


def _undefined(case: CaseResult, others: Sequence[_Answer]) -> Note | None:
    for other in others if case.error == "NameError" and case.location else ():
        if other.name == case.missing_name and not other.lines:
            return _note(other, f"`{other.name}` is what {other.label} asks for. Do that task first.", case.location)
    return None


def _error_inside(case: CaseResult, own: _Answer, others: Sequence[_Answer]) -> Note | None:
    """The error came up while another task's function ran, and not in this task's, which that may have called."""
    # A pytest test has only the last line of its traceback.
    last = [case.location] if case.error and not case.diagnoses else []
    for location in [frame.location for frame in reversed(case.traceback)] or last:
        if own.holds(location):
            break
        if other := next((each for each in others if each.holds(location)), None):
            if other.failures:
                advice = ". That task has failed cases too, so start there."
            elif any(each.verdict is Verdict.PASSED for each in other.public):
                advice = ". It passed the cases shown there, so check the values that it is given here too."
            else:
                advice = "."
            return _note(other, f"The error came from `{other.name}`, of {other.label}{advice}", location)
    return None


def _wrong_helper(case: CaseResult, own: _Answer, others: Sequence[_Answer]) -> Note | None:
    """The function uses one that fails its own task, and nothing in the function itself is known to be wrong.

    The source can't show that this is the cause, and often both are wrong. So the note only says where to start.
    """
    for other in own.wrong_helpers(others):
        if case.error:
            may_be_cause = case.error in _ERRORS_OF_NONE and other.gives_none
        else:
            may_be_cause = all(map(other.holds, own.blamed))
        if may_be_cause:
            message = f"`{own.name}` uses `{other.name}`, which fails cases of its own in {other.label}."
            advice = "Get that task right first, and then see whether this case still fails."
            return _note(other, f"{message} {advice}", other.place)
    return None
