"""Results: the one model that every output is rendered from. Marks are exact here and rounded when shown."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from fractions import Fraction

from grader.model.files import Location, Source
from grader.model.grids import Grid
from grader.model.pictures import Picture
from grader.model.revision import Revision
from grader.model.traces import Trace


class Verdict(StrEnum):
    PASSED = "passed"
    WRONG_VALUE = "wrong_value"
    WRONG_OUTPUT = "wrong_output"
    WRONG_MUTATION = "wrong_mutation"
    RAISED = "raised"
    EXITED = "exited"
    TIMEOUT = "timeout"
    OUT_OF_MEMORY = "out_of_memory"
    OUTPUT_LIMIT = "output_limit"
    CRASHED = "crashed"
    SYNTAX_ERROR = "syntax_error"
    MISSING = "missing"
    NOT_RUN = "not_run"
    GRADER_ERROR = "grader_error"


NEVER_STARTED = frozenset({Verdict.SYNTAX_ERROR, Verdict.MISSING})
"""Verdicts that are about the file and not the case, so that one message serves for all the cases."""


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_REVIEW = "needs_review"
    GRADER_ERROR = "grader_error"


class Channel(StrEnum):
    """The ways in which code can be seen to do something."""

    VALUE = "value"
    ARGUMENT = "argument"
    OUTPUT = "output"
    FILE = "file"
    EXCEPTION = "exception"
    EXIT_CODE = "exit_code"
    DRAWING = "drawing"
    SESSION = "session"


class AdjustmentKind(StrEnum):
    RULE = "rule"
    STYLE = "style"
    CONSTANT = "constant"
    SYNTAX_ERROR = "syntax_error"
    PENALTY = "penalty"
    LATE = "late"
    OVERRIDE = "override"
    MANUAL = "manual"


class NoteKind(StrEnum):
    """The kinds of note that some code treats in a way of their own. Any other kind is only a label."""

    TOP_LEVEL = "top_level"
    SYNTAX_ERROR = "syntax_error"
    REPLACED_FILE = "replaced_file"
    ENCODING = "encoding"
    NOTEBOOK = "notebook"
    SHADOWED_MODULE = "shadowed_module"
    REVIEW = "review"
    EXCEPTION = "exception"
    ONE_EDIT = "one_edit"
    OTHER_TASK = "other_task"


@dataclass(frozen=True)
class Shown:
    """A value or text, cut to a readable size. It is raw: whoever renders it escapes it."""

    text: str
    marked: tuple[tuple[int, int], ...] = ()
    """Ordered, disjoint [start, end) ranges of `text` that differ. An empty one is where something is missing."""
    picture: Picture | None = None
    """What a page shows in place of `text`, which then describes it."""
    typed: tuple[tuple[int, int], ...] = ()
    """The ranges of `text` that were typed, and not printed."""
    grids: tuple[Grid, ...] = ()
    """The tables that a page shows in place of `text`, which then sets them out in columns."""


@dataclass(frozen=True)
class Finding:
    """One completed comparison. Its verdict is `passed` if it found nothing wrong."""

    verdict: Verdict
    channel: Channel
    message: str = ""
    name: str = ""
    """The parameter or file."""
    expected: Shown | None = None
    got: Shown | None = None
    before: Shown | None = None
    """An argument as it was passed, marked where it should have changed."""
    read_out: str = field(default="", kw_only=True)
    """The start of `message`, if that only reads out `expected` and `got`."""
    reworded: str = field(default="", kw_only=True)
    """What is shown in place of `message`, where a group's id is made of that."""

    def is_as_before(self, side: Shown | None) -> bool:
        return self.before is not None and side is not None and self.before.text == side.text


@dataclass(frozen=True)
class Note:
    """Something that a student should know, which in itself costs no marks: a remark or a diagnosis."""

    kind: str
    message: str
    location: Location | None = None
    task: str = ""
    """The id of another task that it points to."""
    cause: tuple[str, ...] = ()
    """Which it is, where its kind has several causes. Groups' ids are made of it, so it must not be reworded."""


@dataclass(frozen=True)
class Frame:
    """A line of a traceback, in the student's own code."""

    location: Location
    function: str = ""
    repeats: int = 1


@dataclass(frozen=True)
class CaseResult:
    id: str
    hidden: bool
    weight: Fraction
    verdict: Verdict
    message: str = ""
    """What went wrong, followed by the diagnoses, a line each. It is complete without `findings`."""
    test: str = ""
    """What ran, ready to paste into Python (or, for a whole program, a shell)."""
    input: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    """Every comparison made, the failed ones first."""
    diagnoses: tuple[Note, ...] = ()
    hint: str = ""
    """The instructor's; only on a failed case."""
    location: Location | None = None
    traceback: tuple[Frame, ...] = ()
    printed: str = ""
    """What a failed case printed, where no finding shows it."""
    error: str = ""
    """The class of the exception that ended a failed case."""
    missing_name: str = ""
    """The name or attribute that the exception says was not found."""
    left_out: bool = False
    """It was not run because it was not asked for."""
    limit: str = ""
    """The key under `limits` that ended the case."""
    inputs: int = 0
    """How many generated inputs or repeats the case stands for; 0 for a plain case."""
    behaviour: str = ""
    """On a failed case: equal for two submissions that failed it in the same way."""
    error_text: str = ""
    """The exception or syntax error that ended a failed case, in Python's words."""
    former_kinds: tuple[str, ...] = ()
    """On a failed case: the kinds of diagnosis in its group's id before groups went by cause."""
    unshrunk: "CaseResult | None" = None
    """The case as `--brief` gives it, where only its steps had it shown on a smaller input."""
    files: tuple[tuple[str, str], ...] = ()
    """On a failed case: (name, its text, cut to a readable size) of the data files that it was given."""
    trace: Trace | None = None
    """Its steps, if it is the first public case of its task to fail, or the first hidden one."""

    @property
    def blamed(self) -> tuple[Location, ...]:
        """The lines that it points to."""
        return tuple(dict.fromkeys(filter(None, (self.location, *(note.location for note in self.diagnoses)))))


@dataclass(frozen=True)
class Repair:
    """One small edit with which every public case of a task passes. It is for the staff alone."""

    kind: str
    """What it changes, such as "comparison"."""
    subject: str
    """The same in a few plain words that are true of every edit of its kind, such as "a comparison"."""
    location: Location
    removed: tuple[str, ...]
    added: tuple[str, ...]
    """The lines that take the place of `removed`."""
    start: int = 0
    """The number of the first line that is removed, or before which lines are added."""


@dataclass(frozen=True)
class Adjustment:
    kind: AdjustmentKind
    amount: Fraction
    """Added to the mark: negative for a loss."""
    message: str
    location: Location | None = None
    code: str = ""
    """For style: the code of the rule that is broken."""
    places: tuple[Note, ...] = ()
    """For style: the lines that break it, each with what to say there."""
    cause: tuple[str, ...] = ()
    """For a rule: which one, and how it is broken. For a person's mark: `BY_RUBRIC`, if the items make it."""


BY_RUBRIC = ("rubric",)


@dataclass(frozen=True)
class Comment:
    """From the staff, in Markdown."""

    text: str
    location: Location | None = None


@dataclass(frozen=True)
class RubricLine:
    """A rubric item that a student was given."""

    id: str
    marks: Fraction
    text: str
    locations: tuple[Location, ...] = ()


@dataclass(frozen=True)
class TaskResult:
    id: str
    mark: Fraction | None
    """After its adjustments. None while a person's mark is awaited, or after the grader's own fault."""
    max_mark: Fraction
    unchecked_mark: Fraction = Fraction(0)
    """What the cases that were not run could still earn."""
    adjustments: tuple[Adjustment, ...] = ()
    cases: tuple[CaseResult, ...] = ()
    title: str = ""
    file: str = ""
    """The name of the source that was graded."""
    notes: tuple[Note, ...] = ()
    comments: tuple[str, ...] = ()
    """From the staff."""
    all_or_nothing: bool = False
    manual: bool = False
    less_protected: bool = False
    """The student's code shared a process with the tests that marked it."""
    review: tuple[str, ...] = ()
    """For the staff alone: what a person should look at."""
    lacks_package: bool = False
    """It has no mark because a package is missing. Its cases say what to install."""
    repair: Repair | None = None
    rubric: tuple[RubricLine, ...] = ()
    line_comments: tuple[Comment, ...] = ()
    """The staff's comments that are pinned to a line."""
    disputed: bool = False
    """For the staff alone: it has no mark because what markers gave has to be settled."""


@dataclass(frozen=True)
class Attempt:
    number: int
    raw_mark: Fraction | None
    multiplier: Fraction
    mark: Fraction | None
    counted: bool
    submitted_at: datetime | None = None
    result: "SubmissionResult | None" = None
    """How it went, if it is not the one that counts."""
    abridged: bool = False
    """Its result has no sources, and of each task only the first failed case, with no findings."""


@dataclass(frozen=True)
class SubmissionResult:
    id: str
    status: Status
    mark: Fraction | None
    """The tasks' marks plus `adjustments`. None unless graded."""
    max_mark: Fraction
    unchecked_mark: Fraction = Fraction(0)
    adjustments: tuple[Adjustment, ...] = ()
    tasks: tuple[TaskResult, ...] = ()
    name: str = ""
    sources: tuple[Source, ...] = ()
    notes: tuple[Note, ...] = ()
    comments: tuple[str, ...] = ()
    """From the staff."""
    review: tuple[str, ...] = ()
    """For the staff alone: what a person should look at. A graded submission may have these too."""
    attempts: tuple[Attempt, ...] = ()
    submitted_at: datetime | None = None
    digest: str = ""


class SandboxKind(StrEnum):
    NATIVE = "native"
    WASM = "wasm"


@dataclass(frozen=True)
class Run:
    """What all the results of one run share: enough to replay an appeal."""

    name: str
    title: str
    grader_version: str
    python: str
    confined: bool
    spec_digest: str
    reference_digest: str
    hidden_released: bool = False
    revision: Revision | None = None
    """That of the bundle which was checked against."""
    sandbox: SandboxKind = SandboxKind.NATIVE
