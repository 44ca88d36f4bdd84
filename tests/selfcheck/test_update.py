"""A new revision reaches a student who has already started: by `--update`, or copied over their folder."""

import ast
import json
import os
import shutil
import zipfile
from dataclasses import replace
from functools import cache
from hashlib import sha256
from itertools import count
from pathlib import Path

import pytest

from grader.export.bundle.export import export_bundle
from grader.intake.bundle_files import side_copy_tag
from grader.intake.submission import read_submission
from grader.key.build import build_key
from grader.key.key_file import read_key
from grader.selfcheck import new_bundle
from grader.selfcheck.copies import Copies
from grader.selfcheck.update import update
from grader.spec.load import load_spec
from tests.helpers.commands import lay

KEY = ".grader/bundle.json"
FIRST = """format: 1
title: Week 1
reference: reference.py
files: {words.txt: words.txt, same.txt: same.txt, old/gone.txt: old/gone.txt, notes.txt: notes.txt}
tasks:
  - {id: double, marks: 1, file: work.py, function: double, cases: [{call: double(2)}, {call: double(3)}]}
  - {id: half, marks: 1, file: halves.py, function: half, cases: [{call: half(2)}, {call: half(4)}]}
"""
SECOND = FIRST.replace(", old/gone.txt: old/gone.txt, notes.txt: notes.txt", "") + (
    "  - {id: triple, marks: 1, file: work.py, function: triple, cases: [{call: triple(2)}]}\n"
    "  - {id: third, marks: 1, file: halves.py, function: third, cases: [{call: third(3)}]}\n"
    "  - {id: same, marks: 1, file: more.py, function: same, cases: [{call: same(2)}]}\n"
)
BODIES = {"double": "n * 2", "half": "n // 2", "triple": "n * 3", "third": "n // 3", "same": "n"}
WORK = "def double(n):\n    return n + n\n"
MINE = {"work.py": WORK, "words.txt": "my words", "same.txt": "my same", "notes.txt": "my notes", "mine.py": "x = 1"}


@pytest.fixture(scope="module")
def exports(tmp_path_factory, sandbox):
    """Two revisions of an assignment, and another week's that has the same names."""
    root = tmp_path_factory.mktemp("exports")
    reference = "".join(f"def {name}(n):\n    return {body}\n" for name, body in BODIES.items())
    lay(root, {"reference.py": reference, "same.txt": "same", "old/gone.txt": "gone", "notes.txt": "notes"})
    other = FIRST.replace("Week 1", "Week 2").replace("(2)", "(6)").replace("(3)", "(8)")
    for name, spec in (("first", FIRST), ("second", SECOND), ("other", other)):
        key = build_key(load_spec(lay(root, {"spec.yaml": spec, "words.txt": name}) / "spec.yaml"), sandbox)
        if name == "second":
            shutil.copytree(root / "first", root / name)
        export_bundle(key, sandbox.python_version, root / name, print)
    return root


@pytest.fixture
def mine(exports, tmp_path):
    return lay(shutil.copytree(exports / "first", tmp_path / "my work"), MINE)


@pytest.fixture
def new(exports, tmp_path):
    return shutil.copytree(exports / "second", tmp_path / "Downloads/week 1")


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def zipped(folder, name=lambda name: name, extra=()):
    with zipfile.ZipFile(folder.with_name("week 1 (1).zip"), "w") as archive:
        for each, data in contents(folder).items():
            archive.writestr(name(each), data)
        for each in extra:
            archive.writestr(each, "litter")
    return Path(archive.filename)


def beside(name, data):
    return f"{name.removesuffix('.py')} ({side_copy_tag(name, data)}).py.txt"


def as_updated(new):
    """What a folder with MINE in it must hold after the update."""
    given = contents(new)
    kept = {name: text.encode() for name, text in MINE.items() if name != "words.txt"}
    return (
        given
        | kept
        | {"words (before the update).txt": b"my words", beside("work.py", given["work.py"]): given["work.py"]}
    )


@pytest.mark.parametrize(
    "received",
    [
        lambda new: new,
        lambda new: new.parent,
        lambda new: new / "selfcheck.py",
        zipped,
        lambda new: zipped(new, lambda name: f"a/b/{name}", [f"__MACOSX/a/b/{KEY}", "a/b/.DS_Store", "a/b/../../../x"]),
        lambda new: zipped(new, lambda name: f"week/{name}".replace("/", "\\")),
    ],
    ids=["folder", "nested", "launcher", "zip", "macos", "powershell"],
)
def test_it_replaces_the_staffs_files_and_keeps_the_students(mine, new, check, received):
    code, said = check("--update", received(new), cwd=mine)
    assert (code, contents(mine)) == (0, as_updated(new))
    assert not (mine / "old").exists()
    told = (
        "Added more.py",
        "Replaced halves.py",
        "Kept your work.py, which is the file that is marked",
        "Kept your notes.txt",
        "Removed old/gone.txt",
    )
    assert all(part in said for part in (*told, "words (before the update).txt", "New tasks: triple, third and same"))
    assert "You already have" in check("--update", new, cwd=mine)[1]
    assert contents(mine) == as_updated(new)


def test_what_is_kept_beside_is_no_answer_when_handed_in(mine, new):
    list(update(mine, new))
    rival = "def double(n):\n    return 2 * n\ndef triple(n):\n    return 3 * n\n"
    lay(mine, {"work (before the update 2).py": rival, "selfcheck-report.html": ""})
    handed_in = read_submission(zipped(mine), read_key(mine / KEY).spec)
    assert (dict(handed_in.chosen)["work.py"], handed_in.review) == ("work.py", ())
    assert not [file for file in (*handed_in.sources, *handed_in.files) if "(" in file.name or ".html" in file.name]


@pytest.mark.parametrize("own", [True, False], ids=["check", "class"])
def test_work_done_in_the_side_copy_is_marked_or_pointed_out(mine, new, own):
    def read():
        return read_submission(mine if own else zipped(mine), read_key(mine / KEY).spec)

    list(update(mine, new))
    side = beside("work.py", (new / "work.py").read_bytes())
    assert read().notes == ()
    lay(mine, {side: "def double(n):\n    return 2 * n\n"})
    both = read()
    assert side in (both.notes[0].message if own else both.review[0])
    assert dict(both.chosen).get("work.py") == ("work.py" if own else None)
    shutil.copy(new / "work.py", mine)
    assert (dict(read().chosen)["work.py"], read().review) == (side, ())


@pytest.mark.parametrize("file", ["work.py", "'*.py'"])
def test_a_program_in_a_side_copy_waits_for_a_person(make_key, tmp_path, file):
    spec = make_key(f"file: {file}\ntasks: [{{id: hello, cases: [{{input: []}}]}}]", "print(1)").spec
    side = beside("work.py", b"# Write here")
    folder = lay(tmp_path / "s01", {"work.py": "print(2)", side: "# Write here"})
    assert read_submission(zipped(folder), spec).review == ()
    assert side in read_submission(zipped(lay(folder, {side: "print(1)"})), spec).review[0]


def test_a_notebook_that_was_only_run_is_untouched_and_one_with_a_written_answer_is_not(make_key, export, tmp_path):
    def save(path, *more):
        cells = [cell | {"execution_count": 1} for cell in json.loads(path.read_bytes())["cells"]]
        path.write_text(json.dumps({"cells": [*cells, *more]}), "utf-8")

    spec = "file: work.ipynb\ntasks:\n- {function: double, cases: [{call: double(2)}]}\n"
    first = export(make_key(spec, WORK))[0]
    ran, wrote = (shutil.copytree(first, tmp_path / name) for name in ("ran", "wrote"))
    key = make_key(spec + "- {function: one, cases: [{call: one()}]}", WORK + "def one(): return 1")
    new = export(key)[0]
    save(ran / "work.ipynb")
    save(wrote / "work.ipynb", {"cell_type": "markdown", "source": "My answer"})
    list(update(ran, new)), list(update(wrote, new))
    assert contents(ran) == contents(new)
    assert b"My answer" in (wrote / "work.ipynb").read_bytes()
    save(next(wrote.glob("work (from*.ipynb")))
    assert read_submission(wrote, key.spec).notes == ()


@pytest.mark.parametrize("inside", ["week 1", "download/week 1"])
def test_a_newer_bundle_inside_the_folder_is_pointed_out_until_the_update(mine, new, check, inside):
    shutil.copytree(new, mine / inside)
    said = " ".join(check("--task", "double", cwd=mine)[1].split())
    assert (f'--update "{inside}"' in said, "was graded" in said) == (True, False)
    assert read_submission(mine, read_key(mine / KEY).spec).review == ()  # There are two starters of halves.py.
    assert check("--update", inside, cwd=mine)[0] == 0
    assert inside not in " ".join(check("--task", "double", cwd=mine)[1].split())
    assert read_submission(zipped(mine), read_key(mine / KEY).spec).notes == ()


def test_a_home_in_quotes_is_expanded(mine, new, check):
    assert check("--update", "~/Downloads/week 1", cwd=mine, env={"HOME": str(mine.parent)})[0] == 0
    assert contents(mine) == as_updated(new)


def test_the_wrong_way_round_it_names_the_right_one(mine, new, check):
    for download in (new, zipped(new)):
        code, said = check("--update-into", download, cwd=mine)
        assert (code, f'--update "{download}"' in said, "--update-into" in said) == (2, True, False)


def test_another_copy_of_the_same_revision_is_no_news_unless_it_mends_something(exports, mine):
    (mine / KEY).write_text(json.dumps(json.loads((mine / KEY).read_bytes()), indent=1), "utf-8")
    assert list(update(mine, exports / "first")) == [f"You already have revision {read_key(mine / KEY).revision}."]
    next(mine.glob(".grader/*.whl")).write_bytes(b"PK")
    assert "Replaced the checker and its cases." in list(update(mine, exports / "first"))


def test_what_the_staff_added_comes_too_and_a_renamed_starter_does_not(mine, new):
    lay(new, {"requirements.txt": "numpy", "mine.py": "theirs", "report.html": "", ".venv/lib/a.py": ""})
    (mine / "halves.py").rename(mine / "halves_s01.py")
    list(update(mine, new))
    found = contents(mine)
    assert (found["requirements.txt"], found["mine.py"], found[beside("mine.py", b"theirs")]) == (
        b"numpy",
        b"x = 1",
        b"theirs",
    )
    assert not found.keys() & {"halves.py", "report.html", ".venv/lib/a.py"}


def test_work_done_in_the_new_folder_is_never_taken_for_a_starter(exports, mine, new):
    list(update(mine, lay(new, {"halves.py": "my halves"})))
    list(update(mine, exports / "second"))
    assert (mine / "halves.py").read_text("utf-8") == "my halves"


def test_a_released_bundle_is_updated_from_the_new_folder(tmp_path, sandbox, check):
    released = Path(__file__).parents[1] / "key/format_1"
    given = {KEY: (released / "bundle.json").read_bytes(), "selfcheck.py": b"old", "work.py": b"starter"}
    manifest = json.dumps({name: sha256(data).hexdigest() for name, data in given.items()})
    old = lay(tmp_path / "old", given | {".grader/exported.json": manifest, "work.py": WORK})
    export_bundle(build_key(load_spec(released / "spec.yaml"), sandbox), "3.11", tmp_path / "new", print)
    assert "--update-into" in check("--update", old, cwd=tmp_path / "new")[1]
    assert check("--update-into", old, cwd=tmp_path / "new")[0] == 0
    assert (read_key(old / KEY), (old / "work.py").read_text("utf-8")) == (read_key(tmp_path / "new" / KEY), WORK)


def test_a_formatter_in_the_staffs_repository_does_no_damage(mine, new):
    for name in ("selfcheck.py", ".grader/launch.py"):
        (new / name).write_text(ast.unparse(ast.parse((new / name).read_bytes())), "utf-8")
    list(update(mine, new))
    assert (mine / "selfcheck.py").read_bytes() == (new / "selfcheck.py").read_bytes()


def test_it_mends_a_damaged_checker(mine, new):
    (mine / KEY).write_bytes(b"{")
    list(update(mine, new))
    assert contents(mine) == as_updated(new)


def changed(pattern, change):
    def damage(new, exports):
        path = next(new.glob(pattern))
        path.write_bytes(change(path.read_bytes())) if change else path.unlink()
        return new

    return damage


def cut_short(new, exports):
    path = zipped(new)
    path.write_bytes(path.read_bytes()[:-500])
    return path


@pytest.mark.parametrize(
    ("received", "said"),
    [
        (lambda new, exports: exports / "other", '"Week 2", not "Week 1"'),
        (lambda new, exports: exports, "several assignments"),
        (lambda new, exports: new / ".github", "no assignment in this"),
        (lambda new, exports: new / "TASKS.md", "not a zip or a folder"),
        (lambda new, exports: new / "absent.zip", "no such file"),
        (lambda new, exports: ".", "the folder that would be updated"),
        (cut_short, "damaged"),
        (changed(KEY, None), "damaged"),
        (changed(KEY, lambda data: data.replace(b"triple(2)", b"triple(3)")), "damaged"),
        (changed(KEY, lambda data: json.dumps(json.loads(data) | {"format": 99}).encode()), "--update-into"),
        (changed(".grader/exported.json", lambda data: data[:40]), "damaged"),
        (changed(".grader/*.whl", lambda data: data.replace(b"\r\n", b"\n")), "damaged"),
        (changed(".grader/launch.py", None), "damaged"),
        (changed("selfcheck.py", lambda data: data[: data.index(b"def _show")]), "damaged"),
        (changed("words.txt", lambda data: b""), "damaged"),
    ],
)
def test_a_wrong_or_damaged_one_changes_nothing(exports, mine, new, check, received, said):
    before = contents(mine)
    code, output = check("--update", received(new, exports), cwd=mine)
    assert (code, contents(mine)) == (2, before)
    assert said in output


def test_an_older_one_is_refused(exports, new, check):
    code, output = check("--update", exports / "first", cwd=new)
    assert (code, contents(new)) == (2, contents(exports / "second"))
    assert "older" in output


def test_a_name_with_spaces_needs_quotes(mine, check):
    assert "in quotes" in check("--update", "week", "1.zip", cwd=mine)[1]
    assert "in quotes" in check(".", "--update", "week", "1.zip", cwd=mine)[1]


def test_stopped_at_any_write_it_loses_nothing_and_is_finished_by_another(mine, new, monkeypatch):
    def stopping(after):
        writes = count()

        def replace_file(path, target):
            if next(writes) == after:
                raise KeyboardInterrupt
            os.replace(path, target)

        return replace_file

    monkeypatch.setattr(new_bundle, "_unzips", cache(new_bundle._unzips))  # It is the same wheel each time.
    for after in range(50):
        folder = shutil.copytree(mine, mine.with_name(str(after)))
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", stopping(after))
            try:
                list(update(folder, new))
                break
            except KeyboardInterrupt:
                assert {text.encode() for text in MINE.values()} <= set(contents(folder).values())
        assert read_key(folder / KEY).revision
        list(update(folder, new))
        assert contents(folder) == as_updated(new)
    assert 8 < after < 49


def test_something_in_the_way_stops_it_and_checks_say_so(mine, new, check):
    lay(mine, {"more.py/mine.txt": "mine"})
    code, said = check("--update", new, cwd=mine)
    assert (code, "more.py: the update stopped here" in said) == (2, True)
    assert "did not finish" in check("--task", "double", cwd=mine)[1]


@pytest.fixture
def keeping(check, tmp_path):
    """`check`, with copies kept, and what it said on one line."""

    def keeping(*arguments, cwd):
        return " ".join(check(*arguments, cwd=cwd, env={"GRADER_COPIES": str(tmp_path / "copies")})[1].split())

    return keeping


def test_work_that_was_copied_over_is_offered_back(mine, new, keeping):
    before = contents(mine)
    assert "--restore" not in keeping(cwd=mine)
    assert contents(mine) == before
    shutil.copytree(new, mine, dirs_exist_ok=True)
    lay(mine, {"more.py": "def same(n): return n"})
    for _ in range(2):
        assert "Your work in work.py is gone" in keeping("--task", "double", cwd=mine)
    keeping("--restore", cwd=mine)
    assert (mine / "work.py").read_text("utf-8") == WORK
    starter = (new / "work.py").read_bytes()
    assert (mine / beside("work.py", starter)).read_bytes() == starter
    assert "--restore" not in keeping("--task", "double", cwd=mine)
    lay(mine, {"work.py": "newer"})
    assert "nothing was changed" in keeping("--restore", cwd=mine)
    assert (mine / "work.py").read_text("utf-8") == "newer"


@pytest.mark.parametrize("revision", ["first", "second"])
def test_a_small_edit_after_it_was_copied_over_hides_nothing(exports, mine, tmp_path, revision):
    def copies():
        return Copies(mine, read_key(mine / KEY), tmp_path / "copies")

    copies().keep([])
    for _ in range(2):
        shutil.copytree(exports / revision, mine, dirs_exist_ok=True)
        for number in range(6):
            lay(mine, {"work.py": (exports / revision / "work.py").read_bytes() + b"# %d" % number})
            assert [path.read_text("utf-8") for path in copies().keep([])] == [WORK]
    list(copies().restore())
    assert ((mine / "work.py").read_text("utf-8"), copies().keep([])) == (WORK, [])


def test_new_work_is_not_replaced_and_the_copy_from_before_is_named(mine, new, tmp_path):
    Copies(mine, read_key(mine / KEY), tmp_path / "copies").keep([])
    shutil.copytree(new, mine, dirs_exist_ok=True)
    copies = Copies(mine, read_key(mine / KEY), tmp_path / "copies")
    for text, is_lost in (("def triple(n): return 3 * n", True), ("def double(n): return 2 * n", False)):
        lay(mine, {"work.py": text})
        assert bool(copies.keep([])) == is_lost
        [copy] = [Path(line) for line in "\n".join(copies.restore()).splitlines() if line.endswith("work.py")]
        assert (copy.read_text("utf-8"), (mine / "work.py").read_text("utf-8")) == (WORK, text)


def test_emptying_a_function_is_no_loss(mine, tmp_path):
    copies = Copies(mine, read_key(mine / KEY), tmp_path / "copies")
    assert "has not yet checked any" in next(copies.restore())
    copies.keep([])
    lay(mine, {"work.py": "def double(n):\n    pass  # again\n"})
    assert copies.keep([]) == []


def test_a_whole_folder_that_was_replaced_comes_back(mine, new, keeping):
    (lay(mine, {"work.py": f"import mine\n{WORK}"}) / "work.py").rename(mine / "work_s01.py")
    keeping(cwd=mine)
    shutil.rmtree(mine)
    new.rename(mine)
    keeping("--restore", cwd=mine)
    assert ((mine / "work_s01.py").read_text("utf-8")[-len(WORK) :], (mine / "mine.py").exists()) == (WORK, True)


def test_copies_are_few_but_the_last_before_a_new_revision_stays(mine, new, tmp_path):
    key = read_key(mine / KEY)
    Copies(mine, key, tmp_path / "copies").keep([])
    later = Copies(mine, replace(key, revision=read_key(new / KEY).revision), tmp_path / "copies")
    for number in range(30):
        lay(mine, {"work.py": f"x = {number}"})
        later.keep([])
    kept = [path.read_text("utf-8") for path in sorted(later.path.glob("*/work.py"))]
    assert kept == [WORK, *(f"x = {number}" for number in range(20, 30))]


def test_a_cache_that_cannot_be_written_stops_no_check(mine, check):
    assert check("--task", "double", cwd=mine, env={"GRADER_COPIES": str(mine / "work.py/copies")})[0] == 0
