"""What intake hands on earns the marks that the plain file would, through the real sandbox."""

import pytest

from tests.intake.hand_ins import RIGHT, notebook, zipped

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
