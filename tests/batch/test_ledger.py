"""What a reports folder keeps across an upgrade of the grader.

`ledger_format_1/` is what grader 1.0.0 left after it graded `released_course`, and graded it again once s04 had
handed in RIGHT: the ledger, and the pages of s03, which --student keeps. A later version cannot make it again.
"""

import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import grader
from grader.batch.store import basis
from grader.batch.store.hashes import seal
from grader.batch.store.ledger import FORMAT, HEADER, ledger_format
from grader.model.overrides import Override
from tests.helpers.course import DEADLINE, NO_NEGATE, RIGHT, SPEC, SQUARES, Course

RELEASED = Path(__file__).parent / "ledger_format_1"


def released_course(root):
    students = {"s01": RIGHT, "s02": SQUARES, "s03": NO_NEGATE, "s04": NO_NEGATE}
    course = Course(root, students, f"{DEADLINE}files: [words.txt]\n{SPEC}")
    course.write("words.txt", "naïve\n")
    course.override("""
        - {student: s02, extension: 2 days, submitted: "2026-03-30 09:00", reason: Ill.}
        - {student: s03, task: negate, mark: 1.5, reason: "Très près, isn't it?"}
        - {student: s03, comment: See me., use: sums.py, reason: Asked.}
        - {student: s04, mark: 3, reason: Agreed.}
    """)
    return course


@pytest.fixture
def course(tmp_path):
    course = released_course(tmp_path)
    course.hand_in("s04", RIGHT)
    shutil.copytree(RELEASED / "private", course.out / ".grader")
    shutil.copytree(RELEASED / "pages", course.out, dirs_exist_ok=True)
    return course


def changes(outcome):
    return [str(change) for change in outcome.changes]


def stale(outcome):
    return {each.id: count for each in outcome.students if (count := sum("changed since" in it for it in each.review))}


def test_an_upgrade_alone_changes_no_mark_and_forgets_no_stale_override(course):
    assert ledger_format(course.out / ".grader/ledger") == 1
    for outcome in (course.grade(), course.grade()):
        assert (changes(outcome), stale(outcome)) == ([], {"s04": 1})
    assert (course.out / ".grader/ledger").read_bytes().startswith(HEADER)


def test_changes_since_the_released_run_have_their_true_causes(course):
    course.hand_in("s02", NO_NEGATE)
    course.hand_in("s03", NO_NEGATE.replace("2 * n", "n * n"))
    outcome = course.grade()
    assert [(each.id, each.causes) for each in outcome.changes] == [
        ("s02", ("submission", "grader")),
        ("s03", ("submission", "grader")),
    ]
    assert stale(outcome) == {"s03": 2, "s04": 1}


def test_a_data_file_that_changed_since_the_released_run_is_a_cause(course):
    course.write("words.txt", "other\n")
    course.hand_in("s01", NO_NEGATE)
    assert changes(course.grade()) == ["s01: 5 -> 2 (submission, spec, grader changed)"]


def test_one_student_is_regraded_among_the_released_results(course):
    course.hand_in("s01", NO_NEGATE)
    course.hand_in("s03", SQUARES)
    outcome = course.grade(student="s01")
    assert course.marks() == {"s01": 2, "s02": 3.6, "s03": 3.5, "s04": 3}
    assert "Marked by an earlier spec" not in [notice.heading for notice in outcome.notices]
    assert changes(course.grade()) == ["s03: 3.5 -> 2.5 (submission, grader changed)"]


def test_a_newer_ledger_is_refused_and_left_alone(course):
    (course.out / ".grader/ledger").write_bytes(seal(b"ledger format %d" % (FORMAT + 1)) + b"\nanything\n")

    def everything():
        return {path: path.is_file() and path.read_bytes() for path in course.out.rglob("*")}

    before = everything()
    with pytest.raises(grader.InputError, match=f"a newer grader wrote these reports .* has format {FORMAT + 1}"):
        course.grade(no_cache=True)
    assert everything() == before


def test_an_overrides_stamp_does_not_follow_its_repr(monkeypatch):
    override = Override("s04", mark=Fraction(3), reason="Agreed.")
    monkeypatch.setattr(Override, "__repr__", lambda self: "Override(with_a_new_field=None)")
    assert basis.override_stamp(override).encode() in (RELEASED / "private/ledger").read_bytes()


EDIT_EACH_FILE = """
from pathlib import Path
from grader.batch.store.hashes import grader_stamp

before = grader_stamp()
files = filter(Path.is_file, Path("grader").rglob("*"))
for path in {(each.parent, each.suffix): each for each in files}.values():
    data = path.read_bytes()
    path.write_bytes(data + b" ")
    grader_stamp.cache_clear()
    print(path.suffix, grader_stamp() != before)
    path.write_bytes(data)
"""


def test_the_graders_stamp_covers_each_kind_of_file_in_each_folder(tmp_path):
    shutil.copytree(
        Path(grader.__file__).parent, tmp_path / "grader", ignore=shutil.ignore_patterns("__pycache__", ".*")
    )
    command = [sys.executable, "-B", "-c", EDIT_EACH_FILE]
    lines = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True, timeout=300).stdout
    assert {".py True", ".html True", ".css True", ".in True"} <= set(lines.splitlines())
    assert "False" not in lines
