"""Leaves out the hint of a case that failed before it got to the point that the hint is about.

A hint is about what sets its case apart. It would mislead where the code is absent, names something that doesn't
exist, or breaks in the same way on the cases that don't have that hint. Whether a hidden case keeps its hint depends
only on its verdict and on the public cases, since anything else would tell the student something of its input.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

from grader.formats.outline import names_in_code
from grader.model.explaining import only_explaining
from grader.model.files import Source
from grader.model.results import NEVER_STARTED, CaseResult, NoteKind, TaskResult, Verdict

_UNTRIED = (Verdict.NOT_RUN, Verdict.GRADER_ERROR)
_NEVER_RAN = (*NEVER_STARTED, Verdict.GRADER_ERROR)
_ABSENT_ERRORS = ("NameError", "ImportError", "ModuleNotFoundError", "NotImplementedError")
"""Not UnboundLocalError, which is what an empty list does to a loop."""
_ABSENT_CODE = ("unwritten", "never_called", "near_miss_name")
"""Kinds of diagnosis."""

_Fault = tuple[Verdict, Hashable]


def without_unrelated_hints(task: TaskResult, sources: Sequence[Source]) -> TaskResult:
    """The result with only the hints that apply, or with none if that can't be told."""
    if not any(case.hint for case in task.cases):
        return task
    with only_explaining():
        return _with_related_hints(task, sources)
    return replace(task, cases=tuple(replace(case, hint="") for case in task.cases))


def _with_related_hints(task: TaskResult, sources: Sequence[Source]) -> TaskResult:
    # A generated case may have failed on just the input that a hint is about.
    witnesses = [case for case in _tried(task) if not case.inputs or _is_absent(case, task, sources)]
    faults = [(case.hint, _fault(case, task, sources)) for case in witnesses]

    def is_unrelated(case: CaseResult) -> bool:
        if case.verdict in _NEVER_RAN:
            return True
        common = _most_common([fault for hint, fault in faults if hint != case.hint])
        if case.hidden:
            return common is not None and common[0] is case.verdict
        return _is_absent(case, task, sources) or (common is not None and common == _fault(case, task, sources))

    cases = (replace(case, hint="") if case.hint and is_unrelated(case) else case for case in task.cases)
    return replace(task, cases=tuple(cases))


def _tried(task: TaskResult) -> list[CaseResult]:
    return [case for case in task.cases if not case.hidden and case.verdict not in _UNTRIED]


def _has(case: CaseResult, *kinds: str) -> bool:
    return any(note.kind in kinds for note in case.diagnoses)


def _most_common(faults: Sequence[_Fault | None]) -> _Fault | None:
    """The fault of more than half of them, if there is one."""
    return next((fault for fault, count in Counter(faults).items() if 2 * count > len(faults)), None)


def _fault(case: CaseResult, task: TaskResult, sources: Sequence[Source]) -> _Fault | None:
    """What is equal for public cases that one error stopped. Wrong answers and slow code have none."""
    if _is_absent(case, task, sources):
        return case.verdict, None
    if case.verdict in (Verdict.RAISED, Verdict.EXITED) or _has(case, "endless_loop"):
        return case.verdict, (case.error, case.location)
    return None


def _is_absent(case: CaseResult, task: TaskResult, sources: Sequence[Source]) -> bool:
    """Whether a public case failed for want of something that is not written, or that the file never got to make."""
    if case.error in _ABSENT_ERRORS or _has(case, *_ABSENT_CODE):
        return True
    if _has(case, "wrong_parameters"):
        # Where other cases' calls fit the `def`, the hint may be about a parameter that can be left out.
        return bool(case.traceback) or all(_has(each, "wrong_parameters") for each in _tried(task))
    if case.error == "AttributeError" and case.missing_name and not case.traceback:
        return case.missing_name not in names_in_code(*(source.text for source in sources))
    return any(note.kind == NoteKind.TOP_LEVEL and note.location == case.location is not None for note in task.notes)
