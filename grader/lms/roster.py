"""Who should have handed in: a plain list of students, or the sheet that an LMS gives out for marks."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.formats.tables import Row, Table, heading_key, read_table
from grader.formats.text import common_start, names_of
from grader.intake.dates import read_date, zone_of
from grader.intake.entries import Entry, Intake, Layout
from grader.lms.roster_forms import HEADINGS, Form, Member, read_list
from grader.lms.systems import NO_LMS, SYSTEMS, Lms
from grader.model.errors import InputError
from grader.model.overrides import LmsDeadline
from grader.model.spec import Spec


@dataclass(frozen=True)
class Gradebook:
    """An LMS's sheet, with whose mark goes in which row."""

    lms: Lms
    form: Form
    owners: dict[int, str]
    """The id of the entry for each student's row, by the row's line."""


@dataclass(frozen=True)
class Roster:
    """What a roster adds to a class. With no roster, it is empty."""

    entries: tuple[Entry, ...] = ()
    """Everyone who handed in, with the names and times that the roster adds."""
    absent: tuple[Entry, ...] = ()
    """On the roster, with nothing handed in."""
    unlisted: tuple[Entry, ...] = ()
    """Handed in, and not on the roster."""
    warnings: tuple[str, ...] = ()
    gradebook: Gradebook | None = None
    deadlines: tuple[LmsDeadline, ...] = ()
    """Of those who handed in, and have an extension or an override in Moodle."""
    drafts: tuple[Entry, ...] = ()
    """Their work is in the download, but they never submitted it."""
    by_group: bool = False
    """Each entry is a group's."""


def read_roster(path: Path, intake: Intake, spec: Spec, column: str = "") -> Roster:
    """Match a roster's rows to those who handed in. `column` is the assignment's title or id in a Canvas gradebook."""
    lms, form = _read_form(read_table(path, HEADINGS), intake, spec, column)
    warnings = list(form.table.warnings)
    groups = _by_group(form, intake.entries) if lms is SYSTEMS.get(intake.layout) else {}
    found, id_column = (groups, None) if groups else _match(lms, form, intake, warnings)
    if not found:
        ids = names_of([entry.id for entry in intake.entries], 3)
        raise InputError.at(path, f"no row matches anyone who handed in ({ids}). Is it the sheet of this assignment?")
    members: dict[str, list[Member]] = {}
    for member in form.members:
        if member.row.line in found:
            members.setdefault(found[member.row.line].id, []).append(member)
    absent = _absent([it for it in form.members if it.row.line not in found], id_column, intake)
    entries = tuple(_informed(it, members[it.id][0], spec) if it.id in members else it for it in intake.entries)
    if lms.where_times_are and spec.deadline:
        untimed = [it.id for it in entries if it.id in members and not it.hand_ins[-1].submitted_at]
        if untimed:
            warnings.append(f"{path.name} has no submission time that can be read for {names_of(untimed)}.")
    if missed := [absent[it.row.line].id for it in form.members if it.row.line in absent and read_date(it.submitted)]:
        warnings.append(f"{path.name} shows a submission that is not in the download for {names_of(missed)}.")
    deadlines, on_deadlines = lms.find_deadlines(form, members, spec)
    drafts = set(lms.find_drafts(form, members))
    owners = {line: entry.id for line, entry in (found | absent).items()}
    return Roster(
        entries,
        tuple(absent.values()),
        tuple(entry for entry in entries if entry.id not in members),
        (*warnings, *on_deadlines),
        Gradebook(lms, form, owners) if lms.sheet else None,
        deadlines=tuple(deadlines),
        drafts=tuple(entry for entry in entries if entry.id in drafts),
        by_group=bool(groups),
    )


def _read_form(table: Table, intake: Intake, spec: Spec, column: str) -> tuple[Lms, Form]:
    """Read the table as an LMS's sheet, or else as a plain list, with one row for each student."""
    sheets = ((lms, form) for lms in SYSTEMS.values() if (form := lms.read_sheet(table, spec, column)))
    lms, form = next(sheets, None) or (NO_LMS, read_list(table, {_key(entry.id) for entry in intake.entries}))
    if column and not lms.many_assignments:
        raise table.error("a column can be chosen only in a Canvas gradebook, and this is not one.")
    if not form.members:
        raise table.error("this lists no students.")
    seen: dict[object, Member] = {}
    for member in form.members:
        first = seen.setdefault(member.id or member.row.line, member)
        if first is not member and (lms.sheet or heading_key(first.name) != heading_key(member.name)):
            raise form.table.error(f"{member.id} is also on line {first.row.line}. Keep one row each.", member.row)
    return lms, replace(form, members=tuple(seen.values()))


def _match(lms: Lms, form: Form, intake: Intake, warnings: list[str]) -> tuple[dict[int, Entry], int | None]:
    """The entry for each row that has one, by line; and the column whose ids matched, unless it was the LMS's own."""
    own_ids = _pair(((it.row, it.id) for it in form.members), intake.entries)
    if lms is SYSTEMS.get(intake.layout):
        return _checked(form, own_ids, warnings) if lms.names_agree else own_ids, None
    paired = ((_pair(((it.row, it.row.text(at)) for it in form.members), intake.entries), at) for at in form.id_columns)
    best, best_column = max([(own_ids, None), *paired], key=lambda each: len(each[0]))
    # An LMS's own numbers are on no other list, so one that matches does so by chance.
    if lms is NO_LMS and SYSTEMS.get(intake.layout, NO_LMS).own_ids:
        named = _by_name(form.members, intake.entries)
        if len(named) > len(best):
            warnings.append("The roster has none of the download's ids, so students were matched by name.")
            return named, None
    if not best and intake.layout is Layout.GIT:
        return _by_repository(form, intake.entries, warnings)
    return best, best_column


def _by_repository(form: Form, entries: Sequence[Entry], warnings: list[str]) -> tuple[dict[int, Entry], int | None]:
    """Match rows to clones named `ASSIGNMENT-LOGIN`. A bare number is no login: it may be anything, such as a row's."""
    ids = [entry.id for entry in entries]
    shared = ids[0][: common_start(min(ids), max(ids))]
    best: tuple[dict[int, Entry], int | None, str] = {}, None, ""
    for prefix in (shared[: at + 1] for at, sign in enumerate(shared) if sign in "-_"):
        for column in form.id_columns:
            logins = ((it.row, it.row.text(column)) for it in form.members)
            paired = _pair(((row, prefix + text) for row, text in logins if text and not text.isdigit()), entries)
            if len(paired) > len(best[0]):
                best = paired, column, prefix
    if best[0]:
        warnings.append(f'Clones were matched to the roster without the "{best[2]}" that starts their names.')
    return best[:2]


def _pair(cells: Iterable[tuple[Row, str]], entries: Sequence[Entry]) -> dict[int, Entry]:
    """Match rows to entries by id: exactly, or else as a spreadsheet may have changed it, if that leaves no doubt."""
    cells = [(row, text) for row, text in cells if text]
    exact, texts = {entry.id: entry for entry in entries}, Counter(text for _, text in cells)
    paired = {row.line: exact[text] for row, text in cells if text in exact and texts[text] == 1}
    taken = {entry.id for entry in paired.values()}
    rows = [(_key(text), row) for row, text in cells if row.line not in paired]
    return paired | _one_to_one(rows, [(_key(entry.id), entry) for entry in entries if entry.id not in taken])


def _one_to_one(rows: list[tuple[str, Row]], entries: list[tuple[str, Entry]]) -> dict[int, Entry]:
    row_keys, entry_keys = Counter(key for key, _ in rows), Counter(key for key, _ in entries)
    single = {key: entry for key, entry in entries if key and entry_keys[key] == 1 == row_keys[key]}
    return {row.line: single[key] for key, row in rows if key in single}


def _key(id: str) -> str:
    """Normalise an id: an address stands for its login, and a spreadsheet turns 007 into 7 or 7.0."""
    key = unicodedata.normalize("NFKC", id).casefold().removeprefix("'").partition("@")[0].strip()
    digits = key.removesuffix(".0").removesuffix(",0")
    return (digits.lstrip("0") or "0") if digits.isdigit() else key


def _by_name(members: Sequence[Member], entries: Sequence[Entry]) -> dict[int, Entry]:
    """Match rows to entries by name: `Last, First`, `First Last` or `lastfirst`. Namesakes stay unmatched."""
    names = {heading_key(entry.name) for entry in entries}
    rows = []
    for member in members:
        words = member.name.replace(",", " ").split()
        turns = (heading_key("".join(words[cut:] + words[:cut])) for cut in range(len(words)))
        rows.append((next((turn for turn in turns if turn in names), ""), member.row))
    return _one_to_one(rows, [(heading_key(entry.name), entry) for entry in entries])


def _by_group(form: Form, entries: Sequence[Entry]) -> dict[int, Entry]:
    """Match rows to entries by their group's name, since a group's id may by chance be some participant's too."""
    counts = Counter(heading_key(entry.name) for entry in entries)
    groups = {heading_key(it.name): it for it in entries if counts[heading_key(it.name)] == 1}
    found = {it.row.line: groups[key] for it in form.members if (key := heading_key(it.group)) and key in groups}
    return found if 2 * len({entry.id for entry in found.values()}) >= len(entries) else {}


def _checked(form: Form, found: dict[int, Entry], warnings: list[str]) -> dict[int, Entry]:
    """Return the matches, with a warning of those whose names differ. If most differ, refuse the sheet."""
    odd = [
        f"{member.id} ({entry.name} or {member.name})"
        for member in form.members
        if (entry := found.get(member.row.line))
        and member.name
        and _words(entry.name)
        and _words(entry.name).isdisjoint(_words(f"{member.name} {member.row.text(form.id_columns[0])}"))
    ]
    if 2 * len(odd) > len(found):
        raise form.table.error(f"its names are not those in the download: {names_of(odd, 3)}. Download both again.")
    if odd:
        warnings.append(f"The download and the worksheet name these participants differently: {names_of(odd)}.")
    return found


def _words(name: str) -> set[str]:
    plain = "".join(it for it in unicodedata.normalize("NFKD", name) if not unicodedata.combining(it))
    return {word for part in plain.split() if (word := "".join(filter(str.isalpha, part.casefold())))}


def _absent(members: list[Member], id_column: int | None, intake: Intake) -> dict[int, Entry]:
    taken = {entry.id.casefold() for entry in intake.entries}
    absent = {}
    for member in members:
        id = member.row.text(id_column) or member.id or member.name or f"line {member.row.line}"
        if id.casefold() in taken:
            id = f"{id} (line {member.row.line})"
        taken.add(id.casefold())
        absent[member.row.line] = Entry(id, member.name)
    return absent


def _informed(entry: Entry, member: Member, spec: Spec) -> Entry:
    *earlier, last = entry.hand_ins
    if not last.submitted_at and not last.is_clone and (time := read_date(member.submitted)):
        last = replace(last, submitted_at=time.replace(tzinfo=zone_of(spec)))
    # Moodle's download names a group, or hides a name on purpose.
    name = entry.name if entry.feedback_prefix and entry.name else member.name or entry.name
    return replace(entry, name=name, hand_ins=(*earlier, last))
