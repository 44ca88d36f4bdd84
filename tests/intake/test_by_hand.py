"""Code that only manual tasks ask for is listed, and changes nothing that is graded."""

from dataclasses import replace

from tests.helpers.commands import read_json
from tests.helpers.hand_ins import LISTS, RIGHT, notebook, spec_of


def test_a_manual_tasks_notebook_changes_nothing_else(hand_in):
    files = {"lists.py": RIGHT, "answers.ipynb": notebook("md: Because.", "print(1)")}
    submission = hand_in(files, spec_of(("lists.py", "double"), ("answers.ipynb", "", {"manual": True})))
    assert [(source.name, source.text) for source in submission.by_hand] == [("answers.ipynb", "print(1)\n")]
    assert replace(submission, by_hand=()) == hand_in(files, LISTS)


def test_with_only_manual_tasks_the_code_is_on_the_page(write, run):
    spec = "format: 1\ntasks: [{id: style, manual: true}]"
    root = write({"lab.yaml": spec, "class/s01/mine.py": "my_own_name = 1\n", "class/s01/big.py": b"%PDF"})
    assert run("grade", "lab.yaml", "class", "--out", "out", "-j", "1").returncode == 0
    assert read_json(root / "out/results.json")["submissions"][0]["files"] == ["mine.py"]
    assert "my_own_name" in (root / "out/students/s01.html").read_text(encoding="utf-8")
