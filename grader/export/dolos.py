"""A class as a zip for Dolos, the similarity checker. No code is run.

Dolos compares each file with every other, so each student gets one file, with all of their code in it.
"""

import hashlib
import re
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from grader.export.wheel import zipped
from grader.formats.check_calls import without_check_calls
from grader.formats.text import printable
from grader.intake.companions import with_imported
from grader.intake.entries import Entry
from grader.intake.students import find_students, read_attempts
from grader.lms.roster import read_roster
from grader.marks.merging import Marking
from grader.model.errors import InputError
from grader.model.files import File, Source, write_whole
from grader.model.overrides import Override
from grader.model.spec import Spec
from grader.model.submission import Submission
from grader.report.spreadsheet import as_text, csv_text
from grader.spec.marker_files import find_marker_files, read_marker_file
from grader.spec.overrides_file import load_overrides

_INFO = "info.csv"
_STARTER = "starter.py"
_FOLDER = "students/"
_HEADING = ("filename", "full_name", "id", "created_at", "ignored")


def export_dolos(
    spec: Spec, submissions: Path, out: Path, warn: Callable[[str], None], roster: Path | None, overrides: Path | None
) -> tuple[int, int]:
    """Write the zip. Returns how many students are in it, and how many are not, each of whom `warn` is told of."""
    _check_destination(out, submissions)
    marking = _marking(spec, overrides, warn)
    entries = _entries(spec, submissions, roster, warn)
    files: dict[str, File] = {}
    rows = []
    for entry in entries:
        use = [text for each in marking.overrides_of(entry.id) for text in each.use]
        attempt = _latest_with_code(entry, spec, use)
        sources = _code_of(attempt, spec)
        if not sources:
            reasons = attempt.review or [note.message for note in attempt.notes] or ["No code was handed in."]
            warn(f"{entry.id} is left out. {' '.join(reasons)}")
            continue
        if attempt.review:
            warn(f"Some of the work of {entry.id} may be left out. {' '.join(attempt.review)}")
        name = _file_name(entry.id, files)
        files[name.lower()] = File(name, _joined(sources))
        when = f"{attempt.submitted_at:%Y-%m-%d %H:%M:%S %z}" if attempt.submitted_at else ""
        rows.append((name, as_text(entry.name or entry.id), as_text(entry.id), when, ""))
    if not rows:
        raise InputError.at(submissions, "no student here has code to compare, so nothing was written.")
    starters = [File(_STARTER, _joined(given))] if (given := _starters(spec)) else []
    rows += [(_STARTER, "Starter", "", "", "true") for _ in starters]
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        write_whole(out, zipped([File(_INFO, _info(rows)), *starters, *files.values()]))
    except OSError as error:
        raise InputError.at(out, f"this can't be written: {error.strerror}.") from error
    return len(files), len(entries) - len(files)


def _check_destination(out: Path, submissions: Path) -> None:
    if out.suffix.lower() != ".zip":
        raise InputError.at(out, "Dolos knows a zip by its name. Choose one that ends in .zip.")
    if out.resolve().is_relative_to(submissions.resolve()):
        raise InputError.at(out, f"this would be among the submissions in {submissions}. Choose another --out.")
    if out.exists() and not _was_exported(out):
        raise InputError.at(out, "this exists, and is not a zip that was exported for Dolos. Choose another name.")


def _was_exported(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(_INFO) as info:
            is_ours = all(name in (_INFO, _STARTER) or name.startswith(_FOLDER) for name in archive.namelist())
            return is_ours and info.readline(1024) == _info([])
    except Exception:  # A damaged zip raises half a dozen unrelated types.
        return False


def _info(rows: Iterable[Sequence[str]]) -> bytes:
    # Dolos would take a BOM for part of the first heading.
    return csv_text(_HEADING, rows).removeprefix("\ufeff").encode()


def _marking(spec: Spec, path: Path | None, warn: Callable[[str], None]) -> Marking:
    overrides, warnings = load_overrides(spec, path)
    for warning in warnings:
        warn(warning)
    by_student: dict[str, list[Override]] = {}
    for override in overrides:
        by_student.setdefault(override.student, []).append(override)
    return Marking(spec, [read_marker_file(each, spec) for each in find_marker_files(spec)], by_student)


def _entries(spec: Spec, submissions: Path, sheet: Path | None, warn: Callable[[str], None]) -> Sequence[Entry]:
    intake = find_students(submissions, spec)
    roster = read_roster(sheet, intake, spec) if sheet else None
    for warning in (*intake.warnings, *(roster.warnings if roster else ())):
        warn(warning)
    return (*roster.entries, *roster.absent) if roster else intake.entries


def _latest_with_code(entry: Entry, spec: Spec, use: Sequence[str]) -> Submission:
    """Under a penalty regime any attempt may count, and only running them would tell which."""
    attempts = read_attempts(entry, spec, use)
    may_count = attempts[::-1] if spec.penalty_regime else ()
    return next((each for each in may_count if _code_of(each, spec)), attempts[-1])


def _code_of(attempt: Submission, spec: Spec) -> list[Source]:
    """The answers, and the modules that they import. Those that the staff gave out are nobody's own."""
    given = {file.name for task in spec.tasks for file in task.all_files}
    chosen = {name for _, name in attempt.chosen}
    answers = [source for source in attempt.sources if source.name in chosen]
    own = with_imported(answers, [it for it in attempt.sources if it.name in chosen or it.name not in given])
    return [source for source in (*own, *attempt.by_hand) if source.text.strip()]


def _starters(spec: Spec) -> list[Source]:
    starters = (without_check_calls(task.starter) for task in spec.tasks if task.starter)
    return list({each.text: replace(each, name=each.name.rpartition("/")[2]) for each in starters}.values())


def _joined(sources: Sequence[Source]) -> bytes:
    """A single file keeps its line numbers."""
    headed = (f"# {' '.join(printable(each.name).split())}\n{each.text}" for each in sources)
    return ("\n\n".join(headed) if len(sources) > 1 else sources[0].text).encode(errors="replace")


def _file_name(id: str, taken: dict[str, File]) -> str:
    """In plain ASCII, as Dolos must find the name that `unzip` gives it, on a disk that may ignore case."""
    stem = re.sub(r"[^A-Za-z0-9]+", "_", id)[:60]
    if stem != id or f"{_FOLDER}{stem}.py".lower() in taken:
        stem += f"-{hashlib.sha256(ascii(id).encode()).hexdigest()[:8]}"
    return f"{_FOLDER}{stem}.py"
