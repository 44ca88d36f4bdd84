"""Whether a spec, its references and its example submissions agree, and what might make marks unfair."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from grader.authoring.contained_answers import contained_answers
from grader.authoring.do_nothing import check_do_nothing_answers
from grader.authoring.dropped_values import bare_expressions, probe_of, types_seen
from grader.authoring.grade_source import failed_cases, require_graded, try_source
from grader.authoring.idle_settings import idle_settings
from grader.authoring.remarks import Level, Remark
from grader.authoring.seed_dependence import rests_on_the_seed
from grader.formats.decoding import guess_warning
from grader.formats.outline import Definition
from grader.formats.rounding import round_mark, show_mark
from grader.formats.syntax_trees import statements_of
from grader.formats.text import clip, plural
from grader.inputs.generator_steps import reply, validity_step, with_generator
from grader.inputs.lock_file import lock_path
from grader.intake.submission import read_submission
from grader.key.build import ReferenceDisagrees, build_key
from grader.marks.merging import rubric_mark
from grader.model.errors import Place
from grader.model.files import Source
from grader.model.key import CaseKey, Key, TaskKey
from grader.model.results import NoteKind, SubmissionResult, TaskResult, Verdict
from grader.model.spec import Case, CaseKind, Example, Spec, Task
from grader.pipeline.submission import grade_submission
from grader.report.terminal import case_text
from grader.runs.checker import reference_program
from grader.runs.steps import steps_of
from grader.sandbox.sandbox import Sandbox

_HEADROOM = 10
"""A right solution may well be this many times slower than the reference."""


def verify(spec: Spec, sandbox: Sandbox) -> list[Remark]:
    """Check a spec against its references and examples. Raises InputError for one that can't be used at all."""
    remarks = [Remark(Level.WARNING, Place(spec.path), guess_warning(*each)) for each in spec.guessed_encodings]
    try:
        key = build_key(spec, sandbox)
    except ReferenceDisagrees as error:
        return remarks + [Remark(Level.FAILURE, problem.place, problem.message) for problem in error.problems]
    remarks += [remark for task_key in key.tasks for remark in _check_task(key, task_key, sandbox)]
    remarks += idle_settings(key)
    remarks += [remark for example in spec.examples for remark in _check_example(key, example, sandbox)]
    return list(dict.fromkeys(remarks))


def _check_rubric(task: Task) -> Iterator[Remark]:
    if not task.rubric:
        return
    least = rubric_mark(task, (item for item in task.rubric if item.marks < 0))
    most = rubric_mark(task, (item for item in task.rubric if item.marks > 0))
    if least == most and task.marks:
        remedy = (
            "It starts from full marks, so give its items negative marks, or write `rubric_start: zero`."
            if task.rubric_start == "full"
            else "It starts from zero, so give its items positive marks, or take out `rubric_start`."
        )
        yield Remark(Level.WARNING, task.place, f'the rubric of task "{task.id}" can\'t change its mark. {remedy}')
    elif most < task.marks:
        reach = f"gives at most {show_mark(most, task.marks)} of its {show_mark(task.marks)} marks"
        yield Remark(Level.WARNING, task.place, f'the rubric of task "{task.id}" {reach}. Add an item, or raise one.')


def _check_task(key: Key, task_key: TaskKey, sandbox: Sandbox) -> Iterator[Remark]:
    task = task_key.task
    if task.manual:
        yield from _check_rubric(task)
        return
    if not task.references and not task.lint:
        yield Remark(Level.NOTE, task.place, f'task "{task.id}" has no reference, so nothing checks what it states.')
    yield from _check_asks_again(task)
    for index, reading in enumerate(task_key.readings):
        if reading.reference is None or task.own_tests:
            continue
        yield from _check_reference(key, task_key, reading.reference, sandbox)
        cases = [each for each in task_key.cases if each.case.kind is not CaseKind.TEST]
        if seeded := [each.case for each in cases if rests_on_the_seed(task_key, each, reading.reference, sandbox)]:
            yield _seed_warning(task, seeded)
        yield from (remark for each in cases for remark in _check_time(task_key, each, index))
        yield from _check_tolerance(task, cases, index)
        yield from contained_answers(task_key, index)
        yield from _check_dropped_values(task_key, reading.reference, sandbox) if index == 0 else ()
    for case_key in task_key.cases:
        yield from _check_inputs(key.spec, task_key, case_key, sandbox)
    yield from check_do_nothing_answers(key, task_key, sandbox)


def _check_reference(key: Key, task_key: TaskKey, reference: Source, sandbox: Sandbox) -> Iterator[Remark]:
    """Report whatever marks the reference would lose if it were handed in."""
    task = task_key.task
    result = try_source(key, task_key, reference, sandbox)
    places = {each.case.id: each.case.place for each in task_key.cases}
    for case in failed_cases(result):
        message = (
            f'the reference {reference.name} fails case "{case.id}" of task "{task.id}" when it is handed in. It must '
            f"do the same on every run, and keep to the task's own contracts and checks.\n{case_text(case)}"
        )
        place = places.get(case.id, task.place)
        yield Remark(Level.FAILURE, place if place.file else task.place, message.replace("\n", "\n    "))
    for adjustment in result.adjustments:
        message = f'the reference {reference.name} would lose marks in task "{task.id}": {adjustment.message}'
        level, setting = (Level.WARNING, "lint") if task.lint else (Level.FAILURE, f"{adjustment.kind}s")
        yield Remark(level, task.place, f"{message} Change the reference or the task's `{setting}`.")


def _check_asks_again(task: Task) -> Iterator[Remark]:
    """Warn, once for a task, if a program could accept a bad line and still pass, by asking again afterwards."""
    for case in (each for each in task.cases if each.stated.asks_again and each.input):
        is_free = case.compare.text in ("contains", "ignored") or case.stated.matches
        if is_free and not case.stated.never_matches:
            message = (
                f'in case "{case.id}" of task "{task.id}", a program that accepts the last line, prints an answer and '
                "then asks again would pass, since any further text is allowed. Give each case that has `asks_again` "
                "a `never_matches` with a pattern that only an answer has."
            )
            yield Remark(Level.WARNING, case.place, message)
            return


def _seed_warning(task: Task, cases: list[Case]) -> Remark:
    named = clip(", ".join(f'"{case.id}"' for case in cases), 80)
    message = (
        f'in {"cases" if cases[1:] else "case"} {named} of task "{task.id}", what the reference does depends on the '
        "random seed, so a right solution that draws its numbers another way would fail. Judge it with `check` and "
        "`repeat`. If students must draw the very same numbers, say so by calling `random.seed` in the case."
    )
    return Remark(Level.WARNING, cases[0].place, message)


def _check_time(task_key: TaskKey, case_key: CaseKey, reading: int) -> Iterator[Remark]:
    limits, runs = task_key.task.limits, case_key.answers[reading].runs
    cpu = max((run.cpu for run in runs), default=0)
    # Time by the clock swells on a busy machine, so only a long wait counts.
    wall = max((run.wall - run.cpu for run in runs), default=0)
    for name, used, limit, headroom in (
        ("seconds", cpu, limits.seconds, _HEADROOM),
        ("wall_seconds", wall, limits.wall, 3),
    ):
        if used * headroom > limit:
            message = (
                f'in case "{case_key.case.id}" of task "{task_key.task.id}", the reference takes {used:.2g} s, too '
                f"near the time limit of {limit:g} s: a slower right solution would time out. Raise `{name}` "
                f"under `limits` to {used * headroom * 1.2:.2g} or more, or use smaller inputs."
            )
            yield Remark(Level.WARNING, case_key.case.place, message)


def _check_tolerance(task: Task, cases: list[CaseKey], reading: int) -> Iterator[Remark]:
    """Warn if every float answer is within the tolerance of 0. One tiny answer among others is only rounding."""
    answers = [
        (abs(value), each.case.compare.tolerance.absolute)
        for each in cases
        for run in each.answers[reading].runs
        if not each.case.check and isinstance(value := run.outcome.value, float) and value
    ]
    if answers and all(size <= absolute for size, absolute in answers):
        message = (
            f'in task "{task.id}", every float that the reference returns is within the absolute tolerance of 0, so '
            "any other tiny number would pass. Write `compare: {tolerance: {absolute: 0, relative: 1e-6}}`."
        )
        yield Remark(Level.WARNING, task.place, message)


def _check_dropped_values(task_key: TaskKey, reference: Source, sandbox: Sandbox) -> Iterator[Remark]:
    """Warn of snippets' lines that have a value which nothing looks at."""
    own = {
        node.name for node in ast.walk(ast.Module(statements_of(reference.text), [])) if isinstance(node, Definition)
    }
    for case_key in task_key.cases:
        case = case_key.case
        statements = statements_of(case.source) if case.kind is CaseKind.CODE and not case.stated.session else []
        bare = {at: it for at, it in enumerate(bare_expressions(statements)) if it is not statements[-1]}
        if not (bare := {at: it for at, it in bare.items() if _may_be_the_students(it.value, own)}):
            continue
        step = replace(steps_of(task_key, case_key)[0], source=probe_of(case.source), group="", short=None)
        seen = types_seen(sandbox.observe(reference_program(reference), [step])[0].outcome)
        if dropped := [it for at, it in bare.items() if at in seen]:
            first = clip(ast.unparse(dropped[0]), 80)
            others = (
                f", as {'is that' if len(dropped) == 2 else 'are those'} of {plural(len(dropped) - 1, 'later line')}"
            )
            message = (
                f'in case "{case.id}" of task "{task_key.task.id}", the value of `{first}` on line {dropped[0].lineno} '
                f"of its code is dropped{others if dropped[1:] else ''}, so a wrong one would pass. Only a last line's "
                f"value is compared. Write `print({first})` or use a `doctest` case. "
                f"If it doesn't matter, write `_ = {first}`."
            )
            yield Remark(Level.WARNING, case.place, message)


def _may_be_the_students(expression: ast.expr, own: set[str]) -> bool:
    """False for `print`, and for a library's method such as `file.write`, which is called for what it does."""
    match expression:
        case ast.Call(ast.Name("print")):
            return False
        case ast.Call(ast.Attribute(_, method)):
            return method in own
    return True


def _check_inputs(spec: Spec, task_key: TaskKey, case_key: CaseKey, sandbox: Sandbox) -> Iterator[Remark]:
    """Report locked inputs that are too few, or that the strategies no longer allow: the lock outlives changes."""
    task, case, inputs = task_key.task, case_key.case, case_key.inputs
    if not (case.generate and inputs and task.references):
        return
    if case.generate.where and 4 * len(inputs.values) < case.generate.count:
        message = (
            f'case "{case.id}" of task "{task.id}" has only {plural(len(inputs.values), "input")} of the '
            f"{case.generate.count} asked for. If there are more, `where` is too seldom true: narrow the strategies."
        )
        yield Remark(Level.NOTE, case.place, message)
    step = validity_step(task, case.generate, inputs.names, inputs.values)
    answers = reply(sandbox.observe(with_generator(task.references[0]), [step])[0]) or ()
    if invalid := [literal for literal, valid in zip(inputs.values, answers, strict=False) if valid is False]:
        message = (
            f'case "{case.id}" of task "{task.id}" has {plural(len(invalid), "locked input")} that its strategies and '
            f"`where` no longer allow, such as {clip(invalid[0], 80)}. To draw new ones, delete its entry in "
            f"{lock_path(spec).name}."
        )
        yield Remark(Level.WARNING, case.place, message)


def _check_example(key: Key, example: Example, sandbox: Sandbox) -> Iterator[Remark]:
    result = grade_submission(key, read_submission(Path(example.path), key.spec), sandbox, explain=False)
    for task_key, task in zip(key.tasks, result.tasks, strict=True):
        require_graded(task_key.task, task)
    for note in result.notes:
        if note.kind == NoteKind.ENCODING:
            yield Remark(Level.WARNING, example.place, f"in the example {example.path}, {note.message}")
    by_id = {task.id: task for task in result.tasks}
    if example.mark is not None:
        yield from _check_mark(example, result, "", example.mark, list(result.tasks))
    for task_id, mark in example.task_marks:
        yield from _check_mark(example, result, f' in task "{task_id}"', mark, [by_id[task_id]])


def _check_mark(
    example: Example, result: SubmissionResult, where: str, stated: Fraction, tasks: list[TaskResult]
) -> Iterator[Remark]:
    """Report an example that does not earn its stated mark. Manual tasks count as 0."""
    mark = sum((task.mark for task in tasks if task.mark), Fraction(0))
    if not where:
        mark = sum((each.amount for each in result.adjustments), mark)
    most = sum((task.max_mark for task in tasks), Fraction(0))
    if any(task.mark is None and not task.manual for task in tasks):
        faults = [case.message for task in tasks for case in task.cases if case.verdict is Verdict.GRADER_ERROR]
        message = f"the example {example.path} gets no mark{where}. {' '.join([*result.review, *faults[:1]])}"
        yield Remark(Level.FAILURE, example.place, message)
    elif stated != mark and round_mark(stated) != round_mark(mark, most):
        message = f"the example {example.path} earns {show_mark(mark, most)}{where}, not {show_mark(stated)}."
        yield Remark(Level.FAILURE, example.place, "\n    ".join([message, *_losses(tasks)]))


def _losses(tasks: list[TaskResult]) -> Iterator[str]:
    for task in tasks:
        causes = [f"case {case.id} ({case.verdict})" for case in failed_cases(task)]
        causes += [each.kind for each in task.adjustments]
        standing = f"{task.id}: {show_mark(task.mark or Fraction(0), task.max_mark)} of {show_mark(task.max_mark)}"
        yield clip(f"{standing}; lost on {', '.join(causes)}" if causes else standing, 200)
