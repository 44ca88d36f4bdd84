"""One edit to a source, and what may be said of it without giving it away."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

from grader.formats.splicing import shape


class EditKind(Enum):
    """Each is (its name in results, its subject, what the student is asked to look at, given the place)."""

    COMPARISON = "comparison", "a comparison", "Look at the comparison {on}."
    CONDITION = "condition", "a condition", "Look at the condition {on}: when is it true?"
    BOUND = "bound", "a position or a range", "Look at the positions used {on}: are they the ones that you need?"
    OPERATOR = "operator", "a calculation", "Look at how the value is worked out {on}."
    VALUE = "value", "a fixed value", "Look at the fixed values written {on}."
    RESULT = "result", "what is returned", "Look at what is returned {on}."
    NAME = "name", "which variable is used", "Look at which variables are used {on}."
    CALL = "call", "a call", "Look at what is called {on}, and what it is given."
    TYPE = "type", "the form of a value", "Look at the values used {on}: is each in the form that you need?"
    COPY = "copy", "which object is changed", "Look at the list or other collection used {on}: what else shares it?"
    PLACE = "place", "when a line runs", "Look at when {place} runs, and how often: is that what you meant?"
    FLOW = "flow", "what runs next", "Look at what happens after {place} has run."
    ENDING = "ending", "how the function ends", "Look at what happens when the function gets past {place}."
    EMPTY = "empty", "an empty input", "Look at what the function {on} does when it is given something empty."

    def __init__(self, label: str, subject: str, advice: str) -> None:
        self.label, self.subject, self.advice = label, subject, advice


@dataclass(frozen=True)
class Edit:
    kind: EditKind
    line: int
    """The one to look at."""
    start: int
    stop: int
    """The slice of the source's lines that `new` replaces."""
    new: tuple[str, ...]
    unbracketed: tuple[str, ...] = ()
    """The same without brackets that may be needless. Finding that out is too slow to do for every edit."""
    growth: int = 0
    """How many more nodes the code then has, if the edit is inside one statement."""

    def applied(self, lines: Sequence[str]) -> str:
        return "\n".join([*lines[: self.start], *self.new, *lines[self.stop :]])

    def tidied(self, lines: Sequence[str]) -> "Edit":
        plain = replace(self, new=self.unbracketed or self.new)
        return plain if shape(plain.applied(lines)) == shape(self.applied(lines)) else self
