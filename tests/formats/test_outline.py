"""Tokens and outlines of source that may not be valid."""

import io
import random
import tokenize
from pathlib import Path

import pytest

from grader.formats.outline import names_in_code, outline
from grader.formats.tokens import TokenKind, tokens

SOURCES = sorted((Path(__file__).parents[2] / "submissions").rglob("*.py"))


def test_names_strings_and_comments_are_those_of_pythons_tokenizer():
    chance = random.Random(1)
    parts = ["a", "é1", "r", "''", '"a\'#"', "'''a\n'b'''", '"\\""', "rb'\\\\'", "# it's\n", "\n", "1", "+", "\\\n"]
    for _ in range(300):
        text = "(" + " ".join(chance.choices(parts, k=12)) + ")\n"
        theirs = tokenize.generate_tokens(io.StringIO(text).readline)
        kinds = {"NAME", "STRING", "COMMENT"}
        expected = [(tokenize.tok_name[it.type], it.string, it.start[0]) for it in theirs]
        found = [(it.kind.name, it.text, it.line) for it in tokens(text)]
        assert [it for it in found if it[0] in kinds] == [it for it in expected if it[0] in kinds]


def test_an_unclosed_string_ends_with_its_line():
    assert [it.text for it in tokens("a 'b c\nd") if it.kind is TokenKind.NAME] == ["a", "d"]


@pytest.mark.parametrize("mistake", ["not python!", "print((1", "x = 'a"])
def test_a_mistake_above_hides_no_definition(mistake):
    assert SOURCES
    for path in SOURCES:
        text = path.read_text(encoding="utf-8", errors="replace")
        expected = {(it.defines, it.last + 1, it.form) for it in outline(text) if it.tree and it.defines}
        assert expected <= {(it.defines, it.last, it.form) for it in outline(f"{mistake}\n{text}")}


@pytest.mark.parametrize("ending", ["", "\n)"])
def test_names_are_whole_and_outside_text(ending):
    assert "random" not in names_in_code("randomly = 'random'  # random" + ending)
    assert "random" in names_in_code("from numpy . random import rand" + ending)
