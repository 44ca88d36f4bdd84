"""Python source as tokens, whether or not it is valid.

The standard `tokenize` stops at the first mistake, and at different ones in each version of Python. This never stops.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple


class TokenKind(Enum):
    STRING = auto()
    """With its prefix and quotes. An unclosed one ends with its line or, if it has three quotes, with the text."""
    COMMENT = auto()
    NAME = auto()
    """Keywords too."""
    NUMBER = auto()
    NEWLINE = auto()
    """Inside brackets too, but not after a backslash."""
    SIGN = auto()
    """One character, or one with `=` after it, as in `<=`."""


class Token(NamedTuple):
    kind: TokenKind
    text: str
    start: int
    line: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def last_line(self) -> int:
        return self.line + self.text.count("\n", 0, -1)

    @property
    def nesting(self) -> int:
        """1 if it opens a bracket, and -1 if it closes one."""
        return (self.text in ("(", "[", "{")) - (self.text in (")", "]", "}"))


_STRINGS = "|".join(
    rf"{q * 3}(?:[^\\{q}]|\\.?|{q}(?!{q * 2}))*+(?:{q * 3})?|{q}(?:[^\\{q}\n]|\\.?)*+{q}?" for q in "'\""
)
_TOKEN = re.compile(
    rf"(?P<STRING>(?i:[bft]r?|r[bft]?|u)?(?:{_STRINGS}))|(?P<COMMENT>#[^\n]*)|(?P<NAME>[^\W\d]\w*)"
    r"|(?P<NUMBER>\d[\w.]*)|(?P<NEWLINE>\n)|\\\n|(?P<SIGN>[-+*/%&|^@<>=!:]=|\S)",
    re.DOTALL,
)


def tokens(text: str, start: int = 0) -> Iterator[Token]:
    """The text's tokens, from an offset on. The line of that offset is line 1."""
    line = 1
    for found in _TOKEN.finditer(text, start):
        if found.lastgroup:
            yield Token(TokenKind[found.lastgroup], found[0], found.start(), line)
        line += found[0].count("\n")


def code_tokens(text: str) -> Iterator[Token]:
    """The tokens, without comments and the ends of lines."""
    return (token for token in tokens(text) if token.kind not in (TokenKind.COMMENT, TokenKind.NEWLINE))
