"""Which statement each line of a source belongs to, and which loops are around it."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from grader.formats.syntax_trees import parse
from grader.formats.text import clip
from grader.model.files import Location, Source

_BLOCKS = (ast.stmt, ast.ExceptHandler, ast.match_case)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_QUIET = (*_SCOPES, ast.Import, ast.ImportFrom, ast.Try, ast.Global, ast.Nonlocal)
_MOST_LINES = 4


@dataclass(eq=False)
class Statement:
    """A simple statement, or the head of a block. A block on the line of its head is part of that."""

    node: ast.AST
    location: Location
    lines: list[str]
    level: int = 0
    loops: "tuple[Statement, ...]" = ()
    """Those of its function that it is in, outermost first. A loop's head is in that loop."""
    body: range = range(0)
    is_last: bool = False
    """Nothing follows it in its block."""
    has_finally: bool = False
    """A `finally` may run on the way out of it."""

    @cached_property
    def code(self) -> str:
        margin = len(self.lines[0]) - len(self.lines[0].lstrip())
        lines = [each[margin:] if each[:margin].isspace() else each for each in self.lines[:_MOST_LINES]]
        text = "\n".join("  " * self.level + clip(each.rstrip(), 160) for each in lines)
        return text + " …" * (len(self.lines) > _MOST_LINES)

    @cached_property
    def test(self) -> ast.expr | None:
        """Its condition, if the next line tells how that came out and there was any doubt."""
        node = self.node
        if self.body and isinstance(node, ast.If | ast.While) and not isinstance(node.test, ast.Constant):
            return node.test
        return None

    def covers(self, location: Location) -> bool:
        return location.file == self.location.file and 0 <= location.line - self.location.line < len(self.lines)

    def came_true(self, next_line: int, *, did_something: bool) -> bool | None:
        """How its condition came out, given the next line to run (0 for none). None if that doesn't show.

        Python reports no line for a block that is on the line of its `if`, but where it goes next often tells.
        """
        node = self.node
        if self.test:
            return next_line in self.body
        if self.body or not isinstance(node, ast.If):
            return None
        if node.orelse:
            return not node.orelse[0].lineno <= next_line <= _last_line(node)
        if self.has_finally:
            return None
        match node.body[-1], self.loops:
            case ((ast.Return() | ast.Raise()), _):
                return False
            case ast.Break(), (*_, loop):
                return not loop.location.line <= next_line < loop.body.stop
            case ast.Continue(), (*_, loop) if not self.is_last:
                return next_line <= loop.body.start
        is_pure = not any(isinstance(each, ast.Call | ast.NamedExpr) for each in ast.walk(node.test))
        return (did_something and is_pure) or None

    @cached_property
    def assigned(self) -> set[str]:
        match self.node:
            case ast.Assign(targets):
                return names_in(targets, ast.Store)
            case ast.AugAssign(target) | ast.AnnAssign(target) | ast.For(target):
                return names_in([target], ast.Store)
        return set()

    @cached_property
    def returns(self) -> bool:
        inline = () if self.body else getattr(self.node, "body", ())
        return any(isinstance(each, ast.Return) for each in (self.node, *inline))

    @property
    def is_for(self) -> bool:
        return isinstance(self.node, ast.For | ast.AsyncFor)

    @property
    def is_quiet(self) -> bool:
        """Whether it is worth a step only if something comes of it."""
        node = self.node
        return isinstance(node, _QUIET) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))

    def takes_in(self, earlier: "Statement") -> bool:
        """Whether Python, coming here straight from there, is only finishing that step."""
        if isinstance(self.node, ast.With | ast.AsyncWith) and earlier.location.line in self.body:
            return True
        return earlier is self and not (self.loops and self._is_all_of(self.loops[-1]))

    def _is_all_of(self, loop: "Statement") -> bool:
        """Python 3.9 never stops at `while True:`, so there one line may follow itself."""
        return loop.test is None and not loop.is_for and loop.body == range(self.location.line, self.location.line + 1)


def names_in(nodes: Iterable[ast.AST], context: type[ast.expr_context]) -> set[str]:
    """The variables, and the fields of `self`, that they read or set."""
    found = set()
    for node in (each for root in nodes for each in ast.walk(root)):
        match node:
            case ast.Name(name, context()):
                found.add(name)
            case ast.Attribute(ast.Name("self"), field, context()):
                found.add(f"self.{field}")
    return found


class Statements:
    def __init__(self, source: Source) -> None:
        self._file, self._lines = source.name, source.text.split("\n")
        self._by_line: dict[int, Statement] = {}
        tree = parse(source.text)
        nodes = list(ast.walk(tree)) if tree else []
        blocks = (getattr(each, name, None) for each in nodes for name in ("body", "orelse", "finalbody"))
        self._last = {block[-1] for block in blocks if block and isinstance(block, list)}
        self._guarded = {it for each in nodes if getattr(each, "finalbody", None) for it in ast.walk(each)}
        pending: list[tuple[ast.AST, int, tuple[Statement, ...]]] = [(it, 0, ()) for it in _inner(tree)[::-1]]
        while pending:
            pending += reversed(list(self._add(*pending.pop())))

    def at(self, line: int) -> Statement:
        """Raises ValueError if there is no such line."""
        if line not in self._by_line:
            if not 0 < line <= len(self._lines):
                raise ValueError("no such line")
            self._by_line[line] = Statement(ast.Pass(), Location(self._file, line), [self._lines[line - 1]])
        return self._by_line[line]

    def _add(
        self, node: ast.AST, level: int, loops: tuple[Statement, ...]
    ) -> Iterator[tuple[ast.AST, int, tuple[Statement, ...]]]:
        """Note the statement's lines, and give those inside it."""
        inner, own = _inner(node), [each for each in ast.iter_child_nodes(node) if not isinstance(each, _BLOCKS)]
        first = _first_line(node)
        last = max([first, *map(_last_line, own)]) if inner else _last_line(node)
        block = getattr(node, "body", inner)
        body = range(_first_line(block[0]), _last_line(block[-1]) + 1) if block else range(0)
        statement = Statement(node, Location(self._file, first), self._lines[first - 1 : last], level, loops)
        statement.is_last, statement.has_finally = node in self._last, node in self._guarded
        if body and body.start > last:
            statement.body = body
            statement.loops += (statement,) * isinstance(node, _LOOPS)
        if statement.body or not isinstance(node, _SCOPES):
            for line in range(first, last + 1):
                self._by_line.setdefault(line, statement)
        for each in inner:
            if isinstance(node, _SCOPES):
                yield each, 0, ()
            else:
                is_beside = getattr(each, "col_offset", None) == getattr(node, "col_offset", -1)  # As `elif` is.
                yield each, level + (not is_beside), statement.loops if _first_line(each) in body else loops


def _inner(node: ast.AST | None) -> list[ast.AST]:
    return [each for each in ast.iter_child_nodes(node) if isinstance(each, _BLOCKS)] if node else []


def _first_line(node: ast.AST) -> int:
    decorators = getattr(node, "decorator_list", None)
    line: int = getattr(decorators[0] if decorators else getattr(node, "pattern", node), "lineno", 0)
    return line


def _last_line(node: ast.AST) -> int:
    return getattr(node, "end_lineno", 0) or max(map(_last_line, ast.iter_child_nodes(node)), default=0)
