"""The commands, one a module, and the option that they share."""

import click

python_option = click.option(
    "--python", metavar="PYTHON", help="Run the code with this interpreter, and so with its packages."
)
