"""Which students wrote the same code, apart from names, comments and layout.

Each variable becomes a number, by where it first appears. A name stays as it is spelt wherever the spelling can change
what the code does. In doubt, two students are kept apart: one mark may go to a whole group.
"""

import ast
import builtins
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from grader.formats.outline import does_nothing, outline
from grader.formats.scopes import Flattened, Variable
from grader.formats.syntax_trees import is_main_guard, parse
from grader.intake.companions import module_names, with_imported
from grader.intake.wanted import Wanted, looks_like_python
from grader.model.files import Source
from grader.model.results import SubmissionResult
from grader.model.spec import CaseKind, Task

_BUILTINS = frozenset(dir(builtins))
# Through these, code can read its own names or docstrings.
_REFLECTING_NAMES = frozenset({"eval", "exec", "globals", "locals", "vars", "dir", "help", "__doc__", "__import__"})
_REFLECTING_MODULES = frozenset({"inspect", "doctest", "__main__", "builtins", "importlib", "timeit", "unittest"})
_REFLECTING_ATTRIBUTES = frozenset(
    {"__name__", "__qualname__", "__doc__", "__code__", "__globals__", "__annotations__", "__kwdefaults__"}
    | {"modules", "_getframe", "eval", "query"}
)


@dataclass(frozen=True)
class _Asked:
    """What the staff's code may look up in a student's."""

    names: frozenset[str]
    keywords: frozenset[str | None]


def same_code(result: SubmissionResult, task: Task) -> str | None:
    """A key that is equal for the same code. None if there is no code, or no telling whether it is the same."""
    sources = _judged_sources(result, task)
    trees = [tree for source in sources if not source.broken and (tree := parse(source.text))]
    if not sources or len(trees) < len(sources):
        return None
    modules = [[Flattened(each) for each in tree.body if not does_nothing(each)] for tree in trees]
    imports = {name for module in modules for each in module for name in each.imports}
    imported = [source.name if imports & module_names(source) else "" for source in sources]
    form: object
    if any(_reflects(each) for module in modules for each in module):
        form = [_renamed(module, set()) for module in modules], [_docstrings(tree) for tree in trees]
    else:
        code = (task.setup, *(each.text for each in (task.pytest, task.checks) if each))
        asked = _asked(task.function, (*code, *(case.source for case in task.cases)))
        if task.function and len(modules) == 1 and all(case.kind is not CaseKind.PROGRAM for case in task.cases):
            if not any(task.function.partition(".")[0] in each.binds for each in modules[0]):
                return None
            modules = [_used(modules[0], asked.names)]
        form = [_renamed(module, _own_variables(module, modules, task, asked, any(imported))) for module in modules]
    return hashlib.sha256(ascii((imported, form)).encode()).hexdigest()[:16] if any(modules) else None


def _judged_sources(result: SubmissionResult, task: Task) -> list[Source]:
    """For a manual task all of them; otherwise the task's own, and those that it imports."""
    sources = sorted(result.sources, key=lambda source: source.name)
    if task.manual:
        want = Wanted(task.file or "*", (task,))
        own = [it for it in sources if want.matches(it.name) or want.resembles(it.name.rpartition("/")[2])]
        # What a person marks may be an essay, or a notebook's text, and the result holds neither.
        is_code = own and not any(source.cells for source in own) and (want.is_glob or looks_like_python(task.file))
        return sources if is_code else []
    graded = next((each.file for each in result.tasks if each.id == task.id), "")
    return with_imported([source for source in sources if source.name == graded], sources)


@lru_cache(maxsize=64)
def _asked(function: str, code: tuple[str, ...]) -> _Asked:
    statements = [each for text in code for each in outline(text)]
    strings = {text.rpartition(".")[2] for each in statements for text in each.strings}
    names = {function.partition(".")[0], *strings, *(name for each in statements for name in each.names)}
    keywords = {node.arg for each in statements for node in each.nodes if isinstance(node, ast.keyword)}
    return _Asked(frozenset(names), frozenset(keywords | {token.text for each in statements for token in each.tokens}))


def _reflects(statement: Flattened) -> bool:
    return statement.is_generic or bool(
        statement.mentions & _REFLECTING_NAMES
        or statement.imports & _REFLECTING_MODULES
        or statement.attributes & _REFLECTING_ATTRIBUTES
    )


def _docstrings(tree: ast.Module) -> list[str]:
    values = (node.value for node in ast.walk(tree) if isinstance(node, ast.Expr))
    return [each.value for each in values if isinstance(each, ast.Constant) and isinstance(each.value, str)]


def _used(module: Sequence[Flattened], roots: Iterable[str]) -> list[Flattened]:
    """The statements that make what these names lead to, or that may change it as the module is loaded."""
    module = [each for each in module if not is_main_guard(each.tree)]
    setters: dict[str, list[Flattened]] = {}
    for each in module:
        for name in each.binds:
            setters.setdefault(name, []).append(each)
    used = _reached({*roots, "*"}, setters)
    # The rest of what runs on loading is taken as one, since each statement can pass an object to the next.
    rest = [each for each in module if each not in used and not _is_inert(each.tree)]
    run = {*rest, *_reached({name for each in rest for name in each.mentions}, setters)}
    shared = {name for each in used if not _is_plain_function(each) for name in each.binds}
    # A library's settings, such as the limit on recursion, hold for code that never names it.
    libraries = {name for each in module if each.imports for name in each.binds} if rest else set()
    if any(each.mentions & (shared | libraries) or each.sets_attributes for each in run):
        used |= run
    return [each for each in module if each in used]


def _reached(names: set[str], setters: dict[str, list[Flattened]]) -> set[Flattened]:
    reached, pending, seen = set(), list(names), set(names)
    while pending:
        for each in setters.get(pending.pop(), ()):
            if each not in reached:
                reached.add(each)
                pending += each.mentions - seen
                seen |= each.mentions
    return reached


def _is_inert(tree: ast.stmt) -> bool:
    """Whether it does no more than give something a name."""
    if isinstance(tree, ast.FunctionDef):
        defaults = filter(None, (*tree.args.defaults, *tree.args.kw_defaults))
        return not tree.decorator_list and all(isinstance(each, ast.Constant) for each in defaults)
    return isinstance(tree, ast.Import | ast.ImportFrom)


def _is_plain_function(statement: Flattened) -> bool:
    """Whether it is a function that keeps nothing from one call to the next."""
    return isinstance(statement.tree, ast.FunctionDef) and _is_inert(statement.tree) and len(statement.binds) == 1


def _own_variables(
    module: Sequence[Flattened], modules: Sequence[Sequence[Flattened]], task: Task, asked: _Asked, is_imported: bool
) -> set[Variable]:
    """Those that could be spelt in any other way."""
    keywords = asked.keywords.union(*(each.keywords for other in modules for each in other))
    visible = {name for each in module for name in each.visible}
    bound = {name for each in module for name in each.binds}
    # A module that sets `sum` reads the builtin until then, and the same goes for what `import *` brings.
    public = bound if is_imported or task.own_tests or "*" in bound else _BUILTINS | asked.names
    own = bound - public - visible - set(_entry_points(module, task))
    return {
        Variable(scope, name)
        for each in module
        for scope, name in each.variables
        if not name.startswith("__")
        and (name in own if scope is None else name not in each.visible)
        and not (scope and name in scope.parameters and (name in keywords or None in keywords))
    }


def _entry_points(module: Sequence[Flattened], task: Task) -> Iterator[str]:
    """With no `function` to go by, those that must be for other code to call: the starter's, and any left uncalled."""
    if task.function:
        return
    yield from (name for each in outline(task.starter.text if task.starter else "") for name in each.defines)
    called = {name for each in module for name in each.mentions - each.binds}
    yield from (name for each in module if isinstance(each.tree, ast.FunctionDef) for name in each.binds - called)


def _renamed(module: Sequence[Flattened], own: set[Variable]) -> list[object]:
    numbers: dict[Variable, int] = {}
    return [
        (("variable", numbers.setdefault(part, len(numbers)) if part in own else part.name))
        if isinstance(part, Variable)
        else part
        for each in module
        for part in each.parts
    ]
