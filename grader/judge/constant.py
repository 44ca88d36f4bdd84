"""Spots a function that does the same whatever it is given, such as an untouched skeleton."""

from collections.abc import Iterable, Iterator

from grader.judge.channels.table import ROWS
from grader.judge.judgement import Judgement
from grader.judge.printed import Sought
from grader.model.observation import Ending, Outcome
from grader.model.results import Channel, Finding, Shown, Verdict
from grader.model.spec import Case, CaseKind
from grader.model.values import OBJECTS, Kind, Node, write_table

_OPAQUE = OBJECTS | {Kind.ITERATOR}


def is_constant(runs: Iterable[tuple[Case, Outcome]], prints: bool, messages: bool = False) -> bool:
    """Whether all the runs did the same. `prints` and `messages` say if printed text and errors' messages count."""
    return count_behaviours(runs, prints, messages, most=2) < 2


def count_behaviours(runs: Iterable[tuple[Case, Outcome]], prints: bool, messages: bool, most: int) -> int:
    """How many different things the runs did, up to `most`."""
    seen = set()
    for behaviour in (each for case, outcome in runs for each in _behaviours(case, outcome, prints, messages)):
        seen.add(behaviour)
        if len(seen) == most:
            break
    return len(seen)


def never_varies(one_run: Judgement, runs: int) -> Judgement:
    """The failure of a case that should vary, given the judgement on one of its runs."""
    message = (
        f"Your code gave the same answer in all of {runs} runs, but it should vary from run to run. "
        "Make a new random choice each time, and don't call `random.seed`."
    )
    seen = next(iter(one_run.findings), Finding(Verdict.PASSED, Channel.VALUE))
    verdict, channel, name = Verdict.WRONG_VALUE, Channel.VALUE, ""
    if seen.channel is Channel.OUTPUT:
        verdict, channel, name = Verdict.WRONG_OUTPUT, Channel.OUTPUT, Sought.VARIETY
    return Judgement(verdict, (Finding(verdict, channel, message, name, Shown("answers that vary"), seen.got),))


def looks_past_the_call(case: Case, outcome: Outcome) -> bool:
    """The case compares something that it made of the function's work, and not the call itself."""
    return bool(outcome.calls) and (case.kind is CaseKind.CODE or outcome.calls[-1].result is not outcome.value)


def has_opaque_result(outcome: Outcome) -> bool:
    """Whether a call gave a generator, closure or object, which looks the same whatever it will go on to do."""
    return any(isinstance(call.result, Node) and call.result.kind in _OPAQUE for call in outcome.calls)


def _behaviours(case: Case, outcome: Outcome, prints: bool, messages: bool) -> Iterator[object]:
    """What the function itself did, as far as that can be told from what the case did around it."""
    error = outcome.error
    the_case_raised = error is not None and not error.traceback and bool(outcome.calls)
    if outcome.ending is not Ending.RETURNED and not the_case_raised:
        yield outcome.ending, error and (error.types[0], messages and error.message)
        return
    prints = prints or (not outcome.calls and case.kind in (CaseKind.CODE, CaseKind.PROGRAM))
    for call in outcome.calls or (None,):
        yield write_table([part for row in ROWS for part in row.behaviour(outcome, call, prints)])
