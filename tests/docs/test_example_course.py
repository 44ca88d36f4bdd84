"""The example course and the weather assignment, through the real command."""

import ast
import json
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

from grader.key.build import build_key
from grader.spec.load import load_spec
from tests.helpers.commands import GRADER, ROOT

NAMES = ["assignment6", "coins", "lists", "shop"]
WEATHER = ROOT / "examples/weather"
# Examples that are named for a mistake, and the diagnosis or adjustment that must name it too.
EXPLANATIONS = {
    "assignment6": {
        "another_method": "rule",
        "changes_the_hand": "changed_through_alias",
        "curly_quotes": "curly_quotes",
        "edits_given_code": "rule",
        "misspelt_name": "near_miss_name",
        "returns_strings": "string_for_value",
        "returns_the_line": "returned_not_printed",
    },
    "coins": {
        "counts_from_zero": "off_by_one",
        "forgets_return": "missing_return",
        "missing_parameter": "wrong_parameters",
        "moves_a_copy": "returned_new",
        "python2_print": "python2_print",
    },
    "lists": {
        "empty_def": "empty_def",
        "index_off_by_one": "off_by_one",
        "never_ends": "endless_loop",
        "prints_the_score": "printed_not_returned",
        "rebinds_parameter": "rebound_parameter",
        "removes_while_iterating": "removed_while_iterating",
        "returns_new_list": "returned_new",
        "untouched_starter": "unwritten",
    },
    "shop": {"shares_one_dict": "kept_state"},
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A copy, so that a lock that is out of date shows as a difference and is not quietly rewritten."""
    folder = tmp_path_factory.mktemp("course")
    for part in ("specs", "reference", "submissions"):
        shutil.copytree(ROOT / part, folder / part)
    return folder


def test_the_whole_course_is_graded_as_its_specs_say(course):
    command = [*GRADER, "grade", "specs", "submissions", "--out", "reports"]
    done = subprocess.run(command, cwd=course, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr
    for name in NAMES:
        results = json.loads((course / "reports" / name / "results.json").read_text(encoding="utf-8"))
        students = {each["id"]: each for each in results["submissions"]}
        marks = {id: each["mark"] for id, each in students.items()}
        assert marks == stated_marks(ROOT / "specs" / f"{name}.yaml") | ({"s04": 9} if name == "coins" else {})
        for id, kind in EXPLANATIONS[name].items():
            assert kind in explanations(students[id]), id
        lock = f"specs/{name}.inputs.json"
        assert (course / lock).read_bytes() == (ROOT / lock).read_bytes()


def stated_marks(spec):
    examples = load_spec(spec).examples
    return {
        Path(example.path).name: float(example.mark or sum(mark for _, mark in example.task_marks))
        for example in examples
        if not Path(example.path).name.startswith("attempt")
    }


def explanations(student):
    cases = [case for task in student["tasks"] for case in task["cases"]]
    diagnoses = {note["kind"] for case in cases for note in case.get("diagnoses", ())}
    return diagnoses | {adjustment["kind"] for task in student["tasks"] for adjustment in task["adjustments"]}


@pytest.fixture(scope="module")
def keys(course, sandbox):
    return {name: build_key(load_spec(course / "specs" / f"{name}.yaml"), sandbox) for name in ("assignment6", "coins")}


# The ways in which students write each step of the pseudocode. Each leaves the face values in `v`.
FACES = [
    "v = [card % 13 + 1 for card in hand]",
    "v = list(hand)\nfor i in range(len(v)):\n    v[i] = v[i] % 13 + 1",
    "v = []\nfor card in hand:\n    v.append(card % 13)",
    "table = list(range(1, 14)) * 4\nv = [table[card] for card in hand]",
    "import copy\nv = list(map(lambda card: int(card % 13) + 1, copy.deepcopy(hand)))",
]
APPROACHES = {
    "straight_by_neighbours": [
        "v.sort()\nok = True\nfor i in range(1, len(v)):\n    if v[i] != v[i - 1] + 1:\n        ok = False\nreturn ok",
        "v = sorted(v)\nfor i in range(len(v) - 1):\n    if v[i + 1] - v[i] != 1:\n        return False\nreturn True",
        "v.sort()\na = min(v)\nfor b in v[1:]:\n    if b != a + 1:\n        return False\n    a = b\nreturn True",
        "v.sort()\nwhile len(v) > 1 and v[0] + 1 == v[1]:\n    v.pop(0)\nreturn len(v) == 1",
        "v.sort()\nreturn all(b == a + 1 for a, b in zip(v, v[1:]))",
        "v.sort()\nreturn False not in [v[i] == v[i - 1] + 1 for i in range(len(v) - 1, 0, -1)]",
    ],
    "straight_by_range": [
        "v.sort()\nlow = min(v)\ntest = list(range(low, low + len(v)))\nreturn test == v",
        "v.sort()\nreturn v == [*range(v[0], v[0] + len(hand))]",
        "return sorted(v) == [min(v) + step for step in range(len(v))]",
        "v.sort()\ntest = []\nfor i in range(len(v)):\n    test.append(i + v[0])\nreturn v == test",
        "v.sort()\ntest = [v[0]]\nfor _ in range(len(v) - 1):\n    test += [test[-1] + 1]\nreturn v == test",
        "v.sort()\nreturn all(a == b for a, b in zip(v, range(v[0], v[0] + len(v))))",
    ],
    "straight_by_counting": [
        "n = 0\nfor x in v:\n    n += v.count(x) == 1\nreturn max(v) - min(v) == len(v) - 1 and n == len(v)",
        "v.sort()\nreturn max(v) - min(v) == len(v) - 1 and all(v.count(v[i]) == 1 for i in range(len(v)))",
    ],
}


@pytest.mark.parametrize(("task", "rest"), [(task, rest) for task, ways in APPROACHES.items() for rest in ways])
def test_a_straight_earns_full_marks_only_in_the_problem_that_it_follows(keys, grade, task, rest):
    for faces in FACES:
        source = "def isStraight(hand):\n" + textwrap.indent(f"{faces}\n{rest}\n", "    ")
        result = grade(keys["assignment6"], {f"a6p{number}name.py": source for number in (2, 3, 4)}, explain=False)
        assert [each.id for each in result.tasks if each.mark == each.max_mark] == [task], source


@pytest.mark.parametrize("answer", ["False", "True", "v == hand + [0]"])
def test_a_straight_that_never_varies_earns_nothing_for_its_method(keys, grade, answer):
    source = f"def isStraight(hand):\n    v = sorted([card % 13 for card in hand])\n    return {answer}\n"
    assert grade(keys["assignment6"], {"a6p2name.py": source}).mark == 0


def test_every_board_has_nine_squares(keys):
    cases = [case for task in keys["coins"].tasks for case in task.cases]
    sources = [case.case.source for case in cases] + [
        each for case in cases if case.inputs for each in case.inputs.values
    ]
    boards = [node for source in sources for node in ast.walk(ast.parse(source)) if isinstance(node, ast.List)]
    assert {len(board.elts) for board in boards} == {9}


@pytest.mark.parametrize("name", NAMES)
def test_each_spec_verifies(run, course, name):
    done = run("verify", f"specs/{name}.yaml", cwd=course)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", NAMES)
def test_the_starters_earn_nothing(run, course, tmp_path, name):
    shutil.copytree(course / "reference/starters", tmp_path / "work")
    done = run("check", course / "specs" / f"{name}.yaml", "work", "--json", "out.json")
    (result,) = json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))["submissions"]
    assert (done.returncode, result["mark"]) == (1, 0)
    assert not {"missing", "syntax_error"} & {case["verdict"] for task in result["tasks"] for case in task["cases"]}


def test_the_weather_assignment_is_graded_as_its_spec_says(run, tmp_path):
    done = run("grade", WEATHER / "weather.yaml", WEATHER / "submissions")
    assert done.returncode == 0, done.stdout + done.stderr
    results = json.loads((tmp_path / "reports/weather/results.json").read_text(encoding="utf-8"))
    students = {each["id"]: each for each in results["submissions"]}
    assert {id: each["mark"] for id, each in students.items()} == stated_marks(WEATHER / "weather.yaml")
    assert "changed_argument" in explanations(students["changes_the_readings"])
    assert failed_channels(students["averages_the_rain"]) == {"value", "drawing", "output"}
    assert failed_channels(students["accepts_any_month"]) == {"output"}


def failed_channels(student):
    findings = [each for task in student["tasks"] for case in task["cases"] for each in case.get("findings", ())]
    return {each["channel"] for each in findings if each["verdict"] != "passed"}


def test_the_weather_spec_verifies_without_a_warning(run):
    done = run("verify", WEATHER / "weather.yaml")
    assert (done.returncode, len((done.stdout + done.stderr).splitlines())) == (0, 1), done.stdout + done.stderr


def test_the_weather_starter_earns_nothing_in_its_bundle(run, tmp_path):
    assert run("export", "student", WEATHER / "weather.yaml", "--out", "bundle").returncode == 0
    done = run("check", "--json", tmp_path / "out.json", cwd=tmp_path / "bundle")
    (result,) = json.loads((tmp_path / "out.json").read_text(encoding="utf-8"))["submissions"]
    assert (done.returncode, result["mark"]) == (1, 0)
    assert not {"missing", "syntax_error"} & {case["verdict"] for task in result["tasks"] for case in task["cases"]}


def test_the_marking_example_verifies_without_a_warning(run):
    done = run("verify", ROOT / "examples/marking/style.yaml")
    assert (done.returncode, len((done.stdout + done.stderr).splitlines())) == (0, 1), done.stdout + done.stderr
