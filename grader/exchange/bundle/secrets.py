"""Recognises a reference's code in what a spec gives to students: a starter, given code or a support file.

The spec reader refuses an exact copy. This finds an edited one, which may be fine in a sandbox but not in a bundle.
"""

import ast
import warnings

from grader.model.decoding import decode_source
from grader.model.files import File
from grader.model.key import Key

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Secrets:
    """Code is compared as syntax, so that a copy with other comments, docstrings or layout is still found."""

    def __init__(self, key: Key) -> None:
        self._shapes: set[str] = set()
        for task in (each.task for each in key.tasks):
            for source in (*task.references, *(task.own_tests.faulty if task.own_tests else ())):
                statements = statements_of(source.text)
                answers = [each for each in statements if isinstance(each, DEFINITIONS) and each.name == task.function]
                self._shapes |= {_shape(statements), *(_shape([answer]) for answer in answers)}
        self._shapes.discard("")

    def in_code(self, text: str) -> bool:
        """Whether it is a reference or a faulty variant, or holds a function that a task asks for."""
        statements = statements_of(text)
        return not self._shapes.isdisjoint([_shape(statements), *(_shape([each]) for each in statements)])

    def in_file(self, file: File) -> bool:
        if file.name.endswith(".pyc"):
            return True
        # A large data file would be slow to parse, and no reference is that large.
        return len(file.data) < 2**19 and self.in_code(decode_source(file.data)[0])


def statements_of(text: str) -> list[ast.stmt]:
    """A module's top-level statements; none if it is not Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node


def _shape(statements: list[ast.stmt]) -> str:
    try:
        return "".join(ast.dump(kept) for each in statements if (kept := _WithoutDocstrings().visit(each)))
    except RecursionError:
        return ""
