"""One task of one submission: its trials, the reading that suits it best, and its result."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from grader.judge.constant import is_constant
from grader.judge.parsing import parse
from grader.marks.tasks import deduct, earned
from grader.model.files import Source
from grader.model.observation import Ending, Outcome
from grader.model.results import CaseResult, Note, TaskResult, Verdict
from grader.model.spec import Case, CaseKind, Rules, Task
from grader.pipeline.failures import Failure, Shrinker, failed_case, first_failure
from grader.pipeline.prepared import PreparedCase, PreparedTask
from grader.pipeline.salvage import Broken
from grader.pipeline.trials import Trial
from grader.sandbox.steps import Program

_NO_RULES = Rules()


class TaskGrading:
    def __init__(self, prepared: PreparedTask, program: Program, mended: Program, broken: Sequence[Broken]) -> None:
        """`mended` is the program without its `broken` blocks."""
        self.prepared, self.task, self.mended = prepared, prepared.task, mended
        self._program, self._broken = program, broken
        self._sources: tuple[Source, ...] = (program.main, *program.modules)
        self.trials: dict[str, Trial] = {}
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
        if whole and result.mark and self._is_constant(reading, cases):
            who = f"`{self.task.function}`" if self.task.function else "Your code"
            message = f"{who} does the same thing in every test, so the tests that it passes by chance earn no marks."
            result = deduct(result, [Note("constant", message)])
        return with_rules(result, self.task, self.mended)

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
        return failed_case(case, reading, self._blame_syntax(case, reading, failure), self._sources, explain)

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

    def _is_constant(self, reading: int, cases: Sequence[CaseResult]) -> bool:
        trials = list(self.trials.values())
        if all(case.verdict in (Verdict.PASSED, Verdict.NOT_RUN) for case in cases):
            # One answer may really be right for every case. It is not where the answers should be random.
            trials = [trial for trial in trials if trial.case.case.repeat > 1]
            if all(is_constant(_expected([trial], reading), True) for trial in trials):
                return False
        if all(trial.case.case.kind is CaseKind.PROGRAM for trial in trials):
            return False
        prints = self.prepared.key.readings[reading].prints or any(
            trial.case.case.stated.prints for trial in trials if trial.case.case.kind is CaseKind.CALL
        )
        if not is_constant(_observed(self.trials.values(), reading), prints):
            return False
        # With only stated values, one behaviour that passes some cases and fails others shows that they differ.
        return not trials[0].case.key.answers or not is_constant(_expected(trials, reading), prints)


def with_rules(result: TaskResult, task: Task, program: Program) -> TaskResult:
    if task.rules == _NO_RULES:
        return result
    from grader.judge.rules import check_rules

    main = program.main
    if result.mark and parse(main.text) is None:
        message = f"The grader's Python can't read {main.name}, so a person must check the rules of {task.id}."
        return replace(result, mark=None, notes=(*result.notes, Note("unread", message)))
    return deduct(result, check_rules(task, main, (main, *program.modules)), task.rules.cost)


def not_run(case: PreparedCase) -> CaseResult:
    if case.case.hidden:
        return case.result(Verdict.NOT_RUN, "This test is hidden, and only runs when your work is marked.")
    if not case.can_run:
        return case.result(
            Verdict.NOT_RUN, "This test needs the staff's files, so it only runs when your work is marked."
        )
    return case.result(Verdict.NOT_RUN, "This test was not run.")


def _expected(trials: Sequence[Trial], reading: int) -> Iterator[tuple[Case, Outcome]]:
    for trial in trials:
        for answer in trial.case.key.answers[reading : reading + 1]:
            yield from ((trial.case.case, run.outcome) for run in answer.runs)


def _observed(trials: Iterable[Trial], reading: int) -> Iterator[tuple[Case, Outcome]]:
    for trial in trials:
        decision = trial.decisions[reading]
        # Inputs that were only swept behaved just as the reference did.
        runs = trial.seen or [
            run for answer in trial.case.key.answers[reading : reading + 1] for run in answer.runs[: decision.run]
        ]
        yield from ((trial.case.case, run.outcome) for run in (*runs, decision.got) if run)
