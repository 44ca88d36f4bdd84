"""The desk's web application, and what keeps everyone else out of it."""

import secrets
from typing import Any

from flask import Flask, Response, g, jsonify, request
from jinja2 import ChoiceLoader, PackageLoader
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from grader.desk import class_views, task_views
from grader.desk.desk import Desk, Refused
from grader.model.errors import GraderFault, InputError
from grader.report.markup import configure

_MOST_BYTES = 2**20
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def new_app(desk: Desk) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = _MOST_BYTES
    app.jinja_env.loader = ChoiceLoader([PackageLoader("grader.desk"), PackageLoader("grader.report")])
    configure(app.jinja_env)
    for views in (class_views, task_views):
        app.register_blueprint(views.blueprint)

    @app.before_request
    def take_the_desk() -> None:
        desk.lock.acquire()
        g.desk = desk
        desk.refresh()

    @app.teardown_request
    def leave_the_desk(_: object) -> None:
        if g.pop("desk", None):
            desk.lock.release()

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    for kind in (Refused, InputError, GraderFault):
        app.register_error_handler(kind, _refusal)
    return app


def _refusal(error: Exception) -> tuple[Response, int]:
    status = error.status if isinstance(error, Refused) else 500
    if request.method == "POST":
        return jsonify(error=str(error)), status
    return Response(str(error), mimetype="text/plain"), status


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
            and secrets.compare_digest(ascii(given), ascii([token]))
        ):
            return inner(environ, start_response)
        refusal = Response("Open the address that `grader mark` printed.", 403, _HEADERS, "text/plain")
        return refusal(environ, start_response)

    return guard
