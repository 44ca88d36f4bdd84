"""The exception that a case should raise."""

from collections.abc import Iterator
from dataclasses import replace

from grader.formats.text import clip
from grader.judge.channels.row import Row
from grader.judge.comparers import class_name, describe_error, is_a
from grader.judge.evidence import Expectation
from grader.judge.show import show
from grader.model.key import Reading
from grader.model.observation import Call, Ending, Error, Outcome
from grader.model.results import Channel, Finding, Shown, Verdict
from grader.model.spec import Case, CaseKind, Stated, Task
from grader.model.values import Value


class ExceptionRow(Row):
    channel, observed, position = Channel.EXCEPTION, ("end", "snippet_line"), 0

    def from_reference(self, base: Expectation, task: Task, reading: Reading, case: Case, did: Outcome) -> Expectation:
        raises = case.stated.raises or allowed_error(case, did)
        raised_at = did.snippet_line if case.kind is CaseKind.CODE else None
        return replace(base, raises=raises, raised_at=raised_at, message=case.stated.message)

    def from_stated(self, base: Expectation, stated: Stated, values: list[Value]) -> Expectation:
        return replace(base, raises=stated.raises, message=stated.message)

    def compare(self, task: Task, case: Case, expected: Expectation, outcome: Outcome) -> Iterator[Finding]:
        if not expected.raises:
            return
        error = raised(expected, outcome)
        if error and expected.raised_at not in (None, outcome.snippet_line) and is_a(error, expected.raises):
            yield raised_elsewhere(expected.raises, error, case.source, expected.raised_at or 0, outcome.snippet_line)
        else:
            yield check_raised(expected.raises, expected.message, error, outcome.value)

    def compares_anything(self, case: Case, expected: Expectation) -> bool:
        return bool(expected.raises)

    def behaviour(self, outcome: Outcome, call: Call | None, prints: bool) -> list[Value]:
        return []  # A run in which the function raised is known by its ending alone.

    def sweep_covers(self, case: Case) -> bool:
        return True

    def wanted(self, expected: Expectation) -> tuple[str, Shown] | None:
        return ("", Shown(expected.raises)) if expected.raises else None

    def example(self, case: Case, expected: Expectation, outcome: Outcome | None) -> Iterator[tuple[str, str]]:
        if expected.raises:
            message = "" if expected.message is None else f" with the message {show(expected.message, 300)}"
            is_early = 0 < (expected.raised_at or 0) < len(case.source.strip().splitlines())
            where = f", on line {expected.raised_at} of the example" if is_early else ""
            yield f"raises {class_name(expected.raises)}{message}{where}", ""


def raised(expected: Expectation, outcome: Outcome) -> Error | None:
    """The exception that ended the run. An exit counts as one where the case asks for SystemExit."""
    if outcome.ending is Ending.EXITED and expected.raises == "SystemExit" and not outcome.detail:
        return Error(("SystemExit",), "")
    return outcome.error if outcome.ending is Ending.RAISED else None


def allowed_error(case: Case, outcome: Outcome) -> str | None:
    """The entry of `may_raise` that covers what the reference raised."""
    if case.generate is None or outcome.error is None:
        return None
    allowed = set(map(class_name, case.generate.may_raise))
    return next((name for name in outcome.error.types if name in allowed), None)


def check_raised(name: str, message: str | None, error: Error | None, value: Value) -> Finding:
    """The code must raise `name` or a subclass of it, and give `message` if one is stated."""
    wanted = Shown(name if message is None else f"{name}: {message}")
    if error is None:
        text = f"This should raise {name}, but it " + ("did not." if value is None else f"returned `{show(value)}`.")
        return Finding(Verdict.WRONG_VALUE, Channel.EXCEPTION, text, "", wanted, Shown("no exception"))
    seen = Shown(describe_error(error))
    if not is_a(error, name):
        text = f"This should raise {name}, but it raised {seen.text}"
    elif message is not None and not _says(error, message):
        text = f"{name} is right, but its message should be `{show(message)}`, not `{show(error.message)}`."
    else:
        return Finding(Verdict.PASSED, Channel.EXCEPTION, "", "", wanted, seen)
    return Finding(Verdict.RAISED, Channel.EXCEPTION, text, "", wanted, seen)


def raised_elsewhere(name: str, error: Error, source: str, wanted: int, seen: int) -> Finding:
    """The right exception from the wrong line of a snippet. Line 0 is its final expression."""
    lines = source.splitlines()
    right, wrong = (
        f"`{clip(lines[at - 1].strip(), 80)}`" if 0 < at <= len(lines) else "the end of the case"
        for at in (wanted, seen)
    )
    message = f"{name} should come from {right}, but it came from {wrong}."
    return Finding(Verdict.RAISED, Channel.EXCEPTION, message, "", Shown(name), Shown(describe_error(error)))


def _says(error: Error, message: str) -> bool:
    """Whether the error has this message. `str()` of a KeyError puts quotes round it."""
    said = error.message.rstrip()
    return said == message.rstrip() or ("KeyError" in error.types and said == repr(message))
