"""The desk's web application, and what keeps everyone else out of it."""

import os
import secrets
import traceback
from typing import Any

from flask import Flask, Response, g, jsonify, render_template, request
from jinja2 import ChoiceLoader, PackageLoader
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from grader.desk import class_views, report_views, task_views
from grader.desk.desk import Desk, Outdated, Refused
from grader.desk.writing import Writer
from grader.model.errors import GraderFault, InputError
from grader.report.markup import configure

MOST_BYTES = 2**20
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_KEEP_OUT = "Paste the address that `grader mark` printed into the address bar. It is new at each start."
_HTTP = {
    404: "There is no such page, task or student at this desk.",
    405: "This address is not for that kind of request.",
    413: "That is more than the desk takes at once, which is 1 MB. Shorten it.",
}


def new_app(desk: Desk, writer: Writer) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MOST_BYTES
    app.jinja_env.loader = ChoiceLoader([PackageLoader("grader.desk"), PackageLoader("grader.report")])
    configure(app.jinja_env)
    for views in (class_views, report_views, task_views):
        app.register_blueprint(views.blueprint)

    @app.before_request
    def take_the_desk() -> None:
        desk.lock.acquire()
        g.desk, g.writer = desk, writer
        # The page that says what is wrong needs its styles, and grading again is a remedy.
        if request.endpoint not in ("static", "task.report_styles") and request.blueprint != "reports":
            desk.refresh()
            if student := desk.everyone.get((request.view_args or {}).get("handle", "")):
                desk.look_again(student)

    @app.teardown_request
    def leave_the_desk(_: object) -> None:
        if g.pop("desk", None):
            desk.lock.release()

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    app.register_error_handler(Exception, _refusal)
    return app


def _refusal(error: Exception) -> tuple[Response | str, int]:
    status, heading, message = _in_words(error)
    message = g.desk.masked(message) if status >= 500 else message
    if request.method == "POST":
        return jsonify(error=message if isinstance(error, Refused) else f"Not saved. {message}"), status
    if "text/html" not in request.accept_mimetypes.values():
        return Response(message, mimetype="text/plain"), status
    page = render_template("desk_error.html", heading=heading, message=message, outdated=isinstance(error, Outdated))
    return page, status


def _in_words(error: Exception) -> tuple[int, str, str]:
    """The status, a heading and what to say."""
    match error:
        case Outdated():
            return error.status, "The class must be graded again", str(error)
        case Refused():
            return error.status, "That can't be done", str(error)
        case HTTPException(code=int(status)):
            return status, error.name, _HTTP.get(status, "The desk can't make sense of that request. Reload the page.")
        case InputError():
            return (
                503,
                "A file needs mending",
                f"{error}\n\nNothing was overwritten. Mend the file, and try again.",
            )
        case GraderFault() | OSError():
            return 500, "The desk could not finish", f"{error}. Your earlier decisions are safe."
    if os.environ.get("GRADER_DEBUG"):
        traceback.print_exception(error)
    advice = "Your earlier decisions are safe. Run `grader mark` with GRADER_DEBUG=1 to see where, and report it."
    return 500, "The desk has a bug", f"{error!r}. {advice}"


def guarded(app: Flask, token: str, port: int) -> Any:
    """The application under /TOKEN/, for this machine's own pages only. A cookie would go to other ports too."""
    hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
    inner = DispatcherMiddleware(app, {f"/{token}": app})

    def guard(environ: dict[str, Any], start_response: Any) -> Any:
        host, origin = environ.get("HTTP_HOST"), environ.get("HTTP_ORIGIN")
        given = environ.get("PATH_INFO", "").split("/")[1:2] or [""]
        if (
            host in hosts
            and origin in (None, f"http://{host}")
            and environ.get("HTTP_SEC_FETCH_SITE", "none") in ("none", "same-origin")
            and secrets.compare_digest(ascii(given), ascii([token]))
        ):
            return inner(environ, start_response)
        refusal = Response(_KEEP_OUT, 403, _HEADERS, "text/plain")
        return refusal(environ, start_response)

    return guard
