"""What to tell a student whose code did not run to its end."""

from collections.abc import Sequence

from grader.formats.text import clip, plural
from grader.judge.comparers import describe_error
from grader.model.files import Location, Source, line_name
from grader.model.observation import Blocked, Ending, Outcome
from grader.model.spec import Limits

_NOT_ALLOWED = {
    Blocked.NETWORK: "The grader does not allow code to use the network.",
    Blocked.PROCESS: "The grader does not allow code to start other programs or processes.",
    Blocked.SIGNAL: "The grader does not allow code to send signals to other processes.",
    Blocked.FILE: (
        "The grader only allows code to use plain files in its own folder. Use a bare name, such as 'data.txt'."
    ),
    Blocked.DESCRIPTORS: "The grader allows code about 1,000 open files at one time. Close each after use.",
}


def not_allowed(outcome: Outcome) -> str:
    return _NOT_ALLOWED[outcome.blocked] if outcome.blocked else ""


def error_location(outcome: Outcome) -> Location | None:
    return outcome.error.traceback[-1].location if outcome.error and outcome.error.traceback else None


def place_name(location: Location, sources: Sequence[Source]) -> str:
    """The first of the sources is the task's own file, which needs no naming."""
    source = next((each for each in sources if each.name == location.file), Source(location.file, ""))
    return line_name(source, location.line) + ("" if sources and source is sources[0] else f" of {location.file}")


def ending_message(outcome: Outcome, limits: Limits, sources: Sequence[Source]) -> str:
    location = error_location(outcome)
    where = f" on {place_name(location, sources)}" if location else ""
    match outcome.ending:
        case Ending.SYNTAX_ERROR if outcome.error:
            stop = "" if outcome.error.message.endswith(("?", ".")) else "."
            return f"Python can't read your code. It found a syntax error{where}: {outcome.error.message}{stop}"
        case Ending.RAISED if outcome.error:
            return f"Your code stopped with an error{where}. {describe_error(outcome.error)}"
        case Ending.MISSING:
            return f"Your file does not define `{clip(outcome.detail, 80)}`."
        case Ending.EXITED:
            return "Your code ended the whole program, as `exit()` does, before the case was over. Use `return`."
    if outcome.limit in _FIXED:
        return _FIXED[outcome.limit]
    if outcome.limit in _LIMITS:
        return _limit_message(outcome, limits)
    cause = f" ({clip(outcome.detail, 80)})" if outcome.detail else ""
    return f"Your code made Python itself crash{cause}."


def _limit_message(outcome: Outcome, limits: Limits) -> str:
    allowed = "the shorter time that a case gets once another has run out of time" if outcome.shortened else ""
    words = (_LIMITS | _LATE if outcome.finished_late else _LIMITS)[outcome.limit]
    cpu, wall = allowed or f"{limits.seconds:g} s of computing time", allowed or f"{limits.wall:g} s"
    return words.format(cpu=cpu, wall=wall, files=plural(limits.scratch_files, "file"), limits=limits)


_LATE = {
    "seconds": "Your code finished, but took more than {cpu}. Look for work that is done many times.",
    "wall_seconds": "Your code finished, but took more than {wall}. Look for a long `sleep`.",
}
_FIXED = {
    "replies": "Your code kept asking for input, and never finished. Look for a loop that never ends.",
    "drawing": "Your code drew more than the grader can compare. Look for a loop that never ends.",
}
"""Limits that a spec has no key for."""
_LIMITS = {
    "seconds": (
        "Your code did not finish in {cpu}, and was stopped. Check that it always gets to its end, and look for work "
        "that is done many times."
    ),
    "wall_seconds": "Your code was still waiting after {wall}. Look for a long `sleep`, or a wait that never ends.",
    "memory_mb": "Your code used up its {limits.memory_mb} MB of memory. Look for a list or string that keeps growing.",
    "output_kb": "Your code printed or wrote more than {limits.output_kb} KB. Look for a loop that never ends.",
    "scratch_mb": "Your code wrote more than {limits.scratch_mb} MB of files. Look for a loop that never ends.",
    "scratch_files": "Your code made more than {files} or folders, or nested them too deeply.",
    "threads": "Your code started more than {limits.threads} threads.",
    "result_kb": "Your code gave a value of more than {limits.result_kb} KB, which is too large to compare.",
    "result_depth": "Your code gave a value nested more than {limits.result_depth} deep, which is too deep to compare.",
}
