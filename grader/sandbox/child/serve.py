"""A child's life: read a batch of jobs, run each, and report what happened."""

from __future__ import annotations

import marshal
import os
import sys
from collections.abc import Callable
from functools import partial
from os import read, write  # Before anyone replaces them.

from . import stand_ins
from .clock import Board, Clock
from .interpreter import Interpreter
from .protocol import BATCH, FRAME, LINE, SPY, WANTS_FILES, WANTS_LINE, Job, Mode
from .runner import Answer, Runner

_Read = Callable[[int], bytes]
_Write = Callable[[bytes], int]
"""As `os.read` and `os.write`, for one descriptor."""

_REHEARSALS = 10
_LIMITS = {"output_kb": 1, "result_kb": 1, "result_depth": 10, "scratch_mb": 0, "scratch_files": 0}


def prepare() -> Interpreter:
    """All that can be done before there is a child."""
    sys.dont_write_bytecode = True
    stand_ins.install()
    return Interpreter()


def new_runner(interpreter: Interpreter, board: Board, folder: str) -> Runner:
    interpreter.move_in(Clock(board), folder)
    return Runner(interpreter, folder)


def rehearse(interpreter: Interpreter, folder: str) -> None:
    """Run a small job often enough for Python to tune our code, which each child would otherwise do again."""
    runner = new_runner(interpreter, lambda _: None, folder)
    runner.take((("rehearsal.py", "def f(a):\n    return [a, 1]"),), None, {}, None)
    job = Job({"mode": Mode.CALL.value, "expression": f"{SPY}(f)([1])", "function": "f", "limits": _LIMITS})
    for _ in range(_REHEARSALS):
        runner.run(job)
    runner.unload()


def serve(runner: Runner, jobs: int, frames: int) -> None:
    serve_through(runner, partial(read, jobs), partial(write, frames))


def serve_through(runner: Runner, jobs: _Read, frames: _Write) -> None:
    def ask_for_files() -> None:
        _send(frames, FRAME.pack(WANTS_FILES, 0, 0, 0, False))
        _receive(jobs, 1)

    def ask_for_line() -> str:
        _send(frames, FRAME.pack(WANTS_LINE, 0, 0, 0, False))
        return _receive(jobs, LINE.unpack(_receive(jobs, LINE.size))[0]).decode()

    def answer(what: Answer) -> None:
        payload, (cpu, wall), unfit = what
        _send(frames, FRAME.pack(clock.job, len(payload), cpu, wall, unfit) + payload)
        if unfit:
            os._exit(0)

    clock, runner.workspace.ask, runner.ask_for_line, runner.answer = runner.clock, ask_for_files, ask_for_line, answer
    _send(frames, FRAME.pack(0, 0, 0, 0, False))
    while True:
        *program, batch = marshal.loads(_receive(jobs, BATCH.unpack(_receive(jobs, BATCH.size))[0]))
        runner.take(*program)
        for packed in batch:
            clock.job += 1
            answer(runner.run(Job(marshal.loads(packed))))


def _receive(source: _Read, size: int) -> bytes:
    parts = []
    while size:
        parts.append(source(size))
        if not parts[-1]:
            os._exit(0)
        size -= len(parts[-1])
    return b"".join(parts)


def _send(sink: _Write, data: bytes) -> None:
    while data:
        data = data[sink(data) :]
