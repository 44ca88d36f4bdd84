"""What the parent and a child say to each other.

The parent sends batches of jobs, by `marshal`. The child answers each job with a frame of JSON, and meanwhile keeps a
one-line board that says what it is doing, which the parent reads only when a job is slow.
"""

from __future__ import annotations

from struct import Struct
from typing import NamedTuple

BATCH = Struct("<I")
"""The length of what follows: (modules, the main one first; its own data; statements to skip; its code; jobs)."""

FRAME = Struct("<IIdd?")
"""Its number, the length of its JSON, CPU seconds, wall seconds, and whether the child is unfit for another job.
Frame 0 is empty, and says that the child is confined."""
WANTS_FILES = 0xFFFFFFFF
"""The number of an empty frame by which the child asks for its job's files. It waits for one byte."""

BOARD = Struct("<IBIId")
"""The job's number, the phase, the module and statement being loaded, and the CPU clock when the phase began."""

IDLE, LOADING, SETUP, CASE, IMPORTING = range(5)

RUNNER_BROKE = 70
"""The exit code of a child whose runner failed, as when the code closed a descriptor that it needs."""

PROMPTING_FOR_EVER, FILLED_MEMORY = 71, 72
"""Exit codes by which a child gives up on a top-level statement, so that the next child starts without it."""
SPOILED = 73
"""The exit code of a child that leaves a job to a new one, because a library may remember the last."""
KILLED_ITSELF = 74

OPEN_FILES = 1024

EVERY_FILE = "."
"""Among the files that some code looked for, this says that it listed a folder."""

MARSHAL_VERSION = 2
"""The last without back-references: equal data gives equal bytes, and no two arguments come out as one object."""

GENERATOR = "_generator"
"""The package of the grader's own modules in a program. They have no driver, and are imported as they stand."""

SPY = "__grader_spy__"
"""A job's source has `SPY(f)(…)` for each call to the task's function."""
LOADER = "__grader_loader__"
"""The name by which a job that runs tests reaches the loader."""


class Job(NamedTuple):
    """A step, as the child gets it."""

    mode: str
    statements: str = ""
    expression: str = ""
    function: str = ""
    setup: str = ""
    compiled: tuple[int, bytes] | None = None
    """The parent's `sys.hexversion`, and its code for the setup, the statements and the expression."""
    bound: tuple[str, ...] = ()
    """Every name that the setup and the statements bind."""
    own_names: tuple[str, ...] = ()
    input: tuple[str, ...] = ()
    echo: bool = True
    file: str = ""
    argv: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    layout: int = 0
    """Equal for two jobs that find the same files in the scratch folder."""
    writes: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    given_classes: tuple[str, ...] = ()
    seed: int = 0
    names: tuple[str, ...] = ()
    values: bytes = b""
    table: str = ""
    watched: tuple[int | str, ...] = ()
    unchanged: tuple[int | str, ...] = ()
    fresh: bool = True
    output_bytes: int = 1000
    scratch_bytes: int = 0
    scratch_files: int = 0
    result_bytes: int = 1000
    result_depth: int = 10
    iterator_items: int = 0


def largest_report(result_bytes: int, output_bytes: int) -> int:
    """Arguments before, after and in depth, and a value; and printed text, where JSON may spend six bytes on one."""
    return 4 * result_bytes + 6 * output_bytes


class OverLimit(BaseException):
    """The job passed the limit named in `args[0]`."""
