"""The ids that groups had before they went by cause. Overrides files hold them, so they must never change.

Such an id is a hash of a rule's message without its line, or of the first failing case with its diagnosis. The messages
are rebuilt here as they were then worded. `tests/batch/test_groups.py` holds them to that release's ids.
"""

import re

from grader.judge.rules.vocabulary import rule_text
from grader.model.results import NEVER_STARTED, Adjustment, AdjustmentKind, TaskResult
from grader.model.spec import Task
from grader.report.groups import broken_rule, first_wrong, hashed_id

# It was cut from the whole message, and so also from what that quotes of the instructor's code.
_LIKE_A_PLACE = re.compile(r"(cell \d+, )?line \d+( of \S+)?", re.IGNORECASE)


def former_group_id(result: TaskResult, task: Task) -> str | None:
    if rule := broken_rule(result):
        return hashed_id(result.id, rule.code or _former_message(rule, result, task))
    if case := first_wrong(result):
        same_case = () if case.verdict in NEVER_STARTED else (case.id, case.behaviour)
        return hashed_id(result.id, case.verdict.value, *same_case, *case.former_kinds)
    return None


def _former_message(rule: Adjustment, result: TaskResult, task: Task) -> str:
    if rule.kind == AdjustmentKind.STYLE and result.file:
        return f"There is no code of your own in {result.file} yet, so it earns no marks for style."
    match rule.cause:
        case ("forbid", name):
            subject = f"`{task.function}` itself must be written" if _own_body(task) else "This task must be solved"
            use = " uses it" if rule.location else "your function is only another name for it"
            return f"{subject} without {rule_text(name)}, but {use}."
        case ("require", *names) | ("hidden", _, *names):
            return _lacking(task, names)
        case ("redefined", own, *names):
            start = f"{_lacking(task, names)} The `{own}` that you wrote doesn't count"
            return f"{start}: the task means the one that Python has."
        case (fault, first, extent):
            part = _LIKE_A_PLACE.sub("", f"`{first}`" if extent == "line" else f"The part that starts `{first}`")
            problem = "is out of order" if fault == "moved" else "is missing or changed"
            advice = "It belongs after ." if rule.location else "Copy it back from the task."
            return f"The given code must stay as it is. {part} {problem}. {advice}"
    return f"There is no file {task.file} in what you handed in."


def _lacking(task: Task, names: list[str]) -> str:
    where = f"`{task.function}` or the functions that it calls" if task.function else "your file"
    if _own_body(task):
        where = f"`{task.function}` itself, which is the only place that counts"
    return f"This task asks you to use {' or '.join(map(rule_text, names))}. There is none in {where}."


def _own_body(task: Task) -> bool:
    return task.rules.scope == "function"
