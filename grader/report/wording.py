"""The words and order that the pages and the terminal share. Everything here is raw text, still to be escaped."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from fractions import Fraction
from functools import lru_cache

from grader.formats.rounding import show_mark
from grader.formats.syntax_trees import line_text
from grader.formats.text import clip, plural
from grader.judge.channels.table import ROW_OF
from grader.judge.judgement import failures_among
from grader.model.files import Location, Source, line_name
from grader.model.results import (
    Adjustment,
    AdjustmentKind,
    CaseResult,
    Finding,
    Note,
    NoteKind,
    Shown,
    Status,
    SubmissionResult,
    TaskResult,
    Verdict,
)

_VERDICT_LABELS = {
    Verdict.PASSED: "Passed",
    Verdict.WRONG_VALUE: "Wrong value",
    Verdict.WRONG_OUTPUT: "Wrong output",
    Verdict.WRONG_MUTATION: "Left the data wrong",
    Verdict.RAISED: "Stopped with an error",
    Verdict.EXITED: "Ended the program",
    Verdict.TIMEOUT: "Out of time",
    Verdict.OUT_OF_MEMORY: "Out of memory",
    Verdict.OUTPUT_LIMIT: "Too much output",
    Verdict.CRASHED: "Crashed",
    Verdict.SYNTAX_ERROR: "Syntax error",
    Verdict.MISSING: "Not found",
    Verdict.NOT_RUN: "Not run",
    Verdict.GRADER_ERROR: "Could not be marked",
}
_FINISHED = frozenset({Verdict.PASSED, Verdict.WRONG_VALUE, Verdict.WRONG_OUTPUT, Verdict.WRONG_MUTATION})
_NO_ANSWER = {
    Verdict.EXITED: "(no answer: your code ended the program)",
    Verdict.TIMEOUT: "(no answer: your code ran out of time)",
    Verdict.OUT_OF_MEMORY: "(no answer: your code ran out of memory)",
    Verdict.OUTPUT_LIMIT: "(no answer: your code printed or wrote too much)",
    Verdict.CRASHED: "(no answer: Python stopped unexpectedly)",
    Verdict.MISSING: "(no answer: your code was not found)",
}
_BY_LIMIT = {
    "result_kb": ("Value too large", "(a value that is too large to show)"),
    "result_depth": ("Value nested too deeply", "(a value that is nested too deeply to show)"),
    "replies": ("Kept asking for input", "(no answer: your code kept asking for input)"),
    "drawing": ("Drew too much", "(a drawing that is too large to show)"),
    "threads": ("Too many threads", "(no answer: your code started too many threads)"),
    "scratch_files": ("Too many files", "(no answer: your code made too many files or folders)"),
}
"""A label, and what stands for the answer, where the verdict's own would mislead."""
_DRAWN = {" ": "·", "\t": "→", "\n": "↵"}
_DRAWN_NAMES = {" ": "a space", "\t": "a tab", "\n": "the end of a line"}
_KIND_LABELS = {
    AdjustmentKind.CONSTANT: "Always the same",
    AdjustmentKind.OVERRIDE: "Staff's mark",
    AdjustmentKind.MANUAL: "Staff's mark",
}
_FAULTS = (AdjustmentKind.RULE, AdjustmentKind.STYLE, AdjustmentKind.CONSTANT)


def verdict_label(verdict: Verdict) -> str:
    return _VERDICT_LABELS[verdict]


def case_label(case: CaseResult) -> str:
    """The label of its verdict; or, where the case shows it, what the function did to a value that it was given."""
    if case.limit in _BY_LIMIT:
        return _BY_LIMIT[case.limit][0]
    finding = next((each for each in case.findings if each.verdict is Verdict.WRONG_MUTATION), None)
    if finding is None or finding.before is None:
        return verdict_label(case.verdict)
    match finding.is_as_before(finding.expected), finding.is_as_before(finding.got):
        case True, False:
            return f"Your function changed `{finding.name}`"
        case False, True:
            return f"`{finding.name}` is the same as before the call"
    return f"Your function left `{finding.name}` wrong"


def failed(case: CaseResult) -> bool:
    return case.verdict is not Verdict.PASSED and case.verdict is not Verdict.NOT_RUN


def failures(cases: Sequence[CaseResult]) -> list[CaseResult]:
    """The failed cases in the spec's order, but public ones first: a student can act on those."""
    return sorted(filter(failed, cases), key=lambda case: case.hidden)


def failed_findings(case: CaseResult) -> tuple[Finding, ...]:
    """As they are shown. What is stored for a run with no answer is in its group's id, so it is reworded here."""
    findings = failures_among(case.findings)
    got = _BY_LIMIT[case.limit][1] if case.limit in _BY_LIMIT else _NO_ANSWER.get(case.verdict)
    if got is None or case.error:
        return findings
    return tuple(replace(each, got=Shown(got)) if each.verdict in _NO_ANSWER else each for each in findings)


def for_a_student(case: CaseResult) -> CaseResult:
    """The case for a student's page. Why the grader failed is in the staff's terms, and only they can act on it."""
    if case.verdict is not Verdict.GRADER_ERROR:
        return case
    return replace(case, message="The grader failed on this case. That is not your fault.")


def other_task_notes(cases: Sequence[CaseResult]) -> list[Note]:
    return [note for case in cases for note in case.diagnoses if note.task]


def weight_text(case: CaseResult) -> str:
    """How much the case counts beside a usual one; empty if the same."""
    if case.weight == 1:
        return ""
    return f"counts {mark_text(case.weight)} times" if case.weight else "carries no marks"


def case_name(case: CaseResult) -> str:
    return f"{'Hidden case' if case.hidden else 'Case'} {quoted_id(case.id)}"


def quoted_id(id: str) -> str:
    return id if id.isdecimal() else f'"{id}"'


def case_title(case: CaseResult) -> str:
    """One line by which a student knows the case."""
    lines = case.test.strip().splitlines()
    if len(lines) != 1:
        return f"{case_name(case)}: {clip(lines[0], 60)} …" if lines else case_name(case)
    return clip(f"{lines[0]} with input {', '.join(case.input)}" if case.input else lines[0], 200)


def standing(task: TaskResult) -> str:
    """`pass` if nothing is wrong with what was checked, `fail` if something is, and `other` if nothing was."""
    if task.mark is None:
        return "other"
    if task.mark >= task.max_mark > 0 and not any(map(failed, task.cases)):
        return "pass"
    lost = task.mark + task.unchecked_mark < task.max_mark
    if lost or any(map(failed, task.cases)) or any(map(is_loss, task.adjustments)):
        return "fail"
    return "pass" if task.mark or any(case.verdict is Verdict.PASSED for case in task.cases) else "other"


def side_labels(finding: Finding) -> dict[str, str]:
    """The words that lead into `before`, `expected` and `got`."""
    expected, got = ROW_OF[finding.channel].labels(finding)
    return {
        "before": f"{finding.name} was",
        "expected": expected,
        "got": got if finding.verdict in _FINISHED else "got",
    }


def compared(finding: Finding) -> list[tuple[str, Shown]]:
    """The sides of a comparison with their labels, leaving out a `before` that would only repeat another."""
    return list(named_sides(finding).values())


def named_sides(finding: Finding) -> dict[str, tuple[str, Shown]]:
    """The same, by the names `before`, `expected` and `got`."""
    repeats = finding.is_as_before(finding.expected) or finding.is_as_before(finding.got)
    sides = (None if repeats else finding.before, without_gaps(finding.expected), finding.got)
    labelled = zip(side_labels(finding).items(), sides, strict=True)
    return {name: (label, shown) for (name, label), shown in labelled if shown}


def message_of(case: CaseResult) -> str:
    """The case's message, as it is shown."""
    message = case.message
    for finding in case.findings:
        if finding.reworded:
            message = message.replace(finding.message, finding.reworded, 1)
    return message


def explanation(case: CaseResult) -> str:
    """The case's message for a reader who sees its findings too: without a sentence that only reads them out."""
    message = message_of(case)
    for finding in case.findings:
        if finding.read_out:
            message = message.replace(finding.message, finding.message[len(finding.read_out) :].lstrip(), 1)
    return "\n".join(filter(None, message.split("\n")))


def clip_message(message: str, most: int) -> str:
    """Cut short, with a piece of code that is cut closed again."""
    short = clip(message, most)
    return f"{short}`" if short != message and short.rpartition("\n")[2].count("`") % 2 else short


def without_gaps(expected: Shown | None) -> Shown | None:
    """The expected side with no marks for missing parts: the extra part is marked on the other side."""
    return expected and replace(expected, marked=tuple((start, end) for start, end in expected.marked if start < end))


def pieces(shown: Shown) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it differs. An empty piece that differs is where something is missing."""
    done = 0
    for start, end in marked_runs(shown):
        if start > done:
            yield shown.text[done:start], False
        yield shown.text[start:end], True
        done = end
    if done < len(shown.text):
        yield shown.text[done:], False


def marked_runs(shown: Shown) -> list[tuple[int, int]]:
    """The marked ranges, with neighbouring elements joined, since they read better as one run."""
    runs: list[tuple[int, int]] = []
    for start, end in shown.marked:
        if runs and runs[-1][0] < runs[-1][1] and start < end and shown.text[runs[-1][1] : start] == ", ":
            start = runs.pop()[0]
        runs.append((start, end))
    return runs


def draw_blanks(difference: str, signs: dict[str, str] = _DRAWN) -> str:
    """Make a difference visible: draw the whitespace at its edges, and spell out what only looks like a space."""
    lead, middle, trail = _edges(difference)
    lead, trail = ("".join(signs.get(c, c) + ("\n" if c == "\n" else "") for c in edge) for edge in (lead, trail))
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in lead + middle + trail)


def blanks_legend(findings: Sequence[Finding], signs: dict[str, str] = _DRAWN) -> str:
    """What the signs that `draw_blanks` used for these findings mean; empty if it used none."""
    drawn = {
        blank
        for finding in findings
        for shown in (finding.before, finding.expected, finding.got)
        if shown
        for start, end in shown.marked
        for edge in _edges(shown.text[start:end])[::2]
        for blank in edge
    }
    return ", ".join(f"{signs[blank]} is {name}" for blank, name in _DRAWN_NAMES.items() if blank in drawn)


def _edges(text: str) -> tuple[str, str, str]:
    rest = text.lstrip()
    middle = rest.rstrip()
    return text[: len(text) - len(rest)], middle, rest[len(middle) :]


def source_of(location: Location, sources: Sequence[Source]) -> Source | None:
    return next((source for source in sources if source.name == location.file), None)


def file_and_line(location: Location, sources: Sequence[Source]) -> str:
    """Such as "lists.py, line 7"."""
    if not location.line:
        return location.file
    source = source_of(location, sources) or Source(location.file, "")
    return f"{location.file}, {line_name(source, location.line)}"


def code_at(location: Location, sources: Sequence[Source]) -> str:
    source = source_of(location, sources)
    return clip(line_text(source, location.line).rstrip(), 200) if source else ""


def mark_text(mark: Fraction | None, out_of: Fraction | None = None) -> str:
    """`show_mark`, remembered: a class has few different marks, and every output shows them. No mark is ""."""
    if mark is None:
        return ""
    return _mark_text(mark.as_integer_ratio(), None if out_of is None else out_of.as_integer_ratio())


@lru_cache(maxsize=4096)
def _mark_text(mark: tuple[int, int], out_of: tuple[int, int] | None) -> str:
    return show_mark(Fraction(*mark), Fraction(*out_of) if out_of else None)


def marks_text(mark: Fraction) -> str:
    """Such as "1 mark" or "2.5 marks". Something is never shown as nothing."""
    shown = mark_text(mark)
    return "less than 0.01 marks" if mark and shown == "0" else f"{shown} mark{'' if shown == '1' else 's'}"


def time_text(time: datetime) -> str:
    return f"{time.day} {time:%b %Y, %H:%M %Z}".strip()


def amount_text(adjustment: Adjustment) -> str:
    """Such as "-2 marks"; or its kind, where there was nothing to give or nothing left to take."""
    if not adjustment.amount:
        return _KIND_LABELS.get(adjustment.kind) or adjustment.kind.replace("_", " ").capitalize()
    size = abs(adjustment.amount)
    return ("-" if adjustment.amount < 0 else "+") + marks_text(size).removeprefix("less than ")


def signed_text(marks: Fraction) -> str:
    """The marks with a plus or a true minus sign, unless they are 0."""
    return f"{'−' if marks < 0 else '+' if marks else ''}{mark_text(abs(marks))}"


def is_loss(adjustment: Adjustment) -> bool:
    return adjustment.amount < 0 or adjustment.kind in _FAULTS


def lost_nothing(result: SubmissionResult) -> bool:
    return result.mark is not None and result.mark + result.unchecked_mark >= result.max_mark


def total_text(result: SubmissionResult) -> str:
    if any(task.lacks_package for task in result.tasks):
        return "No mark yet: a package is missing. Install it, and check again."
    if result.status is Status.GRADER_ERROR:
        return "No mark: the grader itself failed. That is not your fault."
    mark = mark_so_far(result)
    if mark is None and any(note.kind == NoteKind.REVIEW for note in result.notes):
        return "No mark yet: nothing could be checked. Mend what the note says, and check again."
    if mark is None:
        return "No mark yet: a person needs to look at this work."
    shown = f"{mark_text(mark, result.max_mark)} of {mark_text(result.max_mark)}"
    if result.mark is not None and not result.unchecked_mark:
        return f"Mark: {shown}."
    praise = " Everything that was checked passed." if mark and mark + result.unchecked_mark >= result.max_mark else ""
    return f"Mark so far: {shown}.{praise}"


def mark_so_far(result: SubmissionResult) -> Fraction | None:
    """The mark, or what the other tasks earn while only manual ones wait."""
    waiting = [task for task in result.tasks if task.mark is None]
    if not (0 < len(waiting) < len(result.tasks) and all(task.manual for task in waiting)):
        return result.mark
    parts = [task.mark or Fraction(0) for task in result.tasks] + [each.amount for each in result.adjustments]
    return max(sum(parts, Fraction(0)), Fraction(0))


def unchecked_text(result: SubmissionResult) -> str:
    """How many marks were not checked, and why; empty if all were."""
    if not result.unchecked_mark or any(task.mark is None and not task.manual for task in result.tasks):
        return ""
    left = [case for task in result.tasks for case in task.cases if case.verdict is Verdict.NOT_RUN]
    hidden = sum(case.hidden for case in left)
    reasons = []
    if hidden:
        reasons.append(f"{plural(hidden, 'hidden case runs', 'hidden cases run')} only when your work is marked")
    if withheld := sum(not (case.hidden or case.left_out) for case in left):
        reasons.append(f"{plural(withheld, 'public case needs', 'public cases need')} the staff's files")
    if left_out := len(left) - hidden - withheld:
        reasons.append(f"you left out {plural(left_out, 'public case')}")
    if any(task.manual and task.unchecked_mark for task in result.tasks):
        reasons.append("a person marks part of the work")
    marks = marks_text(result.unchecked_mark).capitalize()
    return f"{marks} could not be checked here{': ' if reasons else ''}{', and '.join(reasons)}."
