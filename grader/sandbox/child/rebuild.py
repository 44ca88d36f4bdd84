"""A table of values back to plain Python data, for a checker to look at."""

from __future__ import annotations

import json
from collections import deque
from types import SimpleNamespace
from typing import Any


class Opaque(SimpleNamespace):
    """Somebody's object, reduced to its fields."""

    __hash__ = object.__hash__  # type: ignore[assignment]


def rebuild(tables: str) -> list[Any]:
    """The roots of each table in a JSON list of them."""
    return [root for roots, nodes in json.loads(tables) for root in _rebuild(roots, nodes)]


def _rebuild(roots: list[Any], nodes: list[Any]) -> list[Any]:
    built: dict[int, Any] = {}

    def value(item: Any) -> Any:
        if not isinstance(item, list):
            return item
        if item[0] not in built:
            kind, name, text, items = nodes[item[0]]
            # A container is known before its items are, so that a cycle comes back to it.
            built[item[0]] = shell = _shell(kind, name)
            built[item[0]] = _fill(shell, kind, name, text, [value(each) for each in items])
        return built[item[0]]

    return [value(root) for root in roots]


def _shell(kind: str, name: str) -> Any:
    if kind in ("record", "object"):
        return type(name, (Opaque,), {})()
    return {} if kind == "dict" else []


def _fill(shell: Any, kind: str, name: str, text: str, items: list[Any]) -> Any:
    if kind in ("dict", "record", "object"):
        (shell if kind == "dict" else vars(shell)).update((items[at], items[at + 1]) for at in range(0, len(items), 2))
        return shell
    if kind in ("list", "iterator"):
        shell.extend(items)
        return shell
    if kind == "number":
        return _number(name, items)
    if kind == "array":
        return __import__("numpy").array(items)
    if kind == "int":
        return int(text, 16)
    if kind in ("bytes", "atom"):
        return text.encode("latin-1") if kind == "bytes" else text
    return {"tuple": tuple, "deque": deque, "set": frozenset if name == "frozenset" else set}[kind](items)


def _number(name: str, items: list[Any]) -> Any:
    if name == "complex":
        return complex(*items)
    if name == "Fraction":
        return __import__("fractions").Fraction(*items)
    numerator = __import__("decimal").Decimal(items[0])
    return numerator / items[1] if len(items) == 2 else numerator
