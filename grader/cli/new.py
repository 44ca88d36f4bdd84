"""`grader new`"""

import sys
from pathlib import Path

import click

from grader.authoring.drafting.solution import read_solution
from grader.authoring.drafting.solution_runs import Budget
from grader.authoring.new import write_new_spec
from grader.batch.terminal import Terminal
from grader.cli import PATH, TypedPath, python_option, sandbox_option
from grader.formats.text import names_of, plural
from grader.report.log_text import log_safe
from grader.sandbox.sandbox import open_sandbox


@click.command()
@click.argument("solution", type=PATH)
@click.option(
    "--out", type=TypedPath(file_okay=False, path_type=Path), default=".", help="The folder to write in.  [default: .]"
)
@click.option(
    "--seconds",
    type=click.FloatRange(min=0, min_open=True),
    default=4,
    show_default=True,
    metavar="N",
    help="Search for each task's inputs for about this long, or three times as long while none is found.",
)
@python_option
@sandbox_option
def command(solution: Path, out: Path, seconds: float, python: str | None, kind: str) -> None:
    """Write a first spec and a starter file from a solution: a .py file or a notebook.

    Cases come from its examples and from small inputs that it works on. Types come from those examples, from hints
    and docstrings, and from how each parameter is used. It says what it left out. Nothing is overwritten.

    \b
    Example:
      grader new reference/lists.py --out specs
    """
    read = read_solution(solution)
    with open_sandbox(python, kind) as sandbox:
        # A terminal has the progress bar instead.
        announce = Terminal(quiet=sys.stderr.isatty()).say
        written = write_new_spec(read, out, sandbox, Terminal().progress, Budget(seconds), announce)
    spec, *others = written.paths
    lines = [
        *written.warnings,
        f"Wrote {spec}, with {plural(len(written.tasks), 'task')}: {', '.join(written.tasks)}.",
        *(f"Wrote {path}." for path in others),
        *([f"The starter gives students {names_of(list(written.given), 20)}."] if written.given else []),
        f"Read it and set the marks. Then run: grader verify {spec}",
    ]
    click.echo(log_safe("\n".join(lines)))
