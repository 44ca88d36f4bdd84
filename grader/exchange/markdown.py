"""People's text inside Markdown, where it must stay text."""

import re

from grader.model.text import printable


def escaped(text: str) -> str:
    """For one line of prose or a table's cell."""
    text = " ".join(printable(text).split())
    return re.sub(r"[\\`*\[\]<>|&~#$@!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", r"\\\g<0>", text)


def fenced(text: str, language: str = "text") -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"
