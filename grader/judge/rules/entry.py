"""Where a task enters a student's code: at its `function`, or else everywhere in the file."""

import ast

from grader.judge.rules.cases import case_code
from grader.judge.rules.classes import is_class, member_names, members
from grader.judge.rules.graph import START, Use
from grader.judge.rules.names import Code, Names
from grader.judge.rules.reach import Reach
from grader.judge.rules.scopes import DEFINITIONS, Module
from grader.judge.rules.trail import Site
from grader.judge.rules.vocabulary import Used
from grader.model.spec import Task


def find_uses(task: Task, names: Names, main: Module) -> dict[Used, list[Use]]:
    reach = Reach(names)
    if task.function:
        _enter_function(reach, task, names, main)
    else:
        _enter_everywhere(reach, main)
    return reach.uses()


def _enter_function(reach: Reach, task: Task, names: Names, main: Module) -> None:
    entered = reach.enter_name(main, task.function)
    if not names.may_have_classes():
        return
    cases = case_code(task)
    if cases:
        reach.read_cases(cases)
        # The function may be handed objects that a case has made.
        for code in _named_by(cases, names):
            if is_class(code):
                reach.methods.meet(code)
    for code in entered:
        if is_class(code):
            _enter_members(reach, code, certain=cases is None)
        elif isinstance(code.node, ast.Call):
            for made in reach.objects.classes_of(code.module, code.node) or ():
                _enter_methods(reach, made, ["__call__"], certain=True)
        for made in reach.objects.returned_by(code) or ():
            _enter_methods(reach, made, ["__iter__", "__next__"], certain=False)  # An iterator is drained.
            if cases:
                _enter_operated(reach, made, cases, certain=is_class(code))


def _enter_methods(reach: Reach, code: Code, methods: list[str], certain: bool) -> None:
    for name in methods:
        for member in reach.objects.lookup(code, [name]):
            reach.enter(member, certain)


def _named_by(cases: Module, names: Names) -> list[Code]:
    nodes = (node for node in cases.scope_of if isinstance(node, ast.Name | ast.Attribute))
    meanings = (each for node in nodes for each in names.meanings(cases, node))
    return [each for each in meanings if isinstance(each, Code) and each.module is not cases]


def _enter_members(reach: Reach, code: Code, certain: bool) -> None:
    for each in reach.objects.lineage(code):
        for name in member_names(each):
            for member in (*members(each, name), *members(each, name, assigns=True)):
                reach.enter(member, certain)


def _enter_operated(reach: Reach, code: Code, cases: Module, certain: bool) -> None:
    """The methods that the cases call on what the task's function or class gives them."""
    for node in cases.scope_of:
        for operation in reach.methods.operations_at(Site(START, cases, node)):
            classes = reach.objects.classes_of(cases, operation.operand) if operation.operand else None
            if classes is None or code in classes:
                for member in reach.objects.lookup(code, operation.methods, operation.assigns):
                    reach.enter(member, certain and (operation.spelt or classes is not None))


def _enter_everywhere(reach: Reach, main: Module) -> None:
    for node in (main.tree, *main.opened_by):
        if isinstance(node, (ast.Module, ast.Lambda, *DEFINITIONS)):
            reach.enter(Code(main, node))
