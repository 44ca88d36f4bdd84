"""A small assignment, and ways to read what a batch wrote."""

import csv
import json
import textwrap
import time
from pathlib import Path

from grader.report.dates import undated
from tests.helpers.hand_ins import zipped

SPEC = """\
format: 1
title: Sums
file: sums.py
reference: reference.py
limits: {seconds: 0.2}
tasks:
  - id: double
    marks: 2
    function: double
    cases:
      - call: double(2)
      - call: double(31337)
        hidden: true
  - id: negate
    marks: 3
    function: negate
    cases:
      - call: negate(1)
"""
MANUAL_TASK = "  - id: style\n    marks: 5\n    manual: true\n"
DEADLINE = """\
deadline: {due: "2026-03-27 17:00", zone: Europe/London, grace_minutes: 10, penalty_percent: 10, cap_percent: 30}
"""
RIGHT = "def double(n):\n    return 2 * n\n\n\ndef negate(n):\n    return -n\n"
SQUARES = RIGHT.replace("2 * n", "n * n")
"""Passes double(2) and fails the hidden case: 4 marks."""
NO_NEGATE = RIGHT.replace("-n", "n")
"""2 marks."""


class Course:
    """sums.yaml, its reference, the folder `class` and the folder `out`."""

    def __init__(self, root: Path, students=(), spec=SPEC):
        self.root, self.spec, self.submissions, self.out = root, root / "sums.yaml", root / "class", root / "out"
        self.write("sums.yaml", spec)
        self.write("reference.py", RIGHT)
        for student, source in dict(students).items():
            self.hand_in(student, source)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def hand_in(self, student, source):
        self.write(f"class/{student}/sums.py", source)

    def override(self, entries):
        text = "format: 1\noverrides:\n" + textwrap.indent(textwrap.dedent(entries).strip("\n"), "  ") + "\n"
        self.write("sums.overrides.yaml", text)

    @property
    def arguments(self):
        return ["grade", str(self.spec), str(self.submissions), "--out", str(self.out)]

    def grade(self, **options):
        from grader.batch.api import grade

        return grade(self.spec, self.submissions, self.out, **{"jobs": 1} | options)[0]

    def results(self):
        return {each["id"]: each for each in json.loads(self.read("results.json"))["submissions"]}

    def marks(self):
        return {student: result["mark"] for student, result in self.results().items()}

    def table(self, name="grades.csv"):
        with (self.out / name).open(encoding="utf-8-sig", newline="") as stream:
            return list(csv.DictReader(stream))

    def read(self, name):
        return (self.out / name).read_text(encoding="utf-8")

    def reports(self):
        """Every file that a person would see, with its contents but for a page's date."""
        files = (path for path in self.out.rglob("*") if path.is_file() and ".grader" not in path.parts)
        return {path.relative_to(self.out).as_posix(): undated(path.read_bytes()) for path in files}


def download(course, files):
    """Make the class an LMS's zip of these files."""
    course.submissions = course.root / "download.zip"
    course.submissions.write_bytes(zipped(files))


def distinct(count, source=RIGHT):
    return {f"s{number:02}": f"{source}# {number}\n" for number in range(1, count + 1)}


def slow(seconds):
    """A right answer that takes its time without using the CPU."""
    return RIGHT.replace("    return -n", f"    import time\n    time.sleep({seconds})\n    return -n")


def until(condition, seconds=60):
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "waited in vain"
        time.sleep(0.02)
    return value
