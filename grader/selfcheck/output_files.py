"""The files that a self-check writes when asked."""

import io
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from grader.model.errors import InputError
from grader.model.results import Run
from grader.report.view import StudentView


def write_check_files(run: Run, view: StudentView, wanted: Mapping[str, Path]) -> None:
    """Write each file that was asked for. `wanted` maps `html`, `json` or `classroom50` to a path.

    `page` is the same as `html`, but nobody asked for it, so a failure to write it doesn't fail the check.
    """
    for kind, path in wanted.items():
        if kind == "page":
            with suppress(InputError):
                write_check_files(run, view, {"html": path})
        elif (text := _render(kind, run, view)) is not None:
            write_output(path, text)


def write_output(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="backslashreplace"))
    except OSError as error:
        raise InputError.at(path, f"this file can't be written: {error.strerror}.") from None


def _render(kind: str, run: Run, view: StudentView) -> str | None:
    if kind == "html":
        from grader.report.student_page import student_page

        return student_page(run, view)
    if kind == "json":
        from grader.report.json_results import submission_json, write_results

        stream = io.StringIO()
        write_results(stream, run, [submission_json(view)])
        return stream.getvalue()
    from grader.selfcheck.ci.classroom50 import classroom50_result

    return classroom50_result(view, os.environ)
