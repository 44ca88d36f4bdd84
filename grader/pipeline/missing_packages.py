"""Withholds the mark of a task that failed where a package that its reference uses can't be imported."""

from collections.abc import Sequence

from grader.model.packages import Package
from grader.model.results import SandboxKind, TaskResult, Verdict
from grader.model.spec import Task
from grader.sandbox.sandbox import Sandbox

_Failures = dict[Package, str | None]
"""Why each can't be imported, or None if it is not installed."""


def missing_package_message(task: Task, result: TaskResult, sandbox: Sandbox, *, hidden: bool) -> str:
    """What to install, if that may be why the task failed. `hidden` says whether its hidden cases were run."""
    if not task.packages or all(case.verdict in (Verdict.PASSED, Verdict.NOT_RUN) for case in result.cases):
        return ""
    # A library may do without what it imports for itself, and says so if it can't.
    needed = [
        each for each in task.packages if (each.imported or sandbox.import_failed) and (hidden or not each.hidden)
    ]
    doubtful = [each for each in needed if not sandbox.backend.has_loaded(each.module)]
    failures = _failures(doubtful, task.libraries, sandbox) if doubtful else {}
    if sandbox.kind is SandboxKind.WASM and (broken := [each for each, cause in failures.items() if cause]):
        need = f"This task needs {broken[0].name or broken[0].module}, which the WebAssembly sandbox can't import"
        return f"{need}, so it has no mark yet.\nTry again without --sandbox wasm."
    return _message(failures, sandbox.python) if failures else ""


def _failures(packages: Sequence[Package], libraries: tuple[str, ...], sandbox: Sandbox) -> _Failures:
    from grader.runs.survey import ask

    with sandbox.session() as session:
        causes = ask(session, "failures", [each.module for each in packages], libraries)
    return {each: cause for each, cause in zip(packages, causes, strict=True) if cause != ""}


def _message(failures: _Failures, python: str) -> str:
    *others, last = dict.fromkeys(each.name or each.module for each in failures)
    names = f"{', '.join(others)} and {last}" if others else last
    broken = [*filter(None, failures.values())]
    state = f"can't import ({broken[0][:300]})" if broken else "doesn't have"
    lines = [f"This task needs {names}, which this Python {state}, so it has no mark yet."]
    if known := " ".join(dict.fromkeys(each.name for each in failures if each.name)):
        command = [f'"{python}"' if " " in python else python, "-m pip install", *["--force-reinstall"] * bool(broken)]
        lines.append(f"Install what it lacks, and try again: {' '.join(command)} {known}")
    lines += [f"Install {each.module} as the course says." for each in failures if not each.name]
    return "\n".join(lines)
