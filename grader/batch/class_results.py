"""What a batch remembers of each student as they are done. The rest goes straight to the new ledger."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

from grader.batch.changes import Change
from grader.batch.store.ledger import Line
from grader.model.errors import GraderFault
from grader.report.summary import Summary


@dataclass(frozen=True, slots=True)
class Done:
    """How a worker's job for one student ends."""

    line: Line
    ran: bool = False
    """Some of the student's code was run."""
    change: Change | None = None
    kept: bool = False
    """--student passed over them, so their last results stand, whatever has changed."""
    left_groups: tuple[str, ...] = ()
    """Those whose comments reached this same submission last time, and don't now."""


@dataclass
class ClassResults:
    ledger: BinaryIO
    run_elsewhere: set[str]
    """The content stamps of what a cluster has just run. Each counts for the first student who has it."""
    summaries: dict[str, Summary] = field(default_factory=dict)
    positions: dict[str, int] = field(default_factory=dict)
    pages: dict[str, int] = field(default_factory=dict)
    """Checksums, by path."""
    contents: set[str] = field(default_factory=set)
    groups: Counter[str] = field(default_factory=Counter)
    """How many students each group's comments reached."""
    left_groups: dict[str, list[str]] = field(default_factory=dict)
    """The students who left each."""
    changes: list[Change] = field(default_factory=list)
    untimed: list[str] = field(default_factory=list)
    bases: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How many were marked by each (spec, reference)."""
    ran: int = 0
    kept: int = 0

    def add(self, done: Done) -> None:
        row = done.line.row()
        self.summaries[row.id] = done.line.summary()
        self.positions[row.id] = self.ledger.tell()
        self.ledger.write(done.line.sealed())
        self.pages |= row.pages
        self.contents.update(row.contents)
        self.groups.update(set(row.groups))
        for group in done.left_groups:
            self.left_groups.setdefault(group, []).append(row.id)
        self.bases[row.basis["spec"], row.basis["reference"]] += 1
        if done.kept:
            self.kept += 1
        else:
            self.ran += done.ran or not self.run_elsewhere.isdisjoint(row.contents)
            self.run_elsewhere.difference_update(row.contents)
        if done.change:
            self.changes.append(done.change)
        if row.untimed:
            self.untimed.append(row.id)

    def as_json(self) -> Iterator[str]:
        """Each student's JSON, in the order of their ids."""
        for student in sorted(self.positions):
            self.ledger.seek(self.positions[student])
            line = Line.read(self.ledger)
            if line is None:
                raise GraderFault(f"{self.ledger.name} was damaged while the batch ran")
            yield line.result_json.decode()
