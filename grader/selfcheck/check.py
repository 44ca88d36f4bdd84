"""One submission as its student may see it. `grader check`, the pytest plugin and CI all come through here."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from grader.key.key_file import TooNew, read_key
from grader.model.errors import InputError
from grader.model.key import Key
from grader.model.results import CaseResult, Note, Status, SubmissionResult, TaskResult
from grader.model.submission import Submission
from grader.pipeline.scope import Selection
from grader.pipeline.submission import grade_submission
from grader.report.terminal import task_remarks
from grader.report.view import StudentView, student_view
from grader.report.wording import failed
from grader.sandbox.sandbox import Sandbox
from grader.selfcheck.bundle_folder import KEY_FILE, LAUNCHER, is_bundle


def open_key(path: Path, sandbox: Sandbox) -> Key:
    """Read the key from a bundle's folder or its key file, or build it from a spec."""
    if path.is_dir() and is_bundle(path):
        return bundle_key(path)
    if path.is_dir():
        raise InputError.at(path, f"this folder is not a bundle: it has no {KEY_FILE}. Name a bundle or a spec's file.")
    if not path.exists():
        raise InputError.at(path, "there is no such bundle or spec.")
    if path.name == Path(KEY_FILE).name:
        return read_key(path)
    # Only a spec needs YAML and the references, and a student should not wait for them to be imported.
    from grader.key.build import build_key
    from grader.spec.load import load_spec

    return build_key(load_spec(path), sandbox)


def bundle_key(folder: Path) -> Key:
    try:
        return read_key(folder / KEY_FILE)
    except TooNew:
        raise
    except InputError as error:
        [problem] = error.problems
        remedy = f"Or mend this one from that copy, and keep your work: python {LAUNCHER} --update ZIP_OR_FOLDER"
        raise InputError([replace(problem, message=f"{problem.message}\n{remedy}")]) from None


def self_check(
    key: Key, submission: Submission, sandbox: Sandbox, only: Selection | None = None, notes: Sequence[Note] = ()
) -> StudentView:
    """The result on the public cases, with any `notes` about the folder put first."""
    result = with_reasons(grade_submission(key, submission, sandbox, hidden=False, only=only), submission)
    return student_view(replace(result, notes=(*notes, *result.notes)))


def with_reasons(result: SubmissionResult, submission: Submission) -> SubmissionResult:
    """Tell the student why the files can't be marked. In a batch that is for the staff, but here they can mend it."""
    return replace(result, notes=(*result.notes, *(Note("review", reason) for reason in submission.review)))


def falls_short(task: TaskResult) -> bool:
    """Whether a case failed or the task has an adjustment, even one that takes off nothing."""
    return any(map(failed, task.cases)) or bool(task.adjustments)


def loses_marks(task: TaskResult) -> bool:
    """Whether full marks are out of reach. A task can fall short and lose none: a case may weigh 0, a rule cost 0."""
    return task.mark is not None and task.mark + task.unchecked_mark < task.max_mark


def is_unsettled(view: StudentView) -> bool:
    """Whether nothing could be marked, as when two files might each be the answer."""
    return view.status is Status.NEEDS_REVIEW and any(task.mark is None and not task.manual for task in view.tasks)


def exit_code(view: StudentView) -> int:
    """3 for the grader's fault, 1 if marks are lost, else 0. A hidden case or a manual task is not lost."""
    if view.status is Status.GRADER_ERROR:
        return 3
    lost = any(map(loses_marks, view.tasks)) or any(each.amount < 0 for each in view.adjustments)
    return 1 if lost or is_unsettled(view) else 0


def worth(task: TaskResult, case: CaseResult) -> Fraction:
    """The case's share of its task's marks."""
    weights = sum(each.weight for each in task.cases)
    return task.max_mark * case.weight / weights if weights else task.max_mark / len(task.cases)


def all_remarks(view: StudentView) -> str:
    """The notes and adjustments of the submission and of each task, as plain text."""
    texts = [task_remarks(view, view.sources), *(task_remarks(task, view.sources) for task in view.tasks)]
    return "\n".join(filter(None, texts))
