"""For `syntax_errors: partial`: blanks the top-level blocks that don't compile, so that the rest can be graded."""

import ast
import io
import json
import re
import tokenize
import warnings
from collections import deque
from dataclasses import dataclass, replace

from grader.formats.outline import outline
from grader.model.files import Source
from grader.model.observation import Observation

_STARTS_A_BLOCK = re.compile(r"(?!else\b|elif\b|except\b|finally\b)[^\s#)\]}]")
_MOST_JOINED = 60
_MOST_BROKEN = 50


@dataclass(frozen=True)
class BrokenBlock:
    names: frozenset[str]
    """What the block would have defined."""
    line: int
    error: Observation


def without_broken_blocks(source: Source) -> tuple[Source, list[BrokenBlock]]:
    """The source with those blocks blanked, and the blocks. Every line keeps its number."""
    if _error(source.text) is None:
        return source, []
    lines = source.text.split("\n")
    starts = [at for at, line in enumerate(lines) if _STARTS_A_BLOCK.match(line) and not lines[at - 1].startswith("@")]
    starts = sorted({0, *starts, len(lines)})
    broken: list[BrokenBlock] = []
    at = 0
    while at < len(starts) - 1 and len(broken) < _MOST_BROKEN:
        first, after = starts[at], starts[at + 1]
        block = "\n".join(lines[first:after])
        error = _error(block)
        if error and (end := _end_of_statement(lines, starts, at)):
            at = end
            continue
        if error:
            broken.append(_broken(source.name, block, first, error))
            lines[first:after] = [""] * (after - first)
        at += 1
    mended = replace(source, text="\n".join(lines))
    return (mended, broken) if broken and _error(mended.text) is None else (source, [])


def _end_of_statement(lines: list[str], starts: list[int], at: int) -> int:
    """Which start follows a statement whose string or bracket has lines at the margin; 0 if it is not one."""
    for end in range(at + 2, min(at + _MOST_JOINED, len(starts))):
        if not _is_left_open("\n".join(lines[starts[at] : starts[end - 1]])):
            break
        if _error("\n".join(lines[starts[at] : starts[end]])) is None:
            return end
    return 0


def _is_left_open(block: str) -> bool:
    try:
        deque(tokenize.generate_tokens(io.StringIO(block).readline), maxlen=0)
    except (tokenize.TokenError, SyntaxError) as error:
        return isinstance(error, tokenize.TokenError)
    return False


def _error(text: str) -> SyntaxError | None:
    """Why the text doesn't compile, if it doesn't. Compiling runs nothing."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError, OverflowError):
        return SyntaxError("Python can't compile this code")
    return None


def _broken(file: str, block: str, first: int, error: SyntaxError) -> BrokenBlock:
    line = first + min(error.lineno or 1, block.rstrip().count("\n") + 1)
    message = re.sub(r"line (\d+)", lambda found: f"line {int(found[1]) + first}", error.msg)
    described = [[type(error).__name__], message, [[file, line, "", 1]], error.offset or 0, ""]
    names = frozenset(name for statement in outline(block) for name in statement.binds)
    return BrokenBlock(names, line, Observation(json.dumps({"end": "syntax_error", "error": described})))
