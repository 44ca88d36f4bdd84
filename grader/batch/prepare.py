"""All that is read and checked before anyone is marked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

from grader.batch.assignment import Assignment, Batch
from grader.batch.notices import unknown_student
from grader.batch.options import Options
from grader.batch.outputs import MARKING_SHEET, report_names
from grader.batch.store.basis import spec_stamp
from grader.batch.store.cache import Cache, key_stamp, read_cached_key
from grader.batch.store.folder import Folder
from grader.batch.store.hashes import grader_stamp, interpreter_stamp, stamp, task_stamps
from grader.batch.store.ledger import ledger_format
from grader.batch.terminal import Terminal
from grader.formats.decoding import guess_warning
from grader.intake.entries import Entry
from grader.intake.students import find_students
from grader.lms.roster import Roster, read_roster
from grader.lms.systems import NO_LMS, SYSTEMS
from grader.marks.lateness import last_moment, own_deadline
from grader.marks.merging import Marking
from grader.marks.misfits import misfits, overruled_overrides
from grader.model.errors import InputError, Problem
from grader.model.key import Key
from grader.model.overrides import LmsDeadline, Override
from grader.model.spec import Spec
from grader.pipeline.provenance import run_of
from grader.pipeline.scope import briefly
from grader.report.class_page import Notice
from grader.sandbox.backends.choice import identity_of
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.selftest import require_confinement
from grader.spec.load import find_specs, load_spec
from grader.spec.marker_files import find_marker_files, read_marker_file, unread_marker_files
from grader.spec.overrides_file import load_overrides

T = TypeVar("T")
U = TypeVar("U")


def prepare(
    spec_path: Path, submissions: Path, out: Path | None, options: Options, sandbox: Sandbox, display: Terminal
) -> list[Batch]:
    """Read and check each spec with its class. Raises InputError with the problems of every spec."""
    course = spec_path.is_dir()
    if course and options.overrides:
        raise InputError.at(spec_path, "--overrides is for one spec. Put each NAME.overrides.yaml beside its spec.")
    if options.xlsx:
        from grader.report.workbook import require_xlsx

        require_xlsx()
    if not submissions.exists():
        raise InputError.at(submissions, "there is no such file or folder of submissions.")
    specs = _each(find_specs(spec_path), load_spec)
    if sandbox.confined:
        own_files = [Path(path) for spec in specs for path in (spec.path, *spec.reference_paths)]
        require_confinement(sandbox, [*own_files, submissions, *([out] if out and out.exists() else [])])

    def prepare_one(spec: Spec) -> Batch | None:
        folder = Folder(out if out and not course else (out or Path("reports")) / spec.name)
        if options.overrides and options.overrides.resolve() == (folder.path / MARKING_SHEET).resolve():
            message = f"each run replaces this file. Move it beside the spec, as {spec.name}.overrides.csv."
            raise InputError.at(options.overrides, message)
        ledger_format(folder.ledger)  # A folder of a newer grader is refused before anything in it is touched.
        assignment = _assignment(spec, folder, options, sandbox)
        handed_in = _class_of(spec, submissions) if course else submissions
        if handed_in is None:
            display.say(f"{spec.name} is left out: there is no {submissions / spec.name} or {spec.name}.zip.")
            return None
        _refuse_inside(folder, handed_in)
        batch = _batch(assignment, handed_in, options)
        if course and batch.roster.gradebook:
            raise InputError.at(options.roster, "an LMS's sheet is filled in for one assignment. Name one spec.")
        folder.check(report_names(batch, options.xlsx))
        return batch

    batches = [batch for batch in _each(specs, prepare_one) if batch]
    if not batches:
        message = f"with a folder of specs, this needs a folder or zip named after each, such as {specs[0].name}."
        raise InputError.at(submissions, message)
    return _with_students(batches, options.students, submissions) if options.students else batches


def _with_students(batches: Sequence[Batch], students: Sequence[str], submissions: Path) -> list[Batch]:
    known = {entry.id: entry.name for batch in batches for entry in batch.entries}
    for student in students:
        if student not in known:
            raise InputError.at(submissions, unknown_student(student, known))
    return [batch for batch in batches if any(entry.id in students for entry in batch.entries)]


def _each(items: Iterable[T], prepare_one: Callable[[T], U]) -> list[U]:
    prepared: list[U] = []
    problems: list[Problem] = []
    for item in items:
        try:
            prepared.append(prepare_one(item))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(problems)
    return prepared


def _class_of(spec: Spec, course: Path) -> Path | None:
    found = [path for path in (course / spec.name, course / f"{spec.name}.zip") if path.exists()]
    if len(found) > 1:
        raise InputError.at(found[0], f"both this and {found[1].name} hold submissions for {spec.name}. Move one.")
    return found[0] if found else None


def _refuse_inside(folder: Folder, submissions: Path) -> None:
    out, handed_in = folder.path.resolve(), submissions.resolve()
    if out.is_relative_to(handed_in):
        message = f"this is inside {submissions}, where reports would be taken for a student. Choose another --out."
        raise InputError.at(folder.path, message)


def _assignment(spec: Spec, folder: Folder, options: Options, sandbox: Sandbox) -> Assignment:
    setting = {
        "Python": interpreter_stamp(options.python, sandbox.python_version),
        "grader": grader_stamp(),
        "confinement": stamp(sandbox.confined),
        "sandbox": identity_of(sandbox.kind),
    }
    overrides, warnings = load_overrides(spec, options.overrides)
    markers = _each(find_marker_files(spec), partial(read_marker_file, spec=spec))
    warnings += [guess_warning(*each) for each in spec.guessed_encodings]
    warnings += [*unread_marker_files(spec), *misfits(spec, markers)]
    spec = replace(spec, guessed_encodings=())  # How a file was saved is no part of the key, nor of any stamp.
    cached = None if options.no_cache else read_cached_key(folder.key, key_stamp(spec, stamp(setting)), spec)
    key, on_references = (cached, ()) if cached else _checked_key(spec, sandbox)
    graded_by = briefly(key) if options.brief else key
    by_student: dict[str, list[Override]] = {}
    for override in overrides:
        if override.student:
            by_student.setdefault(override.student, []).append(override)
    marking = Marking(spec, markers, by_student)
    return Assignment(
        key=key,
        run=run_of(key, sandbox, hidden_released=options.release_hidden),
        folder=folder,
        cache=Cache(folder.cache, graded_by, task_stamps(graded_by, stamp(setting))),
        python=options.python,
        basis={"spec": spec_stamp(key), "reference": key.reference_digest, **setting},
        overrides={id: said for id in by_student | marking.decisions if (said := marking.overrides_of(id))},
        group_comments=[override for override in overrides if override.group],
        # Building a key can write the locked inputs, so this stamp is taken afterwards.
        new_key="" if cached else key_stamp(spec, stamp(setting)),
        on_references=on_references,
        warnings=warnings,
        overruled=list(overruled_overrides(marking, overrides)),
    )


def _checked_key(spec: Spec, sandbox: Sandbox) -> tuple[Key, Sequence[Notice]]:
    # A regrade seldom needs these, nor all that they import.
    from grader.batch.reference_check import check_references
    from grader.key.build import build_key

    key = build_key(spec, sandbox)
    return key, check_references(key, sandbox)


def _batch(assignment: Assignment, handed_in: Path, options: Options) -> Batch:
    spec = assignment.key.spec
    intake = find_students(handed_in, spec, git_before=_git_deadlines(assignment) if options.at_deadline else None)
    lms, warnings = SYSTEMS.get(intake.layout, NO_LMS), (*assignment.warnings, *intake.warnings)
    if options.roster is None:
        return Batch(assignment, intake.entries, lms, warnings, Roster())
    roster = read_roster(options.roster, intake, spec, column=options.column)
    entries, warnings = (*roster.entries, *roster.absent), (*warnings, *roster.warnings)
    clones = {entry.id for entry in roster.entries if options.at_deadline and entry.hand_ins[0].is_clone}
    deadlines = [replace(each, chose_the_commit=each.student in clones) for each in roster.deadlines]
    assignment = _with_deadlines(assignment, deadlines)
    if clones:
        cut_off = _git_deadlines(assignment)
        entries = tuple(_taken_before(each, cut_off(each.id)) if each.id in clones else each for each in entries)
    return Batch(assignment, entries, lms, warnings, roster)


def _with_deadlines(assignment: Assignment, deadlines: Iterable[LmsDeadline]) -> Assignment:
    """Add the deadlines to each student's overrides, so that a change in the sheet marks that student again."""
    joined = {each.student: [*assignment.overrides.get(each.student, ()), each] for each in deadlines}
    return replace(assignment, overrides={**assignment.overrides, **joined})


def _taken_before(clone: Entry, cut_off: datetime | None) -> Entry:
    return replace(clone, hand_ins=tuple(replace(each, before=cut_off) for each in clone.hand_ins))


def _git_deadlines(assignment: Assignment) -> Callable[[str], datetime | None]:
    spec = assignment.key.spec
    if spec.deadline is None:
        raise InputError.at(spec.path, '--at-deadline needs a "deadline" in the spec.')

    def cut_off(student: str) -> datetime | None:
        deadline = own_deadline(spec.deadline, assignment.overrides.get(student, ()))
        return last_moment(deadline) if deadline else None

    return cut_off
