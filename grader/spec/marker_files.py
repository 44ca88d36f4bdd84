"""Finding, reading and writing each marker's file, NAME.marks.MARKER.yaml beside the spec.

Only its marker's desk writes it, so two people's work never meets in git. Its entries are sorted and stand apart, so
that one person's work on two machines merges too, unless it is on the same student.
"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from grader.model.files import Location
from grader.model.marking import Decision, ItemEdit, MarkerFile, Tick
from grader.model.results import Comment
from grader.model.spec import Spec
from grader.spec.maps import refuse_newer_format
from grader.spec.parsing import read_yaml
from grader.spec.scalars import quoted, suggestion
from grader.spec.shapes import PROSE, SWITCH, TIME, WORD, Fields, Section, Shape, list_of, map_or, number, then
from grader.spec.yaml_nodes import Mapping

FORMAT = 1
MARKER_NAME = re.compile(r"\w[\w-]{0,39}")


def storable(text: str) -> str:
    """Typed or pasted text, with plain line ends, no control characters and no blank lines around it."""
    text = re.sub("[\ud800-\udfff]", "\ufffd", "\n".join(text.splitlines()))
    text = re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff\ufffe\uffff]", "", text).rstrip()
    # The first line keeps its indentation, which in Markdown makes it code.
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]


def marker_path(spec: Spec, marker: str) -> Path:
    return Path(spec.path).with_name(f"{spec.name}.marks.{marker}.yaml")


def is_marker_file(path: Path) -> bool:
    return path.stem.lower().split(".")[-2:-1] == ["marks"] and path.stem.count(".") > 1


def find_marker_files(spec: Spec) -> list[Path]:
    start = f"{spec.name}.marks.".casefold()
    beside = sorted(Path(spec.path).parent.iterdir())
    return [path for path in beside if path.name.casefold().startswith(start) and path.suffix in (".yaml", ".yml")]


def read_marker_file(path: Path, spec: Spec) -> MarkerFile:
    """Raises InputError with every problem."""
    root = read_yaml(path)
    if isinstance(root, Mapping):
        refuse_newer_format(root, FORMAT)
    fields = root.attempt(_FILE.read) or Fields(root)
    rubric = tuple(_item_edit(each, spec) for each in fields.get("rubric", ()))
    decisions = tuple(_decision(each, spec) for each in fields.get("decisions", ()))
    root.document.finish()
    return MarkerFile(fields.get("marker"), rubric, decisions)


def _task_of(fields: Fields, spec: Spec) -> str:
    ids = [task.id for task in spec.tasks]
    if (task := fields.get("task", "")) and task not in ids:
        fields.report("task", f"there is no task {quoted(task)}. {suggestion(task, ids)}")
    return str(task)


def _item_edit(fields: Fields, spec: Spec) -> ItemEdit:
    return ItemEdit(_task_of(fields, spec), fields.get("id"), **fields.pick("marks", "text", "removed", "overrules"))


def _decision(fields: Fields, spec: Spec) -> Decision:
    plain = fields.pick("items", "mark", "comments", "use", "submitted", "reason", "submission", "overrules")
    return Decision(fields.get("student"), _task_of(fields, spec), due=fields.get("extension"), **plain)


def _location(fields: Fields) -> Location | None:
    return Location(fields.get("file", ""), fields.get("line")) if fields.get("line") else None


def _section(name: str, required: tuple[str, ...], **shapes: Shape) -> Section:
    return Section(name, {key: (shape, "") for key, shape in shapes.items()}, required)


_PIN = {"file": PROSE, "line": number(1, 10**7, int)}
_PINNED = then(_section("an item", ("id",), id=PROSE, **_PIN).shape, lambda it: Tick(it.get("id"), _location(it)))
_COMMENT = then(
    _section("a comment", ("text",), text=PROSE, **_PIN).shape, lambda it: Comment(it.get("text"), _location(it))
)
_MARKS, _STAMPS, _MOMENT = number(-1_000_000, 1_000_000), list_of(WORD), then(TIME, lambda time: time.astimezone(UTC))
_EDIT = _section(
    "a rubric item", ("task", "id"), task=PROSE, id=PROSE, marks=_MARKS, text=PROSE, removed=SWITCH, overrules=_STAMPS
)
_DECISION = _section(
    "a decision",
    ("student",),
    student=PROSE,
    task=PROSE,
    items=list_of(map_or(_PINNED, then(PROSE, Tick))),
    mark=number(0, 10**9),
    comments=list_of(_COMMENT),
    use=list_of(PROSE),
    extension=_MOMENT,
    submitted=_MOMENT,
    reason=PROSE,
    submission=WORD,
    overrules=_STAMPS,
)
_FILE = _section(
    "a marker's file",
    ("format", "marker"),
    format=number(FORMAT, FORMAT, int),
    marker=WORD,
    rubric=list_of(_EDIT.shape),
    decisions=list_of(_DECISION.shape),
)


def marker_file_bytes(file: MarkerFile) -> bytes:
    return "".join(_parts(file)).encode()


def _parts(file: MarkerFile) -> Iterator[str]:
    yield "# Written by `grader mark`, and read by `grader grade`. Keep it with the spec.\n"
    yield _yaml({"format": FORMAT, "marker": file.marker})
    decisions = sorted(file.decisions, key=lambda each: (each.student, each.task))
    for key, entries in (("rubric", file.rubric), ("decisions", decisions)):
        yield f"{key}:\n" if entries else ""
        yield from map(_entry, entries)


@lru_cache(maxsize=1 << 16)
def _entry(entry: ItemEdit | Decision) -> str:
    """A file is written whole at each decision, and all but one of its entries are as they were."""
    names = {"due": "extension"}
    given = {names.get(name, name): value for name, value in vars(entry).items() if _is_given(name, value)}
    return _yaml([{name: _plain(value) for name, value in given.items()}]) + "\n"


def _is_given(name: str, value: object) -> bool:
    return value is not None and (bool(value) or name in ("items", "mark", "marks"))


def _plain(value: object) -> Any:
    match value:
        case tuple(items):
            return list(map(_plain, items))
        case Tick(item, location):
            return {"id": item, **vars(location)} if location else item
        case Comment(text, location):
            return {**(vars(location) if location else {}), "text": text}
        case Fraction():
            exact = Fraction(str(float(value))) == value
            return int(value) if value.denominator == 1 else float(value) if exact else str(value)
        case datetime():
            return value.isoformat()
    return value


class _Dumper(yaml.SafeDumper):
    """Writes text of several lines as a block, as a person would."""


_Dumper.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)
)


def _yaml(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1 << 30)
