"""Whether a task's cases were passed only by chance, by code that does the same in all of them."""

from collections.abc import Iterator, Sequence

from grader.judge.constant import has_opaque_result, is_constant, looks_past_the_call
from grader.judge.stubs import defines, is_skeleton, is_stub, may_work_unseen
from grader.model.observation import Observation, Outcome
from grader.model.spec import Case, CaseKind
from grader.pipeline.case_run import CaseRun
from grader.runs.steps import called_function

_Outcomes = Iterator[tuple[Case, Outcome]]


def passes_by_chance(runs: Sequence[CaseRun], reading: int) -> bool:
    passed = [run for run in runs if run.decisions[reading].judgement.passed]
    if not passed or all(run.case.kind is CaseKind.PROGRAM for run in runs):
        return False
    first, suspects = runs[0], runs
    if len(passed) == len(runs):
        # One answer may really be right for every case. It is not where the answers should be random.
        suspects = [run for run in runs if run.case.repeat > 1]
        if all(is_constant(_expected([run], reading), True) for run in suspects):
            return False
    elif not first.prepared.task.function and _only_a_skeleton_ran(runs):
        return True
    cases = [run.case for run in runs]
    prints = first.prepared.task_key.readings[reading].prints or any(
        case.stated.prints for case in cases if case.kind is CaseKind.CALL
    )
    messages = any(case.stated.message is not None for case in cases)
    if not is_constant(_observed(runs, reading), prints, messages):
        return False
    # With only stated values, one behaviour that passes some cases and fails others shows that they differ.
    if first.prepared.key.answers and is_constant(_expected(suspects, reading), prints, messages):
        return False
    return not _passed_by_unseen_work(passed, reading) and not _one_function_is_right(runs, reading)


def _only_a_skeleton_ran(runs: Sequence[CaseRun]) -> bool:
    return is_skeleton(runs[0].program.main.text) and all(run.case.kind is not CaseKind.PROGRAM for run in runs)


def _passed_by_unseen_work(passed: Sequence[CaseRun], reading: int) -> bool:
    """Whether a case passed on what the calls printed, kept or went on to give, though they all look alike."""
    text, function = passed[0].program.main.text, passed[0].prepared.task.function
    outcomes = [outcome for case, outcome in _observed(passed, reading) if looks_past_the_call(case, outcome)]
    if not outcomes or is_stub(text, function):
        return False
    return any(map(has_opaque_result, outcomes)) or may_work_unseen(text, function)


def _one_function_is_right(runs: Sequence[CaseRun], reading: int) -> bool:
    """Whether one of several functions is written and passes all its cases. Another's like answer can't cost it."""
    right: dict[str, bool] = {}
    for run in runs:
        name = called_function(run.prepared.task, run.case)
        right[name] = right.get(name, True) and run.decisions[reading].judgement.passed
    text = runs[0].program.main.text
    own = {name: passes for name, passes in right.items() if defines(text, name)}
    return len(own) > 1 and any(passes and not is_stub(text, name) for name, passes in own.items())


def _expected(runs: Sequence[CaseRun], reading: int) -> _Outcomes:
    for run in runs:
        yield from ((run.case, each.outcome) for each in _references(run, reading))


def _observed(runs: Sequence[CaseRun], reading: int) -> _Outcomes:
    for run in runs:
        decision = run.decisions[reading]
        # Inputs that were only swept behaved just as the reference did.
        seen = run.seen or _references(run, reading)[: decision.at]
        yield from ((run.case, each.outcome) for each in (*seen, decision.got) if each)


def _references(run: CaseRun, reading: int) -> Sequence[Observation]:
    return run.prepared.key.answers[reading].runs if run.prepared.key.answers else ()
