"""Grades each reference as if a student had handed it in. If it loses a mark, a right answer may too."""

from collections.abc import Iterator
from dataclasses import replace

from grader.formats.rounding import show_mark
from grader.formats.text import clip
from grader.key.references import as_handed_in
from grader.model.errors import GraderFault
from grader.model.files import Source
from grader.model.key import Key, TaskKey
from grader.model.results import TaskResult, Verdict
from grader.pipeline.submission import grade_source
from grader.report.class_page import Notice
from grader.sandbox.sandbox import Sandbox


def check_references(key: Key, sandbox: Sandbox) -> tuple[Notice, ...]:
    """What the staff must be told first; nothing if all is well."""
    cramped = (f"{sandbox.lack}.",) if sandbox.lack else ()  # Grading clears what building the key left here.
    graded = list(graded_references(key, sandbox))
    lost = [_loss(name, task) for name, task in graded if task.mark != task.max_mark]
    close = [f"{name}: {reason}" for name, task in graded if task.mark == task.max_mark for reason in task.review]
    notices = (
        Notice("The reference ran on a machine that is short of room", cramped),
        Notice("The reference itself loses marks, so right answers may too", tuple(lost)),
        Notice("The reference is near its time limit", tuple(close)),
    )
    return tuple(notice for notice in notices if notice.lines)


def graded_references(key: Key, sandbox: Sandbox) -> Iterator[tuple[str, TaskResult]]:
    """Each reference's name and result in each task. It is graded on all of them at once, as a student's file is."""
    shared: dict[tuple[Source, str], list[TaskKey]] = {}
    for task_key in (each for each in key.tasks if (each.cases or each.task.lint) and not each.task.own_tests):
        for reference in task_key.task.references[: len(task_key.readings)]:
            shared.setdefault((reference, task_key.task.file), []).append(task_key)
    for (reference, _), tasks in shared.items():
        source = as_handed_in(tasks[0].task, reference)
        for task in grade_source(replace(key, tasks=tuple(tasks)), source, sandbox):
            for case in (each for each in task.cases if each.verdict is Verdict.GRADER_ERROR):
                raise GraderFault(f"it could not mark the reference {reference.name}. {case.message}")
            yield reference.name, task


def _loss(name: str, task: TaskResult) -> str:
    failed = (f'Case "{case.id}": {case.message}' for case in task.cases if case.verdict is not Verdict.PASSED)
    cause = next(iter((*(each.message for each in task.adjustments), *failed, *task.review)), "")
    earned = "no mark" if task.mark is None else f"{show_mark(task.mark, task.max_mark)} of {show_mark(task.max_mark)}"
    return f"{name} earns {earned} in task `{task.id}`. {clip(' '.join(cause.split()), 300)}"
