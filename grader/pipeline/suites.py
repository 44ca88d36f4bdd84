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
from grader.marks.tasks import deduct, earned, mark_task, with_close_calls
from grader.model.files import Location, Source
from grader.model.observation import Ending, Lack, Outcome
from grader.model.results import AdjustmentKind, CaseResult, Note, TaskResult, Verdict
from grader.model.spec import Task
from grader.pipeline.prepared import PreparedCase, PreparedTask
from grader.pipeline.scope import Scope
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
    prepared: PreparedTask, program: Program, sandbox: Sandbox, scope: Scope, lacks: dict[str, Lack]
) -> TaskResult:
    """Run the task's tests, and give its result before its rules are checked. It fills in `lacks`, by case id."""
    task, cases = prepared.task, list(filter(scope.runs, prepared.cases))

    def noting(results: Iterator[CaseResult]) -> list[CaseResult]:
        """Tests share a process, so what one of them lacked may be why any fails."""
        sandbox.take_unmet()
        listed = list(results)
        if lack := next((each.lacks for each in sandbox.take_unmet().values()), None):
            # A student's tests can read our solutions, and could spell them out in a name.
            lacks.update((each.id, lack if task.pytest else Lack(lack.kind)) for each in listed)
        return listed

    if task.pytest is None:
        return _marked(prepared, noting(_OwnTests(task, program, sandbox).results(cases)) if cases else [], scope)
    hidden = [each.case.source for each in prepared.cases if each.case.hidden]
    public = _Suite(prepared, without_tests(task.pytest, hidden), program, sandbox)
    full = _Suite(prepared, task.pytest, program, sandbox)
    shown, unshown = ([each for each in cases if each.case.hidden is side] for side in (False, True))
    # A hidden test runs after the public ones before it, as it would under pytest.
    result = _marked(prepared, noting(public.results(shown, shown)) + noting(full.results(unshown, cases)), scope)
    result = with_close_calls(result, [*public.close_calls, *full.close_calls])
    return _without_chance_marks(result, prepared, program.main) if scope.only is None else result


def _marked(prepared: PreparedTask, results: Sequence[CaseResult], scope: Scope) -> TaskResult:
    by_id = {result.id: result for result in results}
    return mark_task(prepared.task, [by_id.get(each.case.id) or scope.not_run(each) for each in prepared.cases])


def _without_chance_marks(result: TaskResult, prepared: PreparedTask, main: Source) -> TaskResult:
    """Take off the marks of tests that try only stubs of the student's, each of which fails another test by itself."""
    assert prepared.task.pytest is not None
    failed = [case.verdict not in (Verdict.PASSED, Verdict.NOT_RUN) for case in result.cases]
    if not (result.mark and any(failed)):
        return result
    if is_skeleton(main.text) or is_blank(main.text):
        message = "Your code does nothing yet, so tests that pass by chance earn no marks."
        return deduct(result, [Note(AdjustmentKind.CONSTANT, message)])
    stubs = stubs_among(main.text)
    tried = [names_used(prepared.task.pytest, each.case.source) & stubs.keys() for each in prepared.cases]
    alone = (
        names
        for names, case in zip(tried, result.cases, strict=True)
        if case.verdict in _STUBS_VERDICTS and len(names) == 1
    )
    unwritten = {name for [name] in alone if all(stubs[name]) and name in prepared.key.readings[0].varying}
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
    return deduct(result, [Note(AdjustmentKind.CONSTANT, message)], result.mark - earned(prepared.task, without)[0])


def _unfinished(prepared: PreparedCase, outcome: Outcome, program: Program) -> CaseResult:
    if prepared.task.pytest and read_tests(outcome) is not None:
        message = (
            "pytest did not find this test. It is made from a value in your file, which has too many or too few items."
        )
        return prepared.failed(Verdict.MISSING, message)
    verdict = Verdict.CRASHED if outcome.ending is Ending.RETURNED else Verdict(outcome.ending.value)
    message = ending_message(outcome, prepared.task.limits, (program.main, *program.modules))
    return replace(prepared.failed(verdict, message, error_location(outcome)), limit=outcome.limit)


class _Suite:
    def __init__(self, prepared: PreparedTask, suite: Source, program: Program, sandbox: Sandbox) -> None:
        self._known = [each.case.source for each in prepared.cases]
        self._task, self._suite, self._program, self._sandbox = prepared.task, suite, without_plugins(program), sandbox
        self.close_calls: list[float] = []

    def results(self, cases: Sequence[PreparedCase], among: Sequence[PreparedCase]) -> Iterator[CaseResult]:
        """Run all of `among` at once; then singly each case that this left without a result, as when one hangs."""
        if not cases:
            return
        with self._sandbox.session() as session:
            step = suite_step(self._task, self._suite, [each.case.source for each in among], self._known)
            together = session.observe(self._program, [step])[0].outcome
            if together.limit and len(among) > 1:
                session.close_calls.clear()  # That run decides nothing.
            settled = together.ending is Ending.SYNTAX_ERROR or len(among) == 1
            for prepared in cases:
                outcome = together
                if not settled and self._find(prepared, outcome) is None:
                    step = suite_step(self._task, self._suite, [prepared.case.source], self._known)
                    short = (min(_SHORT[0], step.limits.seconds), _SHORT[1])
                    if self._task.limits.after_timeout == "short":
                        step = replace(step, group=self._task.id, short=short)
                    outcome = session.observe(self._program, [step])[0].outcome
                yield replace(self._result(prepared, outcome), test=self._source(prepared.case.source))
            self.close_calls += [each.share for each in session.close_calls]

    def _find(self, prepared: PreparedCase, outcome: Outcome) -> Tested | None:
        return next((test for test in read_tests(outcome) or () if test.name in (prepared.case.source, "")), None)

    def _source(self, name: str) -> str:
        span = definitions(self._suite).get(function_of(name), range(0))
        text = textwrap.dedent("\n".join(self._suite.text.split("\n")[span.start : span.stop]))
        return clip(text if text and "[" not in name else f"# {name}\n{text}".strip(), 1500)

    def _result(self, prepared: PreparedCase, outcome: Outcome) -> CaseResult:
        test = self._find(prepared, outcome)
        if test is None:
            return _unfinished(prepared, outcome, self._program)
        if test.outcome is TestOutcome.PASSED and test.name:
            return prepared.result(Verdict.PASSED)
        if test.outcome is TestOutcome.SKIPPED:
            return prepared.failed(Verdict.RAISED, "Your code made pytest skip this test.")
        if test.outcome is TestOutcome.MISSING:
            return prepared.failed(Verdict.MISSING, f"Your file does not define `{clip(test.message, 80)}`.")
        sources = (self._program.main, *self._program.modules)
        location = next((each for each in reversed(test.lines) if each.file in (own.name for own in sources)), None)
        if test.outcome is TestOutcome.ASSERTED and location is None:
            return prepared.failed(Verdict.WRONG_VALUE, f"This test failed: {test.message}")
        where = f" on {place_name(location, sources)}" if location else ""
        message = f"Your code stopped with an error{where}. {test.message}"
        if test.outcome is TestOutcome.PROMPTED:
            message = f"Your code asked for input{where}, but this test types none."
        elif test.outcome is TestOutcome.REFUSED:
            message = f"{message}\n{not_allowed(outcome)}".rstrip()
        # pytest gives an exception as "Class: message", and nothing more.
        error = test.message.partition(":")[0]
        return replace(prepared.failed(Verdict.RAISED, message, location), error=error if error.isidentifier() else "")


class _OwnTests:
    """Runs a student's tests on our solutions. They can read those, so all that is ever shown is which failed."""

    def __init__(self, task: Task, program: Program, sandbox: Sandbox) -> None:
        self._task, self._program, self._sandbox = task, program, sandbox

    def results(self, cases: Sequence[PreparedCase]) -> Iterator[CaseResult]:
        [loaded] = self._sandbox.observe(self._program, [load_step(self._task)])
        if loaded.outcome.ending is Ending.SYNTAX_ERROR:
            yield from (_unfinished(prepared, loaded.outcome, self._program) for prepared in cases)
            return
        fault, location = self._fault(self._run(self._task.references[0].text))
        for each in cases:
            if each.case.id == CORRECT:
                result = each.failed(Verdict.WRONG_VALUE, fault, location) if fault else each.result(Verdict.PASSED)
                yield replace(result, test="# Your tests, on a correct solution")
            else:
                yield replace(self._on_variant(each, fault), test=f"# Your tests, on a faulty solution: {each.case.id}")

    def _on_variant(self, prepared: PreparedCase, fault: str) -> CaseResult:
        if fault:
            message = "This counts only once all your tests pass on a correct solution."
            return replace(prepared.failed(Verdict.WRONG_VALUE, message), hint="")
        tests = self._run(prepared.case.files[0].data.decode())
        if tests is None or any(test.failed for test in tests):
            return prepared.result(Verdict.PASSED)
        message = "All your tests pass on this faulty solution. Add a test that its mistake would fail."
        return prepared.failed(Verdict.WRONG_VALUE, message)

    def _run(self, solution: str) -> list[Tested] | None:
        """Run the tests on one solution, in a new child, so that they can't tell the runs apart by counting them."""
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
