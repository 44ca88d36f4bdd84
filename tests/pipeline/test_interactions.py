"""Features that are each right alone, and must still give the right mark together."""

from fractions import Fraction

import pytest

from grader.model.results import Verdict
from tests.helpers.specs import spec

PRIME = "def f(n): return n > 1 and all(n % d for d in range(2, n))"
EVENS = "def f(n): return list(range(0, n, 2))"
LAZY = "def f(n): yield from range(0, n + 1, 2)"
GREET = "def f(name):\n    if not name: raise ValueError\n    print('Hi', name)"
BANK = "paid = []\ndef f(n):\n    if n < 0: raise ValueError\n    paid.append(n)"
STACK = "class f:\n    def __init__(self): self.items = []\n    def top(self): return self.items[0]"
HONEST = {
    "wrong only on the first generated input": (
        spec("call: f(7)", "generate: {n: 'integers(0, 30)'}\ncount: 20", function="f"),
        PRIME,
        PRIME.replace("n > 1 and ", ""),
    ),
    "a generator where the reference has a list": (
        spec("call: list(f(3))", "call: list(f(6))", function="f"),
        EVENS,
        LAZY,
    ),
    "a generator with no reference": (
        spec("call: list(f(3))\nreturns: [0, 2]", "call: list(f(4))\nreturns: [0, 2]", function="f"),
        None,
        LAZY,
    ),
    "prints in a snippet": (
        spec("code: f('a')", "code: f('')\nraises: ValueError", function="f"),
        GREET,
        "def f(name): print('Hi', name)",
    ),
    "keeps a global": (
        spec("code: f(2); print(paid)", "call: f(-1)\nraises: ValueError", function="f"),
        BANK,
        "paid = []\ndef f(n): paid.append(n)",
    ),
    "a class with no reference": (
        spec(
            "code: s = f(); s.items += [1]; s.top()\nreturns: 1",
            "code: s = f(); s.items += [2, 3]; s.top()\nreturns: 3",
            function="f",
        ),
        None,
        STACK,
    ),
    "one message of two": (
        spec("call: f(0)\nraises: ValueError\nmessage: zero", "call: f(-1)\nraises: ValueError\nmessage: minus"),
        None,
        "def f(n): raise ValueError('less' if n else 'zero')",
    ),
    "one function of two": (
        spec("call: even(2)", "call: odd(2)"),
        "def even(n): return n % 2 == 0\ndef odd(n): return n % 2 == 1",
        "def even(n): return n % 2 == 0\ndef odd(n): return n % 2 == 0",
    ),
}


@pytest.mark.parametrize("name", HONEST)
def test_honest_partial_work_is_not_taken_for_a_constant(make_key, grade, name):
    text, reference, source = HONEST[name]
    assert grade(make_key(text, reference), source).mark == Fraction(1, 2)


FIND = "def f(xs): return xs[1:] or None"
SKELETONS = {
    "the case trips over None": (
        spec("call: f([])\nreturns: None", "call: len(f([1, 2]))", function="f"),
        FIND,
        "def f(xs): pass",
    ),
    "the case asserts": (
        spec("call: f([])\nreturns: None", "code: assert f([1, 2])", function="f"),
        FIND,
        "def f(xs): ...",
    ),
    "it prints a reminder": (
        spec("call: f([])\nreturns: None", "code: print(f([1, 2]))", function="f"),
        FIND,
        "def f(xs):\n    'To do.'\n    print('to do')",
    ),
    "generated": (HONEST["wrong only on the first generated input"][0], PRIME, "def f(n): return True"),
    "two functions": (
        spec("call: f([])\nreturns: None", "call: g()"),
        f"{FIND}\ndef g(): return 1",
        "def f(x): pass\ndef g(): pass",
    ),
    "a class": (
        spec("code: print(f().top())", "code: print(1, f().size())"),
        "class f:\n    def top(self): pass\n    def size(self): return 0",
        "class f:\n    def top(self): pass\n    def size(self): raise NotImplementedError",
    ),
}


@pytest.mark.parametrize("name", SKELETONS)
def test_a_skeleton_earns_nothing_whatever_the_cases_do_around_it(make_key, grade, name):
    text, reference, source = SKELETONS[name]
    [task] = grade(make_key(text, reference), source).tasks
    assert (task.mark, [each.kind for each in task.adjustments]) == (0, ["constant"])


def test_a_self_check_leaves_hidden_marks_open_when_the_public_cases_look_constant(make_key, grade):
    key = make_key(spec("call: f(7)", "call: f(1)", "call: f(4)\nhidden: true\nweight: 2"), PRIME)
    source = PRIME.replace("n > 1 and ", "")
    checked = grade(key, source, hidden=False)
    assert (checked.mark, checked.unchecked_mark) == (0, Fraction(3, 4))
    assert grade(key, source).mark == Fraction(3, 4)


def test_every_generated_input_gets_the_typed_lines(make_key, grade):
    text = spec("generate: {n: 'integers(0, 9)'}\ninput: [3]\ncount: 10", function="f")
    key = make_key(text, "def f(n): return n + int(input())")
    assert grade(key, "def f(n): return int(input()) + n").mark == 1
    assert grade(key, "def f(n): return int(input()) - n").mark == 0


def test_a_contract_holds_on_a_generated_input_that_raises(make_key, grade):
    case = "generate: {xs: 'lists(integers(0, 3), max_size=3)'}\nmay_raise: [ValueError]\ncount: 20"
    right = "def f(xs):\n    if 0 in xs: raise ValueError\n    return len(xs)"
    key = make_key(spec(case, function="f", arguments="{xs: unchanged}"), right)
    assert grade(key, right).mark == 1
    assert grade(key, right.replace("raise", "xs.clear(); raise")).tasks[0].cases[0].verdict is Verdict.WRONG_MUTATION


def test_a_timeout_shortens_only_the_cases_after_it(make_key, grade):
    drawn = "generate: {n: 'just(0)'}"
    key = make_key(spec(drawn, "call: f(99)", drawn, function="f", limits="{seconds: 0.5}"), "def f(n): return n")
    source = (
        "from time import process_time as now\ndef f(n):\n    end = now() + 0.35 + n // 9\n"
        "    while now() < end: pass\n    return n"
    )
    assert [case.verdict for case in grade(key, source).tasks[0].cases] == ["passed", "timeout", "timeout"]


def test_a_program_is_shown_by_the_name_of_its_starter(make_key, grade):
    text = "file: p1*.py\nstarter: p1name.py\n" + spec("input: [a]")
    key = make_key(text, "print(input())", {"p1name.py": "# To do."})
    assert grade(key, "pass").tasks[0].cases[0].test == "python p1name.py"


def test_many_test_calls_to_a_function_that_hangs_cost_the_others_nothing(make_key, grade):
    right = "def f(x): return x + STEP\nSTEP = 1\n"
    key = make_key(spec("call: f(1)", limits="{seconds: 0.05}"), right)
    source = "def stuck(n):\n    while True: pass\n" + "".join(f"print(stuck({n}))\n" for n in range(12)) + right
    assert grade(key, source).mark == 1


@pytest.mark.parametrize("driver", ["print(random.random())", "input()", "exit()", "while True: pass"])
def test_a_module_imported_inside_a_function_has_its_driver_set_aside(make_key, grade, driver):
    right = "import random\ndef f():\n    print('a')\n    return input(), random.random()"
    files = {
        "work.py": "def f():\n    print('a')\n    from tools import ask\n    return ask()",
        "tools.py": f"import random\n{driver}\ndef ask(): return input(), random.random()",
    }
    assert grade(make_key(spec("call: f()\ninput: [b]"), right), files).mark == 1


def test_a_driver_that_catches_its_own_prompt_gets_the_note_too(make_key, grade):
    right = "def f(x): return x"
    result = grade(make_key(spec("call: f(1)"), right), f"try: n = int(input())\nexcept: n = 0\n{right}\nprint(f(n))")
    assert (result.mark, ["line 1 asks for input" in note.message for note in result.notes]) == (1, [True])


def test_a_drivers_variable_does_not_hide_a_builtin_that_the_case_passes_on(make_key, grade):
    right = "def f(): return [10, 9]"
    cases = ("call: isinstance(f(), (list, str))", "call: sorted(f(), key=str)", "call: max(map(str, f()))")
    key = make_key(spec(*cases, "call: type(f()) is list"), right)
    assert grade(key, f"{right}\nlist = [1]\nstr = 'a'").mark == 1


def test_stated_values_run_the_setup_only_if_they_need_it(make_key, grade):
    key = make_key(spec("call: s.upper()\nreturns: 'YES, so'", setup="s = make()"))
    assert grade(key, "class make:\n    def upper(self): return 'YES, so'").mark == 1
    assert grade(make_key(spec("call: f()\nreturns: |\n  TOP", setup="TOP=3")), "def f(): return 3").mark == 1


def test_a_checker_can_be_given_a_hashable_list(make_key, grade):
    reference = "def f(): return {1, 2}\ndef two(args, result, expected): return len(result) == 2"
    source = "class Row(list):\n    __hash__ = object.__hash__\ndef f(): return {Row([1]), (Row([2]),)}"
    assert grade(make_key(spec("call: f()\ncheck: two"), reference), source).mark == 1


@pytest.mark.parametrize(
    ("expected", "got", "passes"),
    [
        ("Enum('Suit', 'A B').A", "IntEnum('Suit', 'A B').A", True),
        ("StrEnum('Suit', 'A B').A", "Enum('Suit', 'A B').A", True),
        ("Enum('Suit', 'A B').A", "IntEnum('Suit', 'A B').B", False),
        ("{1: 'a'}", "{IntEnum('Suit', 'A B').A: StrEnum('Suit', 'A B').A}", True),
        ("IntEnum('Suit', 'A B').A", "2", False),
        ("Enum('Suit', 'A B').A", "1", False),
    ],
)
def test_an_enum_that_is_also_a_number_or_a_string_counts_as_either(make_key, grade, expected, got, passes):
    key = make_key(spec("call: f()"), f"from enum import *\ndef f(): return {expected}")
    assert grade(key, f"from enum import *\ndef f(): return {got}").mark == passes
