"""What a person can ask of a batch."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.formats.text import did_you_mean
from grader.model.errors import InputError
from grader.sandbox.backends.choice import AUTO, CHOICES

MOST_JOBS = 512


@dataclass(frozen=True)
class Cluster:
    address: str
    ca_file: Path | None = None
    cert: Path | None = None
    key: Path | None = None


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    python: str | None = None
    unconfined: bool = False
    no_cache: bool = False
    students: tuple[str, ...] = ()
    release_hidden: bool = False
    overrides: Path | None = None
    at_deadline: bool = False
    roster: Path | None = None
    column: str = ""
    xlsx: bool = False
    cluster: Cluster | None = None
    brief: bool = False
    sandbox: str = AUTO


class UnknownOption(InputError, TypeError):
    """An option that doesn't exist. It is a TypeError too, as any unknown keyword is."""


def read_options(flags: Mapping[str, object]) -> Options:
    """Read the flags of `grader grade`, with `_` for `-`. None is a flag that is not given."""
    read: dict[str, Any] = {}
    for name, value in flags.items():
        if name not in _FLAGS:
            raise UnknownOption.at("", f'There is no option "{name}".{did_you_mean(name, _FLAGS)}')
        if value is not None and not (isinstance(value, str) and not value):
            read[name] = checked(name, value, _FLAGS[name])
    students = (*read.pop("student", ()), *read.pop("students", ()))
    tls = [read.pop(f"tls_{name}", None) for name in ("ca_file", "cert", "key")]
    if isinstance(read.get("cluster"), str):
        read["cluster"] = Cluster(read["cluster"], *tls)
    elif any(tls):
        raise InputError.at("", "The --tls options are for --cluster.")
    return Options(students=students, **read)


def checked(name: str, value: object, reader: Callable[[Any], Any]) -> Any:
    try:
        return reader(value)
    except ValueError as error:
        raise InputError.at("", f"Invalid value for `{name}`: {value!r} is not {error}.") from None


def as_path(value: object) -> Path:
    if not isinstance(value, (str, os.PathLike)) or "\0" in str(value):
        raise ValueError("a path")
    return Path(value)


def _file(value: object) -> Path:
    if not os.path.exists(path := as_path(value)) or path.is_dir():
        raise ValueError("a file that exists")
    return path


def _jobs(value: object) -> int:
    if type(value) is not int or not 1 <= value <= MOST_JOBS:
        raise ValueError(f"a whole number from 1 to {MOST_JOBS}")
    return value


def _switch(value: object) -> bool:
    """Accept only True or False, since `release_hidden="no"` must not release anything."""
    if value not in (True, False):
        raise ValueError("True or False")
    return bool(value)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("a string")
    return value


def _sandbox(value: object) -> str:
    if value not in CHOICES:
        raise ValueError(f"one of {', '.join(CHOICES)}")
    return str(value)


def _ids(value: object) -> tuple[str, ...]:
    ids = tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
    if not all(isinstance(each, str) for each in ids):
        raise ValueError("a student's id, or a list of them, as strings")
    return tuple(map(str, ids))


_FLAGS: dict[str, Callable[[Any], Any]] = {
    "jobs": _jobs,
    "python": lambda value: value if isinstance(value, str) else str(as_path(value)),
    "sandbox": _sandbox,
    "column": _text,
    "cluster": lambda value: value if isinstance(value, Cluster) else _text(value),
    **dict.fromkeys(("student", "students"), _ids),
    **dict.fromkeys(("overrides", "roster", "tls_ca_file", "tls_cert", "tls_key"), _file),
    **dict.fromkeys(("unconfined", "no_cache", "release_hidden", "at_deadline", "xlsx", "brief"), _switch),
}
