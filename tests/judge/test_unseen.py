"""What can't be seen doesn't pass: it is observed, or the spec is refused."""

import json

import pytest

from grader.model.errors import InputError
from grader.model.results import Verdict

SETUP = """
import array, collections, functools, io, queue, random, xml.etree.ElementTree as xml
def line(*items):
    made = queue.Queue()
    [made.put(item) for item in items]
    return made
class Pile(list):
    def __init__(self):
        self.taken = 0
class Disc:
    def __init__(self):
        self.radius, self.waiting = 2, line(1)
    @functools.cached_property
    def area(self):
        return self.radius ** 2
def frame(rows):
    import pandas
    return pandas.DataFrame({'a': range(rows), 'b': [0.5, float('nan')] * (rows // 2), 'c': 'x'})
"""
# An argument, something harmless to do with it, and a change.
ARGUMENTS = [
    ("line(1, 2)", "x.qsize()", "x.get()"),
    ("line(1, 2)", "[x.put(x.get()) for _ in 'ab']", "x.put(x.get())"),
    ("[{'k': line(1)}]", "x[0]['k'].empty()", "x[0]['k'].put(1)"),
    ("random.Random(1)", "x.getstate()", "x.random()"),
    ("io.StringIO('ab')", "x.getvalue()", "x.write('c')"),
    ("iter([1, 2])", "x.__length_hint__()", "next(x)"),
    ("xml.fromstring('<a><b/></a>')", "x.find('b')", "x[0].set('k', 'v')"),
    ("collections.ChainMap({1: 2})", "x[1]", "x[3] = 4"),
    ("collections.UserList([1])", "x + [2]", "x.append(2)"),
    ("array.array('i', [1])", "x.tolist()", "x[0] = 2"),
    ("[__import__('sys').stdout]", "x[0].flush()", "x.clear()"),
    ("Pile()", "len(x)", "x.taken += 1"),
    ("Disc()", "x.area", "x.waiting.get()"),
    ("set(range(50))", "x.update(range(99, 999)); x.difference_update(range(99, 999))", "x.add(99)"),
    ("frame(4)", "x.values, x['a'].mean(), x.index.is_unique, x.groupby('c').size(), str(x)", "x.loc[0, 'a'] = 7"),
    ("frame(4)", "x.dropna()", "x.sort_values('a', ascending=False, inplace=True)"),
    ("frame(4)", "x.assign(d=1)", "x['d'] = 1"),
    ("frame(4)", "x.rename(columns=str.upper)", "x.columns = ['p', 'q', 'r']"),
    ("frame(4)", "x.describe()", "x.attrs['unit'] = 'm'"),
    ("frame(4).groupby('c')", "x.sum(), x.groups, list(x)", "x.obj['a'] = 0"),
    ("__import__('PIL.Image').Image.new('L', (2, 2))", "x.resize((1, 1))", "x.putpixel((0, 0), 9)"),
    ("frame(4)['b']", "x.fillna(0)", "x.fillna(0, inplace=True)"),
    ("frame(100_000)", "x.describe()", "x.loc[77_777, 'c'] = 'y'"),
]


def spec(case, extra=""):
    task = f"{{function: look, arguments: {{x: unchanged}}, {extra} cases: [{json.dumps(case)}]}}"
    return f"limits: {{seconds: 10}}\nsetup: {json.dumps(SETUP)}\ntasks: [{task}]"


def look(body):
    return f"def look(x):\n    {body}\n    return 1"


@pytest.mark.parametrize(("argument", "harmless", "change"), ARGUMENTS)
def test_a_change_to_any_kind_of_value_is_seen(make_key, grade, argument, harmless, change):
    key = make_key(spec({"call": f"look({argument})"}), look("pass"))
    kept, changed = (grade(key, look(body)).tasks[0].cases[0] for body in (harmless, change))
    assert (kept.verdict, changed.verdict) == (Verdict.PASSED, Verdict.WRONG_MUTATION), kept.message
    assert "changed `x`" in changed.message


@pytest.mark.parametrize(
    "case",
    [
        {"code": "xs = [3, 1]\nprint(look(xs))"},
        {"code": "xs = list(range(200_000, 0, -1))\nlook(xs)"},
        {"code": "xs = [3, 1]\nlook(x=xs)"},
        {"call": "list(map(look, [[3, 1]]))"},
        {"call": "sum(look([3, 1] if n == 80 else [1]) for n in range(90))"},
    ],
)
def test_it_is_seen_in_every_call_of_any_kind_of_case(make_key, grade, case):
    key = make_key(spec(case), look("pass"))
    assert [grade(key, look(body)).mark for body in ("sorted(x)", "x.sort()")] == [1, 0]


def test_a_snippet_may_change_its_own_data_between_calls(make_key, grade):
    key = make_key(spec({"code": "xs = [1]\nlook(xs)\nxs.append(2)\nlook(xs)\nxs.clear()\nxs"}), look("pass"))
    assert grade(key, look("pass")).mark == 1


def test_fields_do_not_hide_the_rest_of_an_argument(make_key, grade):
    node = "class Node:\n    def __init__(self, value, rest=None):\n        self.value, self.rest = value, rest\n"
    key = make_key(spec({"call": "look(Node(1, Node(2)))"}, "compare: {fields: [value]},"), node + look("pass"))
    assert [grade(key, node + look(body)).mark for body in ("x._cache = 1", "x.rest = None")] == [1, 0]


@pytest.mark.parametrize("argument", ["queue.SimpleQueue()", "[(n for n in [1])]", "open(__file__)"])
def test_state_that_cannot_be_seen_is_refused(make_key, argument):
    with pytest.raises(InputError, match=r"state the grader can't see.*`x: free`"):
        make_key(spec({"call": f"look({argument})"}), look("pass"))


def test_a_contract_that_no_call_reaches_is_refused(make_key):
    with pytest.raises(InputError, match="its contract is never checked"):
        make_key(spec({"call": "[each([1]) for each in [look]]"}), look("pass"))


@pytest.mark.parametrize(("rule", "right", "wrong"), [("none", "None", "x"), ("new", "x[:]", "x")])
def test_a_rule_for_the_result_holds_in_a_snippet(make_key, grade, rule, right, wrong):
    cases = '[{code: "xs = [1]\\nf(xs)\\nprint(xs)"}]'
    key = make_key(f"tasks: [{{function: f, result: {rule}, cases: {cases}}}]", f"def f(x): return {right}")
    assert [grade(key, f"def f(x): return {result}").mark for result in (right, wrong)] == [1, 0]


def test_a_new_bytearray_is_not_the_argument(make_key, grade):
    key = make_key("tasks: [{function: f, result: new, cases: [{call: f(bytearray(2))}]}]", "def f(x): return x[:]")
    assert grade(key, "def f(x): return x").mark == 0


@pytest.mark.parametrize(
    ("reference", "student", "mark"),
    [
        ("{k: v[:] for k, v in x.items()}", "dict(x)", 0),
        ("{k: v[:] for k, v in x.items()}", "{k: list(x[k]) for k in reversed(x)}", 1),
        ("{'a': x['a'], 'b': x['b'][:]}", "{'b': x['b'][:], 'a': x['a']}", 1),
        ("{'a': x['a'], 'b': x['b'][:]}", "{'b': x['b'], 'a': x['a'][:]}", 0),
    ],
)
def test_a_separate_result_shares_no_more_with_its_argument_than_the_references(
    make_key, grade, reference, student, mark
):
    case = json.dumps({"call": "f(dict(a=[1], b=[2]))"})
    key = make_key(
        f"tasks: [{{compare: {{sharing: separate}}, id: t, cases: [{case}]}}]", f"def f(x): return {reference}"
    )
    assert grade(key, f"def f(x): return {student}").mark == mark


@pytest.mark.parametrize(
    ("setup", "call", "right", "wrong"),
    [
        ("class Odd(Exception): pass", "f(1)", "return Odd(x)", "return Odd(0)"),
        ("class Pile(list): taken = 0", "f(Pile())", "x.taken = 1; return x", "x.taken = 2; return x"),
    ],
)
def test_a_given_class_is_compared_by_all_that_it_holds(make_key, grade, setup, call, right, wrong):
    task = f"{{function: f, arguments: {{x: free}}, cases: [{{call: {call}}}]}}"
    key = make_key(f"setup: {json.dumps(setup)}\ntasks: [{task}]", f"def f(x): {right}")
    assert [grade(key, f"def f(x): {body}").mark for body in (right, wrong)] == [1, 0]


NODE = "class Node:\n    def __init__(self): self.val, self.next = 'value', None\ndef f(): return Node()"
QUEUE = "import queue\ndef f(): return queue.Queue()\ndef same(args, result, expected): return result == expected"


@pytest.mark.parametrize(
    ("text", "reference", "said"),
    [
        ("tasks: [{id: t, compare: {fields: [value, next]}, cases: [{call: f()}]}]", NODE, '`fields` names "value"'),
        ("tasks: [{id: t, check: same, cases: [{call: f()}]}]", QUEUE, "a Queue with nothing in it"),
        ("tasks:\n- id: t\n  cases:\n  - call: f()\n    returns: |\n      object()", None, "would compare"),
        ("tasks: [{id: t, cases: [{code: x = blueprint(1)}]}]", "def blueprint(n): return n", "compares nothing"),
        ("tasks: [{id: t, cases: [{code: \"x = f('assert')\"}]}]", None, "compares nothing"),
    ],
)
def test_a_case_that_any_answer_would_pass_is_refused(make_key, text, reference, said):
    with pytest.raises(InputError, match=said):
        make_key(text, reference)
