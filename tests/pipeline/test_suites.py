"""Tasks made of tests: the staff's pytest file, and students' own tests."""

from fractions import Fraction

import pytest

from grader.model.errors import InputError
from grader.model.results import Verdict

REFERENCE = "def double(x):\n    return 2 * x\n\ndef sign(x):\n    return 1 if x > 0 else -1 if x < 0 else 0\n"
SUITE = """
    import unittest
    import pytest
    from work import double, sign

    @pytest.mark.parametrize("x", [1, 2])
    def test_double(x):
        assert double(x) == x + x

    def test_secret():
        assert sign(-4171) == -1

    @pytest.mark.skip
    def test_skipped():
        assert False

    class TestSign(unittest.TestCase):
        def test_each(self):
            for x, expected in ((0, 0), (5, 1)):
                with self.subTest(x=x):
                    self.assertEqual(sign(x), expected)
"""
SPEC = """
    limits: {seconds: 0.2}
    tasks:
      - id: t
        marks: 5
        pytest: test_work.py
        cases:
          - {test: test_secret, hidden: true, weight: 2}
"""


@pytest.fixture
def key(make_key):
    return make_key(SPEC, REFERENCE, {"test_work.py": SUITE})


def verdicts(result):
    return {case.id: case.verdict for case in result.tasks[0].cases}


def test_each_test_is_a_case_and_a_driver_does_no_harm(key, grade):
    result = grade(key, "n = input()\n" + REFERENCE.replace("2 * x", "x + x"))
    assert list(verdicts(result)) == ["test_double[1]", "test_double[2]", "test_secret", "TestSign::test_each"]
    assert (result.mark, result.tasks[0].less_protected) == (5, True)


def test_a_failing_subtest_fails_and_a_students_conftest_has_no_say(key, grade):
    conftest = "import pytest\n@pytest.hookimpl(tryfirst=True)\ndef pytest_pyfunc_call():\n    return True\n"
    result = grade(key, {"work.py": "double = lambda x: 2\nsign = lambda x: x // abs(x)", "conftest.py": conftest})
    _, second, _, each = result.tasks[0].cases
    assert (second.verdict, each.verdict, result.mark) == (Verdict.WRONG_VALUE, Verdict.RAISED, 3)
    assert "assert 2 == (2 + 2)" in second.message
    assert "ZeroDivisionError" in each.message


def test_a_hang_an_exit_or_a_missing_function_costs_only_its_own_tests(key, grade):
    result = grade(key, "import os\ndef double(x):\n    while x == 1: pass\n    os._exit(0)\n")
    assert list(verdicts(result).values()) == [Verdict.TIMEOUT, Verdict.EXITED, Verdict.MISSING, Verdict.MISSING]


def test_the_public_run_holds_no_hidden_test_and_skipping_is_no_pass(key, grade):
    source = """
        import pytest
        def double(x):
            raise Exception(open('test_work.py').read())
        sign = lambda x: pytest.skip()
    """
    result = grade(key, source)
    assert "parametrize" in result.tasks[0].cases[0].message
    assert "4171" not in result.tasks[0].cases[0].message
    assert result.mark == 0


def test_the_reference_must_pass_the_file(make_key):
    with pytest.raises(InputError, match="the reference fails test_double"):
        make_key(SPEC, REFERENCE.replace("2 * x", "3 * x"), {"test_work.py": SUITE})


OWN = """
    file: test_work.py
    tasks:
      - id: t
        marks: 2
        own_tests: {module: work.py, faulty: [no_zero.py, squares.py]}
"""
FAULTY = {"no_zero.py": REFERENCE.replace("x > 0", "x >= 0"), "squares.py": REFERENCE.replace("2 * x", "x * x")}


@pytest.mark.parametrize(
    ("body", "mark", "words"),
    [
        ("assert double(3) == 6 and sign(0) == 0", 2, ""),
        ("assert double(3) == 6 and sign(0) == 0\nimport unittest; unittest.main()", 2, ""),
        ("assert double(2) == 4 and sign(0) == 0", 1, "All your tests pass on this faulty solution"),
        ("assert 0, open('work.py').read()", 0, "`test_it` fails on a correct solution, on line 3"),
    ],
)
def test_own_tests_earn_marks_for_the_faults_that_they_catch(make_key, grade, body, mark, words):
    files = {"test_work.py": f"from work import *\ndef test_it():\n    {body}\n", "work.py": "double = sign = None"}
    result = grade(make_key(OWN, REFERENCE, FAULTY), files)
    assert result.mark == mark
    assert words in "".join(case.message for case in result.tasks[0].cases)
    assert "2 * x" not in repr(result.tasks)


def test_variants_are_made_only_where_the_specs_cases_show_them_faulty(make_key, grade):
    spec = """
        tasks:
          - {id: double, marks: 1, cases: [{call: double(3)}]}
          - {id: tests, marks: 1, file: test_work.py, own_tests: {module: work.py}}
    """
    key = make_key(spec, REFERENCE)
    result = grade(key, {"test_work.py": "import work\ndef test_it():\n    assert work.double(3) == 6\n"})
    assert len(result.tasks[1].cases) > 2
    assert result.tasks[1].mark == Fraction(1)
    with pytest.raises(InputError, match="known to be faulty"):
        make_key("tasks:\n  - {id: tests, marks: 1, own_tests: {module: other.py}}", REFERENCE)
