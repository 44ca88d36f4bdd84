"""How good the examples are on which generated cases' failures are shown."""

from dataclasses import replace

import pytest

from grader.formats.literals import read_literal
from grader.inputs.shrink import shrink
from grader.key.build import build_key
from grader.model.files import Source
from grader.model.submission import Submission
from grader.pipeline.submission import grade_submission
from grader.runs.steps import step_on
from grader.sandbox.steps import Program
from grader.spec.load import load_spec

REFERENCE = """
def numbers(items): return len(items)
def word(text): return text
def search(x, seq): return sum(each < x for each in seq)
def pick(items, index): return items[index]
def odd(n): return n
"""
SPEC = """
format: 1
file: work.py
reference: reference.py
tasks:
  - function: numbers
    cases:
      - generate:
          items: lists(integers(), max_size=20)
        count: 40
  - function: word
    cases:
      - generate:
          text: text(max_size=12)
        count: 40
  - function: search
    cases:
      - generate:
          x: integers(-50, 50)
          seq: lists(integers(5, 50), min_size=1, max_size=9).map(sorted).map(tuple)
        where: x != 5
        count: 40
  - function: pick
    cases:
      - generate:
          items: lists(integers(0, 99), min_size=1, max_size=9, unique=True)
          index: integers(0, len(items) - 1)
        count: 20
  - function: odd
    cases:
      - generate:
          n: |
            integers(0, 300).map(lambda half: 2 * half + 1)
        count: 5
"""


@pytest.fixture(scope="module")
def key(tmp_path_factory, sandbox):
    folder = tmp_path_factory.mktemp("shrink")
    (folder / "spec.yaml").write_text(SPEC, encoding="utf-8")
    (folder / "reference.py").write_text(REFERENCE, encoding="utf-8")
    return build_key(load_spec(folder / "spec.yaml"), sandbox)


def shrunk(key, sandbox, function, wrong_if, bundled=False):
    """The example for a submission that is wrong just where `wrong_if` holds, and all that were tried."""
    [task_key] = [each for each in key.tasks if each.task.id == function]
    [case_key] = task_key.cases
    tried = []

    def is_wrong(literal):
        return eval(wrong_if, dict(zip(case_key.inputs.names, read_literal(literal), strict=True)))

    def fails(examples):
        tried.extend(examples)
        return next((index for index, (literal, _) in enumerate(examples) if is_wrong(literal)), None)

    index = next(index for index, literal in enumerate(case_key.inputs.values) if is_wrong(literal))
    readings = (replace(task_key.readings[0], reference=None),) if bundled else task_key.readings
    literal, observation = shrink(replace(task_key, readings=readings), 0, case_key, index, fails, sandbox)
    return literal, observation, tried


@pytest.mark.parametrize(
    ("function", "wrong_if", "smallest"),
    [
        ("numbers", "any(each > 100 for each in items)", ["([101],)"]),
        ("numbers", "any(each < -4321 for each in items)", ["([-4322],)"]),
        ("numbers", "len(items) >= 8", ["([0, 0, 0, 0, 0, 0, 0, 0],)"]),
        ("numbers", "len(items) > 2 and len(set(items)) == len(items)", ["([0, 1, 2],)"]),
        ("numbers", "any(each > 1 and items.count(each) > 1 for each in items)", ["([2, 2],)"]),
        (
            "numbers",
            "len(items) > 3 and items != sorted(items)",
            ["([0, 0, 1, 0],)", "([0, 1, 0, 0],)", "([1, 0, 0, 0],)"],
        ),
        ("word", "len(text) > 4", ["('aaaaa',)"]),
        ("word", "len(text) > 2 and text != text[::-1]", ["('aab',)", "('baa',)"]),
        ("search", "x in seq", ["(6, (6,))"]),
        ("search", "len(seq) > 3 and x > seq[-1]", ["(6, (5, 5, 5, 5))"]),
        ("pick", "index >= 2", ["([0, 1, 2], 2)"]),
    ],
)
def test_a_failure_is_shown_on_the_smallest_valid_input(key, sandbox, function, wrong_if, smallest):
    literal, observation, tried = shrunk(key, sandbox, function, wrong_if)
    assert literal in smallest
    [task_key] = [each for each in key.tasks if each.task.id == function]
    step = step_on(task_key, task_key.cases[0], literal)
    assert observation.wire == sandbox.observe(Program(task_key.readings[0].reference), [step])[0].wire
    assert len(tried) < 400


def test_only_valid_inputs_are_tried(key, sandbox):
    tried = [read_literal(literal) for literal, _ in shrunk(key, sandbox, "search", "sum(seq) > 120")[2]]
    assert len(tried) > 20
    for x, seq in tried:
        assert x != 5 and -50 <= x <= 50
        assert type(seq) is tuple and list(seq) == sorted(seq) and 5 <= seq[0] <= seq[-1] <= 50


def test_the_example_is_the_same_whoever_came_before(key, sandbox):
    first = shrunk(key, sandbox, "numbers", "sum(items) % 1000 > 700")
    shrunk(key, sandbox, "numbers", "sum(items) % 1000 > 600")
    again = shrunk(key, sandbox, "numbers", "sum(items) % 1000 > 700")
    assert again[0] == first[0]
    assert [literal for literal, _ in again[2]] == [literal for literal, _ in first[2]]


@pytest.mark.parametrize("bundled", [False, True])
def test_spare_inputs_serve_where_edits_cannot(key, sandbox, bundled):
    inputs = key.tasks[-1].cases[0].inputs
    literal, _, _ = shrunk(key, None if bundled else sandbox, "odd", "n > 20", bundled)
    assert literal in inputs.spare
    assert read_literal(literal)[0] == min(n for (n,) in map(read_literal, inputs.spare) if n > 20)


def test_shrinking_changes_the_example_and_not_the_mark(key, sandbox):
    source = Source("work.py", REFERENCE + "def numbers(items): return len([x for x in items if x <= 100])")
    submission = Submission("s01", sources=(source,), chosen=(("work.py", "work.py"),))
    explained, plain = (grade_submission(key, submission, sandbox, explain=each) for each in (True, False))
    assert explained.tasks[0].cases[0].test == "numbers([101])"
    assert explained.mark == plain.mark == 4
