"""Given code must appear unchanged and in order, comments and layout aside."""

import ast

from grader.formats.check_calls import without_check_calls
from grader.formats.syntax_trees import form_of, is_main_guard, line_text, parse
from grader.formats.text import clip
from grader.model.files import Location, Source, line_name
from grader.model.results import Note


def check_fixed(given: Source, main: Source, tree: ast.Module) -> Note | None:
    given_tree = parse(without_check_calls(given).text)
    wanted = _statements(given_tree.body) if given_tree else []
    written = _statements(tree.body)
    shapes = [tuple(form_of(statement, _is_docstring)) for statement in written]
    position = 0
    for statement in wanted:
        shape = tuple(form_of(statement, _is_docstring))
        if shape not in shapes[position:]:
            return _note(
                given, statement, shape in shapes[:position], main, written[position - 1] if position else None
            )
        position = shapes.index(shape, position) + 1
    return None


def _note(given: Source, statement: ast.stmt, moved: bool, main: Source, previous: ast.stmt | None) -> Note:
    first = clip(line_text(given, statement.lineno).strip(), 100)
    part = f"`{first}`" if statement.end_lineno == statement.lineno else f"The part that starts `{first}`"
    problem = "is out of order" if moved else "is missing or changed"
    cause = ("moved" if moved else "missing", first, "line" if statement.end_lineno == statement.lineno else "block")
    message = f"The given code must stay as it is. {part} {problem}."
    if not previous:
        return Note("rule", f"{message} Copy it back from the task.", cause=cause)
    line = previous.end_lineno or previous.lineno
    return Note("rule", f"{message} It belongs after {line_name(main, line)}.", Location(main.name, line), cause=cause)


def _statements(body: list[ast.stmt]) -> list[ast.stmt]:
    """The statements that a program runs at its top level. Putting them under a main guard is only layout."""
    found: list[ast.stmt] = []
    for statement in body:
        if is_main_guard(statement):
            found += _statements(statement.body)
        elif not _is_docstring(statement):
            found.append(statement)
    return found


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
