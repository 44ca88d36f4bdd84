"""The benchmark itself, on a tiny data set of our own in Refactory's layout."""

import subprocess
import sys
from pathlib import Path

BENCHMARK = Path(__file__).parents[1] / "benchmarks" / "refactory.py"
RIGHT = """
def sort(people):
    return [next(p for p in people if p[1] == age) for age in range(99, 0, -1) if age in dict(map(reversed, people))]

def sort_age(lst):
    return sort(lst)
"""


def test_each_kind_of_difference_is_found_and_confirmed(write):
    files = {
        "description.txt": "Task: Oldest first",
        "ans/input_001.txt": "sort_age([('F', 18), ('M', 23)])",
        "ans/output_001.txt": "[('M', 23), ('F', 18)]",
        "code/reference/reference.py": RIGHT,
        "code/correct/defines_sort.py": RIGHT,
        "code/correct/only_reverses.py": "def sort_age(lst): return lst[::-1]",
        "code/wrong/calls_sorted.py": "def sort_age(lst): return sorted(lst, key=lambda p: -p[1])",
        "code/wrong/prints.py": "def sort_age(lst): print(lst[::-1])",
    }
    data = write({f"question_4/{name}": text for name, text in files.items()})
    command = [sys.executable, BENCHMARK, data, "--question", "4", "--generate", "--forbid", "--diagnoses", "1"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    for line in (
        "Labelled correct: 2. The course's tests pass 2 and fail 0.",
        "as in plain Python: 1 (question_4, calls sort or sorted)",
        "Confirmed in plain Python: 1 ",
        "1 pass every test and call sort or sorted: failed by the rule",
        "1 pass every test and only define or mention sort or sorted: not failed by the rule",
        "prints [printed_not_returned]",
    ):
        assert line in done.stdout
