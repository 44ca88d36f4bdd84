"""Edits that drop, move or add whole lines. Each function gives those of one kind at a site."""

import ast
from collections.abc import Iterator

from grader.formats.outline import does_nothing
from grader.formats.splicing import around
from grader.judge.edits.edit import Edit, EditKind
from grader.judge.edits.expressions import expression, likely_results
from grader.judge.edits.sites import Function, Site

_BLOCKS = (ast.For, ast.While, ast.If, ast.With)
_SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Delete, ast.Break, ast.Continue, ast.Return, ast.Raise)
_MOST_MOVED = 3
_JUMPS = (ast.Break, ast.Continue, ast.Return, ast.Raise)


def _is_elif(site: Site) -> bool:
    """An `elif` is an `if` alone in an `else`, and no deeper than the `if` before it."""
    return site.parent is not None and site.node.col_offset == site.parent.node.col_offset


def _can_move(site: Site) -> bool:
    movable = isinstance(site.node, _SIMPLE + _BLOCKS) and not does_nothing(site.node)
    return movable and site.indent is not None and not _is_elif(site)


def _left_behind(site: Site) -> list[str]:
    return [f"{site.indent}pass"] if len(site.block) == 1 else []


def start_values(site: Site) -> Iterator[Edit]:
    """Another value from which to count, add up, multiply or look for the largest."""
    match site.node:
        case ast.Assign([ast.Name()], ast.Constant(0 | 1) as value) if not isinstance(value.value, bool):
            firsts = [f"{name}[0]" for name in site.parameters]
            texts = [str(1 - int(value.value == 1)), "-1", *firsts]
            yield from site.replacing(value, EditKind.VALUE, map(expression, texts))


def moved_out(site: Site) -> Iterator[Edit]:
    """The last statements of a loop or an `if`, put after it; or an assignment in a loop, put before it."""
    if not _can_move(site):
        return
    own, line = slice(site.start, site.stop), site.node.lineno
    for outer in site.ancestors():
        if not isinstance(outer.node, _BLOCKS):
            return
        if outer.indent is None or _is_elif(outer):
            continue
        if len(site.block) - site.block.index(site.node) <= _MOST_MOVED:
            stays = [f"{site.indent}pass"] * (site.node is site.block[0])
            new = (*stays, *site.lines[site.block_stop : outer.stop], *site.indented(outer.indent, site.block_stop))
            yield Edit(EditKind.PLACE, line, own.start, outer.stop, new)
        if outer is site.parent and isinstance(site.node, ast.Assign) and site.in_loop:
            new = (*site.indented(outer.indent), *site.lines[outer.start : own.start], *_left_behind(site))
            yield Edit(EditKind.PLACE, line, outer.start, own.stop, new)


def moved_in(site: Site) -> Iterator[Edit]:
    """A statement after a block, put at the end of it; or an assignment before a loop, put at the start of it."""
    if not _can_move(site):
        return
    outer, line = site.neighbour(-1), site.node.lineno
    while outer and isinstance(outer.node, _BLOCKS):
        *_, outer = outer.children()
        if outer.indent is not None and not _is_elif(outer) and not isinstance(outer.node, _JUMPS):
            yield Edit(EditKind.PLACE, line, site.start, site.stop, tuple(site.indented(outer.indent)))
    later = site.neighbour(1)
    while later and isinstance(site.node, ast.Assign):
        if isinstance(later.node, ast.For | ast.While) and (first := next(later.children())).indent is not None:
            new = (*site.lines[site.stop : first.start], *site.indented(first.indent))
            yield Edit(EditKind.PLACE, line, site.start, first.start, new)
            return
        later = later.neighbour(1)


def swapped(site: Site) -> Iterator[Edit]:
    after = site.neighbour(1)
    if after and _can_move(site) and _can_move(after) and not isinstance(after.node, _JUMPS):
        lines = site.lines
        new = (*lines[after.start : after.stop], *lines[site.stop : after.start], *lines[site.start : site.stop])
        yield Edit(EditKind.PLACE, site.node.lineno, site.start, after.stop, new)


def dropped(site: Site) -> Iterator[Edit]:
    if _can_move(site) and isinstance(site.node, _SIMPLE):
        yield Edit(EditKind.PLACE, site.node.lineno, site.start, site.stop, tuple(_left_behind(site)))


def keywords(site: Site) -> Iterator[Edit]:
    """`if` for `elif` or `while`, `break` for `continue`, and the other way round."""
    node, before = site.node, site.neighbour(-1)
    words: list[tuple[str, str]] = []
    match node:
        case ast.If() if _is_elif(site):
            words = [("elif", "if")]
        case ast.If(orelse=otherwise):
            words = [("if", "elif")] * (before is not None and isinstance(before.node, ast.If))
            words += [("if", "while")] * (not otherwise and not isinstance(node.body[-1], _JUMPS))
        case ast.While():
            words = [("while", "if")]
        case ast.Break():
            words = [("break", "continue")]
        case ast.Continue():
            words = [("continue", "break")]
        case ast.Expr(ast.Call()) if site.function and node is site.block[-1]:
            words = [("", "return ")]
    head, _ = around(site.lines, node)
    for old, new in words:
        line = head + new + site.lines[site.start][len(head) + len(old) :]
        kind = EditKind.PLACE if isinstance(node, ast.If | ast.While) else EditKind.FLOW
        yield Edit(kind, node.lineno, site.start, site.start + 1, (line,))


def early_ends(site: Site) -> Iterator[Edit]:
    """A `break` at the end of an `if` in a loop."""
    is_last = site.parent and isinstance(site.parent.node, ast.If) and site.node is site.block[-1]
    if is_last and site.in_loop and _can_move(site) and not isinstance(site.node, _JUMPS + _BLOCKS):
        yield Edit(EditKind.FLOW, site.node.lineno, site.stop, site.stop, (f"{site.indent}break",))


def line_ends(site: Site) -> Iterator[Edit]:
    """A `print()` after a loop that prints on one line."""
    if isinstance(site.node, ast.For | ast.While) and site.indent is not None:
        keywords = (node.arg for each in site.children() for node in each.parts if isinstance(node, ast.keyword))
        if "end" in keywords:
            yield Edit(EditKind.FLOW, site.node.lineno, site.stop, site.stop, (f"{site.indent}print()",))


def last_returns(site: Site) -> Iterator[Edit]:
    """A `return` at the end of a function that has none there."""
    is_last = site.function and site.parent is site.function and site.node is site.block[-1]
    if is_last and site.indent is not None and not isinstance(site.node, _JUMPS):
        for value in likely_results(site):
            new = (f"{site.indent}return {ast.unparse(value)}",)
            yield Edit(EditKind.ENDING, site.node.lineno, site.stop, site.stop, new)


def empty_guards(site: Site) -> Iterator[Edit]:
    """An answer for an empty argument, before a function's first statement."""
    function, before = site.function, site.neighbour(-1)
    if not function or site.parent is not function or site.indent is None or isinstance(site.node, Function):
        return
    if not does_nothing(site.node) and (before is None or (does_nothing(before.node) and before.node is site.block[0])):
        for name in site.parameters:
            for value in (name, "0", "False", "True", "None", "[]", "''", "-1"):
                new = (f"{site.indent}if len({name}) == 0: return {value}",)
                yield Edit(EditKind.EMPTY, function.node.lineno, site.start, site.start, new)
