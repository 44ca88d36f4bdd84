"""What markers have decided at the desk. Each has a file of their own, and `marks/merging.py` puts them together."""

from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction

from grader.model.errors import Place
from grader.model.files import Location
from grader.model.overrides import Override
from grader.model.results import Comment, RubricLine

FILES_DIGITS = 12
"""So many digits of a `work_digest` are of the files. The rest are of a person's choice among them."""
BEFORE_ATTEMPT = "-"
"""In a decision's `submission`, it stands between the digest and which attempt counted."""


@dataclass(frozen=True)
class Tick:
    """A rubric item that a student has, pinned to a line or not."""

    item: str
    location: Location | None = None


@dataclass(frozen=True)
class Decision:
    """One marker's word on one student's task, or with no task on their whole submission."""

    student: str
    task: str = ""
    items: tuple[Tick, ...] | None = None
    """None if the marker has not marked it by the rubric. Empty says that no item applies."""
    mark: Fraction | None = None
    """It stands instead of what the cases or the items come to."""
    comments: tuple[Comment, ...] = ()
    use: tuple[str, ...] = ()
    due: datetime | None = None
    submitted: datetime | None = None
    reason: str = ""
    submission: str = ""
    """The `work_digest` of what the marker looked at and, if there are several attempts, the `attempt_tag`."""
    overrules: tuple[str, ...] = ()
    """The stamps of the other claims that the marker has seen, and has set aside."""
    place: Place = field(default=Place(), repr=False, compare=False)


@dataclass(frozen=True)
class ItemEdit:
    """A rubric item as one marker made, changed or removed it."""

    task: str
    id: str
    marks: Fraction = Fraction(0)
    text: str = ""
    removed: bool = False
    overrules: tuple[str, ...] = ()
    place: Place = field(default=Place(), repr=False, compare=False)


@dataclass(frozen=True)
class MarkerFile:
    marker: str
    rubric: tuple[ItemEdit, ...] = ()
    decisions: tuple[Decision, ...] = ()
    """At most one for each student and task."""
    warnings: tuple[str, ...] = field(default=(), compare=False)
    """About how the file was saved."""


@dataclass(frozen=True)
class Marked(Override):
    """All that the markers have settled on one student's task, or whole submission, as an override."""

    rubric: tuple[RubricLine, ...] | None = None
    """The items that apply. None if it was not marked by the rubric."""
    by_rubric: bool = False
    """`mark` is what the items come to."""
    comments: tuple[Comment, ...] = ()
    disputes: tuple[str, ...] = ()
    """Where people disagree, or what they gave no longer fits the spec. There is no mark until that is settled."""
    looked_at: tuple[tuple[str, str], ...] = ()
    """(a marker, the start of their decision's `submission`)"""
    changed_since: tuple[str, ...] = ()
    """The markers who looked at other work than is there now."""
