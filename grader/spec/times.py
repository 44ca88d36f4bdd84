"""Dates and times as people write them, with no guess about the zone."""

import re
from datetime import datetime, timezone

_EXAMPLE = "Write it as 2026-03-01 17:00, or with an offset, 2026-03-01 17:00+01:00."


def parse_time(text: str) -> datetime:
    """A date with a time of day, and an offset if one is written. Raises ValueError with a remedy."""
    if not re.match(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d", text):
        raise ValueError(f"expected a date and a time of day. {_EXAMPLE}")
    try:
        time = datetime.fromisoformat(re.sub(r" (?=[-+Z])", "", text))
    except ValueError:
        raise ValueError(f"this is not a real date and time. {_EXAMPLE}") from None
    if not 1970 <= time.year <= 9000:
        raise ValueError(f"the year {time.year} can't be meant. {_EXAMPLE}")
    return time


def with_offset(time: datetime, zone: str) -> datetime:
    """The time with its own offset, or else the IANA zone's. Raises ValueError with a remedy.

    The offset is a fixed one, because Python's arithmetic within one zone ignores a change of the clocks.
    """
    from zoneinfo import ZoneInfo  # Few specs have a deadline.

    if time.tzinfo is not None:
        return time
    if not zone:
        raise ValueError('this time has no zone. Add an offset, as in 17:00+01:00, or give the deadline a "zone".')
    offset, again = (time.replace(tzinfo=ZoneInfo(zone), fold=fold).utcoffset() for fold in (0, 1))
    if offset is None or offset != again:
        raise ValueError("the clocks change then, so this time comes twice or never. Add its offset, as in +01:00.")
    return time.replace(tzinfo=timezone(offset))
