"""Linux: children come from a fork server."""

import ctypes
import marshal
import os
import select
import socket
import struct
import subprocess
import tempfile
import time
from contextlib import suppress
from typing import Any

from grader.model.errors import GraderFault, InputError
from grader.sandbox.backend import BOOT, BackendLost, Usage, environment
from grader.sandbox.child import scratch
from grader.sandbox.child.protocol import BOARD

_PATIENCE = 120.0
_EXITING = 0x4  # PF_EXITING
_PAGE = os.sysconf("SC_PAGE_SIZE")
_libc = ctypes.CDLL(None, use_errno=True)


def _memory_file() -> int:
    """A descriptor of a new file that takes no disk. conda-forge's Python has no `os.memfd_create`."""
    descriptor: int = _libc.memfd_create(b"grader", 1)  # MFD_CLOEXEC
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


class ForkServer:
    def __init__(self, python: str, guards: frozenset[str], user: int | None) -> None:
        self._python, self._user, self._version = python, user, ""
        self._lost = False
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
        if self._user is not None:
            os.chown(folder, self._user, self._user)
        return folder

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
        try:
            self.process.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.communicate()
        except ValueError:
            pass  # It failed to start, and has been waited for.
        scratch.remove(self._root)


class ForkedChild:
    def __init__(self, server: ForkServer, request: tuple[str, int, int]) -> None:
        self._server = server
        self._channel, theirs = socket.socketpair()
        self._board, self._output = _memory_file(), _memory_file()
        try:
            with theirs:
                self.pid = server.ask(request, (theirs.fileno(), self._board, self._output))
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
            cpu = time.clock_gettime((~self.pid << 3) | 2)  # What clock_getcpuclockid() gives.
        except OSError:
            raise BackendLost from None
        status = self._proc("stat").rpartition(")")[2].split() or ["0"] * 22
        waiting = self._proc("schedstat").split() or ["0"] * 2
        return Usage(cpu, int(waiting[1]) / 1e9, int(status[21]) * _PAGE, int(status[17]))

    def _proc(self, name: str) -> str:
        try:
            with open(f"/proc/{self.pid}/{name}", encoding="latin-1") as file:
                return file.read()
        except OSError:
            return ""

    def board(self) -> bytes:
        return os.pread(self._board, BOARD.size, 0)

    def output_size(self) -> int:
        return os.fstat(self._output).st_size

    def output(self, start: int, size: int) -> bytes:
        return os.pread(self._output, size, start)

    def has_ended(self) -> bool:
        status = self._proc("stat").rpartition(")")[2].split()
        return bool(status and int(status[6]) & _EXITING)

    def kill(self) -> int:
        return self._server.ask(self.pid)

    def close(self) -> None:
        self._channel.close()
        os.close(self._board)
        os.close(self._output)
