"""Waits for a student to save. It polls, which works alike on every system and on network drives."""

import os
import time
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path

from grader.intake.bundle_files import PAGES

_PAUSE = 0.25
_MOST_FILES = 5000

_Stamps = dict[str, tuple[int, int]]


def changes(path: Path, ignored: Collection[Path]) -> Iterator[None]:
    """Yields at once, and again after each change, including one that is made while the caller is busy."""
    # A single file is checked together with the modules beside it.
    folder = str((path if path.is_dir() else path.parent).resolve())
    own = {str(each.resolve()) for each in ignored}
    seen = _stamps(folder, own)
    while True:
        yield
        before = seen
        # An editor may empty or move a file before it writes it, so wait until things are still.
        while (now := _stamps(folder, own)) == seen or now != before:
            before = now
            time.sleep(_PAUSE)
        seen = now


def _stamps(folder: str, own: set[str]) -> _Stamps:
    stamps = {}
    for path in islice(_files(folder), _MOST_FILES):
        try:
            status = os.stat(path)
        except OSError:
            continue
        if path not in own:
            stamps[path] = (status.st_mtime_ns, status.st_size)
    return stamps


def _files(root: str) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        if "pyvenv.cfg" in names and folder != root:
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        # A log of the check's own output would start it again for ever.
        kept = (name for name in names if not name.startswith(".") and not name.endswith(("~", ".log")))
        yield from (os.path.join(folder, name) for name in kept if not fnmatchcase(name, PAGES))
