"""What is learnt by running wrong work again: the steps of a failing case, and the line that one edit would mend.

It comes after the marks are final, in a new child, and adds only to what is said. If a part of it fails, the results
stand without that part.
"""

from collections.abc import Sequence
from dataclasses import replace

from grader.model.explaining import only_explaining
from grader.model.results import CaseResult, NoteKind, TaskResult
from grader.model.spec import Spec
from grader.pipeline.failures import FailedRun
from grader.pipeline.task_run import TaskRun
from grader.sandbox.session import Session


def investigated(
    spec: Spec, results: Sequence[TaskResult], runs: Sequence[TaskRun], public: Session
) -> tuple[TaskResult, ...]:
    """The results, with steps and lines. `public` has seen nothing hidden, and only a sibling of it runs anything."""
    by_id = {result.id: result for result in results}
    marked = [
        run for run in runs if (run.task.show_steps or run.task.find_line) and by_id[run.task.id].mark is not None
    ]
    shown, hidden = ([it for run in marked if (it := _first_failed(run, hidden=each))] for each in (False, True))
    if not (shown or hidden):
        return tuple(results)
    with only_explaining(), public.sibling() as session:
        for each in (each for each in shown if each.task.show_steps):
            by_id[each.task.id] = _with_steps(by_id[each.task.id], each, session)
        for each in (each for each in shown if each.task.find_line):
            by_id[each.task.id] = _with_line(by_id[each.task.id], each, spec, session)
        again = [each for each in shown if _steps_miss_the_line(by_id[each.task.id], each)]
        # Hidden cases come last: once a child has seen one, it runs nothing public.
        for each in (each for each in (*again, *hidden) if each.task.show_steps):
            by_id[each.task.id] = _with_steps(by_id[each.task.id], each, session)
    return tuple(by_id.values())


def _first_failed(run: TaskRun, *, hidden: bool) -> FailedRun | None:
    with only_explaining():
        return run.first_failed(hidden=hidden)
    return None


def _with_steps(result: TaskResult, failed: FailedRun, session: Session) -> TaskResult:
    from grader.pipeline.tracing import trace_of  # Right work has no need of it.

    with only_explaining():
        case = _case_of(result, failed)
        return _with_case(result, replace(case, trace=trace_of(failed, session, case.blamed) or case.trace))
    return result


def _steps_miss_the_line(result: TaskResult, failed: FailedRun) -> bool:
    """Whether the line that the search found may be in what was folded away before it was known."""
    trace = _case_of(result, failed).trace
    if not (trace and result.repair and any(step.left_out for step in trace.steps)):
        return False
    return not any(step.is_on(result.repair.location) for step in trace.steps)


def _with_line(result: TaskResult, failed: FailedRun, spec: Spec, session: Session) -> TaskResult:
    """Search where no diagnosis names a cause. One that only puts an error in plain words names none."""
    case = _case_of(result, failed)
    if any(note.kind != NoteKind.EXCEPTION for note in case.diagnoses):
        return result
    from grader.pipeline.repairs.search import find_repair

    found = None
    with only_explaining():
        found = find_repair(failed, result, spec, session)
    if not found:
        return result
    repair, note = found
    told = replace(
        case,
        message=f"{case.message}\n{note.message}",
        diagnoses=(*case.diagnoses, note),
        location=case.location or note.location,
    )
    return replace(_with_case(result, told), repair=repair)


def _case_of(result: TaskResult, failed: FailedRun) -> CaseResult:
    return next(case for case in result.cases if case.id == failed.run.case.id)


def _with_case(result: TaskResult, new: CaseResult) -> TaskResult:
    return replace(result, cases=tuple(new if case.id == new.id else case for case in result.cases))
