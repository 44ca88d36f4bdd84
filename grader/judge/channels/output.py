"""What is printed, and asked."""

from collections.abc import Iterator
from dataclasses import replace

from grader.judge.channels.row import CALLS, Row, gives_no_value
from grader.judge.comparers import check_text
from grader.judge.dialogue import Screen, is_dialogue
from grader.judge.evidence import Expectation
from grader.judge.printed import Sought, check_asking, check_forbidden, check_patterns, check_screen, examples_of
from grader.judge.text import show_text
from grader.judge.words import readings_of
from grader.model.key import Reading
from grader.model.observation import Call, Outcome
from grader.model.results import Channel, Finding, Shown, Verdict
from grader.model.spec import Case, CaseKind, Stated, Task
from grader.model.values import Value

_LABELS: dict[str, str] = {
    Sought.TEXT: "should print",
    Sought.LINES: "should include",
    Sought.NUMBERS: "should have the numbers",
    Sought.PATTERN: "should include text like",
    Sought.FORBIDDEN: "should not include",
    Sought.QUESTION: "should then",
    Sought.VARIETY: "should give",
}


class OutputRow(Row):
    channel, observed, position = Channel.OUTPUT, ("printed", "said", "reads", "asked"), 2

    def from_reference(self, base: Expectation, task: Task, reading: Reading, case: Case, did: Outcome) -> Expectation:
        stated, screen = case.stated, Screen(did, case)
        compared = case.kind not in CALLS or reading.prints or stated.prints is not None
        replaced = stated.matches or stated.never_matches or case.compare.text == "ignored"
        silence = case.compare.text == "exact" or (stated.prints is not None and not stated.prints.strip())
        only_said = reading.quiet and case.kind is not CaseKind.PROGRAM and not silence
        printed = screen.text if compared and not replaced else None
        return replace(self.from_stated(base, stated, []), printed=printed, only_said=only_said, sample=screen.text)

    def from_stated(self, base: Expectation, stated: Stated, values: list[Value]) -> Expectation:
        base = replace(base, matches=stated.matches, never_matches=stated.never_matches)
        return replace(base, printed=stated.prints, asks_again=stated.asks_again)

    def compare(self, task: Task, case: Case, expected: Expectation, outcome: Outcome) -> Iterator[Finding]:
        if is_dialogue(case):
            findings = list(_compare_dialogue(case, expected, outcome))
            # Each shows the whole screen, so one is enough.
            yield from [each for each in findings if each.verdict is not Verdict.PASSED][:1] or findings[-1:]
        elif expected.printed is not None:
            finding = _check_printed(case, expected.printed, outcome, expected.only_said)
            is_silent = finding.verdict is Verdict.PASSED and not (
                expected.printed or (finding.got and finding.got.text)
            )
            if not is_silent or case.kind is CaseKind.PROGRAM:
                yield finding

    def compares_anything(self, case: Case, expected: Expectation) -> bool:
        if expected.matches or expected.never_matches or expected.asks_again is not None:
            return True
        if case.compare.text == "numbers":
            return any(readings_of(expected.printed or ""))
        if case.compare.text == "contains":
            return bool((expected.printed or "").strip())
        return case.stated.prints is not None or bool(expected.printed)

    def behaviour(self, outcome: Outcome, call: Call | None, prints: bool) -> list[Value]:
        return [outcome.printed if prints else "", outcome.asked]

    def sweep_covers(self, case: Case) -> bool:
        return not case.reply

    def for_checker(self, case: Case, expected: Expectation, outcome: Outcome) -> tuple[Value, Expectation] | None:
        only_prints = case.kind is CaseKind.PROGRAM and not expected.written
        if not (gives_no_value(case, expected) and (expected.printed or only_prints)):
            return None
        printed = outcome.said if expected.only_said else Screen(outcome, case).text
        return printed, replace(expected, printed=None)

    def has_effect(self, outcome: Outcome) -> bool:
        return bool(outcome.printed)

    def wanted(self, expected: Expectation) -> tuple[str, Shown] | None:
        if expected.asks_again:
            return Sought.QUESTION, Shown("ask for another line")
        if expected.matches:
            return Sought.PATTERN, Shown(show_text("\n".join(examples_of(expected.matches, expected.sample))))
        return ("", Shown(show_text(expected.printed))) if expected.printed and expected.value is None else None

    def labels(self, finding: Finding) -> tuple[str, str]:
        return (_LABELS[finding.name], "the screen") if finding.name else ("should print", "printed")

    def contradiction(self, task: Task, who: str, finding: Finding, wanted: str, seen: str) -> str:
        if finding.name == Sought.QUESTION:
            return f"{who} does not do what `asks_again` states: it should {wanted.strip('`')} after the last one."
        keys: dict[str, str] = {Sought.PATTERN: "matches", Sought.FORBIDDEN: "never_matches"}
        return f"what {who} prints is not what `{keys.get(finding.name, 'prints')}` states. {finding.message}"

    def example(self, case: Case, expected: Expectation, outcome: Outcome | None) -> Iterator[tuple[str, str]]:
        if not is_dialogue(case):
            yield from [("It prints:", expected.printed)] if expected.printed else ()
            return
        if expected.asks_again is not None:
            yield "then asks for another line" if expected.asks_again else "then asks for no more", ""
        if outcome and outcome.printed and (expected.printed is not None or expected.matches or case.check):
            yield (
                f"The screen {'may look' if _freedom(case) else 'looks'} like this. {_freedom(case)}".strip(),
                outcome.printed,
            )
        elif expected.printed:
            yield f"It prints this. {_freedom(case)}".strip(), expected.printed
        if expected.matches:
            yield (
                "What it prints must hold text that fits each of these patterns, in order:",
                "\n".join(expected.matches),
            )
        if expected.never_matches:
            yield "What it prints must hold nothing that fits these patterns:", "\n".join(expected.never_matches)


def _compare_dialogue(case: Case, expected: Expectation, outcome: Outcome) -> Iterator[Finding]:
    screen = Screen(outcome, case)
    if expected.asks_again is not None:
        yield check_asking(expected.asks_again, outcome.asked, () if case.reply else case.input, screen)
    if expected.never_matches:
        yield check_forbidden(expected.never_matches, screen)
    if expected.matches:
        yield check_patterns(expected.matches, expected.sample, screen)
    if expected.printed is not None:
        finding = _check_printed(case, expected.printed, outcome, expected.only_said)
        if expected.printed or finding.verdict is not Verdict.PASSED or expected.asks_again is None:
            yield finding


def _check_printed(case: Case, wanted: str, outcome: Outcome, only_said: bool) -> Finding:
    """Compares all that was printed; and if that is wrong, with `only_said`, just what the case itself printed.

    All of it comes first because a student may wrap what the reference leaves to a given function.
    """
    if is_dialogue(case):
        finding = check_screen(wanted, Screen(outcome, case), case.compare)
    else:
        finding = check_text(wanted, outcome.printed, case.compare)
    if finding.verdict is Verdict.PASSED or not only_said:
        return finding
    return _check_printed(case, wanted, replace(outcome, printed=outcome.said, reads=()), only_said=False)


def _freedom(case: Case) -> str:
    """What a handout says of how far the student's words may differ."""
    prompts = "Word the prompts as you like." if case.compare.prompts == "ignored" else ""
    text = {
        "contains": "You may add text of your own around what it prints.",
        "numbers": "Only the numbers that it prints are compared, so print no others.",
    }.get(case.compare.text, "")
    if case.stated.matches or case.check:
        text = "It is only one of the right answers."
    return f"{prompts} {text}".strip()
