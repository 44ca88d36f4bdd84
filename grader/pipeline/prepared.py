"""What is the same for every submission, worked out once: a case's steps, expectations and past judgements."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from grader.formats.identity_cache import by_identity
from grader.judge.evidence import Expectation
from grader.judge.judgement import Judgement, judge, with_findings
from grader.marks.tasks import mark_task
from grader.model.files import Location
from grader.model.key import CaseKey, TaskKey
from grader.model.observation import Ending, Observation
from grader.model.results import CaseResult, Note, TaskResult, Verdict
from grader.model.spec import CaseKind
from grader.runs.checker import CheckerFault, is_public, run_checker
from grader.runs.expectation import expectation_of
from grader.runs.steps import load_step, steps_of, sweep_step, test_text
from grader.sandbox.session import Session
from grader.sandbox.steps import Step

_MOST_TASKS = 200
_MOST_JUDGEMENTS = 100
_LONGEST_REMEMBERED = 4000


class PreparedCase:
    def __init__(self, task_key: TaskKey, key: CaseKey) -> None:
        self.task_key, self.task, self.key, self.case = task_key, task_key.task, key, key.case
        self.count = len(key.inputs.values) if key.inputs else key.case.repeat
        self.is_plain = self.count == 1 and key.inputs is None and not (key.case.check or key.case.reply)
        needs_reference = key.case.check and not is_public(self.task, key.case.check)
        self.can_run = not key.withheld and not (needs_reference and task_key.readings[0].reference is None)
        self._judgements: dict[tuple[int, str, str], Judgement] = {}
        self._expectations: dict[int, Expectation] = {}
        self._passes: dict[int, tuple[Judgement, CaseResult]] = {}

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return steps_of(self.task_key, self.key)

    @cached_property
    def first_steps(self) -> tuple[Step, ...]:
        """What goes in the first batch. Generated inputs are swept, if they can be, and only then run singly."""
        if self.key.inputs is None:
            return self.steps[:1]
        can_sweep = any(answer.fingerprints for answer in self.key.answers)
        return (sweep_step(self.task_key, self.key),) if can_sweep else ()

    @cached_property
    def test(self) -> str:
        return "" if self.key.withheld else test_text(self.task, self.key)

    def reference(self, reading: int, at: int) -> Observation | None:
        return self.key.answers[reading].runs[at] if self.key.answers else None

    def expectation(self, reading: int, reference: Observation | None) -> Expectation:
        """What a run is held to. That of a plain case is remembered, as each failure asks for it again."""
        if known := self._expectations.get(reading):
            return known
        expected = expectation_of(self.task_key, reading, self.key, reference.outcome if reference else None)
        if self.is_plain and (reference is None or len(reference.wire) < _LONGEST_REMEMBERED):
            self._expectations[reading] = expected
        return expected

    def judge(self, reading: int, reference: Observation | None, got: Observation) -> Judgement:
        """Compare one observation with the reference's. It is remembered, as classmates mostly behave alike."""
        behaviour = (reading, reference.wire if reference else "", got.wire)
        judgement = self._judgements.get(behaviour)
        if judgement is None:
            judgement = judge(self.task, self.case, self.expectation(reading, reference), got.outcome)
            if len(self._judgements) < _MOST_JUDGEMENTS + self.count and len(got.wire) < _LONGEST_REMEMBERED:
                self._judgements[behaviour] = judgement
        return judgement

    def judge_all(
        self, reading: int, pairs: Sequence[tuple[Observation | None, Observation]], checkers: Session
    ) -> list[Judgement]:
        """Judge each (the reference's observation, the student's), by any checker too, up to the first that fails."""
        judgements = []
        for reference, got in pairs:
            if got.fault:
                raise CheckerFault(got.fault)
            judgements.append(self.judge(reading, reference, got))
            if not judgements[-1].passed:
                break
        if self.case.check and not self.case.stated.asks_again:
            asked = {
                at: (reference.outcome, got.outcome)
                for at, (reference, got) in enumerate(pairs[: len(judgements)])
                if reference and reference.outcome.ending is got.outcome.ending is Ending.RETURNED
            }
            findings = run_checker(self.task_key, reading, self.key, list(asked.values()), checkers)
            for at, finding in zip(asked, findings, strict=True):
                judgements[at] = with_findings(judgements[at], [finding])
        return judgements

    def result(self, verdict: Verdict, message: str = "") -> CaseResult:
        case = self.case
        inputs = self.count if self.key.inputs or case.repeat > 1 else 0
        return CaseResult(case.id, case.hidden, case.weight, verdict, message, self.test, case.input, inputs=inputs)

    def failed(self, verdict: Verdict, message: str, location: Location | None = None) -> CaseResult:
        return replace(self.result(verdict, message), hint=self.case.hint, location=location, behaviour=verdict.value)

    def passed(self, judgement: Judgement) -> CaseResult:
        """The result of a pass: one object for all who pass alike, so that it is rendered and stored once."""
        known = self._passes.get(id(judgement))
        if known is None:
            known = (judgement, replace(self.result(Verdict.PASSED), findings=judgement.findings))
            if len(self._passes) < _MOST_JUDGEMENTS:
                self._passes[id(judgement)] = known
        return known[1]


class PreparedTask:
    def __init__(self, key: TaskKey) -> None:
        self.key, self.task = key, key.task
        self.cases = [PreparedCase(key, case_key) for case_key in key.cases]
        self.load = load_step(key.task)
        self.is_suite = bool(key.cases) and key.cases[0].case.kind is CaseKind.TEST
        self.imports_file = any(case.kind is not CaseKind.PROGRAM for case in key.task.cases)
        self._perfect: dict[tuple[object, ...], TaskResult] = {}

    def marked(self, cases: Sequence[CaseResult], file: str, notes: tuple[Note, ...]) -> TaskResult:
        """The task's result before any deduction. As with a case, it is one object for all who pass alike."""
        alike = (file, notes, *map(id, cases))
        result = self._perfect.get(alike)
        if result is None:
            result = replace(mark_task(self.task, cases), file=file, notes=notes)
            if len(self._perfect) < _MOST_JUDGEMENTS and all(case.verdict is Verdict.PASSED for case in cases):
                self._perfect[alike] = result
        return result


@by_identity(_MOST_TASKS)
def prepare_task(key: TaskKey) -> PreparedTask:
    return PreparedTask(key)
