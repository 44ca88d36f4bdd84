"""What /proc can tell the watch about a slow child. Where there is no /proc, it tells nothing."""

import os
from contextlib import suppress


def thread_waits(pid: int) -> dict[str, float]:
    """The seconds that each thread has spent waiting for a free core."""
    waits = {}
    for thread in _names(f"/proc/{pid}/task"):
        with suppress(OSError, IndexError), open(f"/proc/{pid}/task/{thread}/schedstat", "rb") as file:
            waits[thread] = int(file.read().split()[1]) / 1e9
    return waits


def nameless_bytes(pid: int, folder: str, unknown: int) -> int:
    """What files deleted from the folder still take up. One that is only mapped has no size to see: it is `unknown`."""
    inside = folder + os.sep
    sizes = {}
    for number in _names(f"/proc/{pid}/fd"):
        link = f"/proc/{pid}/fd/{number}"
        with suppress(OSError):
            if os.readlink(link).startswith(inside) and not (status := os.stat(link)).st_nlink:
                sizes[status.st_ino] = status.st_size
    mapped = set()
    with suppress(OSError), open(f"/proc/{pid}/maps", "rb") as maps:
        mapped = {
            int(line.split()[4]) for line in maps if line.endswith(b"(deleted)\n") and os.fsencode(inside) in line
        }
    # One is let off, as it may have been opened between the two looks.
    return sum(sizes.values()) + unknown * max(0, len(mapped - sizes.keys()) - 1)


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
