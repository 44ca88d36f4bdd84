"""The edits that the search tries, on every example submission."""

import random
from pathlib import Path

from grader.formats.splicing import shape
from grader.formats.syntax_trees import parse_afresh
from grader.judge.edits import edits_at
from grader.judge.edits.sites import sites_in

ROOT = Path(__file__).parents[2]
CRAMPED = """
def f(a, *rest, b=1):
    '''Text.'''
    if a: return a[1:]; b += 1
    elif (a <
          b): pass
    else:
        for x in rest: b = b * 2 + x
    while not a: a.pop(); break
    try: a = [y for y in a if y]
    except ValueError: return
    match a:
        case [1]: return f"{a + 1}"
    return lambda: -b, 1e400, ...
"""


def edits_of(text):
    lines, tree = text.split("\n"), parse_afresh(text)
    return [(edit, lines) for edit in edits_at([*sites_in(tree, tree.body, lines)])] if tree else []


def test_edits_are_python_and_tidying_keeps_their_meaning():
    chance = random.Random(14)
    files = chance.sample(sorted((ROOT / "submissions").rglob("*.py")), 12)
    edits = [each for file in files for each in edits_of(file.read_text("utf-8", "replace"))]
    for edit, lines in [*chance.sample(edits, 300), *edits_of(CRAMPED)]:
        assert shape(edit.tidied(lines).applied(lines)) == shape(edit.applied(lines)) != "", edit


def test_brackets_stay_only_where_they_are_needed():
    made = {edit.tidied(lines).new for edit, lines in edits_of("def f(a, b):\n    return 2 * a[b]  # twice")}
    assert {("    return 2 * a[b - 1]  # twice",), ("    return 2 + a[b]  # twice",)} <= made
    assert ("x = (a - b) * 2",) in {edit.tidied(lines).new for edit, lines in edits_of("x = (a + b) * 2")}
