"""Whether the example course gets the same verdicts and marks every time.

    python tests/benchmarks/repeatability.py            # 20 runs
    python tests/benchmarks/repeatability.py --runs 2

No run has a cache. Every second one has twice as many busy processes beside it as there are cores, and --jobs
goes round 1, 2, 3, 4 and 8.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
JOBS = (1, 2, 3, 4, 8)
MOST_SECONDS = 900
# It also ends by itself: when its parent has gone, and after the longest that a run may take.
BUSY = f"""
import os, time
parent, end = os.getppid(), time.monotonic() + {MOST_SECONDS}
while os.getppid() == parent and time.monotonic() < end:
    sum(range(100_000))
"""


@contextmanager
def busy(count: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(count):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", BUSY])).kill)
        yield


def grade(course: Path, jobs: int) -> dict[str, object]:
    """Each submission's mark, and each case's verdict."""
    seen: dict[str, object] = {}
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "grader", "grade", "specs", "submissions", "--out", out, "--jobs", str(jobs)]
        subprocess.run(command, cwd=course, stdout=subprocess.DEVNULL, check=True, timeout=MOST_SECONDS)
        for path in sorted(Path(out).glob("*/results.json")):
            for submission in json.loads(path.read_text(encoding="utf-8"))["submissions"]:
                name = f"{path.parent.name}/{submission['id']}"
                seen[name] = submission["mark"]
                for task in submission["tasks"]:
                    seen |= {f"{name}/{task['id']}/{case['id']}": case["verdict"] for case in task["cases"]}
    return seen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--course", type=Path, default=ROOT, help="A folder with specs/ and submissions/.")
    arguments = parser.parse_args()
    first: dict[str, object] = {}
    unlike = 0
    for number in range(arguments.runs):
        jobs, rivals = JOBS[number % len(JOBS)], number % 2 * 2 * (os.cpu_count() or 1)
        started = time.monotonic()
        with busy(rivals):
            seen = grade(arguments.course, jobs)
        first = first or seen
        changed = sorted(name for name in first | seen if first.get(name) != seen.get(name))
        unlike += bool(changed)
        print(
            f"run {number + 1:2}: --jobs {jobs}, {rivals} busy processes, {time.monotonic() - started:5.1f} s, "
            f"{len(seen):,} verdicts and marks, {len(changed)} unlike the first run's",
            *(f"  {name}: {first.get(name)}, then {seen.get(name)}" for name in changed),
            sep="\n",
            flush=True,
        )
    if unlike or not first:
        sys.exit(f"{unlike} runs differ from the first." if first else "Nothing was graded.")
    print(f"All {arguments.runs} runs agree.")


if __name__ == "__main__":
    main()
