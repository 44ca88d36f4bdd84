"""Grades a task that is made of tests: the staff's pytest file on a student's code, or a student's tests on ours.

The student's code shares a process with the tests, so these marks are less protected than the others.
"""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.judge.endings import ending_message, error_location, place_name
from grader.key.plan import load_step
from grader.key.suite_keys import CORRECT
from grader.key.suites import (
    Tested,
    definitions,
    function_of,
    own_tests_run,
    read_tests,
    suite_step,
    without_plugins,
    without_tests,
)
from grader.model.files import Location, Source
from grader.model.observation import Ending, Outcome
from grader.model.results import CaseResult, Verdict
from grader.model.spec import Task
from grader.model.text import clip
from grader.pipeline.prepared import PreparedCase, PreparedTask
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.steps import Program

_ASSERTED = ("assert", "AssertionError", "Failed:")
_SHORT = (1.0, 5.0)


def run_suite(
    task: PreparedTask, cases: Sequence[PreparedCase], program: Program, sandbox: Sandbox
) -> list[CaseResult]:
    if not cases:
        return []
    if task.task.pytest is None:
        return list(_OwnTests(task.task, program, sandbox).results(cases))
    hidden = [each.case.source for each in task.cases if each.case.hidden]
    public = _Suite(task.task, without_tests(task.task.pytest, hidden), program, sandbox)
    whole = _Suite(task.task, task.task.pytest, program, sandbox)
    return [
        *public.results([each for each in cases if not each.case.hidden]),
        *whole.results([each for each in cases if each.case.hidden]),
    ]


def _failed(case: PreparedCase, verdict: Verdict, message: str, location: Location | None = None) -> CaseResult:
    return replace(case.result(verdict, message), hint=case.case.hint, location=location, behaviour=verdict.value)


def _unfinished(case: PreparedCase, outcome: Outcome, program: Program) -> CaseResult:
    verdict = Verdict.CRASHED if outcome.ending is Ending.RETURNED else Verdict(outcome.ending.value)
    message = ending_message(outcome, case.task_key.task.limits, (program.main, *program.modules))
    return replace(_failed(case, verdict, message, error_location(outcome)), limit=outcome.limit)


class _Suite:
    def __init__(self, task: Task, suite: Source, program: Program, sandbox: Sandbox) -> None:
        self._task, self._suite, self._program, self._sandbox = task, suite, without_plugins(program), sandbox

    def results(self, cases: Sequence[PreparedCase]) -> Iterator[CaseResult]:
        """All at once; and then singly each one that this left without a result, as when one of them hangs."""
        if not cases:
            return
        with self._sandbox.session() as session:
            step = suite_step(self._task, self._suite, [each.case.source for each in cases])
            together = session.observe(self._program, [step])[0].outcome
            for case in cases:
                outcome = together
                if self._find(case, outcome) is None and outcome.ending is not Ending.SYNTAX_ERROR and len(cases) > 1:
                    step = suite_step(self._task, self._suite, [case.case.source])
                    short = (min(_SHORT[0], step.limits.seconds), _SHORT[1])
                    if self._task.limits.after_timeout == "short":
                        step = replace(step, group=self._task.id, short=short)
                    outcome = session.observe(self._program, [step])[0].outcome
                test = self._find(case, outcome)
                result = self._result(case, test) if test else _unfinished(case, outcome, self._program)
                yield replace(result, test=self._source(case.case.source))

    def _find(self, case: PreparedCase, outcome: Outcome) -> Tested | None:
        return next((test for test in read_tests(outcome) or () if test.name in (case.case.source, "")), None)

    def _source(self, name: str) -> str:
        span = definitions(self._suite).get(function_of(name), range(0))
        text = textwrap.dedent("\n".join(self._suite.text.split("\n")[span.start : span.stop]))
        return clip(text if text and "[" not in name else f"# {name}\n{text}".strip(), 1500)

    def _result(self, case: PreparedCase, test: Tested) -> CaseResult:
        if test.outcome == "passed" and test.name:
            return case.result(Verdict.PASSED)
        if test.outcome == "skipped":
            return _failed(case, Verdict.RAISED, "Your code made pytest skip this test.")
        if name := test.message.partition("Failed: missing: ")[2]:
            return _failed(case, Verdict.MISSING, f"Your file does not define `{name}`.")
        sources = (self._program.main, *self._program.modules)
        location = next((each for each in reversed(test.lines) if each.file in (own.name for own in sources)), None)
        if test.message.startswith(_ASSERTED) and location is None:
            return _failed(case, Verdict.WRONG_VALUE, f"This test failed: {test.message}")
        where = f" on {place_name(location, sources)}" if location else ""
        return _failed(case, Verdict.RAISED, f"Your code raised an error{where}. {test.message}", location)


class _OwnTests:
    """The tests can read the solution that they run on, so nothing that they say is ever shown: only which failed."""

    def __init__(self, task: Task, program: Program, sandbox: Sandbox) -> None:
        self._task, self._program, self._sandbox = task, program, sandbox

    def results(self, cases: Sequence[PreparedCase]) -> Iterator[CaseResult]:
        [loaded] = self._sandbox.observe(self._program, [load_step(self._task)])
        if loaded.outcome.ending is Ending.SYNTAX_ERROR:
            yield from (_unfinished(case, loaded.outcome, self._program) for case in cases)
            return
        fault, location = self._fault(self._run(self._task.references[0].text))
        for case in cases:
            if case.case.id == CORRECT:
                result = _failed(case, Verdict.WRONG_VALUE, fault, location) if fault else case.result(Verdict.PASSED)
                yield replace(result, test="# Your tests, on a correct solution")
            else:
                yield replace(self._on_variant(case, fault), test=f"# Your tests, on a faulty solution: {case.case.id}")

    def _on_variant(self, case: PreparedCase, fault: str) -> CaseResult:
        if fault:
            message = "This counts only once all your tests pass on a correct solution."
            return replace(_failed(case, Verdict.WRONG_VALUE, message), hint="")
        tests = self._run(case.case.files[0].data.decode())
        if tests is None or any(test.outcome == "failed" for test in tests):
            return case.result(Verdict.PASSED)
        message = "All your tests pass on this faulty solution. Add a test that its mistake would fail."
        return _failed(case, Verdict.WRONG_VALUE, message)

    def _run(self, solution: str) -> list[Tested] | None:
        """In a new child each time, so that the tests can't tell the runs apart by counting them."""
        program, step = own_tests_run(self._task, self._program, solution)
        return read_tests(self._sandbox.observe(program, [step])[0].outcome)

    def _fault(self, tests: list[Tested] | None) -> tuple[str, Location | None]:
        main = self._program.main
        if tests is None:
            return "Your tests do not finish on a correct solution. Look for `exit()` or a loop that never ends.", None
        failed = next((test for test in tests if test.outcome == "failed"), None)
        if failed is None:
            found = any(test.outcome == "passed" for test in tests)
            return "" if found else "pytest found no tests. Start the name of each test function with `test_`.", None
        if not failed.name:
            return "pytest can't import your tests. Check their imports, and put every call inside a test.", None
        name = function_of(failed.name)
        span = definitions(main).get(name)
        if span is None:
            return "One of your tests fails on a correct solution, so it expects something wrong.", None
        line = next((each.line for each in reversed(failed.lines) if each.file == "test_own.py"), 0)
        location = Location(main.name, line if line - 1 in span else span.start + 1)
        where = place_name(location, [main])
        return f"`{name}` fails on a correct solution, on {where}. Check what it expects against the task.", location
