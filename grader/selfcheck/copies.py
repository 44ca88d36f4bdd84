"""Copies of a student's work, for when a new bundle is copied over their folder.

They are in the user's cache. In the folder they would be lost when the whole of it is replaced, be handed in with it,
or reach students after an instructor has tried a solution there.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from grader.intake.bundle_files import FROM_THE_BUNDLE
from grader.model.key import Key
from grader.selfcheck.bundle_folder import stays_inside
from grader.selfcheck.manifest import digest, digest_at, put, put_beside

_CACHE = "LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME"
_MOST_BYTES = 16 * 2**20
"""For one check."""
_MOST_CHECKS = 10
_MOST_REVISIONS = 5
_MOST_SECONDS = 180 * 24 * 3600


class Copies:
    """One folder for each check at which the work had changed, named by its number and the bundle's revision."""

    def __init__(self, folder: Path, key: Key, home: Path) -> None:
        self._folder, self._starters = folder, dict(key.starters)
        self._revision = key.revision.code if key.revision else ""
        self.path = home / hashlib.sha256(os.fsencode(f"{folder.resolve()}\0{key.spec.name}")).hexdigest()[:16]

    @classmethod
    def of(cls, folder: Path, key: Key) -> "Copies | None":
        """The copies for a bundle's folder, or None where none are kept."""
        cache = os.environ.get(_CACHE) or os.path.expanduser("~/.cache")
        home = os.environ.get("GRADER_COPIES", "" if os.environ.get("CI") else os.path.join(cache, "refgrader", "work"))
        return cls(folder, key, Path(home)) if key.revision and os.path.isabs(home) else None

    def keep(self, checked: Iterable[str]) -> list[Path]:
        """Copy the work, and return the copies of what has been lost. No fault here may stop a check."""
        try:
            work, last = self._work(checked), self._last()
            lost = self._lost(last, bool(work))
        except OSError:
            return []
        with suppress(OSError):
            # What is lost is carried along, so that it is offered until the file is written again.
            if work and (files := {name: last[name] for name in lost} | work) != last:
                self._add(files)
        return [self._checks()[-1] / name for name in lost]

    def restore(self) -> Iterator[str]:
        """Put back what has been lost, and say so. Nothing is written over but a starter, which is kept too."""
        last = self._last()
        lost = self._lost(last, bool(self._work(last)))
        for name in lost:
            path = self._folder / name
            beside = path.exists() and put_beside(self._folder, name, FROM_THE_BUNDLE, path.read_bytes())
            put(self._folder, name, last[name])
            yield f"{name} is back as it was when you last checked it."
            if beside:
                yield f'The starter is now "{beside}". Look there for anything new, such as another task.'
        if not last:
            yield "There is no copy of work from this folder. A copy is made each time that you check."
        elif not lost:
            yield "None of your files has turned back into its starter, so nothing was changed."
            yield f"Copies from your earlier checks are here. The highest number is the latest.\n{self.path}"

    def _work(self, checked: Iterable[str]) -> dict[str, bytes]:
        work, room = {}, _MOST_BYTES
        for name in filter(stays_inside, dict.fromkeys((*self._starters, *checked))):
            path = self._folder / name
            if path.is_file() and path.stat().st_size <= room and not self._is_starter(name):
                work[name] = path.read_bytes()
                room -= len(work[name])
        return work

    def _is_starter(self, name: str) -> bool:
        return name in self._starters and digest_at(self._folder / name) == self._starters[name]

    def _lost(self, last: dict[str, bytes], has_work: bool) -> list[str]:
        """What is a starter again; and what has gone, if it looks as if the whole folder was replaced."""
        reset = [name for name in last if self._is_starter(name) and digest(last[name]) != self._starters[name]]
        return reset + [name for name in last if not has_work and not os.path.lexists(self._folder / name)]

    def _checks(self) -> list[Path]:
        """Oldest first."""
        return sorted(self.path.glob(f"{'[0-9]' * 6}-*"))

    def _last(self) -> dict[str, bytes]:
        return {
            path.relative_to(check).as_posix(): path.read_bytes()
            for check in self._checks()[-1:]
            for path in sorted(check.rglob("*"))
            if path.is_file()
        }

    def _add(self, files: dict[str, bytes]) -> None:
        checks = self._checks()
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = self.path / f"draft-{os.getpid()}"
        try:
            for name, data in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(data)
            draft.rename(self.path / f"{int(checks[-1].name[:6]) + 1 if checks else 1:06}-{self._revision}")
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        # The last of each revision outlives the rest: it is what a new bundle may have been copied over.
        last_of_each = list({check.name[7:]: check for check in checks}.values())[-_MOST_REVISIONS:]
        for check in set(checks[: 1 - _MOST_CHECKS]).difference(last_of_each):
            shutil.rmtree(check)
        if not checks:
            self._forget_abandoned()

    def _forget_abandoned(self) -> None:
        for other in self.path.parent.glob("[0-9a-f]" * len(self.path.name)):
            if other.stat().st_mtime < time.time() - _MOST_SECONDS:
                shutil.rmtree(other)
