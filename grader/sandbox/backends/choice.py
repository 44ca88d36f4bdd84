"""Which back end this machine gets, and whether it can confine code. Each is imported only where it works."""

import os
import sys

from grader.model.results import SandboxKind
from grader.sandbox.backends.protocol import Backend


def new_backend(kind: SandboxKind, python: str, confined: bool, user: int | None, without: frozenset[str]) -> Backend:
    if kind is SandboxKind.WASM:
        from grader.sandbox.backends.wasm.backend import Wasm

        return Wasm(python)
    if sys.platform != "linux" or (os.environ.get("GRADER_BACKEND") == "spawn" and not confined):
        from grader.sandbox.backends.spawner import Spawner

        return Spawner(python)
    from grader.sandbox.backends.fork_server import ForkServer
    from grader.sandbox.child.confine import GUARDS, RLIMITS, SECCOMP, has_seccomp

    guards = GUARDS if confined else frozenset({RLIMITS})
    if user is not None and has_seccomp():
        guards |= {SECCOMP}
    return ForkServer(python, guards - without, user)


def can_confine() -> bool:
    return not obstacles()


def obstacles() -> list[str]:
    """Why this machine can't confine code, and what would help."""
    if sys.platform != "linux":
        return ["Confinement needs Linux. Grade a class on a Linux machine or virtual machine."]
    from grader.sandbox.child import confine

    found = []
    if confine.landlock_abi() < confine.LEAST_LANDLOCK:
        found.append(
            "Landlock is not available. It needs Linux 5.13 or later with `landlock` in /sys/kernel/security/lsm, "
            "and, in a container, a seccomp profile that allows it."
        )
    if not confine.has_seccomp():
        needs = "It needs a kernel with seccomp, and a 64-bit Python on x86_64 or aarch64"
        found.append(f"System calls can't be filtered on this {os.uname().machine} machine. {needs}.")
    return found
