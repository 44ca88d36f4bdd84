"""One fork server, as its owner sees it: how it is started, given its libraries, asked for children and ended."""

import marshal
import os
import re
import socket
import struct
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from grader.model.errors import InputError
from grader.sandbox.backends import proc
from grader.sandbox.backends.native import environment
from grader.sandbox.backends.protocol import BackendLost
from grader.sandbox.child.confine import ABI_VARIABLE

_PATIENCE = 120.0


def _older_landlock() -> dict[str, str]:
    """The setting that has a server use an older Landlock ABI than the kernel's, if the user has asked for one."""
    if not (asked := os.environ.get(ABI_VARIABLE, "")):
        return {}
    if not re.fullmatch("[1-9][0-9]?", asked):
        raise InputError.at(ABI_VARIABLE, f"{asked!r} is not a Landlock ABI. Set it to 1 or 2, or leave it unset.")
    return {ABI_VARIABLE: asked}


class ServerProcess:
    def __init__(self, python: str, arguments: Sequence[str]) -> None:
        settings = environment(python) | _older_landlock()
        self._lost = False
        self.children = 0
        self.packages: set[str] = set()
        self.address_space = self.resident = 0
        """The bytes of each that the libraries take, which don't count against a child's limit."""
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control.settimeout(_PATIENCE)
        try:
            with theirs, open(os.devnull, "r+b") as nowhere:
                # In a session of its own, Ctrl-C doesn't reach it, so it outlives its owner long enough to clear up.
                self.process = subprocess.Popen(
                    [python, *arguments],
                    stdin=theirs.fileno(),
                    stdout=nowhere,
                    stderr=subprocess.PIPE,
                    env=settings,
                    cwd="/",
                    start_new_session=True,
                )
        except OSError as error:
            self._control.close()
            raise InputError.at(python, f"can't be run as Python: {error.strerror}.") from None

    def is_lost(self) -> bool:
        return self._lost or self.process.poll() is not None

    def ask(self, request: Any, descriptors: tuple[int, ...] = ()) -> Any:
        passed = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, struct.pack("3i", *descriptors))] if descriptors else []
        try:
            self._control.sendmsg([marshal.dumps(request)], passed, socket.MSG_NOSIGNAL)
        except OSError:
            raise self._loss() from None
        return self.reply()

    def reply(self) -> Any:
        try:
            return marshal.loads(self._control.recv(4096))
        except (OSError, EOFError):
            raise self._loss() from None

    def _loss(self) -> BackendLost:
        self._lost = True
        return BackendLost()

    def load(self, package: str, modules: list[str]) -> bool:
        """Have it load a package, and say whether it can still be forked.

        A thread would be missing in each child, and shared memory would let one submission reach another.
        """
        before = proc.footprint(self.process.pid)
        try:
            loaded = self.ask((package, modules))
        except BackendLost:
            return False
        after = proc.footprint(self.process.pid)
        self.address_space += max(0, after.address_space - before.address_space)
        self.resident += max(0, after.resident - before.resident)
        self.packages.update([package] if loaded else [])
        return loaded is not False and after.threads <= 1 and not proc.shares_memory(self.process.pid)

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


def with_libraries(start: Callable[[], ServerProcess], packages: dict[str, list[str]]) -> ServerProcess:
    """A server that has loaded the packages. One that spoils it is left to the children, who get the room for it."""
    server = start()
    try:
        server.reply()
        for package, modules in packages.items():
            space, resident = server.address_space, server.resident
            if not server.load(package, modules):
                server.process.kill()
                server.close()
                other = with_libraries(start, {name: each for name, each in packages.items() if name != package})
                other.address_space += server.address_space - space
                other.resident += server.resident - resident
                return other
        server.ask(None)
    except BaseException:
        server.process.kill()
        server.close()
        raise
    return server
