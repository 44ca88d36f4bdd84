"""Marking in a real browser, at a real desk. One class serves all the tests, each of which begins with no marks."""

import json
from contextlib import contextmanager

import pytest
import yaml
from axe_playwright_python.sync_playwright import Axe

from tests.desk.running import running_desk
from tests.helpers.commands import lay
from tests.report.chromium import chromium

SPEC = """
format: 1
title: Doubling
file: work.*
reference: reference.py
tasks:
  - id: style
    manual: true
    marks: 3
    description: Is it easy to read?
    rubric: [{id: names, marks: -1, text: Unclear names}, {id: long, marks: -0.5, text: Too long}]
  - id: double
    marks: 2
    function: double
    cases: [{id: two, call: double(2)}, {id: secret, call: double(7), hidden: true}]
"""
HOSTILE = "</code><img src=x onerror=window.ran=1><script>window.ran=1</script>"
PADDING = "".join(f"limit_{number} = {number}\n" for number in range(80))
SHOWN = {"output_type": "display_data", "data": {"text/plain": "<Markdown object>", "text/markdown": f"*So* {HOSTILE}"}}
CELLS = [
    {"cell_type": "markdown", "source": f"It is **twice** as much. {HOSTILE} [go](javascript:ran=1)"},
    {"cell_type": "code", "source": f"def double(n):\n    return {HOSTILE!r}\n", "outputs": [SHOWN]},
]
CLASS = {
    "s01/work.py": "def double(n):\n    return n + 2\n",
    "s02/work.py": "def double(x):\n    return x+2  # twice\n",
    "s03/work.py": "def double(number):\n    return number + 2\n",
    "s04/work.py": "def double(y):\n    return y + 2\n",
    "s05/work.py": f"{PADDING}def double(n):\n    return 2 * n\n{PADDING}",
    "s05/notes.txt": "I liked it.",
    "s06/work.ipynb": json.dumps({"nbformat": 4, "cells": CELLS}),
    "s07/a/work.py": "def double(n):\n    return n * 2\n",
    "s07/b/work.py": "def double(n):\n    return n * 3\n",
}


class Tab:
    def __init__(self, page, desk, folder):
        self.page, self.desk, self.folder = page, desk, folder

    def open(self, task=1):
        self.page.goto(f"{self.desk.address}task/{task}/")
        return self.keys()

    def keys(self, *keys):
        """Press them without waiting, and then wait until the page has done all that they ask."""
        for key in keys:
            self.page.keyboard.press(key)
        self.page.wait_for_selector("body[data-ready]:not([data-busy])")
        return self

    def click(self, selector):
        self.page.locator(selector).first.dispatch_event("click")
        return self.keys()

    def text(self, selector):
        return self.page.inner_text(selector)

    def saved(self, part="decisions"):
        path = self.folder / "lab.marks.ann.yaml"
        return yaml.safe_load(path.read_text(encoding="utf-8")).get(part, []) if path.exists() else []

    def given(self, key="items"):
        return {each["student"]: each[key] for each in self.saved() if key in each}

    def from_bob(self, **parts):
        text = yaml.safe_dump({"format": 1, "marker": "bob", **parts})
        (self.folder / "lab.marks.bob.yaml").write_text(text, encoding="utf-8")

    def assert_accessible(self):
        found = Axe().run(self.page, options={"resultTypes": ["violations"]})
        assert found.violations_count == 0, found.generate_report()


@pytest.fixture(scope="module")
def new_tab(tmp_path_factory):
    files = {f"class/{name}": text for name, text in CLASS.items()}
    files["roster.csv"] = "id\n" + "".join(f"s0{number}\n" for number in range(8))
    folder = lay(
        tmp_path_factory.mktemp("desk"), files | {"lab.yaml": SPEC, "reference.py": "double = lambda n: 2 * n"}
    )
    arguments = ("lab.yaml", "class", "--roster", "roster.csv", "--marker", "ann", "--brief", "-j", "1")
    with running_desk(*arguments, cwd=folder) as desk, chromium() as browser:
        context = browser.new_context(viewport={"width": 1280, "height": 800})
        context.set_default_timeout(20_000)

        @contextmanager
        def new_tab():
            page, errors = context.new_page(), []
            page.on("pageerror", lambda error: errors.append(error))
            page.on("dialog", lambda dialog: dialog.accept())
            yield Tab(page, desk, folder)
            page.evaluate("localStorage.clear()")
            page.close()
            assert not errors

        yield new_tab


@pytest.fixture
def tab(new_tab):
    with new_tab() as tab:
        for path in tab.folder.glob("lab.marks.*"):
            path.unlink()
        yield tab


def test_quick_keys_land_on_the_right_students_and_passing_marks_nobody(tab):
    tab.open().keys(
        "1", "Enter", "Enter", "n", "1", "2", "n", "2", "2", "Control+1", "Shift+Digit1", "n", "0", "x", "u"
    )
    assert tab.given() == {"s01": ["names"], "s02": [], "s04": ["names", "long"]}
    assert [tab.text("h1"), tab.keys("u").text("h1")] == ["s07", "s03"]

    for _ in range(4):  # A key that is held down.
        tab.page.keyboard.down("2")
    tab.page.keyboard.up("2")
    tab.page.dispatch_event("body", "keydown", {"key": "&", "code": "Digit1"})  # The French layout's 1.
    tab.keys("c", *"1 nx", "Control+Enter", "m", *"2,5", "Tab", *"Neat", "Enter", "p")
    assert (tab.given()["s03"], tab.given("comments")) == (["long", "names"], {"s03": [{"text": "1 nx"}]})
    assert (tab.given("mark"), tab.given("reason")) == ({"s03": 2.5}, {"s03": "Neat"})
    assert tab.text("h1") == "s02"

    before = tab.saved()
    assert tab.keys("p", "p").text("h1") == "s01"
    assert tab.keys("s", *"s00", "Enter", "Enter").text("h1") == "s05"
    assert "must be chosen" in tab.keys("n", "n").text("#doubts")
    assert (tab.keys("Enter").text("h1"), tab.saved()) == ("s05", before)
    assert tab.keys("s", *"s00", "Enter", "m", "1", "Enter").given("mark")["s00"] == 1
    assert all(words in tab.text("#progress") for words in ("7 students", "4 marked"))
    assert "Nobody matches" in tab.keys("s", *"zz").text("#jump-dialog")


def test_pins_show_in_place_and_comments_are_offered_again_and_edited(tab):
    tab.open().keys("j", "1")
    tab.click("#L0-2 > b").keys("c")
    text = "Try:\n```\nif n:\n    pass\n```"
    tab.page.keyboard.insert_text(text)
    assert "if n:\n    pass" in tab.text("#preview pre")
    tab.keys("Control+Enter")
    assert tab.given() == {"s01": [{"id": "names", "file": "work.py", "line": 1}]}
    assert tab.given("comments") == {"s01": [{"file": "work.py", "line": 2, "text": text}]}
    assert "Unclear names" in tab.text("#L0-1 + .said")
    assert "if n:\n    pass" in tab.text("#L0-2 + .said")

    tab.keys("n", "c", *"try").page.wait_for_selector("#earlier button")
    tab.assert_accessible()
    tab.keys("ArrowDown", "Enter", "Control+Enter").click("[data-do=edit-comment]").keys("!", "Control+Enter", "p")
    assert "s01" in tab.click("[data-do=remove-comment]").given()
    assert tab.given("comments") == {"s02": [{"text": f"{text}!"}]}

    first = {"id": "names", "file": "work.py", "line": 1}
    assert tab.keys("0", "0").given() == {"s01": []}
    assert tab.keys("z", "j", "n", "p", "2").given() == {"s01": [first, "long"]}
    assert "C pins a comment here too" in tab.keys("n", "n", "j", "1").text("#line-chosen")
    tab.keys("c", "!", "Control+Enter", "n", "j", "1", "2", "c", "?", "Control+Enter")
    assert tab.given("comments")["s03"] == [{"file": "work.py", "line": 1, "text": "!"}]
    assert (tab.given()["s04"], tab.given("comments")["s04"]) == ([first, "long"], [{"text": "?"}])


def test_a_change_to_an_item_marks_again_all_who_have_it(tab):
    tab.open().keys("i", *"No docstring", "Tab", "9", "Enter")
    assert "9 is more than the 3" in tab.text("#item-dialog .problem")
    tab.keys("Backspace", "2", "Enter", "3", "n", "3").click("#edit-3")
    assert "2 students" in tab.text("#item-holders")
    tab.assert_accessible()
    tab.keys("Tab", *"0,5", "Enter", "p")
    assert (tab.text("#task-mark"), tab.text("#status")) == ("2.5 / 3", "Saved. 2 students re-marked.")
    assert tab.saved("rubric")[0]["id"].startswith("no-docstring-")
    tab.click("#edit-3").page.click("[name=remove]")
    assert tab.keys().text("#task-mark") == "3 / 3"


def test_a_group_is_marked_without_those_left_out_and_can_be_undone(tab):
    tab.open().keys("n", "2", "p", "1", "g", *"Adds")
    assert tab.text("#group-dialog .primary") == "Mark and comment on 3 students, leaving out 1"
    tab.page.uncheck("[aria-label='Include s04']")
    tab.keys("Escape").keys("g")
    tab.page.click("#group-members summary:has-text('s03')")
    assert "return number + 2" in tab.text(".member-code .source")
    tab.page.emulate_media(color_scheme="dark")
    tab.assert_accessible()
    tab.keys("Control+Enter")
    assert tab.given() == {"s01": ["names"], "s02": ["long"], "s03": ["names"]}
    assert list(tab.given("comments")) == ["s01", "s03"]
    tab.keys("z")
    assert (tab.given(), tab.given("comments")) == ({"s01": ["names"], "s02": ["long"]}, {})


def test_an_automatic_task_shows_hidden_failures_and_is_overruled_only_with_a_reason(tab):
    tab.page.goto(f"{tab.desk.address}task/2/groups")
    tab.assert_accessible()
    tab.page.click(".group a")
    tab.page.wait_for_selector("#group-dialog[open]")
    assert [tab.page.text_content(f"#results .{side} pre") for side in ("expected", "got")] == ["14", "9"]
    assert "Reason (required" in tab.text("#group-marks")
    tab.page.fill("#group-marks [name=mark]", "1.5")
    assert "give a reason" in tab.keys("Enter").text("#group-dialog .problem")
    tab.keys("Tab", *"Close", "Enter", "1", "Enter")
    assert tab.given("mark") == dict.fromkeys(("s01", "s02", "s03", "s04"), 1.5)
    assert (tab.text("h1"), tab.text("#task-mark")) == ("s02", "1.5 / 2")


def test_another_tabs_change_is_shown_and_the_text_is_kept(tab, new_tab):
    tab.open()
    with new_tab() as other:
        other.open().keys("2")
    tab.keys("c", *"Mine", "Control+Enter")
    assert "changed elsewhere" in tab.text("#failure")
    assert (tab.text("#task-mark"), tab.page.input_value("#comment")) == ("2.5 / 3", "Mine")
    tab.keys("Control+Enter")
    assert (tab.given(), tab.given("comments")) == ({"s01": ["long"]}, {"s01": [{"text": "Mine"}]})


def test_a_failed_save_stops_the_keys_until_it_has_been_read(tab):
    held = []
    tab.open().page.route("**/toggle", lambda route: held.append(route))
    with tab.page.expect_request("**/toggle"):
        for key in "1n0":
            tab.page.keyboard.press(key)
    assert tab.text("#status") == "Saving… 2 keys wait"
    while not held:
        tab.page.wait_for_timeout(10)
    held[0].abort()
    tab.keys().keys("n", "0")
    assert tab.text("#failure").startswith("Not saved.")
    assert (tab.text("h1"), tab.text("#status"), tab.text("#task-mark"), tab.saved()) == ("s01", "", "– / 3", [])
    assert tab.keys("Escape", "0").given() == {"s01": []}


def test_disputes_and_changed_work_wait_for_a_person(tab):
    tab.open().keys("1", "n", "1").click("#edit-2").keys("Tab", "2", "Enter")
    marks = [{"student": "s01", "items": ["long"]}, {"student": "s03", "items": [], "submission": "a" * 12}]
    edit = {"task": "style", "id": "long", "marks": -1.5, "text": "Far too long"}
    tab.from_bob(decisions=[each | {"task": "style"} for each in marks], rubric=[edit])
    tab.keys("p", "Enter")
    assert (tab.text("h1"), tab.text("#task-mark")) == ("s01", "– / 3")
    tab.assert_accessible()
    tab.click("[data-do=take]:has-text('bob')").click("[data-do=take-item]:has-text('bob')")
    assert (tab.text("#task-mark"), tab.page.locator(".doubt").count()) == ("1.5 / 3", 0)

    assert "has changed since bob" in tab.keys("u").text("#doubts")
    tab.keys("r")
    (tab.folder / "class/s03/work.py").write_text(CLASS["s03/work.py"] + "# Later\n")
    tab.keys("n", "p", "c", *"Hm", "Control+Enter")
    assert "has changed since ann" in tab.text("#doubts")
    assert tab.keys("r").page.locator(".doubt").count() == 0


def test_back_and_reload_keep_the_place_and_the_draft(tab, new_tab):
    tab.open(2).keys("s", *"05", "Enter")
    assert 0 < tab.page.locator(".line.start").bounding_box()["y"] < 200
    tab.keys("f", "c", *"Half", "Escape", "p")
    assert tab.text("#unsent") == "Unsaved comment for s05 (double)"
    tab.page.go_back()
    tab.page.wait_for_selector("h1:text('s05')")
    warnings = []
    tab.page.on("dialog", lambda dialog: warnings.append(dialog.type))
    tab.page.reload()
    assert (tab.keys().text("#files").strip(), tab.page.input_value("#comment")) == ("I liked it.", "Half")
    assert warnings == ["beforeunload"]
    assert 0 < tab.keys("f").page.locator(".line.start").bounding_box()["y"] < 200

    tab.keys("p", "c", *"More", "Escape", "p")
    with new_tab() as later:
        later.open().page.click("#unsent summary:text('2 unsaved comments')")
        later.assert_accessible()
        later.page.click("[aria-label='Discard the comment for s04 (double)']")
        assert later.text("#unsent summary") == "Unsaved comment for s05 (double)"
        assert later.click("#unsent a").page.input_value("#comment") == "Half"


def test_a_hostile_notebook_stays_text_on_a_narrow_dark_screen(tab):
    tab.page.emulate_media(color_scheme="dark")
    tab.page.set_viewport_size({"width": 400, "height": 800})
    tab.open(2).keys("s")
    tab.assert_accessible()
    tab.keys(*"s06", "Enter", "c")
    tab.page.keyboard.insert_text(HOSTILE)
    tab.keys("Control+Enter")
    assert (tab.text("#files strong"), tab.text("#files em")) == ("twice", "So")
    for part in ("#files .prose", "#files .source", "#results", "#comments"):
        assert "<script>window.ran=1</script>" in tab.text(part)
    assert tab.page.locator("main script, main img, [href^=javascript]").count() == 0
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= 400
    tab.assert_accessible()
    tab.keys("?").assert_accessible()
