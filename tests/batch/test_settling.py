"""What the staff are asked to settle, and that it goes away once they have."""

import pytest

from grader.model.errors import InputError
from tests.helpers.course import DEADLINE, MANUAL_TASK, RIGHT, SPEC, SQUARES, Course, distinct, download


def test_a_manual_task_is_marked_on_its_sheet_and_hides_no_other_review(tmp_path, run):
    course = Course(tmp_path, distinct(12), SPEC + MANUAL_TASK)
    course.write("class/s12/sums (1).py", SQUARES)
    roster = course.write("roster.csv", "id\n" + "".join(f"s{number:02}\n" for number in range(1, 14)))
    printed = run(*course.arguments, "--roster", roster).stdout
    assert "look at (12):\n    - s01, s02, s03, s04, s05 and 6 more: Task `style` awaits" in printed
    assert "    - s12: sums (1).py and sums.py could each be" in printed
    assert "marking-sheet.csv (copy its rows to sums.overrides.csv" in printed
    assert [row["student"] for row in course.table("marking-sheet.csv")] == list(distinct(12))
    with pytest.raises(InputError, match="each run replaces this file"):
        course.grade(overrides=course.out / "marking-sheet.csv")

    sheet = course.read("marking-sheet.csv")
    course.write("sums.overrides.csv", sheet.replace("style,,", "style,4,Tidy", 11))
    course.grade()
    assert list(course.marks().values()) == [9] * 11 + [None]
    assert [row["student"] for row in course.table("marking-sheet.csv")] == ["s12"]
    course.override("- {student: s12, mark: 7, reason: Read both files.}")
    assert not any(student.needs_a_person for student in course.grade().students)
    assert "marking-sheet.csv" not in course.reports()


def test_an_override_that_names_a_student_is_told_their_id(tmp_path):
    course = Course(tmp_path)
    names = {"s01 Ünï_11": RIGHT, "s01 Ünï_12": RIGHT, "学生 02_13": RIGHT}
    download(course, {f"{name}_assignsubmission_file/sums.py": source for name, source in names.items()})
    course.override("""
        - {student: "ünï, s01", comment: Good.}
        - {student: 学生 02, comment: Good.}
        - {student: 学生 03, comment: Good.}
    """)
    remedies = [line.rpartition('". ')[2] for line in course.grade().notices[0].lines]
    assert remedies == ['Did you mean "11" or "12"?', 'Did you mean "13"?', "The ids are in grades.csv."]


def test_a_missing_time_is_raised_only_where_it_could_change_a_mark(tmp_path):
    course = Course(tmp_path, distinct(2) | {"s03": ""}, SPEC + DEADLINE)
    course.override("- {student: s02, mark: 1, reason: Agreed.}")
    assert course.grade().notices[0].lines[0].endswith("give `submitted` in the overrides. 1 student: s01.")
    course.override("")
    course.out = tmp_path / "canvas"
    download(course, {"s01_11_901_sums.py": RIGHT, "s02_12_902_sums.py": RIGHT})
    assert course.grade().notices == ()
    download(course, {f"s01_{pid}_assignsubmission_file/sums.py": RIGHT for pid in (11, 12)})
    assert course.grade().notices[0].lines[0].endswith("grading worksheet: give that as --roster. 2 students: 11, 12.")


def test_choosing_a_file_is_not_reported_as_a_changed_submission(tmp_path, run):
    course = Course(tmp_path)
    folder = "s01_11_assignsubmission_file"
    download(course, {f"{folder}/a/sums.py": RIGHT, f"{folder}/b/sums.py": SQUARES})
    assert "To upload" not in run(*course.arguments).stdout
    course.override("- {student: 11, use: b/sums.py, reason: Said so by email.}")
    printed = run(*course.arguments).stdout
    assert "needs_review -> 4 (override changed)" in printed
    assert "To upload" in printed


def test_a_sheet_given_for_the_submissions_is_pointed_to_roster(tmp_path):
    course = Course(tmp_path)
    course.submissions = course.write("worksheet.csv", "id\ns01\n")
    with pytest.raises(InputError, match="this as --roster"):
        course.grade()


def test_a_second_mark_names_the_file_that_has_the_first(tmp_path):
    course = Course(tmp_path, distinct(1), SPEC + MANUAL_TASK)
    course.write("sums.overrides.csv", "student,task,mark,reason\ns01,style,4,Tidy\n")
    course.override("- {student: s01, task: style, mark: 5, reason: On appeal.}")
    with pytest.raises(InputError, match=r"on line 2 of .*sums\.overrides\.csv\. Keep one"):
        course.grade()


def test_overrides_under_a_near_name_are_not_passed_over_in_silence(tmp_path):
    course = Course(tmp_path, distinct(1))
    near = ["Sums_Overrides.csv", "marking-sheet.csv", "overrides.yaml", "sums.override.csv"]
    for name in (*near, "sums.overrides.csv", "other.overrides.csv"):
        course.write(name, "student,comment\ns01,Good.\n")
    (warnings,) = course.grade().notices
    assert [line.partition(" was not read")[0] for line in warnings.lines] == [str(tmp_path / name) for name in near]
    assert warnings.lines[0].endswith("name it sums.overrides.csv.")
    assert course.grade(overrides=tmp_path / near[0]).notices == ()
