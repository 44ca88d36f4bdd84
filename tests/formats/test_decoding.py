"""Files in the encodings that editors save, and what the staff are told when one is guessed."""

import random
import subprocess
import sys

import pytest

from grader.formats.decoding import decode_source, decode_text
from tests.helpers.course import RIGHT, SPEC, Course

TEXTS = ["x=1\n", "é", "# café", 'x = "£"\n', 'print("it’s")\n', "id,name\ns01,Ünï\n", "x = 1\n" * 50_000 + 'y = "é"\n']


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "utf-16-le", "utf-16-be", "cp1252"])
def test_text_is_read_and_a_guess_is_named(encoding, ending):
    for text in TEXTS:
        data = text.replace("\n", ending).encode(encoding)
        guessed = encoding in ("utf-16-le", "utf-16-be") or (encoding == "cp1252" and not text.isascii())
        assert decode_text(data) == decode_source(data) == (text, encoding if guessed else "")


def test_utf8_is_never_taken_for_anything_else():
    chance = random.Random(1)
    pieces = [
        "BM",
        "GIF89a",
        "\x1b[31m",
        "<meta charset=cp1252>",
        "+AGE-",
        "~{",
        "é",
        "学",
        "🎲",
        "\n",
        "x = 1",
        "\x1a",
    ]
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=chance.randrange(6)))
        assert decode_text(text.encode()) == (text, "")


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ('x = "é"\n\0\0\0'.encode(), 'x = "é"\n\0\0\0'),
        ('x = "é"  # '.encode("utf-8-sig") + b"\xe9\n", 'x = "é"  # \ufffd\n'),
    ],
)
def test_damage_to_a_utf8_file_stays_where_it_is(data, text):
    assert decode_text(data) == (text, "")


@pytest.mark.parametrize("ending", ["\n", "\r"])
@pytest.mark.parametrize("start", ["# coding: cp1251", "# Привет\n# -*- coding: cp1251 -*-", "# Мир coding=cp1251"])
@pytest.mark.parametrize("encoding", ["cp1251", "utf-8-sig", "utf-16"])
def test_a_coding_line_is_heeded_unless_there_is_a_bom(start, ending, encoding):
    text = f'{start}\nx = "мир"\n'
    assert decode_source(text.replace("\n", ending).encode(encoding)) == (text, "")


@pytest.mark.parametrize("declared", ["ascii", "nonesuch", "utf-16", "punycode", "hex", "utf-8"])
@pytest.mark.parametrize(("encoding", "guessed"), [("utf-8", ""), ("cp1252", "cp1252")])
def test_a_coding_line_that_is_untrue_is_passed_over(declared, encoding, guessed):
    text = f'# coding: {declared}\nx = "é"\n'
    assert decode_source(text.encode(encoding)) == (text, guessed)


def test_utf8_does_not_load_the_detector():
    code = "import sys, grader.formats.decoding as it; it.decode_source(b'\\xc3\\xa9'); print('chardet' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_every_guess_is_reported(tmp_path, run):
    course = Course(tmp_path)
    of_the_spec = {
        "sums.yaml": f"# Café\n{SPEC}starter: starter.py\nexamples: {{class/s01: 5}}\n",
        "reference.py": f"# Café\n{RIGHT}",
        "starter.py": "# Café\n",
        "sums.inputs.json": '{"format": 1, "cases": [], "note": "Café"}',
        "class/s01/sums.py": f"# Café\n{RIGHT}",
    }
    of_the_batch = {
        "sums.overrides.csv": "student,comment\ns01,Café\n",
        "sums.overrides.yaml": "format: 1\noverrides: [{student: s01, comment: Café}]\n",
        "roster.csv": "id,name\ns01,Ünï\n",
    }

    def named(text):
        return {name for name in files if f"{name.split('/')[-1]} is not saved as UTF-8" in text}

    files = of_the_spec | of_the_batch
    for name, text in files.items():
        course.write(name, "").write_bytes(text.encode("cp1252"))
    verified = run("verify", "sums.yaml")
    assert (verified.returncode, named(verified.stdout)) == (0, set(of_the_spec))
    for _ in ("graded", "taken from the cache"):
        assert named(run(*course.arguments, "--roster", "roster.csv").stdout) == set(files)
        assert named(course.read("index.html")) == set(files)

    for name, text in files.items():
        course.write(name, text)
    outcome = course.grade(roster=tmp_path / "roster.csv")
    assert (outcome.notices, outcome.ran, course.marks()) == ((), 0, {"s01": 5})
