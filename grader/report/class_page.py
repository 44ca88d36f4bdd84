"""The class page, for the staff: what needs a person, how the class did, and what to teach again."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from grader.formats.text import clip, printable
from grader.model.key import Key
from grader.model.results import AdjustmentKind, Run, Status
from grader.model.spec import Case, CaseKind, Task
from grader.report.analytics import marks_of, task_rates
from grader.report.class_groups import Group, groups_of
from grader.report.highlight import highlight
from grader.report.markup import template
from grader.report.names import page_name
from grader.report.summary import Summary
from grader.report.wording import mark_text

MOST_GROUPS = 60
MOST_LISTED = 200
"""In each list of what needs a person."""
ROWS_AT_ONCE = 100
"""The table's script holds everybody as data and draws this many rows, so that a large class opens quickly."""
_NEEDS_A_LOOK = "needs a look"
MEANINGS: dict[str, str] = {
    Status.NEEDS_REVIEW: "There is no mark until a person marks a task or settles something. It is not a zero.",
    Status.GRADER_ERROR: "The grader itself failed, so there is no mark. It is not the student's fault.",
    _NEEDS_A_LOOK: "It has a mark, but something should be checked. The student's staff page says what.",
    AdjustmentKind.RULE: "The code breaks one of the spec's rules.",
    AdjustmentKind.STYLE: "The automatic check of style found something.",
    AdjustmentKind.CONSTANT: "The code does the same whatever the input, so its passes by chance earn nothing.",
    AdjustmentKind.SYNTAX_ERROR: "The spec takes marks off for a syntax error, and a file has one.",
    AdjustmentKind.PENALTY: "The spec's penalty for repeated attempts applies.",
    AdjustmentKind.LATE: "It was handed in after the deadline.",
    AdjustmentKind.OVERRIDE: "A person replaced the mark of a task, or the total.",
    AdjustmentKind.MANUAL: "A person has marked a task that is marked by hand.",
}
"""Of the words in the table's column of remarks."""


@dataclass(frozen=True)
class Notice:
    """Something about the whole run, such as who handed in nothing."""

    heading: str
    lines: Sequence[str]
    urgent: bool = True
    """It needs a person, and is not only for information."""


def class_page(
    run: Run,
    summaries: Sequence[Summary],
    key: Key,
    notices: Sequence[Notice] = (),
    first: Sequence[Notice] = (),
    in_course: bool = False,
) -> str:
    """`first` stand above all else. `in_course` says that there is a course page to link to."""
    groups = groups_of(key, summaries)
    rates = task_rates(key, summaries)
    waiting = [summary for summary in summaries if summary.needs_a_person]
    tasks = [task_key.task for task_key in key.tasks]
    numbers = {group.id: number for number, group in enumerate(groups[:MOST_GROUPS], 1)}
    rows = [_row(summary, tasks, numbers) for summary in summaries]
    return template("class.html").render(
        run=run,
        first=first,
        in_course=in_course,
        remarks=_remarks_explained(summaries),
        marks=marks_of(summaries),
        waiting=_by_reason(waiting),
        waiting_count=len(waiting),
        notices=[notice for notice in notices if notice.lines],
        rates=rates,
        suspects=[(rate.task, case) for rate in rates for case in rate.cases if case.suspect],
        groups=groups[:MOST_GROUPS],
        other_groups=groups[MOST_GROUPS:],
        tasks=tasks,
        rows=rows[:ROWS_AT_ONCE],
        data=_script_data(rows),
        most_listed=MOST_LISTED,
        rows_at_once=ROWS_AT_ONCE,
        case_source=_case_source,
        sample=_sample,
    )


def stand_in_page(fault: str, notices: Sequence[Notice], in_course: bool = False) -> str:
    """A page in place of a class page that failed, so that the last batch's doesn't pass for this one's."""
    return template("stand_in.html").render(
        fault=fault, in_course=in_course, notices=[notice for notice in notices if notice.lines]
    )


def _by_reason(waiting: Sequence[Summary]) -> list[tuple[str, list[Summary]]]:
    """The rarest reason first, so that a manual task that awaits everybody doesn't bury one broken zip."""
    students: dict[str, list[Summary]] = {}
    for summary in waiting:
        for reason in summary.review or ("It has no mark yet.",):
            students.setdefault(reason, []).append(summary)
    return sorted(students.items(), key=lambda each: len(each[1]))


def _row(summary: Summary, tasks: Sequence[Task], numbers: dict[str, int]) -> list[object]:
    """[id, name, page if it is not the id, remarks, the numbers of its groups, [mark, each task's mark…]]"""
    marks = {task.id: mark_text(task.mark, task.max_mark) for task in summary.tasks}
    page = page_name(summary.id)
    return [
        printable(summary.id),
        "" if summary.name == summary.id else printable(summary.name),
        "" if page == summary.id else page,
        printable(", ".join(_remarks(summary)).replace("_", " ")),
        [numbers[task.fault.group] for task in summary.tasks if task.fault and task.fault.group in numbers],
        [mark_text(summary.mark, summary.max_mark), *(marks.get(task.id, "") for task in tasks)],
    ]


def _remarks(summary: Summary) -> Sequence[str]:
    status = _NEEDS_A_LOOK if summary.status is Status.GRADED else summary.status.value
    return [status, *summary.adjusted] if summary.needs_a_person else summary.adjusted


def _remarks_explained(summaries: Sequence[Summary]) -> list[tuple[str, str]]:
    """The remarks that this class has, each with its meaning."""
    used = {remark for summary in summaries for remark in _remarks(summary)}
    return [(remark.replace("_", " "), meaning) for remark, meaning in MEANINGS.items() if remark in used]


def _script_data(data: object) -> Markup:
    # Without `<`, nothing in it can end the script element.
    return Markup(json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"))


def _case_source(case: Case) -> str:
    if case.kind is CaseKind.GENERATE:
        return clip(f"generated inputs{': ' if case.source else ''}{case.source}", 120)
    lines = [line for line in case.source.splitlines() if line.strip()]
    typed = [f"input: {', '.join(case.input)}"] if case.input else []
    return clip("; ".join([*lines, *case.argv, *typed]) or "the whole program", 120)


def _sample(group: Group) -> list[tuple[Markup, bool]]:
    """Each line, and whether it is the one at fault."""
    lines = highlight(group.fault.sample) if group.fault.sample else []
    return [(Markup(line), number == group.fault.sample_line) for number, line in enumerate(lines, 1)]
