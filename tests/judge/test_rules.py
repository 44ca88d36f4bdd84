"""Rules are read from the source alone, so most of these need no sandbox."""

import random
import textwrap
import time
from fractions import Fraction

import pytest

from grader.judge.rules import check_rules
from grader.model.files import File, Location, Source
from grader.model.spec import Case, CaseKind, Rules, Task
from tests.helpers.commands import ROOT


def broken(text, function="f", others=None, task=None, **rules):
    main = Source("work.py", textwrap.dedent(text).lstrip("\n"))
    sources = [main, *(Source(name, code) for name, code in (others or {}).items())]
    return check_rules(Task("t", Fraction(1), function=function, rules=Rules(**rules), **task or {}), main, sources)


def standing(rule, text, **options):
    """A use breaks `forbid` and meets `require`. A doubtful one breaks neither."""
    forbidden, lacking = broken(text, forbid=(rule,), **options), broken(text, require=((rule,),), **options)
    return {(1, 0): "used", (0, 0): "doubtful", (0, 1): "unused"}[len(forbidden), len(lacking)]


def cases(*sources):
    return {"cases": tuple(Case(str(at), CaseKind.CODE, source) for at, source in enumerate(sources))}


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


TIMES = "def times(a, b): return a * b\n"
STACK = "class Stack:\n def push(self, x): pass\n def pop(self): pass\n def fill(self): self.push(1)\n"


@pytest.mark.parametrize(
    ("rule", "text", "expected"),
    [
        ("times", TIMES + "def f(x): return times(x, x)", "used"),
        ("times", TIMES + "t = times\ndef g(x): return t(x, x)\ndef f(x): return g(x)", "used"),
        ("times", TIMES + "def f(x): return list(map(times, x, x))", "used"),
        ("times", TIMES + "def f(x, how=times): return how(x, x)", "used"),
        ("times", "times = lambda a, b: a * b\ndef f(x): return times(x, x)", "used"),
        ("times", "def f(x):\n def times(a): return a\n return times(x)", "used"),
        ("times", "def times(g): return g\n@times\ndef f(x): return x", "used"),
        ("work.times", TIMES + "def f(x): return times(x, x)", "used"),
        ("times", "import operator\ntimes = operator.mul\ndef f(x): return times(x, x)", "doubtful"),
        ("times", TIMES + "def f(x): return x * x\ndef test(): times(1, 2)\nprint(times(1, 2))", "unused"),
        ("times", TIMES + "def f(x):\n times = x\n return times", "unused"),
        ("times", TIMES + "def f(x):\n return x\n return times(x, x)", "unused"),
        ("times", TIMES + "def f(x):\n if False: times(x, x)", "unused"),
        ("times", TIMES + "def f(x):\n def unused(): times(x, x)\n g = lambda: times(x, x)", "unused"),
        ("times", TIMES + "def f(x: times) -> times: pass", "unused"),
        ("f", "def f(x): return x", "unused"),
        ("f", "def f(x): return f(x)", "doubtful"),
        ("Stack", STACK + "def f(x): return Stack()", "used"),
        ("Stack", STACK + "def f(x): return []", "unused"),
        *((rule, STACK + "def f(x): Stack().push(x)", "used") for rule in ("push", ".push", "Stack.push")),
        *((rule, STACK + "def f(x): Stack().fill()", "used") for rule in ("push", ".push", "Stack.push")),
        *((rule, STACK + "def f(x): Stack().pop()", "unused") for rule in ("push", ".push", "Stack.push")),
        (".push", STACK + "def g(s): s.push(1)\ndef f(x): g(Stack())", "used"),
        (".push", STACK + "def f(x): Stack.push(Stack(), x)", "used"),
        ("Stack.pop", STACK + "def f(x): Stack().pop()", "used"),
        ("Stack.pop", STACK + "def f(x): Stack(), [x].pop()", "unused"),
        ("Stack.pop", STACK + "def f(x): Stack(), x.pop()", "doubtful"),
        ("sqrt", "from math import sqrt as root\ndef f(x): return root(x)", "used"),
        ("sqrt", "def sqrt(x): return x ** 0.5\ndef f(x): return sqrt(x)", "doubtful"),
        ("work.sqrt", "def sqrt(x): return x ** 0.5\ndef f(x): return sqrt(x)", "used"),
        ("work.filter", "def filter(x): return x\ndef f(x): return filter(x)", "used"),
        ("work.filter", "def filter(x): return x\ndef f(x): return x", "unused"),
        ("pow", "import math\ndef f(x): return math.pow(x, 2)", "unused"),
    ],
)
def test_a_rule_may_name_the_students_own_code(rule, text, expected):
    assert standing(rule, text) == expected


@pytest.mark.parametrize("rule", ["times", "tools.times", "import tools"])
@pytest.mark.parametrize("text", ["from tools import times as t\ng = lambda x: t(x)", "import tools\ng = tools.times"])
@pytest.mark.parametrize("given", [(), (File("tools.py", b""),)])
def test_a_helper_may_be_in_another_module_or_be_given(rule, text, given):
    text += "\ndef f(x): return g(x)"
    assert standing(rule, text, others={"tools.py": TIMES}, task={"files": given}) == "used"


def test_what_a_given_module_uses_is_not_the_students_doing():
    text, others = "from tools import order\ndef f(x): return order(x)", {"tools.py": "def order(x): return sorted(x)"}
    assert standing("sorted", text, others=others) == "used"
    assert standing("sorted", text, others=others, task={"files": (File("tools.py", b""),)}) == "unused"


def test_a_redefined_builtin_is_named_as_the_cause():
    (note,) = broken("def max(x): return x[0]\ndef f(x): return max(x)", require=(("max",),))
    assert "The `max` that you wrote doesn't count" in note.message


@pytest.mark.parametrize(
    ("method", "body", "expected"),
    [
        ("go", "return A()", "unused"),
        ("go", "return A().go()", "used"),
        ("go", "return B().go()", "used"),
        ("go", "return B().again()", "used"),
        ("go", "return getattr(A(), 'go')()", "used"),
        ("go", "return getattr(A(), x)()", "doubtful"),
        ("go", "return [each.go() for each in [A()]]", "used"),
        ("go", "return [each.go() for each in [A(), Other()]]", "doubtful"),
        ("go", "A(); return Other().go()", "unused"),
        ("go", "return given(A())", "doubtful"),
        ("append", "A(); items = []; items.append(1)", "unused"),
        ("append", "A(); x.append(1)", "doubtful"),
        ("append", "a = make(); a.append(1)", "used"),
        *((name, "return B()", "used") for name in ("__init__", "__new__", "__post_init__")),
        ("__init__", "return isinstance(x, A)", "unused"),
        ("__init__", "return list(map(A, x))", "doubtful"),
        ("__call__", "return A()", "unused"),
        ("__call__", "return A()()", "used"),
        ("__str__", "return A()", "unused"),
        ("__str__", "A(); print('here', len(x))", "unused"),
        ("__str__", "print(A())", "used"),
        ("__str__", "a = A(); return f'{a}'", "used"),
        ("__str__", "A(); print(x)", "doubtful"),
        ("__repr__", "print(A())", "used"),
        ("__repr__", "print([A()])", "doubtful"),
        ("__add__", "return A() + A()", "used"),
        ("__add__", "a = A(); a += 1", "doubtful"),
        ("__add__", "A(); return x + 1", "doubtful"),
        ("__add__", "return A() - A(), 1 + 2", "unused"),
        ("__radd__", "return 1 + A()", "used"),
        ("__neg__", "return -A()", "used"),
        ("__eq__", "return A() != x", "used"),
        ("__eq__", "return x in [A()]", "doubtful"),
        ("__lt__", "return A() < x", "used"),
        ("__lt__", "return min([A(), A()])", "doubtful"),
        ("__len__", "return 1 if A() else 0", "used"),
        ("__len__", "A(); return len([x])", "unused"),
        ("__iter__", "return [y for y in A()]", "used"),
        ("__getitem__", "return list(A())", "used"),
        ("__setitem__", "return A()[0]", "unused"),
        ("__setitem__", "A()[0] = 1", "used"),
        ("__contains__", "return x in A()", "used"),
        ("__exit__", "with A(): pass", "used"),
    ],
)
def test_a_method_counts_only_if_it_can_be_reached(method, body, expected):
    text = f"""
        class A:
            def {method}(self, *others): return chr(1)
        class B(A):
            def again(self): return super().go()
        class Other:
            def go(self): pass
        def make(): return A()
        def f(x):
            {body}
    """
    assert standing("chr", text) == expected


PROPERTY = "class A:\n @property\n def p(self): return 1\n @p.setter\n def p(self, v):\n  while v: pass\n"
OVERRIDDEN = "class A:\n def go(me): me.step()\n def step(me):\n  while 1: pass\n"


@pytest.mark.parametrize(
    ("rule", "text", "expected"),
    [
        ("loop", PROPERTY + "def f(x): return A().p", "unused"),
        ("loop", PROPERTY + "def f(x): A().p = x", "used"),
        ("loop", OVERRIDDEN + "def f(x): A().go()", "used"),
        ("loop", OVERRIDDEN + " def step(me): pass\ndef f(x): A().go()", "unused"),
        ("loop", OVERRIDDEN + "class B(A):\n def step(me): pass\ndef f(x): B().go()", "doubtful"),
        ("loop", "class A(Given):\n def run(self):\n  while 1: pass\ndef f(x): A().start()", "doubtful"),
        ("loop", "class A:\n def __call__(self):\n  while 1: pass\nf = A()", "used"),
        ("loop", "class A:\n def __next__(self):\n  while 1: pass\ndef f(x): return A()", "doubtful"),
        ("recursion", "class A:\n def n(self): return self.tail.n()\ndef f(x): return A()", "unused"),
        ("recursion", "class A:\n def n(self): return self.tail.n()\ndef f(x): return A().n()", "used"),
        ("recursion", "class A:\n @property\n def n(self): return self.tail.n + 1\ndef f(x): return A().n", "used"),
        ("recursion", "class A:\n def __init__(self, n): self.tail = A(n - 1)\ndef f(x): return A(x)", "used"),
        ("recursion", "class A:\n def __len__(self): return len(self.tail)\ndef f(x): return len(A())", "doubtful"),
        ("recursion", "class f:\n def __init__(self): self.a = []\n def pop(self): self.a.pop()", "unused"),
    ],
)
def test_constructs_are_followed_through_methods(rule, text, expected):
    assert standing(rule, text) == expected


SHELF = """
class Shelf:
    def add(self, x): self.x = abs(x)
    def twice(self, x): self.add(x)
    def __str__(self): return str(self.x)
def helper(x): return min(x)
def best(x): return helper(x)
def test(): print(sorted([1]))
for n in [1]:
    total = max(n, 1)
"""


@pytest.mark.parametrize(
    ("function", "case", "rule", "expected"),
    [
        ("Shelf", "s = Shelf()\ns.add(1)", "abs", "used"),
        ("Shelf", "s = Shelf()\nprint(s.add(1))", "best", "unused"),
        ("Shelf", "s = Shelf()\nprint(s)", "str", "used"),
        ("Shelf", "s = Shelf()\ns.add(1)\ns.twice(1)", ".add", "doubtful"),
        ("Shelf", "s = Shelf()\ns.add(1)", "str", "doubtful"),
        ("best", "s = Shelf()\ns.add(1)\nbest(s)", "abs", "unused"),
    ],
)
def test_the_cases_show_what_a_task_runs(function, case, rule, expected):
    assert standing(rule, SHELF, function=function, task=cases(case)) == expected


@pytest.mark.parametrize("rule", ["min", "helper", "sorted", "loop", "abs", "str"])
def test_without_a_function_the_whole_file_counts(rule):
    assert standing(rule, SHELF, function="", task=cases("best([1])")) == "used"


def test_rules_about_own_helpers_decide_marks(make_key, grade):
    spec = """
        tasks:
          - function: area
            compare: {fields: [size]}
            rules: {require: [times], forbid: [str]}
            cases: [{call: "area(2, 3)"}, {call: "area(1, 5)"}]
    """
    right = (
        TIMES + "class Area:\n def __init__(self, size): self.size = size\n def __str__(self): return str(self.size)\n"
    )
    key = make_key(spec, right + "def area(a, b): return Area(times(a, b))")
    bodies = ["Area(times(b, a))", "Area(a * b)", "Area(int(str(times(a, b))))"]
    assert [grade(key, f"{right}def area(a, b): return {body}").mark for body in bodies] == [1, 0, 0]


def test_recursion_across_modules():
    others = {"other.py": "import work\ndef g(x): return work.f(x)"}
    assert broken("from other import g\ndef f(x): return g(x)", others=others, forbid=("recursion",))


def test_one_alternative_is_enough():
    require = (("sorted", ".sort"), ("loop",))
    (note,) = broken("def f(x): x.sort()", require=require)
    assert "loop" in note.message
    assert "`sorted` or the `.sort` method" in broken("def f(x): pass", require=require)[0].message


def test_the_whole_file_counts_if_nothing_shows_what_a_task_runs():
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
        "class A0:\n def go(self): sorted([])\n"
        + "".join(f"class A{n + 1}(A{n}):\n def go(self): A{n}().go(), self.x.pop()\n" for n in range(500))
        + "def f(x): A500().go()",
    ],
    ids=["sum", "attributes", "aliases", "helpers", "assignments", "classes"],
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


GUARD = "if __name__ == '__main__':\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"def f(x): return sum(x)\n{GUARD} sum = f([1])", "used"),
        (f"def f(x): return sum + x\n{GUARD} sum = 1", "unused"),
        ("def f(x):\n global t\n t = 0\n return t\nt = sum([1])", "doubtful"),
        ("def f(x):\n global t\n t += x\n return t\nt = sum([1])", "used"),
    ],
)
def test_a_students_own_test_neither_hides_nor_adds_a_use(text, expected):
    assert standing("sum", text) == expected
