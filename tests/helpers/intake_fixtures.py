import pytest

from grader.intake.students import find_students, read_attempts
from tests.helpers.hand_ins import LISTS


@pytest.fixture
def hand_in(write):
    """`hand_in(files)` gives the submission of a student whose folder holds these."""

    def hand_in(files, spec=LISTS, use=()):
        root = write({f"class/s01/{name}": content for name, content in files.items()}) / "class"
        (root / "s01").mkdir(parents=True, exist_ok=True)
        (entry,) = find_students(root, spec).entries
        (submission,) = read_attempts(entry, spec, use)
        return submission

    return hand_in
