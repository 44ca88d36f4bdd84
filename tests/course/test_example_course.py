"""The example course, through the real command."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from grader.spec.load import load_spec

ROOT = Path(__file__).parents[2]
NAMES = ["assignment6", "coins", "lists", "shop"]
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
    command = [sys.executable, "-m", "grader", "grade", "specs", "submissions", "--out", "reports"]
    done = subprocess.run(command, cwd=course, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr
    for name in NAMES:
        results = json.loads((course / "reports" / name / "results.json").read_text(encoding="utf-8"))
        students = {each["id"]: each for each in results["submissions"]}
        marks = {id: each["mark"] for id, each in students.items()}
        assert marks == stated_marks(name) | ({"s04": 9} if name == "coins" else {})
        for id, kind in EXPLANATIONS[name].items():
            assert kind in explanations(students[id]), id
        lock = f"specs/{name}.inputs.json"
        assert (course / lock).read_bytes() == (ROOT / lock).read_bytes()


def stated_marks(name):
    examples = load_spec(ROOT / "specs" / f"{name}.yaml").examples
    return {
        Path(example.path).name: float(example.mark or sum(mark for _, mark in example.task_marks))
        for example in examples
        if not Path(example.path).name.startswith("attempt")
    }


def explanations(student):
    cases = [case for task in student["tasks"] for case in task["cases"]]
    diagnoses = {note["kind"] for case in cases for note in case.get("diagnoses", ())}
    return diagnoses | {adjustment["kind"] for task in student["tasks"] for adjustment in task["adjustments"]}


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
