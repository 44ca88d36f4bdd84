"""An assignment as pytest shows it: one part for each case, and one for each other way to lose marks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction

from grader.formats.rounding import round_mark
from grader.model.key import Key
from grader.model.results import AdjustmentKind, SubmissionResult, TaskResult, Verdict
from grader.model.spec import Rules
from grader.pipeline.scope import Selection
from grader.report.log_text import log_safe
from grader.report.terminal import case_text, task_remarks
from grader.report.view import StudentView
from grader.report.wording import total_text, unchecked_text
from grader.selfcheck.check import all_remarks, is_unsettled, worth
from grader.selfcheck.selection import case_ids_of


class PartKind(StrEnum):
    CASE = "case"
    RULES = "rules"
    STYLE = "style"
    SYNTAX = "syntax"


class Standing(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Part:
    kind: PartKind
    task: str = ""
    case: str = ""


@dataclass(frozen=True)
class PartResult:
    standing: Standing
    text: str = ""
    facts: dict[str, object] = field(default_factory=dict)
    """For JUnit's properties and pytest-json-report."""


def parts_of(key: Key) -> Iterator[Part]:
    for each in key.tasks:
        task = each.task
        if task.lint:
            yield Part(PartKind.STYLE, task.id)
            continue
        yield from (Part(PartKind.CASE, task.id, id) for id in case_ids_of(each))
        if task.rules != Rules():
            yield Part(PartKind.RULES, task.id)
    if key.spec.syntax_error_cost:
        yield Part(PartKind.SYNTAX)


def selection_for(key: Key, parts: Iterable[Part]) -> Selection | None:
    """The cases that must run for the parts to end as they do in a whole check, or None for all."""
    every = {(each.task.id, id) for each in key.tasks for id in case_ids_of(each)}
    # Which of several references a task is held to depends on all its cases.
    whole = {each.task.id for each in key.tasks if len(each.readings) > 1}
    needed = set()
    for part in parts:
        if part.kind is PartKind.CASE and part.task not in whole:
            needed.add((part.task, part.case))
        else:
            needed |= {pair for pair in every if part.task in ("", pair[0])}
    return None if needed == every else needed


def result_of(part: Part, view: StudentView) -> PartResult:
    judge = {PartKind.CASE: _case, PartKind.STYLE: _style}.get(part.kind, _cost)
    result = judge(part, view)
    unmarked = [task for task in view.tasks if task.mark is None and part.task in ("", task.id)]
    if unmarked and is_unsettled(view):
        remarks = (task_remarks(task, view.sources) for task in unmarked)
        text = (
            "\n".join(filter(None, (task_remarks(view, view.sources), *remarks)))
            or "This work can't be marked as it is."
        )
        return PartResult(Standing.FAILED, text, result.facts)
    return result


def summary_of(view: StudentView) -> str:
    return "\n".join(filter(None, (all_remarks(view), total_text(view), unchecked_text(view))))


def _case(part: Part, view: StudentView) -> PartResult:
    task = next(each for each in view.tasks if each.id == part.task)
    case = next(each for each in task.cases if each.id == part.case)
    share = float(worth(task, case))
    earned = {Verdict.PASSED: share, Verdict.NOT_RUN: None, Verdict.GRADER_ERROR: None}.get(case.verdict, 0)
    facts: dict[str, object] = {"task": task.id, "case": case.id, "hidden": case.hidden, "verdict": case.verdict.value}
    facts |= {"mark": earned, "max_mark": share}
    if case.verdict is Verdict.NOT_RUN:
        return PartResult(Standing.SKIPPED, log_safe(case.message) or "Not run.", facts)
    if case.verdict is Verdict.PASSED:
        return PartResult(Standing.PASSED, "", facts)
    return PartResult(Standing.FAILED, case_text(case, view.sources), facts)


def _cost(part: Part, view: StudentView) -> PartResult:
    """Fails if its task breaks a rule; or, with no task, if a syntax error costs marks."""
    kind = AdjustmentKind.RULE if part.task else AdjustmentKind.SYNTAX_ERROR
    own = (each for task in view.tasks if part.task in ("", task.id) for each in task.adjustments)
    costs = [each for each in (*view.adjustments, *own) if each.kind == kind]
    amount = _number(sum((each.amount for each in costs), Fraction(0)))
    return PartResult(
        Standing.FAILED if costs else Standing.PASSED,
        log_safe("\n".join(each.message for each in costs)),
        {"task": part.task, "adjustment": kind.value, "amount": amount},
    )


def _style(part: Part, view: StudentView) -> PartResult:
    task = next(each for each in view.tasks if each.id == part.task)
    facts: dict[str, object] = {"task": task.id, **marks_of(task)}
    if task.mark is not None and not task.adjustments:
        return PartResult(Standing.PASSED, "", facts)
    texts = (task_remarks(task, view.sources), *(case_text(case) for case in task.cases))
    return PartResult(Standing.FAILED, "\n".join(filter(None, texts)), facts)


def marks_of(owner: SubmissionResult | TaskResult) -> dict[str, float | None]:
    return {
        "mark": None if owner.mark is None else _number(owner.mark, owner.max_mark),
        "max_mark": _number(owner.max_mark),
        "unchecked_mark": _number(owner.unchecked_mark),
    }


def _number(mark: Fraction, out_of: Fraction | None = None) -> float:
    return float(round_mark(mark, out_of))
