"""The model's types as JSON and back, checked, for bundles and caches."""

from functools import cache
from typing import Any, TypeVar, cast

from pydantic import ConfigDict, TypeAdapter

T = TypeVar("T")


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # A dataclass takes no configuration of its own, but inherits that of a type around it.
    config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
    return TypeAdapter(tuple[kind], config=config)


def dump_record(record: object) -> bytes:
    return _adapter(cast(Any, type(record))).dump_json((record,))[1:-1]


def load_record(kind: type[T], data: bytes) -> T:
    """Raises ValueError if the data is not such a record."""
    record: T = _adapter(cast(Any, kind)).validate_json(b"[" + data + b"]")[0]
    return record
