"""Compiles code, which runs none of it. A parent on the same Python does this for its children, where it is quicker."""

from __future__ import annotations
import __future__

import _ast
from functools import lru_cache
from types import CodeType
from typing import Any

from .jupyter import is_notebook

UNCOMPILABLE = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)

_ANNOTATIONS = __future__.annotations.compiler_flag

Statement = tuple[int, bool, CodeType]
"""Its line, whether it only defines a function, and its code."""


def compile_statements(file: str, text: str) -> list[Statement]:
    """Each top-level statement on its own."""
    statements, flags = [], _flags(file)
    tree: Any = compile(text, file, "exec", _ast.PyCF_ONLY_AST | flags, dont_inherit=True, optimize=0)
    for node in tree.body:
        code = compile(_ast.Module([node], []), file, "exec", flags, dont_inherit=True, optimize=0)
        flags |= code.co_flags & _ANNOTATIONS
        statements.append((node.lineno, _only_defines(node), code))
    return statements


def compile_whole(file: str, text: str) -> CodeType:
    code: CodeType = compile(text, file, "exec", _flags(file), dont_inherit=True, optimize=0)
    return code


def _flags(file: str) -> int:
    return _ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if is_notebook(file) else 0


def _only_defines(node: Any) -> bool:
    if type(node) is _ast.FunctionDef:
        return not (node.decorator_list or node.args.defaults or node.args.kw_defaults)
    return type(node) is _ast.Expr and type(node.value) is _ast.Constant


@lru_cache(maxsize=64)
def compile_case(setup: str, statements: str, expression: str, names: tuple[str, ...]) -> tuple[Any, Any, Any]:
    """The code of each, or None where there is none. With `names`, the expression gives a function of them."""
    expression = f"lambda {', '.join(names)}: ({expression})" if names else expression
    one, two, three = (
        compile(source, "<case>", mode, dont_inherit=True, optimize=0) if source else None
        for source, mode in ((setup, "exec"), (statements, "exec"), (expression, "eval"))
    )
    return one, two, three
