"""What intake hands on earns the marks that the plain file would, through the real sandbox."""

import pytest

from tests.helpers.hand_ins import RIGHT, notebook, notes, zipped

SPEC = """
    file: lists.py
    tasks:
      - id: double
        marks: 1
        function: double
        cases: [{call: double(1)}, {call: double(2)}]
"""
PACKAGE = {
    "lab/Lists (1).py": "from maths.scale import factor\ndef double(x): return factor() * x\n",
    "lab/maths/__init__.py": "",
    "lab/maths/scale.py": "def factor(): return int(open('data/factor.txt').read())\n",
    "lab/data/factor.txt": "2",
}


@pytest.mark.parametrize(
    "files",
    [
        PACKAGE,
        {"lab.zip": zipped(PACKAGE)},
        {"lists.py.txt": (RIGHT + "# café\r").encode("cp1252")},
        {"学生 [01].ipynb": notebook("%matplotlib inline", "%%time\n" + RIGHT, "display(double(1))")},
    ],
    ids=["package", "zip", "text", "notebook"],
)
def test_full_marks(make_key, grade, files):
    assert grade(make_key(SPEC, RIGHT), files).mark == 1


@pytest.mark.parametrize("body", ["return x / 0", "return x +"])
def test_an_error_in_a_notebook_names_its_cell(make_key, grade, body):
    files = {"lists.ipynb": notebook("md:# Lab", "!ls\nx = 1", f"def double(x):\n    {body}")}
    assert "cell 3, line 2" in grade(make_key(SPEC, RIGHT), files).tasks[0].cases[0].message.lower()


BOTH = """
    file: lists.py
    tasks:
      - {id: double, marks: 1, function: double, cases: [{call: double(1)}, {call: double(2)}]}
      - {id: half, marks: 2, function: half, cases: [{call: half(2)}, {call: half(4)}]}
"""
HALF = "def half(x):\n    return x // 2\n"
SCALED = "def double(x): return FACTOR * x"
READS = "def double(x): return x * int(open('factor.txt').read())"


@pytest.mark.parametrize(
    ("cells", "beside"),
    [
        (["%%writefile data.csv\nday,rain\nMon 1st,5 mm", RIGHT], {}),
        (["%%writefile factor.txt\n2", READS], {"factor.txt": "3"}),
        (["%%writefile lists.py\n" + RIGHT, "import lists\nlists.double(1)"], {}),
        (["%%writefile lists.py\n" + READS], {"factor.txt": "2", "lists.py": "def double(x): pass"}),
        (["%%writefile -a lists.py\n" + SCALED], {"lists.py": "FACTOR = 2"}),
        (["%%writefile mine.py\nFACTOR = 2", "%%writefile -a mine.py\n" + SCALED, "!python mine.py"], {}),
        (["%%writefile tools.py\nFACTOR = 2", "from tools import FACTOR", SCALED], {}),
        (["%run tools.py", SCALED], {"tools.py": "FACTOR = 2"}),
        (["%run 'my tools-1.py'", SCALED], {"my tools-1.py": "FACTOR = 2"}),
        (["%run ./tools.ipynb", SCALED], {"tools.ipynb": notebook("!ls", "FACTOR = 2")}),
        ([">>> def double(x):\n...     return x + x"], {}),
        (["x = 1", "from __future__ import annotations\ndef double(x: Unknown): return x + x"], {}),
        (["Question 1: it's (hard", RIGHT, '"""', "def double(x)\n    return 0"], {}),
    ],
    ids=range(13),
)
def test_what_runs_in_jupyter_earns_its_marks(make_key, grade, cells, beside):
    assert grade(make_key(SPEC, RIGHT), {"lists.ipynb": notebook(*cells)} | beside).mark == 1


@pytest.mark.parametrize(
    "cells",
    [
        ["from google.colab import drive\ndrive.mount('/content/drive')", "My answer:", "print(2 * int(input()))"],
        ["%%writefile game.py\nif __name__ == '__main__':\n    print(2 * int(input()))", "%run game.py"],
    ],
)
def test_a_notebook_as_a_whole_program(make_key, grade, cells):
    key = make_key("tasks: [{id: t, marks: 1, cases: [{input: ['2']}, {input: ['3']}]}]", "print(2 * int(input()))")
    assert grade(key, {"work.ipynb": notebook(*cells)}).mark == 1


def test_a_broken_cell_costs_only_what_it_defines(make_key, grade):
    result = grade(make_key(BOTH, RIGHT + HALF), {"lists.ipynb": notebook("md:# Lab", RIGHT + "x = = 1", HALF)})
    assert [task.mark for task in result.tasks] == [0, 2]
    assert "syntax error in cell 2, line 3" in notes(result)
    assert "`double`" in notes(result)
    assert not result.tasks[0].cases[0].diagnoses


def test_partial_keeps_the_sound_part_of_a_broken_cell(make_key, grade):
    key = make_key(BOTH + "    syntax_errors: partial", RIGHT + HALF)
    assert grade(key, {"lists.ipynb": notebook(RIGHT + "x = = 1", HALF)}).mark == 3


@pytest.mark.parametrize(
    "cells",
    [
        ["x = 1", "%%writefile lists.py\ndef double(x):\n    return x / 0"],
        ["%%writefile lists.py\nx = 1\ny = 1", "%%writefile -a lists.py\ndef double(x):\n    return x / 0"],
        ["x = 1", "from __future__ import annotations\ndef double(x):\n    return x / 0"],
        ["oops (", ">>> x = 1\n>>> def double(x):\n...     return x / 0"],
    ],
)
def test_lines_count_as_they_do_in_the_cell(make_key, grade, cells):
    result = grade(make_key(SPEC, RIGHT), {"lists.ipynb": notebook(*cells)})
    assert "cell 2, line 3" in result.tasks[0].cases[0].message
