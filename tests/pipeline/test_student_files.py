"""Ordinary things in students' files that graders get wrong."""

import json
import subprocess
import sys

import pytest

from grader.intake.submission import read_submission
from grader.model.results import Verdict
from grader.pipeline.submission import grade_submission
from grader.sandbox.sandbox import Sandbox

SPEC = """
    format: 1
    file: work.py
    reference: reference.py
    limits: {seconds: 0.2, memory_mb: 128}
    tasks:
      - {function: first, cases: [call: first(1), call: first(2)]}
      - {function: second, cases: [call: second(1), call: second(2)]}
      - {function: third, cases: [call: third(1), call: third(2)]}
"""
RIGHT = "def first(n):\n    return 'é' * n\ndef second(n):\n    return n + 1\ndef third(n):\n    return -n\n"


@pytest.fixture
def key(make_key):
    return make_key(SPEC, RIGHT)


def with_second(body):
    return RIGHT.replace("return n + 1", body)


@pytest.mark.parametrize(
    ("encoding", "ending", "noted"),
    [("utf-8-sig", "\r\n", False), ("utf-16", "\r\n", False), ("cp1252", "\n", True), ("utf-8", "\r", False)],
)
def test_however_a_file_is_saved_it_earns_the_same(key, grade, encoding, ending, noted):
    result = grade(key, f"# Café\n{RIGHT}".replace("\n", ending).encode(encoding))
    assert (result.mark, bool(result.notes)) == (3, noted)


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        ("return n + int(“1”)", 4, "curly"),
        ("return\N{NO-BREAK SPACE}n + 1", 4, "space"),
        ("n += 1\n\treturn n", 5, "tabs"),
        ("print 'here'", 4, "Python 2"),
        ("return n + 1\n>>> second(1)", 5, ">>>"),
    ],
)
def test_a_pasted_slip_gets_one_message_and_the_whole_denominator(key, grade, body, line, cause):
    result = grade(key, with_second(body))
    [(verdict, message)] = {(case.verdict, case.message) for task in result.tasks for case in task.cases}
    assert (verdict, result.mark, result.max_mark) == (Verdict.SYNTAX_ERROR, 0, 3)
    assert f"line {line}" in message
    assert cause in message


@pytest.mark.parametrize(
    ("body", "verdict", "words"),
    [
        ("for _ in range(10**9): pass", Verdict.TIMEOUT, "0.2 s of computing time"),
        ("return [bytes(1 << 20) for _ in range(300)]", Verdict.OUT_OF_MEMORY, "128 MB of memory"),
        ("exit(0)", Verdict.EXITED, "Use `return`"),
        ("import os; os._exit(0)", Verdict.EXITED, "Use `return`"),
    ],
)
def test_the_second_of_three_functions_takes_only_its_own_marks(key, grade, body, verdict, words):
    result = grade(key, with_second(body))
    assert [task.mark for task in result.tasks] == [1, 0, 1]
    assert {case.verdict for case in result.tasks[1].cases} == {verdict}
    assert words in result.tasks[1].cases[0].message


def test_no_base_case_gives_a_folded_traceback(key, grade):
    case = grade(key, with_second("return second(n - 1) + 1")).tasks[1].cases[0]
    [frame] = case.traceback
    assert (frame.location.line, frame.repeats > 900) == (4, True)
    assert "RecursionError" in case.message
    assert len(case.message) < 400


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (r"print('before\0after')", r"before\x00after"),
        (r"import sys; sys.stdout.buffer.write(b'before\xffafter')", r"before\xffafter"),
        (r"print('before\udc80after')", r"before\udc80after"),
        ("for line in range(10**6): print('line', line)", "line 0"),
    ],
)
def test_the_reports_are_written_whatever_is_printed(write, run, body, shown):
    folder = write({"spec.yaml": SPEC, "reference.py": RIGHT, "work.py": with_second(body)})
    done = run("check", "spec.yaml", "work.py", "--html", "page.html", "--json", "out.json")
    page = (folder / "page.html").read_text(encoding="utf-8")
    assert (done.returncode, shown in done.stdout, shown in page, len(page) < 100_000) == (1, True, True, True)
    assert json.loads((folder / "out.json").read_bytes())["submissions"][0]["mark"] == 2


def test_a_check_among_modules_named_as_pythons_own_with_a_driver_gives_the_batchs_mark_and_notes(write, run):
    stray = "raise SystemExit('the wrong module')"
    work = {"work.py": f"import json, random\nn = input()\n{RIGHT}exit()\n", "json.py": stray, "random.py": stray}
    folder = write({"spec.yaml": SPEC, "reference.py": RIGHT} | {f"class/s01/{name}": work[name] for name in work})
    assert run("check", folder / "spec.yaml", "--json", folder / "out.json", cwd=folder / "class/s01").returncode == 0
    assert run("grade", "spec.yaml", "class", "--out", "out").returncode == 0
    [checked], [graded] = (
        json.loads((folder / f).read_bytes())["submissions"] for f in ("out.json", "out/results.json")
    )
    assert (checked["mark"], graded["mark"], checked["notes"]) == (3, 3, graded["notes"])
    notes = [note["message"] for note in graded["notes"]]
    assert [sum(words in note for note in notes) for words in ("json.py", "random.py", "line 2")] == [1, 1, 1]


def test_a_list_made_from_a_set_of_strings_is_the_same_on_every_run(make_key, monkeypatch, write):
    key = make_key("tasks: [{id: t, cases: [call: unique('abcdefgh')]}]", "def unique(text): return list(text)")
    submission = read_submission(write({"s01/work.py": "def unique(text): return list(set(text))"}) / "s01", key.spec)
    seen = set()
    for seed in range(1, 5):
        monkeypatch.setenv("PYTHONHASHSEED", str(seed))
        with Sandbox() as sandbox:
            seen |= {grade_submission(key, submission, sandbox).tasks[0].cases[0].message for _ in range(5)}
    [message] = seen
    assert "but got" in message


def test_half_the_time_limit_is_enough_on_a_busy_machine(make_key, grade):
    key = make_key("limits: {seconds: 0.2}\ntasks: [{id: t, cases: [call: f()]}]", "def f(): return 1")
    slow = """
        from time import process_time
        def f():
            end = process_time() + 0.1
            while process_time() < end: pass
            return 1
    """
    spin = "import time\nend = time.monotonic() + 10\nprint(flush=True)\nwhile time.monotonic() < end: pass"
    rivals = [subprocess.Popen([sys.executable, "-Sc", spin], stdout=subprocess.PIPE) for _ in range(6)]
    try:
        for rival in rivals:
            rival.stdout.readline()
        assert grade(key, slow).mark == 1
    finally:
        for rival in rivals:
            rival.kill()
            rival.communicate()
