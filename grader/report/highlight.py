"""Python source as lines of highlighted HTML.

Pygments takes longer over a file than the sandbox takes to run it, and much longer over some. But a class writes the
same few tokens again and again. So one linear pattern cuts the source at token boundaries, and Pygments sees each
distinct token once.
"""

import builtins
import keyword
import re
from functools import cache, lru_cache
from html import escape
from typing import Any

from pygments.lexer import Lexer
from pygments.lexers.python import PythonLexer
from pygments.token import Token

from grader.formats.text import printable

MOST_HIGHLIGHTED = 30_000
"""Characters of a file; the rest is shown plain."""
_LONGEST_LEXED = 120

_TOKEN = re.compile(
    r"""(
        \#[^\n]*+
      | [rRbBuUfF]{0,2}+ (?: \"\"\" (?:[^"\\]++|\\.?|"(?!""))*+ (?:\"\"\")?
                           | '''    (?:[^'\\]++|\\.?|'(?!''))*+ (?:''')?
                           | "      (?:[^"\\\n]++|\\.?)*+ "?
                           | '      (?:[^'\\\n]++|\\.?)*+ '? )
      | (?:def|class)[ \t]++\w++
      | \.?\w++
    )""",
    re.VERBOSE | re.DOTALL,
)
_STRING_START = re.compile(r"""[rRbBuUfF]{0,2}["']""")
_DEFINITION = re.compile(r"(def|class)([ \t]+)(\w+)")
_PYTHONS_NAMES = frozenset({*keyword.kwlist, *dir(builtins), "self", "cls"})
_CLASSES: tuple[tuple[Any, str], ...] = (
    (Token.Keyword.Constant, "n"),
    (Token.Keyword, "k"),
    (Token.Operator.Word, "k"),
    (Token.Name.Builtin, "b"),
    (Token.Name.Exception, "b"),
    (Token.String.Interpol, "k"),
    (Token.String, "s"),
    (Token.Number, "n"),
)


def highlight(text: str) -> list[str]:
    """One string for each line, in which every tag is closed."""
    parts = _TOKEN.split(text[:MOST_HIGHLIGHTED])
    marked_up = "".join([_short(part) if len(part) <= _LONGEST_LEXED else _plain(part) for part in parts])
    return (marked_up + _spans(text[MOST_HIGHLIGHTED:], "")).split("\n")


@lru_cache(maxsize=20_000)
def _short(part: str) -> str:
    # Most of what is new in a file needs no lexer: its own names, comments, punctuation and simple strings.
    if part.removeprefix(".").isidentifier() and part.removeprefix(".") not in _PYTHONS_NAMES:
        return part
    if part in ("from", "import"):  # The lexer knows these only by what follows them.
        return _spans(part, "k")
    if (definition := _DEFINITION.fullmatch(part)) is not None:
        return _spans(definition[1], "k") + definition[2] + _spans(definition[3], "f")
    needs_lexer = "{" in part if _STRING_START.match(part) else part[:1] != "#" and _TOKEN.fullmatch(part)
    if not needs_lexer:
        return _plain(part)
    return "".join(
        _spans(text, next((name for kind, name in _CLASSES if token in kind), ""))
        for _, token, text in _lexer().get_tokens_unprocessed(part)
    )


def _plain(part: str) -> str:
    return _spans(part, "c" if part.startswith("#") else "s" if _STRING_START.match(part) else "")


def _spans(text: str, name: str) -> str:
    text = escape(printable(text), quote=False)
    return "\n".join(f'<span class="{name}">{line}</span>' for line in text.split("\n")) if name else text


@cache
def _lexer() -> Lexer:
    return PythonLexer()
