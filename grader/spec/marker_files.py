"""Finding, reading and writing each marker's file, NAME.marks.MARKER.yaml beside the spec.

Only its marker's desk writes it, so two people's work never meets in git. One person's work on two machines can. So
the entries are sorted and stand apart, and each is one line: git then never makes one entry out of the parts of two.

Reading refuses only what can't be understood. What no longer fits the spec is kept: see `marks/misfits.py`.
"""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from pathlib import Path

import yaml

from grader.formats.decoding import guess_warning
from grader.model.errors import InputError
from grader.model.files import Location
from grader.model.marking import Decision, ItemEdit, MarkerFile, Tick
from grader.model.results import Comment
from grader.model.spec import Spec
from grader.spec.keys import SPEC
from grader.spec.maps import refuse_newer_format
from grader.spec.overrides import parse_moment
from grader.spec.parsing import parse_yaml, read_input
from grader.spec.scalars import quoted
from grader.spec.shapes import PROSE, SWITCH, TEXT, WORD, Fields, Section, Shape, list_of, map_or, number, then
from grader.spec.unparsable import LOADER
from grader.spec.yaml_nodes import Mapping

FORMAT = 1
MARKER_NAME = re.compile(r"\w[\w-]{0,39}")
MAX_BYTES = 256 * 2**20
_SUFFIXES = (".yaml", ".yml")
_SURROGATE = re.compile("[\ud800-\udfff]")


def storable(text: str) -> str:
    """Typed or pasted text, with plain line ends, no control characters and no blank lines around it."""
    text = _SURROGATE.sub("\ufffd", "\n".join(text.splitlines()))
    text = re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff\ufffe\uffff]", "", text).rstrip()
    # The first line keeps its indentation, which in Markdown makes it code.
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]


def _folded(name: str) -> str:
    """As the file systems of Windows and macOS compare names."""
    return unicodedata.normalize("NFC", name).casefold()


def _named_for(path: Path) -> tuple[str, str]:
    """The spec and the marker in a file's name, folded. The spec is empty if it is not such a name."""
    spec, _, marker = _folded(path.stem).rpartition(".marks.")
    return spec, marker


def _file_of(spec: Spec, marker: str) -> Path | None:
    return next((path for path in find_marker_files(spec) if _named_for(path)[1] == _folded(marker)), None)


def marker_path(spec: Spec, marker: str) -> Path:
    """The marker's file, or where it will be. Raises InputError if a spec has that name."""
    if found := _file_of(spec, marker):
        return found
    if (path := Path(spec.path).with_name(f"{spec.name}.marks.{marker}.yaml")).exists():
        raise InputError.at(path, "this is not a marker's file, and marking would replace it. Choose another --marker.")
    return path


def marker_name(spec: Spec, typed: str) -> str:
    """The name as the marker's file has it: Ann and ann are one marker, as on some machines they have one file."""
    return read_marker_file(path, spec).marker if (path := _file_of(spec, typed)) else typed


def is_marker_file(path: Path) -> bool:
    """A spec may have such a name too, so its keys decide. If they can't be read, a spec beside it does."""
    spec = _named_for(path)[0]
    if not spec or path.name.startswith((".", "~")) or path.suffix.lower() not in _SUFFIXES or not path.is_file():
        return False
    with suppress(OSError, yaml.YAMLError), path.open("rb") as stream:
        for key in _top_keys(yaml.parse(stream, LOADER)):
            if key != "format" and key in (*_FILE.keys, *SPEC.keys, "overrides"):
                return key in _FILE.keys
    return spec in _yaml_stems(path.parent)


def _top_keys(events: Iterator[yaml.Event]) -> Iterator[str]:
    depth, at_key = 0, True
    for event in islice(events, 1000):
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth == 1 and isinstance(event, yaml.NodeEvent):
            if at_key and isinstance(event, yaml.ScalarEvent):
                yield event.value
            at_key = not at_key
        depth += isinstance(event, yaml.CollectionStartEvent)


def _yaml_stems(folder: Path) -> set[str]:
    return {_folded(path.stem) for path in folder.iterdir() if path.suffix.lower() in _SUFFIXES}


def find_marker_files(spec: Spec) -> list[Path]:
    """Raises InputError if two are named for one marker."""
    found: dict[str, Path] = {}
    for path in sorted(Path(spec.path).parent.iterdir()):
        name, marker = _named_for(path)
        if name == _folded(spec.name) and is_marker_file(path) and found.setdefault(marker, path) != path:
            raise InputError.at(path, _second_file(found[marker]))
    return list(found.values())


def _second_file(first: Path) -> str:
    return (
        f"this is a second file of the marker who has {first.name}. Copy over any lines that it lacks, and remove it."
    )


def unread_marker_files(spec: Spec) -> Iterator[str]:
    """Warnings of files beside the spec that seem to hold marks, and that no spec reads."""
    folder, name = Path(spec.path).parent, _folded(spec.name)
    for path in sorted(each for each in folder.iterdir() if _named_for(each)[0]):
        if is_marker_file(path) and _named_for(path)[0] not in _yaml_stems(folder):
            yield f"{path} was not read. If it holds marks for {spec.name}, name it {spec.name}.marks.MARKER.yaml."
        elif (meant := path.with_suffix("")).suffix in _SUFFIXES and _named_for(meant)[0] == name:
            yield from () if meant.exists() else [f"{path} was not read. If it holds marks, name it {meant.name}."]


def read_marker_file(path: Path, spec: Spec) -> MarkerFile:
    """Raises InputError with every problem."""
    data = read_input(path, MAX_BYTES)
    _refuse_conflict(data, path)
    root = parse_yaml(data, str(path), large=True)
    if not isinstance(root, Mapping):
        what = "empty" if root.is_empty else "not a marker's file"
        raise root.error(f"this is {what}. Put back the file that `grader mark` wrote, or move this one away.")
    refuse_newer_format(root, FORMAT)
    fields = root.attempt(_FILE.read) or Fields(root)
    rubric = tuple(map(_item_edit, fields.get("rubric", ())))
    decisions = tuple(_decision(each, spec) for each in fields.get("decisions", ()))
    _check_marker(fields, path, spec)
    _refuse_repeats(fields.get("rubric", ()), "id")
    _refuse_repeats(fields.get("decisions", ()), "student")
    root.document.finish()
    warnings = tuple(guess_warning(path.name, each) for each in root.document.guessed_encodings.values())
    return MarkerFile(fields.get("marker"), rubric, decisions, warnings)


def _refuse_conflict(data: bytes, path: Path) -> None:
    if found := re.search(rb"^(<{7}|={7}|>{7}|\|{7})(?=\s|$)", data, re.MULTILINE):
        message = (
            "git has left a conflict here. Keep the lines of both sides, but only one for each student and task, "
            "and delete the lines that start with <<<<<<<, ======= and >>>>>>>."
        )
        raise InputError.at(path, message, data.count(b"\n", 0, found.start()) + 1)


def _check_marker(fields: Fields, path: Path, spec: Spec) -> None:
    marker = fields.get("marker")
    if marker and not MARKER_NAME.fullmatch(marker):
        fields.report("marker", f'a marker\'s name is up to 40 letters, digits, "_" and "-", not {quoted(marker)}.')
    elif marker and _folded(marker) != _named_for(path)[1]:
        remedy = f"the marker is {marker}, but the file's name says otherwise. Name it {spec.name}.marks.{marker}.yaml."
        fields.report("marker", _second_file(first) if (first := _file_of(spec, marker)) else remedy)


def _refuse_repeats(entries: Sequence[Fields], key: str) -> None:
    first: dict[tuple[str, str], Fields] = {}
    for entry in (each for each in entries if each.get(key)):
        name, task = entry.get(key), entry.get("task", "")
        if (other := first.setdefault((name, task), entry)) is not entry:
            about = f"task {quoted(task)}" if task else "the whole submission"
            entry.node.report(
                f"{quoted(name)} already has an entry for {about}, on line {other.node.place.line}. Keep one."
            )


def _item_edit(fields: Fields) -> ItemEdit:
    if "marks" not in fields and not fields.get("removed"):
        fields.node.report('a rubric item needs "marks", unless it has "removed: true".')
    given = fields.pick("marks", "text", "removed", "overrules")
    return ItemEdit(fields.get("task"), fields.get("id"), **given, place=fields.node.place)


def _decision(fields: Fields, spec: Spec) -> Decision:
    if "task" in fields:
        fields.refuse(
            ["use", "extension", "submitted"], 'is for the whole submission. Give it an entry with no "task".'
        )
    else:
        fields.refuse(["items"], 'needs "task", to say whose rubric they are of.')
    given = fields.pick("task", "items", "mark", "comments", "use", "reason", "submission", "overrules")
    for key, text in fields.pick("extension", "submitted").items():
        try:
            given["due" if key == "extension" else key] = parse_moment(text, spec).astimezone(UTC)
        except ValueError as error:
            fields.report(key, f"{key}: {error}")
    return Decision(fields.get("student"), **given, place=fields.node.place)


def _location(fields: Fields) -> Location | None:
    return Location(fields.get("file", ""), fields.get("line")) if fields.get("line") else None


def _section(name: str, required: tuple[str, ...], **shapes: Shape) -> Section:
    return Section(name, {key: (shape, "") for key, shape in shapes.items()}, required)


def _entries(section: Section) -> Shape:
    listed = list_of(Shape(section.read, {}))
    return Shape(lambda node: () if node.is_empty else listed.read(node), {})


_PIN = {"file": TEXT, "line": number(1, 10**7, int)}
_PINNED = then(_section("an item", ("id",), id=TEXT, **_PIN).shape, lambda it: Tick(it.get("id"), _location(it)))
_COMMENT = then(
    _section("a comment", ("text",), text=PROSE, **_PIN).shape, lambda it: Comment(it.get("text"), _location(it))
)
_MARKS, _STAMPS = number(-1_000_000, 1_000_000), list_of(WORD)
_EDIT = _section(
    "a rubric item", ("task", "id"), task=TEXT, id=TEXT, marks=_MARKS, text=PROSE, removed=SWITCH, overrules=_STAMPS
)
_DECISION = _section(
    "a decision",
    ("student",),
    student=TEXT,
    task=TEXT,
    items=list_of(map_or(_PINNED, then(TEXT, Tick))),
    mark=number(0, 10**9),
    comments=list_of(_COMMENT),
    use=list_of(TEXT),
    extension=WORD,
    submitted=WORD,
    reason=PROSE,
    submission=WORD,
    overrules=_STAMPS,
)
_FILE = _section(
    "a marker's file",
    ("format", "marker"),
    format=number(FORMAT, FORMAT, int),
    marker=WORD,
    rubric=_entries(_EDIT),
    decisions=_entries(_DECISION),
)


def marker_file_bytes(file: MarkerFile) -> bytes:
    decisions = sorted(file.decisions, key=lambda each: (each.student, each.task))
    parts = (
        "# Written by `grader mark`, and read by `grader grade`. Keep it with the spec.\n"
        f"format: {FORMAT}\nmarker: {_written(file.marker)}\n",
        "rubric:\n",
        *map(_entry, file.rubric),
        "decisions:\n",
        *map(_entry, decisions),
    )
    return "\n".join(parts).encode()


@lru_cache(maxsize=1 << 18)
def _entry(entry: ItemEdit | Decision) -> str:
    """A file is written whole at each decision, and all but one of its entries are as they were."""
    given = {"extension" if name == "due" else name: it for name, it in vars(entry).items() if _is_given(name, it)}
    return f"- {_written(given)}\n"


def _is_given(name: str, value: object) -> bool:
    return name != "place" and value is not None and (bool(value) or name in ("items", "mark", "marks"))


def _written(value: object) -> str:
    """As YAML on one line. PyYAML's own writer is ten times slower, and can't write a number exactly."""
    match value:
        case str() if re.fullmatch(r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z][\w.-]*", value, re.ASCII):
            return value
        case str():
            text = json.dumps(_SURROGATE.sub("\ufffd", value), ensure_ascii=False)
            return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda it: f"\\u{ord(it[0]):04x}", text)
        case dict():
            return "{" + ", ".join(f"{key}: {_written(each)}" for key, each in value.items()) + "}"
        case tuple():
            return f"[{', '.join(map(_written, value))}]"
        case Tick(item, location):
            return _written({"id": item, **vars(location)} if location else item)
        case Comment(text, location):
            return _written({**(vars(location) if location else {}), "text": text})
        case Fraction() if (scaled := abs(value) * 10**30).denominator == 1:
            digits = f"{scaled.numerator:031}"
            return f"{'-' * (value < 0)}{digits[:-30]}.{digits[-30:]}".rstrip("0").rstrip(".")
        case datetime():
            return _written(value.astimezone(UTC).isoformat(" "))
    return str(value).lower()
