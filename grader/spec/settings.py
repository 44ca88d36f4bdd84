"""Keys whose values have a small language of their own."""

import re
from datetime import UTC, datetime, timezone
from fractions import Fraction

from grader.model.spec import Deadline, PenaltyRegime
from grader.spec.nodes import Node, Sequence
from grader.spec.scalars import nearest, quoted, read_word
from grader.spec.shapes import Fields

_RULE = re.compile(r"(?:import +|\.)?[^\W\d]\w*(?:\.[^\W\d]\w*)*")


def parse_penalty_regime(text: str) -> PenaltyRegime:
    """CodeRunner's syntax. Raises ValueError with what is wrong."""
    listed = text.strip().replace("…", "...")
    continues = listed.endswith("...")
    words = listed.removesuffix("...").replace("%", " ").replace(",", " ").split()
    if not words or not all(re.fullmatch(r"\d{1,3}(\.\d{0,20})?|\.\d{1,20}", word) for word in words):
        raise ValueError('expected percentages, such as "10, 20, ..."')
    percents = tuple(map(Fraction, words))
    if max(percents) > 100:
        raise ValueError("a penalty can't be more than 100%")
    if continues and (len(percents) < 2 or percents[-1] <= percents[-2]):
        raise ValueError('"..." must follow two rising percentages, as in "10, 20, ..."')
    return PenaltyRegime(percents, continues)


def read_penalty_regime(node: Node) -> PenaltyRegime:
    text = ", ".join(map(read_word, node.items)) if isinstance(node, Sequence) else read_word(node)
    try:
        return parse_penalty_regime(text)
    except ValueError as error:
        raise node.error(f"{quoted(text)} is not a penalty regime: {error}.") from None


def read_rule(node: Node) -> str:
    word = read_word(node)
    if not _RULE.fullmatch(word):
        raise node.error(
            f"{quoted(word)} is not a rule. Give one name or construct for each item of a list, with no brackets, "
            "as in [sorted, .sort, import heapq, while]."
        )
    return " ".join(word.split())


def read_zone(node: Node) -> str:
    import zoneinfo  # Few specs have a deadline.

    word = read_word(node)
    try:
        zoneinfo.ZoneInfo(word)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        close = nearest(word, sorted(zoneinfo.available_timezones()))
        remedy = f'Did you mean "{close}"?' if close else 'Give an IANA name, such as "Europe/London".'
        raise node.error(f"unknown time zone {quoted(word)}. {remedy}") from None
    return word


def make_deadline(fields: Fields) -> Deadline | None:
    due = fields.get("due")
    if due is not None and due.tzinfo is None:
        due = _in_zone(due, fields)
    if due is None:
        return None
    return Deadline(due, **fields.pick("zone", "grace_minutes", "penalty_percent", "per", "cap_percent"))


def _in_zone(due: datetime, fields: Fields) -> datetime | None:
    from zoneinfo import ZoneInfo

    if "zone" not in fields:
        fields.report("due", 'this time has no zone. Add "zone: Europe/London" or the like, or an offset: 17:00+01:00.')
    if not fields.get("zone"):
        return None
    local = due.replace(tzinfo=ZoneInfo(fields.get("zone")))
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        fields.report("due", "the clocks change then, so this time comes twice or never. Add its offset, as in +01:00.")
    # A fixed offset, because Python's arithmetic within one zone ignores a change of the clocks.
    return local.astimezone(timezone(due - local.astimezone(UTC).replace(tzinfo=None)))
