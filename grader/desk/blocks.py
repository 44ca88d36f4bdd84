"""The pieces in which a file is shown. No HTML made here can run as script, or load anything."""

from base64 import b64encode
from dataclasses import dataclass
from typing import ClassVar

from markupsafe import Markup

from grader.formats.text import clip, plural, printable

_SIGNATURES = {b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}
SVG = "image/svg+xml"
_LINE_CHARACTERS = 2_000
_TEXT_CHARACTERS = 200_000


@dataclass(frozen=True)
class Line:
    number: int | None
    """In the file's Source, to which a comment is pinned. None if the file has none."""
    shown: int
    """As the student counts it: in a notebook, from the top of its cell."""
    text: str


@dataclass(frozen=True)
class Code:
    lines: tuple[Line, ...]
    cell: int | None = None
    html: ClassVar[None] = None


@dataclass(frozen=True)
class Html:
    html: Markup
    lines: ClassVar[tuple[Line, ...]] = ()


Block = Code | Html


@dataclass
class Room:
    """What one page may still show of a student's work."""

    lines: int = 10_000
    characters: int = 1_000_000
    markdown: int = 200_000
    """Characters that may be parsed, which is slow. The rest is shown as it was typed."""
    picture_bytes: int = 12 * 2**20

    @property
    def is_full(self) -> bool:
        return self.lines <= 0 or self.characters <= 0


def remark(text: str) -> Html:
    """A sentence of ours, where something can't be shown."""
    return Html(Markup('<p class="file-remark">{}</p>').format(printable(text)))


def code_blocks(text: str, first: int | None, room: Room, cell: int | None = None) -> list[Block]:
    """`first` is the number of its first line in the Source."""
    typed, lines = text.removesuffix("\n").split("\n"), []
    for at, line in enumerate(typed):
        if room.is_full:
            break
        lines.append(Line(first and first + at, at + 1, printable(clip(line, _LINE_CHARACTERS))))
        room.lines -= 1
        room.characters -= len(lines[-1].text)
    shown: list[Block] = [Code(tuple(lines), cell)] if lines else []
    return shown + _left_out(len(typed) - len(lines), "line")


def plain_blocks(text: str, kind: str, room: Room, most: int = _TEXT_CHARACTERS) -> list[Block]:
    """Text as it is, in an element of the class `kind`."""
    shown = text[: max(min(most, room.characters), 0)]
    room.characters -= len(shown)
    room.lines -= 1
    # A browser drops the first newline in a <pre>.
    html = Markup('<pre class="{}">\n{}</pre>').format(kind, printable(shown))
    return [Html(html), *_left_out(len(text) - len(shown), "character")]


def _left_out(count: int, unit: str) -> list[Block]:
    return [remark(f"Too long to show here: {plural(count, f'more {unit}')}.")] if count else []


def picture_type(data: bytes) -> str:
    """The media type of a PNG, JPEG, GIF or WebP, by its contents; otherwise nothing."""
    if data[:4] + data[8:12] == b"RIFFWEBP":
        return "image/webp"
    return next((kind for start, kind in _SIGNATURES.items() if data.startswith(start)), "")


def picture(data: bytes, alt: str, room: Room, *, is_svg: bool = False) -> Markup:
    """An <img>, in which even an SVG runs no script and loads nothing; or a sentence."""
    kind = picture_type(data) or (SVG if is_svg else "")
    if not kind or len(data) > room.picture_bytes:
        why = "There is no room here for this picture." if kind else "This picture is damaged."
        return Markup('<span class="file-remark">{}</span>').format(why)
    room.picture_bytes -= len(data)
    source = Markup(b64encode(data).decode())
    return Markup('<img class="file-picture" alt="{}" src="data:{};base64,{}">').format(printable(alt), kind, source)
