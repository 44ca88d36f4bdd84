"""Which back end this machine gets, and whether it can confine code. Each is imported only where it works."""

import os
import sys
from typing import NamedTuple

from grader.model.errors import InputError
from grader.model.results import SandboxKind
from grader.sandbox.backends.protocol import Backend
from grader.sandbox.backends.wasm_extra import has_wasm, install_advice

AUTO = "auto"
CHOICES = (AUTO, *(kind.value for kind in SandboxKind))
UNCONFINED_RISK = "students' code can then read the answers, change your files and use the network"


class Choice(NamedTuple):
    kind: SandboxKind
    confined: bool


def choose(asked: str = AUTO, *, for_a_class: bool = False, unconfined: bool = False) -> Choice:
    """What `--sandbox` comes to here. One's own code and the staff's may run with limits only; a class's may not."""
    if asked == SandboxKind.WASM:
        if unconfined:
            message = "--unconfined runs code natively, and --sandbox wasm confines it. Give only one of them."
            raise InputError.at("", message)
        return Choice(SandboxKind.WASM, True)
    confined = not unconfined and can_confine()
    if confined or unconfined or not for_a_class:
        return Choice(SandboxKind.NATIVE, confined)
    if asked == AUTO and has_wasm():
        return Choice(SandboxKind.WASM, True)
    remedy = "Leave out --sandbox native, and the WebAssembly sandbox will." if has_wasm() else install_advice()
    raise InputError.at(
        "",
        f"This machine can't confine students' code natively (`grader doctor` says why). {remedy}\n"
        f"Or, if you trust every submission, pass --unconfined: {UNCONFINED_RISK}.",
    )


def identity_of(kind: SandboxKind) -> str:
    """Names the sandbox, and for WebAssembly its build, so that a cache can tell which one made a result."""
    if kind is SandboxKind.NATIVE:
        return kind.value
    from grader.sandbox.backends.wasm.installation import expected

    return f"{kind.value} {expected().folder.name}"


def new_backend(
    kind: SandboxKind, python: str, confined: bool, user: int | None, without: frozenset[str], quiet: bool
) -> Backend:
    if kind is SandboxKind.WASM:
        if not has_wasm():
            raise InputError.at("", install_advice())
        from grader.sandbox.backends.wasm.backend import Wasm

        return Wasm(python, quiet=quiet)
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
    """Why this machine can't confine code natively, and what would help."""
    if sys.platform != "linux":
        return ["Native confinement needs Linux."]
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
