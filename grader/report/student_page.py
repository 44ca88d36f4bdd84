"""One student's page, and the staff's view of the same."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Any

from markupsafe import Markup

from grader.formats.identity_cache import by_identity
from grader.model.files import Source
from grader.model.results import NEVER_STARTED, AdjustmentKind, CaseResult, Run, SubmissionResult, TaskResult, Verdict
from grader.report import listing, wording
from grader.report.attempts import attempt_rows
from grader.report.groups import group_id
from grader.report.markup import bar, macros, percent, prose, template
from grader.report.repairs import diff_lines
from grader.report.summary import review_reasons
from grader.report.trace_html import trace_html
from grader.report.view import StudentView, require_view

_NOT_THEIR_OWN: dict[str, Any] = {
    **dict.fromkeys(("message", "missing_name", "printed"), ""),
    **dict.fromkeys(("diagnoses", "traceback"), ()),
    **dict.fromkeys(("location", "trace", "unshrunk")),
}
_BY_A_PERSON = (AdjustmentKind.OVERRIDE, AdjustmentKind.MANUAL)
_SIGNS = {
    "pass": Markup('<span class="sign pass" role="img" aria-label="Passed">✓</span>'),
    "fail": Markup('<span class="sign fail" role="img" aria-label="Not all right">✗</span>'),
    "staff": Markup('<span class="sign by-staff" role="img" aria-label="Marked by the staff">✎</span>'),
    "other": Markup('<span class="sign" role="img" aria-label="Not marked">–</span>'),
}


@dataclass(frozen=True)
class _Section:
    """A task, with its cases rendered."""

    task: TaskResult
    sign: Markup
    mark: str
    bar: Markup
    failures: Markup
    passes: Markup
    failed: int
    passed: int
    not_run: int
    stopped: Markup
    """The fault that kept every case from starting, if there is one."""
    group: str | None
    sources: tuple[Source, ...]
    all_well: bool
    """No case of any task failed, so there is nothing that open tables of passes would push down the page."""

    @cached_property
    def card(self) -> Markup:
        return Markup(macros("task.html").card(self, partial(listing.link, sources=self.sources)))


@dataclass(frozen=True)
class _Work:
    """One attempt in full."""

    sections: list[_Section]
    anchors: list[str]
    """By which one task links to another."""
    remarks: str
    listings: list[listing.CodeListing]
    unlisted: int


def student_page(run: Run, view: StudentView) -> str:
    require_view(view)
    return _page(run, view, staff=False)


def staff_page(run: Run, result: SubmissionResult) -> str:
    """The student's page with hidden cases in full, and with what a person should look at."""
    return _page(run, result, staff=True)


def _page(run: Run, result: SubmissionResult, *, staff: bool) -> str:
    work = _work(result, staff=staff, counts=True)
    latest = result.attempts[-1].result if result.attempts else None
    tasks = (*result.tasks, *(latest.tasks if latest else ()))
    return template("student.html").render(
        run=run,
        result=result,
        staff=staff,
        review=review_reasons(result) if staff else (),
        work=work,
        has_steps=any(case.trace for task in tasks for case in task.cases),
        passed=sum(section.passed for section in work.sections),
        failed=sum(section.failed for section in work.sections),
        unchecked=wording.unchecked_text(result),
        attempts=attempt_rows(result),
        latest=_work(latest, staff=staff, counts=False) if latest else None,
    )


def _work(result: SubmissionResult, *, staff: bool, counts: bool) -> _Work:
    sources = listing.listed_sources(result, counts=counts)
    # All who pass a task alike share its section, which points at nothing in their source.
    all_well = not any(wording.failed(case) for task in result.tasks for case in task.cases)
    sections = [
        _section(task, sources, staff, all_well) if _may_point(task) else _shared_section(task, (), staff, all_well)
        for task in result.tasks
        if counts or not task.manual
    ]
    has_remarks = result.comments or result.adjustments or result.notes
    return _Work(
        sections=sections if counts else [replace(section, group=None) for section in sections],
        anchors=[listing.task_anchor(section.task.id, sources) if sources else "" for section in sections],
        remarks=macros("task.html").remarks(result, partial(listing.link, sources=sources)) if has_remarks else "",
        listings=listing.listings(result, sources),
        unlisted=len(result.sources) - len(sources),
    )


def _may_point(task: TaskResult) -> bool:
    said = task.adjustments or task.notes or task.rubric or task.line_comments
    return bool(said) or any(map(wording.failed, task.cases))


def _section(task: TaskResult, sources: tuple[Source, ...], staff: bool, all_well: bool) -> _Section:
    failures = wording.failures(task.cases)
    if not (staff or task.lacks_package):
        failures = list(map(wording.for_a_student, failures))
    passes = [_passed_row(case) for case in task.cases if case.verdict is Verdict.PASSED]
    stopped = bool(failures) and not passes and _one_fault(failures)
    for_staff = _for_staff(task, sources) if staff else {}
    return _Section(
        task=task,
        sign=_sign(task),
        mark=f"{wording.mark_text(task.mark, task.max_mark) or '–'} / {wording.mark_text(task.max_mark)}",
        bar=_bar(task),
        failures=Markup("" if stopped else _failed_rows(failures, sources, for_staff)),
        passes=Markup("".join(passes)),
        failed=len(failures),
        passed=len(passes),
        not_run=len(task.cases) - len(failures) - len(passes),
        stopped=Markup(_explanation(failures[0], sources) + for_staff.get(failures[0].id, "") if stopped else ""),
        group=group_id(task) if staff else None,
        sources=sources,
        all_well=all_well,
    )


_shared_section = by_identity(128)(lru_cache(maxsize=128)(_section))
"""The staff's page has the very same task as a classmate's, and a student's view only an equal one."""


def _sign(task: TaskResult) -> Markup:
    """A person's mark has the last word, so it gets no cross, whatever the cases say."""
    if task.mark is not None and any(each.kind in _BY_A_PERSON for each in task.adjustments):
        return _SIGNS["pass" if task.mark >= task.max_mark else "staff"]
    return _SIGNS[wording.standing(task)]


def _bar(task: TaskResult) -> Markup:
    mark = task.mark or 0
    unchecked = percent(mark + task.unchecked_mark, task.max_mark) if task.unchecked_mark else 0
    return bar(percent(mark, task.max_mark), unchecked)


def _one_fault(failures: Sequence[CaseResult]) -> bool:
    first = failures[0]
    return first.verdict in NEVER_STARTED and all(
        case.verdict is first.verdict and (case.hidden or case.message == first.message) for case in failures
    )


def _for_staff(task: TaskResult, sources: tuple[Source, ...]) -> dict[str, str]:
    """By a case's id, what only the staff see under it: the spec's key for its limit, and the edit that mends it."""
    rows, failures = macros("cases.html"), wording.failures(task.cases)
    extras = {case.id: str(rows.limit(case.limit)) for case in failures if case.limit}
    if task.repair and failures:
        edit = rows.repair(task.repair, listing.link(task.repair.location, sources), *diff_lines(task.repair))
        extras[failures[0].id] = extras.get(failures[0].id, "") + str(edit)
    return extras


def _failed_rows(failures: Sequence[CaseResult], sources: tuple[Source, ...], for_staff: Mapping[str, str]) -> str:
    """One mistake often fails many cases. Explaining it once is easier to read."""
    rows = []
    first_with: dict[str, CaseResult] = {}
    hint = ""
    for case in failures:
        why = _explanation(case, sources)
        first = first_with.setdefault(why, case)
        if first is not case and (case.diagnoses or case.traceback):
            why = str(macros("cases.html").same_as(first.id, first.hidden))
        if case.hint != hint:
            why += _hint(case.hint)
        hint = case.hint
        why += for_staff.get(case.id, "")
        why += trace_html(case.trace, sources) if case.trace else ""
        below = f'<tr class="why"><td colspan="3">{why}</tr>' if why else ""
        rows.append(f'<tbody class="bad">{_row(_as_classmates_have_it(case))}{below}</tbody>\n')
    return "".join(rows)


def _as_classmates_have_it(case: CaseResult) -> CaseResult:
    """A failed case without what is about the student's own code, so that all who failed it alike share its row."""
    return replace(case, findings=wording.failed_findings(case), **_NOT_THEIR_OWN)


@lru_cache(maxsize=1024)
def _row(case: CaseResult) -> str:
    """A case's row of the table. A class has few different ones, and remembering them saves a third of rendering."""
    rows = macros("cases.html")
    return str(rows.passed(case) if case.verdict is Verdict.PASSED else rows.failed(case, case.findings))


_passed_row = by_identity(1024)(_row)
"""Most passes are the very same object as a classmate's, which is far quicker to find than an equal one."""


def _explanation(case: CaseResult, sources: tuple[Source, ...]) -> str:
    links = [listing.link(location, sources) for location in case.blamed]
    links += [_task_link(note.task, sources) for note in wording.other_task_notes([case])]
    message = wording.explanation(case)
    if not (links or case.traceback or case.printed):
        return str(prose(message))
    frames = [
        (frame, listing.link(frame.location, sources), wording.code_at(frame.location, sources).lstrip())
        for frame in case.traceback
    ]
    return str(macros("cases.html").explanation(message, links, frames, case.printed, bool(case.input)))


def _task_link(task: str, sources: tuple[Source, ...]) -> Markup:
    return Markup('<a href="#{}">that task</a>').format(listing.task_anchor(task, sources))


def _hint(hint: str) -> str:
    return str(macros("cases.html").hint(hint)) if hint else ""
