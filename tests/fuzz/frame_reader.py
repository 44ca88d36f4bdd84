"""Send the grader damaged and forged frames. It must refuse each, or judge, explain and show it, and quickly.

python -m tests.fuzz.frame_reader --seconds 60 --seed 1
"""

import argparse
import json
import math
import random
import sys
import tempfile
import time
import traceback
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from grader.intake.submission import read_submission
from grader.key.build import build_key
from grader.model.observation import Ending, Observation
from grader.model.results import Run, Verdict
from grader.model.values import Kind
from grader.pipeline.submission import grade_submission
from grader.report.json_results import submission_json
from grader.report.student_page import student_page
from grader.report.summary import summarise
from grader.report.terminal import case_text
from grader.report.view import student_view
from grader.sandbox.child.protocol import FRAME
from grader.sandbox.frames import BadFrame, FrameReader
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.session import Session
from grader.spec.load import load_spec

LARGEST = 4 << 20
MOST_SECONDS = 3
REFERENCE = """\
import collections, dataclasses, datetime, decimal, fractions

@dataclasses.dataclass
class Point:
    x: object

def tidy(items, keep):
    items[:] = [item for item in items if item in keep]

def mixed(n):
    numbers = [fractions.Fraction(n, 3), decimal.Decimal('1.5'), 2j, 2**300, 0.5]
    others = [Point([n]), datetime.date.min, collections.deque('a')]
    return {'a': (n, b'x', {1, (2,)}), 'b': [[n], [n], numbers], 'c': others}

def rows(n):
    return [[at, at / 2] for at in range(n)]

def pick(items, at):
    total = 0
    for each in items:
        total += each
    print('total', total / 2, file=open('out.txt', 'w'))
    print('picked', at, 0.25)
    return items[at]

def close(args, result, expected):
    return result == expected or 'not that'

if __name__ == '__main__':
    print(input('Name? '), 1.5)
"""
SPEC = """\
format: 1
file: work.py
reference: reference.py
tasks:
  - id: tidy
    marks: 1
    function: tidy
    arguments: {items: in_place, keep: unchanged}
    cases:
      - call: tidy([1, [2], 3], keep=[[2]])
      - code: data = [1, 2]; tidy(data, [2]); print(data)
      - {generate: {items: "lists(integers(0, 3), max_size=3)", keep: "lists(integers(0, 3), max_size=2)"}, count: 2}
  - id: mixed
    marks: 1
    function: mixed
    cases:
      - call: mixed(1)
      - {call: mixed(2), compare: {types: strict, dict_order: same, sharing: separate}}
  - id: rows
    marks: 1
    function: rows
    result: new
    cases:
      - {call: rows(3), compare: {order: any, tolerance: 0.1}}
      - {call: "set(map(tuple, rows(2)))"}
      - {call: rows(1), check: close}
  - id: pick
    marks: 1
    function: pick
    cases:
      - {call: "pick([1, 2], 0)", writes: [out.txt], compare: {printed_tolerance: 0.1}}
      - {call: "pick([1], 5)", raises: IndexError, message: list index out of range}
  - {id: program, marks: 1, cases: [{input: [s01], exit_code: 0}]}
"""
TEXTS = [
    "",
    "\ud800",
    "\0\x1b[2J",
    "\n",
    "{",
    "%s",
    "work.py",
    "../x",
    "items",
    "result",
    "more",
    "short",
    "nan",
    "1e999",
]
TEXTS += [
    "9" * 5000,
    "a\n" * 20_000,
    "1 " * 20_000,
    "list",
    "Fraction",
    "Decimal",
    "complex",
    "Point",
    "seconds",
    "file",
]
TEXTS += ["IndexError", "NameError", "TypeError", "AttributeError", "RecursionError", "KeyError", "UnboundLocalError"]
SCALARS = [None, True, 0, -1, 1, 2, 7, 20, 10**7, -(10**18), 10**400, 0.0, 1e308, math.inf, math.nan, *TEXTS]


def frame(payload, number=1, cpu=0.0, wall=0.0, unfit=False):
    return FRAME.pack(number, len(payload), cpu, wall, unfit) + payload


READY = frame(b"", 0)


def _parts(data):
    """Each (container, key) in a report."""
    for key in list(data) if isinstance(data, dict) else range(min(len(data), 30)):
        yield data, key
        if isinstance(data[key], (dict, list)):
            yield from _parts(data[key])


def _table(chance):
    """Any graph of any kinds: with cycles, shared parts, unhashable keys, and now and then long or deep."""
    size = chance.choice([1, 2, 3, 8, 60, 60, 3000])
    kinds = chance.sample(list(Kind), chance.randint(1, 3))
    chain = chance.random() < 0.5

    def item(at):
        if chain and at + 1 < size:
            return [at + 1]
        return [chance.randrange(size)] if chance.random() < 0.6 else chance.choice(SCALARS[:20])

    width, name = chance.choice([2, 2, 2, 4, 0]), chance.choice(TEXTS[:14] + TEXTS[17:])
    return [[[0]], [[chance.choice(kinds), name, "1", [item(at) for _ in range(width)]] for at in range(size)]]


def _error(chance):
    frames = [["work.py", chance.randrange(32), chance.choice(["tidy", "pick", "<module>"]), chance.choice([1, 990])]]
    return [[chance.choice(TEXTS)], chance.choice(TEXTS), frames * chance.randrange(3), chance.randrange(-2, 99), "at"]


def _change(report, chance):
    container, key = chance.choice(list(_parts(report)) or [(report, "end")])
    old = container.get(key) if isinstance(container, dict) else container[key]
    match chance.randrange(10):
        case 0:
            report["end"] = ending = chance.choice(list(Ending))
            report.pop("error", None)
            if ending in (Ending.RAISED, Ending.SYNTAX_ERROR):
                report["error"] = _error(chance)
        case 1:
            report["value"] = _table(chance)
        case 2:
            keys = chance.choices([0, 1, -1, 9, "items", "keep", "\ud800"], k=chance.randrange(3))
            before, after = _table(chance), _table(chance)
            before[0], after[0] = [[0]] * len(keys), [[0]] * (len(keys) + 1)
            report["calls"] = [[keys, before, chance.choice([after, [after[0], before[1]]])]]
        case 3:
            report[chance.choice(["printed", "limit", "detail", "blocked"])] = chance.choice(TEXTS)
        case 4:
            report["abandoned"] = [[chance.choice(TEXTS), chance.choice(SCALARS[2:11]), *chance.choices(TEXTS, k=2)]]
        case 5 if isinstance(container, list):
            container[key : key + 1] = json.loads(json.dumps([old])) * chance.choice([0, 2])
        case 6:
            container[key] = chance.choice([*SCALARS, [], {}, [0], [1], *Kind])
        case _:
            container[key] = chance.choice([each for each in SCALARS if type(each) is type(old)] or [[0]])


def forge(wire, chance):
    """A frame that a child might send in place of this honest one."""
    report = json.loads(wire)
    for _ in range(chance.choice([1, 1, 2, 3])):
        _change(report, chance)
    data = bytearray(frame(json.dumps(report).encode()))
    if chance.random() < 0.15:
        at = chance.randrange(chance.choice([FRAME.size, len(data)]))
        data[at : at + chance.randrange(3)] = chance.randbytes(chance.randrange(3))
    return bytes(data)


def read(data, chance):
    """The observation, if the reader accepts it. The bytes arrive in pieces."""
    reader, data = FrameReader(), READY + data
    cuts = sorted([0, len(data), *(chance.randrange(len(data)) for _ in range(3))])
    try:
        for start, end in pairwise(cuts):
            reader.feed(data[start:end])
            if reply := reader.take(LARGEST):
                return reply.observation
    except BadFrame:
        pass
    return None


class ForgingSession(Session):
    """A real session, in which the student's honest observations are remembered and then replaced by forged ones."""

    def __init__(self, host):
        super().__init__(host)
        self.host = host

    def sibling(self):
        return ForgingSession(self.host)

    def observe(self, program, steps, *, give_up=False):
        if program.main.name != "work.py":
            return super().observe(program, steps, give_up=give_up)
        seen = []
        for step in steps:
            name = (step.mode, step.source, step.values)
            if name not in self.host.honest:
                [self.host.honest[name]] = super().observe(program, [replace(step, fresh=True)])
            seen.append(self.host.tamper(self.host.honest[name]))
        return seen


class ForgingSandbox(Sandbox):
    chance = None

    def __init__(self):
        super().__init__()
        self.honest, self.accepted, self.refused, self.sent = {}, 0, 0, []

    def session(self):
        return ForgingSession(self)

    def tamper(self, honest: Observation):
        if self.chance is None:
            return honest
        forged = read(forge(honest.wire, self.chance), self.chance)
        self.accepted += forged is not None
        self.refused += forged is None
        self.sent.append((forged or honest).wire)
        return forged or honest


def try_submission(key, submission, sandbox):
    """Raises unless the submission is graded and its reports can be written. A checker may fail on a forged value."""
    start = time.process_time()
    result = grade_submission(key, submission, sandbox)
    faults = [case.message for task in result.tasks for case in task.cases if case.verdict is Verdict.GRADER_ERROR]
    assert all("the checker `close` failed" in fault for fault in faults), faults
    view, run = student_view(result), Run("spec", "", "", "", True, "", "")
    texts = [case_text(case, sources=view.sources) for task in view.tasks for case in task.cases]
    summarise(result)
    size = len("".join([student_page(run, view), submission_json(result), *texts]).encode())
    assert size < 2 << 20, f"reports of {size:,} bytes"
    assert time.process_time() - start < MOST_SECONDS, "too slow"
    return result


def fuzz(folder, seed, runs, seconds):
    """Gives how many frames were accepted and how many refused. A run is a submission of about 15 frames."""
    for name, text in {"spec.yaml": SPEC, "reference.py": REFERENCE, "work.py": REFERENCE}.items():
        (folder / name).write_text(text, encoding="utf-8")
    with ForgingSandbox() as sandbox:
        key = build_key(load_spec(folder / "spec.yaml"), sandbox)
        submission = read_submission(folder / "work.py", key.spec)
        assert try_submission(key, submission, sandbox).mark == 5
        end = time.monotonic() + seconds
        for number in range(seed, seed + runs):
            if time.monotonic() > end:
                break
            sandbox.chance, sandbox.sent = random.Random(number), []
            try:
                try_submission(key, submission, sandbox)
            except Exception as error:
                error.add_note(
                    "\n".join([f"With --seed {number}, which sent:", *(wire[:400] for wire in sandbox.sent)])
                )
                raise
        return sandbox.accepted, sandbox.refused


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
            sys.exit(traceback.format_exc())
    print(f"{accepted:,} frames accepted, judged and shown, {refused:,} refused, no faults")


if __name__ == "__main__":
    main()
