"""Serves a desk until it is stopped."""

import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from zlib import crc32

from waitress.server import create_server

from grader.desk.app import MOST_BYTES, guarded, new_app
from grader.desk.desk import Desk
from grader.desk.writing import Writer
from grader.model.errors import InputError

_USUAL_PORTS = range(20_000, 30_000)


def listen(port: int | None, seat: str) -> socket.socket:
    """With no `port`, a seat gets the same one each time if that is free, since a browser keeps drafts by port."""
    if port is None:
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", _USUAL_PORTS[crc32(ascii(seat).encode()) % len(_USUAL_PORTS)]))
        port = 0
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        message = f"{port} can't be used ({cause}). Choose another, or leave out --port and a free one is taken."
        raise InputError.at("--port", message) from None


def serve(desk: Desk, writer: Writer, listener: socket.socket, announce: Callable[[str], None]) -> None:
    """It ends only by an exception from a signal's handler, and then keeps the desk's lock: no save is under way."""
    logging.getLogger("waitress").setLevel(logging.CRITICAL)
    token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
    application = guarded(new_app(desk, writer), token, port)
    # Waitress reads a whole body before the guard sees it. Up to this size, the application words the refusal.
    server = create_server(application, sockets=[listener], max_request_body_size=16 * MOST_BYTES)
    try:
        # Waitress would swallow a signal's exception, so it is kept out of the thread that takes signals.
        for target in (server.run, desk.work_ahead):
            threading.Thread(target=target, daemon=True).start()
        announce(f"http://127.0.0.1:{port}/{token}/")
        while True:
            time.sleep(1)
    finally:
        desk.lock.acquire()
        writer.stop()
