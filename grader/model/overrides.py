"""A person's word: what the staff have decided about a student, or want to say to a group."""

from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction

from grader.model.errors import Place


@dataclass(frozen=True)
class Override:
    """One entry of an overrides file. It names a student or a group, never both."""

    student: str = ""
    group: str = ""
    """The id of a wrong behaviour, from the class page."""
    task: str = ""
    """The task that `mark` and `comment` are for; empty for the whole submission."""
    mark: Fraction | None = None
    comment: str = ""
    use: tuple[str, ...] = ()
    """The files to grade."""
    due: datetime | None = None
    """The student's own deadline."""
    submitted: datetime | None = None
    """When the latest attempt was handed in."""
    submission: str = ""
    """The start of the digest of the submission that the person looked at."""
    reason: str = ""
    # An entry is known by its repr, and is the same entry after it has moved to another line.
    place: Place = field(default=Place(), repr=False, compare=False)
