"""`grader audit`"""

from pathlib import Path

import click

from grader.authoring.audit import SECONDS, audit
from grader.authoring.audit_report import audit_json, audit_text
from grader.batch.terminal import Terminal
from grader.cli import TypedPath, python_option, sandbox_option, spec_argument
from grader.key.build import build_key
from grader.model.errors import InputError
from grader.report.log_text import log_safe
from grader.sandbox.sandbox import open_sandbox
from grader.selfcheck.output_files import write_output
from grader.spec.load import load_spec


@click.command()
@spec_argument
@click.option("--json", "json_file", type=TypedPath(dir_okay=False, path_type=Path), help="Also write the audit here.")
@click.option(
    "--seconds",
    type=click.FloatRange(min=0, min_open=True),
    default=SECONDS,
    show_default=True,
    metavar="N",
    help="Stop after about this long, and say what was not tried.",
)
@python_option
@sandbox_option
def command(spec: Path, json_file: Path | None, seconds: float, python: str | None, kind: str) -> None:
    """Find out which bugs a spec's cases would miss, and get cases that catch them.

    It grades small faulty variants of the reference, and shows those that earn full marks.

    \b
    Example:
      grader audit specs/lists.yaml --json audit.json
    """
    if spec.is_dir():
        raise InputError.at(spec, "this is a folder. Audit one spec at a time.")
    if json_file and json_file.resolve() in (spec.resolve(), spec.with_suffix(".inputs.json").resolve()):
        raise InputError.at(json_file, "the audit would overwrite the spec or its inputs. Give --json another name.")
    with open_sandbox(python, kind) as sandbox:
        key = build_key(load_spec(spec), sandbox)
        found = audit(key, sandbox, seconds, Terminal().progress)
    click.echo(log_safe(audit_text(key.spec, found)))
    if json_file:
        write_output(json_file, audit_json(key.spec.name, found))
