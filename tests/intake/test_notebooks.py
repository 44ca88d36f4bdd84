import ast
import json

import pytest

from grader.intake.notebooks import read_notebook
from grader.model.files import line_name
from tests.intake.hand_ins import RIGHT, answer, notebook, notes


def python_of(cell):
    source, _ = read_notebook("a.ipynb", notebook(cell))
    assert source.text.count("\n") == len(cell.splitlines())
    return ast.unparse(ast.parse(source.text))


@pytest.mark.parametrize(
    ("cell", "python"),
    [
        ("%matplotlib inline\nx = 1", "pass\nx = 1"),
        ("!pip install a \\\n  b\nx = 1", "pass\nx = 1"),
        ("pip install numpy", "pass"),
        ("cd data/week 1\ncd ..\nrun setup.py", "pass\npass\npass"),
        ("if x:\n    !ls", "if x:\n    pass"),
        ("files = !ls", "pass"),
        ("len?", "pass"),
        ("%time x = f(1)", "x = f(1)"),
        ("x = %time f(1)", "x = f(1)"),
        ("%%time\nx = 1", "x = 1"),
        ("\n%%writefile lists.py\nx = 1", "x = 1"),
        ("%%bash\nls -l 'a", ""),
        ("  x = 1\n  y = 2", "x = 1\ny = 2"),
        ("  # a comment\nif x:\n  y = 2", "if x:\n    y = 2"),
    ],
)
def test_magics(cell, python):
    assert python_of(cell) == python


@pytest.mark.parametrize(
    "cell",
    [
        "x = (7\n     % 2\n     != 0)",
        "x = 7 \\\n    % 2",
        "cat = 1\ncat  //= 2\nrun (cat)\nls , cd = 1, 2\ncat and run()",
        "x = '''\n%d\n!'''",
        'x = """a\\"""\n!b"""',
        "x = '(' # it's [\ny = x != 1",
        "x = 'a\\\n%b'",
    ],
)
def test_python_that_looks_like_a_magic_is_kept(cell):
    assert python_of(cell + "\n!ls") == ast.unparse(ast.parse(cell + "\npass"))


@pytest.mark.parametrize("name", ["lists.ipynb", "Untitled3.ipynb", "lists.ipynb.json", "lists.py"])
def test_a_notebook_is_graded_and_its_lines_name_their_cells(hand_in, name):
    submission = hand_in({name: notebook("md:# Lab", "%load_ext a\nx = 1\n", "", RIGHT)})
    lines = answer(submission).splitlines()
    assert line_name(submission.sources[0], lines.index("    return 2 * x") + 1) == "cell 4, line 2"
    assert "left out of cell 2" in notes(submission)


def test_outputs_do_not_count_as_source(hand_in):
    data = json.loads(notebook(RIGHT))
    data["cells"][0]["outputs"] = [{"data": {"image/png": "A" * 2_000_000}}]
    assert answer(hand_in({"lists.ipynb": json.dumps(data)})) == RIGHT
    assert "source_kb" in hand_in({"lists.ipynb": notebook("#" * 600_000)}).review[0]


def test_an_old_notebook(hand_in):
    old = {"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "code", "input": RIGHT}]}]}
    assert answer(hand_in({"lists.ipynb": json.dumps(old)})) == RIGHT


@pytest.mark.parametrize(
    "text", ['{"cells": 1}', '{"cells": [1]}', '{"cells": [{"cell_type": "Code"}]}', '{"a":' * 100_000], ids=range(4)
)
def test_json_of_another_shape_waits_for_a_person(hand_in, text):
    assert hand_in({"lists.ipynb": text}).review
