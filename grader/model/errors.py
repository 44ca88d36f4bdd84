"""What goes wrong that is not a verdict. Commands print these, never a traceback."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Place:
    """A position in a file that a person wrote. Lines and columns count from 1; 0 means unknown."""

    file: str = ""
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


@dataclass(frozen=True, order=True)
class Problem:
    """One fault in an input: where it is, what it is and what to do."""

    place: Place
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place.file else self.message


class InputError(Exception):
    """A bad spec, input or usage: exit code 2. It carries every problem found, so that all are mended at once."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        super().__init__(self.problems)

    @classmethod
    def at(cls, file: object, message: str, line: int = 0, column: int = 0) -> "InputError":
        return cls([Problem(Place(str(file), line, column), message)])

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class GraderFault(Exception):
    """The grader or its machine failed: exit code 3, and never a student's zero."""


def cause_of(error: Exception) -> str:
    """Our own errors are worded for people. Any other is a bug, and is shown with its class."""
    return str(error) if isinstance(error, InputError | GraderFault) else repr(error)


def too_new(found: object, newest: int) -> str:
    """The message for a stored file of a later format."""
    return f"this file has format {found}, and this grader reads up to format {newest}. Upgrade the grader."
