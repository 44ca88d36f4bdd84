"""What the parent and a child say to each other.

The parent sends batches of jobs, by `marshal`. The child answers each job with a frame of JSON, and meanwhile keeps a
one-line board that says what it is doing, which the parent reads only when a job is slow.
"""

from __future__ import annotations

from enum import Enum
from struct import Struct
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dataclasses import dataclass
else:  # The real one's imports would make every child larger. The parent applies it to `Settings` for itself.
    dataclass = lambda **_: lambda plain: plain  # noqa: E731

KB, MB = 1 << 10, 1 << 20

BATCH = Struct("<I")
"""The length of what follows: (modules, the main one first; its own data; statements to skip; its code; jobs)."""

FRAME = Struct("<IIdd?")
"""Its number, the length of its JSON, CPU seconds, wall seconds, and whether the child is unfit for another job.
Frame 0 is empty, and says that the child is confined."""
WANTS_FILES = 0xFFFFFFFF
"""The number of an empty frame by which the child asks for its job's files. It waits for one byte."""
WANTS_LINE = 0xFFFFFFFE
"""The same, for a line to be typed. It waits for a `LINE`."""
LINE = Struct("<I")
"""The length of the UTF-8 that follows. None at all is the end of input."""

BOARD = Struct("<IBIId")
"""The job's number, the phase, the module and statement being loaded, and the CPU clock when the phase began."""

IDLE, LOADING, SETUP, CASE, IMPORTING = range(5)

RUNNER_BROKE = 70
"""The exit code of a child whose runner failed, as when the code closed a descriptor that it needs."""

PROMPTING_FOR_EVER, FILLED_MEMORY = 71, 72
"""Exit codes by which a child gives up on a top-level statement, so that the next child starts without it."""
SPOILED = 73
"""The exit code of a child that leaves a job to a new one, because a library may remember the last."""
KILLED_ITSELF, ABORTED = 74, 75
OWN_CRASHES = {
    RUNNER_BROKE: "it closed or changed something that the grader needs",
    KILLED_ITSELF: "SIGKILL",
    ABORTED: "SIGABRT",
}
SIGKILL = 9

OPEN_FILES = 1024

SLOWDOWN = 3
"""A WebAssembly guest's CPU time is divided by this, so that a limit allows the work that it would natively."""

RASTER_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".ppm", ".pgm", ".pbm", ".pnm", ".tif", ".tiff", ".webp")
"""A file under `writes` with one of these is a picture."""
FIGURE_ENDINGS = (*RASTER_ENDINGS, ".pdf", ".svg", ".eps", ".ps")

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

MOST_DETAILED = 1500
SKIM_AFTER = 200
RETURN, YIELD, UNWIND, RAISE, END, GAP, FIRST_CALL = range(-1, -8, -1)
"""A recorded event is one of these, or the number of a line. A call to the nth function is `FIRST_CALL - n`."""


class Mode(str, Enum):
    LOAD = "load"
    """Only load the module, and report the statements that were abandoned."""
    CALL = "call"
    """Evaluate an expression in the module."""
    CODE = "code"
    """Run a snippet in the module; its value is that of a final expression."""
    PROGRAM = "program"
    """Run the module as `__main__`."""
    SWEEP = "sweep"
    """Evaluate an expression on each of many inputs; its value is the list of their fingerprints."""
    TESTS = "tests"
    """Run a snippet that imports the module for itself, and can reach the loader."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Settings:
    """What a step passes to the child as it stands. A field declared here is in every `Step` and every `Job`."""

    setup: str = ""
    input: tuple[str, ...] = ()
    echo: bool = True
    dialogue: bool = False
    """Whether to report where each prompt and typed line is."""
    stops_at_end: bool = False
    """Asking for a line when there is none left ends the case."""
    file: str = ""
    """What the task calls the module. Whatever its file is called, it is `sys.argv[0]` and can be imported as this."""
    argv: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    own_names: tuple[str, ...] = ()
    """Variables of the source and `setup` that are kept apart from the module's globals."""
    fields: tuple[str, ...] = ()
    seed: int = 0
    names: tuple[str, ...] = ()
    """Variables of the expression in the source."""
    table: str = ""
    """Instead of `values`: a JSON list of tables of values, whose roots are rebuilt and bound to `names`."""
    watched: tuple[int | str, ...] = ()
    """The positions and keywords of the arguments whose state afterwards is part of a fingerprint."""
    unchanged: tuple[int | str, ...] = ()
    """Those of them that are looked at in depth, before and after each call."""
    checked: bool = False
    """A checker will be given the arguments, so a large data frame among them is sent whole."""
    draws: str = ""
    """The kind of drawing to watch for."""
    now: str = ""
    """The fixed date and time, in ISO form."""
    session: tuple[str, ...] = ()
    """The source, as it is typed at each prompt of a shell."""
    traced: int = 0
    """The most events to record, as `recording`. The case is ended there.

    No more than `MOST_DETAILED` says that it is known to pass a limit, and it is then also ended when it nears one."""
    detailed: tuple[int, ...] = ()
    """The events at which to record variables. By default, the first `MOST_DETAILED`, or fewer if they are large."""
    skimmed: tuple[str, ...] = ()
    """Functions whose calls are recorded for `SKIM_AFTER` lines. Then come only a `GAP`, the last line and the end."""
    lists_modules: bool = False
    """Whether to report the names in `sys.modules` afterwards, as `modules`."""
    most_lines: int = 0
    """If not 0, the main module may run only so many lines. Unlike a time limit, this stops a loop cheaply."""
    lists_lines: bool = False
    """With `most_lines`: whether to report how often each line ran, as `ran`."""
    fresh: bool = True
    """False carries on in the module that the step before left, if its child is still there."""


class Job(Settings):
    """A step as the child gets it: its settings, and what the parent has worked out from the rest."""

    mode: str
    statements: str = ""
    expression: str = ""
    function: str = ""
    compiled: tuple[int, bytes] | None = None
    """The parent's `sys.hexversion`, and its code for the setup, the statements and the expression."""
    bound: tuple[str, ...] = ()
    """Every name that the setup and the statements bind."""
    files: tuple[str, ...] = ()
    layout: int = 0
    """Equal for two jobs that find the same files in the scratch folder."""
    replies: bool = False
    """Once `input` has run out, the parent gives each further line."""
    given_classes: tuple[str, ...] = ()
    values: bytes = b""

    def __init__(self, fields: dict[str, Any]) -> None:
        """A field that is left out has its default. `limits` is a dict of all the keys under a spec's `limits`."""
        vars(self).update(fields)
        self.limits = SimpleNamespace(**fields["limits"])


def largest_report(limits: Any, writes: tuple[str, ...] = ()) -> int:
    """The most bytes of JSON for one job: three tables of arguments, a value, text at six bytes a character, and the
    pixels or plots of its pictures."""
    pixels = 24 * MB if any(name.lower().endswith(FIGURE_ENDINGS) for name in writes) else 0
    return int(4 * limits.result_kb + 6 * limits.output_kb) * KB + pixels


class OverLimit(BaseException):
    """The job passed the limit named in `args[0]`."""


class OutOfLines(BaseException):
    """The module ran `most_lines`. Python then stops tracing, so code that catches this is left to the time limit."""
