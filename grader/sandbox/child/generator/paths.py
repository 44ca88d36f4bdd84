"""What the reference does with each input, roughly, so that the inputs that are kept can be told apart."""

from __future__ import annotations

import sys
from collections import Counter
from types import FrameType
from typing import Any

from .scope import read

_MOST_LINES = 2000


class _TooLong(BaseException):
    pass


def trace(module: dict[str, Any], call: str, names: list[str], inputs: list[str]) -> list[tuple[str, list[str]]]:
    """For each input, the kind of its result and the jumps made from line to line: once, twice or more often."""
    code = compile(f"({call}\n)", "<call>", "eval")
    return [_trace_one(module, code, dict(zip(names, read(literal)))) for literal in inputs]


def _trace_one(module: dict[str, Any], code: Any, variables: dict[str, Any]) -> tuple[str, list[str]]:
    lines = [0]

    def tracer(frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_globals is not module:
            return None
        lines.append(frame.f_lineno)
        if len(lines) > _MOST_LINES:
            raise _TooLong
        return tracer

    sys.settrace(tracer)
    try:
        kind = _kind(eval(code, module | variables))
    except (Exception, SystemExit, _TooLong) as error:
        kind = type(error).__name__
    finally:
        sys.settrace(None)
    jumps = Counter(zip(lines, lines[1:]))
    return kind, [f"{start}>{end}x{min(times, 3)}" for (start, end), times in jumps.items()]


def _kind(result: object) -> str:
    if result is None or isinstance(result, bool):
        return repr(result)
    if isinstance(result, (int, float)):
        return "positive" if result > 0 else "negative" if result < 0 else "zero"
    if isinstance(result, (str, list, tuple, set, dict)) and not result:
        return "empty"
    return type(result).__name__
