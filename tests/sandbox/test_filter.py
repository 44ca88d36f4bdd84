"""The seccomp filter, for both architectures: its numbers against the kernel's, and its program by interpreting it."""

import errno
import json
import re
import struct
from pathlib import Path

import pytest

from grader.sandbox.child import seccomp, syscalls

PID, OTHER = 4321, 1234
ALLOWED, KILLED = "allowed", "killed"
AUDIT_ARCH = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
PLAIN = syscalls.FILES | syscalls.MEMORY | syscalls.WAITING | syscalls.ITSELF
EVERY = PLAIN | syscalls.PRETENDED | syscalls.UNSUPPORTED | syscalls.FILTERED | syscalls.OPAQUE
HEADERS = {"x86_64": "x86_64-linux-gnu/asm/unistd_64.h", "aarch64": "asm-generic/unistd.h"}
NUMBERS = json.loads(Path(__file__).with_name("syscall_numbers.json").read_text(encoding="ascii"))
"""What `read_header` gave for Linux 6.1, so that the tables are checked on machines that have no headers too."""

THREAD_FLAGS, FORK_FLAGS, NEW_USER = 0x3D0F00, 0x1200011, 0x10000000
BY_ARGUMENTS = [
    ("clone", [THREAD_FLAGS], ALLOWED),
    ("clone", [FORK_FLAGS], errno.EPERM),
    ("clone", [0x4111], errno.EPERM),  # vfork
    ("clone", [THREAD_FLAGS | NEW_USER], errno.EPERM),
    ("clone", [FORK_FLAGS | THREAD_FLAGS << 32], errno.EPERM),
    ("mmap", [0, 1, 3, 0x22], ALLOWED),
    ("mmap", [0, 1, 3, 0x01], ALLOWED),
    ("mmap", [0, 1, 3, 0x21], errno.EPERM),
    ("mmap", [0, 1, 3, 0x23], errno.EPERM),
    ("mkdirat", [0, 0, 0o755], ALLOWED),
    ("mkdirat", [0, 0, 0o377], errno.EPERM),
    ("socketpair", [1, 1 | 0x80000], ALLOWED),
    ("socketpair", [1, 2], errno.EPERM),
    ("socketpair", [1, 5], errno.EPERM),
    ("socketpair", [2, 1], errno.EPERM),
    *(("fcntl", [0, command], ALLOWED) for command in (0, 1, 2, 3, 4, 5, 1030)),
    *(("fcntl", [0, lock], 0) for lock in (6, 7)),
    *(("fcntl", [0, command], errno.EPERM) for command in (8, 10, 15, 37, 1024, 1026, 1031)),
    ("ioctl", [0, 0x5401], ALLOWED),
    *(("ioctl", [0, request], errno.ENOTTY) for request in (0x5412, 0x8901, 0x40086602, 0x5401 << 32)),
    ("prlimit64", [0], ALLOWED),
    ("prlimit64", [OTHER], errno.EPERM),
    *((name, [PID], ALLOWED) for name in ("kill", "tgkill")),
    *((name, [pid], errno.EPERM) for name in ("kill", "tgkill") for pid in (OTHER, 0, 2**64 - 1, seccomp.OWN_PID)),
]
NEVER = """
    socket connect bind sendmsg execve execveat ptrace process_vm_readv process_vm_writev tkill rt_sigqueueinfo
    setpriority sched_setaffinity unshare setns mount chroot symlinkat linkat mknodat fchownat setxattr fallocate
    memfd_create shmget msgget semget mq_open keyctl bpf perf_event_open userfaultfd inotify_init1 prctl setsid
"""


def read_header(text):
    """aarch64 uses the generic table, in which a 64-bit machine's names stand for numbers shared with 32-bit ones."""
    numbers = dict(re.findall(r"#define __NR(?:3264)?_(\w+)\s+(\d+)", text))
    aliases = re.findall(r"#define __NR_(\w+) __NR3264_(\w+)", text)
    named = {name: numbers[shared] for name, shared in aliases if shared in numbers and not name.endswith("64")}
    return {name: int(number) for name, number in (numbers | named).items()}


def decide(program, architecture, number, arguments=()):
    """What the kernel would do, for the few kinds of classic BPF instruction that the filter uses."""
    data = struct.pack("<IIQ6Q", number, architecture, 0, *[*arguments, *[0] * 6][:6])
    at = accumulator = 0
    while True:
        code, if_true, if_false, operand = struct.unpack_from("<HBBI", program, 8 * at)
        at += 1
        if code == 0x20:
            [accumulator] = struct.unpack_from("<I", data, operand)
        elif code == 0x54:
            accumulator &= operand
        elif code == 0x06:
            return {0x7FFF: ALLOWED, 0x8000: KILLED, 0x0005: operand & 0xFFFF}[operand >> 16]
        else:
            at += if_true if {0x15: accumulator == operand, 0x35: accumulator >= operand}[code] else if_false


@pytest.fixture(params=AUDIT_ARCH)
def machine(request):
    return request.param


@pytest.fixture
def call(machine):
    program = seccomp.for_process(seccomp.build_filter(machine), PID)
    return lambda number, arguments=(), on=AUDIT_ARCH[machine]: decide(program, on, number, arguments)


def test_the_table_has_the_kernels_numbers(machine):
    header = Path("/usr/include", HEADERS[machine])
    column = seccomp.ARCHITECTURES[machine][0]
    for kernel in [NUMBERS[machine], *([read_header(header.read_text(encoding="utf-8"))] if header.exists() else [])]:
        assert {name: numbers[column] for name, numbers in EVERY.items()} == {name: kernel.get(name) for name in EVERY}


def test_every_number_gets_its_action(machine, call):
    groups = [(PLAIN, ALLOWED), (syscalls.PRETENDED, 0), (syscalls.UNSUPPORTED, errno.ENOTSUP)]
    listed = {NUMBERS[machine].get(name): action for group, action in groups for name in group}
    for number in set(range(1024)) - {NUMBERS[machine].get(name) for name in syscalls.FILTERED}:
        assert call(number) == listed.get(number, errno.EPERM if number < 424 else errno.ENOSYS), number


def test_what_reaches_outside_is_never_allowed(machine, call):
    assert {call(NUMBERS[machine][name]) for name in NEVER.split()} == {errno.EPERM}
    recent = ("clone3", "io_uring_setup", "openat2", "pidfd_open", "pidfd_send_signal", "pidfd_getfd")
    assert {call(NUMBERS[machine][name]) for name in recent} == {errno.ENOSYS}


def test_arguments_are_heeded(machine, call):
    for name, arguments, action in BY_ARGUMENTS:
        assert call(NUMBERS[machine][name], arguments) == action, (name, arguments)


@pytest.mark.parametrize("abi", [1, 2, 3, 7])
@pytest.mark.parametrize("build", [seccomp.build_filter, seccomp.build_server_filter])
def test_landlocks_gaps_are_closed_and_nothing_else(machine, build, abi):
    numbers, program, plain = NUMBERS[machine], build(machine, abi), build(machine)

    def call(name, *arguments):
        return decide(program, AUDIT_ARCH[machine], numbers[name], arguments)

    old = errno.EACCES if abi < 3 else ALLOWED
    by_flags = {0: ALLOWED, 1: ALLOWED, 2: ALLOWED, 3: errno.EACCES}
    by_flags |= {0o1000: old, 0o1001: ALLOWED, 0o1002: ALLOWED, 0o1003: errno.EACCES}
    for flags, action in by_flags.items():
        for others in (0, 0o2002100, 1 << 32):
            assert call("openat", 0, 0, flags | others) == action
            assert "open" not in numbers or call("open", 0, flags | others) == action
    assert (call("truncate"), call("openat2"), call("io_uring_setup")) == (old, errno.ENOSYS, errno.ENOSYS)
    for number in set(range(600)) - {numbers.get(name) for name in ("truncate", *syscalls.OPAQUE)}:
        assert decide(program, AUDIT_ARCH[machine], number) == decide(plain, AUDIT_ARCH[machine], number)


def test_a_library_server_is_refused_only_sockets_and_programs(machine):
    program = seccomp.build_server_filter(machine)
    refused = {number for number in range(600) if decide(program, AUDIT_ARCH[machine], number) != ALLOWED}
    assert refused == {NUMBERS[machine][name] for name in ("socket", "execve", "execveat")}
    assert {decide(program, AUDIT_ARCH[machine], 0x40000000 | number) for number in range(600)} == {errno.ENOSYS}


def test_another_calling_convention_gets_nowhere(machine, call):
    i386, arm, x32 = 0x40000003, 0x40000028, 0x40000000
    for other in {i386, arm, *AUDIT_ARCH.values()} - {AUDIT_ARCH[machine]}:
        assert call(NUMBERS[machine]["read"], on=other) == KILLED
    assert {call(x32 | number) for number in range(600)} == {errno.ENOSYS}
