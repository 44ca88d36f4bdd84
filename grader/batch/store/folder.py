"""The output folder, which changes only when a batch is complete, and never loses a file that a person made.

    .grader/lock       held for the whole batch
    .grader/cache/     graded tasks
    .grader/key        the last key that was built
    .grader/ledger     the students of the last complete batch: history, which can't be made again
    .grader/written    the checksum of each file that the last complete batch wrote
    .grader/staging/   the batch under way, laid out as the output folder is
    .grader/ready/     a complete batch whose files are being moved into place

Renaming `staging` to `ready` is the moment at which a batch counts. Moving its files takes no disk space, and the
next batch finishes the move if a kill cut it short.
"""

import itertools
import json
import os
import shutil
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from grader.batch.store.hashes import file_checksum, seal, unseal
from grader.batch.store.signals import undisturbed
from grader.formats.locks import try_lock, wait_for_lock
from grader.formats.text import clip
from grader.model.errors import InputError

PAGE_FOLDERS = ("students", "staff")
_OUR_PAGE = b'<meta name="generator" content="grader'


class PageNotSaved(OSError):
    """Like a full disk, this is no one student's fault, and ends the batch."""


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.private = path / ".grader"
        self.cache = self.private / "cache"
        self.key = self.private / "key"
        self.ledger = self.private / "ledger"
        self.staging = self.private / "staging"

    def check(self, names: Iterable[str]) -> None:
        """Refuse a folder that has never held reports, if it has files with the names that reports have."""
        for path in (*self.path.parents, self.path, *(self.path / name for name in PAGE_FOLDERS)):
            if path.exists() and not path.is_dir():
                raise InputError.at(path, "the reports need a folder here, and this is a file. Choose another --out.")
        if not self.path.exists() or self.private.exists() or is_our_page(self.path / "index.html"):
            return
        for name in names:
            if os.path.lexists(self.path / name):
                message = "the grader did not write this file, and won't replace it. Move it, or choose another --out."
                raise InputError.at(self.path / name, message)

    @contextmanager
    def batch(self, say: Callable[[str], None]) -> Iterator[None]:
        """Take the folder, and make an empty staging folder. Whatever is not committed is thrown away."""
        self.path.mkdir(parents=True, exist_ok=True)
        # It holds hidden cases' results, so it is closed to other users and to git.
        self.private.mkdir(mode=0o700, exist_ok=True)
        with (self.private / "lock").open("ab") as lock:
            if not try_lock(lock.fileno()):
                say(f"Another `grader grade` is writing to {self.path}. Waiting for it to finish.")
                wait_for_lock(lock.fileno())
            try:
                self._install(say)
                shutil.rmtree(self.staging, ignore_errors=True)
                for folder in (self.cache, *(self.staging / name for name in PAGE_FOLDERS)):
                    folder.mkdir(parents=True, exist_ok=True)
                (self.private / ".gitignore").write_bytes(b"*\n")
                yield
            finally:
                with undisturbed():
                    shutil.rmtree(self.staging, ignore_errors=True)

    def current(self, name: str) -> Path:
        """A file of the batch under way: newly written, or kept from the last."""
        staged = self.staging / on_disk(name)
        return staged if staged.exists() else self.path / on_disk(name)

    def commit(self, files: Mapping[str, int], say: Callable[[str], None]) -> None:
        """Make the staged batch count, and move it into place. `files` has every file's checksum, staged or kept."""
        (self.staging / "written").write_bytes(seal(json.dumps(files).encode()))
        with undisturbed():
            self.staging.rename(self.private / "ready")
            self._install(say)

    def _install(self, say: Callable[[str], None]) -> None:
        """Move a ready batch into place, and say what was in its way. It can be cut short anywhere, and run again."""
        ready = self.private / "ready"
        if not ready.exists():
            return
        kept = []
        if new := _read_checksums(ready / "written"):
            old = _read_checksums(self.private / "written")
            # Stale files go first: where letter case doesn't count, one may have the name of a new one.
            for name in sorted(old.keys() - new.keys() if old else self._other_pages(new)):
                kept += self._keep_unless(name, old.get(name))
                (self.path / name).unlink(missing_ok=True)
            for name in self._staged(ready):
                kept += self._keep_unless(name, old.get(name), new.get(name))
                os.replace(f"{ready}/{name}", f"{self.path}/{name}")
            for name in ("ledger", "written"):
                with suppress(FileNotFoundError):
                    (ready / name).replace(self.private / name)
        shutil.rmtree(ready)
        if kept:
            names = clip(", ".join(kept), 200)
            say(f"Moved to {self.path / 'kept'}, as they may have been edited since the grader wrote them: {names}")

    def _staged(self, ready: Path) -> Iterator[str]:
        """The files to move, pages first, so that the class page never links to one that is not there yet."""
        for folder in PAGE_FOLDERS:
            if not (ready / folder).exists():
                continue
            if os.path.lexists(self.path / folder):
                yield from (f"{folder}/{name}" for name in os.listdir(ready / folder))
            else:
                (ready / folder).rename(self.path / folder)
        yield from sorted(set(os.listdir(ready)) - {*PAGE_FOLDERS, "ledger", "written"})

    def _other_pages(self, new: Container[str]) -> Iterator[str]:
        """The stale pages, when the list of what was written is lost."""
        names = (f"{folder}/{path.name}" for folder in PAGE_FOLDERS for path in (self.path / folder).glob("*.html"))
        return (name for name in names if name not in new and is_our_page(self.path / name))

    def _keep_unless(self, name: str, *ours: int | None) -> list[str]:
        """Move the file out of harm's way, unless it has one of these checksums."""
        path = f"{self.path}/{name}"
        found = file_checksum(path)
        if not os.path.lexists(path) if found is None else found in ours:
            return []
        first = self.path / "kept" / name
        others = (first.with_stem(f"{first.stem}-{number}") for number in itertools.count(2))
        target = next(each for each in itertools.chain([first], others) if not os.path.lexists(each))
        target.parent.mkdir(parents=True, exist_ok=True)
        os.rename(path, target)
        return [name]


def on_disk(name: str) -> str:
    """A page's name as the file system takes it. It is UTF-8 whatever the locale, as the links to it are."""
    return name if name.isascii() else os.fsdecode(name.encode())


def _read_checksums(path: Path) -> dict[str, int]:
    try:
        checksums: dict[str, int] = json.loads(unseal(path.read_bytes()) or b"{}")
    except OSError:
        return {}
    # A folder that came from somebody else must not be able to name files outside itself.
    return {on_disk(name): value for name, value in checksums.items() if _is_inside(name)}


def _is_inside(name: str) -> bool:
    folder, _, file = name.rpartition("/")
    return folder in ("", *PAGE_FOLDERS) and "\\" not in file and file not in ("", ".", "..") and name[0] != "/"


def is_our_page(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            return _OUR_PAGE in stream.read(1000)
    except OSError:
        return False
