"""A short cut past the encoder, for what most cases pass and return: scalars, and short lists and tuples of them."""

from __future__ import annotations

from typing import Any

_SIMPLE = frozenset({bool, float, type(None)})
_SHORT = 100
_SMALL = 1 << 64


def flat_table(values: list[Any], budget: int) -> list[Any] | None:
    """The table that the encoder would make, or None if it must."""
    roots: list[Any] = []
    nodes: list[Any] = []
    seen: dict[int, list[int]] = {}
    for value in values:
        kind = type(value)
        nested = kind is list or kind is tuple
        if nested and len(value) > _SHORT:
            return None
        for item in value if nested else (value,):
            each = type(item)
            if each is str:
                budget -= len(item)
            elif not ((each is int and -_SMALL < item < _SMALL) or each in _SIMPLE):
                return None
        if nested and id(value) not in seen:
            seen[id(value)] = [len(nodes)]
            nodes.append([kind.__name__, kind.__name__, "", list(value)])
        roots.append(seen[id(value)] if nested else value)
        budget -= 19 + 2 * _SHORT
    return [roots, nodes] if budget >= 0 else None
