"""The key: every case, with what the reference did on it."""

from dataclasses import dataclass

from grader.model.files import Source
from grader.model.observation import Observation
from grader.model.revision import Revision
from grader.model.spec import Case, Spec, Task


@dataclass(frozen=True)
class Inputs:
    """The locked inputs of a generated case."""

    names: tuple[str, ...]
    """The variables of its `call` template, or else the function's parameters in their order."""
    values: tuple[str, ...]
    """Smallest first. Each is the Python literal of a tuple with one element for each name."""
    spare: tuple[str, ...] = ()
    """More valid inputs, smallest first, on which a failure may be shown. They never affect a mark."""


@dataclass(frozen=True)
class Answer:
    """What one reference did on one case."""

    runs: tuple[Observation, ...] = ()
    """One for each generated input or repeat; otherwise one. Empty where the task has no reference."""
    spare: tuple[Observation, ...] = ()
    """One for each spare input."""
    fingerprints: tuple[int, ...] = ()
    """One for each generated input, where all its runs are plain data: a quick way to see the same behaviour."""
    procedure: bool = False
    """The function called works in place or prints, and never returns anything, so an extra result is only noted."""


@dataclass(frozen=True)
class CaseKey:
    case: Case
    answers: tuple[Answer, ...] = ()
    """One for each of the task's readings."""
    stated: Observation | None = None
    """The list of the case's `returns` and then its `after` values."""
    inputs: Inputs | None = None
    withheld: bool = False
    """This key can't mark the case, as in a bundle, so its verdict is `not_run`."""
    own_names: tuple[str, ...] = ()
    """The variables of the case and of `setup` that are kept apart from the module's globals."""
    iterator_items: int = 0
    """How many items to draw, where the reference's iterator ends only after more than the limit."""


@dataclass(frozen=True)
class Reading:
    """One way to read the task: a reference, or with none the stated values."""

    reference: Source | None = None
    """None also in a bundle."""
    parameters: tuple[str, ...] = ()
    prints: bool = False
    """The reference prints in some call, so what calls print is compared."""
    exits: bool = False
    """Some whole-program case states an exit code or ends with one other than 0, so exit codes are compared."""
    quiet: bool = False
    """The reference prints in no call or snippet, so only what the cases themselves print is compared."""
    varying: tuple[str, ...] = ()
    """The functions that a pytest file tries, and for which the reference has more than a fixed answer."""
    written: tuple[str, ...] = ()
    """The data files that the reference's notebook writes, as a student's may too."""


@dataclass(frozen=True)
class TaskKey:
    task: Task
    readings: tuple[Reading, ...] = ()
    cases: tuple[CaseKey, ...] = ()


@dataclass(frozen=True)
class Key:
    spec: Spec
    tasks: tuple[TaskKey, ...]
    reference_digest: str = ""
    revision: Revision | None = None
    """Only in a bundle, from format 3."""
    starters: tuple[tuple[str, str], ...] = ()
    """Likewise: (name, digest as handed out) of the files that students write in. The others are the staff's."""
