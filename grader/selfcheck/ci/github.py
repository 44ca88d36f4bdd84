"""GitHub Actions: annotations on the student's lines, and the job summary."""

import ast
import os
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

import click

from grader.formats.markdown import escaped, fenced
from grader.formats.outline import Definition
from grader.formats.syntax_trees import statements_of
from grader.formats.text import clip, printable
from grader.model.files import Location
from grader.model.results import NEVER_STARTED, Run, TaskResult, Verdict
from grader.pipeline.broken_blocks import without_broken_blocks
from grader.report import wording
from grader.report.log_text import log_safe
from grader.report.terminal import case_text
from grader.report.view import StudentView
from grader.selfcheck.check import all_remarks, falls_short

_MOST_ANNOTATIONS = 10
"""GitHub shows no more errors than this for a step."""
_MOST_BLOCKS = 40
_MOST_IN_BLOCK = 4000
"""With `_MOST_BLOCKS`, this keeps a summary below the 1 MiB at which GitHub drops all of it."""

_Remark = tuple[str, str, Location | None]
"""A title, a text, and where it belongs."""


def tell_github(run: Run, view: StudentView, work: Path, paths: Mapping[str, str]) -> None:
    """Annotate the lines and write the summary. `paths` gives a source's path under `work`, if not its name."""
    remarks = list(_remarks(view))
    for title, text, location in remarks[:_MOST_ANNOTATIONS]:
        place = _place(location, view, work, paths) if location else {}
        # The runner reads UTF-8, whatever the locale says.
        click.echo(_annotation(place | {"title": title}, text).encode())
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "a", encoding="utf-8") as stream:
            stream.write("\n\n".join(_summary(run, view, remarks)) + "\n")


def _remarks(view: StudentView) -> Iterator[_Remark]:
    """What to annotate. Each task's first comes before any task's second, because only the first few are shown."""
    yield from (("Your submission", each.message, each.location) for each in view.adjustments)
    ranked = [each for task in view.tasks for each in enumerate(_task_remarks(task, view))]
    yield from (remark for _, remark in sorted(ranked, key=lambda each: each[0]))


def _task_remarks(task: TaskResult, view: StudentView) -> Iterator[_Remark]:
    name, start = task.title or task.id, _definition(task, view)
    for case in wording.failures(task.cases):
        location = case.location or next((note.location for note in case.diagnoses if note.location), start)
        title = f"{name}, case {case.id}: {wording.verdict_label(case.verdict).lower()}"
        yield title, case_text(case, view.sources), location
        if case.verdict in NEVER_STARTED:
            break
    yield from ((name, each.message, each.location or start) for each in task.adjustments)


def _definition(task: TaskResult, view: StudentView) -> Location | None:
    """Where to put a wrong answer, which has no line of its own: on the `def` of what the cases call."""
    source = wording.source_of(Location(task.file, 0), view.sources)
    if source is None:
        return None
    called = [task.id, *(name for case in task.cases for name in _called_names(case.test))]
    statements = statements_of(without_broken_blocks(source)[0].text)
    lines = {node.name: node.lineno for node in statements if isinstance(node, Definition)}
    return Location(task.file, next((lines[name] for name in called if name in lines), 1))


def _called_names(code: str) -> list[str]:
    calls = [node for statement in statements_of(code) for node in ast.walk(statement) if isinstance(node, ast.Call)]
    return [call.func.id for call in calls if isinstance(call.func, ast.Name)]


def _place(location: Location, view: StudentView, work: Path, paths: Mapping[str, str]) -> dict[str, str]:
    source = wording.source_of(location, view.sources)
    file = ((work if work.is_dir() else work.parent) / paths.get(location.file, location.file)).resolve()
    root = Path(os.environ.get("GITHUB_WORKSPACE") or ".").resolve()
    if source is None or not (file.is_file() and file.is_relative_to(root)):
        return {}
    # The lines of a notebook's code are not those of its file.
    line = {"line": str(location.line)} if location.line and not source.cells else {}
    return {"file": file.relative_to(root).as_posix(), **line}


def _annotation(properties: Mapping[str, str], text: str) -> str:
    fields = (f"{name}={_data(value).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items())
    return f"::error {','.join(fields)}::{_data(clip(text, _MOST_IN_BLOCK))}"


def _data(text: str) -> str:
    return log_safe(text).replace("%", "%25").replace("\n", "%0A")


def _summary(run: Run, view: StudentView, remarks: list[_Remark]) -> Iterator[str]:
    yield f"## {escaped(run.title or run.name)}"
    if run.revision:
        yield f"Revision {escaped(str(run.revision))}"
    yield f"**{wording.total_text(view)}** {wording.unchecked_text(view)}".strip()
    header = ["| Task | Result | Cases passed | Marks | Not checked |", "|---|---|---|---|---|"]
    yield "\n".join([*header, *map(_row, view.tasks)])
    if notes := all_remarks(view):
        yield fenced(clip(notes, _MOST_IN_BLOCK))
    for title, text, _ in islice(remarks, _MOST_BLOCKS):
        yield f"### {escaped(clip(title, 200))}\n\n{fenced(clip(printable(text), _MOST_IN_BLOCK))}"
    if len(remarks) > _MOST_BLOCKS:
        yield f"The report has {len(remarks) - _MOST_BLOCKS:,} more."


def _row(task: TaskResult) -> str:
    passed = sum(case.verdict is Verdict.PASSED for case in task.cases)
    ran = passed + len(wording.failures(task.cases))
    mark = "none yet" if task.mark is None else wording.mark_text(task.mark, task.max_mark)
    cells = (
        escaped(clip(task.title or task.id, 200)),
        "❌ Failed" if falls_short(task) else "✅ Passed" if ran or wording.standing(task) == "pass" else "Not checked",
        f"{passed} of {ran}" if ran else "",
        f"{mark} of {wording.mark_text(task.max_mark)}",
        wording.marks_text(task.unchecked_mark) if task.unchecked_mark else "",
    )
    return f"| {' | '.join(cells)} |"
