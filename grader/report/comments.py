"""Markdown as HTML. Raw HTML stays text, and nothing is loaded from outside."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

from markupsafe import Markup

from grader.formats.text import printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default", {"breaks": True}).disable("image")


@lru_cache(maxsize=1024)
def markdown(text: str) -> Markup:
    return Markup(_parser().render(printable(text)))
