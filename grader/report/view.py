"""What a student may see of their results.

A new field of a result stays with the staff until it is listed here. Public cases, notes and adjustments pass whole.
"""

from dataclasses import dataclass, replace

from grader.model.results import Attempt, CaseResult, SubmissionResult, TaskResult, Verdict

_HIDDEN_MESSAGES = {
    Verdict.PASSED: "",
    Verdict.WRONG_VALUE: "Your code gave the wrong value on this hidden case.",
    Verdict.WRONG_OUTPUT: "Your code printed, wrote or drew the wrong thing on this hidden case.",
    Verdict.WRONG_MUTATION: (
        "On this hidden case, your function changed data that it should leave alone, or did not change it as asked."
    ),
    Verdict.RAISED: "Your code stopped with an error on this hidden case.",
    Verdict.EXITED: "Your code ended the program before it finished this hidden case.",
    Verdict.TIMEOUT: "Your code ran out of time on this hidden case.",
    Verdict.OUT_OF_MEMORY: "Your code ran out of memory on this hidden case.",
    Verdict.OUTPUT_LIMIT: "Your code produced too much output on this hidden case.",
    Verdict.CRASHED: "Python stopped unexpectedly on this hidden case.",
    Verdict.SYNTAX_ERROR: "This hidden case could not run, because your file has a syntax error.",
    Verdict.MISSING: "This hidden case could not run, because a file or function that it needs was not found.",
    Verdict.NOT_RUN: "This hidden case runs only when your work is marked.",
    Verdict.GRADER_ERROR: "The grader failed on this hidden case. That is not your fault.",
}


@dataclass(frozen=True)
class StudentView(SubmissionResult):
    """A result that is safe to give to its student. Only `student_view` makes one."""


def student_view(result: SubmissionResult, *, release_hidden: bool = False) -> StudentView:
    return StudentView(
        id=result.id,
        status=result.status,
        mark=result.mark,
        max_mark=result.max_mark,
        unchecked_mark=result.unchecked_mark,
        adjustments=result.adjustments,
        tasks=tuple(_task_view(task, release_hidden) for task in result.tasks),
        name=result.name,
        sources=result.sources,
        notes=result.notes,
        comments=result.comments,
        attempts=tuple(_attempt_view(attempt, release_hidden) for attempt in result.attempts),
        submitted_at=result.submitted_at,
        digest=result.digest,
    )


def require_view(view: StudentView) -> None:
    """Refuses anything but a view, for callers that no type checker has seen: a leak can't be taken back."""
    if not isinstance(view, StudentView):
        raise TypeError("What renders for a student takes student_view(result), not the result itself.")


def _attempt_view(attempt: Attempt, release_hidden: bool) -> Attempt:
    return replace(attempt, result=attempt.result and student_view(attempt.result, release_hidden=release_hidden))


def _task_view(task: TaskResult, release_hidden: bool) -> TaskResult:
    return TaskResult(
        id=task.id,
        mark=task.mark,
        max_mark=task.max_mark,
        unchecked_mark=task.unchecked_mark,
        adjustments=task.adjustments,
        cases=task.cases if release_hidden else tuple(_sealed(case) if case.hidden else case for case in task.cases),
        title=task.title,
        file=task.file,
        notes=task.notes,
        comments=task.comments,
        all_or_nothing=task.all_or_nothing,
        manual=task.manual,
        lacks_package=task.lacks_package,
        rubric=task.rubric,
        line_comments=task.line_comments,
    )


def _sealed(case: CaseResult) -> CaseResult:
    return CaseResult(
        id=case.id,
        hidden=True,
        weight=case.weight,
        verdict=case.verdict,
        message=_HIDDEN_MESSAGES[case.verdict],
        hint=case.hint,
    )
