"""How long the desk takes to save a mark and show the next student, in Chromium.

python tests/benchmarks/refactory.py DATA_PATH --question 1 --keep COURSE --build-only
python tests/benchmarks/desk.py COURSE

It marks a copy of the spec, to which it adds a manual task, so COURSE is not changed. Each time runs from the key until
the next student has been painted.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import yaml

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.desk.running import running_desk
from tests.report.chromium import chromium

STYLE = "{id: style, manual: true, marks: 2, rubric: [{id: names, marks: -1, text: Unclear names}]}"
TIMED = """async (keys) => {
  const [start, before] = [performance.now(), document.title];
  for (const key of keys) document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  do await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  while ("busy" in document.body.dataset);
  if (document.title === before) throw new Error(document.getElementById("failure").textContent || "No next student.");
  return performance.now() - start;
}"""


def report(name, page, keys, count):
    times = sorted(page.evaluate(TIMED, keys) for _ in range(count))
    high = times[int(len(times) * 0.95)]
    print(f"{name}: median {statistics.median(times):.0f} ms, 95% within {high:.0f} ms, slowest {times[-1]:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("course", type=Path, metavar="COURSE")
    parser.add_argument("--question", type=int, default=1)
    parser.add_argument("--count", type=int, default=40, help="students for each figure")
    parser.add_argument("--out", type=Path, help="a folder for the reports, whose cache makes a second run quicker")
    given = parser.parse_args()
    name = f"question_{given.question}"
    submissions = (given.course / "submissions" / name).resolve()
    if not submissions.is_dir():
        parser.error(f"{given.course} holds no submissions/{name}")
    with tempfile.TemporaryDirectory() as scratch:
        for part in ("specs", "reference"):
            shutil.copytree(given.course / part, Path(scratch, part))
        path = Path(scratch, "specs", f"{name}.yaml")
        spec = path.read_text(encoding="utf-8").replace("\ntasks:\n", f"\ntasks:\n- {STYLE}\n", 1)
        path.write_text(spec, encoding="utf-8")
        out = given.out.resolve() if given.out else "reports"
        arguments = (path, submissions, "--marker", "ann", "--brief", "--out", out)
        with running_desk(*arguments, cwd=scratch) as desk, chromium() as browser:
            page = browser.new_page(viewport={"width": 1280, "height": 800})

            def begin():
                page.goto(f"{desk.address}task/1/", timeout=0)
                page.wait_for_selector("body[data-ready]")

            ids = sorted(each.name for each in submissions.iterdir())
            print(f"{len(ids):,} students")
            begin()
            report("Enter, just after the desk has started", page, ["Enter"], given.count)
            desk.get("task/1/groups")
            report("Enter", page, ["Enter"], given.count)
            report("A digit and Enter together", page, ["1", "Enter"], given.count)
            decisions = [{"student": id, "task": "style", "items": []} for id in ids]
            marks = yaml.safe_dump({"format": 1, "marker": "ann", "decisions": decisions})
            path.with_name(f"{name}.marks.ann.yaml").write_text(marks, encoding="utf-8")
            begin()
            report("A digit and Next together, when all are marked", page, ["1", "n"], given.count)


if __name__ == "__main__":
    main()
