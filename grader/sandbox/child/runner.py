"""Runs one job: loads the module afresh, runs the case in it, and describes what happened."""

from __future__ import annotations

import errno
import gc
import json
import marshal
import sys
from functools import partial
from typing import Any

from . import console
from .calls import Recorder
from .compiling import compile_case
from .failures import describe
from .interpreter import Interpreter, alters_libraries
from .loader import Loader, Uncompilable
from .protocol import CASE, IDLE, SETUP, SPY, Job, OverLimit, largest_report
from .rebuild import rebuild
from .sweep import sweep
from .workspace import Workspace

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Runner:
    def __init__(self, interpreter: Interpreter, folder: str) -> None:
        self._interpreter = interpreter
        self.clock = interpreter.clock
        self._workspace = Workspace(folder)
        self._loader = Loader((), folder, self.clock)
        self._own_files: dict[str, bytes] = {}
        self._namespace: dict[str, Any] | None = None
        self._mentions_random = self._alters_libraries = self._reaches_out = False
        self._arranged_for: str | None = None
        """The `file` of the jobs that the interpreter is set up for."""
        self._used = (0.0, 0.0)

    def take(self, modules: Any, files: Any, skip: dict[tuple[int, int], str], compiled: Any) -> None:
        own_files = {**dict(files), **{name: text.encode("utf-8", "replace") for name, text in modules}}
        if modules != self._loader.modules or own_files != self._own_files:
            self.unload()
            self._loader = Loader(modules, self._workspace.folder, self.clock, _if_ours(compiled))
            self._own_files = own_files
            self._mentions_random = any("random" in text for _, text in modules)
            self._alters_libraries = any(alters_libraries(text) for _, text in modules)
            self._reaches_out = len(own_files) > 1 or "__builtins__" in modules[0][1]
        self._loader.skip = skip

    def run(self, job: Job) -> tuple[bytes, tuple[float, float], bool]:
        """The report as JSON, the case's CPU and wall time, and whether this child is now unfit."""
        self._get_ready(job)
        try:
            report = self._report(job)
            self._collect(job, report)
            payload = _to_json(report).encode()
            if len(payload) > largest_report(job.result_bytes, job.output_bytes):
                raise OverLimit("result_kb")
        except OverLimit as limit:
            return _to_json({"end": "output_limit", "limit": limit.args[0]}).encode(), self._used, True
        except MemoryError:
            return b'{"end":"out_of_memory","limit":"memory_mb"}', self._used, True
        return payload, self._used, self._alters_libraries or self._interpreter.is_unfit()

    def _get_ready(self, job: Job) -> None:
        """If this fails the child dies, and the parent tries the job in a new one."""
        self.clock.begin(IDLE)
        self._used = (0.0, 0.0)
        interpreter = self._interpreter
        if job.fresh or self._namespace is None:
            if interpreter.reached_out or job.files or job.writes or job.file != self._arranged_for:
                self._arrange(job)
            else:
                self._release()
        if interpreter.reached_out:
            self._workspace.lay()

    def _arrange(self, job: Job) -> None:
        self.unload()
        main = self._loader.modules[0][0]
        # Students hand in the output of their own last run, which is not what this case wrote.
        own = {name: data for name, data in self._own_files.items() if name not in job.writes}
        if job.files and job.file:
            own[job.file] = self._own_files[main]  # A given file may run or read it by that name.
        self._workspace.files = {**own, **dict(job.files), main: self._own_files[main]}
        self._loader.given = {name for name, _ in job.files}
        console.attach()
        self._interpreter.begin(self._loader, [*self._workspace.files, job.file], self._workspace.lay)
        self._interpreter.reached_out = self._reaches_out or bool(job.files or job.writes)
        self._arranged_for = job.file

    def unload(self) -> None:
        self._release()
        if self._arranged_for is not None:
            self._interpreter.end()
            self._arranged_for = None

    def _release(self) -> None:
        self._namespace = None
        if self._loader.release():
            gc.collect()

    def _report(self, job: Job) -> dict[str, Any]:
        report: dict[str, Any] = {"end": "returned"}
        sys.argv = [job.file or self._loader.modules[0][0], *job.argv]
        try:
            codes = _if_ours(job.compiled) or compile_case(job.setup, job.statements, job.expression, job.names)
            if job.mode == "program":
                self._run_program(job, codes[0], report)
            else:
                self._run_in_module(job, codes, report)
        except (OverLimit, MemoryError):
            raise
        except Uncompilable as error:
            report = {"end": "syntax_error", "error": error.args[0]}
        except SystemExit as error:
            report = {"end": "exited", "exit_code": _exit_code(error)}
        except BaseException as error:
            report.update(self._raised(error, job))
        self._used = self.clock.used()
        return report

    def _raised(self, error: BaseException, job: Job) -> dict[str, Any]:
        if isinstance(error, OSError) and error.errno == errno.EFBIG:
            console.take_printed(job.output_bytes)
            raise OverLimit("scratch_mb")
        described = describe(error, self._loader.files, self._workspace.folder)
        if type(error) is NameError and self._loader.broken:
            return {"end": "syntax_error", "error": self._loader.broken}
        if type(error) is NameError and not described[2] and described[4]:
            return {"end": "missing", "detail": described[4]}
        if isinstance(error, PermissionError) and error.filename is not None:
            self._interpreter.blocked = self._interpreter.blocked or "file"
        elif isinstance(error, PermissionError) and "multiprocessing.synchronize" in sys.modules:
            self._interpreter.blocked = self._interpreter.blocked or "process"  # A pool fails at its first lock.
        return {"end": "raised", "error": described}

    def _seed(self, job: Job) -> None:
        if self._mentions_random or job.mentions_random:
            self._interpreter.reseed(job.seed)

    def _set_up(self, job: Job, setup: Any, namespace: dict[str, Any]) -> None:
        self._seed(job)
        if setup:
            self.clock.begin(SETUP)
            exec(setup, namespace)

    def _start_case(self, job: Job) -> None:
        self._interpreter.blocked = ""
        console.wipe()
        console.keyboard.type(job.input, job.echo)
        if self._interpreter.reached_out:
            console.reconnect()
        self.clock.begin(CASE)

    def _run_program(self, job: Job, setup: Any, report: dict[str, Any]) -> None:
        code = self._loader.whole(0)
        namespace = vars(self._loader.new_main("__main__"))
        self._set_up(job, setup, namespace)
        self._start_case(job)
        try:
            exec(code, namespace)
        except SystemExit as error:
            report["exit_code"] = _exit_code(error)
        if self._interpreter.reached_out:
            _finish_as_python_does()

    def _run_in_module(self, job: Job, codes: tuple[Any, Any, Any], report: dict[str, Any]) -> None:
        namespace = self._namespace
        self._seed(job)
        if namespace is None:
            console.keyboard.prompted = self._loader.prompted
            namespace = vars(self._loader.load(job.file))
            if job.files or job.writes:
                self._workspace.undo_driver(job)
            self._set_up(job, codes[0], namespace)
            self._namespace = namespace
        self._start_case(job)
        if job.mode == "load":
            report["abandoned"] = self._loader.abandoned
        elif job.function and job.function not in namespace:
            raise NameError(f"name '{job.function}' is not defined")
        elif job.mode == "sweep":
            reseed = partial(self._seed, job) if self._mentions_random or job.mentions_random else None
            report["value"] = sweep(job, namespace, eval(codes[2], namespace), reseed)
        else:
            self._evaluate(job, codes, namespace, report)

    def _evaluate(self, job: Job, codes: Any, namespace: dict[str, Any], report: dict[str, Any]) -> None:
        _, statements, expression = codes
        recorder = Recorder(job, self._loader.positions)
        namespace[SPY] = recorder.spy
        try:
            if statements:
                exec(statements, namespace)
            value = eval(expression, namespace) if expression else None
            if job.names:
                value = value(*(rebuild(job.table) if job.table else marshal.loads(job.values)[0]))  # type: ignore[misc]
            recorder.finish(value, report)
        except MemoryError:
            raise
        except Exception as error:
            entry = error.__traceback__ and error.__traceback__.tb_next
            if entry and entry.tb_frame.f_code is statements:
                report["snippet_line"] = entry.tb_lineno
            recorder.finish_after_error(report)
            raise

    def _collect(self, job: Job, report: dict[str, Any]) -> None:
        """Add what it printed, wrote and tried."""
        if job.mode == "program":
            self._release()
        if self.clock.phase == CASE:
            printed = console.take_printed(job.output_bytes)
            if printed:
                report["printed"] = printed
            if self._interpreter.blocked:
                report["blocked"] = self._interpreter.blocked
        if job.writes:
            self._release()
            report["written"] = [[name, self._workspace.read(name, job.output_bytes)] for name in job.writes]
        if self._interpreter.reached_out:
            self._workspace.inspect(job)


def _if_ours(compiled: tuple[int, bytes] | None) -> Any:
    """What the parent compiled is no use to another version of Python."""
    return marshal.loads(compiled[1]) if compiled and compiled[0] == sys.hexversion else None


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
