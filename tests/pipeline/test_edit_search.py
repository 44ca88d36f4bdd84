"""The line that is found by experiment, through the real sandbox."""

import json
import textwrap

import pytest

from grader.model.results import NoteKind
from grader.pipeline.repairs import trials
from grader.pipeline.scope import briefly


def calls(function, *arguments, more=""):
    cases = ", ".join(json.dumps({"call": f"{function}({each})"}) for each in arguments)
    return f"tasks: [{{function: {function}, cases: [{cases}]{more}}}]"


LISTS = ("[2, 3, 4]", "[5, 1]", "[]", "[7, 7, -1]")
TOTAL = calls("total", *LISTS), "def total(numbers): return sum(numbers)"
ABOVE = calls("above", "[1, 5, 9], 5", "[5], 5", "[8, 9], 1", "[], 0"), "def above(a, n): return sum(x > n for x in a)"
HAS = (
    calls("has", "[1, 2], 2", "[1, 2], 1", "[3], 4", "[], 1", "[4, 5, 6], 6", "[4, 5], 7", "[9], 2"),
    "def has(a, x): return x in a",
)
OLDEST = (
    calls("oldest", "[('b', 3), ('a', 9)]", "[('z', 1), ('c', 2), ('d', 0)]", "[('q', 5)]"),
    "def oldest(people): return max(people, key=lambda p: p[1])",
)
SKIPS_FIRST = """
def total(numbers):
    answer = 0
    for i in range(1, len(numbers)):
        answer += numbers[i]
    return answer
"""


def source(text):
    return textwrap.dedent(text).lstrip("\n")


def found(result, task=0):
    """The notes that the search gave."""
    return [note for case in result.tasks[task].cases for note in case.diagnoses if note.kind == NoteKind.ONE_EDIT]


def mended(text, repair):
    lines = text.split("\n")
    assert tuple(lines[repair.start - 1 :][: len(repair.removed)]) == repair.removed
    lines[repair.start - 1 : repair.start - 1 + len(repair.removed)] = repair.added
    return "\n".join(lines)


MISTAKES = {
    "a bound": (TOTAL, source(SKIPS_FIRST), 3, "bound"),
    "a comparison": (ABOVE, "def above(a, n):\n    return len([x for x in a if x >= n])", 2, "comparison"),
    "a start": (TOTAL, "def total(a):\n    t = 1\n    for x in a:\n        t += x\n    return t", 2, "value"),
    "a name": (
        ABOVE,
        "def above(a, n):\n    count = 0\n    for x in a:\n        if x > n:\n            count += x\n    return count",
        5,
        "name",
    ),
    "a line too shallow": (
        ABOVE,
        "def above(a, n):\n    count = 0\n    for x in a:\n        if x > n:\n            last = x\n"
        "        count += 1\n    return count",
        6,
        "place",
    ),
    "a loop that never ends": (
        TOTAL,
        "def total(a):\n    t = i = 0\n    while i < len(a):\n        t += a[i]\n        i += i\n    return t",
        5,
        "name",
    ),
    "a bound, and not a test that would always be true": (
        (calls("prime", 1, 2, 9, 7, 12), "def prime(n): return n > 1 and all(n % d for d in range(2, n))"),
        "def prime(n):\n    for d in range(2, int(n ** 0.5)):\n        if n % d == 0:\n            return False\n"
        "    return n > 1",
        2,
        "bound",
    ),
    "beside a case that runs too many lines to try": (
        (calls("evens", 4, 7, 30000, 10), "def evens(n): return n // 2"),
        "def evens(n):\n    t = 0\n    for i in range(1, n):\n        t += 1 - i % 2\n    return t",
        3,
        "bound",
    ),
    "what is compared": (OLDEST, "def oldest(people):\n    return max(people)", 2, "call"),
    "in a helper, beside a driver and a table": (
        TOTAL,
        "START = {}\nSTART['at'] = 0\n\ndef add(a, b):\n    return a - b\n\ndef total(numbers):\n    t = START['at']\n"
        "    for n in numbers:\n        t = add(t, n)\n    return t\n\nt = total([int(input())])\nprint(t)",
        5,
        "operator",
    ),
    "after text that is not ASCII": (
        ABOVE,
        "def above(größen, n):\n\treturn len([é for é in größen if é >= n])  # naïve",
        2,
        "comparison",
    ),
}


@pytest.mark.parametrize(("assignment", "text", "line", "kind"), MISTAKES.values(), ids=MISTAKES)
def test_the_line_is_found_and_its_edit_earns_full_marks(make_key, grade, assignment, text, line, kind):
    key = make_key(f"limits: {{seconds: 0.1}}\n{assignment[0]}", assignment[1])
    result = grade(key, text)
    [note], repair = found(result), result.tasks[0].repair
    assert (note.location.line, repair.location.line, repair.kind) == (line, line, kind)
    assert f"line {line}" in note.message
    assert not any(added.strip() in note.message for added in repair.added)
    assert result.mark == grade(briefly(key), text).mark < 1
    assert grade(key, mended(text, repair)).mark == 1


def test_a_program_that_reads_and_prints(make_key, grade):
    spec = "tasks: [{id: t, cases: [{input: ['1']}, {input: ['3']}, {input: ['4']}]}]"
    text = "n = int(input('n? '))\nfor i in range(1, n + 1):\n    print(i)\n"
    result = grade(make_key(spec, text), text.replace("n + 1", "n"))
    assert result.tasks[0].repair.added == ("for i in range(1, n + 1):",)


def test_a_method_is_searched_and_a_notebook_names_its_cell(make_key, grade):
    right = "class Purse:\n    def __init__(self, n):\n        self.n = n\n    def pay(self, m):\n        self.n -= m\n"
    cases = [{"code": f"p = Purse({n})\np.pay({m})\np.n"} for n, m in ((5, 1), (9, 2), (3, 3))]
    key = make_key(f"tasks: [{{id: t, cases: {json.dumps(cases)}}}]", right)
    cells = [{"cell_type": "code", "source": each} for each in ("%matplotlib inline", right.replace("-=", "+="))]
    [note] = found(grade(key, {"work.ipynb": json.dumps({"nbformat": 4, "metadata": {}, "cells": cells})}))
    assert "in cell 2, line 5" in note.message


def test_an_edit_must_pass_every_generated_input_and_not_only_the_first(make_key, grade):
    spec = "tasks: [{function: fee, cases: [{generate: {n: 'integers(0, 60)'}, count: 61}]}]"
    key = make_key(spec, "def fee(n): return n if n < 10 else 10 if n != 41 else 0")
    assert not found(grade(key, "def fee(n):\n    return n if n > 10 else 10"))
    assert found(grade(key, "def fee(n):\n    return n if n > 10 else 10 if n != 41 else 0"))


@pytest.mark.parametrize(
    ("arguments", "is_told"),
    [
        (["[1, 2], 2", "[3], 4"], False),
        (["[1, 2], 2", "[3], 4", "[1], 1", "[], 0"], False),
        (["[1, 2], 2", "[3], 4", "[1], 1", "[], 0", "[], 0"], False),
        (["[1, 2], 2", "[2], 2", "[1], 1", "[0], 0", "[5], 5"], False),
        (["[1, 2], 2", "[3], 4", "[1], 1", "[], 0", "[5], 0"], True),
    ],
)
def test_nothing_is_said_on_too_few_cases_or_answers(make_key, grade, arguments, is_told):
    key = make_key(calls("has", *arguments), HAS[1])
    assert bool(found(grade(key, "def has(a, x):\n    return x not in a"))) is is_told


def test_of_two_edits_that_pass_the_one_that_takes_something_away_is_told(make_key, grade):
    """To skip the first item passes these cases too."""
    reference = "def pairs(a, n): return sum(x + y == n for i, x in enumerate(a) for y in a[:i])"
    key = make_key(calls("pairs", "[3, 1, 5], 6", "[1, 5, 2, 4], 6", "[4], 8"), reference)
    text = """
        def pairs(a, n):
            found = 0
            for i in range(len(a)):
                for j in range(i + 1):
                    found += a[i] + a[j] == n
            return found
    """
    assert grade(key, source(text)).tasks[0].repair.added == ("        for j in range(i):",)


def test_nothing_is_said_of_two_mistakes(make_key, grade):
    result = grade(make_key(*TOTAL), source(SKIPS_FIRST).replace("= 0", "= 100"))
    assert result.mark == 0 and not found(result) and result.tasks[0].repair is None


def test_hidden_cases_have_no_bearing_on_it(make_key, grade):
    hidden = TOTAL[0].replace("]}]", ', {call: "total([9, 100])", hidden: true}]}]')
    text = source(SKIPS_FIRST).replace("    answer = 0\n", "    answer = 0\n    while 100 in numbers: 1 / 0\n")
    with_hidden, without = (found(grade(make_key(spec, TOTAL[1]), text)) for spec in (hidden, TOTAL[0]))
    assert with_hidden == without != []


def test_an_edit_that_breaks_a_rule_is_no_repair(make_key, grade):
    arguments, text = ("[1, 2]", "[5, 3]", "[9, 7, 8]"), "def top(a):\n    return min(a)"
    for more, is_told in (("", True), (", rules: {forbid: [max]}", False)):
        key = make_key(calls("top", *arguments, more=more), "def top(a): return sorted(a)[-1]")
        assert bool(found(grade(key, text))) is is_told


def test_another_tasks_function_is_not_edited(make_key, grade):
    spec = TOTAL[0].removesuffix("]") + ", " + calls("twice", *LISTS).removeprefix("tasks: [")
    twice = "\ndef twice(a):\n    return 2 * total(a)\n"
    result = grade(make_key(spec, TOTAL[1] + twice), source(SKIPS_FIRST) + twice)
    assert found(result, 0) and not found(result, 1)


def test_a_diagnosis_leaves_no_need_for_it(make_key, grade):
    result = grade(make_key(*TOTAL), "def total(a):\n    print(sum(a))")
    assert [note.kind for note in result.tasks[0].cases[0].diagnoses] == ["printed_not_returned"]


def test_the_budget_ends_the_search(make_key, grade, monkeypatch):
    key = make_key(*TOTAL)
    monkeypatch.setattr(trials, "BUDGET", 2)
    assert not found(grade(key, source(SKIPS_FIRST)))


@pytest.mark.parametrize(
    ("setting", "flags", "is_told"), [("", (), True), ("find_line: false\n", (), False), ("", ("--brief",), False)]
)
def test_the_commands_agree_and_only_the_staff_get_the_edit(write, run, setting, flags, is_told):
    spec = f"format: 1\nfile: work.py\nreference: ref.py\n{setting}{TOTAL[0]}"
    root = write({"spec.yaml": spec, "ref.py": TOTAL[1], "class/s01/work.py": source(SKIPS_FIRST)})
    if flags:  # What a full run cached must not be taken for a brief one.
        run("grade", "spec.yaml", "class", "--out", "out")
    run("grade", "spec.yaml", "class", "--out", "out", *flags)
    run("check", "spec.yaml", "class/s01", "--json", "own.json", *flags)
    staff, own = (json.loads((root / name).read_text())["submissions"][0] for name in ("out/results.json", "own.json"))
    for result in (staff, own):
        kinds = [note["kind"] for note in result["tasks"][0]["cases"][0].get("diagnoses", [])]
        assert kinds == ["one_edit"] * is_told
    assert ("repair" in staff["tasks"][0], "repair" in own["tasks"][0]) == (is_told, False)


def test_code_that_no_edit_can_be_written_for_keeps_its_mark(make_key, grade):
    """Python refuses to write out an integer of thousands of digits."""
    key, text = (
        make_key(*TOTAL),
        f"def total(a):\n    return sum(a) if len(a) < 0x{'f' * 4000} - 0x{'f' * 3999}c else 0",
    )
    result = grade(key, text)
    assert 0 < result.mark == grade(briefly(key), text).mark < 1
    assert any(case.trace for case in result.tasks[0].cases)
