"""Ordinary things in specs and marks that graders get wrong, followed into every output."""

import csv
import json
import re

import pytest

HEAD = "format: 1\nfile: work.py\nreference: reference.py\n"
SAME = "def f(x): return x\n"


def outputs(folder, id):
    """The student's entry in results.json, their row of grades.csv, and the words of their page."""
    [result] = [each for each in json.loads((folder / "results.json").read_bytes())["submissions"] if each["id"] == id]
    [row] = [
        row for row in csv.DictReader((folder / "grades.csv").read_text("utf-8-sig").splitlines()) if row["id"] == id
    ]
    page = (folder / "students" / f"{id}.html").read_text(encoding="utf-8")
    return result, row, " ".join(re.sub(r"<[^>]*>", " ", page.partition("<body")[2]).split())


@pytest.mark.parametrize(
    ("cases", "source", "shown", "exit_code"),
    [
        ([f"call: f({n})" for n in range(7)], SAME, "1", 0),
        ([f"call: f({n})" for n in range(300)], "def f(x): return min(x, 298)", "0.99", 1),
        (["call: f(1)", "call: f(2)", "{call: f(3), weight: 0}"], "def f(x): return min(x, 2)", "1", 0),
    ],
    ids=["sevenths", "299 of 300", "a weight of zero"],
)
def test_a_mark_is_the_same_everywhere(write, run, cases, source, shown, exit_code):
    spec = f"{HEAD}tasks: [{{id: t, cases: [{', '.join(cases)}]}}]"
    folder = write({"spec.yaml": spec, "reference.py": SAME, "class/s01/work.py": source})
    assert run("grade", "spec.yaml", "class", "--out", "out").returncode == 0
    result, row, page = outputs(folder / "out", "s01")
    assert (result["mark"], row["mark"]) == (float(shown), shown)
    assert re.search(rf"(?<![\d.]){shown} (/|of|out of) 1\b", page)
    done = run("check", "spec.yaml", "class/s01")
    assert (done.returncode, f" {shown} of 1" in done.stdout.splitlines()[-1]) == (exit_code, True)


LEAKS = {
    "prints": "def f(x): print(x)",
    "raises": "def f(x): raise ValueError(x)",
    "names_an_exception": "def f(x): raise type(x, (Exception,), {})",
    "exits": "def f(x): exit(x)",
    "returns": "def f(x): return [x]",
    "saves": "def f(x):\n    print(x, file=open('seen', 'a'), flush=True)\n    return open('seen').read()",
    "keeps": "seen = []\ndef f(x):\n    seen.append(x)\n    return seen",
    "keeps_in_a_library": "import os\ndef f(x):\n    vars(os).setdefault('seen', []).append(x)\n    return os.seen",
}


def test_a_hidden_input_is_in_nothing_that_a_student_gets(write, run):
    cases = "[{call: f('MARKER'), hidden: true}, call: f('open'), {call: f('MARKER2'), hidden: true}]"
    spec = f"{HEAD}tasks: [{{id: one, cases: {cases}}}, {{id: two, cases: {cases}}}]"
    folder = write({"spec.yaml": spec, "reference.py": SAME} | {f"class/{id}/work.py": LEAKS[id] for id in LEAKS})
    assert run("grade", "spec.yaml", "class", "--out", "out").returncode == 0
    for id in LEAKS:
        result, _, page = outputs(folder / "out", id)
        assert "MARKER" in json.dumps(result)
        assert "open" in page
        assert b"MARKER" not in (folder / "out/students" / f"{id}.html").read_bytes(), id


@pytest.mark.parametrize(
    "env",
    [{"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}, {"PYTHONIOENCODING": "cp1252"}],
    ids=["ASCII", "cp1252"],
)
def test_cyrillic_and_emoji_under_a_narrow_locale(write, run, env):
    spec = """
        format: 1
        title: Привет 🎲
        file: work.py
        reference: reference.py
        files: [слова.txt]
        tasks:
          - {id: кубик, cases: [{call: f('да'), prints: да 🎲, hint: Ещё раз 🎲}]}
    """
    right = "def f(x): print(x, open('слова.txt').read())"
    files = {"class/s01/work.py": right, "class/s02/work.py": "def f(x): print(x, '🎯')"}
    folder = write({"spec.yaml": spec, "reference.py": right, "слова.txt": "🎲"} | files)
    assert run("grade", "spec.yaml", "class", "--out", "out", env=env).returncode == 0
    (first, _, _), (second, _, page) = outputs(folder / "out", "s01"), outputs(folder / "out", "s02")
    assert (first["mark"], second["mark"], "Ещё раз 🎲" in page) == (1, 0, True)
    done = run("check", "spec.yaml", "class/s02", env=env)
    assert (done.returncode, done.stderr, "0 of 1" in done.stdout) == (1, "", True)
