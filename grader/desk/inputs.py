"""The files that a batch came from, and that the desk can't follow if they change."""

from pathlib import Path

from grader.batch.assignment import Batch
from grader.desk.files import Look, look_of
from grader.model.files import digest_of


class Inputs:
    def __init__(self, batch: Batch) -> None:
        self._spec = batch.assignment.key.spec
        parts = (part for entry in batch.entries for hand_in in entry.hand_ins for part in hand_in.parts)
        # Students' files are known by their positions in the class's zip. In a new download those are other people's.
        self._zips = {path: _look(path) for path in {part.path for part in parts if part.member is not None}}
        self._spec_look: Look | None = None

    def changed(self) -> str:
        """The path of the spec or of the class's zip, if it is no longer what was graded."""
        look = _look(self._spec.path)
        if look is None or (
            look != self._spec_look and digest_of(Path(self._spec.path).read_bytes()) != self._spec.digest
        ):
            return self._spec.path
        self._spec_look = look
        return next((path for path, look in self._zips.items() if _look(path) != look), "")


def _look(path: str) -> Look | None:
    try:
        return look_of(Path(path))
    except OSError:
        return None
