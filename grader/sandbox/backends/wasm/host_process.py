"""One host, as its owner sees it: how it is started, spoken to, measured and ended."""

import json
import mmap
import os
import queue
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from grader.sandbox.backends.wasm import messages
from grader.sandbox.backends.wasm.launching import last_words, start_module
from grader.sandbox.backends.wasm.messages import BOARD_AT, GAUGE, Kind, Order

_MOST_QUEUED = 16


class HostProcess:
    def __init__(self, compiled: Path, folder: str) -> None:
        """It keeps its own files in `folder`, and has all of that removed if we are killed."""
        self.compiled = compiled
        descriptor, self._gauge_path = tempfile.mkstemp(dir=folder)
        with open(descriptor, "r+b", buffering=0) as file:
            file.write(bytes(BOARD_AT.stop))
            self._gauge = mmap.mmap(descriptor, BOARD_AT.stop)
        self._complaints = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._complaints}
        self._started = start_module("host", str(compiled), self._gauge_path, **pipes)
        self._process: psutil.Process | None = None
        self.is_gone = self._closed = False
        # Windows can't wait on a pipe for a limited time, but a thread can wait for ever.
        self._received: queue.Queue[tuple[Kind, bytes] | None] = queue.Queue(_MOST_QUEUED)
        self._reader = threading.Thread(target=self._read, args=(self._started.stdout,), daemon=True)
        self._reader.start()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while not self._closed and (message := messages.read(pipe)):
                self._received.put(message)
        if not self._closed:
            self._received.put(None)

    def order(self, order: Order) -> None:
        self.send(Kind.START, json.dumps(order).encode())

    def send(self, kind: Kind, data: bytes = b"") -> None:
        """It never waits for long: whatever its guest does, a host has a thread that reads."""
        assert self._started.stdin
        with suppress(OSError, ValueError):
            self._started.stdin.write(messages.pack(kind, data))
            self._started.stdin.flush()

    def receive(self, timeout: float) -> tuple[Kind, bytes] | None:
        """The next message, unless none comes in time or the host `is_gone`."""
        with suppress(queue.Empty):
            message = None if self.is_gone else self._received.get(timeout=timeout)
            self.is_gone = message is None
            return message
        return None

    def identify(self, pid: int) -> None:
        """On Windows a virtual environment's python.exe only launches the real one, so the host must say its id."""
        if self._process is None:
            with suppress(psutil.Error):
                self._process = psutil.Process(pid)

    def cpu(self) -> float:
        return float(GAUGE.unpack_from(self._gauge)[0])

    def deleted_bytes(self) -> int:
        return int(GAUGE.unpack_from(self._gauge)[1])

    def board(self) -> bytes:
        return self._gauge[BOARD_AT]

    def resident(self) -> int:
        with suppress(psutil.Error):
            return self._process.memory_info().rss if self._process else 0
        return 0

    def complaint(self) -> str:
        return last_words(self._complaints)

    def kill(self) -> int:
        """End it, and give its exit status. What it had sent can still be received."""
        with suppress(psutil.Error):
            if self._started.poll() is None:
                (self._process or self._started).kill()
        return self._started.wait()

    def close(self) -> None:
        self._closed = True
        self.send(Kind.LEAVE)
        self.kill()
        with suppress(queue.Empty):
            self._received.get_nowait()
        self._reader.join(1)  # Workers are forked only while there is no other thread.
        assert self._started.stdin
        with suppress(OSError):
            self._started.stdin.close()
        self._gauge.close()
        with suppress(OSError):
            os.remove(self._gauge_path)
        self._complaints.close()
