"""Whether this machine can give a case all that its limits promise. If it can't, running out is no student's fault."""

import errno
import mmap
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable

from grader.model.observation import Shortage
from grader.model.spec import Limits
from grader.sandbox.child.protocol import MB, OPEN_FILES


def lack_of(shortage: Shortage, limits: Limits, folder: str) -> str:
    """What the machine lacks, and what to do about it; empty if it has enough. `folder` holds the scratch folders."""
    return _PROBES[shortage](limits, folder)


def _disk(limits: Limits, folder: str) -> str:
    try:
        if _has_room(limits, folder):
            return ""
    except OSError as error:
        if error.errno == errno.EFBIG:
            return f"this machine allows no file of the {limits.scratch_mb} MB that a case may write. Raise `ulimit -f`"
    return (
        f"the temporary folder {os.path.dirname(folder)} has no room for the {limits.scratch_mb} MB that a case may "
        "write. Free some space there, or set TMPDIR to another folder"
    )


def _has_room(limits: Limits, folder: str) -> bool:
    """A quota shows only on writing. That comes last, since filling a small disk would harm the cases now running."""
    if shutil.disk_usage(folder).free < limits.scratch_mb * MB:
        return False
    if sys.platform != "win32" and (status := os.statvfs(folder)).f_files and status.f_favail < limits.scratch_files:
        return False
    with tempfile.TemporaryFile(dir=folder) as file:
        file.writelines(bytes(MB) for _ in range(limits.scratch_mb))
    return True


def _memory(limits: Limits, folder: str) -> str:
    wanted, most = limits.memory_mb * MB, min(_hard_limit("AS"), _soft_limit("DATA"))
    try:
        if most == sys.maxsize:
            mmap.mmap(-1, wanted).close()  # Untouched, it takes no real memory.
        if most >= wanted:
            return ""
    except (OSError, MemoryError):
        pass
    return (
        f"this machine can't give a case its {limits.memory_mb} MB of memory. Free some, raise `ulimit -v`, or lower "
        "`memory_mb` under `limits`"
    )


def _descriptors(limits: Limits, folder: str) -> str:
    try:
        open(os.devnull, "rb").close()
        if _hard_limit("NOFILE") >= OPEN_FILES:
            return ""
    except OSError:
        pass
    return f"this machine can't give a case its {OPEN_FILES:,} open files. Raise `ulimit -n`"


def _threads(limits: Limits, folder: str) -> str:
    done, started = threading.Event(), []
    try:
        for _ in range(limits.threads):
            (thread := threading.Thread(target=done.wait)).start()
            started.append(thread)
    except RuntimeError:
        return f"this machine can't give a case its {limits.threads} threads. Raise `ulimit -u`, or end other programs"
    finally:
        done.set()
        for thread in started:
            thread.join()
    return _memory(limits, folder)


def _hard_limit(name: str) -> int:
    return _limits(name)[1]


def _soft_limit(name: str) -> int:
    return _limits(name)[0]


def _limits(name: str) -> list[int]:
    """Ours, which a child inherits."""
    if sys.platform == "win32":
        return [sys.maxsize] * 2
    import resource

    return [each if each >= 0 else sys.maxsize for each in resource.getrlimit(getattr(resource, f"RLIMIT_{name}"))]


_PROBES: dict[Shortage, Callable[[Limits, str], str]] = {
    Shortage.DISK: _disk,
    Shortage.MEMORY: _memory,
    Shortage.DESCRIPTORS: _descriptors,
    Shortage.THREADS: _threads,
}
