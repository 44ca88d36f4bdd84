"""What differs from the last batch: marks, with the reason, and submissions that an override was made for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from grader.batch.store.basis import override_stamp
from grader.batch.store.ledger import LedgerRow
from grader.model.marking import Marked
from grader.model.overrides import Override
from grader.model.results import SandboxKind, Status, SubmissionResult
from grader.report.spreadsheet import as_text, csv_text

_SHOWN_DIGITS = 12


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


def sandbox_of(row: LedgerRow) -> str:
    """The identity of the sandbox that marked it. A row that names none is from when all were native."""
    return row.basis.get("sandbox", SandboxKind.NATIVE.value)


def change_between(last: LedgerRow | None, row: LedgerRow) -> Change | None:
    if last is None or (last.status, last.mark) == (row.status, row.mark):
        return None
    before = last.basis | {"sandbox": sandbox_of(last)}
    causes = [name for name, value in row.basis.items() if before.get(name, value) != value]
    if "submission" in causes and not (last.digest and row.digest) and not (last.stamp and row.stamp):
        causes.remove("submission")  # The grader failed before it had read the submission.
    elif "submission" in causes and last.use != row.use:
        causes.remove("submission")  # The staff chose another of its files.
    return Change(row.id, row.name, last.mark or last.status, row.mark or row.status, tuple(causes))


def groups_left(last: LedgerRow | None, row: LedgerRow) -> tuple[str, ...]:
    """The groups whose comments no longer reach a student who has handed in nothing new."""
    if last is None or last.digest != row.digest:
        return ()
    return tuple(sorted(set(last.groups) - set(row.groups)))


def changes_csv(changes: Iterable[Change]) -> str:
    rows = ([as_text(each.id), as_text(each.name), each.before, each.after, each.why] for each in changes)
    return csv_text(["id", "name", "before", "after", "why"], rows)


def check_overrides(
    result: SubmissionResult, overrides: Sequence[Override], use: list[str], last: LedgerRow | None
) -> tuple[SubmissionResult, dict[str, str]]:
    """Ask for review of each override that was made for another submission. Also gives the row's `seen`."""
    # A new override was written while reading the last batch's reports, unless it came with a choice of file.
    looked_at = last.digest if last and last.digest and last.use == use else result.digest
    seen, warnings = {}, []
    for override in overrides:
        if isinstance(override, Marked) or (override.mark is None and not override.comment and not override.use):
            continue
        name = override_stamp(override)
        seen[name] = override.submission or (last and last.seen.get(name)) or looked_at
        if result.digest and not result.digest.startswith(seen[name]):
            warnings.append(
                f"The submission has changed since {_described(override)}. The override still applies. "
                f"If it should, add `submission: {result.digest[:_SHOWN_DIGITS]}` to it."
            )
    return (replace(result, review=(*result.review, *warnings)) if warnings else result), seen


def _described(override: Override) -> str:
    subject = f"task `{override.task}`" if override.task else "the total"
    if override.mark is not None:
        return f"the override of {subject} was written"
    return "its file was chosen" if override.use else f"the comment on {subject} was written"
