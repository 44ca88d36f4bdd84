"""The former conditions of `diagnose/programs.py`."""

import ast

from grader.judge.diagnose.failure import FailedCase
from grader.model.results import NoteKind
from grader.model.spec import CaseKind

_RUNS_NOTHING = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom | ast.Pass


def never_called(failure: FailedCase) -> str | None:
    """The file defines functions, and its top level calls none of them."""
    top, outcome = failure.main.top, failure.outcome
    functions = [node for node in top.body if isinstance(node, ast.FunctionDef)]
    if failure.evidence.case.kind is not CaseKind.PROGRAM or outcome.printed or outcome.drawing or (not functions):
        return None
    if any(
        isinstance(node, ast.Call)
        for each in top.body
        if not isinstance(each, _RUNS_NOTHING)
        for node in ast.walk(each)
    ):
        return None
    return "never_called"


def out_of_input(failure: FailedCase) -> str | None:
    """`input()` found no line. That is seldom where the run first went wrong."""
    raised, case = failure.raised, failure.evidence.case
    if not raised or raised.type != "EOFError" or (not (case.input or case.reply)):
        return None
    return NoteKind.EXCEPTION
