"""The `grader` command. Each subcommand is imported only when it is used, so that start-up stays quick."""

import atexit
import gc
import importlib
import io
import keyword
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from grader.formats.text import printable
from grader.model.errors import GraderFault, InputError
from grader.version import __version__

COMMANDS = ("grade", "mark", "check", "new", "verify", "audit", "export", "import", "schema", "doctor")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = f"{cmd_name}_" if keyword.iskeyword(cmd_name) else cmd_name
        command: click.Command = importlib.import_module(f"grader.cli.{module}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="grader")
def grader() -> None:
    """Mark Python coursework against a reference solution.

    \b
    Example:
      grader grade specs/lists.yaml submissions/lists
    """


def main() -> None:
    # Collecting while modules load, and tearing them all down at exit, would take as long as a check's cases.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    with reporting_errors():
        grader(prog_name="grader")


@contextmanager
def reporting_errors() -> Iterator[None]:
    """Ends the program with a message and an exit code, in place of a traceback."""
    try:
        yield
    except InputError as error:
        _stop(str(error), 2)
    except (GraderFault, OSError) as error:
        _stop(f"The grader could not finish: {error}", 3)
    except Exception as error:
        if os.environ.get("GRADER_DEBUG"):
            raise
        _stop(f"The grader has a bug: {error!r}. Run it again with GRADER_DEBUG=1 to see where, and report it.", 3)


def _stop(message: str, code: int) -> None:
    click.echo(printable(message), err=True)
    sys.exit(code)
