"""The model's types as JSON and back, checked, for bundles and caches.

Pydantic can do this, but importing it and building a key's schema takes as long as a whole run of pytest.
"""

import binascii
import dataclasses
import json
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from datetime import datetime
from enum import Enum
from fractions import Fraction
from functools import cache, partial
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from grader.model.files import digest_of
from grader.model.values import exactly

T = TypeVar("T")
_Reader = Callable[[Any], Any]


Contents = Mapping[str, bytes]
"""Files' contents by their digests. These are kept apart from a record, which only names each, however often."""

_NONE: Contents = {}
_NAMED = "sha256:"
_contents: ContextVar[Contents] = ContextVar("contents")


def dump_record(record: object, contents: Contents = _NONE) -> bytes:
    return json.dumps(record, default=partial(_plain, contents), separators=(",", ":")).encode()


def load_record(kind: type[T], data: bytes, contents: Contents = _NONE) -> T:
    """The record that the JSON holds, or ValueError. A field that is left out gets its default."""
    before = _contents.set(contents)
    try:
        return cast(T, _reader(cast(Any, kind))(json.loads(data)))
    except (TypeError, LookupError, ArithmeticError, RecursionError) as error:
        raise ValueError(f"not a record of {kind.__name__}: {error!r}") from None
    finally:
        _contents.reset(before)


def _plain(contents: Contents, value: object) -> object:
    match value:
        case Fraction():
            return str(value)
        case bytes() if (digest := digest_of(value)) in contents:
            return _NAMED + digest
        case bytes():
            return binascii.b2a_base64(value, newline=False).decode()
        case datetime():
            return value.isoformat()
    fields = {name: getattr(value, name) for name in _field_names(cast(Any, type(value)))}
    for name, default in _only_if_set(cast(Any, type(value))):
        if fields[name] == default:
            del fields[name]
    return fields


@cache
def _only_if_set(kind: Any) -> tuple[tuple[str, object], ...]:
    return tuple((each.name, each.default) for each in dataclasses.fields(kind) if each.metadata.get("only_if_set"))


@cache
def _field_names(kind: Any) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(kind))


def _fraction(data: object) -> Fraction:
    # Fraction's own parser would work out "1e999999999".
    return Fraction(data) if type(data) is int else Fraction(*map(int, exactly(str, data).split("/")))


def _bytes(data: object) -> bytes:
    """Base64 has no colon."""
    text = exactly(str, data)
    if text.startswith(_NAMED):
        return _contents.get()[text.removeprefix(_NAMED)]
    return binascii.a2b_base64(text, strict_mode=True)


_SCALARS: dict[object, _Reader] = {
    float: lambda data: float(data) if type(data) is int else exactly(float, data),
    Fraction: _fraction,
    bytes: _bytes,
    datetime: datetime.fromisoformat,
}


@cache
def _reader(kind: Any) -> _Reader:
    origin, parts = get_origin(kind), get_args(kind)
    if kind in _SCALARS:
        return _SCALARS[kind]
    if kind in (str, int, bool, NoneType):
        return lambda data: exactly(kind, data)
    if origin is Literal:
        return {part: part for part in parts}.__getitem__
    if origin in (Union, UnionType):
        return _union_reader(parts)
    if origin is tuple:
        return _tuple_reader(parts)
    return kind if issubclass(kind, Enum) else _dataclass_reader(kind)


def _union_reader(parts: tuple[Any, ...]) -> _Reader:
    # Readers are looked up when needed, so that a type may hold itself and an absent one costs nothing.
    *others, last = (part for part in parts if part is not NoneType)
    direct = {part for part in parts if part is NoneType or part in others}
    return lambda data: data if type(data) in direct else _reader(last)(data)


def _tuple_reader(parts: tuple[Any, ...]) -> _Reader:
    if parts[-1] is Ellipsis:
        return lambda data: tuple(map(_reader(parts[0]), exactly(list, data)))
    return lambda data: tuple(_reader(part)(each) for part, each in zip(parts, exactly(list, data), strict=True))


def _dataclass_reader(kind: Any) -> _Reader:
    readers = {name: _reader(hint) for name, hint in get_type_hints(kind).items()}
    return lambda data: kind(**{name: readers[name](each) for name, each in exactly(dict, data).items()})
