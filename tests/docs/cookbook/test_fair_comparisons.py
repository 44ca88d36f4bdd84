"""Right answers that are written unusually, and wrong ones that are hard to see."""

import pytest

from grader.authoring.verify import verify
from grader.export.bundle.public_key import public_key
from grader.model.errors import InputError
from grader.model.results import Verdict
from tests.helpers.specs import spec

NODE = "class Node:\n    def __init__(self, value, next=None): self.value, self.next = value, next\n"
FIELDS = "{fields: [value, next]}"
PURSE = """
class Purse:
    def __init__(self, coins): self.coins = coins
    def spend(self, coins):
        if coins > self.coins: raise ValueError
        print('spent')
    def find(self, coin): return coin if coin <= self.coins else None
"""


@pytest.fixture
def case(make_key, grade):
    def case(text, reference, source, **task):
        return grade(make_key(spec(text, **task), reference), source).tasks[0].cases[0]

    return case


@pytest.mark.parametrize("ending", ["", "\n  print('not reached')"], ids=["last line", "earlier line"])
def test_an_exception_must_come_from_the_references_line_in_a_bundle_too(make_key, grade, ending):
    key = make_key(spec(f"code: |\n  purse = Purse(5)\n  purse.spend(9){ending}\nraises: ValueError"), PURSE)
    for each in (key, public_key(key, print)):
        assert grade(each, PURSE).mark == 1
        [early] = grade(each, PURSE.replace("self.coins = coins", "raise ValueError")).tasks[0].cases
        assert early.message.startswith("ValueError should come from ")
        assert "but it came from `purse = Purse(5)`." in early.message


def test_ioerror_is_oserror(case):
    assert case("call: f()\nraises: IOError", "def f(): raise IOError", "def f(): open('no')").verdict is Verdict.PASSED


@pytest.mark.parametrize(
    "node",
    [
        NODE + "    def __iter__(self): return self\n    def __next__(self): raise StopIteration\n",
        "from typing import NamedTuple\nclass Node(NamedTuple):\n    value: int\n    next: object = None\n",
        "class Node:\n    next = None\n    def __init__(*_): pass\n    value = property(lambda _: print(0) or 1)\n",
    ],
    ids=["iterator", "tuple", "a getter that prints"],
)
def test_fields_decide_whatever_else_the_class_is(case, node):
    assert case("code: Node(1)", NODE, node, compare=FIELDS).verdict is Verdict.PASSED


def test_another_class_is_named(case):
    source = NODE.replace("Node", "Link") + "Node = Link"
    assert "asks for a Node, and this is a Link" in case("call: Node(1)", NODE, source, compare=FIELDS).message


def test_a_member_of_another_enum_is_another_value(case):
    enums = "from enum import Enum\nFruit, Colour = Enum('Fruit', 'LIME'), Enum('Colour', 'LIME')\ndef f(): return "
    assert "got `Colour.LIME`" in case("call: f()", enums + "Fruit.LIME", enums + "Colour.LIME").message


def test_a_misspelt_field_is_refused(make_key):
    with pytest.raises(InputError, match='`fields` names "nxt"'):
        make_key(spec("call: Node(1, Node(2))", compare="{fields: [value, nxt]}"), NODE)


@pytest.mark.parametrize("field", ["_x", "__x"])
def test_a_property_stands_for_a_dataclasss_field(case, field):
    reference = "import dataclasses\n@dataclasses.dataclass\nclass Point:\n    x: int\n"
    source = f"class Point:\n    def __init__(self, x): self.{field} = x\n    x = property(lambda self: self.{field})\n"
    assert case("call: Point(1)", reference, source).verdict is Verdict.PASSED
    assert "got `Point(x=-1)`" in case("call: Point(1)", reference, source.replace("= x\n", "= -x\n")).message


@pytest.mark.parametrize(
    ("ending", "stated", "mark"),
    [
        ("purse.spend(1)", "", 1),
        ("purse.spend(1)", "\nreturns: None", 0),
        ("print(purse.find(1))\n  purse.find(9)", "", 0),
    ],
)
def test_a_final_method_may_return_something_unless_its_result_is_the_point(make_key, grade, ending, stated, mark):
    key = make_key(spec(f"code: |\n  purse = Purse(5)\n  {ending}{stated}"), PURSE)
    assert grade(key, PURSE.replace("'spent')", "'spent'); return 4").replace("None", "-1")).mark == mark


CHAIN = "__import__('functools').reduce(lambda rest, value: Node(value, rest), {}, None)"


@pytest.mark.parametrize(
    ("expected", "got", "words"),
    [
        (
            "[[0] * 50 for _ in range(9)]",
            "[[0] * 50] * 8 + [[0] * 49 + [1]]",
            "`result[8][49]`, which should be `0`, and",
        ),
        ("'a' * 300 + 'bc'", "'a' * 300 + 'c'", "`result[300:]`, which should be `'bc'`, and is `'c'`"),
        (
            CHAIN.format("range(30)"),
            CHAIN.format("[7, *range(1, 30)]"),
            "`result(.next × 29).value`, which should be `0`",
        ),
        ("numpy.zeros((0, 3))", "numpy.zeros(0)", "shape should be (0, 3), and is (0,)."),
        ("iter(int, 1)", "iter([0] * 70)", "It should go on, but it stops after 70 items."),
        ("iter([0])", "iter(int, 1)", "It should stop after 1 item, but it goes on."),
        ("[{'a': 1, 'b': 2}]", "[{'b': 2, 'a': 1}]", "also asks for their order"),
    ],
    ids=["grid", "string", "chain", "shape", "ends", "endless", "inner dict"],
)
def test_a_difference_that_is_hard_to_see_is_put_in_words(case, expected, got, words):
    head = f"{NODE}{'import numpy' * ('numpy' in got)}\ndef f(): return "
    assert (
        words
        in case("call: f()", head + expected, head + got, compare="{fields: [value, next], dict_order: same}").message
    )


def test_an_address_is_not_quoted(case):
    result = case("code: print(Node(1))", NODE + "    def __str__(self): return 'one'", NODE)
    assert "`'<work.Node object at 0x…>'`" in result.message


@pytest.mark.parametrize(("text", "verdict"), [("trimmed", Verdict.PASSED), ("exact", Verdict.WRONG_OUTPUT)])
def test_a_byte_order_mark_counts_only_in_exact_text(case, text, verdict):
    reference = "def f(): open('out.txt', 'w', encoding='utf-8').write('a')"
    source = reference.replace("utf-8", "utf-8-sig")
    assert case("call: f()\nwrites: [out.txt]", reference, source, compare=f"{{text: {text}}}").verdict is verdict


def test_a_checker_judges_a_written_file(make_key, grade):
    source = "def f(): open('out.txt', 'w').write('{\"a\": 1}')\n"
    checker = (
        "import json\ndef same(_, text, right): return bool(text) and json.loads(text) == json.loads(right) or 'No.'"
    )
    key = make_key(spec("call: f()\nwrites: [out.txt]\ncheck: same"), source + checker)
    answers = source.replace(": 1", ":1"), source.replace(": 1", ": 2"), "def f(): pass"
    assert [grade(key, each).mark for each in answers] == [1, 0, 0]


@pytest.mark.parametrize(
    ("cases", "compare", "warned"),
    [
        (["call: f(1)"], "{}", True),
        (["call: f(1)"], "{tolerance: 0}", False),
        (["call: f(1)", "call: f(1e40)"], "{}", False),
    ],
)
def test_verify_warns_of_answers_that_the_tolerance_swallows(make_key, sandbox, cases, compare, warned):
    key = make_key(spec(*cases, compare=compare), "def f(hertz): return 6.6e-34 * hertz")
    assert any("absolute tolerance" in remark.message for remark in verify(key.spec, sandbox)) == warned
