"""Grading a class from Python."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.batch.options import Options, as_path, checked, read_options
from grader.batch.terminal import Terminal
from grader.sandbox.sandbox import open_sandbox

if TYPE_CHECKING:
    from grader.batch.assignment import Batch
    from grader.batch.outputs import BatchOutcome


def grade(
    spec: str | os.PathLike[str],
    submissions: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    **options: Any,
) -> "list[BatchOutcome]":
    """Do what `grader grade` does, printing nothing, and return an outcome for each spec.

    `options` are the command's flags, as in `jobs=4, release_hidden=True, sandbox="wasm"`. A bad spec, input or
    option raises InputError before anyone is marked. As with any use of multiprocessing, a script calls this under
    `if __name__ == "__main__":`.
    """
    paths = checked("spec", spec, as_path), checked("submissions", submissions, as_path)
    folder = checked("out", out, as_path) if out else None
    return list(batches(*paths, folder, read_options(options), Terminal(quiet=True)))


def batches(
    spec: Path, submissions: Path, out: Path | None, options: Options, display: Terminal
) -> "Iterator[BatchOutcome]":
    return (outcome for _, outcome in graded_batches(spec, submissions, out, options, display))


def graded_batches(
    spec: Path, submissions: Path, out: Path | None, options: Options, display: Terminal
) -> "Iterator[tuple[Batch, BatchOutcome]]":
    """Check every spec, and then grade each class in turn."""
    # It is closed before any worker is forked, which must not inherit its socket.
    with open_sandbox(
        options.python, options.sandbox, for_a_class=True, unconfined=options.unconfined, quiet=display.quiet
    ) as sandbox:
        # These imports take as long as the sandbox takes to start, so they come second and the two overlap.
        from grader.batch.course import start_course_page
        from grader.batch.prepare import prepare
        from grader.batch.run import run_batch

        prepared = prepare(spec, submissions, out, options, sandbox, display)
    if spec.is_dir():
        start_course_page(prepared[0].assignment.folder, display.say)
    for batch in prepared:
        yield batch, run_batch(batch, options, display)
