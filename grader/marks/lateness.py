"""How late a submission is, and what that costs."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from fractions import Fraction

from grader.formats.text import plural
from grader.model.overrides import LmsDeadline, Override
from grader.model.spec import Deadline

_PERIODS = {"hour": timedelta(hours=1), "day": timedelta(hours=24)}


def own_deadline(deadline: Deadline | None, overrides: Iterable[Override]) -> Deadline | None:
    """The deadline of the student whose overrides these are."""
    word = _word_on_deadline(overrides)
    return replace(deadline, due=word.due) if deadline and word and word.due else deadline


def deadline_in_doubt(overrides: Iterable[Override]) -> LmsDeadline | None:
    """The LMS's deadline for this student, if it is not clear and the staff have not settled it."""
    word = _word_on_deadline(overrides)
    return word if isinstance(word, LmsDeadline) and word.doubt else None


def _word_on_deadline(overrides: Iterable[Override]) -> Override | None:
    """The override that sets the student's deadline. The staff's comes before the LMS's."""
    words = (each for each in overrides if each.due or isinstance(each, LmsDeadline))
    return min(words, key=lambda each: isinstance(each, LmsDeadline), default=None)


def last_moment(deadline: Deadline) -> datetime:
    """The end of the grace period."""
    return deadline.due.astimezone(UTC) + timedelta(minutes=deadline.grace_minutes)


def lateness(deadline: Deadline, submitted_at: datetime) -> timedelta:
    """How late it is: not at all within the grace period, and after that by the time since the deadline itself."""
    # Python subtracts two times of one zone by the wall clock, which is an hour out when the clocks change.
    moment = submitted_at.astimezone(UTC)
    return moment - deadline.due.astimezone(UTC) if moment > last_moment(deadline) else timedelta(0)


def late_penalty(deadline: Deadline, late: timedelta) -> Fraction:
    """The percentage lost. Each hour or day that has begun counts in full."""
    periods = -(-late // _PERIODS[deadline.per])
    return min(periods * deadline.penalty_percent, deadline.cap_percent, Fraction(100))


def show_lateness(late: timedelta) -> str:
    """The time in words, such as "1 day 5 minutes", rounded up so that it never seems to contradict the penalty."""
    hours, minutes = divmod(-(-late // timedelta(minutes=1)), 60)
    days, hours = divmod(hours, 24)
    parts = ((days, "day"), (hours, "hour"), (minutes, "minute"))
    return " ".join(plural(count, unit) for count, unit in parts if count)
