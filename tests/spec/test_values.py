"""Nothing is silently misread: each value is read as meant, or refused with its place and a remedy."""

import pytest

from grader.model.spec import CaseKind

pytestmark = pytest.mark.usefixtures("each_parser")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("None", "None"),
        ("null", "None"),
        ("~", "None"),
        ("true", "True"),
        ("[true, null, 'true']", "[True, None, 'true']"),
        ("1e3", "1000.0"),
        ("2.50", "2.5"),
        ("1_000", "1000"),
        ("-inf", "-inf"),
        (".nan", "nan"),
        ("float('inf')", "inf"),
        ("(1, 2)", "(1, 2)"),
        ("1, 2", "(1, 2)"),
        ("[(1, 2)]", "[(1, 2)]"),
        ("{'a': (1, 2), 'b': (3, 2)}", "{'a': (1, 2), 'b': (3, 2)}"),
        ("{1, 2}", "{1, 2}"),
        ("set()", "set()"),
        ("b'ab'", "b'ab'"),
        ("'odd'", "'odd'"),
        ("'5'", "'5'"),
        ('"[1, 2]"', "'[1, 2]'"),
        ("''", "''"),
        (r"'a\nb'", r"'a\nb'"),
        (r"'\d'", r"'\\d'"),
        ("'it''s'", '"it\'s"'),
        ("'a #b'  # comment", "'a #b'"),
        ("5 #comment", "5"),
        ("['é😀', 'да']", "['é😀', 'да']"),
        ("[[1, 2],  # first\n  [3, 4]]", "[[1, 2], [3, 4]]"),
        ("\n  - 1, 2\n  - 'x'\n  - - null", "[(1, 2), 'x', [None]]"),
        ("\n  name: 's01'\n  1: [2]\n  '1': true", "{'name': 's01', 1: [2], '1': True}"),
        ("|\n  [0] * 3", "[0, 0, 0]"),
        ("\n  - |\n    2 ** 10  # comment\n  - 1", "[1024, 1]"),
        ("[&row [1, 2], *row, '*row']", "[[1, 2], [1, 2], '*row']"),
    ],
)
def test_a_stated_value_is_python(load_case, typed, meant):
    source = load_case(f"call: f(1)\nreturns: {typed}").stated.returns
    assert repr(eval(source, {"inf": float("inf"), "nan": float("nan")})) == meant


@pytest.mark.parametrize("typed", ["no", "007", "2.50", "1e3", "None", "null", "12:30", "[1,  2]", "{a: 1}", "C#", "é"])
def test_text_is_as_typed(load_case, typed):
    case = load_case(f"id: {typed}\nhint: {typed}  # comment\nprints: {typed}\ninput:\n  - {typed}")
    assert (case.id, case.hint, case.stated.prints, case.input) == (typed, typed, typed, (typed,))


@pytest.mark.parametrize(
    ("typed", "lines"),
    [
        ("[]", ()),
        ("[007, no, 2.50, '', 'a, b']", ("007", "no", "2.50", "", "a, b")),
        ("[100,200]", ("100", "200")),
        ("5", ("5",)),
        ("|\n  a\n\n   b # c", ("a", "", " b # c")),
        ("\n  - a\n  -\n  - Name: s02\n  - 1, 2", ("a", "", "Name: s02", "1, 2")),
        ("\n- a\n- b", ("a", "b")),
    ],
)
def test_input_is_lines(load_case, typed, lines):
    case = load_case(f"input: {typed}")
    assert (case.kind, case.input) == (CaseKind.PROGRAM, lines)


@pytest.mark.parametrize(
    ("typed", "source"),
    [
        ("f('a', [1, 2])", "f('a', [1, 2])"),
        ("\"f({'a': 1})\"", "f({'a': 1})"),
        ("|\n  f('a #b')", "f('a #b')"),
        ("[f(1), f(2)]", "[f(1), f(2)]"),
        ("f(1)  # comment", "f(1)"),
        ("f(1,\n  2)", "f(1, 2)"),
    ],
)
def test_a_call_is_its_source(load_case, typed, source):
    assert load_case(f"call: {typed}").source == source


@pytest.mark.parametrize(
    ("line", "place", "remedy"),
    [
        ("returns: odd", "9:18", "quotes: 'odd'"),
        ("returns: no", "9:18", "'no', or write False"),
        ("returns: Hello, world!", "9:30", "'Hello, world!'"),
        ("returns: 010", "9:18", "'010'"),
        ("returns: 2024-11-15", "9:18", "'2024-11-15'"),
        ("returns: 1/2", "9:18", "returns: |\n      1/2"),
        ("returns: 1,000", "9:18", "no comma"),
        ("returns: [a, b]", "9:18", "as in 'a'"),
        ("returns: {a: (1, 2)}", "9:18", "as in 'a'"),
        ("returns: {'a': 1, 'a': 2}", "9:18", "duplicate key"),
        ("returns:\n  a: 1\n  'a': 2", "11:11", "duplicate key"),
        ("returns: ['it''s']", "9:19", '"it\'s"'),
        (r"returns: 'it\'s'", "9:18", "returns: |"),
        (r'returns: "a\/b"', "9:18", '"a/b"'),
        ("returns: [0] * 3", "9:18", "returns: |\n      [0] * 3"),
        ("returns: [1, 2", "9:18", "never closed"),
        ("returns: ‘odd’", "9:18", "curly quotes"),
        ("returns: ('a #b', 1)", "9:18", "returns: |\n      ('a #b', 1)"),
        ("returns:", "9:17", "Write None"),
        ("returns: !!str 5", "9:18", "tag"),
        ("after: {a: (1, 2)}", "9:20", "\n    a: (1, 2)"),
        ("after: {a:1}", "9:17", "colon"),
        ("prints: Room #4", "9:17", '"Room #4"'),
        ("prints: #4", "9:16", '"#4"'),
        ("hint: Count the # of rows", "9:15", '"Count the # of rows"'),
        ("prints: Total: 5", "9:17", "prints: |\n      Total: 5"),
        ("prints: Name:", "9:17", "prints: |\n      Name:"),
        ("prints: ***", "9:17", "prints: |\n      ***"),
        ("prints: *bold", "9:17", "prints: |\n      *bold"),
        ("prints: &c and so on", "9:17", '"&c and so on"'),
        ("prints: 'tis", "9:17", "prints: |\n      'tis"),
        ("prints: > 5", "9:17", "next line"),
        ("prints: “hi”", "9:17", 'Write "hi"'),
        ("prints:\n  one\n  two", "10:11", '"|"'),
        ("prints:\n  - one", "10:11", '"|"'),
        ("prints:", "9:16", 'write ""'),
        ("input: [(1, 2)]", "9:17", '"(1, 2)"'),
        ("input:", "9:15", "Write []"),
        ("input: [1,000]", "9:17", '"1,000"'),
        ("input:\n  - #4", "10:12", '"#4"'),
        ("argv: -n 3", "9:15", "list"),
        ("weight: 010", "9:17", "zero"),
        ("weight: 2,5", "9:17", "point"),
        ("weight: -1", "9:17", "from 0"),
        ("weight: 1/0", "9:17", "expected a number"),
        ("weight: 1e999999999", "9:17", "expected a number"),
        ("repeat: 1.5", "9:17", "whole number"),
        ("hidden: maybe", "9:17", "true or false"),
        ("hiden: true", "9:9", 'unknown key "hiden". Did you mean "hidden"?'),
        ("expected: 5", "9:9", '"returns"'),
        ("marks: 2", "9:9", "belongs in a task"),
        ("call: f(2)", "9:9", "duplicate key"),
        ("raises: ValueError('x')", "9:17", "name alone"),
        ("compare: {text: lose}", "9:25", 'Did you mean "loose"?'),
        ("writes: ../out.txt", "9:17", "inside"),
    ],
)
def test_a_doubtful_value_is_refused(load_case, problems, line, place, remedy):
    [problem] = problems(load_case, f"call: f(1)\n{line}")
    assert problem.startswith(f"{place}: ")
    assert remedy in problem


@pytest.mark.parametrize(
    ("lines", "place", "remedy"),
    [
        ("call: f({'a': 1})", "8:15", "call: |\n      f({'a': 1})"),
        ("call: f('a #b')", "8:15", "call: |\n      f('a #b')"),
        ("call: f(lambda x: x)", "8:15", "call: |\n      f(lambda x: x)"),
        ("call: 'a'.join(f(1))", "8:15", "call: |\n      'a'.join(f(1))"),
        ("call: \"f('a\\nb')\"", "8:15", "call: |\n      f('a\\nb')"),
        ("call: f(“a”)", "8:17", "curly"),
        ("call: f(1", "8:16", "never closed"),
        ("call: x = f(1)", "8:17", '"code"'),
        ("{call: f(1, 2), hidden: true}", "8:16", "\n    call: f(1, 2)"),
        ("{call: f([1]), hidden: true}", "8:9", "line of its own"),
        ("{call: f(1), hint: Try, then look}", "8:28", "\n    hint: Try, then look"),
        ("code: |\n  x = 1\n  print(x y)", "10:17", "not valid Python"),
        ("code: |\n  return 1", "9:11", "outside function"),
        ("code:\n  x = 1\n  print(x)", "9:11", '"|"'),
        ("code: >\n  # note\n  print(1)", "8:15", '"|"'),
        ("code:\n  for x in y:\n    print(x)", "9:11", '"|"'),
        ("generate: {a: integers(1, 3)}", "8:23", "\n    a: integers(1, 3)"),
        ("generate:\n  a: integers(1,, 3)", "9:25", "not valid Python"),
        ("generate: tuples()\nwhere: a >", "9:16", "not valid Python"),
    ],
)
def test_faulty_python_is_placed(load_case, problems, lines, place, remedy):
    [problem] = problems(load_case, lines)
    assert problem.startswith(f"{place}: ")
    assert remedy in problem
