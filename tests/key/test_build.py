"""A spec that can't mark fairly is refused, with its place and a remedy."""

import pytest

from grader.key.build import ReferenceDisagrees
from grader.model.errors import InputError
from tests.helpers.specs import DROP, LINKED, spec


@pytest.mark.parametrize(
    ("text", "reference", "words"),
    [
        (spec("call: f(1)"), "def f(x) return x", "syntax error on line 1"),
        (spec("call: f(1)"), "import no_such\ndef f(x): return x", "fails on line 1: ModuleNotFoundError"),
        (spec("call: f(0)"), "def f(x): return 1 / x", "add `raises: ZeroDivisionError`"),
        (spec("call: f(0)"), "def f(x):\n    while True: pass", "passes the limit `seconds`"),
        (spec("call: total(0)", function="total"), "def totals(x): return x", 'Did you mean "totals"?'),
        (spec("call: drop([1])"), DROP, "`arguments: {items: in_place}`"),
        (spec("call: drop([1])", function="drop", arguments="{item: in_place}"), DROP, 'no parameter "item"'),
        (spec("call: f(1)"), "def f(x): pass", "compares nothing"),
        (spec("code: |\n  xs = [1]\n  drop(xs)"), DROP, "compares nothing"),
        (spec("call: f(1)"), None, "compares nothing"),
        (spec("call: build(1)"), LINKED, "`compare: {fields: [value, next]}`"),
        (spec("call: f(1)\ncheck: no"), "def f(x): return x\ndef no(*_): return 'Bad.'", "rejects the reference's own"),
        (spec("call: f(1)\ncheck: no"), "def f(x): return x\ndef no(*_): pass", "not True or a message"),
    ],
)
def test_refused(make_key, text, reference, words):
    with pytest.raises(InputError) as caught:
        make_key(text, reference)
    [problem] = caught.value.problems
    assert words in problem.message
    assert problem.place.line > 1
    assert not isinstance(caught.value, ReferenceDisagrees)


def test_every_disagreement_comes_at_once(make_key):
    cases = ("call: f(1)\nreturns: 2", "call: f(1)\nraises: ValueError", "call: f(1)\nprints: one", "call: now()")
    with pytest.raises(ReferenceDisagrees) as caught:
        make_key(spec(*cases), "import os\ndef f(x): return x\ndef now(): return os.urandom(8)")
    wanted = ["gives `1`, but the spec asks for `2`", "asks for `ValueError`", "`prints` states", "differs between two"]
    assert [words in each.message for words, each in zip(wanted, caught.value.problems, strict=True)] == [True] * 4
