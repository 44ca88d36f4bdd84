"""The files that go back to the LMS."""

from collections.abc import Sequence

from grader.batch.assignment import Batch
from grader.model.results import Status
from grader.report.names import page_name
from grader.report.summary import Summary


def upload_names(batch: Batch) -> list[str]:
    gradebook = batch.roster.gradebook
    return [name for name in (gradebook and gradebook.lms.sheet, batch.lms.feedback_zip) if name]


def write_gradebook(batch: Batch, summaries: Sequence[Summary]) -> Sequence[str]:
    """Fill in the LMS's sheet, if the roster is one. Returns the warnings about it."""
    if (gradebook := batch.roster.gradebook) is None:
        return ()
    from grader.lms.gradebook import fill_gradebook

    absent = batch.absent(summaries)
    filled = fill_gradebook(gradebook, [each for each in summaries if each.id not in absent])
    (batch.assignment.folder.staging / gradebook.lms.sheet).write_bytes(filled.data)
    return filled.warnings


def write_feedback(batch: Batch, summaries: Sequence[Summary]) -> None:
    """Zip the pages of those who have a mark, if the LMS takes them. The others' pages are not final."""
    if not batch.lms.feedback_zip:
        return
    from grader.lms.feedback_zip import write_feedback_zip

    folder = batch.assignment.folder
    graded = {summary.id for summary in summaries if summary.status is Status.GRADED}
    entries = (entry for entry in batch.entries if entry.id in graded)
    with (folder.staging / batch.lms.feedback_zip).open("wb") as stream:
        write_feedback_zip(stream, ((each, folder.current(f"students/{page_name(each.id)}.html")) for each in entries))
