"""Runs the grader, pytest and Pedal side by side on the same class, and compares their CPU time and their marks.

    pip install pedal
    python tests/benchmarks/speed.py [--submissions 1000]

Each submission is distinct and has 20 cases, five of them hidden. The grader runs confined, with a cold cache, and
writes its pages. It has `--brief`, as the others record no steps and search for no edit, and one row shows it without.
pytest gets one process for each submission; Pedal one process for all, with its timeouts on:
once in its standard environment, and once stripped of its static analysis and tracing.
CPU time is that of every process, children included. A machine's speed drifts, and pytest takes minutes, so the
grader's figure with two workers is the mean of five runs, one before each fifth of pytest's.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CASES, HIDDEN, ROUNDS = 20, 5, 5
SOLUTION = '''"""Submission {number}."""


def without_repeats({items}):
    """Return the items in their order, each only once."""
    {kept} = []
    for {item} in {items}{skip}:
        if {item} not in {kept}:
            {kept}.append({item})
    return {kept}


def largest_gap({items}):
    """Return the largest difference between two neighbours."""
    {best} = 0
    for {at} in range({start}, len({items})):
        if {size}({items}[{at}] - {items}[{at} - 1]) > {best}:
            {best} = {size}({items}[{at}] - {items}[{at} - 1])
    return {best}
'''
RIGHT = {"skip": "", "start": "1", "size": "abs"}
MISTAKES = [{"skip": "[1:]"}, {"start": "2"}, {"size": "int"}]
NAMES = ("items", "kept", "item", "best", "at")

PYTEST_FILE = """import pytest
import work

@pytest.mark.parametrize("function, items, expected", {cases!r})
def test_case(function, items, expected):
    assert getattr(work, function)(items) == expected
"""
PEDAL_SCRIPT = """import json, sys
from pathlib import Path
from pedal import assert_equal, call, clear_report
from pedal.environments.standard import StandardEnvironment
from pedal.resolvers.simple import resolve

marks = {{}}
for path in sorted(Path("class").glob("*/work.py")):
    clear_report()
    StandardEnvironment(main_code=path.read_text(), threaded=True, **{options!r})
    marks[path.parent.name] = sum(not assert_equal(call(name, items), expected) for name, items, expected in {cases!r})
    resolve()
Path("pedal.json").write_text(json.dumps(marks))
"""


def make_class(folder, count):
    """Three in ten have a mistake. Every file has its own names, so that next to no line is shared."""
    chance = random.Random(1)
    reference = SOLUTION.format(number=0, **RIGHT, **{name: name for name in NAMES})
    (folder / "reference.py").write_text(reference)
    for number in range(count):
        names = {name: f"{name}_{number}" for name in NAMES}
        choices = RIGHT | (chance.choice(MISTAKES) if chance.random() < 0.3 else {})
        (folder / "class" / f"s{number:05}").mkdir(parents=True)
        (folder / "class" / f"s{number:05}" / "work.py").write_text(SOLUTION.format(number=number, **names, **choices))
    functions = {}
    exec(reference, functions)
    cases, spec = [], "format: 1\nfile: work.py\nreference: reference.py\ntasks:\n"
    for name in ("without_repeats", "largest_gap"):
        spec += f"  - function: {name}\n    marks: {CASES // 2}\n    cases:\n"
        for _ in range(CASES // 2):
            items = [chance.randint(0, 9) for _ in range(chance.randint(0, 10))]
            cases.append((name, items, functions[name](items)))
            spec += f"      - call: {name}({items})\n" + "        hidden: true\n" * (
                len(cases) % (CASES // HIDDEN) == 0
            )
    (folder / "spec.yaml").write_text(spec)
    return cases


def timed(commands, folder):
    """(CPU seconds, wall seconds). Every process here is waited for by its parent, so its time is counted."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    env |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "XDG_CACHE_HOME": str(folder / "cache")}
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    for place, arguments in commands:
        done = subprocess.run([sys.executable, *arguments], cwd=place, env=env, capture_output=True, text=True)
        if done.returncode > 1 or "Traceback" in done.stderr:
            sys.exit(done.stdout + done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.perf_counter() - started


def run_grader(folder, out, jobs, flags=("--brief",)):
    command = ["-m", "grader", "grade", "spec.yaml", "class", "--out", out, "--jobs", str(jobs), *flags]
    times = timed([(folder, command)], folder)
    results = json.loads((folder / out / "results.json").read_text(encoding="utf-8"))
    return times, {each["id"]: each["mark"] for each in results["submissions"]}


def run_pytest(folder, cases, share):
    """With no plugin loaded but the one that it needs."""
    (folder / "test_work.py").write_text(PYTEST_FILE.format(cases=cases))
    students = sorted((folder / "class").iterdir())[share::ROUNDS]
    options = ["-m", "pytest", "-q", "-p", "pytest_jsonreport.plugin", "-p", "no:cacheprovider", "--json-report"]
    reports = {each: folder / f"{each.name}.json" for each in students}
    test = str(folder / "test_work.py")
    times = timed([(each, [*options, f"--json-report-file={reports[each]}", test]) for each in students], folder)
    return times, {each.name: json.loads(reports[each].read_text())["summary"].get("passed", 0) for each in students}


def run_pedal(folder, cases, **options):
    (folder / "run_pedal.py").write_text(PEDAL_SCRIPT.format(cases=cases, options=options))
    return timed([(folder, ["run_pedal.py"])], folder), json.loads((folder / "pedal.json").read_text())


def together(runs, classes):
    """The times for one class, and the marks, of several runs that together graded so many whole classes."""
    times = tuple(sum(each) / classes for each in zip(*(times for times, _ in runs), strict=True))
    return times, {student: mark for _, marks in runs for student, mark in marks.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--submissions", type=int, default=1000)
    parser.add_argument("--without", choices=["pytest", "pedal"], action="append", default=[])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases = make_class(folder, arguments.submissions)
        runs, ours, theirs = {"grader, 1 worker": run_grader(folder, "one", 1)}, [], []
        for share in range(ROUNDS):
            ours.append(run_grader(folder, f"two{share}", 2))
            theirs += [] if "pytest" in arguments.without else [run_pytest(folder, cases, share)]
        runs["grader, 2 workers"] = together(ours, ROUNDS)
        runs["grader, unchanged regrade"] = run_grader(folder, "two0", 2)
        runs["grader, without --brief"] = run_grader(folder, "full", 2, ())
        if "pedal" not in arguments.without:
            runs["pedal"] = run_pedal(folder, cases)
            runs["pedal, stripped"] = run_pedal(folder, cases, skip_tifa=True, trace=False)
        runs |= {"pytest": together(theirs, 1)} if theirs else {}
    (cpu, two), marks = runs["grader, 2 workers"]
    print(f"{'':26} {'CPU ms each':>12} {'times ours':>11} {'wall s':>8}  marks")
    for name, ((its_cpu, its_wall), its_marks) in runs.items():
        each, agree = 1000 * its_cpu / arguments.submissions, "agree" if its_marks == marks else "DIFFER"
        print(f"{name:26} {each:12.1f} {its_cpu / cpu:11.2f} {its_wall:8.1f}  {agree}")
    one, again = (runs[name][0][1] for name in ("grader, 1 worker", "grader, unchanged regrade"))
    print(f"Two workers are {one / two:.2f} times as fast as one, and a regrade {two / again:.1f} times as fast again.")
    sys.exit(any(its_marks != marks for _, its_marks in runs.values()))


if __name__ == "__main__":
    main()
