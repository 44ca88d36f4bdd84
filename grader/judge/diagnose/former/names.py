"""The former conditions of `diagnose/names.py`."""

import ast
import re
from itertools import islice

from grader.formats.syntax_trees import parse
from grader.formats.tokens import TokenKind, code_tokens
from grader.judge.diagnose.code import ParsedFile
from grader.judge.diagnose.failure import FailedCase
from grader.judge.diagnose.former.returns import assigned_none
from grader.judge.diagnose.spelling import near_miss
from grader.model.files import Source

_ARITY = re.compile("([\\w.<>]+)\\(\\) (?:missing \\d+ required positional|takes (?:from \\d+ to )?\\d+ positional)")
_UNDEFINED = re.compile("name '(\\w+)' is not")
_NO_ATTRIBUTE = re.compile("'(\\w+)' object has no attribute '(\\w+)'")


def missing_name(failure: FailedCase) -> str | None:
    name, file = failure.outcome.detail, failure.main
    if not name.isidentifier() or name in file.definitions:
        return None
    if near_miss(name, file.definitions):
        return "near_miss_name"
    return _out_of_reach(file, name) or _only_in_text(file, name)


def wrong_parameters(failure: FailedCase) -> str | None:
    error = failure.outcome.error
    if not error or error.types[0] != "TypeError" or (not (found := _ARITY.match(error.message))):
        return None
    owner, _, name = found[1].rpartition(".")
    if owner:
        return _method_without_self(failure.main, owner, name)
    if not failure.main.function(name):
        return None
    return "wrong_parameters"


def undefined_name(failure: FailedCase) -> str | None:
    raised = failure.raised
    if not raised or raised.type != "NameError" or (not _UNDEFINED.match(raised.error.message)):
        return None
    return "undefined_name"


def unset_variable(failure: FailedCase) -> str | None:
    raised = failure.raised
    if not raised or raised.type != "UnboundLocalError" or (not re.search("'(\\w+)'", raised.error.message)):
        return None
    return "unset_variable"


def no_such_attribute(failure: FailedCase) -> str | None:
    raised = failure.raised
    if not raised or raised.type != "AttributeError" or (not (found := _NO_ATTRIBUTE.match(raised.error.message))):
        return None
    kind, name = found.groups()
    block = raised.block
    owners = [node.value for node in raised.nodes(ast.Attribute) if node.attr == name]
    if kind == "NoneType":
        cause = assigned_none(block, owners[0].id) if len(owners) == 1 and isinstance(owners[0], ast.Name) else None
        return cause or "no_such_attribute"
    if kind in ("builtin_function_or_method", "function", "method"):
        return "not_called"
    return "no_such_attribute"


def _out_of_reach(file: ParsedFile, name: str) -> str | None:
    for node in ast.walk(file.top.node):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
            return "nested_definition"
    return None


def _only_in_text(file: ParsedFile, name: str) -> str | None:
    """Its definition starts a line of a comment or a string."""
    for token in file.tokens:
        if token.kind is TokenKind.COMMENT and _starts_definition(token.text.lstrip("# \t"), name):
            if _is_left_out(file.source, token.line):
                return None
            return "commented_out"
        for text in token.text.split("\n") if token.kind is TokenKind.STRING else ():
            if _starts_definition(text.lstrip("'\""), name):
                return "commented_out"
    return None


def _starts_definition(text: str, name: str) -> bool:
    match [token.text for token in islice(code_tokens(text), 3)]:
        case ["def" | "class", defined, "(" | ":"]:
            return defined == name
    return False


def _is_left_out(source: Source, line: int) -> bool:
    """Whether it is in a notebook's cell that is not Python, which we made into comments. That has a note already."""
    if not source.cells:
        return False
    start = max((first for first, _ in source.cells if first <= line), default=1)
    end = next((first - 1 for first, _ in source.cells if first > line), None)
    cell = source.text.split("\n")[start - 1 : end]
    return all(text.startswith("# ") for text in cell if text) and (not parse("\n".join(text[2:] for text in cell)))


def _method_without_self(file: ParsedFile, owner: str, name: str) -> str | None:
    definition = file.definitions.get(owner)
    for method in definition.body if isinstance(definition, ast.ClassDef) else ():
        if isinstance(method, ast.FunctionDef) and method.name == name and (not method.decorator_list):
            return "wrong_parameters"
    return None
