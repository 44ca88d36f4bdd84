"""The pytest plugin, in real pytest processes."""

import sys
from xml.etree import ElementTree

from tests.helpers.bundles import RIGHT, WRONG
from tests.helpers.commands import execute, lay, read_json

# Other plugins that the tests' own environment has would only make these runs slower.
QUICK = ["-p", "no:hypothesispytest", "-p", "no:xdist", "-p", "no:cacheprovider"]


def pytest_in(folder, *arguments):
    return execute(sys.executable, "-m", "pytest", *QUICK, *arguments, cwd=folder)


def test_each_case_is_a_test_with_its_verdict_and_marks(bundle):
    lay(bundle, {"sums.py": WRONG})
    done = pytest_in(bundle, "--grader-spec", ".", "--json-report", "--junitxml", "junit.xml")
    report = read_json(bundle / ".report.json")
    tests = {test["nodeid"]: test for test in report["tests"]}
    assert done.returncode == 1
    assert "Add it to itself." in done.stdout
    assert {name.removeprefix("sums::"): test["outcome"] for name, test in tests.items()} == {
        "double[two]": "passed",
        "double[five]": "failed",
        "double[negative]": "passed",
        "double[text]": "skipped",
        "double-rules": "passed",
        "total[two]": "passed",
        "total[many]": "passed",
    }
    facts = {"task": "double", "case": "five", "hidden": False, "verdict": "wrong_value", "mark": 0, "max_mark": 1}
    assert tests["sums::double[five]"]["metadata"] == facts
    assert [report["grader"][name] for name in ("mark", "max_mark", "unchecked_mark")] == [4, 6, 1]
    failure = ElementTree.parse(bundle / "junit.xml").find(".//testcase[@name='double[five]']/failure")
    assert "double(5)" in failure.text


def test_k_and_x_with_a_spec(course, tmp_path):
    lay(tmp_path, {"s01/sums.py": "def double(value): return value\ndef total(numbers): return 0\n"})
    done = pytest_in(tmp_path, f"--grader-spec={course / 'sums.yaml'}", "--grader-submission=s01", "-k", "total", "-x")
    assert "1 failed, 5 deselected" in done.stdout


def test_a_broken_rule_fails_and_no_students_file_is_imported(bundle):
    canary = bundle / "imported"
    leave_a_mark = f"open({str(canary)!r}, 'w').close()\n"
    names = ("conftest.py", "test_mine.py", "tests/conftest.py", "__init__.py", "ctypes.py", "grader.py")
    lay(bundle, dict.fromkeys(names, leave_a_mark))
    lay(bundle, {"sums.py": RIGHT.replace("value * 2", "eval('value * 2')")})
    done = pytest_in(bundle, "--grader-spec", ".", "--grader-submission", ".", "test_mine.py")
    assert "FAILED sums::double-rules" in done.stdout
    assert "1 failed, 5 passed, 1 skipped" in done.stdout
    assert not canary.exists()


def test_two_candidates_are_not_a_pass(bundle):
    (bundle / "sums.py").unlink()
    lay(bundle, {"sums (1).py": RIGHT, "sums (2).py": WRONG})
    done = pytest_in(bundle, "--grader-spec", ".")
    assert done.returncode == 1
    assert "sums (2).py" in " ".join(done.stdout.split())


def test_a_damaged_bundle_is_exit_2(bundle):
    (bundle / ".grader/bundle.json").write_bytes(b"{")
    done = pytest_in(bundle, "--grader-spec", ".")
    assert done.returncode == 2
    assert "this bundle is damaged" in done.stderr


def test_other_runs_are_as_they_were_even_with_a_grader_py_of_their_own(tmp_path):
    test = """
        import sys
        import grader

        def test_untouched(answer, pytestconfig):
            assert grader.WHOSE == "theirs" and answer == 42
            assert pytestconfig.pluginmanager.has_plugin("grader")
            assert not [name for name in sys.modules if name.startswith(("grader.", "click"))]
    """
    conftest = "import pytest\n@pytest.fixture\ndef answer(): return 42\n"
    lay(tmp_path, {"test_theirs.py": test, "grader.py": "WHOSE = 'theirs'", "conftest.py": conftest})
    done = pytest_in(tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "marks" not in done.stdout


def test_the_ids_that_it_prints_can_be_run(bundle):
    lay(bundle, {"sums.py": WRONG})
    done = pytest_in(bundle, "--grader-spec", ".", "sums::double[five]", f"{bundle}/sums::total")
    assert "1 failed, 2 passed in" in done.stdout
    done = pytest_in(bundle, "--grader-spec", ".", "sums::double[six]")
    assert done.returncode == 4
    assert "There is no test sums::double[six]." in done.stderr
