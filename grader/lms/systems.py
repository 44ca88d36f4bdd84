"""One record for each LMS: all that the rest of the grader needs to know of it, once its download has been read."""

from collections.abc import Callable
from dataclasses import dataclass

from grader.formats.tables import Table
from grader.intake.entries import Layout
from grader.lms.moodle_status import Students, find_deadlines, find_drafts
from grader.lms.roster_forms import Form, read_canvas, read_moodle
from grader.model.overrides import LmsDeadline
from grader.model.spec import Spec


@dataclass(frozen=True, eq=False)
class Lms:
    """The defaults are those of no LMS: work in folders, and a plain list of students."""

    own_ids: bool = False
    """Its download knows students by numbers that are on no other list."""
    flags_late: bool = False
    """Its download says who is late, so nobody needs a time."""
    where_times_are: str = ""
    """Advice for hand-ins that have no time, if its sheet gives times."""
    feedback_zip: str = ""
    """The name of the zip of students' pages, if it takes one."""
    sheet: str = ""
    """The name of its sheet once the marks are filled in, if it takes one. The other fields are about that sheet."""
    read_sheet: Callable[[Table, Spec, str], Form | None] = lambda table, spec, column: None
    """Gives None for a table that is not its sheet."""
    many_assignments: bool = False
    """There is a column for each assignment, so --column applies."""
    names_agree: bool = False
    """The sheet and the download spell names alike, so names can check a match of ids."""
    separators: str = ","
    asks_for_separator: bool = False
    """Whoever uploads the sheet must say which it has."""
    skips_blanks: bool = False
    """A blank grade leaves the stored one alone. Otherwise a row with no mark is left out."""
    find_deadlines: Callable[[Form, Students, Spec], tuple[list[LmsDeadline], list[str]]] = lambda *_: ([], [])
    find_drafts: Callable[[Form, Students], list[str]] = lambda *_: []


NO_LMS = Lms()
SYSTEMS = {
    Layout.CANVAS: Lms(
        own_ids=True,
        flags_late=True,
        sheet="canvas-gradebook.csv",
        read_sheet=read_canvas,
        many_assignments=True,
        separators=",;",
    ),
    Layout.MOODLE: Lms(
        own_ids=True,
        where_times_are="Moodle's times are in its grading worksheet: give that as --roster.",
        feedback_zip="moodle-feedback.zip",
        sheet="moodle-worksheet.csv",
        read_sheet=lambda table, spec, column: read_moodle(table),
        names_agree=True,
        separators=",;\t",
        asks_for_separator=True,
        skips_blanks=True,
        find_deadlines=find_deadlines,
        find_drafts=find_drafts,
    ),
    Layout.BRIGHTSPACE: Lms(own_ids=True),
    Layout.BLACKBOARD: Lms(),
}
"""A roster is tried as each one's sheet, in this order."""
