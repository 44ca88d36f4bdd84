"""One student, from their attempts to their pages and their line of the ledger."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from zlib import crc32

from grader.batch.assignment import Assignment
from grader.batch.changes import change_between, check_overrides, groups_left
from grader.batch.class_results import Done
from grader.batch.store.basis import override_stamp
from grader.batch.store.cache import has_grader_error
from grader.batch.store.folder import PageNotSaved, on_disk
from grader.batch.store.hashes import content_stamp, stamp
from grader.batch.store.ledger import LedgerRow, Line
from grader.formats.rounding import show_mark
from grader.model.key import Key
from grader.model.overrides import Override
from grader.model.results import Status, SubmissionResult, TaskResult, Verdict
from grader.model.submission import Submission
from grader.pipeline.submission import GradedAttempt, grade_tasks, student_result, unmarked_tasks
from grader.report.dates import dated
from grader.report.groups import group_id
from grader.report.json_results import submission_json
from grader.report.names import page_name
from grader.report.student_page import staff_page, student_page
from grader.report.summary import summarise
from grader.report.view import student_view
from grader.sandbox.sandbox import Sandbox


class Marker:
    def __init__(self, assignment: Assignment, stack: ExitStack) -> None:
        self._assignment = assignment
        self._stack = stack
        self._ran = False
        self._tasks = {each.task.id: each.task for each in assignment.key.tasks}

    @cached_property
    def _sandbox(self) -> Sandbox:
        """The sandbox, started on first use, as a regrade may never need it."""
        run = self._assignment.run
        return self._stack.enter_context(Sandbox(self._assignment.python, run.confined, kind=run.sandbox))

    def mark(
        self, attempts: Sequence[Submission], overrides: Sequence[Override], inputs: str, last: LedgerRow | None
    ) -> Done:
        """Grade what is not cached, and write the student's pages. `inputs` is a stamp of all that goes into them."""
        self._ran = False
        return self._finish(self.graded(attempts), overrides, inputs, last)

    def graded(self, attempts: Sequence[Submission]) -> list[GradedAttempt]:
        return [(each, self._assignment.cache.tasks(each, partial(self._run, each))) for each in attempts]

    def result(self, graded: Sequence[GradedAttempt], overrides: Sequence[Override]) -> SubmissionResult:
        comments = self._group_comments if self._assignment.group_comments else None
        return student_result(self._assignment.key.spec, graded, overrides, group_comments=comments)

    def fail(self, submission: Submission, cause: str, last: LedgerRow | None) -> Done:
        self._ran = True
        overrides = self._assignment.overrides.get(submission.id, ())
        return self._finish(self.failed(submission, cause), overrides, "", last)

    def failed(self, submission: Submission, cause: str) -> list[GradedAttempt]:
        """What stands in for `graded` when the grader has failed on the student."""
        message = f"The grader failed on this submission: {cause}"
        return [(submission, unmarked_tasks(self._assignment.key, Verdict.GRADER_ERROR, message))]

    def _run(self, submission: Submission, key: Key) -> tuple[TaskResult, ...]:
        self._ran = True
        return grade_tasks(key, submission, self._sandbox)

    def _finish(
        self, graded: Sequence[GradedAttempt], overrides: Sequence[Override], inputs: str, last: LedgerRow | None
    ) -> Done:
        assignment, spec = self._assignment, self._assignment.key.spec
        student = graded[0][0].id
        use = assignment.files_to_use(student)
        comments = self._group_comments if assignment.group_comments else None
        result, seen = check_overrides(self.result(graded, overrides), overrides, use, last)
        failed = any(has_grader_error(task) for _, tasks in graded for task in tasks)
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
            groups=[each.group for task in result.tasks for each in comments(task)] if comments else [],
            untimed=spec.deadline is not None and result.submitted_at is None and result.status is Status.GRADED,
        )
        line = Line.of(row, summarise(result), submission_json(result, assignment.run))
        return Done(line, self._ran, change_between(last, row), left_groups=groups_left(last, row))

    def _group_comments(self, task: TaskResult) -> list[Override]:
        from grader.report.former_groups import former_group_id  # It brings in the rules, which are slow to import.

        ids = group_id(task), former_group_id(task, self._tasks[task.id])
        return [each for each in self._assignment.group_comments if each.group in ids]

    def _write_pages(self, result: SubmissionResult) -> dict[str, int]:
        run, name = self._assignment.run, page_name(result.id)
        pages = {
            f"students/{name}.html": student_page(run, student_view(result, release_hidden=run.hidden_released)),
            f"staff/{name}.html": staff_page(run, result),
        }
        checksums = {}
        for path, page in pages.items():
            data = dated(page, f"{self._assignment.folder.path}/{on_disk(path)}")
            checksums[path] = crc32(data)
            try:
                with open(f"{self._assignment.folder.staging}/{on_disk(path)}", "wb") as stream:
                    stream.write(data)
            except OSError as error:
                raise PageNotSaved(error.errno, error.strerror, str(self._assignment.folder.path)) from None
        return checksums
