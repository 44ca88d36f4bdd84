"""Keys whose values have a small language of their own."""

import re
from fractions import Fraction

from grader.formats.text import did_you_mean
from grader.model.spec import Deadline, PenaltyRegime
from grader.spec.scalars import quoted, read_word, with_offset
from grader.spec.shapes import Fields
from grader.spec.yaml_nodes import Sequence, YamlNode

_RULE = re.compile(r"(?:import +|\.)?[^\W\d]\w*(?:\.[^\W\d]\w*)*")


def parse_penalty_regime(text: str) -> PenaltyRegime:
    """The regime, from CodeRunner's syntax. Raises ValueError with what is wrong."""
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


def read_penalty_regime(node: YamlNode) -> PenaltyRegime:
    text = ", ".join(map(read_word, node.items)) if isinstance(node, Sequence) else read_word(node)
    try:
        return parse_penalty_regime(text)
    except ValueError as error:
        raise node.error(f"{quoted(text)} is not a penalty regime: {error}.") from None


def read_rule(node: YamlNode) -> str:
    word = read_word(node)
    if not _RULE.fullmatch(word):
        raise node.error(
            f"{quoted(word)} is not a rule. Give one name or construct for each item of a list, with no brackets, "
            "as in [sorted, .sort, import heapq, while]."
        )
    return " ".join(word.split())


def read_zone(node: YamlNode) -> str:
    import zoneinfo  # Few specs have a deadline.

    word = read_word(node)
    try:
        zoneinfo.ZoneInfo(word)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        remedy = did_you_mean(word[:100], zoneinfo.available_timezones()) or ' Give one such as "Europe/London".'
        raise node.error(f"unknown time zone {quoted(word)}.{remedy}") from None
    return word


def make_deadline(fields: Fields) -> Deadline | None:
    if fields.get("due") is None or ("zone" in fields and not fields.get("zone")):
        return None
    try:
        due = with_offset(fields.get("due"), fields.get("zone", ""))
    except ValueError as error:
        fields.report("due", str(error))
        return None
    return Deadline(due, **fields.pick("zone", "grace_minutes", "penalty_percent", "per", "cap_percent"))
