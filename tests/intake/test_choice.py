"""Which file is graded."""

import random
import time

import pytest

from grader.intake import limits
from grader.intake.submission import read_submission
from grader.model.errors import InputError
from grader.model.files import File, Source
from grader.model.spec import Case, CaseKind, Limits, OwnTests
from tests.helpers.hand_ins import LISTS, RIGHT, WRONG, answer, notebook, notes, spec_of, zipped

STRAIGHTS = spec_of(("a6p1*.py", ""), *((f"a6p{part}*.py", "isStraight") for part in (2, 3, 4)))
STARTER = "def double(x):\n    pass\n"
WITH_STARTER = spec_of(("lists.py", "double", {"starter": Source("lists.py", STARTER)}))


def straight(way):
    return f"def isStraight(dice):\n    return {way!r}\n"


@pytest.mark.parametrize(
    "name",
    [
        *("Lists.py", "LISTS.PY", "lists (1).py", "lists-2.py", "lists.py.txt", "lists.py.py", "lists_s01.py"),
        *("s01_lists.py", "S01Lists.py", "lists.py (1)", "lists.txt", "lists", "homework.py", "Untitled.txt"),
    ],
)
def test_another_name_is_graded_with_a_note(hand_in, name):
    submission = hand_in({name: RIGHT, "scratch.py": "x = 1\n", "notes.txt": "double it"})
    assert answer(submission) == RIGHT
    assert f"{name} was graded as lists.py" in notes(submission)


def test_the_right_name_needs_no_note(hand_in):
    submission = hand_in({"lists.py": RIGHT, "test_lists.py": "import lists\n", "report.pdf": b"%PDF"})
    assert (answer(submission), submission.notes, submission.files) == (RIGHT, (), ())


@pytest.mark.parametrize(
    "names",
    [
        ("a/lists.py", "b/lists.py"),
        ("lists.py", "final/lists.py"),
        ("lists (1).py", "lists (2).py"),
        ("lists.py", "lists (1).py"),
        ("lists_v1.py", "lists_v2.py"),
        ("one.py", "two.py"),
        ("lists.py", "lists_final.py"),
        ("old/lists.py", "new/lists.py"),
        ("lists_old.py", "lists_new.py"),
    ],
)
def test_two_that_differ_wait_for_a_person_who_settles_it(hand_in, names):
    files = dict(zip(names, (WRONG, RIGHT), strict=True))
    undecided = hand_in(files)
    assert not undecided.chosen
    assert all(name in undecided.review[0] for name in names)
    assert answer(hand_in(files, use=[names[1]])) == RIGHT
    assert answer(hand_in(files, use=[names[0]])) == WRONG


def test_two_that_are_the_same_are_one(hand_in):
    assert answer(hand_in({"lists (1).py": RIGHT, "lists (2).py": RIGHT.replace("\n", "\r\n").encode()})) == RIGHT


@pytest.mark.parametrize("other", ["lists_old.py", "backup/lists.py"])
def test_the_right_name_beats_what_was_set_aside(hand_in, other):
    submission = hand_in({"lists.py": RIGHT, other: WRONG})
    assert answer(submission) == RIGHT
    assert f"not {other}" in notes(submission)


@pytest.mark.parametrize("untouched", [STARTER, "", "print(1)\n"])
@pytest.mark.parametrize("name", ["lists_s01.py", "mine.py", "work/lists.py"])
def test_an_untouched_starter_loses(hand_in, name, untouched):
    assert answer(hand_in({"lists.py": untouched, name: RIGHT}, WITH_STARTER)) == RIGHT


ZERO = "def double(x):\n    return 0\n"
ELSEWHERE = ["lists.ipynb", "Untitled.ipynb", "lists (1).py", "work/lists.py", "mine.py", "backup/lists.py"]


def saved(name, text):
    return {name: notebook(text) if name.endswith(".ipynb") else text}


def starting_from(text, *functions):
    return spec_of(*(("lists.py", function, {"starter": Source("lists.py", text)}) for function in functions))


@pytest.mark.parametrize("name", ELSEWHERE)
@pytest.mark.parametrize(
    ("starter", "touched"),
    [
        (ZERO, ZERO + "print('hello', double(1))\n"),
        (ZERO, "# s01\nimport math\ndef  double( x ):\n  'Doubles.'\n  return (0)  # to do\n"),
        (ZERO, ZERO + "see my notebook (\n"),
        (ZERO, "def double(n):\n    raise NotImplementedError\n"),
        (ZERO, "# double is in the other file\nprint('double', redouble)\n"),
        ("def double(x):\n    # Here.\n", "x = 1\ndef double(y):\n    # Here.\n"),
        ("def double(x): return by(x)\ndef by(x): pass\n", "def double(x): return by(x)\ndef by(x): ...\nby(1)\n"),
    ],
    ids=range(7),
)
def test_a_touched_starter_gives_way_to_the_work(hand_in, starter, touched, name):
    submission = hand_in({"lists.py": touched} | saved(name, RIGHT), starting_from(starter, "double"))
    assert answer(submission) == RIGHT
    assert f"{name} was graded as lists.py, because lists.py has no answer" in notes(submission)


def test_a_self_check_passes_over_a_touched_starter_too(write):
    root = write({"lists.py": ZERO + "print(1)\n", "lists.ipynb": notebook(RIGHT)})
    assert answer(read_submission(root, starting_from(ZERO, "double"))) == RIGHT


def test_a_touched_starter_beats_an_untouched_copy_and_is_graded_alone(hand_in):
    files = {"lists.py": ZERO + "print(1)\n", "copy.py": ZERO + "print(2)\n", "lists.ipynb": notebook(ZERO)}
    assert answer(hand_in(files, starting_from(ZERO, "double"))) == files["lists.py"]


def test_a_notebook_that_only_tries_the_starter_is_no_answer(hand_in):
    files = {"lists.py": STARTER + "x = 1\n", "lists.ipynb": notebook("from lists import double", "double(1)")}
    assert answer(hand_in(files)) == files["lists.py"]
    assert answer(hand_in({"mine.py": RIGHT})) == RIGHT


def test_a_damaged_notebook_beside_a_starter_waits_for_a_person(hand_in):
    assert "damaged notebook" in hand_in({"lists.py": STARTER, "Untitled.ipynb": notebook(RIGHT)[:50]}).review[0]


def test_work_in_a_starters_helper_is_work(hand_in):
    given = "def double(x): return by(x)\n"
    files = {"lists.py": given + "def by(x): return x * 2\n", "lists.ipynb": notebook(WRONG + "    x += 1")}
    assert answer(hand_in(files, starting_from(given + "def by(x): pass\n", "double"))) == files["lists.py"]


@pytest.mark.parametrize("name", ELSEWHERE)
@pytest.mark.parametrize("rest", ["", "def half(x): pass\n", "def half(x):\n    result = []\n    return result\n"])
def test_a_file_with_more_of_the_work_waits_for_a_person(hand_in, rest, name):
    spec = spec_of(("lists.py", "double"), ("lists.py", "half"))
    (reason,) = hand_in({"lists.py": RIGHT + rest} | saved(name, RIGHT + "def half(x): return x / 2\n"), spec).review
    assert name in reason


def test_a_fixed_answer_is_not_passed_over_on_a_guess(hand_in):
    assert "lists.py and lists.ipynb" in hand_in({"lists.py": ZERO, "lists.ipynb": notebook(RIGHT)}).review[0]
    assert answer(hand_in({"lists.py": ZERO, "lists.ipynb": notebook(ZERO, "double(1)")})) == ZERO


def test_a_touched_starter_of_a_whole_program(hand_in):
    spec, program = starting_from("import sys\n", ""), "a = input()\nb = a * 2\nprint(b)\n"
    for name in ("lists.ipynb", "Untitled.ipynb"):
        assert (
            answer(hand_in({"lists.py": "# s01\nimport sys\n", "w.zip": zipped(saved(name, program))}, spec)) == program
        )
    files = {"lists.py": "import sys\nprint('hello')\n", "w.zip": zipped(saved("lists.ipynb", program))}
    assert "lists.ipynb" in hand_in(files, spec).review[0]
    assert "was graded, not w.zip/lists.ipynb" in notes(hand_in(files | {"lists.py": program + "b\n"}, spec))


def test_a_written_file_and_its_copy_on_disk_are_one(hand_in):
    assert answer(hand_in({"lists.py": RIGHT, "lab.ipynb": notebook("%%writefile lists.py\n" + RIGHT)})) == RIGHT
    assert "lab.ipynb/lists.py" in hand_in({"lists.py": WRONG}).review[0]
    assert answer(hand_in({}, use=["lab.ipynb/lists.py"])).endswith(RIGHT)


@pytest.mark.parametrize(
    "text",
    [
        "def \\\n double(x): return x + x\n",
        "async  def double(x): return x + x\n",
        "if True:\n    def double(x): return x + x\n",
        "double\t= (lambda x: x + x)\n",
        "print((1\ndef double(x) return x + x\n",
    ],
)
def test_a_definition_is_found_however_it_is_spelt(hand_in, text):
    assert answer(hand_in({"a.py": text, "b.py": '"""\ndef double(x):\n"""\nx = 1\n'})) == text


def test_only_real_imports_make_a_helper(hand_in):
    files = {"game.py": "import math  # not board\n", "board.py": "x = 1\n"}
    assert hand_in(files, spec_of(("*.py", ""))).review
    assert (
        answer(hand_in({"game.py": "x = 1; import board\n"}, spec_of(("*.py", ""))), "*.py") == "x = 1; import board\n"
    )


def test_a_comment_names_no_file_and_a_long_import_does(hand_in):
    text = RIGHT + "# import it from big.bin\nimport math, \\\n  shapes.circle\n"
    submission = hand_in({"lists.py": text, "big.bin": bytes(9 << 20), "shapes/circle.py": "", "it/a.py": ""})
    assert ([source.name for source in submission.sources], submission.review) == (["lists.py", "shapes/circle.py"], ())


def test_a_name_in_a_cases_comment_is_not_wanted(hand_in):
    keys = {"references": (Source("r.py", "class Bank: x = 1\ndef main(): pass\n"),)}
    keys["cases"] = (Case("1", CaseKind.CODE, "Bank()  # not main"),)
    files = {"x.py": "class Bank: x = 1\n", "y.py": "def main(): Bank().x\n"}
    assert answer(hand_in(files, spec_of(("bank.py", "", keys))), "bank.py") == files["x.py"]


def test_an_untouched_starter_alone_is_graded(hand_in):
    assert answer(hand_in({"lists.py": STARTER, "other.py": "x = 1\n"}, WITH_STARTER)) == STARTER


def test_the_file_with_the_function_beats_a_near_name_without_it(hand_in):
    assert answer(hand_in({"lists_helper.py": "x = 1\n", "main.py": RIGHT})) == RIGHT


@pytest.mark.parametrize("line", ["from lists_impl import double\n", "from lists_impl import *\n"])
def test_the_right_name_may_import_its_function(hand_in, line):
    assert answer(hand_in({"lists.py": line, "lists_impl.py": RIGHT})) == line


def test_a_driver_with_a_near_name_is_no_rival(hand_in):
    assert answer(hand_in({"lists.py": RIGHT, "run_lists.py": "import lists\nlists.double(1)\n"})) == RIGHT


def test_a_file_that_answers_another_task_is_not_taken(hand_in):
    submission = hand_in({"a6p2_s01.py": straight(2), "A6_P4.py": straight(4), "a6p10.txt": "x"}, STRAIGHTS)
    assert dict(submission.chosen) == {"a6p2*.py": "a6p2_s01.py", "a6p4*.py": "A6_P4.py"}
    assert not submission.review
    assert "There is no a6p3*.py" in notes(submission)


def test_the_file_left_over_answers_the_task_left_over(hand_in):
    files = {"a6p2.py": straight(2), "a6p4.py": straight(4), "sets.py": straight(3)}
    assert answer(hand_in(files, STRAIGHTS), "a6p3*.py") == straight(3)


def test_a_file_that_could_answer_several_tasks_waits_for_a_person(hand_in):
    files = {"a6p1.py": "print(1)\n", "dice.py": straight(3)}
    assert "dice.py could be a6p2*.py or a6p3*.py or a6p4*.py" in hand_in(files, STRAIGHTS).review[0]
    assert "TASK=dice.py" in hand_in(files, STRAIGHTS, use=["dice.py"]).review[0]
    settled = hand_in(files, STRAIGHTS, use=["t3=dice.py"])
    assert (dict(settled.chosen), settled.review) == ({"a6p1*.py": "a6p1.py", "a6p3*.py": "dice.py"}, ())


def test_one_file_may_answer_tasks_with_different_functions(hand_in):
    submission = hand_in({"all.py": RIGHT + "def half(x): pass\n"}, spec_of(("a.py", "double"), ("b.py", "half")))
    assert dict(submission.chosen) == {"a.py": "all.py", "b.py": "all.py"}


def test_the_longer_name_claims_a_file(hand_in):
    spec = spec_of(("lists.py", "double"), ("lists_extra.py", "double"))
    assert dict(hand_in({"Lists_Extra.py": RIGHT}, spec).chosen) == {"lists_extra.py": "Lists_Extra.py"}


def test_a_class_is_found_by_what_the_cases_use(hand_in):
    text = "class Bank:\n    pass\n"
    keys = {"references": (Source("r.py", text),), "cases": (Case("1", CaseKind.CODE, "Bank()"),)}
    assert answer(hand_in({"x.py": text, "y.py": "y = 1\n"}, spec_of(("bank.py", "", keys))), "bank.py") == text


def test_a_glob_takes_the_program_and_not_what_it_imports(hand_in):
    files = {"game.py": "import board\n", "board.py": "x = 1\n", "selfcheck.py": "y = 1\n"}
    assert dict(hand_in(files, spec_of(("*.py", ""))).chosen) == {"*.py": "game.py"}


def test_a_students_tests_are_not_their_solution(hand_in):
    spec = spec_of(("lists.py", "double"), ("test_lists.py", "", {"own_tests": OwnTests("lists.py")}))
    submission = hand_in({"Lists.py": RIGHT, "my_tests.py": "def test_it(): pass\n"}, spec)
    assert dict(submission.chosen) == {"lists.py": "Lists.py", "test_lists.py": "my_tests.py"}


def test_a_file_that_the_spec_gives_out_is_no_answer(hand_in):
    spec = spec_of(("lists.py", "double", {"files": (File("given.py", b"x = 1\n"),)}))
    assert answer(hand_in({"given.py": "x = 1\n"}, spec)) is None


def test_a_persons_choice_beats_the_right_name(hand_in):
    submission = hand_in({"lists.py": WRONG, "fixed.py": RIGHT}, use=["fixed.py"])
    assert answer(submission) == RIGHT
    assert "staff chose fixed.py" in notes(submission)


def test_a_choice_of_no_file_says_what_there_is(hand_in):
    assert "It has lists.py" in hand_in({"lists.py": RIGHT}, use=["lits.py"]).review[0]


@pytest.mark.parametrize("files", [{}, {".DS_Store": b"x"}, {"notes.txt": "sorry"}, {"a.py": "a=1", "b.py": "b=1"}])
def test_an_absent_file_is_unanswered(hand_in, files):
    submission = hand_in(files)
    assert answer(submission) is None
    assert "There is no lists.py" in notes(submission)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("essay.docx", b"PK\x03\x04", "not a Python file"),
        ("screenshot.png", b"\x89PNG", "not a Python file"),
        ("work.rar", b"Rar!", "archive that is not read"),
        ("work.tar.gz", b"\x1f\x8b", "archive that is not read"),
        ("work.zip", zipped({"lists.py": RIGHT})[:40], "damaged"),
        ("lists.py", b"{\\rtf1 def double", "rich text"),
        ("lists.py", zipped({"word/document.xml": "x"}), "word processor"),
        ("lists.ipynb", notebook(RIGHT)[:50], "damaged notebook"),
        ("lists.ipynb", '{"a": 1}', "not a Jupyter notebook"),
        ("lists.ipynb", "<!DOCTYPE html>", "web page"),
    ],
    ids=range(10),
)
def test_what_a_person_might_rescue_is_not_a_zero(hand_in, name, content, cause):
    (reason,) = hand_in({name: content}).review
    assert name in reason
    assert cause in reason


@pytest.mark.parametrize("beside", [{"lists.py": STARTER}, {"main.py": "print('Hi')\n"}])
@pytest.mark.parametrize("name", ["lists.docx", "work.rar", "work.zip"])
def test_a_stray_file_does_not_hide_what_might_be_rescued(hand_in, name, beside):
    assert name in hand_in(beside | {name: b"x"}, WITH_STARTER).review[0]
    assert answer(hand_in({"lists.py": RIGHT}, WITH_STARTER)) == RIGHT


def test_any_mix_of_files_is_accounted_for_whatever_their_order(hand_in):
    chance = random.Random(1)
    names = ["a6p1.py", "a6p2.py", "old/a6p2.py", "a6p2 (1).py", "A6P3.py", "a6p3.txt", "a6p4.ipynb", "x.py", "y.py"]
    texts = ["", "print(1)\n", "import x\n", straight(1), straight(2), notebook(straight(3)), "%PDF"]
    for _ in range(200):
        files = [(name, chance.choice(texts)) for name in chance.sample(names, chance.randint(1, 6))]
        one, other = (hand_in({"w.zip": zipped(dict(order))}, STRAIGHTS) for order in (files, files[::-1]))
        assert (one.chosen, bool(one.review)) == (other.chosen, bool(other.review))
        assert {name for _, name in one.chosen} <= {source.name for source in one.sources}
        for task in STRAIGHTS.tasks:
            name = dict(one.chosen).get(task.file)
            assert name or one.review or f"There is no {task.file}" in notes(one)
            assert not name or name in ("x.py", "y.py") or name.lower().startswith(task.file[:4])


def test_a_report_beside_a_skipped_task_needs_nobody(hand_in):
    assert not hand_in({"a6p2.py": straight(2), "report.pdf": b"%PDF"}, STRAIGHTS).review
    assert "a6p3.docx" in hand_in({"a6p3.docx": b"PK"}, STRAIGHTS).review[0]


def test_source_past_the_limit_is_not_read(hand_in):
    spec = spec_of(("lists.py", "double", {"limits": Limits(source_kb=1)}))
    assert answer(hand_in({"lists.py": RIGHT.ljust(1024, "#")}, spec))
    submission = hand_in({"lists.py": RIGHT.ljust(1025, "#")}, spec)
    assert "source_kb" in submission.review[0]
    assert not submission.sources


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_every_encoding_gives_the_same_source(hand_in, encoding, newline):
    text = RIGHT + "# café\n"
    clean = hand_in({"lists.py": text})
    submission = hand_in({"lists.py": text.replace("\n", newline).encode(encoding)})
    assert (answer(submission), submission.digest) == (text, clean.digest)
    assert (encoding in notes(submission)) == (encoding in ("cp1252", "utf-16-le", "utf-16-be"))


def test_modules_packages_and_data_are_named_from_the_chosen_file(hand_in):
    files = {
        "lab/lists.py": "from shapes import circle\nopen('data/my scores.bin')\n" + RIGHT,
        "lab/shapes/__init__.py": "",
        "lab/shapes/circle.py": "import helper\n",
        "lab/helper.py": "",
        "lab/random.py": "",
        "lab/unrelated/big.py": "",
        "lab/data/my scores.bin": b"\0",
        "lab/words.txt": "a",
        "lab/photo.jpg": b"x",
        "elsewhere.py": "",
    }
    submission = hand_in(files)
    names = {"lists.py", "shapes/__init__.py", "shapes/circle.py", "helper.py", "random.py"}
    assert {source.name for source in submission.sources} == names
    assert {file.name for file in submission.files} == {"data/my scores.bin", "words.txt"}
    assert dict(submission.paths)["lists.py"] == "lab/lists.py"
    assert hand_in({"lab/words.txt": "b"}).digest != submission.digest


def test_a_file_with_a_folder_in_its_name_keeps_it(hand_in):
    spec = spec_of(("p1/main.py", ""), ("p2/main.py", ""))
    submission = hand_in({"lab/p1/main.py": "print(1)\n", "lab/p2/main.py": "print(2)\n"}, spec)
    assert dict(submission.chosen) == {"p1/main.py": "p1/main.py", "p2/main.py": "p2/main.py"}


def test_two_modules_with_one_name_are_not_mixed_up(hand_in):
    files = {"1/a.py": "import util\n", "1/util.py": "x = 1\n", "2/b.py": "import util\n", "2/util.py": "x = 2\n"}
    assert "1/util.py and 2/util.py differ" in hand_in(files, spec_of(("a.py", ""), ("b.py", ""))).review[0]


def test_data_is_bounded_and_what_the_code_needs_comes_first(hand_in):
    files = {f"{number}.txt": "x" for number in range(250)} | {"zebra.txt": "z"}
    submission = hand_in(files | {"lists.py": RIGHT + "open('zebra.txt')\n"})
    assert (submission.files[0].name, len(submission.files), submission.review) == ("zebra.txt", 200, ())
    assert "past the limit" in hand_in({"zebra.txt": bytes(9 << 20)}).review[0]


@pytest.mark.parametrize("filler", ["-", " ", "a", "a,", "\n", "import ", "'", "("])
def test_odd_source_is_read_quickly(hand_in, filler):
    def cost(size):
        text, start = RIGHT + filler * (size // len(filler)), time.process_time()
        assert hand_in({"a.py": text, "b.ipynb": notebook(text), "Lists.ipynb": notebook(text), "c.txt": ""}).chosen
        return time.process_time() - start

    # By growth, which doesn't depend on the machine's speed: ten times the text would cost 100 times, if quadratic.
    assert cost(60_000) < 30 * cost(6_000) + 0.5


def test_a_working_folder_is_read_without_its_tools(write):
    files = {"lists.py": RIGHT, "week1/lists.py": WRONG, "lists (1).py": WRONG, "given.py": "", "big.zip": b"x"}
    files |= {f"{folder}/lists.py": WRONG for folder in (".git", ".venv/lib", "env/lib", "node_modules")}
    submission = read_submission(write(files | {"env/pyvenv.cfg": ""}), LISTS, skip=["given.py"])
    assert answer(submission) == RIGHT
    assert "given.py" not in [source.name for source in submission.sources]
    assert "env/" not in notes(submission)


def test_a_crowded_folder_does_not_stop_the_search_of_a_working_folder(write, monkeypatch):
    monkeypatch.setattr(limits, "WORKING_ENTRIES", 10)
    monkeypatch.setattr(limits, "ENTRIES", 20)
    files = {f"pictures/{number}.png": "" for number in range(30)} | {"src/lists.py": RIGHT}
    assert answer(read_submission(write(files), LISTS)) == RIGHT


def test_a_working_folder_with_other_work_in_it_has_no_answer(write):
    submission = read_submission(write({"a.py": "a = 1\n", "b.py": "b = 1\n", "notes.pdf": b"%PDF"}), LISTS)
    assert answer(submission) is None


def test_one_file_answers_the_tasks_that_it_plausibly_can(write):
    root = write({"a6p3.py": "import mine\n" + straight(3), "mine.py": "", "a6p2.py": straight(2), "x.py": straight(0)})
    submission = read_submission(root / "a6p3.py", STRAIGHTS)
    assert dict(submission.chosen) == {"a6p3*.py": "a6p3.py"}
    assert [source.name for source in submission.sources] == ["a6p3.py", "mine.py"]
    unnamed = read_submission(root / "x.py", STRAIGHTS)
    assert (list(dict(unnamed.chosen)), unnamed.review) == (["a6p2*.py", "a6p3*.py", "a6p4*.py"], ())


def test_one_zip_is_a_submission(write):
    root = write({"s01.zip": zipped({"lab/lists.py": RIGHT})})
    assert answer(read_submission(root / "s01.zip", LISTS)) == answer(read_submission(root, LISTS)) == RIGHT


def test_a_path_that_is_not_there(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_submission(tmp_path / "lists.py", LISTS)
