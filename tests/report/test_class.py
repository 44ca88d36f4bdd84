"""What the class page works out, and how students are grouped."""

import pickle
from dataclasses import replace
from fractions import Fraction

import pytest

from grader.formats.records import dump_record, load_record
from grader.model.files import Location, Source
from grader.model.results import Adjustment, Note, Status, Verdict
from grader.report.analytics import marks_of, task_rates
from grader.report.class_groups import groups_of
from grader.report.class_page import MOST_GROUPS, Notice, class_page
from grader.report.groups import group_id
from grader.report.markup import percent
from grader.report.summary import Summary, summarise
from tests.report.samples import RAISED, RESULT, RUN, SOURCE, case, key_of, result_of, value_case


def _answers(*gots, **fields):
    """The right answer to each case is 1."""
    return result_of(*(value_case(str(n), f"total({n})", "1", got) for n, got in enumerate(gots, 1)), **fields)


def _group(result, **changes):
    return group_id(replace(result.tasks[0], **changes))


def test_the_distribution_leaves_out_those_with_no_mark():
    results = [result_of(mark=mark) for mark in (0, Fraction(1, 5), 1, Fraction(599, 300), 2, 3)]
    results.append(replace(results[0], status=Status.NEEDS_REVIEW, mark=None))
    marks = marks_of([summarise(result) for result in results])
    assert (marks.students, marks.graded, marks.full) == (7, 6, 2)
    assert marks.bins == (1, 1, 0, 0, 0, 1, 0, 0, 0, 1, 2)
    assert (marks.mean, marks.median) == (Fraction(2459, 1800), Fraction(899, 600))


def test_a_rate_is_never_rounded_to_all_or_none():
    assert [percent(part, 1000) for part in (0, 1, 500, 999, 1000)] == [0, 1, 50, 99, 100]


def test_a_case_that_nearly_everyone_fails_is_flagged_but_not_for_syntax_errors():
    results = [_answers("1", "1")] + [_answers("1", "0")] * 9
    results += [result_of(case("1", Verdict.SYNTAX_ERROR), case("2", Verdict.SYNTAX_ERROR))] * 200
    (rate,) = task_rates(key_of(results[0]), [summarise(result) for result in results])
    assert [(each.passed, each.ran, each.suspect) for each in rate.cases] == [(10, 10, False), (1, 10, True)]
    (rate,) = task_rates(key_of(results[0]), [summarise(results[1])] * 4)
    assert not rate.cases[1].suspect


def test_nobody_is_grouped_for_passing_or_for_the_graders_fault():
    assert _group(_answers("1")) is None
    assert _group(result_of(case("1", Verdict.GRADER_ERROR), case("2", Verdict.NOT_RUN))) is None


def test_a_groups_id_outlasts_a_persons_word():
    result = _answers("0")
    override = (Adjustment("override", Fraction(1), "Generous."),)
    assert _group(result) == _group(result, adjustments=override, comments=("Hello",), mark=Fraction(1))
    assert _group(result) != _group(result, id="other")


def test_the_same_broken_rule_on_another_line_is_the_same_group():
    def breaking(name, line):
        rule = Adjustment("rule", Fraction(-2), f"Line {line} uses `{name}`.", Location("lists.py", line))
        return _group(_answers("1"), adjustments=(replace(rule, cause=("forbid", name)),))

    assert breaking("sorted", 2) == breaking("sorted", 12) != breaking("while", 2)


def test_groups_come_largest_first_with_their_smallest_input():
    def answering(id, *gots):
        tests = ("f([1, 2, 3])", "f([1, 2])", "f([])")
        return result_of(*(value_case(test, test, "1", got) for test, got in zip(tests, gots, strict=True)), id=id)

    results = [answering("s01", "0", "1", "1"), answering("s02", "None", "0", "0")]
    results += [answering("s03", "None", "0", "1"), answering("s04", "None", "2", "1")]
    large, small = groups_of(key_of(results[0]), [summarise(result) for result in results])
    assert (large.size, large.example.id, large.smaller.source) == (3, "s03", "f([1, 2])")
    assert large.headline == "`f([1, 2, 3])`: expected `1`, got `None`"
    assert (small.size, small.fault.test, small.smaller) == (1, "f([1, 2, 3])", None)


def test_another_diagnosis_is_another_group():
    def diagnosed(kind, line):
        return _group(result_of(replace(RAISED, diagnoses=(Note(kind, f"Line {line}", Location("lists.py", line)),))))

    assert diagnosed("empty_sequence", 1) == diagnosed("empty_sequence", 2) != diagnosed("off_by_one", 1)


def test_the_sample_is_the_function_with_its_failing_line():
    fault = summarise(result_of(RAISED)).tasks[0].fault
    assert fault.sample.split("\n") == SOURCE.text.split("\n")[6:9]
    assert fault.sample_line == 3


def test_a_summary_is_small_whatever_was_handed_in_and_can_be_stored():
    source = Source("lists.py", "".join(f"x = {line}\n" for line in range(1, 50_000)))
    failure = replace(value_case("1", "t" * 9000, "e" * 9000, "g" * 9000), location=Location("lists.py", 700))
    summary = summarise(result_of(replace(failure, message="m" * 9000), sources=(source,)))
    fault = summary.tasks[0].fault
    assert fault.sample.split("\n")[fault.sample_line - 1] == "x = 700"
    assert len(dump_record(summary)) < 2500
    assert load_record(Summary, dump_record(summary)) == pickle.loads(pickle.dumps(summary)) == summary


def test_what_needs_a_person_comes_first_and_the_rarest_reason_leads():
    manual = replace(RESULT.tasks[2], mark=None)
    waiting = replace(RESULT, status=Status.NEEDS_REVIEW, mark=None, tasks=(manual,), review=())
    summaries = [summarise(waiting)] * 30 + [summarise(replace(waiting, review=("A broken zip.",)))]
    page = class_page(RUN, summaries, key_of(waiting), [Notice("Handed in nothing", ["s99"]), Notice("Empty", [])])
    order = [page.index(text) for text in ("s99", "A broken zip.", "awaits a person", "<h2>Marks")]
    assert order == sorted(order) and "Empty" not in page


def test_an_unconfined_run_is_flagged():
    summaries = [summarise(_answers("1"))]
    assert "Nothing needs a person" in class_page(RUN, summaries, key_of(_answers("1")))
    assert "Not confined" in class_page(replace(RUN, confined=False), summaries, key_of(_answers("1")))


def test_groups_past_the_limit_are_counted():
    summaries = [summarise(_answers(f"'{number}'")) for number in range(MOST_GROUPS + 3)]
    page = class_page(RUN, summaries, key_of(_answers("1")))
    assert page.count('class="group"') == MOST_GROUPS and "3 more groups" in page


@pytest.mark.parametrize("students", [0, 1])
def test_an_empty_class_and_a_spec_worth_nothing(students):
    result = replace(result_of(), max_mark=Fraction(0))
    assert "Nobody’s code went wrong" in class_page(RUN, [summarise(result)] * students, key_of(result))
