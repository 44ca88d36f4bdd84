"""The files that go back to the LMS."""

from collections.abc import Sequence

from grader.batch.assignment import Batch
from grader.model.results import Status
from grader.report.names import page_name
from grader.report.summary import Summary

FEEDBACK_ZIP = "moodle-feedback.zip"


def upload_names(batch: Batch) -> list[str]:
    names = [batch.gradebook.file_name] if batch.gradebook else []
    return names + [FEEDBACK_ZIP] * (batch.layout == "moodle")


def write_gradebook(batch: Batch, summaries: Sequence[Summary]) -> Sequence[str]:
    """Returns its warnings."""
    if batch.gradebook is None:
        return ()
    from grader.lms.gradebook import fill_gradebook

    absent = batch.absent(summaries)
    filled = fill_gradebook(batch.gradebook, [each for each in summaries if each.id not in absent])
    (batch.assignment.folder.staging / batch.gradebook.file_name).write_bytes(filled.data)
    return filled.warnings


def write_feedback(batch: Batch, summaries: Sequence[Summary]) -> None:
    """Only for those who have a mark: the others' pages are not final."""
    if batch.layout != "moodle":
        return
    from grader.lms.feedback_zip import write_feedback_zip

    folder = batch.assignment.folder
    graded = {summary.id for summary in summaries if summary.status is Status.GRADED}
    entries = (entry for entry in batch.entries if entry.id in graded)
    with (folder.staging / FEEDBACK_ZIP).open("wb") as stream:
        write_feedback_zip(stream, ((each, folder.current(f"students/{page_name(each.id)}.html")) for each in entries))
