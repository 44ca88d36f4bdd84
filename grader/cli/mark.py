"""`grader mark`: the marking desk."""

import getpass
import re
import sys
import tempfile
import threading
import unicodedata
import webbrowser
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.batch.api import graded_batches
from grader.batch.options import read_options
from grader.batch.terminal import Terminal
from grader.cli.grade import Stopped, grade_options, stop_on_signals
from grader.formats.extras import missing_extra
from grader.formats.text import plural, printable
from grader.model.errors import InputError
from grader.model.results import Status

if TYPE_CHECKING:
    from grader.desk.desk import Desk


def _read_marker(_context: click.Context, _option: click.Parameter, name: str | None) -> str:
    """It is in lower case, since on some systems Ann's file and ann's are one."""
    from grader.spec.marker_files import MARKER_NAME

    if name is None:
        with suppress(OSError, KeyError, ImportError):
            name = "-".join(re.findall(r"\w+", getpass.getuser()))[:40]
        if not name:
            raise click.UsageError("Your login name is not known. Give a name for your file, as in --marker ann.")
    name = unicodedata.normalize("NFC", name.lower())
    if not MARKER_NAME.fullmatch(name):
        raise click.BadParameter("it goes in a file's name, so use up to 40 letters, digits, - and _, as in ann-lee.")
    return name


def _read_share(_context: click.Context, _option: click.Parameter, text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,4})/(\d{1,4})", text.replace(" ", ""))
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter(f"{text!r} is not a share. The second of five markers gives 2/5.")
    return int(found[1]), int(found[2])


@click.command("mark")
@click.option(
    "--marker", metavar="NAME", callback=_read_marker, help="Who you are. It names your file.  [default: login name]"
)
@click.option(
    "--share", default="1/1", metavar="2/5", callback=_read_share, help="Mark the second of five even shares."
)
@click.option("--anonymous", is_flag=True, help="Hide students' ids and names.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="On 127.0.0.1.  [default: a free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@grade_options
def command(
    spec: Path,
    submissions: Path,
    out: Path | None,
    kind: str,
    marker: str,
    share: tuple[int, int],
    anonymous: bool,
    port: int | None,
    no_browser: bool,
    **flags: Any,
) -> None:
    """Grade a class, and then mark it by hand in your browser.

    The desk has rubrics and line comments, and settles all that needs a person. It is served to this machine only, at
    the address that is printed. Each decision is saved at once in NAME.marks.MARKER.yaml beside the spec, which
    `grader grade` reads too. Several markers each have a file, so their work merges in git.

    \b
    Examples:
      grader mark specs/lists.yaml submissions/lists
      grader mark specs/lists.yaml moodle.zip --roster worksheet.csv
      grader mark specs/lists.yaml moodle.zip --marker ann --share 2/5 --anonymous

    Stop it with Ctrl-C. Exits with 0 then, 2 for a bad spec or input, and 3 if the grader failed.
    """
    if not (find_spec("flask") and find_spec("waitress")):
        raise InputError.at("", missing_extra("desk", "The marking desk"))
    from grader.desk.desk import Desk, Refused, Seat
    from grader.desk.serving import listen, serve
    from grader.desk.writing import Writer

    options, terminal = read_options(flags | {"sandbox": kind}), Terminal()
    _check_spec(spec)
    with listen(port, f"{spec.resolve()} {marker}") as listener:
        stop_on_signals()
        try:
            [(batch, outcome)] = graded_batches(spec, submissions, out, options, terminal)
            # Those whom --student passed over keep results that may be out of date.
            fresh = [each for each in outcome.students if not options.students or each.id in options.students]
            desk = Desk(batch, fresh, options, Seat(marker, share, anonymous))
            writer = Writer(desk, outcome, submissions, options)
            _summarise(desk)
        except Stopped as stopped:
            terminal.say("Stopped. No report is half written. Run the same command to carry on from here.")
            sys.exit(128 + stopped.args[0])
        with suppress(Stopped):
            serve(desk, writer, listener, click.echo if no_browser else _open)
    with suppress(InputError, OSError, Refused):
        desk.refresh()
    saved = f" Your decisions are in {desk.files.own_path}." if desk.files.own_path.exists() else ""
    terminal.say(f"Stopped.{saved}")
    if writer.is_behind:
        terminal.say("The reports lack the latest decisions. To write them, run `grader grade` on the same files.")


def _check_spec(spec: Path) -> None:
    """Refuse, before anyone is graded, a folder of specs, or a spec beside which nothing can be saved."""
    from grader.spec.load import find_specs

    specs = find_specs(spec)
    if spec.is_dir():
        listed = "".join(f"\n  {each}" for each in specs)
        raise InputError.at(spec, f"the desk is for one assignment. Name one of these, and its submissions:{listed}")
    try:
        with tempfile.NamedTemporaryFile(dir=spec.parent, prefix="."):
            pass
    except OSError as error:
        message = f"your decisions are saved beside the spec, but this folder can't be written ({error.strerror})."
        raise InputError.at(spec.parent, f"{message} Work in a copy of the course that is your own.") from None


def _summarise(desk: "Desk") -> None:
    statuses = [desk.summary(each).status for each in desk.everyone.values()]
    counts = [plural(len(statuses), "student"), f"{statuses.count(Status.GRADED):,} with a mark"]
    if failed := statuses.count(Status.GRADER_ERROR):
        counts.append(f"{failed:,} with a grader error")
    if desk.seat.share[1] > 1:
        counts.append(f"{len(desk.students):,} in your share")
    click.echo(printable(f"{desk.spec.name}: {', '.join(counts)}."))
    click.echo(printable(f"Your decisions go to {desk.files.own_path}."))
    click.echo("The desk is at this address until you press Ctrl-C:")


def _open(address: str) -> None:
    click.echo(address)
    # Some browsers don't return until they are closed.
    threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
