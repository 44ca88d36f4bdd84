"""What a person can ask of a batch."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cluster:
    address: str
    ca_file: Path | None = None
    cert: Path | None = None
    key: Path | None = None


@dataclass(frozen=True)
class Options:
    """The flags of `grader grade`, under the same names."""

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
