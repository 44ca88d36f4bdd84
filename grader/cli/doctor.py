"""`grader doctor`"""

import platform
import sys

import click

from grader.cli import python_option
from grader.formats.text import printable
from grader.sandbox.backends.choice import obstacles
from grader.sandbox.sandbox import Sandbox, can_confine
from grader.sandbox.selftest import Protection, try_confinement, try_limits
from grader.version import __version__

_LIMITS_ONLY = """\
This machine applies limits only: code that runs here can read and change your files, and use the network.
`grader check` works, for code that you trust. `grader grade` refuses unless it is given --unconfined."""


@click.command("doctor")
@python_option
def command(python: str | None) -> None:
    """Try the sandbox, and say what this machine enforces.

    The exit code is 0 if what this machine should enforce does hold, even if that is limits only, and 3 if not.

    \b
    Example:
      grader doctor --python course-env/bin/python
    """
    confined = can_confine()
    with Sandbox(python, confined=confined) as sandbox:
        machine = f"{platform.system()} {platform.release()}, {platform.machine()}"
        click.echo(printable(f"grader {__version__} on {machine}. Code runs in Python {sandbox.python_version}.\n"))
        limits = try_limits(sandbox)
        confinement = try_confinement(sandbox) if confined else []
    _list("Limits", limits)
    if confined:
        _list("Confinement, by Landlock and seccomp", confinement)
    else:
        click.echo("\n".join(["No confinement", *(f"  {obstacle}" for obstacle in obstacles()), ""]))
    if not all(protection.holds for protection in (*limits, *confinement)):
        click.echo("The sandbox does not work as it should here. Don't grade on this machine.")
        sys.exit(3)
    click.echo("This machine confines students' code, and can grade a class." if confined else _LIMITS_ONLY)


def _list(heading: str, protections: list[Protection]) -> None:
    lines = [f"  {'yes' if protection.holds else 'NO':3}  {protection.claim}" for protection in protections]
    click.echo("\n".join([heading, *lines, ""]))
