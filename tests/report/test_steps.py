"""A failing case's steps on the page, in the terminal and in the JSON, from the real command."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.helpers.commands import grader, lay

SPEC = """
format: 1
file: work.py
tasks: [{id: drop, cases: [{call: "drop([1, 2, 3], '<script>alert(1)</script>')", returns: "[]"}]}]
"""
WORK = """
def shorter(items):
    return items[1:]
def drop(items, label):
    for count in range(40):
        print(label, "::error::")
    items.append(4)
    items = shorter(items)
    for count in range(3):
        label = label + "!"
    return items
"""


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    folder = lay(tmp_path_factory.mktemp("steps"), {"spec.yaml": SPEC, "work.py": WORK})
    return folder, grader("check", "spec.yaml", "work.py", "--html", "r.html", "--json", "r.json", cwd=folder).stdout


def test_the_terminal_is_short_and_keeps_the_turning_points(checked):
    folder, text = checked
    steps = text.partition("Step by step:")[2]
    assert "This changes the caller's list." in steps and "`items` is no longer the caller's list." in steps
    assert "returns [2, 3, 4]" in steps and steps.count("│") <= 20
    assert "35 rounds left out" in grader("check", "spec.yaml", "work.py", "--all", cwd=folder).stdout


def test_the_json(checked):
    [case] = json.loads((checked[0] / "r.json").read_text())["submissions"][0]["tasks"][0]["cases"]
    steps = case["trace"].pop("steps")
    assert case["trace"] == {"lines_run": 92, "cut": False}
    changed = {"name": "items", "value": "[1, 2, 3, 4]", "argument": "items", "type": "list"}
    assert [each for each in steps if "mutated" in each] == [
        {"kind": "line", "depth": 0, "location": {"file": "work.py", "line": 6}, "code": "items.append(4)"}
        | {"variables": [changed], "mutated": [changed]}
    ]


def test_the_page_is_accessible_and_fits_a_phone(checked, visit):
    page = visit((checked[0] / "r.html").read_text(encoding="utf-8"))
    assert "prints <script>alert(1)</script>" in page.inner_text(".trace")
    assert page.locator(".trace .turn").count() == 2
    for scheme, width in (("light", 1000), ("dark", 320)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 640})
        found = Axe().run(page)
        assert found.violations_count == 0, found.generate_report()
        assert page.evaluate(
            "[...document.querySelectorAll('html, .trace')].every(e => e.scrollWidth <= e.clientWidth)"
        )


def test_the_line_that_the_search_finds_has_a_step_in_its_round(write, run):
    cases = [{"call": f"f({n})", "returns": n + 5} for n in range(30, 36)]
    spec = {"format": 1, "file": "work.py", "tasks": [{"function": "f", "cases": cases}]}
    work = "def f(n):\n t = 0\n for i in range(n):\n  t += 1\n  if i == 15:\n   t -= 5\n return t"
    write({"spec.yaml": json.dumps(spec), "work.py": work})
    said, _, steps = run("check", "spec.yaml", "work.py").stdout.partition("Step by step:")
    assert "work.py, line 6" in said
    assert "round 16; i = 15" in steps and "t -= 5" in steps
