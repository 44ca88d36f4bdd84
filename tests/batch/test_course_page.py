"""The course's page, and the dates on all pages."""

import re

import pytest

from grader.batch.api import grade
from tests.helpers.course import NO_NEGATE, RIGHT, SPEC, Course


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path)
    for name in "ab":
        course.write(f"specs/{name}.yaml", SPEC.replace("Sums", f"Sums {name}"))
        course.write(f"class/{name}/s01/sums.py", RIGHT)
    course.write("specs/reference.py", RIGHT)
    grade(tmp_path / "specs", course.submissions, course.out, jobs=1)
    return course


def _regrade(course, source, **options):
    course.write("class/a/s01/sums.py", source)
    grade(course.root / "specs/a.yaml", course.submissions / "a", course.out / "a", jobs=1, **options)
    return re.findall(r"Mean<dd>(\S+)", course.read("index.html"))


def test_the_course_page_follows_one_assignment_and_keeps_the_others(course):
    assert 'href="../index.html"' in course.read("b/index.html")
    assert _regrade(course, NO_NEGATE) == ["2", "5"]
    (course.out / "b/.grader/overview").unlink()  # As an earlier release left it.
    assert _regrade(course, RIGHT, students=["s01"]) == ["5", "5"]
    assert "Sums b" in course.read("index.html")
    course.write("out/b/.grader/ledger", "damaged")
    assert _regrade(course, RIGHT) == ["5"]
    assert 'href="b/index.html"' in course.read("index.html")

    course.write("out/index.html", "Mine.")
    _regrade(course, NO_NEGATE)
    assert course.read("index.html") == "Mine." and 'href="../index.html"' not in course.read("a/index.html")


def test_a_date_moves_only_when_its_page_changes(course, monkeypatch):
    from grader.report import dates

    def pages():
        return {path.relative_to(course.out).as_posix(): path.read_bytes() for path in course.out.rglob("*.html")}

    before = pages()
    assert len(before) == 7 and all(b"Updated <time" in page for page in before.values())
    monkeypatch.setattr(dates, "time_text", lambda _: "later")
    _regrade(course, RIGHT, no_cache=True)
    assert pages() == before
    _regrade(course, NO_NEGATE)
    later = {name for name, page in pages().items() if b">later<" in page}
    assert later == {"index.html", "a/index.html", "a/staff/s01.html", "a/students/s01.html"}
    assert not (course.out / "a/kept").exists()
