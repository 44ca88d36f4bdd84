"""What the sandbox can be asked to run. A step never holds an expected answer."""

from dataclasses import dataclass
from enum import StrEnum

from grader.model.files import File, Source
from grader.model.spec import Limits


class Mode(StrEnum):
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


@dataclass(frozen=True)
class Program:
    """Somebody's code: a module, with the modules and data files beside it."""

    main: Source
    modules: tuple[Source, ...] = ()
    files: tuple[File, ...] = ()


@dataclass(frozen=True, eq=False)
class Step:
    mode: Mode
    source: str = ""
    limits: Limits = Limits()
    function: str = ""
    """Calls that `source` makes to this name are recorded, with their arguments before and after."""
    setup: str = ""
    input: tuple[str, ...] = ()
    echo: bool = True
    file: str = ""
    """What the task calls the module. Whatever its file is called, it is `sys.argv[0]` and can be imported as this."""
    argv: tuple[str, ...] = ()
    files: tuple[File, ...] = ()
    writes: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()
    """Names under which the program's own data files are not laid."""
    own_names: tuple[str, ...] = ()
    """Variables of `source` and `setup` that are kept apart from the module's globals."""
    fields: tuple[str, ...] = ()
    seed: int = 0
    names: tuple[str, ...] = ()
    """Variables of the expression in `source`."""
    values: tuple[str, ...] = ()
    """Python literals of tuples, to bind to `names`: one for a call, many for a sweep."""
    table: str = ""
    """Instead of `values`: a JSON list of tables of values, whose roots are rebuilt and bound to `names`."""
    watched: tuple[int | str, ...] = ()
    """The positions and keywords of the arguments whose state afterwards is part of a fingerprint."""
    unchanged: tuple[int | str, ...] = ()
    """Those of them that are looked at in depth, before and after each call."""
    fresh: bool = True
    """False carries on in the module that the step before left, if its child is still there."""
    group: str = ""
    """Once a step of a group has run out of time or memory, its later steps get `short`."""
    short: tuple[float, float] | None = None
    """CPU seconds and wall seconds. A step with no group always gets them."""
