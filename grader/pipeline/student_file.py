"""Which of a submission's code runs for a task, and what to tell the student about the files that don't."""

import ast
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.formats.decoding import decode_source
from grader.formats.outline import outline
from grader.judge.endings import ending_message, error_location, place_name
from grader.model.files import File, Location, Source
from grader.model.key import Key
from grader.model.observation import Outcome
from grader.model.results import Note, NoteKind
from grader.model.spec import Case, CaseKind, Spec, Task
from grader.model.submission import Submission
from grader.pipeline.broken_blocks import without_broken_blocks
from grader.pipeline.top_level import loading_note
from grader.sandbox.steps import Program


class StudentFile:
    """The code that answers one `file` of the spec, shared by the tasks that name it."""

    def __init__(self, whole: Program, spec: Spec) -> None:
        self.whole, self._spec = whole, spec
        main, self.broken = without_broken_blocks(whole.main) if spec.syntax_errors == "partial" else (whole.main, [])
        self.mended = replace(whole, main=main) if self.broken else whole
        """Without the `broken` blocks, which don't compile."""
        self.loaded: Outcome | None = None
        self.notes: list[Note] = []
        if self.broken:
            location = Location(main.name, self.broken[0].line)
            where = place_name(location, [main])
            message = f"There is a syntax error on {where}. The grader left that part out and marked the rest."
            self.notes.append(Note(NoteKind.SYNTAX_ERROR, message, location))

    def program_for(self, case: Case) -> Program:
        """The code that the case runs. A whole program has to compile as it stands."""
        return self.whole if case.kind is CaseKind.PROGRAM else self.mended

    def note_loading(self, task: Task, loaded: Outcome) -> None:
        """Keep how the file loaded, and note what its top level did, unless it is a program and so is meant to."""
        self.loaded = loaded
        siblings = (each for each in self._spec.tasks if each.file == task.file)
        if any(case.kind is CaseKind.PROGRAM for each in siblings for case in each.cases):
            return
        if loaded.error and all(case.hidden for case in task.cases):
            message = ending_message(loaded, task.limits, [self.mended.main])
            self.notes.append(Note(NoteKind.TOP_LEVEL, message, error_location(loaded)))
        if loaded.lacks and loaded.abandoned:
            message = f"Your file needs {loaded.lacks} as it loads, which the grader can't provide here. That is not "
            self.notes.append(Note(NoteKind.TOP_LEVEL, message + "a mistake of yours. The grader ran the rest."))
        elif note := loading_note(loaded, (self.mended.main, *self.mended.modules)):
            self.notes.append(note)


def student_files(key: Key, submission: Submission) -> dict[str, StudentFile]:
    """The code for each `file` that has cases to run. One that nothing answers is left out."""
    files, chosen = {}, dict(submission.chosen)
    for file in {each.task.file for each in key.tasks if each.cases}:
        if main := next((source for source in submission.sources if source.name == chosen.get(file)), None):
            others = (each for each in submission.sources if each is not main and not _is_in_the_way(each, submission))
            files[file] = StudentFile(Program(main, tuple(others), submission.files), key.spec)
    return files


def _library_name(source: Source) -> str:
    name = source.name.removesuffix(".py")
    return name if name in sys.stdlib_module_names else ""


def _is_in_the_way(source: Source, submission: Submission) -> bool:
    """Whether it hides a library by accident. A `queue.py` that defines all that is taken from `queue` is meant."""
    name = _library_name(source)
    if not name:
        return False
    defined = {name for statement in outline(source.text) for name in statement.binds}
    used = {each for other in submission.sources if other is not source for each in _taken(other, name, defined)}
    return not (used and used <= defined)


def _taken(source: Source, module: str, defined: set[str]) -> Iterator[str]:
    """The members of the module that the source uses. Of those that `import *` may bring, only `defined` count."""
    nodes = [node for statement in outline(source.text) for node in statement.nodes]
    imports = [alias for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    aliases = {alias.asname or module for alias in imports if alias.name == module}
    for node in nodes:
        match node:
            case ast.Attribute(ast.Name(owner), member) if owner in aliases:
                yield member
            case ast.ImportFrom(str(origin), [ast.alias("*")]) if origin == module:
                yield from defined & {each.id for each in nodes if isinstance(each, ast.Name)}
            case ast.ImportFrom(str(origin), names) if origin == module:
                yield from (alias.name for alias in names)


def shadowing_notes(submission: Submission) -> Iterator[Note]:
    for source in submission.sources:
        if (name := _library_name(source)) and source.name not in dict(submission.chosen):
            message = (
                f"Your file {source.name} has the name of Python's own `{name}` module, and can hide it. Rename it."
            )
            yield Note("shadowed_module", message, Location(source.name, 1))


def replacement_notes(task: Task, program: Program) -> Iterator[Note]:
    """A note for each given file that the student changed, since it is the task's copy that ran."""
    for given in task.files:
        if _differs(given, program.modules, program.files):
            message = f"Your {given.name} was not used: the grader replaced it with the one that the task gives."
            advice = " Put your own code in the file that the task asks for." if given.name.endswith(".py") else ""
            yield Note(NoteKind.REPLACED_FILE, message + advice)


def _differs(given: File, modules: Sequence[Source], files: Sequence[File]) -> bool:
    return any(
        each.name == given.name and each.text.split() != decode_source(given.data)[0].split() for each in modules
    ) or any(
        each.name == given.name and each.data != given.data and each.data.splitlines() != given.data.splitlines()
        for each in files
    )
