"""One task of one submission: its trials, the reading that suits it best, and its result."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from grader.formats.syntax_trees import parse
from grader.judge.stubs import is_stub
from grader.marks.tasks import deduct, earned
from grader.model.files import Source
from grader.model.observation import Ending, Outcome
from grader.model.results import CaseResult, Note, TaskResult, Verdict
from grader.model.spec import CaseKind, Rules, Task
from grader.pipeline.broken_blocks import Broken
from grader.pipeline.constant_answer import by_chance
from grader.pipeline.failures import Failure, Shrinker, failed_case, first_failure
from grader.pipeline.prepared import PreparedCase, PreparedTask
from grader.pipeline.top_level import with_cause
from grader.pipeline.trials import Trial
from grader.sandbox.session import Session
from grader.sandbox.steps import Program

_NO_RULES = Rules()


class TaskGrading:
    def __init__(self, prepared: PreparedTask, program: Program, mended: Program, broken: Sequence[Broken]) -> None:
        """`mended` is the program without its `broken` blocks."""
        self.prepared, self.task, self.mended = prepared, prepared.task, mended
        self._program, self._broken = program, broken
        self._sources: tuple[Source, ...] = (program.main, *program.modules)
        self.trials: dict[str, Trial] = {}
        self.loaded: Outcome | None = None
        """How its file loaded."""
        self._improved: dict[tuple[str, int], Failure] = {}

    def add_trial(self, case: PreparedCase) -> Trial:
        """A whole program has to compile as it stands."""
        trial = Trial(case, self._program if case.case.kind is CaseKind.PROGRAM else self.mended)
        self.trials[case.case.id] = trial
        return trial

    def _best_reading(self) -> int:
        """The one that gives most; then the one that passes most public cases; then the first."""
        readings = range(len(self.prepared.key.readings))
        return max(readings, key=self._score) if len(readings) > 1 else 0

    def _score(self, reading: int) -> tuple[Fraction, int]:
        cases = [trial.case.result(trial.decisions[reading].judgement.verdict) for trial in self.trials.values()]
        return earned(self.task, cases)[0], sum(case.verdict is Verdict.PASSED and not case.hidden for case in cases)

    def look_further(self, public: Session, hidden: Session) -> None:
        """A generated case stops at its first failure, which is too soon to say that the code never varies."""
        generated = [trial for trial in self.trials.values() if trial.case.key.inputs]
        reading = self._best_reading() if generated else 0
        for trial in (trial for trial in generated if trial.decisions[reading].got):
            if by_chance(list(self.trials.values()), reading) and not self._is_stub():
                session = hidden if trial.case.case.hidden else public
                trial.seen = session.observe(trial.program, trial.case.steps, give_up=True)

    def improve(self, shrinker: Shrinker) -> None:
        """Show each public generated failure on a smaller input, unless a written case already shows the fault."""
        reading = self._best_reading()
        failed = [
            trial for trial in self.trials.values() if trial.decisions[reading].got and not trial.case.case.hidden
        ]
        shown = any(trial.case.key.inputs is None for trial in failed)
        for trial in (trial for trial in failed if trial.case.key.inputs):
            failure = first_failure(trial.case, reading, trial.decisions[reading])
            self._improved[trial.case.case.id, reading] = shrinker.improve(trial, reading, failure, smaller=not shown)

    def result(self, explain: bool, whole: bool, notes: Sequence[Note]) -> TaskResult:
        """`whole` is false if only some cases were asked for."""
        reading = self._best_reading()
        cases = [self._case_result(case, reading, explain) for case in self.prepared.cases]
        result = self.prepared.marked(cases, self._program.main.name, (*notes, *self._notes(reading)))
        if whole and result.mark and by_chance(list(self.trials.values()), reading):
            result = self._without_chance_marks(result)
        return with_rules(result, self.task, self.mended)

    def _without_chance_marks(self, result: TaskResult) -> TaskResult:
        who = f"`{self.task.function}`" if self.task.function else "Your code"
        message = f"{who} does the same thing in every case, so the cases that it passes by chance earn no marks."
        deducted = deduct(result, [Note("constant", message)])
        still_open = (result.mark or 0) + result.unchecked_mark
        if result.unchecked_mark and still_open < result.max_mark and not self._is_stub():
            # It may do something else in the cases that were not run, and then it keeps these marks.
            return replace(deducted, unchecked_mark=still_open)
        return deducted

    def _is_stub(self) -> bool:
        return is_stub(self.mended.main.text, self.task.function)

    def _case_result(self, case: PreparedCase, reading: int, explain: bool) -> CaseResult:
        trial = self.trials.get(case.case.id)
        if trial is None:
            return not_run(case)
        decision = trial.decisions[reading]
        if decision.fault:
            return case.result(Verdict.GRADER_ERROR, f"The grader could not mark this, as {decision.fault}")
        if decision.judgement.passed:
            return case.passed(decision.judgement)
        failure = self._improved.get((case.case.id, reading)) or first_failure(case, reading, decision)
        failure = self._blame_syntax(case, reading, failure)
        result = failed_case(case, reading, failure, self._sources, explain)
        loaded = None if case.case.kind is CaseKind.PROGRAM else self.loaded
        return with_cause(result, failure.got.outcome, loaded, (self.mended.main, *self.mended.modules))

    def _blame_syntax(self, case: PreparedCase, reading: int, failure: Failure) -> Failure:
        """A name that is absent only because its block was blanked is a syntax error, and not a missing function."""
        outcome = failure.got.outcome
        name = outcome.detail if outcome.ending is Ending.MISSING else outcome.error.name if outcome.error else ""
        for block in self._broken:
            if name in block.names:
                return replace(failure, judgement=case.judge(reading, failure.reference, block.error), got=block.error)
        return failure

    def _notes(self, reading: int) -> tuple[Note, ...]:
        """One of each kind, from public cases that passed: a failed one has its own message."""
        notes: dict[str, Note] = {}
        for trial in self.trials.values():
            judgement = trial.decisions[reading].judgement
            if judgement.notes and judgement.passed and not trial.case.case.hidden:
                notes = {note.kind: note for note in judgement.notes} | notes
        return tuple(notes.values())


def with_rules(result: TaskResult, task: Task, program: Program) -> TaskResult:
    if task.rules == _NO_RULES:
        return result
    from grader.judge.rules import check_rules

    main = program.main
    if result.mark and parse(main.text) is None:
        message = f"The grader's Python can't read {main.name}, so a person must check the rules of {task.id}."
        return replace(result, mark=None, notes=(*result.notes, Note("unread", message)), review=(message,))
    return deduct(result, check_rules(task, main, (main, *program.modules)), task.rules.cost)


def not_run(case: PreparedCase) -> CaseResult:
    if case.case.hidden:
        return case.result(Verdict.NOT_RUN, "This case is hidden, and only runs when your work is marked.")
    if not case.can_run:
        return case.result(
            Verdict.NOT_RUN, "This case needs the staff's files, so it only runs when your work is marked."
        )
    return case.result(Verdict.NOT_RUN, "This case was not run.")
