"""A child that is a WebAssembly guest. Importing this prepares the snapshot that every guest starts from."""

from __future__ import annotations

import gc
import os
import sys
from contextlib import suppress
from importlib import import_module

from . import serve, stand_ins, wasi
from .guest_folders import COMPILED, CONSOLE, LIBRARY, PACKAGES, SCRATCH, SCREEN
from .lacks import LACKS
from .libraries import is_installed
from .library_state import HARMLESS
from .plain_sum import plain_sum
from .protocol import RUNNER_BROKE
from .wasi_disk import DISK
from .wasi_files import ALLOWANCE

_OFTEN_USED = """
    __future__ array bisect calendar collections.abc csv dataclasses datetime decimal _strptime fractions json numbers
    operator pathlib pprint statistics textwrap traceback unicodedata encodings.utf_8_sig encodings.latin_1
"""
_BUILDING = "/0"
"""A folder that can be written until the snapshot is taken."""
_NOT_LIBRARIES = {"antigravity", "this"}
_SUBMODULES = """
    concurrent.futures.thread email.message email.parser html.entities html.parser importlib.metadata
    importlib.resources importlib.resources.readers importlib.readers unittest.mock urllib.parse xml.etree.ElementTree
"""
"""They are often used, and importing their packages doesn't compile them."""

stand_ins.install()
for _name in (*sorted(HARMLESS), *_OFTEN_USED.split()):  # Importing one would cost a guest more than starting does.
    import_module(_name)
sys.path[:] = [LIBRARY, *PACKAGES]
sys.path_importer_cache.clear()
sys.pycache_prefix = COMPILED
_ENVIRONMENT = {**os.environ, "PYTHONPATH": os.pathsep.join(PACKAGES)}
"""componentize-py empties it before the snapshot."""
_interpreter = serve.prepare()
os.close(1)  # There is no `dup2`, but the lowest free number comes next.
os.open(f"{_BUILDING}/{SCREEN}", os.O_RDWR | os.O_CREAT)
serve.rehearse(_interpreter, _BUILDING)
gc.collect()
gc.freeze()


class Guest:
    """The functions that `guest.wit` exports."""

    def serve(self, native: str) -> None:
        try:
            os.environ.update(_ENVIRONMENT)
            wasi.start()
            platform, minor_version, *modules = native.split()
            LACKS.begin(modules)
            DISK.begin(platform)
            if int(minor_version) < 12:
                _interpreter.replace_builtin("sum", plain_sum)
            os.close(1)
            os.open(f"{CONSOLE}/{SCREEN}", os.O_RDWR)
            runner = serve.new_runner(_interpreter, lambda data: wasi.host.post(data.decode("latin-1")), SCRATCH)
            ALLOWANCE.clock = runner.clock
            wasi.host.ready()
            serve.serve_through(runner, _Line().read, _send)
        finally:
            wasi.host.exit(RUNNER_BROKE)

    def compile(self, modules: str) -> str:
        """With no modules, it is the standard library that is compiled."""
        os.environ.update(_ENVIRONMENT)
        sys.dont_write_bytecode = False
        vars(sys.modules["_frozen_importlib_external"])["_write_atomic"] = _write_whole
        names = [name for name in modules.split() if is_installed(name.partition(".")[0])]
        if "pytest" in names and _loads("pytest"):  # It imports its own plugins only when it runs.
            names += [f"_pytest.{name}" for name in sys.modules["_pytest.config"].default_plugins]
        standard = sorted(vars(sys)["stdlib_module_names"] - _NOT_LIBRARIES) + _SUBMODULES.split()
        return " ".join(name for name in (names if modules else standard) if _loads(name))


def _write_whole(path: str, data: bytes, mode: int = 0) -> None:
    """Python drops a compiled file that one `write` doesn't take whole, and WASI's takes only so much."""
    with open(unfinished := f"{path}.{os.urandom(8).hex()}", "xb") as file:
        file.write(data)
    os.replace(unfinished, path)


def _loads(module: str) -> bool:
    with suppress(BaseException):
        import_module(module)
        return True
    return False


class _Line:
    def __init__(self) -> None:
        self._unread = b""

    def read(self, size: int) -> bytes:
        self._unread = self._unread or wasi.host.receive().encode("latin-1")
        data, self._unread = self._unread[:size], self._unread[size:]
        return data


def _send(data: bytes) -> int:
    wasi.host.send(data.decode("latin-1"))
    return len(data)
