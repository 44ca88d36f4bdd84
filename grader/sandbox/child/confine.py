"""How a child shuts itself in, before it reads its first job. None of it can be undone, and none of it needs root."""

from __future__ import annotations

import _thread
import ctypes
import os
import resource
import struct

from . import seccomp
from .libraries import library_paths
from .protocol import OPEN_FILES, SIGKILL

LANDLOCK, SECCOMP, CAPABILITIES, RLIMITS = "landlock", "seccomp", "capabilities", "rlimits"
GAPS = "gaps"
"""The seccomp rules that refuse what this kernel's Landlock doesn't control."""
GUARDS = frozenset({LANDLOCK, SECCOMP, GAPS, CAPABILITIES, RLIMITS})
LEAST_LANDLOCK = 1
MOVING_ABI = 2
"""The first that can allow a move to another folder."""
ABI_VARIABLE = "GRADER_LANDLOCK_ABI"
"""Names an ABI to use if the kernel's is later, to try here what an older kernel does."""

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE, _REFER, _TRUNCATE = (
    1 << bit for bit in (1, 2, 3, 4, 5, 7, 8, 13, 14)
)
_FIRST_RIGHTS = (1 << 13) - 1
_READ = _READ_FILE | _READ_DIR
_SCRATCH = _READ | _WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER | _TRUNCATE
_SET_PDEATHSIG, _GET_SECCOMP, _SET_SECCOMP, _NO_NEW_PRIVS = 1, 21, 22, 38
_THREAD_STACK = 4 << 20
"""RLIMIT_AS counts stacks. With the usual 8 MB, the default memory would not hold the default number of threads."""

_libc = ctypes.CDLL(None, use_errno=True)
_syscall, _prctl, _capset = _libc.syscall, _libc.prctl, _libc.capset
_syscall.argtypes = _prctl.argtypes = [ctypes.c_long] * 5


def checked(result: int, what: str) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{what}: {os.strerror(ctypes.get_errno())}")
    return result


def landlock_abi() -> int:
    return max(0, int(_syscall(_CREATE_RULESET, 0, 0, 1, 0)))


def _rights_of(abi: int) -> int:
    """The rights to files that we use and this ABI has. The seccomp filter refuses all that later ones add."""
    return _FIRST_RIGHTS | (_REFER if abi >= MOVING_ABI else 0) | (_TRUNCATE if abi >= seccomp.TRUNCATING_ABI else 0)


def has_seccomp() -> bool:
    sixty_four_bits = struct.calcsize("P") == 8
    return sixty_four_bits and os.uname().machine in seccomp.ARCHITECTURES and _prctl(_GET_SECCOMP, 0, 0, 0, 0) >= 0


def _buffer(data: bytes) -> ctypes.Array[ctypes.c_char]:
    return ctypes.create_string_buffer(data, len(data))


class Confinement:
    """Prepared once in the fork server, so that each child only has to switch it on."""

    def __init__(self, guards: frozenset[str], user: int | None, most_abi: int | None = None) -> None:
        self.guards = guards
        self.abi = min(landlock_abi(), most_abi or landlock_abi()) if LANDLOCK in guards else None
        self._gaps_of = self.abi if GAPS in guards else None
        self.user = user
        self.readable = library_paths()
        self._server = os.getpid()  # Asked by a child, it might already be whoever adopts orphans.
        self._rulesets: dict[str, int] = {}
        self._filter = seccomp.build_filter(os.uname().machine, self._gaps_of) if SECCOMP in guards else b""
        self._filter_memory = _buffer(self._filter)
        self._filter_header = _buffer(struct.pack("HP", len(self._filter) // 8, ctypes.addressof(self._filter_memory)))
        self._capability_header = _buffer(struct.pack("Ii", 0x20080522, 0))
        self._no_capabilities = _buffer(bytes(24))

    def prepare(self, scratch: str) -> None:
        if LANDLOCK in self.guards and scratch not in self._rulesets:
            self._rulesets[scratch] = self._ruleset(scratch)

    def _ruleset(self, scratch: str) -> int:
        known = _rights_of(self.abi or 0)
        handled = _buffer(struct.pack("Q", known))
        ruleset = checked(_syscall(_CREATE_RULESET, ctypes.addressof(handled), 8, 0, 0), "Landlock")
        rules = [(path, _READ if os.path.isdir(path) else _READ_FILE) for path in self.readable]
        for path, rights in [*rules, (os.devnull, _READ_FILE | _WRITE_FILE | _TRUNCATE), (scratch, _SCRATCH)]:
            descriptor = os.open(path, os.O_PATH)
            rule = _buffer(struct.pack("=Qi", rights & known, descriptor))
            checked(_syscall(_ADD_RULE, ruleset, 1, ctypes.addressof(rule), 0), f"Landlock rule for {path}")
            os.close(descriptor)
        return ruleset

    def enter_as_server(self, root: str) -> None:
        """Give up all that a server doesn't need in order to fork, before it runs any library's code.

        It can then read only libraries, write only in the scratch folders' `root`, and has no network or programs.
        """
        self._drop_privileges()
        self.user = None
        checked(_prctl(_NO_NEW_PRIVS, 1, 0, 0, 0), "no_new_privs")
        if LANDLOCK in self.guards:
            ruleset = self._ruleset(root)
            checked(_syscall(_RESTRICT_SELF, ruleset, 0, 0, 0), "Landlock")
            os.close(ruleset)
        if SECCOMP in self.guards:
            program = _buffer(seccomp.build_server_filter(os.uname().machine, self._gaps_of))
            header = _buffer(struct.pack("HP", len(program) // 8, ctypes.addressof(program)))
            checked(_prctl(_SET_SECCOMP, 2, ctypes.addressof(header), 0, 0), "seccomp")

    def _drop_privileges(self) -> None:
        if self.user is not None:
            os.setgroups([])
            os.setgid(self.user)
            os.setuid(self.user)
        if CAPABILITIES in self.guards:
            checked(_capset(self._capability_header, self._no_capabilities), "dropping capabilities")

    def enter(self, scratch: str, memory_bytes: int, file_bytes: int) -> None:
        os.setsid()
        os.umask(0o022)
        if RLIMITS in self.guards:
            _limit(resource.RLIMIT_AS, memory_bytes)
            _limit(resource.RLIMIT_FSIZE, file_bytes)
            _limit(resource.RLIMIT_NOFILE, OPEN_FILES)
            _thread.stack_size(_THREAD_STACK)
        _limit(resource.RLIMIT_CORE, 0)
        # A child's CPU time adds up over its cases, so a soft limit would strike at random.
        resource.setrlimit(resource.RLIMIT_CPU, (resource.getrlimit(resource.RLIMIT_CPU)[1],) * 2)
        self._drop_privileges()
        # After the change of user, which would clear it.
        checked(_prctl(_SET_PDEATHSIG, SIGKILL, 0, 0, 0), "dying with the server")
        if os.getppid() != self._server:
            raise OSError("the fork server has gone")
        checked(_prctl(_NO_NEW_PRIVS, 1, 0, 0, 0), "no_new_privs")
        if LANDLOCK in self.guards:
            checked(_syscall(_RESTRICT_SELF, self._rulesets[scratch], 0, 0, 0), "Landlock")
        if SECCOMP in self.guards:
            self._filter_memory.raw = seccomp.for_process(self._filter, os.getpid())
            checked(_prctl(_SET_SECCOMP, 2, ctypes.addressof(self._filter_header), 0, 0), "seccomp")


def _limit(which: int, most: int) -> None:
    hard = resource.getrlimit(which)[1]
    most = most if hard == resource.RLIM_INFINITY else min(most, hard)
    resource.setrlimit(which, (most, most))
