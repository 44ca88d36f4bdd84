"""Runs a pytest file in the sandbox, and reads what came of each test."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from importlib import resources

from grader.formats.syntax_trees import parse
from grader.model.files import File, Location, Source
from grader.model.observation import Ending, Outcome
from grader.model.spec import Task
from grader.model.values import Kind, Node, Value
from grader.runs.steps import file_name, load_step
from grader.sandbox.child.protocol import LOADER
from grader.sandbox.steps import Mode, Program, Step

_RUNNER = "_grader_suite"
_PYTEST_SECONDS = 0.5
"""What pytest itself may take, on top of the task's limit."""
_STEERS_PYTEST = re.compile(r"(.*/)?conftest\.py$|(_?pytest\w*|pluggy|py|iniconfig|packaging)(\.py$|/)")


class TestOutcome(StrEnum):
    PASSED = "passed"
    SKIPPED = "skipped"
    ASSERTED = "asserted"
    RAISED = "raised"
    REFUSED = "refused"
    """It raised PermissionError, as what the sandbox doesn't allow does."""
    PROMPTED = "prompted"
    MISSING = "missing"


@dataclass(frozen=True)
class Tested:
    name: str
    """Empty if the file could not be collected."""
    outcome: TestOutcome
    message: str
    """Why it failed, or the name that is missing."""
    lines: tuple[Location, ...]

    @property
    def failed(self) -> bool:
        return self.outcome not in (TestOutcome.PASSED, TestOutcome.SKIPPED)


def suite_step(
    task: Task,
    suite: Source,
    names: Sequence[str] | None = None,
    known: Sequence[str] = (),
    files: tuple[File, ...] = (),
) -> Step:
    """The step that runs the named tests, or all, on the main module. `known` are the task's tests in order."""
    module = file_name(task).removesuffix(".py") if task.pytest else ""
    file = suite.name.rpartition("/")[2]
    functions = set(map(function_of, names or ()))
    siblings = [name for name in known if name not in functions and function_of(name) in functions]
    call = f"run({file!r}, {names and list(names)!r}, {siblings!r}, {module!r}, {_imported(suite, module)!r}, {LOADER})"
    runner = File(f"{_RUNNER}.py", (resources.files("grader.sandbox.child") / "pytest_runner.py").read_bytes())
    return replace(
        load_step(task),
        mode=Mode.TESTS,
        source=f"import {_RUNNER}\n{_RUNNER}.{call}",
        limits=replace(task.limits, seconds=task.limits.seconds + _PYTEST_SECONDS, wall_seconds=task.limits.wall),
        setup=task.setup,
        files=(*task.files, *files, runner, File(file, suite.text.encode("utf-8", "replace"))),
    )


def _imported(suite: Source, module: str) -> list[str]:
    tree = parse(suite.text)
    imports = [node for node in (tree.body if tree else ()) if isinstance(node, ast.ImportFrom)]
    return [alias.name for node in imports if node.module == module for alias in node.names if alias.name != "*"]


def own_tests_run(task: Task, tests: Program, tested: str) -> tuple[Program, Step]:
    """What runs a student's tests on a solution of ours, which takes the place of any that they handed in."""
    assert task.own_tests is not None
    solution = File(task.own_tests.module, tested.encode("utf-8", "replace"))
    step = suite_step(task, Source("test_own.py", tests.main.text), files=(solution,))
    return without_plugins(replace(tests, main=Source("_grader_empty.py", ""))), replace(step, file="")


def without_plugins(program: Program) -> Program:
    """The program without the modules that would steer pytest: a student's conftest.py would decide what passes."""
    return replace(program, modules=tuple(each for each in program.modules if not _STEERS_PYTEST.match(each.name)))


def read_tests(outcome: Outcome) -> list[Tested] | None:
    """What came of each test, or None if pytest did not get to its end."""
    if outcome.ending is not Ending.RETURNED or not isinstance(outcome.value, Node):
        return None
    tests, known = [], set(TestOutcome)
    for row in outcome.value.items:
        match row:
            case Node(Kind.LIST, items=[str(name), str(result), str(message), Node(items=frames)]) if result in known:
                message = re.sub(r" at 0x[0-9a-f]+", "", message[:1500].encode("utf-8", "replace").decode())
                tests.append(Tested(name, TestOutcome(result), message, tuple(_locations(frames))))
    return tests


def _locations(frames: list[Value]) -> Iterator[Location]:
    for frame in frames[:10]:
        match frame:
            case Node(items=[str(file), int(line)]) if 0 < line < 10**7:
                yield Location(file, line)


def function_of(test: str) -> str:
    """`TestStack::test_pop` for `TestStack::test_pop[3]`."""
    return test.partition("[")[0]


def definitions(suite: Source) -> dict[str, range]:
    """The lines, counted from 0, of each function and method, by the name that pytest gives it."""
    tree = parse(suite.text)
    nodes = [("", node) for node in (tree.body if tree else ())]
    nodes += [(f"{node.name}::", inner) for _, node in nodes if isinstance(node, ast.ClassDef) for inner in node.body]
    return {
        prefix + node.name: range(min(each.lineno for each in (node, *node.decorator_list)) - 1, node.end_lineno or 0)
        for prefix, node in nodes
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
    }


def names_used(suite: Source, test: str) -> set[str]:
    """The names and attributes in a test, and in the helpers and fixtures of the file that it names."""
    tree, span = parse(suite.text), definitions(suite).get(function_of(test), range(0))
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)] if tree else []
    pending = [node for node in functions if node.lineno - 1 in span][:1]
    names: set[str] = set()
    while pending:
        found = {_name_in(node) for node in ast.walk(pending.pop())} - names
        names |= found
        pending += [node for node in functions if node.name in found]
    return names


def _name_in(node: ast.AST) -> str:
    match node:
        case ast.Name(name) | ast.Attribute(_, name) | ast.arg(name):
            return name
    return ""


def without_tests(suite: Source, tests: Collection[str]) -> Source:
    """The file with these tests cut out, so that a public run holds nothing of them."""
    lines = suite.text.split("\n")
    for name, span in definitions(suite).items():
        if name in map(function_of, tests):
            indent = lines[span.start].removesuffix(lines[span.start].lstrip())
            lines[span.start : span.stop] = [f"{indent}pass", *[""] * (len(span) - 1)]
    return replace(suite, text="\n".join(lines))
