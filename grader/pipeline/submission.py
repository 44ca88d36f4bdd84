"""One submission, from its files to its result. Batch grading, self-check, pytest and CI all come through here."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from grader.judge.endings import ending_message, error_location, place_name
from grader.marks.tasks import mark_task, total
from grader.model.errors import GraderFault
from grader.model.files import Location
from grader.model.key import Key
from grader.model.observation import Outcome
from grader.model.results import Adjustment, Note, Status, SubmissionResult, TaskResult, Verdict
from grader.model.spec import CaseKind, Spec
from grader.model.submission import Submission
from grader.pipeline.broken_blocks import Broken, salvage
from grader.pipeline.close_calls import with_close_calls
from grader.pipeline.failures import Shrinker
from grader.pipeline.grading import TaskGrading, not_run, with_rules
from grader.pipeline.prepared import PreparedCase, PreparedTask, prepared
from grader.pipeline.programs import program_for, replacement_notes, shadowing_notes
from grader.pipeline.top_level import loading_note
from grader.pipeline.trials import Trial, Trials
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.session import Session
from grader.sandbox.steps import Program

_ABOUT_A_FILE = ("top_level", "syntax_error", "replaced_file")


def grade_submission(
    key: Key,
    submission: Submission,
    sandbox: Sandbox,
    *,
    hidden: bool = True,
    only: Collection[tuple[str, str]] | None = None,
    explain: bool = True,
) -> SubmissionResult:
    """The staff's view of it, hidden cases and all.

    Without `hidden`, hidden cases are not run; with `only`, nor is any (task id, case id) that it leaves out.
    Without `explain`, there are verdicts but no shrinking and no diagnoses.
    """
    tasks = grade_tasks(key, submission, sandbox, hidden=hidden, only=only, explain=explain)
    return assemble(key.spec, submission, tasks)


def grade_tasks(
    key: Key,
    submission: Submission,
    sandbox: Sandbox,
    *,
    hidden: bool = True,
    only: Collection[tuple[str, str]] | None = None,
    explain: bool = True,
) -> tuple[TaskResult, ...]:
    """All that needs the sandbox. It depends only on the submission's files and the task, so it can be cached."""
    grading = _Grading(key, submission, hidden, only)
    if submission.review:
        return grading.undecided(Verdict.NOT_RUN, "A person must look at this first.")
    try:
        sandbox.lack = ""
        tasks = grading.run(sandbox, explain)
        verdicts = {case.verdict for task in tasks for case in task.cases} if sandbox.lack else set()
        if verdicts - {Verdict.PASSED, Verdict.NOT_RUN}:
            raise GraderFault(sandbox.lack)
        return tasks
    except GraderFault as fault:
        return grading.undecided(Verdict.GRADER_ERROR, f"The grader failed: {fault}.")


def assemble(spec: Spec, submission: Submission, tasks: Sequence[TaskResult]) -> SubmissionResult:
    """A note about a whole file comes with each task that uses the file, and is given once."""
    about_files = dict.fromkeys(note for task in tasks for note in task.notes if note.kind in _ABOUT_A_FILE)
    if about_files:
        tasks = [replace(task, notes=tuple(note for note in task.notes if note not in about_files)) for task in tasks]
    broken = [note for note in about_files if note.kind == "syntax_error" and spec.syntax_error_cost]
    costs = (Adjustment(note.kind, -spec.syntax_error_cost, "A syntax error.", note.location) for note in broken[:1])
    result = SubmissionResult(
        id=submission.id,
        status=Status.GRADED,
        mark=None,
        max_mark=Fraction(0),
        adjustments=tuple(costs),
        tasks=tuple(tasks),
        name=submission.name,
        sources=submission.sources,
        notes=(*submission.notes, *shadowing_notes(submission), *about_files),
        review=(*submission.review, *(reason for task in tasks for reason in task.review)),
        submitted_at=submission.submitted_at,
        digest=submission.digest,
    )
    return total(result)


class _Grading:
    def __init__(
        self, key: Key, submission: Submission, hidden: bool, only: Collection[tuple[str, str]] | None
    ) -> None:
        self._spec, self._submission, self._hidden, self._only = key.spec, submission, hidden, only
        self._tasks = [prepared(task_key) for task_key in key.tasks]
        self._programs: dict[str, tuple[Program, Program, list[Broken]] | None] = {}
        self._notes: defaultdict[str, list[Note]] = defaultdict(list)

    def undecided(self, verdict: Verdict, message: str) -> tuple[TaskResult, ...]:
        results = (mark_task(each.task, [case.result(verdict, message) for case in each.cases]) for each in self._tasks)
        return tuple(replace(result, mark=None) for result in results)

    def run(self, sandbox: Sandbox, explain: bool) -> tuple[TaskResult, ...]:
        gradings = {}
        for task in self._tasks:
            if (
                task.cases
                and task.cases[0].case.kind is not CaseKind.TEST
                and (programs := self._program(task.task.file))
            ):
                gradings[task.task.id] = TaskGrading(task, *programs)
        with sandbox.session() as session, sandbox.session() as checkers:
            self._run_cases(list(gradings.values()), session, checkers, hidden=False)
            # Made now, it knows nothing that a hidden case did.
            with session.sibling() as rerun:
                # A child that has seen a hidden input runs nothing public again.
                if self._hidden:
                    self._run_cases(list(gradings.values()), session, checkers, hidden=True)
                for grading in gradings.values():
                    grading.look_further(public=rerun, hidden=session)
                session.close()
                for grading in gradings.values() if explain else ():
                    grading.improve(Shrinker(rerun, checkers, sandbox))
        return tuple(
            self._result(gradings[task.task.id], explain, session)
            if task.task.id in gradings
            else self._without_trials(task, sandbox)
            for task in self._tasks
        )

    def _result(self, grading: TaskGrading, explain: bool, session: Session) -> TaskResult:
        task = grading.task
        notes = [*self._notes[task.file], *replacement_notes(task, grading.mended)]
        result = grading.result(explain, whole=self._only is None, notes=notes)
        shares = [
            share for step, share in session.close_calls if step.group == task.id or step is grading.prepared.load
        ]
        return with_close_calls(result, shares)

    def _program(self, file: str) -> tuple[Program, Program, list[Broken]] | None:
        """As handed in, without its broken blocks if the spec allows that, and those blocks."""
        if file not in self._programs:
            self._programs[file] = None
            if program := program_for(self._submission, file):
                main, broken = salvage(program.main) if self._spec.syntax_errors == "partial" else (program.main, [])
                self._programs[file] = (program, replace(program, main=main) if broken else program, broken)
                if broken:
                    location = Location(main.name, broken[0].line)
                    where = place_name(location, [main])
                    message = f"There is a syntax error on {where}. The grader left that part out and marked the rest."
                    self._notes[file].append(Note("syntax_error", message, location))
        return self._programs[file]

    def _wanted(self, task: PreparedTask, case: PreparedCase) -> bool:
        asked = self._only is None or (task.task.id, case.case.id) in self._only
        return asked and case.can_run and (self._hidden or not case.case.hidden)

    def _run_cases(self, gradings: Sequence[TaskGrading], session: Session, checkers: Session, hidden: bool) -> None:
        """Each file's cases go to the child in one batch, which is far quicker than one at a time."""
        trials = [
            grading.add_trial(case)
            for grading in gradings
            for case in grading.prepared.cases
            if case.case.hidden is hidden and self._wanted(grading.prepared, case)
        ]
        deciding = Trials(session, checkers)
        unloaded = {} if hidden else self._to_load(gradings)
        batches: dict[int, list[Trial]] = {program: [] for program in unloaded}
        for trial in trials:
            batches.setdefault(id(trial.program), []).append(trial)
        for identity, batch in batches.items():
            loader = unloaded.get(identity)
            steps = [step for trial in batch for step in trial.case.first_steps]
            if loader:
                seen = iter(session.observe_ahead(loader.mended, [loader.prepared.load, *steps]))
                loaded = next(seen).outcome
                self._note_loading(loader, loaded)
                for grading in (each for each in gradings if each.mended is loader.mended):
                    grading.loaded = loaded
            else:
                seen = iter(session.observe_ahead(batch[0].program, steps))
            # A case's further runs come after the whole batch, but a later case's timeout must not shorten them.
            for trial in batch:
                first = list(islice(seen, len(trial.case.first_steps)))
                if first:
                    session.note_overrun(trial.case.first_steps[0], first[0])
                deciding.decide(trial, first)

    def _to_load(self, gradings: Sequence[TaskGrading]) -> dict[int, TaskGrading]:
        """Each file is loaded once to see what its top level does, unless it is only ever run as a program."""
        imported = (each for each in gradings if any(case.kind is not CaseKind.PROGRAM for case in each.task.cases))
        return {id(grading.mended): grading for grading in imported}

    def _note_loading(self, grading: TaskGrading, loaded: Outcome) -> None:
        """A program is meant to do things at its top level."""
        siblings = (task for task in self._spec.tasks if task.file == grading.task.file)
        if any(case.kind is CaseKind.PROGRAM for task in siblings for case in task.cases):
            return
        program, notes = grading.mended, self._notes[grading.task.file]
        if loaded.error and all(case.hidden for case in grading.task.cases):
            message = ending_message(loaded, grading.task.limits, [program.main])
            notes.append(Note("top_level", message, error_location(loaded)))
        if note := loading_note(loaded, (program.main, *program.modules)):
            notes.append(note)

    def _without_trials(self, task: PreparedTask, sandbox: Sandbox) -> TaskResult:
        """A task that is made of tests, or that nothing answers."""
        programs = self._program(task.task.file) if task.cases else None
        if programs is None:
            return self._unanswered(task)
        from grader.pipeline.suites import run_suite

        program = programs[1]
        wanted = [case for case in task.cases if self._wanted(task, case)]
        notes = (*self._notes[task.task.file], *replacement_notes(task.task, program))
        result = run_suite(task, wanted, program, sandbox, whole=self._only is None)
        result = replace(result, file=program.main.name, less_protected=True, notes=(*notes, *result.notes))
        return with_rules(result, task.task, program)

    def _unanswered(self, task: PreparedTask) -> TaskResult:
        message = f"There is no file {task.task.file} in what you handed in."
        cases = [
            case.result(Verdict.MISSING, message) if self._wanted(task, case) else not_run(case) for case in task.cases
        ]
        return mark_task(task.task, cases)
