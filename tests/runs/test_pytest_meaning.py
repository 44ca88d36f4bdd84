"""A pytest file means what it means to pytest, but for a driver at collection and names that are missing."""

import subprocess
import sys

import pytest

from grader.model.results import Verdict

SPEC = "tasks: [{id: t, marks: 6, pytest: test_it.py}]"
SQUARE = "n = int(input())\nprint(n * n)\n"
TYPED = "import importlib, io, runpy, sys\ndef test_it(monkeypatch, capsys):\n"
TYPED += "    monkeypatch.setattr('sys.stdin', io.StringIO('3\\n3\\n'))\n"
RUNS = [
    "import work",
    "import work; capsys.readouterr(); importlib.reload(work)",
    "import work; capsys.readouterr(); del sys.modules['work']; importlib.import_module('work')",
    "runpy.run_module('work', run_name='__main__')",
    "runpy.run_path('work.py', run_name='__main__')",
    "exec(open('work.py').read(), {})",
]


@pytest.mark.parametrize("run", RUNS)
def test_a_program_is_run_as_pytest_would(make_key, grade, write, run):
    tests = f"{TYPED}    {run}\n    assert capsys.readouterr().out == '9\\n'\n"
    key = make_key(SPEC, SQUARE, {"test_it.py": tests})
    wrong = [SQUARE + "1 / 0", SQUARE + "exit()", "print(8)"]
    for number, source in enumerate([SQUARE, *(wrong if run == RUNS[0] else [wrong[RUNS.index(run) % 2]])]):
        folder = write({f"plain{number}/work.py": source, f"plain{number}/test_it.py": tests}) / f"plain{number}"
        command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
        plain = subprocess.run(command, cwd=folder, capture_output=True, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
        assert grade(key, source).mark == (0 if plain.returncode else 6) == (0 if number else 6)


def test_the_module_has_the_tasks_name_whatever_the_file_is_called(make_key, grade):
    right = "def base(): return 1\ndef fee(n): return n + base()\n"
    tests = """
        import inspect, pickle, work
        def test_it(monkeypatch):
            monkeypatch.setattr('work.base', lambda: 5)
            assert (work.fee(1), work.__name__, pickle.loads(pickle.dumps(work.fee))) == (6, 'work', work.fee)
            assert inspect.getsource(work.fee).startswith('def fee') and open(work.__file__).read()
    """
    assert grade(make_key(SPEC, right, {"test_it.py": tests}), {"Work (1).py": right}).mark == 6


@pytest.mark.parametrize("driver", ["input('Name? ')", "exit()", "while True:\n    pass", "print(half('x'))"])
def test_a_driver_is_forgiven_at_collection(make_key, grade, driver):
    right, tests = "def half(n): return n / 2\n", "from work import half\ndef test_it(): assert half(4) == 2"
    key = make_key(f"limits: {{seconds: 0.3}}\n{SPEC}", right, {"test_it.py": tests})
    assert grade(key, right + driver).mark == 6


def test_only_the_tests_that_touch_a_missing_name_fail(make_key, grade):
    tests = """
        import pytest, work
        from work import SIZE, half, max
        DOUBLE = SIZE * 2
        def test_half(): assert half(4) == 2
        def test_callable(): assert callable(max)
        def test_has(): assert hasattr(work, 'SIZE')
        def test_derived(): assert DOUBLE is not None
        def test_raises():
            with pytest.raises(Exception):
                max([])
        @pytest.mark.parametrize('function', [max])
        def test_given(function): assert function
    """
    half = "def half(n): return n / 2\n"
    key = make_key(SPEC, f"{half}SIZE = 1\ndef max(xs): return xs[0]", {"test_it.py": tests})
    result = grade(key, half)
    verdicts = [case.verdict.value for case in result.tasks[0].cases]
    assert (result.mark, verdicts) == (1, ["passed", "missing", "wrong_value", "missing", "missing", "missing"])
    assert result.tasks[0].cases[3].message == "Your file does not define `SIZE`."


@pytest.mark.parametrize(
    ("source", "mark"),
    [
        ("def first(xs):\n    pass\ndef half(n):\n    ...", 0),
        ("def first(xs):\n    return None\ndef half(n):\n    return n / 2", 2),
        ("def first(xs):\n    return xs[-1] if xs else None\ndef half(n):\n    return n / 2", 4),
    ],
)
def test_a_stub_earns_nothing_by_chance(make_key, grade, source, mark):
    tests = """
        import work
        def test_some(): assert work.first([1, 2]) == 1
        def test_none(): assert work.first([]) is None
        def test_half(): assert work.half(4) == 2
    """
    right = "def first(xs): return xs[0] if xs else None\ndef half(n): return n / 2"
    assert grade(make_key(SPEC, right, {"test_it.py": tests}), source).mark == mark


def test_tests_share_the_module_in_order_and_hidden_ones_come_after(make_key, grade):
    tests = "import work\ndef test_a(): assert work.tick() == 1\ndef test_b(): assert work.tick() == 2"
    right = "seen = []\ndef tick():\n    seen.append(1)\n    return len(seen)"
    spec = "tasks: [{id: t, pytest: test_it.py, cases: [{test: test_b, hidden: true}]}]"
    assert grade(make_key(spec, right, {"test_it.py": tests}), right).mark == 1


def test_an_errors_words_do_not_decide_its_verdict(make_key, grade):
    key = make_key(SPEC, "def f(): return 1", {"test_it.py": "import work\ndef test_it(): assert work.f() == 1"})
    case = grade(key, "def f(): raise ValueError('Failed: missing: g')").tasks[0].cases[0]
    assert case.verdict is Verdict.RAISED


def test_a_right_constant_is_no_stub(make_key, grade):
    tests = "from work import *\ndef test_fee(): assert fee() == 5\ndef test_both(): assert cost(2) == 2 * fee()"
    for fee in ("def fee(): return 5\n", "FEE = 5\ndef fee(): return FEE\n"):
        key = make_key(SPEC, f"{fee}def cost(n): return n * fee()", {"test_it.py": tests})
        assert grade(key, "def fee(): return 5\ndef cost(n): return n + fee()").mark == 3


def test_a_file_of_comments_earns_nothing_by_chance(make_key, grade):
    tests = "import work\ndef test_quiet(): assert not hasattr(work, 'y')\ndef test_x(): assert work.x"
    assert grade(make_key(SPEC, "x = 1", {"test_it.py": tests}), "# Write here.").mark == 0


def test_a_tests_id_may_come_from_the_students_own_values(make_key, grade):
    tests = """
        import pytest
        from work import COLD, WARM, feel
        @pytest.mark.parametrize('degrees, word', [(0, COLD), (30, WARM)])
        def test_feel(degrees, word): assert feel(degrees) == word
    """
    source = "COLD, WARM = {}\ndef feel(n): return WARM if n > {} else COLD"
    key = make_key(SPEC, source.format("'c', 'w'", 9), {"test_it.py": tests})
    assert [grade(key, source.format("0, 1", edge)).mark for edge in (9, 99)] == [6, 3]


def test_only_the_test_that_was_refused_something_is_told_so(make_key, grade):
    tests = "import work\ndef test_a(tmp_path): pass\ndef test_b(): work.f()"
    key = make_key(SPEC, "def f(): pass", {"test_it.py": tests})
    said = [
        grade(key, f"def f(): {body}").tasks[0].cases[1].message
        for body in ("{}[1]", "input()", "import os; os.fork()")
    ]
    assert said[0] == "Your code stopped with an error on line 1. KeyError: 1"
    assert said[1] == "Your code asked for input on line 1, but this test types none."
    assert "start other programs" in said[2]
