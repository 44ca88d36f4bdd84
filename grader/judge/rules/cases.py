"""A task's cases as code, which shows where they enter the student's file."""

import ast
import textwrap

from grader.judge.rules.scopes import Module, read_module
from grader.model.files import Source
from grader.model.spec import Case, CaseKind, Task

_SNIPPETS = (CaseKind.CALL, CaseKind.CODE, CaseKind.GENERATE)


def case_code(task: Task) -> Module | None:
    """The setup, with each case as a function, or the pytest file. None if nothing shows what the task runs."""
    if task.pytest:
        return read_module(Source("<tests>", task.pytest.text))
    if task.own_tests or not task.cases:
        return None
    functions = (_as_function(case, number) for number, case in enumerate(task.cases) if case.source.strip())
    return read_module(Source("<cases>", "\n".join([task.setup, *functions])))


def runs_the_program(task: Task) -> bool:
    return any(case.kind is CaseKind.PROGRAM for case in task.cases)


def has_unseen_cases(task: Task) -> bool:
    """A bundle lacks the code of hidden cases, which may call anything."""
    return not task.function and any(case.kind in _SNIPPETS and not case.source for case in task.cases)


def names_in_tests(tests: Module) -> set[str]:
    """A pytest file may get at the student's module in many ways, so any name that it holds may be the student's."""
    found = set()
    for node in tests.scope_of:
        match node:
            case ast.Name(name) | ast.Attribute(_, name) | ast.alias(name) | ast.Constant(str(name)):
                found.add(name)
    return found


def _as_function(case: Case, number: int) -> str:
    """Its variables are then its own, and are not taken for the student's or another case's."""
    generated = ", ".join(name for name, _ in case.generate.strategies) if case.generate else ""
    body = case.source if case.kind is CaseKind.CODE else f"(\n{case.source}\n)"
    return f"def _case_{number}({generated}):\n{textwrap.indent(body, '    ')}\n    pass"
