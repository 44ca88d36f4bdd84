"""Markdown as HTML. Raw HTML stays text, nothing is loaded from outside, and a heading adds nothing to the outline.

Staff write about Python, in which most of Markdown's signs mean something else. So in a comment a sign is markup only
where it could hardly be code. Whoever wrote a notebook's cell or a task's text gets the usual rules.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from html import escape
from typing import TYPE_CHECKING

from markupsafe import Markup

from grader.formats.text import plain_newlines, printable
from grader.report.highlight import highlight
from grader.report.pasted_code import with_fences

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

MOST_PARSED = 20_000
"""Characters. A longer text is shown whole, as it was typed."""
_DEEPEST = 16
_PYTHON = ("", "py", "python", "python3", "pycon", "ipython")
_LANGUAGE = re.compile(r"([A-Za-z][a-z0-9+-]*)?")
_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
_RUN = re.compile(r"\*+|_+")
_STARTS_WORDS = re.compile(r"(?<![^\s(\[“‘])(?:\*{1,3}(?=[\w`\[“‘])|_(?=[^\W_]+[ ,]))")
_ENDS_WORDS = re.compile(r"(?<=[^\s(\[,])(?:\*{1,3}|_)(?![^\s.,;:!?)\]”’—])")


@lru_cache(maxsize=1024)
def markdown(text: str, notebook: bool = False) -> Markup:
    """A comment, or with `notebook` a whole document, in an element that base.css has styles for."""
    text = printable(plain_newlines(text))
    html = _rendered(text, notebook) if len(text) <= MOST_PARSED else None
    if html is None:
        html = f"<pre><samp>{escape(text)}</samp></pre>"
    return Markup(f'<div class="markdown">{html}</div>')


def _rendered(text: str, notebook: bool) -> str | None:
    """The HTML, or None if the text is nested so deeply that the parser would drop some."""
    parser = _parser(notebook)
    tokens = parser.parse(text if notebook else with_fences(text))
    if any(token.level >= _DEEPEST - 1 for token in tokens):
        return None
    for token in tokens:
        _adapt(token)
    return str(parser.renderer.render(tokens, parser.options, {}))


def _adapt(token: "Token") -> None:
    if token.type in ("heading_open", "heading_close"):
        token.tag, token.attrs = "p", {"class": "heading"} if token.nesting > 0 else {}
    elif style := token.attrs.pop("style", None):  # A column's alignment. The pages' policy allows no inline style.
        token.attrs["class"] = str(style).replace("text-align:", "to-")


@cache
def _parser(notebook: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    class Parser(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return bool(_LINK.match(url))

    parser = Parser("js-default", {"breaks": not notebook, "maxNesting": _DEEPEST}).disable("image")
    for rule in ("fence", "code_block"):
        parser.add_render_rule(rule, _code)
    if not notebook:
        parser.disable(["entity", "reference", "lheading", "hr"])
        parser.inline.ruler.before("escape", "as_typed", _as_typed)
    return parser


def _code(_renderer: object, tokens: "Sequence[Token]", at: int, *_: object) -> str:
    code, language = tokens[at].content.removesuffix("\n"), tokens[at].info.strip()
    html = "\n".join(highlight(code)) if language.lower() in _PYTHON else escape(code)
    if not _LANGUAGE.fullmatch(language):  # Somebody began their text on the fence's own line.
        html = f"{escape(language)}\n{html}"
    return f"<pre><code>{html}</code></pre>\n"


def _as_typed(state: "StateInline", silent: bool) -> bool:
    """Take as text a backslash that escapes no markup, and stars or underscores that aren't at the edge of words."""
    text, at = state.src, state.pos
    if text[at] == "\\" and text[at + 1 : at + 2] not in ("*", "_", "`", "#"):
        typed = "\\"
    elif (run := _RUN.match(text, at, state.posMax)) and not (
        _STARTS_WORDS.match(text, at) or _ENDS_WORDS.match(text, at)
    ):
        typed = run[0]
    else:
        return False
    if not silent:
        state.pending += typed
    state.pos += len(typed)
    return True
