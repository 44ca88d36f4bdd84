"""What a bundle holds, and above all what it doesn't."""

import base64
import zipfile
from dataclasses import fields

import pytest

from grader.key.key_file import read_key
from grader.model.errors import InputError
from grader.model.key import Answer, CaseKey, Reading
from grader.model.observation import Outcome
from grader.model.spec import Case, Task
from tests.helpers.bundles import RIGHT
from tests.helpers.commands import lay, read_json, verdicts

DOUBLE = """
tasks:
  - id: double
    marks: 2
    function: double
    {}
    cases: [{{call: double(2)}}, {{call: double(3)}}]
"""
SOLUTION = "def double(value):\n    return SECRET_same(value) + value\ndef SECRET_same(value):\n    return value\n"


def leaks(folder):
    """The files that hold the marker, as text, as base64 at any offset, or inside the wheel."""
    forms = [b"SECRET", *(base64.b64encode(bytes(pad) + b"SECRET_")[pad + (pad > 0) : 8] for pad in range(3))]
    found = []
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        if path.suffix == ".whl":
            with zipfile.ZipFile(path) as wheel:
                found += [name for name in wheel.namelist() if b"SECRET_" in wheel.read(name)]
        elif "SECRET" in path.name or any(form in path.read_bytes() for form in forms):
            found.append(path.name)
    return found


def test_nothing_of_the_staffs_is_in_it(course):
    assert leaks(course / "bundle") == []
    assert {"sums.yaml", "SECRET_reference.py"} <= set(leaks(course))


def test_it_is_a_template_repo(course):
    folder = course / "bundle"
    names = {path.name for path in folder.iterdir()}
    assert names == {
        "README.md",
        "TASKS.md",
        "selfcheck.py",
        "test_selfcheck.py",
        "sums.py",
        ".gitignore",
        ".github",
        ".grader",
    }
    tasks = (folder / "TASKS.md").read_text("utf-8")
    assert all(part in tasks for part in ("Two small functions.", "double(5)", "`eval`", "Don't change `numbers`"))
    assert "def total(numbers):" in (folder / "sums.py").read_text("utf-8")


def test_each_field_of_the_model_has_been_judged_public_or_not():
    """A new field stays out of bundles. If marking needs it, add it in public_key.py; then list it here."""
    judged = {
        Task: "id marks file title description references function parameters arguments result cases setup files "
        "limits echo all_or_nothing manual rules starter pytest own_tests place checks now lint libraries packages "
        "show_steps find_line rubric rubric_start",
        Case: "id kind source input argv hidden weight hint compare stated generate check repeat files writes place "
        "reply varies draws now",
        CaseKey: "case answers stated inputs withheld own_names iterator_items",
        Answer: "runs spare fingerprints procedure",
        Outcome: "ending value calls printed error snippet_line exit_code written limit detail blocked abandoned "
        "said shortened finished_late changes unseen opened shortage cramped reads asked pictures drawing lines "
        "echoes worded ran recording lacks",
        Reading: "reference parameters prints exits quiet varying written",
    }
    assert {kind: {field.name for field in fields(kind)} for kind in judged} == {
        kind: set(names.split()) for kind, names in judged.items()
    }


@pytest.mark.parametrize(
    ("line", "warning", "checked"),
    [
        ("starter: copy.py", "its starter holds", True),
        ("files: [copy.py]", "its support file copy.py", False),
        ("files: {answers.txt: copy.py}", "answers.txt is left out", True),
        ("rules: {fixed: copy.py}", "`fixed` code", False),
    ],
)
def test_the_reference_under_another_name_stays_out(make_key, export, line, warning, checked):
    copy = "# A comment, and another layout.\nimport math\n" + SOLUTION.replace(" + ", "+")
    folder, warnings = export(make_key(DOUBLE.format(line), SOLUTION, {"copy.py": copy}))
    assert leaks(folder) == []
    assert any(warning in each for each in warnings)
    assert "def double(value):" in (folder / "work.py").read_text("utf-8")
    assert [each.withheld for each in read_key(folder / ".grader/bundle.json").tasks[0].cases] == [not checked] * 2


def test_files_that_are_hidden_inputs_stay_out(make_key, export, check):
    spec = """
        tasks:
          - id: size
            marks: 3
            function: size
            files: [short.txt, long.txt]
            cases:
              - call: size("short.txt")
              - {call: size("long.txt"), hidden: true}
              - {call: size("own.txt"), files: [own.txt], hidden: true}
    """
    solution = "def size(name):\n    return len(open(name).read())\n"
    files = {"short.txt": "abc", "long.txt": "SECRET_long", "own.txt": "SECRET_own"}
    folder, warnings = export(make_key(spec, solution, files))
    assert leaks(folder) == []
    assert warnings == ["Task size: long.txt is left out, because only hidden cases name it."]
    assert (folder / "short.txt").read_text("utf-8") == "abc"
    assert check(cwd=lay(folder, {"work.py": solution}))[0] == 0


def test_data_that_every_task_inherits_but_only_hidden_cases_use_stays_out(make_key, export, check):
    spec = """
        files: [long.txt]
        setup: |
          SMALL = 2
          LARGE = "SECRET_large"  # SECRET_comment
          drawn = len("abc")
        tasks:
          - {id: first, marks: 1, function: double, cases: [{call: double(SMALL)}]}
          - id: second
            marks: 1
            function: double
            cases:
              - {call: double(1)}
              - {call: double(LARGE), hidden: true}
              - {call: double(drawn), hidden: true}
              - {call: double(open("long.txt").read()), hidden: true}
    """
    folder, warnings = export(make_key(spec, SOLUTION, {"long.txt": "SECRET_long"}))
    assert leaks(folder) == []
    assert any("students can read drawn in `setup`" in warning for warning in warnings)
    assert check(cwd=lay(folder, {"work.py": RIGHT}))[0] == 0


def test_what_needs_the_reference_is_unchecked_and_says_so(make_key, export, check):
    spec = """
        tasks:
          - id: double
            marks: 2
            function: double
            cases: [{call: double(2)}, {call: double(3), check: SECRET_check}]
          - id: tested
            marks: 3
            pytest: test_double.py
            cases: [{test: test_large, hidden: true}]
          - id: testing
            marks: 4
            file: test_mine.py
            own_tests: {module: doubling.py, faulty: [faulty.py]}
    """
    files = {
        "test_double.py": """
            from work import double
            def test_small():
                assert double(1) == 2
            def test_large():
                assert double("SECRET_") == "SECRET_SECRET_"
        """,
        "faulty.py": "def double(SECRET_fault):\n    return SECRET_fault\n",
    }
    checker = "def SECRET_check(args, result, expected):\n    return result == expected or 'no'\n"
    folder, warnings = export(make_key(spec, SOLUTION + checker, files))
    assert (leaks(folder), len(warnings)) == ([], 3)
    code, output = check("--json", "result.json", cwd=lay(folder, {"work.py": RIGHT}))
    result = read_json(folder / "result.json")["submissions"][0]
    assert (code, result["mark"], result["unchecked_mark"]) == (0, 1, 8)
    assert [case for case, verdict in verdicts(result).items() if verdict != "not_run"] == [("double", "1")]
    assert "8 marks could not be checked" in output


def test_a_public_pytest_file_is_checked(make_key, export, check):
    tests = "from work import double\ndef test_small():\n    assert double(1) == 2\n"
    key = make_key("tasks: [{id: tested, marks: 1, pytest: test_double.py}]", SOLUTION, {"test_double.py": tests})
    folder, warnings = export(key)
    assert (leaks(folder), warnings) == ([], [])
    assert check(cwd=folder)[0] == 1
    assert check(cwd=lay(folder, {"work.py": RIGHT}))[0] == 0


def test_exporting_again_updates_all_but_what_was_edited(make_key, export):
    folder, _ = export(make_key(DOUBLE.format("files: [old.txt]"), SOLUTION, {"old.txt": "old"}))
    lay(folder, {"work.py": RIGHT, "notes.txt": "mine"})
    (folder / "TASKS.md").write_bytes((folder / "TASKS.md").read_bytes().replace(b"\n", b"\r\n"))
    _, warnings = export(make_key(DOUBLE.format("title: Newer"), SOLUTION))
    assert [warning.split()[0] for warning in warnings] == ["work.py"]
    assert [(folder / name).read_text("utf-8") for name in ("work.py", "notes.txt")] == [RIGHT, "mine"]
    assert "Newer" in (folder / "TASKS.md").read_text("utf-8")
    assert not (folder / "old.txt").exists()


def test_it_refuses_a_folder_with_other_work_in_it(make_key, export, tmp_path):
    lay(tmp_path, {"out/work.py": RIGHT})
    with pytest.raises(InputError, match=r"already has work\.py"):
        export(make_key(DOUBLE.format(""), SOLUTION))
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["work.py"]


def test_it_refuses_the_folder_that_holds_the_spec(make_key, run, tmp_path):
    make_key(DOUBLE.format(""), SOLUTION)
    done = run("export", "student", "spec.yaml", "--out", ".")
    assert (done.returncode, (tmp_path / "README.md").exists()) == (2, False)
    assert "holds the spec" in done.stderr
