"""What a run knew of each student, kept for the next: to reuse, and to say what changed.

It is a file with a sealed line for each student. A batch adds lines as they come and reads them back by position,
so that it never holds a class's results in memory.
"""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from grader.batch.store.hashes import seal, unseal
from grader.formats.records import dump_record, load_record
from grader.report.summary import Summary

# JSON holds no control character but white space, so these two are free.
_BETWEEN, _NEWLINE = b"\x1e", b"\x1f"


@dataclass(frozen=True)
class LedgerRow:
    """Plain JSON, which later versions must go on reading: it says what the last marks were."""

    id: str
    name: str
    status: str
    mark: str
    """As shown; empty unless graded."""
    stamp: str
    """Of everything that went into the student's pages. Empty after a grader error, which is never reused."""
    basis: dict[str, str]
    """A stamp of each thing that can change the mark, under the name by which a change is reported."""
    scheme: str
    """A stamp of the tasks' ids and marks."""
    pages: dict[str, int]
    """Checksums, by path in the output folder."""
    contents: list[str]
    """The content stamps of the attempts: their files in the cache."""
    digest: str
    use: list[str]
    seen: dict[str, str]
    """By the stamp of an override: the digest of the submission that it was made for."""
    groups: list[str]
    """The groups whose comments reached this student."""
    untimed: bool
    """There is a deadline, and nothing says when this was handed in."""


class Line(NamedTuple):
    """One student's line, whose parts are parsed only by those who need them."""

    id_json: bytes
    row_json: bytes
    summary_json: bytes
    result_json: bytes

    @classmethod
    def of(cls, row: LedgerRow, summary: Summary, result: str) -> "Line":
        return cls(json.dumps(row.id).encode(), json.dumps(vars(row)).encode(), dump_record(summary), result.encode())

    @classmethod
    def read(cls, stream: BinaryIO) -> "Line | None":
        parts = (unseal(stream.readline()[:-1]) or b"").replace(_NEWLINE, b"\n").split(_BETWEEN)
        return cls(*parts) if len(parts) == len(cls._fields) else None

    def sealed(self) -> bytes:
        return seal(_BETWEEN.join(self).replace(b"\n", _NEWLINE)) + b"\n"

    def row(self) -> LedgerRow:
        return LedgerRow(**json.loads(self.row_json))

    def summary(self) -> Summary:
        return load_record(Summary, self.summary_json)


def find_lines(path: Path) -> dict[str, int]:
    """Where each student's line starts. Damaged lines are left out."""
    positions = {}
    with suppress(OSError), path.open("rb") as stream:
        size = path.stat().st_size
        while (position := stream.tell()) < size:
            if line := Line.read(stream):
                positions[json.loads(line.id_json)] = position
    return positions


def read_row(path: Path, position: int | None) -> tuple[Line, LedgerRow] | None:
    if position is None:
        return None
    with suppress(OSError, ValueError, TypeError), open(path, "rb", buffering=1 << 15) as stream:
        stream.seek(position)
        if line := Line.read(stream):
            return line, line.row()
    return None
