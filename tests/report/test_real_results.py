"""The renderers on what the real sandbox, judge and command give them."""

import csv
import json
import re
from urllib.parse import unquote

from grader.report.student_page import student_page
from grader.report.terminal import case_text
from grader.report.view import student_view
from tests.report.samples import RUN

SPEC = """
    tasks:
      - id: drop
        marks: 2
        function: drop
        arguments: {items: in_place}
        cases:
          - call: drop([1, 1, 2])
          - call: drop([3, 3, 4])
          - call: drop(['MARKER', 0, 0])
            hidden: true
      - id: twice
        marks: 1
        function: twice
        cases:
          - call: twice(2)
          - call: twice(3)
    """
REFERENCE = "def drop(items):\n    del items[:2]\ndef twice(n):\n    return 2 * n\n"
REBINDS = "def drop(items):\n    items = items[2:]\ndef twice(n):\n    return n + 2\n"


def test_values_are_shown_once_and_not_read_out_again(make_key, grade):
    view = student_view(grade(make_key(SPEC, REFERENCE), REBINDS))
    mutation, value = case_text(view.tasks[0].cases[0], view.sources), case_text(view.tasks[1].cases[1])
    assert mutation.startswith("drop([1, 1, 2])\n  items should become  [2]\n  items is still       [1, 1, 2]\n")
    assert mutation.partition("Step by step")[0].count("[2]") == 1 and "line 2" in mutation
    assert value.startswith("twice(3)\n  expected  6\n  got       5") and "`6`" not in value
    page = student_page(RUN, view)
    assert "[<mark>1, 1</mark>, 2]" in page
    assert page.count("The same cause as in case 1") == 1


def test_an_exception_is_not_called_what_an_argument_became(make_key, grade):
    view = student_view(grade(make_key(SPEC, REFERENCE), "def drop(items):\n    items[9]\n"))
    assert re.search(r"\n  got +IndexError", case_text(view.tasks[0].cases[0]))


def test_a_syntax_error_is_said_once_in_each_task(make_key, grade):
    page = student_page(RUN, student_view(grade(make_key(SPEC, REFERENCE), "def drop(:\n")))
    assert page.count("No case could run") == 2 and "<table" not in page


def test_the_outputs_of_grade_agree_link_up_and_offer_a_comment_that_works(make_key, write, run):
    make_key(SPEC, REFERENCE)
    leaks = REFERENCE.replace("del items[:2]", "print(items); raise ValueError(items)")
    work = {"s01 Ünï": REFERENCE, "学生 #02": REBINDS, "=s03": REBINDS.replace("items", "values"), "s04": leaks}
    out = write({f"class/{id}/work.py": source for id, source in work.items()}) / "out"
    assert run("grade", "spec.yaml", "class", "--out", out, "--jobs", 1).returncode == 0

    results = {each["id"]: each for each in json.loads((out / "results.json").read_bytes())["submissions"]}
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as stream:
        marks = {row["id"].lstrip("'"): float(row["mark"]) for row in csv.DictReader(stream)}
    assert marks == {id: result["mark"] for id, result in results.items()}
    groups = {id: result["tasks"][0].get("group") for id, result in results.items()}
    assert groups["s01 Ünï"] is None and groups["学生 #02"] == groups["=s03"] != groups["s04"]

    pages = list(out.rglob("*.html"))
    assert len(pages) == 9
    for path in pages:
        page = path.read_text(encoding="utf-8")
        assert ("MARKER" in page) == (path.parent.name != "students"), path
        for link in re.findall(r'<a [^>]*href="([^"]+)"', page):
            assert f'id="{link[1:]}"' in page if link[0] == "#" else (path.parent / unquote(link)).is_file(), link

    largest = re.search(r'paste"><code>([^<]*)', (out / "index.html").read_text(encoding="utf-8"))[1]
    overrides, pasted = out.parent / "spec.overrides.yaml", f"format: 1\noverrides:\n{largest}\n"
    overrides.write_text(pasted, encoding="utf-8")
    warned = run("grade", "spec.yaml", "class", "--out", out, "--jobs", 1)
    assert warned.returncode == 0 and "spec.overrides.yaml:3:" in warned.stdout and "placeholder" in warned.stdout
    assert not any(b"Write your comment" in path.read_bytes() for path in out.glob("students/*"))
    overrides.write_text(pasted.replace("Write your comment here.", "Mind the gap."), encoding="utf-8")
    assert run("grade", "spec.yaml", "class", "--out", out, "--jobs", 1).returncode == 0
    reached = {path.stem for path in out.glob("students/*") if b"Mind the gap." in path.read_bytes()}
    assert reached == {"学生 #02", "=s03"}
