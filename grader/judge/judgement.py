"""Holds one outcome to what was expected of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from grader.judge import comparers
from grader.judge.equality import IDENTICAL, same
from grader.judge.evidence import Expectation
from grader.judge.show import show, show_marked
from grader.judge.text import first_difference, show_text
from grader.model.observation import Argument, Ending, Error, Outcome
from grader.model.results import Channel, Finding, Note, Shown, Verdict
from grader.model.spec import Case, CaseKind, Contract, ResultRule, Task
from grader.model.values import Node, is_mutable

_RANK = (Verdict.RAISED, Verdict.WRONG_MUTATION, Verdict.WRONG_VALUE, Verdict.WRONG_OUTPUT, Verdict.PASSED)


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    findings: tuple[Finding, ...] = ()
    """The worst first."""
    notes: tuple[Note, ...] = ()
    completed: bool = True
    """False if the code did not run to an end that could be compared."""

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASSED

    @property
    def failures(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.verdict is not Verdict.PASSED)


def judge(task: Task, case: Case, expected: Expectation, outcome: Outcome) -> Judgement:
    error = outcome.error if outcome.ending is Ending.RAISED else _exit_as_error(expected, outcome)
    if outcome.ending is not Ending.RETURNED and not (error and expected.raises):
        return Judgement(Verdict(outcome.ending.value), _what_was_wanted(expected, outcome), completed=False)
    findings = [*_compare_result(task, case, expected, outcome, error), *_compare_effects(case, expected, outcome)]
    if case.kind in (CaseKind.CALL, CaseKind.GENERATE):
        findings += _compare_in_place(task, case, expected, outcome)
    findings += _compare_unchanged(task, case, expected, outcome)
    return with_findings(Judgement(Verdict.PASSED, notes=tuple(_notes(task, case, expected, outcome))), findings)


def with_findings(judgement: Judgement, findings: list[Finding]) -> Judgement:
    ranked = sorted([*judgement.findings, *findings], key=lambda finding: _RANK.index(finding.verdict))
    return Judgement(ranked[0].verdict if ranked else Verdict.PASSED, tuple(ranked), judgement.notes)


def parameter_name(argument: Argument, parameters: tuple[str, ...]) -> str:
    if isinstance(argument.key, str):
        return argument.key
    return parameters[argument.key] if 0 <= argument.key < len(parameters) else f"argument {argument.key + 1}"


def changed(argument: Argument) -> bool:
    return isinstance(argument.before, Node) and not same(argument.before, argument.after, IDENTICAL)


def _exit_as_error(expected: Expectation, outcome: Outcome) -> Error | None:
    if outcome.ending is Ending.EXITED and expected.raises == "SystemExit" and not outcome.detail:
        return Error(("SystemExit",), "")
    return None


def _what_was_wanted(expected: Expectation, outcome: Outcome) -> tuple[Finding, ...]:
    """So that a report can still show Expected beside Got."""
    verdict = Verdict(outcome.ending.value)
    got = Shown(comparers.describe_error(outcome.error) if outcome.error else f"({verdict.replace('_', ' ')})")
    if expected.raises:
        return (Finding(verdict, Channel.EXCEPTION, expected=Shown(expected.raises), got=got),)
    for name, value in (pair for call in expected.afters for pair in call):
        return (Finding(verdict, Channel.ARGUMENT, name=name, expected=show_marked(value), got=got),)
    if expected.printed and expected.value is None:
        return (Finding(verdict, Channel.OUTPUT, expected=Shown(show_text(expected.printed)), got=got),)
    if expected.has_value:
        return (Finding(verdict, Channel.VALUE, expected=show_marked(expected.value), got=got),)
    return ()


def _compare_result(
    task: Task, case: Case, expected: Expectation, outcome: Outcome, error: Error | None
) -> Iterator[Finding]:
    if expected.raises:
        if error and expected.raised_at not in (None, outcome.snippet_line) and comparers.is_a(error, expected.raises):
            yield comparers.raised_elsewhere(
                expected.raises, error, case.source, expected.raised_at or 0, outcome.snippet_line
            )
        else:
            yield comparers.check_raised(expected.raises, expected.message, error, outcome.value)
        return
    if expected.has_value:
        finding = comparers.check_value(expected.value, outcome.value, case.compare)
        if finding.verdict is Verdict.PASSED and case.compare.sharing == "separate":
            shared = comparers.check_separate("", expected.value, outcome.value, Verdict.WRONG_VALUE, Channel.VALUE)
            finding = shared or next(_shared_with_arguments(task, expected, outcome), finding)
        # A snippet that ends with `print(…)` has a value, but not one worth showing.
        if finding.verdict is not Verdict.PASSED or case.kind is not CaseKind.CODE or expected.value is not None:
            yield finding
    for call in outcome.calls:
        if task.result is ResultRule.NONE and (case.kind is not CaseKind.CODE or call.result is not None):
            yield comparers.check_no_result(call.result)
        elif task.result is ResultRule.NEW and is_mutable(call.result):
            for argument in (each for each in call.arguments if each.after is call.result):
                yield comparers.result_is_argument(parameter_name(argument, expected.parameters), call.result)


def _shared_with_arguments(task: Task, expected: Expectation, outcome: Outcome) -> Iterator[Finding]:
    """An argument that may be changed is the function's to use up."""
    for right, call in zip(expected.calls, outcome.calls, strict=False):
        for wanted, argument in zip(right.arguments, call.arguments, strict=False):
            name = parameter_name(argument, expected.parameters)
            if dict(task.arguments).get(name) is not Contract.FREE:
                found = comparers.check_copied(name, right.result, wanted.after, call.result, argument.after)
                yield from filter(None, [found])


def _compare_effects(case: Case, expected: Expectation, outcome: Outcome) -> Iterator[Finding]:
    printed = outcome.printed
    # A student may wrap what the reference leaves to a given function, so all that was printed is tried first.
    if (
        expected.only_said
        and expected.printed is not None
        and first_difference(expected.printed, printed, case.compare)
    ):
        printed = outcome.said
    if expected.printed is not None and (expected.printed or printed or case.kind is CaseKind.PROGRAM):
        yield comparers.check_text(expected.printed, printed, case.compare)
    if expected.exit_code is not None:
        yield comparers.check_exit_code(expected.exit_code, outcome.exit_code)
    written = dict(outcome.written)
    for name, text in expected.written:
        yield comparers.check_written(name, text, written.get(name), case.compare)


def _compare_in_place(task: Task, case: Case, expected: Expectation, outcome: Outcome) -> Iterator[Finding]:
    for number, afters in enumerate(expected.afters):
        reported = outcome.calls[number].arguments if number < len(outcome.calls) else ()
        arguments = {parameter_name(argument, expected.parameters): argument for argument in reported}
        for name, wanted in afters:
            if name not in arguments:
                message = f"The case never got as far as passing `{name}` to `{task.function}`."
                yield Finding(Verdict.WRONG_MUTATION, Channel.ARGUMENT, message, name, show_marked(wanted))
                continue
            argument = arguments[name]
            finding = comparers.check_in_place(name, argument.before, wanted, argument.after, case.compare)
            if finding.verdict is Verdict.PASSED and case.compare.sharing == "separate":
                shared = comparers.check_separate(
                    name, wanted, argument.after, Verdict.WRONG_MUTATION, Channel.ARGUMENT
                )
                finding = shared or finding
            yield finding


def _compare_unchanged(task: Task, case: Case, expected: Expectation, outcome: Outcome) -> list[Finding]:
    """First by the tables that values are compared by, which read best; then by all that the argument holds."""

    def check(arguments: Iterable[Argument]) -> list[Finding]:
        named = ((parameter_name(each, expected.parameters), each) for each in arguments)
        kept = [(name, each) for name, each in named if (name, Contract.UNCHANGED) in task.arguments]
        return [comparers.check_unchanged(name, each.before, each.after) for name, each in kept]

    if not task.arguments:
        return []
    findings = check(each for call in outcome.calls for each in call.arguments if case.kind is not CaseKind.CODE)
    if any(each.verdict is not Verdict.PASSED for each in findings):
        return findings
    deeper = [each for each in check(outcome.changes) if each.verdict is not Verdict.PASSED]
    return deeper[:1] or findings


def _notes(task: Task, case: Case, expected: Expectation, outcome: Outcome) -> Iterator[Note]:
    contracts = dict(task.arguments)
    for argument in (each for call in outcome.calls for each in call.arguments):
        name = parameter_name(argument, expected.parameters)
        if name not in contracts and case.kind is not CaseKind.CODE and changed(argument):
            message = f"Your function changes `{name}`. That costs no marks here, but it may surprise its caller."
            yield Note("changed_argument", message)
    if expected.procedure and outcome.value is not None and task.result is ResultRule.COMPARED:
        message = f"Your function needn't return anything, but it returned `{show(outcome.value, 60)}`."
        yield Note("extra_result", f"{message} That in itself costs no marks.")
    if expected.has_value and case.compare.sharing == "any":
        shared = comparers.check_separate("", expected.value, outcome.value, Verdict.PASSED, Channel.VALUE)
        if shared:
            yield Note("shared_parts", shared.message)
