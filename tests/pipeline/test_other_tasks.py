"""A case that fails because of another task's function points there."""

import json

import pytest

from tests.helpers.course import Course

SPEC = """
    tasks:
      - {function: total, title: Adding up, cases: [{call: "total([1, 2])"}, {call: "total([5])"},
                                                    {call: "total([-9])", hidden: true}]}
      - {function: mean, cases: [{call: "mean([2, 4])"}, {call: "mean([3])"}, {call: "mean([8, 2])", hidden: true}]}
      - {id: report, cases: [{call: "report([2, 4])"}, {call: "report([1])"}]}
"""
TOTAL = "def total(xs):\n    return sum(xs)\n"
MEAN = "def mean(xs):\n    return total(xs) / len(xs)\n"
REPORT = "def report(xs):\n    return f'Mean {mean(xs)}'\n"
WRONG_TOTAL = "def total(xs):\n    return sum(xs) + 1\n"


@pytest.fixture
def pointers(make_key, grade):
    """By task: the note on its first case that points to another task."""
    key = make_key(SPEC, TOTAL + MEAN + REPORT)

    def pointers(source, **options):
        tasks = grade(key, source, **options).tasks
        assert not any(note.task for task in tasks for case in task.cases if case.hidden for note in case.diagnoses)
        found = {task.id: note for task in tasks for note in task.cases[0].diagnoses if note.kind == "other_task"}
        assert all(found[task.id].message in task.cases[0].message for task in tasks if task.id in found)
        return found

    return pointers


def test_a_wrong_answer_points_to_the_last_wrong_function_of_the_chain(pointers):
    found = pointers(MEAN + REPORT + WRONG_TOTAL)
    assert {task: (note.task, note.location.line) for task, note in found.items()} == {
        "mean": ("total", 5),
        "report": ("total", 5),
    }
    assert found["mean"].message.startswith('`mean` uses `total`, which fails cases of its own in task "Adding up".')


def test_an_error_says_only_as_much_as_the_cases_that_ran_have_shown(pointers):
    broken = "def total(xs):\n    return xs[9]\n" + MEAN + REPORT
    assert "start there" in pointers(broken)["mean"].message
    alone = pointers(broken, only={("mean", "1")})["mean"]
    assert (alone.message, alone.location.line) == ('The error came from `total`, of task "Adding up".', 2)
    misused = pointers(TOTAL + MEAN.replace("total(xs)", "total(7)") + REPORT)["mean"]
    assert "check the values that it is given" in misused.message


def test_a_function_that_is_missing_or_gives_nothing_is_pointed_to(pointers):
    assert pointers(MEAN + REPORT)["mean"].message == '`total` is what task "Adding up" asks for. Do that task first.'
    assert pointers("def total(xs):\n    print(sum(xs))\n" + MEAN + REPORT)["mean"].task == "total"


@pytest.mark.parametrize(
    ("total", "twice", "kind"),
    [
        ("sum(xs) + 1", "(total(xs) - 0) * 2", "other_task"),
        ("sum(xs) or 1", "total(xs) * 3", "other_task"),
        ("sum(xs)", "total(xs) * 3", "one_edit"),
    ],
    ids=["an edit would only make up for it", "it is wrong only at an edge", "it is right"],
)
def test_a_line_in_the_function_itself_is_told_only_if_its_helper_works(make_key, grade, total, twice, kind):
    lists = ("[1, 2]", "[5]", "[7]", "[4, 4]", "[0]")
    tasks = [
        {"function": name, "cases": [{"call": f"{name}({each})"} for each in lists[:count]]}
        for name, count in (("total", 5), ("twice", 4))
    ]
    key = make_key(f"tasks: {json.dumps(tasks)}", TOTAL + "def twice(xs):\n    return 2 * total(xs)\n")
    task = grade(key, f"def total(xs):\n    return {total}\ndef twice(xs):\n    return {twice}\n").tasks[1]
    [note] = task.cases[0].diagnoses
    assert (note.kind, task.repair is not None) == (kind, kind == "one_edit")
    assert task.cases[0].message.splitlines()[1:] == [note.message]


@pytest.mark.parametrize(
    "source",
    [
        WRONG_TOTAL + "def mean(xs):\n    return sum(xs)\n",
        WRONG_TOTAL + "def mean(xs):\n    total = sum(xs)\n    return total\n",
        WRONG_TOTAL + "def mean(xs):\n    def total(): return 0\n    return total()\n",
        WRONG_TOTAL + "def mean(xs):\n    return total(xs) / size\n",
        WRONG_TOTAL + "def mean(xs):\n    answer = total(xs) / len(xs)\n",
        "def total(xs):\n    return abs(sum(xs))\ndef mean(xs):\n    return total(xs)\n",
    ],
    ids=["not used", "a variable", "its own helper", "its own error", "its own diagnosis", "wrong only when hidden"],
)
def test_nothing_is_claimed_without_cause(pointers, source):
    assert "mean" not in pointers(source + REPORT)


def test_a_result_from_the_cache_is_joined_to_the_others_anew(tmp_path):
    course = Course(tmp_path, {"s01": "def double(n):\n    return 3 * n\ndef negate(n):\n    return n - double(n)\n"})

    def kinds():
        course.grade()
        [case] = json.loads(course.read("results.json"))["submissions"][0]["tasks"][1]["cases"]
        return [note.get("task") for note in case.get("diagnoses", ()) if note["kind"] == "other_task"]

    assert kinds() == ["double"]
    course.write("sums.yaml", course.read("../sums.yaml").replace("double(2)", "double(0)"))
    assert kinds() == []
