"""Given with the assignment: it watches a call, to tell Problem 3's method from the others. You needn't read it.

A rule can't do that, because Problems 2 and 3 are both usually written with a sort, a loop and `range`.
"""

import builtins
import sys
from collections.abc import Callable
from types import FrameType


def watch(call: Callable[[], object], lowest: int) -> tuple[object, str]:
    """Return the answer, and whether a test list was built. The hand has gaps, and `lowest` is its lowest value."""
    answer, made = _run(call)
    built = any(_counts_up_from(lowest, each) for each in made)
    return answer, "built a test list" if built else "built no test list"


def _run(call: Callable[[], object]) -> tuple[object, list[object]]:
    """Return the answer, with each range made, the sums made from its numbers, and each function's variables."""
    made: list[object] = []
    real_range, profile = range, sys.getprofile()

    def watched_range(*bounds: int) -> list[int]:
        sums: list[int] = []

        class Step(int):
            # In `[lowest + step for step in range(5)]`, the test list need never have a name.
            def __add__(self, other: int) -> int:
                sums.append(int(self) + other)
                return sums[-1]

            __radd__ = __add__

        made.extend([list(real_range(*bounds)), sums])
        return [Step(number) for number in real_range(*bounds)]

    def on_return(frame: FrameType, event: str, result: object) -> None:
        if event == "return":
            made.extend([result, *frame.f_locals.values()])

    builtins.range = watched_range
    sys.setprofile(on_return)
    try:
        return call(), made
    finally:
        sys.setprofile(profile)
        builtins.range = real_range


def _counts_up_from(lowest: int, values: object) -> bool:
    """It may start one lower or higher: some number the faces from 0, and some put the first value in by hand."""
    if not isinstance(values, (list, tuple)) or len(values) < 3 or not all(isinstance(each, int) for each in values):
        return False
    first = min(values)
    return abs(first - lowest) <= 1 and sorted(values) == list(range(first, first + len(values)))
