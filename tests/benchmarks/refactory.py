"""Grade the Refactory data set with the real command, and compare the marks with its labels.

    python tests/benchmarks/refactory.py DATA_PATH [--generate] [--forbid]

DATA_PATH is data.zip of github.com/githubhuyang/refactory, unpacked. Every difference from a label is tried in plain
Python. The exit code is 1 if plain Python disagrees with the grader, or if a full run misses an accuracy target.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from costs import children_cpu, peak_mb
from refactory_course import GENERATED, NO_SORTING, build_course, read, tests_of
from refactory_plain import run_plain

EXPOSED_TARGET = 79
SORTING_TARGET = 58
LINE_TARGET, STEPS_TARGET = 80, 95
"""Percentages of the failing submissions."""


class Graded:
    """One submission's entry in results.json, beside its file in the data set."""

    def __init__(self, result, path):
        self.id, self.path, self.question = result["id"], path, path.parents[2]
        self.label = path.parent.name
        self.graded = result["status"] == "graded"
        self.full_marks = result["mark"] == result["max_mark"]
        self.failed = [case for task in result["tasks"] for case in task["cases"] if case["verdict"] != "passed"]
        self.passes_tests = all(case["id"] == GENERATED for case in self.failed)
        self.repairs = [task for task in result["tasks"] if "repair" in task]
        self.broke_rule = any(each["kind"] == "rule" for task in result["tasks"] for each in task["adjustments"])


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_PATH")
    parser.add_argument("--generate", action="store_true", help="add 200 generated inputs to each task")
    parser.add_argument("--forbid", action="store_true", help="forbid sorted and .sort in questions 4 and 5")
    parser.add_argument("--question", type=int, choices=range(1, 6), help="only this question")
    parser.add_argument("--sample", type=int, metavar="N", help="only N submissions, chosen at random")
    parser.add_argument("--diagnoses", type=int, metavar="N", help="print N diagnoses, chosen at random, to be read")
    parser.add_argument("--lines", type=int, metavar="N", help="print N lines found by experiment, to be read")
    parser.add_argument("--seed", type=int, default=1, help="for --sample, --diagnoses and --lines")
    parser.add_argument("--brief", action="store_true", help="passed to grader grade")
    parser.add_argument("--jobs", type=int, help="passed to grader grade")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build the course and its reports in this new folder")
    parser.add_argument("--build-only", action="store_true", help="with --keep: write the course, and don't grade it")
    options = parser.parse_args()
    options.questions = sorted(options.data.glob(f"question_{options.question or '[1-5]'}"))
    if not options.questions:
        parser.error(f"{options.data} holds no question_N folder")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} already exists")
    if options.build_only and not options.keep:
        parser.error("--build-only needs --keep")
    return options


def grade(folder, jobs, brief):
    command = [sys.executable, "-m", "grader", "grade", "specs", "submissions", "--out", "reports", "--no-cache"]
    command += (["--jobs", str(jobs)] if jobs else []) + ["--brief"] * brief
    start = time.monotonic()
    with (
        open(folder / "grade.log", "wb") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as run,
    ):
        peak = peak_mb(run)
    if run.returncode:
        sys.exit(f"grader grade exited with {run.returncode}:\n{read(folder / 'grade.log')}")
    print(f"Wall time: {time.monotonic() - start:.1f} s, of CPU: {children_cpu():.1f} s")
    print(f"Peak memory of all processes, sampled ten times a second: {peak:.0f} MB")


def report_labels(students):
    """Yields what is amiss, as do the other reports."""
    for label in ("correct", "wrong"):
        group = [each for each in students if each.label == label]
        passing = sum(each.passes_tests for each in group)
        print(f"Labelled {label}: {len(group)}. The course's tests pass {passing} and fail {len(group) - passing}.")
    reasons = Counter()
    for each in students:
        if not each.graded:
            yield f"{each.id} has no mark"
        elif each.full_marks != (not each.failed and not each.broke_rule):
            yield f"{each.id} has a mark that doesn't follow from its cases"
        elif each.passes_tests != (each.label == "correct"):
            plain = run_plain(each.path, tests_of(each.question))
            if each.passes_tests == bool(plain.failure):
                yield f"{each.id}: the grader differs from plain Python, where it {plain.failure or 'passes'}"
            elif plain.sorts:
                reasons[f"{each.question.name}, calls sort or sorted"] += 1
            else:
                reasons[each.id] += 1
    for reason, count in sorted(reasons.items()):
        print(f"  Against the label, but as in plain Python: {count} ({reason})")


def report_generated(students, whole):
    exposed = [each for each in students if each.label == "correct" and each.passes_tests and each.failed]
    confirmed = Counter()
    for each in exposed:
        refuted = [case["test"] for case in each.failed if not run_plain(each.path, [(case["test"], None)]).failure]
        yield from (f"{each.id} is right in plain Python on {test}" for test in refuted)
        confirmed[each.question.name] += not refuted
    print(f"Labelled correct, but failed on generated inputs: {len(exposed)}")
    print(f"  Confirmed in plain Python: {confirmed.total()} {dict(sorted(confirmed.items()))}")
    if whole and confirmed.total() < EXPOSED_TARGET:
        yield f"fewer than {EXPOSED_TARGET} were exposed"


def report_rules(students, whole):
    """The rule reads the source. Plain Python watches which functions are really called."""
    counts = Counter()
    for each in students:
        if each.question.name not in NO_SORTING or not each.passes_tests:
            continue
        mentions = bool(re.search(r"\bsort(ed)?\b", read(each.path)))
        sorts = mentions and run_plain(each.path, tests_of(each.question)).sorts
        if sorts != each.broke_rule:
            yield f"{each.id} {'sorts but broke no rule' if sorts else 'broke the rule but does not sort'}"
        if mentions:
            does = "call" if sorts else "only define or mention"
            counts[each.question.name, does, "failed" if each.broke_rule else "not failed"] += 1
    for (question, does, outcome), count in sorted(counts.items()):
        print(f"In {question}, {count} pass every test and {does} sort or sorted: {outcome} by the rule")
    if whole and counts["question_4", "call", "failed"] != SORTING_TARGET:
        yield f"the rule should fail {SORTING_TARGET} in question_4"


def report_feedback(students, whole):
    failing = [each for each in students if each.failed]

    def has_line(case, left_out=()):
        """A pointer to another task names no cause."""
        notes = case.get("diagnoses", ())
        return any("location" in note and note["kind"] not in ("other_task", *left_out) for note in notes)

    print(f"Submissions with a failed case: {len(failing)}")
    for what, shows, target in (
        ("a line with a cause", has_line, LINE_TARGET),
        ("a line that does more than reword an error", lambda case: has_line(case, ["exception"]), LINE_TARGET),
        ("a line without the search for an edit", lambda case: has_line(case, ["one_edit"]), 0),
        ("their steps", lambda case: "trace" in case, STEPS_TARGET),
    ):
        count = sum(any(map(shows, each.failed)) for each in failing)
        print(f"  Shown {what}: {count} ({100 * count / max(len(failing), 1):.1f}%)")
        if whole and 100 * count < target * len(failing):
            yield f"fewer than {target}% are shown {what}"


def print_sample(students, count, seed, findings):
    """Each sampled submission gives one of its `findings`, so no file is read twice."""
    having = [(each, found) for each in students if (found := findings(each))]
    chance = random.Random(seed)
    for number, (each, found) in enumerate(chance.sample(having, min(count or 0, len(having))), 1):
        print(f"\n--- {number}. {each.id} {chance.choice(found)}")
        for line, text in enumerate(read(each.path).split("\n"), 1):
            if text.strip():
                print(f"{line:3} {text}")


def diagnoses_of(student):
    cases = [case for case in student.failed if case.get("diagnoses", [{}])[0].get("kind", "one_edit") != "one_edit"]
    return [f"[{case['diagnoses'][0]['kind']}] {case['test']}\n{case['message']}" for case in cases]


def lines_of(student):
    """What the student is told, and then the edit that the staff see."""
    return [
        f"[{task['id']}] {note['message']}\nThe edit: {task['repair']['removed']} -> {task['repair']['added']}"
        for task in student.repairs
        for case in task["cases"]
        for note in case.get("diagnoses", ())
        if note["kind"] == "one_edit"
    ]


def run(options, folder):
    choices = {name: getattr(options, name) for name in ("generate", "forbid", "sample", "seed")}
    files = build_course(options.questions, folder, **choices)
    if options.build_only:
        return []
    grade(folder, options.jobs, options.brief)
    reports = sorted(folder.glob("reports/*/results.json"))
    students = [Graded(each, files[each["id"]]) for path in reports for each in json.loads(read(path))["submissions"]]
    whole = not (options.sample or options.question)
    problems = [f"{name} is not in the results" for name in files.keys() - {each.id for each in students}]
    problems += report_labels(students)
    problems += report_generated(students, whole) if options.generate else []
    problems += report_rules(students, whole) if options.forbid else []
    problems += report_feedback(students, whole and not options.brief)
    print_sample(students, options.diagnoses, options.seed, diagnoses_of)
    print_sample(students, options.lines, options.seed, lines_of)
    return problems


def main():
    options = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        problems = run(options, options.keep or Path(scratch))
    for problem in problems:
        print(f"PROBLEM: {problem}")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
