"""Writes a bundle's folder. Exporting again updates it, and never replaces a file that a person has changed."""

import re
from collections.abc import Container, Iterable
from dataclasses import replace
from pathlib import Path

from grader.export.bundle.editor_files import editor_files
from grader.export.bundle.public_key import Warn, public_key
from grader.export.bundle.revision import revision_of
from grader.export.bundle.starters import file_names, starter_files
from grader.export.bundle.task_text import task_text
from grader.export.packages import install_command, readme_section
from grader.export.template import template
from grader.export.wheel import own_wheel, supported_python
from grader.formats.file_digests import digest, written_digest
from grader.formats.markdown import escaped
from grader.intake.bundle_files import PAGES
from grader.key.key_file import dump_key, read_key
from grader.model.errors import InputError
from grader.model.key import Key
from grader.model.revision import Revision
from grader.selfcheck.bundle_folder import (
    KEY_FILE,
    LAUNCHER,
    MANIFEST,
    OTHER_FILES,
    OWN_FOLDER,
    is_bundle,
    is_own,
    stays_inside,
)
from grader.selfcheck.manifest import digest_at, dump_manifest, put, read_manifest, remove

_README = "README.md"
_UNSTAMPED = b"@REVISION@"
"""Stands in the README for the revision, which is made from the README too."""


def export_bundle(key: Key, python: str, folder: Path, warn: Warn) -> Key:
    """Write the bundle, and return its public key. `python` is the version that ran the reference."""
    public = public_key(key, warn)
    files = _own_files(public, python)
    starters = starter_files(key, public)
    for file in starters:
        if file.name in files or is_own(file.name) or not stays_inside(file.name):
            raise InputError.at(key.spec.path, f"a bundle can't hold a student's file named {file.name}. Rename it.")
        files[file.name] = file.data
    files = _data_files(public, files) | files
    files |= editor_files(public, files, warn)
    _refuse_wrong_folder(folder, Path(key.spec.path), files)
    previous, edited = _revision_in(folder), _edited(folder, files)
    if previous and _README in edited:
        edited[_README] = edited[_README].replace(str(previous).encode(), _UNSTAMPED)
    given = files | edited
    revision = revision_of(public, given, previous)
    digests = tuple((it.name, written_digest(it.name, given[it.name])) for it in starters)
    public = replace(public, revision=revision, starters=digests)
    files[_README] = files[_README].replace(_UNSTAMPED, str(revision).encode())
    _update(folder, files | {KEY_FILE: dump_key(public, python)}, edited, warn)
    if _UNSTAMPED in edited.get(_README, b""):
        # The one change to an edited file: left alone, it would name a revision that the bundle no longer has.
        put(folder, _README, edited[_README].replace(_UNSTAMPED, str(revision).encode()))
    return public


def _own_files(public: Key, python: str) -> dict[str, bytes]:
    """The staff's files but for the key and the data. An update takes this list from the manifest."""
    wheel = own_wheel(public.spec)
    version = ".".join(python.split(".")[:2])
    names = ", ".join(f"`{name}`" for name in dict.fromkeys(file_names(public).values())) or "your files"
    return {
        _README: template(
            _README,
            revision=_UNSTAMPED.decode(),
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
    }


def _data_files(public: Key, taken: Container[str]) -> dict[str, bytes]:
    """The files of tasks and public cases. Where they differ under one name, later ones get their own folders."""
    tasks = public.spec.tasks
    owned = [(task.id, file) for task in tasks for file in task.files]
    owned += [(f"{task.id}-{case.id}", file) for task in tasks for case in task.cases for file in case.files]
    files: dict[str, bytes] = {}
    for owner, file in owned:
        name = file.name
        if name in taken or is_own(name) or files.get(name, file.data) != file.data or _clashes(name, files):
            name = f"{OTHER_FILES}/{re.sub(r'[^A-Za-z0-9_-]+', '-', owner)[:80]}/{name}"
        if stays_inside(name):
            files[name] = file.data
    return files


def _clashes(name: str, others: Iterable[str]) -> bool:
    """Whether one name would be a file where another needs a folder."""
    return any(other.startswith(f"{name}/") or name.startswith(f"{other}/") for other in others)


def _refuse_wrong_folder(folder: Path, spec: Path, files: dict[str, bytes]) -> None:
    remedy = "Give --out a new or empty folder."
    if folder.exists() and not folder.is_dir():
        raise InputError.at(folder, f"this is a file, and a bundle is a folder. {remedy}")
    if spec.resolve().is_relative_to(folder.resolve()):
        raise InputError.at(folder, f"this folder holds the spec, which students must not get. {remedy}")
    if not is_bundle(folder) and (taken := [name for name in files if (folder / name).exists()]):
        raise InputError.at(folder, f"this folder is not a bundle, and already has {', '.join(taken)}. {remedy}")


def _revision_in(folder: Path) -> Revision | None:
    try:
        return read_key(folder / KEY_FILE).revision
    except InputError:
        return None


def _edited(folder: Path, files: dict[str, bytes]) -> dict[str, bytes]:
    """The contents of those of the files that a person has changed in the folder."""
    exported = read_manifest(folder)
    return {
        name: (folder / name).read_bytes()
        for name, data in files.items()
        if not is_own(name) and digest_at(folder / name) not in ("", exported.get(name), digest(data))
    }


def _update(folder: Path, files: dict[str, bytes], edited: Container[str], warn: Warn) -> None:
    exported = read_manifest(folder)
    for name in exported.keys() - files.keys():
        if digest_at(folder / name) == exported[name]:
            remove(folder, name)
        elif (folder / name).exists():
            warn(f"{name} is no longer part of the bundle, but it has been edited, so it is kept.")
    for name, data in files.items():
        if name in edited:
            warn(f"{name} has been edited, so it is kept. To get a new one, delete it and export again.")
        else:
            put(folder, name, data)
    put(folder, MANIFEST, dump_manifest(files))
    for page in folder.glob(PAGES):
        warn(f"{page.name} shows the code that was last checked in this folder. Delete it before you hand this out.")
