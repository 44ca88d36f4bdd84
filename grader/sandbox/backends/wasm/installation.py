"""The guest's interpreter in the user's cache: where it is, and building it when it isn't there.

It is built beside its place and then renamed, so a run that is stopped leaves nothing that looks finished. A lock makes
a second run wait for the first one's.
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from grader.formats.locks import try_lock, wait_for_lock
from grader.formats.user_cache import user_cache
from grader.model.errors import GraderFault
from grader.sandbox.backends.wasm.launching import last_words, start_module
from grader.sandbox.backends.wasm.layout import COMPILED, COMPONENT, LIBRARY, STAGES, VERSION, sources
from grader.sandbox.child import guest_folders

_UNUSED_SECONDS = 30 * 24 * 3600
"""Then another release's build is removed."""
_STAGING, _STAGING_SECONDS = "unfinished-", 3600
"""Then a build is taken to have been cut off, as by a loss of power."""
_BUILDER = f"{__package__}.builder"
_RENAMING_TRIES = 20


@dataclass(frozen=True)
class Installation:
    folder: Path

    @property
    def component(self) -> Path:
        return self.folder / COMPONENT

    @property
    def python_version(self) -> str:
        return (self.folder / VERSION).read_text(encoding="ascii")

    @property
    def folders(self) -> dict[str, str]:
        """The standard library and its compiled files, by the names that a guest knows them by."""
        names = {guest_folders.LIBRARY: LIBRARY, guest_folders.COMPILED_LIBRARY: COMPILED}
        return {inside: str(self.folder / name) for inside, name in names.items()}

    def compiled_packages(self, name: str) -> str:
        """The folder for the compiled files of one environment's packages."""
        with _writing_in(self.folder.parent):
            (folder := self.folder / "packages" / name).mkdir(parents=True, exist_ok=True)
        return str(folder)

    def is_whole(self) -> bool:
        return all((self.folder / name).is_file() for name in (COMPONENT, VERSION, f"{LIBRARY}/os.py"))


@cache
def _build_name() -> str:
    """It changes with all that goes into a build."""
    parts = [metadata.version("wasmtime"), metadata.version("componentize-py"), platform.system(), platform.machine()]
    digest = hashlib.sha256(repr([*parts, _processor()]).encode())
    for file in sources():
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def _processor() -> str:
    """The build uses all that this processor can do, and the machines of a lab may share a home."""
    with suppress(OSError), open("/proc/cpuinfo", encoding="ascii", errors="replace") as lines:
        return next((line for line in lines if line.startswith(("flags", "Features"))), "")
    return platform.processor()


def expected() -> Installation:
    """The installation that this release uses, which may not be built yet."""
    return Installation(Path(user_cache(), "wasm", _build_name()).absolute())


def installation(*, quiet: bool = False) -> Installation:
    """The installation, built first if it must be."""
    built = expected()
    with _writing_in(built.folder.parent):
        if not built.is_whole():
            with _alone_in(built.folder.parent, quiet):
                if not built.is_whole():
                    _build(built.folder, quiet)
        os.utime(built.folder)
    return built


@contextmanager
def _writing_in(home: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        variable = "LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME"
        raise GraderFault(
            f"the WebAssembly sandbox can't be kept in {home} ({error.strerror}). It needs 200 MB "
            f"there. Make room, or set {variable} to another folder"
        ) from None


@contextmanager
def _alone_in(home: Path, quiet: bool) -> Iterator[None]:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)  # It holds machine code that hosts run.
    with open(home / "lock", "ab") as lock:
        if not try_lock(lock.fileno()):
            if not quiet:
                print("Another grader is building the WebAssembly sandbox. Waiting for it to finish.", file=sys.stderr)
            wait_for_lock(lock.fileno())
        yield


def _build(folder: Path, quiet: bool) -> None:
    for other in folder.parent.iterdir():
        with suppress(OSError):
            kept_for = _STAGING_SECONDS if other.name.startswith(_STAGING) else _UNUSED_SECONDS
            if other.is_dir() and time.time() - other.stat().st_mtime > kept_for:
                shutil.rmtree(other)
    with tempfile.TemporaryDirectory(prefix=_STAGING, dir=folder.parent, ignore_cleanup_errors=True) as staging:
        _run_builder(Path(staging), quiet)
        shutil.rmtree(folder, ignore_errors=True)
        _rename(Path(staging, "built"), folder)


def _rename(built: Path, folder: Path) -> None:
    """Windows refuses while a virus scanner is reading one of the new files."""
    for _ in range(_RENAMING_TRIES):
        with suppress(PermissionError):
            return os.rename(built, folder)
        time.sleep(0.5)
    return os.rename(built, folder)


def _run_builder(staging: Path, quiet: bool) -> None:
    """Compiling takes far more memory than grading, so it has a process of its own, which prints a line a stage."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        tempfile.TemporaryFile(dir=staging.parent) as log,
        start_module("janitor", str(staging), _BUILDER, stderr=log, **pipes) as builder,
    ):
        assert builder.stdout
        _show_progress(iter(builder.stdout), quiet)
        if status := builder.wait():
            said = last_words(log) or f"exit status {status}"
            raise GraderFault(
                f"the WebAssembly sandbox could not be built ({said}). It needs 1 GB of memory, and 200 MB of disk"
            )


def _show_progress(finished: Iterator[bytes], quiet: bool) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True, highlight=False, quiet=quiet)
    console.print("Building the WebAssembly sandbox. This is done once, and takes about half a minute.", soft_wrap=True)
    columns = (BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}"))
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("", total=len(STAGES))
        for stage in STAGES:
            progress.update(bar, description=stage)
            next(finished, None)
            progress.advance(bar)
