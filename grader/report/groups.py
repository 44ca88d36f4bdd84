"""When two students have made the same mistake, and the evidence of it that the class page shows."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from grader.model.files import Source
from grader.model.results import CaseResult, Shown, TaskResult, Verdict
from grader.model.text import clip
from grader.report.wording import NEVER_STARTED, compared, failed

_SIDE_CHARACTERS = 160
_SAMPLE_LINES = 20
_SAMPLE_CHARACTERS = 1000
_DEFINITION = re.compile(r"^(?:async +def|def|class) +(\w+)", re.MULTILINE)
_NEXT_STATEMENT = re.compile(r"\n[^\s#)]")


@dataclass(frozen=True, slots=True)
class Fault:
    """One student's wrong behaviour on one task, cut down so that a large class fits in memory."""

    group: str
    verdict: Verdict | None
    """None where every case passed but a rule was broken."""
    message: str
    case: str = ""
    hidden: bool = False
    test: str = ""
    input: str = ""
    sides: tuple[tuple[str, Shown], ...] = ()
    """What was expected and what came, each with its label."""
    sample: str = ""
    sample_line: int = 0
    """The line of `sample` that is at fault, or 0."""


def group_id(task: TaskResult) -> str | None:
    """A short id that is equal for students who got this task wrong in the same way; None if nothing is wrong.

    It does not depend on the rest of the class, nor on a person's marks and comments, so it holds across regrades.
    """
    signature = _signature(task, _wrong_cases(task))
    if not signature:
        return None
    return "g-" + hashlib.sha256(ascii((task.id, *signature)).encode()).hexdigest()[:8]


def fault_of(task: TaskResult, sources: Sequence[Source]) -> Fault | None:
    group = group_id(task)
    if group is None:
        return None
    source = next((source for source in sources if source.name == task.file), Source("", ""))
    wrong = _wrong_cases(task)
    if not wrong:
        rule = next(each for each in task.adjustments if each.kind == "rule")
        line = rule.location.line if rule.location and rule.location.file == source.name else 0
        sample, sample_line = _sample(source, task.cases[0].test if task.cases else "", line)
        return Fault(group, None, clip(rule.message, 400), sample=sample, sample_line=sample_line)
    case = min(wrong, key=lambda case: len(case.test) + sum(map(len, case.input)))
    locations = (case.location, *(note.location for note in case.diagnoses))
    line = next((each.line for each in locations if each and each.file == source.name), 0)
    sides = [side for each in case.findings[:1] if each.verdict is not Verdict.PASSED for side in compared(each)]
    return Fault(
        group,
        case.verdict,
        clip(case.message, 400),
        case.id,
        case.hidden,
        clip(case.test, 300),
        clip("\n".join(case.input), 100),
        tuple((label, _near_difference(shown)) for label, shown in sides),
        *_sample(source, case.test, line),
    )


def _wrong_cases(task: TaskResult) -> list[CaseResult]:
    return [case for case in task.cases if failed(case) and case.verdict is not Verdict.GRADER_ERROR]


def _signature(task: TaskResult, wrong: Sequence[CaseResult]) -> tuple[str, ...]:
    if not wrong:
        return tuple(re.sub(r"\d+", "", each.message) for each in task.adjustments if each.kind == "rule")
    if wrong[0].verdict in NEVER_STARTED:
        return (wrong[0].verdict.value,)
    return tuple(f"{case.id} {case.verdict.value} {case.behaviour}" for case in wrong)


def _near_difference(shown: Shown) -> Shown:
    if len(shown.text) <= _SIDE_CHARACTERS:
        return Shown(shown.text, shown.marked[:5])
    start = max(shown.marked[0][0] - _SIDE_CHARACTERS // 2, 0) if shown.marked else 0
    text = clip("…" + shown.text[start + 1 :] if start else shown.text, _SIDE_CHARACTERS)
    marked = ((first - start, min(end - start, len(text))) for first, end in shown.marked[:5])
    return Shown(text, tuple(each for each in marked if each[0] <= len(text)))


def _sample(source: Source, test: str, line: int) -> tuple[str, int]:
    """The definition that the test calls, or else the lines around the fault; and the fault's line within them."""
    text = source.text
    names = set(re.findall(r"\w+", test[:300]))
    start, end = 0, len(text)
    for found in _DEFINITION.finditer(text):
        if found[1] in names:
            following = _NEXT_STATEMENT.search(text, found.end())
            start, end = found.start(), following.start() if following else len(text)
    first = text.count("\n", 0, start) + 1
    lines = text[start:end].rstrip().split("\n")
    if line and not first <= line < first + len(lines):
        first, lines = 1, text.rstrip().split("\n")
    skipped = max(line - first - _SAMPLE_LINES + 4, 0) if line else 0
    kept = lines[skipped : skipped + _SAMPLE_LINES] + (["…"] if len(lines) > skipped + _SAMPLE_LINES else [])
    return clip("\n".join(clip(each, 120) for each in kept), _SAMPLE_CHARACTERS), line and line - first - skipped + 1
