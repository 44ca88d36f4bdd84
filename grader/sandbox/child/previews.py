"""Live values as short text, for the steps of a case.

Nothing here calls a value's own methods, unless its type is Python's or a known library's, and no iterator is advanced.
"""

from __future__ import annotations

import marshal
import re
from collections import OrderedDict, deque
from collections.abc import Container, Iterator
from enum import Enum
from itertools import chain, islice
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any

from .protocol import MARSHAL_VERSION

_ROOM = 70
"""Characters, after which no further item is begun."""
_DEEPEST = 4
_MOST_SHOWN = 24
_MOST_ITEMS = 5000
_MOST_CONTAINERS = 200
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_SCALARS: frozenset[type] = frozenset({int, float, str, bool, type(None), complex, bytes})
_SEQUENCES: dict[Any, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    set: ("{", "}"),
    frozenset: ("{", "}"),
    deque: ("[", "]"),
    **dict.fromkeys(map(type, ({}.keys(), {}.values(), {}.items())), ("[", "]")),
}
_BY_REPR = frozenset({"datetime", "decimal", "fractions", "pathlib"})
_TABLES = (("numpy", "ndarray"), ("pandas", "DataFrame"), ("pandas", "Series"))
CODE = (FunctionType, BuiltinFunctionType, ModuleType, type)

Parts = tuple[str, str, str, int, list[Any]]
"""What opens it, what joins a pair (if its items are pairs), what closes it, its size, and its first items."""


def without_addresses(text: str) -> str:
    return _ADDRESS.sub("", text) if " at 0x" in text else text


def is_all(found: list[tuple[Any, Parts | None]]) -> bool:
    """Whether `Previewer.inside` gave this without reaching its bounds."""
    return len(found) <= _MOST_CONTAINERS and sum(len(parts[4]) for _, parts in found if parts) < _MOST_ITEMS


def _origin(kind: type) -> tuple[str, str]:
    return str(kind.__module__).partition(".")[0], kind.__name__


class Previewer:
    def __init__(self, own_modules: Container[str], given_modules: Container[str]) -> None:
        """An object shows its fields if its class is from one of these modules."""
        self._own, self._given = own_modules, given_modules
        self._exact = True
        self.largest = 0
        """The most items, characters or bits that any value has had."""
        self.work = 0
        """A measure of the time that it has taken, which is the same on every run."""

    def preview(self, value: object) -> tuple[str, int, bool]:
        """Its text, a number that changes when the rest of it does, and whether those two cover all of it."""
        self._exact = True
        text = self._text(value, _ROOM, ())
        return (text, 0, True) if self._exact else (text, *self._state(value))

    def is_mutable(self, value: object) -> bool:
        kind = type(value)
        if kind in _SCALARS or issubclass(kind, (tuple, frozenset, Enum)):
            return False
        if issubclass(kind, (list, dict, set, deque, bytearray)) or _origin(kind) in _TABLES:
            return True
        frozen = getattr(vars(kind).get("__dataclass_params__"), "frozen", False)
        return not frozen and self.fields(value) is not None

    def inside(self, value: object) -> Iterator[tuple[Any, Parts | None]]:
        """The value, and then as many as it is cheap to reach of those in it, but for scalars. Each comes once."""
        pending, met, room = deque([value]), {id(value)}, _MOST_ITEMS
        while pending:
            each = pending.popleft()
            parts = self._parts(each, room) if len(met) - len(pending) <= _MOST_CONTAINERS else None
            yield each, parts
            items = parts[4] if parts else []
            room, self.work = max(room - len(items), 0), self.work + 20 + len(items)
            for item in () if _SCALARS.issuperset(map(type, items)) else items:
                if type(item) not in _SCALARS and id(item) not in met:
                    met.add(id(item))
                    pending.append(item)

    def fields(self, value: object) -> dict[str, Any] | None:
        """Those of an object of the student's class, or the public ones of a given class's. None for any other."""
        kind = type(value)
        own = kind.__module__ in self._own
        if not (own or kind.__module__ in self._given) or issubclass(kind, (*CODE, Enum, BaseException)):
            return None
        found: dict[Any, Any] = {}
        for base in kind.__mro__[:-1]:
            for name, slot in vars(base).items() if "__slots__" in vars(base) else ():
                if type(slot) is MemberDescriptorType:
                    try:
                        found[name] = slot.__get__(value)
                    except AttributeError:
                        continue
        if kind.__dictoffset__:
            found.update(islice(object.__getattribute__(value, "__dict__").items(), _MOST_ITEMS))
        return {name: each for name, each in found.items() if type(name) is str and (own or name[:1] != "_")}

    def _parts(self, value: Any, most: int) -> Parts | None:
        kind = type(value)
        base = kind if kind in _SEQUENCES else next((each for each in _SEQUENCES if issubclass(kind, each)), None)
        if base:
            (opening, closing), size = _SEQUENCES[base], base.__len__(value)
            if kind not in (list, tuple, set):
                opening, closing = f"{kind.__name__}({opening}", f"{closing})"
            return opening, "", closing, size, list(islice(base.__iter__(value), most))
        if issubclass(kind, dict):
            pairs = value.items() if kind is OrderedDict else dict.items(value)
            opening, closing = ("{", "}") if kind is dict else (f"{kind.__name__}({{", "})")
            return opening, ": ", closing, len(pairs), list(chain.from_iterable(islice(pairs, most)))
        if kind is bytearray:
            return "bytearray([", "", "])", len(value), list(value[:most])
        if _origin(kind) in _TABLES:
            return _table_parts(value, most)
        fields = None if issubclass(kind, tuple(_SCALARS)) else self.fields(value)
        if fields is None:
            return None
        return f"{kind.__name__}(", "=", ")", len(fields), list(chain.from_iterable(islice(fields.items(), most)))

    def _text(self, value: Any, room: int, around: tuple[int, ...]) -> str:
        kind = type(value)
        self.work += 8
        if kind in _SCALARS:
            return self._scalar(value)
        if kind not in _SEQUENCES and _origin(kind) in _TABLES and (summary := _table_summary(value)):
            self._exact, self.work = False, self.work + 2000
            return summary
        parts = self._parts(value, _MOST_SHOWN)
        if parts is None:
            return self._leaf(value)
        opening, joint, closing, size, items = parts
        self.largest = max(self.largest, size)
        if size and (id(value) in around or len(around) >= _DEEPEST):
            self._exact = False
            return f"{opening}…{closing}"
        if kind is set and not size:
            return "set()"
        around, texts = (*around, id(value)), []
        if issubclass(kind, (set, frozenset)) and not _SCALARS.issuperset(map(type, items)):
            items.sort(key=lambda item: self._text(item, _ROOM // 2, around))  # Their order may go by address.
        for at in range(0, len(items), 2 if joint else 1):
            if room <= 0:
                break
            key = "" if not joint else (items[at] if joint == "=" else self._text(items[at], room, around)) + joint
            texts.append(key + self._text(items[at + bool(joint)], room - len(key), around))
            room -= len(texts[-1]) + 2
        if left := size - len(texts):
            self._exact = False
            # It is at its end that a list most often changes.
            last = [self._text(value[-1], _ROOM // 3, around)] if kind in (list, tuple) and len(around) == 1 else []
            texts += [f"… {left - len(last):,} more", *last] if left > len(last) else last
        return opening + ", ".join(texts) + ("," if kind is tuple and size == 1 else "") + closing

    def _scalar(self, value: Any) -> str:
        kind = type(value)
        size = value.bit_length() if kind is int else len(value) if kind is str or kind is bytes else 0
        if size <= (3 * _ROOM if kind is int else _ROOM):
            return repr(value)
        self._exact, self.largest = False, max(self.largest, size)
        if kind is int:
            return f"<an integer of about {int(size * 0.30103) + 1:,} digits>"
        return f"{value[: _ROOM - 25]!r} … {value[-15:]!r} ({size:,} long)"

    def _leaf(self, value: Any) -> str:
        kind = type(value)
        module, name = _origin(kind)
        if kind is range or (module in _BY_REPR and getattr(value, "tzinfo", None) is None):
            return repr(value)[: 2 * _ROOM]
        if issubclass(kind, Enum):
            return f"{name}.{vars(value).get('_name_')}"
        if issubclass(kind, CODE):
            sort = "class" if issubclass(kind, type) else "module" if issubclass(kind, ModuleType) else "function"
            return f"<{sort} {value.__name__.strip('<>')}>"
        if module == "numpy" and hasattr(kind, "item") and type(value.item()) in _SCALARS:
            return self._scalar(value.item())
        for base in (int, float, str):
            if issubclass(kind, base):
                return self._scalar(str.__str__(value) if base is str else base.__add__(value, 0))  # type: ignore[operator]
        self._exact = False
        if issubclass(kind, BaseException):
            return f"{name}({', '.join(self._scalar(each) for each in value.args[:3] if type(each) in _SCALARS)})"
        if module == "turtle" and {"_position", "_orient"} <= getattr(value, "__dict__", {}).keys():
            x, y, heading = (round(each, 1) + 0.0 for each in (*value.position(), value.heading()))
            return f"<{name} at ({x:g}, {y:g}), heading {heading:g}>"
        return "<file>" if module == "_io" and not name.endswith("IO") else f"<{name}>"

    def _state(self, value: Any) -> tuple[int, bool]:
        if type(value) in _SCALARS:
            return hash(value), True
        state, whole = 0, True
        for each, parts in self.inside(value):
            if parts is None:
                self._exact = True
                state, whole = hash((state, self._leaf(each))), whole and self._exact
                continue
            _, joint, _, size, items = parts
            if not {int, float}.issuperset(map(type, items)):
                items = [hash(item) if type(item) in _SCALARS else ... for item in items]
            state = hash((state, size, marshal.dumps(items, MARSHAL_VERSION)))
            whole = whole and len(items) >= size * (2 if joint else 1)
        return state, whole


def _table_parts(value: Any, most: int) -> Parts:
    labels = [each for axis in getattr(value, "axes", ()) for each in axis[:most].tolist()]
    if value.size > _MOST_ITEMS:
        return "", "", "", value.size + len(labels), labels
    cells = value.to_numpy().ravel().tolist() + labels if labels else value.tolist() if hasattr(value, "tolist") else []
    cells = cells if type(cells) is list else [cells]
    return "array([", "", "])", len(cells), cells[:most]


def _table_summary(value: Any) -> str:
    """What stands for a data frame, a series or a large array."""
    name, shape = type(value).__name__, value.shape
    if name == "ndarray":
        return f"<array of {' × '.join(map(str, shape))}>" if value.size > _MOST_SHOWN else ""
    rows = f"{shape[0]:,} row{'' if shape[0] == 1 else 's'}"
    listed = value.columns[:7] if name == "DataFrame" else value.iloc[:7]
    texts = [str(each)[:20] if type(each) in _SCALARS else "…" for each in listed.tolist()]
    texts[6:] = ["…"] * len(texts[6:])
    return f"<{name} of {rows}{'; columns' if name == 'DataFrame' else ':'} {', '.join(texts)}>"
