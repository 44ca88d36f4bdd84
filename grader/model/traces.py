"""The steps of a failing case, folded to a length that can be read."""

from dataclasses import dataclass
from enum import StrEnum

from grader.model.files import Location


class StepKind(StrEnum):
    CALL = "call"
    """A function of the student's starts. Its variables are the parameters."""
    RESUME = "resume"
    """A generator goes on."""
    LINE = "line"
    BACK = "back"
    """The rest of a line, after a call that it made."""
    END = "end"
    """A function ends, and not on a `return` line."""
    FOLD = "fold"
    """Stands for what is left out, with all that changed meanwhile."""


class Result(StrEnum):
    """How a step came out."""

    TRUE = "true"
    FALSE = "false"
    """These two are for the condition of an `if`, `elif` or `while`."""
    EXHAUSTED = "exhausted"
    """A `for` loop has no more items."""
    RETURNED = "returned"
    NO_RETURN = "no_return"
    YIELDED = "yielded"
    RAISED = "raised"
    EXITED = "exited"


class Unit(StrEnum):
    ROUND = "round"
    CALL = "call"
    DEEPER_CALL = "deeper_call"
    """Each is made by the one before."""
    RETURN = "return"
    STEP = "step"


@dataclass(frozen=True)
class Variable:
    name: str
    value: str
    argument: str = ""
    """If it is the caller's own object, or a part of one: the parameter that this was given as."""
    type: str = ""
    """Of that argument."""
    part: bool = False
    left: bool = False
    """It was the caller's until this step, and is no longer."""
    former: bool = False
    """It was a part as the call began, and has been taken out."""


@dataclass(frozen=True)
class TraceStep:
    kind: StepKind
    depth: int = 0
    """How many of the calls that are shown it is inside."""
    location: Location | None = None
    code: str = ""
    """The statement, indented by two spaces for each block that it is in; or the function's name."""
    round: int = 0
    """The round of a loop that it starts."""
    variables: tuple[Variable, ...] = ()
    """Those that it set or changed."""
    mutated: tuple[Variable, ...] = ()
    """The caller's objects that it changed, as they now are."""
    printed: str = ""
    typed: str = ""
    result: Result | None = None
    value: Variable | None = None
    """What was returned, yielded or raised."""
    left_out: int = 0
    """For a fold, 0 says that they were too many to count."""
    unit: Unit | None = None

    def is_on(self, location: Location) -> bool:
        """Whether that line is a part of its statement."""
        own = self.location
        return own is not None and own.file == location.file and 0 <= location.line - own.line <= self.code.count("\n")


@dataclass(frozen=True)
class Repetition:
    """The loop or recursion that was still going when a run that passed a limit was cut."""

    unit: Unit
    location: Location
    count: int
    same: tuple[Variable, ...] = ()
    """The parameters, or the variables that the loop tests, which were alike at the start of each round."""
    since: int = 1
    """The first round from which that holds."""
    changing: tuple[str, ...] = ()


@dataclass(frozen=True)
class Trace:
    steps: tuple[TraceStep, ...]
    lines_run: int
    """With those that are left out, where they were counted."""
    cut: bool = False
    """The recording ended before the code did."""
    repetition: Repetition | None = None
