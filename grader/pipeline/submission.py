"""From a student's attempts to their result. The batch, self-check, pytest, CI and Gradescope all come through here.

`grade_tasks` runs one attempt's code, and `student_result` turns the graded attempts into the mark that stands. They
are apart so that a caller can cache what was run, or run it elsewhere. Each function below is a level further down:
the student, one attempt, its tasks, their cases.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from grader.formats.spec_notebooks import companions
from grader.marks.final import final_result
from grader.marks.overrides import with_group_comments
from grader.marks.tasks import mark_task, total
from grader.model.errors import GraderFault
from grader.model.explaining import only_explaining
from grader.model.files import Source
from grader.model.key import Key, TaskKey
from grader.model.overrides import Override
from grader.model.results import (
    Adjustment,
    AdjustmentKind,
    NoteKind,
    SandboxKind,
    Status,
    SubmissionResult,
    TaskResult,
    Verdict,
)
from grader.model.spec import Spec
from grader.model.submission import Submission
from grader.pipeline.case_run import CaseRun
from grader.pipeline.hints import without_unrelated_hints
from grader.pipeline.investigation import investigated
from grader.pipeline.missing_packages import missing_package_message
from grader.pipeline.other_tasks import with_other_tasks
from grader.pipeline.prepared import PreparedTask, prepare_task
from grader.pipeline.scope import EVERYTHING, Scope, Selection
from grader.pipeline.student_file import shadowing_notes, student_files
from grader.pipeline.style import style_result, unmarked_style
from grader.pipeline.task_run import TaskRun
from grader.pipeline.wasm_limits import held_for_lacks, with_doubt_of_order
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.session import Session

GradedAttempt = tuple[Submission, Sequence[TaskResult]]

_ABOUT_A_FILE = (NoteKind.TOP_LEVEL, NoteKind.SYNTAX_ERROR, NoteKind.REPLACED_FILE)


def student_result(
    spec: Spec,
    attempts: Sequence[GradedAttempt],
    overrides: Sequence[Override] = (),
    *,
    group_comments: Callable[[TaskResult], Sequence[Override]] | None = None,
    this_attempt: int | None = None,
) -> SubmissionResult:
    """A student's final result: the attempt that counts, with its penalties and the staff's marks and comments.

    `attempts` are oldest first. `group_comments` gives what the staff say to all who got a task wrong in that way.
    A platform that marks each attempt as it arrives gives only that one, and its number as `this_attempt`.
    """
    results = [(submission, _attempt_result(spec, submission, tasks)) for submission, tasks in attempts]
    result = final_result(spec, results, overrides, this_attempt)
    return with_group_comments(result, group_comments) if group_comments else result


def grade_submission(
    key: Key,
    submission: Submission,
    sandbox: Sandbox,
    *,
    hidden: bool = True,
    only: Selection | None = None,
    explain: bool = True,
) -> SubmissionResult:
    """What one attempt earns before penalties and overrides, as the staff see it. The options are `grade_tasks`'s."""
    tasks = grade_tasks(key, submission, sandbox, hidden=hidden, only=only, explain=explain)
    return _attempt_result(key.spec, submission, tasks)


def grade_source(key: Key, source: Source, sandbox: Sandbox, only: Selection | None = None) -> tuple[TaskResult, ...]:
    """What code of the staff's own, such as a reference, earns when it is handed in for all of the key's tasks."""
    chosen = {each.task.file: source.name for each in key.tasks}
    modules, files = companions(source)
    submission = Submission("staff", sources=(source, *modules), chosen=tuple(chosen.items()), files=files)
    return grade_submission(key, submission, sandbox, only=only, explain=False).tasks


def _attempt_result(spec: Spec, submission: Submission, tasks: Sequence[TaskResult]) -> SubmissionResult:
    """Add up one attempt's tasks. A note about a whole file comes with each task that uses it, and is given once."""
    tasks = [without_unrelated_hints(task, submission.sources) for task in tasks]
    tasks = with_other_tasks(spec, submission, tasks)
    about_files = dict.fromkeys(note for task in tasks for note in task.notes if note.kind in _ABOUT_A_FILE)
    if about_files:
        tasks = [replace(task, notes=tuple(note for note in task.notes if note not in about_files)) for task in tasks]
    cost = spec.syntax_error_cost
    broken = [note.location for note in about_files if note.kind == NoteKind.SYNTAX_ERROR and cost]
    costs = (Adjustment(AdjustmentKind.SYNTAX_ERROR, -cost, "A syntax error.", at) for at in broken[:1])
    result = SubmissionResult(
        id=submission.id,
        status=Status.GRADED,
        mark=None,
        max_mark=Fraction(0),
        adjustments=tuple(costs),
        tasks=tuple(tasks),
        name=submission.name,
        sources=(*submission.sources, *submission.by_hand),
        notes=(*submission.notes, *shadowing_notes(submission), *about_files),
        review=(*submission.review, *(reason for task in tasks for reason in task.review)),
        submitted_at=submission.submitted_at,
        digest=submission.digest,
    )
    return total(result)


def grade_tasks(
    key: Key,
    submission: Submission,
    sandbox: Sandbox,
    *,
    hidden: bool = True,
    only: Selection | None = None,
    explain: bool = True,
) -> tuple[TaskResult, ...]:
    """Run one attempt's code, and give each task's result. That depends only on the files and the task.

    Without `hidden`, hidden cases are not run; with `only`, nor is any case that it leaves out.
    Without `explain`, there are verdicts but no shrinking, diagnoses, steps or search for an edit.
    """
    if submission.review:
        return unmarked_tasks(key, Verdict.NOT_RUN, "A person must look at this first.")
    scope = Scope(hidden, only, explain)
    try:
        sandbox.lack, sandbox.import_failed = "", False
        tasks, runs, public = _run_tasks(key, submission, sandbox, scope)
        # Where the machine was short of something, any failure may be the machine's.
        verdicts = {case.verdict for task in tasks for case in task.cases} if sandbox.lack else set()
        if verdicts - {Verdict.PASSED, Verdict.NOT_RUN}:
            raise GraderFault(sandbox.lack)
        tasks = _held(tasks, runs, scope, hidden=False)
        tasks = tuple(_unless_lacking(*each, sandbox, scope) for each in zip(key.tasks, tasks, strict=True))
    except GraderFault as fault:
        return unmarked_tasks(key, Verdict.GRADER_ERROR, f"The grader failed: {fault}.", scope)
    if explain:
        tasks = investigated(key.spec, tasks, [run for run in runs if not run.prepared.is_suite], public)
    if sandbox.kind is SandboxKind.NATIVE:
        return tasks
    # This comes last, so that what a hidden case lacked changes nothing that is shown of the public ones.
    pairs = zip(_held(tasks, runs, scope, hidden=True), key.tasks, strict=True)
    return tuple(with_doubt_of_order(*each, submission.sources, marking=scope.hidden) for each in pairs)


def _held(
    tasks: Sequence[TaskResult], runs: Sequence[TaskRun], scope: Scope, *, hidden: bool
) -> tuple[TaskResult, ...]:
    lacks = {run.task.id: run.lacks for run in runs if run.lacks}
    return tuple(
        held_for_lacks(task, lacks[task.id], hidden=hidden, marking=scope.hidden) if task.id in lacks else task
        for task in tasks
    )


def _unless_lacking(key: TaskKey, result: TaskResult, sandbox: Sandbox, scope: Scope) -> TaskResult:
    """The result, or no mark if a missing package may be why the task failed."""
    message = missing_package_message(key.task, result, sandbox, hidden=scope.hidden)
    if not message:
        return result
    unmarked = _unmarked(prepare_task(key), Verdict.GRADER_ERROR, message, scope)
    cases = (
        it if it.verdict is Verdict.NOT_RUN else other for it, other in zip(result.cases, unmarked.cases, strict=True)
    )
    return replace(unmarked, cases=tuple(cases), lacks_package=True)


def unmarked_tasks(key: Key, verdict: Verdict, message: str, scope: Scope = EVERYTHING) -> tuple[TaskResult, ...]:
    """Every task with no mark, and with one verdict for all its cases."""
    return tuple(_unmarked(prepare_task(each), verdict, message, scope) for each in key.tasks)


def _unmarked(prepared: PreparedTask, verdict: Verdict, message: str, scope: Scope) -> TaskResult:
    cases = [each.result(verdict, message if scope.asks_for(each) else "") for each in prepared.cases]
    task = prepared.task
    return replace(unmarked_style(task, verdict, message) if task.lint else mark_task(task, cases), mark=None)


def _run_tasks(
    key: Key, submission: Submission, sandbox: Sandbox, scope: Scope
) -> tuple[tuple[TaskResult, ...], Sequence[TaskRun], Session]:
    """Each task's result, the runs behind them, and a session that knows nothing of what a hidden case did."""
    tasks, files = [prepare_task(each) for each in key.tasks], student_files(key, submission)
    runs = {each: TaskRun(each, file, scope) for each in tasks if each.cases and (file := files.get(each.task.file))}
    # A task that is made of pytest tests runs apart, when it is asked for its result.
    stepped = [run for run in runs.values() if not run.prepared.is_suite]
    public = _run_cases(stepped, sandbox, scope)

    def result(each: PreparedTask) -> TaskResult:
        if each.task.lint:
            return style_result(key.spec, each.task, submission, scope)
        return runs[each].result(sandbox) if each in runs else _unanswered(each, scope)

    return tuple(map(result, tasks)), list(runs.values()), public


def _unanswered(prepared: PreparedTask, scope: Scope) -> TaskResult:
    """The result of a task that no file answers, or that has no cases to run."""
    message = f"There is no file {prepared.task.file} in what you handed in."
    missing = {each: each.result(Verdict.MISSING, message) for each in filter(scope.runs, prepared.cases)}
    return mark_task(prepared.task, [missing.get(each) or scope.not_run(each) for each in prepared.cases])


def _run_cases(tasks: Sequence[TaskRun], sandbox: Sandbox, scope: Scope) -> Session:
    """Decide every case, public ones first. A child that has seen a hidden input runs nothing public again.

    Returns the session for public cases, with its child ended.
    """
    with sandbox.session() as session, sandbox.session() as checkers:
        _run_in_batches(tasks, session, checkers, sandbox, hidden=False)
        # Made now, it knows nothing that a hidden case did. Shrinking runs in it too, and so can't change a mark.
        with session.sibling() as public:
            _run_in_batches(tasks, session, checkers, sandbox, hidden=True)
            for task in tasks:
                task.look_for_variation(public=public, hidden=session)
                task.note_close_calls(session)
            session.close()
            for task in tasks if scope.explain else ():
                with only_explaining():
                    task.shrink_failures(public, checkers, sandbox)
    return public


def _run_in_batches(
    tasks: Sequence[TaskRun], session: Session, checkers: Session, sandbox: Sandbox, *, hidden: bool
) -> None:
    """Decide the public cases or the hidden ones. Each file's go to the child at once, which is far quicker.

    The public batch starts by loading the file to see what its top level does, unless it only runs as a program.
    """
    loaders = {} if hidden else {id(task.file.mended): task for task in tasks if task.prepared.imports_file}
    batches: dict[int, list[CaseRun]] = {program: [] for program in loaders}
    for run in (run for task in tasks for run in task.runs if run.case.hidden is hidden):
        batches.setdefault(id(run.program), []).append(run)
    for program, batch in batches.items():
        sandbox.take_unmet()
        steps = [step for run in batch for step in run.prepared.first_steps]
        if loader := loaders.get(program):
            seen = iter(session.observe_ahead(loader.file.mended, [loader.prepared.load, *steps]))
            loader.file.note_loading(loader.task, next(seen).outcome)
        else:
            seen = iter(session.observe_ahead(batch[0].program, steps))
        unmet = sandbox.take_unmet()
        # A case's further runs come after the whole batch, but a later case's timeout must not shorten them.
        for run in batch:
            first = list(islice(seen, len(run.prepared.first_steps)))
            if first:
                session.note_overrun(run.prepared.first_steps[0], first[0])
            run.decide(first, session, checkers)
            if unmet or sandbox.unmet:
                at_first = (unmet[step] for step in run.prepared.first_steps if step in unmet)
                run.lacks = next((each.lacks for each in (*at_first, *sandbox.take_unmet().values())), None)
