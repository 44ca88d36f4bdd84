"""A fault in anything that only explains a result costs no mark."""

import pytest

from grader.model.errors import GraderFault

SPEC = """
    tasks:
      - function: double
        cases:
          - {call: double(0)}
          - {call: double(3), hint: Twice.}
          - {call: double(5)}
          - {call: double(-41), hidden: true, hint: Below zero.}
      - function: quadruple
        cases: [{call: quadruple(0)}, {call: quadruple(1)}]
"""
REFERENCE = "def double(n):\n    return n * 2\n\ndef quadruple(n):\n    return double(double(n))\n"
WRONG = REFERENCE.replace("n * 2", "n * 3")
PARTS = {
    "diagnoses": "grader.judge.diagnose.first_diagnosis",
    "steps": "grader.pipeline.tracing._trace",
    "line": "grader.pipeline.repairs.search.is_stub",
    "search": "grader.pipeline.repairs.search._Search.best_edit",
    "choice of case": "grader.pipeline.task_run.TaskRun.first_failed",
    "second look": "grader.pipeline.investigation._steps_miss_the_line",
    "hints": "grader.pipeline.hints._most_common",
    "other tasks": "grader.pipeline.other_tasks._wrong_helper",
}


@pytest.fixture
def graded(make_key, grade, monkeypatch):
    """`graded(part, error)` is the wrong work's result when that part raises the error."""
    monkeypatch.delenv("GRADER_DEBUG", raising=False)
    key = make_key(SPEC, REFERENCE)

    def graded(part=None, error=ZeroDivisionError):
        def fail(*_, **__):
            raise error

        with monkeypatch.context() as patch:
            if part:
                patch.setattr(PARTS[part], fail)
            return grade(key, WRONG)

    return graded


def marks(result):
    return result.status, result.mark, [(task.mark, [case.verdict for case in task.cases]) for task in result.tasks]


@pytest.mark.parametrize("part", PARTS)
def test_a_bug_costs_no_mark_and_shows_when_debugging(graded, monkeypatch, part):
    assert marks(graded(part)) == marks(graded())
    monkeypatch.setenv("GRADER_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        graded(part)


def test_the_machines_fault_is_no_bug(graded, monkeypatch):
    monkeypatch.setenv("GRADER_DEBUG", "1")
    assert marks(graded("steps", GraderFault)) == marks(graded())


def test_an_interruption_is_not_swallowed(graded):
    with pytest.raises(KeyboardInterrupt):
        graded("hints", KeyboardInterrupt)


def test_one_part_stands_without_another(graded):
    assert graded("steps").tasks[0].repair
    assert any(case.trace for case in graded("search").tasks[0].cases)


def test_hints_that_cant_be_sifted_are_all_left_out(graded):
    assert [case.hint for case in graded().tasks[0].cases if case.hint] == ["Twice.", "Below zero."]
    assert not any(case.hint for case in graded("hints").tasks[0].cases)
