"""Writes the reports by grading again, as `grade` does, while the marking goes on.

That takes a process of its own: a batch forks its workers and holds back signals, and a server's thread can do neither.
"""

import multiprocessing
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from grader.batch.api import graded_batches
from grader.batch.options import Options
from grader.batch.outputs import BatchOutcome
from grader.batch.terminal import Terminal
from grader.desk.desk import Desk
from grader.model.errors import GraderFault, InputError


class Writer:
    """Its attributes are read and changed under the desk's lock."""

    def __init__(self, desk: Desk, outcome: BatchOutcome, submissions: Path, options: Options) -> None:
        self._desk, self.outcome = desk, outcome
        self._arguments = (
            Path(desk.spec.path),
            submissions,
            outcome.folder,
            replace(options, no_cache=False, students=()),
        )
        self._process: BaseProcess | None = None
        self.written_at = datetime.now().astimezone()
        self.failure = ""
        self.remarks: list[str] = []

    @property
    def is_working(self) -> bool:
        return self._process is not None

    @property
    def is_behind(self) -> bool:
        """Whether something has been decided that the reports lack."""
        desk, reported = self._desk, self._desk.batch.assignment.overrides
        if self.outcome.kept and desk.marking.decisions:  # --student passed over some, whatever was decided.
            return True
        return any(desk.marking.overrides_of(it.id) != list(reported.get(it.id, ())) for it in desk.everyone.values())

    def start(self) -> None:
        if self._process:
            return
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe(duplex=False)
        process = context.Process(target=_grade, args=(theirs, *self._arguments))
        with theirs:
            process.start()
        self._process, self.failure = process, ""
        threading.Thread(target=self._finish, args=(process, ours), daemon=True).start()

    def _finish(self, process: BaseProcess, connection: Any) -> None:
        try:
            with connection:
                graded, failure, remarks = connection.recv()
        except (EOFError, OSError):
            graded, failure, remarks = None, "The grading was cut short. No report is half written. Try again.", []
        process.join()
        with self._desk.lock:
            self._process, self.failure, self.remarks = None, failure, remarks
            if graded:
                assignment, entries, outcome = graded
                batch = replace(self._desk.batch, assignment=assignment, entries=entries)
                try:
                    self._desk.load(batch, outcome.students)
                    self.outcome, self.written_at = outcome, datetime.now().astimezone()
                except (InputError, OSError) as error:
                    self.failure = str(error)

    def stop(self) -> None:
        if process := self._process:
            process.terminate()
            process.join()


class _Remarks(Terminal):
    def __init__(self) -> None:
        super().__init__(quiet=True)
        self.said: list[str] = []

    def say(self, message: str) -> None:
        self.said.append(message)


def _grade(connection: Any, spec: Path, submissions: Path, out: Path, options: Options) -> None:
    """Sends (what was graded, or None; why it failed; what it said meanwhile)."""
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the desk too, which then stops this process.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    graded, failure, remarks = None, "", _Remarks()
    try:
        [(batch, outcome)] = graded_batches(spec, submissions, out, options, remarks)
        graded = batch.assignment, batch.entries, outcome  # The rest is about the LMS, and can't be pickled.
    except InputError as error:
        failure = str(error)
    except (GraderFault, OSError) as error:
        failure = f"The grader could not finish: {error}"
    except Exception as error:
        failure = f"The grader has a bug: {error!r}. Run `grader grade` with GRADER_DEBUG=1 to see where."
    with suppress(OSError):  # The desk has been killed.
        connection.send((graded, failure, remarks.said))
