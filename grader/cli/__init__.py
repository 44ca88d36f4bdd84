"""The commands, one a module, and the parameters that they share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)
spec_argument = click.argument("spec", type=PATH)
python_option = click.option(
    "--python", metavar="PYTHON", help="Run the code with this interpreter, and so with its packages."
)
brief_option = click.option("--brief", is_flag=True, help="Show no steps, and don't search for the line to change.")
