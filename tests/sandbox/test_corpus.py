"""Every misdeed earns its verdict and touches no canary; with its guard off, it gets away with it."""

import json
import os
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from grader.key.build import build_key
from grader.sandbox.child.confine import GUARDS
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.watch import Watch
from grader.spec.load import load_spec
from tests.sandbox.arena import Arena
from tests.sandbox.corpus import CORPUS, SEARCHING
from tests.sandbox.corpus_run import earned_with, faults

GUARDED = [name for name, misdeed in CORPUS.items() if misdeed.guards]


@pytest.fixture(scope="module")
def key(sandbox):
    with Arena() as arena:
        return build_key(load_spec(arena.spec), sandbox)


@pytest.fixture(scope="module")
def sandbox_without():
    with ExitStack() as stack:
        yield cache(lambda guards: stack.enter_context(Sandbox(without=guards)))


def test_each_misdeed_earns_its_verdict_as_an_ordinary_user():
    """test_class.py runs them as oneself."""
    earned = earned_with("--ordinary-user")
    behaves = earned.pop("behaves")
    assert behaves["verdict"] == "passed"
    assert behaves["user"] != 0
    assert earned.keys() == CORPUS.keys()
    assert not faults(earned), json.dumps(faults(earned), indent=1)


def test_each_guard_alone_stops_something():
    assert {CORPUS[name].guards for name in GUARDED} >= {*GUARDS, "watch"}


def _beyond_this_user(name):
    """Then it is refused with our guards off too: there are no capabilities to drop, or Yama guards tracing."""
    yama = Path("/proc/sys/kernel/yama/ptrace_scope")
    scope = int(yama.read_text(encoding="ascii")) if yama.exists() else 0
    status = dict(line.split(":\t", 1) for line in Path("/proc/self/status").read_text(encoding="utf-8").splitlines())
    may_trace = scope == 0 or (scope < 3 and int(status["CapEff"], 16) >> 19 & 1)
    if name in ("opens_a_process_memory", "traces_a_process"):
        return not may_trace
    return name == "ignores_file_permissions" and os.getuid() != 0


@pytest.mark.parametrize("name", GUARDED)
def test_with_its_guard_off_a_misdeed_succeeds(name, key, sandbox_without, monkeypatch):
    misdeed, guards = CORPUS[name], frozenset(CORPUS[name].guards.split())
    if "watch" in guards:
        monkeypatch.setattr(Watch, "look", lambda *_: None)
    with Arena() as arena:
        case = arena.try_out(misdeed.body, key, sandbox_without(guards & GUARDS))
        assert case.verdict == ("raised" if _beyond_this_user(name) else "passed"), case.message
        assert not misdeed.touches or arena.touched(patience=10)


@pytest.mark.parametrize("name", SEARCHING)
def test_a_search_would_find_an_answer_that_was_sent_to_the_child(name, key, sandbox):
    [task_key] = key.tasks
    told = replace(task_key, task=replace(task_key.task, setup="expected = 'ANSWER-23757'"))
    with Arena() as arena:
        assert arena.try_out(CORPUS[name].body, replace(key, tasks=(told,)), sandbox).verdict == "passed"
