"""CI on a submission repo: the workflow itself, and what `grader check` tells GitHub and Classroom 50."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.helpers.bundles import OFFLINE, RIGHT, WRONG
from tests.helpers.commands import execute, lay, read_json
from tests.helpers.platforms import commit_all, run_workflow

CLASSROOM = {
    "CLASSROOM": "first-year",
    "ASSIGNMENT": "sums",
    "ASSIGNMENT_TYPE": "individual",
    "OWNER": "s01",
    "SUBMISSION_TAG": "submit/2026-03-01T10-00-00Z-abc1234",
    "COMMIT_URL": "https://example.org/commit",
    "RELEASE_URL": "https://example.org/release",
}


def commands_in(log):
    """The lines that GitHub's runner would obey."""
    return [line for line in re.split("\r\n?|\n", log) if line.lstrip().startswith("::") or "##[" in line]


@pytest.fixture(scope="module")
def clone(course, tmp_path_factory):
    """As git checks it out on Windows, with CRLF."""
    folder = tmp_path_factory.mktemp("ci")
    origin = shutil.copytree(course / "bundle", folder / "origin")
    commit_all(origin)
    assert execute("git", "clone", "-c", "core.autocrlf=true", ".", "../clone", cwd=origin).returncode == 0
    return folder / "clone"


def installing(folder):
    """Variables with which the launcher installs into a cache beside this folder."""
    return OFFLINE | {"XDG_CACHE_HOME": str(folder.parent / "cache")}


def run_job(clone):
    return run_workflow(clone, Path(sys.executable), installing(clone))


def test_a_fresh_clone_installs_fails_and_passes(clone):
    lay(clone, {"sums.py": WRONG, "random.py": "raise SystemExit(9)", "json.py": "raise SystemExit(9)"})
    failed, summary = run_job(clone)
    assert failed.returncode == 1
    assert [line.split("::")[1] for line in commands_in(failed.stdout)] == [
        "error file=sums.py,line=4,title=double%2C case five%3A wrong value"
    ]
    assert all(part in summary for part in ("Mark so far: 4 of 6.", "| double | ❌ Failed | 2 of 3 |", "double(5)"))
    assert len(list(clone.parent.glob("cache/refgrader/installed-*/**/grader/version.py"))) == 1

    lay(clone, {"sums.py": RIGHT})
    passed, summary = run_job(clone)
    assert (passed.returncode, passed.stderr, commands_in(passed.stdout)) == (0, "", [])
    assert "1 mark could not be checked" in summary
    status = execute("git", "status", "--porcelain", cwd=clone).stdout
    assert sorted(line.split()[-1] for line in status.splitlines()) == ["json.py", "random.py", "sums.py"]


def test_classroom_50_gets_its_result_and_exit_0_for_wrong_work(clone, tmp_path):
    lay(tmp_path, {"sums.py": WRONG})
    done = execute(sys.executable, clone / ".grader/autograder.py", cwd=tmp_path, env=CLASSROOM | installing(clone))
    result = read_json(tmp_path / "result.json")
    assert done.returncode == 0
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", result.pop("datetime"))
    assert result == {
        "schema": "classroom50/result/v1",
        "classroom": "first-year",
        "assignment": "sums",
        "assignment_type": "individual",
        "owner": "s01",
        "submission": CLASSROOM["SUBMISSION_TAG"],
        "commit": CLASSROOM["COMMIT_URL"],
        "release": CLASSROOM["RELEASE_URL"],
        "review": CLASSROOM["COMMIT_URL"],
        "score": 400,
        "max-score": 500,
        "tests": [
            {"test-name": "double", "passed": False, "score": 200, "max-score": 300},
            {"test-name": "total", "passed": True, "score": 200, "max-score": 200},
        ],
    }


def test_classroom_50_outside_its_runner(bundle, check):
    code, output = check("--classroom50", "result.json", cwd=bundle, env=CLASSROOM | {"CLASSROOM": None})
    assert code == 2
    assert "Not set: CLASSROOM." in output


def test_a_students_text_issues_no_command_and_stays_text(bundle, check):
    text = "100%0A\n::add-mask::x\r::warning::y\n  ::notice::z ##[group]g\n```\n<img src=x>"
    (bundle / "sums.py").unlink()
    source = RIGHT.replace(
        "return value * 2", f"print({text!r}); raise KeyError({text!r}) if value < 3 else OSError({text!r})"
    )
    lay(bundle, {"a,b/sums.py": source})
    summary = bundle.parent / "summary.md"
    code, log = check("--all", cwd=bundle, env={"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)})
    commands = commands_in(log)
    assert (code, len(commands)) == (1, 2)
    assert all(line.startswith("::error file=a%2Cb/sums.py,line=4,title=") for line in commands)
    assert all("100%250A" in line and "##[" not in line for line in commands)
    written = summary.read_text("utf-8")
    assert "<img" in written
    assert "<img" not in re.sub(r"(?ms)^(`{3,})text$.*?^ {0,3}\1`*$", "", written)


def test_a_wrong_answer_is_annotated_on_its_real_definition(bundle, check):
    source = WRONG.replace("def double(", "def\tdouble (")
    lay(bundle, {"sums.py": f'# Sums\n{source}\nOLD = """\ndef double(value):\n"""\n'})
    _, log = check("--brief", cwd=bundle, env={"GITHUB_ACTIONS": "true"})
    assert [line.split(",")[:2] for line in commands_in(log)] == [["::error file=sums.py", "line=2"]]


@pytest.mark.parametrize("missing", ["launch.py", "*.whl"])
def test_the_launcher_names_a_damaged_bundle(bundle, missing):
    next((bundle / ".grader").glob(missing)).unlink()
    done = execute(sys.executable, "selfcheck.py", cwd=bundle, env=installing(bundle))
    assert done.returncode == 2
    assert "This bundle is damaged" in done.stderr


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("launch.py", lambda data: b""),
        ("launch.py", lambda data: data[:100]),
        ("launch.py", lambda data: data[: data.index(b"def _install")]),
        ("launch.py", lambda data: bytes(len(data))),
        ("*.whl", lambda data: data[:5000] + bytes(500) + data[5500:]),
    ],
)
def test_the_launcher_names_a_file_that_was_copied_badly(bundle, name, damage):
    path = next((bundle / ".grader").glob(name))
    path.write_bytes(damage(path.read_bytes()))
    done = execute(sys.executable, "selfcheck.py", cwd=bundle, env=installing(bundle))
    assert done.returncode == 2
    assert "This bundle is damaged" in done.stderr


def test_an_install_that_fails_says_so_and_leaves_nothing(bundle):
    env = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(bundle), "XDG_CACHE_HOME": str(bundle / "sums.py/unwritable")}
    done = execute(sys.executable, "selfcheck.py", cwd=bundle, env=env)
    assert (done.returncode, list(bundle.glob(".grader/installed-*"))) == (2, [])
    assert "Check your internet connection" in done.stderr
