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

_SOFT, _HARD = 0, 1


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
    """Whether a case's files would fit. A quota shows only on writing, which is last as it may harm running cases."""
    if shutil.disk_usage(folder).free < limits.scratch_mb * MB:
        return False
    if sys.platform != "win32" and (status := os.statvfs(folder)).f_files and status.f_favail < limits.scratch_files:
        return False
    with tempfile.TemporaryFile(dir=folder) as file:
        file.writelines(bytes(MB) for _ in range(limits.scratch_mb))
    return True


def _memory(limits: Limits, folder: str) -> str:
    wanted, most = limits.memory_mb * MB, min(_limits("AS")[_HARD], _limits("DATA")[_SOFT])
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
        if _limits("NOFILE")[_HARD] >= OPEN_FILES:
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


def _limits(name: str) -> list[int]:
    """Our soft and hard rlimits, which a child inherits."""
    if sys.platform == "win32":
        return [sys.maxsize] * 2
    import resource

    return [each if each >= 0 else sys.maxsize for each in resource.getrlimit(getattr(resource, f"RLIMIT_{name}"))]


PROBES: dict[Shortage, Callable[[Limits, str], str]] = {
    Shortage.DISK: _disk,
    Shortage.MEMORY: _memory,
    Shortage.DESCRIPTORS: _descriptors,
    Shortage.THREADS: _threads,
}
"""Each answers `Backend.lack_of` for a native process. It is given the folder that holds the scratch folders."""
