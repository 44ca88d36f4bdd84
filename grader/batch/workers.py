"""Worker processes that may die.

A worker is sent a few jobs at a time, and only when it is idle, so neither side of a pipe can block the other. If it
dies, each of its jobs is tried again alone in a new worker. A job that keeps killing workers is given up.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, Generic, TypeAlias, TypeVar

from grader.batch.store.signals import STOPPING, listen, undisturbed
from grader.model.errors import GraderFault

J = TypeVar("J")
R = TypeVar("R")
Work: TypeAlias = Callable[[], AbstractContextManager[Callable[[J], R]]]
"""Run once in each worker. It gives the function that does one job, and tidies up afterwards."""

TRIES = 3
OWN_CPU_SECONDS = 120
"""What one job may use in the worker itself, not counting the sandbox. Only a bug in the grader needs so much."""
_CHUNK_SECONDS = 0.2
_LARGEST_CHUNK = 32
_MOST_ON_WINDOWS = 60
"""It can wait for only so many pipes at once."""
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


@dataclass(frozen=True)
class Lost(Generic[J]):
    job: J
    cause: str


@dataclass
class _Worker(Generic[J]):
    process: BaseProcess
    connection: Connection
    core: int | None
    jobs: list[J] = field(default_factory=list)
    tries: int = 0
    """How often its one job has been tried alone, this time included; 0 for jobs that have killed nobody."""
    sent_at: float = 0.0
    appetite: int = 1
    started: bool = False


class Pool(Generic[J, R]):
    def __init__(self, work: Work[J, R], size: int) -> None:
        self._work = work
        self._size = min(size, _MOST_ON_WINDOWS) if sys.platform == "win32" else size
        self._workers: dict[Any, _Worker[J]] = {}
        self._false_starts = 0
        self._fresh: deque[J] = deque()
        self._again: deque[tuple[J, int]] = deque()

    def __enter__(self) -> "Pool[J, R]":
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers.values():
            if worker.jobs:
                worker.process.terminate()
        for worker in list(self._workers.values()):
            self._bury(worker)

    def map(self, jobs: Sequence[J]) -> Iterator[R | Lost[J]]:
        """Results as they come. An OSError in a worker, such as a full disk, is raised here."""
        self._fresh.extend(jobs)
        while True:
            while (self._fresh or self._again) and sum(bool(each.jobs) for each in self._workers.values()) < self._size:
                self._feed(self._start())
            busy = [worker.connection for worker in self._workers.values() if worker.jobs]
            if not busy:
                return
            for connection in wait(busy):
                yield from self._collect(self._workers[connection])

    def _start(self) -> _Worker[J]:
        # Forking is quickest, and shares the key's memory, but is safe only while there is one thread.
        forking = sys.platform == "linux" and threading.active_count() == 1
        context: Any = multiprocessing.get_context("fork" if forking else "spawn")
        ours, theirs = context.Pipe()
        core = self._free_core()
        process = context.Process(target=_serve, args=(self._work, theirs, core), daemon=True)
        with undisturbed(), theirs:
            process.start()
            worker = self._workers[ours] = _Worker[J](process, ours, core)
        return worker

    def _free_core(self) -> int | None:
        """The core to pin a worker and its sandbox to, as they take turns. None if there are cores to spare."""
        cores = os.sched_getaffinity(0) if sys.platform == "linux" else set()
        if len(cores) != self._size:
            return None
        return min(cores - {worker.core for worker in self._workers.values()}, default=None)

    def _feed(self, worker: _Worker[J]) -> None:
        """Send a worker its next jobs. With none left it is sent an empty list, which tells it to leave."""
        if self._again:
            job, tries = self._again.popleft()
            worker.jobs, worker.tries = [job], tries + 1
        else:
            # Chunks shrink towards the end, so that the workers finish together.
            count = min(worker.appetite, -(-len(self._fresh) // (4 * self._size)))
            worker.jobs, worker.tries = [self._fresh.popleft() for _ in range(count)], 0
        worker.sent_at = time.monotonic()
        with suppress(OSError):  # If it is dead, `_collect` will find out.
            worker.connection.send(worker.jobs)

    def _collect(self, worker: _Worker[J]) -> Sequence[R | Lost[J]]:
        try:
            results: list[R] | OSError | None = worker.connection.recv()
        except (EOFError, OSError):
            return self._retry(worker)
        if isinstance(results, OSError):
            raise results
        if results is None:
            worker.started, self._false_starts = True, 0
            return []
        each = max(time.monotonic() - worker.sent_at, 1e-6) / len(results)
        worker.appetite = max(1, min(int(_CHUNK_SECONDS / each), 2 * worker.appetite, _LARGEST_CHUNK))
        self._feed(worker)
        return results

    def _retry(self, worker: _Worker[J]) -> list[Lost[J]]:
        code = self._bury(worker)
        how = f"signal {-code}" if code < 0 else f"exit code {code}"
        self._false_starts += not worker.started
        if self._false_starts >= TRIES * self._size:
            raise GraderFault(f"worker processes die as they start, the last with {how}")
        tries = worker.tries or int(len(worker.jobs) == 1)
        if tries < TRIES:
            self._again.extend((job, tries) for job in worker.jobs)
            return []
        return [Lost(worker.jobs[0], f"its worker process died {TRIES} times, the last with {how}")]

    def _bury(self, worker: _Worker[J]) -> int:
        del self._workers[worker.connection]
        worker.connection.close()
        worker.process.join(5)
        worker.process.kill()
        worker.process.join()
        return worker.process.exitcode or 0


def _serve(work: Work[J, R], connection: Connection, core: int | None) -> None:
    if core is not None:
        with suppress(OSError):
            os.sched_setaffinity(0, {core})
            # Otherwise each frame that a child sends would interrupt it, to wake the worker.
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    # Ctrl-C reaches the whole group, and is the parent's to act on. SIG_IGN would pass on to students' code.
    for number in STOPPING:
        signal.signal(number, _leave if number == signal.SIGTERM else lambda *_: None)
    # Started while signals are held back, this thread never takes one that should interrupt the main thread.
    threading.Thread(target=_follow_parent, daemon=True).start()
    listen()
    # The collector would otherwise walk, and so copy, all that was inherited from the parent.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with work() as do:
        try:
            connection.send(None)
            while jobs := connection.recv():
                connection.send([_watched(do, job) for job in jobs])
        except EOFError:
            pass
        except OSError as error:
            with suppress(OSError):
                connection.send(error)


def _leave(*_: object) -> None:
    sys.exit(1)


def _watched(do: Callable[[J], R], job: J) -> R:
    if sys.platform != "win32":
        # The timer's signal is left to kill the process, as a handler would not run during a call into C.
        signal.setitimer(signal.ITIMER_VIRTUAL, OWN_CPU_SECONDS)
    return do(job)


def _follow_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
