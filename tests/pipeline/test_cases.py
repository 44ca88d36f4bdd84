"""A submission and what it earns, through the real sandbox."""

from fractions import Fraction

import pytest

from grader.model.results import Channel, Status, Verdict
from tests.helpers.specs import DROP, LINKED, spec


@pytest.fixture
def case(make_key, grade):
    def case(text, reference, source, given=None, **task):
        return grade(make_key(spec(text, **task), reference, given), source).tasks[0].cases[0]

    return case


def marked(shown):
    return [shown.text[start:end] for start, end in shown.marked]


@pytest.mark.parametrize(
    ("expected", "got", "compare", "passes"),
    [
        ("[0.3]", "[0.1 + 0.2]", "{}", True),
        ("float('nan')", "float('nan')", "{}", True),
        ("1", "True", "{}", True),
        ("[1]", "[1.0]", "{types: strict}", False),
        ("[1]", "(1,)", "{}", False),
        ("10**17 + 1", "1e17", "{}", False),
        ("10**400", "10**400 + 1", "{}", False),
        ("1000.0", "1000.01", "{tolerance: 0.01}", True),
        ("1000.0", "1001.0", "{tolerance: 0.01}", False),
        ("1000.0", "1001.0", "{tolerance: {relative: 0.01}}", True),
        ("[(1, 2), (3, 4)]", "[(3, 4), (1, 2)]", "{order: any}", True),
        ("[(1, 2)]", "[(2, 1)]", "{order: any}", False),
        ("[1, 1, 2]", "[1, 2, 2]", "{order: any}", False),
        ("{'a': 1, 'b': 2}", "{'b': 2, 'a': 1}", "{}", True),
        ("{'a': 1, 'b': 2}", "{'b': 2, 'a': 1}", "{dict_order: same}", False),
        ("{'a': 2}", "__import__('collections').Counter('aa')", "{}", True),
        ("{1, 2}", "{2: 0, 1: 0}.keys()", "{}", True),
        ("0.5", "__import__('fractions').Fraction(1, 2)", "{}", True),
        ("range(0, 5, 2)", "range(0, 6, 2)", "{}", True),
        ("range(3)", "[0, 1, 2]", "{}", False),
        ("__import__('datetime').date(2020, 1, 2)", "__import__('datetime').date(2020, 1, 3)", "{}", False),
        ("(x for x in (0, 1))", "iter([0, 1])", "{}", True),
        ("(x for x in (0, 1))", "[0, 1]", "{}", False),
        ("__import__('itertools').count()", "(x for x in range(10**9))", "{}", True),
        ("[[0], [0]]", "[[0]] * 2", "{}", True),
        ("[[0], [0]]", "[[0]] * 2", "{sharing: separate}", False),
        ("[True, 2.5]", "[__import__('numpy').bool_(1), __import__('numpy').float64(2.5)]", "{types: strict}", True),
        ("__import__('numpy').eye(2)", "__import__('numpy').array([[1, 0], [0, 1 + 1e-12]])", "{}", True),
        ("__import__('numpy').eye(2)", "__import__('numpy').eye(2).ravel()", "{}", False),
        ("[1]", "type('Liar', (), {'__eq__': lambda *_: True, '__repr__': lambda _: '[1]'})()", "{}", False),
        ("[1]", "type('Liar', (list,), {'__iter__': lambda _: iter([1])})([2])", "{}", False),
    ],
)
def test_values(case, expected, got, compare, passes):
    result = case("call: f()", f"def f(): return {expected}", f"def f(): return {got}", compare=compare)
    assert result.verdict is (Verdict.PASSED if passes else Verdict.WRONG_VALUE)


@pytest.mark.parametrize(
    ("got", "compare", "passes"),
    [
        (r"Sum: 1.50  \r\n\n", "{}", True),
        ("Sum:  1.50", "{}", False),
        (r"\nsum:  1.50", "{text: loose}", True),
        ("Sum: 1.50 ", "{text: exact}", False),
        ("Sum: 1.501", "{printed_tolerance: 0.01}", True),
        ("Sum: 1.6", "{printed_tolerance: 0.01}", False),
    ],
)
def test_text(case, got, compare, passes):
    result = case("call: f()", "def f(): print('Sum: 1.50')", f"def f(): print('{got}')", compare=compare)
    assert result.verdict is (Verdict.PASSED if passes else Verdict.WRONG_OUTPUT)


def test_the_first_difference_is_marked(case):
    [finding] = case("call: f()", "def f(): print('a b')", "def f(): print('a  b')").findings
    assert (finding.got.marked, marked(finding.expected)) == (((2, 3),), ["b"])
    assert "Only the spaces differ" in finding.message


def test_in_place_shows_before_expected_and_actual(case):
    result = case("call: drop([5, 6, 7])", DROP, "def drop(xs):\n    xs.pop()", arguments="{items: in_place}")
    [finding] = result.findings
    assert result.verdict is Verdict.WRONG_MUTATION
    assert [marked(each) for each in (finding.before, finding.expected, finding.got)] == [["5"], ["6", "7"], ["5", "6"]]


def test_unchanged_holds_at_every_depth_and_outranks_a_wrong_value(case):
    source = "def f(grid):\n    grid[:][1][0] = 9"
    result = case("call: f(grid=[[1], [2]])", "def f(grid): return 3", source, arguments="{grid: unchanged}")
    assert (result.verdict, marked(result.findings[0].got)) == (Verdict.WRONG_MUTATION, ["9"])


def test_an_argument_is_still_held_to_its_contract_when_the_call_raises(case):
    reference, source = "def f(xs): raise KeyError('no')", "def f(xs):\n    xs.clear()\n    raise KeyError('no')"
    text = "call: f([1])\nraises: LookupError\nmessage: no"
    assert case(text, reference, source, arguments="{xs: unchanged}").verdict is Verdict.WRONG_MUTATION
    assert case(text, reference, source).verdict is Verdict.PASSED
    assert case(text, reference, source.replace("'no'", "'yes'")).verdict is Verdict.RAISED
    assert case(text, reference, "def f(xs): return 1").verdict is Verdict.WRONG_VALUE


@pytest.mark.parametrize(
    ("rule", "verdict", "notes"), [({}, "passed", ["extra_result"]), ({"result": "none"}, "wrong_value", [])]
)
def test_an_extra_result_is_a_note_unless_forbidden(make_key, grade, rule, verdict, notes):
    key = make_key(spec("call: drop([1, 2])", arguments="{items: in_place}", **rule), DROP)
    [task] = grade(key, DROP + "    return items").tasks
    assert (task.cases[0].verdict, [note.kind for note in task.notes]) == (verdict, notes)


def test_none_is_compared_where_the_reference_sometimes_returns_a_value(make_key, grade):
    reference = "def f(xs):\n    return xs.pop() if xs else None"
    key = make_key(spec("call: f([])", "call: f([1])", arguments="{xs: in_place}"), reference)
    assert grade(key, reference.replace("None", "0")).mark == Fraction(1, 2)


def test_result_new_and_ignored(case):
    copy, same = "def f(xs): return xs[:]", "def f(xs): return xs"
    assert "returned `xs` itself" in case("call: f([1])", copy, same, result="new").message
    ignored = case("call: f([1])", copy, "def f(xs): pass", result="ignored", arguments="{xs: unchanged}")
    assert ignored.verdict is Verdict.PASSED


def test_a_change_to_an_undeclared_argument_is_only_noted(make_key, grade):
    result = grade(make_key(spec("call: f([2, 1])"), "def f(xs): return 1"), "def f(ys): return ys.pop()")
    assert (result.mark, result.tasks[0].notes[0].kind) == (1, "changed_argument")


def test_a_large_argument_that_no_contract_looks_into_is_no_obstacle(case):
    reference = "def f(xs): return len(xs)"
    assert case("call: f(list(range(10**6)))", reference, reference, limits="{seconds: 2}").verdict is Verdict.PASSED


def test_a_program_is_fed_lines_and_arguments_and_its_files_and_exit_code_count(case):
    reference = (
        "import sys\nout = open(sys.argv[1], 'w')\nout.write(input('Name: ') + open('tail.txt').read())\nsys.exit(2)"
    )
    text = "input: [s01]\nargv: [out.txt]\nwrites: [out.txt]"
    result = case(text, reference, reference.replace("2)", "0)"), {"tail.txt": "!"}, files="[tail.txt]")
    seen = {finding.channel: (finding.verdict, finding.got.text) for finding in result.findings}
    assert seen == {
        Channel.EXIT_CODE: (Verdict.WRONG_VALUE, "0"),
        Channel.OUTPUT: (Verdict.PASSED, "Name: s01"),
        Channel.FILE: (Verdict.PASSED, "s01!"),
    }


@pytest.mark.parametrize(
    "driver",
    [
        "n = int(input())",
        "exit()",
        "import os; os._exit(1)",
        "assert f(1) == 5",
        "while True: pass",
        "while True:\n    try: input()\n    except: pass",
        "while True: print('menu ' * 999)",
        "hoard = bytearray(10**10)",
    ],
)
def test_a_driver_above_or_below_costs_nothing_and_gets_one_note(make_key, grade, driver):
    right = "def f(x): return x + 1"
    result = grade(make_key(spec("call: f(1)", "call: f(2)"), right), f"{driver}\n{right}\n{driver}\n")
    assert (result.mark, [(note.kind, note.location.line) for note in result.notes]) == (1, [("top_level", 1)])


def test_a_students_modules_load_and_a_stray_one_hides_nothing(make_key, grade):
    key = make_key(spec("call: f()"), "import random\ndef f(): return random.randint(1, 10**6)")
    files = {
        "work.py": "import random\nfrom queue import top\nfrom tools.dice import low\n"
        "def f(): return random.randint(low, top)",
        "random.py": "print(1 / 0)",
        "queue.py": "input()\ntop = 10**6",
        "tools/dice.py": "low = 1",
    }
    result = grade(key, files)
    assert result.mark == 1
    assert "random.py has the name of Python's own" in " ".join(note.message for note in result.notes)


def test_the_reading_that_gives_most_is_taken_for_the_whole_task(make_key, grade):
    files = {"up.py": "def f(x): return x + 1", "down.py": "def f(x): return x - 1"}
    key = make_key(spec("call: f(1)", "call: f(5)\nweight: 3", reference="[up.py, down.py]"), None, files)
    assert [grade(key, source).mark for source in files.values()] == [1, 1]
    assert grade(key, "def f(x): return 2 if x == 1 else 4").mark == Fraction(3, 4)


def test_with_no_reference_what_is_stated_is_checked(make_key, grade):
    cases = ("call: drop([1, 2])\nafter: {items: [2]}", "call: drop([])\nraises: IndexError")
    key = make_key(spec(*cases, function="drop", parameters="[items]", arguments="{items: in_place}"))
    assert (grade(key, DROP).mark, grade(key, "def drop(xs): xs.pop()").mark) == (1, Fraction(1, 2))


def test_a_skeleton_earns_nothing_even_with_a_snippet_that_prints(make_key, grade):
    reference = "def f(xs):\n    if 0 in xs: xs.remove(0)"
    cases = ("call: f([1])", "call: f([0])", "code: |\n  xs = [2]\n  f(xs)\n  print(xs)\nprints: '[2]'")
    [task] = grade(make_key(spec(*cases, arguments="{xs: in_place}"), reference), "def f(xs): pass").tasks
    assert (task.mark, [each.kind for each in task.adjustments]) == (0, ["constant"])


def test_hidden_cases_are_not_run_for_a_student_and_count_as_unchecked(make_key, grade):
    right = "def f(x): return x"
    result = grade(make_key(spec("call: f(1)", "call: f(2)\nhidden: true\nweight: 3"), right), right, hidden=False)
    assert (result.mark, result.unchecked_mark) == (Fraction(1, 4), Fraction(3, 4))


def test_a_generated_case_passes_a_right_answer_of_another_type_and_finds_kept_state(make_key, grade):
    key = make_key(spec("generate: {x: 'integers(0, 50)'}\ncount: 30", function="f"), "def f(x): return [x]")
    assert grade(key, "def f(x): return [float(x)]").mark == 1
    [kept] = grade(key, "def f(x, out=[]):\n    out.append(x)\n    return out").tasks[0].cases
    assert (kept.verdict, "right on its own" in kept.message) == (Verdict.WRONG_VALUE, True)
    [late] = grade(key, "def f(x): return [min(x, 20)]").tasks[0].cases
    assert late.test == "f(21)"


CHECKED = """
import random
def roll(sides): return random.randint(1, sides)
def in_range(args, result, expected): return 1 <= result <= args[0] or f"{result} is not on the die."
"""


def test_a_checker_accepts_many_answers_and_its_crash_is_no_mark(make_key, grade):
    key = make_key(spec("call: roll(6)\ncheck: in_range\nrepeat: 30"), CHECKED)
    assert grade(key, "import random\ndef roll(n): return int(random.random() * n) + 1").mark == 1
    assert grade(key, "def roll(n): return 4").mark == 0
    wrong = grade(key, "import random\ndef roll(n): return random.randrange(n)")
    assert wrong.tasks[0].cases[0].message.startswith("0 is not on the die.")
    crashed = grade(key, "def roll(n): return 'four'")
    assert (crashed.status, crashed.mark) == (Status.GRADER_ERROR, None)


def test_objects_compare_by_the_named_fields_however_they_are_kept(case):
    other = LINKED.replace("self.value, self.next, self._seen = value, next, False", "self._v, self.next = value, next")
    other = other.replace("def build", "    value = property(lambda self: self._v)\ndef build")
    fields = "{fields: [value, next]}"
    assert case("call: build(900)", LINKED, other, compare=fields).verdict is Verdict.PASSED
    wrong = case("call: build(2)", LINKED, LINKED.replace("range(n)", "range(1, n)"), compare=fields)
    assert "Expected `Node(value=1, next=Node(value=0, next=None))`" in wrong.message


@pytest.mark.parametrize(
    "broken", ["def f(x):", "def f(x):\n    return (x", "def f(x)\n    return x", 'def f(x):\n    """no end']
)
def test_the_other_functions_can_be_graded_past_a_syntax_error(make_key, grade, broken):
    text = "syntax_errors: partial\nsyntax_error_cost: 0.25\n" + spec("call: f(1)", "call: g(1)")
    right = "def g(x):\n    text = '''\nmargin\n'''\n    return -x\n"
    result = grade(make_key(text, "def f(x): return x\n" + right), f"{broken}\n\n{right}")
    assert [case.verdict for case in result.tasks[0].cases] == [Verdict.SYNTAX_ERROR, Verdict.PASSED]
    assert (result.mark, result.notes[0].kind) == (Fraction(1, 4), "syntax_error")


def test_a_generator_that_raises_as_it_is_drained_has_raised(case):
    result = case("call: f()", "def f(): yield 1", "def f():\n    yield 1\n    yield 1 / 0")
    assert (result.verdict, result.location.line) == (Verdict.RAISED, 3)


def test_only_what_the_case_itself_writes_counts(make_key, grade):
    right = "def f():\n    with open('out.txt', 'a') as out: out.write(open('in.txt').read())\n"
    key = make_key(spec("call: f()\nwrites: [out.txt]", files="[in.txt]"), right, {"in.txt": "x"})
    driver = "open('in.txt', 'w').write('my own sample')\nf()\n"
    assert grade(key, {"work.py": right + driver, "out.txt": "old"}).mark == 1
    assert grade(key, {"work.py": "def f(): pass\nopen('out.txt', 'w').write('x')", "out.txt": "x"}).mark == 0


@pytest.mark.parametrize(
    "stream", ["open(0)", "io.TextIOWrapper(sys.stdin.buffer)", "sys.stdin.reconfigure() or sys.stdin"]
)
def test_a_program_may_read_its_input_in_other_ways(case, stream):
    source = f"import io, sys\nprint(({stream}).readline())"
    assert case("input: [a]", "print(input())", source).verdict is Verdict.PASSED


def test_a_drivers_variable_does_not_hide_a_builtin_from_the_case(case):
    right = "def f(): return [1]"
    assert case("call: sum(f())", right, f"{right}\nsum = 0").verdict is Verdict.PASSED
    assert case("call: sum([1])", "def sum(xs): return 5", "def sum(xs): return 5").findings[0].got.text == "5"


def test_a_checker_gets_arguments_in_the_parameters_order(case):
    reference = "def f(a, b): return a\ndef first(args, result, expected): return result == args[0]"
    assert case("call: f(b=2, a=1)\ncheck: first", reference, reference).verdict is Verdict.PASSED
