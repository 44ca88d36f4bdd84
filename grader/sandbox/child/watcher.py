"""What looks on while a case runs, such as at what it draws. The runner lists them all."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .clock import Clock
from .loader import Loader
from .protocol import Job


class Running:
    """A case that is about to start."""

    def __init__(self, job: Job, loader: Loader, clock: Clock, end: Callable[[dict[str, Any]], None]) -> None:
        self.job, self.loader, self.clock = job, loader, clock
        self.end = end
        """Sends this as the job's whole report, and ends the child: no exception would get past a bare `except`."""


class Watcher:
    key = "drawing"
    """Under which the report has what `finish` gives, as JSON."""

    def is_wanted(self, job: Job) -> bool:
        raise NotImplementedError

    def renew(self) -> None:
        """The module is let go of, whether or not its job wanted this watcher."""

    def undo_driver(self) -> None:
        """The module is loaded, and the setup is yet to run."""

    def begin(self, running: Running) -> None:
        """The case starts. What the top level did is no part of it."""

    def finish(self) -> object:
        """What it saw, as data for JSON; None if nothing. It may raise `OverLimit`."""

    def saved_figures(self) -> dict[str, str]:
        """For each real path that the case has saved a figure to, its drawing at that time; empty if it was blank."""
        return {}
