"""A class: who is in it, and each one's attempts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from grader.intake.archives import expand
from grader.intake.assembly import assemble
from grader.intake.entries import Entry, HandIn, Intake, Part
from grader.intake.folders import list_path
from grader.intake.items import Listing, is_litter
from grader.model.errors import InputError
from grader.model.spec import Spec
from grader.model.submission import Submission


def find_students(
    path: Path, spec: Spec, *, git_before: Callable[[str], datetime | None] | None = None, zone: str = ""
) -> Intake:
    if not path.is_dir():
        raise InputError.at(path, "there is no such folder.")
    entries = [
        Entry(it.name if it.is_dir() else it.stem, "", (HandIn((Part(str(it), "" if it.is_dir() else it.name),)),))
        for it in sorted(path.absolute().iterdir())
        if not is_litter(it.name)
    ]
    return Intake("folders", tuple(entries))


def read_attempts(entry: Entry, spec: Spec, use: Sequence[str] = ()) -> tuple[Submission, ...]:
    listing = Listing()
    with listing.opened:
        for part in entry.hand_ins[0].parts:
            list_path(listing, part.path, part.name)
        expand(listing)
        return (replace(assemble(entry.id, listing, spec, use), name=entry.name),)
