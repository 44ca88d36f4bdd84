"""The front page of a course: one row for each assignment."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from grader.report.analytics import Marks, marks_of
from grader.report.markup import template
from grader.report.summary import Summary


@dataclass(frozen=True)
class Overview:
    """What the course page says of one assignment."""

    name: str
    title: str
    marks: Marks
    waiting: int


@dataclass(frozen=True)
class Listed:
    folder: str
    overview: Overview | None
    """None if its results can't be read."""
    updated: datetime | None = None


def overview(name: str, title: str, summaries: Sequence[Summary]) -> Overview:
    return Overview(name, title, marks_of(summaries), sum(summary.needs_a_person for summary in summaries))


def course_page(assignments: Sequence[Listed]) -> str:
    """The page of a whole course, which links to FOLDER/index.html for each assignment."""
    return template("course.html").render(assignments=assignments)
