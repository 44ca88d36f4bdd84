"""A task's cases as code, which shows where they enter the student's file."""

import textwrap

from grader.judge.rules.scopes import Module, read_module
from grader.model.files import Source
from grader.model.spec import Case, CaseKind, Task


def case_code(task: Task) -> Module | None:
    """The setup, with each case as a function, or the pytest file. None if nothing shows what the task runs."""
    if task.pytest:
        return read_module(Source("<tests>", task.pytest.text))
    if task.own_tests or not task.cases:
        return None
    functions = (_as_function(case, number) for number, case in enumerate(task.cases) if case.source.strip())
    return read_module(Source("<cases>", "\n".join([task.setup, *functions])))


def _as_function(case: Case, number: int) -> str:
    """Its variables are then its own, and are not taken for the student's or another case's."""
    generated = ", ".join(name for name, _ in case.generate.strategies) if case.generate else ""
    body = case.source if case.kind is CaseKind.CODE else f"(\n{case.source}\n)"
    return f"def _case_{number}({generated}):\n{textwrap.indent(body, '    ')}\n    pass"
