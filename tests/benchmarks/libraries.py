"""Compares what a submission that uses pandas or matplotlib costs the grader with a new plain Python for each.

    python tests/benchmarks/libraries.py [--submissions 200] [--plain 20]

Each submission is distinct, sets a library's option at its top level, and three in ten have a mistake. A pandas one has
20 cases, and a matplotlib one draws 4 charts; a quarter are hidden. The grader runs confined, with a cold cache and two
workers, and writes its pages. Plain Python only imports the submission and makes the same calls, with matplotlib's
list of fonts already made. CPU time is that of every process.

The grader loads the libraries once for the key and once in each worker. A class of 4 is graded too, which tells that
from what each further submission costs. The exit code is 1 if a mark is wrong, or if a further submission with pandas
costs more than a fifth of plain Python's.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from costs import children_cpu

FEW, TARGET = 4, 1 / 5
PANDAS = """import pandas as pd

pd.set_option("display.max_columns", None)


def passed(file, mark_{number}):
    table = pd.read_csv(file)
    return table[table["mark"] {choice} mark_{number}].sort_values("id")["id"].tolist()


def means(file, mark_{number}):
    table = pd.read_csv(file)
    return table[table["mark"] >= mark_{number}].groupby("group")["mark"].mean().round(2).to_dict()
"""
MATPLOTLIB = """import matplotlib.pyplot as plt

plt.style.use("ggplot")


def chart(rain_{number}):
    figure, axes = plt.subplots()
    wet = [day for day in rain_{number} if day {choice} 0]
    axes.bar(range(len(wet)), wet)
    axes.set_ylabel("Rain")
    return [float(bar.get_height()) for bar in axes.patches]
"""


@dataclass(frozen=True)
class Course:
    solution: str
    calls: list[str]


COURSES = {
    "pandas": Course(
        PANDAS, [f"{name}('marks.csv', {at})" for name in ("passed", "means") for at in range(0, 100, 10)]
    ),
    "matplotlib": Course(MATPLOTLIB, [f"chart({[0, *range(1, days)]})" for days in range(3, 7)]),
}


def make_class(folder, course, count):
    """Writes the spec and the class, and gives the ids of those who are right."""
    chance, right = random.Random(1), set()
    rows = [f"s{at:03},{'abcd'[at % 4]},{at % 100}" for at in range(200)]
    (folder / "marks.csv").write_text("\n".join(["id,group,mark", *rows]))
    (folder / "reference.py").write_text(course.solution.format(number=0, choice=">="))
    cases = [{"call": call, "hidden": at % 4 == 3} for at, call in enumerate(course.calls)]
    task = {"id": "work", "marks": len(cases), "cases": cases, "files": ["marks.csv"]}
    spec = {"format": 1, "file": "work.py", "reference": "reference.py", "tasks": [task]}
    (folder / "spec.yaml").write_text(json.dumps(spec))
    for number in range(count):
        student, choice = f"s{number:05}", ">" if chance.random() < 0.3 else ">="
        right |= {student} if choice == ">=" else set()
        for name in ("class", "few") if number < FEW else ("class",):
            (folder / name / student).mkdir(parents=True)
            (folder / name / student / "work.py").write_text(course.solution.format(number=number, choice=choice))
    return right


def cpu_of(folder, *arguments, **settings):
    env = os.environ | {"XDG_CACHE_HOME": str(folder / "cache"), "MPLBACKEND": "Agg", "OMP_NUM_THREADS": "1"}
    before = children_cpu()
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=env | settings, capture_output=True, text=True)
    if done.returncode > 1 or "Traceback" in done.stderr:
        sys.exit(done.stdout + done.stderr)
    return children_cpu() - before


def plain_cpu(folder, course, count):
    script = "\n".join(["from work import *", *course.calls])
    students = sorted((folder / "class").iterdir())
    times = [cpu_of(folder, "-c", script, PYTHONPATH=str(each)) for each in [students[0], *students[:count]]]
    return sum(times[1:]) / len(times[1:])


def measure(name, course, count, plain_count, flags):
    """Prints the course's row. Gives whether the marks are right, and a further submission's share of plain Python."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        right = make_class(folder, course, count)
        plain = plain_cpu(folder, course, plain_count) / 2
        few, whole = (
            cpu_of(folder, "-m", "grader", "grade", "spec.yaml", each, "--out", f"{each}-out", "--jobs", "2", *flags)
            for each in ("few", "class")
        )
        plain += plain_cpu(folder, course, plain_count) / 2  # Before and after, as a machine's speed drifts.
        results = json.loads((folder / "class-out" / "results.json").read_text(encoding="utf-8"))["submissions"]
    agree = {each["id"] for each in results if each["mark"] == len(course.calls)} == right
    further, mean = (whole - few) / (count - FEW), whole / count
    figures = [f"{1000 * plain:9.0f}", *(f"{1000 * each:9.0f} {each / plain:6.2f}" for each in (further, mean))]
    print(f"{name:11} {' '.join(figures)} {few - FEW * further:7.1f}  {'right' if agree else 'WRONG'}")
    return agree, further / plain


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--submissions", type=int, default=40, help=f"More than {FEW}.")
    parser.add_argument("--plain", type=int, default=2, help="How many plain Python runs, before and again after.")
    parser.add_argument("--only", choices=COURSES)
    parser.add_argument("--brief", action="store_true", help="Passed to grader grade.")
    arguments = parser.parse_args()
    if arguments.submissions <= FEW or arguments.plain < 1:
        parser.error(f"it takes more than {FEW} submissions, and one or more for plain Python")
    print(
        f"{'CPU ms each':11} {'plain':>9} {'further':>9} {'share':>6} {'in all':>9} {'share':>6} {'once, s':>7}  marks"
    )
    names = [arguments.only] if arguments.only else COURSES
    flags = ["--brief"] * arguments.brief
    rows = {name: measure(name, COURSES[name], arguments.submissions, arguments.plain, flags) for name in names}
    sys.exit(any(not agree or (name == "pandas" and share > TARGET) for name, (agree, share) in rows.items()))


if __name__ == "__main__":
    main()
