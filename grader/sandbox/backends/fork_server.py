"""The back end for Linux: a server forks each child, which then confines itself.

The child drops its capabilities, takes on rlimits, and shuts itself in with Landlock (libraries may be read, its
scratch folder written) and a seccomp allow-list (no network, no processes, no reach into others).
"""

import ctypes
import marshal
import os
import select
import socket
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from grader.model.errors import GraderFault, InputError
from grader.model.observation import Shortage
from grader.model.spec import Limits
from grader.sandbox.backends import proc
from grader.sandbox.backends.inotify import Inotify
from grader.sandbox.backends.machine import PROBES
from grader.sandbox.backends.native import BOOT, environment, exit_of
from grader.sandbox.backends.protocol import Backend, BackendLost, Child, Exit, Usage
from grader.sandbox.child import scratch
from grader.sandbox.child.confine import checked
from grader.sandbox.child.protocol import BOARD

_PATIENCE = 120.0
_EXITING = 0x4  # PF_EXITING
_PAGE = os.sysconf("SC_PAGE_SIZE")
_libc = ctypes.CDLL(None, use_errno=True)


def _memory_file() -> int:
    """A descriptor of a new file that takes no disk. conda-forge's Python has no `os.memfd_create`."""
    return checked(_libc.memfd_create(b"grader", 1), "memfd_create")  # MFD_CLOEXEC


class ForkServer(Backend):
    escapes = (
        ("No process can be started", "os.fork() or os._exit(0)"),
        ("No other process can be signalled", "os.kill(os.getppid(), 0)"),
        ("Root's privileges are not kept", "if os.geteuid(): raise OSError\nos.open('f', os.O_CREAT, 0); open('f')"),
    )

    def __init__(self, python: str, guards: frozenset[str], user: int | None) -> None:
        self._python, self._user, self._version = python, user, ""
        self._lost, self._inotify = False, Inotify()
        self._root = os.path.realpath(tempfile.mkdtemp(prefix="grader-"))
        if user is not None:
            os.chmod(self._root, 0o711)
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control.settimeout(_PATIENCE)
        command = [python, BOOT, "server", self._root, ",".join(sorted(guards)), "" if user is None else str(user)]
        try:
            with theirs, open(os.devnull, "r+b") as nowhere:
                # In a session of its own, Ctrl-C doesn't reach it, so it outlives its owner long enough to clear up.
                self.process = subprocess.Popen(
                    command,
                    stdin=theirs.fileno(),
                    stdout=nowhere,
                    stderr=subprocess.PIPE,
                    env=environment(python),
                    cwd="/",
                    start_new_session=True,
                )
        except OSError as error:
            self._control.close()
            os.rmdir(self._root)
            raise InputError.at(python, f"can't be run as Python: {error.strerror}.") from None

    def python_version(self) -> str:
        if not self._version:
            try:
                version, problem = self._reply()
            except BackendLost:
                raise self._why_it_failed() from None
            if problem:
                raise GraderFault(f"the sandbox doesn't work with {self._python}: {problem}.")
            self._version = version
        return self._version

    def _why_it_failed(self) -> Exception:
        self.process.kill()
        said = self.process.communicate()[1].decode(errors="replace").strip().splitlines()
        if self.process.returncode < 0 and not said:
            return BackendLost()
        cause = f" It said: {said[-1]}" if said else ""
        return InputError.at(
            self._python, f"could not start the sandbox, which needs Python 3.9 or later and new processes.{cause}"
        )

    def is_lost(self) -> bool:
        return self._lost or self.process.poll() is not None

    def _loss(self) -> BackendLost:
        self._lost = True
        return BackendLost()

    def new_scratch(self) -> str:
        try:
            folder = tempfile.mkdtemp(dir=self._root)
        except FileNotFoundError:
            raise self._loss() from None
        self.hand_over(folder)
        return folder

    def hand_over(self, path: str) -> None:
        if self._user is not None:
            os.chown(path, self._user, self._user, follow_symlinks=False)

    def watch_writes(self, path: str) -> Callable[[], bool] | None:
        return self._inotify.watch(path)

    def lack_of(self, shortage: Shortage, limits: Limits) -> str:
        return PROBES[shortage](limits, self._root)

    def start(self, scratch: str, memory_bytes: int, file_bytes: int) -> "ForkedChild":
        self.python_version()
        return ForkedChild(self, (scratch, memory_bytes, file_bytes))

    def ask(self, request: Any, descriptors: tuple[int, ...] = ()) -> int:
        passed = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, struct.pack("3i", *descriptors))] if descriptors else []
        try:
            self._control.sendmsg([marshal.dumps(request)], passed, socket.MSG_NOSIGNAL)
        except OSError:
            raise self._loss() from None
        return int(self._reply())

    def _reply(self) -> Any:
        try:
            return marshal.loads(self._control.recv(4096))
        except (OSError, EOFError):
            raise self._loss() from None

    def close(self) -> None:
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        self._control.close()
        self._inotify.close()
        try:
            self.process.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.communicate()
        except ValueError:
            pass  # It failed to start, and has been waited for.
        scratch.remove(self._root)


class ForkedChild(Child):
    shares_clock = True

    def __init__(self, server: ForkServer, request: tuple[str, int, int]) -> None:
        self._server, self._scratch = server, request[0]
        self._channel, theirs = socket.socketpair()
        self._board, self._output = _memory_file(), _memory_file()
        try:
            with theirs:
                self._pid = server.ask(request, (theirs.fileno(), self._board, self._output))
        except BackendLost:
            self.close()
            raise
        self._poll = select.poll()
        self._poll.register(self._channel, select.POLLIN)

    def send(self, data: bytes, timeout: float) -> None:
        with suppress(OSError):
            self._channel.settimeout(timeout)
            self._channel.sendall(data, socket.MSG_NOSIGNAL)

    def receive(self, timeout: float) -> bytes | None:
        if not self._poll.poll(timeout * 1000):
            return None
        try:
            return os.read(self._channel.fileno(), 1 << 16)
        except ConnectionError:
            return b""

    def usage(self) -> Usage:
        try:
            cpu = time.clock_gettime((~self._pid << 3) | 2)  # What clock_getcpuclockid() gives.
        except OSError:
            raise BackendLost from None
        status = proc.status(self._pid) or [b"0"] * 22
        return Usage(cpu, proc.waited(self._pid), int(status[21]) * _PAGE, int(status[17]))

    def thread_waits(self) -> dict[str, float]:
        return proc.thread_waits(self._pid)

    def deleted_bytes(self, unknown: int) -> int:
        return proc.deleted_bytes(self._pid, self._scratch, unknown)

    def board(self) -> bytes:
        return os.pread(self._board, BOARD.size, 0)

    def output_size(self) -> int:
        return os.fstat(self._output).st_size

    def output(self, start: int, size: int) -> bytes:
        return os.pread(self._output, size, start)

    def has_ended(self) -> bool:
        status = proc.status(self._pid)
        return bool(status and int(status[6]) & _EXITING)

    def kill(self) -> Exit:
        return exit_of(self._server.ask(self._pid))

    def close(self) -> None:
        self._channel.close()
        os.close(self._board)
        os.close(self._output)
