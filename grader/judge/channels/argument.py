"""What becomes of the arguments that have a contract."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from grader.judge.channels.row import CALLS, Row
from grader.judge.comparers import changed, check_separate, parameter_name
from grader.judge.contrast import contrast, for_handout, has_tables, integer_leeway, leeway, present, unmarked
from grader.judge.differences import differences
from grader.judge.equality import IDENTICAL, same
from grader.judge.evidence import Expectation
from grader.judge.remarks import remark
from grader.judge.show import show, show_marked
from grader.model.key import Reading
from grader.model.observation import Argument, Call, Outcome
from grader.model.results import Channel, Finding, Note, Shown, Verdict
from grader.model.spec import Case, CaseKind, Compare, Contract, Stated, Task
from grader.model.values import Value

_MOST_MARKED = 40
_MOST_CALLS_SHOWN = 5


class ArgumentRow(Row):
    channel, observed, position = Channel.ARGUMENT, ("calls",), 5

    def from_reference(self, base: Expectation, task: Task, reading: Reading, case: Case, did: Outcome) -> Expectation:
        calls = did.calls if case.kind in CALLS else ()
        changes = (_under(Contract.IN_PLACE, task, base, call.arguments) for call in calls)
        return replace(base, afters=tuple(tuple((name, each.after) for name, each in call) for call in changes))

    def from_stated(self, base: Expectation, stated: Stated, values: list[Value]) -> Expectation:
        afters = tuple(zip(dict(stated.after), values[stated.returns is not None :], strict=True))
        return replace(base, afters=(afters,) if afters else ())

    def compare(self, task: Task, case: Case, expected: Expectation, outcome: Outcome) -> Iterator[Finding]:
        if case.kind in CALLS:
            yield from _compare_in_place(task, case, expected, outcome)
        if task.arguments:
            yield from _compare_unchanged(task, case, expected, outcome)

    def compares_anything(self, case: Case, expected: Expectation) -> bool:
        return any(expected.afters)

    def behaviour(self, outcome: Outcome, call: Call | None, prints: bool) -> list[Value]:
        return [each.after for each in call.arguments if changed(each)] if call else []

    def sweep_covers(self, case: Case) -> bool:
        return case.compare.sharing != "separate"

    def for_checker(self, case: Case, expected: Expectation, outcome: Outcome) -> tuple[Value, Expectation] | None:
        if not (expected.procedure and expected.afters and expected.afters[0]):
            return None
        argument = _passed(expected, outcome, 0).get(expected.afters[0][0][0])
        return argument.after if argument else None, replace(expected, afters=())

    def values(self, expected: Expectation) -> list[Value]:
        return [value for call in expected.afters for _, value in call]

    def notes(self, task: Task, case: Case, expected: Expectation, outcome: Outcome) -> Iterable[Note]:
        contracts = dict(task.arguments)
        for argument in (each for call in outcome.calls for each in call.arguments):
            name = parameter_name(argument, expected.parameters)
            if name not in contracts and case.kind is not CaseKind.CODE and changed(argument):
                message = f"Your function changes `{name}`. That costs no marks here, but it may surprise its caller."
                yield Note("changed_argument", message)

    def wanted(self, expected: Expectation) -> tuple[str, Shown] | None:
        return next(((name, present(value)) for call in expected.afters for name, value in call), None)

    def labels(self, finding: Finding) -> tuple[str, str]:
        should = "should stay" if finding.is_as_before(finding.expected) else "should become"
        did = "is still" if finding.is_as_before(finding.got) else "became"
        return f"{finding.name} {should}", f"{finding.name} {did}"

    def contradiction(self, task: Task, who: str, finding: Finding, wanted: str, seen: str) -> str:
        unchanged = (finding.name, Contract.UNCHANGED) in task.arguments
        if any(side and side.grids for side in (finding.expected, finding.got)):
            if unchanged:
                return f"{who} changes `{finding.name}`, but its contract is `unchanged`."
            return f"what {who} leaves is not what the spec states. {finding.message}"
        if unchanged:
            return f"{who} changes `{finding.name}` to {seen}, but its contract is `unchanged`."
        return f"{who} leaves `{finding.name}` as {seen}, but the spec asks for {wanted}."

    def example(self, case: Case, expected: Expectation, outcome: Outcome | None) -> Iterator[tuple[str, str]]:
        for number, afters in enumerate(expected.afters[:_MOST_CALLS_SHOWN]):
            passed = _passed(expected, outcome, number) if outcome else {}
            for name, value in afters:
                stays = name in passed and same(passed[name].before, value, IDENTICAL)
                does = f"leaves {name} as" if stays else f"changes {name} to"
                shown = for_handout(value)
                if shown.grids:
                    yield f"It {does} this{leeway(case.compare)}:", shown.text
                else:
                    yield f"{does} {shown.text}{integer_leeway(case.compare, value)}", ""


def check_in_place(name: str, before: Value, expected: Value, after: Value, compare: Compare) -> Finding:
    """An `in_place` argument must end as the reference leaves it."""
    is_right = same(expected, after, compare)
    if table := _table_in_place(name, before, expected, after, compare, is_right):
        return table
    to_change = show_marked(before, differences(before, expected, compare, _MOST_MARKED)[0])
    if is_right:
        return Finding(Verdict.PASSED, Channel.ARGUMENT, "", name, show_marked(expected), show_marked(after), to_change)
    wanted, seen = differences(expected, after, compare, _MOST_MARKED)
    goal = "stay" if same(before, expected, IDENTICAL) else "become"
    state = "is still" if same(before, after, IDENTICAL) else "became"
    read_out = f"`{name}` should {goal} `{show(expected)}`, but it {state} `{show(after)}`."
    message = read_out + remark(name, expected, after, compare)
    shown = show_marked(expected, wanted), show_marked(after, seen)
    return Finding(Verdict.WRONG_MUTATION, Channel.ARGUMENT, message, name, *shown, to_change, read_out=read_out)


def _table_in_place(
    name: str, before: Value, expected: Value, after: Value, compare: Compare, is_right: bool
) -> Finding | None:
    """The finding for an argument that is shown as a table. Sides that read alike are labelled as being the same."""
    if is_right and has_tables(expected):
        verdict, message, wanted, seen = Verdict.PASSED, "", present(expected), present(after)
    elif not is_right and (table := contrast(name, expected, after, compare)):
        verdict, message, wanted, seen = Verdict.WRONG_MUTATION, table.sentences, table.expected, table.got
        state = "is as it was" if same(before, after, IDENTICAL) else "is not as it should be"
        message = f"After the call, `{table.subject}` {state}. {message}"
    else:
        return None
    if not wanted.grids and not seen.grids:
        return None
    alike = (unmarked(side) for side, value in ((wanted, expected), (seen, after)) if same(before, value, IDENTICAL))
    given = next(alike, None)
    if given is None:
        to_change = None if is_right else contrast(name, before, expected, IDENTICAL)
        given = to_change.expected if to_change else present(before)
        given = present(before, title="Before the call: ") if given.text in (wanted.text, seen.text) else given
    return Finding(verdict, Channel.ARGUMENT, message, name, wanted, seen, given)


def check_unchanged(name: str, before: Value, after: Value) -> Finding:
    """An `unchanged` argument must be as the caller left it, at every depth."""
    given = present(before)
    if same(before, after, IDENTICAL):
        return Finding(Verdict.PASSED, Channel.ARGUMENT, "", name, given, given, given)
    if table := contrast(name, before, after, IDENTICAL):
        part = "" if table.subject == name else f" The change is in `{table.subject}`."
        message = f"Your function changed `{name}`, but must leave it as it was.{part} {table.sentences}"
        sides = table.expected, table.got, unmarked(table.expected)
        return Finding(Verdict.WRONG_MUTATION, Channel.ARGUMENT, message, name, *sides)
    wanted, seen = differences(before, after, IDENTICAL, _MOST_MARKED)
    how = "" if show(before) == show(after) else f" from `{show(before)}` to `{show(after)}`"
    message = f"Your function changed `{name}`{how}, but must leave it as it was."
    message += "" if how else remark(name, before, after, IDENTICAL)
    shown = show_marked(before, wanted), show_marked(after, seen)
    return Finding(Verdict.WRONG_MUTATION, Channel.ARGUMENT, message, name, *shown, show_marked(before))


def _compare_in_place(task: Task, case: Case, expected: Expectation, outcome: Outcome) -> Iterator[Finding]:
    for number, afters in enumerate(expected.afters):
        for name, wanted in afters:
            if (argument := _passed(expected, outcome, number).get(name)) is None:
                message = f"The case never got as far as passing `{name}` to `{task.function}`."
                yield Finding(Verdict.WRONG_MUTATION, Channel.ARGUMENT, message, name, present(wanted))
                continue
            finding = check_in_place(name, argument.before, wanted, argument.after, case.compare)
            if finding.verdict is Verdict.PASSED and case.compare.sharing == "separate":
                shared = check_separate(name, wanted, argument.after, Verdict.WRONG_MUTATION, Channel.ARGUMENT)
                finding = shared or finding
            yield finding


def _compare_unchanged(task: Task, case: Case, expected: Expectation, outcome: Outcome) -> list[Finding]:
    """Checks `unchanged` arguments: by the tables of values, which read best, and then by all that they hold."""

    def check(arguments: Iterable[Argument]) -> list[Finding]:
        kept = _under(Contract.UNCHANGED, task, expected, arguments)
        return [check_unchanged(name, each.before, each.after) for name, each in kept]

    findings = check(each for call in outcome.calls for each in call.arguments if case.kind is not CaseKind.CODE)
    if any(each.verdict is not Verdict.PASSED for each in findings):
        return findings
    deeper = [each for each in check(outcome.changes) if each.verdict is not Verdict.PASSED]
    return deeper[:1] or findings


def _under(contract: Contract, task: Task, expected: Expectation, of: Iterable[Argument]) -> list[tuple[str, Argument]]:
    """The arguments that have this contract, each with its name."""
    named = ((parameter_name(each, expected.parameters), each) for each in of)
    return [(name, each) for name, each in named if (name, contract) in task.arguments]


def _passed(expected: Expectation, outcome: Outcome, number: int) -> dict[str, Argument]:
    """The arguments of one call by name; none if the run never made it."""
    calls = outcome.calls[number : number + 1]
    return {parameter_name(each, expected.parameters): each for call in calls for each in call.arguments}
