"""Takes students' ids and names out of paths, messages and code."""

import html
import re
from functools import lru_cache

from markupsafe import Markup

from grader.intake.entries import Entry

MASK = "▒▒▒"
_SHORTEST = 3
"""Anything shorter is more often a number or a variable than a person."""


def masked(text: str, entries: tuple[Entry, ...]) -> str:
    return _pattern(entries).sub(MASK, text)


def masked_html(markup: Markup, entries: tuple[Entry, ...]) -> Markup:
    """Only the text between its tags is touched."""
    return Markup(re.sub(r"(?<=>)[^<]+", lambda it: html.escape(masked(html.unescape(it[0]), entries)), markup))


@lru_cache(maxsize=256)
def _pattern(entries: tuple[Entry, ...]) -> re.Pattern[str]:
    """An id or a whole name anywhere, as in `a6p1s02.py`; and a part of a name where it is a word."""
    whole, words = set(), set()
    for entry in entries:
        parts = re.findall(r"[^\W_]+", entry.name)
        whole |= {entry.id, entry.name, "".join(parts), "".join(reversed(parts))}
        words |= set(parts)
    return re.compile(rf"{_any_of(whole)}|(?<![^\W\d_])(?:{_any_of(words)})(?![^\W\d_])", re.IGNORECASE)


def _any_of(texts: set[str]) -> str:
    longest_first = sorted(texts, key=len, reverse=True)
    return "|".join(re.escape(it) for it in longest_first if len(it) >= _SHORTEST or not it.isascii()) or "(?!)"
