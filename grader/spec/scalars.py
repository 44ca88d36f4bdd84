"""Text, numbers, switches and times as people write them. A time's zone is never guessed."""

import json
import re
from collections.abc import Iterable
from datetime import datetime, timezone
from fractions import Fraction
from itertools import pairwise

from grader.formats.text import clip, did_you_mean
from grader.spec.yaml_nodes import Scalar, Sequence, YamlNode

_NUMBER = re.compile(r"[-+]?(?:(?:\d[\d_]{0,30}(?:\.\d{0,30})?|\.\d{1,30})(?:[eE][-+]?\d{1,3})?|\d{1,60}/\d{1,60})")
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_TIME_EXAMPLE = "Write it as 2026-03-01 17:00, or with an offset, 2026-03-01 17:00+01:00."
CURLY_QUOTES = "“”‘’„"
JOINED_LINES = 'YAML would join these lines into one. Put "|" after the key to keep them apart.'


def quoted(text: str) -> str:
    """The text in quotes, as YAML reads it back, and short enough for a message."""
    return json.dumps(clip(text, 200), ensure_ascii=False)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence: the nearest of the known words, or else all of them."""
    known = list(known)
    return did_you_mean(word[:100], known).strip() or f"Choose from: {clip(', '.join(known), 400)}."


def read_word(node: YamlNode) -> str:
    """One short value, such as a name or a path. A comment may follow it."""
    if not isinstance(node, Scalar):
        raise node.error("expected one value here, not a list or a map. If it starts with a bracket, put it in quotes.")
    word = node.text.strip()
    if not word:
        raise node.error("the value is missing. Give one, or remove the key.")
    if word[0] in CURLY_QUOTES:
        raise node.error(f"these are curly quotes. Use straight ones: {quoted(word.strip(CURLY_QUOTES))}")
    return word


def read_prose(node: YamlNode) -> str:
    """Text for a person to read, which may be wrapped over several lines."""
    return _typed_text(node).strip("\n")


def read_text(node: YamlNode) -> str:
    """Text in which every character and line end counts."""
    if isinstance(node, Scalar) and not node.style:
        if "\n" in node.source:
            raise node.error(JOINED_LINES)
        if len(node.text) > 1 and node.text[0] in CURLY_QUOTES and node.text[-1] in CURLY_QUOTES:
            raise node.error(
                f"these are curly quotes. Write {quoted(node.text[1:-1])}, or if they belong to the text, "
                f"{quoted(node.text)}."
            )
    return _typed_text(node)


def _typed_text(node: YamlNode) -> str:
    if isinstance(node, Scalar) and node.style:
        return node.text
    if node.anchor and not node.aliased:
        whole = f"&{node.anchor} {node.source}".strip()
        raise node.error(f'YAML takes "&{node.anchor}" for an anchor, and nothing uses it. Write {quoted(whole)}.')
    _refuse_cut(node)
    if isinstance(node, Scalar):
        if node.is_empty:
            raise node.error('the value is missing. Give one, or write "" for no text.')
        return node.text
    if "\n" in node.source or node.source.startswith("- "):
        raise node.error('expected text here, not a list or a map. For several lines, put "|" after the key.')
    return node.source


def _refuse_cut(node: YamlNode) -> None:
    """`Room #4` and `the # of rows` lose their ends. Only a `#` that is set well apart is surely a comment."""
    rest = node.rest_of_line
    if rest.lstrip().startswith("#") and not re.match(r"(\s{2,}|\t)#(\s|$)", rest):
        raise node.error(
            f'YAML cuts this text at "#". If it all belongs, write {quoted((node.source + rest).strip())}. '
            'If it is a comment, put two spaces before the "#" and one after it.'
        )


def read_lines(node: YamlNode) -> tuple[str, ...]:
    """A list with a line in each item, or a block of text."""
    if node.is_empty and not node.rest_of_line.strip():
        raise node.error('the value is missing. Write [] to type nothing, or [""] for one empty line.')
    texts = read_items(node) if isinstance(node, Sequence) else [read_text(node)]
    return tuple(line for text in texts for line in text.removesuffix("\n").split("\n"))


def read_items(node: YamlNode) -> tuple[str, ...]:
    """A list of texts."""
    if not isinstance(node, Sequence):
        raise node.error("expected a list here, with one item for each argument, as in [--count, 3].")
    if node.flow:
        _refuse_split_items(node)
    return tuple(item.attempt(_read_item) or "" for item in node.items)


def _read_item(node: YamlNode) -> str:
    return "" if node.is_empty and not node.rest_of_line.strip() else read_text(node)


def _refuse_split_items(node: Sequence) -> None:
    """`[(1, 2)]` and `[1,000, 5]` hold fewer lines than YAML finds."""
    bare = [item for item in node.items if isinstance(item, Scalar) and not item.style]
    last_closing = node.start + node.source.rfind(")")
    digits = r"\d{3}(\.\d+)?" if ", " in node.source else r"0\d\d(\.\d+)?"
    for item, following in pairwise(bare):
        opened = item.text.count("(") > item.text.count(")") and last_closing >= item.end
        touching = following.start == item.end + 1 and item.text[-1:].isdigit()
        if opened or (touching and re.fullmatch(digits, following.text)):
            whole = node.document.text[item.start : following.end]
            raise item.error(
                f"YAML splits this at the comma. If it is one item, put it in quotes, as in {quoted(whole)}. "
                "If not, put quotes around each."
            )


def read_switch(node: YamlNode) -> bool:
    word = read_word(node)
    if word.lower() not in _SWITCHES:
        raise node.error(f"expected true or false, not {quoted(word)}.")
    return _SWITCHES[word.lower()]


def read_number(node: YamlNode) -> Fraction:
    """The number, exactly: 0.1 is a tenth, and 1/3 is a third."""
    word = read_word(node)
    if re.fullmatch(r"[-+]?0\d+", word):
        raise node.error(f"{clip(word, 40)} starts with a zero, which YAML can take for octal. Leave the zero out.")
    try:
        if _NUMBER.fullmatch(word):
            return Fraction(word)
    except (ValueError, ZeroDivisionError):
        pass
    remedy = "Use a point for decimals, and no comma" if "," in word else "Write it as 2, 0.5 or 1/3, with no unit"
    raise node.error(f"expected a number, not {quoted(word)}. {remedy}.")


def read_time(node: YamlNode) -> datetime:
    try:
        return parse_time(read_word(node))
    except ValueError as error:
        raise node.error(str(error)) from None


def read_now(node: YamlNode) -> str:
    """A time in ISO form. A date alone is the start of that day."""
    word = read_word(node)
    try:
        return parse_time(f"{word} 00:00" if re.fullmatch(r"\d{4}-\d\d-\d\d", word) else word).isoformat()
    except ValueError as error:
        raise node.error(str(error)) from None


def parse_time(text: str) -> datetime:
    """A date with a time of day, and an offset if one is written. Raises ValueError with a remedy."""
    if not re.match(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d", text):
        raise ValueError(f"expected a date and a time of day. {_TIME_EXAMPLE}")
    try:
        time = datetime.fromisoformat(re.sub(r" (?=[-+Z])", "", text))
    except ValueError:
        raise ValueError(f"this is not a real date and time. {_TIME_EXAMPLE}") from None
    if not 1970 <= time.year <= 9000:
        raise ValueError(f"the year {time.year} can't be meant. {_TIME_EXAMPLE}")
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
