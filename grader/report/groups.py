"""When two students have made the same mistake, and the evidence of it that the class page shows."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.formats.outline import outline
from grader.formats.text import clip
from grader.formats.tokens import code_tokens
from grader.model.files import Location, Source
from grader.model.results import (
    NEVER_STARTED,
    Adjustment,
    AdjustmentKind,
    CaseResult,
    Repair,
    Shown,
    TaskResult,
    Verdict,
)
from grader.report.causes import Cause, cause_of_case, cause_of_rule, other_task
from grader.report.wording import (
    clip_message,
    compared,
    explanation,
    failed,
    failed_findings,
    marked_runs,
)

_SIDE_CHARACTERS = 160
_SAMPLE_LINES = 20
_SAMPLE_CHARACTERS = 1000
_EDIT_LINES = 4
_COMMENT_CHARACTERS = 4000


@dataclass(frozen=True, slots=True)
class Fault:
    """One student's wrong behaviour on one task, cut down so that a large class fits in memory.

    Ledgers store it, so a new field needs a default and none may be renamed.
    """

    group: str
    verdict: Verdict | None
    """None for a broken rule."""
    message: str
    sample: str
    sample_line: int
    """The line of `sample` that is at fault, or 0."""
    causes: Cause = ()
    """Empty if it is not known."""
    hidden: bool = False
    test: str = ""
    input: str = ""
    sides: tuple[tuple[str, Shown], ...] = ()
    """What was expected and what came, each with its label."""
    error: str = ""
    """In Python's words."""
    edit: str = ""
    """The subject of the one edit that makes every public case pass."""
    diff: tuple[str, ...] = ()
    """That edit's lines, each starting with - or +."""
    other_task: str = ""
    """The id of the task whose function may be to blame."""
    comments: tuple[str, ...] = ()
    """The staff's, on this task."""


def group_id(task: TaskResult) -> str | None:
    """A short id that is equal for students who got this task wrong in the same way; None if nothing is wrong.

    The same way is the same broken rule, or else the same cause on the first case that fails. With no known cause, it
    is the same behaviour on that case. Asking for more would scatter those who share one mistake by whatever second one
    they made. The id depends on no classmate, on no person's marks and not on `--brief`, so it holds across regrades.
    """
    if rule := broken_rule(task):
        return hashed_id(task.id, "cause", *cause_of_rule(rule))
    if not (case := first_wrong(task)):
        return None
    if cause := cause_of_case(case, task):
        return hashed_id(task.id, "cause", *cause)
    same_case = () if case.verdict in NEVER_STARTED else (case.id, case.behaviour)
    return hashed_id(task.id, "behaviour", case.verdict.value, *same_case, case.error_text)


def hashed_id(*signature: str) -> str:
    return "g-" + hashlib.sha256(ascii(signature).encode()).hexdigest()[:8]


def fault_of(task: TaskResult, sources: Sequence[Source]) -> Fault | None:
    fault = _fault(task, sources)
    comments = dict.fromkeys((*task.comments, *(each.text for each in task.line_comments)))
    if not (fault and comments):
        return fault
    return replace(fault, comments=tuple(clip(each, _COMMENT_CHARACTERS) for each in comments))


def _fault(task: TaskResult, sources: Sequence[Source]) -> Fault | None:
    group, rule, case = group_id(task), broken_rule(task), first_wrong(task)
    source = next((source for source in sources if source.name == task.file), Source("", ""))
    if group and rule:
        sample = _sample(source, task.cases[0].test if task.cases else "", [rule.location])
        return Fault(group, None, clip_message(rule.message, 400), *sample, cause_of_rule(rule))
    if not (group and case):
        return None
    repair, cause, error = task.repair, cause_of_case(case, task), clip(case.error_text, 200)
    locations = [repair.location if repair else None, case.location, *(note.location for note in case.diagnoses)]
    sample = _sample(source, case.test, locations)
    if case.verdict in NEVER_STARTED:
        return Fault(group, case.verdict, clip_message(case.message, 400), *sample, cause, error=error)
    sides = [side for each in failed_findings(case)[:1] for side in compared(each)]
    return Fault(
        group,
        case.verdict,
        clip_message(explanation(case), 400),
        *sample,
        cause,
        case.hidden,
        clip(case.test, 300),
        clip("\n".join(case.input), 100),
        tuple((label, _near_difference(shown)) for label, shown in sides),
        error,
        repair.subject if repair else "",
        _diff(repair) if repair else (),
        other_task(case),
    )


def broken_rule(task: TaskResult) -> Adjustment | None:
    return next((each for each in task.adjustments if each.kind in (AdjustmentKind.RULE, AdjustmentKind.STYLE)), None)


def first_wrong(task: TaskResult) -> CaseResult | None:
    """The first case that the student failed, as it is with or without `--brief`."""
    case = next((case for case in task.cases if failed(case) and case.verdict is not Verdict.GRADER_ERROR), None)
    return case and (case.unshrunk or case)


def _diff(repair: Repair) -> tuple[str, ...]:
    return tuple(
        f"{sign} {clip(line, 120)}"
        for sign, lines in (("-", repair.removed), ("+", repair.added))
        for line in (*lines[:_EDIT_LINES], *["…"][: len(lines) > _EDIT_LINES])
    )


def _near_difference(shown: Shown) -> Shown:
    if shown.grids:
        return shown
    runs = marked_runs(shown)
    start = max(runs[0][0] - _SIDE_CHARACTERS // 2, 0) if runs and len(shown.text) > _SIDE_CHARACTERS else 0
    text = clip("…" + shown.text[start + 1 :] if start else shown.text, _SIDE_CHARACTERS)
    marked = ((first - start, min(end - start, len(text))) for first, end in runs)
    return Shown(text, tuple(each for each in marked if each[0] <= len(text)))


def _sample(source: Source, test: str, locations: Sequence[Location | None]) -> tuple[str, int]:
    """The definition that the test calls, or else the lines around the fault; and the fault's line within them."""
    text = source.text
    line = next((each.line for each in locations if each and each.file == source.name), 0)
    names = {token.text for token in code_tokens(test[:300])}
    first, lines = 1, text.rstrip().split("\n")
    # The last definition of a name is the one that runs.
    called = {statement.defines: statement for statement in outline(text) if statement.defines & names}
    if definition := next(iter(called.values()), None):
        first, lines = definition.first, lines[definition.first - 1 : definition.last]
    if line and not first <= line < first + len(lines):
        first, lines = 1, text.rstrip().split("\n")
    skipped = max(line - first - _SAMPLE_LINES + 4, 0) if line else 0
    kept = lines[skipped : skipped + _SAMPLE_LINES] + (["…"] if len(lines) > skipped + _SAMPLE_LINES else [])
    return clip("\n".join(clip(each, 120) for each in kept), _SAMPLE_CHARACTERS), line and line - first - skipped + 1
