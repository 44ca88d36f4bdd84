"""Grading code of the staff's own, or made from it, as if a student had handed it in."""

from collections.abc import Collection
from dataclasses import replace

from grader.model.errors import GraderFault
from grader.model.files import Source
from grader.model.key import Key, TaskKey
from grader.model.results import CaseResult, TaskResult, Verdict
from grader.model.spec import Task
from grader.pipeline.submission import grade_source
from grader.sandbox.sandbox import Sandbox


def try_source(
    key: Key, task_key: TaskKey, source: Source, sandbox: Sandbox, cases: Collection[str] | None = None
) -> TaskResult:
    """What the source earns in one task, or in only some of its cases."""
    task = task_key.task
    only = None if cases is None else {(task.id, case) for case in cases}
    [result] = grade_source(replace(key, tasks=(task_key,)), source, sandbox, only)
    require_graded(task, result)
    return result


def require_graded(task: Task, result: TaskResult) -> None:
    """Raise GraderFault if a case could not be marked. A checker's fault is the spec's, for the caller to report."""
    checked = {case.id for case in task.cases if case.check}
    for case in result.cases:
        if case.verdict is Verdict.GRADER_ERROR and case.id not in checked:
            raise GraderFault(f"in case {case.id} of task {result.id}: {case.message}")


def failed_cases(result: TaskResult) -> list[CaseResult]:
    return [case for case in result.cases if case.verdict not in (Verdict.PASSED, Verdict.NOT_RUN)]
