"""Laying text out for a terminal of a given width, character set and taste in colour."""

import io
import os
import re
import shutil
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TextIO

import click

from grader.formats.text import printable
from grader.model.results import Shown
from grader.report.log_text import defuse_hashes, log_safe
from grader.report.wording import draw_blanks, pieces

_UNICODE = {"pass": "✓", "fail": "✗", "other": "–", "gutter": "│", " ": "·", "\t": "→", "\n": "↵"}
_ASCII = {"pass": "ok", "fail": "X", "other": "-", "gutter": "|", " ": "_", "\t": "\\t", "\n": "\\n"}
_PLAINER = {"…": "...", "–": "-", "—": "-", "→": "->", "×": "x"}
# A word, where a short piece of code in backticks counts as one.
_WORD = re.compile(r"(?:`[^`]{1,40}`|\S)+")

Cell = tuple[str, bool]
"""A character, and whether it is marked as a difference."""


@dataclass(frozen=True)
class Console:
    """Each method takes raw text, and gives lines that are safe to print."""

    width: int = 100
    encoding: str = "utf-8"
    colour: bool = False

    @classmethod
    def of(cls, stream: TextIO) -> "Console":
        wanted = os.environ.get("FORCE_COLOR") or _shows_colour(stream)
        # One column is spare, because some terminals wrap as soon as the last one is filled.
        width = min(max(shutil.get_terminal_size((101, 24)).columns - 1, 20), 120)
        return cls(width, stream.encoding or "utf-8", bool(wanted) and not os.environ.get("NO_COLOR"))

    @cached_property
    def signs(self) -> dict[str, str]:
        return _UNICODE if self._can_write("".join(_UNICODE.values())) else _ASCII

    def paint(self, text: str, colour: str | None = None, *, bold: bool = False) -> str:
        return click.style(text, fg=colour, bold=bold or None) if self.colour and (colour or bold) else text

    def prose(self, text: str, first: str = "", rest: str | None = None) -> list[str]:
        """Wrapped between words. `first` starts the first line, and `rest` (or as many spaces) the others."""
        rest = " " * columns(first) if rest is None else rest
        room = self.width - max(columns(first), columns(rest))
        lines = [line for paragraph in self.clean(text).split("\n") for line in _fill(paragraph, room)]
        return [log_safe((rest if number else first) + line).rstrip() for number, line in enumerate(lines)]

    def value(self, shown: Shown, first: str, rest: str, colour: str | None = None) -> list[str]:
        """Wrapped anywhere, with a row of carets under what differs."""
        room = self.width - max(columns(first), columns(rest))
        lines: list[str] = []
        for row in _rows(self._cells(shown), room):
            plain = (rest if lines else first) + "".join(character for character, _ in row)
            safe = log_safe(plain)
            lines.append(self._painted(rest if lines else first, row, colour) if safe == plain else safe)
            if any(marked for _, marked in row):
                carets = "".join(("^" if marked else " ") * columns(character) for character, marked in row)
                lines.append(rest + " " * (len(safe) - len(plain)) + self.paint(carets.rstrip(), colour))
        return [line.rstrip() for line in lines]

    def clean(self, text: str) -> str:
        """The text as it will be written, so that it can be measured."""
        text = defuse_hashes(printable(text)).replace("\t", "    ")
        if self._can_write(text):
            return text
        text = "".join(c if self._can_write(c) else _PLAINER.get(c, c) for c in text)
        return text.encode(self.encoding, "backslashreplace").decode(self.encoding)

    def _can_write(self, text: str) -> bool:
        try:
            text.encode(self.encoding)
        except UnicodeError:
            return False
        return True

    def _cells(self, shown: Shown) -> list[Cell]:
        cells: list[Cell] = []
        gap = False
        for text, marked in pieces(shown):
            for character in self.clean(draw_blanks(text, self.signs) if marked else text):
                if gap and character == "\n":
                    cells.append((" ", True))
                cells.append((character, marked or gap))
                gap = False
            gap = gap or not text
        return [*cells, (" ", True)] if gap else cells

    def _painted(self, start: str, row: list[Cell], colour: str | None) -> str:
        return start + "".join(self.paint(c, colour, bold=True) if marked and c != " " else c for c, marked in row)


def _shows_colour(stream: TextIO) -> bool:
    """Whether to use colour. IDLE's shell and the old Windows console pose as terminals, but print the codes."""
    terminal = os.environ.get("TERM") or os.environ.get("WT_SESSION") or os.environ.get("TERM_PROGRAM") or "dumb"
    return isinstance(stream, io.TextIOWrapper) and stream.isatty() and terminal != "dumb"


def columns(text: str) -> int:
    """How wide a terminal draws it."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _rows(cells: Iterable[Cell], room: int) -> Iterator[list[Cell]]:
    row: list[Cell] = []
    used, ended = 0, False
    for character, marked in cells:
        ended = character == "\n"
        if ended or (row and used + columns(character) > room):
            yield row
            row, used = [], 0
        if not ended:
            row.append((character, marked))
            used += columns(character)
    if not ended:
        yield row


def _fill(paragraph: str, room: int) -> Iterator[str]:
    line, done = "", 0
    for word in _WORD.finditer(paragraph):
        longer = line + paragraph[done : word.end()]
        done = word.end()
        if columns(longer) <= room:
            line = longer
            continue
        if line:
            yield line
        *whole, line = ("".join(c for c, _ in row) for row in _rows(((c, False) for c in word[0]), room))
        yield from whole
    yield line
