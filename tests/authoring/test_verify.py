"""`grader verify`"""

import textwrap

import pytest

from grader.authoring.remarks import Level
from grader.authoring.verify import verify
from grader.spec.load import load_spec

HEAD = "format: 1\nfile: work.py\nreference: reference.py\n"
DOUBLE = "def double(n):\n    return 2 * n\n"
SPEC = f"""{HEAD}tasks:
  - function: double
    marks: 3
    cases:
      - call: double(1)
        returns: 2
      - call: double(2)
      - call: double(3)
        hidden: true
"""


@pytest.fixture
def remarks(write, sandbox):
    def remarks(tasks, reference, level, files=None):
        folder = write({"spec.yaml": HEAD + textwrap.dedent(tasks), "reference.py": reference} | (files or {}))
        return [each.message for each in verify(load_spec(folder / "spec.yaml"), sandbox) if each.level is level]

    return remarks


def test_a_spec_whose_examples_earn_their_marks(write, run):
    examples = "examples:\n  right: 3\n  squares.py: {double: 1}\n"
    write({"spec.yaml": SPEC + examples, "reference.py": DOUBLE, "right/work.py": DOUBLE})
    write({"squares.py": "def double(n): return n * n"})
    done = run("verify", "spec.yaml")
    assert (done.returncode, done.stdout) == (0, "spec.yaml: verified (1 task, 3 cases, 2 examples).\n")


def test_a_folder_is_verified_to_its_end_and_the_worst_code_wins(write, run, tmp_path):
    write({"reference.py": DOUBLE, "a.yaml": SPEC.replace("returns: 2", "returns: 5"), "c.yaml": SPEC})
    done = run("verify", ".")
    assert done.returncode == 1
    assert "a.yaml:8:9: failure:" in done.stdout
    assert "c.yaml: verified" in done.stdout
    write({"b.yaml": SPEC.replace("hidden", "hiden")})
    done = run("verify", ".")
    assert done.returncode == 2
    assert 'Did you mean "hidden"' in done.stderr
    assert "a.yaml: 1 failure" in done.stdout
    assert "c.yaml: verified" in done.stdout


def test_a_sample_run_that_lacks_a_comma(remarks):
    tasks = "tasks:\n- id: p\n  cases:\n  - input: []\n    prints: is odd and is positive."
    [failure] = remarks(tasks, "print('is odd, and is positive.')", Level.FAILURE)
    assert "is odd, and" in failure


def test_an_example_that_earns_other_marks(remarks):
    tasks = SPEC.removeprefix(HEAD) + "  - {id: style, manual: true}\nexamples:\n  squares: 3\n  right: 3\n"
    files = {"squares/work.py": "def double(n): return n * n", "right/work.py": DOUBLE}
    [failure] = remarks(tasks, DOUBLE, Level.FAILURE, files)
    assert "squares earns 1, not 3" in failure
    assert "case 1 (wrong_value), case 3 (wrong_value)" in failure


def test_a_third_of_a_mark_is_stated_as_it_is_shown(remarks):
    tasks = SPEC.removeprefix(HEAD).replace("marks: 3", "marks: 1") + "examples:\n  a: 0.33\n  b: 0.34\n"
    files = {f"{name}/work.py": "def double(n): return n * n" for name in "ab"}
    [failure] = remarks(tasks, DOUBLE, Level.FAILURE, files)
    assert "b earns 0.33, not 0.34" in failure


@pytest.mark.parametrize("varying", ["time.time_ns()", "os.urandom(9)"])
def test_a_reference_that_differs_between_runs(remarks, varying):
    tasks = "tasks:\n- function: f\n  cases:\n  - call: f()"
    assert len(remarks(tasks, f"import os, time\ndef f(): return {varying}", Level.FAILURE)) == 1


def test_a_reference_that_breaks_its_own_rule(remarks):
    tasks = "tasks:\n- function: f\n  rules: {forbid: [sorted]}\n  cases:\n  - call: f([2, 1])"
    [failure] = remarks(tasks, "def f(x): return sorted(x)", Level.FAILURE)
    assert "sorted" in failure


def test_only_a_case_that_rests_on_the_seed_is_warned_of(remarks):
    reference = """
        import random
        def toss(): return random.random() < 0.5
        def fair(args, result, expected): return result in (True, False)
    """
    tasks = """
        tasks:
        - function: toss
          cases:
          - {id: bare, call: toss()}
          - {id: checked, call: toss(), check: fair, repeat: 3}
          - id: seeded
            code: import random; random.seed(1); print(toss())
    """
    [warning] = [each for each in remarks(tasks, reference, Level.WARNING) if "seed," in each]
    assert 'case "bare"' in warning


def test_a_time_limit_that_is_too_near(remarks):
    reference = """
        import time
        def f(seconds):
            end = time.process_time() + seconds
            while time.process_time() < end: pass
            return str(seconds)
    """
    tasks = "limits: {seconds: 0.3}\ntasks:\n- function: f\n  cases:\n  - call: f(0)\n  - call: f(0.05)"
    [warning] = remarks(tasks, reference, Level.WARNING)
    assert 'case "2"' in warning
    assert "too near the time limit of 0.3 s" in warning


def test_what_doing_nothing_would_earn(remarks):
    cases = "".join(f"  - call: tidy({each})\n" for each in ("[]", "[1, 2]", "[3]", "[2, 1]"))
    tasks = f"tasks:\n- function: tidy\n  marks: 4\n  cases:\n{cases}"
    [warning] = remarks(tasks, "def tidy(x): return sorted(x)", Level.WARNING)
    assert "returning the first argument would pass 3 of 4 cases (1, 2, 3) and earn 3 of 4." in warning
    [note] = remarks(tasks + "  all_or_nothing: true", "def tidy(x): return sorted(x)", Level.NOTE)
    assert "earn 0 of 4" in note


def test_locked_inputs_that_are_no_longer_valid(remarks):
    tasks = "tasks:\n- function: double\n  cases:\n  - generate:\n      n: integers(1, TOP)"
    assert remarks(tasks, DOUBLE + "TOP = 6", Level.WARNING) == []
    [warning] = remarks(tasks, DOUBLE + "TOP = 4", Level.WARNING)
    assert "2 locked inputs" in warning


def test_a_checker_that_crashes_on_an_empty_answer(remarks):
    tasks = "tasks:\n- function: double\n  check: even\n  cases:\n  - call: double(1)"
    checker = "def even(args, result, expected): return result % 2 == 0 or 'It is odd.'"
    warning = remarks(tasks, DOUBLE + checker, Level.WARNING)[0]
    assert "no mark at all" in warning
    assert "TypeError" in warning
