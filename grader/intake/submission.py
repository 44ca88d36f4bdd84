"""One submission, from a path that the person running the command chose themselves."""

import os
from collections.abc import Collection
from pathlib import Path

from grader.intake.assembly import assemble
from grader.intake.folders import list_path
from grader.intake.items import Listing, readable_name
from grader.intake.wanted import stem_of
from grader.model.errors import InputError
from grader.model.spec import Spec
from grader.model.submission import Submission


def read_submission(path: Path, spec: Spec, skip: Collection[str] = ()) -> Submission:
    """Read a folder, a zip, a .py file or a notebook. `skip` names what is in it but is not the student's."""
    if not path.exists():
        raise InputError.at(path, "there is no such file or folder.")
    name, real = readable_name(os.path.basename(os.path.abspath(path))), path.resolve()
    listing = Listing()
    with listing.opened:
        if real.is_dir():
            list_path(listing, str(real), "", working=True)
            folders = tuple(f"{skipped}/" for skipped in skip)
            listing.items = [it for it in listing.items if it.name not in skip and not it.name.startswith(folders)]
            submission = assemble(name, listing, spec, own=True)
            if submission.chosen or all(item.suffix != ".zip" for item in listing.items):
                return submission
            return _from_archives(name, listing, spec)
        list_path(listing, str(real), name)
        if path.suffix.lower() == ".zip" or not listing.items:
            return _from_archives(stem_of(name), listing, spec)
        return _from_file(stem_of(name), listing, real, spec)


def _from_archives(id: str, listing: Listing, spec: Spec) -> Submission:
    from grader.intake.archives import expand

    expand(listing)
    return assemble(id, listing, spec)


def _from_file(id: str, listing: Listing, path: Path, spec: Spec) -> Submission:
    """Read one file as the answer. As in Python itself, it can import and open what lies beside it."""
    around = Listing()
    list_path(around, str(path.parent), "", working=True)
    file = listing.items[0]
    listing.items += [item for item in around.items if item.name != file.name]
    return assemble(id, listing, spec, own=True, only=file)
