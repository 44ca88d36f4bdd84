"""The grader's side of `generator/`: the steps that ask it something, and the reading of its replies."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

from grader.model.files import File
from grader.model.observation import Ending, Observation
from grader.model.spec import Generate, Task
from grader.sandbox.steps import Mode, Step

# The reference may print when it is called, and that is of no interest here.
_ASK = """\
import contextlib as _contextlib, io as _io, json as _json, _generator.{module} as _generator
with _contextlib.redirect_stdout(_io.StringIO()):
    _reply = _generator.{function}(globals(), **_json.loads({request!r}))
_json.dumps(_reply)
"""
DRAW_SECONDS = 60


@cache
def _laid(module: str) -> tuple[File, ...]:
    folder = files("grader.key.generator")
    names = ("__init__.py", "scope.py", f"{module}.py")
    return tuple(File(f"_generator/{name}", (folder / name).read_bytes()) for name in names)


def _step(task: Task, module: str, function: str, seconds: float, **request: object) -> Step:
    limits = replace(
        task.limits,
        seconds=seconds,
        wall_seconds=None,
        memory_mb=max(task.limits.memory_mb, 1024),
        result_kb=32 * 1024,
        scratch_mb=task.limits.scratch_mb + 16,
        scratch_files=task.limits.scratch_files + 100,
    )
    source = _ASK.format(module=module, function=function, request=json.dumps(request))
    return Step(Mode.CODE, source, limits, setup=task.setup, files=(*task.files, *_laid(module)))


def _recipe(generate: Generate, names: Sequence[str]) -> dict[str, object]:
    return {"parts": generate.strategies or [("", generate.whole)], "names": names, "where": generate.where}


def draw_step(task: Task, generate: Generate, names: Sequence[str], draws: int, seed: int) -> Step:
    seconds = DRAW_SECONDS + draws / 50
    return _step(task, "draw", "draw", seconds, **_recipe(generate, names), draws=draws, seed=seed)


def validity_step(
    task: Task, generate: Generate, names: Sequence[str], inputs: Sequence[str], origin: str = ""
) -> Step:
    """Its reply has True, False or None (can't tell) for each input. `origin` is an input known to be valid."""
    seconds = 2 + len(inputs) / 200
    return _step(task, "domains", "judge", seconds, **_recipe(generate, names), inputs=inputs, origin=origin)


def trace_step(task: Task, call: str, names: Sequence[str], inputs: Sequence[str]) -> Step:
    """Its reply has, for each input, the kind of the reference's result and the jumps that it made."""
    return _step(task, "paths", "trace", 2 + len(inputs) / 200, call=call, names=names, inputs=inputs)


def reply(observation: Observation) -> Any:
    """None if the step did not finish."""
    outcome = observation.outcome
    return json.loads(outcome.value) if outcome.ending is Ending.RETURNED and isinstance(outcome.value, str) else None


def only_valid(inputs: Sequence[str], observation: Observation) -> list[str]:
    """Those of a validity step's inputs that are certainly valid."""
    return [literal for literal, valid in zip(inputs, reply(observation) or (), strict=False) if valid]
