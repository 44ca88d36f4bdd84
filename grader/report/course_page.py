"""The front page of a course: one row for each spec."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.model.results import Run
from grader.report.analytics import Marks, marks_of
from grader.report.markup import template
from grader.report.summary import Summary


@dataclass(frozen=True)
class Overview:
    run: Run
    marks: Marks
    waiting: int


def overview(run: Run, summaries: Sequence[Summary]) -> Overview:
    return Overview(run, marks_of(summaries), sum(summary.needs_a_person for summary in summaries))


def course_page(overviews: Sequence[Overview]) -> str:
    """The page of a whole course, which links to NAME/index.html for each assignment."""
    return template("course.html").render(overviews=overviews)
