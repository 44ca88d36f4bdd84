"""What a case's own source does: whether it prints, asserts, or ends by doing something or by asking something."""

import ast
from functools import lru_cache

from grader.model.spec import Case, CaseKind


def final_command(case: Case, cases: list[Case]) -> str:
    """The method that a snippet ends by calling, as `.push`, if no case uses or states what that method returns."""
    name = _final_method(case)
    for other in cases if name else ():
        nodes = _nodes(other.source)
        if not (calls := [node for node in nodes if _method(node) == name]):
            continue
        statements = [node.value for node in nodes if isinstance(node, ast.Expr)]
        is_answer = _final_method(other) == name and other.stated.returns is not None
        if other.kind is not CaseKind.CODE or is_answer or any(call not in statements for call in calls):
            return ""
    return name


def uses_print(case: Case) -> bool:
    return any(isinstance(node, ast.Name) and node.id == "print" for node in _nodes(case.source))


def calls_by_name(case: Case, function: str) -> bool:
    calls = (node.func for node in _nodes(case.source) if isinstance(node, ast.Call))
    return any(isinstance(called, ast.Name) and called.id == function for called in calls)


def asserts(case: Case) -> bool:
    """Whether the case fails by itself on wrong code: by `assert`, `raise`, or a helper such as `assertEqual`."""
    for node in _nodes(case.source):
        match node:
            case ast.Assert() | ast.Raise():
                return True
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if name.startswith("assert"):
                return True
    return False


@lru_cache(maxsize=1024)
def _nodes(source: str) -> list[ast.AST]:
    """Every node. `final_command` asks for each case's once for every other case."""
    return list(ast.walk(ast.parse(source.strip())))


def _final_method(case: Case) -> str:
    body = ast.parse(case.source).body if case.kind is CaseKind.CODE else []
    return _method(body[-1].value) if body and isinstance(body[-1], ast.Expr) else ""


def _method(node: ast.AST) -> str:
    return f".{node.func.attr}" if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else ""
