"""How one assignment's batch went."""

from dataclasses import dataclass
from pathlib import Path

from grader.batch.changes import Change
from grader.model.results import Run
from grader.report.class_page import Notice
from grader.report.summary import Summary


@dataclass(frozen=True)
class BatchOutcome:
    run: Run
    folder: Path
    students: tuple[Summary, ...]
    """In the order of their ids. Each has `id`, `name`, `status`, `mark`, `max_mark`, `tasks` and `review`."""
    ran: int
    """How many had code run. The others were cached, or identical to another."""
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
