"""Runs edited code on a task's public inputs, cheaply and within a budget.

The code is first run as it stands, to learn which lines each input runs, and so how many it may run when edited. An
edit is tried on one input at a time, starting with the one that last refuted an edit, so nearly all cost a single run.

The budget is counted in runs, characters compiled and lines run, not in time, so every machine finds the same line.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from grader.judge.constant import count_behaviours
from grader.judge.judgement import judge
from grader.model.observation import Observation
from grader.model.spec import CaseKind
from grader.pipeline.case_run import CaseRun
from grader.pipeline.failures import FailedRun
from grader.pipeline.prepared import PreparedCase
from grader.sandbox.child.protocol import OutOfLines
from grader.sandbox.session import Session
from grader.sandbox.steps import Program, Step

BUDGET = 600
"""For a task. The unit is a short run of a tiny function, which takes about half a millisecond."""
_CHARACTERS_A_UNIT, _LINES_A_UNIT = 800, 1500
_PROGRAM, _CHECKER, _LIBRARY, _CUT_SHORT, _IN_FULL, _STOPPED = 2, 3, 10, 8, 50, 150
"""What is added for a run of a whole program, a checker's verdict, a run with a library such as pandas, a run that
recursed or looped until it was cut short, a marking in full, and a run that a limit stopped."""
_LEAST_LINES, _MOST_LINES = 1 << 11, 1 << 14
_ENDLESS = (OutOfLines.__name__, RecursionError.__name__)
_MOST_INPUTS = 12
"""Of a generated case, to try before an edit is marked in full."""
_ENOUGH = {2: 5, 3: 3}
"""By how many different answers the cases have, how many different cases it takes. On fewer, edits pass by chance."""


@dataclass(eq=False)
class _Input:
    """A written case, or one input of a generated one."""

    prepared: PreparedCase
    at: int
    ran: Counter[int] = field(default_factory=Counter)
    """How often each line ran on it, before any edit."""
    passed: bool = False
    most_lines: int = _MOST_LINES


class Trials:
    def __init__(self, failed: FailedRun, cases: Sequence[PreparedCase], session: Session, checkers: Session) -> None:
        self._cases, self._reading, self._session, self._checkers = cases, failed.reading, session, checkers
        first = _Input(failed.run.prepared, failed.run.decisions[failed.reading].at)
        self._inputs = list(_different([first, *(each for case in cases for each in _inputs_of(case))]))
        self._seen: dict[_Input, Observation] = {}
        self._price, self._compiling = 1, 0.0
        self.left: float = BUDGET if len(self._inputs) >= min(_ENOUGH.values()) else 0

    def survey(self, program: Program, endless: Collection[str]) -> None:
        """Run the code as it stands. `endless` are the ids of the cases on which it passed a limit."""
        task, surveyed, most = self._cases[0].task, [], _MOST_LINES
        is_program = any(each.case.kind is CaseKind.PROGRAM for each in self._cases)
        self._price = 1 + _PROGRAM * is_program + _LIBRARY * bool(task.libraries)
        self._compiling = len(program.main.text.replace("\n", "")) / _CHARACTERS_A_UNIT
        for each in self._inputs:
            if self.left < BUDGET / 2:
                break
            each.most_lines = most
            got = self._run(program, each, lists_lines=True, is_compiled=True)
            each.ran, each.passed = Counter(dict(got.outcome.ran)), self._passes(each, got)
            was_cut = each.ran.total() > most
            # An edit may need a few times as many. The number is round so that classmates share their steps.
            each.most_lines = _LEAST_LINES if was_cut else max(_LEAST_LINES, 1 << (3 * each.ran.total()).bit_length())
            most = _LEAST_LINES if was_cut else most
            # One that is only long is left to the marking in full.
            if each.ran and (not was_cut or each.prepared.case.id in endless):
                surveyed.append(each)
        self._inputs = sorted(surveyed, key=lambda each: (each.passed, each.most_lines))

    def lines_run(self, *, passed: bool) -> list[Counter[int]]:
        return [each.ran for each in self._inputs if each.passed is passed]

    def survives(self, program: Program) -> bool:
        """Whether the edited code passes every input that was surveyed."""
        for at, each in enumerate(self._inputs):
            self._seen[each] = self._run(program, each, is_compiled=at > 0)
            if not self._passes(each, self._seen[each]):
                if each.most_lines <= self._inputs[0].most_lines:
                    self._inputs.insert(0, self._inputs.pop(at))
                return False
        return True

    def lines_with(self, program: Program) -> Counter[int]:
        """How often each line of the edited code runs, over all the inputs."""
        runs = (self._run(program, each, lists_lines=True, is_compiled=True) for each in self._inputs)
        return sum((Counter(dict(got.outcome.ran)) for got in runs), Counter())

    def passes_in_full(self, program: Program) -> bool:
        """Whether it passes every public case, when it is marked as a submission is."""
        self.left -= _IN_FULL
        for case in self._cases:
            run = CaseRun(case, program)
            run.decide(self._session.observe(program, case.first_steps), self._session, self._checkers)
            decision = run.decisions[self._reading]
            if not decision.judgement.passed:
                self.left -= _STOPPED * bool(decision.got and decision.got.outcome.limit)
                if case.key.inputs:
                    self._inputs.insert(0, _Input(case, decision.at))
                return False
        return True

    def are_telling(self) -> bool:
        """Whether, by the last survivor's answers, the inputs are enough that passing them is unlikely to be chance."""
        runs = [(each.prepared.case, self._seen[each].outcome) for each in self._inputs]
        answers = count_behaviours(runs, prints=True, messages=True, most=max(_ENOUGH))
        return answers in _ENOUGH and len(runs) >= _ENOUGH[answers]

    def _run(
        self, program: Program, given: _Input, *, lists_lines: bool = False, is_compiled: bool = False
    ) -> Observation:
        step = _counted(given.prepared.steps[given.at], given.most_lines, lists_lines)
        [got] = self._session.observe(program, [step])
        outcome = got.outcome
        was_cut = outcome.error is not None and outcome.error.types[0] in _ENDLESS
        lines = given.most_lines if was_cut else min(given.ran.total(), given.most_lines // 3)
        lines = sum(count for _, count in outcome.ran) or lines
        self.left -= self._price + lines / _LINES_A_UNIT + _STOPPED * bool(outcome.limit) + _CUT_SHORT * was_cut
        self.left -= 0 if is_compiled else self._compiling
        return got

    def _passes(self, given: _Input, got: Observation) -> bool:
        prepared, reading = given.prepared, self._reading
        if prepared.case.check or got.fault:
            self.left -= _CHECKER
            return prepared.judge_all(reading, [(prepared.reference(reading, given.at), got)], self._checkers)[0].passed
        return (_remembered if len(got.wire) < 2000 else _is_right)(prepared, reading, given.at, got.wire)


def _inputs_of(case: PreparedCase) -> Iterator[_Input]:
    return (_Input(case, at) for at in range(min(case.count, _MOST_INPUTS) if case.key.inputs else 1))


def _different(inputs: Sequence[_Input]) -> Iterator[_Input]:
    """Without those that repeat an earlier one."""
    known = set()
    for each in inputs:
        step = each.prepared.steps[each.at]
        if (given := (step.source, step.values, step.input, step.argv, step.files, step.now, step.seed)) not in known:
            known.add(given)
            yield each


@lru_cache(maxsize=512)
def _counted(step: Step, most_lines: int, lists_lines: bool) -> Step:
    """The step alone, with a count of lines and its short time limit. A step is packed once, so a class shares it."""
    return replace(step, fresh=True, group="", most_lines=most_lines, lists_lines=lists_lines)


def _is_right(prepared: PreparedCase, reading: int, at: int, wire: str) -> bool:
    expected = prepared.expectation(reading, prepared.reference(reading, at))
    return judge(prepared.task, prepared.case, expected, Observation(wire).outcome).passed


_remembered = lru_cache(maxsize=4096)(_is_right)
"""Edits go wrong in few ways. They are kept apart from the case's own judgements, which they would crowd out."""
