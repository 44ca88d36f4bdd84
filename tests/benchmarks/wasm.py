"""Grades classes natively and with `--sandbox wasm`, and compares their verdicts, CPU time and memory.

    python tests/benchmarks/wasm.py [--submissions 400] [--course FOLDER]

The first class is speed.py's: each submission is distinct and has 20 cases, and three in ten have a mistake. It has one
worker and a cold cache, and the interpreter is built beforehand. CPU time is that of every process, start-up and pages
included. Then come the example course and any FOLDER that has `specs` and `submissions`, such as the one that
`refactory.py --keep FOLDER --build-only` writes. The exit code is 1 if a target is missed or a mark differs.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from costs import children_cpu, peak_mb
from speed import make_class

ROOT = Path(__file__).resolve().parents[2]
MOST_MS, MOST_MB = 100, 300
ENV = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def grade(spec, submissions, out, *flags):
    """CPU seconds, the peak MB of all its processes together, and each (assignment, student)'s result."""
    before = children_cpu()
    command = [sys.executable, "-m", "grader", "grade", spec, submissions, "--out", out, *flags]
    with subprocess.Popen(command, env=ENV, stdout=subprocess.DEVNULL) as run:
        peak = peak_mb(run)
    if run.returncode:
        sys.exit(f"grader grade exited with {run.returncode}")
    results = {
        (path.parent.name if path.parent != out else "", each["id"]): each
        for path in out.rglob("results.json")
        for each in json.loads(path.read_text(encoding="utf-8"))["submissions"]
    }
    return children_cpu() - before, peak, results


def verdicts(result):
    return {(task["id"], case["id"]): case["verdict"] for task in result["tasks"] for case in task["cases"]}


def compare(name, spec, submissions, out, *flags):
    """Print the costs and the differences. Gives the ms and the MB in WebAssembly, and how many marks differ."""
    print(name)
    results = {}
    for kind in ("native", "wasm"):
        cpu, peak, results[kind] = grade(spec, submissions, out / kind, "--sandbox", kind, *flags)
        each = 1000 * cpu / len(results[kind])
        print(f"  {kind:6} {each:7.1f} ms of CPU for each of {len(results[kind]):,}, and at most {peak:.0f} MB")
    marks = 0
    for student, native in results["native"].items():
        wasm = results["wasm"][student]
        marks += native["mark"] != wasm["mark"]
        here, there = verdicts(native), verdicts(wasm)
        if changes := {f"{here[case]} -> {there[case]}" for case in here if here[case] != there[case]}:
            print(f"  {'/'.join(student)}: {native['mark']} -> {wasm['mark']} marks ({', '.join(sorted(changes))})")
    print(f"  Marks that differ: {marks}", flush=True)
    return each, peak, marks


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--submissions", type=int, default=400)
    parser.add_argument("--course", type=Path, action="append", default=[], metavar="FOLDER")
    options = parser.parse_args()
    subprocess.run([sys.executable, "-m", "grader", "doctor", "--sandbox", "wasm"], check=True, stdout=subprocess.PIPE)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_class(folder, options.submissions)
        spec, students, faults = folder / "spec.yaml", folder / "class", 0
        for flags in ((), ("--brief",)):
            title, out = " ".join(["20 cases", *flags]), folder / f"out{len(flags)}"
            ms, mb, marks = compare(title, spec, students, out, "--jobs", "1", *flags)
            faults += marks + (ms > MOST_MS) + (mb > MOST_MB)
        for number, course in enumerate([ROOT, *options.course]):
            title = "The example course" if course is ROOT else str(course)
            faults += compare(title, course / "specs", course / "submissions", folder / f"course{number}", "--brief")[2]
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
