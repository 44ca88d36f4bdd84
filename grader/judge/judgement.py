"""Holds one outcome to what was expected of it."""

from collections.abc import Iterable
from dataclasses import dataclass

from grader.judge.channels.exception import raised
from grader.judge.channels.table import BY_POSITION, VALUE_LAST
from grader.judge.comparers import describe_error
from grader.judge.evidence import Expectation
from grader.judge.sessions import Line, lines_of_session
from grader.model.observation import Ending, Outcome
from grader.model.results import Finding, Note, Shown, Verdict
from grader.model.spec import Case, Task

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
        return failures_among(self.findings)


def failures_among(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(finding for finding in findings if finding.verdict is not Verdict.PASSED)


def judge(task: Task, case: Case, expected: Expectation, outcome: Outcome) -> Judgement:
    if case.stated.session and (wrong := wrong_line(task, case, expected, outcome)):
        return wrong[1]
    if outcome.ending is not Ending.RETURNED and not (expected.raises and raised(expected, outcome)):
        return Judgement(Verdict(outcome.ending.value), _what_was_wanted(expected, outcome), completed=False)
    findings = [finding for row in BY_POSITION for finding in row.compare(task, case, expected, outcome)]
    notes = tuple(note for row in VALUE_LAST for note in row.notes(task, case, expected, outcome))
    return with_findings(Judgement(Verdict.PASSED, notes=notes), findings)


def wrong_line(task: Task, case: Case, expected: Expectation, outcome: Outcome) -> tuple[Line, Judgement] | None:
    """The first line of a session that is wrong, and how."""
    for line in lines_of_session(task, case, expected, outcome):
        if not (judgement := judge(task, line.case, line.expected, line.outcome)).passed:
            return line, judgement
    return None


def with_findings(judgement: Judgement, findings: list[Finding]) -> Judgement:
    ranked = sorted([*judgement.findings, *findings], key=lambda finding: _RANK.index(finding.verdict))
    return Judgement(ranked[0].verdict if ranked else Verdict.PASSED, tuple(ranked), judgement.notes)


def _what_was_wanted(expected: Expectation, outcome: Outcome) -> tuple[Finding, ...]:
    """One finding for a run that did not finish, so that a report can still show Expected beside Got."""
    verdict = Verdict(outcome.ending.value)
    got = Shown(describe_error(outcome.error) if outcome.error else f"({verdict.replace('_', ' ')})")
    for row in VALUE_LAST:
        if wanted := row.wanted(expected):
            return (Finding(verdict, row.channel, "", *wanted, got),)
    return ()
