"""Exceptions, as data."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Container
from typing import Any

from .encode import bounded_text

_MOST_FRAMES = 12
_MOST_CAUSES = 10
_SHORTAGES = {
    errno.ENOSPC: "disk",
    errno.EDQUOT: "disk",
    errno.ENOMEM: "memory",
    errno.EMFILE: "descriptors",
    errno.ENFILE: "descriptors",
}


def describe(error: BaseException, own_files: Container[str], scratch: str) -> list[Any]:
    """[class and bases, message, the student's own frames, column, the name that it is about]."""
    types = [kind.__name__ for kind in type(error).__mro__[:-1]]
    name = getattr(error, "filename" if isinstance(error, OSError) else "name", None)
    name = name if type(name) is str else ""
    if type(error) is NameError and not name:  # Before Python 3.10.
        name = [*str(error).split("'"), ""][1]
    message = bounded_text(str, error)
    return [types, _relative(message, scratch), _frames(error, own_files), 0, _relative(name[:300], scratch)]


def shortage_behind(error: BaseException | None) -> str:
    """What may have run out, to cause this or an error that led to it. The parent finds out whose fault that is."""
    for _ in range(_MOST_CAUSES):
        if error is None:
            break
        if isinstance(error, OSError) and type(error.errno) is int and error.errno in _SHORTAGES:
            return _SHORTAGES[error.errno]
        if isinstance(error, MemoryError) or type(error) is ImportError:  # A library that can't be mapped.
            return "memory"
        if type(error) is RuntimeError and _came_from_starting_a_thread(error):
            return "threads"
        error = error.__context__
    return ""


def _came_from_starting_a_thread(error: BaseException) -> bool:
    entry = error.__traceback__
    while entry and entry.tb_next:
        entry = entry.tb_next
    threading = sys.modules.get("threading")
    return bool(entry and threading and entry.tb_frame.f_code is threading.Thread.start.__code__)


def describe_syntax(error: BaseException, file: str, text: str) -> list[Any]:
    """Too deep a nesting, or a null byte, fails to compile without being a SyntaxError."""
    if isinstance(error, SyntaxError) and error.lineno:
        return [[type(error).__name__], str(error.msg), [[file, error.lineno, "", 1]], error.offset or 0, ""]
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        return [["SyntaxError"], "source code cannot contain null bytes", [[file, line, "", 1]], 0, ""]
    message = str(error) if isinstance(error, (SyntaxError, ValueError)) else "the code is nested too deeply"
    return [["SyntaxError"], message, [[file, 1, "", 1]], 0, ""]


def _relative(text: str, scratch: str) -> str:
    """The scratch folder has another name on every run."""
    return text.replace(scratch + os.sep, "").replace(scratch, ".")


def _frames(error: BaseException, own_files: Container[str]) -> list[list[Any]]:
    """Each line once, with how often it was on the stack, so that runaway recursion stays short."""
    counts: dict[tuple[str, int, str], int] = {}
    entry = error.__traceback__
    while entry is not None:
        code = entry.tb_frame.f_code
        if code.co_filename in own_files:
            place = (code.co_filename, entry.tb_lineno or 0, code.co_name)
            counts[place] = counts.pop(place, 0) + 1
        entry = entry.tb_next
    return [[*place, repeats] for place, repeats in counts.items()][-_MOST_FRAMES:]
