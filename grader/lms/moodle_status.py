"""What a Moodle worksheet says of each student's standing: their own deadline, and whether their work is a draft.

The worksheet is in its user's language, so this goes by shape. The status is made of parts joined by " - ". The first
says whether the work is submitted, and an extension is always the last. If anyone has an override, three columns of
dates follow the status: when submissions open, when they are due, and the cut-off.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import chain

from grader.formats.tables import Row, heading_key
from grader.intake.dates import read_date, zone_of
from grader.lms.roster_forms import Form, Member
from grader.model.overrides import LmsDeadline
from grader.model.spec import Spec
from grader.spec.scalars import quoted

_STATUS = {"status", "statut", "état", "estado", "estat", "stato", "статус", "状态", "狀態", "ステータス"}
_OTHER_DATES = {"lastmodifiedsubmission", "lastmodifiedgrade"}
_BLANK = ("", "-")
_BETWEEN_PARTS = " - "
_LIKE_A_DATE = re.compile(r"(?=.*\d{4}).*\d[:.h]\d\d")
_AFTER_A_LABEL = re.compile(r":\s|：")

Students = Mapping[str, Sequence[Member]]
"""Their rows, by id. A group has one for each of its members."""


def find_drafts(form: Form, students: Students) -> list[str]:
    """The ids of those whose work is a draft. Of all states, only "Draft (not submitted)" has brackets."""
    status = _status_column(form)
    return [
        student
        for student, members in students.items()
        if any(it.row.text(status).partition(_BETWEEN_PARTS)[0].endswith((")", "）")) for it in members)
    ]


def find_deadlines(form: Form, students: Students, spec: Spec) -> tuple[list[LmsDeadline], list[str]]:
    """The students' deadlines that are not the spec's or can't be read, and warnings about the whole sheet."""
    if spec.deadline is None:
        return [], []
    dates = _Dates(form, spec, spec.deadline.due)
    found = (dates.deadline_of(student, members) for student, members in students.items())
    return [each for each in found if each], dates.warnings()


def _status_column(form: Form) -> int | None:
    columns, table = range(form.grade_column - 1, 0, -1), form.table
    # A profile's field of the same name would stand further left. A person may have moved the column to the right.
    headed = (at for at in (*columns, *range(len(table.header.cells))) if heading_key(table.header.text(at)) in _STATUS)
    extended = (
        at
        for at in columns
        if any(_LIKE_A_DATE.match(row.text(at)[:500].partition(_BETWEEN_PARTS)[2]) for row in table.rows)
    )
    return next(chain(headed, extended), None)


def _might_be_an_extension(part: str, member: Member) -> bool:
    """Whether a part of the status has a date or a label. "Overdue by: 2 days" comes only with nothing submitted."""
    labelled = _AFTER_A_LABEL.search(part) and member.submitted not in _BLANK
    return bool(labelled or re.search(r"\d{4}|\d:\d\d", part))


class _Unclear(Exception):
    """Its argument is the reason why a student's deadline is not known."""


class _Dates:
    def __init__(self, form: Form, spec: Spec, due: datetime) -> None:
        self._form, self._zone = form, zone_of(spec)
        self._spec_due = due.replace(second=0, microsecond=0).astimezone(UTC)  # Moodle writes no seconds.
        self._status = _status_column(form)
        self._columns = self._due_columns()
        written = Counter(row.text(at) for row in form.table.rows for at in self._columns)
        # Where two dates are as common as each other, the spec's is the class's.
        self._usual = max(written, key=lambda text: (written[text], self._is_the_specs(text)), default="")

    def deadline_of(self, student: str, members: Sequence[Member]) -> LmsDeadline | None:
        try:
            dues = set(map(self._due, members))
        except _Unclear as reason:
            return LmsDeadline(student, doubt=str(reason))
        due = min(dues)
        doubt = "The members of this group have different deadlines in the worksheet." if len(dues) > 1 else ""
        own = None if due == self._spec_due else due
        return LmsDeadline(student, due=own, doubt=doubt) if own or doubt else None

    def warnings(self) -> list[str]:
        if len(self._columns) != 1 or self._is_the_specs(self._usual) or not self._read(self._usual):
            return []
        return [
            f"Most of the worksheet's students are due on {quoted(self._usual)}, and the spec says "
            f"{self._spec_due.astimezone(self._zone):%Y-%m-%d %H:%M %Z}. Each student was given the later of their "
            "date there and the spec's. Check the spec's `due`, and that its `zone` is your Moodle account's."
        ]

    def _due_columns(self) -> list[int]:
        """The columns that may hold the due date. If there are several, it is not known which does."""
        table, status = self._form.table, self._status
        headings = list(map(heading_key, table.header.cells))
        if headed := [at for at, heading in enumerate(headings) if heading == "duedate"]:
            return headed
        before = [at for at in range(1, self._form.grade_column) if at != status and headings[at] not in _OTHER_DATES]
        dated = [at for at in before if any(_LIKE_A_DATE.match(row.text(at)[:100]) for row in table.rows)]
        blank = [at for at in before if all(row.text(at) in _BLANK for row in table.rows)]
        if status and {status + 1, status + 2, status + 3} <= {*dated, *blank}:
            return [status + 2]
        return [at for at in dated if any(self._read(row.text(at)) == self._spec_due for row in table.rows)] or dated

    def _due(self, member: Member) -> datetime:
        """The student's deadline, after any override and extension. An extension never brings it forward."""
        due, status = self._overridden(member.row), member.row.text(self._status)
        for part in status.split(_BETWEEN_PARTS):
            if _might_be_an_extension(part, member):
                if not (extended := self._read(_AFTER_A_LABEL.split(part, maxsplit=1)[-1])):
                    raise _Unclear(f"The worksheet's extension can't be read: {quoted(status)}.")
                due = max(due, extended)
        return due

    def _overridden(self, row: Row) -> datetime:
        texts = {row.text(at) for at in self._columns}
        if all(map(self._is_the_specs, texts)):
            return self._spec_due
        if len(texts) > 1:
            raise _Unclear("It is not clear which of the worksheet's columns holds the due date.")
        if not (due := self._read(text := texts.pop())):
            raise _Unclear(f"The worksheet's due date can't be read: {quoted(text)}.")
        # A spec that is later than Moodle for the whole class may be meant to give everyone more time.
        return due if self._is_the_specs(self._usual) else max(due, self._spec_due)

    def _is_the_specs(self, text: str) -> bool:
        """Whether a cell stands for the spec's due date. An override that leaves that alone leaves it blank."""
        return text in _BLANK or self._read(text) == self._spec_due

    def _read(self, text: str) -> datetime | None:
        time = read_date(text)
        return time and time.replace(tzinfo=self._zone).astimezone(UTC)
