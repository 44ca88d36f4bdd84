"""Listing what is on disk. Links are never followed: one could point at the reference or at a classmate's work."""

import os
import stat
from collections import deque
from functools import partial
from itertools import islice
from typing import IO

from grader.intake import limits
from grader.intake.items import ENVIRONMENT_MARKS, ENVIRONMENT_PARTS, Item, Listing, cause, is_litter, readable_name

_JUNCTION = 0xA0000003  # Windows' link to a folder, which does not count as a symlink.


def is_link(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def list_path(listing: Listing, path: str, name: str, *, working: bool = False) -> None:
    """Add a file, or a folder's files, under `name`. In a `working` folder, stop quietly once it has gone far."""
    queue = deque([(path, name)])
    while queue and not listing.refused:
        path, name = queue.popleft()
        try:
            status = os.lstat(path)
            if is_link(status):
                listing.unread.append(f"{name or 'The hand-in'} is a link, and links are not followed.")
            elif stat.S_ISREG(status.st_mode):
                listing.items.append(Item(name, status.st_size, partial(_open, path)))
            elif not stat.S_ISDIR(status.st_mode):
                listing.unread.append(f"{name or 'The hand-in'} is not an ordinary file.")
            elif name.count("/") >= limits.FOLDER_DEPTH:
                listing.unread.append(f"{name} is past the limit of {limits.FOLDER_DEPTH} nested folders.")
            elif not working:
                queue += _children(listing, path, name, limits.ENTRIES + 1)
            elif listing.entries <= limits.WORKING_ENTRIES:
                # One folder of pictures must not use up the search before it reaches the code.
                queue += _children(listing, path, name, limits.WORKING_ENTRIES // (5 if name else 1))
        except OSError as error:
            listing.unread.append(f"{name or 'The hand-in'} can't be read: {cause(error)}.")


def _children(listing: Listing, path: str, name: str, most: int) -> list[tuple[str, str]]:
    with os.scandir(path) as scan:
        found = sorted((entry.name, entry.path) for entry in islice(scan, most))
    if not listing.admit(len(found), name or "The folder"):
        return []
    if any(child in ENVIRONMENT_MARKS for child, _ in found):
        found = [(child, where) for child, where in found if child.lower() not in ENVIRONMENT_PARTS]
    prefix = name and name + "/"
    return [(where, prefix + readable_name(child).replace("\\", "_")) for child, where in found if not is_litter(child)]


def _open(path: str) -> IO[bytes]:
    return open(path, "rb")
