"""The file as editors save it, and past its limits."""

import os
import time

import pytest

from grader.spec.load import load_spec
from grader.spec.parsing import MAX_BYTES
from grader.spec.yaml_nodes import MAX_PROBLEMS

pytestmark = pytest.mark.usefixtures("each_parser")

SPEC = """format: 1
title: Списки 😀
file: work.py
tasks:
  - id: t
    cases:
      - code: |
          x = 'é'
          print(x)
        returns: ['😀', (1, 2)]
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_encodings_and_line_endings(load, encoding, ending):
    spec = load(SPEC.replace("\n", ending).encode(encoding))
    [case] = spec.tasks[0].cases
    assert (spec.title, case.source, case.stated.returns) == ("Списки 😀", "x = 'é'\nprint(x)\n", "['😀', (1, 2)]")


def test_document_markers(load):
    assert load(f"# comment\n---\n{SPEC}---\n").title == "Списки 😀"


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("    cases", "\tcases", 6, "tab"),
        ("        returns", "\t\treturns", 10, "tab"),
        ("    cases", "\xa0\xa0\xa0\xa0cases", 6, "non-breaking"),
        ("file: ", "file:\xa0", 3, "non-breaking"),
        ("file: ", "file:", 3, "space after the colon"),
        ("    cases", "   cases", 6, "lines up"),
        ("    cases", "     cases", 6, "lines up"),
        ("work.py", "“work.py”", 3, "curly"),
        ("work.py", "work\0.py", 3, "U+0000"),
        ("work.py", "work\u2028.py", 3, "U+2028"),
        ("work.py", '"\\ud800"', 3, "YAML can't read"),
        ("tasks:", "---\ntasks:", 5, "second YAML document"),
        ("work.py", "&a [*a]", 3, "alias"),
        ("work.py", "!!python/name:os.getcwd", 3, "tag"),
        (SPEC, f"```yaml\n{SPEC}```", 1, "code fence"),
        (SPEC, "", 1, "not a spec"),
        (SPEC, "- a list", 1, "not a spec"),
    ],
)
def test_a_damaged_file(load, problems, old, new, line, message):
    [problem] = problems(load, SPEC.replace(old, new).encode())
    assert problem.startswith(f"{line}:")
    assert message in problem


def laughs(first, wrap, levels):
    rows = [f"x-{n}: &a{n} " + wrap.format(", ".join([f"*a{n - 1}"] * 10)) for n in range(1, levels)]
    return "\n".join([f"x-0: &a0 {first}", *rows, ""])


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (laughs("[1]", "[{}]", 7), "aliases written out"),
        (laughs("{a: 1}", "{{<<: [{}]}}", 7), "aliases written out"),
        (laughs("[1" + " " * 5000 + "]", "[{}]", 5), "aliases written out"),
        (laughs("a" * 5000, "[{}]", 5), "aliases written out"),
        ("x-0: &a0 [1]\n" + "".join(f"x-{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 100)), "nested"),
        ("x-a: " + "[" * 5000 + "]" * 5000, "nested"),
        ("setup: " + "-" * 20_000 + "1", "nested too deeply"),
        ("#" * MAX_BYTES, "larger than"),
    ],
    ids=["lists", "merges", "spaces", "text", "alias depth", "depth", "Python depth", "size"],
)
def test_past_a_limit_is_refused_quickly(load, problems, extra, message):
    start = time.process_time()
    [problem] = problems(load, (SPEC + extra).encode())
    assert message in problem
    assert time.process_time() - start < 3


def test_a_flood_of_problems_is_cut_short(load, problems):
    found = problems(load, SPEC + "".join(f"        key{number}: 1\n" for number in range(300)))
    assert len(found) == MAX_PROBLEMS + 1
    assert "reading stopped here" in found[-1]


def test_a_file_that_is_named_often_is_held_once(load):
    spec = load(SPEC + "files: {a: data.txt, b: ./data.txt}\n", {"data.txt": "some data"})
    first, second = spec.tasks[0].files
    assert first.data is second.data


def test_what_is_no_file(tmp_path, problems):
    os.symlink("loop.yaml", tmp_path / "loop.yaml")
    assert "does not exist" in problems(load_spec, tmp_path / "loop.yaml")[0]
    assert "is not a file" in problems(load_spec, tmp_path)[0]
