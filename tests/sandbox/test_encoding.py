"""Values keep their content, their cycles and their identity on the way out of the sandbox."""

import json
import math
import random
from collections import deque
from decimal import Decimal
from fractions import Fraction

import pytest

from grader.model.values import Node, read_table, write_table
from grader.sandbox.child.rebuild import rebuild
from tests.helpers.running import outcomes

HEAD = (
    "from collections import deque\nfrom decimal import Decimal\nfrom fractions import Fraction\nfrom math import *\n"
)
SCALARS = [
    *("None", "True", "False", "0", "-1", "2**53 + 1", "2**256 - 1", "2**256", "-(2**256)", "7**9000"),
    *("0.1", "-0.0", "1.0", "5e-324", "1.7976931348623157e308", "inf", "-inf", "1.5 - 2j"),
    *("''", "'result'", r"'\0\n\"\\'", "'é学😀'", r"'\ud800'", r"'\udc00x'", "b''", r"b'\0\xff'"),
    *("Fraction(-1, 3)", "Decimal('2.5')"),
]
MUTABLE = (list, dict, set)


def statements(chance):
    """Builds a graph in `v`. Containers are filled after they are made, so they share parts and hold each other."""
    size = chance.randint(1, 9)
    kinds = chance.choices(["list", "dict", "set", "tuple"], k=size)

    def key(depth=2):
        inner = f"[{', '.join(key(depth - 1) for _ in range(chance.randrange(3)))}]" if depth else ""
        return f"{chance.choice(['tuple', 'frozenset'])}({inner})" if chance.random() < 0.3 else chance.choice(SCALARS)

    def item(made):
        if made and chance.random() < 0.5:
            return f"v[{chance.randrange(made)}]"
        return chance.choice([key(), key(), "nan", f"deque([{key()}])"])

    yield "v = []"
    for at, kind in enumerate(kinds):
        yield f"v.append(({item(at)}, {item(at)}))" if kind == "tuple" else f"v.append({kind}())"
    for at in chance.choices(range(size), k=3 * size):
        fill = {"list": f".append({item(size)})", "dict": f"[{key()}] = {item(size)}", "set": f".add({key()})"}
        yield f"v[{at}]{fill.get(kinds[at], '')}"


def shape(value, numbers):
    """Equal for two values with the same types, contents and order, whose mutable parts are shared alike."""
    kind = type(value)
    if kind in MUTABLE:
        if id(value) in numbers:
            return numbers[id(value)]
        numbers[id(value)] = len(numbers)
    if kind is dict:
        return kind, [(shape(key, numbers), shape(item, numbers)) for key, item in value.items()]
    if kind in (set, frozenset):
        return kind, sorted(repr(shape(item, numbers)) for item in value)
    if kind in (list, tuple, deque):
        return kind, [shape(item, numbers) for item in value]
    assert kind in (type(None), bool, int, float, complex, str, bytes, Fraction, Decimal)
    return kind, hex(value) if kind is int else repr(value)


@pytest.mark.parametrize("seed", range(4))
def test_random_graphs_make_the_round_trip(sandbox, seed):
    chance = random.Random(seed)
    makers = ["\n".join(statements(chance)) for _ in range(60)]
    source = HEAD + "def make(text):\n    exec(text, globals())\n    return v\n"
    for maker, outcome in zip(makers, outcomes(sandbox, source, [f"make({maker!r})" for maker in makers]), strict=True):
        exec(HEAD + maker, made := {})
        table = write_table([outcome.value])
        assert write_table(read_table(json.loads(table))) == table
        [rebuilt] = rebuild(f"[{table}]")
        assert shape(rebuilt, {}) == shape(made["v"], {}), maker


def test_one_object_is_one_node_and_equal_objects_are_two(sandbox):
    source = "def ring():\n    a = []\n    a.append((a,))\n    return a"
    shared, separate, ring = (each.value for each in outcomes(sandbox, source, ["[[0]] * 2", "[[0], [0]]", "ring()"]))
    assert shared.items[0] is shared.items[1]
    assert separate.items[0] is not separate.items[1]
    assert ring.items[0].items[0] is ring


def test_a_subclass_is_read_through_its_base(sandbox):
    source = """
        def lying(base, value):
            lies = dict.fromkeys(['__iter__', 'items', '__len__', '__int__', '__float__', '__str__', '__repr__'])
            return type('Liar', (base,), {name: lambda *_: 1 / 0 for name in lies})(value)
    """
    values = [[1, 2], (1,), {1: 2}, {3}, 7, math.pi, "text", b"raw"]
    seen = outcomes(sandbox, source, [f"lying({type(value).__name__}, {value!r})" for value in values])
    assert [rebuild(f"[{write_table([outcome.value])}]")[0] for outcome in seen] == values
    assert {outcome.value.type for outcome in seen if isinstance(outcome.value, Node)} == {"Liar"}


@pytest.mark.parametrize("brackets", ["[]", "()"])
def test_the_deepest_value_allowed_is_rebuilt_for_a_checker(sandbox, brackets):
    wrap = f"{brackets[0]}value,{brackets[1]}"
    source = f"def deep():\n    value = 0\n    for _ in range(1000):\n        value = {wrap}\n    return value"
    [outcome] = outcomes(sandbox, source, ["deep()"])
    [value] = rebuild(f"[{write_table([outcome.value])}]")
    for _ in range(1000):
        [value] = value
    assert value == 0


def test_an_array_is_rebuilt_with_its_shape(sandbox):
    [outcome] = outcomes(sandbox, "import numpy", ["(numpy.arange(8).reshape(2, 2, 2) * 1j,)"])
    [(array,)] = rebuild(f"[{write_table([outcome.value])}]")
    assert array.shape == (2, 2, 2) and array[1, 1, 1] == 7j
