"""The part of a key that students may hold.

Specs, tasks and cases are built anew from the fields named here, so a new field of theirs stays out of bundles until it
is listed. The records in those fields, such as `limits`, `compare` and `stated`, pass whole.
"""

import json
from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import Any, TypeVar

from grader.export.bundle.hidden_data import HiddenData
from grader.export.bundle.secrets import Secrets
from grader.formats.outline import names_in_code
from grader.judge.channels.table import ROWS
from grader.model.files import File, Source
from grader.model.key import Answer, CaseKey, Inputs, Key, Reading, TaskKey
from grader.model.observation import Observation
from grader.model.spec import Case, Generate, Rules, Spec, Task
from grader.runs.checker import is_public

T = TypeVar("T")
Warn = Callable[[str], None]

_OBSERVED = {name for row in ROWS for name in row.observed}
_AS_THEY_ARE: dict[type, str] = {
    Spec: "name title description syntax_errors syntax_error_cost digest",
    Task: "id marks file title description function parameters arguments result limits echo all_or_nothing manual "
    "now lint show_steps find_line",
    Case: "id kind source input argv weight hint compare stated repeat files writes check reply varies draws now",
    Rules: "forbid require cost scope",
    Answer: "fingerprints procedure",
}


def _public(record: T, **cleaned: object) -> T:
    """A new record with the fields that are public as they are, and the `cleaned` ones. The rest get their defaults."""
    return type(record)(**{name: getattr(record, name) for name in _AS_THEY_ARE[type(record)].split()}, **cleaned)


def public_key(key: Key, warn: Warn) -> Key:
    """The key for a bundle. `warn` is told of what is left out that the instructor may have meant students to get."""
    secrets, hidden = Secrets(key), HiddenData(key)
    tasks = tuple(_task_key(each, secrets, hidden, warn) for each in key.tasks)
    return Key(_public(key.spec, tasks=tuple(each.task for each in tasks)), tasks)


def _task_key(task_key: TaskKey, secrets: Secrets, hidden: HiddenData, warn: Warn) -> TaskKey:
    task = task_key.task

    def warn_of_task(message: str) -> None:
        warn(f"Task {task.id}: {message}")

    if reason := _why_task_is_withheld(task_key, secrets):
        warn_of_task(f"students can't check it, because {reason}.")
    withheld = [bool(reason) or _is_withheld(task, each, secrets, warn_of_task) for each in task_key.cases]
    runs = not all(withheld)
    setup, files = _shared(task, secrets, hidden, warn_of_task) if runs else ("", ())
    cases = tuple(
        _withheld(each.case) if kept_back else _case_key(each, setup)
        for each, kept_back in zip(task_key.cases, withheld, strict=True)
    )
    public = _public(
        task,
        cases=tuple(each.case for each in cases),
        setup=setup,
        libraries=task.libraries if runs else (),
        packages=tuple(each for each in task.packages if runs and not each.hidden),
        files=files,
        rules=_public(task.rules, fixed=_given(task.rules.fixed, secrets)),
        checks=_given(task.checks, secrets) if any(each.case.check or each.case.reply for each in cases) else None,
        starter=_given(task.starter, secrets),
        pytest=_given(task.pytest, secrets) if runs else None,
    )
    if task.starter and not public.starter:
        warn_of_task("its starter holds a reference's code, so students get one made from the signatures.")
    readings = (
        Reading(None, each.parameters, each.prints, each.exits, each.quiet, each.varying if runs else (), each.written)
        for each in task_key.readings
    )
    return TaskKey(public, tuple(readings), cases)


def _why_task_is_withheld(task_key: TaskKey, secrets: Secrets) -> str:
    task = task_key.task
    if task.own_tests:
        return "their tests run on the reference"
    if task.pytest and any(each.case.hidden for each in task_key.cases):
        return "its pytest file holds hidden tests"
    given = {"`fixed` code": task.rules.fixed, "pytest file": task.pytest, "`setup`": Source("", task.setup)}
    for name, source in given.items():
        if source and secrets.in_code(source.text):
            return f"its {name} holds a reference's code"
    modules = (file for file in task.files if file.name.endswith(".py") and secrets.in_file(file))
    return next((f"its support file {file.name} holds a reference's code" for file in modules), "")


def _is_withheld(task: Task, case_key: CaseKey, secrets: Secrets, warn: Warn) -> bool:
    case = case_key.case
    if case.hidden or case_key.withheld:
        return True
    if case.check and not is_public(task, case.check):
        warn(f"students can't check case {case.id}, because its checker is part of the reference, and not of `checks`.")
        return True
    if (case.check or case.reply) and not _given(task.checks, secrets):
        warn(f"students can't check case {case.id}, because `checks` holds a reference's code.")
        return True
    if any(map(secrets.in_file, case.files)):
        warn(f"students can't check case {case.id}, because one of its files holds a reference's code.")
        return True
    return False


def _shared(task: Task, secrets: Secrets, hidden: HiddenData, warn: Warn) -> tuple[str, tuple[File, ...]]:
    """The task's setup and files, as far as they are public."""
    setup, exposed = hidden.public_setup(task.setup)
    for name in exposed:
        warn(f"students can read {name} in `setup`, though only hidden cases use it. Define it in those cases' `code`.")
    files = []
    for file in task.files:
        if secrets.in_file(file):
            warn(f"{file.name} is left out, because it may hold a reference's code.")
        elif hidden.is_input(file, setup):
            warn(f"{file.name} is left out, because only hidden cases name it.")
        else:
            files.append(File(file.name, file.data))
    return setup, tuple(files)


def _given(source: Source | None, secrets: Secrets) -> Source | None:
    if source is None or secrets.in_source(source):
        return None
    if source.notebook:
        return source
    return Source(PureWindowsPath(source.name).name, source.text, source.cells)


def _withheld(case: Case) -> CaseKey:
    return CaseKey(Case(id=case.id, kind=case.kind, hidden=case.hidden, weight=case.weight), withheld=True)


def _case_key(case_key: CaseKey, setup: str) -> CaseKey:
    case, inputs = case_key.case, case_key.inputs
    public_names = names_in_code(setup, case.source.strip())
    # A strategy or a precondition can spell out the rule that the task asks for.
    generate = case.generate and Generate(count=case.generate.count, may_raise=case.generate.may_raise)
    return CaseKey(
        case=_public(case, generate=generate),
        answers=tuple(map(_answer, case_key.answers)),
        stated=case_key.stated and _observation(case_key.stated),
        inputs=inputs and Inputs(inputs.names, inputs.values, inputs.spare),
        own_names=tuple(name for name in case_key.own_names if name in public_names),
        iterator_items=case_key.iterator_items,
    )


def _answer(answer: Answer) -> Answer:
    return _public(answer, runs=tuple(map(_observation, answer.runs)), spare=tuple(map(_observation, answer.spare)))


def _observation(observation: Observation) -> Observation:
    """What the reference did, without the file names, lines and function names that say how."""
    seen = json.loads(observation.wire)
    public = {name: value for name, value in seen.items() if name in _OBSERVED}
    public |= _bare_error(seen)
    if "lines" in seen:
        public["lines"] = [line | _bare_error(line) for line in seen["lines"]]
    wire = observation.wire if public == seen else json.dumps(public, separators=(",", ":"))
    return Observation(wire, round(observation.cpu, 5), round(observation.wall, 5))


def _bare_error(seen: dict[str, Any]) -> dict[str, Any]:
    return {"error": [*seen["error"][:2], [], 0, ""]} if "error" in seen else {}
