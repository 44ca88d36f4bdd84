"""The marks that differ from the last batch's, and why."""

from collections.abc import Iterable
from dataclasses import dataclass

from grader.batch.store.ledger import LedgerRow
from grader.model.results import Status
from grader.report.spreadsheet import as_text, csv_text


@dataclass(frozen=True, slots=True)
class Change:
    """A mark that differs from the last batch's. Where there is no mark, its status stands in."""

    id: str
    name: str
    before: str
    after: str
    causes: tuple[str, ...]

    def __str__(self) -> str:
        student = f"{self.id} ({self.name})" if self.name else self.id
        return f"{student}: {self.before} -> {self.after} ({self.why})"

    @property
    def why(self) -> str:
        if self.causes:
            return f"{', '.join(self.causes)} changed"
        if Status.GRADER_ERROR in (self.before, self.after):
            return "the grader failed in one of the runs"
        return "nothing changed: the submission may be near a limit, or behave differently each time"


def change_between(last: LedgerRow | None, row: LedgerRow) -> Change | None:
    if last is None or (last.status, last.mark) == (row.status, row.mark):
        return None
    causes = [name for name, value in row.basis.items() if last.basis.get(name, value) != value]
    if "submission" in causes and not (last.digest and row.digest) and not (last.stamp and row.stamp):
        causes.remove("submission")  # The grader failed before it had read the submission.
    elif "submission" in causes and last.use != row.use:
        causes.remove("submission")  # The staff chose another of its files.
    return Change(row.id, row.name, last.mark or last.status, row.mark or row.status, tuple(causes))


def changes_csv(changes: Iterable[Change]) -> str:
    rows = ([as_text(each.id), as_text(each.name), each.before, each.after, each.why] for each in changes)
    return csv_text(["id", "name", "before", "after", "why"], rows)
