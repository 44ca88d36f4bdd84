"""A spec's file to a Spec, or to every problem that it has."""

import hashlib
import os
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

from grader.formats.decoding import decode_text
from grader.model.errors import InputError
from grader.model.spec import Example, Spec, Task
from grader.spec.exposure import check_exposure
from grader.spec.keys import FORMAT, SPEC
from grader.spec.maps import refuse_newer_format
from grader.spec.marker_files import is_marker_file
from grader.spec.parsing import parse_yaml, read_bytes, read_input
from grader.spec.paths import MAX_FILE_BYTES, from_system
from grader.spec.scalars import quoted, suggestion
from grader.spec.shapes import Fields
from grader.spec.tasks import make_task, refuse_repeated_ids
from grader.spec.yaml_nodes import Mapping, YamlNode


def find_specs(path: Path) -> list[Path]:
    """The spec, or those directly in the folder, by name. Overrides and markers' files beside them are not specs."""
    if not path.is_dir():
        if not path.exists():
            raise InputError.at(path, "there is no such spec or folder of specs.")
        return [path]
    found = sorted(each for each in path.iterdir() if _is_spec(each))
    if not found:
        raise InputError.at(path, "this folder has no specs. A spec's name ends in .yaml or .yml.")
    names: dict[str, Path] = {}
    for each in found:
        if (other := names.setdefault(each.stem.casefold(), each)) != each:
            raise InputError.at(each, f"this has the same name as {other.name}, so their reports clash. Rename one.")
    return found


def _is_spec(path: Path) -> bool:
    is_other = path.name.startswith((".", "~")) or path.stem.lower().rpartition(".")[2] == "overrides"
    return path.suffix.lower() in (".yaml", ".yml") and not (is_other or is_marker_file(path)) and not path.is_dir()


def load_spec(path: Path) -> Spec:
    if is_marker_file(path):
        raise InputError.at(path, "this is a marker's file, not a spec. Give the spec beside it, which reads it.")
    data = read_input(path)
    root = parse_yaml(data, str(path))
    if not isinstance(root, Mapping):
        raise root.error(f'this is not a spec. A spec is YAML that starts with "format: {FORMAT}" and has "tasks".')
    refuse_newer_format(root, FORMAT)
    spec = root.attempt(lambda node: _make_spec(SPEC.read(node), path, data))
    root.document.finish()
    assert spec is not None
    return spec


def _make_spec(fields: Fields, path: Path, data: bytes) -> Spec:
    listed = fields.get("tasks", ())
    tasks = tuple(make_task(task, fields) for task in listed)
    refuse_repeated_ids(zip(listed, (task.id for task in tasks), strict=True), "task")
    check_exposure(fields, data)
    if fields.get("syntax_error_cost") and ("syntax_errors" not in fields or fields.get("syntax_errors") == "fail"):
        fields.refuse(["syntax_error_cost"], 'has no effect without "syntax_errors: partial". Add that, or remove it.')
    return Spec(
        name=path.stem,
        title=fields.get("title") or from_system(path.stem),
        tasks=tasks,
        path=str(path),
        examples=tuple(_example(node, at, marks, tasks) for (node, at), marks in fields.get("examples", ())),
        reference_paths=tuple(
            dict.fromkeys(str(each.path) for level in (fields, *listed) for each in level.get("reference", ()))
        ),
        digest=hashlib.sha256(data).hexdigest(),
        guessed_encodings=_guessed_encodings(fields, path),
        **fields.pick("description", "syntax_errors", "syntax_error_cost", "penalty_regime", "deadline"),
    )


def _guessed_encodings(fields: Fields, path: Path) -> tuple[tuple[str, str], ...]:
    lock = path.with_suffix(".inputs.json")
    guessed = dict(fields.node.document.guessed_encodings)
    with suppress(ValueError):  # A lock that is there and can't be read is refused when the key is built.
        guessed[lock] = decode_text(read_bytes(lock, MAX_FILE_BYTES))[1]
    return tuple((from_system(file.name), encoding) for file, encoding in guessed.items() if encoding)


def _example(
    node: YamlNode,
    path: Path,
    marks: Fraction | tuple[tuple[tuple[YamlNode, str], Fraction], ...],
    tasks: tuple[Task, ...],
) -> Example:
    if isinstance(marks, Fraction):
        return Example(os.path.normpath(path), mark=marks, place=node.place)
    ids = [task.id for task in tasks]
    if not marks:
        node.report("this example has no marks. Give its total, or a mark for each task.")
    for (key, name), _ in marks:
        if name not in ids:
            key.report(f"there is no task {quoted(name)}. {suggestion(name, ids)}")
    return Example(
        os.path.normpath(path), task_marks=tuple((name, mark) for (_, name), mark in marks), place=node.place
    )
