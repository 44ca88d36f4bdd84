"""A small assignment in which everything that students must not get says SECRET, and ways to run commands on it."""

import json
import os
import subprocess
import sys
import textwrap

SPEC = """
format: 1
title: Sums and Ünïcode 学生
description: Two small functions.
file: sums.py
reference: SECRET_folder/SECRET_reference.py
limits: {seconds: 0.2}
tasks:
  - id: double
    marks: 4
    function: double
    rules: {forbid: [eval]}
    cases:
      - {id: two, call: double(2), returns: 4}
      - {id: five, call: double(5), hint: Add it to itself.}
      - {id: negative, call: double(-1), raises: ValueError}
      - {id: text, call: 'double("SECRET_input")', hint: SECRET_hint, hidden: true}
  - id: total
    marks: 2
    function: total
    arguments: {numbers: unchanged}
    cases:
      - id: two
        call: total([1, 2])
      - id: many
        generate:
          numbers: lists(integers(0, SECRET_bound), max_size=4)
        where: len(numbers) < SECRET_bound
        count: 10
"""
REFERENCE = """
SECRET_bound = 9


def SECRET_refuse():
    raise ValueError("negative")


def double(value):
    "SECRET_docstring"
    if value == -1:
        SECRET_refuse()
    return value + value


def total(numbers):
    return sum(SECRET_each for SECRET_each in numbers)


SECRET_driver = input()
"""
RIGHT = """
def double(value):
    if value == -1:
        raise ValueError("negative")
    return value * 2


def total(numbers):
    return sum(numbers)
""".lstrip()
WRONG = RIGHT.replace("value * 2", "value * value")
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_NO_DEPS": "1", "PIP_COMPILE": "0"}
"""The wheel is really installed, but its dependencies are those that the tests already have."""


def lay(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return folder


def environment(extra=None):
    own = {name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "PYTEST_"))}
    return own | {"PYTHONUTF8": "1"} | (extra or {})


def execute(*command, cwd, env=None):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment(env), capture_output=True, encoding="utf-8", timeout=300
    )
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    return done


def grader(*arguments, cwd, env=None):
    return execute(sys.executable, "-m", "grader", *arguments, cwd=cwd, env=env)


def verdicts(submission):
    """From a submission in results JSON."""
    return {(task["id"], case["id"]): case["verdict"] for task in submission["tasks"] for case in task["cases"]}


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))
