"""Linters on what we export. They need `actionlint` and `shellcheck` on PATH, which pip can't provide, so pytest
collects this file only when it is named, as `.ci/run` does."""

import zipfile

from tests.helpers.commands import execute, grader


def test_the_workflow_passes_actionlint(course):
    done = execute("actionlint", ".github/workflows/check.yml", cwd=course / "bundle")
    assert (done.returncode, done.stdout) == (0, "")


def test_gradescopes_scripts_pass_shellcheck(course, tmp_path):
    grader("export", "gradescope", course / "sums.yaml", "--out", "sums.zip", cwd=tmp_path)
    with zipfile.ZipFile(tmp_path / "sums.zip") as archive:
        archive.extractall(tmp_path)
    done = execute("shellcheck", "setup.sh", "run_autograder", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "")
