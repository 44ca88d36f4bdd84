"""Which of a submission's code runs for a task, and what to tell the student about how it loaded."""

import re
import sys
from collections.abc import Iterator, Sequence

from grader.judge.endings import place_name
from grader.model.files import Location, Source
from grader.model.observation import Outcome
from grader.model.results import Note
from grader.model.submission import Submission
from grader.sandbox.steps import Program

_REASONS = {
    "prompted": "asks for input",
    "exited": "ends the program",
    "overran": "does not finish",
    "raised": "raises an error",
}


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
    text = "\n".join(other.text for other in submission.sources if other is not source)
    aliases = [name, *re.findall(rf"\bimport {name} as (\w+)", text)]
    used = set(re.findall(rf"\b(?:{'|'.join(aliases)})\.(?!py\b)(\w+)", text))
    for names in re.findall(rf"\bfrom {name} import ([\w, (]+)", text):
        used |= set(re.findall(r"(?:^|[,(])\s*(\w+)", names))
    defined = set(re.findall(r"^(?:def |class )?(\w+) ?[(:=]", source.text, re.MULTILINE))
    if re.search(rf"\bfrom {name} import \*", text):
        used |= defined & set(re.findall(r"\w+", text))
    return not (used and used <= defined)


def shadowing_notes(submission: Submission) -> Iterator[Note]:
    for source in submission.sources:
        if (name := _library_name(source)) and source.name not in dict(submission.chosen):
            message = (
                f"Your file {source.name} has the name of Python's own `{name}` module, and can hide it. Rename it."
            )
            yield Note("shadowed_module", message, Location(source.name, 1))


def loading_note(loaded: Outcome, sources: Sequence[Source]) -> Note | None:
    """Names the first top-level line that was abandoned."""
    if not loaded.abandoned:
        return None
    first = loaded.abandoned[0]
    place = place_name(first.location, sources)
    what = _REASONS.get(first.reason, "does not finish") + (f" ({first.detail})" if first.detail else "")
    advice = "Put code that tries out your functions under `if __name__ == '__main__':`."
    if first.detail.startswith(("ModuleNotFoundError", "ImportError")):
        advice = "Hand in that module too, or take the import out."
    elif " has a syntax error on line " in first.detail:
        advice = "Correct that first."
    message = f"When your file is imported, {place} {what}, so the grader skipped it. {advice}"
    return Note("top_level", message, first.location)
