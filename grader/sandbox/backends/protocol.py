"""What a back end must offer. Its classes derive from these, and may leave out any method that has a default."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from grader.model.observation import Shortage
from grader.model.spec import Limits


class BackendLost(Exception):
    """The back end died, or a child did before it was ready. It is no student's fault, and worth another try."""


@dataclass(frozen=True)
class Usage:
    """What a child has used, as measured from outside it. What the back end can't tell is 0."""

    cpu: float
    waiting: float = 0.0
    """Seconds spent waiting for a free core."""
    memory: int = 0
    threads: int = 0


@dataclass(frozen=True)
class Exit:
    """How a child ended: with a `code` if it exited, and otherwise by a `crash`, such as a signal's name."""

    code: int = 0
    crash: str = ""
    killed: bool = False
    """By us, or by the system if it had ended before we tried."""


class Child(Protocol):
    shares_clock: bool = False
    """Whether the CPU time that it posts on its board is by the same clock as `usage`."""

    def send(self, data: bytes, timeout: float) -> None:
        """Write to it, giving up quietly if it is dead or won't read."""

    def receive(self, timeout: float) -> bytes | None:
        """The next bytes from it: None if nothing came in time, and empty at the end."""

    def usage(self) -> Usage: ...

    def thread_waits(self) -> dict[str, float]:
        """The seconds that each thread has spent waiting for a free core, where that can be told."""
        return {}

    def deleted_bytes(self, unknown: int) -> int:
        """What it still holds of deleted scratch files, where that can be told. `unknown` stands for a hidden size."""
        return 0

    def board(self) -> bytes: ...

    def output_size(self) -> int: ...

    def output(self, start: int, size: int) -> bytes: ...

    def has_ended(self) -> bool:
        """Whether it is dead or dying, through no doing of ours."""

    def kill(self) -> Exit:
        """End it, and wait until it is gone. What it sent and printed can still be read."""

    def close(self) -> None: ...


class Backend(Protocol):
    escapes: tuple[tuple[str, str], ...] = ()
    """For the self-test: what else its confinement promises, each with harmless code that an OSError must stop."""

    def python_version(self) -> str: ...

    def start(self, scratch: str, memory_bytes: int, file_bytes: int, libraries: tuple[str, ...] = ()) -> Child:
        """A new child that has these modules loaded, as far as can be. What they take is on top of `memory_bytes`."""

    def has_loaded(self, package: str) -> bool:
        """Whether this top-level package is known to import, from having been loaded for some child."""
        return False

    def path_inside(self, path: Path) -> str:
        """The name by which a child would reach one of our files, if it could."""
        return str(path)

    def new_scratch(self) -> str:
        """Make a folder that lasts until `close`, inside one of the back end's own."""

    def expect_pytest(self) -> None:
        """A child is about to import pytest."""
        return

    def hand_over(self, path: str) -> None:
        """Let children change a file or folder that we made, if they can't already."""
        return

    def watch_writes(self, path: str) -> Callable[[], bool] | None:
        """A test of whether the file has been open for writing since now. Without one, its bytes are compared."""
        return None

    def lack_of(self, shortage: Shortage, limits: Limits) -> str:
        """What the machine lacks of all that the limits promise, and what to do about it; empty if it has enough."""

    def is_lost(self) -> bool:
        """Whether it must be replaced."""
        return False

    def close(self) -> None: ...
