"""Times as an LMS writes them for people. They carry no zone."""

import re
import unicodedata
from datetime import UTC, datetime, tzinfo

from grader.model.spec import Spec

# How each month begins in English, German, French, Spanish, Portuguese, Italian and Dutch, without accents.
_MONTHS = (
    "jan|ene|gen",
    "feb|fev",
    "mar|mrz|maa|mrt",
    "apr|avr|abr",
    "may|mai|mag|mei",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|aou|ago",
    "sep|set",
    "oct|okt|out|ott",
    "nov",
    "dec|dez|dic",
)
_CLOCK = (
    r"[\s,]+(?:[^\W\d]+\s+)?(?P<hour>\d{1,2})[:h.]?(?P<minute>\d\d)(?::(?P<second>\d\d))?"
    r"\s*(?:(?P<half>[ap])\.? ?m\.?)?"
)
_FORMS = (
    r"(?:\D*\s)?(?P<day>\d{1,2})\.?[\s-]+(?:de )?(?P<month>[a-z]+)\.?,?[\s-]+(?:de )?(?P<year>\d{4})" + _CLOCK,
    r"(?:\D*\s)?(?P<month>[a-z]+)\.?\s+(?P<day>\d{1,2}),?\s+(?P<year>\d{4})" + _CLOCK,
    r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)" + _CLOCK,
)


def read_date(text: str) -> datetime | None:
    """Read `Friday, 10 October 2025, 2:37 PM`, `Oct 10, 2025 237 PM` and the like; never the ambiguous 01/02/2025."""
    plain = "".join(it for it in unicodedata.normalize("NFKD", text[:100]) if not unicodedata.combining(it)).lower()
    plain = re.sub(r"(?<=\d)t(?=\d)", " ", plain.strip())
    if not (found := next(filter(None, (re.fullmatch(form, plain) for form in _FORMS)), None)):
        return None
    if not 1970 <= int(found["year"]) <= 9000:  # Arithmetic near the calendar's ends overflows.
        return None
    word, hour = found["month"], int(found["hour"])
    # Finnish "marraskuu" is November.
    named = (number for number, starts in enumerate(_MONTHS, 1) if re.match(f"(?:{starts})(?!ras)", word))
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "p")
    try:
        month = int(word) if word.isdigit() else next(named, 0)
        return datetime(
            int(found["year"]), month, int(found["day"]), hour, int(found["minute"]), int(found["second"] or 0)
        )
    except ValueError:
        return None


def zone_of(spec: Spec) -> tzinfo:
    """The zone in which to read a time that has none: the deadline's, or else UTC."""
    from zoneinfo import ZoneInfo

    if spec.deadline and spec.deadline.zone:
        return ZoneInfo(spec.deadline.zone)
    return (spec.deadline and spec.deadline.due.tzinfo) or UTC
