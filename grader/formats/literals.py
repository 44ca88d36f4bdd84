"""Plain data as Python source and back, without running anything."""

import ast
import math


class _Floats(ast.NodeTransformer):
    """`ast.literal_eval` has no way to say infinity or NaN."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Name("float"), [ast.Constant("inf" | "-inf" | "nan" as text)], []):
                return ast.Constant(float(text))
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(float(node.id)) if node.id in ("inf", "nan") else node


def read_literal(text: str) -> object:
    """The value of a Python literal. Raises ValueError for any other text."""
    try:
        tree = ast.parse(text.strip(), mode="eval")
        return ast.literal_eval(_Floats().visit(tree) if "inf" in text or "nan" in text else tree)
    except (SyntaxError, TypeError, MemoryError, RecursionError) as error:
        raise ValueError(f"not a Python literal: {error}") from None


def write_literal(value: object) -> str:
    """Source that can be pasted into Python, the same in every process. Raises ValueError unless it is plain data."""
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if value is None or type(value) in (bool, int, float, complex, str, bytes):
        return repr(value)
    if type(value) is list:
        return f"[{', '.join(map(write_literal, value))}]"
    if type(value) is tuple:
        return f"({', '.join(map(write_literal, value))}{',' if len(value) == 1 else ''})"
    if type(value) is set:
        return f"{{{', '.join(sorted(map(write_literal, value)))}}}" if value else "set()"
    if type(value) is dict:
        return f"{{{', '.join(f'{write_literal(key)}: {write_literal(item)}' for key, item in value.items())}}}"
    raise ValueError(f"a {type(value).__name__} is not plain data")
