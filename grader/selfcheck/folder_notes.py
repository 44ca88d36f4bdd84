"""What a check tells a student about their folder, and not about their code."""

import os
from contextlib import suppress
from itertools import islice
from pathlib import Path

from grader.formats.text import names_of
from grader.intake.items import is_litter
from grader.key.key_file import read_key
from grader.model.errors import InputError
from grader.model.key import Key
from grader.model.results import Note
from grader.model.submission import Submission
from grader.selfcheck.bundle_folder import KEY_FILE, LAUNCHER, UPDATING
from grader.selfcheck.copies import Copies

_MOST_ENTRIES = 200


def look_after(folder: Path, key: Key, submission: Submission, command: str = f"python {LAUNCHER}") -> list[Note]:
    """Keep a copy of the work in a bundle's folder, and say if any has been lost, or an update is due or half done."""
    messages = []
    if (folder / UPDATING).exists():
        messages.append("An update of this folder did not finish. Run the same update again.")
    elif newer := _newer_inside(folder, key):
        messages.append(
            f'A newer revision of the assignment is in the folder "{newer}", and this check has not used it. '
            f'To move to it and keep your work, run `{command} --update "{newer}"`. Then work here, not in there.'
        )
    copies, paths = Copies.of(folder, key), dict(submission.paths)
    if copies and (lost := copies.keep(paths.get(source.name, source.name) for source in submission.sources)):
        names = names_of([path.name for path in lost])
        messages.append(
            f"Your work in {names} is gone from this folder, as happens when a new copy of the assignment is put over "
            f"it. A check from before that saved it. To get it back, run `{command} --restore`, or open {lost[0]}"
        )
    return [Note("file", message) for message in messages]


def _newer_inside(folder: Path, key: Key) -> str:
    """Where the newest later revision has been unzipped inside the folder, if one has. Windows adds a level."""
    found = ""
    inside = _folders_in(folder)
    for place in (*inside, *(deeper for each in inside for deeper in _folders_in(each))):
        if os.path.isfile(place / KEY_FILE):
            from grader.selfcheck.update import is_newer

            with suppress(InputError):
                if is_newer(other := read_key(place / KEY_FILE), key):
                    found, key = place.relative_to(folder).as_posix(), other
    return found


def _folders_in(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as scan:
            entries = [it for it in islice(scan, _MOST_ENTRIES) if it.is_dir(follow_symlinks=False)]
    except OSError:
        return []
    return sorted(Path(it) for it in entries if not is_litter(it.name))
