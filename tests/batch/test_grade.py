"""`grader grade`, through the real command."""

import json
import os
import pty
import shutil
import subprocess
from contextlib import suppress

import pytest

from grader.batch import api
from grader.model.errors import InputError
from grader.sandbox.backends import choice
from tests.helpers.commands import GRADER
from tests.helpers.course import NO_NEGATE, RIGHT, SPEC, SQUARES, Course

CLASS = {
    "s01": RIGHT,
    "squares": SQUARES,
    "学生 01": NO_NEGATE,
    "loops": RIGHT.replace("return -n", "while True: pass"),
}


def test_a_class_gets_the_same_reports_whatever_the_number_of_workers(tmp_path, run):
    course = Course(tmp_path, CLASS)
    done = run("grade", "sums.yaml", "class", "--jobs", "3")
    assert done.returncode == 0, done.stderr
    assert "sums: 4 students, 4 graded" in done.stdout
    assert "Mean 3.25 out of 5; 1 with full marks." in done.stdout
    assert run(*course.arguments, "--jobs", "1").returncode == 0
    assert list(course.marks().items()) == [("loops", 2), ("s01", 5), ("squares", 4), ("学生 01", 2)]
    assert [row["mark"] for row in course.table()] == ["2", "5", "4", "2"]
    reports = course.reports()
    pages = {f"{folder}/{student}.html" for folder in ("students", "staff") for student in CLASS}
    assert set(reports) == {"index.html", "grades.csv", "results.json", *pages}
    course.out = tmp_path / "reports/sums"
    assert course.reports() == reports


def test_hidden_cases_reach_students_only_when_released(tmp_path):
    course = Course(tmp_path, {"squares": SQUARES})
    course.grade()
    assert "31337" in course.read("staff/squares.html")
    assert "31337" not in course.read("students/squares.html")
    assert course.grade(release_hidden=True).ran == 0
    assert "31337" in course.read("students/squares.html")
    course.grade()
    assert "31337" not in course.read("students/squares.html")
    assert (course.out / ".grader").stat().st_mode & 0o077 == 0


def test_a_course_is_checked_whole_before_anyone_is_marked(tmp_path, write, run):
    files = {"specs/reference.py": RIGHT, "specs/a.yaml": SPEC, "specs/later.yaml": SPEC}
    wrong = SPEC.replace("negate(1)", "negate(1)\n        returns: 7")
    write(files | {"specs/b.yaml": wrong, "class/a/s01/sums.py": RIGHT, "class/b/s01/sums.py": SQUARES})
    done = run("grade", "specs", "class")
    assert (done.returncode, "b.yaml:" in done.stderr) == (2, True)
    assert not (tmp_path / "reports").exists()

    write({"specs/b.yaml": SPEC, "reports/README.md": "Mine."})
    done = run("grade", "specs", "class")
    assert done.returncode == 0, done.stderr
    assert "later is left out" in done.stderr
    results = [json.loads((tmp_path / f"reports/{name}/results.json").read_bytes()) for name in "ab"]
    assert [each["submissions"][0]["mark"] for each in results] == [5, 4]
    assert sorted(os.listdir(tmp_path / "reports")) == ["README.md", "a", "b", "index.html"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"submissions": "nowhere"}, "no such file or folder"),
        ({"out": "class/reports"}, "would be taken for a student"),
        ({"out": "reference.py"}, "this is a file"),
        ({"students": ["s10"]}, 'no submission has the id "s10"'),
        ({"at_deadline": True}, 'needs a "deadline"'),
        ({"python": "no-such-python"}, "can't be run as Python"),
    ],
)
def test_bad_usage_is_refused_and_writes_nothing(tmp_path, monkeypatch, change, message):
    Course(tmp_path, {"s01": RIGHT})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        api.grade(**{"spec": "sums.yaml", "submissions": "class", "out": "out"} | change)
    assert not list(tmp_path.rglob(".grader"))


def test_a_machine_that_cannot_confine_needs_unconfined(tmp_path, monkeypatch):
    course = Course(tmp_path, {"s01": RIGHT})
    monkeypatch.setattr(choice, "can_confine", lambda: False)
    monkeypatch.setattr(choice, "has_wasm", lambda: False)
    with pytest.raises(InputError, match="--unconfined"):
        course.grade()
    course.grade(unconfined=True)
    assert json.loads(course.read("results.json"))["run"]["confined"] is False
    assert course.marks() == {"s01": 5}


def test_a_checker_that_crashes_is_exit_3_and_is_not_cached(tmp_path, run):
    spec = SPEC.replace("negate(1)", "negate(1)\n        check: judge")
    course = Course(tmp_path, {"s01": RIGHT, "s02": NO_NEGATE}, spec)
    course.write("reference.py", f"{RIGHT}\ndef judge(args, result, expected):\n    return 1 / (result - 1) < 0\n")
    done = run(*course.arguments)
    assert done.returncode == 3, done.stderr
    assert [(row["status"], row["mark"]) for row in course.table()] == [("graded", "5"), ("grader_error", "")]
    assert course.grade().ran == 1


def test_a_terminal_gets_a_progress_bar(tmp_path):
    course = Course(tmp_path, {"s01": RIGHT, "s02": SQUARES})
    ours, theirs = pty.openpty()
    command = [*GRADER, *course.arguments]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while data := os.read(ours, 4096):
                shown += data
    os.close(ours)
    assert (process.returncode, b"0/2" in shown, b"2/2" in shown) == (0, True, True)


@pytest.mark.parametrize("zipped", [False, True])
def test_odd_names_are_graded_under_an_ascii_locale(tmp_path, run, zipped):
    names = ["学生 01", "=1+1", "::error::[red]\x1b[2J", "s01 Ünï", "CON"]
    course = Course(tmp_path, dict.fromkeys(names + ([] if zipped else [os.fsdecode(b"s02 \xe9")]), SQUARES))
    if zipped:
        course.submissions = shutil.make_archive(course.submissions, "zip", course.submissions)
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for _ in range(2):
        done = run(*course.arguments, env=ascii_locale)
        assert done.returncode == 0, done.stderr
        assert list(course.marks().values()) == [4] * (5 if zipped else 6)
        assert len(os.listdir(course.out / "students")) == len(course.marks())
    assert "Ran 0" in done.stdout
    assert "学生 01" in course.read("students/学生 01.html")
