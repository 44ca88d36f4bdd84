"""`grader check` on a bundle against plain pytest on the same cases, from start to verdict, side by side.

    python tests/benchmarks/check_speed.py [--rounds 21]

Pytest gets an ordinary test file with one test for each public case, and is run with no third-party plugin, which is
its fastest. The runs alternate, so that load falls on both alike. CPU time counts every process. It exits 1 if the
median time of `grader check --brief` by the clock is the longer one, or if that of `grader check` is over a second.
"""

import argparse
import ast
import contextlib
import io
import os
import runpy
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from costs import children_cpu

from grader.key.key_file import read_key
from grader.model.spec import CaseKind, Contract

ROOT = Path(__file__).resolve().parents[2]
SCRIPTS = Path(sys.executable).parent
ASSIGNMENT = "lists"
SUBMISSIONS = {"s01": 0, "removes_while_iterating": 1, "one_run_only": 1}
"""With the exit code that all must give. The last has no diagnosis and no edit, so the whole search is made."""


def calls_test(task, reference, inputs):
    """Checks the argument of an in-place task, and otherwise the result."""
    in_place = any(contract is Contract.IN_PLACE for _, contract in task.arguments)
    rows = []
    for literal in inputs:
        arguments = ast.literal_eval(literal)
        result = reference[task.function](*arguments)
        rows.append((ast.literal_eval(literal), arguments if in_place else result))
    return [
        f"for arguments, expected in {rows!r}:",
        f"    result = {task.function}(*arguments)",
        f"    assert {'arguments' if in_place else 'result'} == expected",
    ]


def code_test(source, reference):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(source, dict(reference))
    return [*source.splitlines(), f"assert capsys.readouterr().out == {printed.getvalue()!r}"]


def plain_tests(key):
    reference = runpy.run_path(str(ROOT / "reference" / f"{ASSIGNMENT}.py"))
    tests = [f"from {ASSIGNMENT} import *"]
    for task_key in key.tasks:
        for each in (each for each in task_key.cases if not each.withheld):
            if each.case.kind is CaseKind.CODE:
                fixture, body = "capsys", code_test(each.case.source, reference)
            else:
                written = each.inputs or ast.unparse(ast.Tuple(ast.parse(each.case.source, mode="eval").body.args))
                inputs = each.inputs.values if each.inputs else [written]
                fixture, body = "", calls_test(task_key.task, reference, inputs)
            tests.append("\n    ".join([f"def test_{len(tests)}({fixture}):", *body]))
    return "\n\n".join(tests) + "\n"


def timed(command, folder, expected):
    """Milliseconds by the clock, and of CPU."""
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": ""}
    before, start = children_cpu(), time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    wall, after = time.perf_counter() - start, children_cpu()
    if done.returncode != expected:
        sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return 1000 * wall, 1000 * (after - before)


def compare(bundle, plain, submission, rounds):
    """Prints the medians, and says whether check was as fast."""
    for folder in (bundle, plain):
        shutil.copytree(ROOT / "submissions" / ASSIGNMENT / submission, folder, dirs_exist_ok=True)
    check = [SCRIPTS / "grader", "check"]
    commands = {
        "grader check": (check, bundle),
        "with --brief": ([*check, "--brief"], bundle),
        "pytest": ([SCRIPTS / "pytest", "-q"], plain),
    }
    times = {name: [] for name in commands}
    for _ in range(rounds + 1):
        for name, (command, folder) in commands.items():
            times[name].append(timed(command, folder, SUBMISSIONS[submission]))
    # The first round writes each one's byte code.
    medians = {name: [statistics.median(part) for part in zip(*runs[1:], strict=True)] for name, runs in times.items()}
    for name, (wall, cpu) in medians.items():
        print(f"{submission:<26}{name:<14}{wall:6.0f} ms by the clock{cpu:6.0f} ms of CPU")
    return medians["with --brief"][0] <= medians["pytest"][0] and medians["grader check"][0] < 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=21)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as scratch:
        bundle, plain = Path(scratch, "bundle"), Path(scratch, "plain")
        export = [SCRIPTS / "grader", "export", "student", ROOT / "specs" / f"{ASSIGNMENT}.yaml", "--out", bundle]
        subprocess.run(export, check=True, stdout=subprocess.DEVNULL)
        plain.mkdir()
        (plain / "test_plain.py").write_text(plain_tests(read_key(bundle / ".grader/bundle.json")), encoding="utf-8")
        as_fast = [compare(bundle, plain, submission, rounds) for submission in SUBMISSIONS]
    sys.exit(not all(as_fast))


if __name__ == "__main__":
    main()
