"""From the files of one hand-in to a Submission."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from grader.formats.text import names_of
from grader.intake.broken_cells import broken_cell_note, cells_to_report, with_cells_restored
from grader.intake.bundle_files import CASES_FILE, is_from_the_selfcheck, untouched_side_copies
from grader.intake.by_hand import sources_by_hand
from grader.intake.candidates import Candidates
from grader.intake.choice import Choice, Chooser
from grader.intake.companions import Gathered, gather
from grader.intake.items import Item, Listing, Unreadable
from grader.intake.sources import Reader, TooLong, check_size
from grader.intake.wanted import Wanted, looks_like_python, wanted_by
from grader.intake.written_files import written_files
from grader.model.files import Location
from grader.model.results import Note, NoteKind
from grader.model.spec import Spec
from grader.model.submission import Submission

_ARCHIVES = frozenset({".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zipx", ".zst"})
_TEXT = frozenset({".txt", ".md", ".csv", ".json", ".py", ".zip", ".toml", ".cfg", ".ini", ".yml", ".yaml", ".whl", ""})
_MOST_REASONS = 8


@dataclass(frozen=True)
class Offer:
    """The files of a hand-in that may be the student's work."""

    items: list[Item]
    written: list[Item]
    """By its notebooks."""
    files: Candidates
    reader: Reader


def offer_of(listing: Listing, spec: Spec, only: Item | None = None) -> Offer:
    wanted = wanted_by(spec)
    reader = Reader(max([want.source_kb for want in wanted] or [task.limits.source_kb for task in spec.tasks]))
    not_work = "" if any(want.is_named(CASES_FILE) for want in wanted) else CASES_FILE
    untouched = untouched_side_copies(listing.items)
    items = _distinctly_named(
        [it for it in listing.items if not (it.base == not_work or is_from_the_selfcheck(it.base) or it in untouched)]
    )
    given = {file.name for want in wanted for task in want.tasks for file in task.files}
    given -= {want.pattern for want in wanted}
    written = written_files(items, wanted, reader)
    offered = [only, *(it for it in written if it.written_by is only)] if only else items + written
    files = Candidates([item for item in offered if item is only or item.base not in given], wanted, reader)
    return Offer(items, written, files, reader)


def assemble(
    id: str, listing: Listing, spec: Spec, use: Sequence[str] = (), *, own: bool = False, only: Item | None = None
) -> Submission:
    """Choose the answers, and gather what they need. `own`: a student's working folder. `only`: the one candidate."""
    if listing.refused or (own and not wanted_by(spec)):
        return Submission(id, review=tuple(listing.refused[:1]), digest=_digest(Gathered()))
    offer = offer_of(listing, spec, only)
    items, written, files, reader = offer.items, offer.written, offer.files, offer.reader
    wanted = files.wanted
    if not wanted:
        return Submission(id, digest=_digest(Gathered()), by_hand=sources_by_hand(spec, items, reader, Gathered()))
    choice = Chooser(files, own=own).choose(use)
    review = choice.review + _drop_unreadable(choice, reader, own)
    if not use:
        review += _rescuable(choice, files, listing.unread, own)
    gathered = gather(choice.chosen, items + written, reader, named_only=only is not None)
    notes = [Note("file", message) for message in choice.notes] + _reading_notes(gathered, reader)
    notes += _settle_broken_cells(gathered, choice, reader, spec)
    notes += [Note("file", _absence(want, [only] if only else items)) for want in choice.unanswered]
    if not review and not own:
        notes += [Note("file", reason) for reason in listing.unread[:_MOST_REASONS]]
    return Submission(
        id,
        sources=tuple(gathered.sources),
        chosen=tuple((want.pattern, gathered.names[choice.chosen[want]]) for want in wanted if want in choice.chosen),
        files=tuple(gathered.files),
        notes=tuple(dict.fromkeys(notes)),
        review=tuple(dict.fromkeys(review + gathered.review)),
        digest=_digest(gathered),
        paths=tuple(
            (name, path) for item, name in gathered.names.items() if name != (path := (item.written_by or item).name)
        ),
        # This is read last, so that it uses up no limit that a graded file needs.
        by_hand=() if own else sources_by_hand(spec, items, reader, gathered),
    )


def _distinctly_named(items: list[Item]) -> list[Item]:
    """Rename repeats: a zip can hold one name twice, and a person must be able to say which to use."""
    counts: dict[str, int] = {}
    named = []
    for item in items:
        count = counts[item.name] = counts.get(item.name, 0) + 1
        named.append(item if count == 1 else Item(f"copy {count}/{item.name}", item.size, item.open))
    return named


def _drop_unreadable(choice: Choice, reader: Reader, own: bool) -> list[str]:
    reasons = []
    for want, item in list(choice.chosen.items()):
        try:
            source = reader.decoded(item).source
            check_size(item.name, len(source.text.encode()) if source.cells else item.size, want.source_kb)
        except Unreadable as error:
            for_staff = " To allow it, raise `limits.source_kb`." if isinstance(error, TooLong) and not own else ""
            reasons.append(f"{error}{for_staff}")
            del choice.chosen[want]
    return reasons


def _reading_notes(gathered: Gathered, reader: Reader) -> list[Note]:
    notes = []
    sources = {source.name for source in gathered.sources}
    for item, name in gathered.names.items():
        if name not in sources:
            continue
        decoded = reader.decoded(item)
        if decoded.guessed_encoding:
            message = f"{name} is not saved as UTF-8, so its encoding was guessed: {decoded.guessed_encoding}."
            notes.append(Note(NoteKind.ENCODING, f"{message} In your editor, save it as UTF-8."))
        if cells := decoded.cells_with_magics:
            where = f"cell{'s' * (len(cells) > 1)} {names_of(list(map(str, cells)))}"
            line = next(line for line, cell in decoded.source.cells if cell == cells[0])
            message = "Magics, shell commands (% and !) and Colab's tools are not run."
            notes.append(Note("notebook", f"{message} They were left out of {where} of {name}.", Location(name, line)))
    return notes


def _settle_broken_cells(gathered: Gathered, choice: Choice, reader: Reader, spec: Spec) -> list[Note]:
    """Put back each cell with a syntax error that the cases should report, and give a note for each of the rest."""
    items = {name: item for item, name in gathered.names.items()}
    notes = []
    for at, source in enumerate(gathered.sources):
        if broken := reader.decoded(items[source.name]).broken:
            wants = [want for want, item in choice.chosen.items() if item is items[source.name]]
            restored = cells_to_report(source, broken, wants, spec) if wants else []
            gathered.sources[at] = with_cells_restored(source, restored)
            notes += [broken_cell_note(source, cell) for cell in broken if cell not in restored][:_MOST_REASONS]
    return notes


def _rescuable(choice: Choice, files: Candidates, unread: list[str], own: bool) -> list[str]:
    """Where a person might yet find an answer that is missing, or for which there is only a starter or a stray file."""
    others = [item for item in files.items if item.suffix not in _TEXT and not looks_like_python(item.base)]
    if not (others or unread) or (own and choice.chosen):
        return []
    lacking = choice.unanswered + [want for want, item in choice.chosen.items() if not files.is_attempt(item, want)]
    # A working folder holds much else, and a report beside some answers is no sign of another.
    is_crowded = own and len(files.items) > 1
    reasons = [] if is_crowded else list(unread)
    for item in others:
        is_named = any(want.resembles(item.base) for want in lacking)
        if item.suffix in _ARCHIVES and (is_named or not is_crowded):
            reasons.append(f"{item.name} is a kind of archive that is not read. Unpack it, or make it a .zip.")
        elif is_named or not (is_crowded or choice.chosen):
            reasons.append(f"{item.name} is not a Python file. If the code is in it, save that as a .py file.")
    patterns = names_of([want.pattern for want in lacking])
    return [f"Nothing answers {patterns}. {reason}" for reason in reasons[:_MOST_REASONS] if lacking]


def _absence(want: Wanted, items: list[Item]) -> str:
    if not items:
        return f"There is no {want.pattern}: nothing was handed in."
    return f"There is no {want.pattern} among the files handed in: {names_of([item.name for item in items])}."


def _digest(gathered: Gathered) -> str:
    digest = hashlib.sha256()
    contents = [(source.name, source.text.encode(errors="replace")) for source in gathered.sources]
    for name, data in sorted(contents) + sorted((file.name, file.data) for file in gathered.files):
        digest.update(f"{name}\0{len(data)}\0".encode(errors="replace"))
        digest.update(data)
    return digest.hexdigest()
