"""What a check tells a student about their folder, and not about their code."""

from pathlib import Path

from grader.formats.text import names_of
from grader.model.key import Key
from grader.model.results import Note
from grader.model.submission import Submission
from grader.selfcheck.bundle_folder import LAUNCHER, UPDATING
from grader.selfcheck.copies import Copies


def look_after(folder: Path, key: Key, submission: Submission, command: str = f"python {LAUNCHER}") -> list[Note]:
    """Keep a copy of the work in a bundle's folder, and say if any has been lost, or an update is half done."""
    messages = []
    if (folder / UPDATING).exists():
        messages.append("An update of this folder did not finish. Run the same update again.")
    copies, paths = Copies.of(folder, key), dict(submission.paths)
    if copies and (lost := copies.keep(paths.get(source.name, source.name) for source in submission.sources)):
        names = names_of([path.name for path in lost])
        messages.append(
            f"Your work in {names} is gone from this folder, as happens when a new copy of the assignment is put over "
            f"it. It was saved when you last checked it. To get it back, run `{command} --restore`, or open {lost[0]}"
        )
    return [Note("file", message) for message in messages]
