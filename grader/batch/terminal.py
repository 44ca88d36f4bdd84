"""The progress bar and the closing summary."""

import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import TYPE_CHECKING

import click

from grader.formats.rounding import show_mark
from grader.formats.text import clip, names_of, plural, printable
from grader.model.results import Status
from grader.report.log_text import defuse_hashes

if TYPE_CHECKING:
    from grader.batch.outputs import BatchOutcome
    from grader.report.summary import Summary

_MOST_LINES = 10


class Terminal:
    def __init__(self, *, quiet: bool = False) -> None:
        self.quiet = quiet

    def say(self, message: str) -> None:
        """Show a message that can't wait for the end."""
        if not self.quiet:
            click.echo(_line(message), err=True)

    @contextmanager
    def progress(self, label: str, total: int) -> Iterator[Callable[[], None]]:
        """Gives a function to call as each student is done."""
        if self.quiet or not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
            yield lambda: None
            return
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

        columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
        # Refreshing by itself would take a thread, and workers are forked only while there is none.
        bar = Progress(
            *columns,
            TimeRemainingColumn(),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        task, drawn = bar.add_task(_line(label), total=total), time.monotonic()

        def advance() -> None:
            nonlocal drawn
            bar.advance(task)
            if time.monotonic() - drawn > 0.1:
                bar.refresh()
                drawn = time.monotonic()

        with bar:
            yield advance

    def summarise(self, outcome: "BatchOutcome") -> None:
        for line in _summary(outcome):
            click.echo(_line(line))


def _line(text: str) -> str:
    return defuse_hashes(printable(text).replace("\n", "\\n"))


def _summary(outcome: "BatchOutcome") -> Iterator[str]:
    students = outcome.students
    counts = Counter(student.status for student in students)
    statuses = [f"{counts[status]:,} {_STATUSES[status]}" for status in Status if counts[status]]
    yield f"{outcome.run.name}: {', '.join([plural(len(students), 'student'), *statuses])}"
    for notice in outcome.on_references:
        yield from _listed(notice.heading, notice.lines, "index.html")
    if marks := [student.mark for student in students if student.mark is not None]:
        most, mean = students[0].max_mark, sum(marks, Fraction(0)) / len(marks)
        yield f"  Mean {show_mark(mean, most)} out of {show_mark(most)}; {marks.count(most):,} with full marks."
    if reused := len(students) - outcome.ran - outcome.kept:
        yield f"  Ran {outcome.ran:,}; {reused:,} needed no run (unchanged, or the same as another)."
    if outcome.kept:
        yield f"  --student kept the last results of {plural(outcome.kept, 'student')}, without looking for changes."
    if not outcome.run.confined:
        yield "  Students' code was not confined."
    absent = {each.id: each.name for each in outcome.absent}
    yield from _listed("Handed in nothing", [f"{id} {name}" for id, name in absent.items()], "index.html")
    yield from _to_look_at([each for each in students if each.review and each.id not in absent])
    for notice in outcome.notices:
        yield from _listed(notice.heading, notice.lines, "index.html")
    yield from _listed("Marks that changed", list(map(str, outcome.changes)), "changes.csv")
    if outcome.fault:
        yield f"  {outcome.fault}"
    yield f"  Reports: {outcome.folder / 'index.html'}"
    if outcome.marking_sheet:
        copy = f"{outcome.run.name}.overrides.csv"
        yield "  To mark by hand: run this again with `grader mark` in place of `grader grade`."
        yield f"  Or on a sheet: {outcome.folder / outcome.marking_sheet} (copy its rows to {copy}, beside the spec)"
    for name in outcome.uploads if marks else ():
        yield f"  To upload: {outcome.folder / name}"


_STATUSES = {
    Status.GRADED: "graded",
    Status.NEEDS_REVIEW: "awaiting review",
    Status.GRADER_ERROR: "with a grader error and no mark",
}


def _to_look_at(students: Sequence["Summary"]) -> Iterator[str]:
    """One line for each reason, so that a manual task, which everyone awaits, doesn't crowd out the others."""
    by_reason: dict[str, list[str]] = {}
    for student in students:
        by_reason.setdefault(student.review[0], []).append(student.id)
    lines = [f"{names_of(ids, 5)}: {reason}" for reason, ids in sorted(by_reason.items(), key=lambda it: -len(it[1]))]
    return _listed("For a person to look at", lines, "index.html", len(students))


def _listed(title: str, lines: Sequence[str], rest_in: str, count: int | None = None) -> Iterator[str]:
    if lines:
        yield f"  {title} ({count or len(lines):,}):"
        # The dash keeps a student's id from starting a line, where CI could take it for a command.
        yield from (f"    - {clip(line, 400)}" for line in lines[:_MOST_LINES])
    if len(lines) > _MOST_LINES:
        yield f"    and {len(lines) - _MOST_LINES:,} more, in {rest_in}"
