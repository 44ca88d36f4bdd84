"""Who is in a download or a folder."""

import pickle
from datetime import UTC, datetime

import pytest

from grader.intake.dates import read_date
from grader.intake.students import find_students, read_attempts
from grader.model.errors import InputError
from grader.model.spec import Deadline
from tests.helpers.hand_ins import LISTS, RIGHT, WRONG, answer, attempts_in, spec_of, zipped


@pytest.fixture(params=["zipped", "unpacked", "zipped in a wrapper", "unpacked in a wrapper"])
def download(request, write):
    def download(files):
        if "wrapper" in request.param:
            files = {f"Lab 1/{name}": content for name, content in files.items()} | {"__MACOSX/._Lab 1": ""}
        if request.param.startswith("zipped"):
            return write({"download.zip": zipped(files)}) / "download.zip"
        return write({f"download/{name}": content for name, content in files.items()}) / "download"

    return download


def summary(path, spec=LISTS):
    intake = find_students(path, spec)
    assert pickle.loads(pickle.dumps(intake)) == intake
    return intake.layout, {it.id: (it.name, *map(answer, read_attempts(it, spec))) for it in intake.entries}


@pytest.mark.parametrize("ending", ["/", "_/", "_"])
def test_moodle(download, ending):
    files = {
        f"s01 Ünï_101_assignsubmission_file{ending}lists.py": RIGHT,
        f"s01 Ünï_102_assignsubmission_file{ending}work.zip": zipped({"lab/lists.py": WRONG}),
        f"=学生 [01]_103_assignsubmission_file{ending}lists (1).py": RIGHT,
        f".s04_104_assignsubmission_file{ending}lists.py": RIGHT,
        f"s01 Ünï_101_assignsubmission_onlinetext{ending}onlinetext.html": "<p>Hello</p>",
    }
    path = download(files)
    students = {
        "101": ("s01 Ünï", RIGHT),
        "102": ("s01 Ünï", WRONG),
        "103": ("=学生 [01]", RIGHT),
        "104": (".s04", RIGHT),
    }
    assert summary(path) == ("moodle", students)
    intake = find_students(path, LISTS)
    assert f"s01 Ünï_101_assignsubmission_file{ending}" in [entry.feedback_prefix for entry in intake.entries]
    assert not intake.warnings


def test_moodle_groups_and_a_hand_in_added_by_hand(download):
    files = {
        "Team A_7_assignsubmission_file/lists.py": RIGHT,
        "Default group_assignsubmission_file/lists.py": WRONG,
        "s09/lists.py": RIGHT,
    }
    path = download(files)
    assert summary(path)[1] == {"7": ("Team A", RIGHT), "Default group": ("Default group", WRONG), "s09": ("", RIGHT)}
    assert "s09" in find_students(path, LISTS).warnings[0]


def test_canvas(download):
    files = {
        "s01_LATE_1234_98765_lists-2.py": "import helper\n",
        "s01_LATE_1234_98766_helper-1.py": "",
        "s_02ü_1235_98767_lists_2025_10_final.py": RIGHT,
        "LATE_anon_aB3xZ_98768_lists-0c9d2f4e-1111-2222-3333-444455556666.py": RIGHT,
    }
    path = download(files)
    students = {"1234": ("s01", "import helper\n"), "1235": ("s_02ü", RIGHT), "aB3xZ": ("", RIGHT)}
    assert summary(path) == ("canvas", students)
    found = attempts_in(path)
    assert [source.name for source in found["1234"][0].sources] == ["lists.py", "helper.py"]
    assert {id for id, (it,) in found.items() if it.flagged_late} == {"1234", "aB3xZ"}


@pytest.mark.parametrize("others", [{}, {"s09_99_900_lists.py": RIGHT}], ids=["alone", "in a class"])
@pytest.mark.parametrize(
    ("file", "id", "name", "late"),
    [
        ("s01_1234_text.html", "1234", "s01", False),
        ("2ndname_LATE_1234_link.html", "1234", "2ndname", True),
        ("s_01_1234_text.html", "1234", "s_01", False),
        ("s01_1234_98765_text.html", "1234", "s01", False),
        ("LATE_anon_aB3xZ_text.html", "aB3xZ", "", True),
    ],
)
def test_a_canvas_text_entry_waits_for_a_person(write, others, file, id, name, late):
    (attempt,) = attempts_in(write({file: f"<pre>{RIGHT}</pre>"} | others))[id]
    assert (attempt.name, attempt.flagged_late, bool(attempt.review)) == (name, late, True)


def test_canvas_keeps_a_number_that_matters(write):
    root = write(
        {"a_1_11_lab-1.py": RIGHT, "a_1_12_lab-2-1.py": WRONG, "b_2_13_lab-1.py": RIGHT, "b_2_14_lab-1-1.py": WRONG}
    )
    found = attempts_in(root, spec_of(("lab-1.py", "double"), ("lab-2.py", "double")))
    assert dict(found["1"][0].chosen) == {"lab-1.py": "lab-1.py", "lab-2.py": "lab-2.py"}
    assert "differ" in found["2"][0].review[0]


@pytest.mark.parametrize(
    "names",
    [("s01_2025_10_a", "s02_2025_11_a"), ("lab_1_7_s01", "lab_2_7_s02"), tuple(f"lab_1_90{n}_a" for n in range(6))],
)
def test_dated_names_are_not_canvas(write, names):
    layout, students = summary(write({f"{name}.py": RIGHT for name in names}))
    assert (layout, tuple(students)) == ("folders", names)


@pytest.mark.parametrize(
    ("word", "labels"),
    [
        ("attempt", ("Name: ", "Files:", "Original filename: ", "Filename: ")),
        ("poging", ("Naam: ", "Bestanden:", "Oorspronkelijke bestandsnaam: ", "Bestandsnaam: ")),
        ("tentative", ("Nom\xa0: ", "Fichiers :", "Nom d'origine : ", "Nom du fichier : ")),
        ("尝试", ("名称：", "文件：", "原始文件名：", "文件名：")),
        ("lần thử", ("Tên: ", "Tệp:", "Tên gốc: ", "Tên tệp: ")),
    ],
)
def test_blackboard(download, word, labels):
    first, second = f"Lab_1_s_01_{word}_2025-10-09-09-00-00", f"Lab_1_s_01_{word}_2025-10-10-14-37-05"
    name, heading, original, stored = labels
    receipt = f"{name}s01 Ünï (s_01)\r\n\r\n{heading}\r\n\t{original}lists (1).py\r\n\t{stored}{second}_l281.py\r\n"
    files = {
        f"{first}_lists.py": WRONG,
        f"{second}.txt": receipt.encode(),
        f"{second}_l281.py": RIGHT,
        f"Lab_1_s_02_{word}_2025-10-10-10-00-00_lists.py": RIGHT,
    }
    path = download(files)
    assert summary(path) == ("blackboard", {"s_01": ("s01 Ünï", WRONG, RIGHT), "s_02": ("", RIGHT)})
    spec = spec_of(("lists.py", "double"), deadline=Deadline(datetime(2025, 10, 10, tzinfo=UTC), "America/Edmonton"))
    last = attempts_in(path, spec)["s_01"][1]
    assert last.submitted_at == datetime(2025, 10, 10, 20, 37, 5, tzinfo=UTC)
    assert last.sources[0].name == "lists (1).py"


def test_a_time_in_a_students_own_file_name_is_not_blackboard(download):
    files = {f"s0{n}_1{n}_90{n}_lists.py": RIGHT for n in (1, 2)} | {"s01_11_905_log_2025-10-09-09-00-00.txt": ""}
    assert summary(download(files)) == ("canvas", {"11": ("s01", RIGHT), "12": ("s02", RIGHT)})


def test_blackboard_text_without_a_file_waits_for_a_person(write):
    root = write({"Lab 1_s01_attempt_2025-10-09-09-00-00.txt": "Name: s01 (s01)\nSubmission Field:\n" + RIGHT})
    assert attempts_in(root)["s01"][0].review


@pytest.mark.parametrize("joint", ["/", " - "])
def test_brightspace(download, joint):
    files = {
        f"11-500 - s01 Ünï-B - Oct 10, 2025 237 PM{joint}lists.py": RIGHT,
        f"11-500 - s01 Ünï-B - Oct 10, 2025 1159 AM{joint}lists.py": WRONG,
        f"12-500 - s02 - Sep 1, 2025 1205 AM{joint}lists - Copy.py": RIGHT,
        "index.html": "",
    }
    path = download(files)
    assert summary(path) == ("brightspace", {"11": ("s01 Ünï-B", WRONG, RIGHT), "12": ("s02", RIGHT)})
    assert attempts_in(path)["12"][0].submitted_at == datetime(2025, 9, 1, 0, 5, tzinfo=UTC)


def test_a_download_saved_into_an_empty_folder(write):
    root = write({"Lab 1.zip": zipped({"s01_1_assignsubmission_file/lists.py": RIGHT}), "Grades.csv": ""})
    assert summary(root) == ("moodle", {"1": ("s01", RIGHT)})


@pytest.mark.parametrize("wrapper", ["", "class/"])
def test_a_plain_zip_of_students(write, wrapper):
    files = {"s01/lists.py": RIGHT, "s02.py": WRONG, "s03/": "", "s04.zip": zipped({"lists.py": RIGHT})}
    path = (
        write({"all.zip": zipped({wrapper + name: it for name, it in files.items()} | {"../s05.py": ""})}) / "all.zip"
    )
    assert summary(path) == ("folders", {"s01": ("", RIGHT), "s02": ("", WRONG), "s03": ("", None), "s04": ("", RIGHT)})
    assert "../s05.py" in find_students(path, LISTS).warnings[0]


def test_a_zip_of_one_student_is_not_unwrapped(write):
    path = write({"all.zip": zipped({"s01/lists.py": RIGHT, "s01/helper.py": ""})}) / "all.zip"
    assert summary(path)[1] == {"s01": ("", RIGHT)}


def test_strays_are_no_students_but_nobody_is_dropped_in_silence(write):
    strays = dict.fromkeys([".DS_Store", "Thumbs.db", "__MACOSX/a", ".gitkeep", "README.md", "grades.csv"], "")
    root = write(strays | {"s01.py": RIGHT, "s02.docx": b"PK", "s.03.py.txt": RIGHT, ".s04/lists.py": RIGHT})
    intake = find_students(root, LISTS)
    assert [entry.id for entry in intake.entries] == ["s.03", "s01", "s02"]
    assert intake.warnings == ("Not taken for students: .s04 and grades.csv.",)


def test_a_file_named_for_its_student_is_like_any_other(write):
    found = attempts_in(write({"s01.py": RIGHT, "s02/lists.py": RIGHT}))
    assert (found["s01"][0].digest, found["s01"][0].notes) == (found["s02"][0].digest, ())


def test_ids_are_distinct_even_without_case(write):
    root = write({"s01/lists.py": RIGHT, "s01.py": WRONG, "S01.zip": b"", "s01~2.py": RIGHT})
    intake = find_students(root, LISTS)
    assert [entry.id for entry in intake.entries] == ["S01", "s01~3", "s01~4", "s01~2"]
    assert len(intake.warnings) == 2


def test_a_name_in_another_encoding_stays_readable(tmp_path):
    (tmp_path / "s01 \udce9.py").write_text(RIGHT, encoding="utf-8")
    assert summary(tmp_path)[1] == {"s01 é": ("", RIGHT)}


def test_one_folder_for_each_attempt_in_order_of_number(write):
    files = {"s01/attempt10/lists.py": RIGHT, "s01/Attempt 2/lists.py": WRONG, "s01/attempt_1.py": "x = 1\n"}
    assert summary(write(files))[1] == {"s01": ("", "x = 1\n", WRONG, RIGHT)}


def test_a_persons_choice_applies_to_the_attempts_that_hold_it(write):
    root = write({"s01/attempt1/a.py": RIGHT, "s01/attempt1/b.py": WRONG, "s01/attempt2/lists.py": WRONG})
    (entry,) = find_students(root, LISTS).entries
    assert [answer(it) for it in read_attempts(entry, LISTS, ["a.py"])] == [RIGHT, WRONG]


@pytest.mark.parametrize(("name", "cause"), [("none", "no such"), ("empty", "no submission"), ("a.py", "one file")])
def test_no_class(write, name, cause):
    with pytest.raises(InputError, match=cause):
        find_students(write({"empty/.gitkeep": "", "a.py": RIGHT}) / name, LISTS)


@pytest.mark.parametrize(
    "text",
    [
        "Friday, 10 October 2025, 2:37 PM",
        "Friday, October 10, 2025, 2:37\u202fPM",
        "Oct 10, 2025 237 PM",
        "10 Oct 2025 1437",
        "Freitag, 10. Oktober 2025, 14:37",
        "vendredi 10 octobre 2025, 14:37",
        "viernes, 10 de octubre de 2025, 14:37",
        "sexta-feira, 10 out. 2025, 14:37",
        "2025-10-10 14:37",
    ],
)
def test_dates(text):
    assert read_date(text) == datetime(2025, 10, 10, 14, 37)


@pytest.mark.parametrize(
    "text", ["-", "", "01/02/2025 14:37", "31 February 2025, 10:00", "10. marraskuuta 2025, 14:37"]
)
def test_what_is_not_plainly_a_date(text):
    assert read_date(text) is None
