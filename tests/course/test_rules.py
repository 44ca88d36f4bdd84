"""Rules are read from the source alone, so these need no sandbox."""

import random
import textwrap
import time
from fractions import Fraction
from pathlib import Path

import pytest

from grader.judge.rules import check_rules
from grader.model.files import Location, Source
from grader.model.spec import Rules, Task

ROOT = Path(__file__).parents[2]


def broken(text, function="f", others=None, **rules):
    main = Source("work.py", textwrap.dedent(text).lstrip("\n"))
    sources = [main, *(Source(name, code) for name, code in (others or {}).items())]
    return check_rules(Task("t", Fraction(1), function=function, rules=Rules(**rules)), main, sources)


USES = [
    ("sorted", "def f(x): return sorted(x)"),
    ("sorted", "s = sorted\ndef f(x): return s(x)"),
    ("sorted", "def f(x):\n a, b = len, sorted\n return b(x)"),
    ("sorted", "def f(x, s=sorted): return s(x)"),
    ("sorted", "def f(x): return list(map(sorted, x))"),
    ("sorted", "def g(x): return sorted(x)\ndef f(x): return g(x)"),
    ("sorted", "g = lambda x: sorted(x)\ndef f(x): return g(x)"),
    ("sorted", "def g(x): return sorted(x)\nWAYS = {1: g}\ndef f(x): return WAYS[1](x)"),
    ("sorted", "old = sorted\ndef sorted(x): return old(x)\ndef f(x): return sorted(x)"),
    ("sorted", "sorted = sorted\ndef f(x): return sorted(x)"),
    ("sorted", "import builtins as b\ndef f(x): return b.sorted(x)"),
    ("sorted", "from builtins import sorted as s\ndef f(x): return s(x)"),
    ("sorted", "def f(x): return [sorted for sorted in sorted(x)]"),
    ("sorted", "def g(sorted): pass\ndef f(x): return sorted(x)"),
    ("sorted", "class A:\n def sorted(self): pass\n def go(self, x): return sorted(x)\ndef f(x): return A().go(x)"),
    ("sorted", "from functools import cache\ndef f(x): return sorted(x)\nf = cache(f)"),
    ("sorted", "def d(g): return lambda x: sorted(g(x))\n@d\ndef f(x): return x"),
    ("sorted", "f = sorted"),
    ("sorted", "def f(x): return ｓorted(x)"),
    ("sorted", "def f(x): return f'{sorted(x)}'"),
    ("sorted", "async def f(x):\n def g(): return sorted(x)\n return g()"),
    (".sort", "def f(x): x.sort()"),
    (".sort", "def f(x): list.sort(x)"),
    (".sort", "def f(x):\n go = x.sort\n go()"),
    (".sort", "def f(x): getattr(x, 'sort')()"),
    (".sort", "def sort(x): x.sort()\ndef f(x): sort(x)"),
    (".sort", "class Unused:\n def sort(self): pass\ndef f(x): x.sort()"),
    ("heapq.nlargest", "from heapq import nlargest as n\ndef f(x): return n(1, x)"),
    ("heapq.nlargest", "import heapq as h\nq = h\ndef f(x): return q.nlargest(1, x)"),
    ("heapq.nlargest", "from heapq import *\ndef f(x): return nlargest(1, x)"),
    ("import heapq", "from heapq import nlargest as n\ndef f(x): return n(1, x)"),
    ("import heapq", "def f(x):\n import heapq"),
    ("import heapq", "def f(x): return __import__('heapq').nlargest(1, x)"),
    ("import heapq", "import importlib\ndef f(x): return importlib.import_module('heapq')"),
    ("import os.path", "from os import path\ndef f(x): return path.join(x)"),
    ("import os", "import os.path\ndef f(x): return os.path.join(x)"),
    ("for", "def f(x):\n for y in x: pass"),
    ("while", "def f(x):\n while x: pass"),
    ("loop", "def g(x):\n while x: pass\ndef f(x): g(x)"),
    ("comprehension", "def f(x): return sum(y for y in x)"),
    ("global", "def f(x):\n global y\n y = x"),
    ("recursion", "def f(x): return f(x - 1)"),
    ("recursion", "def g(x): return f(x)\ndef f(x): return g(x)"),
    ("recursion", "def f(x):\n def g(y): return g(y)\n return g(x)"),
    ("recursion", "def f(x): return [f(y) for y in x]"),
    ("recursion", "def f(x): return map(lambda y: f(y), x)"),
    ("recursion", "f = lambda x: f(x)"),
    ("recursion", "class f:\n def size(self): return self.left.size()"),
]
DOES_NOT_USE = [
    ("sorted", "def f(x):\n 'sorted(x)'\n return x  # sorted(x)"),
    ("sorted", "def sorted(x): return x\ndef f(x): return sorted(x)"),
    ("sorted", "def f(x): return sorted(x)\ndef sorted(x): return x"),
    ("sorted", "def f(x):\n sorted = []\n sorted.append(x)\n return sorted"),
    ("sorted", "def f(sorted): return sorted"),
    ("sorted", "def f(x): return [sorted for sorted in x]"),
    ("sorted", "def f(x):\n [(sorted := y) for y in x]\n return sorted"),
    ("sorted", "def f(x): return x\ndef test(): return sorted([1])\nprint(sorted(f([1])))"),
    ("sorted", "def f(x): return sorted(x)\ndef f(x): return x"),
    ("sorted", "def f(x):\n def unused(): return sorted(x)\n return x"),
    ("sorted", "def f(x):\n s = sorted\n return x.sorted(sorted=1)"),
    ("sorted", "def f(x):\n global sorted\n sorted = []\n return sorted"),
    ("sorted", "def f(x):\n sorted = 1\n def g():\n  nonlocal sorted\n  sorted = 2\n  return sorted\n return g()"),
    ("list", "def f(x: list) -> list:\n y: list = x\n return y"),
    (".sort", "def sort(x): return x\ndef f(x): return sort(x)"),
    (".sort", "def f(x):\n x.sort\n return x"),
    (".sort", "class f:\n def sort(self): pass\n def go(self): self.sort()"),
    ("import heapq", "import heapq\ndef g(x): heapq.heapify(x)\ndef f(x): return x"),
    ("import heapq", "def f(heapq): return heapq.pop()"),
    ("import os", "import ossaudiodev\ndef f(x): return ossaudiodev.open(x)"),
    ("loop", "def f(x): return [y for y in x]\nfor y in []: f(y)"),
    ("while", "def f(x):\n for y in x: pass"),
    ("recursion", "def g(x): return x\ndef f(x): return g(g(x))"),
    ("recursion", "def f(f): return f(1)"),
    ("recursion", "def f(x): f.calls += 1"),
    ("recursion", "def f(x): return last\nlast = f(1)"),
    ("recursion", "def f(x):\n a = b = x\n a = b\n b = a\n return a"),
    ("recursion", "class f(Base):\n def __init__(self): super().__init__()\n def copy(self): return f()"),
]


@pytest.mark.parametrize(("rule", "text"), USES)
def test_a_use_breaks_forbid_and_meets_require(rule, text):
    assert [note.kind for note in broken(text, forbid=(rule,))] == ["rule"]
    assert broken(text, require=((rule,),)) == ()


@pytest.mark.parametrize(("rule", "text"), DOES_NOT_USE)
def test_a_mention_meets_forbid_and_breaks_require(rule, text):
    assert broken(text, forbid=(rule,)) == ()
    assert len(broken(text, require=((rule,),))) == 1


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ("recursion", "class f:\n def insert(self, x): self.left.insert(x)"),
        (".sort", "class Deck:\n def sort(self): pass\ndef f(x): Deck(x).sort()"),
    ],
)
def test_a_doubtful_use_breaks_nothing(rule, text):
    assert broken(text, forbid=(rule,), require=((rule,),)) == ()


@pytest.mark.parametrize(
    "text",
    [
        "from tools import order\ndef f(x): return order(x)",
        "import tools as t\ndef f(x): return t.order(x)",
        "from tools import *\ndef f(x): return order(x)",
        "from tools import order as f",
        "from kit import order\ndef f(x): return order(x)",
        "import kit.inner\ndef f(x): return kit.inner.order(x)",
    ],
)
def test_helpers_are_followed_across_modules(text):
    helper = "import work\ndef order(x):\n    return sorted(x)\ndef unused(x):\n    x.sort()"
    others = {"tools.py": helper, "kit/__init__.py": "from .inner import order", "kit/inner.py": helper}
    (note,) = broken(text, others=others, forbid=("sorted", ".sort"))
    assert note.location.line == 3
    assert f"line 3 of {note.location.file}" in note.message


def test_recursion_across_modules():
    others = {"other.py": "import work\ndef g(x): return work.f(x)"}
    assert broken("from other import g\ndef f(x): return g(x)", others=others, forbid=("recursion",))


def test_one_alternative_is_enough():
    require = (("sorted", ".sort"), ("loop",))
    (note,) = broken("def f(x): x.sort()", require=require)
    assert "loop" in note.message
    assert "`sorted` or the `.sort` method" in broken("def f(x): pass", require=require)[0].message


def test_a_task_with_no_function_checks_the_whole_file():
    text = "import heapq\ndef unused(x):\n    return sorted(x)\nwhile input(): pass"
    notes = broken(text, function="", forbid=("import heapq", "sorted", "while", "for"))
    assert [note.location for note in notes] == [Location("work.py", line) for line in (1, 3, 4)]


def test_a_notebook_names_the_cell():
    main = Source("work.ipynb", "x = 1\ndef f(x):\n    return sorted(x)\n", cells=((1, 1), (2, 4)))
    (note,) = check_rules(Task("t", Fraction(1), function="f", rules=Rules(forbid=("sorted",))), main, [main])
    assert "cell 4, line 2" in note.message


GIVEN = Source("given.py", "n = int(input('n? '))\nif n > 1:\n    print(n, end = '')\nprint('done')\n")


@pytest.mark.parametrize(
    "text",
    [
        GIVEN.text,
        'def g(): pass\nn = int(input("n? "))  # ask\n\nif (n>1): print(n,\n  end="")\ng()\nprint(u"done")',
        "if __name__ == '__main__':\n" + textwrap.indent(GIVEN.text, "\t"),
        GIVEN.text.replace("    print", "    '''Say it.'''\n    print"),
    ],
)
def test_given_code_may_be_laid_out_differently(text):
    assert broken(text, function="", fixed=GIVEN) == ()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (GIVEN.text.replace("n > 1", "n > True"), "starts `if n > 1:` is missing or changed. It belongs after line 1"),
        (GIVEN.text.replace("\nprint", "\n    print"), "`if n > 1:` is missing or changed"),
        (GIVEN.text.replace("print('done')", "# print('done')"), "`print('done')` is missing"),
        ("print('done')\n" + GIVEN.text.replace("print('done')", ""), "`print('done')` is out of order"),
        ("if False:\n" + textwrap.indent(GIVEN.text, " "), "`n = int(input('n? '))` is missing"),
    ],
)
def test_changed_given_code_is_named(text, words):
    (note,) = broken(text, function="", fixed=GIVEN)
    assert words in note.message


@pytest.mark.parametrize("text", ["", "def f(:", "def g(): pass", "\0", "(" * 500, "x = " + "-" * 50_000 + "1"])
def test_no_function_to_read_breaks_no_rule(text):
    assert broken(text, forbid=("sorted",), require=(("loop",),)) == ()


@pytest.mark.parametrize(
    "text",
    [
        "def f(x): return sorted(x)" + " + x" * 900,
        "def f(x): return sorted(x)" + ".a" * 900,
        "a0 = sorted\n" + "".join(f"a{n + 1} = a{n}\n" for n in range(2000)) + "def f(x): return a2000(x)",
        "def g0(): sorted([])\n" + "".join(f"def g{n + 1}(): g{n}()\n" for n in range(2000)) + "f = g2000",
        "def f(x):\n" + " x = x.a + x\n" * 1000 + " return sorted(x)",
    ],
    ids=["sum", "attributes", "aliases", "helpers", "assignments"],
)
def test_long_chains_are_followed_quickly(text):
    start = time.process_time()
    assert len(broken(text, forbid=("sorted", "recursion"), fixed=GIVEN)) == 2
    assert time.process_time() - start < 3


def test_damaged_sources_never_raise():
    chance = random.Random(4)
    texts = [path.read_text(encoding="utf-8") for path in sorted((ROOT / "submissions").rglob("*.py"))]
    found = 0
    for _ in range(300):
        lines = chance.choice(texts).split("\n") + chance.choice(USES)[1].split("\n")
        del lines[chance.randrange(len(lines))]
        found += len(broken("\n".join(lines), function=chance.choice(["", "f"]), forbid=("sorted", "recursion")))
    assert found > 30
