"""The home page, and the page of one student's whole submission."""

from collections import Counter
from datetime import datetime
from functools import partial

from flask import Blueprint, Response, abort, g, jsonify, render_template, request

from grader.desk import overview, settling
from grader.desk.comparing import side_by_side
from grader.desk.desk import Desk, Refused, Student
from grader.desk.handed_in import Candidate
from grader.formats.rounding import show_mark
from grader.intake.dates import zone_of
from grader.marks.lateness import own_deadline
from grader.marks.merging import Verdict, in_dispute, in_words, rubric_mark
from grader.model.errors import GraderFault, InputError
from grader.model.marking import FILES_DIGITS, Decision

blueprint = Blueprint("whole", __name__)


@blueprint.get("/")
def home() -> str:
    desk: Desk = g.desk
    summaries = {handle: desk.summary(student) for handle, student in desk.everyone.items()}
    rows = [(student, summaries[student.handle]) for student in desk.students]
    marks = [summary.mark for summary in summaries.values()]
    needing, elsewhere = overview.needing_this_marker(desk, [(desk.everyone[it], summaries[it]) for it in summaries])
    return render_template(
        "desk_home.html",
        desk=desk,
        rows=rows,
        progress=overview.progress(desk, rows),
        needing=needing,
        elsewhere=elsewhere,
        with_a_mark=sum(mark is not None for mark in marks),
        mean=overview.mean(marks),
        most=sum(task.marks for task in desk.spec.tasks),
        markers={file.marker: Counter(each.task for each in file.decisions) for file in desk.files.markers},
    )


@blueprint.get("/student/<handle>")
def student(handle: str) -> str:
    desk: Desk = g.desk
    student = desk.everyone.get(handle) or abort(404)
    found = _rivals(desk, student)
    return render_template(
        "desk_student.html",
        desk=desk,
        student=student,
        result=desk.result(student),
        reasons=overview.reasons(desk, student),
        choices=side_by_side(desk, student, found),
        deadline=own_deadline(desk.spec.deadline, desk.marking.overrides_of(student.id)),
        zone=zone_of(desk.spec),
        written=[each for each in desk.written.get(student.id, ()) if each.place.file],
        in_dispute=in_dispute,
        is_stale=partial(_is_stale, desk.work(student)[1]),
        words=partial(_in_words, desk, found),
        masked=partial(desk.masked, student=student),
    )


@blueprint.post("/student/<handle>/<int:task>")
def decide(handle: str, task: int) -> Response:
    """`task` is its position in the spec, or 0 for the whole submission."""
    desk: Desk = g.desk
    form, ids = request.get_json(), ["", *desk.tasks]
    if handle not in desk.everyone or task >= len(ids):
        abort(404)
    if not isinstance(form, dict) or not all(isinstance(each, str) for each in form.values()):
        abort(400)
    with desk.deciding():
        student = desk.everyone[handle]
        if form.get("version") != desk.version(student, ids[task]):
            changed = "the work or a decision on it has changed since this page was shown"
            raise Refused(f"Not saved: {changed}. Look at how it is now, and then try again.", 409)
        desk.save([settling.decide(desk, student, ids[task], form)])
    return jsonify(saved=True)


def _rivals(desk: Desk, student: Student) -> list[Candidate]:
    try:
        return settling.rivals(desk, student)
    except (InputError, GraderFault, OSError):  # The result says so, and the student can still be given a mark.
        return []


def _is_stale(digest: str, decision: Decision, subject: str) -> bool:
    """Whether it was made for other work. Only a change of the files can outdate a choice among them."""
    return not digest.startswith(decision.submission[:FILES_DIGITS] if subject == "use" else decision.submission)


def _in_words(desk: Desk, found: list[Candidate], value: object, task: str = "") -> str:
    """A claim's value."""
    rubric = desk.marking.rubrics.get(task, {})
    match value:
        case Verdict(tuple(ids), None):
            agreed = (claims[0].value for id in ids if (claims := rubric.get(id)) and not in_dispute(claims))
            if len(items := [item for item in agreed if item]) == len(ids):
                texts = "; ".join(item.text for item in items) or "no item applies"
                return f"{show_mark(rubric_mark(desk.tasks[task], items))} by the rubric ({texts})"
        case datetime():
            return f"{value.astimezone(zone_of(desk.spec)):%Y-%m-%d %H:%M %Z}"
        case tuple(files):
            names = {it.use: it.file.masked_name if desk.seat.anonymous else it.file.name for it in found}
            return ", ".join(names.get(each) or str(each) for each in files)
    return in_words(value)
