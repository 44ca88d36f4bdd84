"""What a given data file adds to the cost of a submission, and to the size of a stored key.

    python tests/benchmarks/data_files.py [--submissions 300] [MEGABYTES ...]

Each of 20 cases reads the file's first line. The cost of a submission is the difference in CPU time between a class
and one a third of its size, so that start-up is left out.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from costs import children_cpu

SPEC = "format: 1\nfile: work.py\nreference: reference.py\nfiles: [rows.csv]\ntasks:\n" + "".join(
    f"  - id: t{task}\n    cases: [{', '.join(f'{{call: first({n})}}' for n in range(5))}]\n" for task in range(4)
)
SOLUTION = "def first(n):\n    with open('rows.csv') as rows:\n        return rows.readline() + str(n)\n"


def cpu_of(folder: Path, *arguments: str) -> float:
    before = children_cpu()
    subprocess.run([sys.executable, "-m", "grader", *arguments], cwd=folder, check=True, capture_output=True)
    return children_cpu() - before


def measure(folder: Path, megabytes: float, submissions: int) -> tuple[float, float]:
    """CPU ms for a submission, and the MB of a bundle's key."""
    digits = random.Random(0).randbytes(int(megabytes * 2**20) // 2).hex()
    (folder / "rows.csv").write_text(f"a,b\n{digits}"[: max(4, len(digits))])
    (folder / "spec.yaml").write_text(SPEC)
    (folder / "reference.py").write_text(SOLUTION)
    seconds = []
    for size in (submissions // 3, submissions):
        for number in range(size):
            (folder / f"class{size}/s{number}").mkdir(parents=True)
            (folder / f"class{size}/s{number}/work.py").write_text(f"{SOLUTION}# {number}\n")
        seconds.append(cpu_of(folder, "grade", "spec.yaml", f"class{size}", "--out", f"out{size}"))
    cpu_of(folder, "export", "student", "spec.yaml", "--out", "bundle")
    each = (seconds[1] - seconds[0]) / (submissions - submissions // 3)
    return 1000 * each, (folder / "bundle/.grader/bundle.json").stat().st_size / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("megabytes", nargs="*", type=float, default=[0, 5, 64])
    parser.add_argument("--submissions", type=int, default=300)
    options = parser.parse_args()
    for megabytes in options.megabytes:
        with tempfile.TemporaryDirectory() as folder:
            cost, key = measure(Path(folder), megabytes, options.submissions)
        print(f"{megabytes:g} MB: {cost:.1f} ms for a submission, and a key of {key:.2f} MB")


if __name__ == "__main__":
    main()
