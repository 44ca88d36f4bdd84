"""A messy download of 300 students becomes a worksheet and a feedback zip, in one real command."""

import csv
import io
import json
import zipfile

from tests.helpers.hand_ins import RIGHT, WRONG, notebook, zipped

SPEC = """
    format: 1
    title: Lab 1
    file: lists.py
    reference: reference.py
    deadline: {due: 2025-10-10 17:00, zone: Europe/London, penalty_percent: 10, per: day}
    tasks:
      - id: double
        marks: 4
        function: double
        cases:
          - call: double(0)
          - call: double(1)
          - call: double(2)
          - {call: double(987654), hidden: true}
"""
HEADER = [
    *("Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade", "Grade can be changed"),
    *("Last modified (submission)", "Last modified (grade)", "Feedback comments"),
]
ON_TIME, LATE = "Friday, 10 October 2025, 4:59 PM", "Friday, 10 October 2025, 5:01 PM"
LITTER = {"__MACOSX/lab/._lists.py": b"\x00\x05\x16\x07", "lab/venv/pyvenv.cfg": "", "lab/venv/lib/lists.py": WRONG}
# What was handed in (None: nothing), when, and the grade out of 20.
KINDS = [
    ({"lists.py": RIGHT}, ON_TIME, "20.00"),
    ({"lists.py": RIGHT}, LATE, "18.00"),
    ({"lists.py": WRONG}, ON_TIME, "5.00"),
    ({"lists (1).py": RIGHT.encode("utf-16")}, ON_TIME, "20.00"),
    ({"lists.py.txt": (RIGHT + "# café\r\n").encode("cp1252")}, ON_TIME, "20.00"),
    (
        {
            "homework.py": "import maths\ndef double(x): return maths.twice(x)\n",
            "maths.py": "twice = lambda x: x + x\n",
        },
        ON_TIME,
        "20.00",
    ),
    ({"lab.zip": zipped({"lab/in.zip": zipped({"Lists.py": RIGHT})} | LITTER)}, ON_TIME, "20.00"),
    ({"Untitled.ipynb": notebook("md:# Lab", "!pip install numpy", RIGHT)}, ON_TIME, "20.00"),
    ({"lists.py": "def double(x)\n"}, ON_TIME, "0.00"),
    ({"notes.txt": "Sorry"}, ON_TIME, "0.00"),
    ({"lists (1).py": RIGHT, "lists (2).py": WRONG}, ON_TIME, ""),
    ({"lists.docx": b"PK\x03\x04"}, ON_TIME, ""),
    ({"lab.zip": zipped({"lists.py": RIGHT})[:60]}, ON_TIME, ""),
    ({"lab.rar": b"Rar!"}, ON_TIME, ""),
    (None, "-", ""),
]
NAMES = ["s01 Ünï", "学生 01", "Same Name", "Same Name", "=s05", "s06 [b] O'x", "s07, <b>"]


def test_every_student_is_accounted_for(write, run):
    download = {"Not listed_9999_assignsubmission_file/lists.py": RIGHT, ".DS_Store": ""}
    rows, expected, marked = [HEADER], [HEADER], {"Not listed_9999_assignsubmission_file/feedback.html"}
    for number in range(1000, 1300):
        (files, when, grade), name = KINDS[number % len(KINDS)], NAMES[number % len(NAMES)]
        folder = f"{name}_{number}_assignsubmission_file"
        download |= {f"{folder}/{file}": content for file, content in (files or {}).items()}
        marked |= {f"{folder}/feedback.html"} if grade else set()
        row = [f"Participant {number}", name, f"s{number}@example.invalid", "Submitted", "", "20.00", "Yes", when]
        rows.append([*row, "-", "See me,\r\nplease" * (number % 2)])
        expected.append([*rows[-1][:4], grade, *rows[-1][5:]])
    sheet = io.StringIO()
    csv.writer(sheet).writerows(rows)
    root = write(
        {
            "lab1.yaml": SPEC,
            "reference.py": RIGHT,
            "download.zip": zipped(download),
            "worksheet.csv": sheet.getvalue().encode("utf-8-sig"),
        }
    )

    done = run("grade", "lab1.yaml", "download.zip", "--roster", "worksheet.csv")

    assert done.returncode == 0, done.stderr
    out = root / "reports/lab1"
    with (out / "moodle-worksheet.csv").open(encoding="utf-8-sig", newline="") as stream:
        assert list(csv.reader(stream)) == expected
    with zipfile.ZipFile(out / "moodle-feedback.zip") as feedback:
        assert set(feedback.namelist()) == marked
        for name in marked:
            page = feedback.read(name)
            assert page == (out / f"students/{name.split('_')[1]}.html").read_bytes()
            assert b"987654" not in page
    results = json.loads((out / "results.json").read_bytes())["submissions"]
    assert sorted(int(result["id"]) for result in results) == [*range(1000, 1300), 9999]
    assert "9999" in done.stdout + done.stderr
