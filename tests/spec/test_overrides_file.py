"""Overrides files, as people type and save them."""

from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grader.model.errors import InputError
from grader.model.overrides import Override
from grader.spec.load import load_spec
from grader.spec.overrides import KEYS
from grader.spec.overrides_file import load_overrides
from tests.helpers.course import DEADLINE, MANUAL_TASK, RIGHT, SPEC, Course

YAML = """\
format: 1
overrides:
  - student: 007
    task: style
    mark: 2.50
    comment: no
    reason: Café, and tidy
  - {student: s02, extension: 2 days, reason: Ill}
  - {student: s03, submitted: "2026-03-30 09:00", use: [a.py, b (1).py], reason: Email}
  - group: g-3fa9c1d2
    comment: |
      Two
      lines
"""
CSV = """\
student,group,task,mark,comment,use,extension,submitted,reason
007,,style,2.50,no,,,,"Café, and tidy"
s02,,,,,,2 days,,Ill
s03,,,,,a.py | b (1).py,,2026-03-30 09:00,Email
,g-3fa9c1d2,,,"Two
lines",,,,
s04,,style,,,,,,
"""
MEANT = (
    Override("007", task="style", mark=Fraction(5, 2), comment="no", reason="Café, and tidy"),
    # The clocks go forward in between, and 17:00 stays 17:00.
    Override("s02", due=datetime(2026, 3, 29, 16, tzinfo=UTC), reason="Ill"),
    Override("s03", use=("a.py", "b (1).py"), submitted=datetime(2026, 3, 30, 8, tzinfo=UTC), reason="Email"),
    Override(group="g-3fa9c1d2", comment="Two\nlines"),
)


@pytest.fixture
def load(tmp_path):
    spec = load_spec(Course(tmp_path, spec=SPEC + MANUAL_TASK + DEADLINE).spec)

    def load(suffix, text, encoding="utf-8"):
        (tmp_path / f"sums.overrides.{suffix}").write_bytes(text.encode(encoding))
        return load_overrides(spec, None)[0]

    return load


@pytest.mark.parametrize(("suffix", "text"), [("yaml", YAML), ("csv", CSV)])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_both_forms_mean_the_same(load, suffix, text, encoding):
    assert load(suffix, text.replace("\n", "\r\n"), encoding) == MEANT


def test_a_sheet_from_a_european_spreadsheet(load):
    text = "Week 3;;;;\n\nID;Name;Task;Mark;Reason\ns01;s01 Ünï;style;2,5;Tidy\n;;;;\n"
    assert load("CSV", text) == (Override("s01", task="style", mark=Fraction(5, 2), reason="Tidy"),)


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("csv", "student,task,mark,reason\ns01,style,4,\n"),
        ("yaml", "format: 1\noverrides: [{student: s01, task: style, mark: 4}]\n"),
    ],
)
def test_a_manual_mark_needs_no_reason(tmp_path, suffix, text):
    course = Course(tmp_path, {"s01": RIGHT}, SPEC + MANUAL_TASK)
    course.write(f"sums.overrides.{suffix}", text)
    course.grade()
    assert course.marks() == {"s01": 9}
    assert "The staff gave 4 out of 5.<" in course.read("students/s01.html")


def test_both_files_beside_the_spec_are_read(load):
    load("csv", "student,mark,reason\ns09,1,Agreed\n")
    assert len(load("yaml", YAML)) == 5


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{student: s01, mark: 1}", 'needs a "reason"'),
        ("{student: s01, task: double, mark: 1}", 'needs a "reason"'),
        ("{student: s01, task: style, mark: 1, extension: 1 day}", 'needs a "reason"'),
        ("{mark: 1, reason: x}", 'needs a "student"'),
        ("{student: s01, reason: x}", "decides nothing"),
        ("{student: s01, makr: 1, reason: x}", 'Did you mean "mark"?'),
        ("{student: s01, task: duble, mark: 1, reason: x}", 'Did you mean "double"?'),
        ("{student: s01, task: double, mark: 3, reason: x}", "more than the 2 that double is worth"),
        ("{student: s01, mark: 11, reason: x}", "more than the 10"),
        ("{student: s01, mark: -1, reason: x}", "expected the new mark"),
        ("{student: s01, mark: +1, reason: x}", "expected the new mark"),
        ("{student: s01, mark: 3/5, reason: x}", "expected the new mark"),
        ("{student: s01, extension: 2, reason: x}", '"2 days"'),
        ("{student: s01, extension: 01/04/2026 17:00, reason: x}", "2026-03-01 17:00"),
        ("{student: s01, extension: 2026-03-01 17:00, reason: x}", "before the spec's deadline"),
        ("{student: s01, submitted: 2026-03-29 01:30, reason: x}", "the clocks change"),
        ("{student: s01, task: double, extension: 1 day, reason: x}", '"task" goes only with'),
        ("{group: g-12, mark: 1, comment: x}", 'Remove "mark"'),
        ("{student: s01, mark: 1, reason: x, submission: latest}", "not a submission's hash"),
    ],
)
def test_a_faulty_entry_is_refused_with_its_line(load, entry, message):
    with pytest.raises(InputError, match=r"sums\.overrides\.yaml:3:") as error:
        load("yaml", f"format: 1\noverrides:\n  - {entry}\n")
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        ("yaml", "format: 2\nnew: thing\n", "Upgrade the grader"),
        ("csv", "format,student,new\n2,s01,thing\n", "Upgrade the grader"),
        ("yaml", "overrides: []\n", 'needs "format"'),
        ("csv", "student,makr,reason\ns01,1,x\n", 'Did you mean "mark"?'),
        ("csv", "s01,1,x\ns02,2,x\n", "needs a header row"),
        ("csv", "student,mark,reason\ns01,1,x\ns01,2,y\n", "already has a total, on line 2"),
        ("csv", 'student,mark,reason\ns01,"1,000",x\n', "expected the new mark"),
        ("xlsx", "PK", "Save it as one"),
    ],
)
def test_a_faulty_file_is_refused(load, suffix, text, message):
    with pytest.raises(InputError) as error:
        load(suffix, text)
    assert message in str(error.value)


@pytest.mark.parametrize(("start", "first"), [("overrides:", 'needs "format"'), ("# a list", "starts with")])
def test_a_file_with_no_format_has_its_other_faults_named_too_and_each_once(load, start, first):
    entries = ["{student: s01, mark: 11, reason: x}", "{student: s02, makr: 1, reason: x}", "{student: s03, mark: 1}"]
    with pytest.raises(InputError) as error:
        load("yaml", "\n  - ".join([start, *entries]) + "\n")
    wanted = [first, "more than the 10", 'Did you mean "mark"?', 'needs a "reason"']
    assert all(part in problem.message for part, problem in zip(wanted, error.value.problems, strict=True))


_WORDS = ["s01", "style", "1", "9" * 30, "9999 weeks", "9000-12-31 23:59-23:59", "g-1", "²", "٣", "1e9", "|", ""]


@settings(max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.dictionaries(st.sampled_from([*KEYS, "format"]), st.sampled_from(_WORDS) | st.text(max_size=5), min_size=1))
def test_any_entry_is_read_within_bounds_or_refused(load, cells):
    try:
        overrides = load("csv", ",".join(cells) + "\n" + ",".join(cells.values()) + "\n")
    except InputError as error:
        assert "sums.overrides.csv" in str(error)
    else:
        assert all(each.mark is None or 0 <= each.mark <= 10 for each in overrides)


def test_the_guide_has_every_key_and_an_example_that_loads(tmp_path):
    root = Path(__file__).parents[2]
    guide = (root / "docs/instructor.md").read_text(encoding="utf-8")
    assert [key for key in KEYS if f"\n| `{key}` |" not in guide] == []
    (tmp_path / "example.yaml").write_text(guide.split("```yaml\n")[1].split("```")[0], encoding="utf-8")
    overrides, _ = load_overrides(load_spec(root / "specs/lists.yaml"), tmp_path / "example.yaml")
    assert [(root / "submissions/lists" / each.student).is_dir() for each in overrides] == [True, True]
