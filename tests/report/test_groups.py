"""What the class page says of a group, and what only of one member."""

import ast
import json
from dataclasses import replace
from pathlib import Path

from grader.formats.records import load_record
from grader.judge import diagnose
from grader.judge.diagnose import syntax
from grader.model.files import Location, Source
from grader.model.results import Note, NoteKind, Repair, Verdict
from grader.report.causes import HEADLINES, headline
from grader.report.class_groups import groups_of
from grader.report.groups import fault_of, group_id
from grader.report.summary import Summary, summarise
from tests.report.samples import RAISED, key_of, result_of, value_case

WRONG = value_case("1", "total([1])", "1", "7")


def _groups(*results):
    return groups_of(key_of(results[0]), list(map(summarise, results)))


def _diagnosed(case, kind, **fields):
    return replace(case, diagnoses=(Note(kind, "Why.", **fields),))


def _mended(result, subject):
    (task,) = result.tasks
    repair = Repair("kind", subject, Location("lists.py", 9), ("old line",), (f"new {result.id}",))
    cases = tuple(_diagnosed(case, NoteKind.ONE_EDIT) for case in task.cases)
    return replace(result, tasks=(replace(task, cases=cases, repair=repair),))


def test_every_kind_of_diagnosis_has_a_headline():
    kinds = {kind for _, kind, _ in (*syntax._BY_LINE, *syntax._BY_MESSAGE)}
    for path in Path(diagnose.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            match node:
                case ast.Call(ast.Name("Note") | ast.Attribute(_, "note" | "on_line"), [ast.Constant(kind), *_]):
                    kinds.add(kind)
    assert len(kinds) > 40 and kinds - HEADLINES.keys() == set()


def test_a_kind_with_no_headline_is_only_named():
    assert headline(("new_kind",)) == "Has the diagnosis “new kind”"
    assert headline(("missing_return", "new_cause")) == HEADLINES["missing_return"]


def test_only_the_sides_that_all_share_are_the_groups():
    cases = [_diagnosed(value_case("1", "total([1])", "1", got), "no_effect") for got in "78"]
    (group,) = _groups(*map(result_of, cases))
    assert [(label, shown.text, shown.marked) for label, shown in group.sides] == [("expected", "1", ())]
    assert (group.headline, group.gist) == (HEADLINES["no_effect"], "On `total([1])`")


def test_those_who_fail_other_cases_first_are_counted():
    right, later = value_case("1", "total([1])", "1", "1"), value_case("2", "total([])", "0", "7")
    first, second = result_of(_diagnosed(WRONG, "no_effect"), later), result_of(right, _diagnosed(later, "no_effect"))
    (group,) = _groups(first, second, second)
    assert (group.same_test, group.sides, group.smaller) == (False, (), None)
    assert group.gist == "For 2 of them, on `total([])`"
    assert group.tallies == [("Where they first go wrong", [("`total([])`", 2), ("`total([1])`", 1)])]


def test_an_error_with_no_known_cause_is_told_apart_by_pythons_words():
    errors = ("TypeError: a", "TypeError: a", "TypeError: b")
    large, small = _groups(*(result_of(_diagnosed(replace(RAISED, error_text=each), "exception")) for each in errors))
    assert (large.size, large.has_cause, large.headline) == (2, False, "Stops with `TypeError: a`")
    assert small.headline == "Stops with `TypeError: b`"


def test_another_task_is_a_cause_only_of_an_error():
    def pointing(case):
        return _groups(result_of(_diagnosed(case, NoteKind.OTHER_TASK, task="double")))[0]

    assert pointing(replace(RAISED, error_text="TypeError")).headline.endswith("function of task `double`")
    guessed = pointing(WRONG)
    assert guessed.id == group_id(result_of(WRONG).tasks[0]) and guessed.tallies[0][1] == [("double", 1)]


def test_edits_are_counted_and_part_nobody():
    results = [result_of(WRONG, id=f"s0{number}") for number in range(4)]
    (group,) = _groups(results[0], *map(_mended, results[1:], ("a call", "a comparison", "a comparison")))
    assert (group.size, group.has_cause, group.example.id) == (4, False, "s02")
    assert group.gist == "For 2 of them, one edit makes every public case pass. It concerns a comparison."
    assert not group.lead
    (group,) = _groups(results[0], *(_mended(each, "a comparison") for each in results[1:]))
    assert group.lead == "A lead for 3 of 4: look at a comparison" and "by chance" in group.gist


def test_a_summary_stored_before_groups_went_by_cause_claims_no_more_than_its_kind():
    def stored(id, causes):
        fault = {"group": f"g-{len(causes)}", "verdict": Verdict.RAISED, "message": f"Only {id}.", "sample": ""}
        fault |= {"sample_line": 0, "causes": causes, "hidden": False, "test": "total([])", "input": "", "sides": []}
        task = {"id": "total", "mark": "0", "max_mark": "2", "outcomes": "x", "fault": fault}
        record = {"id": id, "name": "", "status": "graded", "mark": "0", "max_mark": "2", "tasks": [task]}
        return load_record(Summary, json.dumps(record).encode())

    summaries = [stored("s01", []), stored("s02", []), stored("s03", ["undefined_name"])]
    mixed, named = groups_of(key_of(result_of(RAISED)), summaries)
    assert (mixed.has_cause, mixed.message, named.headline) == (False, "", HEADLINES["undefined_name"])


def test_the_sample_is_the_definition_that_runs():
    real = 'def\tf(x):\n    return """\nend"""'
    text = f'"""\ndef f(x):\n"""\ndef g(): pass\ndef f(x): pass\n{real}\nprint(1)\n'
    (task,) = result_of(value_case("1", "f('g')", "1", "2")).tasks
    assert fault_of(replace(task, file="a.py"), [Source("a.py", text)]).sample == real
