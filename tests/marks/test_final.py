"""Attempts, lateness and overrides, on results made up for the purpose."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.marks.attempts import attempt_penalty, attempts_to_grade
from grader.marks.final import final_result
from grader.marks.lateness import late_penalty, lateness, show_lateness
from grader.marks.tasks import total
from grader.model.overrides import Override
from grader.model.results import Status, SubmissionResult, TaskResult
from grader.model.spec import Deadline, Spec
from grader.model.submission import Submission
from grader.spec.settings import parse_penalty_regime

DUE = datetime(2026, 3, 1, 17, tzinfo=UTC)
DEADLINE = Deadline(DUE, grace_minutes=10, penalty_percent=Fraction(10), cap_percent=Fraction(35))
SPEC = Spec("a", "A", (), penalty_regime=parse_penalty_regime("10, 20, ..."), deadline=DEADLINE)
quick = settings(max_examples=100, derandomize=True, database=None, deadline=None)


def attempt(mark, late=timedelta(0), manual=False, flagged=False):
    tasks = [TaskResult("work", None if mark is None else Fraction(mark), Fraction(10))]
    tasks += [TaskResult("style", None, Fraction(5), manual=True)] * manual
    time = None if flagged else DUE + late
    result = total(SubmissionResult("s01", Status.GRADED, None, Fraction(0), tasks=tuple(tasks), submitted_at=time))
    return Submission("s01", submitted_at=time, flagged_late=flagged), result


def word(**decision):
    return Override("s01", reason="Agreed.", **decision)


@pytest.mark.parametrize(
    ("regime", "percents"),
    [
        ("10, 20, ...", [0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 100]),
        ("0, 0, 5, 10, ...", [0, 0, 0, 5, 10, 15]),
        ("33.3, 66.7, ...", [0, Fraction("33.3"), Fraction("66.7"), 100]),
        ("10, 25", [0, 10, 25, 25]),
    ],
)
def test_coderunner_regimes(regime, percents):
    assert [attempt_penalty(parse_penalty_regime(regime), n + 1) for n in range(len(percents))] == percents


def test_a_repeat_of_the_previous_answer_is_no_attempt():
    handed_in = [Submission("s01", digest=digest) for digest in "aabba"]
    assert [each.digest for each in attempts_to_grade(handed_in, SPEC.penalty_regime)] == ["a", "b", "a"]
    assert attempts_to_grade(handed_in[:4], None) == [handed_in[3]]


@pytest.mark.parametrize(
    ("late", "percent"),
    [
        (timedelta(days=-3), 0),
        (timedelta(minutes=10), 0),
        (timedelta(minutes=10, seconds=1), 10),
        (timedelta(hours=24), 10),
        (timedelta(hours=24, seconds=1), 20),
        (timedelta(days=400), 35),
    ],
)
def test_each_day_begun_counts_from_the_deadline(late, percent):
    assert late_penalty(DEADLINE, lateness(DEADLINE, DUE + late)) == percent


def test_lateness_is_real_time_when_the_clocks_change():
    london = ZoneInfo("Europe/London")
    deadline = Deadline(datetime(2026, 3, 29, 0, 30, tzinfo=london), penalty_percent=Fraction(1), per="hour")
    assert late_penalty(deadline, lateness(deadline, datetime(2026, 3, 29, 2, 30, tzinfo=london))) == 1


def test_lateness_is_shown_rounded_up():
    assert show_lateness(timedelta(days=1, seconds=1)) == "1 day 1 minute"


def test_the_best_attempt_counts_after_both_penalties():
    result = final_result(SPEC, [attempt(5), attempt(8), attempt(9, timedelta(hours=1))], [])
    assert [each.mark for each in result.attempts] == [5, Fraction("7.2"), Fraction("6.48")]
    assert (result.mark, [each.counted for each in result.attempts]) == (Fraction("7.2"), [False, True, False])


def test_an_attempt_marked_as_it_arrives_pays_for_its_number():
    third = final_result(SPEC, [attempt(10, timedelta(hours=1))], [], this_attempt=3)
    assert third.mark == Fraction("7.2")
    assert third.adjustments[0].message == "This is attempt 3, which costs 20% of the mark."
    first = final_result(SPEC, [attempt(10)], [], this_attempt=1)
    assert (first.mark, [note.message for note in first.notes]) == (10, ["This is attempt 1."])


def test_an_unmarked_attempt_holds_up_the_mark_only_if_it_could_win():
    assert final_result(SPEC, [attempt(8), attempt(None)], []).status is Status.NEEDS_REVIEW
    assert final_result(SPEC, [attempt(9), attempt(None)], []).mark == 9


def test_penalties_apply_to_a_manual_mark_but_not_to_a_total():
    late = [attempt(10, timedelta(hours=1), manual=True)]
    assert final_result(SPEC, late, []).mark is None
    assert final_result(SPEC, late, [word(task="style", mark=Fraction(5))]).mark == Fraction("13.5")
    assert final_result(SPEC, late, [word(mark=Fraction(14))]).mark == 14


def test_a_mark_of_zero_is_a_mark():
    assert final_result(SPEC, [attempt(10)], [word(mark=Fraction(0))]).mark == 0
    assert final_result(SPEC, [attempt(10, manual=True)], [word(task="style", mark=Fraction(0))]).mark == 10


def test_late_with_no_time_is_not_guessed():
    flagged = [attempt(10, flagged=True)]
    result = final_result(SPEC, flagged, [])
    assert (result.status, result.mark) == (Status.NEEDS_REVIEW, None)
    assert "`submitted`" in result.review[0]
    assert final_result(SPEC, flagged, [word(submitted=DUE + timedelta(hours=25))]).mark == 8
    assert final_result(replace(SPEC, deadline=None), flagged, []).mark == 10


marks = st.fractions(0, 10, max_denominator=21)
attempts = st.lists(st.builds(attempt, marks, st.timedeltas(timedelta(-2), timedelta(6))), min_size=1, max_size=12)


@quick
@given(attempts)
def test_the_mark_is_the_best_attempt_and_the_exact_sum_of_its_parts(graded):
    result = final_result(SPEC, graded, [])
    assert result.mark == result.tasks[0].mark + sum(each.amount for each in result.adjustments)
    assert 0 <= result.mark <= max(each.mark for _, each in graded)
    if len(graded) > 1:
        assert result.mark == max(each.mark for each in result.attempts)
        assert result.mark >= final_result(SPEC, graded[:-1], []).mark


@quick
@given(attempts, st.timedeltas(timedelta(0), timedelta(9)))
def test_an_extension_never_lowers_a_mark(graded, extension):
    assert final_result(SPEC, graded, [word(due=DUE + extension)]).mark >= final_result(SPEC, graded, []).mark


@quick
@given(attempts, marks, marks)
def test_a_total_stands_and_the_parts_still_add_up(graded, task_mark, whole):
    result = final_result(SPEC, graded, [word(mark=whole), word(task="work", mark=task_mark)])
    assert (result.mark, result.tasks[0].mark) == (whole, task_mark)
    assert task_mark + sum(each.amount for each in result.adjustments) == whole
