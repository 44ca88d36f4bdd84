"""Laying out files, running the real command, and reading what it wrote."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[2]
GRADER = (sys.executable, "-m", "grader")


def lay(folder, files):
    """Write each file under the folder: bytes as they are, and text dedented."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
    return folder


def environment(extra=None):
    """Ours, without what would tell the command that it runs in CI or under pytest."""
    own = {name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "PYTEST_"))}
    return own | (extra or {})


def execute(*command, cwd, env=None, timeout=300):
    """Run a command, which must not end in a traceback."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment(env),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
    )
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    return done


def grader(*arguments, **options):
    return execute(*GRADER, *arguments, **options)


def verdicts(submission):
    """Each case's verdict, by task and case, from a submission in results JSON."""
    return {(task["id"], case["id"]): case["verdict"] for task in submission["tasks"] for case in task["cases"]}


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))
