"""The commands, one a module, and the parameters that they share."""

import os
from pathlib import Path
from typing import Any

import click

from grader.sandbox.backends.choice import AUTO, CHOICES


class TypedPath(click.Path):
    """A path in which `~` means the home folder even inside quotes, where a shell leaves it as it is."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(value if os.path.lexists(value) else os.path.expanduser(value), param, ctx)


PATH = TypedPath(path_type=Path)
spec_argument = click.argument("spec", type=PATH)
python_option = click.option(
    "--python", metavar="PYTHON", help="Run the code with this interpreter, and so with its packages."
)
sandbox_option = click.option(
    "--sandbox",
    "kind",
    type=click.Choice(CHOICES),
    default=AUTO,
    help="Run the code natively or in WebAssembly. `grader doctor` says what auto does here.  [default: auto]",
)
brief_option = click.option("--brief", is_flag=True, help="Show no steps, and don't search for the line to change.")
