"""Keeps a course's page true to the assignments' folders beside it, whichever of them a run has graded."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grader.batch.store.folder import Folder, is_our_page
from grader.batch.store.hashes import seal, unseal
from grader.batch.store.ledger import find_lines, ledger_format, read_row
from grader.formats.records import dump_record, load_record
from grader.model.errors import InputError
from grader.model.files import write_whole
from grader.model.results import Run
from grader.report.course_page import Listed, Overview, course_page, overview
from grader.report.dates import date_of, dated
from grader.report.summary import Summary

_PAGE = "index.html"
_MOST_REWRITES = 3


@dataclass(frozen=True)
class _Remembered:
    """An overview, kept so that a regrade need not read every other assignment's ledger."""

    ledger: str
    """The size and time of the ledger that it is true of."""
    overview: Overview


def has_course_page(folder: Folder) -> bool:
    course = _course_of(folder)
    return is_our_page(course / _PAGE) and not _is_an_assignments(course)


def start_course_page(folder: Folder, say: Callable[[str], None]) -> None:
    """Make the page above this folder, unless somebody's own page or a class page is there."""
    course = _course_of(folder)
    if not (os.path.lexists(course / _PAGE) or _is_an_assignments(course)):
        _write(course, say)


def update_course_page(folder: Folder, run: Run, students: Sequence[Summary], say: Callable[[str], None]) -> None:
    """Call this with the folder still locked, after its batch is committed."""
    if has_course_page(folder):
        with suppress(OSError):
            _remember(folder, _Remembered(_ledger_state(folder), overview(run.name, run.title, students)))
        _write(_course_of(folder), say)


def _course_of(folder: Folder) -> Path:
    return Path(os.path.abspath(folder.path)).parent


def _is_an_assignments(path: Path) -> bool:
    return Folder(path).private.exists() or (path / "results.json").exists()


def _write(course: Path, say: Callable[[str], None]) -> None:
    """Write until a fresh look finds nothing new, as another assignment may be finishing at the same moment."""
    page = course / _PAGE
    try:
        course.mkdir(parents=True, exist_ok=True)
        for _ in range(_MOST_REWRITES):
            folders = (path for path in sorted(course.iterdir()) if is_our_page(path / _PAGE))
            listed = [
                Listed(path.name, _overview(Folder(path)), date_of(path / _PAGE))
                for path in folders
                if _is_an_assignments(path)
            ]
            data = dated(course_page(listed), page)
            if page.exists() and page.read_bytes() == data:
                return
            write_whole(page, data)
    except OSError as error:
        say(f"The course page, {page}, could not be brought up to date ({error.strerror}). No mark depends on it.")


def _overview(folder: Folder) -> Overview | None:
    with suppress(OSError, ValueError):
        remembered = load_record(_Remembered, unseal((folder.private / "overview").read_bytes()) or b"")
        if remembered.ledger == _ledger_state(folder):
            return remembered.overview
    try:
        found = _Remembered(_ledger_state(folder), _read_overview(folder))
    except (OSError, ValueError, LookupError, TypeError, InputError):
        return None
    with suppress(OSError):
        _remember(folder, found)
    return found.overview


def _read_overview(folder: Folder) -> Overview:
    """Work it out from the ledger. Raises ValueError if that has lost anybody."""
    ledger_format(folder.ledger)
    with (folder.path / "results.json").open(encoding="utf-8") as stream:
        results = json.load(stream, object_hook=lambda each: None if "id" in each else each)
    rows = (read_row(folder.ledger, position) for position in find_lines(folder.ledger).values())
    summaries = [line.summary() for line, _ in filter(None, rows)]
    if len(summaries) != len(results["submissions"]):
        raise ValueError("the ledger and results.json are of different classes")
    return overview(results["run"]["name"], results["run"]["title"], summaries)


def _remember(folder: Folder, remembered: _Remembered) -> None:
    write_whole(folder.private / "overview", seal(dump_record(remembered)))


def _ledger_state(folder: Folder) -> str:
    found = folder.ledger.stat()
    return f"{found.st_size} {found.st_mtime_ns}"
