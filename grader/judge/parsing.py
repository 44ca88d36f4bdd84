"""Students' sources as syntax trees, for rules and diagnoses. Parsing runs none of their code."""

import ast
import warnings
from functools import lru_cache

from grader.model.files import Source


@lru_cache(maxsize=16)
def parse(text: str) -> ast.Module | None:
    """None if this Python can't parse it. The tree is shared: never change it."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def line_text(source: Source, line: int) -> str:
    """A line as Python counts them, or nothing if there is no such line."""
    lines = source.text.split("\n", line)
    return lines[line - 1] if 1 <= line <= len(lines) else ""
