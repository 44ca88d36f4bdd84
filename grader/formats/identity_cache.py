"""Remembering what was worked out, by the identity of what it was worked out from.

The pipeline hands out the very same frozen objects for classmates who behave alike, and a student's two pages share
most of theirs. Hashing one by value would cost nearly as much as the work.
"""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")


def by_identity(most: int) -> Callable[[Callable[[*Arguments], T]], Callable[[*Arguments], T]]:
    """Remember up to `most` results of a pure function of immutable arguments."""

    def decorate(function: Callable[[*Arguments], T]) -> Callable[[*Arguments], T]:
        # An entry holds its arguments, so that their ids can't be given to other objects while it lives.
        entries: dict[tuple[int, ...], tuple[T, object]] = {}

        @wraps(function)
        def remembered(*arguments: *Arguments) -> T:
            key = tuple(map(id, arguments))
            entry = entries.pop(key, None) or (function(*arguments), arguments)
            entries[key] = entry
            if len(entries) > most:
                del entries[next(iter(entries))]
            return entry[0]

        return remembered

    return decorate
