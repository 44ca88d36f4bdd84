"""Faulty variants of a solution."""

import ast
import difflib
import textwrap
from pathlib import Path

import pytest

from grader.key.mutants import mutants_of
from grader.model.files import Source


def changes(text, function="f"):
    """The new lines of each variant."""
    text = textwrap.dedent(text)
    diffs = (
        difflib.ndiff(text.split("\n"), each.source.text.split("\n"))
        for each in mutants_of(Source("a.py", text), function)
    )
    return ["; ".join(line[1:].strip() for line in diff if line.startswith("+")) for diff in diffs]


@pytest.mark.parametrize(
    ("line", "variant"),
    [
        ("return 0 < x <= 9", "return 0 < x < 9"),
        ("return x * (a + b)", "return x * (a - b)"),
        ("return a - b * x", "return a - (b + x)"),
        ("return 0 ** x", "return (-1) ** x"),
        ("return a and b and x", "return a and x"),
        ("return range(len(x))", "return range(len(x) - 1)"),
        ("return x[a:b]", "return x[a:b + 1]"),
        ("return 'é€' + x.lower()  # kept", "return 'é€' + x  # kept"),
        ("return min(x)", "return max(x)"),
        ("a = x[:]", "a = x"),
        ("a = list(x)", "a = x"),
        ("a = copy.deepcopy(x)", "a = x.copy()"),
        ("x[:] = a", "x = a"),
        ("x.append(a)", "x = x.copy()"),
        ("x.append(a)", "pass"),
        ("return sorted(x, reverse=True)", "x.sort(reverse=True); return x"),
        ("a = [b % 13 for b in x]", "x[:] = [b % 13 for b in x]; a = x"),
    ],
)
def test_each_kind_of_mistake_is_made(line, variant):
    assert variant in changes(f"def f(x, a, b):\n    {line}\n")


def test_only_the_behaviour_of_what_the_function_reaches_is_changed():
    found = changes('''
        LIMIT = 10
        OTHER = 50
        def helper(n: "int" = None) -> tuple[int, 1]:
            """Words."""
            assert n > 0
            return n < LIMIT
        def unrelated():
            return 70
        def f(n):
            return helper(n)
        print(f(90))
    ''')
    assert found == ["pass", "LIMIT = 11", "LIMIT = 9", "pass", "return n <= LIMIT", "return n > LIMIT", "pass"]


def test_a_program_is_changed_but_not_its_guard():
    found = changes("if __name__ == '__main__':\n    print(1)\n", "")
    assert found == ["pass", "print(2)", "print(0)"]


def test_variants_of_real_code_are_distinct_and_compile():
    text = Path(textwrap.__file__).read_text(encoding="utf-8")
    text = ast.unparse([each for each in ast.parse(text).body if getattr(each, "name", "") == "dedent"][0:1])
    mutants = mutants_of(Source("a.py", text), "dedent")
    assert len({text, *(each.source.text for each in mutants)}) == len(mutants) + 1 > 10
    for each in mutants:
        compile(each.source.text, "a.py", "exec")


def test_only_the_test_for_main_keeps_its_condition():
    assert "if True:" in changes("def f(x):\n    if x.__name__ == '__name__':\n        x = 1\n    return x")
    assert "if True:" not in changes("def f(x):\n    if __name__ == '__main__':\n        x = 1\n    return x")
