"""People's text inside Markdown, where it must stay text."""

import re

from grader.formats.text import printable


def escaped(text: str) -> str:
    """The text with Markdown's signs escaped, for one line of prose or a table's cell."""
    text = " ".join(printable(text).split())
    return re.sub(r"[\\`*\[\]<>|&~#$@!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", r"\\\g<0>", text)


def fenced(text: str, language: str = "text") -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"


def code(text: str) -> str:
    """A name or a short value as inline code."""
    text = printable(text).replace("\n", "\\n")
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    # Markdown takes one space off each end, and a backtick at an end would lengthen the delimiter.
    padding = " " if text.strip("` ") != text and text.strip() else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"
