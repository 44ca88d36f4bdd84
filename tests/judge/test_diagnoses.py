"""A mistake and the diagnosis that it earns, through the real sandbox. No diagnosis is better than a wrong one."""

import json
import random
import re
import textwrap

import pytest

from grader.intake.submission import read_submission
from grader.judge.diagnose import first_diagnosis
from grader.key.build import build_key
from grader.model.files import Location, Source
from grader.model.observation import Abandoned, Ending, Outcome, SkipReason
from grader.pipeline.submission import grade_submission
from grader.pipeline.top_level import loading_note
from grader.report.causes import headline
from grader.spec.load import load_spec

REFERENCE = """
def total(xs): return sum(xs)
def is_long(xs): return len(xs) > 2
def label(n): return str(n)
def parity(n): return 'odd' if n % 2 else 'even'
def evens(xs): return [x for x in xs if x % 2 == 0]
def drop_odd(xs): xs[:] = evens(xs)
def smallest(xs): return min(xs)
def padded(rows): return [row + [0] for row in rows]
def greet(name): print("Hello", name)
def grid(n): return [[0] * n for _ in range(n)]
def wrap(x): return [x]
def nth(xs, n): return xs[n - 1]
def checked(n):
    if n < 0: raise ValueError
def save(name):
    with open(name, "w") as file: file.write("x")
def load(name): return open(name).read()
def grade(n): return 'A' if n >= 90 else 'C'
def mirrored(xs): return xs == xs[::-1]
def line(n): return f"Total\\t{n}"
def cut(xs, i, j): del xs[j], xs[i]
def distinct(xs): return list(dict.fromkeys(xs))
def by_age(xs): return sorted(xs, key=lambda x: x[1])
def tally(xs): return {x: xs.count(x) for x in xs}
def best(d): return max(d, key=d.get)
if __name__ == "__main__":
    while input() != "y": pass
    print("ok")
class Box:
    def __init__(self, n): self.n = n
    def put(self, n): self.n = n
    def __str__(self): return f"Box {self.n}"
class Bag:
    def __init__(self): self.items = []
    def add(self, x): self.items.append(x)
    def size(self): return len(self.items)
class Tin:
    size = 0
    def fill(self): self.size = 9
def each(xs): yield from xs
"""
TASKS = {
    "total": "function: total\ncases: [call: 'total([1, 2, 4])']",
    "empty": "function: total\ncases: [call: 'total([])']",
    "snippet": "function: total\ncases: [code: 'print(total([1, 2, 4]))']",
    "sweep": "function: wrap\ncases: [generate: {x: 'integers(0, 9)'}]",
    "twice": "function: wrap\ncases: [code: 'print(wrap(1)); print(wrap(2))']",
    "is_long": "function: is_long\ncases: [call: 'is_long([1, 2, 4])']",
    "label": "function: label\ncases: [call: label(7)]",
    "evens": "function: evens\ncases: [call: 'evens([2, 1, 3, 4, 6, 8])']",
    "drop_odd": "function: drop_odd\narguments: {xs: in_place}\ncases: [call: 'drop_odd([1, 3, 4])']",
    "drop_shown": "function: drop_odd\narguments: {xs: in_place}\ncases: [code: 'a = [1, 4]; drop_odd(a); print(a)']",
    "smallest": "function: smallest\narguments: {xs: unchanged}\ncases: [call: 'smallest([3, 1])']",
    "padded": "function: padded\narguments: {rows: unchanged}\ncases: [call: 'padded([[1], [2]])']",
    "greet": "function: greet\ncases: [call: greet('s01')]",
    "grid": "function: grid\ncompare: {sharing: separate}\ncases: [call: grid(2)]",
    "grid_used": "function: grid\ncases: [code: 'g = grid(2); g[0][0] = 1; print(g)']",
    "nth": "function: nth\ncases: [call: 'nth([5, 6], 2)']",
    "checked": "function: checked\ncases: [{call: checked(-1), raises: ValueError}]",
    "save": "writes: [out.txt]\ncases: [call: save('out.txt')]",
    "load": "function: load\nfiles: [in.txt]\ncases: [call: load('in.txt')]",
    "grade": "function: grade\ncases: [call: grade(95)]",
    "mirrored": "function: mirrored\ncases: [call: 'mirrored([1, 2, 1])']",
    "line": "function: line\ncases: [call: line(3)]",
    "cut": "function: cut\narguments: {xs: in_place}\ncases: [call: 'cut([1, 2, 3, 4, 5], 1, 2)']",
    "distinct": "function: distinct\ncases: [call: 'distinct([1, 5, 1, 3, 2])']",
    "by_age": "function: by_age\ncases: [call: 'by_age([(1, 9), (3, 7), (2, 2)])']",
    "tally": "function: tally\ncases: [call: 'tally([1, 2, 1])']",
    "best": "function: best\ncases: [call: 'best({7: 1, 8: 2})']",
    "no_evens": "function: evens\ncases: [call: 'evens([1, 3])']",
    "program": "cases: [input: [x, y]]",
    "parity": "function: parity\ncases: [call: parity(7)]",
    "size": "cases: [call: Bag().size()]",
    "sizes": "cases: [code: 'b = Bag(); 1, b.size()']",
    "box": "cases: [code: 'b = Box(5); b.put(3); print(b)']",
    "tin": "cases: [code: 'Tin().size']",
    "tin_set": "cases: [code: 't = Tin(); t.size = 2; t.size']",
    "tin_filled": "cases: [code: 't = Tin(); t.fill(); t.size']",
    "each": "function: each\ncases: [call: 'each([1, 2])']",
    "bags": "cases: [code: 'a = Bag(); a.add(1); print(Bag().items)']",
}
HEAD = "format: 1\nfile: work.py\nreference: reference.py\nlimits: {seconds: 0.1}\ntasks:\n  - id: t\n    marks: 1\n"


@pytest.fixture(scope="module")
def graded_case(tmp_path_factory, sandbox):
    folder, keys = tmp_path_factory.mktemp("diagnoses"), {}
    (folder / "reference.py").write_text(REFERENCE, encoding="utf-8")

    (folder / "in.txt").write_text("x", encoding="utf-8")

    def graded_case(task, source, name="work.py"):
        if task not in keys:
            (folder / f"{task}.yaml").write_text(HEAD + textwrap.indent(TASKS[task], "    "), encoding="utf-8")
            keys[task] = build_key(load_spec(folder / f"{task}.yaml"), sandbox)
        student = tmp_path_factory.mktemp("student")
        for file, text in (source if isinstance(source, dict) else {name: source}).items():
            (student / file).write_text(text, encoding="utf-8")
        (case,) = grade_submission(keys[task], read_submission(student, keys[task].spec), sandbox).tasks[0].cases
        assert case.verdict != "grader_error", case.message
        return case

    return graded_case


@pytest.fixture
def failed_case(graded_case, monkeypatch):
    # Without the safety net, so that a fault in a diagnosis shows.
    monkeypatch.setattr("grader.judge.diagnose.diagnose", first_diagnosis)

    def failed_case(*arguments):
        case = graded_case(*arguments)
        assert case.verdict != "passed"
        return case

    return failed_case


def total(*lines):
    return "def total(xs):\n" + "".join(f"    {line}\n" for line in lines)


def function(head, *lines):
    return f"def {head}:\n" + "".join(f"    {line}\n" for line in lines)


def summing(*lines):
    return total("s = 0", "for x in xs:", *(f" {line}" for line in lines), "return s")


def tin(*lines):
    return "class Tin:\n" + "".join(f" {line}\n" for line in lines)


GETTER = ("@property", "def size(self): return self._size")
STARTS = "def __init__(self): self.size = 0"
RIGHT = total("return sum(xs)")
BOX = REFERENCE[REFERENCE.index("class Box") : REFERENCE.index("class Bag")]
# (task, source, kind, line, words)
MISTAKES = [
    ("tin", tin(STARTS, *GETTER), "misused_property", 2, "Keep the value in `self._size`"),
    ("tin_set", tin(*GETTER), "misused_property", 3, "this case sets it"),
    ("tin", tin(STARTS, *GETTER, "@size.setter", "def put(self, n): pass"), "misused_property", 6, "named `size`"),
    ("tin", tin(STARTS, *GETTER, "@size.setter", "def size(s, n): s.size = n"), "misused_property", 6, "`s._size`"),
    ("tin", tin("@property", "def size(self): return self.size"), "misused_property", 3, "reading `self.size` runs"),
    ("tin_filled", tin("_size = 0", *GETTER, "def fill(self): self.size()"), "misused_property", 5, "Leave out"),
    ("size", "class Bag:\n @property\n def size(self): return 0", "misused_property", 3, "Take `@property` off"),
    ("tin", tin("def size(self): return 0"), "misused_property", 2, "Put `@property` above"),
    ("tin", tin(*GETTER), "unset_field", 3, "Give it one in `__init__`"),
    ("tin", tin("@property", "def size(self): return self.__size"), "unset_field", 3, "`self.__size`"),
    ("tin", tin(*GETTER, "@size.setter", "def size(self, n): self._size = n"), "unset_field", 3, "line 5, which"),
    ("tin", tin(STARTS, *GETTER, "@size.setter", "def size(self, n): n"), "unset_field", 4, "setter on line 6"),
    ("tin", tin("def __init__(self): self._sise = 0", *GETTER), "near_miss_name", 2, "`_sise`"),
    ("tin_filled", tin(STARTS, "def fill(self): ..."), "unwritten", 3, "`fill` doesn't do anything"),
    ("tin", tin("@property", "def size(self): ..."), "unwritten", 3, "`size` doesn't do anything"),
    ("box", BOX.replace("put(self, n): self.n = n", "put(self, n): ..."), "unwritten", 3, "`put`"),
    ("box", BOX.replace('return f"Box {self.n}"', "..."), "object_as_text", 4, "doesn't do anything yet"),
    ("each", function("each(xs)", "for x in xs:", " yield each(x)"), "exception", 3, "your call gives `each` a"),
    ("total", total("for x in xs:", " total(x)"), "exception", 3, "a number for `xs`, and the `for` on line 2"),
    ("total", "def f(n):\n for i in n: pass\n" + total("f(3)"), "exception", 4, "If the loop is meant to count"),
    ("grid", function("grid(n)", "for i in n: pass"), "exception", 2, "put it in `range(…)`"),
    ("total", total("for x in xs:", " if x > 9: return x", "'doc'"), "missing_return", 2, "loop on line 2 ends"),
    ("empty", total("for i in range(len(xs)):", " if i: return i"), "missing_return", 2, "nothing to go through"),
    ("empty", total("for i in range(len(xs) + 1):", " if i: return i"), "missing_return", 2, "loop on line 2 ends"),
    ("empty", total("xs.append(0)", "for x in xs:", " if x: return x"), "missing_return", 3, "loop on line 3 ends"),
    ("total", total("if xs:", " if 9 in xs: return 9"), "missing_return", 2, "gets to its end without"),
    ("empty", total("if not xs: return", "return 7"), "wrong_for_empty", 2, "a bare `return` gives None"),
    ("total", total("while True:", " xs.remove(xs[0])"), "exception", 3, "Should it have stopped by then?"),
    ("total", total("i = 0", "while xs[i]: i += 1"), "exception", 3, "its last index is 2. Compare `i`"),
    ("total", total("a = [0]", "return a[2]"), "exception", 3, "needs 3 items, and `a` has fewer"),
    ("total", total("a = [0]", "del a[len(xs)]"), "exception", 3, "Compare `len(xs)` with the length of `a`"),
    ("total", total("a = [0]", "return a[2] + xs[0]"), "exception", 3, "Compare each index"),
    ("evens", function("evens(a)", "return a.reverse"), "not_called", 2, "Return `a`. If you need"),
    ("total", total("xs = xs.sort", "return xs[0]"), "not_called", 2, "on a line of its own"),
    ("total", total("if 0 in xs: count = count + 1", "return counts"), "undefined_name", 3, "Nothing in this"),
    ("total", total("print(reslt)", "result = 7"), "undefined_name", 2, "Nothing in this"),
    ("total", total("return [itme for item in xs]"), "undefined_name", 2, "Did you mean `item`?"),
    ("parity", "def parity(n):\n return 'Odd'", "nearly_the_text", 2, "Capital letters count"),
    ("parity", "def parity(n):\n return 'odd '", "nearly_the_text", 2, "Spaces count"),
    ("size", "class Bag:\n def size(self):\n  print(0)", "printed_not_returned", 3, "Use `return`"),
    ("sizes", "class Bag:\n def size(self):\n  print(0)", "printed_not_returned", 3, "Use `return`"),
    ("sizes", "class Bag:\n def size(self):\n  print(7)", "missing_return", 3, "`size` has no `return`"),
    ("sizes", "class Bag:\n def size(self):\n  pass", "unwritten", 2, "`size` doesn't do anything yet"),
    ("empty", total("for x in xs:", " s = x", " return s"), "missing_return", 4, "line it up with line 2"),
    ("total", total("print(7)", "exit()"), "called_exit", 3, "`exit()` stops Python"),
    ("total", total("a, b = ''.split(',')"), "exception", 2, "blank line"),
    ("total", "Python 3.11.2 (main) on win32\n>>> 1", "pasted_prompt", 1, "New File"),
    ("load", "def load(path):\n return open('mine.txt').read()", "fixed_file_name", 2, "is in `path`"),
    ("load", "def load(path):\n print(path)\n open('mine.txt')", "exception", 3, "no file of that name"),
    # Arguments
    ("drop_odd", "def drop_odd(a):\n return [4]", "returned_new", 2, "You returned the right list"),
    ("drop_odd", "def drop_odd(a):\n a = a[2:]\n return a", "returned_new", 2, "`a = …` only points the name"),
    ("drop_odd", "def drop_odd(a):\n a = a[2:]\n a.sort()", "rebound_parameter", 2, "line 2"),
    ("drop_odd", "def drop_odd(a):\n b = a[:]\n del b[:2]", "changed_a_copy", 2, "`b = a[:]`"),
    ("drop_odd", "def drop_odd(a):\n for x in a:\n  x = 0", "rebound_item", 3, "`a[index]`"),
    ("smallest", "def smallest(a):\n a.sort()\n return a[0]", "changed_argument", 2, "`a.sort()`"),
    ("smallest", "def smallest(a):\n b = a\n b.sort()\n return b[0]", "changed_through_alias", 2, "on line 3"),
    ("smallest", "def s(b):\n b += [9]\ndef smallest(a):\n s(a)\n return 1", "changed_argument", 2, "`b += [9]`"),
    ("smallest", "def smallest(a):\n b = a[:]\n b.sort()\n a = a.pop()\n return a", "changed_argument", 4, "pop"),
    (
        "padded",
        "def padded(r):\n c = r[:]\n for w in c:\n  w.append(0)\n return c",
        "changed_through_copy",
        2,
        "line 4",
    ),
    ("padded", "def padded(r):\n c = list(r)\n c[0] += [0]\n return c", "changed_through_copy", 2, "line 3"),
    ("padded", "def padded(r):\n for w in r:\n  w += [0]\n return r", "changed_argument", 3, "deepcopy"),
    ("drop_shown", "def drop_odd(a):\n return [4]", "returned_new", 2, "You returned the right list"),
    ("drop_shown", "def drop_odd(a):\n a = a[1:]", "rebound_parameter", 2, "line 2"),
    # Loops
    ("drop_odd", "def drop_odd(a):\n for x in a:\n  if x % 2: a.remove(x)", "removed_while_iterating", 3, "skips"),
    (
        "evens",
        "def evens(a):\n for x in a:\n  if x % 2: a.remove(x)\n return a",
        "removed_while_iterating",
        3,
        "line 2",
    ),
    (
        "drop_odd",
        "def drop_odd(a):\n for i in range(len(a)):\n  if a[i] % 2: del a[i]",
        "removed_while_iterating",
        3,
        "range",
    ),
    ("total", total("s = 0", "for x in xs:", " s += x", " return s"), "returned_too_early", 5, "first round"),
    ("total", total("i = s = 0", "while i < len(xs):", " s += xs[i]", "return s"), "endless_loop", 3, "`i < len(xs)`"),
    ("total", total("i = 0", "while i < 3:", " if xs[i] % 2:", "  i += 1"), "endless_loop", 3, "line 4 is false"),
    ("total", total("while True:", " print('x' * 999)"), "endless_loop", 2, "`break`"),
    ("total", total("for x in xs:", " xs.append(x)"), "endless_loop", 3, "adds to `xs`"),
    ("total", total("return total(xs[1:]) + xs[0]"), "no_base_case", 2, "base case"),
    ("total", total("if not xs: return 0", "return total(xs) + xs[0]"), "endless_recursion", 3, "nearer"),
    ("total", total("if xs: s = 1", "return total(xs[1:])"), "no_base_case", 3, "base case"),
    # Results
    ("total", total("pass"), "unwritten", 1, "doesn't do anything yet"),
    ("total", total("print(sum(xs))"), "printed_not_returned", 2, "`return`"),
    ("total", total("return print('The total is', sum(xs))"), "printed_not_returned", 2, "`return`"),
    ("snippet", total("print(sum(xs))"), "printed_not_returned", 2, "`return`"),
    ("greet", "def greet(n):\n return 'Hello ' + n", "returned_not_printed", 2, "`print(…)`"),
    ("total", total("s = sum(xs)"), "missing_return", 2, "has no `return`"),
    ("snippet", total("if not xs:", " return 0"), "missing_return", 2, "the test on line 2 is false"),
    ("total", total("if not xs:", " return 0", "else:", " total(xs[1:])"), "missing_return", 5, "thrown away"),
    ("total", total("s = sum(xs)", "return"), "missing_return", 3, "Put the answer after"),
    ("evens", "def evens(a):\n return a.sort()", "none_from_method", 2, "`.sort()`"),
    ("evens", "def evens(a):\n b = []\n for x in a:\n  b = b.append(x)", "none_from_method", 4, "stores None"),
    ("total", total("xs = xs.sort()", "return sum(xs)"), "none_from_method", 2, "stores None"),
    ("is_long", "def is_long(a):\n return 'True'", "string_for_value", 2, "write True with no quotes"),
    ("total", total("return str(sum(xs))"), "string_for_value", 2, "the int 7"),
    ("label", "def label(n):\n return n", "wrong_type", 2, "as a string"),
    ("evens", "def evens(a):\n return (2, 4, 6, 8)", "wrong_type", 2, "in a list"),
    ("total", total("return xs.pop"), "not_called", 2, "`(…)`"),
    ("evens", "def evens(a):\n return sorted(a[:1] + a[3:], reverse=True)", "opposite_order", 2, "opposite order"),
    ("total", total("s = 0", "s == sum(xs)", "return s"), "no_effect", 3, "use one `=`"),
    ("smallest", "def smallest(a):\n sorted(a)\n return a[0]", "no_effect", 2, "Store its result"),
    # One object for several
    ("sweep", "def wrap(x, r=[]):\n r.append(x)\n return r", "kept_state", 1, "`r=None`"),
    ("sweep", "r = []\ndef wrap(x):\n r.append(x)\n return r", "kept_state", 3, "on line 1"),
    ("twice", "def wrap(x, r=[]):\n r += [x]\n return r", "kept_state", 1, "`r=None`"),
    ("bags", "class Bag:\n items = []\n def add(self, x): self.items.append(x)", "kept_state", 2, "`self.items`"),
    ("grid", "def grid(n):\n return [[0] * n] * n", "shared_rows", 2, "`[[0] * n] * n`"),
    (
        "grid_used",
        "def grid(n):\n r = [0] * n\n g = []\n for _ in r:\n  g.append(r)\n return g",
        "shared_rows",
        5,
        "row",
    ),
    # Names
    ("is_long", "\ndef isLong(a): return True", "near_miss_name", 2, "you define `isLong`"),
    ("total", "def totla(a): return 7", "near_miss_name", 1, "exactly `total`"),
    ("total", "def main():\n def total(a): return 7", "nested_definition", 2, "left margin"),
    ("total", "# def total(a):\ndef main():\n def  total(a): return 7", "nested_definition", 3, "left margin"),
    ("total", "x = 1\n'''def total(a):\n return 7'''", "commented_out", 2, "string"),
    ("total", "x = 1  # def total is below\ny = 1  #def\ttotal (a):", "commented_out", 2, "comment"),
    ("total", "x = 1\n# def total(a): return 7", "commented_out", 2, "comment"),
    ("total", "def total(): return 7", "wrong_parameters", 1, "`def total(xs):`"),
    ("total", "def add(a, b): pass\n" + total("return add(xs)"), "wrong_parameters", 3, "2 parameters"),
    ("bags", "class Bag:\n def add(x): pass", "wrong_parameters", 2, "no `self`"),
    (
        "bags",
        "class Bag:\n def _init_(self): self.items = []\n def add(self, x): self.items.pop()",
        "near_miss_name",
        2,
        "`_init_` never runs",
    ),
    ("is_long", "def is_long(a):\n return true", "undefined_name", 2, "Did you mean `True`?"),
    ("total", total("result = 7", "return reslt"), "undefined_name", 3, "Did you mean `result`?"),
    ("total", total("return math.fsum(xs)"), "undefined_name", 2, "`import math`"),
    ("total", "n = int(input())\n" + total("return n"), "undefined_name", 3, "on line 1 had not run"),
    ("total", "s = 0\n" + total("s += 7", "return s"), "unset_variable", 3, "not the `s` of line 1"),
    ("empty", total("for x in xs: pass", "return x"), "unset_variable", 3, "didn't run even once"),
    ("total", total("xs.apend(1)"), "no_such_attribute", 2, "Did you mean `.append`?"),
    ("total", total("sum = 0", "return sum(xs)"), "hidden_function", 2, "hides the function"),
    ("total", "import no_such_module as m\n" + total("return m.total(xs)"), "undefined_name", 3, "`import` on line 1"),
    ("total", total("s = xs[i]", "for i in xs: pass"), "unset_variable", 2, "loop on line 3"),
    # Classes
    ("box", BOX.replace("__init__", "__int__"), "near_miss_name", 2, "`__int__` never runs"),
    ("box", BOX.replace("__init__", "make"), "wrong_parameters", 1, "needs an `__init__`"),
    ("box", BOX.replace("put", "Put"), "near_miss_name", 3, "you have `Put`"),
    ("box", BOX.replace("{self.n}", "{n}"), "undefined_name", 4, "Did you mean `self.n`?"),
    ("box", BOX.replace("put(self, n): self.n", "put(self, n): n"), "forgotten_self", 3, "`self.n = …`"),
    ("box", BOX.replace("self.n = n", "n = n"), "forgotten_self", 2, "`self.n = …`"),
    ("box", BOX.replace("self.n = n", "self.put = n", 1), "hidden_function", 2, "hides the method"),
    ("box", BOX.replace("return f", "print(f").replace('}"', '}")'), "object_as_text", 4, "must `return`"),
    ("box", BOX.replace("__str__", "text"), "object_as_text", 1, "no `__str__`"),
    # Indexes
    ("total", total("n = len(xs)", "for i in range(n):", " s = xs[i + 1]"), "off_by_one", 4, "loop on line 3"),
    ("total", total("return xs[len(xs)]"), "off_by_one", 2, "one past the end"),
    ("total", total("for i in range(len(xs)):", " s = xs[i] + xs[i + 1]"), "off_by_one", 3, "`xs[i + 1]`"),
    ("total", total("for i in range(1, len(xs) + 1):", " s = xs[i]"), "off_by_one", 3, "`xs[i]`"),
    ("total", total("i = 0", "while i <= len(xs):", " s = xs[i]", " i += 1"), "off_by_one", 4, "loop on line 3"),
    ("nth", "def nth(a, n):\n return a[n]", "off_by_one", 2, "`n` is 2"),
    ("empty", total("return xs[0]"), "empty_sequence", 2, "`xs` is empty"),
    ("total", total("for x in xs:", " s = xs[x]"), "item_as_index", 3, "not an index"),
    # Other exceptions
    ("checked", "def checked(n):\n if n < 0:\n  ValueError('no')", "not_raised", 3, "`raise ValueError(…)`"),
    ("save", "def save(name):\n open(name).write('x')", "exception", 2, "`'w'`"),
    ("total", "import sys\n" + total("return sys.argv[1]"), "exception", 3, "command-line"),
    ("total", total("return xs + xs.remove(1)"), "none_from_method", 2, "`xs.remove(1)` is None"),
    ("total", total("if not xs: return 0", "print(7)", "xs.pop()"), "missing_return", 4, "`return`"),
    ("total", total("return input()"), "input_in_function", 2, "parameters"),
    ("total", total("return xs[9]"), "exception", 2, "asks for index 9, but `xs` has 3 items"),
    ("total", total("for i in len(xs): pass"), "exception", 2, "`range(…)`"),
    ("total", total("xs += 1"), "exception", 2, "`.append(…)`"),
    ("total", total("return 'a' + 1"), "exception", 2, "`str(…)`"),
    ("total", total("return xs + 1"), "exception", 2, "only to another list"),
    ("total", total("return xs < 1"), "exception", 2, "`<` compares"),
    ("total", total("return xs[3 / 2]"), "exception", 2, "`//`"),
    ("total", total("return xs(0)"), "exception", 2, "use `[…]`"),
    ("total", total("return len[xs]"), "exception", 2, "round brackets"),
    ("total", total("tuple(xs)[0] = 1"), "exception", 2, "change a tuple"),
    ("total", total("return int('x')"), "exception", 2, "not a whole number"),
    ("total", total("xs.remove(9)"), "exception", 2, "not in the list"),
    ("total", total("return {}[1]"), "exception", 2, "key"),
    ("empty", total("return max(xs)"), "exception", 2, "empty"),
    ("empty", total("return 1 / len(xs)"), "exception", 2, "zero"),
    ("tally", function("tally(xs)", "d = {}", "for x in xs: d[x] += 1"), "exception", 3, "first value"),
    ("tally", function("tally(xs)", "d = {}", "d[1] = d.get(1) + 1"), "exception", 3, "second value"),
    ("best", function("best(d)", "for k, v in d: pass"), "exception", 2, "`.items()`"),
    ("best", function("best(d)", "return d[0]"), "exception", 2, "no positions"),
    ("total", total("n = 0", "return sum(xs) / n"), "exception", 3, "still 0"),
    ("total", total("return sqrt(xs[0])"), "undefined_name", 2, "`math.sqrt`"),
    ("total", "def add(a): s = 7\n" + total("add(xs)", "return s"), "undefined_name", 4, "in `add` is gone"),
    ("total", total("return total(xs[1:])", "if not xs: return 0"), "no_base_case", 2, "must come first"),
    ("smallest", "def smallest(a):\n a.sort(); b = a[0]\n return b", "changed_argument", 2, "`a.sort()` changes"),
    ("no_evens", function("evens(a)", "b = []", "print(b)", "b += a"), "missing_return", 4, "no `return`"),
    ("no_evens", function("evens(a)", "b = a[:0]", "print(b)"), "printed_not_returned", 3, "`return`"),
    ("box", BOX.replace("    def put", "def put").split("    def __str")[0], "method_outside_class", 3, "one indent"),
    ("box", BOX.replace("class Box", "def Box()"), "def_for_class", 1, "`class Box:`"),
    ("program", "def main():\n input()\n main()", "never_called", 3, "Remove that indent"),
    ("program", "def ok(): print('ok')\ninput(), input()\nprint(ok())", "printed_none", 3, "no `print` round it"),
    # Code that can't be reached
    ("total", total("return 0", "return sum(xs)"), "unreachable_code", 2, "line 3 below it never runs"),
    ("total", total("raise NotImplementedError", "return sum(xs)"), "unreachable_code", 2, "starter"),
    ("total", total("if True: return 0", "return sum(xs)"), "unreachable_code", 2, "line 3"),
    ("total", total("if False:", " return sum(xs)", "return 0"), "unreachable_code", 2, "never true"),
    ("total", summing("break", "s += x"), "unreachable_code", 4, "ends the loop"),
    ("total", total("while xs:", " continue", " xs.pop()"), "unreachable_code", 3, "ends the round"),
    ("grade", function("grade(n)", "if n > 50: return 'C'", "elif n > 90: return 'A'"), "unreachable_code", 3, "first"),
    ("grade", function("grade(n)", "if n < 5: return 'C'", "if n < 5: return 'A'"), "unreachable_code", 3, "already"),
    ("program", "def main(): input()\nif __name__ == 'main': main()", "unreachable_code", 2, "'__main__'"),
    ("total", summing("s += x", "break"), "broke_too_early", 5, "first round"),
    # One name for two things
    ("total", RIGHT + total("pass"), "defined_twice", 3, "the one on line 1"),
    ("total", RIGHT + total("return len(xs)"), "defined_twice", 3, "only this one"),
    ("total", RIGHT + "def total(a, b): return a + b", "defined_twice", 3, "only this one"),
    ("box", BOX + "    def put(self, n): pass", "defined_twice", 5, "`put` again"),
    ("box", BOX + "class Box: pass", "defined_twice", 5, "`Box` again"),
    ("label", RIGHT + total("return str(xs)"), "defined_twice", 3, "Should one be `label`?"),
    ("total", RIGHT + "total = total([1])", "hidden_function", 3, "which you define on line 1"),
    ("total", total("sum = sum(xs)", "return sum"), "hidden_function", 2, "Rename the variable"),
    ("total", "def total(sum):\n return sum(sum)", "hidden_function", 1, "the parameter `sum`"),
    ("total", "def sum(a, b): return a + b\n" + RIGHT, "hidden_function", 1, "Python's own `sum`"),
    ("total", "import math\nmath = 3\n" + total("return math.fsum(xs)"), "hidden_function", 2, "import on line 1"),
    ("program", "input(), input()\nprint = ('ok')", "hidden_function", 2, "Leave out the `=`"),
    ("total", total("s = 0", "def add(): s += 7", "add()"), "unset_variable", 3, "`nonlocal s`"),
    ("total", "s = 0\ndef add(): s = 7\n" + total("add()", "return s"), "outer_variable_not_set", 2, "`global s`"),
    # Values that go to waste
    ("total", "data = [1]\n" + total("return sum(data)"), "unused_parameter", 2, "On line 3 it uses `data`"),
    ("box", BOX.replace("put(self, n): self.n = n", "put(self, n): self.n = 0"), "unused_parameter", 3, "`put`"),
    ("total", total("xs = [1]", "return sum(xs)"), "overwritten_parameter", 2, "`xs = [1]`"),
    ("nth", "def nth(a, n):\n for n in a: pass\n return n + 1", "overwritten_parameter", 2, "another name"),
    ("total", summing("t = s + x"), "unused_value", 4, "you work out `t`"),
    ("evens", function("evens(a)", "b = sorted(a)", "return a"), "unused_value", 2, "you work out `b`"),
    ("total", summing("s = 0", "s += x"), "reset_in_loop", 4, "before the loop"),
    ("total", summing("s = x"), "reset_in_loop", 4, "only the last round"),
    ("total", "def add(a): pass\n" + total("return add(xs)"), "unwritten", 1, "you use what `add` gives back"),
    ("total", "def add(a): print(a)\n" + total("return add(xs) + 1"), "missing_return", 1, "`add` has no `return`"),
    ("total", "def add(a): return 7\n" + total("add(xs)", "return 0"), "no_effect", 3, "is dropped"),
    ("empty", total("if not xs: return -1", "return sum(xs)"), "wrong_for_empty", 2, "`return -1`"),
    # Signs, ranges, strings and conditions
    ("total", summing("s =+ x"), "reversed_sign", 4, "write `+=`"),
    ("total", total("n = 3", "while n:", " n =- 1"), "reversed_sign", 4, "write `-=`"),
    ("total", total("s = 0", "for i in range(len(xs), 0): s += i", "return s"), "empty_range", 3, "third number"),
    ("line", function("line(n)", "return 'Total\\t{n}'"), "missing_f", 2, "an `f`"),
    ("line", function("line(n)", "return f'Total/t{n}'"), "wrong_slash", 2, "`\\t`"),
    ("mirrored", function("mirrored(a)", "return a == reversed(a)"), "never_equal", 2, "`list(…)`"),
    ("mirrored", function("mirrored(a)", "b = a[:]", "b = b.reverse()", "return a == b"), "never_equal", 4, "None"),
    ("empty", total("if xs == (): return 0", "return xs[0]"), "never_equal", 2, "`len(xs) == 0`"),
    ("grade", function("grade(n)", "return 'C' if n == 1 or 2 else 'A'"), "misjoined_condition", 2, "`2`"),
    ("program", "a = ''\nwhile a != 'y' or a != 'n': a = input()", "misjoined_condition", 2, "`and`"),
    ("program", "while input() != 1: pass", "never_equal", 1, "a string"),
    ("grade", "def low(n): return n < 90\ndef grade(n):\n return n if low else 'A'", "not_called", 3, "`low`"),
    # The items of a list
    ("cut", function("cut(a, i, j)", "del a[i]", "del a[j]"), "shifted_positions", 3, "removal on line 2"),
    ("cut", function("cut(a, i, j)", "for k in range(i, j + 1): a.pop(k)"), "shifted_positions", 2, "each removal"),
    ("distinct", function("distinct(a)", "return list(set(a))"), "order_lost", 2, "a set has no order"),
    ("distinct", function("distinct(a)", "return sorted(set(a))"), "order_lost", 2, "sorts them"),
    ("distinct", function("distinct(a)", "a.remove(1)", "return a"), "removed_first_match", 2, "the first item"),
    ("by_age", function("by_age(a)", "return sorted(a)"), "compared_whole_items", 2, "first parts"),
    ("by_age", function("by_age(a)", "a[0] = a[2]", "a[2] = a[0]", "return a"), "lost_in_swap", 2, "both at once"),
    ("evens", function("evens(a)", "b = []", "for _ in a: b.append(a[0])", "return b"), "same_item_added", 3, "same"),
    # Syntax
    ("total", total("return “7”"), "curly_quotes", 2, "curly quote"),
    ("total", total("return\xa07"), "invisible_character", 2, "non-breaking space"),
    ("total", total("return 8 – 1"), "odd_character", 2, "Type `-`"),
    ("total", total("s = 7") + "\treturn s", "tabs_and_spaces", 3, "tabs and spaces"),
    ("total", total("print'total'"), "python2_print", 2, "brackets"),
    ("total", total("if xs: return 1", "else\tif xs: return 2"), "syntax", 3, "elif"),
    ("total", total("x = '''", "a && b''' <> 1"), "syntax", 3, "comparisons"),
    ("total", total("print 'total'"), "python2_print", 2, "brackets"),
    ("total", total("return 7") + ">>> total([])", "pasted_prompt", 3, "`>>>`"),
    ("total", "def total(xs):\n\ndef other(): pass", "empty_def", 1, "`pass`"),
    ("total", total("if xs:", "return 7"), "empty_block", 2, "indented further"),
    ("total", total("if len(xs) = 3:", " return 7"), "equals_for_comparison", 2, "`==`"),
    ("total", total("if (xs[0] = 3):", " return 7"), "equals_for_comparison", 2, "`==`"),
    ("total", total("for x in xs[1:]", " return 7"), "missing_colon", 2, "colon"),
    ("total", total("if xs: pass", "else if 1: pass"), "syntax", 3, "`elif`"),
    ("total", total("if xs && xs: pass"), "syntax", 2, "`and`"),
    ("total", total("s = sum(xs", "return s"), "brackets", 2, "never closed"),
    ("total", total("return 'it's'"), "quotes", 2, "closing quote"),
    ("total", total("s = 7", "  return s"), "indentation", 3, "Line it up"),
    ("total", total("s = 7") + "return s", "indentation", 3, "not inside a function"),
]


@pytest.mark.parametrize(("task", "source", "kind", "line", "words"), MISTAKES, ids=[each[2] for each in MISTAKES])
def test_a_mistake_is_named_with_its_line(failed_case, task, source, kind, line, words):
    case = failed_case(task, source)
    assert [(note.kind, note.location and note.location.line) for note in case.diagnoses] == [(kind, line)], (
        case.message
    )
    assert words in case.message


LOOKALIKES = [
    ("program", function("main()", "if 'a'.isdigit(): return True") + "main()"),
    ("program", function("main()", "x = 1", "return 0") + "main()"),
    ("total", total("return len(xs)", "return max(xs)")),
    ("total", total("return len(xs)", "print('done')")),
    ("total", total("if False: print(xs)", "return len(xs)")),
    ("total", total("pass") + total("return len(xs)")),
    ("total", total("sum = len(xs)", "return sum")),
    ("total", total("xs = xs[1:]", "return sum(xs)")),
    ("total", total("return (lambda: len(xs))()")),
    ("total", total("s = 0", "s =-1", "return s + len(xs)")),
    ("total", total("return sum(xs[i] for i in range(-len(xs), -1))")),
    ("total", total("spare = xs[0]", "return len(xs) - 3")),
    ("total", total("if xs == 0: return 0", "return len(xs)")),
    ("total", total("for x in xs: last = x", "return last")),
    ("total", total("s = m = 0", "for x in xs:", " s += x", " m = s / 2", "return m")),
    ("total", "def show(a, b): print(a)\n" + total("_ = show(xs, 1)", "return len(xs)")),
    ("empty", total("if xs == () or xs == []: return len(xs) + 1", "return 0")),
    ("evens", function("evens(a)", "b = []", "for x in a:", " b += [x]", " return x")),
    ("grade", function("grade(n)", "if n > 99: return 'A'", "elif n > 50: return 'C'")),
    ("grade", function("grade(n)", "if n > 50: return 'C'", "elif n > 60: return 'B'")),
    ("line", function("line(n)", "return 'Sum {n}'.format(n=n)")),
    ("line", function("line(n)", "s = 'Total'", "s.strip", "return s + str(n)")),
    ("cut", function("cut(a, i, j)", "del a[j + 1]", "del a[i]")),
    ("program", "import io, pickle\ninput()\npickle.load(io.BytesIO())"),
    ("parity", "def parity(n):\n return 'ODD' if n > 5 else 'odd'"),
    ("size", "class Bag:\n def size(self):\n  print(0)\n  return {}.get(1)"),
    ("total", "def stop(): quit()\n" + total("stop()", "exit()")),
    ("evens", "def evens(a):\n return a[:2:-1] + [2]"),
    ("total", total("for x in xs:", " for y in xs:", "  return y", " return x")),
    ("total", total("return len(xs)")),
    ("total", total("print(sum(xs))", "return 6")),
    ("total", total("return 'seven' * len(xs)")),
    ("total", total("if xs:", " return {}.get(1)")),
    ("total", total("raise IndexError('list index out of range')")),
    ("total", total("s = 0", "for x in xs:", " s + 0", "return s")),
    ("total", total("for x in xs:", " if x > 9: continue", " return x")),
    ("total", total("i = 0", "while i < 10 ** 12:", " i += 1")),
    ("total", total("ys = xs", "while xs:", " ys.append(ys.pop())")),
    ("total", total("return 7 7  # if a = b && c")),
    ("total", total("if sorted(xs, key=abs) xs:", " return 7")),
    ("total", "def test_total(): pass\ndef total2(): pass"),
    ("total", "def twice(f): return lambda xs: None\n@twice\n" + total("s = sum(xs)", "return")),
    ("evens", "def evens(a):\n for x in a[:]:\n  if x == 1: a.remove(x)\n return a"),
    ("evens", "def evens(a):\n for x in a:\n  if x % 2:\n   a.remove(x)\n   break\n return a"),
    ("drop_odd", "def drop_odd(a):\n a.pop()\n a = []"),
    ("twice", "def wrap(x, memo={}):\n memo[x] = [x + 1]\n return memo[x]"),
    ("grid", "def grid(n):\n return [[0] * n] * 3"),
]


@pytest.mark.parametrize(("task", "source"), LOOKALIKES)
def test_a_lookalike_gets_no_diagnosis(failed_case, task, source):
    assert failed_case(task, source).diagnoses == ()


def test_another_subscript_is_not_blamed_on_the_loop(failed_case):
    case = failed_case("total", total("for i in range(len(xs)):", " s = [][0] + xs[i + 1]"))
    assert [note.kind for note in case.diagnoses] == ["exception"]


def test_a_list_in_a_set_is_explained_in_every_pythons_wording(failed_case):
    assert "a list is used as a dict key or put in a set" in failed_case("total", total("return {(1, xs)}")).message


def test_types_that_are_never_equal_are_headlined_as_they_are(failed_case):
    def headline_of(*mistake):
        (note,) = failed_case(*mistake).diagnoses
        return headline((note.kind, *note.cause))

    assert "a string with a number" in headline_of("total", total("return str(xs) == 7"))
    assert "a list with a tuple" in headline_of("empty", total("if xs == (): return 0", "return 1"))


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (("@size.setter", "def size(self, n): pass"), "must come below a method `size`"),
        (("@property.setter", "def size(self, n): pass"), "Write `@size.setter`"),
        (("size = 1 / 0",), "ZeroDivisionError"),
    ],
)
def test_an_error_in_a_class_body_is_put_on_its_own_line(failed_case, mistake, advice):
    case = failed_case("tin", tin(STARTS, *mistake))
    assert case.location.line == 3
    assert "line 3 stops" in case.message and advice in case.message


def test_a_definition_that_fails_is_not_taken_for_a_trial_of_it():
    skipped = Abandoned(Location("work.py", 1), SkipReason.RAISED, "NameError", "NameError", class_line=3)
    note = loading_note(Outcome(Ending.RETURNED, abandoned=(skipped,)), [Source("work.py", tin(STARTS, "size = n"))])
    assert note.location.line == 3
    assert "`Tin` is never made" in note.message and "__main__" not in note.message


def test_a_helper_module_is_named(failed_case):
    case = failed_case("total", {"work.py": "from tools import total", "tools.py": total("return xs[len(xs)]")})
    assert "On line 2 of tools.py" in case.diagnoses[0].message


def test_a_notebook_names_the_cell(failed_case):
    cells = [{"cell_type": "code", "source": text} for text in ("x = 1\n", total("print(sum(xs))"))]
    case = failed_case("total", json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}), "work.ipynb")
    assert "In cell 2, line 2" in case.diagnoses[0].message


def test_a_students_own_words_are_not_reworded_in_a_notebook(failed_case):
    cells = [{"cell_type": "code", "source": total("'put on cell 1'.upper().size")}]
    case = failed_case("total", json.dumps({"cells": cells}), "work.ipynb")
    assert "In cell 1, line 2, `'put on cell 1'.upper()`" in case.diagnoses[0].message


def test_a_very_deep_function_still_gets_its_verdict(graded_case):
    branches = [f"elif xs == {number}: return 1" for number in range(400)]
    assert graded_case("total", total("if xs == 0: return 1", *branches)).verdict == "wrong_value"


def test_damaged_mistakes_never_break_a_diagnosis(graded_case, monkeypatch):
    monkeypatch.setattr("grader.judge.diagnose.diagnose", first_diagnosis)
    chance = random.Random(7)
    sources = [(task, re.findall(r"\w+|.", source, re.DOTALL)) for task, source, *_ in MISTAKES]
    words = [token for _, tokens in sources for token in tokens if token.isalnum()]
    kinds = set()
    for task, tokens in chance.choices(sources, k=200):
        slip = chance.choice([place for place, token in enumerate(tokens) if token.isalnum()][2:])
        source = "".join([*tokens[:slip], chance.choice(words), *tokens[slip + 1 :]])
        for note in graded_case(task, source).diagnoses:
            kinds.add(note.kind)
            assert not note.location or 1 <= note.location.line <= source.count("\n") + 1
    assert len(kinds) > 10
