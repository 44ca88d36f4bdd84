"""The statements at which an edit can be made, each with what stands around it."""

import ast
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from grader.formats.outline import outside_definitions
from grader.formats.splicing import around, changeable
from grader.judge.edits.edit import Edit, EditKind

Function = ast.FunctionDef | ast.AsyncFunctionDef

_NEVER_BRACKETED = (ast.stmt, ast.Name, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.Constant)


@dataclass(frozen=True, eq=False)
class Site:
    node: ast.stmt
    block: Sequence[ast.stmt]
    """The statements of which it is one."""
    parent: "Site | None"
    lines: Sequence[str]
    """Of the whole source."""

    @cached_property
    def parts(self) -> list[ast.AST]:
        """It and its expressions, but not those of the statements inside it."""
        return [] if isinstance(self.node, Function | ast.ClassDef) else [*changeable(self.node, into_blocks=False)]

    def ran_in(self, lines: Set[int]) -> bool:
        """Whether one of them is a line of its own, above any statement inside it. A `def` counts by its body."""
        inside: Sequence[ast.stmt] = () if isinstance(self.node, Function) else getattr(self.node, "body", ())
        first = self.node.lineno + isinstance(self.node, Function)
        return not lines.isdisjoint(range(first, max(inside[0].lineno if inside else self.stop + 1, first + 1)))

    @property
    def start(self) -> int:
        """With `stop`, the slice of `lines` that holds all of it."""
        return self.node.lineno - 1

    @property
    def stop(self) -> int:
        return self.node.end_lineno or self.node.lineno

    @cached_property
    def indent(self) -> str | None:
        """None unless it has its lines to itself, as a statement after a colon or a semicolon has not."""
        head, tail = around(self.lines, self.node)
        return None if head.strip() or tail.strip()[:1] not in ("", "#") else head

    @cached_property
    def function(self) -> "Site | None":
        """The innermost one around it."""
        return next((each for each in self.ancestors() if isinstance(each.node, Function)), None)

    @cached_property
    def in_loop(self) -> bool:
        outer = (each for each in self.ancestors() if isinstance(each.node, Function | ast.For | ast.While))
        return not isinstance(next((each.node for each in outer), None), Function | None)

    @cached_property
    def parameters(self) -> list[str]:
        """Those of the function that it is, or else is in."""
        if isinstance(self.node, Function):
            return [each.arg for each in (*self.node.args.posonlyargs, *self.node.args.args) if each.arg != "self"]
        return self.function.parameters if self.function else []

    @cached_property
    def variables(self) -> list[str]:
        """Those of the function that it is or is in, or else of the top level."""
        if self.parent and not isinstance(self.node, Function):
            return self.parent.variables
        body = self.node.body if isinstance(self.node, Function) else self.block
        names = [each for part in body for each in outside_definitions(part) if isinstance(each, ast.Name)]
        stored = sorted((each.lineno, each.id) for each in names if isinstance(each.ctx, ast.Store))
        return [*dict.fromkeys([*self.parameters, *(name for _, name in stored)])]

    def ancestors(self) -> Iterator["Site"]:
        site = self.parent
        while site:
            yield site
            site = site.parent

    def neighbour(self, step: int) -> "Site | None":
        at = self.block.index(self.node) + step
        return Site(self.block[at], self.block, self.parent, self.lines) if 0 <= at < len(self.block) else None

    def children(self) -> Iterator["Site"]:
        node = self.node
        parts = (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ()))
        for block in (getattr(part, name, ()) for part in parts for name in ("body", "orelse", "finalbody")):
            yield from (Site(each, block, self, self.lines) for each in block)

    def replacing(self, node: ast.AST, kind: EditKind, options: Iterable[ast.AST]) -> Iterator[Edit]:
        """An edit for each option, which takes the place of one of its `parts`."""
        assert isinstance(node, ast.expr | ast.stmt)
        for new in options:
            (head, tail), text = around(self.lines, node), ast.unparse(new)
            span = (kind, node.lineno, node.lineno - 1, node.end_lineno or node.lineno)
            bare, growth = f"{head}{text}{tail}", _size(new) - _size(node)
            safe = bare if isinstance(new, _NEVER_BRACKETED) else f"{head}({text}){tail}"
            yield Edit(*span, (safe,), (bare,), growth)

    @property
    def block_stop(self) -> int:
        return self.block[-1].end_lineno or self.stop

    def indented(self, indent: str, stop: int = 0) -> list[str]:
        """Its lines, or all from it down to `stop`, at another depth."""
        own = self.lines[self.start : stop or self.stop]
        return [indent + line.removeprefix(self.indent or "") if line.strip() else line for line in own]


def _size(node: ast.AST) -> int:
    return sum(isinstance(each, ast.expr) for each in ast.walk(node))


def sites_in(tree: ast.Module, statements: Iterable[ast.stmt], lines: Sequence[str]) -> Iterator[Site]:
    """These top-level statements and all inside them, in the order written."""
    pending = [Site(each, tree.body, None, lines) for each in statements][::-1]
    while pending:
        yield (site := pending.pop())
        pending += [*site.children()][::-1]
