"""A spec as read: complete in itself, with what a task or case inherits already filled in."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from fractions import Fraction
from typing import Literal

from grader.model.errors import Place
from grader.model.files import File, Source
from grader.model.packages import Package
from grader.model.sessions import SessionLine


class Contract(StrEnum):
    """What may happen to an argument."""

    IN_PLACE = "in_place"
    UNCHANGED = "unchanged"
    FREE = "free"


class ResultRule(StrEnum):
    """What is asked of a return value."""

    COMPARED = "compared"
    NONE = "none"
    NEW = "new"
    IGNORED = "ignored"


class CaseKind(StrEnum):
    CALL = "call"
    CODE = "code"
    PROGRAM = "program"
    GENERATE = "generate"
    TEST = "test"
    """One test of a task's `pytest` file, or one faulty variant for a student's own tests to catch."""


@dataclass(frozen=True)
class Limits:
    """For one case or generated input."""

    seconds: float = 1.0
    wall_seconds: float | None = None
    """None is ten times `seconds`, and at least 5."""
    memory_mb: int = 512
    output_kb: int = 256
    scratch_mb: int = 16
    scratch_files: int = 1000
    threads: int = 64
    result_kb: int = 1024
    result_depth: int = 1000
    iterator_items: int = 1000
    source_kb: int = 512
    after_timeout: Literal["short", "full"] = "short"

    @property
    def wall(self) -> float:
        return self.wall_seconds or max(5.0, 10 * self.seconds)


@dataclass(frozen=True)
class Tolerance:
    """Two numbers are equal if they are within either bound. In a spec, a bare number is `absolute`."""

    absolute: float = 1e-9
    relative: float = 1e-9


@dataclass(frozen=True)
class Compare:
    tolerance: Tolerance = Tolerance()
    types: Literal["equal", "strict"] = "equal"
    order: Literal["same", "any"] = "same"
    text: Literal["trimmed", "exact", "loose", "contains", "numbers", "ignored"] = "trimmed"
    dict_order: Literal["any", "same"] = "any"
    sharing: Literal["any", "separate"] = "any"
    """`separate`: lists, dicts and sets that are separate objects in the reference's value must be so here too."""
    printed_tolerance: Tolerance | None = None
    """Compare the numbers in printed text and written files as numbers."""
    fields: tuple[str, ...] = ()
    """The attributes by which objects of the students' own classes are compared."""
    prompts: Literal["compared", "ignored"] = "compared"
    integer_tolerance: int = 0
    """How far apart two integers may be, and the colours of two pixels."""
    index: Literal["compared", "ignored"] = "compared"
    columns: Literal["same", "any"] = "same"
    colour: Literal["compared", "ignored"] | None = None
    """Of what is drawn. None leaves it to the kind of drawing, as it does for `size`."""
    size: Literal["compared", "ignored"] | None = None
    position: Literal["same", "any"] = "same"
    """`any`: a turtle's picture may stand anywhere on the screen."""


@dataclass(frozen=True)
class Stated:
    """What a case says that the right answer is. None is "not stated"."""

    returns: str | None = None
    """A Python expression, which may use the names `inf` and `nan`."""
    after: tuple[tuple[str, str], ...] = ()
    """(parameter, Python expression) pairs."""
    prints: str | None = None
    raises: str | None = None
    message: str | None = None
    exit_code: int | Literal["nonzero"] | None = None
    matches: tuple[str, ...] = ()
    """Patterns that the printed text must hold, in order."""
    never_matches: tuple[str, ...] = ()
    asks_again: bool | None = None
    session: tuple[SessionLine, ...] = ()
    """The lines of a `doctest`, which is a `code` case whose source is their statements."""


@dataclass(frozen=True)
class Generate:
    strategies: tuple[tuple[str, str], ...] = ()
    """(parameter, Hypothesis strategy) pairs, in the order written."""
    whole: str = ""
    """Instead of `strategies`: one strategy for the argument tuple."""
    where: str = ""
    count: int = 100
    may_raise: tuple[str, ...] = ()


@dataclass(frozen=True)
class Case:
    id: str
    kind: CaseKind
    source: str = ""
    """The `call` or `code`; for a generated case its `call` template, if any, in which the generated names are
    variables; for a test, its name."""
    input: tuple[str, ...] = ()
    argv: tuple[str, ...] = ()
    hidden: bool = False
    weight: Fraction = Fraction(1)
    hint: str = ""
    compare: Compare = Compare()
    stated: Stated = Stated()
    generate: Generate | None = None
    check: str = ""
    repeat: int = 1
    """How many times it runs, each time with another random seed."""
    files: tuple[File, ...] = ()
    """Laid in the scratch folder for this case alone, over the task's."""
    writes: tuple[str, ...] = ()
    place: Place = Place()
    reply: str = ""
    """The function that gives each line to type once `input` has run out."""
    varies: bool = False
    draws: Literal["", "plot", "turtle"] = ""
    now: str = ""
    """The fixed date and time, in ISO form."""


@dataclass(frozen=True)
class Rules:
    forbid: tuple[str, ...] = ()
    require: tuple[tuple[str, ...], ...] = ()
    """Each entry lists alternatives, of which one is enough."""
    fixed: Source | None = None
    cost: Fraction | None = None
    """None is all of the task's marks."""
    scope: Literal["reached", "function"] = "reached"


@dataclass(frozen=True)
class Lint:
    """A task that is marked by ruff's rules."""

    select: tuple[str, ...]
    cost: Fraction | None = None
    """For each kind of rule that is broken. None is all of the task's marks."""
    codes: tuple[str, ...] = ()
    """The stable rules that `select` and `ignore` come to, each in full."""
    preview_codes: tuple[str, ...] = ()
    """The same for those of pycodestyle that ruff has only in preview."""
    version: str = ""
    """Of the ruff that read the spec."""
    line_length: int = 88
    max_arguments: int = 5
    max_branches: int = 12
    max_returns: int = 6
    max_statements: int = 50
    max_complexity: int = 10
    docstrings: Literal["", "google", "numpy", "pep257"] = ""
    given: Literal["ignored", "checked"] = "ignored"
    python: tuple[int, int] = (3, 11)
    """The version that the key was built with."""
    names: tuple[str, ...] = ()
    """Those that the spec makes students use. They are filled in when the key is built."""
    provided: tuple[str, ...] = ()
    """The same for those that `setup` defines."""


@dataclass(frozen=True)
class OwnTests:
    """A task that marks a student's tests: they pass on the reference, and fail on each faulty variant."""

    module: str
    """The file name under which the tests import the code that they test."""
    faulty: tuple[Source, ...] = ()
    """Empty: make the variants from the reference."""


@dataclass(frozen=True)
class RubricItem:
    id: str
    marks: Fraction
    text: str


_ONLY_IF_SET = {"only_if_set": True}
"""A stored record leaves such a field out while it has its default. No bundle sets one, so their format stands."""


@dataclass(frozen=True)
class Task:
    id: str
    marks: Fraction
    file: str = ""
    """A file name or glob; empty only for a manual task."""
    title: str = ""
    description: str = ""
    references: tuple[Source, ...] = ()
    function: str = ""
    parameters: tuple[str, ...] = ()
    arguments: tuple[tuple[str, Contract], ...] = ()
    result: ResultRule = ResultRule.COMPARED
    cases: tuple[Case, ...] = ()
    """With `pytest` or `own_tests`, these only set the weight, hint or hiding of the tests that they name."""
    setup: str = ""
    files: tuple[File, ...] = ()
    limits: Limits = Limits()
    echo: bool = True
    """Whether typed lines appear in the transcript."""
    all_or_nothing: bool = False
    manual: bool = False
    rules: Rules = Rules()
    starter: Source | None = None
    pytest: Source | None = None
    own_tests: OwnTests | None = None
    place: Place = Place()
    checks: Source | None = None
    """Checkers and repliers that students may see."""
    now: str = ""
    lint: Lint | None = None
    libraries: tuple[str, ...] = ()
    """The modules to load before any code runs. They and `packages` are filled in when the key is built."""
    packages: tuple[Package, ...] = ()
    show_steps: bool = True
    find_line: bool = True
    rubric: tuple[RubricItem, ...] = field(default=(), metadata=_ONLY_IF_SET)
    rubric_start: Literal["full", "zero"] = field(default="full", metadata=_ONLY_IF_SET)

    @property
    def all_files(self) -> tuple[File, ...]:
        """Its own, and each case's."""
        return (*self.files, *(file for case in self.cases for file in case.files))


@dataclass(frozen=True)
class Example:
    """A submission, and the marks that it must earn."""

    path: str
    """Absolute, or relative to the working folder."""
    mark: Fraction | None = None
    task_marks: tuple[tuple[str, Fraction], ...] = ()
    place: Place = Place()


@dataclass(frozen=True)
class PenaltyRegime:
    """CodeRunner's: the percentage lost on the second attempt, the third, and so on."""

    percents: tuple[Fraction, ...]
    continues: bool = False
    """It ended with `...`."""


@dataclass(frozen=True)
class Deadline:
    due: datetime
    """Always with its offset."""
    zone: str = ""
    """The IANA zone in which to read times that carry none."""
    grace_minutes: int = 0
    penalty_percent: Fraction = Fraction(0)
    per: Literal["hour", "day"] = "day"
    cap_percent: Fraction = Fraction(100)


@dataclass(frozen=True)
class Spec:
    name: str
    """The stem of its file."""
    title: str
    tasks: tuple[Task, ...]
    path: str = ""
    description: str = ""
    syntax_errors: Literal["fail", "partial"] = "fail"
    """`partial`: grade the functions that a syntax error is not in."""
    syntax_error_cost: Fraction = Fraction(0)
    examples: tuple[Example, ...] = ()
    penalty_regime: PenaltyRegime | None = None
    deadline: Deadline | None = None
    digest: str = ""
    """SHA-256 of the spec's file."""
    reference_paths: tuple[str, ...] = ()
    """Where its references were read from: absolute, or relative to the working folder."""
    guessed_encodings: tuple[tuple[str, str], ...] = ()
    """(a file's name without its folder, its encoding), for the spec, the modules that it names and its lock."""
