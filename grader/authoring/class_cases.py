"""First cases for a class. They use only its public methods, so a student may keep other fields."""

import ast
from collections.abc import Sequence

from grader.authoring.solution import Parameter
from grader.authoring.solution_runs import MODEST, SolutionRunner, call_texts, guesses, samples
from grader.model.spec import Case, CaseKind
from grader.model.values import Kind, Node


def class_cases(runner: SolutionRunner, definition: ast.ClassDef) -> list[Case]:
    """Its doctests, and scripts that make an object and call each public method twice."""
    cases = [case for case in runner.solution.examples(definition.name) if case.kind is CaseKind.CODE]
    cases += [Case("", CaseKind.CODE, script) for turn in (0, 1) if (script := _script(runner, definition, turn))]
    usable = {case.source: case for case, outcome in runner.usable(cases) if outcome.printed.strip()}
    return list(usable.values())


def _script(runner: SolutionRunner, definition: ast.ClassDef, turn: int) -> str:
    methods = {each.name: each for each in definition.body if isinstance(each, ast.FunctionDef)}
    parameters = runner.solution.parameters(methods.get("__init__") or _fields(definition), is_method=True)
    script = _extended(runner, "", f"item = {definition.name}", parameters, turn)
    public = [each for name, each in methods.items() if not name.startswith("_")]
    for index, method in enumerate(public * 2 if script else []):
        decorators = set(map(ast.unparse, method.decorator_list))
        if "property" in decorators or any(each.endswith(".setter") for each in decorators):
            script = _extended(runner, script, f"item.{method.name}", None, 0) or script
        else:
            parameters = runner.solution.parameters(method, is_method="staticmethod" not in decorators)
            script = _extended(runner, script, f"item.{method.name}", parameters, turn + 2 * index + 2) or script
    for name, line in (("__str__", "str(item)"), ("__len__", "len(item)")):
        if script and name in methods:
            script = _extended(runner, script, line, None, 0) or script
    return script


def _fields(definition: ast.ClassDef) -> ast.FunctionDef:
    """The `__init__` that a dataclass is given."""
    fields = [ast.unparse(each) for each in definition.body if isinstance(each, ast.AnnAssign) and not each.value]
    [function] = ast.parse(f"def __init__(self, {', '.join(fields if definition.decorator_list else [])}): pass").body
    assert isinstance(function, ast.FunctionDef)
    return function


def _extended(
    runner: SolutionRunner, script: str, callee: str, parameters: Sequence[Parameter] | None, turn: int
) -> str:
    """The script with one more line, which prints the call's result if it has one; empty if no guess works."""
    lines = [callee]
    if parameters is not None:
        literals = [each for shapes in guesses(parameters) for each in samples(shapes, MODEST, [3] * (turn + 1))[-1:]]
        lines = call_texts(callee, parameters, literals[:20])
    for case, outcome in runner.usable([Case("", CaseKind.CODE, script + line) for line in lines]):
        line = case.source.removeprefix(script)
        if not outcome.error:
            shown = outcome.value is not None and not (
                isinstance(outcome.value, Node) and outcome.value.kind in (Kind.OBJECT, Kind.ITERATOR)
            )
            return f"{script}print({line})\n" if shown else f"{script}{line}\n"
    return ""
