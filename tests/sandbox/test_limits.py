"""Each limit is on by default, can be set in a spec, and is named by the case that passes it."""

from dataclasses import fields

import pytest

from grader.model.spec import Limits
from tests.helpers.running import function

THREADS = """
    import threading, time
    done = threading.Event()
    threads = [threading.Thread(target=done.wait) for _ in range(70)]
    [thread.start() for thread in threads]
    time.sleep(0.3)
    done.set()
"""
# A program just past the default, its verdict, and a setting that lets it finish.
PAST_THE_DEFAULT = {
    "seconds": ("import time\nend = time.process_time() + 1.1\nwhile time.process_time() < end: pass", "timeout", 3),
    "wall_seconds": ("import time\ntime.sleep(7)", "timeout", 20),
    "memory_mb": ("bytes(520 << 20)", "out_of_memory", 700),
    "output_kb": ("print('x' * (256 << 10))", "output_limit", 257),
    "scratch_mb": ("open('big', 'wb').write(bytes(17 << 20))", "output_limit", 18),
    "scratch_files": ("for n in range(1010):\n    open(str(n), 'w').close()", "output_limit", 1010),
    "threads": (THREADS, "crashed", 70),
    "result_kb": ("return 'x' * (1025 << 10)", "output_limit", 1026),
    "result_depth": ("deep = []\nfor _ in range(1000):\n    deep = [deep]\nreturn deep", "output_limit", 1001),
}
# The wall's default follows `seconds`, and making a thousand files can take a busy disk most of one.
OTHER_LIMITS = {"wall_seconds": {"seconds": 0.5}, "scratch_files": {"seconds": 10}}


def spec(limits):
    return f"limits: {limits}\ntasks:\n  - {{id: t, marks: 1, function: work, cases: [{{call: work()}}]}}"


@pytest.mark.parametrize("limit", PAST_THE_DEFAULT)
def test_a_limit_is_on_by_default_named_and_settable(make_key, grade, limit):
    body, verdict, enough = PAST_THE_DEFAULT[limit]
    source, others = function("work", body) + "    return 1\n", OTHER_LIMITS.get(limit, {})
    [case] = grade(make_key(spec(others), function("work", "return 1")), source).tasks[0].cases
    assert (case.verdict, case.limit) == (verdict, limit)
    assert case.message and f"`{limit}`" not in case.message
    reference = source if limit.startswith("result") else function("work", "return 1")
    assert grade(make_key(spec(others | {limit: enough}), reference), source).mark == 1


def test_source_size(make_key, grade):
    right = function("work", "return 1")
    long = right + ("#" * 1023 + "\n") * 512
    refused = grade(make_key(spec({}), right), long)
    assert refused.mark is None
    assert "past the limit of 512 KB" in " ".join(refused.review)
    assert grade(make_key(spec({"source_kb": 513}), right), long).mark == 1


def test_an_iterator_that_ends_is_compared_to_its_end(make_key, grade):
    right, late_fault = (function("work", f"yield from range(1500)\nyield {last}") for last in (0, 1))
    key = make_key(spec({}), right)
    assert [grade(key, each).mark for each in (right, late_fault)] == [1, 0]


def test_an_endless_iterator_is_compared_as_far_as_its_limit(make_key, grade):
    endless = "yield from range(1500)\nwhile True:\n    yield {}"
    right, late_fault = (function("work", endless.format(last)) for last in (0, 1))
    assert grade(make_key(spec({}), right), late_fault).mark == 1
    assert grade(make_key(spec({"iterator_items": 2000}), right), late_fault).mark == 0


def test_no_limit_is_left_out():
    tested = {*PAST_THE_DEFAULT, "source_kb", "iterator_items", "after_timeout"}
    assert {field.name for field in fields(Limits)} == tested


@pytest.mark.parametrize(("setting", "later"), [("short", "timeout"), ("full", "passed")])
def test_after_a_timeout_every_case_still_has_a_verdict(make_key, grade, setting, later):
    tasks = """
        tasks:
          - {id: slow, marks: 3, function: spin, cases: [{call: spin(9)}, {call: spin(0.25)}, {call: spin(0)}]}
          - {id: other, marks: 1, function: spin, cases: [{call: spin(0.25)}]}
    """
    key = make_key(f"\n        limits: {{seconds: 0.4, after_timeout: {setting}}}{tasks}", "def spin(s): return s")
    source = """
        import time
        def spin(seconds):
            end = time.process_time() + seconds
            while time.process_time() < end: pass
            return seconds
    """
    verdicts = [case.verdict for task in grade(key, source).tasks for case in task.cases]
    assert verdicts == ["timeout", later, "passed", "passed"]


def test_a_flood_of_printing_shows_its_start_and_end(make_key, grade):
    source = function("work", "print('first')\nfor n in range(10**6):\n    print('line', n)")
    [case] = grade(make_key(spec({}), function("work", "return 1")), source).tasks[0].cases
    assert (case.verdict, case.limit) == ("output_limit", "output_kb")
    assert case.printed.startswith("first\nline 0\n") and len(case.printed) < 10_000
    assert int(case.printed.split("line ")[-2]) > 20_000
