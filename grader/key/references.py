"""Loads each reference once, to learn whether it loads and what its function's parameters are."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from grader.formats.spec_notebooks import companions, is_notebook_name
from grader.formats.syntax_trees import statements_of
from grader.formats.text import did_you_mean
from grader.judge.channels.row import CALLS
from grader.judge.comparers import describe_error
from grader.judge.endings import error_location
from grader.key.missing_modules import imported_on, install_advice
from grader.model.errors import InputError, Place, Problem
from grader.model.files import Location, Source, line_name
from grader.model.key import Reading
from grader.model.observation import Ending, Outcome
from grader.model.spec import CaseKind, Spec, Task
from grader.model.values import Node
from grader.runs.checker import reference_program
from grader.runs.steps import called_function, file_name, load_step
from grader.sandbox.session import Session
from grader.sandbox.steps import Mode

_PARAMETERS = """
def _parameters(function):
    code = getattr(function, "__code__", None)
    if code is not None and not hasattr(function, "__wrapped__"):
        return list(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount * (not code.co_flags & 4)])
    import inspect
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [each.name for each in found if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
_parameters({function})
"""


def with_function(task: Task) -> Task:
    """The task with its `function` filled in, if all its calls call one function of its reference."""
    if task.function or not task.references or task.rules.forbid or task.rules.require:
        return task
    called = {called_function(task, case) for case in task.cases if case.kind in CALLS}
    if len(called) == 1 and called <= _functions(task.references[0]):
        return replace(task, function=called.pop())
    return task


def _functions(reference: Source) -> set[str]:
    return {node.name for node in statements_of(reference.text) if isinstance(node, ast.FunctionDef)}


def as_handed_in(task: Task, reference: Source) -> Source:
    """The reference under the name of the task's file. A notebook keeps its own, by which it is run as one."""
    return reference if is_notebook_name(reference.name) else replace(reference, name=file_name(task) or reference.name)


def line_in(reference: Source, location: Location) -> str:
    """Such as "line 7", or "cell 3, line 2". A module that a notebook writes is named by the cell that writes it."""
    return line_name(next((each for each in reference.beside if each.name == location.file), reference), location.line)


def read_references(spec: Spec, task: Task, session: Session) -> tuple[Reading, ...]:
    if not task.references:
        return (Reading(parameters=task.parameters),)
    found = [_parameters(spec, task, reference, session) for reference in task.references]
    parameters = task.parameters or found[0]
    if problems := list(_unknown_parameters(task, parameters)):
        raise InputError(problems)
    return tuple(
        Reading(reference, parameters, written=tuple(file.name for file in companions(reference)[1]))
        for reference in task.references
    )


def _parameters(spec: Spec, task: Task, reference: Source, session: Session) -> tuple[str, ...]:
    for line, error in reference.broken:
        message = f"the reference {reference.name} has a syntax error on {line_name(reference, line)}: {error}."
        raise InputError([Problem(_first_use(spec, reference), f"{message} Correct it.")])
    if task.own_tests and (is_notebook_name(reference.name) or reference.beside):
        message = (
            f"students' tests import the reference as one plain module, so it can't be the notebook {reference.name}."
        )
        raise InputError([Problem(task.place, f"{message} Give this task a .py file as its `reference`.")])
    if task.lint or (all(case.kind is CaseKind.PROGRAM for case in task.cases) and task.cases):
        return ()
    load = load_step(task)
    ask = replace(load, mode=Mode.CODE, source=_PARAMETERS.format(function=task.function or None), setup=task.setup)
    loaded, *asked = session.observe(reference_program(reference), [load, ask] if task.function else [load])
    if cause := _why_it_does_not_load(spec, reference, loaded.outcome):
        raise InputError([Problem(_first_use(spec, reference), f"the reference {reference.name} {cause}")])
    if not asked:
        return ()
    outcome = asked[0].outcome
    if isinstance(outcome.value, Node):
        return tuple(map(str, outcome.value.items))
    if outcome.ending is Ending.MISSING and outcome.detail == task.function:
        advice = did_you_mean(task.function, _functions(reference)) or " Add it, or correct `function`."
        message = f"the reference {reference.name} does not define `{task.function}`.{advice}"
    else:
        cause = describe_error(outcome.error) if outcome.error else f"{outcome.ending} {outcome.detail}".strip()
        lacks = outcome.error and outcome.error.types[0] == "ModuleNotFoundError" and install_advice(outcome.error.name)
        message = f"`setup` fails with the reference {reference.name}: {cause}. {lacks or 'Correct it.'}"
    raise InputError([Problem(task.place, message)])


def _first_use(spec: Spec, reference: Source) -> Place:
    """The place of the first task that uses a reference, so that a shared one is reported once."""
    return next(task.place for task in spec.tasks if reference in task.references)


def _why_it_does_not_load(spec: Spec, reference: Source, loaded: Outcome) -> str:
    if loaded.error and (location := error_location(loaded)):
        return f"has a syntax error on {line_in(reference, location)}: {loaded.error.message}. Correct it."
    if loaded.ending is not Ending.RETURNED:
        return f"does not load ({loaded.ending}). Put its top-level code under `if __name__ == '__main__':`."
    # A whole program is not meant to be imported, and what follows a prompt fails for want of the answer.
    is_program = any(
        case.kind is CaseKind.PROGRAM for task in spec.tasks if reference in task.references for case in task.cases
    )
    for at, statement in enumerate(loaded.abandoned):
        line = line_in(reference, statement.error_location)
        if statement.lacks_module:
            module = (
                imported_on(reference.text, statement.location.line) if statement.kind == "ModuleNotFoundError" else ""
            )
            return f"fails on {line}: {statement.detail}. {install_advice(module)}"
        if at == 0 and not is_program and statement.reason in ("raised", "overran"):
            return f"fails on {line} as it is imported: {statement.detail or 'it does not finish'}. Correct it."
    return ""


def _unknown_parameters(task: Task, parameters: tuple[str, ...]) -> Iterator[Problem]:
    named = [(task.place, name) for name, _ in task.arguments]
    named += [(case.place, name) for case in task.cases for name, _ in case.stated.after]
    for place, name in named:
        if name not in parameters:
            advice = did_you_mean(name, parameters) or f" Its parameters are: {', '.join(parameters) or 'none'}."
            yield Problem(place, f'`{task.function}` has no parameter "{name}" in the reference.{advice}')
