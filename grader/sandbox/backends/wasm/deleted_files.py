"""What a host holds of files that have been deleted. They take up the disk, and no look at a folder finds them."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from stat import S_ISREG

from grader.sandbox.child.protocol import OPEN_FILES


def open_files() -> Iterator[tuple[int, int]]:
    """Each file's descriptor, and its size if it is deleted. On Windows, wasmtime lets no open file be deleted."""
    for descriptor in () if sys.platform == "win32" else _descriptors():
        with suppress(OSError):
            if S_ISREG((status := os.fstat(descriptor)).st_mode):
                yield descriptor, 0 if status.st_nlink else status.st_size


def _descriptors() -> Iterable[int]:
    try:
        return map(int, os.listdir("/dev/fd"))
    except OSError:  # Listing needs a descriptor, and the guest may have taken them all.
        return range(OPEN_FILES)
