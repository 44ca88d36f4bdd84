"""What a run knew of each student, kept for the next: to reuse, and to say what changed.

It is a file with a sealed line that gives its format, and then one for each student. A batch adds lines as they come
and reads them back by position, so that it never holds a class's results in memory. Format 1 has no first line.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from grader.batch.store.basis import spec_stamp
from grader.batch.store.hashes import seal, unseal
from grader.formats.records import dump_record, load_record
from grader.model.errors import InputError
from grader.model.key import Key
from grader.report.summary import Summary

FORMAT = 2
HEADER = seal(b"ledger format %d" % FORMAT) + b"\n"
# JSON holds no control character but white space, so these two are free.
_BETWEEN, _NEWLINE = b"\x1e", b"\x1f"


@dataclass(frozen=True)
class LedgerRow:
    """A student's last mark and what it came from. Later versions must read it too, so a new field needs a default."""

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


def ledger_format(path: Path) -> int:
    """Read the format of the ledger, if there is one. Raises InputError for a format that is too new."""
    try:
        with path.open("rb") as stream:
            found = re.fullmatch(rb"ledger format (\d+)", unseal(stream.readline(100)[:-1]) or b"")
    except OSError:
        return FORMAT
    if (number := int(found[1]) if found else 1) > FORMAT:
        cause = f"its ledger has format {number}, and this grader reads up to format {FORMAT}"
        raise InputError.at(path, f"a newer grader wrote these reports ({cause}). Upgrade, or choose another --out.")
    return number


def upgrade_ledger(path: Path, key: Key, draft: Path) -> None:
    """Rewrite a ledger of format 1, by way of `draft`, so that its rows can be compared with this batch's."""
    if ledger_format(path) == FORMAT:
        return
    specs = {spec_stamp(key, format_1=True): spec_stamp(key)}
    with draft.open("wb") as stream:
        stream.write(HEADER)
        for line, row in filter(None, (read_row(path, position) for position in find_lines(path).values())):
            basis = row.basis | {"spec": specs.get(row.basis["spec"], row.basis["spec"])}
            basis.pop("Python", None)  # It counted the grader among the packages, so every upgrade would change it.
            stream.write(line._replace(row_json=json.dumps(vars(row) | {"basis": basis}).encode()).sealed())
    draft.replace(path)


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
