"""The page on which one student's task is marked, and what it sends."""

from importlib import resources

from flask import Blueprint, Response

blueprint = Blueprint("task", __name__)


@blueprint.get("/report.css")
def report_styles() -> Response:
    folder = resources.files("grader.report") / "templates"
    sheets = ((folder / f"{name}.css").read_text(encoding="utf-8") for name in ("base", "student", "grids", "trace"))
    return Response("".join(sheets), mimetype="text/css")


@blueprint.get("/task/<int:task>/")
def start(task: int) -> str:
    return ""


@blueprint.get("/task/<int:task>/<handle>")
def page(task: int, handle: str) -> str:
    return ""
