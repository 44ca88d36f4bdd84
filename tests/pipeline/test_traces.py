"""The steps of a failing case, from the real sandbox."""

import json
import random
import textwrap
from collections import Counter
from dataclasses import replace

import pytest

from grader.formats.records import dump_record, load_record
from grader.model.observation import Observation
from grader.model.results import CaseResult, Verdict
from grader.model.traces import Result, StepKind, Unit
from grader.pipeline import tracing
from grader.report.json_results import submission_json
from grader.report.view import student_view
from grader.sandbox.session import Session
from tests.helpers.hand_ins import notebook


@pytest.fixture
def failed(make_key, grade):
    """`failed(case, source)` gives the result of a task's only case, which must fail."""

    def failed(case, source, reference=None, files=None, **task):
        case = {"call": case, "returns": "'never'"} if isinstance(case, str) else case
        task = {"id": "t", "cases": [case], "limits": {"seconds": 0.1}} | task
        key = make_key(f"tasks: [{json.dumps(task)}]", reference, files)
        [result] = grade(key, source).tasks[0].cases
        assert result.verdict is not Verdict.PASSED
        return result

    return failed


def story(trace):
    """Each step as its line or kind, and what it did."""
    told = []
    for step in trace.steps:
        did = [f"{each.name}={each.value}" for each in step.variables]
        did += [f"{name} {text!r}" for name, text in (("printed", step.printed), ("typed", step.typed)) if text]
        did += [f"{step.result} {step.value.value}" if step.value else step.result] if step.result else []
        start = step.location.line if step.kind is StepKind.LINE else step.kind
        told.append(" ".join(map(str, [start, *did])))
    return told


def folds(trace):
    return [(step.left_out, step.unit) for step in trace.steps if step.kind is StepKind.FOLD]


def test_lines_variables_printing_helpers_and_the_return(failed):
    source = """
        import statistics
        def double(n):
            return 2 * n
        def f(a):
            total = 0
            for x in a:
                if x > 1:
                    total += double(x)
            print("mean",
                  statistics.mean([y for y in a]))
            return total
    """
    assert story(failed("f((1, 3))", source).trace) == [
        *("call a=(1, 3)", "5 total=0", "6 x=1", "7 false", "6 x=3", "7 true", "8", "call n=3", "3 returned 6"),
        *("back total=6", "6 exhausted", "9 printed 'mean 2\\n'", "11 returned 6"),
    ]


def test_an_error_is_shown_once_where_it_began(failed):
    source = "def g(key):\n    return {}[key]\ndef f(n):\n    g(n)"
    assert story(failed("f('k')", source).trace) == ["call n='k'", "4", "call key='k'", "2 raised KeyError: 'k'"]


def test_whose_each_object_is_and_where_it_changes(failed):
    source = """
        def grow(xs):
            xs.append(0)
        def f(rows, n, seen=[]):
            same = rows
            row = rows[0]
            grow(seen)
            grow(row)
            rows = rows[1:]
            rows.append(n)
            rows[0].pop()
    """
    steps = failed("f([[1], [2]], 5)", source).trace.steps
    owned = {(each.name, each.part) for step in steps for each in step.variables if each.argument and not each.left}
    assert owned == {("rows", False), ("same", False), ("row", True), ("xs", True)}
    changes = [(step.location.line, each.value) for step in steps for each in step.mutated]
    assert changes == [(2, "[[1, 0], [2]]"), (10, "[[1, 0], []]")]
    assert [(step.location.line, each.name) for step in steps for each in step.variables if each.left] == [(8, "rows")]


def test_a_change_beyond_what_is_shown_keeps_its_round(failed):
    source = "def f(a):\n    for i in range(100):\n        if i == 50:\n            a[150] = -1"
    trace = failed("f(list(range(300)))", source).trace
    assert [step.location.line for step in trace.steps if step.mutated] == [4]
    assert folds(trace) == [(47, Unit.ROUND), (47, Unit.ROUND)]
    assert max(len(each.value) for step in trace.steps for each in step.variables) < 100


def test_two_calls_with_other_lists_change_nothing(failed):
    source = "def f(a):\n    return a[0]\nprint(f([1]), f([2]))"
    trace = failed({"input": [], "prints": "3"}, source).trace
    assert story(trace)[-1] == "back printed '1 2\\n'"
    assert not any(step.mutated for step in trace.steps)


def test_a_long_run_reaches_its_last_rounds_and_its_return(failed):
    source = """
        def f(n):
            total = 0
            for i in range(n):
                for j in range(n):
                    total += 1
            return total
    """
    trace = failed("f(160)", source).trace
    assert (trace.cut, trace.lines_run) == (False, 160 * (2 * 160 + 2) + 3)
    assert story(trace)[-5:] == ["4 j=159", "5 total=25600", "4 exhausted", "3 exhausted", "6 returned 25600"]
    assert set(folds(trace)) == {(156, Unit.ROUND)} and len(trace.steps) < 60


def test_a_run_over_large_values_reaches_its_end(failed):
    source = "def f(grid):\n    for row in grid:\n        row[0] = 1\n    return len(grid)"
    trace = failed("f([[0] * 500 for _ in range(500)])", source).trace
    assert story(trace)[-1] == "4 returned 500"
    assert next(step for step in trace.steps if step.mutated).location.line == 3


@pytest.mark.parametrize(
    ("end", "told"),
    [("return i", "5 returned 3000"), ("pass", "end returned None"), ("[][i]", "5 raised IndexError")],
)
def test_one_too_long_to_record_shows_its_first_rounds_and_its_end(failed, monkeypatch, end, told):
    monkeypatch.setattr(tracing, "_MOST_EVENTS", 2000)
    trace = failed("f(3000)", f"def f(n):\n    i = 0\n    while i < n:\n        i += 1\n    {end}").trace
    *start, last = story(trace)
    assert start == ["call n=3000", "2 i=0", "3 true", "4 i=1", "3 true", "4 i=2", "fold i=3000"]
    assert last.startswith(told) and not trace.cut


LOAD = """
def load(n):
    words = []
    for i in range(n):
        words.append(same(i))
    print("loaded")
    return words[:2]
def same(i):
    return i
"""


@pytest.mark.parametrize("size", [2, 1000])
def test_what_only_builds_an_argument_is_one_step(failed, size):
    trace = failed(f"f(load({size}))", f"{LOAD}def f(a):\n    return a.pop()").trace
    assert story(trace) == ["fold printed 'loaded\\n' returned [0, 1]", "call a=[0, 1]", "10 a=[0] returned 1"]


def test_an_error_in_what_builds_an_argument_is_shown(failed):
    trace = failed("f(load('x'))", f"{LOAD}def f(a):\n    return a").trace
    assert story(trace)[-1].startswith("3 raised TypeError")


def test_a_long_helper_that_returns_is_not_taken_for_the_endless_loop(failed):
    trace = failed("f()", f"{LOAD}def f():\n    a = load(1000)\n    while a:\n        a[0] = 0").trace
    assert "6 returned [0, 1]" in story(trace) and trace.repetition.location.line == 11


def test_a_run_that_returns_too_deep_a_value_is_not_called_stuck(failed):
    trace = failed("f(1100)", "def f(n):\n    a = []\n    for i in range(n):\n        a = [a]\n    return a").trace
    assert trace is None


def test_a_helper_that_never_returns_is(failed):
    trace = failed("f()", "def g(n):\n    while n:\n        n = 1\ndef f():\n    g(1)").trace
    assert trace.repetition.location.line == 2


def test_an_if_on_one_line_says_how_it_came_out(failed):
    source = """
        def f(a):
            for x in a:
                if x == 0: continue
                if x == 9: return x
                if x == 1: y = 1
                else: y = 2
                if x == 2: break
            if y: y = 5
            return y
    """
    assert story(failed("f((0, 1, 2))", source).trace)[1:] == [
        *("2 x=0", "3 true", "2 x=1", "3 false", "4 false", "5 y=1 true", "7 false"),
        *("2 x=2", "3 false", "4 false", "5 false", "6 y=2", "7 true", "8 y=5 true", "9 returned 5"),
    ]


def test_a_part_that_is_taken_out_is_still_followed(failed):
    source = "def f(a):\n    rest = a.pop()\n    a.append([])\n    own = a.pop()\n    own += [1]\n    rest += [3]"
    steps = failed("f([1, [2]])", source).trace.steps
    changes = [(step.location.line, each.value, each.former) for step in steps for each in step.mutated]
    assert changes == [(2, "[1]", False), (3, "[1, []]", False), (4, "[1]", False), (6, "[2, 3]", True)]


def test_deep_recursion_keeps_its_first_and_last_calls(failed):
    trace = failed("f(990)", "def f(n):\n    if n == 0:\n        return 0\n    return 1 + f(n - 1)").trace
    assert [each for each in story(trace) if each.startswith("call")] == [f"call n={n}" for n in (990, 989, 988, 1, 0)]
    assert folds(trace) == [(986, Unit.DEEPER_CALL), (986, Unit.RETURN)]
    assert story(trace)[-1] == "back returned 990"


def test_an_endless_loop_shows_what_never_changes_even_under_a_bare_except(failed):
    source = """
        def f(low, high):
            tries = 0
            while low < high:
                try:
                    low = (low + high) // 2
                    tries += 1
                except:
                    pass
    """
    case = failed("f(0, 6)", source)
    stuck = case.trace.repetition
    assert (case.verdict, stuck.location.line, stuck.since, stuck.changing) == (Verdict.TIMEOUT, 3, 4, ("tries",))
    assert [(each.name, each.value) for each in stuck.same] == [("low", "5"), ("high", "6")]
    assert failed("f(0, 6)", source).trace == case.trace


def test_endless_recursion_shows_the_argument_that_stays(failed):
    stuck = failed("f([1, 2], 0)", "def f(a, n):\n    return f(a[1:], n + 1)").trace.repetition
    assert (stuck.unit, stuck.since, stuck.same[0].value, stuck.changing) == (Unit.CALL, 3, "[]", ("n",))


@pytest.mark.parametrize("line", ["print('x' * 2000)", "a = a + a"])
def test_a_loop_that_soon_passes_another_limit_has_steps(failed, line):
    case = failed("f('ab')", f"def f(a):\n    while a:\n        {line}", limits={"memory_mb": 100})
    assert case.limit and case.trace.repetition.location.line == 2


def test_values_are_shown_without_running_or_draining_them(failed):
    source = """
        calls = []
        class Spy(list):
            def __repr__(self): calls.append(1)
            def __iter__(self): calls.append(2)
            def __eq__(self, other): calls.append(3)
        class Node:
            __slots__ = ("next",)
            size = property(lambda self: calls.append(4))
        def f():
            spy, items, node = Spy([1]), iter([7]), Node()
            node.next = node
            text = str(object())
            return next(items), calls
    """
    assert story(failed("f()", source).trace)[1:] == [
        *("10 spy=Spy([1]) items=<list_iterator> node=Node()", "11 node=Node(next=Node(…))"),
        *("12 text='<object object>'", "13 returned (7, [])"),
    ]


def test_a_snippet_shows_methods_with_the_fields_of_self(failed):
    source = """
        class Till:
            def __init__(self):
                self.coins = []
            def __repr__(self):
                return "a till"
            def add(self, coin):
                self.coins.append(coin)
        def count(till):
            return len(till.coins)
    """
    case = {"code": "till = Till()\ntill.add(5)\ncount(till)", "returns": "9"}
    assert story(failed(case, source, function="count").trace) == [
        *("call", "3 self.coins=[]", "call coin=5 self.coins=[]", "7 self.coins=[5]", "end no_return None"),
        *("call till=Till(coins=[5])", "9 returned 1"),
    ]


def test_a_program_with_typed_lines_and_a_module_of_its_own(failed):
    files = {
        "work.py": "import tools\nage = int(input('Age? '))\nprint(tools.older(age))",
        "tools.py": "STEP = 2\ndef older(n):\n    return n + STEP",
    }
    trace = failed({"input": ["7"], "prints": "Age? 7\n8"}, files).trace
    assert story(trace) == [
        *("2 age=7 printed 'Age? ' typed '7\\n'", "3", "call n=7", "3 returned 9", "back printed '9\\n'"),
    ]
    assert [step.location.file for step in trace.steps if step.kind is StepKind.LINE][1:] == ["work.py", "tools.py"]


def test_a_dialogue_that_keeps_asking(failed):
    checks = {"checks.py": "def answer(screen):\n    return 'no' if len(screen) < 30 else None"}
    source = "while True:\n    try:\n        word = input('Go? ')\n    except EOFError:\n        pass"
    case = failed({"reply": "answer", "matches": ["Bye"]}, source, files=checks, checks="checks.py")
    assert "3 word='no' printed 'Go? ' typed 'no\\n'" in story(case.trace)
    assert (case.limit, case.trace.cut) == ("replies", True)


def test_a_session_ends_with_its_first_wrong_line(failed):
    case = {"doctest": ">>> f(1)\n1\n>>> f(2)\n4\n>>> f(3)\n9\n"}
    assert story(failed(case, "def f(n):\n    return n").trace) == [
        *("call n=1", "2 returned 1", "call n=2", "2 returned 2"),
    ]


def test_a_generator_and_a_lambda(failed):
    source = "half = lambda n: n // 2\ndef f(n):\n    yield half(n)\n    yield 0"
    assert story(failed("f(4)", source).trace) == [
        *("call n=4", "3", "call n=4", "1 returned 2", "back yielded 2", "resume", "4 yielded 0"),
    ]


def test_a_generated_case_is_shown_on_its_smallest_input(failed):
    case = {"generate": {"a": "lists(integers(0, 9), max_size=9)"}, "count": 20}
    result = failed(case, "def f(a):\n    return len(a[:2])", "def f(a):\n    return len(a)", function="f")
    assert (result.test, story(result.trace)) == ("f([0, 0, 0])", ["call a=[0, 0, 0]", "2 returned 2"])


@pytest.mark.parametrize(
    "source",
    [
        "def f(:",
        "def g():\n    return 1",
        "import sys\ndef f():\n    return sys.gettrace() and 'never'",
        "import sys\ndef f():\n    sys.settrace(None)\n    return 1",
    ],
    ids=["syntax", "missing", "right the second time", "ends the recording"],
)
def test_no_steps(failed, source):
    assert failed("f()", source).trace is None


def test_no_steps_of_a_call_that_is_right_alone(failed):
    case = {"generate": {"n": "integers(1, 99)"}, "count": 5}
    source = "def f(n, seen=[]):\n    seen.append(n)\n    return sum(seen)"
    result = failed(case, source, "def f(n):\n    return n", function="f")
    assert "right on its own" in result.message and result.trace is None


def test_given_code_and_hidden_data_stay_out_of_a_public_trace(make_key, grade):
    spec = """
        files: [given.py]
        setup: |
          SECRET = [8675309]
          def lend(n):
              private = n + 1
              return private
        tasks:
          - id: t
            cases: [{call: "f([1])", returns: "0"}, {call: f(SECRET), returns: "0", hidden: true}]
    """
    given = "class Safe:\n    def __init__(self):\n        self.door, self._code = 1, 8675309"
    source = "from given import Safe\ndef f(a):\n    safe = Safe()\n    return lend(a[0]) if a else SECRET"
    result = grade(make_key(spec, files={"given.py": given}), source)
    public, hidden = result.tasks[0].cases
    assert story(public.trace) == ["call a=[1]", "3 safe=Safe(door=1)", "4 returned 2"]
    assert story(hidden.trace)[0] == "call a=[8675309]"
    assert "8675309" not in submission_json(student_view(result))


def test_tables_arrays_and_turtles_are_summed_up(failed):
    source = """
        import numpy, pandas
        def f(table, values):
            table["b"] = table["a"] * 2
            column = table["b"]
            values = values[1:]
            values[0] = 9
    """
    setup = "import numpy, pandas"
    trace = failed("f(pandas.DataFrame({'a': [1, 2]}), numpy.arange(3))", source, setup=setup, limits={}).trace
    assert story(trace)[1:5] == [
        *("3 table=<DataFrame of 2 rows; columns a, b>", "4 column=<Series of 2 rows: 2, 4>"),
        *("5 values=array([1, 2])", "6 values=array([9, 2])"),
    ]
    assert [each.argument for step in trace.steps for each in step.mutated] == ["table", "values"]
    assert not any(each.left for step in trace.steps for each in step.variables)

    drawing = "import turtle\ndef f():\n    pen = turtle.Turtle()\n    pen.forward({})"
    case = failed({"call": "f()", "draws": "turtle"}, drawing.format(30), drawing.format(90), limits={})
    assert story(case.trace)[2] == "4 pen=<Turtle at (30, 0), heading 0>"


def test_a_notebook_is_traced_in_the_terminal_by_cell(write, run):
    spec = "format: 1\nfile: work.ipynb\ntasks: [{id: t, cases: [{call: f(), returns: '2'}]}]"
    write({"spec.yaml": spec, "work.ipynb": notebook("x = 1", "md:Text", "def f():\n    return x")})
    assert "in cell 3:\n    2 │ return x" in run("check", "spec.yaml", "work.ipynb").stdout


def test_a_trace_survives_the_cache(failed):
    case = failed("f([1])", "def f(a):\n    a.pop()\n    while not a:\n        a = []")
    assert case.trace.repetition and load_record(CaseResult, dump_record(case)) == case


def test_a_damaged_recording_costs_only_the_steps(make_key, grade, monkeypatch):
    key = make_key("tasks: [{id: t, cases: [{call: 'f([1, 2])', returns: '0'}]}]")
    source = textwrap.dedent("""
        def g(x):
            return 1 / x
        def f(a):
            for x in a:
                a[0] = g(x)
    """)
    chance, observe, outcomes = random.Random(14), Session.observe, Counter()

    def damage(data):
        at = chance.choice(list(data) if isinstance(data, dict) else range(len(data)))
        if isinstance(data[at], list) and data[at] and chance.random() < 0.9:
            damage(data[at])
        else:
            data[at] = chance.choice([None, -1, -3, -7, -99, 0, 3, 10**9, "\ud800", [], {}, 1.5, True])

    def damaged(self, program, steps, **options):
        seen = observe(self, program, steps, **options)
        if not steps[0].traced:
            return seen
        recording = json.loads(seen[0].outcome.recording)
        damage(recording)
        return [Observation(json.dumps(json.loads(seen[0].wire) | {"recording": json.dumps(recording)}))]

    [sound] = grade(key, source).tasks[0].cases
    assert sound.trace.steps[-1].result is Result.NO_RETURN
    monkeypatch.setattr(Session, "observe", damaged)
    for _ in range(30):
        [case] = grade(key, source).tasks[0].cases
        assert (
            replace(case, trace=sound.trace)
            == sound
            == replace(load_record(CaseResult, dump_record(case)), trace=sound.trace)
        )
        outcomes[case.trace is None] += 1
    assert len(outcomes) == 2
