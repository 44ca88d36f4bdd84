"""Runs one job: loads the module afresh, runs the case in it, and describes what happened."""

from __future__ import annotations

import builtins
import errno
import gc
import json
import marshal
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from . import console, jupyter
from .calls import Recorder
from .case_names import CaseNames
from .compiling import compile_case
from .dialogue import Dialogue
from .failures import describe
from .fixed_time import fixed_time
from .interpreter import Interpreter
from .lacks import LACKS
from .line_count import counting_lines
from .loader import Loader, Uncompilable
from .plots import PLOTS
from .protocol import CASE, IDLE, KB, LOADER, SETUP, SPOILED, SPY, Job, Mode, OverLimit, largest_report
from .rebuild import rebuild
from .shell import Shell
from .sweep import sweep
from .tracer import TRACER
from .turtle_screen import SCREEN
from .watcher import Running, Watcher
from .workspace import Workspace

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

_WATCHERS = (PLOTS, SCREEN, TRACER)
"""They begin in this order, and finish in the opposite one."""

Answer = tuple[bytes, tuple[float, float], bool]
"""A report as JSON, the case's CPU and wall time, and whether this child is now unfit."""


class Runner:
    def __init__(self, interpreter: Interpreter, folder: str) -> None:
        self._interpreter = interpreter
        self.clock = interpreter.clock
        self.workspace = Workspace(folder)
        self._loader = Loader((), folder, self.clock)
        self._own_data: int | None = None
        self._program = 0
        self._namespace: dict[str, Any] | None = None
        self._case_names: dict[str, Any] = {}
        self._arranged_for: str | None = None
        """The `file` of the jobs that the interpreter is set up for."""
        self._used = (0.0, 0.0)
        self._collected = -1
        self._watchers: list[Watcher] = []
        self.ask_for_line: Callable[[], str] = str
        self.answer: Callable[[Answer], None] = lambda _: None
        """Sends an answer to the parent, and doesn't return if this child is unfit."""

    def take(self, modules: Any, own_data: int | None, skip: Any, compiled: Any) -> None:
        """Take on the program for the next jobs. `own_data` stands for its data files, if it has any."""
        if modules != self._loader.modules or own_data != self._own_data:
            self.unload()
            self._loader = Loader(modules, self.workspace.folder, self.clock, _if_ours(compiled))
            self._own_data = own_data
            self._program += 1
        self._loader.skip = skip

    def run(self, job: Job) -> Answer:
        self._get_ready(job)
        return self._answer(job, self._counted_report if job.most_lines else self._report)

    def _counted_report(self, job: Job) -> dict[str, Any]:
        with counting_lines(self._interpreter, self._loader.modules[0][0], job.most_lines) as ran:
            report = self._report(job)
        return {**report, "ran": list(ran.items())} if job.lists_lines else report

    def _stop_as_it_asks(self, job: Job) -> None:
        """End the case, and this child, here: no exception would get past a loop with a bare `except`."""
        self._used = self.clock.used()
        self.answer((*self._answer(job, lambda _: {"end": "returned", "asked": True})[:2], True))

    def _end_with(self, report: dict[str, Any]) -> None:
        self.answer((_to_json(report).encode(), self.clock.used(), True))

    def _answer(self, job: Job, report_on: Callable[[Job], dict[str, Any]]) -> Answer:
        try:
            report = report_on(job)
            self._collect(job, report)
            payload = _to_json(report).encode()
            if len(payload) > largest_report(job.limits, job.writes):
                raise OverLimit("result_kb")
        except OverLimit as limit:
            return _to_json({"end": "output_limit", "limit": limit.args[0]}).encode(), self._used, True
        except MemoryError:
            return b'{"end":"out_of_memory","limit":"memory_mb"}', self._used, True
        return payload, self._used, self._interpreter.is_unfit()

    def _get_ready(self, job: Job) -> None:
        """Clear away the last job. If this fails the child dies, and the parent tries the job in a new one."""
        self.clock.begin(IDLE)
        self._used = (0.0, 0.0)
        self._watchers = [each for each in _WATCHERS if each.is_wanted(job)]
        interpreter = self._interpreter
        if job.dialogue:
            console.watch_prompts()
        if job.fresh or self._namespace is None:
            if job.files or job.writes or job.file != self._arranged_for or interpreter.has_changed():
                self._arrange(job)
            else:
                self._release()
            interpreter.aliases.begin(self._loader.files if job.setup or job.statements else ())
        self.workspace.wanted = (self._program, job.layout)
        if interpreter.reached_out:
            self.workspace.lay()
        elif job.files or job.writes or self._own_data is not None or len(self._loader.modules) > 1:
            interpreter.reach_out()
        fixed_time.fix(job.now)
        interpreter.touches.forget()
        self._loader.shortage, LACKS.found = "", None

    def _arrange(self, job: Job) -> None:
        self.unload()
        if self._interpreter.libraries.spoiled:
            os._exit(SPOILED)
        self._loader.given = set(job.files)
        console.attach()
        self._interpreter.begin(self._loader, [*self._loader.files, *job.files, job.file], self.workspace.lay)
        self._arranged_for = job.file

    def unload(self) -> None:
        self._release()
        if self._arranged_for is not None:
            self._interpreter.end()
            self._arranged_for = None

    def _release(self) -> None:
        self._namespace = None
        for watcher in _WATCHERS:
            watcher.renew()
        self._interpreter.aliases.end()
        if isinstance(self._case_names, CaseNames):
            self._case_names.clear()
        if self._loader.release():
            self._collect_garbage()

    def _collect_garbage(self) -> None:
        """Unless Python has collected since we did, all that is new is still young, and that is far quicker to walk."""
        gc.collect(0 if _collections() == self._collected else 2)
        self._collected = _collections()

    def _report(self, job: Job) -> dict[str, Any]:
        report: dict[str, Any] = {"end": "returned"}
        sys.argv = [job.file or self._loader.modules[0][0], *job.argv]
        try:
            codes = _if_ours(job.compiled) or compile_case(job.setup, job.statements, job.expression, job.names)
            if job.mode == Mode.PROGRAM:
                self._run_program(job, codes[0], report)
            elif job.mode == Mode.TESTS:
                self._run_tests(job, codes, report)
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
            console.take_printed(job.limits.output_kb * KB)
            raise OverLimit("scratch_mb")
        self._loader.note_error(error)
        described = describe(error, self._loader.files, self.workspace.folder)
        if type(error) is NameError and self._loader.broken:
            return {"end": "syntax_error", "error": self._loader.broken}
        if type(error) is NameError and not described[2] and described[4]:
            return {"end": "missing", "detail": described[4]}
        touches = self._interpreter.touches
        if isinstance(error, PermissionError) and error.filename is not None:
            touches.blocked = touches.blocked or "file"
        elif isinstance(error, PermissionError) and "multiprocessing.process" in sys.modules:
            touches.blocked = touches.blocked or "process"  # It may first try to reach a fork server.
        elif isinstance(error, OSError) and error.errno == errno.EMFILE:
            touches.blocked = "descriptors"
        return {"end": "raised", "error": described}

    def _set_up(self, job: Job, setup: Any, namespace: dict[str, Any]) -> None:
        self._interpreter.reseed(job.seed)
        self._case_names = names = CaseNames(namespace, job.own_names) if job.own_names else namespace
        self._interpreter.aliases.not_theirs = set(job.bound) - (namespace.keys() & job.own_names)
        if setup:
            self.clock.begin(SETUP)
            exec(setup, names)
        if isinstance(names, CaseNames):
            names.lends_data = False

    def _start_case(self, job: Job) -> None:
        self._interpreter.touches.blocked = ""
        console.wipe()
        console.tell_apart(self._loader.files if job.mode in (Mode.CALL, Mode.CODE) else None)
        console.keyboard.type(job.input, job.echo, self._dialogue(job) if job.dialogue else None)
        if self._interpreter.reached_out:
            console.reconnect()
        for watcher in self._watchers:
            watcher.begin(Running(job, self._loader, self.clock, self._end_with))
        fixed_time.rewind()
        self.clock.begin(CASE)

    def _dialogue(self, job: Job) -> Dialogue:
        stop = partial(self._stop_as_it_asks, job) if job.stops_at_end else None
        give_up = partial(self._end_with, {"end": "output_limit", "limit": "replies"})
        return Dialogue(self.ask_for_line if job.replies else None, stop, give_up)

    def _run_program(self, job: Job, setup: Any, report: dict[str, Any]) -> None:
        self._loader.begin(job.file, forgiving=False)
        code = self._loader.whole(0)
        namespace = vars(self._loader.new_main("__main__"))
        self._set_up(job, setup, namespace)
        self._start_case(job)
        try:
            jupyter.execute(code, namespace)
        except SystemExit as error:
            report["exit_code"] = _exit_code(error)
            if type(error.code) is str:
                report["detail"] = error.code[:300]
        if self._interpreter.reached_out:
            _finish_as_python_does()

    def _run_tests(self, job: Job, codes: tuple[Any, Any, Any], report: dict[str, Any]) -> None:
        """Run tests, which import the module themselves unless there is a setup to run in it first."""
        self._interpreter.reseed(job.seed)
        if codes[0]:
            self._load(job, codes[0])
        else:
            self._loader.begin(job.file, forgiving=True)
            self._loader.whole(0)
        self._start_case(job)
        self._evaluate(job, codes, {"__name__": "__main__", "__builtins__": builtins, LOADER: self._loader}, report)

    def _load(self, job: Job, setup: Any) -> dict[str, Any]:
        console.keyboard.prompted = self._loader.prompted
        self._loader.begin(job.file, forgiving=True)
        namespace = vars(self._loader.load())
        if job.files or job.writes:
            self.workspace.undo_driver(job)
        for watcher in self._watchers:
            watcher.undo_driver()
        self._set_up(job, setup, namespace)
        return namespace

    def _run_in_module(self, job: Job, codes: tuple[Any, Any, Any], report: dict[str, Any]) -> None:
        reseed = partial(self._interpreter.reseed, job.seed)
        reseed()
        if self._namespace is None:
            self._namespace = self._load(job, codes[0])
        namespace = self._namespace
        self._start_case(job)
        if job.mode == Mode.LOAD:
            report["abandoned"] = self._loader.abandoned
        elif job.function and job.function not in namespace:
            raise NameError(f"name '{job.function}' is not defined")
        elif job.mode == Mode.SWEEP:
            report["value"] = sweep(job, namespace, eval(codes[2], self._case_names), reseed)
        elif job.session:
            Shell(job, self._loader, self.clock, partial(self._raised, job=job)).run(self._case_names, report)
        else:
            self._evaluate(job, codes, self._case_names, report)

    def _evaluate(self, job: Job, codes: Any, namespace: dict[str, Any], report: dict[str, Any]) -> None:
        _, statements, expression = codes
        recorder = Recorder(job, self._loader.own_modules, self.clock)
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
        touches, shortage = self._interpreter.touches, self._loader.shortage
        if touches.opened:
            report["opened"] = list(touches.opened)
        if self._watchers and self.clock.phase == CASE:
            self._collect_watched(report)
        if job.writes:
            self._loader.flush_files()
        if job.mode == Mode.PROGRAM:
            self._release()
        if self.clock.phase == CASE:
            printed, said = console.take_printed(job.limits.output_kb * KB)
            if printed:
                report["printed"] = printed
            if printed and console.keyboard.dialogue:
                report["reads"] = console.keyboard.dialogue.places()
            if said:
                report["said"] = True if said == printed else said
            if touches.blocked:
                report["blocked"] = touches.blocked
        if job.writes:
            self._release()
            paused = self.clock.pause()  # Decoding a picture is not the student's time.
            figures = {path: plot for each in self._watchers for path, plot in each.saved_figures().items()}
            self.workspace.report_written(job, figures, report)
            self.clock.resume(paused)
        if self._interpreter.reached_out:
            if self.workspace.inspect(job) or touches.wrote:
                shortage = "disk" if touches.outgrew or self.workspace.is_disk_full() else shortage
                if self.workspace.is_cramped(job):
                    report["cramped"] = True
            if touches.mapped:
                self.workspace.distrust()
        if job.lists_modules:
            report["modules"] = list(sys.modules)
        if shortage:
            report["shortage"] = shortage
        if LACKS.found:
            report["lacks"] = LACKS.found

    def _collect_watched(self, report: dict[str, Any]) -> None:
        paused = self.clock.pause()  # Reading it is not the student's time.
        try:
            for watcher in reversed(self._watchers):
                if seen := watcher.finish():
                    report[watcher.key] = _to_json(seen)
        finally:
            self.clock.resume(paused)


def _if_ours(compiled: tuple[int, bytes] | None) -> Any:
    """What the parent compiled, or None if that was for another version of Python."""
    return marshal.loads(compiled[1]) if compiled and compiled[0] == sys.hexversion else None


def _collections() -> int:
    return sum(each["collections"] for each in gc.get_stats())


def _exit_code(error: SystemExit) -> int:
    return 0 if error.code is None else error.code % 256 if isinstance(error.code, int) else 1


def _finish_as_python_does() -> None:
    """Wait for a program's threads, and run its exit handlers."""
    threading = sys.modules.get("threading")
    if threading:
        for thread in threading.enumerate():
            if not thread.daemon and thread is not threading.current_thread():
                thread.join()
    if "atexit" in sys.modules:
        sys.modules["atexit"]._run_exitfuncs()
