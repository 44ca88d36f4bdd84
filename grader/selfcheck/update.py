"""Brings a student's folder up to a new bundle, and loses nothing that they wrote.

Each file is written whole, a copy is made before its original is replaced, and the manifest comes last. So an update
that is killed leaves a folder that can be checked, and running it again finishes it.
"""

from collections.abc import Iterator
from pathlib import Path

from grader.formats.file_digests import digest, written_digest
from grader.formats.text import names_of
from grader.intake.bundle_files import BEFORE_THE_UPDATE
from grader.intake.items import cause
from grader.key.key_file import TooNew, read_key
from grader.model.errors import InputError
from grader.model.key import Key
from grader.selfcheck.bundle_folder import KEY_FILE, LAUNCHER, MANIFEST, UPDATING, is_bundle, is_own
from grader.selfcheck.manifest import (
    digest_at,
    put,
    put_beside,
    put_side_copy,
    read_manifest,
    remove,
    written_digest_at,
)
from grader.selfcheck.new_bundle import NewBundle, read_bundle, refused


def update(folder: Path, source: Path, *, into: bool = False) -> Iterator[str]:
    """Update the folder from the zip or folder `source`, and say what is done, a line at a time.

    With `into` the student named the folder, and otherwise the source. They may have meant it the other way round.
    """
    if into:
        swapped = f' If "{folder}" is the new download, write: --update "{folder}"'
    else:
        swapped = f' If it is the folder with your work, write: --update-into "{source}"' if source.is_dir() else ""
    if not (folder.is_dir() and is_bundle(folder)):
        remedy = f"Name the one that has your work and {LAUNCHER}.{swapped if folder.exists() else ''}"
        raise refused(folder, f"this is not an assignment's folder. {remedy}")
    new, old = read_bundle(source, folder), _present_key(folder, source)
    _refuse_unfitting(folder, old, new, swapped)
    changed = False
    try:
        put(folder, UPDATING, b"")
        for line in _change_files(folder, old, new):
            changed = True
            yield line
        (folder / UPDATING).unlink()
    except OSError as error:
        where = error.filename2 or error.filename or folder
        remedy = "If it is open in another program, close it, and if it is in the way, move it. Then update again."
        raise InputError.at(where, f"the update stopped here: {cause(error)}. Nothing is lost. {remedy}") from None
    if _is_same_revision(old, new.key):
        yield f"You {'now' if changed else 'already'} have revision {new.key.revision}."
    else:
        yield from _changed_tasks(old, new.key) if old else ()
        yield f"Updated to revision {new.key.revision}. Your work is as you left it."


def is_newer(new: Key, old: Key) -> bool:
    """Whether it is a later revision of the same assignment."""
    is_later = new.revision is not None and (old.revision is None or new.revision.made > old.revision.made)
    return is_later and not _is_same_revision(old, new) and _is_same_assignment(old, new)


def _is_same_revision(old: Key | None, new: Key) -> bool:
    return bool(old and old.revision and new.revision and old.revision.code == new.revision.code)


def _present_key(folder: Path, source: Path) -> Key | None:
    """The folder's key, or None if it is damaged, which the update then mends."""
    try:
        return read_key(folder / KEY_FILE)
    except TooNew:
        raise refused(source, f"{folder} has a newer checker than this one. Use the {LAUNCHER} there.") from None
    except InputError:
        return None


def _refuse_unfitting(folder: Path, old: Key | None, new: NewBundle, swapped: str) -> None:
    title, present, offered = new.key.spec.title, old and old.revision, new.key.revision
    if old and not _is_same_assignment(old, new.key):
        if title == old.spec.title:
            raise refused(new.path, "this is another assignment: it has none of your tasks. Keep it apart.")
        raise refused(
            new.path, f'this is another assignment: "{title}", not "{old.spec.title}". Give it its own folder.'
        )
    if offered and not old and not any((folder / name).exists() for name, _ in new.key.starters):
        raise refused(new.path, f'{folder} has none of the files of "{title}". Copy your work into the new folder.')
    if offered is None or (present and present.code != offered.code and offered.made < present.made):
        has = f", and {folder} has revision {present}" if present else ""
        which = f"it has revision {offered}" if offered else "it has no revision"
        raise refused(new.path, f"this is an older bundle: {which}{has}.{swapped or ' Look for a later download.'}")


def _is_same_assignment(old: Key, new: Key) -> bool:
    """Names alone can't tell: every week's spec may be spec.yaml, and a title may be corrected."""
    names_alike = [old.spec.name == new.spec.name, old.spec.title == new.spec.title]
    cases = _cases(old)
    shared = cases & _cases(new)
    if all(names_alike):
        return bool(shared or _tasks(old) & _tasks(new))
    return any(names_alike) and 2 * len(shared) > len(cases)


def _tasks(key: Key) -> set[tuple[str, str]]:
    return {(task.id, task.function) for task in key.spec.tasks}


def _cases(key: Key) -> set[object]:
    return {(it.source, it.input) for task in key.spec.tasks for it in task.cases if it.source or it.input}


def _changed_tasks(old: Key, new: Key) -> Iterator[str]:
    before, after = ([task.id for task in key.spec.tasks] for key in (old, new))
    for lead, these, those in (("New tasks", after, before), ("Tasks that are gone", before, after)):
        if ids := [id for id in these if id not in those]:
            yield f"{lead}: {names_of(ids)}."


def _change_files(folder: Path, old: Key | None, new: NewBundle) -> Iterator[str]:
    exported, starters = read_manifest(folder), dict(old.starters if old else ())
    dropped = sorted(exported.keys() - new.exported.keys() - new.files.keys())
    # The wheel comes before the code that names it, and can read the old key as well as the new.
    own = sorted(filter(is_own, new.files), key=lambda name: (name == MANIFEST, name == KEY_FILE, name[-4:] != ".whl"))
    last = [name for name in own if name in (KEY_FILE, MANIFEST)]
    is_damaged = any(digest_at(folder / name) != exported.get(name) for name in own[: -len(last)])
    _put_changed(folder, new, own[: -len(last)])
    # Before any is added: where case doesn't count, Data.txt may be the same file as a new data.txt.
    for name in dropped:
        if digest_at(folder / name) == exported[name]:
            remove(folder, name)
            yield from () if is_own(name) else [f"Removed {name}, which is no longer needed."]
        elif (folder / name).exists():
            yield f"Kept your {name}, though it is no longer part of the assignment."
    for name in sorted(new.files.keys() - own):
        if line := _change_file(folder, name, exported.get(name), starters.get(name), new):
            yield line
    _put_changed(folder, new, last)
    # Two exports of one revision differ in their timings, and a checkout in its line endings.
    if is_damaged or not _is_same_revision(old, new.key):
        yield "Replaced the checker and its cases."


def _put_changed(folder: Path, new: NewBundle, names: list[str]) -> None:
    for name in names:
        if not (folder / name).is_file() or (folder / name).read_bytes() != new.files[name]:
            put(folder, name, new.files[name])


def _change_file(folder: Path, name: str, exported: str | None, starter: str | None, new: NewBundle) -> str:
    """Update one file, and say what was done, if anything.

    `exported` is its digest when it was given. If it was a starter, `starter` is that of what was written in it.
    """
    data, present = new.files[name], digest_at(folder / name)
    is_starter = name in dict(new.key.starters)
    if present == digest(data) or (is_starter and starter == written_digest(name, data)):
        return ""
    is_untouched = present == exported or starter == written_digest_at(folder / name)
    # A starter that has gone was probably renamed, and a second would only confuse.
    if is_untouched or not (present or (is_starter and exported)):
        put(folder, name, data)
        untouched = ", which you had not changed" if is_starter else ""
        return f"Replaced {name}{untouched}." if present else f"Added {name}."
    if exported == digest(data) and name != LAUNCHER:
        return ""
    if is_starter or name not in new.exported:
        beside = put_side_copy(folder, name, data)
        if not present:
            return f'The starter {name} has changed: copy what you need from "{beside}" into the file you hand in.'
        marked = ", which is the file that is marked" if is_starter else ""
        return f'Kept your {name}{marked}. The new one differs: copy what you need from "{beside}" into {name}.'
    beside = put_beside(folder, name, BEFORE_THE_UPDATE, (folder / name).read_bytes())
    put(folder, name, data)
    return f'Replaced {name}. Yours had been changed, so it is kept as "{beside}".'
