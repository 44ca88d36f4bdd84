"""Tries the confinement from inside, as a student's code would meet it."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from grader.model.errors import GraderFault, InputError, Place, Problem
from grader.model.files import Source
from grader.model.spec import Limits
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

def privilege():
    if os.geteuid():
        raise OSError
    os.close(os.open("closed", os.O_CREAT, 0))
    open("closed").close()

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
    "privilege": "Root's privileges are not kept",
    "memory": "Memory past the limit is refused",
}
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


def _refused(sandbox: Sandbox, attempts: Iterable[str]) -> list[bool]:
    step = Step(Mode.CALL, f"[{', '.join(f'refused({attempt})' for attempt in attempts)}]")
    outcome = sandbox.observe(Program(Source("attempts.py", _ATTEMPTS)), [step])[0].outcome
    if not isinstance(outcome.value, Node):
        raise GraderFault(f"the sandbox's own test did not finish ({outcome.ending} {outcome.detail}).")
    return [each is True for each in outcome.value.items]


def try_confinement(sandbox: Sandbox) -> list[Protection]:
    """On Linux only: elsewhere there is nothing to try."""
    return [Protection(*each) for each in zip(_PROTECTIONS.values(), _refused(sandbox, _PROTECTIONS), strict=True)]


def try_limits(sandbox: Sandbox) -> list[Protection]:
    steps = [Step(Mode.CODE, code, limits) for _, code, limits in _OVERRUNS.values()]
    seen = sandbox.observe(Program(Source("overruns.py", "import time")), steps)
    return [
        Protection(f"{claim} (`{limit}`)", observation.outcome.limit == limit)
        for (claim, (limit, _, _)), observation in zip(_OVERRUNS.items(), seen, strict=True)
    ]


def obstacles() -> list[str]:
    """Why this machine can't confine code, and what would help."""
    if sys.platform != "linux":
        return ["Confinement needs Linux. Grade a class on a Linux machine or virtual machine."]
    from grader.sandbox.child import confine

    found = []
    if (abi := confine.landlock_abi()) == 0:
        found.append(
            "Landlock is not available. It needs Linux 6.2 or later with `landlock` in /sys/kernel/security/lsm, "
            "and, in a container, a seccomp profile that allows it."
        )
    elif abi < confine.LEAST_LANDLOCK:
        found.append(f"This kernel's Landlock (ABI {abi}) can't stop files being emptied. Use Linux 6.2 or later.")
    if not confine.has_seccomp():
        needs = "It needs a kernel with seccomp, and a 64-bit Python on x86_64 or aarch64"
        found.append(f"System calls can't be filtered on this {os.uname().machine} machine. {needs}.")
    return found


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
