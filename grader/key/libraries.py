"""Finds the libraries that each task uses: to load them once for all submissions, and to tell when one is missing.

What the staff's code imports is known before anything runs. What libraries then import for themselves, as pandas does
matplotlib for `plot`, is learnt by running the references. Hidden cases have no say in what is loaded, which any code
can see. All tasks that use a library load the same ones, so that one fork server and one child do for them all.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from grader.formats.imports import imported_modules
from grader.model.files import File, Source
from grader.model.key import TaskKey
from grader.model.packages import Package
from grader.model.spec import CaseKind, Spec, Task
from grader.runs.checker import reference_program
from grader.runs.steps import steps_of
from grader.runs.survey import ask, modules_after
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.session import Session
from grader.sandbox.steps import Mode, Program, Step

_NOT_THE_COURSES = {*sys.stdlib_module_names, "__main__", "IPython", "grader", "hypothesis", "pytest", "_pytest"}


def with_libraries(spec: Spec, sandbox: Sandbox) -> Spec:
    """The spec, with the installed libraries that its code imports."""
    wanted = [_imports(spec, task, hidden=False) | _in_starter(spec, task) for task in spec.tasks]
    if not any(wanted):
        return spec
    with sandbox.session() as session:
        libraries = tuple(ask(session, "installed", sorted(set().union(*wanted))))
    tasks = (
        replace(task, libraries=libraries) if its.intersection(libraries) else task
        for task, its in zip(spec.tasks, wanted, strict=True)
    )
    return replace(spec, tasks=tuple(tasks))


def with_packages(spec: Spec, keys: Sequence[TaskKey], sandbox: Sandbox) -> tuple[TaskKey, ...]:
    """The tasks' keys, with the packages that they need and all that the references really load."""
    public = [_packages_of(_imports(spec, key.task, hidden=False)) for key in keys]
    hidden = [_packages_of(_imports(spec, key.task, hidden=True)) for key in keys]
    if not any(hidden):
        return tuple(keys)
    users = [key for key in keys if key.task.libraries]
    with sandbox.session() as session, sandbox.session() as questions:
        later, hidden_later = _loaded_later(spec, users, session)
        imported, shown = set().union(*hidden), set().union(*public, _packages_of(later))
        packages = _described(imported, _packages_of([*later, *hidden_later]), shown, questions)
        libraries = users[0].task.libraries if users else ()
        if later and (later := ask(questions, "installed", later)):
            more = ask(questions, "outermost", later, libraries)
            libraries = tuple(sorted({*libraries, *more, *(each.module for each in packages if not each.hidden)}))
    return tuple(
        replace(key, task=_using(key.task, libraries, packages, *its))
        for key, *its in zip(keys, public, hidden, strict=True)
    )


def _described(imported: set[str], loaded: set[str], shown: set[str], session: Session) -> list[Package]:
    """The installed packages among these, without those that are only `loaded` and that pip brings with another."""
    modules = ask(session, "installed", sorted(imported | loaded))
    return [
        Package(module, name, version, hidden=module not in shown)
        for module, (name, version, comes_along) in zip(modules, ask(session, "origins", modules), strict=True)
        if module in imported or not comes_along
    ]


def _using(task: Task, libraries: tuple[str, ...], packages: list[Package], public: set[str], every: set[str]) -> Task:
    own = (
        replace(each, imported=each.module in every, hidden=each.hidden or each.module in every - public)
        for each in packages
        if task.libraries or each.module in every
    )
    return replace(task, libraries=libraries if task.libraries else (), packages=tuple(own))


def _loaded_by(keys: Sequence[TaskKey], session: Session, *, hidden: bool) -> Iterator[str]:
    """The modules that are there when the references have run the public cases, or the hidden ones."""
    for key in keys:
        cases = [each for each in key.cases if each.case.hidden is hidden and each.case.kind is not CaseKind.TEST]
        steps = [step for each in cases for step in steps_of(key, each)[:1]]
        for reference in filter(None, (reading.reference for reading in key.readings)):
            yield from modules_after(session, reference_program(reference), steps)


def _loaded_later(spec: Spec, keys: Sequence[TaskKey], session: Session) -> Iterator[list[str]]:
    """What the references load beyond what is loaded ahead: first on the public cases, and then on the hidden."""
    nothing = [Step(Mode.LOAD, libraries=key.task.libraries) for key in keys[:1]]
    ahead = set(modules_after(session, Program(Source("nothing.py", "")), nothing))
    for hidden in (False, True):
        loaded = dict.fromkeys(_loaded_by(keys, session, hidden=hidden))
        yield _maybe_libraries(spec, (module for module in loaded if module not in ahead))


def _maybe_libraries(spec: Spec, modules: Iterable[str]) -> list[str]:
    found = [module for module in modules if module.partition(".")[0] not in _NOT_THE_COURSES]
    own = set(_own_modules(spec)) if found else set()
    return [module for module in found if module.partition(".")[0] not in own]


def imported_packages(spec: Spec, task: Task) -> set[str]:
    """The packages that the task's code imports, installed or not."""
    return _packages_of(_imports(spec, task, hidden=True))


def _packages_of(modules: Iterable[str]) -> set[str]:
    return {module.partition(".")[0] for module in modules}


def _imports(spec: Spec, task: Task, *, hidden: bool) -> set[str]:
    """What the task's code imports that may be a library: with `hidden`, its hidden cases' code too."""
    if task.manual or task.lint:
        return set()
    cases = [case for case in task.cases if hidden or not case.hidden]
    sources = (*task.references, task.checks, task.pytest if len(cases) == len(task.cases) else None)
    texts = [task.setup, *(source.text for source in sources if source), *(case.source.strip() for case in cases)]
    texts += _modules([*task.files, *(file for case in cases for file in case.files)])
    as_program = any(case.kind is CaseKind.PROGRAM for case in task.cases)
    names = set().union(*(imported_modules(text, as_program=as_program) for text in texts))
    if any(case.draws == "plot" for case in cases):
        names |= {"matplotlib", "matplotlib.pyplot"}
    return set(_maybe_libraries(spec, names))


def _in_starter(spec: Spec, task: Task) -> set[str]:
    """What nearly every submission will import, whether or not the reference needs it."""
    if task.starter is None or not task.cases:
        return set()
    return set(_maybe_libraries(spec, imported_modules(task.starter.text, as_program=False)))


def _modules(files: Iterable[File]) -> list[str]:
    return [file.data.decode("utf-8-sig", "replace") for file in files if file.name.endswith(".py")]


def _own_modules(spec: Spec) -> Iterator[str]:
    """The top-level names of the course's and the students' modules, which come before a library's."""
    for task in spec.tasks:
        files = [task.file.replace("*", ""), *(file.name for file in task.all_files if file.name.endswith(".py"))]
        files += [task.own_tests.module] if task.own_tests else []
        yield from (file.partition("/")[0].partition(".")[0] for file in files)
