"""The value of a call, or of a snippet's last expression."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import replace

from grader.formats.syntax_trees import parse
from grader.judge.channels.row import CALLS, Row
from grader.judge.comparers import check_separate, parameter_name
from grader.judge.contrast import contrast, for_handout, integer_leeway, leeway, present
from grader.judge.differences import differences
from grader.judge.equality import borrowed_part, same
from grader.judge.evidence import Expectation
from grader.judge.remarks import along, remark
from grader.judge.show import show, show_marked, subscripts
from grader.model.key import Reading
from grader.model.observation import Call, Outcome
from grader.model.results import Channel, Finding, Note, Shown, Verdict
from grader.model.spec import Case, CaseKind, Compare, Contract, ResultRule, Stated, Task
from grader.model.values import SEQUENCES, TABLES, Node, Value, is_a, is_mutable, type_name


class ValueRow(Row):
    channel, observed, position = Channel.VALUE, ("value", "calls"), 1

    def from_reference(self, base: Expectation, task: Task, reading: Reading, case: Case, did: Outcome) -> Expectation:
        is_result = bool(did.calls) and did.calls[-1].result is did.value
        unseen = task.result is ResultRule.IGNORED or (case.kind in CALLS and task.result is ResultRule.NONE)
        lenient = base.procedure and task.result is not ResultRule.NONE
        has_value = case.kind is not CaseKind.PROGRAM and not lenient and not (is_result and unseen)
        return replace(base, has_value=has_value, value=did.value, calls=did.calls)

    def from_stated(self, base: Expectation, stated: Stated, values: list[Value]) -> Expectation:
        return base if stated.returns is None else replace(base, has_value=True, value=values[0])

    def compare(self, task: Task, case: Case, expected: Expectation, outcome: Outcome) -> Iterator[Finding]:
        if expected.raises:
            return
        if expected.has_value:
            finding = check_value(expected.value, outcome.value, case.compare)
            if finding.verdict is Verdict.PASSED and case.compare.sharing == "separate":
                shared = check_separate("", expected.value, outcome.value, Verdict.WRONG_VALUE, Channel.VALUE)
                finding = shared or next(_shared_with_arguments(task, expected, outcome), finding)
            if finding.verdict is not Verdict.PASSED or _worth_showing(case, expected.value):
                yield finding
        for call in outcome.calls:
            if task.result is ResultRule.NONE and _worth_showing(case, call.result):
                yield check_no_result(call.result)
            elif task.result is ResultRule.NEW and is_mutable(call.result):
                for argument in (each for each in call.arguments if each.after is call.result):
                    yield result_is_argument(parameter_name(argument, expected.parameters), call.result)

    def compares_anything(self, case: Case, expected: Expectation) -> bool:
        return case.stated.returns is not None or (expected.has_value and expected.value is not None)

    def behaviour(self, outcome: Outcome, call: Call | None, prints: bool) -> list[Value]:
        return [call.result if call else outcome.value]

    def sweep_covers(self, case: Case) -> bool:
        return case.compare.sharing != "separate"

    def for_checker(self, case: Case, expected: Expectation, outcome: Outcome) -> tuple[Value, Expectation] | None:
        return outcome.value, replace(expected, has_value=False, afters=())

    def values(self, expected: Expectation) -> list[Value]:
        return [expected.value] if expected.has_value else []

    def notes(self, task: Task, case: Case, expected: Expectation, outcome: Outcome) -> Iterable[Note]:
        if expected.procedure and outcome.value is not None and task.result is ResultRule.COMPARED:
            message = f"Your function needn't return anything, but it returned `{show(outcome.value, 60)}`."
            yield Note("extra_result", f"{message} That in itself costs no marks.")
        if expected.has_value and case.compare.sharing == "any":
            shared = check_separate("", expected.value, outcome.value, Verdict.PASSED, Channel.VALUE)
            if shared:
                yield Note("shared_parts", shared.message)

    def wanted(self, expected: Expectation) -> tuple[str, Shown] | None:
        return ("", present(expected.value)) if expected.has_value else None

    def example(self, case: Case, expected: Expectation, outcome: Outcome | None) -> Iterator[tuple[str, str]]:
        if expected.has_value and not expected.raises and _worth_showing(case, expected.value):
            is_sequence = isinstance(expected.value, Node) and expected.value.kind in SEQUENCES
            order = ", in any order" if is_sequence and case.compare.order == "any" else ""
            verb, shown = "returns" if _ends_in_a_call(case) else "gives", for_handout(expected.value)
            if shown.grids:
                yield f"It {verb} this{leeway(case.compare)}:", shown.text
            else:
                yield f"{verb} {shown.text}{order}{integer_leeway(case.compare, expected.value)}", ""

    def contradiction(self, task: Task, who: str, finding: Finding, wanted: str, seen: str) -> str:
        if any(side and side.grids for side in (finding.expected, finding.got)):
            return f"what {who} gives is not what the spec states. {finding.message}"
        return super().contradiction(task, who, finding, wanted, seen)


def check_value(expected: Value, got: Value, compare: Compare) -> Finding:
    if same(expected, got, compare):
        return Finding(Verdict.PASSED, Channel.VALUE, expected=present(expected), got=present(got))
    if table := contrast("result", expected, got, compare):
        whole = is_a(expected, *TABLES) or is_a(got, *TABLES)
        message = f"{'The result' if whole else f'`{table.subject}`'} is not as expected. {table.sentences}"
        return Finding(Verdict.WRONG_VALUE, Channel.VALUE, message, "", table.expected, table.got)
    wanted, seen = differences(expected, got, compare, most=1)
    read_out = f"Expected `{show(expected)}`, but got `{show(got)}`."
    message = read_out + remark("result", expected, got, compare)
    shown = show_marked(expected, wanted), show_marked(got, seen)
    return Finding(Verdict.WRONG_VALUE, Channel.VALUE, message, "", *shown, read_out=read_out)


def check_no_result(got: Value) -> Finding:
    verdict = Verdict.PASSED if got is None else Verdict.WRONG_VALUE
    message = "" if got is None else f"Your function returned `{show(got)}`, but this task asks it to return nothing."
    return Finding(verdict, Channel.VALUE, message, "", Shown("None"), present(got))


def result_is_argument(name: str, got: Value) -> Finding:
    message = (
        f"Your function returned `{name}` itself, but this task asks for a new {type_name(got)}. "
        "Build a new one, or return a copy."
    )
    return Finding(Verdict.WRONG_VALUE, Channel.VALUE, message, "", Shown(f"a new {type_name(got)}"), Shown(name))


def _shared_with_arguments(task: Task, expected: Expectation, outcome: Outcome) -> Iterator[Finding]:
    """What the reference's result copies from an argument, the student's may not share with theirs.

    A `free` argument is the function's to use up.
    """
    for right, call in zip(expected.calls, outcome.calls, strict=False):
        for wanted, argument in zip(right.arguments, call.arguments, strict=False):
            name, got = parameter_name(argument, expected.parameters), call.result
            is_free = dict(task.arguments).get(name) is Contract.FREE
            if is_free or (path := borrowed_part(right.result, wanted.after, got, argument.after)) is None:
                continue
            part = "" if got is argument.after else "part of "
            message = (
                f"`result{subscripts(got, path)}` is not a copy: it is {part}`{name}` itself, so changing one "
                "changes the other."
            )
            is_table = is_a([*along(got, path)][-1], *TABLES)
            message += " `.copy()` makes a copy." if is_table else " A slice or `.copy()` copies only the outer list."
            shown = show_marked(right.result), show_marked(got, frozenset([path]))
            yield Finding(Verdict.WRONG_VALUE, Channel.VALUE, message, "", *shown)


def _worth_showing(case: Case, value: Value) -> bool:
    """False for the None of a snippet, such as one that ends with `print(…)`."""
    return case.kind is not CaseKind.CODE or value is not None


def _ends_in_a_call(case: Case) -> bool:
    tree = parse(case.source.strip())
    last = tree.body[-1] if tree and tree.body else None
    return isinstance(last, ast.Expr) and isinstance(last.value, ast.Call)
