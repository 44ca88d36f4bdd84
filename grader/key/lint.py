"""What a style task needs to know of the rest of its spec: the names that students can't choose, and the Python."""

import ast
import builtins
from collections.abc import Iterable
from dataclasses import replace

from grader.formats.outline import Definition, outline
from grader.model.files import Source
from grader.model.spec import CaseKind, Lint, Spec, Task
from grader.sandbox.sandbox import Sandbox


def with_lint_settled(spec: Spec, sandbox: Sandbox) -> Spec:
    if not any(task.lint for task in spec.tasks):
        return spec
    with sandbox.natively() as native:  # Students write for the course's Python, whichever one marks them.
        major, minor = map(int, native.python_version.split(".")[:2])
    tasks = (
        replace(task, lint=_settled(replace(task.lint, python=(major, minor)), task, spec)) if task.lint else task
        for task in spec.tasks
    )
    return replace(spec, tasks=tuple(tasks))


def _settled(lint: Lint, task: Task, spec: Spec) -> Lint:
    """The lint with its names. Trying it out here shows a ruff that can't do the job before anyone is marked."""
    from grader.judge.style.problems import problems_in

    if tuple(map(int, lint.version.split(".")[:2])) < (0, 12):
        lint = replace(lint, python=min(lint.python, (3, 13)))  # The newest that such a ruff knows.
    tasks = [each for each in spec.tasks if each.file == task.file]
    public, everything = _imposed(tasks, hidden=False), _imposed(tasks, hidden=True)
    references = dict.fromkeys(source for each in tasks for source in each.references) or [Source("empty.py", "")]
    at_fault = {problem.text for source in references for problem in problems_in(source, lint)}
    provided = {name for each in tasks for statement in outline(each.setup) for name in statement.binds}
    # A bundle carries these names, so one that hidden cases alone may use is kept only if a right answer needs it.
    if any(case.hidden for each in tasks for case in each.cases):
        provided &= public | at_fault
    return replace(lint, names=tuple(sorted(public | (everything & at_fault))), provided=tuple(sorted(provided)))


def _imposed(tasks: list[Task], *, hidden: bool) -> set[str]:
    """The names that the tasks ask for, with the parameters of the functions among them."""
    cases = [case for task in tasks for case in task.cases]
    code = [case.source.strip() for case in cases if case.kind is not CaseKind.TEST and (hidden or not case.hidden)]
    if hidden or not any(case.hidden for case in cases):
        code += [text for task in tasks for text in (task.setup, task.pytest.text if task.pytest else "")]
    nodes = [node for task in tasks for source in task.references for node in _nodes(source.text)]
    definitions = [node for node in nodes if isinstance(node, Definition)]
    # A case that calls `list` means Python's, and gives no leave to name a variable so.
    pythons = set(dir(builtins)) - {node.name for node in definitions}
    names = {name for text in code for name in _asked_for(text)} - pythons
    names |= {name for task in tasks for name in (task.function, *task.parameters) if name}
    return names | _parameters(node for node in definitions if node.name in names)


def _nodes(text: str) -> list[ast.AST]:
    return [node for statement in outline(text) for node in statement.nodes]


def _asked_for(code: str) -> set[str]:
    """The names that some code takes from the student's: not its own variables."""
    used, own, members = set[str](), set[str](), set[str]()
    for node in _nodes(code):
        match node:
            case ast.Name(name, ast.Load()):
                used.add(name)
            case ast.Name(name) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name):
                own.add(name)
            case ast.Attribute(attr=name) | ast.keyword(str(name)) | ast.alias(name):
                members.add(name)
    return (used - own) | members


def _parameters(definitions: Iterable[Definition]) -> set[str]:
    """The parameters of these functions, and of these classes' constructors."""
    functions = [
        node
        for each in definitions
        for node in (each.body if isinstance(each, ast.ClassDef) else [each])
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and (node is each or node.name == "__init__")
    ]
    return {node.arg for each in functions for node in ast.walk(each.args) if isinstance(node, ast.arg)}
