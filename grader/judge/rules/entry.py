"""Where a task enters a student's code: at its `function`, or else everywhere in the file."""

import ast
import textwrap
from collections.abc import Callable

from grader.formats.outline import first_line
from grader.judge.rules.classes import is_class
from grader.judge.rules.graph import START, Use
from grader.judge.rules.names import Code, Names
from grader.judge.rules.reach import Reach
from grader.judge.rules.scopes import COMPREHENSIONS, Module, read_module
from grader.judge.rules.trail import Site
from grader.judge.rules.vocabulary import Used
from grader.model.files import Source
from grader.model.spec import Case, CaseKind, Task


def find_uses(task: Task, names: Names, main: Module) -> dict[Used, list[Use]]:
    reach = Reach(names)
    if task.function:
        _enter_function(reach, task, names, main)
    else:
        reach.enter(Code(main, node) for node in (main.tree, *main.opened_by) if not isinstance(node, COMPREHENSIONS))
    is_narrow = task.function and task.rules.scope == "function"
    return reach.uses(_within(task.function, names, main) if is_narrow else None)


def find_parts(task: Task, names: Names, main: Module) -> list[Code]:
    """The student's code that the task's `function` certainly reaches."""
    reach = Reach(names)
    _enter_function(reach, task, names, main)
    return reach.sure_parts()


def _within(function: str, names: Names, main: Module) -> Callable[[Use], bool]:
    """A test of whether a use lies in the function's own definition, wherever that is written."""
    meanings = names.meanings(main, ast.Name(function))
    spans = [(each.module.source.name, _lines(each.node)) for each in meanings if isinstance(each, Code)]
    # A use with no line is the function itself, as in `total = sum`.
    return lambda use: (
        any(use.source.name == name and use.line in lines for name, lines in spans) if use.line else not spans
    )


def _lines(node: ast.AST) -> range:
    if not isinstance(node, ast.stmt | ast.expr):
        return range(0)
    return range(first_line(node) if isinstance(node, ast.stmt) else node.lineno, (node.end_lineno or node.lineno) + 1)


def _enter_function(reach: Reach, task: Task, names: Names, main: Module) -> None:
    entered = reach.enter_name(main, task.function)
    if not names.may_have_classes():
        return
    cases = _case_code(task)
    if cases:
        reach.read_cases(cases)
        # The function may be handed objects that a case has made.
        for code in filter(is_class, _named_by(cases, names)):
            reach.methods.meet(code)
    for code in entered:
        if is_class(code):
            reach.enter(reach.objects.all_members(code, setters=True), certain=cases is None)
        elif isinstance(code.node, ast.Call):
            for made in reach.objects.classes_of(code.module, code.node) or ():
                reach.enter(reach.objects.lookup(made, ["__call__"]))
        for made in reach.objects.returned_by(code) or ():
            reach.enter(reach.objects.lookup_each(made, ["__iter__", "__next__"]), False)  # An iterator is drained.
            if cases:
                _enter_operated(reach, made, cases, certain=is_class(code))


def _case_code(task: Task) -> Module | None:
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


def _named_by(cases: Module, names: Names) -> list[Code]:
    nodes = (node for node in cases.scope_of if isinstance(node, ast.Name | ast.Attribute))
    meanings = (each for node in nodes for each in names.meanings(cases, node))
    return [each for each in meanings if isinstance(each, Code) and each.module is not cases]


def _enter_operated(reach: Reach, code: Code, cases: Module, certain: bool) -> None:
    """The methods that the cases call on what the task's function or class gives them."""
    for node in cases.scope_of:
        for operation in reach.methods.operations_at(Site(START, cases, node)):
            classes = reach.objects.classes_of(cases, operation.operand) if operation.operand else None
            if classes is None or code in classes:
                methods = reach.objects.lookup(code, operation.methods, operation.assigns)
                reach.enter(methods, certain and (operation.spelt or classes is not None))
