import io
from dataclasses import fields, replace

import pytest

from grader.model.results import CaseResult, Verdict
from grader.report.json_results import submission_json
from grader.report.student_page import staff_page, student_page
from grader.report.terminal import case_text, print_check
from grader.report.view import student_view
from tests.report.samples import HIDDEN, RESULT, RUN, SECRET, result_of


def _everything_a_student_gets(view):
    stream = io.StringIO()
    print_check(RUN, view, verbose=True, stream=stream)
    cases = [case_text(case, view.sources) for task in view.tasks for case in task.cases]
    return [student_page(RUN, view), submission_json(view), stream.getvalue(), "\n".join(cases), repr(view)]


def test_the_sample_fills_every_field_of_a_case():
    assert all(getattr(HIDDEN, field.name) for field in fields(CaseResult))


@pytest.mark.parametrize("verdict", Verdict)
def test_a_hidden_case_keeps_only_what_is_allowed(verdict):
    (seen,) = student_view(result_of(replace(HIDDEN, verdict=verdict))).tasks[0].cases
    assert seen == CaseResult(HIDDEN.id, True, HIDDEN.weight, verdict, seen.message, hint=HIDDEN.hint)
    assert SECRET not in seen.message
    assert bool(seen.message) == (verdict is not Verdict.PASSED)


def test_nothing_hidden_reaches_a_student_even_after_the_staff_page_was_rendered():
    assert SECRET in staff_page(RUN, RESULT)
    assert SECRET in submission_json(RESULT)
    for output in _everything_a_student_gets(student_view(RESULT)):
        assert SECRET not in output
        assert HIDDEN.hint in output


def test_a_hidden_failure_does_not_mark_its_line():
    assert 'class="at"' in staff_page(RUN, result_of(HIDDEN))
    assert 'class="at"' not in student_page(RUN, student_view(result_of(HIDDEN)))


def test_release_shows_hidden_cases_but_not_what_is_for_the_staff():
    for output in _everything_a_student_gets(student_view(RESULT, release_hidden=True)):
        assert SECRET in output
        assert "Two files differ" not in output


@pytest.mark.parametrize("render", [student_page, print_check])
def test_student_renderers_refuse_a_raw_result(render):
    with pytest.raises(TypeError, match="student_view"):
        render(RUN, RESULT)
