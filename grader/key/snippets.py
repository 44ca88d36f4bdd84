"""Tells a snippet that ends by doing something from one that ends by asking something."""

import ast

from grader.model.spec import Case, CaseKind


def final_command(case: Case, cases: list[Case]) -> str:
    """The method that a snippet ends by calling, as `.push`, if no case uses or states what that method returns."""
    name = _final_method(case)
    for other in (each for each in cases if name and f"{name}(" in each.source):
        nodes = list(ast.walk(ast.parse(other.source.strip())))
        calls = [node for node in nodes if _method(node) == name]
        statements = [node.value for node in nodes if isinstance(node, ast.Expr)]
        is_answer = _final_method(other) == name and other.stated.returns is not None
        if other.kind is not CaseKind.CODE or is_answer or any(call not in statements for call in calls):
            return ""
    return name


def _final_method(case: Case) -> str:
    body = ast.parse(case.source).body if case.kind is CaseKind.CODE else []
    return _method(body[-1].value) if body and isinstance(body[-1], ast.Expr) else ""


def _method(node: ast.AST) -> str:
    return f".{node.func.attr}" if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else ""
