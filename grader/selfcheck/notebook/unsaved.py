"""Notices that a student has run code which the saved file lacks. The mark comes from the file, so they are told."""

import ast
from collections.abc import Iterator, Sequence

from grader.formats.check_calls import without_check_calls
from grader.formats.notebooks import Cell, read_notebook
from grader.formats.outline import Statement, does_nothing, names_in_code, outline
from grader.formats.text import clip, names_of
from grader.intake.wanted import Wanted
from grader.model.files import Source
from grader.model.submission import Submission

_MOST_CHARACTERS = 300_000


def unsaved_warning(
    ran: Sequence[Cell], settled: float, submission: Submission, wanted: Sequence[Wanted], *, on_colab: bool
) -> str:
    """What to say if the checked files lack code that was run and could change the result, or else nothing.

    `ran` is the kernel's history. The cells up to number `settled` are known to have run before the last save.
    """
    chosen = dict(submission.chosen)
    files = list(dict.fromkeys(chosen[want.pattern] for want in wanted if want.pattern in chosen))
    in_notebook = any(source.cells and source.name in files for source in submission.sources)
    saved = [each for source in submission.sources for each in outline(source.text)]
    history, forms = _as_source(ran), {each.form for each in saved}
    lacking = [each for each in _in_force(history, settled) if each.form not in forms]
    # Beside a .py file, a notebook is a place to try things out.
    found = [each for each in lacking if any(each.defines & want.names for want in wanted)]
    if not (found := found or (_that_matter(lacking, saved, wanted) if in_notebook else [])):
        return ""
    code = clip(history.text.split("\n")[found[0].first - 1].strip(), 60)
    names = names_of(files) or "your saved work"
    lacks = f"What you last ran at `{code}` is not in {names}, and only what is saved is checked."
    if on_colab:
        return f"{lacks} Download this notebook, upload it to the assignment's folder, and check again."
    if in_notebook:
        return f"{lacks} Save the notebook (Ctrl+S, or Cmd+S on a Mac), and check again."
    return f"{lacks} If it is your answer, save this notebook or put the code in that file, and check again."


def _as_source(ran: Sequence[Cell]) -> Source:
    cells, room = list[Cell](), _MOST_CHARACTERS
    for number, text in reversed(ran):
        if len(text) <= room:
            room -= len(text)
            cells.append((number, text))
    return without_check_calls(read_notebook("history", cells[::-1]).source)


def _in_force(history: Source, settled: float) -> Iterator[Statement]:
    """Newest first, the statements that no later one has replaced: the last to set each name, and the last cell's."""
    start = next((first for first, number in history.cells if number > settled), None)
    statements = [
        each
        for each in outline(history.text)
        if start and each.first >= start and each.first not in history.rewritten and not does_nothing(each.tree)
    ]
    last_cell = max((first for first, _ in history.cells if statements and first <= statements[-1].first), default=0)
    replaced = set[str]()
    for each in reversed(statements):
        if each.binds - replaced or each.first >= last_cell:
            yield each
        replaced |= each.binds


def _that_matter(lacking: list[Statement], saved: list[Statement], wanted: Sequence[Wanted]) -> list[Statement]:
    """Those that set a name which the cases or the saved functions use. In a whole program, any but an idle import."""
    is_whole = any(want.is_judged_whole for want in wanted)
    used = names_in_code(*(case.source for want in wanted for task in want.tasks for case in task.cases))
    used.update(name for each in saved if is_whole or each.defines for name in _taken_from_outside(each))
    imports = ast.Import | ast.ImportFrom
    return [each for each in lacking if each.binds & used or (is_whole and not isinstance(each.tree, imports))]


def _taken_from_outside(statement: Statement) -> set[str]:
    names = [node for node in statement.nodes if isinstance(node, ast.Name)]
    own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return {node.id for node in names} - own - {node.arg for node in statement.nodes if isinstance(node, ast.arg)}
