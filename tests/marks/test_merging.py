"""Several people's word on one student, and the mark that comes of it."""

import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from fractions import Fraction

import pytest

from grader.marks.final import final_result
from grader.marks.merging import Marking, in_dispute
from grader.marks.misfits import misfits, overruled_overrides
from grader.marks.tasks import total
from grader.model.marking import Decision, ItemEdit, MarkerFile, Tick
from grader.model.overrides import Override
from grader.model.results import Comment, Status, SubmissionResult, TaskResult
from grader.model.spec import Deadline, RubricItem, Spec, Task
from grader.model.submission import Submission
from grader.spec.settings import parse_penalty_regime

DUE, DAY = datetime(2026, 3, 1, 17, tzinfo=UTC), timedelta(days=1)
ITEMS = (RubricItem("names", Fraction(-1), "Names"), RubricItem("long", Fraction(-5, 2), "Long"))
STYLE = Task("style", Fraction(3), manual=True, rubric=ITEMS)
DEADLINE = Deadline(DUE, penalty_percent=Fraction(10))
SPEC = Spec("a", "A", (Task("work", Fraction(7)), STYLE), deadline=DEADLINE)


class Team:
    """Markers who decide as the desk does, for a student who has 7 of 7 for `work`."""

    def __init__(self, *written, spec=SPEC):
        self.spec, self.written, self.files = spec, written, {}

    def marking(self, only=None):
        files = [file for name, file in self.files.items() if only in (None, name)]
        return Marking(self.spec, files, {"s01": self.written})

    def say(self, marker, task="style", subject="mark", alone=False, **fields):
        """`alone` is without having seen the others' files."""
        file, seen = self.files.get(marker, MarkerFile(marker)), self.marking(marker if alone else None)
        if fields.get("items"):
            fields["items"] = tuple(map(Tick, fields["items"]))
        own = seen.by_marker("s01", task).get(marker, Decision("s01", task))
        own = replace(own, **fields, overrules=seen.overrules(marker, "s01", task, subject))
        self.files[marker] = replace(file, decisions=(*(it for it in file.decisions if it.task != task), own))
        return self

    def edit(self, marker, id, marks=0, alone=False, **fields):
        file, seen = self.files.get(marker, MarkerFile(marker)), self.marking(marker if alone else None)
        edit = ItemEdit(
            "style", id, Fraction(marks), "Text", **fields, overrules=seen.item_overrules(marker, "style", id)
        )
        self.files[marker] = replace(file, rubric=(*(it for it in file.rubric if it.id != id), edit))
        return self

    def result(self, late=timedelta(0), attempt=None):
        tasks = (TaskResult("work", Fraction(7), Fraction(7)), TaskResult("style", None, Fraction(3), manual=True))
        result = total(SubmissionResult("s01", Status.GRADED, None, Fraction(0), tasks=tasks, submitted_at=DUE + late))
        return final_result(self.spec, [(Submission("s01"), result)], self.marking().overrides_of("s01"), attempt)

    @property
    def mark(self):
        return self.result().mark

    def respec(self, **changes):
        self.spec = replace(SPEC, tasks=(SPEC.tasks[0], replace(STYLE, **changes)))
        return self

    def warnings(self):
        return " ".join(misfits(self.spec, list(self.files.values())))


@pytest.mark.parametrize(
    ("items", "mark"), [(None, None), ((), 10), (["names"], 9), (["names", "names"], 9), (["names", "long"], 7)]
)
def test_items_count_down_once_each_and_stop_at_zero(items, mark):
    assert Team().say("ann", items=items).mark == mark


def test_items_count_up_and_stop_at_full_marks():
    team = Team().respec(rubric_start="zero").edit("ann", "a", 2).edit("ann", "b", 2)
    assert [team.say("ann", items=items).mark for items in ((), "a", "ab")] == [7, 9, 10]


def test_penalties_come_after_the_rubric():
    team = Team(spec=replace(SPEC, penalty_regime=parse_penalty_regime("50"))).say("ann", items=["names"])
    assert team.result(DAY, attempt=2).mark == Fraction("4.05")
    assert team.say("ann", "", "due", due=DUE + DAY).result(DAY).mark == 9


def test_a_dispute_leaves_no_mark_until_somebody_who_has_seen_it_decides():
    team = Team().say("ann", items=["names"]).say("bo", items=["names"], alone=True)
    assert team.mark == 9
    result = team.say("bo", items=(), alone=True).result()
    assert (result.status, result.mark, result.tasks[1].mark) == (Status.NEEDS_REVIEW, None, None)
    assert "ann gives `names`; bo gives no rubric item" in result.review[0]
    assert team.say("cy", mark=Fraction(1)).mark == 8
    assert team.say("ann", items=["long"], alone=True).mark is None


def test_a_mark_can_be_given_again_after_another_marker_cleared_it():
    team = Team().say("ann", items=["names"]).say("bo", items=None)
    assert team.mark is None
    assert team.say("ann", items=["names"]).mark == 9


def test_settling_one_subject_brings_back_no_claim_on_another():
    team = Team().say("ann", "", mark=Fraction(1)).say("bo", "", mark=Fraction(2)).say("bo", "", "due", due=DUE + DAY)
    assert team.say("ann", "", "due", due=DUE).mark == 2


def test_a_total_stands_over_a_dispute_on_a_task_which_is_still_shown():
    team = Team().say("ann", "work", mark=Fraction(1)).say("bo", "work", mark=Fraction(2), alone=True)
    result = team.say("ann", "", mark=Fraction(6)).result()
    assert (result.mark, result.tasks[0].mark, len(result.review)) == (6, None, 1)
    assert team.say("bo", "", mark=Fraction(5), alone=True).mark is None


def test_a_hand_written_override_is_overruled_only_as_it_was_seen():
    written = Override("s01", task="style", mark=Fraction(1), comment="Kept.")
    team = Team(written).say("ann", items=())
    assert (team.mark, team.result().tasks[1].comments) == (10, ("Kept.",))
    assert len(list(overruled_overrides(team.marking(), team.written))) == 1
    team.written = (replace(written, mark=Fraction(2)),)
    assert team.mark is None
    assert not list(overruled_overrides(team.marking(), team.written))


def test_an_item_that_is_edited_disputed_or_removed():
    team = Team().say("ann", items=["names"])
    assert team.edit("bo", "names", -2).mark == 8
    assert team.edit("cy", "names", -3, alone=True).mark is None
    assert "bo and cy differ on the rubric item `names`" in team.warnings()
    assert team.edit("ann", "names", removed=True).say("bo", items=(), alone=True).mark == 10
    assert team.say("bo", items=["names"]).edit("bo", "names", -2).mark == 8
    assert team.respec(rubric=(replace(ITEMS[0], marks=Fraction(-3)),)).mark is None


def test_an_item_that_is_gone_from_the_spec_has_three_ways_out():
    def lost():
        return Team().say("ann", items=["names"]).respec(rubric=())

    assert (lost().mark, lost().marking().lost_items("style")) == (None, ["names"])
    assert lost().edit("bo", "names", removed=True).mark == 10
    assert lost().edit("bo", "names", -2).mark == 8
    assert lost().say("ann", mark=Fraction(2)).mark == 9


def test_what_the_student_reads_of_a_mark():
    team = Team().say("ann", items=["names"])
    assert [it.message for it in team.result().tasks[1].adjustments] == ["The rubric gives 2 out of 3."]
    task = team.say("ann", mark=Fraction(3), reason="Agreed.").result().tasks[1]
    assert task.adjustments[0].message == "The staff gave 3 out of 3, in place of what the rubric gives: Agreed."
    assert (task.mark, [line.id for line in task.rubric]) == (3, ["names"])


def test_decisions_that_the_spec_has_left_behind():
    assert (
        "more than the 2 that task" in Team().say("ann", mark=Fraction(3)).respec(marks=Fraction(2)).result().review[0]
    )
    assert "no task `style`" in Team().say("ann", items=()).respec(id="styles").warnings()
    team = Team().say("ann", items=()).say("ann", "work", items=["names"])
    assert (team.mark, "`work` is not manual" in team.warnings()) == (10, True)
    team.say("ann", "", "due", due=DUE - DAY)
    assert (team.mark, "ends before the spec's deadline" in team.warnings()) == (10, True)
    team.spec = replace(SPEC, deadline=None)
    assert "has no deadline" in team.warnings()


@pytest.mark.parametrize("seed", range(10))
def test_whoever_has_seen_everything_has_the_last_word_in_any_order_of_files(seed):
    rng, team = random.Random(seed), Team(*[Override("s01", task="style", mark=Fraction(1))] * (seed % 2))
    for _ in range(60):
        marker, alone, mark = rng.choice("abc"), rng.random() < 0.4, rng.choice([None, Fraction(1), Fraction(2)])
        result = team.say(marker, alone=alone, mark=mark, reason=marker, comments=(Comment(marker),)).result()
        claims = team.marking().claims("s01", "style", "mark")
        assert result.tasks[1].mark == (None if in_dispute(claims) or not claims else claims[0].value.mark)
        assert alone or (result.tasks[1].mark, result.tasks[1].disputed) == (mark, False)
        team.files = dict(rng.sample(list(team.files.items()), len(team.files)))
        assert team.result() == result


@pytest.mark.parametrize("hours", [0, -8])
def test_stamps_never_change(hours):
    due = DUE.astimezone(timezone(timedelta(hours=hours)))
    marking = (
        Team(Override("s01", due=due, use=("é.py", "a.py"))).say("ann", items=["names"], mark=Fraction(1, 3)).marking()
    )
    claims = [marking.claims("s01", *it) for it in (("style", "mark"), ("", "due"), ("", "use"))]
    stamps = [it[0].stamp for it in (*claims, marking.rubrics["style"]["long"])]
    assert stamps == ["mark-01370e7bc0", "due-123f53b9bd", "use-09fd2a9e3c", "item-475e303990"]
