"""The limits-only back end of Windows and macOS, which also runs here."""

import pytest

from grader.model.files import Source
from grader.model.observation import Ending
from grader.model.spec import Limits
from grader.sandbox.backends.spawner import Spawner
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.steps import Mode, Program, Step

SOURCE = """
import os, faulthandler
while True:
    try:
        input()
    except:
        pass
def loop():
    while True: pass
def flood():
    while True: print("x" * 500)
"""


@pytest.mark.parametrize(
    ("call", "ending"),
    [
        ("loop()", Ending.TIMEOUT),
        ("flood()", Ending.OUTPUT_LIMIT),
        ("bytearray(10**9)", Ending.OUT_OF_MEMORY),
        ("faulthandler._read_null()", Ending.CRASHED),
        ("os._exit(0)", Ending.EXITED),
    ],
)
def test_each_limit_gets_its_verdict_and_the_next_case_runs(monkeypatch, call, ending):
    monkeypatch.setenv("GRADER_BACKEND", "spawn")
    steps = [Step(Mode.CALL, source, Limits(seconds=0.2), input=("7",)) for source in (call, "input('n? ')")]
    with Sandbox(confined=False) as sandbox:
        assert isinstance(sandbox.backend, Spawner)
        bad, good = (each.outcome for each in sandbox.observe(Program(Source("work.py", SOURCE)), steps))
    assert (bad.ending, good.value, good.printed) == (ending, "7", "n? 7\n")
