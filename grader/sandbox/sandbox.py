"""The sandbox reports what happened; it is never told what should have.

A fork server, started as a fresh interpreter, forks a child for each submission. Before the child reads any code it
drops its capabilities, takes on rlimits, and shuts itself in with Landlock (libraries may be read, its scratch folder
written) and a seccomp allow-list (no network, no processes, no reach into others). It then runs steps, and answers
each with a frame of plain data. This process watches the child's CPU clock, output and scratch folder, kills it at a
limit, and carries on with the next step in a new child.
"""

import os
import shutil
import sys
from collections.abc import Sequence
from typing import Self

from grader.model.errors import GraderFault, InputError
from grader.model.observation import Observation
from grader.sandbox.backend import Backend, BackendLost, Child
from grader.sandbox.scratch_folder import ScratchFolder
from grader.sandbox.session import Session
from grader.sandbox.steps import Program, Step

__all__ = ["Sandbox", "Session", "can_confine"]


def can_confine() -> bool:
    if sys.platform != "linux":
        return False
    from grader.sandbox.child import confine

    return confine.landlock_abi() >= confine.LEAST_LANDLOCK and confine.has_seccomp()


class Sandbox:
    """One for each process; not for sharing between threads."""

    def __init__(
        self,
        python: str | None = None,
        confined: bool = True,
        *,
        user: int | None = None,
        without: frozenset[str] = frozenset(),
    ) -> None:
        """`user` runs children as that user, which needs root. `without` turns guards off, to test what each does."""
        if confined and not can_confine():
            raise InputError.at("", "This machine can't confine code. `grader doctor` says why.")
        self.confined = confined
        self._python = os.path.abspath(shutil.which(python) or python) if python else sys.executable
        self._user, self._without = user, without
        self._free: list[ScratchFolder] = []
        self._lent: set[ScratchFolder] = set()
        self.lack = ""
        """What the machine was short of while some code ran, which may or may not have harmed it. Callers clear it."""
        self.backend = self._new_backend()

    def _new_backend(self) -> Backend:
        if sys.platform != "linux" or (os.environ.get("GRADER_BACKEND") == "spawn" and not self.confined):
            from grader.sandbox.spawned import Spawner

            return Spawner(self._python)
        from grader.sandbox.child.confine import GUARDS, has_seccomp
        from grader.sandbox.forked import ForkServer

        guards = frozenset(GUARDS) if self.confined else frozenset({"rlimits"})
        if self._user is not None and has_seccomp():
            guards |= {"seccomp"}
        return ForkServer(self._python, guards - self._without, self._user)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for folder in (*self._free, *self._lent):
            folder.close()
        self.backend.close()

    @property
    def python_version(self) -> str:
        for _ in range(3):
            try:
                return self.backend.python_version()
            except BackendLost:
                self.recover()
        raise GraderFault("the sandbox's fork server keeps dying")

    def session(self) -> Session:
        return Session(self)

    def observe(self, program: Program, steps: Sequence[Step]) -> list[Observation]:
        with self.session() as session:
            return session.observe(program, steps)

    def start(self, memory_bytes: int, file_bytes: int) -> tuple[Child, ScratchFolder]:
        self._free = self._free or [ScratchFolder(self.backend.new_scratch(), self._user)]
        child = self.backend.start(self._free[-1].path, memory_bytes, file_bytes)
        self._lent.add(folder := self._free.pop())
        return child, folder

    def give_back(self, folder: ScratchFolder) -> None:
        """A folder that can't be emptied is never used again."""
        if folder in self._lent:
            self._lent.remove(folder)
            try:
                folder.empty()
            except OSError:
                folder.close()
            else:
                self._free.append(folder)

    def recover(self) -> None:
        if not self.backend.is_lost():
            return
        self.close()
        self._free.clear()
        self._lent.clear()
        self.backend = self._new_backend()
