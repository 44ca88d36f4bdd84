"""Reads a bundle as a student received it: a zip or a folder, perhaps inside other folders."""

import ast
import io
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from grader.formats.file_digests import digest
from grader.formats.syntax_trees import statements_of
from grader.formats.text import names_of
from grader.intake import limits
from grader.intake.archives import member_name, open_zip
from grader.intake.bundle_files import is_from_the_selfcheck, original_of
from grader.intake.items import Item, Unreadable, readable_name, work_among
from grader.key.key_file import TooNew, load_key
from grader.model.errors import InputError
from grader.model.key import Key
from grader.selfcheck.bundle_folder import KEY_FILE, LAUNCHER, MANIFEST, OWN_FOLDER, is_own, stays_inside
from grader.selfcheck.manifest import load_manifest

_SKIPPED = (".git", "__MACOSX", "__pycache__", "site-packages")


@dataclass(frozen=True)
class NewBundle:
    path: Path
    key: Key
    exported: Mapping[str, str]
    """Its manifest. The staff may since have edited, added or deleted any file but the checker's."""
    files: Mapping[str, bytes]


def read_bundle(path: Path, own: Path) -> NewBundle:
    """The whole bundle at `path`, checked. `own` is the folder to be updated, which is no part of it."""
    if not path.exists():
        raise InputError.at(path, "there is no such file or folder. Name the zip or the folder that you were given.")
    path = path.parent if path.name == LAUNCHER else path
    if path.samefile(own):
        raise InputError.at(path, "this is the folder that would be updated. Name the other one.")
    try:
        with ExitStack() as opened:
            items = _bundle_among(path, list(_in_folder(path, own) if path.is_dir() else _in_zip(path, opened)))
            exported = load_manifest(items[MANIFEST].read()) if MANIFEST in items else {}
            names = [*(name for name in (*exported, MANIFEST) if name in items), *_added_by_staff(items, exported)]
            if sum(items[name].size for name in names) > limits.UNPACKED_BYTES:
                raise refused(path, f"this holds more than {limits.UNPACKED_BYTES // limits.MB} MB.")
            files = {name: items[name].read() for name in names}
    except Unreadable as error:
        raise refused(path, f"{error} Download it again.") from None
    return NewBundle(path, _checked_key(path, exported, files), exported, files)


def _in_folder(folder: Path, own: Path) -> Iterator[Item]:
    for where, folders, names in islice(os.walk(folder), limits.WORKING_ENTRIES):
        folders[:] = [it for it in folders if it not in _SKIPPED and Path(where, it).resolve() != own.resolve()]
        for path in (Path(where, name) for name in names[: limits.WORKING_ENTRIES]):
            if path.is_file() and not path.is_symlink():
                name = readable_name(path.relative_to(folder).as_posix())
                yield Item(name, path.stat().st_size, partial(_open, path))


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _in_zip(path: Path, opened: ExitStack) -> Iterator[Item]:
    if not path.is_file() or not (path.suffix.lower() == ".zip" or zipfile.is_zipfile(path)):
        raise refused(path, "this is not a zip or a folder. If it is another kind of archive, unpack it first.")
    archive = opened.enter_context(open_zip(str(path), path.name, limits.ENTRIES))
    for info in archive.infolist():
        name = member_name(info)
        if stays_inside(name) and set(name.split("/")).isdisjoint(_SKIPPED):
            # `zipfile` can't bound what the other methods unpack to.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise refused(path, "this zip is compressed in an unusual way. Unzip it, and name the folder.")
            yield Item(name, info.file_size, partial(archive.open, info))


def _bundle_among(path: Path, items: list[Item]) -> dict[str, Item]:
    """The files of the one bundle there, by their names in it."""
    roots = [it.name.removesuffix(KEY_FILE) for it in items if f"/{it.name}".endswith(f"/{KEY_FILE}")]
    outermost = [root for root in roots if not any(root != other and root.startswith(other) for other in roots)]
    if len(outermost) > 1:
        raise refused(
            path, f"this holds several assignments: {names_of(sorted(outermost))}. Name the new one's folder."
        )
    if not roots and any(item.base == LAUNCHER for item in items):
        raise _damaged(path, KEY_FILE)
    if not roots:
        raise refused(path, f"there is no assignment in this. Name the zip or the folder that has {LAUNCHER} in it.")
    [root] = outermost
    inner = tuple(other for other in roots if other != root)
    return {
        it.name.removeprefix(root): it for it in items if it.name.startswith(root) and not it.name.startswith(inner)
    }


def _added_by_staff(items: Mapping[str, Item], exported: Mapping[str, str]) -> list[str]:
    """What was put in after the export, such as requirements.txt or a handout."""
    names = [name for name, it in items.items() if name not in exported and not is_from_the_selfcheck(it.base)]
    names = [name for name in names if not original_of(name)]
    wanted = work_among([name.removeprefix(".github/") for name in names])
    return [name for name, is_wanted in zip(names, wanted, strict=True) if is_wanted and stays_inside(name)]


def _checked_key(path: Path, exported: Mapping[str, str], files: Mapping[str, bytes]) -> Key:
    if not {KEY_FILE, LAUNCHER} <= exported.keys():
        raise _damaged(path, MANIFEST)
    for name, expected in exported.items():
        if not _is_sound(name, files.get(name), expected):
            raise _damaged(path, name)
    try:
        return load_key(files[KEY_FILE], path)
    except TooNew:
        remedy = f"Unzip it if it is a zip, and in its folder run: python {LAUNCHER} --update-into YOUR_FOLDER"
        raise refused(path, f"this comes with a newer checker, which must do the update. {remedy}") from None
    except InputError:
        raise _damaged(path, KEY_FILE) from None


def _is_sound(name: str, data: bytes | None, expected: str) -> bool:
    is_checker = is_own(name) or name == LAUNCHER
    if data is None:
        return not is_checker
    if name == KEY_FILE:
        return True  # It has a checksum of its own.
    if digest(data) != expected:
        # A failed copy leaves nothing or zeros, and an edit doesn't.
        return _is_whole_program(name, data) if is_checker else any(data)
    return not (is_own(name) and name.endswith(".whl")) or _unzips(data)


def _is_whole_program(name: str, data: bytes) -> bool:
    """Whether code of the checker's has only been laid out anew, as by a formatter in the staff's repository."""
    statements = statements_of(data.decode("utf-8-sig", "replace")) if name.endswith(".py") else []
    # Cut short, the launcher may still be Python, but without the `if` that starts it.
    return bool(statements) and (name != LAUNCHER or isinstance(statements[-1], ast.If))


def _unzips(data: bytes) -> bool:
    """Whether a zip is whole. Its digest would not show that line endings were converted in it."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(info.file_size for info in archive.infolist())
            return size <= limits.UNPACKED_BYTES and archive.testzip() is None
    except Exception:  # A damaged zip raises half a dozen unrelated types.
        return False


def _damaged(path: Path, name: str) -> InputError:
    whole = f", with its hidden folder {OWN_FOLDER}" if is_own(name) and path.is_dir() else ""
    return refused(path, f"this bundle is damaged: {name} is missing or has changed. Download it again{whole}.")


def refused(path: Path, reason: str) -> InputError:
    return InputError.at(path, f"{reason}\nNothing has been changed.")
