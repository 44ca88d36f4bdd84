"""Who handed in, and where their files are. These are light and picklable: contents are read later, in a worker."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Layout(StrEnum):
    """How a class's work is arranged: by hand, or as an LMS's download."""

    FOLDERS = "folders"
    GIT = "git"
    MOODLE = "moodle"
    BLACKBOARD = "blackboard"
    BRIGHTSPACE = "brightspace"
    CANVAS = "canvas"


@dataclass(frozen=True, slots=True)
class Part:
    """A file or folder on disk, or a member of the class's zip."""

    path: str
    name: str
    """Its path within the hand-in; empty for the hand-in's own folder."""
    member: int | None = None
    """Its position in the zip at `path`."""


@dataclass(frozen=True, slots=True)
class HandIn:
    """One attempt."""

    parts: tuple[Part, ...]
    submitted_at: datetime | None = None
    flagged_late: bool = False
    is_clone: bool = False
    """Its one part is a git clone, to be read at a commit."""
    before: datetime | None = None
    """For a clone: take the last commit at or before this time."""


@dataclass(frozen=True, slots=True)
class Entry:
    """One student."""

    id: str
    name: str = ""
    hand_ins: tuple[HandIn, ...] = ()
    """Oldest first."""
    feedback_prefix: str = ""
    """What the LMS wants before the name of a feedback file for this student."""


@dataclass(frozen=True)
class Intake:
    layout: Layout
    entries: tuple[Entry, ...]
    warnings: tuple[str, ...] = ()
