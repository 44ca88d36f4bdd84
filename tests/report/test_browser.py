"""The pages in Chromium."""

from dataclasses import replace
from fractions import Fraction
from urllib.parse import unquote

import pytest
from axe_playwright_python.sync_playwright import Axe

from grader.model.files import Location, Source
from grader.model.results import Repair, Status, Verdict
from grader.report.class_page import ROWS_AT_ONCE, Notice, class_page
from grader.report.course_page import Listed, course_page, overview
from grader.report.groups import group_id
from grader.report.names import page_name
from grader.report.student_page import staff_page, student_page
from grader.report.summary import summarise
from grader.report.view import student_view
from tests.report.samples import HOSTILE, RESULT, RUN, case, hostile_result, key_of, result_of, value_case


def _class(results, notices=(), run=RUN):
    return class_page(run, [summarise(result) for result in results], key_of(results[0]), notices)


def _answering(got, id, mark=0, **fields):
    return result_of(value_case("1", "total([1])", "1", got), id=id, mark=mark, **fields)


def _ordinary_class():
    results = [replace(RESULT, id=f"s{number:02}") for number in range(6)]
    results.append(replace(RESULT, id="s07", status=Status.NEEDS_REVIEW, mark=None))
    return _class(results, [Notice("Handed in nothing", list("abcdefghijk")), Notice("Changed", ["s01"], urgent=False)])


PAGES = {
    "student": lambda: student_page(RUN, student_view(replace(RESULT, unchecked_mark=Fraction(1)))),
    "staff": lambda: staff_page(RUN, replace(RESULT, status=Status.NEEDS_REVIEW, mark=None)),
    "class": _ordinary_class,
    "course": lambda: course_page(
        [Listed("a", overview("a", "A", [summarise(RESULT)])), Listed("b", overview("c", "", [])), Listed("d", None)]
    ),
}
HOSTILE_RUN = replace(RUN, name=HOSTILE, title=HOSTILE, python=HOSTILE)
HOSTILE_PAGES = {
    "student": lambda: student_page(HOSTILE_RUN, student_view(hostile_result())),
    "staff": lambda: staff_page(HOSTILE_RUN, hostile_result()),
    "class": lambda: _class([hostile_result()] * 5, [Notice(HOSTILE, [HOSTILE])], HOSTILE_RUN),
    "course": lambda: course_page([Listed(HOSTILE, overview(HOSTILE, HOSTILE, [summarise(hostile_result())]))]),
}


def _unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")


def _fits_a_phone(page):
    """Nothing scrolls sideways, and no card cuts off what it holds."""
    page.set_viewport_size({"width": 320, "height": 640})
    return page.evaluate("[...document.querySelectorAll('html, .card')].every(e => e.scrollWidth <= e.clientWidth)")


@pytest.mark.parametrize("name", PAGES)
def test_accessible_in_the_light_on_a_desk_and_in_the_dark_on_a_phone(visit, name):
    page = visit(PAGES[name]())
    _unfold(page)
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    found = Axe().run(page)
    assert found.violations_count == 0, found.generate_report()

    page.emulate_media(color_scheme="dark")
    assert _fits_a_phone(page)
    assert page.evaluate(background) != light
    found = Axe().run(page)
    assert found.violations_count == 0, found.generate_report()

    page.emulate_media(media="print")
    assert page.evaluate(background) == "rgb(255, 255, 255)"


@pytest.mark.parametrize("name", HOSTILE_PAGES)
def test_hostile_text_stays_text(visit, name):
    page = visit(HOSTILE_PAGES[name]())
    _unfold(page)
    text = page.inner_text("body")
    assert "<b>x</b></script></title>\"'><img src=x onerror=alert(1)>[red]\\x1b[31m\\u202e" in text
    assert not {"\x1b", "\u202e"} & set(text)
    assert page.locator("img, [onerror], b:text-is('x')").count() == 0
    assert _fits_a_phone(page)


def test_the_policy_stops_a_script_that_got_in(browser):
    page = browser.new_page()
    page.set_content(PAGES["student"]().replace("<main>", "<main><script>document.title = 'ran'</script>"))
    assert page.title() == "s01 Ünï · Lists and dice"
    page.close()


def test_a_students_page(visit):
    page = visit(student_page(RUN, student_view(RESULT)))
    assert page.inner_text("#mark").split() == ["2.7", "out", "of", "7"]
    mutation, output = page.locator("#task-1 tbody.bad").all()
    before, expected, got = mutation.locator("tr:nth-child(3) td").all_inner_texts()
    assert before.split("\n")[::2] == ["a_list was", "[1, 1, 1, 3]"]
    assert expected.startswith("a_list should become") and got.startswith("a_list is still")
    assert mutation.locator(".got mark").inner_text() == "1, 1, 1"
    assert output.locator(".got mark").inner_text() == "·"
    assert "· is a space" in output.inner_text()
    assert output.bounding_box()["y"] < page.locator("#task-1 .good").bounding_box()["y"]
    assert page.inner_text("#attempts .counted").split()[-5:] == ["3", "×", "90%", "=", "2.7"]

    traceback = page.locator(".frames").first
    assert not traceback.is_visible()
    page.emulate_media(media="print")
    assert traceback.evaluate("e => e.checkVisibility() || !CSS.supports('selector(::details-content)')")
    page.emulate_media(media="screen")
    page.click("#task-2 .why .see a")
    assert page.inner_text(":target code").strip() == "return dice[0] + total(dice[1:])"


def test_a_notebooks_line_is_named_by_its_cell_and_linked(visit):
    notebook = Source("学生 01 (1).ipynb", "a = 1\nb = 2\nc = 3\nd = 4\n", ((1, 1), (3, 5)))
    failure = case("1", Verdict.RAISED, location=Location(notebook.name, 4))
    page = visit(student_page(RUN, student_view(result_of(failure, sources=(notebook,)))))
    page.get_by_role("link", name="cell 5, line 2").click()
    assert page.inner_text(":target").split("\n") == ["2", "d = 4"]
    assert page.locator(".cell").all_inner_texts() == ["Cell 1", "Cell 5"]


def test_the_table_sorts_searches_and_lists_a_group(visit):
    results = [
        _answering("1", "s10", 2, name="s10 Ünï"),
        _answering("None", "s9", Fraction(1, 2)),
        _answering("None", "s2"),
        replace(_answering("0", "s3"), status=Status.NEEDS_REVIEW, mark=None),
    ]
    page = visit(_class(results))
    names = page.locator("#students tbody th a")
    page.click("th[data-sort=name] button")
    assert names.all_inner_texts() == ["s2", "s3", "s9", "s10 Ünï"]
    page.click("th[data-sort='0'] button")
    assert names.all_inner_texts() == ["s3", "s2", "s9", "s10 Ünï"]
    page.click("th[data-sort='0'] button")
    assert names.all_inner_texts() == ["s10 Ünï", "s9", "s2", "s3"]
    page.fill("#search", "UNI")
    assert names.all_inner_texts() == ["s10 Ünï"]
    page.fill("#search", "needs review")
    assert names.all_inner_texts() == ["s3"]

    largest = page.locator(".group").first
    assert f"- group: {group_id(results[1].tasks[0])}" in largest.inner_text()
    largest.get_by_role("button", name="List these students").click()
    assert names.all_inner_texts() == ["s9", "s2"]
    page.click("#everyone")
    assert names.count() == 4


def test_one_students_explanation_and_edit_stand_under_their_name(visit):
    def mended(id):
        result = result_of(replace(value_case("1", "total([1])", "1", "7"), message=f"Only {id}."), id=id)
        repair = Repair("call", "a call", Location("lists.py", 9), ("old",), (f"<b>{id}</b>",))
        return replace(result, tasks=(replace(result.tasks[0], repair=repair),))

    page = visit(_class([mended("s01"), mended("s02")]))
    shared = page.inner_text(".group > summary") + page.inner_text(".shared")
    assert "total([1])" in shared and "A lead for 2 of 2: look at a call" in shared and "s01" not in shared
    assert all(words in page.inner_text(".example") for words in ("by s01", "Only s01.", "+ <b>s01</b>"))


def test_a_large_class_draws_few_rows_and_searches_them_all(visit):
    page = visit(_class([_answering(str(number % 90), f"s{number:04}") for number in range(1500)]))
    rows = page.locator("#students tbody tr")
    assert rows.count() == ROWS_AT_ONCE
    page.click("#more")
    assert rows.count() > ROWS_AT_ONCE
    page.fill("#search", "s1499")
    assert rows.count() == 1


@pytest.mark.parametrize("scripts", [True, False])
def test_links_reach_pages_with_awkward_names(browser, tmp_path, scripts):
    ids = ["学生 01", "s01 Ünï [b]", "a#b%20c&d", "../up", "javascript:alert(1)", "=1+1"]
    results = [_answering("2", id) for id in ids]
    for folder in ("staff", "students"):
        (tmp_path / folder).mkdir()
    for result in results:
        name = f"{page_name(result.id)}.html"
        (tmp_path / "staff" / name).write_text(staff_page(RUN, result), encoding="utf-8")
        (tmp_path / "students" / name).write_text(student_page(RUN, student_view(result)), encoding="utf-8")
    (tmp_path / "index.html").write_text(_class(results), encoding="utf-8")
    page = browser.new_page(java_script_enabled=scripts)
    page.goto((tmp_path / "index.html").as_uri())
    links = [unquote(link.get_attribute("href")) for link in page.locator("#students a").all()]
    assert links == [f"{folder}/{page_name(id)}.html" for id in ids for folder in ("staff", "students")]
    page.locator("#students th a").nth(2).click()
    assert "do not send" in page.inner_text("header")
    page.get_by_role("link", name="own page").click()
    assert page.inner_text("h1") == ids[2] and "do not send" not in page.inner_text("header")
    page.close()
