"""Keys, inheritance, and the keys that can't go together."""

from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path

import pytest

from grader.model.files import File, Source
from grader.model.spec import CaseKind, Compare, Contract, Generate, Limits, OwnTests, PenaltyRegime, Rules, Tolerance
from grader.spec.load import find_specs

TOP = "format: 1\nfile: work.py\nreference: reference.py\n"
TASKS = "tasks: [{id: t, cases: [{input: []}]}]\n"


def test_tasks_and_cases_inherit(load):
    spec = load(
        """
        format: 1
        file: work.py
        reference: reference.py
        starter: start.py
        setup: x = 1
        echo: no
        files: [data/a.txt]
        limits: {seconds: 2, memory_mb: 100}
        compare: {order: any, tolerance: 1e-3}
        tasks:
          - function: f
            marks: 1/3
            limits: {seconds: 0.5}
            compare: {text: loose}
            files: {b.txt: data/a.txt}
            arguments: {a: in_place}
            repeat: 3
            cases:
              - call: f(1)
                compare: {order: same, printed_tolerance: {absolute: 0.1}}
              - call: f(2)
                repeat: 1
                files: {in: data}
          - {id: other, file: b*.py, reference: [], setup: y = 2, echo: yes, cases: [{argv: [-n, 03], prints: ok}]}
        """,
        {"data/a.txt": b"\xff", "start.py": b"# Caf\xe9\r\n"},
    )
    task, other = spec.tasks
    assert (spec.title, task.id, task.marks, task.file) == ("spec", "f", Fraction(1, 3), "work.py")
    assert (task.setup, task.echo, task.starter) == ("x = 1", False, Source("start.py", "# Café\n"))
    assert [Path(each).read_text() for each in spec.reference_paths] == [task.references[0].text]
    assert task.limits == Limits(seconds=0.5, memory_mb=100)
    assert task.files == (File("a.txt", b"\xff"), File("b.txt", b"\xff"))
    assert task.arguments == (("a", Contract.IN_PLACE),)
    assert task.cases[0].compare == Compare(Tolerance(1e-3, 1e-9), text="loose", printed_tolerance=Tolerance(0.1))
    assert [(case.id, case.repeat) for case in task.cases] == [("1", 3), ("2", 1)]
    assert task.cases[1].files == (File("in/a.txt", b"\xff"),)
    assert (other.file, other.references, other.setup, other.echo, other.marks) == ("b*.py", (), "y = 2", True, 1)
    assert (other.cases[0].kind, other.cases[0].argv) == (CaseKind.PROGRAM, ("-n", "03"))


def test_anchors_and_merge_keys(load, each_parser):
    spec = load(
        TOP
        + """x-hidden: &hidden {hidden: true, weight: 2}
x-heavy: &heavy {weight: 5, hint: Look again}
tasks:
  - &first
    id: a
    cases:
      - {<<: [*hidden, *heavy], call: &call f(1), returns: &list [1, 2]}
      - weight: 3
        <<: *hidden
        call: *call
        returns: *list
  - <<: *first
    id: b
"""
    )
    seen = [(case.source, case.stated.returns, case.hidden, case.weight, case.hint) for case in spec.tasks[1].cases]
    assert seen == [("f(1)", "[1, 2]", True, 2, "Look again"), ("f(1)", "[1, 2]", True, 3, "")]


def test_generated_cases(load_case):
    assert load_case("generate: tuples(integers())\ncount: 5").generate == Generate(whole="tuples(integers())", count=5)
    case = load_case("call: f(b - a)\ngenerate:\n  b: text()\n  a: just(b)\nwhere: a\nmay_raise: KeyError")
    assert (case.kind, case.source) == (CaseKind.GENERATE, "f(b - a)")
    assert case.generate == Generate((("b", "text()"), ("a", "just(b)")), where="a", may_raise=("KeyError",))


def test_rules_tests_and_manual_tasks(load):
    tasks = """tasks:
  - id: rules
    rules: {forbid: [sorted, .sort, import  heapq], require: [loop, {any: [min, max]}], cost: 0.5}
    cases: [{input: []}]
  - {id: pytest, pytest: other.py, cases: [{test: test_a, weight: 2, hidden: true}]}
  - {id: own, own_tests: {module: stack, faulty: [other.py]}}
  - {id: style, manual: true}
"""
    rules, tests, own, style = load(TOP + tasks, {"other.py": "pass\n"}).tasks
    assert rules.rules == Rules(("sorted", ".sort", "import heapq"), (("loop",), ("min", "max")), None, Fraction(1, 2))
    assert [(case.id, case.kind, case.source) for case in tests.cases] == [("test_a", CaseKind.TEST, "test_a")]
    assert own.own_tests == OwnTests("stack.py", (Source("other.py", "pass\n"),))
    assert style.manual


def test_examples_are_relative_to_the_spec(load, tmp_path):
    total, by_task = load(TOP + TASKS + "examples:\n  a/s01: 0.5\n  ../s02.py: {t: 0}\n").examples
    assert (total.path, total.mark) == (str(tmp_path / "a/s01"), Fraction(1, 2))
    assert (by_task.path, by_task.mark, by_task.task_marks) == (str(tmp_path.parent / "s02.py"), None, (("t", 0),))


@pytest.mark.parametrize(
    ("typed", "percents", "continues"),
    [
        ("10, 20, ...", "10 20", True),
        ("0 0 5% 10%...", "0 0 5 10", True),
        ("[33.3, 66.7, ...]", "33.3 66.7", True),
        ("10,25", "10 25", False),
        ("0", "0", False),
    ],
)
def test_penalty_regimes(load, typed, percents, continues):
    regime = load(f"{TOP}{TASKS}penalty_regime: {typed}\n").penalty_regime
    assert regime == PenaltyRegime(tuple(map(Fraction, percents.split())), continues)


@pytest.mark.parametrize(
    "typed", ["due: 2026-07-01 17:00, zone: Europe/London", "due: 2026-07-01T16:00Z", "due: 2026-07-01 18:00:00 +02:00"]
)
def test_a_deadline_is_one_instant(load, typed):
    deadline = load(f"{TOP}{TASKS}deadline: {{{typed}, per: hour, penalty_percent: 2.5}}\n").deadline
    assert deadline.due == datetime(2026, 7, 1, 16, tzinfo=UTC)
    assert (deadline.per, deadline.penalty_percent) == ("hour", Fraction(5, 2))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("deadline: {due: 2026-07-01 17:00}", "no zone"),
        ("deadline: {due: 2026-07-01, zone: UTC}", "time of day"),
        ("deadline: {due: 01/07/2026 17:00, zone: UTC}", "Write it as"),
        ("deadline: {due: 2026-02-30 17:00Z}", "not a real date"),
        ("deadline: {due: 2026-10-25 01:30, zone: Europe/London}", "clocks change"),
        ("deadline: {due: 2026-03-29 01:30, zone: Europe/London}", "clocks change"),
        ("deadline: {due: 2026-07-01 17:00, zone: europe/londn}", '"Europe/London"'),
        ("deadline: {zone: UTC}", 'needs "due"'),
        ("penalty_regime: 10, ...", "two rising"),
        ("penalty_regime: 10, 200", "100%"),
        ("penalty_regime: ten", "percentages"),
        ("syntax_error_cost: 1", "partial"),
        ("examples: {s01: {u: 1}}", 'no task "u"'),
        ("limits: {seconds: 0}", "from 0.001"),
        ("limits: {memory_mb: 512MB}", "no unit"),
        ("limits: 5", "key: value"),
        ("seconds: 5", 'belongs in "limits"'),
        ("starter: referense.py", 'Did you mean "reference.py"?'),
        ("starter: reference.py", "is the reference"),
        ("files: [reference.py]", "is the reference"),
        ("files: {a.txt: copy.txt}", "is the reference"),
        ("files: [spec.yaml]", "is this spec"),
        ("files: [spec.inputs.json]", "generated inputs"),
        ("files: [a/x.txt, b/x.txt]", "two files"),
        ("files: {../x.txt: a/x.txt}", "inside"),
        ("files: {/x.txt: a/x.txt}", "inside"),
        ("files: {work.py: a/x.txt}", "what students hand in"),
        ("files: {a: a/x.txt, a/b: b/x.txt}", "a file and a folder"),
    ],
)
def test_a_faulty_setting(load, problems, line, message):
    files = {"copy.txt": b"def f(a): pass\r\n", "spec.inputs.json": "{}", "a/x.txt": "1", "b/x.txt": "2"}
    [problem] = problems(load, f"{TOP}{TASKS}{line}\n", files)
    assert problem.startswith("5:")
    assert message in problem


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("cases: []", "no cases"),
        ("cases: [{hint: x}]", "nothing to run"),
        ("cases: [{cal: f()}]", 'Did you mean "call"?'),
        ("cases: [{call: f(), code: f()}]", "share a case"),
        ("cases: [{call: f(), message: x}]", 'needs "raises"'),
        ("cases: [{call: f(), raises: E, returns: 1}]", "one way"),
        ("cases: [{call: f(), count: 5}]", 'only for a case with "generate"'),
        ("cases: [{call: f(), after: {a: 1}}]", '"function"'),
        ("cases: [{code: f(), after: {a: 1}}], function: f", 'needs a "call"'),
        ("cases: [{call: f(), exit_code: 1}]", "whole program"),
        ("cases: [{input: [], returns: 1}]", '"prints"'),
        ("cases: [{call: f(), weight: 0}]", "weight 0"),
        ("cases: [{call: f(), id: 2}, {call: f()}]", 'duplicate id "2"'),
        ("cases: [{generate: tuples()}]", "something to call"),
        ("cases: [{generate: tuples(), call: f(), returns: 1}]", "the reference gives each answer"),
        ("cases: [{generate: tuples(), call: f()}], reference: []", 'needs a "reference"'),
        ("cases: [{call: f(), check: ok}], reference: []", 'needs a "reference"'),
        ("cases: [{test: a}]", '"pytest"'),
        ("cases: [{call: f()}], result: none", 'needs "function"'),
        ("cases: [{call: f()}], arguments: {a: free}", 'needs "function"'),
        ("cases: [{call: f()}], manual: true", "a person"),
        ("cases: [{call: f()}], rules: {forbid: sort()}", "not a rule"),
        ("cases: [{call: f()}], rules: {forbid: for, require: for}", "both required and forbidden"),
        ("cases: [{call: f()}], rules: {cost: 1}", "needs a rule"),
        ("cases: [{call: f()}], pytest: reference.py", "test: NAME"),
        ("cases: [{test: a, returns: 1}], pytest: reference.py", "takes only"),
        ("cases: [{test: a}, {test: a, id: b}], pytest: reference.py", "duplicate"),
    ],
)
def test_a_faulty_task(load, problems, task, message):
    [problem] = problems(load, f"{TOP}tasks:\n  - {{id: t, {task}}}\n")
    assert problem.startswith("5:")
    assert message in problem


def test_a_weight_of_zero_beside_others(load):
    cases = load(TOP + "tasks: [{id: t, cases: [{call: f(), weight: 0}, {call: f()}]}]").tasks[0].cases
    assert [case.weight for case in cases] == [0, 1]


def test_all_problems_come_at_once_in_order(load, problems, each_parser):
    found = problems(
        load,
        """
        file: work.py
        tasks:
          - id: a
            marks: lots
            cases:
              - call: f({'a': 1})
              - call: f(lambda x: x)
                hiden: true
          - id: a
            cases:
              - call: f(
        """,
    )
    assert [problem.partition(":")[0] for problem in found] == ["1", "4", "6", "7", "8", "9", "11"]
    assert '"format: 1"' in found[0]


def test_a_newer_format_is_the_only_complaint(load, problems):
    [problem] = problems(load, "novelty: a: b\nformat: 2\n")
    assert "Upgrade" in problem


def test_find_specs(write, problems):
    names = ["b.yml", "a.yaml", "a.inputs.json", "a.overrides.yaml", "._a.yaml", "old/c.txt", "two/a.yml", "two/A.yaml"]
    folder = write(dict.fromkeys(names, ""))
    assert find_specs(folder) == [folder / "a.yaml", folder / "b.yml"]
    assert find_specs(folder / "b.yml") == [folder / "b.yml"]
    assert "no specs" in problems(find_specs, folder / "old")[0]
    assert "same name" in problems(find_specs, folder / "two")[0]
    assert "no such spec" in problems(find_specs, folder / "none")[0]


@pytest.mark.parametrize(
    "lines",
    [
        "input: |\n  nut\n  hidden: true",
        "input: |\n  nut\n  # Pasted.\n  - input: [nut, 10]",
        "input: |\n  nut\n    - call: f(1)",
        "code: |\n  print(f(1))\n  weight: 2  # harder",
        "call: f(1)\nhint: >\n  Think.\n\n  hidden: Yes",
    ],
)
def test_a_key_or_case_that_slipped_into_a_block_is_refused(load_case, problems, lines):
    (problem,) = problems(load_case, lines)
    assert "is indented so far that it is part of this" in problem


def test_a_bracket_in_a_string_is_not_taken_for_a_call(load_case, problems):
    (problem,) = problems(load_case, "call: f(1)\nreturns: ['a(', b]")
    assert "Put each string in quotes" in problem


def test_text_that_only_looks_like_a_key_is_kept(load_case):
    assert load_case("input: |\n  weight: 70\n  - milk: 2").input == ("weight: 70", "- milk: 2")
    assert "weight: 70" in load_case("code: |\n  f('''\n  weight: 70\n  ''')").source
    assert load_case('input: "a\\nhidden: true"').input == ("a", "hidden: true")


@pytest.mark.parametrize(
    ("line", "spaces", "needed"),
    [("hidden: true", 6, 8), ("hidden: true", 7, 8), ("hidden: true", 10, 8), ("- call: f(2)", 8, 6)],
)
def test_a_misaligned_line_is_told_its_indentation(each_parser, load, problems, line, spaces, needed):
    spec = "format: 1\nfile: work.py\ntasks:\n  - function: f\n    cases:\n      - call: f(1)\n        returns: 1\n"
    (problem,) = problems(load, f"{spec}{' ' * spaces}{line}\n")
    assert f"indented by {spaces} spaces. If it goes with line 6, indent it by {needed}," in problem
