"""Generated inputs, and the file that keeps them."""

import codecs
import json
import os
import subprocess
import sys
import textwrap

import pytest

from grader.formats.literals import read_literal
from grader.inputs.locking import lock_inputs
from grader.model.errors import InputError
from grader.sandbox.sandbox import Sandbox
from grader.spec.load import load_spec

REFERENCE = """
LIMIT = 7
lists = "not a strategy"

def text(value):
    return value > 2

def pick(items, index):
    return items[index]

def grade(score):
    return "pass" if score >= 4711 else "fail"
"""
PICK = """
- generate:
    items: lists(integers(0, LIMIT), max_size=6)
    index: integers(0, len(items) - 1)
  count: 30
"""
OTHER = """
- generate: tuples(lists(booleans(), min_size=1, max_size=3), just(0))
  count: 5
"""
PARAMETERS = {"pick": ("items", "index"), "grade": ("score",)}


class NoSandbox:
    """Any use of it is an AttributeError."""


@pytest.fixture
def lock(write, sandbox):
    def lock(cases, function="pick", sandbox=sandbox, task="one", extra="", parameters=None):
        text = f"format: 1\nfile: a.py\nreference: ref.py\n{extra}\ntasks:\n- id: {task}\n  function: {function}\n"
        folder = write({"s.yaml": text + "  cases:\n" + textwrap.indent(cases, "  "), "ref.py": REFERENCE})
        found = lock_inputs(load_spec(folder / "s.yaml"), sandbox, {task: parameters or PARAMETERS[function]})
        return list(found.values())

    return lock


@pytest.fixture(scope="module")
def saved():
    return {}


@pytest.fixture
def locked(lock, saved, tmp_path):
    """The lock file of PICK, which is drawn only once."""
    path = tmp_path / "s.inputs.json"
    if not saved:
        lock(PICK)
        saved["data"] = path.read_bytes()
    path.write_bytes(saved["data"])
    return path


def values(inputs):
    return [read_literal(each) for each in inputs.values]


def test_inputs_are_valid_distinct_and_smallest_first(lock, locked):
    [inputs] = lock(PICK, sandbox=NoSandbox())
    everything = [read_literal(each) for each in (*inputs.values, *inputs.spare)]
    assert inputs.names == ("items", "index")
    assert len(inputs.values) == 30
    assert len(set(map(repr, everything))) == len(everything)
    assert all(0 <= index < len(items) <= 6 and set(items) <= set(range(8)) for items, index in everything)
    lengths = [len(items) for items, _ in values(inputs)]
    assert inputs.values[0] == "([0], 0)"
    assert lengths == sorted(lengths)
    assert set(lengths) == {1, 2, 3, 4, 5, 6}
    assert any(len(set(items)) < len(items) for items, _ in values(inputs))
    assert f'\n    "{inputs.values[1]}",\n' in locked.read_text(encoding="utf-8")


def test_the_references_boundaries_are_among_the_inputs(lock):
    [inputs] = lock("- generate: {score: 'integers(0, 100000)'}\n  count: 40", "grade")
    assert {(4710,), (4711,)} <= set(values(inputs))


def test_names_mean_what_they_look_like(lock):
    cases = """
- call: pick(text, number)
  generate:
    text: text('ab', min_size=1, max_size=2)
    more: text(sampled_from(text), max_size=1)
    number: st.integers(0, FROM_SETUP).filter(reference.text)
  where: len(lists) > number and more in text
  count: 10
"""
    [inputs] = lock(cases, extra="setup: FROM_SETUP = 4")
    assert inputs.names == ("text", "more", "number")
    assert {number for _, _, number in values(inputs)} == {3, 4}


def test_inputs_follow_the_order_of_the_parameters(lock, locked):
    [inputs] = lock(PICK, sandbox=NoSandbox(), parameters=("index", "items", "optional"))
    assert (inputs.names, inputs.values[0]) == (("index", "items"), "(0, [0])")


def test_an_entry_outlives_changes_around_it(lock, locked):
    [first] = lock(PICK, sandbox=NoSandbox())
    other, moved = lock(OTHER + PICK)
    assert moved == first
    assert other.names == ("items", "index")
    before = locked.read_bytes()
    relaid = PICK.replace("0, LIMIT", "0,LIMIT") + "  hint: Look.\n  weight: 3\n  hidden: true\n  may_raise: KeyError\n"
    assert lock("- call: pick([1], 0)" + relaid + OTHER, sandbox=NoSandbox()) == [first, other]
    assert locked.read_bytes() == before
    assert lock(PICK, sandbox=NoSandbox(), task="renamed") == [first]
    assert [each["task"] for each in json.loads(locked.read_bytes())["cases"]] == ["renamed"]


def test_a_changed_case_is_drawn_again(lock, locked):
    [inputs] = lock(PICK + "  where: index == 2\n")
    assert {index for _, index in values(inputs)} == {2}
    assert len(json.loads(locked.read_bytes())["cases"]) == 1


def test_a_hidden_twin_has_inputs_of_its_own(lock, locked):
    [first] = lock(PICK, sandbox=NoSandbox())
    hidden, public = lock(PICK + "  hidden: true\n" + PICK)
    assert public == first
    assert len(set(hidden.values) - set(public.values)) >= 15
    assert lock(PICK + PICK + "  hidden: true\n", sandbox=NoSandbox()) == [public, hidden]


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: json.dumps(json.loads(data), sort_keys=True).encode(),
    ],
)
def test_a_lock_may_be_saved_by_any_editor(lock, locked, resave):
    expected = lock(PICK, sandbox=NoSandbox())
    locked.write_bytes(data := resave(locked.read_bytes()))
    assert lock(PICK, sandbox=NoSandbox()) == expected
    assert locked.read_bytes() == data


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: "", "damaged"),
        (lambda text: text[:400], "damaged"),
        (lambda text: text.replace('   "spare"', '<<<<<<< HEAD\n   "spare"'), "version control"),
        (lambda text: text.replace('"([0], 0)"', '"open(1)"'), "not a tuple"),
        (lambda text: text.replace('"([0], 0)"', '"([0],)"'), "not a tuple"),
        (lambda text: text.replace('"([0], 0)"', '"(..., 0)"'), "not a tuple"),
        (lambda text: text.replace('"inputs"', '"input"'), "entry 1 lacks a key"),
        (lambda text: text.replace("0, LIMIT", "0,\xa0LIMIT"), "not Python"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: '{"format": 2}', "Upgrade the grader"),
    ],
)
def test_a_damaged_lock_is_refused_and_left_alone(lock, locked, damage, said):
    locked.write_text(text := damage(locked.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(InputError, match=f"s.inputs.json.*{said}"):
        lock(PICK, sandbox=NoSandbox())
    assert locked.read_text(encoding="utf-8") == text


def test_a_folder_that_cannot_be_written(lock, locked, tmp_path):
    # Permissions don't stop root, but a folder in the draft's place stops anyone.
    (tmp_path / f".{os.getpid()}.partial").mkdir()
    before = locked.read_bytes()
    assert lock(PICK, sandbox=NoSandbox(), task="renamed")
    with pytest.raises(InputError, match=r"can't be saved.*writable"):
        lock(OTHER)
    assert locked.read_bytes() == before


def test_every_fault_is_reported_at_its_case(lock, tmp_path):
    faults = {
        ("listz(1)", "just(0)", ""): "the strategy for `items` failed: NameError: name 'listz'",
        ("[1, 2]", "just(0)", ""): "`items` is not a strategy: it gives [1, 2]",
        ("lists(dates())", "just(0)", ""): "build the object in a `call` template",
        ("just([])", "sampled_from(items)", ""): "(with items = [])",
        ("just([])", "booleans()", "where: items"): "`where` is false for every input",
        ("just([])", "just(0)", "where: items[index]"): "`where` failed: IndexError",
        ("just([])", "just(0)", "  place: just(0)"): "`place` is not a parameter of pick(items, index)",
    }
    cases = "".join("- generate:\n    items: {}\n    index: {}\n  {}\n".format(*each) for each in faults)
    cases += "- generate: integers()\n- generate: {index: just(0)}"
    expected = [*faults.values(), "must give tuples", "`items` of pick(items, index) has no strategy"]
    with pytest.raises(InputError) as error:
        lock(cases)
    assert len({problem.place.line for problem in error.value.problems}) == len(expected)
    for problem, said in zip(error.value.problems, expected, strict=True):
        assert said in problem.message
    assert not (tmp_path / "s.inputs.json").exists()


def test_a_strategy_runs_only_in_the_sandbox(lock, tmp_path):
    canary = tmp_path / "canary"
    with pytest.raises(InputError, match="PermissionError"):
        lock(f"- generate:\n    score: just(open({str(canary)!r}, 'w').write('x'))", "grade")
    assert not canary.exists()


def test_a_course_interpreter_needs_no_hypothesis(lock, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "course"], check=True)
    with Sandbox(str(tmp_path / "course/bin/python")) as bare:
        [inputs] = lock(OTHER, sandbox=bare)
    assert inputs.values[0] == "([False], 0)"
