"""How a worker's job for one student ends."""

from dataclasses import dataclass

from grader.batch.changes import Change
from grader.batch.store.ledger import Line


@dataclass(frozen=True, slots=True)
class Done:
    line: Line
    ran: bool = False
    """Some of the student's code was run."""
    change: Change | None = None


class PageNotSaved(OSError):
    """Like a full disk, this is no one student's fault, and ends the batch."""
