"""What a student is shown of the attempts that don't count, and what only the staff are."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from grader.model.files import Location
from grader.model.results import Repair
from grader.model.submission import Submission
from grader.pipeline.submission import student_result
from grader.report.json_results import submission_json
from grader.report.student_page import staff_page, student_page
from grader.report.view import student_view
from tests.report.samples import HOSTILE, RUN

SPEC = """
    penalty_regime: 1, 2, ...
    deadline: {due: "2026-03-27 17:00", zone: UTC, penalty_percent: 50}
    tasks:
      - {function: double, cases: [{call: double(2)}, {call: double(5)}, {call: double(31337), hidden: true}]}
      - {function: quadruple, cases: [{call: quadruple(3)}, {call: quadruple(1)}]}
"""
RIGHT = "def double(n):\n    return 2 * n\ndef quadruple(n):\n    return double(double(n))\n"
SQUARES = RIGHT.replace("2 * n", "n * n")
CRASHES = RIGHT.replace("2 * n", "2 * number")
CHOSEN = (("work.py", "work.py"),)
DUE = datetime(2026, 3, 27, 17, tzinfo=UTC)
REPAIR = Repair("name", "a name", Location("work.py", 2), ("    return 2 * number",), (f"    MENDED {HOSTILE}",))


@pytest.fixture
def attempts(make_key, grade):
    """`attempts(*sources)` gives the result that stands. Every task with a failure has a repair."""
    key, graded = make_key(SPEC, RIGHT), {}

    def attempts(*sources, last_at=DUE):
        handed_in = []
        for number, source in enumerate(sources, 1):
            graded[source] = result = graded.get(source) or grade(key, source)
            tasks = [replace(task, repair=REPAIR if task.mark < task.max_mark else None) for task in result.tasks]
            at = last_at if number == len(sources) else DUE
            handed_in.append((Submission("s01", sources=result.sources, chosen=CHOSEN, submitted_at=at), tasks))
        return student_result(key.spec, handed_in)

    return attempts


def test_the_latest_attempt_is_shown_in_full_and_its_links_lead_to_its_own_code(attempts, visit):
    page = visit(student_page(RUN, student_view(attempts(RIGHT, SQUARES, CRASHES))))
    page.click("#attempts summary")
    assert "double(5)" in page.inner_text("#attempts details")
    assert "Expected 10, but got 25" in page.inner_text("#attempts details")
    assert "NameError" in page.inner_text("#latest")
    page.click("#latest-task-1 .see a")
    assert "2 * number" in page.inner_text("#latest .source > :target")
    page.click("#latest-task-2 a:text('that task')")
    assert page.locator("#latest-task-1 > :target").count() == 1
    ids = page.eval_on_selector_all("[id]", "all => all.map(each => each.id)")
    assert len(ids) == len(set(ids))
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_right_attempt_that_came_late_says_so(attempts):
    result = attempts(RIGHT + "# first\n", RIGHT, last_at=DUE + timedelta(hours=3))
    assert "Handed in 3 hours late" in student_page(RUN, student_view(result)).partition('id="latest"')[2]


def test_the_json_has_the_latest_whole_and_the_first_failures_of_the_others(attempts):
    first, second, third = json.loads(submission_json(attempts(RIGHT, SQUARES, CRASHES)))["attempts"]
    assert "tasks" not in first
    assert second["abridged"]
    assert [case["test"] for case in second["tasks"][0]["cases"]] == ["double(5)"]
    assert [case["verdict"] for case in third["tasks"][0]["cases"]] == ["raised"] * 3


def test_fifty_attempts_make_a_small_page(attempts):
    few, many = (student_page(RUN, student_view(attempts(RIGHT, *[SQUARES, CRASHES] * n))) for n in (1, 25))
    assert len(many) - len(few) < 48 * 1500


def test_hidden_cases_are_sealed_in_every_attempt(attempts):
    only_hidden = RIGHT.replace("2 * n", "2 * n % 100")
    result = attempts(RIGHT, only_hidden, SQUARES)
    assert staff_page(RUN, result).count("double(31337)") == 3
    view = student_view(result)
    for output in (repr(view), student_page(RUN, view), submission_json(view)):
        assert "31337" not in output and "62674" not in output


@pytest.mark.parametrize("release_hidden", [False, True])
def test_the_edit_is_for_the_staff_alone(attempts, release_hidden):
    result = attempts(SQUARES, CRASHES, CRASHES + "\n")
    assert staff_page(RUN, result).count("MENDED") == 2  # In two attempts. `quadruple` points to `double` instead.
    view = student_view(result, release_hidden=release_hidden)
    for output in (repr(view), student_page(RUN, view), submission_json(view)):
        assert "MENDED" not in output


def test_the_edit_stands_under_the_first_failing_public_case(attempts, visit):
    page = visit(staff_page(RUN, attempts(SQUARES)))
    first, hidden = page.locator("#task-1 tbody.bad").all()
    assert "every public case of the task passes" in first.locator(".repair").inner_text()
    assert first.locator("del").inner_text() == "return 2 * number"
    assert first.locator("del mark").all_inner_texts()[-1].endswith("number")
    assert "<b>x</b>" in first.locator("ins").inner_text()
    assert hidden.locator(".repair").count() == 0
