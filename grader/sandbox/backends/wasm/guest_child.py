"""One guest, as the parent sees it."""

import json
import os
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from grader.model.errors import GraderFault
from grader.sandbox.backends.native import exit_of
from grader.sandbox.backends.protocol import BackendLost, Child, Exit, Usage
from grader.sandbox.backends.wasm.host_process import HostProcess
from grader.sandbox.backends.wasm.messages import Kind, Order
from grader.sandbox.child import guest_folders, scratch
from grader.sandbox.child.protocol import SLOWDOWN

if sys.platform == "linux":
    from grader.sandbox.backends import proc

PATIENCE = 120.0
_GRACE = 0.05
"""For a guest that is waiting for a job to end by itself, which saves starting another host."""
_MOST_KEPT = 1024
"""Messages that are kept from a guest that is being ended: 64 MB, which is more than any report."""


def failure_of(host: HostProcess) -> Exception:
    """Close a host that failed to run our own code, and give the error to raise."""
    host.kill()
    said = host.complaint()
    host.close()
    remedy = f"If its files are damaged, delete {host.compiled.parent}, and they will be built again"
    return GraderFault(f"the WebAssembly sandbox could not start ({said}). {remedy}") if said else BackendLost()


class GuestChild(Child):
    shares_clock = True

    def __init__(self, host: HostProcess, order: Order, release: Callable[[HostProcess], None]) -> None:
        """`release` takes back a host that can run another guest."""
        self._host, self._release = host, release
        self._exit: Exit | None = None
        self._unread: deque[bytes] = deque()
        self._reusable = False
        self._console, self._most_bytes = order.writable[guest_folders.CONSOLE], order.file_bytes
        # Opened before the guest runs, so that it can't put anything else in its place.
        self._output = open(os.path.join(self._console, guest_folders.SCREEN), "w+b", buffering=0)  # noqa: SIM115
        host.order(order)
        match host.receive(PATIENCE):
            case (Kind.READY, data):
                self._pid, self._thread = json.loads(data)
            case _:
                error = failure_of(host)
                self._remove_console()
                raise error
        host.identify(self._pid)
        self._resident = host.resident()

    def send(self, data: bytes, timeout: float) -> None:
        self._host.send(Kind.DATA, data)

    def receive(self, timeout: float) -> bytes | None:
        if not (self._unread or self._exit):
            self._take(timeout)
        if self._unread:
            return self._unread.popleft()
        return b"" if self._exit or self._host.is_gone else None

    def _take(self, timeout: float) -> None:
        match self._host.receive(timeout):
            case (Kind.DATA, data) if len(self._unread) < _MOST_KEPT:
                self._unread.append(data)
            case (Kind.ENDED, data):
                self._exit, self._reusable = Exit(*json.loads(data)[:2]), True

    def usage(self) -> Usage:
        """What a guest takes beyond its native time counts as a wait for a core, and so against no limit."""
        cpu = self._host.cpu()
        waiting = cpu * (SLOWDOWN - 1)
        if sys.platform == "linux":
            waiting += proc.waited(f"{self._pid}/task/{self._thread}")
        return Usage(cpu, waiting, max(0, self._host.resident() - self._resident))

    def deleted_bytes(self, unknown: int) -> int:
        """And all that it may have, if it keeps more in its console's folder than a native child could print."""
        return self._host.deleted_bytes() + (unknown + 1) * bool(
            scratch.passed_limit(self._console, self._most_bytes, 1)
        )

    def board(self) -> bytes:
        return self._host.board()

    def output_size(self) -> int:
        return self._output.seek(0, os.SEEK_END)

    def output(self, start: int, size: int) -> bytes:
        self._output.seek(start)
        return self._output.read(size)

    def has_ended(self) -> bool:
        return self._exit is not None or self._host.is_gone

    def kill(self) -> Exit:
        if not self.has_ended():
            self._host.send(Kind.END)
            self._take_all(_GRACE)
        if self._exit is None:
            status = self._host.kill()
            self._take_all(PATIENCE)
            # No guest can end its host, so whatever did is the machine's doing or ours.
            self._exit, self._reusable = self._exit or Exit(crash=exit_of(status).crash or "killed", killed=True), False
        return self._exit

    def _take_all(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while not self.has_ended() and (left := end - time.monotonic()) > 0:
            self._take(left)

    def close(self) -> None:
        self._release(self._host) if self._reusable else self._host.close()
        self._remove_console()

    def _remove_console(self) -> None:
        self._output.close()
        with suppress(OSError):
            scratch.remove(self._console)
