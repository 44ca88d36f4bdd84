"""One task on one submission: the runs of its cases, the reading that suits them best, and its result."""

from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial

from grader.formats.syntax_trees import parse
from grader.judge.stubs import is_stub
from grader.marks.tasks import deduct, earned, mark_task, with_close_calls
from grader.model.observation import Ending, Lack
from grader.model.results import AdjustmentKind, CaseResult, Note, TaskResult, Verdict
from grader.model.spec import CaseKind, Rules
from grader.pipeline.case_run import CaseRun
from grader.pipeline.constant_answer import passes_by_chance
from grader.pipeline.failures import FailedRun, Failure, clearest_failure, failed_case, first_failure
from grader.pipeline.prepared import PreparedTask
from grader.pipeline.scope import Scope
from grader.pipeline.student_file import StudentFile, replacement_notes
from grader.pipeline.top_level import with_cause
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.session import Session
from grader.sandbox.stops import CloseCall

_NO_RULES = Rules()


class TaskRun:
    """The caller decides each of `runs`, and then calls the public methods in the order in which they stand."""

    def __init__(self, prepared: PreparedTask, file: StudentFile, scope: Scope) -> None:
        self.prepared, self.task, self.file, self._scope = prepared, prepared.task, file, scope
        wanted = sorted(filter(scope.runs, prepared.cases), key=lambda each: each.case.hidden)
        self.runs = [CaseRun(each, file.program_for(each.case)) for each in wanted]
        self._shrunk: dict[CaseRun, Failure] = {}
        self._unshrunk: dict[CaseRun, Failure] = {}
        self._close_calls: list[CloseCall] = []
        self.lacks: dict[str, Lack] = {}
        """By case id, what was needed that the sandbox can't provide. `result` fills it in."""

    def look_for_variation(self, public: Session, hidden: Session) -> None:
        """Run all the inputs of a failed generated case, where its first failure makes the code look constant."""
        for run in (run for run in self.runs if run.prepared.key.inputs and run.decisions[self._reading].got):
            if passes_by_chance(self.runs, self._reading) and not self._is_stub():
                session = hidden if run.case.hidden else public
                run.seen = session.observe(run.program, run.prepared.steps, give_up=True)

    def note_close_calls(self, session: Session) -> None:
        load = self.prepared.load
        self._close_calls = [
            each for each in session.close_calls if each.step.group == self.task.id or each.step is load
        ]

    def shrink_failures(self, session: Session, checkers: Session, sandbox: Sandbox) -> None:
        """Show each public generated failure on a smaller input, unless a written case already shows the fault.

        The one whose steps are shown always gets its smallest.
        """
        failed = self._failed(hidden=False)
        all_generated = all(run.prepared.key.inputs for run in failed)
        for run in (run for run in failed if run.prepared.key.inputs):
            clearest = partial(clearest_failure, run, self._reading, session, checkers, sandbox)
            self._shrunk[run] = clearest(smaller=all_generated)
            if not all_generated and run is failed[0] and self.task.show_steps:
                self._unshrunk[run], self._shrunk[run] = self._shrunk[run], clearest(smaller=True)

    def result(self, sandbox: Sandbox) -> TaskResult:
        """The task's mark and feedback. One that was not asked for is not held to its rules."""
        scope, cases, name = self._scope, self.prepared.cases, self.file.whole.main.name
        notes = (*self.file.notes, *replacement_notes(self.task, self.file.mended))
        if not any(map(scope.asks_for, cases)):
            return replace(mark_task(self.task, [scope.not_run(each) for each in cases]), notes=notes)
        if self.prepared.is_suite:
            from grader.pipeline.suites import run_suite

            result = run_suite(self.prepared, self.file.mended, sandbox, scope, self.lacks)
            return self._with_rules(replace(result, file=name, less_protected=True, notes=(*notes, *result.notes)))
        loading = self.file.loaded.lacks if self.file.loaded else None
        for run in self.runs:
            if lack := run.lacks or (None if run.case.kind is CaseKind.PROGRAM else loading):
                self.lacks[run.case.id] = lack
        ran = {run.prepared: self._case_result(run) for run in self.runs}
        results = [ran.get(each) or scope.not_run(each) for each in cases]
        result = self.prepared.marked(results, name, (*notes, *self._notes_on_passes()))
        if scope.only is None and result.mark and passes_by_chance(self.runs, self._reading):
            result = self._without_chance_marks(result)
        return with_close_calls(
            self._with_rules(result),
            [each.share for each in self._close_calls],
            loading=all(each.loading for each in self._close_calls),
        )

    def first_failed(self, *, hidden: bool) -> FailedRun | None:
        """The first public case that failed, or the first hidden one, as the student is shown it."""
        run = next(iter(self._failed(hidden=hidden)), None)
        return FailedRun(run, self._reading, self._failure(run)) if run else None

    def _failed(self, *, hidden: bool) -> list[CaseRun]:
        return [run for run in self._all_failed if run.case.hidden is hidden]

    @cached_property
    def _all_failed(self) -> list[CaseRun]:
        reading = self._reading
        return [run for run in self.runs if run.decisions[reading].got]

    def _failure(self, run: CaseRun) -> Failure:
        return self._blame_syntax(run, self._shrunk.get(run) or first_failure(run, self._reading))

    @cached_property
    def _reading(self) -> int:
        """The reading that gives most; then the one that passes most public cases; then the first."""
        readings = range(len(self.prepared.key.readings))
        return max(readings, key=self._score) if len(readings) > 1 else 0

    def _score(self, reading: int) -> tuple[Fraction, int]:
        cases = [run.prepared.result(run.decisions[reading].judgement.verdict) for run in self.runs]
        return earned(self.task, cases)[0], sum(case.verdict is Verdict.PASSED and not case.hidden for case in cases)

    def _case_result(self, run: CaseRun) -> CaseResult:
        prepared, decision = run.prepared, run.decisions[self._reading]
        if decision.fault:
            return prepared.result(Verdict.GRADER_ERROR, f"The grader could not mark this, as {decision.fault}")
        if decision.judgement.passed:
            return prepared.passed(decision.judgement)
        result = self._failed_result(run, self._failure(run))
        if unshrunk := self._unshrunk.get(run):
            return replace(result, unshrunk=self._failed_result(run, self._blame_syntax(run, unshrunk)))
        return result

    def _failed_result(self, run: CaseRun, failure: Failure) -> CaseResult:
        prepared, whole, mended = run.prepared, self.file.whole, self.file.mended
        result = failed_case(prepared, self._reading, failure, (whole.main, *whole.modules), self._scope.explain)
        loaded = None if run.case.kind is CaseKind.PROGRAM else self.file.loaded
        if loaded is None or not loaded.abandoned:
            return result
        part = failure.part(prepared, self._reading)
        return with_cause(result, part.code, part.outcome, loaded, (mended.main, *mended.modules))

    def _blame_syntax(self, run: CaseRun, failure: Failure) -> Failure:
        """Fail with a block's syntax error, where a name is absent only because that block was blanked."""
        outcome = failure.part(run.prepared, self._reading).outcome if self.file.broken else failure.got.outcome
        name = outcome.detail if outcome.ending is Ending.MISSING else outcome.error.name if outcome.error else ""
        for block in self.file.broken:
            if name in block.names:
                judgement = run.prepared.judge(self._reading, failure.reference, block.error)
                return replace(failure, judgement=judgement, got=block.error)
        return failure

    def _notes_on_passes(self) -> tuple[Note, ...]:
        """One note of each kind, from public cases that passed: a failed one has its own message."""
        notes: dict[str, Note] = {}
        for run in self.runs:
            judgement = run.decisions[self._reading].judgement
            if judgement.notes and judgement.passed and not run.case.hidden:
                notes = {note.kind: note for note in judgement.notes} | notes
        return tuple(notes.values())

    def _without_chance_marks(self, result: TaskResult) -> TaskResult:
        who = f"`{self.task.function}`" if self.task.function else "Your code"
        message = f"{who} does the same thing in every case, so the cases that it passes by chance earn no marks."
        deducted = deduct(result, [Note(AdjustmentKind.CONSTANT, message)])
        still_open = (result.mark or 0) + result.unchecked_mark
        if result.unchecked_mark and still_open < result.max_mark and not self._is_stub():
            # It may do something else in the cases that were not run, and then it keeps these marks.
            return replace(deducted, unchecked_mark=still_open)
        return deducted

    def _is_stub(self) -> bool:
        return is_stub(self.file.mended.main.text, self.task.function)

    def _with_rules(self, result: TaskResult) -> TaskResult:
        task, main = self.task, self.file.mended.main
        if task.rules == _NO_RULES:
            return result
        from grader.judge.rules import check_rules

        if result.mark and parse(main.text) is None:
            message = f"The grader's Python can't read {main.name}, so a person must check the rules of {task.id}."
            return replace(result, mark=None, notes=(*result.notes, Note("unread", message)), review=(message,))
        return deduct(result, check_rules(task, main, (main, *self.file.mended.modules)), task.rules.cost)
