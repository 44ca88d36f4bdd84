"""The stand-ins that recognise valid inputs must agree with the strategies that they stand for."""

from random import Random

import pytest
from hypothesis import given, settings, strategies

from grader.formats.literals import write_literal
from grader.inputs.neighbours import arguments_of, nearby, size, smaller
from grader.sandbox.child.generator.domains import judge

OUTSIDE = {
    "integers(1, 5)": [0, 6, True, 2.0],
    "floats(0, 1, exclude_max=True)": [1.0, 0, -0.5, -0.0, float("nan")],
    "floats(allow_nan=False, allow_infinity=False)": [float("nan"), float("inf")],
    "text('ab', min_size=1, max_size=3)": ["", "abc", "aaaa"],
    "text(characters(categories=['Lu'], max_codepoint=127))": ["a", "É"],
    "lists(booleans(), unique=True)": [[True, True], [1], (True,)],
    "lists(tuples(sampled_from('MF'), integers(0, 9)), unique_by=lambda p: p[1])": [[("M", 1), ("F", 1)], [("M",)]],
    "sets(sampled_from(range(3, 9)), min_size=1)": [set(), {2}, [3]],
    "dictionaries(text('a'), none() | just(1), max_size=2)": [{"b": 1}, {"a": True}],
    "fixed_dictionaries({'n': integers(0, 3)})": [{}, {"n": 4}, {"n": 1, "m": 1}],
    "permutations([1, 2, 2])": [[1, 2], [1, 1, 2]],
    "from_regex('[a-c]{2}', fullmatch=True)": ["abc"],
    "integers(0, 50).filter(lambda n: n % 2)": [2, 51],
    "lists(integers(0, 9)).map(sorted).map(tuple)": [(2, 1), [1, 2], (10,)],
    "lists(sampled_from('-$'), max_size=4).map(''.join)": ["x", "-----"],
}


def answer(source, value):
    return judge({}, [("x", source)], ["x"], "", [write_literal((value,))], "")[0]


@pytest.mark.parametrize("source", OUTSIDE)
def test_what_is_drawn_is_recognised_and_nothing_else(source):
    @settings(max_examples=20, database=None, derandomize=True, deadline=None)
    @given(eval(source, dict(vars(strategies))))
    def recognised(value):
        assert answer(source, value) is True

    recognised()
    assert not any(answer(source, value) for value in OUTSIDE[source])


@pytest.mark.parametrize("source", ["integers().map(lambda n: 2 * n + 1)", "builds(int)", "floats(width=16)", "mine()"])
def test_what_cannot_be_told_is_not_guessed(source):
    assert answer(source, 3) is None


def test_an_unchanged_argument_stays_valid_unless_it_depends_on_a_changed_one():
    def judged(second):
        return judge({}, [("a", "integers()"), ("b", second)], ["a", "b"], "", ["(1, 7)", "(5, 3)"], "(5, 7)")

    assert judged("builds(int)") == [True, None]
    assert judged("builds(int, just(a))") == [None, None]


PLAIN = strategies.recursive(
    strategies.none() | strategies.booleans() | strategies.integers() | strategies.floats() | strategies.text(),
    lambda inner: (
        strategies.lists(inner)
        | strategies.tuples(inner, inner)
        | strategies.sets(strategies.binary() | strategies.integers())
        | strategies.dictionaries(strategies.text() | strategies.integers(), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=60, database=None, derandomize=True, deadline=None)
@given(strategies.tuples(PLAIN, PLAIN))
def test_the_neighbours_of_any_plain_arguments_are_plain_arguments(arguments):
    random = Random(0)
    for each in smaller(arguments)[:20]:
        assert each < size(arguments)
        assert len(arguments_of(each[-1])) == 2
    for _ in range(20):
        assert len(arguments_of(write_literal(nearby(arguments, [3, "x", 0.5], random)))) == 2
