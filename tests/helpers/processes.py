"""A look at the processes that a test has started."""

import re
from contextlib import suppress
from pathlib import Path


def _read(pid, name):
    with suppress(OSError):
        return Path(f"/proc/{pid}/{name}").read_text(encoding="latin-1")
    return ""


def children(pid):
    with suppress(OSError):
        threads = [path.name for path in Path(f"/proc/{pid}/task").iterdir()]
        return [int(child) for thread in threads for child in _read(pid, f"task/{thread}/children").split()]
    return []


def family(pid):
    return [pid, *(each for child in children(pid) for each in family(child))]


def is_running(pid):
    return _read(pid, "stat").rpartition(") ")[2][:1] not in ("", "Z")


def own_peaks_mb(pid):
    """The most memory that each of a grader's processes has held, leaving out the fork servers' children."""
    peaks = {pid: int(match[1]) / 1024} if (match := re.search(r"VmHWM:\s*(\d+)", _read(pid, "status"))) else {}
    for child in children(pid) if "boot.py" not in _read(pid, "cmdline") else ():
        peaks |= own_peaks_mb(child)
    return peaks
