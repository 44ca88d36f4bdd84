"""Strings that don't say what they were meant to: they lack an `f`, or have a slash that leans the wrong way."""

import ast
import re
from collections.abc import Iterator

from grader.formats.text import clip
from grader.judge.diagnose.code import Block
from grader.judge.diagnose.failure import FailedCase
from grader.model.results import Note

_FIELD = re.compile(r"\{([^\W\d]\w*)[^{}]{0,60}\}")
_ESCAPES = {"/n": ("\n", "a new line"), "/t": ("\t", "a tab")}
_CUTTING = frozenset({"split", "strip", "rstrip", "lstrip", "replace", "count", "endswith"})


def missing_f(failure: FailedCase) -> Note | None:
    """`{name}` came out just as it is written."""
    for field, note in failure.found(_unfilled_fields):
        if field in failure.got_text and field not in failure.wanted_text:
            return note
    return None


def wrong_slash(failure: FailedCase) -> Note | None:
    """`/n` came out where a new line was wanted, or is what text is cut at."""
    for written, cuts, note in failure.found(_slashes):
        wanted, error = failure.wanted_text, failure.outcome.error
        if (
            cuts
            and written not in failure.evidence.test
            and (not error or error.types[0] in ("ValueError", "IndexError"))
        ):
            return note
        if not error and failure.got_text.count(written) > wanted.count(written) and _ESCAPES[written][0] in wanted:
            return note
    return None


def _texts(block: Block) -> Iterator[tuple[ast.Constant, str]]:
    for node in block.all(ast.Constant):
        if isinstance(node.value, str) and not isinstance(block.parents[node], ast.Expr):
            yield node, node.value


def _unfilled_fields(block: Block) -> Iterator[tuple[str, Note]]:
    for node, text in _texts(block):
        if isinstance(block.parents[node], ast.Attribute):
            continue
        for field in _FIELD.finditer(text):
            if block.owner(field[1]) or field[1] in ("len", "sum", "max", "min", "round"):
                message = f"`{clip(field[0], 40)}` is left as it is written. To have its value there, the string needs"
                yield field[0], block.file.on_line("missing_f", node, f"{message} an `f` just before its first quote.")


def _slashes(block: Block) -> Iterator[tuple[str, bool, Note]]:
    for node, text in _texts(block):
        for written, (_, meaning) in _ESCAPES.items():
            if written in text:
                method = getattr(getattr(block.parents[node], "func", None), "attr", "")
                message = f"`{written}` is only a slash and a letter. For {meaning}, the slash leans the other way:"
                note = block.file.on_line("wrong_slash", node, f"{message} `\\{written[1]}`.")
                yield written, text == written and method in _CUTTING, note
