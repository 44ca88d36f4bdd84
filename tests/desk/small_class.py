"""A Moodle class with one of each kind of student, and the desk's forms as a page would send them."""

import csv
import io
import re
import time

from tests.helpers.commands import lay
from tests.helpers.hand_ins import RIGHT, WRONG, zipped

SPEC = """
format: 1
title: Doubling
file: work.py
reference: reference.py
deadline: {due: 2025-10-10 12:00, zone: UTC, penalty_percent: 25}
tasks:
  - {id: double, marks: 8, function: double, cases: [{id: two, call: double(2)}, {id: three, call: double(3)}]}
  - {id: style, manual: true, marks: 2, rubric: [{id: names, marks: -1, text: Unclear names}]}
"""
NAMES = {"9011": "Punctual Alpha", "9012": "Twofold Bravo", "9013": "Tardy Charlie", "9014": "Absent Delta"}
ARGUMENTS = ("lab.yaml", "moodle.zip", "--roster", "sheet.csv", "--brief", "-j", "1")


def download(more=None):
    files = {
        ("9011", "work.py"): RIGHT,
        ("9012", "echo_1.py"): f"# By Twofold Bravo, 9012\n{WRONG}",
        ("9012", "echo_bravo.py"): f"# By Twofold Bravo, 9012\n{RIGHT}",
        ("9013", "work.py"): RIGHT,
    }
    files = (more or {}) | files
    return zipped({f"{NAMES[id]}_{id}_assignsubmission_file/{name}": code for (id, name), code in files.items()})


def lay_class(folder):
    sheet = io.StringIO()
    writer = csv.writer(sheet)
    headings = "Identifier", "Full name", "Status", "Grade", "Maximum Grade", "Grade can be changed"
    writer.writerow([*headings, "Last modified (submission)", "Last modified (grade)"])
    on_time, late = "Friday, 10 October 2025, 9:00 AM", "Friday, 10 October 2025, 2:00 PM"
    for (id, name), when in zip(NAMES.items(), (on_time, on_time, late, "-"), strict=True):
        status = "No submission" if when == "-" else "Submitted for grading"
        writer.writerow([f"Participant {id}", name, status, "", "10.00", "Yes", when, "-"])
    files = {"lab.yaml": SPEC, "reference.py": RIGHT, "moodle.zip": download(), "sheet.csv": sheet.getvalue().encode()}
    return lay(folder, files)


def students(desk):
    """The address of each student's page, by their label."""
    return {label: path for path, label in re.findall(r'<th scope="row"><a href="(.*?)">(.*?)</a>', desk.get())}


def version(desk, path, task):
    return re.search(rf'id="f{task}-mark-".*?name="version" value="(\w+)"', desk.get(path), re.DOTALL)[1]


def decide(desk, path, task, action, **fields):
    status, answer = desk.post(f"{path}/{task}", {"action": action, "version": version(desk, path, task), **fields})
    assert status == 200, answer


def total(desk, path):
    found = re.search(r'id="total" class="total"><b>(.*?)</b>', desk.get(path))
    return found and found[1]


def write_reports(desk):
    assert desk.post("reports", {})[0] == 200
    for _ in range(2400):
        if '"working":false' in desk.get("reports/state"):
            return desk.get("reports")
        time.sleep(0.05)
    raise AssertionError("the reports were never written")


def column(text, key, name):
    return {row[key]: row[name] for row in csv.DictReader(io.StringIO(text.lstrip("\ufeff")))}
