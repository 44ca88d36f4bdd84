"""A data file is stored, sent and laid once, and yet no case sees what another did to it."""

import json
import random

import pytest

from grader.key.key_file import dump_key, read_key
from grader.model.errors import InputError
from grader.model.results import Verdict
from grader.report.view import student_view

ROWS = "".join(f"{n},{random.Random(n).random()}\n" for n in range(20_000))
READ = "def size(n):\n    with open('rows.csv') as file:\n        return n, file.readline(), len(file.read())\n"


def spec(cases=2, tasks=1):
    listed = ", ".join(f"{{call: size({n})}}" for n in range(cases))
    return f"files: [rows.csv]\ntasks: [{', '.join(f'{{id: t{n}, cases: [{listed}]}}' for n in range(tasks))}]"


VANDALS = [
    "open('rows.csv', 'a').write('x')",
    "open('rows.csv', 'r+').write('x')",
    "globals()['held'] = open('rows.csv', 'r+'); held.write('x')",
    "os.truncate('rows.csv', 3)",
    "os.remove('rows.csv')",
    "os.rename('rows.csv', 'old.csv'); open('rows.csv', 'w').write('x')",
    "os.remove('rows.csv'); os.mkdir('rows.csv')",
    "view = mmap.mmap(os.open('rows.csv', os.O_RDWR), 0); view[0] = view[0] + 1",
]


@pytest.mark.parametrize("rows", [ROWS, ROWS[:99]], ids=["large", "small"])
@pytest.mark.parametrize("vandal", VANDALS)
def test_no_case_or_classmate_sees_what_another_did(make_key, grade, vandal, rows):
    key = make_key(spec(3), READ, {"rows.csv": rows})
    source = f"import mmap, os\n{READ}real = size\ndef size(n):\n    answer = real(n)\n    {vandal}\n    return answer"
    assert [grade(key, each).mark for each in (source, READ)] == [1, 1]


def test_a_write_that_keeps_the_date_is_noticed(sandbox):
    import os
    from pathlib import Path

    from grader.model.files import File
    from grader.sandbox.scratch_folder import ScratchFolder

    folder, file = ScratchFolder(sandbox.backend), File("a", ROWS.encode())
    path = Path(folder.path, "a")
    folder.lay([], [file])
    before = path.stat()
    with path.open("r+") as stream:
        stream.write("x")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    folder.empty()
    folder.lay([], [file])
    assert path.read_text() == ROWS


def test_a_large_file_is_written_once_for_all_cases_and_students(make_key, sandbox):
    from grader.runs.steps import steps_of
    from tests.helpers.running import program

    task = make_key(spec(3), READ, {"rows.csv": ROWS}).tasks[0]
    steps = [step for case in task.cases for step in steps_of(task, case)]
    # A new copy may get an old one's inode, but not while that is still open.
    probe = "import os\ndef size(n): return os.path.abspath('rows.csv'), os.stat('rows.csv').st_ino"
    with sandbox.session() as session:
        first = {tuple(each.outcome.value.items) for each in session.observe(program(probe), steps)}
        [(path, _)] = first
        held = open(path)  # noqa: SIM115
    with held:
        assert {tuple(each.outcome.value.items) for each in sandbox.observe(program(probe), steps)} == first


def test_many_cases_fit_in_little_memory(make_key, grade):
    key = make_key("limits: {memory_mb: 64}\n" + spec(100), READ, {"rows.csv": ROWS * 7})
    assert grade(key, READ).mark == 1


def test_a_stored_key_holds_each_file_once(make_key, tmp_path):
    key = make_key(spec(5, tasks=6), READ, {"rows.csv": ROWS})
    (tmp_path / "key.json").write_bytes(data := dump_key(key, "3.11"))
    assert len(data) < len(ROWS)
    assert [each.task.files for each in read_key(tmp_path / "key.json").tasks] == [key.tasks[0].task.files] * 6

    document = json.loads(data)
    document["files"] = dict.fromkeys(document["files"], "eJwDAAAAAAE=")
    (tmp_path / "key.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match="a data file in it has changed"):
        read_key(tmp_path / "key.json")


def test_a_large_copy_that_is_handed_back_is_no_obstacle(make_key, grade):
    key = make_key(spec(), READ, {"rows.csv": ROWS})
    assert grade(key, {"work.py": READ, "rows.csv": ROWS * 20}).mark == 1


COUNT = "def count(name='pets.txt'):\n    try:\n        return len(open(name).readlines())\n"
COUNT += "    except FileNotFoundError:\n        return -1\n"
PETS = """
    files: [shared.txt, secret.txt]
    tasks:
      - function: count
        cases:
          - {call: count(), files: {pets.txt: one.txt}}
          - {call: count(), files: {pets.txt: two.txt}}
          - {call: count(), files: {pets.txt: three.txt}, hidden: true}
          - {call: count('shared.txt')}
          - {call: count('secret.txt'), hidden: true}
          - {call: count()}
          - {call: count('lost.txt')}
"""
FILES = {
    "one.txt": "cat\n",
    "two.txt": "<b>\ndog\n",
    "three.txt": "emu\n" * 3,
    "shared.txt": "s\n",
    "secret.txt": "z\n",
}


def test_a_handed_in_file_is_not_found_where_the_reference_found_none(make_key, grade):
    key = make_key(PETS, COUNT, FILES)
    assert grade(key, {"work.py": COUNT, "pets.txt": "a\n", "lost.txt": "a\n"}).mark == 1


def test_a_failure_shows_its_files_once_it_is_public_or_released(make_key, grade):
    result = grade(make_key(PETS, COUNT, FILES), "def count(name='pets.txt'): return name")
    public, released = (student_view(result, release_hidden=each).tasks[0].cases for each in (False, True))
    assert {case.verdict for case in public} == {Verdict.WRONG_VALUE}
    shown = [[("pets.txt", "cat")], [("pets.txt", "<b>\ndog")], [], [("shared.txt", "s")], [], [], []]
    assert [list(case.files) for case in public] == shown
    assert [released[2].files, released[4].files] == [(("pets.txt", "emu\nemu\nemu"),), (("secret.txt", "z"),)]


def test_public_cases_files_are_in_the_bundle_and_its_check(make_key, run, tmp_path):
    make_key(PETS, COUNT, FILES)
    assert run("export", "student", "spec.yaml", "--out", "bundle").returncode == 0
    bundle = tmp_path / "bundle"
    texts = {path.relative_to(bundle).as_posix(): path.read_text() for path in bundle.rglob("*.txt")}
    assert texts == {"pets.txt": "cat\n", "case-files/count-2/pets.txt": "<b>\ndog\n", "shared.txt": "s\n"}
    (bundle / "work.py").write_text(COUNT)
    assert run("check", cwd=bundle).returncode == 0
    (bundle / "work.py").write_text("def count(name='pets.txt'): return 1")
    done = run("check", "--html", "page.html", cwd=bundle)
    assert "file pets.txt" in done.stdout
    assert "&lt;b&gt;\ndog" in (bundle / "page.html").read_text()


@pytest.mark.parametrize("driver", ["held = open('log.txt')", "held = open('log.txt', 'a')"])
def test_a_driver_that_leaves_a_given_file_open_has_not_changed_it(make_key, grade, driver):
    add = "def add(text):\n    with open('log.txt', 'a') as file:\n        file.write(text)\n"
    text = "files: [log.txt]\ntasks: [{function: add, writes: [log.txt], cases: [{call: add('x')}, {call: add('y')}]}]"
    assert grade(make_key(text, add, {"log.txt": "old\n"}), f"{add}add('trial')\n{driver}").mark == 1


def test_a_case_that_lists_the_folder_finds_only_what_it_was_given(make_key, grade):
    lists = "import glob\ndef texts(): return sorted(glob.glob('*.txt'))"
    key = make_key("tasks: [{id: t, cases: [{call: texts(), files: [one.txt]}]}]", lists, FILES)
    assert grade(key, {"work.py": lists, "notes.txt": "mine"}).mark == 1
