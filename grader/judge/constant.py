"""Spots a function that does the same whatever it is given, such as an untouched skeleton."""

from collections.abc import Iterable, Iterator

from grader.judge.judgement import changed
from grader.model.observation import Ending, Outcome
from grader.model.spec import Case, CaseKind
from grader.model.values import write_table


def is_constant(runs: Iterable[tuple[Case, Outcome]], prints: bool) -> bool:
    seen = set()
    for case, outcome in runs:
        for behaviour in _behaviours(case, outcome, prints):
            seen.add(behaviour)
            if len(seen) > 1:
                return False
    return True


def _behaviours(case: Case, outcome: Outcome, prints: bool) -> Iterator[object]:
    """What the function itself did, as far as that can be told from what the case did around it."""
    if outcome.ending is not Ending.RETURNED:
        yield outcome.ending, outcome.error and outcome.error.types[0]
    elif not outcome.calls:
        printed = outcome.printed if prints or case.kind in (CaseKind.CODE, CaseKind.PROGRAM) else ""
        yield write_table([outcome.value]), printed, outcome.written
    else:
        for call in outcome.calls:
            changes = [argument.after for argument in call.arguments if changed(argument)]
            yield write_table([call.result, *changes]), outcome.printed if prints else "", outcome.written
