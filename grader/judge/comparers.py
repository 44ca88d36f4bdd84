"""One small comparer for each channel. Each gives a finding, whose verdict is `passed` if all is well."""

import re

from grader.formats.text import clip
from grader.judge.differences import differences
from grader.judge.equality import IDENTICAL, borrowed_part, same, shared_parts
from grader.judge.remarks import remark
from grader.judge.show import show, show_marked, subscripts
from grader.judge.text import TextDifference, first_difference, lines_of, show_difference, show_text
from grader.model.observation import Error
from grader.model.results import Channel, Finding, Shown, Verdict
from grader.model.spec import Compare
from grader.model.values import Value, type_name

_MOST_MARKED = 40
_ADDRESS = re.compile(r"(?<= at 0x)[0-9a-fA-F]{8,}(?=>)")
_OLD_NAMES = {"IOError": "OSError", "EnvironmentError": "OSError"}


def check_value(expected: Value, got: Value, compare: Compare) -> Finding:
    if same(expected, got, compare):
        return Finding(Verdict.PASSED, Channel.VALUE, expected=show_marked(expected), got=show_marked(got))
    wanted, seen = differences(expected, got, compare, most=1)
    message = f"Expected `{show(expected)}`, but got `{show(got)}`.{remark('result', expected, got, compare)}"
    return Finding(
        Verdict.WRONG_VALUE, Channel.VALUE, message, "", show_marked(expected, wanted), show_marked(got, seen)
    )


def check_no_result(got: Value) -> Finding:
    verdict = Verdict.PASSED if got is None else Verdict.WRONG_VALUE
    message = "" if got is None else f"Your function returned `{show(got)}`, but this task asks it to return nothing."
    return Finding(verdict, Channel.VALUE, message, "", Shown("None"), show_marked(got))


def result_is_argument(name: str, got: Value) -> Finding:
    message = (
        f"Your function returned `{name}` itself, but this task asks for a new {type_name(got)}. "
        "Build a new one, or return a copy."
    )
    return Finding(Verdict.WRONG_VALUE, Channel.VALUE, message, "", Shown(f"a new {type_name(got)}"), Shown(name))


def check_separate(name: str, expected: Value, got: Value, verdict: Verdict, channel: Channel) -> Finding | None:
    """Parts that are separate objects in the reference's value must be so in the student's."""
    paths = shared_parts(expected, got)
    if paths is None:
        return None
    one, other = (f"{name or 'result'}{subscripts(got, path)}" for path in paths)
    message = (
        f"`{one}` and `{other}` are one and the same object, so changing one changes the other. "
        "Make each of them separately: using an object twice, as `*` and `fromkeys` do, doesn't copy it."
    )
    return Finding(verdict, channel, message, name, show_marked(expected), show_marked(got, frozenset(paths)))


def check_copied(name: str, expected: Value, wanted: Value, got: Value, argument: Value) -> Finding | None:
    """What the reference's result copies from its argument, `wanted`, the student's may not share with theirs."""
    path = borrowed_part(expected, wanted, got, argument)
    if path is None:
        return None
    message = (
        f"`result{subscripts(got, path)}` is not a copy: it is {'part of ' if got is not argument else ''}`{name}` "
        "itself, so changing one changes the other. A slice or `.copy()` copies only the outer list."
    )
    shown = show_marked(expected), show_marked(got, frozenset([path]))
    return Finding(Verdict.WRONG_VALUE, Channel.VALUE, message, "", *shown)


def check_in_place(name: str, before: Value, expected: Value, after: Value, compare: Compare) -> Finding:
    """An `in_place` argument must end as the reference leaves it."""
    to_change = show_marked(before, differences(before, expected, compare, _MOST_MARKED)[0])
    if same(expected, after, compare):
        return Finding(Verdict.PASSED, Channel.ARGUMENT, "", name, show_marked(expected), show_marked(after), to_change)
    wanted, seen = differences(expected, after, compare, _MOST_MARKED)
    goal = "stay" if same(before, expected, IDENTICAL) else "become"
    state = "is still" if same(before, after, IDENTICAL) else "became"
    message = f"`{name}` should {goal} `{show(expected)}`, but it {state} `{show(after)}`."
    message += remark(name, expected, after, compare)
    shown = show_marked(expected, wanted), show_marked(after, seen)
    return Finding(Verdict.WRONG_MUTATION, Channel.ARGUMENT, message, name, *shown, to_change)


def check_unchanged(name: str, before: Value, after: Value) -> Finding:
    """An `unchanged` argument must be as the caller left it, at every depth."""
    given = show_marked(before)
    if same(before, after, IDENTICAL):
        return Finding(Verdict.PASSED, Channel.ARGUMENT, "", name, given, given, given)
    wanted, seen = differences(before, after, IDENTICAL, _MOST_MARKED)
    message = f"Your function changed `{name}` from `{show(before)}` to `{show(after)}`, but must leave it as it was."
    if show(before) == show(after):
        message = (
            f"Your function changed `{name}`, but must leave it as it was.{remark(name, before, after, IDENTICAL)}"
        )
    shown = show_marked(before, wanted), show_marked(after, seen)
    return Finding(Verdict.WRONG_MUTATION, Channel.ARGUMENT, message, name, *shown, given)


def check_text(expected: str, got: str, compare: Compare, file: str = "") -> Finding:
    """What was printed, or with `file` what was written there."""
    channel = Channel.FILE if file else Channel.OUTPUT
    difference = first_difference(expected, got, compare)
    if difference is None:
        return Finding(Verdict.PASSED, channel, "", file, Shown(show_text(expected)), Shown(show_text(got)))
    got = _ADDRESS.sub("…", got)  # It changes on every run, and would keep alike mistakes from being grouped.
    message = _text_message(f"`{file}`" if file else "the output", expected, got, difference, compare)
    return Finding(Verdict.WRONG_OUTPUT, channel, message, file, *show_difference(expected, got, difference, compare))


def _text_message(what: str, expected: str, got: str, difference: TextDifference, compare: Compare) -> str:
    wanted = None if difference.expected_line is None else lines_of(expected, compare)[difference.expected_line]
    seen = None if difference.got_line is None else lines_of(got, compare)[difference.got_line]
    if difference.got_line is None or not got.strip():
        state = "ends too soon: the next line" if got.strip() else "is empty: the first line"
        ending = f"{state} should be `{show(wanted)}`." if wanted else "should end with a new line."
        return f"{what[0].upper()}{what[1:]} {ending}"
    where = f"Line {difference.got_line + 1} of {what}"
    if wanted is None:
        return f"{where}, `{show(seen)}`, should not be there."
    only = ""
    if seen is not None and wanted.split() != seen.split() and wanted.casefold() == seen.casefold():
        only = " Only the capital letters differ."
    elif seen is not None and "".join(wanted.split()) == "".join(seen.split()):
        only = " Only the spaces differ."
    return f"{where} should be `{show(wanted)}`, but it is `{show(seen)}`.{only}"


def check_written(name: str, expected: str | None, got: str | None, compare: Compare) -> Finding:
    if expected is not None and got is not None:
        if compare.text != "exact":
            expected, got = expected.removeprefix("\ufeff"), got.removeprefix("\ufeff")
        return check_text(expected, got, compare, name)
    shown = [Shown("(no such file)" if text is None else show_text(text)) for text in (expected, got)]
    if expected is got:
        return Finding(Verdict.PASSED, Channel.FILE, "", name, shown[0], shown[1])
    message = f"Your code did not write `{name}`." if got is None else f"Your code should not write `{name}` here."
    return Finding(Verdict.WRONG_OUTPUT, Channel.FILE, message, name, shown[0], shown[1])


def check_exit_code(expected: int, got: int) -> Finding:
    verdict = Verdict.PASSED if expected == got else Verdict.WRONG_VALUE
    message = f"The program should end with exit code {expected}, but it ended with {got}." if expected != got else ""
    return Finding(verdict, Channel.EXIT_CODE, message, "", Shown(str(expected)), Shown(str(got)))


def check_raised(name: str, message: str | None, error: Error | None, value: Value) -> Finding:
    """The code must raise `name` or a subclass of it, and give `message` if one is stated."""
    wanted = Shown(name if message is None else f"{name}: {message}")
    if error is None:
        text = f"This should raise {name}, but it " + ("did not." if value is None else f"returned `{show(value)}`.")
        return Finding(Verdict.WRONG_VALUE, Channel.EXCEPTION, text, "", wanted, Shown("no exception"))
    seen = Shown(describe_error(error))
    if not is_a(error, name):
        text = f"This should raise {name}, but it raised {seen.text}"
    elif message is not None and not _says(error, message):
        text = f"{name} is right, but its message should be `{show(message)}`, not `{show(error.message)}`."
    else:
        return Finding(Verdict.PASSED, Channel.EXCEPTION, "", "", wanted, seen)
    return Finding(Verdict.RAISED, Channel.EXCEPTION, text, "", wanted, seen)


def class_name(stated: str) -> str:
    """The name by which an exception that a spec states is reported."""
    name = stated.rpartition(".")[2]
    return _OLD_NAMES.get(name, name)


def is_a(error: Error, stated: str) -> bool:
    return class_name(stated) in error.types


def raised_elsewhere(name: str, error: Error, source: str, wanted: int, seen: int) -> Finding:
    """The right exception from the wrong line of a snippet. Line 0 is its final expression."""
    lines = source.splitlines()
    right, wrong = (
        f"`{clip(lines[at - 1].strip(), 80)}`" if 0 < at <= len(lines) else "the end of the case"
        for at in (wanted, seen)
    )
    message = f"{name} should come from {right}, but it came from {wrong}."
    return Finding(Verdict.RAISED, Channel.EXCEPTION, message, "", Shown(name), Shown(describe_error(error)))


def _says(error: Error, message: str) -> bool:
    """`str()` of a KeyError puts quotes round its message."""
    said = error.message.rstrip()
    return said == message.rstrip() or ("KeyError" in error.types and said == repr(message))


def describe_error(error: Error) -> str:
    return f"{error.types[0]}: {clip(error.message, 300)}" if error.message else error.types[0]
