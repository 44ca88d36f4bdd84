"""How time and memory grow with the class.

    python tests/benchmarks/scale.py                # 2,000, 5,000, 10,000 and 20,000 submissions
    python tests/benchmarks/scale.py 200 400 --jobs 2

Every submission is distinct and has 20 cases, and half of them are wrong. Each size is graded from cold and then
again unchanged, with `--brief`. Memory is the peak, sampled ten times a second, of the sum over the grader and every
process under it of the proportional set size, which counts a shared page once. It needs Linux.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from costs import children_cpu, peak_mb

MOST_MB = 500
MOST_GROWTH = 1.25
"""Of the CPU time for each submission, from the smallest class to the largest."""

REFERENCE = """\
def running_total(numbers):
    totals = []
    total = 0
    for number in numbers:
        total += number
        totals.append(total)
    return totals


def drop_negatives(numbers):
    for position in range(len(numbers) - 1, -1, -1):
        if numbers[position] < 0:
            del numbers[position]
"""
MISTAKES = [("total = 0", "total = {n}"), ("< 0", "<= 0"), ("len(numbers) - 1", "len(numbers)")]


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_mb: float


def write_assignment(folder: Path, size: int) -> None:
    lines = ["format: 1", "file: work.py", "reference: reference.py", "tasks:"]
    for function, contract in (("running_total", "unchanged"), ("drop_negatives", "in_place")):
        lines += [f"  - id: {function}", "    marks: 5", f"    function: {function}"]
        lines += [f"    arguments: {{numbers: {contract}}}", "    cases:"]
        for case in range(10):
            lines += [f"      - call: {function}({list(range(-2, case))})", f"        hidden: {case > 6}"]
    (folder / "spec.yaml").write_text("\n".join(lines) + "\n", encoding="utf-8")
    (folder / "reference.py").write_text(REFERENCE, encoding="utf-8")
    for number in range(size):
        right, wrong = MISTAKES[number // 2 % len(MISTAKES)]
        source = REFERENCE.replace(right, wrong.format(n=number)) if number % 2 else REFERENCE
        student = folder / "class" / f"s{number:05}"
        student.mkdir(parents=True)
        (student / "work.py").write_text(source.replace("position", f"position_{number}"), encoding="utf-8")


def grade(folder: Path, jobs: int) -> Cost:
    command = [sys.executable, "-m", "grader", "grade", "spec.yaml", "class", "--out", "out", "--jobs", str(jobs)]
    command += ["--brief"]
    started, cpu = time.monotonic(), children_cpu()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        peak = peak_mb(process)
    if process.returncode:
        sys.exit(f"The grader exited with {process.returncode}.")
    return Cost(time.monotonic() - started, children_cpu() - cpu, peak)


def check_marks(folder: Path, size: int) -> None:
    with (folder / "out/grades.csv").open(encoding="utf-8-sig", newline="") as stream:
        full = [row["mark"] == "10" for row in csv.DictReader(stream)]
    if full != [number % 2 == 0 for number in range(size)]:
        sys.exit("The marks are not the expected ones.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", type=int, nargs="*", default=[2000, 5000, 10_000, 20_000])
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    print("submissions  wall s  CPU ms each  peak MB  regrade s  times as fast  class page MB")
    each, peaks = [], []
    for size in sorted(arguments.sizes):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_assignment(folder, size)
            first = grade(folder, arguments.jobs)
            check_marks(folder, size)
            again = grade(folder, arguments.jobs)
            check_marks(folder, size)
            page_mb = (folder / "out/index.html").stat().st_size / 2**20
        each.append(1000 * first.cpu / size)
        peaks.append(max(first.peak_mb, again.peak_mb))
        print(
            f"{size:11,}  {first.wall:6.1f}  {each[-1]:11.2f}  {peaks[-1]:7.0f}  {again.wall:9.2f}"
            f"  {first.wall / again.wall:13.1f}  {page_mb:13.2f}",
            flush=True,
        )
    if max(peaks) > MOST_MB or each[-1] > MOST_GROWTH * each[0]:
        sys.exit(f"Memory passed {MOST_MB} MB, or time grew faster than the class.")


if __name__ == "__main__":
    main()
