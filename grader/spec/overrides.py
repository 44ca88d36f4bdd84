"""The entries of an overrides file, checked against the spec. YAML and CSV meet here as cells of text."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import Any
from zoneinfo import ZoneInfo

from grader.formats.rounding import show_mark
from grader.model.errors import InputError, Place, Problem, too_new
from grader.model.overrides import Override
from grader.model.spec import Spec
from grader.spec.scalars import parse_time, quoted, suggestion, with_offset

FORMAT = 1
DECISIONS = ("mark", "comment", "use", "extension", "submitted")
KEYS = ("student", "group", "task", *DECISIONS, "submission", "reason")
_PLACEHOLDER = "Write your comment here."
"""What the class page's entry to paste has said in every release."""


@dataclass(frozen=True)
class Cell:
    text: str
    place: Place


@dataclass(frozen=True)
class Cells:
    """One entry as it was typed. Keys with no value are left out."""

    place: Place
    by_key: Mapping[str, Cell]


@dataclass(frozen=True)
class Entries:
    """What one file holds."""

    cells: Sequence[Cells]
    problems: Sequence[Problem] = ()
    """What is wrong with the rest of it."""
    warnings: Sequence[str] = ()


def check_format(version: Cell) -> None:
    if not re.fullmatch(r"[1-9]\d{0,8}([.,]0+)?", version.text):
        raise InputError([Problem(version.place, f"the format should be {FORMAT}, not {quoted(version.text)}.")])
    if int(re.split("[.,]", version.text)[0]) > FORMAT:
        raise InputError([Problem(version.place, too_new(version.text, FORMAT))])


def make_overrides(entries: Iterable[Cells], spec: Spec, so_far: Iterable[Problem]) -> tuple[Override, ...]:
    """The entries as overrides. Raises InputError with every problem, those found so far included."""
    overrides: list[Override] = []
    problems = list(so_far)
    for cells in entries:
        try:
            overrides.append(_override(cells, spec))
        except InputError as error:
            problems += error.problems
    problems += _conflicts(overrides)
    if problems:
        raise InputError(sorted(problems, key=lambda problem: problem.place))
    return tuple(overrides)


def _override(cells: Cells, spec: Spec) -> Override:
    task = cells.by_key["task"].text if "task" in cells.by_key else ""
    readers: dict[str, Callable[[str], object]] = {
        "task": lambda text: _task(text, spec),
        "group": _group,
        "mark": lambda text: parse_mark(text, task, spec),
        "use": lambda text: tuple(filter(None, (name.strip() for name in re.split(r"[\n|]", text)))),
        "extension": lambda text: parse_extension(text, spec),
        "submitted": lambda text: parse_moment(text, spec),
        "submission": _digest,
    }
    values: dict[str, Any] = {}
    manual = any(each.manual for each in spec.tasks if each.id == task)
    problems = [Problem(cells.place, message) for message in _misfits(set(cells.by_key), manual)]
    for key, cell in cells.by_key.items():
        try:
            values["due" if key == "extension" else key] = readers.get(key, str)(cell.text)
        except ValueError as error:
            problems.append(Problem(cell.place, f"{key}: {error}"))
    if problems:
        raise InputError(problems)
    return Override(**values, place=cells.place)


def _misfits(keys: set[str], manual: bool) -> Iterator[str]:
    """`manual` says that the entry's task is one that a person marks, so that its mark overrules nothing."""
    if "group" in keys:
        if extra := sorted(keys - {"group", "comment", "reason"}):
            yield f'an entry for a group takes only "comment" and "reason". Remove {quoted(extra[0])}.'
        if "comment" not in keys:
            yield 'this entry for a group has no "comment".'
        return
    if "student" not in keys:
        yield 'this entry needs a "student" (an id from grades.csv) or a "group" (an id from the class page).'
    if not keys.intersection(DECISIONS):
        yield f"this entry decides nothing. Give one of: {', '.join(DECISIONS)}."
    elif "reason" not in keys and keys.intersection(DECISIONS) - ({"comment", "mark"} if manual else {"comment"}):
        yield 'this entry needs a "reason".' + (" The student sees it beside the mark." if "mark" in keys else "")
    if "task" in keys and keys.intersection(DECISIONS) and not keys & {"mark", "comment"}:
        yield '"task" goes only with "mark" or "comment": the other keys are for the whole submission. Remove it.'


def _conflicts(overrides: Iterable[Override]) -> Iterator[Problem]:
    first: dict[tuple[str, str], Override] = {}
    for override in overrides:
        mark = f"a mark for {quoted(override.task)}" if override.task else "a total"
        for what, value in ((mark, override.mark), ("an extension", override.due), ("a time", override.submitted)):
            if value is not None and (other := first.setdefault((override.student, what), override)) is not override:
                file = "" if other.place.file == override.place.file else f" of {other.place.file}"
                message = f"{quoted(override.student)} already has {what}, on line {other.place.line}{file}. Keep one."
                yield Problem(override.place, message)


def _task(text: str, spec: Spec) -> str:
    ids = [task.id for task in spec.tasks]
    if text not in ids:
        raise ValueError(f"there is no task {quoted(text)}. {suggestion(text, ids)} For the total, give no task.")
    return text


def without_placeholders(overrides: Iterable[Override]) -> tuple[tuple[Override, ...], list[str]]:
    """The overrides with no line that is the class page's placeholder, and a warning for each that had one."""
    kept, warnings = [], []
    for override in overrides:
        lines = override.comment.split("\n")
        if (own := [line for line in lines if line.strip() != _PLACEHOLDER]) != lines:
            override = replace(override, comment="\n".join(own).strip("\n"))
            said = f"{quoted(_PLACEHOLDER)} is the class page's placeholder, so no student is shown it."
            warnings.append(f"{override.place}: {said} Put your own words in its place, or remove it.")
        if override.student or override.comment:
            kept.append(override)
    return tuple(kept), warnings


def _group(text: str) -> str:
    if not re.fullmatch(r"g-[0-9a-f]+", text.lower()):
        raise ValueError(f"{quoted(text)} is not a group's id. Copy it from the class page: it looks like g-3fa9c1d2.")
    return text.lower()


def parse_mark(text: str, task_id: str, spec: Spec) -> Fraction:
    """A typed mark for the task, or with no task for the total. Raises ValueError with words for a person."""
    text = text.strip()
    # "3/5" is refused, as it could be three marks or 0.6; and so is "1,000".
    if not re.fullmatch(r"\d{1,9}(\.\d{0,20}|,\d\d?)?|\.\d{1,20}", text, re.ASCII):
        raise ValueError(f"expected the new mark as a number, such as 2 or 2.5, not {quoted(text)}.")
    mark = Fraction(text.replace(",", "."))
    shares = [each.marks for each in spec.tasks if task_id in ("", each.id)]
    most = sum(shares, Fraction(0))
    if shares and show_mark(mark) == show_mark(most) == text.replace(",", "."):
        return most  # A task worth 1/3 is shown as 0.33.
    if shares and mark > most:
        raise ValueError(f"{text} is more than the {show_mark(most)} that {task_id or 'the assignment'} is worth.")
    return mark


def parse_moment(text: str, spec: Spec) -> datetime:
    """A typed date and time, in the deadline's zone unless it has an offset. Raises ValueError with a remedy."""
    return with_offset(parse_time(text.strip()), spec.deadline.zone if spec.deadline else "")


def parse_extension(text: str, spec: Spec) -> datetime:
    """The new deadline, from a length such as "2 days" or from a time. Raises ValueError with a remedy."""
    text = text.strip()
    if spec.deadline is None:
        raise ValueError('the spec has no "deadline" to extend.')
    due, zone = spec.deadline.due, spec.deadline.zone
    found = re.fullmatch(r"\+?(\d{1,4}) *(minute|hour|day|week)s?", text.lower())
    if not found:
        if not re.match(r"\d+[-/.]\d+[-/.]\d", text):
            raise ValueError(
                f'expected a length such as "2 days" or "36 hours", or a new deadline, not {quoted(text)}.'
            )
        if (time := parse_moment(text, spec)) < due:
            raise ValueError(f"{text} is before the spec's deadline, {due:%Y-%m-%d %H:%M}.")
        return time
    # Days are the calendar's: 17:00 stays 17:00 when the clocks change.
    by_calendar = zone and found[2] in ("day", "week")
    extended = due.astimezone(ZoneInfo(zone) if by_calendar else UTC) + timedelta(**{f"{found[2]}s": int(found[1])})
    return extended.astimezone(UTC)


def _digest(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{6,64}", text.lower()):
        raise ValueError(f"{quoted(text)} is not a submission's hash. Copy it from the student's page under staff/.")
    return text.lower()
