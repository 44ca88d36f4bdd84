"""NAME.inputs.json: the generated inputs that marks come from, kept beside the spec."""

import ast
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.formats.decoding import decode_text
from grader.formats.literals import read_literal, write_literal
from grader.formats.syntax_trees import parse
from grader.model.errors import InputError, too_new
from grader.model.files import write_whole
from grader.model.spec import Generate, Spec

FORMAT = 1
_MOST_BYTES = 64 * 2**20
_REMEDY = "Restore it from version control, or delete it to draw new inputs, which may change marks."


@dataclass(frozen=True)
class LockedCase:
    """One case's inputs. It doesn't hold the case's position, which changes when other cases come and go."""

    task: str
    generate: Generate
    """Without `may_raise`, which has no bearing on what is drawn."""
    labels: tuple[str, str, bool]
    """The case's own `id`, `call` and `hidden` when it was drawn. They only tell apart cases that generate alike."""
    inputs: tuple[str, ...] = ()
    """Literals of tuples, in the order in which the strategies are written."""
    spare: tuple[str, ...] = ()


def lock_path(spec: Spec) -> Path:
    return Path(spec.path).with_name(f"{spec.name}.inputs.json")


def recipe(generate: Generate) -> str:
    """Text that is equal for two cases that draw alike, however their Python is laid out."""
    parts = [(name, _tidied(source)) for name, source in generate.strategies]
    return json.dumps([parts, _tidied(generate.whole), _tidied(generate.where), generate.count])


def _tidied(source: str) -> str:
    """The expression in a standard layout; empty if it is none."""
    tree = parse(f"({source}\n)") if source else None
    return ast.unparse(tree) if tree else ""


def read_lock(path: Path) -> list[LockedCase]:
    try:
        with path.open("rb") as stream:
            data = stream.read(_MOST_BYTES + 1)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise InputError.at(path, f"the locked inputs can't be read: {error.strerror}.") from None
    if len(data) > _MOST_BYTES:
        raise InputError.at(path, f"the file is larger than {_MOST_BYTES >> 20} MB. Delete it and lower `count`.")
    try:
        return _entries(path, json.loads(decode_text(data)[0]))
    except json.JSONDecodeError as error:
        message = f"the locked inputs are damaged: {error.msg}. {_REMEDY}"
        raise InputError.at(path, message, error.lineno, error.colno) from None
    except (ValueError, RecursionError) as error:
        raise InputError.at(path, f"the locked inputs are damaged: {error}. {_REMEDY}") from None


def _entries(path: Path, document: object) -> list[LockedCase]:
    match document:
        case {"format": int(version)} if version > FORMAT:
            raise InputError.at(path, too_new(version, FORMAT))
        case {"format": 1, "cases": list(cases)}:
            return [_entry(number, case) for number, case in enumerate(cases, 1)]
    raise ValueError('it needs "format" and "cases"')


def _entry(number: int, data: Any) -> LockedCase:
    match data:
        case {
            "task": str(task),
            "id": str(case_id),
            "call": str(call),
            "hidden": bool(hidden),
            "generate": [_, *_] as lines,
            "where": str(where),
            "count": int(count),
            "inputs": [_, *_] as inputs,
            "spare": list(spare),
        }:
            parts = tuple((name, source) for name, _, source in (str(line).partition(": ") for line in lines))
            generate = (
                Generate((), parts[0][1], where, count) if parts[0][0] == "*" else Generate(parts, "", where, count)
            )
            # One that no spec could have would match no case, and its inputs would be drawn again unnoticed.
            sources = [where or "True", *(source for _, source in parts)]
            if not all(map(_tidied, sources)) or not all(name.isidentifier() for name, _ in generate.strategies):
                raise ValueError(f'entry {number} has a "generate" or "where" that is not Python')
            _check_inputs(number, [*inputs, *spare], len(generate.strategies))
            return LockedCase(task, generate, (case_id, call, hidden), tuple(inputs), tuple(spare))
    raise ValueError(f"entry {number} lacks a key or its inputs, or has a value of the wrong type")


def _check_inputs(number: int, literals: Sequence[object], length: int) -> None:
    for literal in literals:
        try:
            value = read_literal(literal) if isinstance(literal, str) else None
            write_literal(value)
        except ValueError:
            value = None
        if not isinstance(value, tuple) or not value or len(value) != (length := length or len(value)):
            raise ValueError(f"in entry {number}, {json.dumps(literal)[:80]} is not a tuple of the case's arguments")


def write_lock(path: Path, entries: Sequence[LockedCase]) -> None:
    """Write the lock, one input a line, for diffs. Raises OSError, and then the old file is as it was."""
    text = json.dumps({"format": FORMAT, "cases": list(map(_document, entries))}, indent=1, ensure_ascii=False)
    write_whole(path, f"{text}\n".encode("utf-8", "backslashreplace"))


def _document(entry: LockedCase) -> dict[str, object]:
    parts = entry.generate.strategies or [("*", entry.generate.whole)]
    return {
        "task": entry.task,
        **dict(zip(("id", "call", "hidden"), entry.labels, strict=True)),
        # A list, because their order matters and JSON tools may sort keys.
        "generate": [f"{name}: {source}" for name, source in parts],
        "where": entry.generate.where,
        "count": entry.generate.count,
        "inputs": entry.inputs,
        "spare": entry.spare,
    }
