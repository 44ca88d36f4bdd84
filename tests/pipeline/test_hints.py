"""A hint is shown only where the case got as far as what the hint is about."""

import pytest

from grader.report.view import student_view

SPEC = """
    limits: {seconds: 0.2}
    tasks:
      - function: mean
        cases:
          - {id: empty, call: "mean([])", hint: What if there are none?}
          - {id: one, call: "mean([4])", hint: One number is its own mean.}
          - {call: "mean([2, 4])"}
          - {call: "mean([1, 2, 6])"}
          - {id: secret, call: "mean([-7, 7])", hidden: true, hint: Numbers may be negative.}
"""
REFERENCE = "def mean(xs): return sum(xs) / len(xs) if xs else 0\n"
MEAN = "def mean(xs):\n    "
RIGHT = "return sum(xs) / len(xs) if xs else 0\n"
HINTED = {
    MEAN + "return sum(xs) / len(xs)\n": ["empty"],
    MEAN + "xs[0]\n    " + RIGHT: ["empty"],
    MEAN + "for x in xs:\n        n = len(xs)\n    return sum(xs) / n\n": ["empty"],
    MEAN + "return 1\n": ["empty", "one", "secret"],
    MEAN + "return sum(xs) / len(xs) + 'a'\n": ["empty"],
    MEAN + "return sum(xs) / len(xs) if xs else zero\n": [],
    MEAN + "return total(xs)\n": [],
    MEAN + "import nothing_of_the_kind\n": [],
    MEAN + "pass\n": [],
    MEAN + "raise NotImplementedError\n": [],
    MEAN + "return xs.mean()\n": [],
    MEAN + "exit()\n": [],
    MEAN + "return (\n": [],
    "def mean(xs, n):\n    " + RIGHT: [],
    "def average(xs):\n    " + RIGHT: [],
    "scale = 1 / 0\n" + MEAN + "return scale\n": [],
}


def hinted(result):
    return [case.id for task in student_view(result).tasks for case in task.cases if case.hint]


def test_a_hint_stays_only_where_the_failure_may_be_about_it(make_key, grade):
    key = make_key(SPEC, REFERENCE)
    assert {source: hinted(grade(key, source)) for source in HINTED} == HINTED


@pytest.mark.parametrize(("public", "expected"), [(RIGHT, ["secret"]), ("return total(xs)\n", [])])
def test_a_hidden_hint_does_not_tell_which_error_the_hidden_input_led_to(make_key, grade, public, expected):
    key = make_key(SPEC, REFERENCE)
    for error in ("NameError", "IndexError", "NotImplementedError"):
        assert hinted(grade(key, f"{MEAN}if -7 in xs: raise {error}\n    {public}")) == expected


def test_a_hint_about_an_optional_parameter_or_about_speed_stays(make_key, grade):
    spec = """
        limits: {seconds: 0.1}
        tasks:
          - {function: step, cases: [{call: "step(1, 2)"}, {id: default, call: step(1), hint: It may be left out.}]}
          - {function: fib, cases: [{call: fib(60)}, {id: slow, call: fib(70), hint: Remember your answers.}]}
    """
    key = make_key(spec, "def step(n, by=1): return n + by\ndef fib(n): return round(1.618034 ** n / 5 ** .5)\n")
    source = "def step(n, by): return n + by\ndef fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\n"
    assert hinted(grade(key, source)) == ["default", "slow"]


def test_a_generated_case_that_finds_the_same_input_does_not_take_the_hint_away(make_key, grade):
    spec = """
        tasks:
          - function: mean
            cases:
              - {id: empty, call: "mean([])", hint: What if there are none?}
              - {generate: {xs: "lists(integers(0, 9), max_size=2)"}, count: 10}
    """
    result = grade(make_key(spec, REFERENCE), MEAN + "return sum(xs) / len(xs)\n")
    assert [case.error for case in result.tasks[0].cases] == ["ZeroDivisionError"] * 2
    assert hinted(result) == ["empty"]


def test_a_method_that_is_not_written_has_no_hint_but_one_that_returns_nothing_has(make_key, grade):
    spec = """
        tasks:
          - id: box
            cases:
              - {call: Box().size()}
              - {id: peek, call: Box().peek(), hint: It stays in the box.}
              - {id: chain, call: Box().add().size(), hint: Return the box.}
    """
    box = "class Box:\n    def size(self): return 0\n"
    key = make_key(spec, box + "    def peek(self): return 1\n    def add(self): return self\n")
    assert hinted(grade(key, box + "    def add(self): self.n = 1\n")) == ["chain"]


def test_the_same_holds_for_pytest_tests(make_key, grade):
    spec = "tasks: [{id: t, pytest: test_mean.py, cases: [{test: test_none, hint: 'What if there are none?'}]}]"
    key = make_key(spec, REFERENCE, {"test_mean.py": "from work import mean\ndef test_none(): assert mean([]) == 0\n"})
    assert hinted(grade(key, MEAN + "return sum(xs) / len(xs)\n")) == ["test_none"]
    assert hinted(grade(key, MEAN + "return zero\n")) == []
