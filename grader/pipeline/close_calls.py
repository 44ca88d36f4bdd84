"""Work that ends near its time limit might earn another mark on another machine, so the staff are told."""

from collections.abc import Sequence
from dataclasses import replace

from grader.model.results import TaskResult


def with_close_calls(result: TaskResult, shares: Sequence[float]) -> TaskResult:
    """Ask for review if there are any `shares` of the limit. No figure is given, so like students stand together."""
    if not shares:
        return result
    side = "just past its time limit, and lost" if max(shares) > 1 else "just within its time limit, and could lose"
    reason = f"In task `{result.id}`, some work ended {side} marks by it. Check that the limit is fair."
    return replace(result, review=(*result.review, reason))
