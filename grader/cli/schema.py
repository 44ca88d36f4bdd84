"""`grader schema`"""

import json

import click

from grader.spec.keys import spec_schema


@click.command()
def command() -> None:
    """Print the JSON Schema of a spec, for an editor to complete and check keys.

    \b
    Example:
      grader schema > specs/schema.json

    \b
    Then start each spec with the line:
      # yaml-language-server: $schema=schema.json
    """
    click.echo(json.dumps(spec_schema(), indent=2))
