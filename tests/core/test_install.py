"""The grader works when it is installed away from the checkout, and from Python."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import grader
from tests.conftest import ROOT

COURSE = {
    "spec.yaml": "format: 1\nfile: a.py\nreference: a.py\n"
    "tasks:\n  - {function: f, cases: [{generate: {x: booleans()}}]}",
    "a.py": "def f(x): return not x",
    "class/s01.py": "def f(x): return 1 - x",
}


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(ROOT / "grader", folder / "grader", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Release"]):
        call("git", "-c", "user.name=s01", "-c", "user.email=s01@example.org", *arguments, cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_grades_when_installed(repository, write, source):
    folder = write(COURSE)
    pip = [sys.executable, "-m", "pip"]
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    target = f"git+{repository.as_uri()}"
    if source == "wheel":
        call(*pip, "wheel", *offline, "--wheel-dir", folder, repository)
        [target] = folder.glob("refgrader-*.whl")
    call(*pip, "install", *offline, "--no-compile", "--target", folder / "site", target)
    there = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(folder / "site")}}
    assert str(folder) in call(sys.executable, "-c", "import grader; print(grader.__file__)", **there)
    call(folder / "site/bin/grader", "grade", "spec.yaml", "class", "--out", "out", **there)
    assert json.loads((folder / "out/results.json").read_text())["submissions"][0]["mark"] == 1
    assert (folder / "out/students/s01.html").exists()


def test_the_python_api(write):
    folder = write(COURSE)
    assert all(hasattr(grader, name) for name in grader.__all__)
    with pytest.raises(grader.InputError, match=r"absent\.yaml"):
        grader.grade(folder / "absent.yaml", folder / "class", folder / "out")


def test_every_command_has_help_with_an_example(run):
    commands = ["grade", "check", "new", "verify", "audit", "schema", "doctor", "import coderunner"]
    for command in [*commands, "export student", "export gradescope", "export", "import"]:
        assert f"grader {command}" in run(*command.split(), "--help").stdout.partition("Example")[2], command
