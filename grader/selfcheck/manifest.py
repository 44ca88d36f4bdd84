"""The digest of each file as it was exported, by which an untouched file is told from somebody's work."""

import json
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath

from grader.formats.file_digests import digest, written_digest
from grader.intake.bundle_files import side_copy_tag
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


def digest_at(path: Path) -> str:
    """The file's digest, or nothing if there is no such file."""
    return digest(path.read_bytes()) if path.is_file() else ""


def written_digest_at(path: Path) -> str:
    return written_digest(path.name, path.read_bytes()) if path.is_file() else ""


def put(folder: Path, name: str, data: bytes) -> None:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    write_whole(folder / name, data)


def put_side_copy(folder: Path, name: str, data: bytes) -> str:
    """Write the staff's version beside the student's. Code is named as text, which no editor or pytest runs."""
    return put_beside(folder, name, side_copy_tag(name, data), data, ".txt" if name.endswith(".py") else "")


def put_beside(folder: Path, name: str, tag: str, data: bytes, ending: str = "") -> str:
    """Write the data as `stem (tag).suffix`, numbered if that holds something else, and return the name."""
    path = PurePosixPath(name)
    tags = (f"{tag} {number}" if number > 1 else tag for number in count(1))
    names = (f"{path.with_stem(f'{path.stem} ({each})')}{ending}" for each in tags)
    free = next(it for it in names if not (folder / it).exists() or digest_at(folder / it) == digest(data))
    put(folder, free, data)
    return free


def remove(folder: Path, name: str) -> None:
    """Delete the file, and the folders that it leaves empty."""
    (folder / name).unlink()
    with suppress(OSError):
        for parent in PurePosixPath(name).parents[:-1]:
            (folder / parent).rmdir()
