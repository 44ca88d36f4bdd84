"""Which programs count as the same code."""

from dataclasses import replace
from fractions import Fraction

import pytest

from grader.desk.alike import same_code
from grader.model.files import Source
from grader.model.results import Status, SubmissionResult, TaskResult
from grader.model.spec import Task

FUNCTION = Task("t", Fraction(1), "work.py", function="f")
STYLE = Task("t", Fraction(1), "work.py", manual=True)


def key(text, task=FUNCTION, *others, **source):
    graded = TaskResult("t", None, Fraction(1), file="" if task.manual else "work.py")
    sources = (Source("work.py", text, **source), *others)
    return same_code(SubmissionResult("s01", Status.GRADED, None, Fraction(1), tasks=(graded,), sources=sources), task)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("def f(a):\n  b = a+1\n  return b", "def f(x):\n    'Doc.'\n    sum = (x + 1)  # Why\n    return sum"),
        ("def g(a): return a\ndef f(a): return g(a)", "def h(b): return b\ndef f(c): return h(c)"),
        ("def f(a): return [a for a in a]", "def f(a): return [b for b in a]"),
        ("def f(a): return a", "import os\ndef g(): return 1\ndef f(a): return a\na = 3\nprint(f(a))"),
        ("n = 0\ndef f():\n global n\n n += 1", "m = 0\ndef f():\n global m\n m += 1"),
        ("def f():\n try: 1/0\n except E as e: return e", "def f():\n try: 1/0\n except E as x: return x"),
    ],
)
def test_names_comments_layout_and_unused_code_make_no_difference(one, other):
    assert key(one) == key(other) is not None


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("def f(a, b): return {}", "a - b", "b - a"),
        ("def f(a): return {}(a)", "min", "max"),
        ("def f(a): return a.{}()", "upper", "lower"),
        ("def f(a): return {}", "1", "True"),
        ("def f(a): return {}", "1", "1.0"),
        ("def f(a): return {}", "0x" + "f" * 5000, "0x" + "e" * 5000),
        ("from math import {0}\ndef f(a): return {0}(a)", "sin", "cos"),
        ("from {} import *\ndef f(a): return sqrt(a)", "math", "cmath"),
        ("from math import *\n{0} = {0}\ndef f(): return {0}", "pi", "e"),
        ("{0} = {0}([1, 2])\ndef f(): return {0}", "min", "max"),
        ("def f({0}={0}): return {0}", "min", "max"),
        ("def f(): return [{0} for {0} in {0}.__mro__]", "int", "str"),
        ("def g({0}): return {0}\ndef f(): return g(a=1)", "a", "b"),
        ("def g({0}): return {0}\ndef f(d): return g(**d)", "a", "b"),
        ("def f({0}): return eval('a')", "a", "b"),
        ("def f({0}): return f'{{{0}=}}'", "a", "b"),
        ("class C:\n def {0}(self): return 1\ndef f(): return C().a()", "a", "b"),
        ("def f():\n class C:\n  {0} = 1\n return C.a", "a", "b"),
        ("def f():\n '{}'\n return f.__doc__", "a", "b"),
        ("def f(): return g()\ndef g(): return {}", "1", "2"),
        ("d = []\nd.append({})\ndef f(): return d", "1", "2"),
        ("d = []\ne = d\ne.append({})\ndef f(): return d", "1", "2"),
        ("d = []\ndef g(): d.append({})\ng()\ndef f(): return d", "1", "2"),
        ("def f(a, seen=[]):\n seen.append(a)\n return seen\nf({})", "1", "2"),
        ("import random\nrandom.seed({})\ndef f(): return random.random()", "1", "2"),
        ("import sys\nsys.setrecursionlimit({})\ndef f(n): return n and f(n - 1)", "50", "5000"),
        ("def f(): return n\nif __name__ == '__main__': pass\nelse: n = {}", "1", "2"),
        ("def f(a):\n def g():\n  {}\n  a = 1\n g()\n return a", "nonlocal a", "pass"),
        ("def f(a):\n [({} := 1) for b in a]\n return a", "a", "c"),
    ],
    ids=lambda text: text[:40],
)
def test_code_that_behaves_differently_is_kept_apart(template, one, other):
    assert None is not key(template.format(one)) != key(template.format(other)) is not None


def test_what_the_cases_call_by_name_keeps_its_name():
    task = replace(FUNCTION, setup="f(a=1)")
    assert key("def f(a): return a", task) != key("def f(b): return b", task)


def test_an_imported_module_counts():
    code = "from helper import f"
    assert key(code, FUNCTION, Source("helper.py", "f = min")) != key(code, FUNCTION, Source("helper.py", "f = max"))


def test_a_manual_task_has_all_of_the_code():
    assert key("a = 1\nprint(a)", STYLE) == key("b = 1\nprint(b)", STYLE) != key("b = 1\nprint(b)\nb", STYLE)


def test_there_is_no_key_where_there_is_no_telling():
    assert key("def f(:") is key("def g(): pass") is key("# Nothing", STYLE) is None
    assert key("a = 1", STYLE, cells=((1, 2),)) is None
    assert key("a = 1", replace(STYLE, file="work.md")) is None
