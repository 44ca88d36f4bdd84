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
    # It is the same entry after it has moved to another line.
    place: Place = field(default=Place(), repr=False, compare=False)


@dataclass(frozen=True)
class LmsDeadline(Override):
    """A student's own `due`, as it was set in the LMS. It gives way to one in the overrides file."""

    doubt: str = ""
    """Why their deadline may be later than `due`, or than the spec's if there is none."""
    chose_the_commit: bool = False
    """The deadline decided which work was graded, so a doubt matters even though that work is on time."""
