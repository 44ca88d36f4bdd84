"""Holding back Ctrl-C and its like during a step that must not be cut in two."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

STOPPING = [signal.SIGINT, signal.SIGTERM]
if sys.platform != "win32":
    STOPPING.append(signal.SIGHUP)


@contextmanager
def undisturbed() -> Iterator[None]:
    """Hold back the signals during the block. A process started in it holds them back until it calls `listen`."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, STOPPING)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def listen() -> None:
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOPPING)
