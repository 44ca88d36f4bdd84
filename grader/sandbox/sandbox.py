"""The sandbox reports what happened; it is never told what should have.

A back end starts a child for each submission, and confines it before it reads any code. The child runs steps, and
answers each with a frame of plain data. This process watches the child's CPU clock, output and scratch folder, kills it
at a limit, and carries on with the next step in a new child.
"""

import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial

from grader.model.errors import GraderFault, InputError
from grader.model.observation import Observation, Outcome
from grader.model.results import SandboxKind
from grader.sandbox.backends.choice import AUTO, can_confine, choose, new_backend
from grader.sandbox.backends.protocol import BackendLost, Child
from grader.sandbox.scratch_folder import ScratchFolder
from grader.sandbox.session import Session
from grader.sandbox.steps import Program, Step

__all__ = ["Sandbox", "can_confine", "open_sandbox"]


class Sandbox(AbstractContextManager["Sandbox"]):
    """Runs programs in children of one back end. Make one for each process, and don't share it between threads."""

    def __init__(
        self,
        python: str | None = None,
        confined: bool = True,
        *,
        kind: SandboxKind = SandboxKind.NATIVE,
        user: int | None = None,
        without: frozenset[str] = frozenset(),
        quiet: bool = False,
    ) -> None:
        """`user` runs children as that user, which needs root. `without` turns guards off, to test what each does.

        Unless it is `quiet`, building the WebAssembly interpreter shows its progress.
        """
        if confined and kind is SandboxKind.NATIVE and not can_confine():
            raise InputError.at("", "This machine can't confine code natively. `grader doctor` says why.")
        self.kind, self.confined = kind, confined or kind is SandboxKind.WASM
        self.python = os.path.abspath(shutil.which(python) or python) if python else sys.executable
        self._new_backend = partial(new_backend, kind, self.python, confined, user, without, quiet)
        self._free: list[ScratchFolder] = []
        self.lack = ""
        """What the machine was short of while some code ran, which may or may not have harmed it. Callers clear it."""
        self.import_failed = False
        """Whether some code has failed to import a module. Callers clear it."""
        self.unmet: dict[Step, Outcome] = {}
        """The steps whose code needed what only this kind of sandbox lacks, since `take_unmet`."""
        self.backend = self._new_backend()

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.backend.close()

    @property
    def python_version(self) -> str:
        for _ in range(3):
            try:
                return self.backend.python_version()
            except BackendLost:
                self.recover()
        raise GraderFault("the sandbox's processes keep dying")

    def natively(self) -> AbstractContextManager["Sandbox"]:
        """A sandbox in which the course's own Python runs. It may have limits only, so it is for the staff's code."""
        return nullcontext(self) if self.kind is SandboxKind.NATIVE else open_sandbox(self.python, SandboxKind.NATIVE)

    def take_unmet(self) -> dict[Step, Outcome]:
        unmet, self.unmet = self.unmet, {}
        return unmet

    def session(self) -> Session:
        return Session(self)

    def observe(self, program: Program, steps: Sequence[Step]) -> list[Observation]:
        with self.session() as session:
            return session.observe(program, steps)

    def start(self, memory_bytes: int, file_bytes: int, libraries: tuple[str, ...] = ()) -> tuple[Child, ScratchFolder]:
        self._free = self._free or [ScratchFolder(self.backend)]
        child = self.backend.start(self._free[-1].path, memory_bytes, file_bytes, libraries)
        return child, self._free.pop()

    def give_back(self, folder: ScratchFolder) -> None:
        """Empty a child's folder for the next. One that can't be emptied is never used again."""
        if folder.backend is self.backend:
            with suppress(OSError):
                folder.empty()
                self._free.append(folder)

    def recover(self) -> None:
        """Replace the back end if it is lost."""
        if self.backend.is_lost():
            self.close()
            self._free.clear()
            self.backend = self._new_backend()


def open_sandbox(
    python: str | None, asked: str = AUTO, *, for_a_class: bool = False, unconfined: bool = False, quiet: bool = False
) -> Sandbox:
    """The sandbox that a command's `--python` and `--sandbox` ask for."""
    kind, confined = choose(asked, for_a_class=for_a_class, unconfined=unconfined)
    return Sandbox(python, confined, kind=kind, quiet=quiet)
