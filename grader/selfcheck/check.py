"""One submission as its student may see it. `grader check`, the pytest plugin and CI all come through here."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from grader.key.key_file import read_key
from grader.marks.tasks import mark_task, total
from grader.model.errors import InputError
from grader.model.key import Key
from grader.model.results import CaseResult, Note, Run, Status, SubmissionResult, TaskResult
from grader.model.submission import Submission
from grader.pipeline.submission import grade_submission
from grader.report.terminal import task_remarks
from grader.report.view import StudentView, student_view
from grader.report.wording import failed
from grader.sandbox.sandbox import Sandbox
from grader.selfcheck.bundle_folder import KEY_FILE, is_bundle
from grader.version import __version__

Selection = set[tuple[str, str]]
"""Pairs of a task's id and a case's id."""


def open_key(path: Path, sandbox: Sandbox) -> Key:
    """From a bundle's folder, its key file or a spec."""
    if path.is_dir() and is_bundle(path):
        return read_key(path / KEY_FILE)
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


def self_check(key: Key, submission: Submission, sandbox: Sandbox, only: Selection | None = None) -> StudentView:
    result = grade_submission(key, submission, sandbox, hidden=False, only=only)
    if only is not None and not submission.review:
        result = _leaving_out(result, key, only)
    return student_view(with_reasons(result, submission))


def _leaving_out(result: SubmissionResult, key: Key, only: Selection) -> SubmissionResult:
    """Nothing is said of what was not asked for, not even that another task's unwritten function breaks a rule."""
    chosen = {task for task, _ in only}
    tasks = []
    for task_key, task in zip(key.tasks, result.tasks, strict=True):
        cases = tuple(case if (task.id, case.id) in only else replace(case, message="") for case in task.cases)
        tasks.append(replace(task, cases=cases) if task.id in chosen else mark_task(task_key.task, cases))
    return total(replace(result, tasks=tuple(tasks)))


def with_reasons(result: SubmissionResult, submission: Submission) -> SubmissionResult:
    """Why the files can't be marked is for the staff in a batch. Here it is the student who can mend it."""
    return replace(result, notes=(*result.notes, *(Note("review", reason) for reason in submission.review)))


def run_of(key: Key, sandbox: Sandbox) -> Run:
    spec = key.spec
    return Run(
        spec.name, spec.title, __version__, sandbox.python_version, sandbox.confined, spec.digest, key.reference_digest
    )


def falls_short(task: TaskResult) -> bool:
    """An adjustment may be of nothing, as when a broken rule forfeits marks that are all still unchecked."""
    return any(map(failed, task.cases)) or bool(task.adjustments)


def loses_marks(task: TaskResult) -> bool:
    """A task can fall short and lose nothing: a case may weigh 0, and a rule may cost 0."""
    return task.mark is not None and task.mark + task.unchecked_mark < task.max_mark


def is_unsettled(view: StudentView) -> bool:
    """Nothing could be marked, as when two files might each be the answer."""
    return view.status is Status.NEEDS_REVIEW and any(task.mark is None and not task.manual for task in view.tasks)


def exit_code(view: StudentView) -> int:
    """What was not checked is not lost: a hidden case, or a task that a person marks."""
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
