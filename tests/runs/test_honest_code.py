"""Right answers keep their marks however they are written, and the leniency lets no wrong one through."""

import json

import pytest

from grader.model.results import Verdict


def snippets(*codes, extra=""):
    cases = ", ".join(f"{{code: {json.dumps(code)}}}" for code in codes)
    return f"{extra}\ntasks: [{{id: t, cases: [{cases}]}}]"


TALLY = "class Tally:\n    n = 0\n    def add(self, k):\n        self.n += k\n"


@pytest.mark.parametrize(
    "ending",
    [
        "t.n",
        "print(t.n)",
        "import pprint; pprint.pp(t.n)",
        "import sys; n = sys.stdout.write(str(t.n))",
        "for each in (1, 2):\n    print(each, t.n, end='; ')",
    ],
)
def test_debugging_prints_cost_nothing_where_the_reference_is_quiet(make_key, grade, ending):
    key = make_key(snippets(f"t = Tally()\nt.add(2)\n{ending}", f"t = Tally()\nt.add(3)\n{ending}"), TALLY)
    talks = TALLY + "        print('now', self.n, end='')\n"
    assert grade(key, talks).mark == 1
    wrong = grade(key, talks.replace("+= k", "-= k")).tasks[0].cases[0]
    assert wrong.verdict is not Verdict.PASSED
    assert "now" not in wrong.message
    assert wrong.printed.startswith("now -2")


def test_a_debugging_print_inside_what_the_case_prints_costs_nothing(make_key, grade):
    key = make_key(snippets("print(Coin())"), "class Coin:\n    def __str__(self): return 'heads'")
    assert grade(key, "class Coin:\n    def __str__(self): return print('here') or 'heads'").mark == 1


def test_a_student_may_wrap_what_the_reference_only_renames(make_key, grade):
    key = make_key(snippets("say(1)"), "say = print")
    assert grade(key, "def say(n): print(n)").mark == 1


@pytest.mark.parametrize(
    ("ours", "theirs", "date"),
    [
        ("import datetime", "from datetime import datetime", "datetime"),
        ("from datetime import datetime", "import datetime", "datetime.datetime"),
    ],
)
@pytest.mark.parametrize("in_setup", [True, False])
def test_a_cases_import_leaves_the_students_alone(make_key, grade, ours, theirs, date, in_setup):
    spec = snippets("year(1999)", extra=f"setup: {ours}") if in_setup else snippets(f"{ours}\nyear(1999)")
    key = make_key(spec, "import datetime\ndef year(n): return datetime.date(n, 1, 1).year")
    assert grade(key, f"{theirs}\ndef year(n): return {date}(n, 1, 1).year").mark == 1


def test_a_patch_reaches_a_function_with_its_modules_name(make_key, grade):
    key = make_key(
        snippets("import random\nrandom.random = float\ndraw()"), "import random\ndraw = lambda: random.random()"
    )
    assert grade(key, "from random import random\ndraw = lambda: random()").mark == 1


def test_a_students_helpers_and_the_cases_do_not_replace_each_other(make_key, grade):
    spec = snippets("all(map(fits, [double(1)]))", extra="setup: 'fits = lambda n: n == 2'")
    theirs = "def fits(a, b): return a + b\ndef all(n): return fits(n, n)\ndef double(n): return all(n)"
    assert grade(make_key(spec, "def double(n): return 2 * n"), theirs).mark == 1


@pytest.mark.parametrize(
    "reference", ["yield n\n    yield from up(n + 1)", "while 2.0 ** n:\n        yield n\n        n += 1"]
)
def test_an_endless_generator_may_fail_far_past_what_is_compared(make_key, grade, reference):
    key = make_key("tasks: [{function: up, cases: [{call: up(1)}]}]", f"def up(n):\n    {reference}")
    assert grade(key, "def up(n):\n    yield n\n    yield from up(n + 1)").mark == 1


def test_printing_is_not_returning(make_key, grade):
    key = make_key(snippets("print(half(4))", "print(half(6))"), "def half(n): return n // 2")
    assert grade(key, "def half(n): print(n // 2)").mark == 0


def test_silence_counts_where_the_reference_sometimes_prints(make_key, grade):
    warn = "def warn(n):\n    if n < 0:\n        print('low')\n"
    key = make_key(snippets("warn(-1)", "warn(1)"), warn)
    assert grade(key, warn + "    else:\n        print('fine')\n").mark == 0.5


def test_exact_text_forgives_no_print(make_key, grade):
    key = make_key(snippets("print(half(4))", extra="compare: {text: exact}"), "def half(n): return n // 2")
    assert grade(key, "def half(n):\n    print(n)\n    return n // 2").mark == 0


@pytest.mark.parametrize(
    "code",
    [
        "step = 5\nbump(step)",
        "for step in range(3):\n    print(bump(step))",
        "step = 5\n[bump(step) for _ in 'ab']",
        "step = 5\ndef twice():\n    return bump(bump(step))\ntwice()",
        "def step(n):\n    return n * 2\nbump(step(4))",
        "step = 4\nclass Box:\n    size = bump(step)\nBox.size",
        "with open('f', 'w') as step:\n    n = bump(1)\nn",
        "step: int = 5\ndel step\nbump(3)",
        "sum = 0\nsum += bump(2)\nsum",
        "[bump(step := 7), step]",
    ],
)
def test_a_snippets_variable_leaves_the_students_global_alone(make_key, grade, code):
    key = make_key(snippets(code), "def bump(n): return n + 1")
    assert grade(key, "step = 1\ndef bump(n): return sum([n, step])").mark == 1


def test_a_function_cannot_lean_on_the_snippets_variable(make_key, grade):
    key = make_key(snippets("xs = [1, 2]\ntotal(xs)"), "def total(values): return sum(values)")
    assert grade(key, "def total(values): return sum(xs)").mark == 0


@pytest.mark.parametrize("code", ["count = 10\ntick()\ncount", "count += 10\nn = 2\ntick()\nglobals()['count'] + n"])
def test_a_global_that_the_reference_uses_is_shared(make_key, grade, code):
    right = "count = 0\ndef tick():\n    global count\n    count += 1\n"
    key = make_key(snippets(code), right)
    assert [grade(key, each).mark for each in (right, right.replace("+= 1", "+= 2"))] == [1, 0]


def test_data_in_setup_leaves_the_students_global_alone(make_key, grade):
    spec = "setup: 'base = [4, 5]'\ntasks: [{function: shift, cases: [{call: shift(base)}, {call: 'shift([1])'}]}]"
    key = make_key(spec, "def shift(xs): return [x + 1 for x in xs]")
    assert grade(key, "base = 1\ndef shift(xs): return [x + base for x in xs]").mark == 1


def test_a_snippet_can_still_take_a_builtin_away(make_key, grade):
    key = make_key(snippets("sum = None\ntotal([1, 2])"), "def total(xs): return xs[0] + xs[1]")
    assert grade(key, "def total(xs): return sum(xs)").mark == 0


ROLL = "import random\ndef roll(n): return random.randint(1, n)"


@pytest.mark.parametrize(
    "spec",
    [
        snippets("roll(900)", extra="setup: 'import random; random.randint = max'"),
        snippets("import random\nrandom.randint = max\nroll(900)"),
        snippets("from unittest.mock import patch\nwith patch('random.randint', max):\n    n = roll(900)\nn, roll(1)"),
        snippets(
            "roll(900)",
            extra="setup: |\n  import random\n  from random import randint as real\n"
            "  random.randint = lambda a, b: real(b, b)",
        ),
    ],
)
@pytest.mark.parametrize("taken", ["randint", "randint as pick", "*"])
def test_a_patch_reaches_a_name_that_was_imported_from_its_module(make_key, grade, spec, taken):
    name = "pick" if "pick" in taken else "randint"
    assert grade(make_key(spec, ROLL), f"from random import {taken}\ndef roll(n): return {name}(1, n)").mark == 1


def test_a_students_own_wrapper_keeps_the_original(make_key, grade):
    key = make_key(snippets("n = 9\nroot(n)"), "def root(n): return n ** 0.5")
    source = "import math\nfrom math import sqrt\nmath.sqrt = lambda n: sqrt(n)\ndef root(n): return math.sqrt(n)"
    assert grade(key, source).mark == 1


def test_a_figure_is_not_left_for_the_next_case(make_key, grade):
    look = "draw({})\nplt.gca().get_title(), len(plt.gca().lines)"
    extra = "limits: {seconds: 10}\nsetup: import matplotlib.pyplot as plt"
    start = "import matplotlib.pyplot as plt\ndef draw(n):\n    plt.plot([n])\n"
    key = make_key(snippets(look.format(1), look.format(2), extra=extra), start + "    plt.title('Rain')\n")
    assert grade(key, start + "    plt.gca().set_title('Rain')\n").mark == 1
    assert grade(key, start + "    if n == 1:\n        plt.title('Rain')\n").mark == 0.5


READERS = [
    "import os; text = os.read(0, 99)",
    "import os, sys; text = os.fdopen(sys.stdin.fileno()).readline()",
    "import io, sys; text = io.TextIOWrapper(sys.stdin.buffer, encoding='utf-8').readline()",
    "import sys; sys.stdin.name, sys.stdin.errors, sys.stdout.name, sys.stdout.mode; text = input()",
    "text = open( 0 ).read()",
    "from pathlib import Path; text = Path('/dev/stdin').read_text()",
    "import fileinput; text = next(fileinput.input())",
    "import getpass; text = getpass.getpass('')",
    "import getpass, os; getpass.getuser(), os.getlogin(), os.get_terminal_size(); text = input()",
    "held = [open(f'{n}.txt', 'w') for n in range(500)]; text = input()",
    "from multiprocessing.dummy import Pool; [text] = Pool(2).map(str, [input()])",
    "import multiprocessing as m\nwith m.RLock() as _, m.Lock(): text = input()",
    "import platform, socket, uuid; platform.system(), socket.gethostname(), uuid.uuid4(); text = input()",
]


@pytest.mark.parametrize("reader", READERS)
def test_ordinary_library_calls_work(make_key, grade, reader):
    key = make_key("tasks: [{id: t, cases: [{input: [3]}, {input: [4]}]}]", "print(int(input()) ** 2)")
    result = grade(key, f"{reader}\nprint(int(text) ** 2)")
    assert result.mark == 1, result.tasks[0].cases[0].message


def test_the_limit_on_open_files_is_named(make_key, grade):
    key = make_key("tasks: [{id: t, cases: [{input: []}]}]", "print(1)")
    case = grade(key, "held = [open(__file__) for _ in range(2000)]").tasks[0].cases[0]
    assert (case.verdict, "1,000 open files" in case.message) == (Verdict.RAISED, True)


SAVE = "def save(text):\n    with open('log.txt', 'w') as file:\n        file.write(text)\n"


@pytest.mark.parametrize(
    "source",
    [
        "log = open('log.txt', 'w')\ndef save(text):\n    print(text, file=log)\n",
        "class Log:\n    pass\ndef save(text):\n    log = Log()\n    log.me, log.file = log, open('log.txt', 'w')\n"
        "    log.file.write(text)\n",
    ],
)
def test_a_file_that_is_left_open_is_read_whole(make_key, grade, source):
    key = make_key("tasks: [{function: save, writes: [log.txt], cases: [{call: save('x')}, {call: save('y')}]}]", SAVE)
    assert grade(key, source).mark == 1


def test_a_checker_decides_what_a_program_prints_where_the_reference_prints_nothing(make_key, grade):
    reference = "def polite(args, result, expected): return 'oaf' not in result\nif __name__ == '__main__': exit(2)"
    key = make_key("tasks: [{id: t, check: polite, cases: [{argv: [], exit_code: 2}]}]", reference)
    assert [grade(key, f"print({said!r}); exit(2)").mark for said in ("usage", "oaf")] == [1, 0]


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells], "nbformat": 4})


@pytest.mark.parametrize(
    "cells",
    [
        ["def half(n):\n    display(n)\n    return n / 2"],
        ["from IPython.display import HTML, display", "def half(n):\n    display(HTML('x'))\n    return n / 2"],
        ["import asyncio\nasync def two():\n    return 2\nTWO = await two()", "def half(n): return n / TWO"],
        ["get_ipython().run_line_magic('matplotlib', 'inline')\ndef half(n): return n / 2"],
    ],
)
def test_a_notebook_has_what_jupyter_gives_it(make_key, grade, cells):
    key = make_key("tasks: [{function: half, cases: [{call: half(2)}, {call: half(5)}]}]", "def half(n): return n / 2")
    result = grade(key, {"work.ipynb": notebook(*cells)})
    assert (result.mark, [note for note in result.notes if note.kind == "top_level"]) == (1, [])


@pytest.mark.parametrize("spelling", ["def is_odd (n)", "def  is_odd(n)", "def is_odd(\n    n)", "def\tis_odd(n)"])
def test_the_layout_of_a_def_changes_no_mark(make_key, grade, spelling):
    calls = ", ".join(f"{{call: {call}}}" for call in ("is_odd(1)", "is_odd(3)", "is_low(1)", "is_low(50)"))
    right = "def is_odd(n): return n % 2 == 1\ndef is_low(n): return n < 9"
    key = make_key(f"tasks: [{{id: t, marks: 4, cases: [{calls}]}}]", right)
    assert grade(key, f"{spelling}: return n % 2 == 1\ndef is_low(n): return n < 99").mark == 3


def test_a_module_with_a_librarys_name_is_judged_by_its_syntax(make_key, grade):
    key = make_key("tasks: [{function: one, cases: [{call: one()}]}]", "def one(): return 1")
    work = "from  queue  import (\n    Line,  # not queue.Queue\n)\ndef one(): return Line.size"
    assert grade(key, {"work.py": work, "queue.py": "class  Line :\n    size = 1"}).mark == 1


@pytest.mark.parametrize(
    ("source", "verdict", "line", "said"),
    [
        ("import absent\nages = {}\noldest = ages['a']", Verdict.RAISED, 3, "KeyError"),
        ("ages = 1 / 0\noldest = ages + 1", Verdict.RAISED, 1, "ZeroDivisionError"),
        ("oldest = 0\nwhile True:\n    oldest += 1", Verdict.TIMEOUT, 2, "does not finish"),
        ("oldest = [0] * 10**9", Verdict.OUT_OF_MEMORY, 1, "memory"),
        ("1 / 0\noldest = 8", Verdict.WRONG_VALUE, None, "Expected `9`"),
    ],
)
def test_a_variable_fails_as_the_statement_that_makes_it_did(make_key, grade, source, verdict, line, said):
    key = make_key("limits: {seconds: 0.1}\ntasks: [{id: t, cases: [{call: oldest}]}]", "oldest = 9")
    case = grade(key, source).tasks[0].cases[0]
    assert (case.verdict, case.location and case.location.line) == (verdict, line)
    assert said in case.message


def test_a_changed_copy_of_a_given_module_is_said_to_be_replaced(make_key, grade):
    work = "import units\ndef feet(n): return n * units.YARD"
    spec = "files: [units.py]\ntasks: [{function: feet, cases: [{call: feet(2)}]}]"
    key = make_key(spec, work, {"units.py": "YARD = 3\n"})
    notes = [grade(key, {"work.py": work, "units.py": text}).notes for text in ("YARD = 3\r\n", "YARD = 4\n")]
    assert [[note.kind for note in each] for each in notes] == [[], ["replaced_file"]]
