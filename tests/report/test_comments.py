"""The staff's comments as Markdown."""

import random
import re
import subprocess
import sys
from html import unescape

import pytest

from grader.report.comments import MOST_PARSED, markdown

CODE = "def total(a):\n    # add **up**\n    for x in a:\n\n        s += x * 2 * x\n    return s"


def _text(html):
    return unescape(re.sub(r"<[^>]*>", "", html)).strip()


def _blocks(html):
    return list(map(_text, re.findall(r"<pre>.*?</pre>", html, re.DOTALL)))


def _indented(text, by):
    return "\n".join(" " * by + line for line in text.split("\n"))


@pytest.mark.parametrize(
    "typed",
    [
        "Call __init__ and __str__, not _init_ or self._x or class_.",
        "Use a * b * c, a*b*c, (a+b)*(c+d)*(e) or 2**3**2.",
        "Take *args and **kwargs, as in f(*args, **kwargs) or g(*a, *b).",
        "It gave <class 'int'> and <b>x</b> &amp; <br>",
        "# a comment",
        "# Add Them Up",
        "So x[1](2) and [a](javascript:alert(1)) and [b](../index.html) fail.",
        "[1]: http://example.org",
        r"Split on '\\' or '\.' or '\n'.",
        'Print "*" and then "*".',
        ">>> total([1])\n1",
        "*\n* *\n* * *",
        "Total\n-----",
    ],
)
def test_what_is_about_python_stays_as_typed(typed):
    html = markdown(typed)
    assert _text(html) == typed
    assert not re.search("<(em|strong|a|b|h1|ul|blockquote)[ >]", html)


def test_markup():
    html = markdown(
        "## Next\n**Good**, *very* `x`, _in two_ [docs](https://example.org).\n\n- a\n  - b\n\nGood (mostly)"
    )
    wanted = ('<p class="heading">Next', "<strong>Good<", "<em>very<", "<code>x<", "<em>in two<", "<li>b<", "<p>Good (")
    assert [each for each in (*wanted, '<a href="https://example.org">docs') if each not in html] == []


@pytest.mark.parametrize(
    "typed",
    [
        f"Try:\n```python\n{CODE}\n```\nDone *now*.",
        f"Try:\n\n{_indented(CODE, 4)}\n\nDone *now*.",
        f"Try:\n{_indented(CODE, 4)}\nDone *now*.",
        f"Try:\n{_indented(CODE, 2)}\nDone *now*.",
        f"Try:\n{CODE}\nDone *now*.",
        f"Try:\n{CODE}\nDone *now*.".replace("    ", "\t").replace("\n", "\r\n"),
        f"1. Try:\n{_indented(CODE, 3)}\n2. Done *now*.",
    ],
)
def test_code_keeps_its_indentation_and_is_highlighted(typed):
    html = markdown(typed)
    assert _blocks(html) == [CODE]
    assert '<span class="k">for</span>' in html and "<em>now</em>" in html


def test_a_notebook_has_the_usual_rules_but_the_same_guards():
    html = markdown("# Answer\n__so__ <i>x</i> ![a](https://example.org/a.png)\n\n|a|\n|-:|\n|1|", notebook=True)
    assert '<p class="heading">Answer' in html and "<strong>so" in html and '<td class="to-right">' in html
    assert not re.search("<(i|img|h1)[ >]|style=", html)


def test_no_word_is_lost_and_only_our_tags_come_out():
    pieces = [*"*_`#[]()<>\\~:", "\n", "\n\n", "    ", " ", "- ", "> ", "x = 1", "if x:", "<img src=x>", " WORD "]
    ours = {"div", "p", "br", "pre", "code", "samp", "span", "em", "strong", "s", "ul", "li", "blockquote"}
    rng = random.Random(1)
    for _ in range(500):
        typed = "".join(rng.choices(pieces, k=rng.randrange(40)))
        html = markdown(typed)
        assert html.count("WORD") == typed.count("WORD"), typed
        assert set(re.findall(r"<(\w+)", html)) <= ours, typed


@pytest.mark.parametrize("typed", ["> " * 40 + "<deep>", "[" * MOST_PARSED + "<long>"], ids=["deep", "long"])
def test_what_is_too_much_to_parse_is_shown_whole(typed):
    assert _blocks(markdown(typed)) == [typed]


def test_a_page_with_no_comments_does_not_load_the_parser():
    program = (
        "import sys; from tests.report.samples import RUN, case, result_of;"
        "from grader.report.student_page import staff_page;"
        "staff_page(RUN, result_of(case('1'))); sys.exit('markdown_it' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
