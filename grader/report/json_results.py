"""results.json. Each submission is one line of ASCII, so that a batch can write it without holding the others."""

import json
from collections.abc import Iterable
from datetime import datetime
from fractions import Fraction
from typing import TextIO

from grader.formats.identity_cache import by_identity
from grader.model.files import Location
from grader.model.results import (
    Adjustment,
    Attempt,
    CaseResult,
    Finding,
    Note,
    Repair,
    RubricLine,
    Run,
    Shown,
    SubmissionResult,
    TaskResult,
)
from grader.model.traces import Repetition, Trace, TraceStep, Variable
from grader.report.groups import group_id
from grader.report.view import StudentView
from grader.report.wording import mark_text

FORMAT = 1

_Object = dict[str, object]
_encode = json.JSONEncoder(check_circular=False).encode


def write_results(stream: TextIO, run: Run, submissions: Iterable[str]) -> None:
    about = {"name": run.name, "title": run.title, "hidden_released": run.hidden_released, **_provenance(run)}
    if run.revision:
        about["revision"] = {"code": run.revision.code, "made": _time(run.revision.made)}
    stream.write(f'{{"format": {FORMAT}, "run": {_encode(about)}, "submissions": [')
    for number, submission in enumerate(submissions):
        stream.write(",\n" if number else "\n")
        stream.write(submission)
    stream.write("\n]}\n")


def submission_json(result: SubmissionResult, run: Run | None = None) -> str:
    """All of a result but its source; or, given a student's view, all of that.

    With `run`, it carries its own provenance, which stays true when a later run regrades only some of the class.
    """
    for_staff = not isinstance(result, StudentView)
    core = {"id": result.id, "name": result.name, "status": result.status.value, **_marks(result)}
    extras = _present(
        submitted_at=_time(result.submitted_at),
        digest=result.digest,
        provenance=run and _provenance(run),
        files=[source.name for source in result.sources],
        review=result.review,
        attempts=[_attempt(attempt, result.max_mark) for attempt in result.attempts],
    )
    return _with_list(core | extras, "tasks", [_task_json(task, for_staff) for task in result.tasks])


def _provenance(run: Run) -> _Object:
    return {
        "grader_version": run.grader_version,
        "python": run.python,
        "confined": run.confined,
        "sandbox": run.sandbox.value,
        "spec_digest": run.spec_digest,
        "reference_digest": run.reference_digest,
    }


@by_identity(256)
def _task_json(task: TaskResult, for_staff: bool) -> str:
    extras = _present(
        title=task.title,
        file=task.file,
        all_or_nothing=task.all_or_nothing,
        manual=task.manual,
        less_protected=task.less_protected,
        group=for_staff and group_id(task),
        repair=task.repair and _repair(task.repair),
        rubric=list(map(_rubric_line, task.rubric)),
        line_comments=[{"text": each.text, "location": _location(each.location)} for each in task.line_comments],
        disputed=task.disputed,
    )
    return _with_list({"id": task.id, **_marks(task), **extras}, "cases", list(map(_case_json, task.cases)))


@by_identity(1024)
def _case_json(case: CaseResult) -> str:
    core = {
        "id": case.id,
        "hidden": case.hidden,
        "weight": _exact(case.weight),
        "verdict": case.verdict.value,
        "message": case.message,
    }
    extras = _present(
        test=case.test,
        input=case.input,
        inputs=case.inputs,
        findings=list(map(_finding, case.findings)),
        diagnoses=list(map(_note, case.diagnoses)),
        hint=case.hint,
        location=_location(case.location),
        traceback=[
            {"location": _location(frame.location), "function": frame.function, "repeats": frame.repeats}
            for frame in case.traceback
        ],
        printed=case.printed,
        limit=case.limit,
        files=[{"name": name, "text": text} for name, text in case.files],
        trace=case.trace and _trace(case.trace),
    )
    return _encode(core | extras)


def _trace(trace: Trace) -> _Object:
    core = {"steps": list(map(_step, trace.steps)), "lines_run": trace.lines_run, "cut": trace.cut}
    return core | _present(repetition=trace.repetition and _repetition(trace.repetition))


def _step(step: TraceStep) -> _Object:
    return {"kind": step.kind, "depth": step.depth} | _present(
        location=_location(step.location),
        code=step.code,
        round=step.round,
        variables=list(map(_variable, step.variables)),
        mutated=list(map(_variable, step.mutated)),
        printed=step.printed,
        typed=step.typed,
        result=step.result,
        value=step.value and _variable(step.value),
        left_out=step.left_out,
        unit=step.unit,
    )


def _variable(variable: Variable) -> _Object:
    return _present(**vars(variable))


def _repetition(seen: Repetition) -> _Object:
    core = {"unit": seen.unit, "location": _location(seen.location), "count": seen.count, "since": seen.since}
    return core | _present(same=list(map(_variable, seen.same)), changing=seen.changing)


def _marks(owner: SubmissionResult | TaskResult) -> _Object:
    return {
        "mark": _rounded(owner.mark, owner.max_mark),
        "max_mark": _rounded(owner.max_mark),
        "unchecked_mark": _rounded(owner.unchecked_mark),
        "adjustments": list(map(_adjustment, owner.adjustments)),
        **_present(notes=list(map(_note, owner.notes)), comments=owner.comments),
    }


def _adjustment(adjustment: Adjustment) -> _Object:
    core = {"kind": adjustment.kind, "amount": _rounded(adjustment.amount), "message": adjustment.message}
    return core | _present(
        location=_location(adjustment.location), code=adjustment.code, places=list(map(_note, adjustment.places))
    )


def _rubric_line(line: RubricLine) -> _Object:
    core = {"id": line.id, "marks": _rounded(line.marks), "text": line.text}
    return core | _present(locations=list(map(_location, line.locations)))


def _repair(repair: Repair) -> _Object:
    lines = {"start": repair.start, "removed": repair.removed, "added": repair.added}
    return {"kind": repair.kind, "location": _location(repair.location), **lines}


def _attempt(attempt: Attempt, out_of: Fraction) -> _Object:
    return {
        "number": attempt.number,
        "raw_mark": _rounded(attempt.raw_mark, out_of),
        "multiplier": _exact(attempt.multiplier),
        "mark": _rounded(attempt.mark, out_of),
        "counted": attempt.counted,
        **_present(submitted_at=_time(attempt.submitted_at), abridged=attempt.abridged),
        **(_uncounted(attempt.result) if attempt.result else {}),
    }


def _uncounted(result: SubmissionResult) -> _Object:
    """How an attempt that doesn't count went. Its tasks belong to no group."""
    return {
        "adjustments": list(map(_adjustment, result.adjustments)),
        **_present(notes=list(map(_note, result.notes)), files=[source.name for source in result.sources]),
        "tasks": [json.loads(_task_json(task, False)) for task in result.tasks],
    }


def _finding(finding: Finding) -> _Object:
    return {"verdict": finding.verdict.value, "channel": finding.channel.value} | _present(
        name=finding.name, before=_shown(finding.before), expected=_shown(finding.expected), got=_shown(finding.got)
    )


def _shown(shown: Shown | None) -> _Object | None:
    return {"text": shown.text, **_present(marked=shown.marked, typed=shown.typed)} if shown else None


def _note(note: Note) -> _Object:
    return {"kind": note.kind, "message": note.message, **_present(location=_location(note.location), task=note.task)}


def _location(location: Location | None) -> _Object | None:
    return {"file": location.file, "line": location.line} if location else None


def _time(time: datetime | None) -> str | None:
    return time.isoformat() if time else None


def _rounded(mark: Fraction | None, out_of: Fraction | None = None) -> float | None:
    if mark is None:
        return None
    text = mark_text(mark, out_of)
    return float(text) if "." in text else int(text)


def _exact(number: Fraction) -> float:
    return number.numerator if number.denominator == 1 else float(number)


def _present(**keys: object) -> _Object:
    """The keys that have something to say. Only the fixed core is always written."""
    return {key: value for key, value in keys.items() if value}


def _with_list(fields: _Object, key: str, items: list[str]) -> str:
    """An object, with one more key whose items are JSON already."""
    return f'{_encode(fields)[:-1]}, "{key}": [{", ".join(items)}]}}'
