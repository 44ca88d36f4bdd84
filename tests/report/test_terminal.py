import io
import random
import re
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import pytest

from grader.model.files import Location
from grader.model.results import Adjustment, Channel, Finding, Note, Shown, Status, Verdict
from grader.report.console import Console, columns
from grader.report.terminal import case_text, print_check
from grader.report.view import student_view
from tests.report.samples import MUTATION, RESULT, RUN, SPACE, case, hostile_result, result_of, value_case

COMMAND = re.compile(r"^\s*::|##\w*\[", re.MULTILINE)


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


@pytest.fixture
def check(monkeypatch):
    for name in ("NO_COLOR", "FORCE_COLOR", "WT_SESSION", "TERM_PROGRAM"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")

    def check(result, width=100, encoding="utf-8", kind=io.TextIOWrapper, **options):
        monkeypatch.setenv("COLUMNS", str(width))
        stream = kind(io.BytesIO(), encoding=encoding, newline="\n")
        print_check(RUN, student_view(result), stream=stream, **options)
        return stream.buffer.getvalue().decode(encoding)

    return check


def test_a_mutation_in_full():
    assert case_text(MUTATION).split("\n") == [
        "remove_triplets([1, 1, 1, 3])",
        "  a_list should become  [3]",
        "  a_list is still       [1, 1, 1, 3]",
        "                         ^^^^^^^",
        "This task asks you to change the list that you were given.",
        "Line 3, `a_list = …`, only points the name at a new list.",
        "Hint: Try `del`.",
    ]


def test_a_space_that_differs_is_drawn_and_pointed_at():
    assert "  │ Total: ·5\n  │        ^\n  (· is a space)" in case_text(SPACE)


@pytest.mark.parametrize(
    ("text", "marked", "lines"),
    [
        ("a\xa0b", (1, 2), ["a\\xa0b", " ^^^^"]),
        ("a\u200bb", (1, 2), ["a\\u200bb", " ^^^^^^"]),
        ("学生x", (2, 3), ["学生x", "    ^"]),
        ("a\n\nb", (2, 3), ["a", "↵", "^", "b"]),
        ("ab\nc", (2, 2), ["ab", "  ^", "c"]),
        ("ab", (2, 2), ["ab", "  ^"]),
    ],
)
def test_the_carets_stand_under_the_difference(text, marked, lines):
    assert Console().value(Shown(text, (marked,)), "", "") == lines


def test_the_first_failure_is_in_full_and_the_rest_in_brief(check):
    result = result_of(*(value_case(str(n), f"total([{n}])", str(n), "None") for n in range(1, 10)))
    text = check(result)
    assert text.count("Your function returned the wrong value.") == 1
    assert "- total([2]): expected 2, got None" in text
    assert "and 3 more" in text
    assert text.endswith("Mark: 0 of 2.\n")
    assert check(result, verbose=True).count("Your function returned the wrong value.") == 9


def test_a_syntax_error_is_said_once_for_all_tasks(check):
    broken = [case(id, Verdict.SYNTAX_ERROR, message="Line 1 has a curly quote.", test="f()") for id in "123"]
    result = result_of(*broken)
    result = replace(result, tasks=(*result.tasks, replace(result.tasks[0], id="other")))
    assert check(result).count("curly quote") == check(result, verbose=True).count("curly quote") == 1


def test_a_syntax_error_is_headed_by_its_file_and_keeps_its_indent(check):
    text = check(result_of(case("1", Verdict.SYNTAX_ERROR, location=Location("lists.py", 4))))
    assert "Syntax error in lists.py" in text and "│     return a_list" in text


def test_it_says_how_many_marks_it_could_not_check(check):
    result = result_of(case("1"), case("2", Verdict.NOT_RUN, hidden=True), mark=Fraction(1, 2))
    unchecked = Fraction(3, 2)
    task = replace(result.tasks[0], unchecked_mark=unchecked)
    text = check(replace(result, tasks=(task,), unchecked_mark=unchecked))
    assert "Mark so far: 0.5 of 2. Everything that was checked passed." in text
    assert "1.5 marks could not be checked here: 1 hidden case runs only when your work is marked." in text


def test_a_broken_rule_with_nothing_left_to_take_is_no_tick(check):
    result = result_of(case("1"), case("2", Verdict.NOT_RUN, hidden=True))
    rule = Adjustment("rule", Fraction(0), "No loops.")
    task = replace(result.tasks[0], adjustments=(rule,), unchecked_mark=Fraction(2))
    text = check(replace(result, tasks=(task,)))
    assert "✗ total" in text and "Rule: No loops." in text


@pytest.mark.parametrize("status", [Status.NEEDS_REVIEW, Status.GRADER_ERROR])
def test_no_mark_is_not_a_zero(check, status):
    assert check(replace(RESULT, status=status, mark=None)).split("\n")[-2].startswith("No mark")


def test_a_waiting_manual_task_does_not_hide_what_the_others_earn(check):
    tasks = (*RESULT.tasks[:2], replace(RESULT.tasks[2], mark=None))
    text = check(replace(RESULT, status=Status.NEEDS_REVIEW, mark=None, tasks=tasks))
    assert "style: 2 marks, to be marked by a person" in text
    assert "Mark so far: 0.7 of 7." in text


def test_colour_only_where_it_is_wanted_and_never_alone(check, monkeypatch):
    plain, coloured = check(RESULT), check(RESULT, kind=Terminal)
    assert "\x1b" not in plain and "\x1b[31m" in coloured
    assert re.sub("\x1b\\[[0-9]*m", "", coloured) == plain
    monkeypatch.setenv("NO_COLOR", "1")
    assert check(RESULT, kind=Terminal) == plain
    monkeypatch.delenv("NO_COLOR")
    monkeypatch.delenv("TERM")
    assert check(RESULT, kind=Terminal) == plain


@pytest.mark.parametrize("encoding", ["ascii", "cp437", "cp1252", "cp866", "gbk"])
def test_a_legacy_code_page(check, encoding):
    text = check(replace(RESULT, comments=("Привет 🎲",)), encoding=encoding, verbose=True)
    assert "\\U0001f3b2" in text
    assert "X remove_triplets" in text and "Total: _5" in text and "(_ is a space)" in text


@pytest.mark.parametrize("width", [24, 40, 80])
@pytest.mark.parametrize("result", [RESULT, hostile_result(), replace(RESULT, comments=("学生" * 90,))])
def test_it_fits_the_terminal_and_cannot_steer_it(check, result, width):
    text = check(result, width, verbose=True)
    assert max(map(columns, text.split("\n"))) <= width
    assert not COMMAND.search(text) and not {"\x1b", "\u202e", "\0"} & set(text)


def test_no_text_becomes_a_workflow_command_wherever_it_is_cut_or_marked():
    rng = random.Random(1)
    atoms = ["::", ":", "#", "##", "[", "vso", "error", " ", "\n", "\r", "\t", "\x85", "\u2003", "\x1b", "`", "x" * 45]
    for _ in range(400):
        text = "".join(rng.choices(atoms, k=rng.randint(1, 25)))
        shown = Shown(text, (tuple(sorted(rng.choices(range(len(text) + 1), k=2))),))
        finding = Finding(Verdict.WRONG_OUTPUT, Channel.FILE, name=text, expected=shown, got=shown)
        written = case_text(case(text, Verdict.WRONG_OUTPUT, test=text, message=text, hint=text, findings=(finding,)))
        assert not COMMAND.search(written), text
        assert not {"\r", "\x85", "\x1b"} & set(written)


def test_it_imports_nothing_heavy():
    code = "import sys, grader.report.terminal, grader.report.json_results; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", check=True).stdout
    assert not {"jinja2", "pygments", "rich", "pydantic"} & set(loaded.split())


def test_a_note_that_spells_a_longer_file_name_still_gets_its_place(check):
    note = Note("top_level", "It can't open data.py.", Location("a.py", 3))
    assert "(a.py, line 3)" in check(replace(RESULT, notes=(note,)))
