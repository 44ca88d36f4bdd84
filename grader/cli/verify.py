"""`grader verify`"""

import sys
from collections import Counter
from pathlib import Path

import click

from grader.authoring.remarks import Level, Remark
from grader.authoring.verify import verify
from grader.cli import python_option, sandbox_option, spec_argument
from grader.formats.text import plural
from grader.key.needs import NeedsNative
from grader.model.errors import InputError, Place
from grader.model.results import SandboxKind
from grader.model.spec import Spec
from grader.report.log_text import log_safe
from grader.sandbox.backends.choice import AUTO, choose
from grader.sandbox.sandbox import Sandbox, open_sandbox
from grader.spec.load import find_specs, load_spec


@click.command()
@spec_argument
@python_option
@sandbox_option
def command(spec: Path, python: str | None, kind: str) -> None:
    """Check that a spec, its reference and its example submissions agree.

    SPEC may be a folder of specs. The exit code is 1 if there is a failure, and 2 if a spec can't be used at all.
    Warnings don't change it. It runs in the sandbox that `grader grade` would use on this machine.

    \b
    Example:
      grader verify specs/lists.yaml
    """
    paths = find_specs(spec)
    try:
        graded_in, obstacle = choose(kind, for_a_class=True).kind, ""
    except InputError as error:
        graded_in, obstacle = SandboxKind.NATIVE, str(error)
    with open_sandbox(python, graded_in) as sandbox:
        codes = [_verify_one(path, sandbox, or_natively=kind == AUTO) for path in paths]
    if obstacle and kind == AUTO:
        click.echo(log_safe(f"`grader grade` won't run here yet. {obstacle}"))
    elif graded_in is SandboxKind.WASM and kind == AUTO:
        click.echo("On this machine, `grader grade` uses the WebAssembly sandbox.")
    sys.exit(max(codes))


def _remarks(spec: Spec, sandbox: Sandbox, *, or_natively: bool) -> list[Remark]:
    """With `or_natively`, what only WebAssembly can't do is a warning: the spec may be meant for another machine."""
    try:
        return verify(spec, sandbox)
    except NeedsNative as error:
        if not or_natively:
            raise
        *needs, choices = error.problems
    with sandbox.natively() as native:
        remarks = verify(spec, native)
    remarks += [Remark(Level.WARNING, each.place, each.message) for each in needs]
    message = f"`grader grade` will refuse this spec here, so it was verified natively. {choices.message}"
    return [*remarks, Remark(Level.NOTE, Place(spec.path), message)]


def _verify_one(path: Path, sandbox: Sandbox, *, or_natively: bool) -> int:
    try:
        spec = load_spec(path)
        remarks = _remarks(spec, sandbox, or_natively=or_natively)
    except InputError as error:
        click.echo(log_safe(str(error)), err=True)
        return 2
    counts = Counter(remark.level for remark in remarks)
    found = [plural(counts[level], level) for level in (Level.FAILURE, Level.WARNING) if counts[level]]
    cases = sum(len(task.cases) for task in spec.tasks)
    sizes = f"{plural(len(spec.tasks), 'task')}, {plural(cases, 'case')}, {plural(len(spec.examples), 'example')}"
    standing = ", ".join(found if counts[Level.FAILURE] else ["verified", *found])
    click.echo(log_safe("\n".join([*map(str, remarks), f"{path}: {standing} ({sizes})."])))
    return 1 if counts[Level.FAILURE] else 0
