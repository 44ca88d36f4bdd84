"""Overrides that were made for a submission which has since changed."""

from collections.abc import Sequence
from dataclasses import replace

from grader.batch.store.basis import override_stamp
from grader.batch.store.ledger import LedgerRow
from grader.model.overrides import Override
from grader.model.results import SubmissionResult

_SHOWN_DIGITS = 12


def check_overrides(
    result: SubmissionResult, overrides: Sequence[Override], use: list[str], last: LedgerRow | None
) -> tuple[SubmissionResult, dict[str, str]]:
    """Ask for review of each override that was made for another submission. Also gives the row's `seen`."""
    # A new override was written while reading the last batch's reports, unless it came with a choice of file.
    looked_at = last.digest if last and last.digest and last.use == use else result.digest
    seen, warnings = {}, []
    for override in overrides:
        if override.mark is None and not override.comment and not override.use:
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
