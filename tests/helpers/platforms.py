"""Stand-ins for the platforms that run our exports: GitHub's runner, and Gradescope's image and folder tree."""

import json
import os
import platform
import shutil
import tarfile
import zipfile

import yaml

from tests.helpers.commands import execute, lay

GIT = ("git", "-c", "user.name=s01", "-c", "user.email=s01@example.org")
DUE = "2026-03-01T17:00:00.000000-08:00"


def commit_all(folder):
    for step in (["init"], ["add", "."], ["commit", "--message", "Start"]):
        assert execute(*GIT, *step, cwd=folder).returncode == 0


def workflow_steps(clone):
    return yaml.safe_load((clone / ".github/workflows/check.yml").read_bytes())["jobs"]["check"]["steps"]


def run_workflow(clone, python, env):
    """Runs the workflow's shell steps with this Python first on PATH. Gives the last of them, and the job summary."""
    summary = clone.parent / "summary.md"
    summary.unlink(missing_ok=True)
    env = env | {
        "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}",
        "GITHUB_ACTIONS": "true",
        "GITHUB_WORKSPACE": str(clone),
        "GITHUB_STEP_SUMMARY": str(summary),
    }
    steps = workflow_steps(clone)
    *before, last = (execute("bash", "-ec", it["run"], cwd=clone, env=env) for it in steps if "run" in it)
    assert [step.returncode for step in before] == [0]
    assert (clone / steps[-1]["with"]["path"]).is_file(), last.stderr
    return last, summary.read_text("utf-8")


def unpack_autograder(zip_path, root):
    with zipfile.ZipFile(zip_path) as archive:
        archive.extractall(root / "source")
    shutil.copy(root / "source/run_autograder", root)
    (root / "run_autograder").chmod(0o755)
    (root / "results").mkdir()
    return root


def hand_in(root, source, **metadata):
    shutil.rmtree(root / "submission", ignore_errors=True)
    lay(root / "submission", source if isinstance(source, dict) else {"sums.py": source})
    given = {"created_at": "2026-03-01T16:59:00.1-08:00", "assignment": {"due_date": DUE, "total_points": "6.0"}}
    lay(root, {"submission_metadata.json": json.dumps(given | {"users": [{"name": "s01"}]} | metadata)})


def image(folder, scripts, downloads=None):
    """Variables for a system with only a shell's basic tools and these scripts, given by name.

    So this machine's package manager is out of reach, and uv can download only what `offer_python` gave.
    """
    lay(folder, {f"bin/{name}": f"#!/bin/sh\n{script}\n" for name, script in scripts.items()})
    for name in scripts:
        (folder / "bin" / name).chmod(0o755)
    for name in ("bash", "dirname", "ln", "mktemp", "rm", "uname"):
        (folder / "bin" / name).symlink_to(shutil.which(name))
    lay(folder, {"downloads.json": json.dumps(downloads or {})})
    return {"PATH": str(folder / "bin"), "UV_PYTHON_DOWNLOADS_JSON_URL": str(folder / "downloads.json")}


def offer_python(prefix, version, archive):
    """Packs an installed Python, and gives a list of downloads for uv that holds it alone."""
    with tarfile.open(archive, "w:gz", compresslevel=0) as tar:
        for part in ("bin", "lib"):
            tar.add(prefix / part, f"python/{part}")
    machine = platform.machine()
    download = {
        "name": "cpython",
        "os": "linux",
        "libc": "gnu",
        "arch": {"family": machine, "variant": None},
        **dict(zip(("major", "minor", "patch"), map(int, version.split(".")), strict=True)),
        "url": archive.as_uri(),
    }
    return {f"cpython-{version}-linux-{machine}-gnu": download}
