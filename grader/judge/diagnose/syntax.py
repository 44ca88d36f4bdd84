"""The cause of a syntax error, from Python's message and the line that it points at."""

import keyword
import re
import unicodedata
from dataclasses import replace
from itertools import takewhile

from grader.formats.tokens import TokenKind
from grader.judge.diagnose.code import ParsedFile
from grader.judge.diagnose.failure import FailedCase
from grader.model.results import Note

_CURLY_QUOTES = "‘’“”„‚"
_TYPED_AS = {"–": "-", "—": "-", "−": "-", "×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!="}
_KEYWORDS = "|".join(word for word in keyword.kwlist if word.islower())

# (a pattern for the line's tokens as `_code_on` spells them, the kind with any `Note.cause`, the words)
_BY_LINE = (
    (
        r"\s*(>>>|\.\.\. +\S|In \[\d*\]:)",
        "pasted_prompt",
        "the line starts with a prompt, such as `>>>`, copied from Python's shell. "
        "Remove the prompts, and any output copied with them.",
    ),
    (
        r"Python \d+\.\d+\.\d+ ",
        "pasted_prompt",
        "this is the greeting of Python's shell, so the shell's window was saved as your file. "
        "In IDLE, choose File, New File, and write only your code there.",
    ),
    (r"\s*```", "pasted_prompt", "the three backticks were copied along with the code. Remove that line."),
    (
        r"(?:.*:)?\s*print +[\w'\"\[]",
        "python2_print",
        "`print` needs brackets, as in `print('hello')`. Without them it is Python 2.",
    ),
    (r"\s*(else +if|elseif|elsif)\b", "syntax else_if", "Python spells this `elif`."),
    (r"\s*else +[^:\s].*:\s*$", "syntax else_condition", "`else` takes no condition. For another test, use `elif`."),
    (r".*(&&|\|\|)", "syntax and_or", "Python writes `and` for `&&`, and `or` for `||`."),
    (r".*\w(\+\+|--)\s*;?\s*$", "syntax increment", "Python has no `++` or `--`. Write `+= 1` or `-= 1`."),
    (r".*(=<|=>|=!|<>)", "syntax comparison", "the comparisons are written `<=`, `>=` and `!=`."),
    (
        r"\s*(if|elif|while)\b(?:[^(:]|\([^()]*\))*?(?<![=!<>:])=(?!=)|\s*(if|elif|while) *\([^(]*?(?<![=!<>:])=(?!=)",
        "equals_for_comparison",
        "one `=` stores a value. To compare two values, use `==`.",
    ),
    (
        rf"\s*(?P<word>{_KEYWORDS}) *=(?!=)",
        "syntax keyword",
        "`{word}` is one of Python's own words, so it can't be a variable. Choose another name.",
    ),
    (
        r"\s*(?P<word>Def|If|Elif|Else|For|While|Return|Import|Class)\b *[\w:]",
        "syntax capital",
        "`{word}` must be in small letters.",
    ),
    (
        r"\s*def +\w+ *:",
        "syntax def_brackets",
        "a `def` needs brackets after the function's name, even with no parameters.",
    ),
)
# (a pattern for Python's message, the kind, the words)
_BY_MESSAGE = (
    (
        r"'(?P<bracket>.)' was never closed",
        "brackets",
        "a `{bracket}` is opened and never closed. Count the brackets from there on.",
    ),
    (r"unmatched '(?P<bracket>.)'", "brackets", "a `{bracket}` closes a bracket that was never opened."),
    (
        r"closing parenthesis '(?P<bracket>.)' does not match",
        "brackets",
        "a `{bracket}` closes another kind of bracket. One is missing or mistyped.",
    ),
    (
        r"unterminated triple-quoted",
        "quotes",
        "a string starts with three quotes and never ends. End it with the same three.",
    ),
    (
        r"unterminated (f-)?string",
        "quotes",
        "a string has no closing quote. If it holds an apostrophe, put double quotes round it.",
    ),
    (
        r"unexpected indent",
        "indentation",
        "the line is indented, but the line before it doesn't start a block. Line it up with its neighbours.",
    ),
    (
        r"unindent does not match",
        "indentation",
        "the indentation matches no line above it. Lines of one block must start in the same column.",
    ),
    (
        r"'return' outside function",
        "indentation",
        "`return` is not inside a function. Indent it to line up with the function's other lines.",
    ),
    (
        r"'(?P<word>break|continue)' (outside|not properly in) loop",
        "indentation",
        "`{word}` is not inside a loop. Check its indentation.",
    ),
    (
        r"no binding for nonlocal '(?P<word>\w+)'",
        "syntax nonlocal",
        "`nonlocal` needs a function around this one that has a `{word}`. For one at the left margin, use `global`.",
    ),
    (
        r"leading zeros",
        "syntax leading_zero",
        "a whole number can't start with 0. Remove the zero, or put the digits in quotes.",
    ),
)


def syntax_error(failure: FailedCase) -> Note | None:
    error = failure.outcome.error
    if not error or not error.traceback or not (file := failure.file(error.traceback[-1].location.file)):
        return None
    line = error.traceback[-1].location.line
    if error.types[0] == "TabError" or ("indent" in error.message and _mixes_tabs(file, line)):
        message = "the indentation mixes tabs and spaces, which look alike but differ. Indent with spaces only."
        return file.on_line("tabs_and_spaces", line, message)
    code = _code_on(file, line)[:500]
    cause = _odd_character(error.message) or _first_match(_BY_MESSAGE, error.message) or _first_match(_BY_LINE, code)
    if not cause and error.message == "expected ':'" and not code.endswith(":"):
        cause = "missing_colon", "the line starts a block, so it must end with a colon, `:`."
    return _empty_block(file, error.message) or (_note(file, line, *cause) if cause else None)


def _note(file: ParsedFile, line: int, kind_and_cause: str, words: str) -> Note:
    kind, *cause = kind_and_cause.split()
    return replace(file.on_line(kind, line, words), cause=tuple(cause))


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


def _first_match(causes: tuple[tuple[str, str, str], ...], text: str) -> tuple[str, str] | None:
    for pattern, kind, words in causes:
        if found := re.match(pattern, text):
            return kind, words.format(**found.groupdict())
    return None


def _mixes_tabs(file: ParsedFile, line: int) -> bool:
    """This line and the one before it are both indented, one with a tab and one with a space."""
    lines = [text for text in file.source.text.split("\n", line)[:line] if text.strip()][-2:]
    indents = [text[: len(text) - len(text.lstrip(" \t"))] for text in lines]
    return all(indents) and set("".join(indents)) == {" ", "\t"}


def _odd_character(message: str) -> tuple[str, str] | None:
    if not (found := re.match(r"invalid (?:non-printable )?character .*?U\+([0-9A-F]{4,5})", message)):
        return None
    character = chr(int(found[1], 16))
    if character in _CURLY_QUOTES:
        return "curly_quotes", f"{character} is a curly quote, as word processors make. Type straight ones: ' or \"."
    name = "non-breaking space" if character == "\xa0" else unicodedata.name(character, "control character").lower()
    if not character.isprintable():
        return (
            "invisible_character",
            f"there is a {name}, which you can't see. It comes from copying out of a web page or document. "
            "Delete the line's spaces and type them again.",
        )
    plain = _TYPED_AS.get(character) or unicodedata.normalize("NFKC", character)
    if plain.isascii() and not plain.isalnum():
        return "odd_character", f"{character} is a {name}, which Python doesn't know. Type `{plain}` in its place."
    return None


def _empty_block(file: ParsedFile, message: str) -> Note | None:
    if not (found := re.match(r"expected an indented block after (.*) on line (\d{1,7})", message)):
        return None
    opening = int(found[2])
    if found[1] != "function definition":
        return file.on_line("empty_block", opening, "the colon needs at least one line below it, indented further.")
    words = "the `def` has no body. Indent its code under it, or write `pass` there until you have some."
    return file.on_line("empty_def", opening, words)
