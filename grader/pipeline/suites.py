"""Grades a task that is made of tests: the staff's pytest file on a student's code, or a student's tests on ours.

The student's code shares a process with the tests, so these marks are less protected than the others.
"""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.formats.text import clip, names_of
from grader.judge.endings import ending_message, error_location, not_allowed, place_name
from grader.judge.stubs import is_blank, is_skeleton, stubs_among
from grader.key.suite_cases import CORRECT
from grader.marks.tasks import deduct, earned, mark_task
from grader.model.files import Location, Source
from grader.model.observation import Ending, Outcome
from grader.model.results import CaseResult, Note, TaskResult, Verdict
from grader.model.spec import Task
from grader.pipeline.close_calls import with_close_calls
from grader.pipeline.grading import not_run
from grader.pipeline.prepared import PreparedCase, PreparedTask
from grader.runs.pytest_steps import (
    Tested,
    TestOutcome,
    definitions,
    function_of,
    names_used,
    own_tests_run,
    read_tests,
    suite_step,
    without_plugins,
    without_tests,
)
from grader.runs.steps import load_step
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.steps import Program

_SHORT = (1.0, 5.0)
_STUBS_VERDICTS = (Verdict.WRONG_VALUE, Verdict.RAISED)


def run_suite(
    task: PreparedTask, cases: Sequence[PreparedCase], program: Program, sandbox: Sandbox, *, whole: bool
) -> TaskResult:
    """`cases` are those to run. `whole` is false if only some were asked for."""
    if task.task.pytest is None:
        return _marked(task, list(_OwnTests(task.task, program, sandbox).results(cases)) if cases else [])
    hidden = [each.case.source for each in task.cases if each.case.hidden]
    public = _Suite(task, without_tests(task.task.pytest, hidden), program, sandbox)
    full = _Suite(task, task.task.pytest, program, sandbox)
    shown, unshown = ([each for each in cases if each.case.hidden is side] for side in (False, True))
    # A hidden test runs after the public ones before it, as it would under pytest.
    result = _marked(task, [*public.results(shown, shown), *full.results(unshown, cases)])
    result = with_close_calls(result, [*public.close_calls, *full.close_calls])
    return _without_chance_marks(result, task, program.main) if whole else result


def _marked(task: PreparedTask, results: Sequence[CaseResult]) -> TaskResult:
    by_id = {result.id: result for result in results}
    return mark_task(task.task, [by_id.get(case.case.id) or not_run(case) for case in task.cases])


def _without_chance_marks(result: TaskResult, task: PreparedTask, main: Source) -> TaskResult:
    """A test earns nothing if it tries only stubs of the student's, each of which fails another test by itself."""
    assert task.task.pytest is not None
    failed = [case.verdict not in (Verdict.PASSED, Verdict.NOT_RUN) for case in result.cases]
    if not (result.mark and any(failed)):
        return result
    if is_skeleton(main.text) or is_blank(main.text):
        return deduct(
            result, [Note("constant", "Your code does nothing yet, so tests that pass by chance earn no marks.")]
        )
    stubs = stubs_among(main.text)
    tried = [names_used(task.task.pytest, each.case.source) & stubs.keys() for each in task.cases]
    alone = (
        names
        for names, case in zip(tried, result.cases, strict=True)
        if case.verdict in _STUBS_VERDICTS and len(names) == 1
    )
    unwritten = {name for [name] in alone if all(stubs[name]) and name in task.key.readings[0].varying}
    lucky = [
        at
        for at, names in enumerate(tried)
        if names and names <= unwritten and result.cases[at].verdict is Verdict.PASSED
    ]
    if not lucky:
        return result
    without = [
        replace(case, verdict=Verdict.WRONG_VALUE) if at in lucky else case for at, case in enumerate(result.cases)
    ]
    named = names_of([f"`{name}`" for name in sorted(set().union(*(tried[at] for at in lucky)))])
    message = f"Tests that {named} can pass by doing the same thing every time earn no marks."
    return deduct(result, [Note("constant", message)], result.mark - earned(task.task, without)[0])


def _failed(case: PreparedCase, verdict: Verdict, message: str, location: Location | None = None) -> CaseResult:
    return replace(case.result(verdict, message), hint=case.case.hint, location=location, behaviour=verdict.value)


def _unfinished(case: PreparedCase, outcome: Outcome, program: Program) -> CaseResult:
    if case.task_key.task.pytest and read_tests(outcome) is not None:
        message = (
            "pytest did not find this test. It is made from a value in your file, which has too many or too few items."
        )
        return _failed(case, Verdict.MISSING, message)
    verdict = Verdict.CRASHED if outcome.ending is Ending.RETURNED else Verdict(outcome.ending.value)
    message = ending_message(outcome, case.task_key.task.limits, (program.main, *program.modules))
    return replace(_failed(case, verdict, message, error_location(outcome)), limit=outcome.limit)


class _Suite:
    def __init__(self, task: PreparedTask, suite: Source, program: Program, sandbox: Sandbox) -> None:
        self._known = [each.case.source for each in task.cases]
        self._task, self._suite, self._program, self._sandbox = task.task, suite, without_plugins(program), sandbox
        self.close_calls: list[float] = []

    def results(self, cases: Sequence[PreparedCase], among: Sequence[PreparedCase]) -> Iterator[CaseResult]:
        """All of `among` at once; then singly each case that this left without a result, as when one of them hangs."""
        if not cases:
            return
        with self._sandbox.session() as session:
            step = suite_step(self._task, self._suite, [each.case.source for each in among], self._known)
            together = session.observe(self._program, [step])[0].outcome
            if together.limit and len(among) > 1:
                session.close_calls.clear()  # That run decides nothing.
            for case in cases:
                outcome = together
                if self._find(case, outcome) is None and outcome.ending is not Ending.SYNTAX_ERROR and len(among) > 1:
                    step = suite_step(self._task, self._suite, [case.case.source], self._known)
                    short = (min(_SHORT[0], step.limits.seconds), _SHORT[1])
                    if self._task.limits.after_timeout == "short":
                        step = replace(step, group=self._task.id, short=short)
                    outcome = session.observe(self._program, [step])[0].outcome
                test = self._find(case, outcome)
                result = self._result(case, test, outcome) if test else _unfinished(case, outcome, self._program)
                yield replace(result, test=self._source(case.case.source))
            self.close_calls += [share for _, share in session.close_calls]

    def _find(self, case: PreparedCase, outcome: Outcome) -> Tested | None:
        return next((test for test in read_tests(outcome) or () if test.name in (case.case.source, "")), None)

    def _source(self, name: str) -> str:
        span = definitions(self._suite).get(function_of(name), range(0))
        text = textwrap.dedent("\n".join(self._suite.text.split("\n")[span.start : span.stop]))
        return clip(text if text and "[" not in name else f"# {name}\n{text}".strip(), 1500)

    def _result(self, case: PreparedCase, test: Tested, outcome: Outcome) -> CaseResult:
        if test.outcome is TestOutcome.PASSED and test.name:
            return case.result(Verdict.PASSED)
        if test.outcome is TestOutcome.SKIPPED:
            return _failed(case, Verdict.RAISED, "Your code made pytest skip this test.")
        if test.outcome is TestOutcome.MISSING:
            return _failed(case, Verdict.MISSING, f"Your file does not define `{clip(test.message, 80)}`.")
        sources = (self._program.main, *self._program.modules)
        location = next((each for each in reversed(test.lines) if each.file in (own.name for own in sources)), None)
        if test.outcome is TestOutcome.ASSERTED and location is None:
            return _failed(case, Verdict.WRONG_VALUE, f"This test failed: {test.message}")
        where = f" on {place_name(location, sources)}" if location else ""
        message = f"Your code raised an error{where}. {test.message}"
        if test.outcome is TestOutcome.PROMPTED:
            message = f"Your code asked for input{where}, but this test types none."
        elif test.outcome is TestOutcome.REFUSED:
            message = f"{message}\n{not_allowed(outcome)}".rstrip()
        return _failed(case, Verdict.RAISED, message, location)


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
        if tests is None or any(test.failed for test in tests):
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
        failed = next((test for test in tests if test.failed), None)
        if failed is None:
            found = any(test.outcome is TestOutcome.PASSED for test in tests)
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
