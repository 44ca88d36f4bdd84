"""The table of channels, and what follows from it."""

import pytest

from grader.judge.channels.row import Row
from grader.judge.channels.table import ROW_OF, ROWS, can_sweep
from grader.model.observation import Ending, Outcome
from grader.model.results import Channel
from grader.model.spec import Case, CaseKind, Compare
from grader.model.values import Kind, Node

SPEC = """
tasks:
  - function: double
    marks: 1
    cases:
      - generate: {n: "integers(0, 9)"}
        count: 5
"""
REFERENCE = "def double(n):\n    return 2 * n\n"


def fingerprints(key):
    return key.tasks[0].cases[0].answers[0].fingerprints


def test_every_channel_has_one_row():
    assert sorted(row.channel for row in ROWS) == sorted(Channel)
    assert len({row.position for row in ROWS}) == len(ROWS)
    assert all(row.observed for row in ROWS)


def test_a_row_cannot_leave_out_how_it_is_compared():
    assert {"from_reference", "compare", "compares_anything", "behaviour"} <= Row.__abstractmethods__


def test_a_case_whose_channels_are_covered_is_swept(make_key):
    assert len(fingerprints(make_key(SPEC, REFERENCE))) == 5


@pytest.mark.parametrize("channel", Channel)
def test_a_channel_that_does_not_say_it_is_covered_is_never_swept(channel, make_key, monkeypatch):
    monkeypatch.delattr(type(ROW_OF[channel]), "sweep_covers")
    assert fingerprints(make_key(SPEC, REFERENCE)) == ()


@pytest.mark.parametrize("asks", [{"writes": ("out.txt",)}, {"compare": Compare(sharing="separate")}])
def test_a_sweep_sees_neither_files_nor_sharing(asks):
    assert not can_sweep(Case("1", CaseKind.GENERATE, **asks), [])


@pytest.mark.parametrize("kind, swept", [(Kind.DICT, True), (Kind.ARRAY, False), (Kind.BYTES, False)])
def test_only_listed_kinds_of_value_are_swept(kind, swept):
    outcome = Outcome(Ending.RETURNED, Node(Kind.LIST, "list", items=[Node(kind, kind.value)]))
    assert can_sweep(Case("1", CaseKind.GENERATE), [outcome]) is swept
