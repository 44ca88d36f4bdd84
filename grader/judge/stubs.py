"""What a function's source says that its recorded calls can't: that it is still a stub, or that it works unseen."""

import ast
import sys

from grader.formats.syntax_trees import parse

_EFFECTS = frozenset({"print", "input", "open", "write", "setattr", "globals"})


def is_skeleton(text: str) -> bool:
    """The file defines functions and classes, and none of them does anything yet."""
    tree = parse(text)
    statements = [node for node in tree.body if not _is_preamble(node)] if tree else []
    return bool(statements) and all(_is_stub(node, answers=False) for node in statements)


def is_stub(text: str, function: str) -> bool:
    """Whether the function does nothing, but for printing or returning something fixed."""
    definition = _definitions(text).get(function)
    return definition is not None and _is_stub(definition, answers=True)


def defines(text: str, name: str) -> bool:
    return name in _definitions(text)


def is_blank(text: str) -> bool:
    """The file holds nothing but comments."""
    tree = parse(text)
    return tree is not None and all(_is_idle(node, answers=False) for node in tree.body)


def stubs_among(text: str) -> dict[str, list[bool]]:
    """By the name of a function or method: whether each that has that name is a stub."""
    found: dict[str, list[bool]] = {}
    for definition in _definitions(text).values():
        for node in definition.body if isinstance(definition, ast.ClassDef) else [definition]:
            if isinstance(node, ast.FunctionDef):
                found.setdefault(node.name, []).append(_is_stub(node, answers=True))
    return found


def may_work_unseen(text: str, function: str) -> bool:
    """Whether it, or a helper that it names, prints, uses a file or uses one of the module's variables."""
    definitions, tree = _definitions(text), parse(text)
    if tree is None or not isinstance(definitions.get(function), ast.FunctionDef):
        return True
    others = (node for statement in tree.body if statement not in definitions.values() for node in ast.walk(statement))
    variables = {node.id for node in others if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    pending = [definitions.pop(function)]
    while pending:
        nodes = list(ast.walk(pending.pop()))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        local = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        used = {node.id for node in names} - local | {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        if used & (_EFFECTS | variables) or any(isinstance(node, (ast.Global, ast.ClassDef)) for node in nodes):
            return True
        pending += [definitions.pop(name) for name in used & definitions.keys()]
    return False


def _definitions(text: str) -> dict[str, ast.FunctionDef | ast.ClassDef]:
    tree = parse(text)
    body = tree.body if tree else ()
    return {node.name: node for node in body if isinstance(node, (ast.FunctionDef, ast.ClassDef))}


def _is_preamble(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Constant()) | ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()]), _, []):
            return True
        case ast.Import(names):
            return all(alias.name in sys.stdlib_module_names for alias in names)
        case ast.ImportFrom(module):
            return module in ("__future__", "typing")
    return False


def _is_stub(node: ast.stmt, answers: bool) -> bool:
    """Whether a definition does nothing. With `answers`, a fixed answer or message counts as nothing too."""
    match node:
        case ast.ClassDef(bases=[], decorator_list=[], body=body):
            methods = [each for each in body if not _is_idle(each, answers)]
            return bool(methods) and all(_is_stub(each, answers=False) for each in methods)
        case ast.FunctionDef(decorator_list=[], body=body):
            return all(_is_idle(each, answers) for each in body)
    return False


def _is_idle(node: ast.stmt, answers: bool) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
        case ast.Return(ast.Constant()) | ast.Expr(ast.Call(ast.Name("print"), [ast.Constant()])):
            return answers
    return False
