"""The student's source on their page."""

import html
import random
import re
import time

import pytest

from grader.model.files import Location, Source
from grader.model.results import Verdict
from grader.report.highlight import highlight
from grader.report.listing import MOST_FILES, MOST_LINES
from grader.report.student_page import student_page
from grader.report.view import student_view
from tests.report.samples import RAISED, RUN, case, result_of


def _page(*cases, sources):
    return student_page(RUN, student_view(result_of(*cases, sources=sources)))


def test_tokens_are_told_apart():
    assert highlight("def f(x): return len(x.len) + 1 # if '") == [
        '<span class="k">def</span> <span class="f">f</span>(x): <span class="k">return</span> '
        '<span class="b">len</span>(x.len) + <span class="n">1</span> <span class="c"># if \'</span>'
    ]


def test_a_line_is_coloured_by_where_it_stands_and_not_by_what_was_seen_before():
    assert highlight("pass") == ['<span class="k">pass</span>']
    assert highlight('"""\npass\n"""\npass')[1::2] == ['<span class="s">pass</span>', '<span class="k">pass</span>']


def test_highlighting_keeps_every_character_and_closes_every_tag():
    rng = random.Random(1)
    atoms = [
        '"',
        "'",
        '"""',
        "'''",
        "f",
        "rb",
        "\\",
        "\n",
        "#",
        "{",
        "}",
        "def ",
        "class\t",
        ".",
        "1e",
        "<",
        "&",
        " ",
        "é",
    ]
    for _ in range(1500):
        text = "".join(rng.choices(atoms, k=rng.randint(0, 20)))
        lines = highlight(text)
        assert [html.unescape(re.sub("</?span[^>]*>", "", line)) for line in lines] == text.split("\n")
        assert all(line.count("<span") == line.count("</span>") == line.count("<") / 2 for line in lines)


@pytest.mark.parametrize("piece", ["\n", '"', "'''\\", "f'{", "\\\n", " ", "def ", "a", "x = 1\n", "\0"])
def test_a_huge_or_odd_file_gives_a_small_page_quickly(piece):
    start = time.process_time()
    page = _page(sources=(Source("a.py", piece * 500_000),))
    assert time.process_time() - start < 3
    assert len(page) < 2_000_000 and "too long to show" in page


def test_only_lines_that_are_shown_are_linked():
    failures = [case(str(line), Verdict.RAISED, location=Location("a.py", line)) for line in (0, 3, MOST_LINES + 1)]
    page = _page(*failures, RAISED, sources=(Source("a.py", "x\n" * (MOST_LINES + 5)),))
    assert re.findall('href="#([^"]*)"', page) == ["a.py-L3"]
    assert 'id="a.py-L3"' in page and f"a.py, line {MOST_LINES + 1}" in page


def test_the_same_failure_shows_each_students_own_line():
    for code in ("mine", "yours"):
        page = _page(RAISED, sources=(Source("lists.py", "\n" * 8 + code),))
        assert f"<pre><code>{code}</code></pre>" in page


def test_files_past_the_limit_are_counted():
    page = _page(sources=tuple(Source(f"{number}.py", "") for number in range(MOST_FILES + 2)))
    assert page.count('class="source"') == MOST_FILES and "2 more files not shown" in page


def test_an_import_is_coloured_as_other_keywords_are():
    assert highlight("from math import pi") == ['<span class="k">from</span> math <span class="k">import</span> pi']
