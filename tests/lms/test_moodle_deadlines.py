"""Extensions, overrides and drafts in a Moodle worksheet, and the marks that follow from them."""

import csv
import io
import os
import random
import subprocess
from datetime import datetime, timedelta

import pytest

from tests.helpers.course import DEADLINE, NO_NEGATE, RIGHT, SPEC, Course

SUBMITTED = "Submitted for grading"
DUE, LATER, EARLIER = (f"{day} 2026, 5:00 PM" for day in ("Friday, 27 March", "Friday, 3 April", "Wednesday, 25 March"))
ON_TIME, DAY_LATE, DAYS_LATE = (f"{day} 2026, 9:00 AM" for day in ("27 March", "28 March", "2 April"))
EXTENDED = f"{SUBMITTED} - Extension granted until: {LATER}"
AFTER = ["Grade", "Maximum grade", "Grade can be changed", "Last modified (submission)"]
ENGLISH = ["Identifier", "Full name", "Status", "Allow submissions from", "Due date", "Cut-off date", *AFTER]
GERMAN = ["ID", "Vollständiger Name", "Status", "Abgabebeginn", "Fällig", "Letzte Abgabe", "Note", "Max", "Ä", "Zeit"]


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path, spec=SPEC + DEADLINE)


def save(course, rows):
    stream = io.StringIO()
    csv.writer(stream).writerows(rows)
    return course.write("worksheet.csv", stream.getvalue())


def worksheet(course, students, headings=ENGLISH):
    """`students` are (status, due date, time handed in). They get the ids 1, 2 and so on."""
    rows = [
        [f"Participant {id}", f"s{id:02}", status, "1 March 2026, 9:00", due, "1 May 2026, 9:00", "", "5.00", "-", time]
        for id, (status, due, time) in enumerate(students, 1)
    ]
    return save(course, [headings, *rows])


def grade(course, *students, headings=ENGLISH):
    """The marks in order, and the notices' lines by heading."""
    for id in range(1, len(students) + 1):
        course.hand_in(f"s{id:02}_{id}_assignsubmission_file", RIGHT)
    outcome = course.grade(roster=worksheet(course, students, headings))
    marks = [course.marks()[str(id)] for id in range(1, len(students) + 1)]
    return marks, {notice.heading: notice.lines for notice in outcome.notices}


def test_extensions_and_overrides_are_the_students_own_deadlines(course):
    marks, notices = grade(
        course,
        (SUBMITTED, DUE, ON_TIME),
        (f"{SUBMITTED} - 16 hours late - Graded", DUE, DAY_LATE),
        (EXTENDED, DUE, DAYS_LATE),
        (EXTENDED, DUE, "3 April 2026, 5:10 PM"),
        (EXTENDED, DUE, "3 April 2026, 5:11 PM"),
        (SUBMITTED, LATER, DAYS_LATE),
        (SUBMITTED, EARLIER, ON_TIME),
        (SUBMITTED, "", DAY_LATE),
    )
    assert marks == [5, 4.5, 5, 5, 4.5, 5, 4, 4.5]
    assert list(notices) == ["Own deadlines in Moodle"]
    assert notices["Own deadlines in Moodle"][0] == "3: 2026-04-03 17:00 BST."


@pytest.mark.parametrize(
    "status",
    [
        "Zur Bewertung abgegeben - Erweiterung der Abgabe möglich bis: Freitag, 3. April 2026, 17:00",
        "Remis pour évaluation - Noté - Prolongation accordée jusqu'au : vendredi 3 avril 2026, 17:00",
        "Remis pour évaluation - Délai prolongé jusqu'au vendredi 3 avril 2026, 17:00",
        "Enviado para calificar - Plazo ampliado hasta: viernes, 3 de abril de 2026, 17:00",
        "Ingestuurd - Extra tijd gegeven tot: vrijdag, 3 april 2026, 17:00",
        "Submitted for grading - Extension granted until: Friday, April 3, 2026, 5:00\u202fPM",
    ],
)
@pytest.mark.parametrize("heading", ["Status", "Ein anderes Wort"])
def test_in_other_languages(course, status, heading):
    headings = [*GERMAN[:2], heading, *GERMAN[3:]]
    due, later = "Freitag, 27. März 2026, 17:00", "Freitag, 3. April 2026, 17:00"
    students = (status, due, DAYS_LATE), ("Abgegeben", later, DAYS_LATE), ("Abgegeben - 1 Tag später", due, DAY_LATE)
    assert grade(course, *students, headings=headings)[0] == [5, 5, 4.5]


@pytest.mark.parametrize(
    ("status", "due", "quoted"),
    [
        (f"{SUBMITTED} - Extension granted until: 03/04/26 17:00", DUE, "03/04/26"),
        (f"{SUBMITTED} - Extension granted until: next Friday", DUE, "next Friday"),
        (f"{SUBMITTED} - 寬延繳交日期到：2026年 04月 3日 17:00", DUE, "04月"),
        (f"{SUBMITTED} - Extension granted until: 31 December 9999, 11:59 PM", DUE, "9999"),
        (SUBMITTED, "03/04/2026 17:00", "03/04/2026"),
    ],
)
def test_a_date_that_cannot_be_read_holds_only_those_whom_it_could_spare(course, status, due, quoted):
    students = (status, due, DAYS_LATE), (status, due, ON_TIME), (SUBMITTED, DUE, DAY_LATE)
    marks, notices = grade(course, *students)
    assert marks == [None, 5, 4.5]
    assert [quoted in line for line in notices["Own deadlines in Moodle"]] == [True, True]
    assert quoted in course.results()["1"]["review"][0]
    assert course.results()["1"]["adjustments"] == []
    for extension, mark in {"1 week": 5, "0 days": 3.5}.items():
        course.override(f"- {{student: 1, extension: {extension}, reason: From Moodle.}}")
        assert grade(course, *students)[0] == [mark, 5, 4.5]


@pytest.mark.parametrize("dropped", [(), (3, 4, 5)], ids=["with due dates", "without"])
def test_columns_that_a_person_has_moved(course, dropped):
    students = (EXTENDED, DUE, DAYS_LATE), (SUBMITTED, DUE, DAY_LATE), (SUBMITTED, LATER, DAY_LATE)
    assert grade(course, *students)[0] == [5, 4.5, 5]
    rows = list(csv.reader((course.root / "worksheet.csv").read_text(encoding="utf-8").splitlines()))
    course.grade(roster=save(course, [[row[at] for at in range(9, -1, -1) if at not in dropped] for row in rows]))
    assert course.marks() == {"1": 5, "2": 4.5, "3": 4.5 if dropped else 5}


def test_the_staffs_extension_wins(course):
    course.override("- {student: 1, extension: 5 days, reason: Agreed.}")
    marks, notices = grade(course, (EXTENDED, DUE, DAYS_LATE))
    assert marks == [4.5]
    assert "counts instead" in notices["Own deadlines in Moodle"][0]


@pytest.mark.parametrize(("due", "marks"), [(LATER, [5, 5, 5]), (EARLIER, [5, 4.5, 5])])
def test_when_the_whole_class_is_due_at_another_time_the_later_counts(course, due, marks):
    students = (SUBMITTED, due, ON_TIME), (SUBMITTED, due, DAY_LATE), (EXTENDED, due, DAYS_LATE)
    found, notices = grade(course, *students)
    assert found == marks
    assert due in notices["Warnings"][0]


def test_a_new_worksheet_changes_marks_and_runs_nothing(course):
    course.override("- {student: 1, task: double, mark: 2, reason: Agreed.}")
    assert grade(course, (SUBMITTED, DUE, DAYS_LATE))[0] == [3.5]
    outcome = course.grade(roster=worksheet(course, [(EXTENDED, DUE, DAYS_LATE)]))
    assert (outcome.ran, [(each.before, each.after) for each in outcome.changes]) == (0, [("3.5", "5")])
    assert outcome.students[0].review == ()
    assert grade(course, (SUBMITTED, DUE, DAYS_LATE))[0] == [3.5]


@pytest.mark.parametrize("status", ["Draft (not submitted) - Graded", "Entwurf (nicht abgegeben)", "草稿（尚未繳交）"])
def test_drafts_are_graded_and_named(course, run, status):
    assert grade(course, (SUBMITTED, DUE, ON_TIME), (status, DUE, ON_TIME))[0] == [5, 5]
    done = run(*course.arguments, "--roster", "worksheet.csv")
    assert "Only a draft in Moodle, and graded as if submitted (1):\n    - 2 s02\n" in done.stdout
    assert "Only a draft in Moodle" in course.read("index.html")


def test_a_group_whose_members_deadlines_differ_waits_and_its_feedback_is_warned_of(course):
    members = [("Red", EXTENDED), ("Red", SUBMITTED), ("Blue", EXTENDED), ("Blue", EXTENDED)]
    rows = [
        [f"Participant {id}", f"s{id:02}", status, group, "", "5.00", "Yes", DAYS_LATE]
        for id, (group, status) in enumerate(members, 1)
    ]
    course.hand_in("Red_7_assignsubmission_file", RIGHT)
    course.hand_in("Blue_8_assignsubmission_file", RIGHT)
    outcome = course.grade(roster=save(course, [[*ENGLISH[:3], "Group", *AFTER], *rows]))
    assert course.marks() == {"7": None, "8": 5}
    assert "group's number in a feedback zip" in outcome.notices[0].lines[0]


def test_clones_are_taken_at_the_worksheets_deadlines(course):
    for student in ("s01", "s02", "s03"):
        for source, day in ((NO_NEGATE, 27), (RIGHT, 30)):
            course.hand_in(student, source)
            env = os.environ | {"GIT_COMMITTER_DATE": f"2026-03-{day}T12:00:00Z", "GIT_CONFIG_GLOBAL": os.devnull}
            git = ["git", "-C", course.submissions / student, "-c", "user.name=s", "-c", "user.email=s@example.edu"]
            for command in ("init -q", "add .", "commit -q -m Work"):
                subprocess.run([*git, *command.split()], env=env, check=True)
    overdue = "No submission - Assignment is overdue by: 9 days 2 hours"
    statuses = overdue, f"{overdue} - Extension granted until: {LATER}", "No submission - Until: 3/4/26 17:00"
    course.grade(roster=worksheet(course, [(status, DUE, "-") for status in statuses]), at_deadline=True)
    assert course.marks() == {"s01": 2, "s02": 5, "s03": None}


def test_any_extension_counts_as_the_same_one_in_the_overrides_would(course):
    chance, due = random.Random(1), datetime(2026, 3, 30)
    times = [[due + timedelta(minutes=chance.randrange(5000)) for _ in range(2)] for _ in range(25)]
    written = [[f"{time:%A, %d %B %Y, %I:%M %p}" for time in pair] for pair in times]
    marks, _ = grade(course, *((f"{SUBMITTED} - Extension granted until: {own}", DUE, at) for own, at in written))
    entries = (
        f"- {{student: {id}, extension: {own:%Y-%m-%d %H:%M}, reason: x}}" for id, (own, _) in enumerate(times, 1)
    )
    course.override("\n".join(entries))
    assert grade(course, *((SUBMITTED, DUE, at) for _, at in written))[0] == marks
    assert set(marks) == {5, 4.5, 4, 3.5}
