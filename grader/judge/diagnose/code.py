"""A student's file and its functions, read once for all the cases that they fail."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any, TypeGuard, TypeVar

from grader.formats.syntax_trees import parse
from grader.formats.text import clip
from grader.formats.tokens import Token, tokens
from grader.model.files import Location, Source, line_name
from grader.model.results import Note

N = TypeVar("N", bound=ast.AST)
T = TypeVar("T")

# Past this size a file is no beginner's, and the searches here, some of them quadratic, would take too long.
_MOST_NODES = 3000
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_LEAVES = (ast.Name, ast.Constant, *_SCOPES)
_SUITES = ("body", "orelse", "finalbody")
# Last first. Walking by these is quicker than by `ast.iter_child_nodes`.
_CHILD_FIELDS = {
    kind: () if kind in _LEAVES else tuple(name for name in kind._fields[::-1] if name not in ("ctx", "op", "ops"))
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST)
}


class ParsedFile:
    def __init__(self, source: Source, is_main: bool) -> None:
        self.source = source
        self._suffix = "" if is_main else f" of {source.name}"
        self._blocks: dict[ast.AST, Block] = {}

    @cached_property
    def top(self) -> "Block":
        return Block(self, parse(self.source.text) or ast.Module([], []))

    @cached_property
    def tokens(self) -> list[Token]:
        return list(tokens(self.source.text))

    @cached_property
    def definitions(self) -> dict[str, ast.FunctionDef | ast.ClassDef]:
        """The last top-level definition of each name."""
        return {node.name: node for node in self.top.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}

    def function(self, name: str) -> "Block | None":
        """The top-level function of that name, unless it is decorated: then its source doesn't say what it does."""
        node = self.definitions.get(name)
        return self.block(node) if isinstance(node, ast.FunctionDef) and not node.decorator_list else None

    def block(self, node: ast.FunctionDef | ast.ClassDef) -> "Block":
        if node not in self._blocks:
            self._blocks[node] = Block(self, node)
        return self._blocks[node]

    def block_at(self, line: int) -> "Block":
        """The innermost function or class around a line, or else the top level."""
        return self.blocks_at(line)[-1]

    def blocks_at(self, line: int) -> "list[Block]":
        """The top level, and then each function or class around a line."""
        blocks, candidates = [self.top], list[ast.AST](self.top.body)
        while inner := [n for n in candidates if isinstance(n, ast.FunctionDef | ast.ClassDef) and spans(n, line)]:
            blocks.append(self.block(inner[0]))
            candidates = blocks[-1].nodes
        return blocks

    def place(self, at: ast.AST | int) -> str:
        return line_name(self.source, line_of(at)) + self._suffix

    def on_place(self, at: ast.AST | int) -> str:
        """The place with its preposition: "on line 7", or "in cell 3, line 2"."""
        return f"{'in' if self.source.cells else 'on'} {self.place(at)}"

    def opening(self, at: ast.AST | int) -> str:
        """The same, to start a sentence."""
        return f"{'In' if self.source.cells else 'On'} {self.place(at)}"

    def note(self, kind: str, at: ast.AST | int, message: str, *cause: str) -> Note:
        return Note(kind, message, Location(self.source.name, line_of(at)), cause=cause)

    def on_line(self, kind: str, at: ast.AST | int, message: str, *cause: str) -> Note:
        return self.note(kind, at, f"{self.opening(at)}, {message}", *cause)


class Block:
    """The body of a function, a class or a module."""

    def __init__(self, file: ParsedFile, node: ast.FunctionDef | ast.ClassDef | ast.Module) -> None:
        self.file = file
        self.node = node
        self.name: str = getattr(node, "name", "")
        self.body = node.body
        arguments = node.args.posonlyargs + node.args.args if isinstance(node, ast.FunctionDef) else []
        self.parameters = [argument.arg for argument in arguments]
        self._kinds: dict[type, list[ast.AST]] = {}
        self._found: dict[object, tuple[Any, ...]] = {}

    def found(self, search: "Callable[[Block], Iterable[T]]") -> tuple[T, ...]:
        """What a search of the source finds here. It is made once, however many cases fail."""
        if search not in self._found:
            self._found[search] = tuple(search(self))
        return self._found[search]

    @cached_property
    def nodes(self) -> list[ast.AST]:
        found = within(self.body)
        return found if len(found) <= _MOST_NODES else []

    def all(self, kind: type[N]) -> list[N]:
        if kind not in self._kinds:
            self._kinds[kind] = [node for node in self.nodes if isinstance(node, kind)]
        return self._kinds[kind]  # type: ignore[return-value]

    def on(self, line: int, kind: type[N]) -> list[N]:
        return [node for node in self.all(kind) if line_of(node) == line]

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in self.nodes for child in _children(node)}

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """All that holds the node, from the inside out."""
        while node in self.parents:
            node = self.parents[node]
            yield node

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(each for each in (node, *self.around(node)) if isinstance(each, ast.stmt))

    def loop_of(self, node: ast.AST) -> ast.For | ast.While | None:
        return next((each for each in self.around(node) if isinstance(each, ast.For | ast.While)), None)

    @cached_property
    def suites(self) -> list[list[ast.stmt]]:
        """Each run of statements that share an indent."""
        holders = [*self.all(ast.stmt), *self.all(ast.ExceptHandler), *self.all(ast.match_case)]
        inner = (getattr(each, part, []) for each in holders if type(each) not in _LEAVES for part in _SUITES)
        return [self.body, *filter(None, inner)] if self.nodes else []

    @cached_property
    def outer(self) -> "list[Block]":
        """The functions around it, from the inside out, and then the top level: where Python looks for its names."""
        if not isinstance(self.node, ast.stmt):
            return []
        around = [each for each in self.file.blocks_at(self.node.lineno) if each is not self]
        return [each for each in reversed(around) if not isinstance(each.node, ast.ClassDef)]

    @cached_property
    def declared(self) -> set[str]:
        """The names of its `global` and `nonlocal` statements."""
        return {name for each in self.all(ast.Global) + self.all(ast.Nonlocal) for name in each.names}

    @cached_property
    def shared(self) -> set[str]:
        """The names that other code may set too."""
        inner = (each for node in self.nodes if isinstance(node, _SCOPES) for each in ast.walk(node))
        return self.declared | {n for each in inner if isinstance(each, ast.Global | ast.Nonlocal) for n in each.names}

    def owner(self, name: str) -> "Block | None":
        """The block whose variable, function or import a name here means. None for Python's own, or an unknown one."""
        return next((each for each in (self, *self.outer) if name in each.bound and name not in each.declared), None)

    @cached_property
    def reads(self) -> dict[str, list[ast.Name]]:
        """Where each name is used, in the functions and lambdas inside it too."""
        inner = [each for node in self.nodes if isinstance(node, _SCOPES) for each in ast.walk(node)]
        found: dict[str, list[ast.Name]] = {}
        for node in (*self.nodes, *inner):
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
                found.setdefault(node.id, []).append(node)
        return found

    @cached_property
    def stores(self) -> dict[str, list[ast.Name]]:
        """Where each of its variables is given a value."""
        found: dict[str, list[ast.Name]] = {}
        for name in self.all(ast.Name):
            if isinstance(name.ctx, ast.Store):
                found.setdefault(name.id, []).append(name)
        return found

    @cached_property
    def bound(self) -> set[str]:
        """Every name that it binds."""
        definitions = {node.name for node in self.nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
        imports = {(alias.asname or alias.name).partition(".")[0] for alias in self.all(ast.alias)}
        return {*self.parameters, *self.stores, *definitions, *imports}

    def assignments(self, name: str) -> list[ast.Assign]:
        return [node for node in self.all(ast.Assign) if any(is_name(target, name) for target in node.targets)]

    def calls(self, name: str) -> list[ast.Call]:
        return [node for node in self.all(ast.Call) if is_name(node.func, name)]


@lru_cache(maxsize=16)
def read_file(source: Source, is_main: bool) -> ParsedFile:
    return ParsedFile(source, is_main)


def within(roots: Iterable[ast.AST]) -> list[ast.AST]:
    """These nodes and all under them in the order written, but not the insides of definitions."""
    found: list[ast.AST] = []
    pending = list(roots)[::-1]
    while pending:
        node = pending.pop()
        found.append(node)
        for field in _CHILD_FIELDS[type(node)]:
            child = getattr(node, field)
            if isinstance(child, list):
                pending += [item for item in reversed(child) if isinstance(item, ast.AST)]
            elif isinstance(child, ast.AST):
                pending.append(child)
    return found


def _children(node: ast.AST) -> Iterator[ast.AST]:
    for field in _CHILD_FIELDS[type(node)]:
        child = getattr(node, field)
        yield from (item for item in (child if isinstance(child, list) else [child]) if isinstance(item, ast.AST))


def names_in(node: ast.AST) -> set[str]:
    return {each.id for each in within([node]) if isinstance(each, ast.Name)}


def is_name(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def is_call(node: ast.AST, name: str) -> TypeGuard[ast.Call]:
    return isinstance(node, ast.Call) and is_name(node.func, name)


def line_of(at: ast.AST | int) -> int:
    return at if isinstance(at, int) else getattr(at, "lineno", 0)


def start_of(node: ast.stmt | ast.expr) -> tuple[int, int]:
    return node.lineno, node.col_offset


def end_of(node: ast.stmt | ast.expr) -> tuple[int, int]:
    return node.end_lineno or 0, node.end_col_offset or 0


def alike(first: ast.AST, second: ast.AST) -> bool:
    """Whether they are the same code, be it read or assigned to."""
    return type(first) is type(second) and _spelling(first) == _spelling(second)


_spelling = lru_cache(maxsize=256)(ast.unparse)


def spans(node: ast.stmt, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or node.lineno)


def quote(node: ast.AST) -> str:
    try:
        return f"`{clip(ast.unparse(node), 60)}`"
    except ValueError:  # An integer of thousands of digits.
        return "`…`"
