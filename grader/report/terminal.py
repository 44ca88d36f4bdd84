"""A student's results as text: for `grader check`, and without colour for pytest, CI and Gradescope.

Start-up time counts here, so nothing that this imports may import Jinja2 or Pygments.
"""

import sys
from collections.abc import Iterator, Sequence
from typing import TextIO

import click

from grader.formats.text import clip, plural
from grader.model.files import Location, Source
from grader.model.results import (
    NEVER_STARTED,
    CaseResult,
    Finding,
    NoteKind,
    Run,
    Shown,
    SubmissionResult,
    TaskResult,
    Verdict,
)
from grader.report import wording
from grader.report.console import Console, columns
from grader.report.view import StudentView, require_view

_MOST_IN_BRIEF = 5
"""For each task."""
_LONGEST_IN_BRIEF = 24
"""Characters of a value."""
_NAME_THE_FILE = (NoteKind.NOTEBOOK, NoteKind.SHADOWED_MODULE)


def print_check(
    run: Run, view: StudentView, *, verbose: bool = False, command: str = "grader check", stream: TextIO | None = None
) -> None:
    """Every task, the first failure in full (or with `verbose` all of them), and the mark.

    `command` is what the student typed, for saying how to see more.
    """
    stream = stream or sys.stdout
    console = Console.of(stream)
    text = check_text(run, view, console, verbose, f"To see every failure in full, add --all to `{command}`.")
    click.echo(text, file=stream, color=console.colour)


def check_text(run: Run, view: StudentView, console: Console, verbose: bool, see_all: str) -> str:
    """What `print_check` prints. `see_all` is the sentence that says how to see every failure."""
    require_view(view)
    return "\n".join(_Printer(console, view.sources).check(run, view, verbose, see_all))


def case_text(case: CaseResult, sources: Sequence[Source] = ()) -> str:
    """One case in full. For a student, take it from a view."""
    return "\n".join(_Printer(Console(), sources).case(case, ""))


def task_remarks(task: TaskResult | SubmissionResult, sources: Sequence[Source] = ()) -> str:
    """The adjustments, notes and comments of a task or a whole submission; empty if it has none."""
    return "\n".join(_Printer(Console(), sources).remarks(task, ""))


class _Printer:
    def __init__(self, console: Console, sources: Sequence[Source]) -> None:
        self.console = console
        self.sources = sources

    def check(self, run: Run, view: StudentView, verbose: bool, see_all: str) -> Iterator[str]:
        yield from self._say(run.title or run.name, bold=True)
        yield from self._say(f"Revision {run.revision}") if run.revision else ()
        yield from self.remarks(view, "")
        yield ""
        failures = _distinct([(task, case) for task in view.tasks for case in wording.failures(task.cases)])
        in_full = failures if verbose else failures[:1]
        for task in filter(_was_chosen, view.tasks):
            yield from self._task(task, [case for owner, case in failures[len(in_full) :] if owner is task])
        for task, case in in_full:
            yield ""
            which = "" if case.verdict in NEVER_STARTED else f", case {wording.quoted_id(case.id)}"
            # A syntax error may be in any task's function.
            in_file = case.verdict is Verdict.SYNTAX_ERROR and task.file
            heading = f"Syntax error in {task.file}" if in_file else f"{task.title or task.id}{which}"
            lead = "First failure: " if len(in_full) < len(failures) else ""
            yield from self._say(f"{lead}{heading}", colour="red", bold=True)
            yield from self.case(case, "  ", all_steps=verbose)
        yield ""
        if len(in_full) < len(failures):
            yield from self._say(see_all)
        yield from self._total(view)

    def case(self, case: CaseResult, indent: str, *, all_steps: bool = False) -> Iterator[str]:
        if case.verdict not in NEVER_STARTED:
            title = Shown(case.test.rstrip() or wording.case_name(case))
            yield from (self.console.paint(line, bold=True) for line in self.console.value(title, indent, indent))
            findings = wording.failed_findings(case)
            yield from self._sides(case, findings, indent + "  ")
            if legend := wording.blanks_legend(findings, self.console.signs):
                yield from self._say(f"({legend})", indent + "  ")
        yield from self._say(wording.explanation(case) or f"{wording.case_label(case)}.", indent)
        yield from self._traceback(case, indent)
        if case.hint:
            yield from self._say(f"Hint: {case.hint}", indent, colour="cyan")
        if case.trace:
            from grader.report.trace_text import trace_lines  # Right work has no need of it.

            yield from trace_lines(case.trace, self.sources, self.console, indent, case.blamed, whole=all_steps)

    def remarks(self, owner: TaskResult | SubmissionResult, indent: str) -> Iterator[str]:
        for adjustment in owner.adjustments:
            message = self._placed(adjustment.message, None if adjustment.code else adjustment.location)
            colour = "red" if wording.is_loss(adjustment) else None
            yield from self._say(f"{wording.amount_text(adjustment)}: {message}", indent, colour=colour)
        for note in owner.notes:
            location = None if note.kind in _NAME_THE_FILE else note.location
            yield from self._say(self._placed(note.message, location), f"{indent}Note: ", colour="yellow")
        for comment in owner.comments:
            yield from self._say(comment, f"{indent}Comment: ")

    def _task(self, task: TaskResult, brief: Sequence[CaseResult]) -> Iterator[str]:
        failures = wording.failures(task.cases)
        passed = sum(case.verdict is Verdict.PASSED for case in task.cases)
        sign = wording.standing(task)
        colour = {"pass": "green", "fail": "red"}.get(sign)
        line = f"{task.title or task.id}: {_task_line(task, passed, len(failures))}"
        yield from self._say(line, f"{self.console.signs[sign]} ", colour=colour)
        yield from self.remarks(task, "    ")
        for case in brief[:_MOST_IN_BRIEF]:
            yield from self.console.prose(_in_brief(case), "    - ")
        if len(brief) > _MOST_IN_BRIEF:
            yield from self._say(f"and {len(brief) - _MOST_IN_BRIEF:,} more", "    ")
        for pointer in wording.other_task_notes(brief)[:1]:
            yield from self._say(pointer.message, "    ")

    def _sides(self, case: CaseResult, findings: Sequence[Finding], indent: str) -> Iterator[str]:
        on_screen = any(finding.got and finding.got.typed for finding in findings)
        sides = [("input", Shown("\n".join(case.input)))] if case.input and not on_screen else []
        sides += [(f"file {name}", Shown(text)) for name, text in case.files]
        sides += [side for finding in findings for side in wording.compared(finding)]
        sides += [("your code printed", Shown(case.printed))] if case.printed else []
        labels = [self.console.clean(label.replace("\n", " ")) for label, _ in sides]
        expected = {wording.side_labels(finding)["expected"] for finding in findings}
        wide = max(map(columns, labels), default=0) + 2
        room = self.console.width - len(indent) - wide
        # Values are easiest to compare when they start in the same column, so all are beside their labels or none is.
        beside = all("\n" not in s.text.removesuffix("\n") and columns(s.text) <= room for _, s in sides) and room > 9
        for label, (_, shown) in zip(labels, sides, strict=True):
            colour = "green" if label in expected else "red"
            if beside:
                # Carets under the whole of a value would add nothing.
                whole = shown.marked == ((0, len(shown.text)),) and _is_short(shown)
                shown = Shown(shown.text or "(nothing)") if whole or not shown.text else shown
                start = indent + label + " " * (wide - columns(label))
                yield from self.console.value(shown, start, indent + " " * wide, colour)
            else:
                yield from self._say(f"{label}:" if shown.text else f"{label}: (nothing)", indent)
                gutter = f"{indent}{self.console.signs['gutter']} "
                yield from self.console.value(shown, gutter, gutter, colour) if shown.text else ()

    def _traceback(self, case: CaseResult, indent: str) -> Iterator[str]:
        indented = case.verdict is Verdict.SYNTAX_ERROR
        for frame in case.traceback:
            inside = f", in {frame.function}" if frame.function and frame.function != "<module>" else ""
            times = f" ({frame.repeats:,} times)" if frame.repeats > 1 else ""
            yield from self._line(frame.location, inside + times, indent, indented)
        if case.location and not case.traceback:
            yield from self._line(case.location, "", indent, indented)

    def _line(self, location: Location, suffix: str, indent: str, indented: bool) -> Iterator[str]:
        yield from self._say(wording.file_and_line(location, self.sources) + suffix, indent + "  ")
        if code := wording.code_at(location, self.sources):
            gutter = f"{indent}  {self.console.signs['gutter']} "
            # Indentation is often what a syntax error is about.
            yield from self.console.value(Shown(code if indented else code.lstrip()), gutter, gutter)

    def _total(self, view: StudentView) -> Iterator[str]:
        yield from self._say(
            wording.total_text(view), colour="green" if wording.lost_nothing(view) else None, bold=True
        )
        if unchecked := wording.unchecked_text(view):
            yield from self._say(unchecked)

    def _placed(self, message: str, location: Location | None) -> str:
        if location is None or not location.line:
            return message
        return f"{message} ({wording.file_and_line(location, self.sources)})"

    def _say(self, text: str, start: str = "", *, colour: str | None = None, bold: bool = False) -> list[str]:
        return [self.console.paint(line, colour, bold=bold) for line in self.console.prose(text, start)]


def _was_chosen(task: TaskResult) -> bool:
    """Whether to list a task. The student left it out if it has public cases, and none ran or says why not."""
    public = [case for case in task.cases if not case.hidden]
    return not public or any(case.verdict is not Verdict.NOT_RUN or case.message for case in public)


def _distinct(failures: Sequence[tuple[TaskResult, CaseResult]]) -> list[tuple[TaskResult, CaseResult]]:
    """The failures, public ones first, without the repeats of a fault that stopped many cases from starting."""
    distinct: dict[object, tuple[TaskResult, CaseResult]] = {}
    for number, (task, case) in enumerate(sorted(failures, key=lambda each: each[1].hidden)):
        stopped = case.verdict in NEVER_STARTED or task.lacks_package
        distinct.setdefault(case.message if stopped else number, (task, case))
    return list(distinct.values())


def _task_line(task: TaskResult, passed: int, failed: int) -> str:
    if task.manual and (task.mark is None or task.unchecked_mark):
        return f"{wording.marks_text(task.max_mark)}, to be marked by a person"
    parts = [f"{passed:,} of {plural(passed + failed, 'case')} passed"] if passed + failed else []
    if task.mark is None:
        return "no mark yet, as a package is missing" if task.lacks_package else ", ".join([*parts, "no mark yet"])
    if not parts and task.unchecked_mark:
        return f"not checked ({wording.marks_text(task.unchecked_mark)})"
    parts.append(f"{wording.mark_text(task.mark, task.max_mark)} of {wording.marks_text(task.max_mark)}")
    if task.unchecked_mark:
        parts.append(f"{wording.mark_text(task.unchecked_mark)} not checked")
    if task.all_or_nothing and failed:
        parts.append("all or nothing")
    return ", ".join(parts)


def _in_brief(case: CaseResult) -> str:
    if case.verdict in NEVER_STARTED:
        return clip(case.message.partition("\n")[0], 200)
    label = wording.case_label(case)
    return f"{clip(wording.case_title(case), 70)}: {_gist(case) or label[0].lower() + label[1:]}"


def _gist(case: CaseResult) -> str:
    """What was expected and what came, as far as they are short and can be told apart without marks."""
    sides = wording.compared(case.findings[0])[-2:] if case.findings else []
    if case.limit == "replies":
        return "kept asking for input"
    if len(sides) < 2:
        return ""
    (should, expected), (did, got) = sides
    if case.verdict is Verdict.RAISED:
        return clip(got.text.partition("\n")[0], 60)
    if case.verdict not in (Verdict.WRONG_VALUE, Verdict.WRONG_MUTATION) or not _is_short(expected):
        return ""
    start = Shown(clip(got.text, _LONGEST_IN_BRIEF))
    return f"{should} {expected.text}, {did} {start.text}" if _is_short(start) and start.text != expected.text else ""


def _is_short(shown: Shown) -> bool:
    return 0 < len(shown.text) <= _LONGEST_IN_BRIEF and shown.text.isprintable() and shown.text == shown.text.strip()
