"""`grader grade`: a class, or a whole course."""

import gc
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any

import click

from grader.batch.api import batches
from grader.batch.options import MOST_JOBS, read_options
from grader.batch.store.signals import STOPPING
from grader.batch.terminal import Terminal
from grader.cli import PATH, TypedPath, brief_option, python_option, sandbox_option, spec_argument
from grader.model.results import Status

_FILE = TypedPath(exists=True, dir_okay=False, path_type=Path)
_OPTIONS = (
    spec_argument,
    click.argument("submissions", type=PATH),
    click.option("--out", type=PATH, metavar="DIR", help="Where the reports go.  [default: reports/NAME]"),
    click.option(
        "-j", "--jobs", type=click.IntRange(1, MOST_JOBS), metavar="N", help="Worker processes.  [default: one a core]"
    ),
    click.option(
        "--roster", type=_FILE, help="A CSV of the class. A Moodle worksheet or Canvas gradebook is filled in."
    ),
    click.option("--column", default="", metavar="NAME", help="The assignment's column in a Canvas gradebook."),
    click.option("--xlsx", is_flag=True, help="Also write grades.xlsx."),
    click.option("--overrides", type=_FILE, help="The staff's decisions.  [default: NAME.overrides.yaml or .csv]"),
    click.option("--student", "students", multiple=True, metavar="ID", help="Regrade this student; keep the others."),
    click.option("--release-hidden", is_flag=True, help="Show hidden cases in full on students' pages."),
    click.option("--at-deadline", is_flag=True, help="Grade git clones at their last commit before the deadline."),
    click.option("--no-cache", is_flag=True, help="Throw away earlier results and run everything again."),
    brief_option,
    python_option,
    sandbox_option,
    click.option(
        "--unconfined", is_flag=True, help="Run students' code with limits only. It can then read your files."
    ),
    click.option(
        "--cluster", metavar="ADDRESS", help="Run students' code on this dask.distributed scheduler's workers."
    ),
    click.option("--tls-ca-file", type=_FILE, help="For --cluster: the certificate authority."),
    click.option("--tls-cert", type=_FILE, help="For --cluster: this machine's certificate."),
    click.option("--tls-key", type=_FILE, help="For --cluster: its private key."),
)


def grade_options(command: Callable[..., None]) -> Callable[..., None]:
    """The arguments and flags of `grade`, which `mark` takes too."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@click.command("grade")
@grade_options
def command(spec: Path, submissions: Path, out: Path | None, kind: str, **flags: Any) -> None:
    """Grade a class, and write a page for each student, a class page, grades.csv and results.json.

    SUBMISSIONS is an LMS's zip, or a folder with one folder, zip or file for each student. If SPEC is a folder of
    specs, each NAME.yaml grades SUBMISSIONS/NAME into OUT/NAME.

    \b
    Examples:
      grader grade specs/lists.yaml submissions/lists
      grader grade specs/lists.yaml moodle.zip --roster worksheet.csv
      grader grade specs submissions

    Exits with 0 when done, 2 for a bad spec or input, and 3 if the grader failed on any student or report.
    """
    options = read_options(flags | {"sandbox": kind})
    terminal = Terminal()
    stop_on_signals()
    gc.set_threshold(20_000)  # Nearly nothing here makes cycles, and looking for them is a tenth of start-up.
    failed = False
    try:
        for outcome in batches(spec, submissions, out, options, terminal):
            terminal.summarise(outcome)
            failed |= bool(outcome.fault) or any(student.status is Status.GRADER_ERROR for student in outcome.students)
    except Stopped as stopped:
        terminal.say("Stopped. No report is half written. Run the same command to carry on from here.")
        sys.exit(128 + stopped.args[0])
    sys.exit(3 if failed else 0)


class Stopped(BaseException):
    """Holds the number of the signal."""


def stop_on_signals() -> None:
    """From now on, Ctrl-C and its like raise `Stopped`."""

    def stop(number: int, _: FrameType | None) -> None:
        for each in STOPPING:
            signal.signal(each, signal.SIG_IGN)  # A second Ctrl-C must not cut the tidying up short.
        raise Stopped(number)

    for number in STOPPING:
        if number == signal.SIGINT or signal.getsignal(number) is not signal.SIG_IGN:  # nohup ignores one.
            signal.signal(number, stop)
