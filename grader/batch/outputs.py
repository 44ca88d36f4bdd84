"""The files that are about the whole class, or the whole course."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from grader.batch.assignment import Assignment, Batch
from grader.batch.changes import changes_csv
from grader.batch.class_results import ClassResults
from grader.batch.marking_sheet import MARKING_SHEET, marking_sheet
from grader.batch.notices import notices_of
from grader.batch.outcome import BatchOutcome
from grader.batch.store.folder import Folder, is_our_page
from grader.batch.store.hashes import file_checksum
from grader.batch.uploads import upload_names, write_feedback, write_gradebook
from grader.formats.text import clip
from grader.report.class_page import Notice, class_page, stand_in_page
from grader.report.course_page import course_page, overview
from grader.report.grades_csv import grades_csv
from grader.report.json_results import write_results
from grader.report.summary import Summary

WORKBOOK = "grades.xlsx"


def report_names(batch: Batch, xlsx: bool) -> list[str]:
    return ["index.html", "grades.csv", "results.json", *upload_names(batch), *([WORKBOOK] if xlsx else [])]


def write_reports(
    batch: Batch, results: ClassResults, gone: Collection[str], xlsx: bool
) -> tuple[BatchOutcome, dict[str, int]]:
    """Write the class's files into the staging folder. Returns the outcome, and the checksum of every file."""
    assignment = batch.assignment
    run, staging = assignment.run, assignment.folder.staging
    summaries = tuple(results.summaries[student] for student in sorted(results.summaries))
    changes = tuple(sorted(results.changes, key=lambda change: change.id))
    write_feedback(batch, summaries)
    notices = notices_of(batch, results, gone, write_gradebook(batch, summaries))
    changed = Notice("Marks that changed", tuple(map(str, changes)), urgent=False)
    page, fault = _class_page(assignment, summaries, [*notices, changed])
    _write(staging / "index.html", page)
    _write(staging / "grades.csv", grades_csv(summaries))
    with (staging / "results.json").open("w", encoding="utf-8", newline="") as stream:
        write_results(stream, run, results.as_json())
    names = report_names(batch, xlsx)
    if changes:
        _write(staging / "changes.csv", changes_csv(changes))
        names.append("changes.csv")
    absent = batch.absent(summaries)
    if sheet := marking_sheet(assignment.key.spec, (each for each in summaries if each.id not in absent)):
        _write(staging / MARKING_SHEET, sheet)
        names.append(MARKING_SHEET)
    if xlsx:
        from grader.report.workbook import grades_xlsx

        (staging / WORKBOOK).write_bytes(grades_xlsx(run, summaries))
    uploads, to_mark = tuple(upload_names(batch)), MARKING_SHEET if sheet else ""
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
    )
    return outcome, results.pages | {name: file_checksum(staging / name) or 0 for name in names}


def _class_page(assignment: Assignment, summaries: Sequence[Summary], notices: Sequence[Notice]) -> tuple[str, str]:
    """The page, and the fault if a bug left only a stand-in for it. No mark depends on this page."""
    try:
        return class_page(assignment.run, summaries, assignment.key, notices, assignment.on_references), ""
    except Exception as error:
        if os.environ.get("GRADER_DEBUG"):
            raise
        fault = (
            f"The class page could not be made, because the grader has a bug: {clip(repr(error), 200)}. "
            "Every other report is written. Run it again with GRADER_DEBUG=1 to see where, and report it."
        )
        return stand_in_page(fault, [*assignment.on_references, *notices]), fault


def write_course_page(outcomes: Sequence[BatchOutcome]) -> None:
    """Write the course's page beside the assignments' folders, unless somebody's own page or a class page is there."""
    first = Folder(outcomes[0].folder)
    course = Folder(first.path.parent)
    page = course.path / "index.html"
    if course.private.exists() or (os.path.lexists(page) and not is_our_page(page)):
        return
    with first.batch(lambda _: None):
        _write(first.staging / page.name, course_page([overview(each.run, each.students) for each in outcomes]))
        (first.staging / page.name).replace(page)


def _write(path: Path, text: str) -> None:
    path.write_bytes(text.encode("utf-8", "backslashreplace"))
