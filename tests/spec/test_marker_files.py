"""What the desk writes is what `grade` reads, and what can't be read says why."""

import random
import subprocess
from datetime import UTC, datetime, timedelta, timezone
from fractions import Fraction

import pytest
import yaml

from grader.model.errors import InputError
from grader.model.files import Location
from grader.model.marking import Decision, ItemEdit, MarkerFile, Tick
from grader.model.results import Comment
from grader.spec import parsing
from grader.spec.load import find_specs, load_spec
from grader.spec.marker_files import (
    find_marker_files,
    marker_file_bytes,
    marker_name,
    marker_path,
    read_marker_file,
    storable,
    unread_marker_files,
)

SPEC = "format: 1\ntasks:\n  - {id: style, manual: true, marks: 3}\n"
HEAD = "format: 1\nmarker: ann\ndecisions:\n"
PIECES = [
    *["007", "no", "Null", "1e3", "<<<<<<<", "=======", "---", "&a", "*a", "!x", "“a”", "name"],
    *"~%@`'\"\\é学🙂{],|>-?",
    *["a: b", " #", " ", "\t", "\n", "\r\n", "\r", "\0", "\x1b", "\x7f", "\x85", "\xa0", "\u2028", "\ufeff", "\uffff"],
]


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "a.yaml").write_text(SPEC)
    return load_spec(tmp_path / "a.yaml")


def read(spec, data, name="a.marks.ann.yaml"):
    path = marker_path(spec, "ann").with_name(name)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return read_marker_file(path, spec)


def made_up(rng):
    def name():
        return "".join(rng.choices(PIECES, k=rng.randint(1, 4)))

    def text():
        return storable(name() + rng.choice(["", "\ud800"]) + name())

    def marks():
        return Fraction(rng.randrange(1000), rng.choice([1, 3, 8, 10, 10**20, 7**20]))

    def pin():
        return rng.choice([None, Location(name(), rng.randint(1, 99))])

    def time():
        return datetime(2026, 3, 1, 1, 2, 3, rng.choice([0, 7]), timezone(timedelta(minutes=rng.randint(-700, 700))))

    def on_task(student):
        items = rng.choice([None, (), (Tick(name(), pin()), Tick(name(), pin()))])
        comments = (Comment(text(), pin()),)
        return Decision(student, name(), items, rng.choice([None, marks()]), comments, reason=text(), submission="00e1")

    students = sorted({name() for _ in range(40)})
    whole = [Decision(it, use=(name(),), due=time(), submitted=time(), overrules=("due-1",)) for it in students]
    edits = [ItemEdit(name(), it, rng.choice([1, -1]) * marks(), text(), rng.random() < 0.2) for it in students]
    return MarkerFile("ann", tuple(edits), tuple(each for it in whole for each in (it, on_task(it.student))))


@pytest.mark.parametrize("seed", range(3))
def test_whatever_is_written_is_read_back(spec, each_parser, seed):
    file = made_up(random.Random(seed))
    data = marker_file_bytes(file)
    assert read(spec, data) == file
    assert [it["student"] for it in yaml.safe_load(data)["decisions"]] == [it.student for it in file.decisions]


@pytest.mark.parametrize(
    ("typed", "stored"),
    [(" \r\n\r\n    code\r\n\r\nmore \n\n", "    code\n\nmore"), ("a\0\x1b\u2028b\udc80", "a\nb\ufffd"), (" \n\0", "")],
)
def test_typed_text_is_tidied(typed, stored):
    assert storable(typed) == stored == storable(stored)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_that_windows_has_saved(spec, encoding):
    file = MarkerFile("ann", (), (Decision("s01", "style", comments=(Comment("Café\n    x = 1"),)),))
    found = read(spec, marker_file_bytes(file).decode().replace("\n", "\r\n").encode(encoding))
    assert (found, bool(found.warnings)) == (file, encoding == "cp1252")
    assert len(find_marker_files(spec)) == 1


def test_the_limits_grow_with_the_file_but_not_with_its_aliases(spec, monkeypatch):
    monkeypatch.setattr(parsing, "MAX_NODES", 100)
    file = MarkerFile("ann", (), tuple(Decision(f"s{n:03}", "style", (Tick("a"),) * 9) for n in range(200)))
    assert read(spec, marker_file_bytes(file)) == file
    aliases = "".join(f"- &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(8))
    with pytest.raises(InputError, match="with its aliases written out"):
        read(spec, HEAD + "- &a0 []\n" + aliases)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ":1:1: this is empty"),
        (HEAD + "<<<<<<< HEAD\n- {student: a}\n=======\n>>>>>>> b\n", ":4: git has left a conflict"),
        ("format: 2\nmarker: ann\nnew: 1\n", ":1:9: this file has format 2"),
        (HEAD + "- {student: a, mark: 1}\n- {student: a, mark: 2}\n", ":5:3: .* the whole submission, on line 4"),
        (HEAD + "- {student: a, items: []}\n", ':4:16: "items" needs "task"'),
        (HEAD + "- {student: a, task: style, use: [a.py]}\n", '"use" is for the whole submission'),
        (HEAD + "- {student: a, extension: 2026-03-01 17:00}\n", ":4:16: extension: this time has no zone"),
        (HEAD + "- {student: a, mrak: 1}\n", 'Did you mean "mark"'),
        (HEAD + "rubric:\n- {task: style, id: a, text: b}\n", 'needs "marks"'),
        ("format: 1\nmarker: bo\n", ":2:1: the marker is bo.* Name it a.marks.bo.yaml"),
    ],
)
def test_a_fault_has_its_place_and_cause(spec, text, message):
    with pytest.raises(InputError, match=message):
        read(spec, text)
    assert [path.name for path in find_marker_files(spec)] == ["a.marks.ann.yaml"]


@pytest.mark.parametrize("copy", ["ann (1).yaml", "ann (conflicted copy).yaml", "ann.sync-conflict-1.yaml", "ann.yml"])
def test_a_copy_is_neither_counted_nor_dropped(spec, tmp_path, copy):
    read(spec, HEAD)
    (tmp_path / f"a.marks.{copy}").write_text(HEAD)
    with pytest.raises(InputError, match=r"second file of the marker who has a\.marks\.ann\.yaml"):
        [read_marker_file(path, spec) for path in find_marker_files(spec)]
    assert find_specs(tmp_path) == [tmp_path / "a.yaml"]


def test_a_marker_has_one_file_however_their_name_is_typed(spec, tmp_path):
    read(spec, HEAD)
    assert (marker_name(spec, "ANN"), marker_path(spec, "ANN").name) == ("ann", "a.marks.ann.yaml")
    assert marker_name(spec, "Bo") == "Bo"


def test_specs_may_be_named_like_markers_files(spec, tmp_path):
    names = ["a.marks.b.yaml", "a.marks.yaml", "a.yaml"]
    for name in names:
        (tmp_path / name).write_text(SPEC)
        (tmp_path / name.replace(".yaml", ".marks.ann.yaml")).write_text(HEAD)
    (tmp_path / "a.marks.b.overrides.yaml").write_text("format: 1\noverrides: []\n")
    assert [path.name for path in find_specs(tmp_path)] == names
    for each in map(load_spec, find_specs(tmp_path)):
        assert [path.name for path in find_marker_files(each)] == [f"{each.name}.marks.ann.yaml"]
        assert not list(unread_marker_files(each))
    with pytest.raises(InputError, match="marking would replace it"):
        marker_path(spec, "b")
    with pytest.raises(InputError, match="a marker's file, not a spec"):
        load_spec(tmp_path / "a.marks.ann.yaml")


def test_marks_that_nothing_reads_are_pointed_out(spec, tmp_path):
    read(spec, HEAD)
    for name in ("old.marks.ann.yaml", "a.marks.bo.yaml.txt", "a.marks.ann.yaml.orig"):
        (tmp_path / name).write_text(HEAD)
    remedies = [line.rpartition("name it ")[2] for line in unread_marker_files(spec)]
    assert remedies == ["a.marks.bo.yaml.", "a.marks.MARKER.yaml."]


def test_branches_merge_in_git(spec, tmp_path):
    def git(*arguments):
        settings = ["-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
        return subprocess.run(["git", *settings, *arguments], cwd=tmp_path, capture_output=True, check=False).returncode

    def commit(marker, **marks):
        decisions = tuple(Decision(student, "style", mark=Fraction(mark)) for student, mark in marks.items())
        marker_path(spec, marker).write_bytes(marker_file_bytes(MarkerFile(marker, (), decisions)))
        assert git("add", ".") == git("commit", "-m", "Mark") == 0

    def marks():
        files = (read_marker_file(path, spec) for path in find_marker_files(spec))
        return {file.marker: {it.student: it.mark for it in file.decisions} for file in files}

    git("init", "-b", "main")
    commit("ann", s2=1, s3=1)
    git("checkout", "-b", "laptop")
    commit("ann", s1=1, s2=2, s3=1)
    commit("bo", s2=0)
    git("checkout", "main")
    commit("ann", s2=1, s3=3, s4=1)
    assert git("merge", "--no-edit", "laptop") == 0
    assert marks() == {"ann": {"s1": 1, "s2": 2, "s3": 3, "s4": 1}, "bo": {"s2": 0}}

    commit("ann", s1=1, s2=2, s3=3, s4=1, s5=2)
    git("checkout", "-B", "laptop", "HEAD~")
    commit("ann", s1=1, s2=2, s3=3, s4=1, s6=2)
    assert git("merge", "--no-edit", "main") == 1
    with pytest.raises(InputError, match="Keep the lines of both sides"):
        marks()
    lines = marker_path(spec, "ann").read_text().splitlines(keepends=True)
    marker_path(spec, "ann").write_text("".join(line for line in lines if line[0] not in "<=>|"))
    assert marks()["ann"] == {"s1": 1, "s2": 2, "s3": 3, "s4": 1, "s5": 2, "s6": 2}


def test_a_time_is_kept_in_utc(spec):
    [decision] = read(spec, HEAD + "- {student: a, submitted: 2026-03-01 17:00+01:00}\n").decisions
    assert (decision.submitted.hour, decision.submitted.tzinfo) == (16, UTC)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("manual: true, rubric: [{id: a, marks: -1, text: b}, {id: a, marks: -1, text: c}]", '3:68: .*"a"'),
        ("manual: true, rubric: [{id: a, text: b}]", '3:38: a rubric item needs "marks"'),
        ('manual: true, rubric: [{id: a, marks: -1, text: ""}]', "this item has no text"),
        ("manual: true, rubric_start: 0", 'unknown value "0"'),
        ("rubric_start: zero", 'Add "manual: true"'),
    ],
)
def test_faults_in_a_spec_s_rubric(load, keys, message):
    with pytest.raises(InputError, match=message):
        load(f"format: 1\ntasks:\n  - {{id: abc, {keys}}}\n")
