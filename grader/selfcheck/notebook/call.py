"""One call of `check`, from what the kernel sent to what it shows."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.formats.text import names_of, plural
from grader.intake.submission import read_submission
from grader.intake.wanted import Wanted, wanted_by
from grader.model.key import Key
from grader.model.submission import Submission
from grader.pipeline.provenance import run_of
from grader.sandbox.sandbox import Sandbox
from grader.selfcheck.check import open_key, self_check
from grader.selfcheck.folder_notes import look_after
from grader.selfcheck.notebook.colab import with_open_notebook
from grader.selfcheck.notebook.output import cell_output
from grader.selfcheck.notebook.unsaved import unsaved_warning
from grader.selfcheck.selection import select

_AGES = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))


@dataclass(frozen=True)
class Call:
    tasks: list[str]
    cases: list[str]
    all: bool
    html: bool
    ran: list[tuple[int, str]]
    """The cells that the kernel has run, oldest first, each with its number in the history."""
    memory: dict[str, list[float]]
    """For each file, as of its last check: when it was saved, the last cell run, and the last one run before a save."""
    colab: list[dict[str, Any]] | None
    """On Colab, the open notebook's cells, or none if Colab would not give them."""


def answer(folder: Path, call: Call, sandbox: Sandbox) -> dict[str, Any]:
    key = open_key(folder, sandbox)
    only = select(key, [id for name in call.tasks for id in _task_ids(key, name)], call.cases)
    asked = {task for task, _ in only} if only else {task.id for task in key.spec.tasks}
    wanted = [want for want in wanted_by(key.spec) if any(task.id in asked for task in want.tasks)]
    submission = read_submission(folder, key.spec)
    notes = look_after(folder, key, submission)
    memory: dict[str, list[float]] = {}
    if call.colab and (opened := with_open_notebook(folder, key.spec, wanted, submission, call.colab)):
        submission, warning = opened, ""
        checked = "Checked this notebook as it is now. To hand it in, download it as an .ipynb file."
    else:
        saved = _save_times(folder, submission, wanted)
        memory = {name: _remembered(call, name, at) for name, at in saved.items()}
        # A cell that ran before the file was last saved, and is not in it, has been deleted or changed.
        settled = min((each[2] for each in memory.values()), default=-1)
        warning = unsaved_warning(call.ran, settled, submission, wanted, on_colab=call.colab is not None)
        checked = f"Checked {names_of([f'{name} (saved {_age(at)})' for name, at in saved.items()])}." if saved else ""
    view = self_check(key, submission, sandbox, only, notes)
    text, html = cell_output(run_of(key, sandbox), view, warning, checked, verbose=call.all, html=call.html)
    return {"text": text, "html": html, "memory": memory}


def _task_ids(key: Key, name: str) -> list[str]:
    """A student may know a task by its function's name."""
    tasks = key.spec.tasks
    return [it.id for it in tasks if it.id == name] or [it.id for it in tasks if it.function == name] or [name]


def _save_times(folder: Path, submission: Submission, wanted: list[Wanted]) -> dict[str, float]:
    chosen, paths = dict(submission.chosen), dict(submission.paths)
    names = (paths.get(name, name) for want in wanted if (name := chosen.get(want.pattern)))
    return {name: (folder / name).stat().st_mtime for name in names if (folder / name).is_file()}


def _remembered(call: Call, name: str, saved_at: float) -> list[float]:
    """Times are only compared for being the same, as a network drive has a clock of its own."""
    then, last_run, settled = call.memory.get(name, (saved_at, -1, -1))
    latest = call.ran[-1][0] if call.ran else -1
    # `%reset` starts the numbers again.
    return [saved_at, latest, -1 if latest < last_run else settled if saved_at == then else last_run]


def _age(moment: float) -> str:
    seconds = time.time() - moment
    ages = (f"{plural(int(seconds // length), unit)} before this check" for unit, length in _AGES if seconds >= length)
    return next(ages, "just now")
