"""The seccomp filter: an allow-list of system calls, as classic BPF.

Landlock alone lets chmod, UDP, Unix sockets, signals, prlimit and fork through. What is not listed fails with EPERM,
which Python raises as PermissionError, so a student gets a message and not a dead process.
"""

from __future__ import annotations

import errno
from struct import Struct

from . import syscalls

_INSTRUCTION = Struct("<HBBI")
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_ALLOW, _FAIL, _KILL = 0x7FFF0000, 0x00050000, 0x80000000
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16
_ALL_BITS = 0xFFFFFFFF

ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
"""Each machine's column in `syscalls`, and its AUDIT_ARCH."""

OWN_PID = 0x7EDCBA98
"""Stands for the child's process id, which is not known until it has been forked."""

TRUNCATING_ABI = 3
"""The first Landlock ABI that controls truncation."""

# From here on, unlisted calls fail with ENOSYS, so that libc falls back to older ones: clone3, whose flags a filter
# can't see, to clone. x32's calls are above it too.
_FIRST_RECENT_CALL = 424
_FIRST_X32_CALL = 0x40000000

_ACCESS_MODE, _NO_ACCESS, _O_TRUNC = 3, 3, 0o1000
_THREAD = 0x00010900  # CLONE_THREAD, CLONE_SIGHAND and CLONE_VM
_NAMESPACES = 0x7E020000
_SHARED_ANONYMOUS = 0x21
_OWNER = 0o700
_FCNTL = (0, 1, 2, 3, 4, 5, 1030)  # Duplicates, flags and F_GETLK; not F_SETOWN, which signals other processes.
_SET_LOCK = (6, 7)  # Pretended, as `flock` is. A process's own locks never hold it up, so it can't tell.
_IOCTL = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)  # isatty, terminal size, blocking and close-on-exec.
_CLONE_FILE = (0x40049409,)  # `Path.copy` tries it first, and carries on only if it is told that it is unsupported.
_NOT_FOR_SERVERS = {"socket": (41, 198), "execve": (59, 221), "execveat": (322, 281)}


def _instruction(code: int, operand: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return _INSTRUCTION.pack(code, if_true, if_false, operand)


def _give(action: int) -> list[bytes]:
    return [_instruction(_RETURN, action)]


_DENY = _give(_FAIL | errno.EPERM)
_NO_RIGHT = _give(_FAIL | errno.EACCES)  # What Landlock says.
_ABSENT = _give(_FAIL | errno.ENOSYS)
_UNSUPPORTED = _give(_FAIL | errno.ENOTSUP)


def _when(
    argument: int, values: tuple[int, ...], then: list[bytes], otherwise: list[bytes], mask: int = _ALL_BITS
) -> list[bytes]:
    """Tests an argument's low 32 bits, which for each of these calls is all that the kernel heeds."""
    tests = [
        _instruction(_IF_EQUAL, value, if_true=len(values) - 1 - position + len(otherwise))
        for position, value in enumerate(values)
    ]
    return [_instruction(_LOAD, _ARGUMENTS + 8 * argument), _instruction(_AND, mask), *tests, *otherwise, *then]


def _filtered() -> dict[str, list[bytes]]:
    allow = _give(_ALLOW)
    return {
        "clone": _when(0, (_THREAD,), allow, _DENY, mask=_THREAD | _NAMESPACES),
        # Shared anonymous memory stays allocated after most of it is unmapped, which would get round RLIMIT_AS.
        "mmap": _when(3, (_SHARED_ANONYMOUS,), _DENY, allow, mask=_SHARED_ANONYMOUS),
        # With no chmod, the runner could neither measure nor empty a folder that is closed to its owner.
        "mkdir": _when(1, (_OWNER,), allow, _DENY, mask=_OWNER),
        "mkdirat": _when(2, (_OWNER,), allow, _DENY, mask=_OWNER),
        # A Unix stream pair only: a datagram socket can send to any address.
        "socketpair": _when(0, (1,), _when(1, (1,), allow, _DENY, mask=0xF), _DENY),
        "fcntl": _when(1, _FCNTL, allow, _when(1, _SET_LOCK, _give(_FAIL), _DENY)),
        "ioctl": _when(1, _IOCTL, allow, _when(1, _CLONE_FILE, _UNSUPPORTED, _give(_FAIL | errno.ENOTTY))),
        "prlimit64": _when(0, (0,), allow, _DENY),
        "kill": _when(0, (OWN_PID,), allow, _DENY),
        "tgkill": _when(0, (OWN_PID,), allow, _DENY),
    }


def _gaps(column: int, abi: int | None) -> dict[int | None, list[bytes]]:
    """Refuses, for every file, the ways to reach one that this Landlock ABI doesn't control.

    No ABI checks an open with access mode 3, which neither reads nor writes, but does start a device or truncate.
    The first two check truncation only as a part of opening to write, which is all that `ftruncate` and `creat` need.
    """
    if abi is None:
        return {}
    unchecked, actions = (_NO_ACCESS, _NO_ACCESS | _O_TRUNC), {}
    refused = (*unchecked, _O_TRUNC) if abi < TRUNCATING_ABI else unchecked
    for name, flags in (("open", 1), ("openat", 2)):
        actions[name] = _when(flags, refused, _NO_RIGHT, _give(_ALLOW), mask=_ACCESS_MODE | _O_TRUNC)
    if abi < TRUNCATING_ABI:
        actions["truncate"] = _NO_RIGHT
    opaque = {numbers[column]: _ABSENT for numbers in syscalls.OPAQUE.values()}
    return {**opaque, **{syscalls.FILES[name][column]: action for name, action in actions.items()}}


def _actions(column: int) -> dict[int | None, list[bytes]]:
    allowed = {**syscalls.FILES, **syscalls.MEMORY, **syscalls.WAITING, **syscalls.ITSELF}
    groups = ((allowed, _ALLOW), (syscalls.PRETENDED, _FAIL), (syscalls.UNSUPPORTED, _FAIL | errno.ENOTSUP))
    actions = {numbers[column]: _give(action) for group, action in groups for numbers in group.values()}
    actions.update((syscalls.FILTERED[name][column], code) for name, code in _filtered().items())
    return actions


def _search(ranges: list[tuple[int, list[bytes]]]) -> list[bytes]:
    """A binary search over (first number, action). The kernel runs a new filter once for every call that it has."""
    if len(ranges) == 1:
        return ranges[0][1]
    middle = len(ranges) // 2
    below = _search(ranges[:middle])
    return [_instruction(_IF_AT_LEAST, ranges[middle][0], if_true=len(below)), *below, *_search(ranges[middle:])]


def _program(machine: str, actions: dict[int | None, list[bytes]], unlisted: list[bytes], first_absent: int) -> bytes:
    """Each listed call gets its action. The others get `unlisted`, or from `first_absent` on seem not to exist."""
    listed = [number for number in actions if number is not None]
    ranges: list[tuple[int, list[bytes]]] = []
    for number in sorted({0, first_absent, *listed, *(number + 1 for number in listed)}):
        action = actions.get(number, unlisted if number < first_absent else _ABSENT)
        if not ranges or ranges[-1][1] != action:
            ranges.append((number, action))
    architecture = ARCHITECTURES[machine][1]
    check = [_instruction(_LOAD, _ARCHITECTURE), _instruction(_IF_EQUAL, architecture, if_true=1), *_give(_KILL)]
    return b"".join([*check, _instruction(_LOAD, _NUMBER), *_search(ranges)])


def build_filter(machine: str, abi: int | None = None) -> bytes:
    """A child's filter. It also closes the gaps of Landlock's `abi`, if one is given."""
    column = ARCHITECTURES[machine][0]
    return _program(machine, _actions(column) | _gaps(column, abi), _DENY, _FIRST_RECENT_CALL)


def build_server_filter(machine: str, abi: int | None = None) -> bytes:
    """For a fork server that loads libraries. It must still fork, so this refuses only sockets, programs and gaps."""
    column = ARCHITECTURES[machine][0]
    actions = _gaps(column, abi)
    actions.update((numbers[column], _DENY) for numbers in _NOT_FOR_SERVERS.values())
    return _program(machine, actions, _give(_ALLOW), _FIRST_X32_CALL)


def for_process(program: bytes, pid: int) -> bytes:
    return program.replace(OWN_PID.to_bytes(4, "little"), pid.to_bytes(4, "little"))
