"""The little that the class page and grades.csv need of one student. A batch holds one of these for everybody."""

from dataclasses import dataclass
from fractions import Fraction

from grader.formats.text import clip
from grader.model.results import AdjustmentKind, NoteKind, Status, SubmissionResult, TaskResult, Verdict
from grader.report.groups import Fault, fault_of

PASSED, FAILED, UNCOUNTED = "+", "x", "?"
_SIGNS = dict.fromkeys(Verdict, FAILED) | {
    Verdict.PASSED: PASSED,
    Verdict.NOT_RUN: UNCOUNTED,
    Verdict.GRADER_ERROR: UNCOUNTED,
    # These say nothing about how hard a case is.
    Verdict.SYNTAX_ERROR: UNCOUNTED,
    Verdict.MISSING: UNCOUNTED,
}


@dataclass(frozen=True, slots=True)
class TaskSummary:
    id: str
    mark: Fraction | None
    max_mark: Fraction
    outcomes: str = ""
    """One sign for each case, in order."""
    fault: Fault | None = None
    overridden: bool = False
    """A person's mark stands instead of what `outcomes` earned."""
    disputed: bool = False


@dataclass(frozen=True, slots=True)
class Summary:
    id: str
    name: str
    status: Status
    mark: Fraction | None
    max_mark: Fraction
    tasks: tuple[TaskSummary, ...] = ()
    review: tuple[str, ...] = ()
    """What a person should look at."""
    adjusted: tuple[str, ...] = ()
    """The kinds of its adjustments."""
    guessed_encodings: tuple[str, ...] = ()
    """What the student was told of each file whose encoding was guessed."""

    @property
    def needs_a_person(self) -> bool:
        return bool(self.review) or self.status is not Status.GRADED


def summarise(result: SubmissionResult) -> Summary:
    kinds = [each.kind for task in result.tasks for each in task.adjustments] + [a.kind for a in result.adjustments]
    return Summary(
        id=result.id,
        name=result.name,
        status=result.status,
        mark=result.mark,
        max_mark=result.max_mark,
        tasks=tuple(_task_summary(task, result) for task in result.tasks),
        review=tuple(clip(reason, 500) for reason in review_reasons(result)[:10]),
        adjusted=tuple(dict.fromkeys(kinds)),
        guessed_encodings=tuple(note.message for note in result.notes if note.kind == NoteKind.ENCODING),
    )


def review_reasons(result: SubmissionResult) -> list[str]:
    """Why a person should look at this submission."""
    reasons = list(result.review)
    if result.status is not Status.GRADED:
        for task in result.tasks:
            if task.manual and task.mark is None and not task.disputed:
                reasons.append(f"Task `{task.id}` awaits a person's mark.")
            reasons += [case.message for case in task.cases if case.verdict is Verdict.GRADER_ERROR][:1]
    return list(dict.fromkeys(reasons))


def _task_summary(task: TaskResult, result: SubmissionResult) -> TaskSummary:
    outcomes = "".join([_SIGNS[case.verdict] for case in task.cases])
    overridden = any(each.kind is AdjustmentKind.OVERRIDE for each in task.adjustments)
    fault = fault_of(task, result.sources)
    return TaskSummary(task.id, task.mark, task.max_mark, outcomes, fault, overridden, task.disputed)
