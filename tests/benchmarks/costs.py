"""What a command and every process under it cost. It needs Linux."""

import resource
import subprocess
from contextlib import suppress
from pathlib import Path


def children_cpu() -> float:
    """The CPU seconds of all the children that have been waited for."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def peak_mb(process: subprocess.Popen) -> float:
    """Waits for it to end, and samples its family's memory ten times a second."""
    peak = 0
    while process.poll() is None:
        peak = max(peak, _family_kb(process.pid))
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.1)
    return peak / 1024


def _family_kb(pid: int) -> int:
    """The proportional set size, in which a shared page counts once."""
    total = 0
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/smaps_rollup").read_text(encoding="ascii").splitlines():
            total += int(line.split()[1]) if line.startswith("Pss:") else 0
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(_family_kb(int(child)) for child in children.read_text(encoding="ascii").split())
    return total
