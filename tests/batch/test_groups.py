"""Groups through a whole batch: their causes, and whom a comment on one reaches."""

from pathlib import Path

import pytest
import yaml

from tests.helpers.course import SPEC, SQUARES, Course

ASSIGNMENTS = yaml.safe_load(Path(__file__).with_name("former_groups.yaml").read_text(encoding="utf-8"))


def course_of(name, root):
    assignment = ASSIGNMENTS[name]
    start = "format: 1\nfile: sums.py\nreference: reference.py\n"
    course = Course(root, assignment["students"], start + assignment["spec"])
    for file, text in {"reference.py": assignment["reference"], **assignment.get("files", {})}.items():
        course.write(file, text)
    return course


def groups(course):
    return {id: [task["group"] for task in each["tasks"] if "group" in task] for id, each in course.results().items()}


def comments(course):
    results = course.results().items()
    return {id: [text for task in each["tasks"] for text in task.get("comments", ())] for id, each in results}


def comment_on(course, ids):
    course.override("\n".join(f"- {{group: {id}, comment: {id}}}" for id in sorted(ids)))


def headings(outcome):
    return [notice.heading for notice in outcome.notices]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Each assignment with its outcome, graded into a new folder with a comment on each of its former ids."""
    courses = {name: course_of(name, tmp_path_factory.mktemp(name)) for name in ASSIGNMENTS}
    for name, course in courses.items():
        comment_on(course, {id for ids in ASSIGNMENTS[name]["ids"].values() for id in ids})
    return {name: (course, course.grade()) for name, course in courses.items()}


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_a_comment_for_an_earlier_releases_id_reaches_the_same_students(graded, name):
    course, outcome = graded[name]
    assert comments(course) == ASSIGNMENTS[name]["ids"]
    assert "Comments for groups of an earlier release" in headings(outcome)
    assert "Overrides that reached nobody" not in headings(outcome)


def test_students_are_grouped_by_cause_and_not_by_what_happened(graded):
    course, _ = graded["total"]
    now, former = groups(course), ASSIGNMENTS["total"]["ids"]
    type_errors = ("adds_to_list", "loops_over_length", "length_of_number")
    assert len({former[each][0] for each in type_errors}) == 1
    assert len({now[each][0] for each in type_errors}) == 3
    assert now["loops_over_length"] == now["loops_over_size"]
    assert now["no_return"] == now["no_return_if_empty"]
    assert now["misspelt"] != now["no_import"] and now["else_if"] != now["increment"]
    page = course.read("index.html")
    assert "Loops over a number" in page and "Uses the <code>math</code> module" in page


def test_no_present_id_is_a_former_one_with_other_members(graded):
    for name, (course, _) in graded.items():
        former = {id for ids in ASSIGNMENTS[name]["ids"].values() for id in ids}
        assert former.isdisjoint(id for ids in groups(course).values() for id in ids)


def test_a_rules_headline_names_the_rule(graded):
    page = graded["rules"][0].read("index.html")
    for words in ("Uses <code>sorted</code>, which", "a <code>min</code> of their own", "given code out of order"):
        assert words in page


@pytest.mark.parametrize("name", ["total", "generated"])
def test_ids_are_the_same_with_brief(graded, name, tmp_path):
    full, brief = graded[name][0], course_of(name, tmp_path)
    brief.grade(brief=True)
    assert groups(brief) == groups(full)
    if name == "generated":
        full_test, brief_test = (
            each.results()["skips_first"]["tasks"][0]["cases"][0]["test"] for each in (full, brief)
        )
        assert full_test != brief_test


def test_a_comment_that_stops_reaching_unchanged_work_is_reported(tmp_path):
    prints = SQUARES.replace("return n * n", "print(2 * n)")
    only_large = SQUARES.replace("return n * n", "if n < 9: return 2 * n\n    print(2 * n)")
    course = Course(tmp_path, {"s01": prints, "s02": only_large, "s03": prints + "# mine\n"})
    course.grade()
    (id,) = {id for ids in groups(course).values() for id in ids}
    comment_on(course, [id])
    assert headings(course.grade()) == []
    course.write("sums.yaml", SPEC.replace("31337", "5"))
    course.hand_in("s03", SQUARES)
    (notice,) = course.grade().notices
    assert notice.lines[0].endswith(f"group {id} also held s02, whose work has not changed.")
    assert comments(course) == {"s01": [id], "s02": [], "s03": []}
