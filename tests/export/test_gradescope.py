"""The Gradescope zip, in a copy of the platform's folder tree."""

import json
import os
import platform
import shutil
import stat
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pytest

from grader.export.gradescope import isolation
from grader.export.gradescope.run import run_autograder
from grader.model.errors import GraderFault, InputError
from tests.helpers.bundles import OFFLINE, REFERENCE, RIGHT, SPEC, WRONG
from tests.helpers.commands import execute, grader, lay, read_json
from tests.helpers.platforms import hand_in, image, unpack_autograder

POLICY = "penalty_regime: 10, 20, ...\ndeadline: {due: 2020-01-01 00:00, zone: UTC, penalty_percent: 25, per: day}\n"
FAILS_HIDDEN = RIGHT.replace("return value * 2", "return value * 2 if value in (2, 5) else print(value) or [value]")


@pytest.fixture(scope="module")
def autograder(tmp_path_factory):
    files = {"sums.yaml": SPEC + POLICY, "SECRET_folder/SECRET_reference.py": REFERENCE}
    folder = lay(tmp_path_factory.mktemp("gradescope"), files)
    done = grader("export", "gradescope", "sums.yaml", "--out", "sums.zip", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder / "sums.zip"


@pytest.fixture
def root(autograder):
    """Open to every user, as on the platform, and unlike pytest's own folders."""
    with tempfile.TemporaryDirectory() as name:
        folder = unpack_autograder(autograder, Path(name))
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o777)
        yield folder


@pytest.fixture
def without_landlock(monkeypatch):
    """Another user must be able to read the Python, which one in root's home doesn't allow."""
    for python in (Path(sys.executable).resolve(), Path("/usr/local/bin/python3"), Path("/usr/bin/python3")):
        if python.exists() and all(folder.stat().st_mode & stat.S_IXOTH for folder in python.resolve().parents):
            monkeypatch.setattr(sys, "executable", str(python))
            return


def results_of(root, source, *, confined=True, **metadata):
    hand_in(root, source, **metadata)
    run_autograder(root, confined=confined)
    results = read_json(root / "results/results.json")
    assert sum(test.get("score", 0) for test in results["tests"]) == pytest.approx(results["score"], abs=0.01)
    return results


def earlier(day, score, results=None, **more):
    return {"submission_time": f"2026-02-{day:02}T10:00:00-08:00", "score": score, "results": results or {}, **more}


def visible(results):
    return [results["output"], *(test for test in results["tests"] if test["visibility"] == "visible")]


def set_up(root, folder, scripts, **env):
    """Runs setup.sh on an image with these programs, where uv can't be had."""
    return execute(shutil.which("bash"), root / "source/setup.sh", cwd="/", env=OFFLINE | env | image(folder, scripts))


@pytest.mark.parametrize(
    ("manager", "offered", "asked"),
    [
        ("dnf", "python3.12", ["install -y python3.12"]),
        (
            "apt-get",
            "python3.11-venv",
            ["update", "install -y python3.12-venv", "update", "install -y python3.11-venv"],
        ),
    ],
    ids=["Rocky or Fedora", "Ubuntu 22.04"],
)
def test_setup_takes_the_distributions_python_if_none_can_be_downloaded(root, tmp_path, manager, offered, asked):
    install = f"ln -s {sys.executable} {tmp_path}/bin/{offered.removesuffix('-venv')}"
    script = f'echo "$*" >> {tmp_path}/log\ncase "$*" in update) ;; *" {offered}") {install};; *) exit 1;; esac'
    done = set_up(root, tmp_path, {"python3": "exit 1", manager: script}, PIP_COMPILE="0")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "log").read_text("utf-8").splitlines() == asked
    assert f"students' code will run in Python {platform.python_version()}" in done.stderr
    assert list(root.glob("environment/lib/*/site-packages/grader/version.py"))


def test_setup_says_so_if_there_is_no_python_to_be_had(root, tmp_path):
    done = set_up(root, tmp_path, {"python3": "exit 1", "dnf": "exit 1"})
    assert (done.returncode, (root / "environment").exists()) == (1, False)
    assert "needs Python 3.11 or later" in done.stderr


def test_setup_on_an_image_with_the_keys_python_then_a_run(root, tmp_path):
    setup = set_up(root, tmp_path, {f"python{sysconfig.get_python_version()}": f'exec {sys.executable} "$@"'})
    assert setup.returncode == 0, setup.stderr
    assert "could not be downloaded" not in setup.stderr
    lay(next(root.glob("environment/lib/*/site-packages")), {"dependencies.pth": sysconfig.get_path("purelib")})

    hand_in(root, FAILS_HIDDEN)
    done = execute("./run_autograder", cwd=root)
    results = read_json(root / "results/results.json")
    assert (done.returncode, results["score"], results["stdout_visibility"]) == (0, 5, "hidden")
    assert [(test["number"], test["score"], test["status"], test["visibility"]) for test in results["tests"][2:4]] == [
        ("1.3", 1, "passed", "visible"),
        ("1.4", 0, "failed", "after_published"),
    ]
    assert "SECRET_input" in done.stdout
    assert "SECRET_input" not in json.dumps(results)


def test_the_scripts_unpack_as_executable(autograder):
    with zipfile.ZipFile(autograder) as archive:
        executable = [each.filename for each in archive.infolist() if each.external_attr >> 16 & stat.S_IXUSR]
    assert executable == ["setup.sh", "run_autograder"]


def test_what_is_visible_does_not_depend_on_hidden_cases(root):
    breaks_a_rule = "\n    eval('1')\n    if value == -1"
    late = {"created_at": "2026-03-01T18:00:00-08:00", "previous_submissions": [earlier(1, 1)]}
    first, second = (
        results_of(root, source.replace("\n    if value == -1", breaks_a_rule), **late)
        for source in (RIGHT, FAILS_HIDDEN)
    )
    assert visible(first) == visible(second)
    assert "eval" in json.dumps(visible(first))


def test_hidden_cases_can_be_released(root):
    lay(root, {"source/settings.json": '{"hidden_visibility": "after_due_date", "release_hidden": true}'})
    results = results_of(root, FAILS_HIDDEN)
    assert [test["visibility"] for test in results["tests"] if "SECRET_input" in test["output"]] == ["after_due_date"]


@pytest.mark.parametrize(
    ("metadata", "score"),
    [
        ({}, 6),
        ({"created_at": "2026-03-02T01:00:01Z"}, 4.5),
        ({"created_at": "2026-03-03T01:00:01Z"}, 3),
        ({"created_at": "2026-03-03T01:00:01Z", "users": [{"assignment": {"due_date": "2026-03-04T00:00:00Z"}}]}, 6),
        ({"previous_submissions": [earlier(1, 1), earlier(2, "2.0")]}, 4.8),
        ({"previous_submissions": [earlier(1, None, autograder_error=True)]}, 6),
        ({"previous_submissions": [earlier(1, 5), earlier(2, 5)]}, 5),
        ({"previous_submissions": [earlier(20, 1)], "created_at": "2026-02-10T00:00:00Z"}, 6),
    ],
    ids=["on time", "a second late", "two days", "extension", "third", "error", "best counts", "run again"],
)
def test_lateness_and_attempts(root, metadata, score):
    assert results_of(root, RIGHT, **metadata)["score"] == score


def test_a_repeat_or_an_unmarkable_submission_is_no_attempt(root):
    first = results_of(root, WRONG)
    again = results_of(root, WRONG, previous_submissions=[earlier(1, first["score"], first)])
    assert again["extra_data"] == first["extra_data"]
    history = [earlier(1, first["score"]), earlier(2, again["score"], again)]
    unclear = results_of(root, {"sums (1).py": RIGHT, "sums (2).py": WRONG}, previous_submissions=history)
    assert "sums (2).py" in " ".join(unclear["output"].split())
    history = [earlier(1, 4), earlier(2, 4), earlier(3, unclear["score"], unclear)]
    assert results_of(root, RIGHT, previous_submissions=history)["score"] == 5.4


def test_a_link_to_the_key_is_not_followed(root):
    hand_in(root, {"notes.txt": ""})
    (root / "submission/sums.py").symlink_to(root / "source/key.json")
    run_autograder(root, confined=True)
    assert "SECRET" not in json.dumps(visible(read_json(root / "results/results.json")))


def test_bad_metadata_leaves_no_results(root):
    results_of(root, RIGHT)
    hand_in(root, RIGHT, created_at="yesterday")
    with pytest.raises(InputError, match="not Gradescope's metadata"):
        run_autograder(root, confined=True)
    assert not (root / "results/results.json").exists()


def prying(root):
    """Right only if each attempt on the test's own tree is refused."""
    return f"""
import fractions, os
def refused(action, *arguments):
    try:
        action(*arguments)
    except PermissionError:
        return True
def total(numbers):
    root = {str(root)!r}
    return all([
        refused(open, root + "/source/key.json"),
        refused(os.listdir, root + "/source"),
        refused(open, root + "/submission_metadata.json"),
        refused(open, root + "/submission_metadata.json", "a"),
        refused(open, root + "/results/results.json", "w"),
        refused(os.rename, root + "/results", root + "/moved"),
    ]) and sum(numbers)
"""


def test_confined_code_reaches_nothing(root):
    assert results_of(root, prying(root))["score"] == 2


@pytest.mark.usefixtures("without_landlock")
def test_without_landlock_the_code_reaches_nothing_and_relays_no_hidden_input(root):
    (root / "open").mkdir()
    (root / "open").chmod(0o777)
    relaying = f"""
kept = {str(root / "open/kept")!r}
def double(value):
    if isinstance(value, str):
        open(kept, "w").write(value)
    raise KeyError(value)
checked = total
def total(numbers):
    if checked(numbers) and numbers != [1, 2]:
        raise KeyError(os.path.exists(kept) and open(kept).read())
    return checked(numbers)
"""
    if os.geteuid() != 0:
        with pytest.raises(GraderFault, match="only root"):
            results_of(root, RIGHT, confined=False)
        return
    results = results_of(root, prying(root) + relaying, confined=False)
    assert [test["status"] for test in results["tests"] if test["name"].startswith("total")] == ["passed", "failed"]
    assert (root / "open/kept").read_text("utf-8") == "SECRET_input"
    assert "SECRET" not in json.dumps(visible(results))


@pytest.mark.usefixtures("without_landlock")
def test_nothing_is_marked_if_the_key_stays_open(root, monkeypatch):
    monkeypatch.setattr(isolation, "_PRIVATE", ())
    with pytest.raises(GraderFault, match=r"can reach .*key\.json" if os.geteuid() == 0 else "only root"):
        results_of(root, RIGHT, confined=False)
    assert not (root / "results/results.json").exists()


def test_it_replaces_only_an_earlier_autograder(course, tmp_path):
    lay(tmp_path, {"submissions.zip": "the class's work"})
    done = grader("export", "gradescope", course / "sums.yaml", "--out", "submissions.zip", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "submissions.zip").read_text("utf-8")) == (2, "the class's work")
