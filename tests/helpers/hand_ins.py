"""Specs, zips and notebooks for the tests of intake."""

import io
import json
import zipfile
from fractions import Fraction

from grader.intake.students import find_students, read_attempts
from grader.model.spec import Spec, Task

RIGHT = "def double(x):\n    return 2 * x\n"
WRONG = "def double(x):\n    return x\n"


def spec_of(*tasks, **keys):
    """Each task is (file, function), with other keys in a dict after them."""
    made = tuple(
        Task(f"t{number}", Fraction(5), file, function=function, **(more[0] if more else {}))
        for number, (file, function, *more) in enumerate(tasks, 1)
    )
    return Spec("lab1", "Lab 1", made, **keys)


LISTS = spec_of(("lists.py", "double"))


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def notebook(*cells):
    """A cell that starts with `md:` is Markdown."""
    made = [
        {"cell_type": "markdown" if cell.startswith("md:") else "code", "source": cell.splitlines(keepends=True)}
        for cell in cells
    ]
    return json.dumps({"cells": made, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, indent=1)


def attempts_in(path, spec=LISTS, **options):
    return {entry.id: read_attempts(entry, spec) for entry in find_students(path, spec, **options).entries}


def answer(submission, file="lists.py"):
    """The text that would be graded."""
    assert not submission.review
    name = dict(submission.chosen).get(file)
    return next((source.text for source in submission.sources if source.name == name), None)


def notes(submission):
    return " ".join(note.message for note in submission.notes)
