"""Takes students' ids and names out of paths, messages and code."""

import html
import re
from contextlib import suppress
from functools import lru_cache

from markupsafe import Markup

from grader.intake.entries import Entry
from grader.intake.work import files_of
from grader.model.errors import GraderFault, InputError
from grader.model.spec import Spec

MASK = "▒▒▒"
_SHORTEST = 3
"""Anything shorter is more often a number or a variable than a person."""


def masked(text: str, entries: tuple[Entry, ...]) -> str:
    return _pattern(entries).sub(MASK, text)


def file_masks(entry: Entry, spec: Spec) -> dict[str, str]:
    """What to show for each path of theirs, longest first. One may hold a name that is on no roster."""
    asked = {task.file.rpartition("/")[2] for task in spec.tasks}
    masks: dict[str, str] = {}
    for hand_in in entry.hand_ins:
        with suppress(InputError, GraderFault, OSError), files_of(hand_in) as items:
            for item in items:
                kind = item.suffix if item.suffix in (".py", ".ipynb") else ""
                base = item.base if item.base in asked else MASK + kind
                masks |= {item.base: base} if "." in item.base else {}
                masks |= {item.name: f"{MASK}/{base}"} if item.name != item.base else {}
    return dict(sorted(masks.items(), key=lambda each: -len(each[0])))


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
