"""From an LMS's download to what is uploaded, with attempts and deadlines on the way."""

import os
import subprocess
import zipfile

import openpyxl

from tests.helpers.course import DEADLINE, NO_NEGATE, RIGHT, SPEC, SQUARES, Course, download
from tests.helpers.hand_ins import zipped

WORKSHEET = (
    'Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",'
    '"Last modified (submission)","Last modified (grade)","Feedback comments"\n'
)
ON_TIME, NEXT_DAY = "Friday, 27 March 2026, 4:00 PM", "Saturday, 28 March 2026, 9:00 AM"


def test_a_messy_moodle_zip_of_300_becomes_a_worksheet_and_feedback_in_one_command(tmp_path, run):
    kinds = [
        ({"sums.py": RIGHT}, "10.00"),
        ({"Sums (1).py": SQUARES.encode("utf-16")}, "8.00"),
        ({"work.zip": zipped({"week 3/sums.py": NO_NEGATE, "__MACOSX/week 3/._sums.py": "\0"})}, "4.00"),
        ({"sums.py.txt": RIGHT}, "9.00"),
        ({"a/sums.py": RIGHT, "b/sums.py": SQUARES}, ""),
        ({}, ""),
    ]
    files, rows, expected = {}, [], {}
    for pid in range(1000, 1300):
        handed_in, grade = kinds[pid % 6]
        name, time = f"s{pid % 100} Ünï", NEXT_DAY if grade == "9.00" else ON_TIME if handed_in else "-"
        files |= {f"{name}_{pid}_assignsubmission_file/{file}": content for file, content in handed_in.items()}
        rows.append(f'Participant {pid},{name},s{pid}@example.edu,Submitted,,10.00,Yes,"{time}",-,Kept {pid}\n')
        expected[f"Participant {pid}"] = grade
    course = Course(tmp_path, spec=SPEC + DEADLINE)
    download(course, files | {"学生 01_7_assignsubmission_file/sums.py": RIGHT})
    course.override("""
        - {student: 1000, use: b/sums.py, reason: Said so by email.}
        - {student: 1001, mark: 2.5, reason: Handed in on paper.}
        - {student: 1005, extension: 1 day, reason: Ill.}
    """)
    expected |= {"Participant 1000": "8.00", "Participant 1001": "5.00", "Participant 1005": "10.00"}

    done = run(*course.arguments, "--roster", course.write("worksheet.csv", WORKSHEET + "".join(rows)), "--xlsx")
    assert done.returncode == 0, done.stderr
    sheet = course.table("moodle-worksheet.csv")
    assert {row["Identifier"]: row["Grade"] for row in sheet} == expected
    assert all(row["Feedback comments"] == f"Kept {row['Identifier'][-4:]}" for row in sheet)
    assert len(course.table()) == 301
    assert "Handed in nothing (49)" in done.stdout
    assert "not on the roster (1):\n    - 7 学生 01" in done.stdout
    assert len(list(openpyxl.load_workbook(course.out / "grades.xlsx").active.rows)) >= 302

    # A regrade builds the zip from pages that it did not write again.
    assert course.grade(roster=tmp_path / "worksheet.csv").ran == 0
    with zipfile.ZipFile(course.out / "moodle-feedback.zip") as feedback:
        pages = {name.split("_")[1]: feedback.read(name) for name in feedback.namelist()}
    assert set(pages) == {"7", *(row[-4:] for row, grade in expected.items() if grade)} - {"1001"}
    assert all(page == (course.out / f"students/{pid}.html").read_bytes() for pid, page in pages.items())
    assert "grades.xlsx" not in course.reports()


def test_canvas_late_waits_for_a_time(tmp_path):
    course = Course(tmp_path, spec=SPEC + DEADLINE)
    download(course, {"s01_11_901_sums.py": RIGHT, "s02_LATE_12_902_sums-1.py": RIGHT})
    gradebook = course.write(
        "canvas.csv",
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (4),Week 3 (5)\n    Points Possible,,,,,1,5.00\n"
        "s01,11,a,a,A,1,\ns02,12,b,b,A,0,\n",
    )
    course.grade(roster=gradebook, column="Week 3")
    assert [row["Week 3 (5)"] for row in course.table("canvas-gradebook.csv")[1:]] == ["5.00"]
    course.override("- {student: 12, submitted: 2026-03-28 17:01, reason: From SpeedGrader.}")
    course.grade(roster=gradebook, column="Week 3")
    assert [row["Week 3 (5)"] for row in course.table("canvas-gradebook.csv")[1:]] == ["5.00", "4.00"]


def test_a_folder_for_each_attempt(tmp_path):
    attempts = {f"s01/attempt{n}": source for n, source in enumerate([NO_NEGATE, NO_NEGATE, RIGHT, SQUARES], 1)}
    course = Course(tmp_path, attempts, SPEC + "penalty_regime: 10, 20, ...\n")
    course.grade()
    result = course.results()["s01"]
    assert (result["mark"], [each["mark"] for each in result["attempts"]]) == (4.5, [2, 4.5, 3.2])
    assert "attempt 2, which costs 10%" in course.read("students/s01.html")
    course.write("sums.yaml", SPEC)
    assert (course.grade().ran, course.marks()) == (0, {"s01": 4})


def test_a_files_own_time_never_makes_it_late(tmp_path):
    course = Course(tmp_path, {"s01": RIGHT}, SPEC + DEADLINE)
    os.utime(course.submissions / "s01/sums.py", (2e9, 2e9))
    assert "count as on time" in course.grade().notices[0].heading
    assert course.marks() == {"s01": 5}


def test_clones_are_graded_at_each_students_own_deadline(tmp_path):
    course = Course(tmp_path, spec=SPEC + DEADLINE)
    for student in ("s01", "s02"):
        for source, time in ((NO_NEGATE, "27T12:00"), (SQUARES, "27T17:05"), (RIGHT, "28T12:00")):
            course.hand_in(student, source)
            env = os.environ | {"GIT_COMMITTER_DATE": f"2026-03-{time}:00Z", "GIT_CONFIG_GLOBAL": os.devnull}
            git = ["git", "-C", course.submissions / student, "-c", "user.name=s", "-c", "user.email=s@example.edu"]
            for command in ("init -q", "add .", "commit -q -m Work"):
                subprocess.run([*git, *command.split()], env=env, check=True)
    course.override("- {student: s02, extension: 24 hours, reason: Ill.}")
    course.grade(at_deadline=True)
    assert course.marks() == {"s01": 4, "s02": 5}
    course.grade()
    assert course.marks() == {"s01": 4.5, "s02": 5}
