"""What the sandbox saw happen. It comes from untrusted bytes, so reading it checks every part."""

import json
from collections import deque
from dataclasses import astuple, dataclass, replace
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Any

from grader.model.files import Location
from grader.model.picture_files import PictureFile, read_picture_file
from grader.model.results import Frame
from grader.model.values import Kind, Node, Value, exactly, read_table

_MOST_CALLS = 50
_MOST_OPENED = 20


class Ending(StrEnum):
    RETURNED = "returned"
    RAISED = "raised"
    EXITED = "exited"
    TIMEOUT = "timeout"
    OUT_OF_MEMORY = "out_of_memory"
    OUTPUT_LIMIT = "output_limit"
    CRASHED = "crashed"
    SYNTAX_ERROR = "syntax_error"
    MISSING = "missing"


class SkipReason(StrEnum):
    """Why a top-level statement did not finish."""

    RAISED = "raised"
    EXITED = "exited"
    PROMPTED = "prompted"
    OVERRAN = "overran"


class Blocked(StrEnum):
    """What code tried that the sandbox doesn't allow."""

    NETWORK = "network"
    PROCESS = "process"
    SIGNAL = "signal"
    FILE = "file"
    DESCRIPTORS = "descriptors"


class Shortage(StrEnum):
    """What a run may have run out of, by its own doing or the machine's."""

    DISK = "disk"
    MEMORY = "memory"
    DESCRIPTORS = "descriptors"
    THREADS = "threads"


class LackKind(StrEnum):
    MODULE = "module"
    THREADS = "threads"
    FUNCTION = "function"
    """Of the standard library, such as `signal.alarm`."""
    LARGE_SIZE = "large_size"
    """A length or an index past 32 bits."""
    OPEN_FILE = "open_file"
    """Deleting or moving a file that is open, which Windows refuses."""
    FILE_NAME = "file_name"
    """One that Windows forbids, or that it and macOS take for another."""


@dataclass(frozen=True)
class Lack:
    """What some code needed that a native child has, and a WebAssembly guest doesn't."""

    kind: LackKind
    name: str = ""
    """Of the module or function. The code can choose it, so a hidden case's is hidden material."""

    def __str__(self) -> str:
        """What was needed, to follow "needs". A name that is no name of Python's is left out."""
        name = self.name if all(map(str.isidentifier, self.name.split("."))) else ""
        return {
            LackKind.MODULE: f"the module `{name}`" if name else "a module",
            LackKind.THREADS: "threads",
            LackKind.FUNCTION: f"`{name}`" if name else "a part of Python's library",
            LackKind.LARGE_SIZE: "a length or an index of more than about two billion",
            LackKind.OPEN_FILE: "Linux's way of deleting and moving files, such as one that is still open",
            LackKind.FILE_NAME: "Linux's file names, in which capitals count and any character is allowed",
        }[self.kind]


@dataclass(frozen=True)
class Error:
    """An exception, or the syntax error that stopped a file from loading."""

    types: tuple[str, ...]
    """Its class, then the base classes."""
    message: str
    traceback: tuple[Frame, ...] = ()
    """Outermost first. Empty if it was raised by the case itself, as when a call has too many arguments."""
    column: int = 0
    name: str = ""
    """The name or attribute that was not found, or the file that could not be opened."""

    @property
    def lacks_module(self) -> bool:
        return "ImportError" in self.types


@dataclass(frozen=True)
class Argument:
    key: int | str
    """Its position, or its keyword."""
    before: Value
    after: Value


@dataclass(frozen=True)
class Call:
    """A call that the case made to the task's `function`."""

    arguments: tuple[Argument, ...]
    result: Value


@dataclass(frozen=True)
class Abandoned:
    """A top-level statement that did not finish while a file was loaded."""

    location: Location
    reason: SkipReason
    detail: str = ""
    kind: str = ""
    """The class of the error that it raised, or the key under `limits` that it passed."""
    class_line: int = 0
    """The line that raised, if that is in the body of a class that the statement was making."""

    @property
    def error_location(self) -> Location:
        return Location(self.location.file, self.class_line or self.location.line)

    @property
    def lacks_module(self) -> bool:
        return self.kind in ("ModuleNotFoundError", "ImportError")


@dataclass(frozen=True)
class Read:
    """One read from the keyboard, as positions in the printed text."""

    prompt: int
    """Where the argument of `input()` starts."""
    typed: int
    end: int


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    value: Value = None
    calls: tuple[Call, ...] = ()
    printed: str = ""
    said: str = ""
    """The part of `printed` that the case printed itself, with none of the module's code running."""
    reads: tuple[Read, ...] = ()
    """Only for a case that is a dialogue."""
    asked: bool = False
    """It was stopped as it asked for a line after the last."""
    error: Error | None = None
    snippet_line: int = 0
    """Where in a snippet's statements the error came up; 0 for its final expression."""
    exit_code: int = 0
    written: tuple[tuple[str, str | None], ...] = ()
    """(name, text) of each file under `writes`; None if there is no such file."""
    pictures: tuple[PictureFile, ...] = ()
    """Those of them that are pictures by their names. Their text is empty, unless they are text too."""
    limit: str = ""
    """The key under `limits` that was passed."""
    detail: str = ""
    """How it crashed, the name that is missing, or the message with which a whole program exited."""
    blocked: Blocked | None = None
    abandoned: tuple[Abandoned, ...] = ()
    shortened: bool = False
    """The time that it ran out of was the shorter one that cases get after an overrun."""
    finished_late: bool = False
    """It ran out of time, but did come to an end."""
    changes: tuple[Argument, ...] = ()
    """The `unchanged` arguments that did not look the same after some call, at any depth."""
    unseen: tuple[tuple[int | str, str], ...] = ()
    """(an `unchanged` argument's position or keyword, the type of a part of it whose state can't be seen)"""
    opened: tuple[str, ...] = ()
    """The data files that it tried to read."""
    shortage: Shortage | None = None
    lacks: Lack | None = None
    cramped: bool = False
    """It wrote to a disk that had less room than its limit allows."""
    drawing: str = ""
    """What it drew, as JSON that the comparer for its kind reads and checks."""
    ran: tuple[tuple[int, int], ...] = ()
    """(a line of the main module, how often it ran), if the step asked for that."""
    recording: str = ""
    """Its steps, if they were asked for, as JSON that `read_recording` reads and checks."""
    lines: "tuple[Outcome, ...]" = ()
    """What each line of a `>>>` session did."""
    echoes: tuple[tuple[int, str], ...] = ()
    """Of such a line: (where in `printed`, its repr) for each value that the shell showed."""
    worded: bool = False
    """Of such a line: its error's message is that of a `raise` or `assert` in the module."""

    def values(self) -> list[Value]:
        """Its value, and every argument and result of its calls."""
        arguments = (side for call in self.calls for each in call.arguments for side in (each.before, each.after))
        return [*(each.value for each in (self, *self.lines)), *(call.result for call in self.calls), *arguments]


@dataclass(frozen=True)
class Observation:
    """One run, as the tagged JSON that the child sent. Equal `wire` means equal behaviour."""

    wire: str
    cpu: float = 0.0
    wall: float = 0.0
    fault: str = ""
    """Why the run was cut short by the case's own replier, and so can't be judged. No child can set it."""

    @property
    def outcome(self) -> Outcome:
        """Raises ValueError if `wire` is malformed."""
        return self._kept if len(self.wire) < 20_000 else _read_large(self.wire)

    @cached_property
    def _kept(self) -> Outcome:
        # Most of a class behaves alike on a case, so small observations are read once.
        return _read_small(self.wire) if len(self.wire) < 2000 else _read(self.wire)


def _read(wire: str) -> Outcome:
    try:
        return _outcome(exactly(dict, json.loads(wire)))
    except (TypeError, LookupError, RecursionError) as error:
        raise ValueError(f"malformed observation: {error}") from None


_read_small = lru_cache(maxsize=2048)(_read)
# Read, a large one takes ten times its size, and a submission may send one for every case.
_read_large = lru_cache(maxsize=2)(_read)


def _text(value: object, most: int = 2000) -> str:
    """Text that can be written as UTF-8, which a lone surrogate can't."""
    return exactly(str, value)[:most].encode("utf-8", "backslashreplace").decode()


def _outcome(data: dict[str, Any]) -> Outcome:
    calls = tuple(_call(*call) for call in data.get("calls", ())[:_MOST_CALLS])
    value = data.get("value")
    ending = Ending(data["end"])
    if ("error" in data) != (ending in (Ending.RAISED, Ending.SYNTAX_ERROR)):
        raise ValueError("an error that doesn't fit the ending")
    outcome = Outcome(
        ending=ending,
        value=calls[-1].result if value == "result" else None if value is None else read_table(value)[0],
        calls=calls,
        printed=(printed := exactly(str, data.get("printed", ""))),
        said=printed if data.get("said") is True else exactly(str, data.get("said", "")),
        reads=_reads(data.get("reads", []), len(printed)),
        asked=exactly(bool, data.get("asked", False)),
        error=_error(*data["error"]) if "error" in data else None,
        snippet_line=exactly(int, data.get("snippet_line", 0)),
        exit_code=exactly(int, data.get("exit_code", 0)),
        written=tuple(
            (_text(name), None if text is None else exactly(str, text)) for name, text in data.get("written", ())
        ),
        pictures=tuple(map(read_picture_file, data.get("pictures", ()))),
        limit=_text(data.get("limit", "")),
        detail=_text(data.get("detail", "")),
        blocked=Blocked(data["blocked"]) if "blocked" in data else None,
        abandoned=tuple(_abandoned(*each) for each in data.get("abandoned", ())),
        shortened=exactly(bool, data.get("shortened", False)),
        finished_late=exactly(bool, data.get("finished_late", False)),
        changes=tuple(
            Argument(_key(key), read_table(before)[0], read_table(after)[0])
            for key, before, after in data.get("changes", ())
        ),
        unseen=tuple((_key(key), _text(kind, 200)) for key, kind in data.get("unseen", ())),
        opened=tuple(_text(name, 300) for name in data.get("opened", ())[:_MOST_OPENED]),
        shortage=Shortage(data["shortage"]) if "shortage" in data else None,
        lacks=Lack(LackKind(data["lacks"][0]), _text(data["lacks"][1], 60)) if "lacks" in data else None,
        cramped=exactly(bool, data.get("cramped", False)),
        drawing=exactly(str, data.get("drawing", "")),
        ran=tuple((exactly(int, line), exactly(int, count)) for line, count in data.get("ran", ())),
        recording=exactly(str, data.get("recording", "")),
    )
    return _with_lines(outcome, data["lines"]) if "lines" in data else outcome


def _with_lines(session: Outcome, reports: list[Any]) -> Outcome:
    """Add a session's lines. One that showed several values, as a loop may, has them all as its value."""
    lines, start, at_text = [], 0, 0
    reads = deque(session.reads)
    for data in reports:
        line = _outcome({name: data[name] for name in ("end", "printed", "said", "error", "detail") if name in data})
        echoes = tuple((exactly(int, at), _text(text, len(text))) for at, text, _ in data["echoes"])
        values = [read_table(table)[0] for *_, table in data["echoes"]] or [None]
        value = values[0] if len(values) == 1 else Node(Kind.ITERATOR, "line", items=values)
        calls, start = session.calls[start : exactly(int, data["calls_so_far"])], data["calls_so_far"]
        own = []
        while reads and reads[0].end <= at_text + len(line.printed):
            own.append(Read(*(max(place - at_text, 0) for place in astuple(reads.popleft()))))
        line, at_text = replace(line, reads=tuple(own)), at_text + len(line.printed)
        worded = exactly(bool, data.get("worded", False))
        lines.append(replace(line, value=value, calls=calls, echoes=echoes, worded=worded, blocked=session.blocked))
    return replace(session, lines=tuple(lines), value=lines[-1].value)


def _reads(places: object, length: int) -> tuple[Read, ...]:
    listed = [exactly(int, place) for place in exactly(list, places)]
    if [0, *listed, length] != sorted([0, *listed, length]):
        raise ValueError("reads that are out of order")
    return tuple(Read(*listed[at : at + 3]) for at in range(0, len(listed), 3))


def _key(key: object) -> int | str:
    return key if type(key) is int else _text(key, 200)


def _call(keys: list[Any], before: object, after: object) -> Call:
    *afters, result = read_table(after)
    if not all(type(key) in (int, str) for key in keys) or len(set(keys)) != len(keys):
        raise ValueError("not an argument's position or keyword")
    return Call(tuple(Argument(*each) for each in zip(keys, read_table(before), afters, strict=True)), result)


def _abandoned(file: Any, line: Any, reason: Any, detail: Any = "", kind: Any = "", class_line: Any = 0) -> Abandoned:
    return Abandoned(
        _location(file, line), SkipReason(reason), _text(detail), _text(kind), _location(file, class_line).line
    )


def _location(file: object, line: object) -> Location:
    return Location(_text(file, 300), min(max(exactly(int, line), 0), 10**7))


def _error(types: list[object], message: object, frames: list[Any], column: object, name: object) -> Error:
    if not types:
        raise ValueError("an error with no type")
    traceback = tuple(
        Frame(_location(file, line), _text(function, 200), exactly(int, repeats))
        for file, line, function, repeats in frames[-20:]
    )
    return Error(
        tuple(_text(each, 200) for each in types[:50]), _text(message), traceback, exactly(int, column), _text(name)
    )
