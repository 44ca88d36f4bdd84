"""Plain `pytest` in a bundle, as an editor's test panel runs it."""

import shutil
import sys

from grader.intake.submission import read_submission
from grader.key.key_file import read_key
from grader.selfcheck.copies import Copies
from tests.helpers.bundles import RIGHT, WRONG
from tests.helpers.commands import execute, lay

TASKS = "tasks: [{function: double, cases: [{call: double(1)}]}]"
DOUBLE = "def double(value):\n    return value * 2\n"


def bare_pytest(folder, offline, *arguments):
    """With no plugin, so that nothing depends on an installed grader."""
    env = offline | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return execute(sys.executable, "-P", "-m", "pytest", "-q", *arguments, cwd=folder, env=env).stdout


def test_two_bundles_and_the_students_own_tests_run_from_a_parent(bundle, offline, tmp_path_factory):
    lay(shutil.copytree(bundle, bundle.with_name("other")), {"sums.py": RIGHT})
    mine = "import sys\ndef test_mine(answer):\n    assert answer and not {'sums', 'grader'} & set(sys.modules)\n"
    conftest = "import pytest\n@pytest.fixture\ndef answer(): return 42\n"
    lay(bundle, {"sums.py": WRONG, "test_z.py": mine, "conftest.py": conftest})
    copies = tmp_path_factory.mktemp("copies")
    said = bare_pytest(bundle.parent, offline | {"GRADER_COPIES": str(copies)})
    assert {path.read_text("utf-8") for path in copies.rglob("sums.py")} == {RIGHT, WRONG}
    assert "FAILED my work/test_selfcheck.py::test_double[five]" in said
    assert "1 failed, 12 passed, 2 skipped" in said
    assert "Add it to itself." in said
    assert "Mark so far: 4 of 6." in said


def test_work_that_was_copied_over_is_pointed_out(course, bundle, offline, tmp_path):
    key = read_key(bundle / ".grader/bundle.json")
    Copies(lay(bundle, {"sums.py": RIGHT}), key, tmp_path / "copies").keep([])
    shutil.copy(course / "bundle/sums.py", bundle)
    said = bare_pytest(bundle, offline | {"GRADER_COPIES": str(tmp_path / "copies")}, "-k", "five")
    assert "Your work in sums.py is gone" in said


def test_each_id_runs_its_case_against_the_reference_that_a_whole_check_chooses(make_key, export, offline):
    spec = r"""
        reference: [reference.py, other.py]
        tasks:
          - id: "odd [task]::x"
            function: double
            cases:
              - {id: "a[0]::b/c.py", call: double(1)}
              - {id: '学生 "é" \', call: double(2)}
              - {id: two words, call: double(3)}
          - {id: "odd (task)--x", function: double, cases: [{call: double(0)}]}
    """
    folder, _ = export(make_key(spec, DOUBLE, {"other.py": DOUBLE.replace("2", "3")}))
    lay(folder, {"work.py": "def double(value):\n    return 9 if value == 3 else value * 2\n", "sub/notes.txt": ""})
    ids = [line for line in bare_pytest(folder, offline, "--collect-only").splitlines() if "::" in line]
    assert [id.removeprefix("test_selfcheck.py::test_odd__task___x") for id in ids] == [
        "[a[0]::b/c.py]",
        '[学生 "é" \\]',
        "[two words]",
        "_2[1]",
    ]
    assert "\n2 passed in" in bare_pytest(folder, offline, *ids[:2])
    assert "\n1 failed in" in bare_pytest(folder / "sub", offline, "--rootdir=.", f"../{ids[2]}")


def test_a_damaged_bundle_says_so(bundle, offline):
    (bundle / ".grader/bundle.json").write_bytes(b"{")
    said = bare_pytest(bundle, offline, "-x")
    assert "this bundle is damaged" in said
    assert "--update ZIP_OR_FOLDER" in said
    shutil.rmtree(bundle / ".grader")
    assert "This bundle is damaged" in bare_pytest(bundle, offline)


def test_our_file_is_not_the_students_tests_or_their_module(make_key, export):
    key = make_key(f"file: '*.py'\n{TASKS}", DOUBLE)
    folder, _ = export(key)
    assert (folder / "test_selfcheck.py").exists()
    assert [source.name for source in read_submission(folder, key.spec).sources] == ["work.py"]


def test_a_spec_keeps_its_own_file_of_that_name(make_key, export):
    key = make_key(f"file: test_selfcheck.py\n{TASKS}", DOUBLE)
    folder, warnings = export(key)
    [source] = read_submission(folder, key.spec).sources
    assert source.text.startswith("def double(")
    assert "plain `pytest` won't find the cases" in warnings[-1]
