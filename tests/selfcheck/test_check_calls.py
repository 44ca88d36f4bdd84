"""The lines that call the self-check stay in what is handed in, and change nothing."""

import json

import pytest

from grader.intake.submission import read_submission
from grader.pipeline.submission import grade_submission

SPEC = """
tasks:
  - id: mean
    marks: 2
    function: mean
    rules: {forbid: [import, for, try]}
    cases: [{call: "mean([1, 2])"}, {call: "mean([4])"}]
  - {id: style, marks: 1, lint: {select: [E, F, I, W, B, PIE, ERA]}}
"""
MEAN = "def mean(xs):\n    return sum(xs) / len(xs)"
IMPORT = "from selfcheck import check"
CALLS = [
    [f'{IMPORT}\ncheck("mean")', MEAN],
    [MEAN, f"{IMPORT}; check()"],
    [MEAN, "check()", IMPORT],
    [MEAN, "import selfcheck as s", "print(s.check(\n    mean,\n    all=True,\n))"],
    [MEAN, "from selfcheck import *", 'for name in ["mean"]:\n    check(name)'],
    [MEAN, f"try:\n    {IMPORT}\nexcept ImportError:\n    pass", 'result = check("mean")'],
    [MEAN, f'if __name__ == "__main__":\n    {IMPORT}\n\n    check()'],
    [IMPORT, MEAN, "def again():\n    check()", "again()"],
]
MAGICS = ["%run selfcheck.py", "!python ../lab/selfcheck.py --task mean", "!{sys.executable} selfcheck.py"]


def notebook(cells):
    output = {"output_type": "display_data", "data": {"text/plain": "def mean(xs): eval(xs)"}}
    return json.dumps({"cells": [{"cell_type": "code", "source": each, "outputs": [output]} for each in cells]})


@pytest.fixture
def marked(make_key, write, sandbox, tmp_path):
    def marked(hand_ins, spec=SPEC, reference=MEAN):
        key = make_key(spec, reference)
        for number, files in enumerate(hand_ins):
            folder = write({f"s{number}/{name}": text for name, text in files.items()}) / f"s{number}"
            result = grade_submission(key, read_submission(folder, key.spec), sandbox)
            remarks = [*result.notes, *(it for task in result.tasks for it in (*task.notes, *task.adjustments))]
            yield result.mark, [each.message for each in remarks if each.kind != "file"]

    return lambda *arguments: list(marked(*arguments))


def test_in_a_notebook_they_cost_nothing_and_get_no_note(marked):
    hand_ins = [{"work.ipynb": notebook(cells)} for cells in [*CALLS, [MEAN, *MAGICS]]]
    hand_ins.append(hand_ins[0] | {"selfcheck.py": "raise SystemExit", "test_selfcheck.py": MEAN})
    assert marked(hand_ins) == [(3, [])] * len(hand_ins)


def test_nor_in_a_script(marked):
    hand_ins = [{"work.py": "\n\n\n".join(cells) + "\n"} for cells in CALLS]
    assert marked(hand_ins) == [(3, [])] * len(hand_ins)


def test_imports_around_ours_keep_their_marks_for_style(marked):
    uses = "def mean(xs):\n    return math.fsum(xs) / len(xs)"
    heads = [f"import math\n\n{IMPORT}", f"{IMPORT}\nimport math", f"import math\n{IMPORT}"]
    hand_ins = [{"work.py": f"{head}\n\n\n{uses}\n"} for head in heads]
    hand_ins += [{"work.ipynb": notebook([cell, uses])} for head in heads for cell in (head, f"{head}\n\ncheck()")]
    unsorted = {"work.py": f"import sys\nimport math\n\n{IMPORT}\n\n\n{uses} if sys else 0\n"}
    *kept, (mark, [loss]) = marked([*hand_ins, unsorted], SPEC.replace("import, ", ""))
    assert kept == [(3, [])] * len(hand_ins)
    assert mark == 2 and "[I001]" in loss


def test_a_students_own_check_still_runs(marked):
    own, uses = "def check(xs):\n    return sum(xs) / len(xs)", "def mean(xs):\n    return check(xs) * ONE"
    cells = [IMPORT, "check()", own, "ONE = check([1])", uses, IMPORT, 'check("mean")']
    helper = {"work.ipynb": notebook([IMPORT, "from mine import *", "ONE = 1", uses]), "mine.py": own}
    spec = "tasks: [{id: mean, marks: 2, function: mean, cases: [{call: 'mean([1, 2])'}]}]"
    assert marked([{"work.ipynb": notebook(cells)}, helper], spec) == [(2, [])] * 2


def test_a_notebook_that_only_checks_is_not_the_answer(marked):
    driver = notebook([IMPORT, "check()"])
    assert marked([{"work.ipynb": driver, "mine.py": MEAN + "\n"}]) == [(3, [])]


def test_given_code_may_call_it_too(make_key, grade):
    given = f"{IMPORT}\n\nLIMIT = 3\ncheck()\n"
    spec = "tasks: [{function: mean, marks: 1, rules: {fixed: given.py}, cases: [{call: 'mean([1])'}]}]"
    key = make_key(spec, f"LIMIT = 3\n{MEAN}", {"given.py": given})
    assert [grade(key, text + MEAN).mark for text in (given, "LIMIT = 3\n", given.replace("3", "4"))] == [1, 1, 0]
