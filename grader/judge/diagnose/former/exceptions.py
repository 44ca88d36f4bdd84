"""The former conditions of `diagnose/exceptions.py`."""

import ast
import builtins

from grader.judge.diagnose.code import is_call, is_name, quote, within
from grader.judge.diagnose.effects import call_giving_none
from grader.judge.diagnose.failure import FailedCase, Raised
from grader.judge.diagnose.former.returns import assigned_none
from grader.model.results import NoteKind


def in_plain_words(failure: FailedCase) -> str | None:
    raised = failure.raised
    if not raised or failure.outcome.blocked:
        return None
    return _known_cause(failure, raised)


def called_exit(failure: FailedCase) -> str | None:
    """Points at the call that ended the program, if the file has only one and it is in the case's function."""
    if not (function := failure.function) or len(failure.evidence.sources) > 1:
        return None
    calls = [node for node in ast.walk(failure.main.top.node) if isinstance(node, ast.Call)]
    exits = [call for call in calls if quote(call.func) in ("`exit`", "`quit`", "`sys.exit`")]
    if len(exits) != 1 or exits[0] not in function.nodes:
        return None
    return "called_exit"


def _known_cause(failure: FailedCase, raised: Raised) -> str | None:
    message, block = raised.error.message, raised.block
    if (
        raised.type == "EOFError"
        and block is failure.function
        and block.parameters
        and (not failure.evidence.case.input)
    ):
        return "input_in_function"
    if _opened_to_read(failure, raised):
        return NoteKind.EXCEPTION
    if raised.type == "FileNotFoundError" and (note := _ignored_file_name(failure, raised)):
        return note
    if raised.type != "TypeError":
        return None
    if "NoneType" in message:
        return _none_from_method(raised)
    if "is not callable" in message:
        return _hidden_function(raised)
    return None


def _opened_to_read(failure: FailedCase, raised: Raised) -> bool:
    if raised.type == "FileNotFoundError":
        calls = [call for call in raised.nodes(ast.Call) if is_name(call.func, "open")]
        return raised.error.name in failure.evidence.case.writes and any(len(call.args) == 1 for call in calls)
    return raised.type == "UnsupportedOperation" and raised.error.message == "not writable"


def _ignored_file_name(failure: FailedCase, raised: Raised) -> str | None:
    """`open("data.txt")`, in a function that never looks at the parameter that names its file."""
    block = raised.block
    opened = [call.args[0] for call in raised.nodes(ast.Call) if is_name(call.func, "open") and call.args]
    if block is not failure.function or len(opened) != 1 or (not isinstance(opened[0], ast.Constant)):
        return None
    files, used = ({file.name for file in failure.evidence.task.files}, {name.id for name in block.all(ast.Name)})
    calls = (node for node in within(failure.test) if is_call(node, block.name))
    for call in calls:
        for parameter, argument in zip(block.parameters, call.args, strict=False):
            if isinstance(argument, ast.Constant) and argument.value in files and (parameter not in used):
                return "fixed_file_name"
    return None


def _none_from_method(raised: Raised) -> str | None:
    for operation in raised.nodes(ast.BinOp):
        for side in (operation.left, operation.right):
            if call_giving_none(side):
                return "none_from_method"
    names = dict.fromkeys(name.id for name in raised.nodes(ast.Name) if isinstance(name.ctx, ast.Load))
    return next(filter(None, (assigned_none(raised.block, name) for name in names)), None)


def _hidden_function(raised: Raised) -> str | None:
    """`max = 0`, and later `max(a, b)`."""
    block, file = raised.block, raised.block.file
    for call in raised.nodes(ast.Call):
        match call.func:
            case ast.Name(name) if hasattr(builtins, name) or name in file.definitions:
                if block.stores.get(name) or file.top.stores.get(name):
                    return "hidden_function"
    return None
