"""`grader export`: what students or a platform get."""

from pathlib import Path

import click

from grader.cli import PATH, TypedPath, python_option, sandbox_option, spec_argument
from grader.export.bundle.export import export_bundle
from grader.export.dolos import export_dolos
from grader.export.gradescope.export import export_gradescope
from grader.export.gradescope.settings import VISIBILITIES, Settings
from grader.export.wasm_differences import differences_in_wasm
from grader.formats.text import plural, printable
from grader.key.build import build_key
from grader.model.key import Key
from grader.sandbox.sandbox import open_sandbox
from grader.selfcheck.bundle_folder import LAUNCHER
from grader.spec.load import load_spec

_FILE = TypedPath(exists=True, dir_okay=False, path_type=Path)


@click.group("export")
def command() -> None:
    """Make what students or a platform get.

    \b
    Examples:
      grader export student specs/lists.yaml --out lists-for-students
      grader export gradescope specs/lists.yaml --out lists.zip
      grader export dolos specs/lists.yaml submissions/lists --out similarity.zip
    """


@command.command()
@spec_argument
@click.option("--out", required=True, metavar="FOLDER", type=PATH, help="The bundle's folder.")
@python_option
@sandbox_option
def student(spec: Path, out: Path, python: str | None, kind: str) -> None:
    """Write a bundle: starter files, the public cases and a self-check.

    It holds no reference and no hidden case, and works as a template repo. Exporting to the same folder again updates
    it, and keeps every file that someone has edited.

    \b
    Example:
      grader export student specs/lists.yaml --out lists-for-students
    """
    public = export_bundle(*_key(spec, python, kind), out, _warn)
    withheld = [each.withheld for task in public.tasks for each in task.cases]
    counts = f"{plural(withheld.count(False), 'case')} to check, and {withheld.count(True):,} kept back"
    click.echo(printable(f"Wrote {out}: {counts}.\nRevision {public.revision}."))
    click.echo(f"In that folder, students run: python {LAUNCHER}")
    click.echo(f"Those who have an earlier revision keep their work with: python {LAUNCHER} --update NEW_ZIP_OR_FOLDER")


@command.command()
@spec_argument
@click.option("--out", required=True, metavar="ZIP", type=PATH, help="The zip to upload.")
@click.option(
    "--hidden-visibility",
    type=click.Choice(VISIBILITIES),
    default=VISIBILITIES[0],
    show_default=True,
    help="When students see the verdicts of hidden cases, and their total.",
)
@click.option("--release-hidden", is_flag=True, help="At that time, also show those cases' inputs and answers.")
@click.option(
    "--requirements",
    type=_FILE,
    help="A pip requirements file of the packages that students' code imports.",
)
@python_option
@sandbox_option
def gradescope(
    spec: Path,
    out: Path,
    hidden_visibility: str,
    release_hidden: bool,
    requirements: Path | None,
    python: str | None,
    kind: str,
) -> None:
    """Write a Gradescope autograder. It holds the whole key, so it is for staff only.

    \b
    Example:
      grader export gradescope specs/lists.yaml --out lists.zip
    """
    if release_hidden and hidden_visibility == "visible":
        raise click.UsageError("With --hidden-visibility visible, --release-hidden would give the hidden cases away.")
    export_gradescope(*_key(spec, python, kind), out, Settings(hidden_visibility, release_hidden), requirements)
    click.echo(
        printable(f"Wrote {out}. Upload it under Configure Autograder. It holds the key: keep it from students.")
    )


@command.command()
@spec_argument
@click.argument("submissions", type=PATH)
@click.option("--out", required=True, metavar="ZIP", type=PATH, help="The zip to give to Dolos.")
@click.option("--roster", type=_FILE, help="A CSV of the class, for their names.")
@click.option("--overrides", type=_FILE, help="The staff's decisions.  [default: NAME.overrides.yaml or .csv]")
def dolos(spec: Path, submissions: Path, out: Path, roster: Path | None, overrides: Path | None) -> None:
    """Write the class's code as a zip for Dolos, the similarity checker.

    SUBMISSIONS is read as `grader grade` reads it, but no code is run. Each student gets one file, and Dolos is told to
    ignore the starter.

    \b
    Example:
      grader export dolos specs/lists.yaml submissions/lists --out similarity.zip
    """
    count, left_out = export_dolos(load_spec(spec), submissions, out, _warn, roster, overrides)
    click.echo(printable(f"Wrote {out}: {plural(count, 'student')}{f', and {left_out:,} left out' * bool(left_out)}."))
    click.echo(printable(f"To compare them: dolos run -f web {out}") if count > 1 else "Dolos needs two or more.")


def _key(spec: Path, python: str | None, kind: str) -> tuple[Key, str]:
    """The key, and the version of Python that made it. It is made natively, which is how exports are checked."""
    with open_sandbox(python, kind) as sandbox, sandbox.natively() as native:
        key = build_key(load_spec(spec), native)
        for difference in differences_in_wasm(key, sandbox) if sandbox is not native else ():
            _warn(str(difference))
        return key, native.python_version


def _warn(message: str) -> None:
    click.echo(printable(f"Note: {message}"), err=True)
