"""What the parent and a child say to each other.

The parent sends batches of jobs, by `marshal`. The child answers each job with a frame of JSON, and meanwhile keeps a
one-line board that says what it is doing, which the parent reads only when a job is slow.
"""

from __future__ import annotations

from struct import Struct
from typing import NamedTuple

BATCH = Struct("<I")
"""The length of what follows: (modules with the main one first, data files, statements to skip, jobs)."""

FRAME = Struct("<IIdd?")
"""Its number, the length of its JSON, CPU seconds, wall seconds, and whether the child is unfit for another job.
Frame 0 is empty, and says that the child is confined."""

BOARD = Struct("<IBIId")
"""The job's number, the phase, the module and statement being loaded, and the CPU clock when the phase began."""

IDLE, LOADING, SETUP, CASE, IMPORTING = range(5)

PROMPTING_FOR_EVER, FILLED_MEMORY = 71, 72
"""Exit codes by which a child gives up on a top-level statement, so that the next child starts without it."""

MARSHAL_VERSION = 2
"""The last without back-references: equal data gives equal bytes, and no two arguments come out as one object."""

SPY = "__grader_spy__"
"""A job's source has `SPY(f)(…)` for each call to the task's function."""


class Job(NamedTuple):
    """A step, as the child gets it."""

    mode: str
    statements: str
    expression: str
    function: str
    setup: str
    input: tuple[str, ...]
    echo: bool
    file: str
    argv: tuple[str, ...]
    files: tuple[tuple[str, bytes], ...]
    writes: tuple[str, ...]
    fields: tuple[str, ...]
    given_classes: tuple[str, ...]
    seed: int
    names: tuple[str, ...]
    values: bytes
    table: str
    watched: tuple[int | str, ...]
    fresh: bool
    output_bytes: int
    scratch_bytes: int
    scratch_files: int
    result_bytes: int
    result_depth: int
    iterator_items: int


class OverLimit(BaseException):
    """The job passed the limit named in `args[0]`."""
