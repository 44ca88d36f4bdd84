"""`sum` as it was before Python 3.12, which began to correct the rounding of floats.

In a course on an older Python, `sum` and a loop print the same total, and so they must in a guest.
"""

from __future__ import annotations

from functools import reduce
from operator import add
from typing import Any

_real: Any = sum


class _Sum:
    __name__ = __qualname__ = "sum"

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if not arguments:
            return _real(**named)
        start = _real((), *arguments[1:], **named)
        if type(arguments[0]) in (list, tuple, range):
            total = _real(arguments[0], start)
            if type(total) not in (float, complex):
                return total
        return reduce(add, iter(arguments[0]), start)

    def __repr__(self) -> str:
        return repr(_real)


_Sum.__name__ = type(_real).__name__  # Python's errors name it, as when a total was never set to 0.
plain_sum = _Sum()
