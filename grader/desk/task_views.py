"""The page on which one student's task is marked, and what it sends."""

import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import resources
from typing import Any

from flask import Blueprint, Response, current_app, g, jsonify, redirect, render_template, url_for
from werkzeug.wrappers import Response as AnyResponse

from grader.batch.assignment import Batch
from grader.desk import rubric
from grader.desk.desk import Desk, Refused, Student, short_hash
from grader.desk.likeness import Kind, Likeness
from grader.desk.posted import Posted
from grader.desk.progress import Progress, State
from grader.desk.sheet import Sheet
from grader.desk.task_actions import ACTIONS, for_group
from grader.desk.task_files import Files
from grader.formats.text import plural
from grader.marks.merging import rubric_mark
from grader.marks.overrides import known_mark
from grader.model.marking import Decision
from grader.model.results import TaskResult
from grader.model.spec import Task
from grader.report import wording
from grader.report.comments import markdown
from grader.report.groups import fault_of

blueprint = Blueprint("task", __name__)

_MOST_OFFERED = 500
_MOST_UNDONE = 20
_REMOVALS = ("unmark", "remove-comment", "drop-mark")
_CHANGED = "was changed elsewhere, as in another tab. This is how it stands now."


@dataclass
class _Memory:
    """What is kept between requests, until the class is graded again."""

    batch: Batch
    likeness: Likeness
    progress: Progress
    undo: dict[str, list[tuple[Student, Decision, str]]] = field(default_factory=dict)
    """For each recent save: the decisions that it replaced, each with the version that it left."""


def _memory() -> _Memory:
    memory: _Memory | None = current_app.extensions.get(__name__)
    if memory is None or memory.batch is not g.desk.batch:
        likeness = Likeness(g.desk)
        memory = current_app.extensions[__name__] = _Memory(g.desk.batch, likeness, Progress(g.desk, likeness))
    return memory


def _task(number: int) -> Task:
    desk: Desk = g.desk
    if not 0 < number <= len(desk.spec.tasks):
        raise Refused(f"There is no task {number}.", 404)
    return desk.spec.tasks[number - 1]


def _sheet(task: int, handle: str) -> Sheet:
    if handle not in g.desk.everyone:
        raise Refused("There is no such student.", 404)
    return Sheet(g.desk, g.desk.everyone[handle], _task(task))


def _render(template: str, number: int, **context: Any) -> str:
    def address(student: Student, task: int = number) -> str:
        return url_for("task.page", task=task, handle=student.handle)

    helpers = {"State": State, "Kind": Kind, "signed": rubric.signed, "key_of": short_hash, "wording": wording}
    return render_template(
        template, desk=g.desk, number=number, task=_task(number), address=address, **helpers, **context
    )


def _work(sheet: Sheet) -> dict[str, Any]:
    result = sheet.desk.result(sheet.student)
    outcome = next((each for each in result.tasks if each.id == sheet.task.id), None)
    outcome = outcome or TaskResult(sheet.task.id, None, sheet.task.marks, manual=sheet.task.manual)
    return {"sheet": sheet, "result": result, "outcome": outcome, "files": Files(sheet, result, outcome)}


@blueprint.app_template_global()
def seat_facts() -> dict[str, object]:
    """What a browser needs to find this marker's drafts for this assignment, whatever the desk's address now is."""
    desk: Desk = g.desk
    tasks = [(it.id, it.title or it.id, url_for("task.start", task=at)) for at, it in enumerate(desk.spec.tasks, 1)]
    return {"key": short_hash(str(desk.files.own_path.resolve())), "anonymous": desk.seat.anonymous, "tasks": tasks}


@blueprint.get("/report.css")
def report_styles() -> Response:
    folder = resources.files("grader.report") / "templates"
    sheets = ((folder / f"{name}.css").read_text(encoding="utf-8") for name in ("base", "student", "grids", "trace"))
    return Response("".join(sheets), mimetype="text/css")


@blueprint.get("/task/<int:task>/")
def start(task: int) -> AnyResponse:
    if not (standings := _memory().progress.of_class(_task(task))):
        raise Refused("There is nobody in this share.", 404)
    first = next((each for each in standings if each.state.is_open), standings[0])
    return redirect(url_for("task.page", task=task, handle=first.student.handle))


@blueprint.get("/task/<int:task>/<handle>")
def page(task: int, handle: str) -> str:
    sheet, memory = _sheet(task, handle), _memory()
    groups = {kind: memory.likeness.group_of(sheet.student, sheet.task, kind) for kind in Kind}
    standings, work = memory.progress.of_class(sheet.task), _work(sheet)
    at = next((at for at, each in enumerate(standings) if each.student.handle == handle), -1)
    before, after = standings[: max(at, 0)], standings[at + 1 :]
    # As on the home page, those who handed in nothing are not counted.
    counted = [each for each in standings if each.student.entry.hand_ins]
    return _render(
        "task_page.html",
        task,
        **work,
        in_share=at >= 0,
        counted=[each.student.handle for each in counted],
        previous=next((each.student for each in reversed(before) if each.student.entry.hand_ins), None),
        following=next((each.student for each in after if each.student.entry.hand_ins), None),
        state=memory.progress.of(sheet.student, sheet.task).state,
        marked=sum(each.state is State.MARKED for each in counted),
        unmarked=next((each.student for each in (*after, *before) if each.state.is_open), None),
        rows=rubric.rows(sheet.desk, sheet.task),
        rubric_mark=rubric_mark,
        so_far=known_mark(work["result"]),
        groups=groups,
        compared=memory.likeness.complete,
    )


@blueprint.get("/task/<int:task>/students")
def students(task: int) -> str:
    return _render("task_students.html", task, standings=_memory().progress.of_class(_task(task)))


@blueprint.get("/task/<int:task>/holders")
def holders(task: int) -> Response:
    return jsonify(list(rubric.holders(g.desk, _task(task)).items()))


@blueprint.get("/task/<int:task>/comments")
def earlier_comments(task: int) -> Response:
    """This task's come first, and then the most used."""
    desk: Desk = g.desk
    id, everywhere = _task(task).id, [each for file in desk.files.markers for each in file.decisions]
    used = Counter(comment.text for each in everywhere for comment in each.comments)
    here = {comment.text for each in everywhere if each.task == id for comment in each.comments}
    return jsonify(sorted(used.most_common(), key=lambda each: each[0] not in here)[:_MOST_OFFERED])


@blueprint.post("/preview")
def preview() -> Response:
    return jsonify(html=markdown(Posted().text("text")))


@blueprint.get("/task/<int:task>/groups")
def groups(task: int) -> str:
    memory, subject = _memory(), _task(task)
    memory.likeness.learn_all()
    return _render(
        "task_groups.html",
        task,
        groups={kind: memory.likeness.groups(subject, kind) for kind in Kind},
        standing=lambda student: memory.progress.of(student, subject),
        work=lambda student: _work(Sheet(g.desk, student, subject)),
        fault_of=fault_of,
    )


@blueprint.get("/task/<int:task>/<handle>/group/<any(mistake, code):kind>")
def group(task: int, handle: str, kind: str) -> str:
    sheet, memory = _sheet(task, handle), _memory()
    memory.likeness.learn_all()
    members = memory.likeness.group_of(sheet.student, sheet.task, Kind(kind))
    rows = [(Sheet(g.desk, each, sheet.task), memory.progress.of(each, sheet.task)) for each in members]
    return _render("task_group.html", task, sheet=sheet, kind=kind, members=rows, rows=rubric.rows(g.desk, sheet.task))


@blueprint.get("/task/<int:task>/<handle>/code")
def code(task: int, handle: str) -> str:
    return _render("task_member.html", task, **_work(_sheet(task, handle)))


@blueprint.post("/task/<int:task>/<handle>/<action>")
def act(task: int, handle: str, action: str) -> Response:
    posted = Posted()
    if action not in ACTIONS:
        raise Refused("Not saved: there is no such action. Reload the page.", 404)
    with g.desk.deciding():
        sheet = _sheet(task, handle)
        if posted.get("version", "") != sheet.version:
            raise Refused(f"Not saved: this student's work or marking, or the rubric, {_CHANGED}", 409)
        decision = ACTIONS[action](sheet, posted)
        lost = set(sheet.given.items or ()) - set(decision.items or ())
        removes = {"no-item": bool(lost), "toggle": any(tick.location for tick in lost)}.get(
            action, action in _REMOVALS
        )
        undo = _save([sheet], [decision])
    return jsonify(said=f"Saved for {sheet.student.label}.", undo=undo if removes else "")


@blueprint.post("/task/<int:task>/group")
def act_on_group(task: int) -> Response:
    posted = Posted()
    with g.desk.deciding():
        versions = posted.get("members", dict[str, object]())
        sheets = [_sheet(task, handle) for handle in versions]
        for each in sheets:
            g.desk.look_again(each.student)
        if changed := [each for each in sheets if each.version != versions[each.student.handle]]:
            raise Refused(
                f"Not saved: the work or marking of {changed[0].student.label}, or the rubric, {_CHANGED}", 409
            )
        undo = _save(sheets, for_group(g.desk, _task(task), sheets, posted))
    return jsonify(said=f"Saved for {plural(len(sheets), 'student')}.", undo=undo)


@blueprint.post("/task/<int:task>/item")
def item(task: int) -> Response:
    with g.desk.deciding():
        return jsonify(said=rubric.change_item(g.desk, _task(task), Posted()))


def _save(sheets: Sequence[Sheet], decisions: Sequence[Decision]) -> str:
    """Returns the address at which it can be undone."""
    desk: Desk = g.desk
    before, recent, token = [(each.student, each.own) for each in sheets], _memory().undo, secrets.token_hex(8)
    desk.save(decisions)
    recent[token] = [(student, own, desk.version(student, own.task)) for student, own in before]
    if len(recent) > _MOST_UNDONE:
        del recent[next(iter(recent))]
    return url_for("task.undo", token=token)


@blueprint.post("/undo/<token>")
def undo(token: str) -> Response:
    desk: Desk = g.desk
    with desk.deciding():
        if not (before := _memory().undo.get(token)):
            raise Refused("Not undone: that was too long ago.", 409)
        for student, own, version in before:
            if desk.version(student, own.task) != version:
                raise Refused(f"Not undone: the marking of {student.label} has been changed since.", 409)
        desk.save([own for _, own, _ in before])
    return jsonify(said=f"Undone for {plural(len(before), 'student')}.")
