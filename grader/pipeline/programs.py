"""Which of a submission's code runs for a task, and what to tell the student about the files that don't."""

import ast
import sys
from collections.abc import Iterator, Sequence

from grader.formats.decoding import decode_source
from grader.formats.outline import outline
from grader.model.files import File, Location, Source
from grader.model.results import Note
from grader.model.spec import Task
from grader.model.submission import Submission
from grader.sandbox.steps import Program


def program_for(submission: Submission, file: str) -> Program | None:
    name = dict(submission.chosen).get(file)
    main = next((source for source in submission.sources if source.name == name), None)
    if main is None:
        return None
    others = (source for source in submission.sources if source is not main)
    return Program(main, tuple(source for source in others if not _is_in_the_way(source, submission)), submission.files)


def _library_name(source: Source) -> str:
    name = source.name.removesuffix(".py")
    return name if name in sys.stdlib_module_names else ""


def _is_in_the_way(source: Source, submission: Submission) -> bool:
    """A stray `random.py` is left out. A `queue.py` that defines all that the student takes from `queue` is meant."""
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
    """The student changed a file that the task gives, and it is the task's copy that ran."""
    for given in task.files:
        if _differs(given, program.modules, program.files):
            message = f"Your {given.name} was not used: the grader replaced it with the one that the task gives."
            advice = " Put your own code in the file that the task asks for." if given.name.endswith(".py") else ""
            yield Note("replaced_file", message + advice)


def _differs(given: File, modules: Sequence[Source], files: Sequence[File]) -> bool:
    return any(
        each.name == given.name and each.text.split() != decode_source(given.data)[0].split() for each in modules
    ) or any(
        each.name == given.name and each.data != given.data and each.data.splitlines() != given.data.splitlines()
        for each in files
    )
