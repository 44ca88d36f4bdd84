"""`grader check`: one submission, as its student may see it.

Most imports are inside the functions, so that the sandbox's own Python boots while they happen.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import PATH, TypedPath, brief_option, python_option, sandbox_option
from grader.formats.text import printable
from grader.model.errors import InputError
from grader.sandbox.sandbox import Sandbox, open_sandbox
from grader.selfcheck.bundle_folder import LAUNCHER, bundle_around, is_bundle
from grader.version import __version__

if TYPE_CHECKING:
    from grader.model.key import Key

_COMMAND = "grader check"
_CHANGES = "--update, --update-into and --restore"
_WORK = (".py", ".ipynb", ".zip")


def _output(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
    # `--html lists.py` is an easy slip, and would put the page in place of the work.
    if path and (path.suffix.lower() in (*_WORK, ".yaml", ".yml") or path.name == "bundle.json"):
        example = "report.html" if parameter.name == "html" else "result.json"
        raise click.BadParameter(f"this option names a file to write, such as {example}, and not one to check.")
    return path


_OUTPUT = TypedPath(dir_okay=False, path_type=Path)


def _typed() -> str:
    """A bundle's launcher says what its user typed, so that advice can be followed as it stands."""
    return os.environ.get("GRADER_CHECK_COMMAND", _COMMAND)


class _Context(click.Context):
    @property
    def command_path(self) -> str:
        return _typed()


class _Command(click.Command):
    context_class = _Context

    def get_help(self, ctx: click.Context) -> str:
        text = super().get_help(ctx)
        if _typed() == _COMMAND:
            return text
        # The launcher has already named the bundle.
        lines = (line for line in text.replace(" [SPEC_OR_BUNDLE]", "").splitlines() if ".yaml" not in line)
        return "\n".join(lines).replace(_COMMAND, _typed())


@click.command("check", cls=_Command)
@click.argument("source", metavar="[SPEC_OR_BUNDLE]", required=False, type=PATH)
@click.argument("path", required=False, type=PATH)
@click.option("--task", "tasks", metavar="ID", multiple=True, help="Check only this task.")
@click.option("--case", "cases", metavar="ID", multiple=True, help="Check only this case.")
@click.option("--all", "verbose", is_flag=True, help="Show every failure in full, not just the first.")
@click.option("--watch", is_flag=True, help="Check again whenever a file is saved.")
@click.option("--html", type=_OUTPUT, callback=_output, help="Also write the report as a page.")
@click.option("--json", type=_OUTPUT, callback=_output, help="Also write the results as JSON.")
@click.option("--classroom50", type=_OUTPUT, callback=_output, help="Also write Classroom 50's result.json.")
@click.option("--update", metavar="NEW", type=PATH, help="Update from a new zip or folder, keeping your work.")
@click.option("--update-into", metavar="FOLDER", type=PATH, help="Update the folder that has your work from this one.")
@click.option("--restore", is_flag=True, help="Get back work that a new copy of the assignment has replaced.")
@click.option("--version", is_flag=True, help="Show which revision of the assignment this is.")
@brief_option
@python_option
@sandbox_option
def command(
    source: Path | None,
    path: Path | None,
    tasks: tuple[str, ...],
    cases: tuple[str, ...],
    verbose: bool,
    watch: bool,
    update: Path | None,
    update_into: Path | None,
    restore: bool,
    version: bool,
    brief: bool,
    python: str | None,
    kind: str,
    **outputs: Path | None,
) -> None:
    """Check one submission on the public cases.

    PATH is a folder, a file or a zip. In an assignment's folder, no arguments are needed. The exit code is 0 if no
    mark was lost, and otherwise 1.

    \b
    Examples:
      grader check
      grader check --task remove_triplets --watch
      grader check --update ../Downloads/lists.zip
      grader check specs/lists.yaml submissions/lists/s01 --html report.html
    """
    if version:
        _show_version(source)
        return
    wanted = {name: file for name, file in outputs.items() if file}
    if changes := [each for each in (update, update_into, restore) if each]:
        if path or tasks or cases or watch or wanted or len(changes) > 1:
            raise click.UsageError(f"{_CHANGES} each go alone. If a name has spaces in it, put it in quotes.")
        _change_folder(source, update, update_into)
        return
    source, work = _locate(source, path)
    # The launcher names a page where there is no terminal.
    if not wanted and (page := os.environ.get("GRADER_CHECK_PAGE")):
        wanted["page"] = Path(page)
    with open_sandbox(python, kind) as sandbox:
        from grader.pipeline.scope import briefly
        from grader.selfcheck.check import open_key
        from grader.selfcheck.selection import select

        key = open_key(source, sandbox)
        key = briefly(key) if brief else key
        if not work.exists() and any(each.task.id == str(work) for each in key.tasks):
            raise InputError.at(work, f"there is no such file or folder. To check that task, write: --task {work}")
        check = partial(_check, key, source, work, sandbox, select(key, tasks, cases), verbose, wanted)
        code = _watch(check, work, list(wanted.values())) if watch else check()
    sys.exit(code)


def _show_version(source: Path | None) -> None:
    from grader.report.log_text import log_safe
    from grader.selfcheck.check import bundle_key

    if bundle := bundle_around(source or Path()):
        key = bundle_key(bundle)
        click.echo(log_safe(key.spec.title))
        click.echo(f"Revision {key.revision}" if key.revision else "This bundle has no revision.")
    click.echo(f"grader, version {__version__}")


def _locate(source: Path | None, path: Path | None) -> tuple[Path, Path]:
    """The spec or bundle, and the work."""
    if source and path:
        return source, path
    if source and source.is_dir() and is_bundle(source):
        return source, source
    if source and not source.is_dir() and source.suffix.lower() not in _WORK:
        return source, (source.name == "bundle.json" and bundle_around(source)) or Path()
    # Either nothing is named, or only the work, as in `grader check lists.py`.
    bundle = (source and bundle_around(source)) or bundle_around(Path())
    if bundle is None:
        raise InputError.at(
            source or "",
            f"There is no assignment here. Use `cd` to go to the folder that has {LAUNCHER} in it, "
            "or name one: grader check SPEC_OR_BUNDLE PATH",
        )
    return bundle, source or bundle


def _change_folder(source: Path | None, new: Path | None, old: Path | None) -> None:
    """Update the bundle from `new`, or `old` from the bundle, or with neither restore the bundle's work."""
    from grader.report.log_text import log_safe
    from grader.selfcheck.check import bundle_key
    from grader.selfcheck.copies import Copies
    from grader.selfcheck.update import update

    bundle = source or bundle_around(Path())
    if not (bundle and bundle.is_dir() and is_bundle(bundle)):
        remedy = f"Use `cd` to go to the one that has {LAUNCHER}. If a name has spaces in it, put it in quotes."
        raise InputError.at(source or "", f"{_CHANGES} need an assignment's folder. {remedy}")
    if new or old:
        lines = update(old or bundle, new or bundle, into=old is not None)
    elif copies := Copies.of(bundle, bundle_key(bundle)):
        lines = copies.restore()
    else:
        raise InputError.at(bundle, "no copies are kept of the work in this folder.")
    for line in lines:
        click.echo(log_safe(line))


def _check(
    key: Key,
    source: Path,
    work: Path,
    sandbox: Sandbox,
    only: set[tuple[str, str]] | None,
    verbose: bool,
    wanted: dict[str, Path],
) -> int:
    from grader.intake.submission import read_submission
    from grader.pipeline.provenance import run_of
    from grader.report.terminal import print_check
    from grader.selfcheck.check import exit_code, self_check
    from grader.selfcheck.folder_notes import look_after

    submission = read_submission(work, key.spec)
    is_in_bundle = source.samefile(work if work.is_dir() else work.parent)
    notes = look_after(source, key, submission, _typed()) if is_in_bundle else []
    view = self_check(key, submission, sandbox, only, notes)
    run = run_of(key, sandbox)
    print_check(run, view, verbose=verbose, command=_typed())
    if os.environ.get("GITHUB_ACTIONS") == "true" or os.environ.get("GITHUB_STEP_SUMMARY"):
        from grader.selfcheck.ci.github import tell_github

        tell_github(run, view, work, dict(submission.paths))
    if wanted:
        from grader.selfcheck.output_files import write_check_files

        write_check_files(run, view, wanted)
    return exit_code(view)


def _watch(check: Callable[[], int], work: Path, outputs: list[Path]) -> int:
    from grader.selfcheck.saves import changes

    code = 1
    try:
        for _ in changes(work, outputs):
            click.clear()
            try:
                code = check()
            except InputError as error:
                code = 2
                click.echo(printable(str(error)), err=True)
            click.echo("\nWatching. Save your file to check again, or press Ctrl-C to stop.")
    except KeyboardInterrupt:
        click.echo()
    return code
