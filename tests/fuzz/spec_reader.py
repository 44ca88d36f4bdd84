"""Damage specs at random: the reader must give a Spec or a placed InputError, and quickly.

python -m tests.fuzz.spec_reader --seconds 60 --seed 1
"""

import argparse
import random
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

from grader.model.errors import InputError
from grader.spec.keys import SECTIONS
from grader.spec.load import load_spec

SEED_FILES = {"reference.py": "def f(a): pass\n", "given.py": "x = 1\n", "data/a.txt": "a\n"}
SEED_SPEC = """format: 1
title: Списки 😀
description: >
  Some
  text.
file: work.py
reference: [reference.py]
starter: given.py
files: {b.txt: data/a.txt}
limits: &limits {seconds: 0.5, memory_mb: 128}
compare: {tolerance: {absolute: 1e-6}, fields: [a]}
syntax_errors: partial
syntax_error_cost: 1/2
penalty_regime: 10, 20, ...
deadline: {due: 2026-03-01 17:00, zone: Europe/London, per: hour}
examples: {s01: 2, s02: {f: 1}}
tasks:
  - function: f
    marks: 3
    arguments: {a: in_place}
    limits: {<<: *limits, threads: 2}
    setup: |
      import math
    rules: {forbid: [.sort], require: [{any: [for, while]}], fixed: given.py, cost: 1}
    cases:
      - call: f([1, 2])  # comment
        returns: &value [(1, 2), 'a', null]
        after:
          a:
            - *value
            - key: "b"
      - code: |
          for x in (1, 2):
              f(x)
        raises: ValueError
        message: 'no'
        files: [data]
      - generate:
          a: lists(integers(1, 3))
        where: len(a) > 1
        count: 20
      - {input: [007, 'a, b'], argv: [-n], prints: 2.50, hidden: yes, writes: [out.txt]}
  - {id: tests, pytest: given.py, cases: [{test: test_a, weight: 2}]}
  - {id: own, own_tests: {module: m.py, faulty: [given.py]}}
  - {id: style, manual: true}
"""
# No "/" or "..": a damaged path must stay inside the fuzzer's own folder.
PIECES = [
    *"[]{}(),:#&*!|>'\"%@`-?=~\\\n\t \0\xa0“é😀²",
    *(": ", "- ", " #", "<<: ", "&a ", "*a", "*value", "*limits", "---\n", "? ", "|\n", "|+", ">-", "[]", "{}", "''"),
    *("null", "1e999", "-1", "9" * 5000, "\\x", "\\U99999999", "\\ud800", "lambda", "{[]}", "-'a'", "1j", "x" * 300),
    *sorted({f"{name}: " for section in SECTIONS for name in section.keys}),
]


def damage(text, chance):
    for _ in range(chance.choice([1, 1, 1, 2, 4])):
        text = chance.choice([_change_characters, _change_characters, _change_lines, _change_value])(text, chance)
    return text.encode(chance.choice(["utf-8"] * 18 + ["utf-16", "cp1252"]), "replace")


def _change_characters(text, chance):
    at = chance.randrange(len(text) + 1)
    if text[at : at + 8].count("/") or text[at - 1 : at] == "/":
        return text
    return text[:at] + chance.choice(["", chance.choice(PIECES)]) + text[at + chance.choice([0, 0, 1, 1, 3]) :]


def _change_lines(text, chance):
    lines = text.split("\n")
    at = chance.randrange(len(lines))
    lines[at : at + chance.randrange(2)] = chance.choice([[], [chance.choice(lines)], [lines[at][2:]]])
    return "\n".join(lines)


def _change_value(text, chance):
    lines = text.split("\n")
    at = chance.randrange(len(lines))
    value = chance.choice(
        ["".join(chance.choices(PIECES, k=chance.randrange(4))), chance.choice(lines).partition(": ")[2]]
    )
    lines[at] = f"{lines[at].partition(': ')[0]}: {value}"
    return "\n".join(lines)


def try_spec(path):
    """Whether it was accepted. Raises unless the reader behaved."""
    start = time.process_time()
    try:
        with warnings.catch_warnings(action="error"):
            accepted = bool(load_spec(path).tasks)
        assert accepted, "a spec with no tasks"
    except InputError as error:
        assert error.problems
        assert all(each.place.file == str(path) and each.place.line and each.place.column for each in error.problems)
        str(error).encode()
        accepted = False
    assert time.process_time() - start < 2, "too slow"
    return accepted


def fuzz(folder, seed, runs, seconds):
    """Gives how many specs were accepted and how many refused. After a fault, its spec is still in the folder."""
    for name, text in SEED_FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    chance, end, outcomes = random.Random(seed), time.monotonic() + seconds, []
    while len(outcomes) < runs and time.monotonic() < end:
        (folder / "spec.yaml").write_bytes(damage(SEED_SPEC, chance))
        outcomes.append(try_spec(folder / "spec.yaml"))
    return outcomes.count(True), outcomes.count(False)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--runs", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        try:
            accepted, refused = fuzz(Path(folder), options.seed, options.runs, options.seconds)
        except Exception:
            sys.exit(f"{Path(folder, 'spec.yaml').read_bytes()!r}\n{traceback.format_exc()}")
    print(f"{accepted:,} specs accepted, {refused:,} refused with a place, no faults")


if __name__ == "__main__":
    main()
