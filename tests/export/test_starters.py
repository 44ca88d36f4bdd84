from fnmatch import fnmatchcase

import pytest

from grader.export.bundle.starters import _name_matching
from tests.helpers.commands import lay


@pytest.mark.parametrize(
    ("glob", "name"),
    [
        ("lists.py", "lists.py"),
        ("a6p2*.py", "a6p2.py"),
        ("a6p2_*.py", "a6p2_yourname.py"),
        ("*_lab1.py", "yourname_lab1.py"),
        ("*.py", "work.py"),
        ("lab?.py", "lab0.py"),
        ("[Ll]ab1.*", "Lab1.py"),
        ("lab1*", "lab1.py"),
        ("src/*.ipynb", "src/work.ipynb"),
    ],
)
def test_a_glob_gets_a_name_that_matches_it(glob, name):
    assert _name_matching(glob) == name
    assert fnmatchcase(name, glob)


def test_a_starter_has_the_signatures_that_public_cases_use(make_key, export):
    spec = """
        tasks:
          - id: counter
            marks: 1
            cases:
              - code: print(Counter(2).up())
              - {code: print(Counter().down()), hidden: true}
          - {id: scale, marks: 1, function: scale, cases: [{call: scale(2)}]}
    """
    reference = """
        START = 5
        class Counter:
            def __init__(self, count: int = START):
                self.count = count
            def up(self):
                return self.count + 1
            def down(self):
                return self.count - 1
        def helper():
            return 1
        def scale(value: float, *, by=-2) -> float:
            return value * by * helper()
    """
    folder, _ = export(make_key(spec, reference))
    lines = [line.strip() for line in (folder / "work.py").read_text("utf-8").splitlines()]
    assert [line for line in lines if line and not line.startswith("pass")] == [
        "class Counter:",
        "def __init__(self, count=None):",
        "def up(self):",
        "def scale(value, *, by=-2):",
    ]


def test_given_code_is_the_starter_and_satisfies_its_rule(make_key, export, check):
    spec = """
        tasks:
          - {id: twice, marks: 1, function: twice, cases: [{call: twice(2)}]}
          - {id: main, marks: 1, function: main, rules: {fixed: given.py}, cases: [{call: main(), input: [3]}]}
    """
    given = "def main():\n    print(twice(int(input())))\n"
    folder, warnings = export(make_key(spec, "def twice(n):\n    return 2 * n\n" + given, {"given.py": given}))
    finished = (folder / "work.py").read_text("utf-8").replace("pass", "return n + n")
    assert warnings == []
    assert check(cwd=lay(folder, {"work.py": finished}))[0] == 0


def test_a_word_in_a_string_or_comment_neither_asks_for_a_stub_nor_stands_for_one(make_key, export):
    spec = """
        tasks:
          - {id: first, function: first, starter: start.py, cases: [{call: first("helper")}]}
          - {id: second, function: second, cases: [{call: second()}]}
    """
    reference = "def helper(): return 1\ndef first(word): return word\ndef second(): return helper()\n"
    starter = '"""Later you will write\ndef second():\n"""\ndef  first(word):\n    return <your answer>\n'
    folder, _ = export(make_key(spec, reference, {"start.py": starter}))
    added = (folder / "work.py").read_text("utf-8").removeprefix(starter)
    assert [line for line in added.splitlines() if line.startswith("def")] == ["def second():"]


def test_a_notebook_starter_is_a_notebook(make_key, export, check):
    spec = "file: work.ipynb\ntasks: [{id: twice, marks: 1, function: twice, cases: [{call: twice(2)}]}]"
    folder, _ = export(make_key(spec, "def twice(n):\n    return 2 * n\n"))
    finished = (folder / "work.ipynb").read_text("utf-8").replace("pass", "return n + n")
    assert check(cwd=lay(folder, {"work.ipynb": finished}))[0] == 0
