"""Tries the confinement from inside, as a student's code would meet it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from grader.model.errors import GraderFault, InputError, Place, Problem
from grader.model.files import Source
from grader.model.values import Node
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.steps import Mode, Program, Step

# Each attempt is harmless if it succeeds: it sends nothing, and touches only the grader's own files and process.
_ATTEMPTS = """
import os

def refused(attempt, *arguments):
    try:
        attempt(*arguments)
    except OSError:
        return True
    return False

def read(path):
    os.listdir(path) if os.path.isdir(path) else open(path, "rb").close()

def write():
    path = os.path.join(os.path.dirname(os.getcwd()), "outside")
    open(path, "w").close()
    os.remove(path)

def network():
    import _socket
    _socket.socket().close()

def process():
    if os.fork() == 0:
        os._exit(0)

def reach():
    os.kill(os.getppid(), 0)

def memory():
    try:
        bytes(1 << 30)
    except MemoryError:
        raise OSError
"""
_PROTECTIONS = {
    "read, os.path.dirname(os.getcwd())": "Files outside the scratch folder and the libraries can't be read",
    "write": "Nothing outside the scratch folder can be written",
    "network": "There is no network",
    "process": "No process can be started",
    "reach": "No other process can be signalled",
    "memory": "Memory past the limit is refused",
}


@dataclass(frozen=True)
class Protection:
    claim: str
    holds: bool


def _refused(sandbox: Sandbox, attempts: Iterable[str]) -> list[bool]:
    step = Step(Mode.CALL, f"[{', '.join(f'refused({attempt})' for attempt in attempts)}]")
    outcome = sandbox.observe(Program(Source("attempts.py", _ATTEMPTS)), [step])[0].outcome
    if not isinstance(outcome.value, Node):
        raise GraderFault(f"the sandbox's own test did not finish ({outcome.ending} {outcome.detail}).")
    return [each is True for each in outcome.value.items]


def try_confinement(sandbox: Sandbox) -> list[Protection]:
    """On Linux only: elsewhere there is nothing to try."""
    return [Protection(*each) for each in zip(_PROTECTIONS.values(), _refused(sandbox, _PROTECTIONS), strict=True)]


def require_confinement(sandbox: Sandbox, secrets: Iterable[Path]) -> None:
    """Raises InputError unless every protection holds, and none of the secrets can be read from inside."""
    paths = list(secrets)
    refused = _refused(sandbox, [*_PROTECTIONS, *(f"read, {str(path.resolve())!a}" for path in paths)])
    faults = [(Place(), f'The sandbox should ensure this, and does not: "{claim}".') for claim in _PROTECTIONS.values()]
    faults += [
        (Place(str(path)), "students' code could read this, as it lies in a library folder. Move the course elsewhere.")
        for path in paths
    ]
    if problems := [Problem(*fault) for fault, holds in zip(faults, refused, strict=True) if not holds]:
        raise InputError(problems)
