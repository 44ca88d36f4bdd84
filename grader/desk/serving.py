"""Grades a class, and then serves its desk until it is stopped."""

import secrets
import socket
from collections.abc import Callable

from waitress.server import create_server

from grader.desk.app import guarded, new_app
from grader.desk.desk import Desk
from grader.model.errors import InputError


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError.at("--port", f"{port} can't be used ({error.strerror}). Choose another.") from None


def serve(desk: Desk, listener: socket.socket, announce: Callable[[str], None]) -> None:
    token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
    server = create_server(guarded(new_app(desk), token, port), sockets=[listener])
    announce(f"http://127.0.0.1:{port}/{token}/")
    server.run()
