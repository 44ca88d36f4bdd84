"""Copies of a student's work, for when a new bundle is copied over their folder.

They are in the user's cache. In the folder they would be lost when the whole of it is replaced, be handed in with it,
or reach students after an instructor has tried a solution there.
"""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from grader.formats.file_digests import written_digest
from grader.formats.user_cache import user_cache
from grader.model.files import write_whole
from grader.model.key import Key
from grader.selfcheck.bundle_folder import KEY_FILE, stays_inside
from grader.selfcheck.manifest import put, put_side_copy, written_digest_at
from grader.selfcheck.progress import has_answer, has_more

_MOST_BYTES = 16 * 2**20
"""For one check."""
_MOST_CHECKS = 10
_MOST_REVISIONS = 5
_MOST_SECONDS = 180 * 24 * 3600
_RECORD = "record.json"


@dataclass(frozen=True)
class _Record:
    """What the last check knew."""

    stamp: str
    """It changes when the bundle's key is written, as it is when a bundle is put over the folder."""
    before: dict[str, str]
    """For each file that has ever been replaced, the last check before that."""
    lost: list[str]
    """Those of them that have not got their work back."""
    format: int = 1


class Copies:
    """One folder for each check at which the work had changed, named by its number and the bundle's revision."""

    def __init__(self, folder: Path, key: Key, home: Path) -> None:
        self._folder, self._spec, self._starters = folder, key.spec, dict(key.starters)
        self._revision = key.revision.code if key.revision else ""
        self.path = home / hashlib.sha256(os.fsencode(f"{folder.resolve()}\0{key.spec.name}")).hexdigest()[:16]

    @classmethod
    def of(cls, folder: Path, key: Key) -> "Copies | None":
        """The copies for a bundle's folder, or None where none are kept."""
        home = os.environ.get("GRADER_COPIES", "" if os.environ.get("CI") else os.path.join(user_cache(), "work"))
        return cls(folder, key, Path(home)) if key.revision and os.path.isabs(home) else None

    def keep(self, checked: Iterable[str]) -> list[Path]:
        """Copy the work, and return the copies of what has been lost. No fault here may stop a check."""
        try:
            work, last, record = self._work(checked), self._last(), self._record()
            lost = self._lost(record, work)
        except OSError:
            return []
        with suppress(OSError):
            noted = _Record(self._stamp(), record.before | lost, list(lost))
            if work and _digests(work) != _digests({name: path.read_bytes() for name, path in last.items()}):
                self._add(work, spared=noted.before.values())
            if noted != record and self.path.exists():
                write_whole(self.path / _RECORD, json.dumps(asdict(noted)).encode())
        return [self.path / check / name for name, check in lost.items()]

    def restore(self) -> Iterator[str]:
        """Put back what has been lost, and say so. Only a file with no answer in it is replaced, and it is kept too."""
        last, record = self._last(), self._record()
        lost = self._lost(record, self._work(last))
        for name, check in lost.items():
            path, copy = self._folder / name, self.path / check / name
            if path.exists() and not self._is_starter(name) and has_answer(self._spec, name, path.read_bytes()):
                yield f"{name} has new work in it, so it was not changed. Copy what you need from here:\n{copy}"
                continue
            beside = path.exists() and put_side_copy(self._folder, name, path.read_bytes())
            put(self._folder, name, copy.read_bytes())
            yield f"{name} is back as it was at your last check before it was replaced."
            if beside:
                yield f'What was there is now "{beside}". Copy anything new from it, such as another task, into {name}.'
        if not last:
            yield "There is no copy of your work here: this version of the self-check has not yet checked any."
            yield "Try Undo or the file's history in your editor, or anything that you have handed in."
        elif not lost:
            yield "None of your files has turned back into its starter, so nothing was changed."
            for name, check in record.before.items():
                yield f"This is your last copy of {name} from before it was replaced:\n{self.path / check / name}"
            yield f"All the copies from your checks are here, numbered in order:\n{self.path}"

    def _work(self, checked: Iterable[str]) -> dict[str, bytes]:
        work, room = {}, _MOST_BYTES
        for name in filter(stays_inside, dict.fromkeys((*self._starters, *checked))):
            path = self._folder / name
            if path.is_file() and path.stat().st_size <= room and not self._is_starter(name):
                work[name] = path.read_bytes()
                room -= len(work[name])
        return work

    def _is_starter(self, name: str) -> bool:
        return name in self._starters and written_digest_at(self._folder / name) == self._starters[name]

    def _lost(self, record: _Record, work: dict[str, bytes]) -> dict[str, str]:
        """For each file whose work has gone, the check that has it."""
        earlier = {name: check for name, check in record.before.items() if name in record.lost}
        lost = {name: check for name, check in earlier.items() if self._is_gone(name, check, work, put_over=True)}
        put_over = record.stamp not in ("", self._stamp())
        for check in self._checks()[-1:]:
            for name, path in self._last().items():
                # Copied over for a second time, the file may not yet have got back what it lost at the first.
                if self._is_gone(name, check.name, work, put_over=put_over) and not (
                    name in lost and has_more(self._spec, name, self._copy(name, lost[name]), path.read_bytes())
                ):
                    lost[name] = check.name
        return lost

    def _is_gone(self, name: str, check: str, work: dict[str, bytes], *, put_over: bool) -> bool:
        """Whether the work in that copy has left the folder. Unless a bundle was `put_over` it, an edit is meant."""
        copy = self._copy(name, check)
        if self._is_starter(name):
            return written_digest(name, copy) != self._starters[name]
        if os.path.lexists(self._folder / name):
            return put_over and name in self._starters and name in work and has_more(self._spec, name, copy, work[name])
        # It may only have been renamed, unless the whole folder was replaced.
        return not (any(has_answer(self._spec, *file) for file in work.items()) if put_over else work)

    def _copy(self, name: str, check: str) -> bytes:
        return (self.path / check / name).read_bytes()

    def _stamp(self) -> str:
        status = (self._folder / KEY_FILE).stat()
        return f"{self._revision} {status.st_mtime_ns} {status.st_ctime_ns}"

    def _record(self) -> _Record:
        try:
            stored = _Record(**json.loads((self.path / _RECORD).read_bytes()))
            before = {name: check for name, check in stored.before.items() if (self.path / check / name).is_file()}
            return _Record(stored.stamp, {name: before[name] for name in filter(stays_inside, before)}, [*stored.lost])
        except (OSError, ValueError, TypeError, AttributeError):
            return _Record("", {}, [])

    def _checks(self) -> list[Path]:
        """Oldest first."""
        return sorted(self.path.glob(f"{'[0-9]' * 6}-*"))

    def _last(self) -> dict[str, Path]:
        return {
            path.relative_to(check).as_posix(): path
            for check in self._checks()[-1:]
            for path in sorted(check.rglob("*"))
            if path.is_file()
        }

    def _add(self, files: dict[str, bytes], spared: Iterable[str]) -> None:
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
        for check in set(checks[: 1 - _MOST_CHECKS]).difference(last_of_each, map(self.path.joinpath, spared)):
            shutil.rmtree(check)
        if not checks:
            self._forget_abandoned()

    def _forget_abandoned(self) -> None:
        for other in self.path.parent.glob("[0-9a-f]" * len(self.path.name)):
            if other.stat().st_mtime < time.time() - _MOST_SECONDS:
                shutil.rmtree(other)


def _digests(files: dict[str, bytes]) -> dict[str, str]:
    return {name: written_digest(name, data) for name, data in files.items()}
