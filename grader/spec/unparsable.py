"""Why YAML could not parse a line, and how to write it so that it can."""

import re

import yaml

from grader.formats.text import clip, plural
from grader.model.errors import Place, Problem
from grader.spec.yaml_nodes import Document

LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader

_ENTRY = re.compile(r" *(?:- +)*(?:(?P<key>[\w./-]+): +|(?<=- ))(?P<value>\S.*)")
NON_BREAKING = "there is a non-breaking space here, as in text pasted from a web page. Retype the line's spaces."
_SLIPS = (
    (r"`(?=``)", "this is a Markdown code fence. Remove it, and the one at the end."),
    (r"[ -]*(\w+: *)?\t", "there is a tab here, and YAML lays out only with spaces. Replace each tab with spaces."),
    (r"[ -]*(\w+:)?\xa0", NON_BREAKING),
    (r"[ -]*[a-z_]+:(?=\S)", "YAML needs a space after the colon. Add one."),
)


class Unparsable(Exception):
    def __init__(self, reason: str, marks: list[tuple[int, int]], certain: bool = False) -> None:
        self.reason = reason
        self.marks = marks
        """The line and column where YAML gave up, then those of the construct that it was in."""
        self.certain = certain
        """The fault is in the value at the mark, although its syntax is sound."""


def as_block(key: str, value: str) -> str:
    """The lines that always work, to end a message with."""
    return f"\n    {key}: |\n      {clip(value, 200)}" if key else f"\n    - |\n      {clip(value, 200)}"


def explain(document: Document, failure: Unparsable) -> tuple[Problem, str | None]:
    """The problem, and if one value is to blame, the text with filler for that value so that reading can go on."""
    lines = document.text.split("\n")
    marks = [(min(line, len(lines)), column) for line, column in failure.marks]
    # YAML notices an open quote or bracket only later, so the earlier line is the first suspect.
    suspects = sorted(line for line, _ in marks)
    above = next((number for number in range(suspects[0] - 1, 0, -1) if lines[number - 1].strip()), 0)
    if above and re.search(r"[:-] +[\[{]", lines[above - 1]):
        suspects.append(above)
    for number in suspects:
        line = lines[number - 1]
        entry = _ENTRY.fullmatch(line)
        if (
            entry
            and number not in document.unreadable_lines
            and (failure.certain or _is_to_blame(entry, lines, number))
        ):
            place = Place(document.file, number, entry.start("value") + 1)
            lines[number - 1] = line[: entry.start("value")] + "x"
            return Problem(place, _remedy(entry["key"] or "", entry["value"].rstrip(), failure)), "\n".join(lines)
    return _layout_problem(document.file, lines, marks, failure.reason), None


def _is_to_blame(entry: re.Match[str], lines: list[str], number: int) -> bool:
    """It can't be parsed alone, nor is it the start of brackets or quotes that carry on below."""
    if _parses(f"key: {entry['value']}"):
        return False
    below = next((line for line in lines[number:] if line.strip()), "")
    carries_on = len(below) - len(below.lstrip()) > entry.start("key" if entry["key"] else "value")
    return not (carries_on and entry["value"][0] in "[{'\"")


def _parses(text: str) -> bool:
    try:
        for _ in yaml.parse(text[:5000], LOADER):
            pass
    except (yaml.YAMLError, ValueError, OverflowError):
        return False
    return True


def _remedy(key: str, value: str, failure: Unparsable) -> str:
    if value[0] in "[{" and sum(map(value.count, "[{")) > sum(map(value.count, "]}")):
        return f'the "{value[0]}" here is never closed. Close it, or if it is text, write:{as_block(key, value)}'
    if not failure.certain and re.match(r"\{\s*[^\W\d]\w*: ", value):
        return (
            "YAML can't read this: between { and }, it takes brackets, commas and colons for its own. "
            "Put each key on a line of its own, without the braces, or put quotes around the value."
        )
    if "nesting" in failure.reason:
        return "this is nested too deeply for YAML. Put the value in a | block."
    if value[0] in "|>" and key:
        return (
            f'after "{value[0]}", the text starts on the next line, indented. '
            f"If the sign is part of the text, write:{as_block(key, value)}"
        )
    reason = failure.reason if failure.certain else _cause(value)
    return f"YAML can't read this unquoted: {reason}. Quote it with a | block:{as_block(key, value)}"


def _cause(value: str) -> str:
    if value[0] in "'\"":
        return "it takes the opening quote for its own"
    if value[0] in "[{*&!%@`-?,]}":
        return f'it gives a meaning to the "{value[0]}" at the start'
    return 'it takes ": " for the start of a map' if ":" in value else "it has a tab or sign that means something else"


def _layout_problem(file: str, lines: list[str], marks: list[tuple[int, int]], reason: str) -> Problem:
    (number, column), (start, _) = marks[0], marks[-1]
    for suspect in (number, start, max(number - 1, 1)):
        for pattern, message in _SLIPS:
            if found := re.match(pattern, lines[suspect - 1]):
                return Problem(Place(file, suspect, found.end()), message)
    if misaligned := re.search("expected (key|'-'|<block end>)|mapping values", reason) and _misaligned(lines, number):
        return Problem(Place(file, number, column), misaligned)
    where = f" in what starts on line {start}" if start != number else ""
    return Problem(
        Place(file, number, column),
        f"YAML can't read this ({reason}){where}. Check that it lines up with the lines beside it, that each key "
        'has ": " after it, and that quotes and brackets are closed. Python or text of several lines needs a | block.',
    )


def _misaligned(lines: list[str], number: int) -> str:
    """How the line's indentation differs from that of the list item above it, if it does."""
    line = re.match(r"( *)(- +)?\w+:( |$)", lines[number - 1])
    items = ((above, re.match(r"( *)- +(?=(\w+):)", lines[above - 1])) for above in range(number - 1, 0, -1))
    above, item = next(((above, item) for above, item in items if item), (0, None))
    if not line or not item:
        return ""
    spaces, needed = len(line[1]), len(item[1] if line[2] else item[0])
    if spaces == needed or (not line[2] and spaces < len(item[1])):
        return ""
    beside = 'the "-"' if line[2] else f'"{item[2]}"'
    return (
        f"YAML can't read this line, which is indented by {plural(spaces, 'space')}. If it goes with line {above}, "
        f"indent it by {needed}, so that it lines up with {beside} there."
    )
