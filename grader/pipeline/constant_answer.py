"""Whether a task's cases were passed only by chance, by code that does the same in all of them."""

from collections.abc import Iterator, Sequence

from grader.judge.constant import has_opaque_result, is_constant, looks_past_the_call
from grader.judge.stubs import defines, is_skeleton, is_stub, may_work_unseen
from grader.model.observation import Outcome
from grader.model.spec import Case, CaseKind
from grader.pipeline.trials import Trial
from grader.runs.steps import called_function

_Runs = Iterator[tuple[Case, Outcome]]


def by_chance(trials: Sequence[Trial], reading: int) -> bool:
    passed = [trial for trial in trials if trial.decisions[reading].judgement.passed]
    if not passed or all(trial.case.case.kind is CaseKind.PROGRAM for trial in trials):
        return False
    first, suspects = trials[0], trials
    if len(passed) == len(trials):
        # One answer may really be right for every case. It is not where the answers should be random.
        suspects = [trial for trial in trials if trial.case.case.repeat > 1]
        if all(is_constant(_expected([trial], reading), True) for trial in suspects):
            return False
    elif not first.case.task_key.task.function and _only_a_skeleton_ran(trials):
        return True
    cases = [trial.case.case for trial in trials]
    prints = first.case.task_key.readings[reading].prints or any(
        case.stated.prints for case in cases if case.kind is CaseKind.CALL
    )
    messages = any(case.stated.message is not None for case in cases)
    if not is_constant(_observed(trials, reading), prints, messages):
        return False
    # With only stated values, one behaviour that passes some cases and fails others shows that they differ.
    if first.case.key.answers and is_constant(_expected(suspects, reading), prints, messages):
        return False
    return not _passed_by_unseen_work(passed, reading) and not _one_function_is_right(trials, reading)


def _only_a_skeleton_ran(trials: Sequence[Trial]) -> bool:
    return is_skeleton(trials[0].program.main.text) and all(
        trial.case.case.kind is not CaseKind.PROGRAM for trial in trials
    )


def _passed_by_unseen_work(passed: Sequence[Trial], reading: int) -> bool:
    """Its calls all look alike, but a case passed on what they printed, kept or went on to give."""
    text, function = passed[0].program.main.text, passed[0].case.task_key.task.function
    outcomes = [outcome for case, outcome in _observed(passed, reading) if looks_past_the_call(case, outcome)]
    if not outcomes or is_stub(text, function):
        return False
    return any(map(has_opaque_result, outcomes)) or may_work_unseen(text, function)


def _one_function_is_right(trials: Sequence[Trial], reading: int) -> bool:
    """Of several functions, one that is written and passes all its cases loses nothing by another's like answer."""
    right: dict[str, bool] = {}
    for trial in trials:
        name = called_function(trial.case.task_key.task, trial.case.case)
        right[name] = right.get(name, True) and trial.decisions[reading].judgement.passed
    text = trials[0].program.main.text
    own = {name: passes for name, passes in right.items() if defines(text, name)}
    return len(own) > 1 and any(passes and not is_stub(text, name) for name, passes in own.items())


def _expected(trials: Sequence[Trial], reading: int) -> _Runs:
    for trial in trials:
        for answer in trial.case.key.answers[reading : reading + 1]:
            yield from ((trial.case.case, run.outcome) for run in answer.runs)


def _observed(trials: Sequence[Trial], reading: int) -> _Runs:
    for trial in trials:
        decision = trial.decisions[reading]
        # Inputs that were only swept behaved just as the reference did.
        runs = trial.seen or [
            run for answer in trial.case.key.answers[reading : reading + 1] for run in answer.runs[: decision.run]
        ]
        yield from ((trial.case.case, run.outcome) for run in (*runs, decision.got) if run)
