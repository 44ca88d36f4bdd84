"""Draws members of the ten largest groups, for a reader to judge whether each group's headline is true of them.

python tests/benchmarks/refactory_groups.py DIR [--members 50] [--seed 1]

DIR is a course that has been graded, as `refactory.py --keep DIR` leaves it: reports/NAME/ and submissions/NAME/ID/.
The headlines are read from the class pages, as an instructor sees them.
"""

import argparse
import json
import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.report.chromium import chromium

LARGEST = 10


def largest_groups(reports):
    """[(the assignment's folder, the group's id, its members' ids with their task's file)], largest first."""
    groups = {}
    for results in sorted(reports.glob("*/results.json")):
        for student in json.loads(results.read_bytes())["submissions"]:
            for task in student["tasks"]:
                if "group" in task:
                    groups.setdefault((results.parent, task["group"]), []).append((student["id"], task.get("file")))
    ordered = sorted(groups.items(), key=lambda each: (-len(each[1]), each[0]))
    return [(folder, id, members) for (folder, id), members in ordered[:LARGEST]]


def draw(groups, count, seed):
    """{(the group's id, a member)}, drawn evenly from all the groups' members."""
    everybody = [(id, member) for _, id, members in groups for member in members]
    return set(random.Random(seed).sample(everybody, min(count, len(everybody))))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--members", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not (groups := largest_groups(options.folder / "reports")):
        parser.error(f"{options.folder / 'reports'} holds no NAME/results.json with a group in it")
    drawn = draw(groups, options.members, options.seed)
    with chromium() as browser:
        page = browser.new_page()
        for folder, id, members in groups:
            page.goto((folder / "index.html").resolve().as_uri())
            print(f"\n=== {folder.name}, {id}, {len(members)} students\n{page.inner_text(f'#{id} .what')}")
            for student, file in (member for member in members if (id, member) in drawn):
                path = options.folder / "submissions" / folder.name / student / (file or "")
                print(f"--- {student}\n{path.read_text(errors='replace').rstrip() if path.is_file() else '(no file)'}")


if __name__ == "__main__":
    main()
