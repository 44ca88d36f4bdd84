"""What is the same for every submission, worked out once: a case's steps, expectations and past judgements."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from grader.formats.identity_cache import by_identity
from grader.judge.evidence import Expectation
from grader.judge.judgement import Judgement, judge
from grader.marks.tasks import mark_task
from grader.model.key import CaseKey, TaskKey
from grader.model.observation import Observation
from grader.model.results import CaseResult, Note, TaskResult, Verdict
from grader.runs.expectation import expectation_of
from grader.runs.steps import load_step, steps_of, sweep_step, test_text
from grader.sandbox.steps import Step

_MOST_TASKS = 200
_MOST_JUDGEMENTS = 100
_LONGEST_REMEMBERED = 4000


class PreparedCase:
    def __init__(self, task_key: TaskKey, key: CaseKey) -> None:
        self.task_key, self.key, self.case = task_key, key, key.case
        self.count = len(key.inputs.values) if key.inputs else key.case.repeat
        self.is_plain = self.count == 1 and key.inputs is None and not key.case.check
        self.can_run = not key.withheld and not (key.case.check and task_key.readings[0].reference is None)
        self._judgements: dict[tuple[int, str, str], Judgement] = {}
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
        return "" if self.key.withheld else test_text(self.task_key.task, self.key)

    def reference(self, reading: int, run: int) -> Observation | None:
        return self.key.answers[reading].runs[run] if self.key.answers else None

    def expectation(self, reading: int, reference: Observation | None) -> Expectation:
        return expectation_of(self.task_key, reading, self.key, reference.outcome if reference else None)

    def judge(self, reading: int, reference: Observation | None, got: Observation) -> Judgement:
        """Classmates mostly behave alike, and the same behaviour always earns the same judgement."""
        behaviour = (reading, reference.wire if reference else "", got.wire)
        judgement = self._judgements.get(behaviour)
        if judgement is None:
            judgement = judge(self.task_key.task, self.case, self.expectation(reading, reference), got.outcome)
            if len(self._judgements) < _MOST_JUDGEMENTS + self.count and len(got.wire) < _LONGEST_REMEMBERED:
                self._judgements[behaviour] = judgement
        return judgement

    def result(self, verdict: Verdict, message: str = "") -> CaseResult:
        case = self.case
        inputs = self.count if self.key.inputs or case.repeat > 1 else 0
        return CaseResult(case.id, case.hidden, case.weight, verdict, message, self.test, case.input, inputs=inputs)

    def passed(self, judgement: Judgement) -> CaseResult:
        """One object for all who pass alike, so that what is rendered from it can be reused too."""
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
        self._perfect: dict[tuple[object, ...], TaskResult] = {}

    def marked(self, cases: Sequence[CaseResult], file: str, notes: tuple[Note, ...]) -> TaskResult:
        """As with a case, one object for all who pass alike."""
        alike = (file, notes, *map(id, cases))
        result = self._perfect.get(alike)
        if result is None:
            result = replace(mark_task(self.task, cases), file=file, notes=notes)
            if len(self._perfect) < _MOST_JUDGEMENTS and all(case.verdict is Verdict.PASSED for case in cases):
                self._perfect[alike] = result
        return result


@by_identity(_MOST_TASKS)
def prepared(key: TaskKey) -> PreparedTask:
    return PreparedTask(key)
