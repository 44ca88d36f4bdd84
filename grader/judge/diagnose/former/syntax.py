"""The former conditions of `diagnose/syntax.py`."""

import keyword
import re
import unicodedata
from itertools import takewhile

from grader.formats.tokens import TokenKind
from grader.judge.diagnose.code import ParsedFile
from grader.judge.diagnose.failure import FailedCase

_CURLY_QUOTES = "‘’“”„‚"
_TYPED_AS = {"–": "-", "—": "-", "−": "-", "×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!="}
_KEYWORDS = "|".join(word for word in keyword.kwlist if word.islower())
_BY_LINE = (
    ("\\s*(>>>|\\.\\.\\. +\\S|In \\[\\d*\\]:)", "pasted_prompt"),
    ("Python \\d+\\.\\d+\\.\\d+ ", "pasted_prompt"),
    ("\\s*```", "pasted_prompt"),
    ("(?:.*:)?\\s*print +[\\w'\\\"\\[]", "python2_print"),
    ("\\s*(else +if|elseif|elsif)\\b", "syntax"),
    ("\\s*else +[^:\\s].*:\\s*$", "syntax"),
    (".*(&&|\\|\\|)", "syntax"),
    (".*\\w(\\+\\+|--)\\s*;?\\s*$", "syntax"),
    (".*(=<|=>|=!|<>)", "syntax"),
    (
        "\\s*(if|elif|while)\\b(?:[^(:]|\\([^()]*\\))*?(?<![=!<>:])=(?!=)"
        "|\\s*(if|elif|while) *\\([^(]*?(?<![=!<>:])=(?!=)",
        "equals_for_comparison",
    ),
    (f"\\s*(?P<word>{_KEYWORDS}) *=(?!=)", "syntax"),
    ("\\s*(?P<word>Def|If|Elif|Else|For|While|Return|Import|Class)\\b *[\\w:]", "syntax"),
    ("\\s*def +\\w+ *:", "syntax"),
)
_BY_MESSAGE = (
    ("'(?P<bracket>.)' was never closed", "brackets"),
    ("unmatched '(?P<bracket>.)'", "brackets"),
    ("closing parenthesis '(?P<bracket>.)' does not match", "brackets"),
    ("unterminated triple-quoted", "quotes"),
    ("unterminated (f-)?string", "quotes"),
    ("unexpected indent", "indentation"),
    ("unindent does not match", "indentation"),
    ("'return' outside function", "indentation"),
    ("'(?P<word>break|continue)' (outside|not properly in) loop", "indentation"),
    ("leading zeros", "syntax"),
)


def syntax_error(failure: FailedCase) -> str | None:
    error = failure.outcome.error
    if not error or not error.traceback or (not (file := failure.file(error.traceback[-1].location.file))):
        return None
    line = error.traceback[-1].location.line
    if error.types[0] == "TabError" or ("indent" in error.message and _mixes_tabs(file, line)):
        return "tabs_and_spaces"
    code = _code_on(file, line)[:500]
    cause = _odd_character(error.message) or _first_match(_BY_MESSAGE, error.message) or _first_match(_BY_LINE, code)
    if not cause and error.message == "expected ':'" and (not code.endswith(":")):
        cause = "missing_colon"
    return _empty_block(error.message) or cause


def _code_on(file: ParsedFile, line: int) -> str:
    """The line's tokens, with each string emptied, and one space wherever there is a gap."""
    parts, end = [], None
    for token in takewhile(lambda each: each.line <= line, file.tokens):
        if token.last_line >= line and token.kind not in (TokenKind.COMMENT, TokenKind.NEWLINE):
            is_string = token.kind is TokenKind.STRING
            parts += [
                " " if end is not None and (is_string or token.start > end) else "",
                "''" if is_string else token.text,
            ]
            end = token.end
    return "".join(parts)


def _first_match(causes: tuple[tuple[str, str], ...], text: str) -> str | None:
    return next((kind for pattern, kind in causes if re.match(pattern, text)), None)


def _mixes_tabs(file: ParsedFile, line: int) -> bool:
    """This line and the one before it are both indented, one with a tab and one with a space."""
    lines = [text for text in file.source.text.split("\n", line)[:line] if text.strip()][-2:]
    indents = [text[: len(text) - len(text.lstrip(" \t"))] for text in lines]
    return all(indents) and set("".join(indents)) == {" ", "\t"}


def _odd_character(message: str) -> str | None:
    if not (found := re.match("invalid (?:non-printable )?character .*?U\\+([0-9A-F]{4,5})", message)):
        return None
    character = chr(int(found[1], 16))
    if character in _CURLY_QUOTES:
        return "curly_quotes"
    if not character.isprintable():
        return "invisible_character"
    plain = _TYPED_AS.get(character) or unicodedata.normalize("NFKC", character)
    if plain.isascii() and (not plain.isalnum()):
        return "odd_character"
    return None


def _empty_block(message: str) -> str | None:
    if not (found := re.match("expected an indented block after (.*) on line (\\d{1,7})", message)):
        return None
    if found[1] != "function definition":
        return "empty_block"
    return "empty_def"
