"""A child's life: read a batch of jobs, run each, and report what happened."""

from __future__ import annotations

import errno
import gc
import json
import marshal
import os
import sys
from collections.abc import Callable
from typing import Any

from . import console, scratch
from .calls import Recorder
from .clock import Clock
from .encode import bounded_text, fingerprint
from .failures import describe
from .interpreter import Interpreter
from .loader import Loader, Uncompilable
from .protocol import BATCH, CASE, FRAME, IDLE, SETUP, SPY, Job, OverLimit
from .rebuild import rebuild

_CASE_FILE = "<case>"
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_interpreter: Interpreter


def prepare() -> None:
    """All that can be done before there is a child."""
    global _interpreter
    import random  # noqa: F401

    sys.dont_write_bytecode = True
    _interpreter = Interpreter()


def serve(jobs: int, frames: int, board: int, folder: str) -> None:
    clock = Clock(board)
    _interpreter.move_in(clock, folder)
    runner = Runner(_interpreter, folder)
    _send(frames, FRAME.pack(0, 0, 0, 0, False))
    while True:
        modules, files, skip, batch = marshal.loads(_receive(jobs, BATCH.unpack(_receive(jobs, BATCH.size))[0]))
        runner.take(modules, files, skip)
        for packed in batch:
            clock.job += 1
            payload, (cpu, wall), unfit = runner.run(Job(*marshal.loads(packed)))
            _send(frames, FRAME.pack(clock.job, len(payload), cpu, wall, unfit) + payload)
            if unfit:
                os._exit(0)


def _receive(descriptor: int, size: int) -> bytes:
    parts = []
    while size:
        parts.append(os.read(descriptor, size))
        if not parts[-1]:
            os._exit(0)
        size -= len(parts[-1])
    return b"".join(parts)


def _send(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


class Runner:
    def __init__(self, interpreter: Interpreter, folder: str) -> None:
        self._interpreter = interpreter
        self._clock = interpreter.clock
        self._folder = folder
        self._loader = Loader((), folder, self._clock)
        self._own_files: dict[str, bytes] = {}
        self._laid: dict[str, bytes] | None = {}
        """What the scratch folder holds; None once it has been changed."""
        self._namespace: dict[str, Any] | None = None
        self._mentions_random = False
        self._nested = False
        self._needs_ending = False
        self._used = (0.0, 0.0)

    def take(self, modules: Any, files: Any, skip: dict[tuple[int, int], str]) -> None:
        if modules != self._loader.modules:
            self._unload()
            self._loader = Loader(modules, self._folder, self._clock)
            self._mentions_random = any("random" in text for _, text in modules)
        self._loader.skip = skip
        self._own_files = {**dict(files), **{name: text.encode("utf-8", "replace") for name, text in modules}}

    def run(self, job: Job) -> tuple[bytes, tuple[float, float], bool]:
        """The report as JSON, the case's CPU and wall time, and whether this child is now unfit."""
        files = {**self._own_files, **dict(job.files)}
        files[self._loader.modules[0][0]] = self._own_files[self._loader.modules[0][0]]
        self._clock.begin(IDLE)
        self._get_ready(job, files)
        try:
            report = self._report(job)
            self._collect(job, files, report)
            payload = _to_json(report).encode()
            if len(payload) > 3 * job.result_bytes + 6 * job.output_bytes:
                raise OverLimit("result_kb")
        except OverLimit as limit:
            return _to_json({"end": "output_limit", "limit": limit.args[0]}).encode(), self._used, True
        except MemoryError:
            return b'{"end":"out_of_memory","limit":"memory_mb"}', self._used, True
        return payload, self._used, self._interpreter.is_unfit()

    def _get_ready(self, job: Job, files: dict[str, bytes]) -> None:
        """If this fails the child dies, and the parent tries the job in a new one."""
        self._used = (0.0, 0.0)
        if job.fresh or self._namespace is None:
            self._unload()
            self._loader.given = {name for name, _ in job.files}
            self._interpreter.begin(self._loader, [*files, job.file])
            self._needs_ending = True
            self._nested = any("/" in name for name in files)
        if files != self._laid:
            scratch.clear(self._folder)
            scratch.lay(self._folder, files)
            self._laid = files

    def _unload(self) -> None:
        self._release()
        if self._needs_ending:
            self._interpreter.end(self._nested)
            self._needs_ending = False

    def _release(self) -> None:
        self._namespace = None
        self._loader.release()
        gc.collect()

    def _report(self, job: Job) -> dict[str, Any]:
        report: dict[str, Any] = {"end": "returned"}
        sys.argv = [job.file or self._loader.modules[0][0], *job.argv]
        try:
            if job.mode == "program":
                self._run_program(job, report)
            else:
                self._run_in_module(job, report)
        except (OverLimit, MemoryError):
            raise
        except Uncompilable as error:
            report = {"end": "syntax_error", "error": error.args[0]}
        except SystemExit as error:
            report = {"end": "exited", "exit_code": _exit_code(error)}
        except BaseException as error:
            report.update(self._raised(error, job))
        self._used = self._clock.used()
        return report

    def _raised(self, error: BaseException, job: Job) -> dict[str, Any]:
        if isinstance(error, OSError) and error.errno == errno.EFBIG:
            console.take_printed(job.output_bytes)
            raise OverLimit("scratch_mb")
        described = describe(error, self._loader.files, self._folder)
        if type(error) is NameError and self._loader.broken:
            return {"end": "syntax_error", "error": self._loader.broken}
        if type(error) is NameError and not described[2] and described[4]:
            return {"end": "missing", "detail": described[4]}
        if isinstance(error, PermissionError) and error.filename is not None:
            self._interpreter.blocked = self._interpreter.blocked or "file"
        return {"end": "raised", "error": described}

    def _seed(self, job: Job) -> None:
        if self._mentions_random or job.files or "random" in job.setup + job.statements + job.expression:
            self._interpreter.reseed(job.seed)

    def _start_case(self, job: Job) -> None:
        self._interpreter.blocked = ""
        console.attach(console.Keyboard(job.input, job.echo))
        self._clock.begin(CASE)

    def _set_up(self, job: Job, namespace: dict[str, Any]) -> None:
        self._seed(job)
        if job.setup:
            self._clock.begin(SETUP)
            exec(compile(job.setup, _CASE_FILE, "exec", dont_inherit=True), namespace)

    def _run_program(self, job: Job, report: dict[str, Any]) -> None:
        code = self._loader.whole(0)
        namespace = vars(self._loader.new_main("__main__"))
        self._set_up(job, namespace)
        self._start_case(job)
        try:
            exec(code, namespace)
        except SystemExit as error:
            report["exit_code"] = _exit_code(error)
        _finish_as_python_does()

    def _run_in_module(self, job: Job, report: dict[str, Any]) -> None:
        namespace = self._namespace
        if namespace is None:
            self._seed(job)
            console.attach(console.NoKeyboard(self._loader.prompted))
            namespace = vars(self._loader.load(job.file))
            self._set_up(job, namespace)
            self._namespace = namespace
        else:
            self._seed(job)
        self._start_case(job)
        if job.mode == "load":
            report["abandoned"] = self._loader.abandoned
        elif job.function and job.function not in namespace:
            raise NameError(f"name '{job.function}' is not defined")
        elif job.mode == "sweep":
            report["value"] = [[[0]], [["list", "list", "", self._sweep(job, namespace)]]]
        else:
            recorder = Recorder(job, self._loader.positions)
            namespace[SPY] = recorder.spy
            if job.statements:
                exec(compile(job.statements, _CASE_FILE, "exec", dont_inherit=True), namespace)
            values = rebuild(job.table) if job.table else marshal.loads(job.values)[0] if job.names else ()
            try:
                value = _expression(job, namespace)(*values)
            except MemoryError:
                raise
            except Exception:
                recorder.finish(None, report)
                raise
            recorder.finish(value, report)

    def _sweep(self, job: Job, namespace: dict[str, Any]) -> list[int | None]:
        """A fingerprint of all that would be compared, for each input: far quicker than a report for each."""
        calls: list[Any] = []

        def spy(function: Callable[..., Any]) -> Callable[..., Any]:
            def record(*positional: Any, **named: Any) -> Any:
                result = function(*positional, **named)
                watched = [each for at, each in enumerate(positional) if at in job.watched]
                calls.append((watched, named, [result is each for each in (*positional, *named.values())]))
                return result

            return record

        namespace[SPY] = spy
        evaluate = _expression(job, namespace)
        fingerprints = []
        for values in marshal.loads(job.values):
            self._seed(job)
            calls.clear()
            try:
                value = evaluate(*values)
                seen: Any = (type(value).__name__, value, calls)
            except MemoryError:
                raise
            except Exception as error:
                seen = (type(error).__name__, bounded_text(str, error))
            fingerprints.append(fingerprint((seen, console.take_printed(job.output_bytes))))
        return fingerprints

    def _collect(self, job: Job, files: dict[str, bytes], report: dict[str, Any]) -> None:
        """Add what it printed, wrote and tried."""
        if job.mode == "program":
            self._release()
        printed = console.take_printed(job.output_bytes) if self._clock.phase == CASE else ""
        if printed:
            report["printed"] = printed
        if self._interpreter.blocked and self._clock.phase == CASE:
            report["blocked"] = self._interpreter.blocked
        if job.writes:
            self._release()
            report["written"] = [[name, _read_written(os.path.join(self._folder, name), job)] for name in job.writes]
        if not scratch.is_as_laid(self._folder, files):
            self._laid = None
            most_bytes = job.scratch_bytes + sum(map(len, files.values()))
            limit = scratch.passed_limit(self._folder, most_bytes, job.scratch_files + 2 * len(files))
            if limit:
                raise OverLimit(limit)


def _expression(job: Job, namespace: dict[str, Any]) -> Callable[..., Any]:
    source = f"lambda {', '.join(job.names)}: ({job.expression})" if job.names else job.expression or "None"
    code = compile(source, _CASE_FILE, "eval", dont_inherit=True)
    return eval(code, namespace) if job.names else lambda: eval(code, namespace)


def _exit_code(error: SystemExit) -> int:
    return 0 if error.code is None else error.code % 256 if isinstance(error.code, int) else 1


def _finish_as_python_does() -> None:
    """A program's threads are waited for, and its exit handlers run."""
    threading = sys.modules.get("threading")
    if threading:
        for thread in threading.enumerate():
            if not thread.daemon and thread is not threading.current_thread():
                thread.join()
    if "atexit" in sys.modules:
        sys.modules["atexit"]._run_exitfuncs()


def _read_written(path: str, job: Job) -> str | None:
    try:
        with open(path, "rb") as file:
            data = file.read(job.output_bytes + 1)
    except OSError:
        return None
    if len(data) > job.output_bytes:
        raise OverLimit("output_kb")
    return data.decode("utf-8", "backslashreplace").replace(os.linesep, "\n")
