"""The ways of comparing what was printed that leave the student their own words."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from enum import StrEnum
from itertools import pairwise, zip_longest

from grader.formats.text import clip, common_start, plural
from grader.judge.comparers import check_text
from grader.judge.dialogue import Screen, Span
from grader.judge.show import show
from grader.judge.text import first_difference, lines_of, show_around, show_text
from grader.judge.words import Lines, Number, readings_of, same_number
from grader.model.results import Channel, Finding, Shown, Verdict
from grader.model.spec import Compare

_WITHOUT_PROMPTS = "the output (not counting the questions that `input` asks, or their answers)"
_MOST_SEARCHED = 200


class Sought(StrEnum):
    """What was looked for. It is a finding's name."""

    TEXT = "text"
    LINES = "lines"
    NUMBERS = "numbers"
    PATTERN = "pattern"
    FORBIDDEN = "forbidden"
    QUESTION = "question"
    VARIETY = "variety"


def _finding(sought: Sought, wanted: Shown, got: Shown, message: str = "") -> Finding:
    return Finding(Verdict.WRONG_OUTPUT if message else Verdict.PASSED, Channel.OUTPUT, message, sought, wanted, got)


def check_screen(expected: str, screen: Screen, compare: Compare) -> Finding:
    check = {"contains": _check_lines, "numbers": _check_numbers}.get(compare.text, _check_all)
    return check(expected, screen, compare)


def wrong_so_far(expected: str, screen: Screen, compare: Compare) -> str:
    """What is wrong with the whole lines that a run printed before it was cut short; or nothing."""
    lines = screen.text[: screen.text.rfind("\n") + 1]
    difference = first_difference(expected, lines, compare) if compare.text in ("trimmed", "loose", "exact") else None
    if difference and difference.got_line is not None and difference.got_line < lines.count("\n"):
        finding = _check_text(expected, lines, compare)
        return finding.reworded or finding.message
    return ""


def _check_text(expected: str, text: str, compare: Compare) -> Finding:
    if compare.prompts != "ignored":
        return replace(check_text(expected, text, compare), name=Sought.TEXT)
    # Groups' ids are made of the message, so the plainer words go beside it.
    finding = check_text(expected, text, compare, what="the output, prompts aside,")
    plain = finding.message and check_text(expected, text, compare, what=_WITHOUT_PROMPTS).message
    return replace(finding, name=Sought.TEXT, reworded=plain)


def _check_all(expected: str, screen: Screen, compare: Compare) -> Finding:
    """Every line must be as expected."""
    finding = _check_text(expected, screen.text, compare)
    if (difference := first_difference(expected, screen.text, compare)) is None:
        return replace(finding, got=screen.shown())
    if difference.got_line is None:
        return replace(finding, got=screen.shown((len(screen.text),) * 2))
    start, end = _line_spans(screen.text, compare)[difference.got_line]
    wanted = "" if difference.expected_line is None else lines_of(expected, compare)[difference.expected_line]
    at = start + common_start(wanted, screen.text[start:end])
    if compare.prompts == "ignored" and screen.comes_before_a_bare_read(end + 1):
        advice = ' If that line is your prompt, put it inside the brackets of `input("…")`.'
        finding = replace(finding, message=finding.message + advice, reworded=finding.reworded + advice)
    return replace(finding, got=screen.shown((at, end)))


def _line_spans(text: str, compare: Compare) -> list[Span]:
    breaks = [found.span() for found in re.finditer("\n" if compare.text == "exact" else "\r\n?|\n", text)]
    return [(start, end) for (_, start), (end, _) in pairwise([(0, 0), *breaks, (len(text), 0)])]


def _check_lines(expected: str, screen: Screen, compare: Compare) -> Finding:
    """The expected lines must appear in order."""
    wanted = [line.strip() for line in lines_of(expected, compare) if line.strip()]
    lines, done = Lines(screen.text, compare), 0
    for at, line in enumerate(wanted):
        if (found := lines.find(line, done)) is None:
            message = f"The output should include `{show(line)}`, but it doesn't."
            if lines.find(line) is not None:
                message = f"The output should include `{show(line)}` after `{show(wanted[at - 1])}`, but it doesn't."
            elif Lines(screen.whole, compare).find(line) is not None:
                message += " Prompts and typed lines don't count: `print` it."
            return _finding(
                Sought.LINES, show_around(wanted, at), screen.shown(_nearest(line, screen, compare)), message
            )
        done = found
    return _finding(Sought.LINES, Shown(show_text("\n".join(wanted))), screen.shown())


def _nearest(line: str, screen: Screen, compare: Compare) -> Span | None:
    """The printed line that is most like it, if any is near."""
    spans = _line_spans(screen.text, compare)[:_MOST_SEARCHED]
    by_text = {screen.text[start:end][:_MOST_SEARCHED].casefold(): (start, end) for start, end in spans}
    return next((by_text[each] for each in get_close_matches(line[:_MOST_SEARCHED].casefold(), by_text, 1)), None)


def _check_numbers(expected: str, screen: Screen, compare: Compare) -> Finding:
    """The numbers must be the expected ones, in order."""
    pairs = [(wanted, seen) for wanted in readings_of(expected) for seen in readings_of(screen.text)]
    for wanted, seen in pairs:
        if _first_wrong(wanted, seen, compare) is None:
            return _finding(Sought.NUMBERS, Shown(show_text(_listed(wanted))), screen.shown())
    wanted, seen = pairs[0]
    at = _first_wrong(wanted, seen, compare) or 0
    counts = f"The output should have {plural(len(wanted), 'number')}, but it has {len(seen):,}."
    if len(wanted) == len(seen):
        which = "The number" if len(wanted) == 1 else f"Number {at + 1}"
        message = f"{which} in the output should be {clip(wanted[at].text, 60)}, but it is {clip(seen[at].text, 60)}."
    elif len(wanted) > len(seen):
        message = f"{counts} The first that is missing or wrong is {clip(wanted[at].text, 60)}."
    else:
        message = f"{counts} Every number that you print counts, so leave out any that the task doesn't ask for."
    marked = seen[at].span if at < len(seen) else (len(screen.text),) * 2
    shown = (
        show_around([number.text for number in wanted], at) if at < len(wanted) else Shown(show_text(_listed(wanted)))
    )
    return _finding(Sought.NUMBERS, shown, screen.shown(marked), message)


def _listed(numbers: list[Number]) -> str:
    return "\n".join(number.text for number in numbers)


def _first_wrong(wanted: list[Number], seen: list[Number], compare: Compare) -> int | None:
    pairs = enumerate(zip_longest(wanted, seen))
    return next(
        (at for at, (one, other) in pairs if not (one and other and same_number(one.text, other.text, compare))), None
    )


def _found_in_order(patterns: tuple[str, ...], text: str) -> Iterator[re.Match[str]]:
    """Each pattern's match, after that of the one before, as far as there is one."""
    done = 0
    for pattern in patterns:
        if (found := re.compile(pattern, re.MULTILINE).search(text, done)) is None:
            return
        done = found.end()
        yield found


def examples_of(patterns: tuple[str, ...], sample: str) -> list[str]:
    """What each pattern finds in `sample`, a right output, which is easier to read; or else the pattern itself."""
    examples = [found[0].strip() for found in _found_in_order(patterns, sample)]
    return [example or pattern for pattern, example in zip_longest(patterns, examples)]


def check_patterns(patterns: tuple[str, ...], sample: str, screen: Screen) -> Finding:
    """The patterns must be found in order."""
    wanted = examples_of(patterns, sample)
    found = list(_found_in_order(patterns, screen.text))
    if (at := len(found)) == len(patterns):
        return _finding(Sought.PATTERN, Shown(show_text("\n".join(wanted))), screen.shown())
    pattern = f"the pattern `{clip(patterns[at], 120)}`"
    what = f"something like `{show(wanted[at])}`" if wanted[at] != patterns[at] else f"text that fits {pattern}"
    if re.escape(patterns[at]).replace("\\ ", " ") == patterns[at]:
        what, pattern = f"`{show(patterns[at])}`", ""
    is_early = at and re.search(patterns[at], screen.text, re.MULTILINE)
    after = f" after `{show(found[-1][0])}`" if is_early else ""
    message = f"The output should include {what}{after}, but it doesn't."
    message += f" The grader looks for {pattern}." if pattern and wanted[at] != patterns[at] else ""
    return _finding(Sought.PATTERN, show_around(wanted, at), screen.shown(), message)


def check_forbidden(patterns: tuple[str, ...], screen: Screen) -> Finding:
    for pattern in patterns:
        if found := re.search(pattern, screen.text, re.MULTILINE):
            message = f"The output includes `{show(found[0])}`, which it should not in this case."
            return _finding(Sought.FORBIDDEN, Shown(show_text(found[0])), screen.shown(found.span()), message)
    return _finding(Sought.FORBIDDEN, Shown(show_text("\n".join(patterns))), screen.shown())


def check_asking(should_ask: bool, asked: bool, typed: tuple[str, ...], screen: Screen) -> Finding:
    """Whether the code asks for another line, once all have been typed."""
    last = f"`{clip(typed[-1], 60)}`" if typed and typed[-1].strip() else "an empty line"
    after = f"After {last} is typed, your code" if typed else "Your code"
    message = (
        f"{after} should ask for another line, but it finished."
        if should_ask
        else f"{after} should finish, but it asks for another line."
    )
    wanted = Shown("ask for another line" if should_ask else "finish")
    return _finding(Sought.QUESTION, wanted, screen.shown(), "" if asked == should_ask else message)
