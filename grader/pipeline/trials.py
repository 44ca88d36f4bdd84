"""Runs a submission's code on one case, as far as it takes to reach a verdict under each reading."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.judge.judgement import Judgement, with_findings
from grader.model.observation import Ending, Observation
from grader.model.results import Verdict
from grader.model.values import Node
from grader.pipeline.prepared import PreparedCase
from grader.runs.checker import CheckerFault, run_checker
from grader.runs.steps import step_on
from grader.sandbox.session import Session
from grader.sandbox.steps import Program

_ALL_PASSED = Judgement(Verdict.PASSED)


class Decision(NamedTuple):
    """How a case went under one reading: its first failing run, if it has one."""

    judgement: Judgement
    run: int = 0
    got: Observation | None = None
    in_sequence: bool = False
    """Earlier inputs had run in the same module."""
    fault: str = ""


@dataclass
class Trial:
    case: PreparedCase
    program: Program
    decisions: dict[int, Decision] = field(default_factory=dict)
    seen: list[Observation] = field(default_factory=list)
    """The runs that were made one by one."""


class Trials:
    def __init__(self, session: Session, checkers: Session) -> None:
        self._session, self._checkers = session, checkers

    def decide(self, trial: Trial, first: Sequence[Observation]) -> None:
        """`first` answers the case's first steps."""
        case = trial.case
        readings = range(len(case.task_key.readings))
        if case.is_plain:
            trial.seen += first
            for reading in readings:
                judgement = case.judge(reading, case.reference(reading, 0), first[0])
                trial.decisions[reading] = Decision(judgement, 0, None if judgement.passed else first[0])
            return
        try:
            if trial.case.key.inputs is None:
                trial.seen += first
            elif first:
                for reading in readings:
                    self._from_sweep(trial, reading, first[0])
            self._one_by_one(trial, [reading for reading in readings if reading not in trial.decisions])
        except CheckerFault as fault:
            failed = Decision(Judgement(Verdict.GRADER_ERROR), fault=str(fault))
            trial.decisions = dict.fromkeys(readings, failed)

    def _from_sweep(self, trial: Trial, reading: int, swept: Observation) -> None:
        """Equal fingerprints are the reference's very behaviour. Unequal ones may still be right, as 1 is for 1.0."""
        case = trial.case
        expected, got = case.key.answers[reading].fingerprints, swept.outcome.value
        finished = swept.outcome.ending is Ending.RETURNED
        if not (expected and finished and isinstance(got, Node) and len(got.items) == len(expected)):
            return
        if tuple(got.items) == expected:
            trial.decisions[reading] = Decision(_ALL_PASSED, case.count)
            return
        run = next(at for at, fingerprint in enumerate(expected) if got.items[at] != fingerprint)
        step = step_on(case.task_key, case.key, case.key.inputs.values[run] if case.key.inputs else "")
        [alone] = self._session.observe(trial.program, [step])
        [judgement] = self.judge(case, reading, [(case.reference(reading, run), alone)])
        if not judgement.passed:
            trial.decisions[reading] = Decision(judgement, run, alone)

    def _one_by_one(self, trial: Trial, readings: list[int]) -> None:
        """In growing batches, so that an early failure saves the rest."""
        case, done = trial.case, 0
        while readings:
            if done == len(trial.seen):
                steps = case.steps[done : 4 + 8 * done]
                trial.seen += self._session.observe(trial.program, steps, give_up=True)
            for reading in readings:
                self._judge_runs(trial, reading, done)
            readings = [reading for reading in readings if reading not in trial.decisions]
            done = len(trial.seen)

    def _judge_runs(self, trial: Trial, reading: int, start: int) -> None:
        case = trial.case
        runs = [(case.reference(reading, at), trial.seen[at]) for at in range(start, len(trial.seen))]
        for at, judgement in enumerate(self.judge(case, reading, runs), start):
            if not judgement.passed:
                in_sequence = at > 0 and case.key.inputs is not None
                trial.decisions[reading] = Decision(judgement, at, trial.seen[at], in_sequence)
                return
            if at == case.count - 1:
                trial.decisions[reading] = Decision(_ALL_PASSED if case.key.inputs else judgement, case.count)

    def judge(
        self, case: PreparedCase, reading: int, runs: Sequence[tuple[Observation | None, Observation]]
    ) -> list[Judgement]:
        """The judgement of each (the reference's observation, the student's), up to the first that fails."""
        judgements = []
        for reference, got in runs:
            judgements.append(case.judge(reading, reference, got))
            if not judgements[-1].passed:
                break
        if case.case.check:
            asked = {
                at: (reference.outcome, got.outcome)
                for at, (reference, got) in enumerate(runs[: len(judgements)])
                if reference and reference.outcome.ending is got.outcome.ending is Ending.RETURNED
            }
            findings = run_checker(case.task_key, reading, case.key, list(asked.values()), self._checkers)
            for at, finding in zip(asked, findings, strict=True):
                judgements[at] = with_findings(judgements[at], [finding])
        return judgements
