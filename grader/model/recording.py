"""What the sandbox recorded of a case's steps. It comes from untrusted bytes, so reading it checks every part."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from grader.model.values import exactly

_MOST_VARIABLES = 100


class Function(NamedTuple):
    file: str
    name: str
    """Empty for a program's top level."""
    parameters: tuple[str, ...]
    resumed: bool


class Binding(NamedTuple):
    """A name, and the value that it had at some moment."""

    name: str
    text: str
    state: int
    """Differs where a value has changed in a part that the text leaves out."""
    whole: bool
    """The text and the state cover all of the value."""
    type: str
    argument: str
    """If it is an argument of the outermost call, or a part of one: its parameter."""
    part: bool
    former: int
    """If it was a part as the call began and has been taken out: a number that only that object has."""


class Snapshot(NamedTuple):
    """How things stood at one event. What was printed and typed is since the snapshot before."""

    printed: str
    typed: str
    variables: tuple[Binding, ...]
    arguments: tuple[Binding, ...]
    """Those of the outermost call that can change. Their `argument` is a label for that call."""
    value: Binding | None


@dataclass(frozen=True)
class Recording:
    path: list[int]
    """Every event, in order."""
    functions: tuple[Function, ...]
    snapshots: dict[int, Snapshot]
    """By position in `path`."""
    cut: bool
    long: str | None
    """The function that had used most of the events when it was cut."""


def read_recording(wire: str) -> Recording:
    """Raises ValueError if it is malformed."""
    try:
        data = json.loads(wire)
        bindings = [_binding(*each) for each in data["variables"]]

        def bound(numbers: list[int]) -> tuple[Binding, ...]:
            return tuple(map(bindings.__getitem__, numbers[:_MOST_VARIABLES]))

        snapshots = {
            exactly(int, at): Snapshot(
                _text(printed), _text(typed), bound(names), bound(given), None if value is None else bindings[value]
            )
            for at, printed, typed, names, given, value in data["seen"]
        }
        if set(map(type, exactly(list, data["path"]))) != {int}:
            raise ValueError("not a list of events")
        functions = tuple(_function(*each) for each in data["functions"])
        long = None if data["long"] is None else _text(data["long"])
        return Recording(data["path"], functions, snapshots, exactly(bool, data["cut"]), long)
    except (TypeError, LookupError, RecursionError) as error:
        raise ValueError(f"malformed recording: {error}") from None


def _text(value: object, most: int = 310) -> str:
    text = exactly(str, value)[:most]
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def _function(file: object, name: object, parameters: list[Any], resumed: object) -> Function:
    return Function(_text(file), _text(name, 80), tuple(_text(each, 80) for each in parameters), bool(resumed))


def _binding(
    name: object, text: object, state: object, whole: object, kind: object, of: object, part: object, former: object
) -> Binding:
    whose = _text(of, 80), bool(part), exactly(int, former)
    return Binding(_text(name, 80), _text(text), exactly(int, state), bool(whole), _text(kind, 80), *whose)
