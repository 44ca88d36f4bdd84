"""How quickly a class page opens in Chromium, and how many wrong answers its ten largest groups cover.

python tests/benchmarks/class_page.py REPORT_FOLDER

REPORT_FOLDER holds the index.html and results.json that `grader grade` wrote.
"""

import argparse
import json
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.report.chromium import chromium

PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def seconds_to_open(browser, path):
    page = browser.new_page()
    start = time.perf_counter()
    page.goto(path.resolve().as_uri())
    page.evaluate(PAINTED)
    seconds = time.perf_counter() - start
    page.close()
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="REPORT_FOLDER")
    folder = parser.parse_args().folder
    index = folder / "index.html"
    if not index.is_file():
        parser.error(f"{folder} holds no index.html")
    submissions = json.loads((folder / "results.json").read_bytes())["submissions"]
    groups = Counter(task["group"] for each in submissions for task in each["tasks"] if "group" in task)
    covered = sum(size for _, size in groups.most_common(10))
    print(f"{len(submissions):,} submissions; the page is {index.stat().st_size / 1000:,.0f} kB")
    print(f"The ten largest of {len(groups):,} groups cover {covered:,} of {groups.total():,} wrong answers")
    with chromium() as browser:
        times = [seconds_to_open(browser, index) for _ in range(5)]
    print(f"It opens in {statistics.median(times):.2f} s (median of 5; the slowest took {max(times):.2f} s)")


if __name__ == "__main__":
    main()
