"""Runs a submission's code on one case, as far as it takes to reach a verdict under each reading."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from grader.judge.constant import is_constant, never_varies
from grader.judge.judgement import Judgement
from grader.model.observation import Ending, Lack, Observation
from grader.model.results import Verdict
from grader.model.values import Node
from grader.pipeline.prepared import PreparedCase
from grader.runs.checker import CheckerFault
from grader.runs.steps import step_on
from grader.sandbox.session import Session
from grader.sandbox.steps import Program

_ALL_PASSED = Judgement(Verdict.PASSED)
_MORE_REPEATS = 40


class Decision(NamedTuple):
    """How a case went under one reading."""

    judgement: Judgement
    at: int = 0
    """The index of the first input or repeat that failed."""
    got: Observation | None = None
    """What the code did there. None if nothing failed."""
    in_sequence: bool = False
    """Earlier inputs had run in the same module."""
    fault: str = ""


class CaseRun:
    """One case on one submission: what the code was seen to do, and the decision under each reading."""

    def __init__(self, prepared: PreparedCase, program: Program) -> None:
        self.prepared, self.case, self.program = prepared, prepared.case, program
        self.decisions: dict[int, Decision] = {}
        self.seen: list[Observation] = []
        """The inputs or repeats that were run one by one."""
        self.lacks: Lack | None = None
        """The first thing that any of its runs needed, and that the sandbox can't provide."""

    def decide(self, first: Sequence[Observation], session: Session, checkers: Session) -> None:
        """Fill in `decisions`, running more steps if `first`, which answers the case's first steps, is not enough."""
        prepared = self.prepared
        readings = range(len(prepared.task_key.readings))
        if prepared.is_plain:
            self.seen += first
            for reading in readings:
                judgement = prepared.judge(reading, prepared.reference(reading, 0), first[0])
                self.decisions[reading] = Decision(judgement, 0, None if judgement.passed else first[0])
            return
        try:
            if prepared.key.inputs is None:
                self.seen += first
            elif first:
                for reading in readings:
                    self._from_sweep(reading, first[0], session, checkers)
            self._one_by_one(readings, session, checkers)
            if self.case.varies:
                self._require_variety(session)
        except CheckerFault as fault:
            self.decisions = dict.fromkeys(readings, Decision(Judgement(Verdict.GRADER_ERROR), fault=str(fault)))

    def _from_sweep(self, reading: int, swept: Observation, session: Session, checkers: Session) -> None:
        """Decide by fingerprints, if they can. Unequal ones may still be right, as 1 is for 1.0, so one is rerun."""
        prepared, key = self.prepared, self.prepared.key
        expected, got = key.answers[reading].fingerprints, swept.outcome.value
        finished = swept.outcome.ending is Ending.RETURNED
        if not (expected and finished and isinstance(got, Node) and len(got.items) == len(expected)):
            return
        if tuple(got.items) == expected:
            self.decisions[reading] = Decision(_ALL_PASSED, prepared.count)
            return
        at = next(at for at, fingerprint in enumerate(expected) if got.items[at] != fingerprint)
        step = step_on(prepared.task_key, key, key.inputs.values[at] if key.inputs else "")
        [alone] = session.observe(self.program, [step])
        [judgement] = prepared.judge_all(reading, [(prepared.reference(reading, at), alone)], checkers)
        if not judgement.passed:
            self.decisions[reading] = Decision(judgement, at, alone)

    def _one_by_one(self, readings: range, session: Session, checkers: Session) -> None:
        """Run and judge each input or repeat, in growing batches, so that an early failure saves the rest."""
        done = 0
        while undecided := [reading for reading in readings if reading not in self.decisions]:
            if done == len(self.seen):
                self.seen += session.observe(self.program, self.prepared.steps[done : 4 + 8 * done], give_up=True)
            for reading in undecided:
                self._judge_from(done, reading, checkers)
            done = len(self.seen)

    def _require_variety(self, session: Session) -> None:
        """Fail runs that all gave one answer. Since a few may by chance, they are first joined by more."""
        prepared = self.prepared
        passed = [reading for reading, decision in self.decisions.items() if decision.judgement.passed]
        prints = any(reading.prints for reading in prepared.task_key.readings)
        seeds = iter(range(prepared.count, prepared.count + _MORE_REPEATS))
        while passed and is_constant(((self.case, each.outcome) for each in self.seen), prints):
            if (seed := next(seeds, None)) is None:
                for reading in passed:
                    alike = never_varies(self.decisions[reading].judgement, len(self.seen))
                    self.decisions[reading] = Decision(alike, 0, self.seen[0])
                return
            [run] = session.observe(self.program, [replace(prepared.steps[0], seed=seed)])
            # These runs are not judged, so one that goes wrong must not count as another answer.
            self.seen += [run] * (run.outcome.ending is self.seen[0].outcome.ending)

    def _judge_from(self, start: int, reading: int, checkers: Session) -> None:
        prepared, generated = self.prepared, self.prepared.key.inputs is not None
        pairs = [(prepared.reference(reading, at), self.seen[at]) for at in range(start, len(self.seen))]
        for at, judgement in enumerate(prepared.judge_all(reading, pairs, checkers), start):
            if not judgement.passed:
                self.decisions[reading] = Decision(judgement, at, self.seen[at], in_sequence=at > 0 and generated)
                return
            if at == prepared.count - 1:
                self.decisions[reading] = Decision(_ALL_PASSED if generated else judgement, prepared.count)
