"""What a student handed in."""

from dataclasses import dataclass
from datetime import datetime

from grader.model.files import File, Source
from grader.model.results import Note


@dataclass(frozen=True)
class Submission:
    """One attempt by one student."""

    id: str
    name: str = ""
    sources: tuple[Source, ...] = ()
    """The chosen modules, and the student's other modules that they might import."""
    chosen: tuple[tuple[str, str], ...] = ()
    """(a task's `file`, the name of the source that answers it). A `file` that nothing answers is left out."""
    files: tuple[File, ...] = ()
    """The student's own data files."""
    notes: tuple[Note, ...] = ()
    review: tuple[str, ...] = ()
    """Why a person must look before there can be a mark."""
    submitted_at: datetime | None = None
    flagged_late: bool = False
    """The LMS says that it is late, but not by how much."""
    digest: str = ""
    """SHA-256 over the names and contents of `sources` and `files`."""
    paths: tuple[tuple[str, str], ...] = ()
    """(the name of a source or file, its path in the hand-in), where the two differ."""
    by_hand: tuple[Source, ...] = ()
    """Code that only manual tasks ask for. Pages list it, but it is never run, and is no part of `digest`."""
