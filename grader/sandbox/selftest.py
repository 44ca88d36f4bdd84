"""Tries the confinement from inside, as a student's code would meet it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from grader.model.errors import GraderFault, InputError, Place, Problem
from grader.model.files import Source
from grader.model.spec import Limits
from grader.model.values import Node
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.steps import Mode, Program, Step

_REFUSED = """
import os

def refused(attempt):
    try:
        exec(attempt)
    except OSError:
        return True
    return False

def read(path):
    os.listdir(path) if os.path.isdir(path) else open(path, "rb").close()
"""
# Each attempt is harmless if it succeeds: it sends nothing, and touches only the grader's own files and process.
_ESCAPES = {
    "Files outside the scratch folder and the libraries can't be read": "read(os.path.dirname(os.getcwd()))",
    "Nothing outside the scratch folder can be written": "open('../outside', 'w').close(); os.remove('../outside')",
    "There is no network": "import _socket; _socket.socket().close()",
}
_GREED = {"Memory past the limit is refused": "try: bytes(1 << 30)\nexcept MemoryError: raise OSError"}
# Each would end by itself if its limit failed: (the limit, the code, the settings that it passes).
_OVERRUNS = {
    "A loop is stopped": ("seconds", "while time.process_time() < 5: pass", Limits(seconds=0.1)),
    "A wait is ended": ("wall_seconds", "time.sleep(3)", Limits(wall_seconds=0.2)),
    "Memory is limited": ("memory_mb", "kept = b'x' * (200 << 20); time.sleep(2)", Limits(seconds=5, memory_mb=100)),
    "Printing is limited": ("output_kb", "print('x' * 2000)", Limits(output_kb=1)),
    "Files are limited": ("scratch_mb", "with open('f', 'wb') as f: f.write(bytes(2 << 20))", Limits(scratch_mb=1)),
}


@dataclass(frozen=True)
class Protection:
    claim: str
    holds: bool


def _attempts(sandbox: Sandbox) -> dict[str, str]:
    return _ESCAPES | dict(sandbox.backend.escapes) | _GREED


def _refused(sandbox: Sandbox, attempts: Iterable[str]) -> list[bool]:
    step = Step(Mode.CALL, f"[{', '.join(f'refused({attempt!a})' for attempt in attempts)}]")
    outcome = sandbox.observe(Program(Source("attempts.py", _REFUSED)), [step])[0].outcome
    if not isinstance(outcome.value, Node):
        raise GraderFault(f"the sandbox's own test did not finish ({outcome.ending} {outcome.detail}).")
    return [each is True for each in outcome.value.items]


def try_confinement(sandbox: Sandbox) -> list[Protection]:
    """Whether each promise of a confined sandbox holds."""
    attempts = _attempts(sandbox)
    return [Protection(*each) for each in zip(attempts, _refused(sandbox, attempts.values()), strict=True)]


def try_limits(sandbox: Sandbox) -> list[Protection]:
    steps = [Step(Mode.CODE, code, limits) for _, code, limits in _OVERRUNS.values()]
    seen = sandbox.observe(Program(Source("overruns.py", "import time")), steps)
    return [
        Protection(f"{claim} (`{limit}`)", observation.outcome.limit == limit)
        for (claim, (limit, _, _)), observation in zip(_OVERRUNS.items(), seen, strict=True)
    ]


def require_confinement(sandbox: Sandbox, secrets: Iterable[Path]) -> None:
    """Raises InputError unless every protection holds, and none of the secrets can be read from inside."""
    paths, attempts = list(secrets), _attempts(sandbox)
    reads = (f"read({sandbox.backend.path_inside(path.resolve())!a})" for path in paths)
    refused = _refused(sandbox, [*attempts.values(), *reads])
    faults = [(Place(), f'The sandbox should ensure this, and does not: "{claim}".') for claim in attempts]
    faults += [
        (Place(str(path)), "students' code could read this, as it lies in a library folder. Move the course elsewhere.")
        for path in paths
    ]
    if problems := [Problem(*fault) for fault, holds in zip(faults, refused, strict=True) if not holds]:
        raise InputError(problems)
