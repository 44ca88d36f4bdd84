"""A host process: `python -m … COMPONENT GAUGE` runs the guests that its parent orders, and ends with its parent."""

import json
import mmap
import os
import queue
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL

import wasmtime
from wasmtime import component

from grader.sandbox.backends.wasm import messages
from grader.sandbox.backends.wasm.deleted_files import open_files
from grader.sandbox.backends.wasm.engine import THREAD_BYTES, new_engine, new_linker
from grader.sandbox.backends.wasm.launching import start_module
from grader.sandbox.backends.wasm.messages import BOARD_AT, GAUGE, Kind, Order
from grader.sandbox.child.protocol import BOARD, MB, OPEN_FILES, SLOWDOWN

_TICK = 0.02
_LARGEST_MESSAGE = 1 << 16
_INTERPRETER_BYTES = 32 * MB
"""What the snapshot takes of a guest's memory, with its stack."""
_TRAP = "a recursion that never ends is the usual cause"


class _Exit(Exception):
    """Unwinds a guest, which can't catch it. `args[0]` is its exit code."""


class Host:
    def __init__(self, compiled: str, gauge: str) -> None:
        self._folder = os.path.dirname(gauge)
        self._engine = new_engine()
        self._component = _load(self._engine, compiled)
        self._linker = self._new_linker()
        with open(gauge, "r+b") as file:
            self._gauge = mmap.mmap(file.fileno(), BOARD_AT.stop)
        self._inbox: queue.SimpleQueue[tuple[Kind, bytes]] = queue.SimpleQueue()
        self._running, self._posting = threading.Event(), threading.Lock()
        self._was_ready = False
        self._started, self._deleted = 0.0, 0
        self._own_files = dict(open_files()).keys()

    def _new_linker(self) -> component.Linker:
        functions: dict[str, Callable[..., object]] = {
            "ready": lambda _: self._ready(),
            "send": lambda _, data: self._send(data),
            "receive": lambda _: self._receive(),
            "post": lambda _, board: self._post_board(board),
            "cpu": lambda _: self._post_cpu(),
            "exit": lambda _, code: _leave(code),
        }
        return new_linker(self._engine, functions)

    def listen(self) -> None:
        while message := messages.read(sys.stdin.buffer):
            if message[0] is Kind.LEAVE:
                return
            self._inbox.put(message)
        # Its guest may be writing there until this process ends, so the removing is another's job.
        start_module("janitor", self._folder, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)

    def keep_gauge(self) -> None:
        while self._running.wait():
            time.sleep(_TICK)
            with self._posting:
                self._deleted = sum(size for file, size in open_files() if file not in self._own_files)
            self._post_cpu()

    def run_guests(self) -> None:
        while True:
            kind, data = self._inbox.get()
            if kind is Kind.START:  # Anything else was for a guest that has ended.
                _tell(Kind.ENDED, json.dumps(self._run(Order(*json.loads(data)))).encode())

    def _run(self, order: Order) -> tuple[int, str, str | None]:
        _set_limit("FSIZE", order.file_bytes)
        with self._posting:
            self._was_ready, self._started, self._deleted = False, time.process_time(), 0
        self._post_board("")
        self._running.set()
        with wasmtime.Store(self._engine) as store:
            store.set_limits(memory_size=order.memory_bytes + _INTERPRETER_BYTES)
            store.set_wasi(_files(order))
            function = self._linker.instantiate(store, self._component).get_func(store, order.function)
            assert function
            try:
                return 0, "", function(store, order.argument)
            except _Exit as leaving:
                return leaving.args[0], "", None
            except wasmtime.WasmtimeError:
                return 0, _TRAP, None
            finally:
                self._running.clear()

    def _post_cpu(self) -> float:
        with self._posting:
            used = (time.process_time() - self._started) / SLOWDOWN
            self._gauge[: GAUGE.size] = GAUGE.pack(used, self._deleted)
        return used

    def _post_board(self, board: str) -> None:
        self._gauge[BOARD_AT] = board[: BOARD.size].encode("latin-1", "replace").ljust(BOARD.size, b"\0")

    def _ready(self) -> None:
        if not self._was_ready:  # A student's code can call this too.
            self._was_ready = True
            self._post_cpu()
            _tell(Kind.READY, json.dumps([os.getpid(), threading.get_native_id()]).encode())

    def _send(self, data: str) -> None:
        for start in range(0, len(data), _LARGEST_MESSAGE):
            _tell(Kind.DATA, data[start : start + _LARGEST_MESSAGE].encode("latin-1", "replace"))

    def _receive(self) -> str:
        self._running.clear()
        kind, data = self._inbox.get()
        self._running.set()
        if kind is not Kind.DATA:
            raise _Exit(0)
        return data.decode("latin-1")


def _load(engine: wasmtime.Engine, compiled: str) -> component.Component:
    """Mapped, it is shared by all hosts. A disk that is mounted `noexec` doesn't allow that, and nor does Wine."""
    with suppress(wasmtime.WasmtimeError):
        return component.Component.deserialize_file(engine, compiled)
    return component.Component.deserialize(engine, Path(compiled).read_bytes())


def _leave(code: int) -> None:
    raise _Exit(code)


def _tell(kind: Kind, data: bytes) -> None:
    with suppress(OSError):  # The owner has gone, and `listen` is about to end this process.
        sys.stdout.buffer.write(messages.pack(kind, data))
        sys.stdout.buffer.flush()


def _files(order: Order) -> wasmtime.WasiConfig:
    """WASI with these folders, and with no network, environment or streams."""
    config = wasmtime.WasiConfig()
    for folders, mutable in ((order.readable, False), (order.writable, True)):
        for name, folder in folders.items():
            config.preopen_dir(folder, name, mutable)
    return config


def _set_limit(name: str, most: int) -> None:
    """Where the system has such a limit. The parent watches in any case."""
    if sys.platform != "win32":
        import resource

        limit = getattr(resource, f"RLIMIT_{name}")
        with suppress(ValueError, OSError):
            resource.setrlimit(limit, (most, resource.getrlimit(limit)[1]))


def _or_die(work: Callable[[], None]) -> None:
    try:
        work()
    except BaseException as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
    os._exit(1)


def main(compiled: str, gauge: str) -> None:
    _set_limit("CORE", 0)
    _set_limit("NOFILE", OPEN_FILES)
    host = Host(compiled, gauge)
    threading.Thread(target=_or_die, args=(host.keep_gauge,)).start()
    threading.stack_size(THREAD_BYTES)
    threading.Thread(target=_or_die, args=(host.run_guests,)).start()
    _or_die(host.listen)


if __name__ == "__main__":
    main(*sys.argv[1:])
