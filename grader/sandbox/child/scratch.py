"""The scratch folder. The parent uses this too, on whatever a student has left there."""

from __future__ import annotations

import errno
import os
from contextlib import suppress
from itertools import count

_rename = os.rename  # Not the stand-in for an old Landlock, which would copy what is about to go.


def verbatim(folder: str) -> str:
    """A real path in the form in which Windows takes what follows it as it is: a long path, or a name such as `a.`."""
    if os.name != "nt" or folder.startswith("\\\\?\\"):
        return folder
    return "\\\\?\\" + ("UNC" + folder[1:] if folder.startswith("\\\\") else folder)


def passed_limit(folder: str, most_bytes: int, most_files: int) -> str:
    """The name of the limit that the folder is past, if any. It stops counting there."""
    pending = [folder]
    while pending:
        try:
            with os.scandir(_opened(pending.pop())) as entries:
                for entry in entries:
                    most_files -= 1
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    else:
                        # On Windows the entry's own size is that from when the file was last closed.
                        with suppress(FileNotFoundError, PermissionError):
                            most_bytes -= os.lstat(entry.path).st_size
                    if most_files < 0 or most_bytes < 0:
                        return "scratch_files" if most_files < 0 else "scratch_mb"
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            continue
        except OSError:
            return "scratch_files"  # Nested too deeply to be measured.
    return ""


def _opened(folder: str) -> str:
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        os.chmod(folder, 0o700)
    return folder


def clear(folder: str) -> None:
    """Empty it. `rmtree` fails on deep nesting, so inner folders are first moved up to the top."""
    spare_names = (os.path.join(folder, f".{os.getpid()}-{number}") for number in count())
    while entries := list(os.scandir(folder)):
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                _unlink(entry.path)
                continue
            for inner in list(os.scandir(_opened(entry.path))):
                if inner.is_dir(follow_symlinks=False):
                    _move_away(_opened(inner.path), next(name for name in spare_names if not os.path.lexists(name)))
                else:
                    _unlink(inner.path)
            os.rmdir(entry.path)


def _move_away(folder: str, spare_name: str) -> None:
    try:
        _rename(folder, spare_name)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _remove_in_place(folder)


def _remove_in_place(folder: str) -> None:
    """For Landlock's ABI 1, which allows no move. It walks by one descriptor, so that any depth will do."""
    here = os.open(folder, os.O_RDONLY)
    way_down: list[str] = []
    try:
        while (names := os.listdir(here)) or way_down:
            step = ".."
            for name in names:
                try:
                    os.unlink(name, dir_fd=here)
                except IsADirectoryError:
                    step = name
                    break
            if names and step == "..":
                continue
            here, left = os.open(step, os.O_RDONLY | os.O_NOFOLLOW, dir_fd=here), here
            os.close(left)
            if names:
                way_down.append(step)
            else:
                os.rmdir(way_down.pop(), dir_fd=here)
    finally:
        os.close(here)
    os.rmdir(folder)


def _unlink(path: str) -> None:
    try:
        os.unlink(path)
    except PermissionError:
        os.chmod(path, 0o600)  # Windows won't delete a read-only file.
        os.unlink(path)


def remove(folder: str) -> None:
    with suppress(FileNotFoundError):
        clear(folder)
        os.rmdir(folder)


def remove_entry(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        remove(_opened(path))
    else:
        _unlink(path)
