"""Batch, check, pytest and CI give the same verdict on every public case of the example submissions."""

import os
import sys

import pytest

from grader.spec.load import load_spec
from tests.helpers.commands import ROOT, execute, grader, read_json, verdicts

SPECS = sorted((ROOT / "specs").glob("*.yaml"))
# One process for all the submissions, because starting pytest costs more than checking one.
PYTEST_ON_EACH = """
import sys, pytest
bundle, *folders = sys.argv[1:]
for number, folder in enumerate(folders):
    report = ["-p", "pytest_jsonreport.plugin", "--json-report", f"--json-report-file=pytest-{number}.json"]
    pytest.main(["-p", "_refgrader_pytest", f"--grader-spec={bundle}", f"--grader-submission={folder}", *report])
"""


def counted_attempt(folder, graded):
    return next((folder / f"attempt{each['number']}" for each in graded.get("attempts", ()) if each["counted"]), folder)


def kept_back(graded, tasks):
    """Hidden cases, and those that can't run without the staff's files."""
    for task, result in zip(tasks, graded["tasks"], strict=True):
        whole = task.own_tests or (task.pytest and any(case.hidden for case in task.cases))
        checkers = {case.id for case in task.cases if case.check}
        yield from ((task.id, it["id"]) for it in result["cases"] if whole or it["hidden"] or it["id"] in checkers)


@pytest.mark.parametrize("spec", SPECS, ids=lambda path: path.stem)
def test_every_mode_agrees(spec, tmp_path, check):
    handed_in = ROOT / "submissions" / spec.stem
    assert grader("export", "student", spec, "--out", "bundle", cwd=tmp_path).returncode == 0
    assert grader("grade", spec, handed_in, "--out", "marks", "--jobs", 1, "--brief", cwd=tmp_path).returncode == 0
    batch = read_json(tmp_path / "marks/results.json")["submissions"]
    folders = [counted_attempt(handed_in / graded["id"], graded) for graded in batch]
    assert len(folders) == len(list(handed_in.iterdir()))
    tasks = load_spec(spec).tasks
    if len(tasks) > 4:  # Each submission to a long assignment takes seconds in each mode.
        folders, batch = folders[::3], batch[::3]
    only_these = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    execute(sys.executable, "-c", PYTEST_ON_EACH, "bundle", *folders, cwd=tmp_path, env=only_these)

    for number, (folder, graded) in enumerate(zip(folders, batch, strict=True)):
        in_ci = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": os.devnull}
        code, log = check("bundle", folder, "--json", "check.json", cwd=tmp_path, env=in_ci)
        checked = read_json(tmp_path / "check.json")["submissions"][0]
        report = read_json(tmp_path / f"pytest-{number}.json")
        tests = [test["metadata"] for test in report["tests"]]
        expected = verdicts(graded) | dict.fromkeys(kept_back(graded, tasks), "not_run")
        assert verdicts(checked) == expected, folder.name
        assert {(test["task"], test["case"]): test["verdict"] for test in tests if "case" in test} == expected
        broken = [each for task in graded["tasks"] for each in task["adjustments"] if each["kind"] == "rule"]
        assert code == bool(broken or set(expected.values()) - {"passed", "not_run"}), folder.name
        assert (report["exitcode"], report["grader"]["mark"]) == (code, checked["mark"]), folder.name
        assert ("\n::error " in log) == bool(code), folder.name
