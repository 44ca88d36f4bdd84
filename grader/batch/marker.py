"""One student, from their attempts to their pages and their line of the ledger."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial

from grader.batch.assignment import Assignment
from grader.batch.changes import change_between
from grader.batch.stale_overrides import check_overrides
from grader.batch.store.basis import override_stamp
from grader.batch.store.cache import has_grader_error
from grader.batch.store.folder import on_disk
from grader.batch.store.hashes import checksum, content_stamp, stamp
from grader.batch.store.ledger import LedgerRow, Line
from grader.batch.student_job import Done, PageNotSaved
from grader.formats.rounding import show_mark
from grader.marks.final import final_result
from grader.marks.tasks import total
from grader.model.key import Key
from grader.model.results import CaseResult, Status, SubmissionResult, TaskResult, Verdict
from grader.model.submission import Submission
from grader.pipeline.submission import assemble, grade_tasks
from grader.report.json_results import submission_json
from grader.report.names import page_name
from grader.report.student_page import staff_page, student_page
from grader.report.summary import group_id, summarise
from grader.report.view import student_view
from grader.sandbox.sandbox import Sandbox


class Marker:
    def __init__(self, assignment: Assignment, stack: ExitStack) -> None:
        self._assignment = assignment
        self._stack = stack
        self._ran = False

    @cached_property
    def _sandbox(self) -> Sandbox:
        """Started on first use, as a regrade may never need it."""
        return self._stack.enter_context(Sandbox(self._assignment.python, self._assignment.run.confined))

    def mark(self, attempts: Sequence[Submission], inputs: str, last: LedgerRow | None) -> Done:
        """`inputs` is a stamp of all that goes into the pages."""
        self._ran = False
        graded = [(attempt, self._grade(attempt)) for attempt in attempts]
        return self._finish(graded, inputs, last)

    def fail(self, submission: Submission, cause: str, last: LedgerRow | None) -> Done:
        self._ran = True
        result = _failure(self._assignment.key, submission, f"The grader failed on this submission: {cause}")
        return self._finish([(submission, result)], "", last)

    def _grade(self, submission: Submission) -> SubmissionResult:
        tasks = self._assignment.cache.tasks(submission, partial(self._run, submission))
        return assemble(self._assignment.key.spec, submission, tasks)

    def _run(self, submission: Submission, key: Key) -> tuple[TaskResult, ...]:
        self._ran = True
        return grade_tasks(key, submission, self._sandbox)

    def _finish(
        self, graded: Sequence[tuple[Submission, SubmissionResult]], inputs: str, last: LedgerRow | None
    ) -> Done:
        assignment, spec = self._assignment, self._assignment.key.spec
        student = graded[0][0].id
        overrides, use = assignment.overrides.get(student, ()), assignment.files_to_use(student)
        result, groups = self._with_group_comments(final_result(spec, graded, overrides))
        result, seen = check_overrides(result, overrides, use, last)
        failed = any(has_grader_error(task) for _, attempt in graded for task in attempt.tasks)
        handed_in = [(attempt.digest, attempt.submitted_at, attempt.flagged_late) for attempt, _ in graded]
        row = LedgerRow(
            id=student,
            name=result.name,
            status=result.status.value,
            mark="" if result.mark is None else show_mark(result.mark, result.max_mark),
            stamp="" if failed else inputs,
            basis={"submission": stamp(handed_in), "override": override_stamp(overrides), **assignment.basis},
            scheme=assignment.scheme,
            pages=self._write_pages(result),
            contents=[content_stamp(attempt) for attempt, _ in graded],
            digest=result.digest,
            use=use,
            seen=seen,
            groups=groups,
            untimed=spec.deadline is not None and result.submitted_at is None and result.status is Status.GRADED,
        )
        line = Line.of(row, summarise(result), submission_json(result, assignment.run))
        return Done(line, self._ran, change_between(last, row))

    def _with_group_comments(self, result: SubmissionResult) -> tuple[SubmissionResult, list[str]]:
        if not self._assignment.group_comments:
            return result, []
        tasks, groups = [], []
        for task in result.tasks:
            group = group_id(task)
            comments = [each for each in self._assignment.group_comments if each.group == group]
            tasks.append(replace(task, comments=(*(each.comment for each in comments), *task.comments)))
            groups += [each.group for each in comments]
        return replace(result, tasks=tuple(tasks)), groups

    def _write_pages(self, result: SubmissionResult) -> dict[str, int]:
        run, name = self._assignment.run, page_name(result.id)
        pages = {
            f"students/{name}.html": student_page(run, student_view(result, release_hidden=run.hidden_released)),
            f"staff/{name}.html": staff_page(run, result),
        }
        checksums = {}
        for path, page in pages.items():
            data = page.encode("utf-8", "backslashreplace")
            checksums[path] = checksum(data)
            try:
                with open(f"{self._assignment.folder.staging}/{on_disk(path)}", "wb") as stream:
                    stream.write(data)
            except OSError as error:
                raise PageNotSaved(error.errno, error.strerror, str(self._assignment.folder.path)) from None
        return checksums


def _failure(key: Key, submission: Submission, message: str) -> SubmissionResult:
    tasks = []
    for each in key.tasks:
        cases = [it.case for it in each.cases]
        failed = tuple(CaseResult(case.id, case.hidden, case.weight, Verdict.GRADER_ERROR, message) for case in cases)
        task = each.task
        tasks.append(TaskResult(task.id, None, task.marks, cases=failed, title=task.title, manual=task.manual))
    most = sum((task.max_mark for task in tasks), Fraction(0))
    return total(
        SubmissionResult(submission.id, Status.GRADER_ERROR, None, most, tasks=tuple(tasks), name=submission.name)
    )
