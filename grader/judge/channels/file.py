"""The files that a case names under `writes`."""

from collections.abc import Iterator
from dataclasses import replace

from grader.formats.markdown import code
from grader.judge.channels.row import Row, gives_no_value
from grader.judge.comparers import check_text
from grader.judge.evidence import Expectation
from grader.judge.text import show_text
from grader.model.key import Reading
from grader.model.observation import Call, Outcome
from grader.model.results import Channel, Finding, Shown, Verdict
from grader.model.spec import Case, Compare, Task
from grader.model.values import Value

_MOST_SHOWN = 5


class FileRow(Row):
    channel, observed, position = Channel.FILE, ("written", "opened"), 4

    def from_reference(self, base: Expectation, task: Task, reading: Reading, case: Case, did: Outcome) -> Expectation:
        return replace(base, written=did.written)

    def compare(self, task: Task, case: Case, expected: Expectation, outcome: Outcome) -> Iterator[Finding]:
        for name, text in expected.written:
            yield check_written(name, text, dict(outcome.written).get(name), case.compare)

    def compares_anything(self, case: Case, expected: Expectation) -> bool:
        return bool(case.writes)

    def behaviour(self, outcome: Outcome, call: Call | None, prints: bool) -> list[Value]:
        return [part for file in outcome.written for part in file]

    def sweep_covers(self, case: Case) -> bool:
        return not case.writes

    def for_checker(self, case: Case, expected: Expectation, outcome: Outcome) -> tuple[Value, Expectation] | None:
        if not (gives_no_value(case, expected) and expected.written):
            return None
        return dict(outcome.written).get(expected.written[0][0]), replace(expected, written=expected.written[1:])

    def has_effect(self, outcome: Outcome) -> bool:
        return bool(outcome.written)

    def labels(self, finding: Finding) -> tuple[str, str]:
        return f"{finding.name} should hold", f"{finding.name} holds"

    def example(self, case: Case, expected: Expectation, outcome: Outcome | None) -> Iterator[tuple[str, str]]:
        for at, (name, text) in enumerate(expected.written):
            if not text:
                yield f"doesn't write {name}" if text is None else f"leaves the file {name} empty", ""
            elif at < _MOST_SHOWN:
                yield f"Afterwards, {code(name)} holds:", text


def check_written(name: str, expected: str | None, got: str | None, compare: Compare) -> Finding:
    if expected is not None and got is not None:
        if compare.text != "exact":
            expected, got = expected.removeprefix("\ufeff"), got.removeprefix("\ufeff")
        return check_text(expected, got, compare, name)
    shown = [Shown("(no such file)" if text is None else show_text(text)) for text in (expected, got)]
    if expected is got:
        return Finding(Verdict.PASSED, Channel.FILE, "", name, shown[0], shown[1])
    message = f"Your code did not write `{name}`." if got is None else f"Your code should not write `{name}` here."
    return Finding(Verdict.WRONG_OUTPUT, Channel.FILE, message, name, shown[0], shown[1])
