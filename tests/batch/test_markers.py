"""Markers' files, through a whole batch."""

import io
import zipfile

import pytest

from grader.intake.students import find_students
from grader.intake.work import work_digest
from grader.spec.load import load_spec
from tests.helpers.course import DEADLINE, MANUAL_TASK, RIGHT, SPEC, SQUARES, Course, download
from tests.helpers.hand_ins import zipped

RUBRIC = SPEC + MANUAL_TASK + "    rubric:\n      - {id: names, marks: -1, text: Vague names}\n"


def mark(course, marker, *entries):
    lines = "".join(f"- {{{entry}}}\n" for entry in entries)
    course.write(f"sums.marks.{marker}.yaml", f"format: 1\nmarker: {marker}\ndecisions:\n{lines}")


def digest(course, use=()):
    return work_digest(find_students(course.submissions, load_spec(course.spec)).entries[0], use)


def test_marks_and_disputes_reach_every_output(tmp_path):
    course = Course(tmp_path, spec=RUBRIC)
    download(course, {f"s{id}_{id}_assignsubmission_file/sums.py": RIGHT for id in (11, 12, 13)})
    course.grade()
    pinned = "items: [{id: names, file: sums.py, line: 1}], comments: [{text: Why?, file: sums.py, line: 2}]"
    mark(course, "quentin", f"student: 11, task: style, {pinned}", "student: 12, task: style, items: []")
    mark(course, "zelda", "student: 12, task: style, mark: 1", "student: 99, task: style, mark: 1")
    outcome = course.grade()
    assert [(row["mark"], row["style"]) for row in course.table()] == [("9", "4"), ("", ""), ("", "")]
    assert (outcome.ran, list(map(str, outcome.changes))) == (0, ["11 (s11): needs_review -> 9 (override changed)"])
    assert "sums.marks.zelda.yaml:5:3: no submission has the id" in outcome.notices[0].lines[0]
    assert [row["student"] for row in course.table("marking-sheet.csv")] == ["13"]
    [feedback] = (data for name, data in course.reports().items() if name.endswith(".zip"))
    assert [name[:6] for name in zipfile.ZipFile(io.BytesIO(feedback)).namelist()] == ["s11_11"]
    task, at = course.results()["11"]["tasks"][2], {"file": "sums.py", "line": 1}
    assert task["rubric"] == [{"id": "names", "marks": -1, "text": "Vague names", "locations": [at]}]
    assert task["line_comments"] == [{"text": "Why?", "location": at | {"line": 2}}]
    pages = b"".join(data for name, data in course.reports().items() if name.startswith("students/"))
    assert b"quentin" not in pages
    assert b"zelda" not in pages

    course.write("sums.yaml", RUBRIC.replace("marks: -1", "marks: -2"))
    outcome = course.grade(overrides=course.write("other.csv", "student,task,mark\n13,style,0\n"))
    assert (outcome.ran, course.marks()) == (0, {"11": 8, "12": None, "13": 5})


def test_work_that_changed_after_marking_keeps_its_mark_and_is_shown(tmp_path):
    course = Course(tmp_path, {"s01": RIGHT}, RUBRIC)
    seen = f"submission: '{digest(course)}'"
    comment = "comments: [{text: Why?, file: sums.py, line: 2}]"
    mark(course, "ann", f"student: s01, task: style, items: [], {comment}, {seen}")
    assert not course.grade().students[0].review
    course.write("class/s01/answers.md", "Because.")
    assert "changed since ann marked task `style`" in course.grade().students[0].review[0]
    assert (course.marks()["s01"], course.results()["s01"]["tasks"][2]["comments"]) == (10, ["Why?"])


def test_one_student_is_graded_with_the_markers_word_and_a_total_shows_no_difference(tmp_path):
    course = Course(tmp_path, {"s01": RIGHT, "s02": RIGHT}, RUBRIC + DEADLINE)
    course.grade()
    late = "submitted: '2026-03-27 19:00', mark: 3.5, reason: Agreed"
    mark(course, "ann", f"student: s01, {late}", "student: s02, task: style, items: [names]")
    course.grade(students=("s01",))
    assert course.marks() == {"s01": 3.5, "s02": None}
    assert [each["amount"] for each in course.results()["s01"]["adjustments"]] == [-0.5, -1]
    page = course.read("students/s01.html")
    assert "replaces the tasks’ marks and the penalties above" in page and "−1 mark" not in page
    course.grade(students=("s02",))
    assert course.marks() == {"s01": 3.5, "s02": 9}


def test_a_choice_of_file_is_questioned_only_when_the_files_change(tmp_path, run):
    course = Course(tmp_path, {"s01": RIGHT})
    course.write("class/s01/sums (1).py", SQUARES)
    mark(course, "ann", f"student: s01, use: [sums (1).py], submission: '{digest(course)}'")
    assert (course.grade().students[0].review, course.marks()) == ((), {"s01": 4})
    run("export", "dolos", course.spec, course.submissions, "--out", tmp_path / "dolos.zip")
    with zipfile.ZipFile(tmp_path / "dolos.zip") as exported:
        [code] = (exported.read(name) for name in exported.namelist() if name.endswith(".py"))
    assert b"n * n" in code and b"2 * n" not in code
    course.hand_in("s01", SQUARES)
    assert "changed since ann" in course.grade().students[0].review[0]


def test_the_same_work_has_one_digest_on_every_machine(tmp_path):
    course = Course(tmp_path, {"s01": RIGHT})
    course.write("class/s01/essay.ipynb", notebook := '{"cells": [{"cell_type": "markdown", "source": "Yes"}]}')
    first = digest(course)
    assert first == "721039420bf04f53cd"  # Markers' files hold it, so no release may change it.
    for litter in (".DS_Store", "__pycache__/sums.pyc", ".ipynb_checkpoints/essay.ipynb", ".git/HEAD"):
        course.write(f"class/s01/{litter}", "litter")
    assert digest(course) == first != digest(course, ["sums.py"])
    files = {"work/sums.py": RIGHT.replace("\n", "\r\n"), "work/essay.ipynb": notebook}
    download(course, {"s01_11_assignsubmission_file/work.zip": zipped(files)})
    assert digest(course) == first
    download(
        course,
        {"s01_11_assignsubmission_file/work.zip": zipped(files | {"work/essay.ipynb": notebook.replace("Yes", "No!")})},
    )
    assert digest(course) != first


@pytest.mark.parametrize(
    ("keys", "warning"),
    [
        ("rubric: [{id: a, marks: 1, text: b}]", "starts from full marks"),
        ("rubric: [{id: a, marks: 1, text: b}], rubric_start: zero", "at most 1 of its 3 marks"),
        ("rubric: [{id: a, marks: -1, text: b}]", ""),
    ],
)
def test_verify_warns_of_a_rubric_that_counts_the_wrong_way(tmp_path, sandbox, keys, warning):
    from grader.authoring.verify import verify

    course = Course(tmp_path, spec=f"format: 1\ntasks:\n  - {{id: style, manual: true, marks: 3, {keys}}}\n")
    assert [warning in it.message for it in verify(load_spec(course.spec), sandbox)] == [True] * bool(warning)


def test_a_bundle_holds_no_rubric_and_no_marks(tmp_path, run):
    course = Course(tmp_path, spec=RUBRIC + "    rubric_start: zero\n")
    mark(course, "ann", "student: s01, task: style, items: []")
    run("export", "student", course.spec, "--out", tmp_path / "bundle")
    assert "rubric" not in (tmp_path / "bundle/.grader/bundle.json").read_text(encoding="utf-8")
    assert not list((tmp_path / "bundle").rglob("*.marks.*"))
