"""What a run is held to: what the reference did, or with no reference what the case states."""

from dataclasses import replace

from grader.judge.comparers import class_name
from grader.judge.evidence import Expectation
from grader.judge.judgement import parameter_name
from grader.model.key import CaseKey, Reading, TaskKey
from grader.model.observation import Outcome
from grader.model.results import Channel
from grader.model.spec import Case, CaseKind, Contract, ResultRule, Task
from grader.model.values import Node, Value


def expectation_of(task_key: TaskKey, reading: int, case_key: CaseKey, outcome: Outcome | None) -> Expectation:
    """`outcome` is the reference's, if there is one. What a checker decides is left out."""
    task, case = task_key.task, case_key.case
    if outcome is None:
        return stated_expectation(task_key.readings[reading], case_key)
    expected = _from_reference(task, task_key.readings[reading], case, outcome, case_key.answers[reading].procedure)
    match checked_channel(case, expected):
        case Channel.VALUE:
            return replace(expected, has_value=False, afters=())
        case Channel.ARGUMENT:
            return replace(expected, afters=())
        case Channel.OUTPUT:
            return replace(expected, printed=None)
        case Channel.FILE:
            return replace(expected, written=expected.written[1:])
    return expected


def checked_part(task_key: TaskKey, reading: int, case_key: CaseKey, reference: Outcome, of: Outcome) -> Value:
    """What a case's checker is given as the result."""
    task, case = task_key.task, case_key.case
    expected = _from_reference(task, task_key.readings[reading], case, reference, case_key.answers[reading].procedure)
    match checked_channel(case, expected):
        case Channel.ARGUMENT:
            name = expected.afters[0][0][0]
            arguments = of.calls[0].arguments if of.calls else ()
            return next((each.after for each in arguments if parameter_name(each, expected.parameters) == name), None)
        case Channel.OUTPUT:
            return of.said if expected.only_said else of.printed
        case Channel.FILE:
            return dict(of.written).get(expected.written[0][0])
    return of.value


def checked_channel(case: Case, expected: Expectation) -> Channel | None:
    if not case.check or expected.raises:
        return None
    if expected.procedure and expected.afters and expected.afters[0]:
        return Channel.ARGUMENT
    no_value = expected.procedure or (case.kind in (CaseKind.CODE, CaseKind.PROGRAM) and expected.value is None)
    if no_value and (expected.printed or (case.kind is CaseKind.PROGRAM and not expected.written)):
        return Channel.OUTPUT
    return Channel.FILE if no_value and expected.written else Channel.VALUE


def _from_reference(task: Task, reading: Reading, case: Case, outcome: Outcome, procedure: bool) -> Expectation:
    is_call = case.kind in (CaseKind.CALL, CaseKind.GENERATE)
    is_result = bool(outcome.calls) and outcome.calls[-1].result is outcome.value
    not_looked_at = is_result and (task.result is ResultRule.IGNORED or (is_call and task.result is ResultRule.NONE))
    lenient = procedure and task.result is not ResultRule.NONE
    in_place = {name for name, contract in task.arguments if contract is Contract.IN_PLACE}
    afters = tuple(
        tuple(
            (name, argument.after)
            for argument in call.arguments
            if (name := parameter_name(argument, reading.parameters)) in in_place
        )
        for call in outcome.calls
    )
    compares_printed = not is_call or reading.prints or case.stated.prints is not None
    return Expectation(
        parameters=reading.parameters,
        has_value=case.kind is not CaseKind.PROGRAM and not lenient and not not_looked_at,
        value=outcome.value,
        procedure=procedure,
        afters=afters if is_call else (),
        printed=outcome.printed if compares_printed else None,
        only_said=reading.quiet and case.kind is not CaseKind.PROGRAM and not _asks_for_silence(case),
        calls=outcome.calls,
        raises=case.stated.raises or allowed_error(case, outcome),
        raised_at=outcome.snippet_line if case.kind is CaseKind.CODE else None,
        message=case.stated.message,
        exit_code=outcome.exit_code if case.kind is CaseKind.PROGRAM and reading.exits else None,
        written=outcome.written,
    )


def _asks_for_silence(case: Case) -> bool:
    return case.compare.text == "exact" or (case.stated.prints is not None and not case.stated.prints.strip())


def allowed_error(case: Case, outcome: Outcome) -> str | None:
    """The entry of `may_raise` that covers what the reference raised."""
    if case.generate is None or outcome.error is None:
        return None
    allowed = set(map(class_name, case.generate.may_raise))
    return next((name for name in outcome.error.types if name in allowed), None)


def stated_expectation(reading: Reading, case_key: CaseKey) -> Expectation:
    stated = case_key.case.stated
    listed = case_key.stated.outcome.value if case_key.stated else None
    values = list(listed.items) if isinstance(listed, Node) else []
    value = values.pop(0) if stated.returns is not None else None
    afters = tuple(zip((name for name, _ in stated.after), values, strict=True))
    return Expectation(
        parameters=reading.parameters,
        has_value=stated.returns is not None,
        value=value,
        afters=(afters,) if afters else (),
        printed=stated.prints,
        raises=stated.raises,
        message=stated.message,
        exit_code=stated.exit_code,
    )
