"""What a marker is shown of a hand-in."""

import json
import random
from base64 import b64encode
from dataclasses import replace
from fractions import Fraction
from html.parser import HTMLParser

import pytest

from grader.desk.handed_in import candidates, shown_files
from grader.intake.entries import Entry, HandIn, Part
from grader.intake.students import find_students, read_attempts
from grader.model.results import Status, SubmissionResult, TaskResult
from grader.model.spec import PenaltyRegime
from tests.helpers.hand_ins import LISTS, RIGHT, WRONG, notebook, spec_of

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)
CODED = b64encode(PNG).decode()
SCRIPT = "<script>alert(1)</script>"
OUTPUTS = [
    {"output_type": "stream", "name": "stdout", "text": ["10%\r100%\n", SCRIPT]},
    {"output_type": "error", "traceback": ["\x1b[0;31mNameError\x1b[0m: y"]},
    {"output_type": "display_data", "data": {"image/png": CODED, "text/plain": "<Figure>"}},
    {"output_type": "display_data", "data": {"image/svg+xml": [f"<svg>{SCRIPT}</svg>"]}},
    {"output_type": "execute_result", "data": {"text/html": SCRIPT, "text/plain": "a table"}},
    {"output_type": "display_data", "data": {"application/javascript": "alert(1)"}},
]
TEXT = f"""# My *answer* is $a*b*c$ {SCRIPT}
![one](attachment:a.png) ![two](data:image/png;base64,{CODED}) <img src="plot.png" onerror="alert(1)">
![outside](https://example.invalid/a.png) [a link](https://example.invalid)

| a |
|--:|
| 1 |"""
CELLS = [
    {"cell_type": "markdown", "source": TEXT, "attachments": {"a.png": {"image/png": CODED}}},
    {"cell_type": "code", "source": "%matplotlib inline\nimport math", "outputs": OUTPUTS},
    {"cell_type": "code", "source": RIGHT},
]


@pytest.fixture
def entry_of(write):
    def entry_of(files, spec=LISTS):
        root = write({f"class/s01/{name}": content for name, content in files.items()})
        return find_students(root / "class", spec).entries[0]

    return entry_of


def shown(entry, spec=LISTS, task=None, use=()):
    attempt = read_attempts(entry, spec, use)[-1]
    tasks = tuple(TaskResult(it.id, None, it.marks, file=dict(attempt.chosen).get(it.file, "")) for it in spec.tasks)
    result = SubmissionResult("s01", Status.GRADED, None, Fraction(1), tasks=tasks, sources=attempt.sources)
    return shown_files(entry, spec, result, task, use)


def html_of(file):
    """Its HTML, which must be able neither to run nor to load anything."""

    class Checker(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag in ["p", "div", "span", "pre", "code", "em", "img", "table", "thead", "tbody", "tr", "th", "td"]
            for name, value in attributes:
                assert name in ("class", "alt", "title") or (name == "src" and value.startswith("data:image/"))

    html = "".join(block.html or "" for block in file.blocks)
    Checker().feed(html)
    return html


def test_a_notebook_shows_its_text_outputs_and_numbered_code(entry_of):
    entry = entry_of({"lists.ipynb": json.dumps({"cells": CELLS}), "plot.png": PNG})
    book, plot = shown(entry)
    html = html_of(book)
    assert (html.count("data:image/png"), html.count("data:image/svg+xml"), html_of(plot).count("<img")) == (4, 1, 1)
    for text in ("<em>answer</em>", "$a*b*c$", "\n100%", "NameError: y", "a table", "no plain form", "(outside)"):
        assert text in html
    lines = [(block.cell, it.number, it.shown, it.text) for block in book.blocks for it in block.lines]
    assert lines[0] == (2, 1, 1, "%matplotlib inline")
    assert lines[3] == (3, 4, 2, read_attempts(entry, LISTS)[0].sources[0].text.split("\n")[3])
    assert book.source == "lists.ipynb"


def test_an_old_notebook_is_shown_too(entry_of):
    outputs = [{"output_type": "display_data", "png": CODED}, {"output_type": "pyout", "text": ["42"]}]
    cells = [{"cell_type": "heading", "source": "Lab"}, {"cell_type": "code", "input": RIGHT, "outputs": outputs}]
    (book,) = shown(entry_of({"lists.ipynb": json.dumps({"worksheets": [{"cells": cells}]})}))
    assert all(text in html_of(book) for text in (">Lab<", "<img", "42"))
    assert book.blocks[1].lines[1].number == 2


def test_any_damage_to_a_notebook_leaves_a_safe_page(entry_of):
    def damaged(value):
        if chance.random() < 0.06:
            return chance.choice([None, 1, "\ud800", [], {}, [[1]], {"a": None}, SCRIPT])
        if isinstance(value, dict):
            return {name: damaged(each) for name, each in value.items()}
        return list(map(damaged, value)) if isinstance(value, list) else value

    chance = random.Random(1)
    files = shown(entry_of({f"n{at}.ipynb": json.dumps(damaged({"cells": CELLS})) for at in range(60)}))
    assert len(files) == 60
    assert all(html_of(file) or file.blocks for file in files)


def test_other_files_are_shown_or_named_and_names_can_be_masked(entry_of):
    others = {"Ada.md": "*Hi*", "Ada.pdf": b"%PDF" * 512, "Ada.png": b"x", "notes.Ada": SCRIPT, "Ada.ipynb": '{"cel'}
    code, *rest = shown(entry_of({"Ada_lists.py": RIGHT} | others))
    assert (code.source, code.is_asked_for) == ("Ada_lists.py", True)
    html = {file.name: html_of(file) for file in rest}
    assert "<em>Hi</em>" in html["Ada.md"]
    assert "2 KB" in html["Ada.pdf"]
    assert "damaged" in html["Ada.png"]
    assert "damaged" in html["Ada.ipynb"]
    assert "ada" not in "".join(file.masked_name + html_of(file) for file in (code, *rest)).lower()


def test_a_huge_hand_in_is_cut_short_and_says_so(entry_of):
    files = shown(entry_of({"lists.py": RIGHT + "\n" * 12_000} | {f"{at}.log": "x" for at in range(120)}))
    assert len(files[0].blocks[0].lines) == 10_000
    assert "2,002 more lines" in html_of(files[0])
    assert "21 more files" in html_of(files[-1])


def test_a_manual_tasks_own_file_comes_first(entry_of):
    spec = spec_of(("lists.py", "double"), ("essay.md", "", {"manual": True}))
    entry = entry_of({"lists.py": RIGHT, "a.txt": "a", "Essay (1).md": "Words"}, spec)
    assert [file.name for file in shown(entry, spec, spec.tasks[1])] == ["Essay (1).md", "lists.py", "a.txt"]
    assert [file.name for file in shown(entry, spec, spec.tasks[0])] == ["lists.py", "Essay (1).md", "a.txt"]


def test_a_file_that_a_notebook_writes_comes_before_the_notebook(entry_of):
    written, book = shown(entry_of({"lab.ipynb": notebook("md: Why", f"%%writefile lists.py\n{RIGHT}")}))
    assert (written.source, written.blocks[0].lines[1].text, book.name) == ("lists.py", "def double(x):", "lab.ipynb")


def test_each_candidates_text_settles_the_choice_and_can_be_changed(entry_of):
    entry = entry_of({"a/lists.py": RIGHT, "b/lists.py": WRONG})
    rivals = candidates(entry, LISTS)
    assert [it.is_chosen for it in rivals] == [False, False]
    assert len({it.file.masked_name for it in rivals}) == 2
    for rival, text in zip(rivals, (RIGHT, WRONG), strict=True):
        (attempt,) = read_attempts(entry, LISTS, [rival.use])
        assert (attempt.review, attempt.sources[0].text) == ((), text)
        assert candidates(entry, LISTS, [rival.use]) == [replace(it, is_chosen=it is rival) for it in rivals]
        assert shown(entry, use=[rival.use])[0].path == rival.file.path


def test_one_file_that_could_answer_either_of_two_is_offered_for_each(entry_of):
    spec = spec_of(("one.py", "double"), ("two.py", "double"))
    assert [it.use for it in candidates(entry_of({"mine.py": RIGHT}, spec), spec)] == ["t1=mine.py", "t2=mine.py"]


def test_there_are_no_candidates_where_nothing_is_in_doubt(entry_of):
    assert candidates(entry_of({"lists.py": RIGHT, "notes.txt": "a"}), LISTS) == []


def test_an_essay_that_changed_after_the_attempt_that_counts_is_shown_too(write):
    spec = spec_of(("lists.py", "double"), ("essay.md", "", {"manual": True}), penalty_regime=PenaltyRegime(()))
    root = write({"1/lists.py": RIGHT, "1/essay.md": "Draft", "2/lists.py": RIGHT, "2/essay.md": "Final"})
    entry = Entry("s01", hand_ins=tuple(HandIn((Part(str(root / name), ""),)) for name in "12"))
    first, later, code = shown(entry, spec, spec.tasks[1])
    assert ("Draft" in html_of(first), "Final" in html_of(later)) == (True, True)
    assert (later.name, code.source) == ("essay.md (from the latest attempt)", "lists.py")


@pytest.mark.parametrize("text", ["[" * 20_000, "|a" * 600 + "\n" + "|-" * 600 + "\na" * 600, "> " * 30 + "a"], ids=len)
def test_markdown_that_is_too_hard_to_parse_is_shown_as_typed(entry_of, text):
    assert html_of(shown(entry_of({"a.md": text}))[0]).startswith('<pre class="file-text">')
