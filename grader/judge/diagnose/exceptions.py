"""Python's common exceptions in plain words. Each says no more than the exception's own message proves."""

import ast
import re

from grader.judge.diagnose.code import is_call, is_name, quote, within
from grader.judge.diagnose.effects import call_giving_none
from grader.judge.diagnose.failure import FailedCase, Raised
from grader.judge.diagnose.indexes import out_of_range
from grader.judge.diagnose.known import Known
from grader.judge.diagnose.returns import assigned_none
from grader.model.results import Note, NoteKind

_MIXED = "`int(…)` turns a string of digits into a number, and `str(…)` turns a number into a string."
_FUNCTION = "(?:builtin_function_or_method|function|method)"

# For each exception, the first pattern that its message starts with gives the words. {0} is the first group.
_WORDS: dict[str, dict[str, str]] = {
    "TypeError": {
        rf"'{_FUNCTION}' object is not subscr": "a function has `[…]` after it. Call it with round brackets, `(…)`.",
        rf".*'{_FUNCTION}'": "a function is used as if it were its result. Add `(…)` to call it.",
        r".*['\"]NoneType": "a value is None. Look at where each value on that line comes from.",
        r"'(list|tuple|dict|str)' object is not callable": "a {0} has `(…)` after it. To get an item, use `[…]`.",
        r"'(\w+)' object is not callable": "a value of type {0} has `(…)` after it, as if it were a function.",
        r"'(int|float|bool)' object is not subscr": "a single {0} has `[…]` after it, but it has no items.",
        r"'(int|float|bool)' object is not iterable": "a single {0} is used where Python needs a list of values.",
        r"argument of type '(int|float|bool)' is not": "`in` has a single {0} after it, where it needs a list.",
        r"'type' object is not iterable": "a type's own name, such as `list`, is used where your variable should be.",
        r"slice indices must be": "a slice's ends must be whole numbers. `/` always gives a float; `//` rounds down.",
        r"object of type '(\w+)' has no len": "`len` is given a single {0}, which has no length.",
        r"'(tuple|str)' object does(?: not|n't) support item": (
            "you try to change a {0}, which can't be changed. Build a new one."
        ),
        r'can only concatenate str \(not "(?:int|float)': f"a string and a number are added. {_MIXED}",
        r"unsupported operand.*: (?:'(?:int|float)' and 'str'|'str' and '(?:int|float)')": (
            f"a string is used in arithmetic. {_MIXED}"
        ),
        r'can only concatenate (list|tuple) \(not "(\w+)': (
            "`+` can join a {0} only to another {0}, and the other side is of type {1}."
        ),
        r"unsupported operand type\(s\) for (\S+): '(\w+)' and '(\w+)'": (
            "`{0}` has a value of type {1} on its left and one of type {2} on its right, and can't combine them."
        ),
        r"'(\S+)' not supported between instances of '(\w+)' and '(\w+)'": (
            "`{0}` compares a value of type {1} with one of type {2}. Both sides must be the same kind of thing."
        ),
        r"(?:\w+ indices must be integers.* not '?float|'float' object cannot be interpreted)": (
            "a float is used where Python needs a whole number. `/` always gives a float; `//` rounds down."
        ),
        r"(list|tuple|string) indices must be integers.* not '?str": (
            "`[…]` has text in it, but comes after a {0}. Only a dict has keys: a {0} needs a position."
        ),
        r"\w+ indices must be integers.* not '?(\w+)": (
            "the index in `[…]` is of type {0}. It must be a whole number: a position."
        ),
        r"'(list|tuple|str)' object cannot be interpreted as an int": (
            "a {0} is given where Python needs a whole number, such as a length or a position."
        ),
        r"(?:cannot use .*\()?unhashable type: '(\w+)'": (
            "a {0} is used as a dict key or put in a set. Only values that can't change, such as tuples, can be."
        ),
        r"can't multiply sequence by non-int of type '(?:str|float)'": (
            "a string or list is multiplied as if it were a number. `int(…)` or `float(…)` turns text into a number."
        ),
        r"cannot unpack non-iterable (\w+)": "several names are to be given values, but there is only a single {0}.",
        r"(?:\w+\.)?sort\(\) takes no positional": (
            "`.sort` takes its options by name, as in `.sort(key=…, reverse=True)`."
        ),
    },
    "ValueError": {
        r"(?:invalid literal for (?=int)|could not convert string to )(int|float).*: '(?:\\[nr]| )*'$": (
            "`{0}` is given empty text, such as a blank line. Deal with that before you turn it into a number."
        ),
        r"I/O operation on closed file": (
            "the file is closed by now. Use it before `.close()`, or indented inside the `with` that opens it."
        ),
        r"invalid literal for int": "`int` is given text that is not a whole number.",
        r"could not convert string to float": "`float` is given text that is not a number.",
        r"list\.remove\(x\)": (
            "`.remove` is asked for a value that is not in the list at that moment. It must equal a whole item."
        ),
        r".* is not in list$|substring not found|\w+\.index\(x\)": (
            "`.index` is asked for something that isn't there. Test with `in` first."
        ),
        r"(max|min)\(\) (?:iterable )?arg.* empty": (
            "`{0}` is given nothing to choose from: the sequence is empty at that moment."
        ),
        r"(?:too many|not enough) values to unpack": (
            "the number of names doesn't match the number of values that they are given."
        ),
    },
    "IndexError": {
        r"pop from (?:an )?empty": "`.pop` is used on something that is empty at that moment.",
        r"pop index out of range": (
            "`.pop` is given an index that the list doesn't have. It takes a position; `.remove` takes a value."
        ),
        r"list assignment index": "the list has no such index. An index must exist already; `.append` adds a new item.",
    },
    "KeyError": {r"(?!'pop from|'popitem)": "that key isn't there. Check the key, or test for it with `in` first."},
    "UnsupportedOperation": {"not readable": "the file is open only for writing. To read it, use `open(name)`."},
    "ZeroDivisionError": {"": "something is divided by zero. If it can rightly be zero here, deal with that first."},
    "RuntimeError": {
        r"(dictionary|Set) (?:keys )?changed": (
            "the loop goes through a dict or set that is changed inside it. Loop over a copy, such as `list(…)` of it."
        ),
    },
    "EOFError": {r"EOF when reading": "`input()` asks for more than this case types in."},
    "FileNotFoundError": {
        "": "there is no file of that name here. Use the name that the task gives, with no folder before it.",
    },
    "ModuleNotFoundError": {
        r"No module named '([\w.]+)'": (
            "`{0}` is neither installed where your code runs nor one of the files that you handed in."
        ),
    },
}


def in_plain_words(failure: FailedCase) -> Note | None:
    raised = failure.raised
    if not raised or failure.outcome.blocked:
        return None
    cause = None if raised.shares_line else _known_cause(failure, raised) or _by_what_it_holds(failure, raised)
    return cause or _out_of_range(failure, raised) or _from_the_message(raised)


def called_exit(failure: FailedCase) -> Note | None:
    """Points at the call that ended the program, if the file has only one and it is in the case's function."""
    if not (function := failure.function) or len(failure.evidence.sources) > 1:
        return None
    calls = [node for node in ast.walk(failure.main.top.node) if isinstance(node, ast.Call)]
    exits = [call for call in calls if quote(call.func) in ("`exit`", "`quit`", "`sys.exit`")]
    if len(exits) != 1 or exits[0] not in function.nodes:
        return None
    message = f"{quote(exits[0])} stops Python, not just `{function.name}`."
    return function.file.on_line("called_exit", exits[0], message)


def _out_of_range(failure: FailedCase, raised: Raised) -> Note | None:
    found = re.match(r"(list|tuple|string) (assignment )?index out of range", raised.error.message)
    # Python calls `del a[i]` an assignment too.
    if raised.type != "IndexError" or not found or (found[2] and not raised.nodes(ast.Delete)):
        return None
    return raised.note(NoteKind.EXCEPTION, out_of_range(failure, raised, found[1]))


def _from_the_message(raised: Raised) -> Note | None:
    for pattern, words in _WORDS.get(raised.type, {}).items():
        if found := re.match(pattern, raised.error.message):
            return raised.note(NoteKind.EXCEPTION, words.format(*found.groups()))
    return None


def _known_cause(failure: FailedCase, raised: Raised) -> Note | None:
    message, block = raised.error.message, raised.block
    if raised.lacks_input and block is failure.function and block.parameters and not failure.evidence.case.input:
        words = f"`input()` waits for typing, but `{block.name}` gets its values from its parameters. Use those."
        return raised.note("input_in_function", words)
    if _opened_to_read(failure, raised):
        words = "the file is open only for reading. To write it, open it with `'w'`, as in `open(name, 'w')`."
        return raised.note(NoteKind.EXCEPTION, words)
    if raised.type == "FileNotFoundError" and (note := _ignored_file_name(failure, raised)):
        return note
    case = failure.evidence.case
    if raised.type == "FileNotFoundError" and raised.error.name in {*case.argv, *case.input} - set(case.writes):
        words = "the file that this case names doesn't exist. Deal with that as the task says, with `try` and `except`."
        return raised.note(NoteKind.EXCEPTION, words)
    if raised.type == "ValueError" and (note := _split_too_short(raised)):
        return note
    if raised.type == "IndexError" and any(_is_argv(each.value) for each in raised.nodes(ast.Subscript)):
        words = "this case gives fewer command-line arguments than that. Check `len(sys.argv)` first."
        return raised.note(NoteKind.EXCEPTION, words)
    if raised.type != "TypeError":
        return None
    if "NoneType" in message:
        return _none_from_method(raised)
    return _iterated_number(failure, raised) if message == "'int' object is not iterable" else None


def _by_what_it_holds(failure: FailedCase, raised: Raised) -> Note | None:
    """The cause, where the source shows what a name on the line holds and the general words would lead elsewhere."""
    block, message = raised.block, raised.error.message
    known = Known(block, failure.passed(block))
    for node in raised.nodes(ast.expr) + raised.nodes(ast.stmt):
        match raised.type, node:
            case "ValueError" | "TypeError", ast.For(ast.Tuple(), items) if (
                "unpack" in message and known.type(items) == "dict"
            ):
                words = f"a loop through {quote(items)} gives only its keys. For keys and values, add `.items()`."
            case "KeyError", ast.AugAssign(ast.Subscript(table)) if len(raised.nodes(ast.Subscript)) == 1:
                words = f"that key isn't in {quote(table)} yet, so it has no value to change. Give it a first value."
            case "KeyError", ast.Subscript(ast.Name(name), ast.Constant(0)) if message == "0" and name in known.passed:
                words = f"`{name}` is a dict, which has keys and no positions. `[0]` looks for the key 0."
            case "ZeroDivisionError", ast.BinOp(_, ast.Div() | ast.FloorDiv(), ast.Name(name) as divisor):
                if Known(block, {}).number(divisor) != 0:
                    continue
                words = f"you divide by `{name}`, which is still 0, because nothing ever changes it."
            case "TypeError", ast.BinOp(ast.Call(ast.Attribute(_, "get"), [_]) as call) if "'NoneType' and" in message:
                words = f"{quote(call)} is None when the key isn't there. Give `.get` a second value to use then."
            case "TypeError", ast.BinOp(left, ast.Mod()) if "string formatting" in message and isinstance(
                left, ast.Name
            ):
                words = f"{quote(left)} is a string, so `%` can't give a remainder. {_MIXED}"
            case "TypeError", ast.BinOp(ast.Name(name)) if (
                "builtin_function_or_method' and" in message and not block.owner(name)
            ):
                words = f"`{name}` is a function of Python's, not a variable of yours. Call it, or use your variable."
            case _:
                continue
        return raised.note(NoteKind.EXCEPTION, words)
    return None


def _is_argv(node: ast.expr) -> bool:
    return isinstance(node, ast.Attribute) and node.attr == "argv" and is_name(node.value, "sys")


def _opened_to_read(failure: FailedCase, raised: Raised) -> bool:
    if raised.type == "FileNotFoundError":
        calls = [call for call in raised.nodes(ast.Call) if is_name(call.func, "open")]
        return raised.error.name in failure.evidence.case.writes and any(len(call.args) == 1 for call in calls)
    return raised.type == "UnsupportedOperation" and raised.error.message == "not writable"


def _ignored_file_name(failure: FailedCase, raised: Raised) -> Note | None:
    """`open("data.txt")`, in a function that never looks at the parameter that names its file."""
    block = raised.block
    opened = [call.args[0] for call in raised.nodes(ast.Call) if is_name(call.func, "open") and call.args]
    if block is not failure.function or len(opened) != 1 or not isinstance(opened[0], ast.Constant):
        return None
    files, used = {file.name for file in failure.evidence.task.files}, {name.id for name in block.all(ast.Name)}
    calls = (node for node in within(failure.test) if is_call(node, block.name))
    for call in calls:
        for parameter, argument in zip(block.parameters, call.args, strict=False):
            if isinstance(argument, ast.Constant) and argument.value in files and parameter not in used:
                words = f"you always open {quote(opened[0])}, but the file's name is in `{parameter}`. Open that."
                return raised.note("fixed_file_name", words)
    return None


def _split_too_short(raised: Raised) -> Note | None:
    if not re.match(r"not enough values to unpack \(expected \d+, got [01]\)", raised.error.message):
        return None
    match raised.nodes(ast.Assign):
        case [ast.Assign(value=ast.Call(ast.Attribute(_, "split")) as call)]:
            words = f"{quote(call)} finds nowhere to split, as happens with a blank line. Deal with such text first."
            return raised.note(NoteKind.EXCEPTION, words)
    return None


def _none_from_method(raised: Raised) -> Note | None:
    for side in raised.nodes(ast.Call):
        is_used = isinstance(raised.block.parents[side], ast.BinOp | ast.Call | ast.Subscript | ast.For)
        if is_used and (call := call_giving_none(side)):
            words = f"{quote(side)} is None, because `{call}` gives nothing back. Call it on a line of its own."
            return raised.note("none_from_method", words)
    names = dict.fromkeys(name.id for name in raised.nodes(ast.Name) if isinstance(name.ctx, ast.Load))
    return next(filter(None, (assigned_none(raised.block, name) for name in names)), None)


def _handed_a_number(failure: FailedCase, raised: Raised, name: str) -> Note | None:
    """The number is a parameter, and came from a call of the student's own. The fault may be in that call."""
    block, frames = raised.block, raised.error.traceback
    if name not in block.parameters or name in block.stores:
        return None
    given = failure.passed(block).get(name)
    if isinstance(given, int):
        return None
    if len(frames) > 1:
        caller = frames[-2].location
        file, line = failure.file(caller.file), caller.line
    else:  # A generator's caller is gone by the time it runs.
        calls = [call for each in failure.reached for call in each.calls(block.name)] if given is not None else []
        file, line = failure.main, calls[0].lineno if len(calls) == 1 else 0
        if calls and not line:
            words = f"`{name}` is a number, which one of your own calls of `{block.name}` gave it. Look at those."
            return raised.note(NoteKind.EXCEPTION, words, "handed_number")
    if not file or not line:
        return None
    words = (
        f"your call gives `{block.name}` a number for `{name}`, and the `for` {block.file.on_place(raised.line)} "
        "can't go through one. Look at what the call should be given, and whether it should be made for a number."
    )
    if given is None:
        words += " If the loop is meant to count, it needs `range(…)`."
    return file.on_line(NoteKind.EXCEPTION, line, words, "handed_number")


def _iterated_number(failure: FailedCase, raised: Raised) -> Note | None:
    for loop in raised.nodes(ast.For):
        if isinstance(loop.iter, ast.Name) and (note := _handed_a_number(failure, raised, loop.iter.id)):
            return note
        if isinstance(loop.iter, ast.Name | ast.Attribute) or is_call(loop.iter, "len"):
            words = f"{quote(loop.iter)} is a number, and `for` can't go through one. To count, put it in `range(…)`."
            return raised.note(NoteKind.EXCEPTION, words, "loop_over_number")
    for update in raised.nodes(ast.AugAssign):
        if not any(isinstance(node, ast.Call | ast.comprehension) for node in ast.walk(update)):
            words = f"`+=` on a list needs another list, but {quote(update.value)} is a number. Use `.append(…)`."
            return raised.note(NoteKind.EXCEPTION, words, "adds_number_to_list")
    return None
