"""results.json, grades.csv and the pages' names."""

import csv
import io
import json
import re
from dataclasses import replace
from fractions import Fraction

import pytest

from grader.model.results import Status, Verdict
from grader.report.grades_csv import grades_csv
from grader.report.json_results import submission_json, write_results
from grader.report.names import page_name
from grader.report.summary import summarise
from tests.helpers.commands import ROOT
from tests.report.samples import HOSTILE, RESULT, RUN, case, hostile_result, result_of


def _json(*results):
    stream = io.StringIO()
    write_results(stream, RUN, (submission_json(result, RUN) for result in results))
    assert stream.getvalue().isascii()
    return json.loads(stream.getvalue())


def _csv(*results):
    data = grades_csv([summarise(result) for result in results]).encode()
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_the_fixed_core_is_there_even_when_empty():
    results = _json(result_of(case("1"), mark=2))
    (submission,) = results["submissions"]
    (task,) = submission["tasks"]
    marks = {"mark": 2, "max_mark": 2, "unchecked_mark": 0, "adjustments": []}
    assert results["format"] == 1
    assert submission.items() >= ({"id": "s01", "status": "graded"} | marks).items()
    assert task.items() >= ({"id": "total"} | marks).items()
    assert task["cases"] == [{"id": "1", "hidden": False, "weight": 1, "verdict": "passed", "message": ""}]
    assert _json()["submissions"] == []


def test_adjustments_provenance_and_hostile_text():
    results = _json(RESULT, hostile_result())
    first, second = results["submissions"]
    assert first["adjustments"] == [{"kind": "penalty", "amount": -0.3, "message": "Attempt 2 is worth 90%."}]
    assert first["provenance"]["spec_digest"] == results["run"]["spec_digest"] == RUN.spec_digest
    assert second["name"] == HOSTILE


@pytest.mark.parametrize(("mark", "shown"), [(Fraction(599, 300), "1.99"), (Fraction(1, 8), "0.13"), (2, "2")])
def test_marks_are_rounded_alike(mark, shown):
    result = result_of(mark=mark)
    assert str(_json(result)["submissions"][0]["mark"]) == shown
    assert _csv(result)[1] == ["s01", "", "graded", shown, "2", shown]


@pytest.mark.parametrize("status", [Status.NEEDS_REVIEW, Status.GRADER_ERROR])
def test_no_mark_is_blank_and_null(status):
    result = result_of()
    result = replace(result, status=status, mark=None, tasks=(replace(result.tasks[0], mark=None),))
    assert _json(result)["submissions"][0]["mark"] is None
    assert _csv(result) == [
        ["id", "name", "status", "mark", "max_mark", "total"],
        ["s01", "", status.value, "", "2", ""],
    ]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "\t=1", "\n=1", "＝1"])
def test_no_cell_is_a_formula(name):
    result = result_of(id=name, name=name)
    heading, row = _csv(replace(result, tasks=(replace(result.tasks[0], id=name),)))
    assert row[0][0] == row[1][0] == heading[-1][0] == "'"


def test_nor_where_a_spreadsheet_splits_on_semicolons():
    assert _csv(result_of(name="s01;=1+1"))[1][1] == "s01;'=1+1"


def test_names_are_intact():
    assert _csv(result_of(id="学生 01", name='s01, "Ünï"-b'))[1][:2] == ["学生 01", 's01, "Ünï"-b']


def test_a_task_called_mark_gets_a_column_of_its_own():
    result = result_of()
    assert _csv(replace(result, tasks=(replace(result.tasks[0], id="mark"),)))[0][3:] == [
        "mark",
        "max_mark",
        "task_mark",
    ]


@pytest.mark.parametrize("id", ["s01", "s01 Ünï", "学生 01", "s01 (2) [b]", "=1+1", "s01.b@c", "s01's", "学生\u300001"])
def test_an_ordinary_id_is_its_pages_name(id):
    assert page_name(id) == id


def test_other_ids_get_safe_and_distinct_names():
    ids = [
        "",
        ".",
        "..",
        "../a",
        "a/b",
        "a\\b",
        "a:b",
        "a\0",
        "a\n",
        "a ",
        "CON",
        "nul.x",
        "\udcff",
        "\u202ea",
        HOSTILE,
    ]
    ids += ["学" * 200, "学" * 201, page_name("a/b")]
    names = [page_name(id) for id in ids]
    assert len(set(names)) == len(ids)
    assert all(re.fullmatch(r"[\w-]*~[0-9a-f]{16}", name) and len(name.encode()) < 240 for name in names)


def _keys(data):
    if isinstance(data, dict):
        return set(data).union(*map(_keys, data.values()))
    return set().union(*map(_keys, data)) if isinstance(data, list) else set()


def test_every_key_and_verdict_is_documented():
    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs/results.md").read_text(encoding="utf-8")))
    assert (_keys(_json(RESULT)) | set(Verdict) | set(Status)) - documented == set()
