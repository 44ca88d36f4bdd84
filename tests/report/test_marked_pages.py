"""What the staff said, on the pages in Chromium, and the pages on paper."""

from dataclasses import replace
from fractions import Fraction

import pytest
from axe_playwright_python.sync_playwright import Axe

from grader.marks.overrides import override_task
from grader.model.files import Location, Source
from grader.model.marking import Marked
from grader.model.overrides import Override
from grader.model.results import AdjustmentKind, Comment, RubricLine, TaskResult
from grader.report.class_page import MEANINGS, class_page
from grader.report.student_page import student_page
from grader.report.summary import summarise
from grader.report.view import student_view
from tests.report.samples import HOSTILE, RUN, case, key_of, result_of, value_case

NOTEBOOK = Source("work.ipynb", "a = 1\nb = 2\nc = 3\nd = 4\n", ((1, 1), (3, 5)))
WRONG = value_case("1", "total([1])", "1", "7")


def _item(marks, *lines):
    return RubricLine(str(marks), Fraction(marks), "Unclear *names*", tuple(Location(NOTEBOOK.name, n) for n in lines))


def _marked(mark, items, comments=(), by_rubric=True):
    marked = Marked("s01", task="style", mark=Fraction(mark), rubric=items, by_rubric=by_rubric, comments=comments)
    task = override_task(TaskResult("style", None, Fraction(3), manual=True), [marked])
    return student_page(RUN, student_view(replace(result_of(case("1"), sources=(NOTEBOOK,)), tasks=(task,))))


def _class(results):
    return class_page(RUN, list(map(summarise, results)), key_of(results[0]))


def _with(result, **fields):
    return replace(result, tasks=(replace(result.tasks[0], **fields),))


def test_items_add_up_and_say_where_the_mark_is_held(visit):
    for page, column, words in [
        (_marked("1.5", (_item(-1), _item("-0.5"))), ["3", "−1", "−0.5", "1.5 / 3"], "from full marks"),
        (_marked(2, (_item(2),)), ["+2", "2 / 3"], "Mark"),
        (_marked(0, (_item(-4),)), ["3", "−4", "+1", "0 / 3"], "comes to −1, but the mark is held at 0"),
        (_marked(3, (_item(1),)), ["3", "+1", "−1", "3 / 3"], "comes to 4, but the mark is held at full marks"),
        (_marked("8/3", (_item("-1/3"),)), ["3", "−0.33", "2.67 / 3"], "before the items were rounded"),
        (_marked(3, ()), ["3", "0", "3 / 3"], "No item applies"),
        (_marked(1, (_item(-1),), by_rubric=False), ["−1", "1 / 3"], "in place of these items"),
    ]:
        table = visit(page).locator(".rubric")
        assert table.locator("td.number").all_inner_texts() == column
        assert words in table.inner_text()


def test_pins_stand_under_their_lines_and_none_is_lost(visit):
    comments = (
        Comment(f"## Try\nfor x in a:\n    print(x)\n\n|a|\n|-:|\n|1|\n\n{HOSTILE}", Location(NOTEBOOK.name, 4)),
        Comment("Past the end", Location(NOTEBOOK.name, 99)),
        Comment("In another file", Location("notes.txt", 2)),
    )
    page = visit(_marked(2, (_item(-1, 3, 1),), comments))
    page.get_by_role("link", name="cell 5, line 2").click()
    assert page.inner_text(":target code") == "d = 4"
    assert page.inner_text(":target + .pin pre") == "for x in a:\n    print(x)"
    assert page.locator(".pin .pill").all_inner_texts() == ["−1", "counted once"]
    assert all(each in page.inner_text("#task-1") for each in ("Past the end", "In another file", "notes.txt, line 2"))
    assert page.locator("img, a:not([href^='#'])").count() == 0
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        found = Axe().run(page)
        assert found.violations_count == 0, found.generate_report()


@pytest.mark.parametrize(("share", "sign"), [(1, "✓"), (Fraction(1, 2), "✎")])
def test_an_overridden_task_has_no_cross_and_paper_has_no_passes(visit, share, sign):
    result = result_of(WRONG, case("2"))
    [task] = result.tasks
    task = override_task(task, [Override("s01", task=task.id, mark=task.max_mark * share, reason="Agreed.")])
    page = visit(student_page(RUN, student_view(replace(result, tasks=(task,)))))
    assert page.inner_text(".sign") == sign
    assert page.is_visible(".good")
    page.emulate_media(media="print")
    assert page.is_visible(".bad") and not page.is_visible(".good")


def test_a_group_shows_its_comments_and_who_has_them(visit):
    said = [("For **all**",), ("For **all**", "For two"), ("For **all**", "For two")]
    page = visit(_class([_with(result_of(WRONG, id=f"s0{n}"), comments=each) for n, each in enumerate(said)]))
    text = " ".join(page.inner_text(".group").split())
    assert "Their comment For all A comment for 2 of the 3 For two" in text and "grader mark" in text
    found = Axe().run(page)
    assert found.violations_count == 0, found.generate_report()


def test_back_and_reload_keep_the_tables_group_search_and_order(visit, tmp_path):
    (tmp_path / "staff").mkdir()
    (tmp_path / "staff/a2.html").write_text("<link rel=icon href=data:,>", encoding="utf-8")
    others = result_of(value_case("1", "total([1])", "1", "None"), id="a3")
    page = visit(_class([*(result_of(WRONG, id=id) for id in ("a1", "a2", "b1")), others]))
    page.get_by_role("button", name="List these students").click()
    page.fill("#search", "a")
    page.dblclick("th[data-sort=name] button")
    page.get_by_role("link", name="Students", exact=True).click()
    names = page.locator("#students tbody th a")
    names.first.click()
    page.wait_for_url("**/a2.html")
    for come_back in (page.go_back, page.reload):
        come_back()
        assert (names.all_inner_texts(), page.input_value("#search")) == (["a2", "a1"], "a")
        assert page.get_attribute("th[data-sort=name]", "aria-sort") == "descending"


@pytest.mark.parametrize("tasks", [5, 20])
def test_every_column_fits_on_paper(visit, tasks):
    result = result_of(case("1"), name="A student with a rather long name")
    many = tuple(replace(result.tasks[0], id=f"remove_all_the_triplets_{n}") for n in range(tasks))
    key = key_of(result)
    key = replace(key, tasks=tuple(replace(key.tasks[0], task=replace(key.tasks[0].task, id=it.id)) for it in many))
    page = visit(class_page(RUN, [summarise(replace(result, tasks=many))], key))
    page.set_viewport_size({"width": 700, "height": 1000})
    page.emulate_media(media="print")
    last = page.locator("#students thead th").last.bounding_box()
    assert last["x"] + last["width"] <= 700


def test_every_kind_of_adjustment_is_explained():
    assert set(AdjustmentKind) <= set(MEANINGS)
