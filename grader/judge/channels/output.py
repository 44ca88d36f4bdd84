"""What is printed."""

from collections.abc import Iterator
from dataclasses import replace

from grader.judge.channels.row import CALLS, Row, gives_no_value
from grader.judge.comparers import check_text
from grader.judge.evidence import Expectation
from grader.judge.text import first_difference, show_text
from grader.model.key import Reading
from grader.model.observation import Call, Outcome
from grader.model.results import Channel, Finding, Shown
from grader.model.spec import Case, CaseKind, Stated, Task
from grader.model.values import Value


class OutputRow(Row):
    channel, observed, position = Channel.OUTPUT, ("printed", "said"), 2

    def from_reference(self, base: Expectation, task: Task, reading: Reading, case: Case, did: Outcome) -> Expectation:
        compared = case.kind not in CALLS or reading.prints or case.stated.prints is not None
        silence = case.compare.text == "exact" or (case.stated.prints is not None and not case.stated.prints.strip())
        only_said = reading.quiet and case.kind is not CaseKind.PROGRAM and not silence
        return replace(base, printed=did.printed if compared else None, only_said=only_said)

    def from_stated(self, base: Expectation, stated: Stated, values: list[Value]) -> Expectation:
        return replace(base, printed=stated.prints)

    def compare(self, task: Task, case: Case, expected: Expectation, outcome: Outcome) -> Iterator[Finding]:
        if expected.printed is None:
            return
        # A student may wrap what the reference leaves to a given function, so all that was printed is tried first.
        narrowed = expected.only_said and first_difference(expected.printed, outcome.printed, case.compare)
        printed = outcome.said if narrowed else outcome.printed
        if expected.printed or printed or case.kind is CaseKind.PROGRAM:
            yield check_text(expected.printed, printed, case.compare)

    def compares_anything(self, case: Case, expected: Expectation) -> bool:
        return case.stated.prints is not None or bool(expected.printed)

    def behaviour(self, outcome: Outcome, call: Call | None, prints: bool) -> list[Value]:
        return [outcome.printed if prints else ""]

    def sweep_covers(self, case: Case) -> bool:
        return True

    def for_checker(self, case: Case, expected: Expectation, outcome: Outcome) -> tuple[Value, Expectation] | None:
        only_prints = case.kind is CaseKind.PROGRAM and not expected.written
        if not (gives_no_value(case, expected) and (expected.printed or only_prints)):
            return None
        return outcome.said if expected.only_said else outcome.printed, replace(expected, printed=None)

    def has_effect(self, outcome: Outcome) -> bool:
        return bool(outcome.printed)

    def wanted(self, expected: Expectation) -> tuple[str, Shown] | None:
        return ("", Shown(show_text(expected.printed))) if expected.printed and expected.value is None else None

    def labels(self, finding: Finding) -> tuple[str, str]:
        return "should print", "printed"

    def contradiction(self, task: Task, who: str, finding: Finding, wanted: str, seen: str) -> str:
        return f"what {who} prints is not what `prints` states. {finding.message}"

    def example(self, case: Case, expected: Expectation, outcome: Outcome | None) -> Iterator[tuple[str, str]]:
        if expected.printed:
            yield "It prints:", expected.printed
