"""What a back end must offer. Its classes derive from these, and may leave out any method that has a default."""

from dataclasses import dataclass
from enum import Enum, auto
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


class ExitKind(Enum):
    EXITED = auto()
    CRASHED = auto()
    KILLED = auto()
    """By us, or by the system if it had ended before we tried."""


@dataclass(frozen=True)
class Exit:
    """How a child ended: with a `code` if it exited, and otherwise by a `cause`, such as a signal's name."""

    kind: ExitKind
    code: int = 0
    cause: str = ""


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


class WriteWatch(Protocol):
    """Tells whether a file has been open for writing. Its date can't: a memory map need not change that."""

    def watch(self, path: str) -> int | None:
        """Start to watch a file. Gives a number for it, or None if it can't be watched."""

    def was_open_for_writing(self, number: int) -> bool: ...

    def close(self) -> None: ...


class Backend(Protocol):
    def python_version(self) -> str: ...

    def start(self, scratch: str, memory_bytes: int, file_bytes: int) -> Child: ...

    def new_scratch(self) -> str:
        """Make a folder that lasts until `close`, inside one of the back end's own."""

    def hand_over(self, path: str) -> None:
        """Let children change a file or folder that we made, if they can't already."""
        return

    def write_watch(self) -> WriteWatch | None:
        return None

    def lack_of(self, shortage: Shortage, limits: Limits) -> str:
        """What the machine lacks of all that the limits promise, and what to do about it; empty if it has enough."""

    def escapes(self) -> dict[str, str]:
        """For the self-test: what this kind of confinement also promises, with harmless code that OSError must stop."""
        return {}

    def is_lost(self) -> bool:
        """Whether it must be replaced."""
        return False

    def close(self) -> None: ...
