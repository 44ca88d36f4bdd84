"""Git clones. Whatever they configure aims only at a canary file in the test's folder."""

import os
import shutil
import subprocess
from datetime import UTC, datetime

import pytest

from grader.intake.students import find_students
from tests.helpers.hand_ins import LISTS, RIGHT, WRONG, answer, attempts_in, notes


def day(number):
    return datetime(2025, 10, number, 12, tzinfo=UTC)


def git(folder, *arguments, on=1):
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_COMMITTER_DATE": day(on).isoformat()}
    who = ["-c", "user.name=s01", "-c", "user.email=s01@example.invalid"]
    subprocess.run(["git", *who, *map(str, arguments)], cwd=folder, env=environment, check=True, capture_output=True)


def commit(folder, text, on):
    (folder / "lists.py").write_text(text, encoding="utf-8")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Work", on=on)


@pytest.fixture
def clone(tmp_path):
    folder = tmp_path / "class/s01"
    folder.mkdir(parents=True)
    git(folder, "init", "-b", "main")
    commit(folder, WRONG, on=5)
    commit(folder, RIGHT, on=15)
    return folder


def before(clone, number):
    return attempts_in(clone.parent, git_before=lambda id: day(number))["s01"][0]


def test_without_a_cut_off_the_files_are_graded_at_the_last_commits_time(clone):
    (submission,) = attempts_in(clone.parent)["s01"]
    assert (answer(submission), submission.submitted_at) == (RIGHT, day(15))
    assert find_students(clone.parent, LISTS).layout == "git"


@pytest.mark.parametrize("packed", [False, True])
def test_the_last_commit_before_the_cut_off(clone, packed):
    if packed:
        git(clone, "gc", "-q")
    found = [(answer(it), it.submitted_at) for it in (before(clone, number) for number in (4, 5, 14, 15))]
    assert found == [(None, None), (WRONG, day(5)), (WRONG, day(5)), (RIGHT, day(15))]
    assert "no commit from before" in notes(before(clone, 4))
    assert (clone / "lists.py").read_text(encoding="utf-8") == RIGHT


def test_an_early_commit_that_was_merged_late_is_late(clone):
    git(clone, "checkout", "-b", "side", "HEAD~")
    commit(clone, "x = 1\n", on=8)
    git(clone, "checkout", "main")
    git(clone, "merge", "-s", "ours", "side", "-m", "Merge", on=16)
    assert answer(before(clone, 10)) == WRONG


def test_nothing_that_the_clone_configures_is_run(clone, tmp_path):
    canary, program = tmp_path / "canary", tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch '{canary}'\n", encoding="utf-8")
    program.chmod(0o755)
    for hook in ("post-checkout", "reference-transaction", "post-index-change"):
        shutil.copy(program, clone / ".git/hooks" / hook)
    (clone / ".git/info/attributes").write_text("* filter=x diff=x\n", encoding="utf-8")
    for key in ("core.fsmonitor", "core.pager", "filter.x.smudge", "filter.x.clean", "diff.x.textconv", "gpg.program"):
        git(clone, "config", "--file", tmp_path / "included", key, program)
    git(clone, "config", "include.path", tmp_path / "included")
    assert answer(before(clone, 10)) == WRONG
    assert answer(attempts_in(clone.parent)["s01"][0]) == RIGHT
    assert not canary.exists()
    git(clone, "status")
    assert canary.exists()


def test_a_partial_clone_fetches_nothing(clone, tmp_path):
    origin = clone.rename(tmp_path / "origin")
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", "--no-checkout", origin.as_uri(), clone)
    objects = sorted((clone / ".git/objects").rglob("*"))
    assert "partial" in before(clone, 10).review[0]
    assert sorted((clone / ".git/objects").rglob("*")) == objects


def test_a_shallow_clone_is_not_taken_for_an_empty_one(clone, tmp_path):
    git(tmp_path, "clone", "--depth=1", clone.rename(tmp_path / "origin").as_uri(), clone)
    assert "unshallow" in before(clone, 10).review[0]
    assert answer(before(clone, 20)) == RIGHT


@pytest.mark.parametrize("way", ["gitfile", ".git", ".git/objects", ".git/refs/heads/main", "alternates", "HEAD"])
def test_a_clone_cannot_point_at_a_classmates(clone, tmp_path, way):
    other = shutil.copytree(clone, tmp_path / "classmate")
    (clone / "lists.py").write_text("x = 1\n", encoding="utf-8")
    if way == "gitfile":
        shutil.rmtree(clone / ".git")
        (clone / ".git").write_text(f"gitdir: {other / '.git'}\n", encoding="utf-8")
    elif way == "alternates":
        (clone / ".git/objects/info/alternates").write_text(f"{other / '.git/objects'}\n", encoding="utf-8")
    elif way == "HEAD":
        (clone / ".git/HEAD").write_text("ref: refs/../../../../classmate/.git/refs/heads/main\n", encoding="utf-8")
    else:
        (clone / way).rename(tmp_path / "moved")
        (clone / way).symlink_to(other / way)
    assert before(clone, 20).review
    assert not before(clone, 20).sources
    (as_it_is,) = attempts_in(clone.parent)["s01"]
    assert (answer(as_it_is), as_it_is.submitted_at) == ("x = 1\n", None)


def test_a_committed_link_is_not_followed(clone):
    (clone / "lists.py").unlink()
    (clone / "lists.py").symlink_to("../../elsewhere.py")
    git(clone, "commit", "-am", "Link", on=16)
    assert "is a link" in before(clone, 20).review[0]


def test_a_clone_with_no_commit_and_a_folder_that_is_no_clone(write):
    root = write({"s01/lists.py": RIGHT, "s02/lists.py": RIGHT})
    git(root / "s01", "init")
    assert answer(before(root / "s01", 10)) is None
    assert "s02" in find_students(root, LISTS, git_before=lambda id: day(10)).warnings[0]


def test_without_git_there_is_no_guess(clone, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "git is not installed" in before(clone, 10).review[0]


def test_the_real_command_grades_at_the_deadline(clone, write, run):
    commit(clone, WRONG, on=25)
    spec = """
        format: 1
        file: lists.py
        deadline: {due: 2025-10-20 17:00, zone: Europe/London}
        tasks: [{id: double, marks: 1, function: double, cases: [{call: double(2), returns: 4}]}]
    """
    root = write({"lab1.yaml": spec})
    done = run("grade", "lab1.yaml", "class", "--at-deadline")
    assert done.returncode == 0, done.stderr
    assert "s01,,graded,1,1" in (root / "reports/lab1/grades.csv").read_text(encoding="utf-8")
