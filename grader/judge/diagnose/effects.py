"""What statements and Python's own methods do: change an object, give None, or end a function."""

import ast

from grader.judge.diagnose.code import Block, within

REMOVING = frozenset({"remove", "pop", "popleft", "popitem", "discard", "clear"})
ADDING = frozenset({"append", "appendleft", "extend", "insert", "add"})
CHANGING = REMOVING | ADDING | {"sort", "reverse", "update", "setdefault"}
GIVING_NONE = CHANGING - {"pop", "popleft", "popitem", "setdefault"} | {"shuffle"}
PURE_FUNCTIONS = frozenset({"len", "abs", "min", "max", "sum", "int", "float", "str", "range", "sorted", "print"})
EXITS = (ast.Break, ast.Return, ast.Raise, ast.Yield, ast.YieldFrom)
_PURE_METHODS = frozenset(dir(str)) | {"keys", "values", "items", "get", "copy"}


def changed_object(node: ast.AST) -> ast.expr | None:
    """The object that this node changes in place: `a` for `a.pop()`, `a[0] = 1` or `del a[0]`."""
    match node:
        case ast.Call(ast.Attribute(target, method)) if method in CHANGING:
            return target
        case ast.Subscript(target, _, ast.Store() | ast.Del()) | ast.Attribute(target, _, ast.Store() | ast.Del()):
            return target
    return None


def updated_name(node: ast.AST) -> str:
    """The variable that this node sets, or whose object it changes; or nothing."""
    target = node if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) else changed_object(node)
    while isinstance(target, ast.Subscript | ast.Attribute):
        target = target.value
    return target.id if isinstance(target, ast.Name) else ""


def resizes(node: ast.AST, name: str, methods: frozenset[str]) -> bool:
    """Whether this node removes from (with `REMOVING`) or adds to (with `ADDING`) the variable's object."""
    match node:
        case ast.Call(ast.Attribute(ast.Name(target), method)):
            return target == name and method in methods
        case ast.Delete([ast.Subscript(ast.Name(target))]):
            return target == name and methods is REMOVING
    return False


def call_giving_none(node: ast.AST | None) -> str:
    """The name in a call such as `a.sort()` or `print(a)`, or nothing."""
    match node:
        case ast.Call(ast.Attribute(_, method)) if method in GIVING_NONE:
            return f".{method}()"
        case ast.Call(ast.Name("print")):
            return "print()"
    return ""


def is_mutable(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Name("list" | "dict" | "set")):
            return True
    return isinstance(node, ast.List | ast.Dict | ast.Set | ast.ListComp)


def is_pure(node: ast.AST) -> bool:
    """Whether this node, leaving aside those under it, surely changes no object."""
    match node:
        case ast.Call(ast.Name(name)):
            return name in PURE_FUNCTIONS
        case ast.Call(ast.Attribute(_, method)):
            return method in _PURE_METHODS
        case ast.Call() | ast.NamedExpr() | ast.Attribute(ctx=ast.Store()) | ast.Try():
            return False
    return True


def does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
    return False


def gives_nothing(function: Block) -> bool:
    """Whether it comes back, and always with None."""
    if not function.nodes or has(function.body, ast.Yield, ast.YieldFrom, ast.Raise):
        return False
    return all(map(does_nothing, function.all(ast.Return)))


def is_fixed(value: ast.expr | None) -> bool:
    """Whether it is written out in full, as `-1` and `[]` are."""
    return value is None or not any(isinstance(node, ast.Name | ast.Lambda) for node in within([value]))


def can_finish(body: list[ast.stmt]) -> bool:
    """Whether these statements may run to their end with no `return` or `raise`."""
    return all(map(_can_finish, body))


def _can_finish(statement: ast.stmt) -> bool:
    match statement:
        case ast.Return() | ast.Raise():
            return False
        case ast.If(_, body, otherwise):
            return can_finish(body) or can_finish(otherwise)
        case ast.While(ast.Constant(True | 1), body):
            return has(body, ast.Break)
        case ast.For(body=body, orelse=otherwise) | ast.While(body=body, orelse=otherwise):
            return can_finish(otherwise) or has(body, ast.Break)
        case ast.With(_, body):
            return can_finish(body)
        case ast.Try(body, handlers, otherwise, final):
            return can_finish(final) and any(map(can_finish, [body + otherwise, *(each.body for each in handlers)]))
    return True


def has(body: list[ast.stmt], *kinds: type) -> bool:
    return any(isinstance(node, kinds) for node in within(body))
