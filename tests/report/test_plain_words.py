"""Students read none of the grader's own terms, and none of a spec's keys."""

import io
import re
from dataclasses import fields, replace

import pytest
from markupsafe import Markup

from grader.model.results import Verdict
from grader.model.spec import Limits
from grader.report.json_results import submission_json
from grader.report.student_page import staff_page, student_page
from grader.report.terminal import print_check
from grader.report.view import student_view
from grader.report.wording import case_label
from tests.report.samples import HIDDEN, RUN, result_of

KEYS = "|".join(each.name for each in fields(Limits) if "_" in each.name)
JARGON = re.compile(
    rf"\b({KEYS}|limit:|in_place|unchanged|an argument|mutat\w*|reference|readings?(?! a line)|traceback"
    r"|raise[ds] an|weight|generated|sandbox|spec|contract|verdict|checker|confine\w*|overrun|constant"
    r"|[0-9a-f]{12})(?!\w)",
    re.IGNORECASE,
)
SPEC = """
    limits: {seconds: 0.1, memory_mb: 64, output_kb: 4, source_kb: 2}
    checks: checks.py
    tasks:
      - function: move
        arguments: {source: unchanged, target: in_place}
        rules: {forbid: [sorted]}
        cases:
          - {call: "move([1], [2])", weight: 2}
          - {call: "move([], [3])", weight: 0}
          - {call: "move([4], [])", hidden: true}
          - {generate: {source: "lists(integers(0, 9), max_size=2)", target: "just([])"}, count: 5}
      - {function: pick, cases: [{call: pick(), check: is_small}]}
"""
CHECKS = "def is_small(args, result, *_):\n    return result < 5\n"
PICK = "def pick():\n    return 1\n"
MOVE = "def move(source, target):\n    "
RIGHT = MOVE + "target.extend(source)\n"
BODIES = [
    "target = target + source",
    "target.extend(source); source.clear()",
    "target.append(0)",
    "target.extend(sorted(source))",
    "pass",
    "target[7]",
    "exit()",
    "while True: pass",
    "bytearray(200 << 20)",
    "print('x' * 9000)",
    "input()",
    "(",
]
WRONG = [
    *(f"{PICK}{MOVE}{body}\n" for body in BODIES),
    PICK,
    f"extra = [1][2]\n{PICK}{MOVE}target.extend(extra)\n",
    f"{RIGHT}def pick():\n    return 'text'\n",
    RIGHT + "#" * 3000,
]


def test_what_a_student_reads_of_many_kinds_of_failure_has_no_jargon(make_key, grade):
    key = make_key(SPEC, RIGHT + PICK, {"checks.py": CHECKS})
    results = [grade(key, source) for source in WRONG]
    seen = {case.verdict for result in results for task in result.tasks for case in task.cases}
    assert set(Verdict) - seen == {Verdict.WRONG_VALUE, Verdict.WRONG_OUTPUT, Verdict.CRASHED}
    results += [result_of(replace(HIDDEN, verdict=verdict)) for verdict in Verdict]
    for result in results:
        view, stream = student_view(result), io.StringIO()
        body = student_page(replace(RUN, confined=False), view).partition("<body>")[2]
        assert JARGON.findall(Markup(body.replace("<", " <")).striptags()) == []
        # The terminal keeps the cause of the grader's own fault, for whoever runs it to pass on.
        if result.status != "grader_error":
            print_check(RUN, view, verbose=True, stream=stream)
            assert JARGON.findall("\n".join([stream.getvalue(), *result.review])) == []


def test_the_staff_are_still_told_the_key_of_a_limit(make_key, grade):
    result = grade(make_key(SPEC, RIGHT + PICK, {"checks.py": CHECKS}), f"{PICK}{MOVE}print('x' * 9000)\n")
    assert "<code>output_kb</code>" in staff_page(RUN, result)
    assert '"limit": "output_kb"' in submission_json(result)


def test_a_label_says_what_the_function_did_to_the_list(make_key, grade):
    key = make_key(SPEC, RIGHT + PICK, {"checks.py": CHECKS})
    assert [case_label(grade(key, f"{MOVE}{body}\n").tasks[0].cases[0]) for body in BODIES[:3]] == [
        "`target` is the same as before the call",
        "Your function changed `source`",
        "Your function left `target` wrong",
    ]


@pytest.mark.parametrize(
    ("case", "source", "stored", "shown"),
    [
        ("call: f(), returns: '1'", "def f():\n    exit()", "(exited)", "no answer: your code ended the program"),
        ("call: f(), returns: '1'", "def f():\n    yield f()", "(output limit)", "Value nested too deeply"),
        ("input: [x], prints: a, compare: {prompts: ignored}", "input()\nprint(1)", "prompts aside", "not counting"),
    ],
)
def test_what_a_groups_id_is_made_of_is_stored_and_not_shown(make_key, grade, case, source, stored, shown):
    result = grade(make_key(f"tasks: [{{id: t, show_steps: false, find_line: false, cases: [{{{case}}}]}}]"), source)
    view, stream = student_view(result), io.StringIO()
    print_check(RUN, view, stream=stream)
    page = student_page(RUN, view)
    assert stored in submission_json(result) and shown in page
    assert stored not in page + " ".join(stream.getvalue().split())


def test_a_line_in_brief_shows_the_start_of_a_long_value(make_key, grade):
    key = make_key("tasks: [{id: t, cases: [{call: f(1), returns: []}, {call: f(99), returns: []}]}]")
    stream = io.StringIO()
    print_check(RUN, student_view(grade(key, "def f(n):\n    return list(range(n))")), stream=stream)
    assert "f(99): expected [], got [0, 1, 2, 3, 4, 5, 6, 7…" in stream.getvalue()
