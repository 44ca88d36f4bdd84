"""Every question of an export: translated, tried in the sandbox, and written without loss to what is there."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element

from grader.authoring.coderunner.questions import NotCarried, Question, read_question, title_of
from grader.authoring.coderunner.translation import file_stem, translate
from grader.key.build import build_key
from grader.model.errors import InputError, Place, Problem
from grader.model.files import write_whole
from grader.sandbox.sandbox import Sandbox
from grader.spec.load import load_spec
from grader.spec.paths import to_system

SPECS, FAULTY_SPECS = "specs", "needs_review"


@dataclass(frozen=True)
class Imported:
    """What became of one question."""

    title: str
    spec: str = ""
    """Its spec's path in the course; empty if it was not carried over."""
    reasons: tuple[str, ...] = ()
    """Why it was not carried over, or why its spec can't be used yet."""
    notes: tuple[str, ...] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)


def import_questions(quiz: Element, sandbox: Sandbox) -> Iterator[Imported]:
    taken: set[str] = set()
    for element in quiz.iterfind("question"):
        if element.get("type") == "category":
            continue
        try:
            question = read_question(element)
            taken.add(stem := file_stem(question, taken))
            yield _import(question, stem, sandbox)
        except NotCarried as reason:
            yield Imported(title_of(element), reasons=(str(reason),))


def _import(question: Question, stem: str, sandbox: Sandbox) -> Imported:
    """Translate and try a question. A faulty spec stays out of specs/, where it would stop the whole course."""
    text, files = translate(question, stem, as_program=False)
    faults = _faults(stem, text, files, sandbox)
    if faults:
        other, _ = translate(question, stem, as_program=True)
        if other != text and not _faults(stem, other, files, sandbox):
            text, faults = other, ()
    spec = f"{FAULTY_SPECS if faults else SPECS}/{stem}.yaml"
    return Imported(question.title, spec, faults, question.notes, {spec: text.encode(), **files})


def _faults(stem: str, text: str, files: Mapping[str, bytes], sandbox: Sandbox) -> tuple[str, ...]:
    with tempfile.TemporaryDirectory(prefix="grader-import-") as folder:
        spec = f"{FAULTY_SPECS}/{stem}.yaml"
        write_course(Path(folder), {spec: text.encode(), **files}, force=False)
        try:
            build_key(load_spec(Path(folder, to_system(spec))), sandbox)
        except InputError as error:
            return tuple(str(problem).replace(folder + os.sep, "") for problem in error.problems)
    return ()


def write_course(out: Path, files: Mapping[str, bytes], force: bool) -> None:
    """Write all the files or none. Specs come last, so that none names a file that isn't there yet."""
    problems = [problem for name, data in files.items() if (problem := _obstacle(out / to_system(name), data, force))]
    if problems:
        raise InputError([*problems, Problem(Place(), "Nothing was written.")])
    for name in sorted(files, key=lambda name: name.startswith((SPECS, FAULTY_SPECS))):
        path = out / to_system(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, files[name])


def _obstacle(path: Path, data: bytes, force: bool) -> Problem | None:
    for folder in path.parents:
        if os.path.lexists(folder) and not folder.is_dir():
            return Problem(Place(str(folder)), "a folder is needed here, and this is a file. Choose another --out.")
    if path.is_dir():
        return Problem(Place(str(path)), "a file is needed here, and this is a folder. Choose another --out.")
    if force or not os.path.lexists(path) or (path.is_file() and path.read_bytes() == data):
        return None
    return Problem(Place(str(path)), "this exists and differs. Choose another --out, or replace it with --force.")
