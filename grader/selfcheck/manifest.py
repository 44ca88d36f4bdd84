"""The digest of each file as it was exported, by which an untouched file is told from somebody's work."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath

from grader.model.files import write_whole
from grader.selfcheck.bundle_folder import MANIFEST, stays_inside


def read_manifest(folder: Path) -> dict[str, str]:
    """The folder's digests by name. Without them, every file counts as somebody's work."""
    try:
        return load_manifest((folder / MANIFEST).read_bytes())
    except OSError:
        return {}


def load_manifest(data: bytes) -> dict[str, str]:
    try:
        return {name: digest for name, digest in json.loads(data).items() if digest and stays_inside(name)}
    except (ValueError, AttributeError, RecursionError):
        return {}


def dump_manifest(files: Mapping[str, bytes]) -> bytes:
    return json.dumps({name: digest(data) for name, data in files.items()}, indent=1).encode() + b"\n"


def digest(data: bytes) -> str:
    # Git's conversion of line endings is not an edit.
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def digest_at(path: Path) -> str:
    """The file's digest, or nothing if there is no such file."""
    return digest(path.read_bytes()) if path.is_file() else ""


def put(folder: Path, name: str, data: bytes) -> None:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    write_whole(folder / name, data)


def put_beside(folder: Path, name: str, tag: str, data: bytes) -> str:
    """Write the data as `stem (tag).suffix`, numbered if that holds something else, and return the name."""
    path = PurePosixPath(name)
    names = (str(path.with_stem(f"{path.stem} ({tag}{f' {number}' if number > 1 else ''})")) for number in count(1))
    free = next(it for it in names if not (folder / it).exists() or digest_at(folder / it) == digest(data))
    put(folder, free, data)
    return free


def remove(folder: Path, name: str) -> None:
    """Delete the file, and the folders that it leaves empty."""
    (folder / name).unlink()
    with suppress(OSError):
        for parent in PurePosixPath(name).parents[:-1]:
            (folder / parent).rmdir()
