"""The files that are about the whole class or the whole course, those for the LMS among them."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.batch.assignment import Assignment, Batch
from grader.batch.changes import Change, changes_csv
from grader.batch.class_results import ClassResults
from grader.batch.course import has_course_page
from grader.batch.notices import notices_of
from grader.batch.store.hashes import file_checksum
from grader.formats.text import clip
from grader.model.results import Run, Status
from grader.model.spec import Spec
from grader.report.class_page import Notice, class_page, stand_in_page
from grader.report.dates import dated
from grader.report.grades_csv import grades_csv
from grader.report.json_results import write_results
from grader.report.names import page_name
from grader.report.spreadsheet import as_text, csv_text
from grader.report.summary import Summary

WORKBOOK = "grades.xlsx"
MARKING_SHEET = "marking-sheet.csv"


@dataclass(frozen=True)
class BatchOutcome:
    """How one assignment's batch went."""

    run: Run
    folder: Path
    students: tuple[Summary, ...]
    """In the order of their ids. Each has `id`, `name`, `status`, `mark`, `max_mark`, `tasks` and `review`."""
    ran: int
    """How many had code run. The others were cached, identical to another, or `kept`."""
    changes: tuple[Change, ...]
    notices: tuple[Notice, ...]
    uploads: tuple[str, ...]
    """The names of the files written for the LMS."""
    marking_sheet: str
    """Its name, if any manual mark is awaited."""
    fault: str
    """Why the class page could not be made, if it could not. All else is written."""
    absent: list[Summary]
    """Those on the roster who handed in nothing."""
    on_references: tuple[Notice, ...]
    """What went wrong when the references were graded as submissions."""
    kept: int
    """How many `student` passed over. Their last results stand, whatever has changed."""


def report_names(batch: Batch, xlsx: bool) -> list[str]:
    return ["index.html", "grades.csv", "results.json", *_upload_names(batch), *([WORKBOOK] if xlsx else [])]


def write_reports(
    batch: Batch, results: ClassResults, gone: Collection[str], xlsx: bool
) -> tuple[BatchOutcome, dict[str, int]]:
    """Write the class's files into the staging folder. Returns the outcome, and the checksum of every file."""
    assignment = batch.assignment
    run, staging = assignment.run, assignment.folder.staging
    summaries = tuple(results.summaries[student] for student in sorted(results.summaries))
    changes = tuple(sorted(results.changes, key=lambda change: change.id))
    absent = batch.absent(summaries)
    present = [each for each in summaries if each.id not in absent]
    _write_feedback(batch, summaries)
    notices = notices_of(batch, results, gone, _write_gradebook(batch, present))
    changed = Notice("Marks that changed", tuple(map(str, changes)), urgent=False)
    page, fault = _class_page(assignment, summaries, [*notices, changed])
    (staging / "index.html").write_bytes(dated(page, assignment.folder.path / "index.html"))
    _write(staging / "grades.csv", grades_csv(summaries))
    with (staging / "results.json").open("w", encoding="utf-8", newline="") as stream:
        write_results(stream, run, results.as_json())
    names = report_names(batch, xlsx)
    if changes:
        _write(staging / "changes.csv", changes_csv(changes))
        names.append("changes.csv")
    if sheet := _marking_sheet(assignment.key.spec, present):
        _write(staging / MARKING_SHEET, sheet)
        names.append(MARKING_SHEET)
    if xlsx:
        from grader.report.workbook import grades_xlsx

        (staging / WORKBOOK).write_bytes(grades_xlsx(run, summaries))
    uploads, to_mark = tuple(_upload_names(batch)), MARKING_SHEET if sheet else ""
    outcome = BatchOutcome(
        run,
        assignment.folder.path,
        summaries,
        results.ran,
        changes,
        notices,
        uploads,
        to_mark,
        fault,
        [each for each in summaries if each.id in absent],
        tuple(assignment.on_references),
        results.kept,
    )
    return outcome, results.pages | {name: file_checksum(staging / name) or 0 for name in names}


def _marking_sheet(spec: Spec, summaries: Iterable[Summary]) -> str:
    """The manual marks that are still to be given, as an overrides table to fill in. Empty if none is awaited."""
    manual = {task.id for task in spec.tasks if task.manual}
    rows = [
        [as_text(student.id), as_text(student.name), as_text(task.id), "", ""]
        for student in summaries
        if student.status is not Status.GRADED
        for task in student.tasks
        if task.id in manual and task.mark is None and not task.disputed
    ]
    return csv_text(["student", "name", "task", "mark", "reason"], rows) if rows else ""


def _upload_names(batch: Batch) -> list[str]:
    gradebook = batch.roster.gradebook
    return [name for name in (gradebook and gradebook.lms.sheet, batch.lms.feedback_zip) if name]


def _write_gradebook(batch: Batch, summaries: Sequence[Summary]) -> Sequence[str]:
    """Fill in the LMS's sheet, if the roster is one. Returns the warnings about it."""
    if (gradebook := batch.roster.gradebook) is None:
        return ()
    from grader.lms.gradebook import fill_gradebook

    filled = fill_gradebook(gradebook, summaries)
    (batch.assignment.folder.staging / gradebook.lms.sheet).write_bytes(filled.data)
    return filled.warnings


def _write_feedback(batch: Batch, summaries: Sequence[Summary]) -> None:
    """Zip the pages of those who have a mark, if the LMS takes them. The others' pages are not final."""
    if not batch.lms.feedback_zip:
        return
    from grader.lms.feedback_zip import write_feedback_zip

    folder = batch.assignment.folder
    graded = {summary.id for summary in summaries if summary.status is Status.GRADED}
    entries = (entry for entry in batch.entries if entry.id in graded)
    with (folder.staging / batch.lms.feedback_zip).open("wb") as stream:
        write_feedback_zip(stream, ((each, folder.current(f"students/{page_name(each.id)}.html")) for each in entries))


def _class_page(assignment: Assignment, summaries: Sequence[Summary], notices: Sequence[Notice]) -> tuple[str, str]:
    """The page, and the fault if a bug left only a stand-in for it. No mark depends on this page."""
    in_course = has_course_page(assignment.folder)
    try:
        return class_page(assignment.run, summaries, assignment.key, notices, assignment.on_references, in_course), ""
    except Exception as error:
        if os.environ.get("GRADER_DEBUG"):
            raise
        fault = (
            f"The class page could not be made, because the grader has a bug: {clip(repr(error), 200)}. "
            "Every other report is written. Run it again with GRADER_DEBUG=1 to see where, and report it."
        )
        return stand_in_page(fault, [*assignment.on_references, *notices], in_course), fault


def _write(path: Path, text: str) -> None:
    path.write_bytes(text.encode("utf-8", "backslashreplace"))
