"""The button that writes the reports, and what it wrote."""

from contextlib import suppress

from flask import Blueprint, Response, abort, g, jsonify, render_template, request, send_file

from grader.batch.outputs import WORKBOOK
from grader.desk import overview
from grader.desk.desk import Refused
from grader.desk.writing import Writer
from grader.model.errors import InputError

blueprint = Blueprint("reports", __name__)


@blueprint.post("/reports")
def write() -> Response:
    request.get_json()
    g.writer.start()
    return jsonify(working=True)


@blueprint.get("/reports/state")
def state() -> Response:
    return jsonify(working=g.writer.is_working)


@blueprint.get("/reports")
def page() -> str:
    writer: Writer = g.writer
    with suppress(InputError, Refused):  # Writing says what is wrong, or is the remedy.
        g.desk.refresh()
    by_id = {student.id: student for student in g.desk.everyone.values()}
    return render_template(
        "desk_reports.html",
        desk=g.desk,
        writer=writer,
        outcome=writer.outcome,
        folder=str(writer.outcome.folder.absolute()),
        files=_files(writer),
        unmarked=[by_id[each.id] for each in writer.outcome.students if each.mark is None and each.id in by_id],
        needing=overview.needing_a_person(g.desk, [(each, g.desk.summary(each)) for each in by_id.values()]),
    )


@blueprint.get("/reports/file/<name>")
def download(name: str) -> Response:
    """The files hold names, so an anonymous desk gives none."""
    path = g.writer.outcome.folder.absolute() / name
    if g.desk.seat.anonymous or name not in _files(g.writer) or not path.is_file():
        abort(404)
    return send_file(path, as_attachment=True)


def _files(writer: Writer) -> list[str]:
    return [*writer.outcome.uploads, "grades.csv", *([WORKBOOK] if (writer.outcome.folder / WORKBOOK).exists() else [])]
