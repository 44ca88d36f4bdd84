"""A class: who is in it, and each one's attempts."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from grader.formats.text import names_of
from grader.intake.archives import expand
from grader.intake.assembly import assemble
from grader.intake.choice import files_named
from grader.intake.dates import zone_of
from grader.intake.entries import Entry, HandIn, Intake
from grader.intake.file_tree import DiskNode, TreeNode, zip_root
from grader.intake.hand_ins import list_hand_in
from grader.intake.items import Listing, Unreadable, cause
from grader.intake.layouts import ClassReader, is_download, might_be_students
from grader.intake.wanted import wanted_by
from grader.model.errors import InputError
from grader.model.results import Note
from grader.model.spec import Spec
from grader.model.submission import Submission


def find_students(path: Path, spec: Spec, *, git_before: Callable[[str], datetime | None] | None = None) -> Intake:
    """List who handed in, from a folder or an LMS's zip. `git_before` gives a student's cut-off for commits."""
    try:
        root, outside = _root(path)
    except Unreadable as error:
        raise InputError.at(path, f"{error} Give an LMS's zip, or a folder of students.") from error
    except OSError as error:
        raise InputError.at(path, f"this can't be read: {cause(error)}.") from error
    wanted = wanted_by(spec)
    intake = ClassReader(wanted, zone_of(spec), git_before).read(root, zipped=not isinstance(root, DiskNode))
    if not intake.entries:
        raise InputError.at(path, "there is no submission here. Give an LMS's download, or a folder of students.")
    warnings = list(intake.warnings)
    if outside:
        warnings.append(f"Not read, because they point outside the zip: {names_of(outside)}.")
    if own := [it.name for it in root.children() if any(want.pattern == it.name for want in wanted)]:
        warnings.append(f"{names_of(own)} was taken for a student. For one student's own folder, use `grader check`.")
    return replace(intake, warnings=tuple(warnings))


def _root(path: Path) -> tuple[TreeNode, list[str]]:
    real = os.path.realpath(path)
    if not os.path.exists(real):
        raise InputError.at(path, "there is no such file or folder.")
    if not os.path.isdir(real):
        if path.suffix.lower() in (".py", ".ipynb"):
            raise InputError.at(path, "this is one file, not a class. Give its folder, or use `grader check`.")
        if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
            raise InputError.at(path, "this is a sheet, not the submissions. Give the LMS's zip, and this as --roster.")
        return zip_root(real)
    os.scandir(real).close()
    root = DiskNode("", True, real)
    # An LMS's zip that was saved into an empty folder is the class, not a student.
    zips = [node.name for node in root.children() if node.name.lower().endswith(".zip") and not node.is_folder]
    if len(zips) == 1 and len(might_be_students(root.children())) == 1 and not (path / zips[0]).is_symlink():
        with suppress(Unreadable, OSError):  # Then it is one student's broken zip, and gets its row.
            inner = zip_root(os.path.join(real, zips[0]))
            if is_download(inner[0]):
                return inner
    return root, []


def read_attempts(entry: Entry, spec: Spec, use: Sequence[str] = ()) -> tuple[Submission, ...]:
    """Read a student's attempts, oldest first. `use` holds the files that a person chose, as `FILE` or `TASK=FILE`."""
    attempts = []
    unused = list(use)
    hand_ins = entry.hand_ins or (HandIn(()),)
    for hand_in in hand_ins:
        listing = Listing()
        with listing.opened:
            time, notes = list_attempt(listing, hand_in)
            expand(listing)
            held = [text for text in use if files_named(text, listing.items)]
            unused = [text for text in unused if text not in held]
            # A choice that fits no attempt is reported with the last.
            submission = assemble(entry.id, listing, spec, held + unused if hand_in is hand_ins[-1] else held)
        notes += submission.notes
        attempts.append(
            replace(submission, name=entry.name, notes=notes, submitted_at=time, flagged_late=hand_in.flagged_late)
        )
    return tuple(attempts)


def list_attempt(listing: Listing, hand_in: HandIn) -> tuple[datetime | None, tuple[Note, ...]]:
    """Add an attempt's files to the listing. Returns when it was handed in, and a note of which commit was taken."""
    if not (hand_in.is_clone and hand_in.before):
        list_hand_in(listing, hand_in)
    if not hand_in.is_clone:
        return hand_in.submitted_at, ()
    from grader.intake.clones import open_clone

    try:
        clone = listing.opened.enter_context(open_clone(hand_in.parts[0].path))
        commit = clone.last_commit(hand_in.before)
        if not hand_in.before:
            return commit.time if commit else None, ()
        if not commit:
            return None, (Note("commit", f"There is no commit from before {hand_in.before:%Y-%m-%d %H:%M %Z}."),)
        clone.list_files(listing, commit)
    except Unreadable as error:
        if not hand_in.before:
            return None, (Note("commit", f"{error} Its files were graded as they are, with no time."),)
        listing.refused.append(str(error))
        return None, ()
    message = f"Commit {commit.id[:10]} of {commit.time:%Y-%m-%d %H:%M} UTC was graded: the last before the deadline."
    return commit.time, (Note("commit", message),)
