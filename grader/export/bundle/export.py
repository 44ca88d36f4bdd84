"""Writes a bundle's folder. Exporting again updates it, and never replaces a file that a person has changed."""

import hashlib
import json
import re
from collections.abc import Container, Iterable
from pathlib import Path

from grader.export.bundle.editor_files import editor_files
from grader.export.bundle.public_key import Warn, public_key
from grader.export.bundle.starters import file_names, starter_files
from grader.export.bundle.task_text import task_text
from grader.export.packages import install_command, readme_section
from grader.export.template import template
from grader.export.wheel import own_wheel, supported_python
from grader.formats.markdown import escaped
from grader.key.key_file import dump_key
from grader.model.errors import InputError
from grader.model.key import Key
from grader.selfcheck.bundle_folder import KEY_FILE, LAUNCHER, MANIFEST, OTHER_FILES, OWN_FOLDER, is_bundle


def export_bundle(key: Key, python: str, folder: Path, warn: Warn) -> Key:
    """Write the bundle, and return its public key. `python` is the version that ran the reference."""
    public = public_key(key, warn)
    files = _own_files(public, python)
    for file in starter_files(key, public):
        if file.name in files or not _stays_inside(file.name):
            raise InputError.at(key.spec.path, f"a bundle can't hold a student's file named {file.name}. Rename it.")
        files[file.name] = file.data
    files = _data_files(public, files) | files
    files |= editor_files(public, files, warn)
    _refuse_wrong_folder(folder, Path(key.spec.path), files)
    _update(folder, files, warn)
    return public


def _own_files(public: Key, python: str) -> dict[str, bytes]:
    wheel = own_wheel(public.spec)
    version = ".".join(python.split(".")[:2])
    names = ", ".join(f"`{name}`" for name in dict.fromkeys(file_names(public).values())) or "your files"
    return {
        "README.md": template(
            "README.md",
            python=version,
            wheel=wheel.name,
            files=names,
            title=escaped(public.spec.title),
            packages=readme_section(public),
        ),
        "TASKS.md": task_text(public).encode(),
        LAUNCHER: template(LAUNCHER),
        ".gitignore": template("gitignore"),
        ".github/workflows/check.yml": template(
            "check.yml", python=supported_python(python), packages=install_command(public, "python")
        ),
        f"{OWN_FOLDER}/launch.py": template("launch.py", wheel=wheel.name),
        f"{OWN_FOLDER}/autograder.py": template("autograder.py"),
        f"{OWN_FOLDER}/{wheel.name}": wheel.data,
        KEY_FILE: dump_key(public, python),
    }


def _data_files(public: Key, taken: Container[str]) -> dict[str, bytes]:
    """The files of tasks and public cases. Where they differ under one name, later ones get their own folders."""
    tasks = public.spec.tasks
    owned = [(task.id, file) for task in tasks for file in task.files]
    owned += [(f"{task.id}-{case.id}", file) for task in tasks for case in task.cases for file in case.files]
    files: dict[str, bytes] = {}
    for owner, file in owned:
        name = file.name
        if name in taken or files.get(name, file.data) != file.data or _clashes(name, files):
            name = f"{OTHER_FILES}/{re.sub(r'[^A-Za-z0-9_-]+', '-', owner)[:80]}/{name}"
        if _stays_inside(name):
            files[name] = file.data
    return files


def _clashes(name: str, others: Iterable[str]) -> bool:
    """Whether one name would be a file where another needs a folder."""
    return any(other.startswith(f"{name}/") or name.startswith(f"{other}/") for other in others)


def _stays_inside(name: str) -> bool:
    return not {"", "..", ".git"} & set(name.replace("\\", "/").split("/")) and ":" not in name


def _refuse_wrong_folder(folder: Path, spec: Path, files: dict[str, bytes]) -> None:
    remedy = "Give --out a new or empty folder."
    if folder.exists() and not folder.is_dir():
        raise InputError.at(folder, f"this is a file, and a bundle is a folder. {remedy}")
    if spec.resolve().is_relative_to(folder.resolve()):
        raise InputError.at(folder, f"this folder holds the spec, which students must not get. {remedy}")
    if not is_bundle(folder) and (taken := [name for name in files if (folder / name).exists()]):
        raise InputError.at(folder, f"this folder is not a bundle, and already has {', '.join(taken)}. {remedy}")


def _update(folder: Path, files: dict[str, bytes], warn: Warn) -> None:
    exported = _read_manifest(folder)
    for name in exported.keys() - files.keys():
        if _digest_at(folder / name) == exported[name]:
            (folder / name).unlink()
        elif (folder / name).exists():
            warn(f"{name} is no longer part of the bundle, but it has been edited, so it is kept.")
    digests = {name: _digest(data) for name, data in files.items()}
    for name, data in files.items():
        if name.startswith(OWN_FOLDER) or _digest_at(folder / name) in ("", exported.get(name), digests[name]):
            _write(folder / name, data)
        else:
            warn(f"{name} has been edited, so it is kept. To get a new one, delete it and export again.")
    _write(folder / MANIFEST, json.dumps(digests, indent=1).encode() + b"\n")


def _read_manifest(folder: Path) -> dict[str, str]:
    """The digest of each file as it was exported. Without it, every file counts as somebody's work."""
    try:
        digests = json.loads((folder / MANIFEST).read_bytes()).items()
        return {name: digest for name, digest in digests if digest and _stays_inside(name)}
    except (OSError, ValueError, AttributeError):
        return {}


def _digest_at(path: Path) -> str:
    return _digest(path.read_bytes()) if path.is_file() else ""


def _digest(data: bytes) -> str:
    # Git's conversion of line endings is not an edit.
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
