"""Builds the key, by running the references. Whatever is wrong with a spec is found here, before anyone is marked."""

import ast
import hashlib
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice

from grader.judge.channels.row import CALLS
from grader.judge.channels.table import ROWS, can_sweep
from grader.judge.comparers import describe_error
from grader.judge.dialogue import Screen
from grader.key.fairness import ReferenceRun, uncomparable, unknown_fields, unwatched_arguments
from grader.key.libraries import with_libraries, with_packages
from grader.key.lint import with_lint_settled
from grader.key.needs import DIFFERENCES, ORDER_ADVICE, Needs, NeedsNative, needs_native
from grader.key.references import read_references, with_function
from grader.key.sessions import contradicted_lines
from grader.model.errors import GraderFault, InputError, Problem
from grader.model.files import Source
from grader.model.key import Answer, CaseKey, Inputs, Key, Reading, TaskKey
from grader.model.observation import Ending, Observation, Outcome
from grader.model.results import SandboxKind, Verdict
from grader.model.spec import Case, CaseKind, Contract, Spec, Stated, Task
from grader.model.values import Kind, Node, nodes_in
from grader.runs.case_names import own_names, symbols_of
from grader.runs.case_source import asserts, final_command
from grader.runs.checker import CheckerFault, reference_program, run_checker
from grader.runs.steps import called_function, load_step, step_on, steps_of, sweep_step
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.session import Session
from grader.sandbox.steps import Mode, Program

_FURTHER = 100


class ReferenceDisagrees(InputError):
    """The spec can be run, but its reference contradicts it, or itself."""


def build_key(spec: Spec, sandbox: Sandbox) -> Key:
    try:
        return _build(spec, sandbox)
    except InputError as error:
        if sandbox.kind is SandboxKind.NATIVE or isinstance(error, NeedsNative):
            raise
        problems = error.problems
        why = ORDER_ADVICE if isinstance(error, ReferenceDisagrees) else DIFFERENCES
    # What is wrong in both sandboxes is the spec's fault, and comes first.
    with sandbox.natively() as native:
        _build(spec, native)
    only_here = f"That happens only in the WebAssembly sandbox: natively, the spec is sound. {why}"
    raise needs_native(replace(each, message=f"{each.message}\n  {only_here}") for each in problems)


def _build(spec: Spec, sandbox: Sandbox) -> Key:
    spec, sandbox.lack = replace(spec, tasks=tuple(map(with_function, spec.tasks))), ""
    spec = with_lint_settled(spec, sandbox)
    spec = with_libraries(spec, sandbox)
    needs = Needs(spec, sandbox)
    # The second session runs everything again, in another child.
    with sandbox.session() as session, sandbox.session() as second:
        builder = _Builder(spec, session, second, needs)
        readings = builder.readings()
        inputs = builder.inputs(readings, sandbox)
        tasks = tuple(builder.task_key(task, readings.get(task.id, ()), inputs) for task in spec.tasks)
    tasks = tuple(builder.with_tests(key, tasks, sandbox) for key in tasks)
    needs.refuse()
    if sandbox.lack and (builder.faults or builder.disagreements):
        raise GraderFault(sandbox.lack)
    if faults := builder.faults or list(unknown_fields(tasks)):
        raise InputError(sorted(faults + builder.disagreements))
    if builder.disagreements:
        raise ReferenceDisagrees(sorted(builder.disagreements))
    texts = dict.fromkeys(it.text for task in spec.tasks for each in task.references for it in (each, *each.beside))
    tasks = with_packages(spec, tasks, sandbox)
    spec = replace(spec, tasks=tuple(key.task for key in tasks))
    return Key(spec, tasks, hashlib.sha256("\0".join(texts).encode("utf-8", "replace")).hexdigest())


class _Builder:
    def __init__(self, spec: Spec, session: Session, second: Session, needs: Needs) -> None:
        self._spec, self._session, self._second, self._needs = spec, session, second, needs
        self.faults: list[Problem] = []
        self.disagreements: list[Problem] = []

    def readings(self) -> dict[str, tuple[Reading, ...]]:
        readings = {}
        for task in (task for task in self._spec.tasks if not task.manual):
            try:
                with self._needs.of(task, task.place):
                    readings[task.id] = read_references(self._spec, task, self._session)
            except InputError as error:
                self.faults += error.problems
        return readings

    def inputs(self, readings: dict[str, tuple[Reading, ...]], sandbox: Sandbox) -> dict[tuple[str, str], Inputs]:
        if not any(case.generate for task in self._spec.tasks for case in task.cases):
            return {}
        from grader.inputs.locking import lock_inputs

        try:
            return lock_inputs(self._spec, sandbox, {id: each[0].parameters for id, each in readings.items()})
        except InputError as error:
            self.faults += error.problems
            return {}

    def task_key(self, task: Task, readings: tuple[Reading, ...], inputs: dict[tuple[str, str], Inputs]) -> TaskKey:
        if not readings or task.pytest or task.own_tests:
            return TaskKey(task, readings)
        known = len(self.faults)
        cases = tuple(
            CaseKey(case, (), self._stated(task, case), inputs.get((task.id, case.id)), own_names=own_names(task, case))
            for case in task.cases
            if case.generate is None or (task.id, case.id) in inputs
        )
        key = TaskKey(task, readings, cases)
        if len(self.faults) > known:
            return key
        if not task.references:
            self.faults += _unusable_without_reference(key)
            return key
        runs = [self._run(key, reading, self._session) for reading in readings]
        if (longer := self._drawn_to_their_ends(key, runs[0])) != key:
            key, runs = longer, [self._run(longer, reading, self._session) for reading in readings]
        blank, key = key, _with_answers(key, runs)
        for number, reading in enumerate(readings):
            self._examine(key, number, self._run(blank, reading, self._second))
        if len(self.faults) == known:
            self.faults += unwatched_arguments(key)
        if self.faults or self.disagreements:
            return key
        return replace(key, cases=tuple(self._with_shortcuts(key, case_key) for case_key in key.cases))

    def with_tests(self, key: TaskKey, others: tuple[TaskKey, ...], sandbox: Sandbox) -> TaskKey:
        if not key.readings or not (key.task.pytest or key.task.own_tests):
            return key
        if key.task.own_tests and (self.faults or self.disagreements):
            return key  # Its variants are tried on the other tasks' cases.
        from grader.key.suite_cases import suite_key

        try:
            # What a faulty variant needs is no need of the task's.
            with self._needs.of(key.task, key.task.place) if key.task.pytest else nullcontext():
                return suite_key(key.task, key.readings, others, sandbox)
        except InputError as error:
            self.faults += error.problems
            return key

    def _stated(self, task: Task, case: Case) -> Observation | None:
        """Works out the values that a case states. They are Python, so they too run in the sandbox."""
        sources = [source for source in (case.stated.returns, *dict(case.stated.after).values()) if source is not None]
        if not sources:
            return None
        listed = ", ".join(f"(\n{source}\n)" for source in sources)
        step = replace(load_step(task), mode=Mode.CALL, source=f"[{listed}]", fields=case.compare.fields)
        step = replace(step, setup=task.setup, names=("inf", "nan"), values=("(inf, nan)",), now=case.now)
        program = reference_program(task.references[0]) if task.references else Program(Source("stated.py", ""))
        if not task.references and not _needs_setup(step.source, task.setup):
            step = replace(step, setup="")  # It may need the student's module.
        with self._needs.of(task, case.place):
            [observation] = self._session.observe(program, [step])
        outcome = observation.outcome
        if outcome.ending is not Ending.RETURNED:
            cause = describe_error(outcome.error) if outcome.error else outcome.limit or outcome.ending
            if outcome.ending is Ending.MISSING:
                cause = f"`{outcome.detail}` is not defined. If it is text, put it in quotes"
            self.faults.append(Problem(case.place, f"a value that this case states can't be worked out: {cause}."))
        return observation

    def _run(self, key: TaskKey, reading: Reading, session: Session) -> list[list[Observation]]:
        runs = []
        for case_key in key.cases:
            with self._needs.of(key.task, case_key.case.place):
                runs.append(session.observe(_program(reading), steps_of(key, case_key), give_up=True))
        return runs

    def _drawn_to_their_ends(self, key: TaskKey, runs: list[list[Observation]]) -> TaskKey:
        """The limit on items is for iterators with no end. Of one that does end, every item should be compared."""
        cases = list(key.cases)
        for at, seen in enumerate(runs):
            if any(_goes_on(run.outcome) for run in seen):
                longer = replace(cases[at], iterator_items=_FURTHER * key.task.limits.iterator_items)
                again = self._session.observe(_program(key.readings[0]), steps_of(key, longer), give_up=True)
                quick = all(run.cpu < key.task.limits.seconds / 10 for run in again)
                alike = [run.outcome.ending for run in again] == [run.outcome.ending for run in seen]
                if quick and alike and not any(_goes_on(run.outcome) for run in again):
                    cases[at] = longer
        return replace(key, cases=tuple(cases))

    def _examine(self, key: TaskKey, reading: int, again: list[list[Observation]]) -> None:
        """Notes what is wrong with a reading: at most one problem for each case, and one for a shared cause."""
        uncontracted: set[str] = set()
        for case_key, second in zip(key.cases, again, strict=True):
            if problem := next(contradicted_lines(key, reading, case_key), None):
                self.disagreements.append(problem)
                continue
            trial = ReferenceRun(key, reading, case_key)
            for found, messages in (
                (self.faults, trial.unfinished()),
                (self.faults, trial.uncontracted(uncontracted)),
                (self.faults, trial.unfair()),
                (self.disagreements, trial.contradictions()),
                (self.disagreements, trial.unsteadiness(second)),
                (self.faults, self._rejections(key, reading, case_key)),
            ):
                if message := next(messages, ""):
                    # One missing package fails every case in the same words.
                    if not (trial.lacks_module and any(each.message == message for each in found)):
                        found.append(Problem(case_key.case.place, message))
                    break

    def _rejections(self, key: TaskKey, reading: int, case_key: CaseKey) -> Iterator[str]:
        """Says so if the case's checker fails on, or rejects, the reference's own answers."""
        outcomes = [run.outcome for run in case_key.answers[reading].runs if run.outcome.ending is Ending.RETURNED]
        if not case_key.case.check or case_key.case.stated.asks_again:
            return
        try:
            with self._needs.of(key.task, case_key.case.place):
                findings = run_checker(key, reading, case_key, [(each, each) for each in outcomes], self._session)
        except CheckerFault as fault:
            yield f"{fault}. It must be a function of (args, result, expected), in `checks` or the reference."
            return
        for finding in islice((each for each in findings if each.verdict is not Verdict.PASSED), 1):
            yield f"the checker rejects the reference's own answer: {finding.message} Correct one of them."

    def _with_shortcuts(self, key: TaskKey, case_key: CaseKey) -> CaseKey:
        """Add what makes a generated case quick to pass, and its failures small."""
        if case_key.inputs is None:
            return case_key
        answers = []
        for reading, answer in zip(key.readings, case_key.answers, strict=True):
            sweep = replace(sweep_step(key, case_key), short=None)
            spare = [replace(step_on(key, case_key, value), group="", short=None) for value in case_key.inputs.spare]
            swept, *spares = self._session.observe(_program(reading), [sweep, *spare])
            answers.append(replace(answer, spare=tuple(spares), fingerprints=_fingerprints(case_key, answer, swept)))
        return replace(case_key, answers=tuple(answers))


def _program(reading: Reading) -> Program:
    assert reading.reference is not None
    return reference_program(reading.reference)


def _goes_on(outcome: Outcome) -> bool:
    return any(node.kind is Kind.ITERATOR and node.text for node in nodes_in([outcome.value]))


def _needs_setup(source: str, setup: str) -> bool:
    used = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
    if any(isinstance(node, ast.alias) and node.name == "*" for node in ast.walk(ast.parse(setup))):
        return bool(used)
    if (table := symbols_of(setup)) is None:
        return True  # Running it reports this.
    return any(each.get_name() in used and (each.is_assigned() or each.is_imported()) for each in table.get_symbols())


def _fingerprints(case_key: CaseKey, answer: Answer, swept: Observation) -> tuple[int, ...]:
    """The sweep's fingerprint for each input; none at all where one could miss a difference."""
    listed = swept.outcome.value
    if not isinstance(listed, Node) or not can_sweep(case_key.case, (run.outcome for run in answer.runs)):
        return ()
    fingerprints = tuple(each for each in listed.items if isinstance(each, int))
    return fingerprints if len(fingerprints) == len(answer.runs) else ()


def _with_answers(key: TaskKey, runs: list[list[list[Observation]]]) -> TaskKey:
    """The key with what its references did. `runs` is by reading, then by case."""
    task = key.task
    cases = [case_key.case for case_key in key.cases]
    called = [called_function(task, case) or final_command(case, cases) for case in cases]
    readings, answers = [], []
    for reading, by_case in zip(key.readings, runs, strict=True):
        seen = [
            (case, name, run.outcome) for case, name, each in zip(cases, called, by_case, strict=True) for run in each
        ]
        prints = any(Screen(outcome, case).text for case, _, outcome in seen if case.kind in CALLS)
        exits = any(
            outcome.exit_code or case.stated.exit_code is not None
            for case, _, outcome in seen
            if case.kind is CaseKind.PROGRAM
        )
        quiet = all(
            Screen(outcome, case).text == outcome.said for case, _, outcome in seen if case.kind is not CaseKind.PROGRAM
        )
        readings.append(replace(reading, prints=prints, exits=exits, quiet=quiet))
        works = {name for _, name, outcome in seen if any(row.has_effect(outcome) for row in ROWS)}
        works |= {task.function} if Contract.IN_PLACE in dict(task.arguments).values() else set()
        procedures = works - {name for _, name, outcome in seen if outcome.value is not None} - {"", "print"}
        answers.append(
            [Answer(tuple(each), procedure=name in procedures) for name, each in zip(called, by_case, strict=True)]
        )
    keyed = (replace(case_key, answers=tuple(each[at] for each in answers)) for at, case_key in enumerate(key.cases))
    return TaskKey(task, tuple(readings), tuple(keyed))


def _unusable_without_reference(key: TaskKey) -> Iterator[Problem]:
    task = key.task
    for case_key in key.cases:
        if case_key.stated and (advice := uncomparable([case_key.stated.outcome.value])):
            yield Problem(case_key.case.place, f"this case would compare {advice}")
    in_place = [name for name, contract in task.arguments if contract is Contract.IN_PLACE]
    for case in task.cases:
        names = [name for name, _ in (*case.stated.after, *task.arguments)]
        if case.stated == Stated() and not asserts(case):
            message = "with no reference, this case compares nothing. State `returns`, `after`, `prints` or `raises`."
            yield Problem(case.place, message)
        elif unknown := [name for name in names if name not in task.parameters]:
            yield Problem(task.place, f'with no reference, `parameters` must name the arguments, "{unknown[0]}" too.')
        elif case.kind is CaseKind.CALL and not case.stated.raises:
            for name in set(in_place) - set(dict(case.stated.after)):
                yield Problem(case.place, f"with no reference, say what `{name}` becomes: `after: {{{name}: …}}`.")
