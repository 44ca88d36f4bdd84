"""A whole program that does nothing, or asks for more than it is given."""

import ast

from grader.judge.diagnose.code import is_call, quote, spans
from grader.judge.diagnose.failure import FailedCase
from grader.judge.dialogue import Screen
from grader.judge.printed import wrong_so_far
from grader.model.results import Note, NoteKind
from grader.model.spec import CaseKind

_RUNS_NOTHING = ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom | ast.Pass


def never_called(failure: FailedCase) -> Note | None:
    """The file defines functions, and its top level calls none of them."""
    top, outcome = failure.main.top, failure.outcome
    functions = [node for node in top.body if isinstance(node, ast.FunctionDef)]
    if failure.evidence.case.kind is not CaseKind.PROGRAM or outcome.printed or outcome.drawing or not functions:
        return None
    for guard in top.all(ast.Compare):
        match guard:
            case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant(str(name))]) if name != "__main__":
                message = f"{quote(guard)} is never true, so the code under it never runs. The name is `'__main__'`,"
                return failure.main.on_line("unreachable_code", guard, f"{message} with two underscores on each side.")
    if any(
        isinstance(node, ast.Call)
        for each in top.body
        if not isinstance(each, _RUNS_NOTHING)
        for node in ast.walk(each)
    ):
        return None
    called = {
        node.func.id for node in ast.walk(top.node) if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
    }
    function = next((each for each in functions if each.name == "main"), None) or next(
        (each for each in reversed(functions) if each.name not in called), functions[-1]
    )
    if isinstance(last := function.body[-1], ast.Expr) and is_call(last.value, function.name):
        message = f"{quote(last)} is indented inside `{function.name}`, so nothing ever starts it. Remove that indent."
        return failure.main.on_line("never_called", last, message)
    call = f"{function.name}({'…' * bool(function.args.args)})"
    message = (
        f"you define `{function.name}`, but your file never runs it. Add `{call}` as the last line, with no indent."
    )
    return failure.main.on_line("never_called", function, message)


def out_of_input(failure: FailedCase) -> Note | None:
    """`input()` found no line. That is seldom where the run first went wrong."""
    raised, case, expected = failure.raised, failure.evidence.case, failure.expected.printed
    if not raised or not raised.lacks_input or not (case.input or case.reply):
        return None
    words = "`input()` asks for more than this case types in."
    if case.reply:
        words = (
            "`input()` got no answer. This case answers what your program prints, and had nothing more to say to it."
        )
        return raised.note(NoteKind.EXCEPTION, f"{words} Check that it asks in the form that the task gives.")
    if expected and (earlier := wrong_so_far(expected, Screen(failure.outcome, case), case.compare)):
        return raised.note(NoteKind.EXCEPTION, f"{words} Something went wrong before that. {earlier}")
    if any(spans(loop, raised.line) for loop in raised.block.all(ast.While)):
        words += " Look at why the `while` loop around it has not ended by now."
    return raised.note(NoteKind.EXCEPTION, words)
