"""The pages about the whole class."""

from flask import Blueprint, g, render_template

blueprint = Blueprint("whole", __name__)


@blueprint.get("/")
def home() -> str:
    return render_template("desk_home.html", desk=g.desk)


@blueprint.get("/student/<handle>")
def student(handle: str) -> str:
    return render_template("desk_home.html", desk=g.desk)
