"""Starts guests, each in a host that is free, and says which folders they get."""

import hashlib
import json
import os
import sys
import tempfile
import zoneinfo
from contextlib import suppress
from pathlib import Path

from grader.model.observation import Shortage
from grader.model.spec import Limits
from grader.sandbox.backends.machine import PROBES
from grader.sandbox.backends.protocol import Backend
from grader.sandbox.backends.wasm.course_python import ask_python
from grader.sandbox.backends.wasm.guest_child import PATIENCE, GuestChild, failure_of
from grader.sandbox.backends.wasm.host_process import HostProcess
from grader.sandbox.backends.wasm.installation import installation
from grader.sandbox.backends.wasm.messages import Kind, Order
from grader.sandbox.child import guest_folders, scratch
from grader.sandbox.child.libraries import by_package
from grader.sandbox.child.protocol import MB

_MOST_IDLE = 3
_PYTEST = ["pytest", "pytest_jsonreport.plugin"]


class Wasm(Backend):
    escapes = (
        ("No link can be made", "import posix; posix.symlink('nowhere', 'link'); os.remove('link')"),
        ("The libraries can't be changed", "open(os.__file__, 'ab').close()"),
    )

    def __init__(self, python: str, *, quiet: bool) -> None:
        self._built = installation(quiet=quiet)
        self._root = os.path.realpath(tempfile.mkdtemp(prefix="grader-"))
        try:
            self._course = ask_python(python, self._root)
        except BaseException:
            os.rmdir(self._root)
            raise
        self._packages = dict(zip(guest_folders.PACKAGES, self._course.packages, strict=False))
        self._compiled = self._built.compiled_packages(_digest(self._course.packages))
        self._readable = self._built.folders | self._packages | {guest_folders.COMPILED_PACKAGES: self._compiled}
        for zones in filter(os.path.isdir, zoneinfo.TZPATH[:1]):
            self._readable[guest_folders.ZONES] = zones
        self._idle: list[HostProcess] = []
        self._tried: set[str] = set()
        self._loaded: set[str] = set()

    def python_version(self) -> str:
        return self._built.python_version

    def path_inside(self, path: Path) -> str:
        for name, folder in self._readable.items():
            if path.is_relative_to(folder):
                return f"{name}/{path.relative_to(folder).as_posix()}"
        return path.as_posix()

    def lack_of(self, shortage: Shortage, limits: Limits) -> str:
        return "" if shortage is Shortage.THREADS else PROBES[shortage](limits, self._root)

    def new_scratch(self) -> str:
        return scratch.verbatim(tempfile.mkdtemp(dir=self._root))

    def has_loaded(self, package: str) -> bool:
        return package in self._loaded

    def start(self, scratch: str, memory_bytes: int, file_bytes: int, libraries: tuple[str, ...] = ()) -> GuestChild:
        if new := [module for module in libraries if module not in self._tried]:
            self._compile(new)
        writable = {guest_folders.SCRATCH: scratch, guest_folders.CONSOLE: self.new_scratch()}
        native = " ".join((sys.platform, str(self._course.minor_version), *self._course.standard_modules))
        order = Order("serve", native, self._readable, writable, memory_bytes, file_bytes)
        return GuestChild(self._free_host(), order, self._take_back)

    def expect_pytest(self) -> None:
        """Installing a package changes the date of its folder, and so the name of the mark that this leaves."""
        dates = tuple(str(os.stat(folder).st_mtime_ns) for folder in self._course.packages)
        if not (done := Path(self._compiled, f"pytest-{_digest(dates)}")).exists():
            self._compile(_PYTEST)
            done.touch()

    def _compile(self, modules: list[str]) -> None:
        """Have a guest that runs nobody's code import the modules. Those that run somebody's can't keep the result."""
        writable = {guest_folders.COMPILED_PACKAGES: self._compiled}
        readable = {name: folder for name, folder in self._readable.items() if name not in writable}
        host = self._free_host()
        host.order(Order("compile", " ".join(modules), readable, writable, 2048 * MB, 256 * MB))
        match host.receive(5 * PATIENCE):
            case (Kind.ENDED, data):
                self._tried.update(modules)
                self._loaded.update(by_package((json.loads(data)[2] or "").split()))
                self._take_back(host)
            case _:
                raise failure_of(host)

    def _free_host(self) -> HostProcess:
        return self._idle.pop() if self._idle else HostProcess(self._built.component, self._root)

    def _take_back(self, host: HostProcess) -> None:
        self._idle.append(host)
        if len(self._idle) > _MOST_IDLE:
            self._idle.pop(0).close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
        with suppress(OSError):  # A virus scanner may still hold a file.
            scratch.remove(scratch.verbatim(self._root))


def _digest(folders: tuple[str, ...]) -> str:
    return hashlib.sha256(json.dumps(folders).encode()).hexdigest()[:12]
