"""Which lines of a function change the very object that its caller passed in."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache

from grader.judge.diagnose.code import Block
from grader.judge.diagnose.effects import changed_object


class Share(Enum):
    WHOLE = auto()
    PART = auto()
    """Something inside the caller's object."""
    COPY = auto()
    """A new container that holds the caller's items."""


@dataclass(frozen=True)
class Link:
    """How a variable is tied to the caller's object."""

    share: Share
    alias: ast.Assign | None = None
    copy: ast.Assign | None = None


@dataclass(frozen=True)
class Mutation:
    block: Block
    node: ast.AST
    link: Link


@lru_cache(maxsize=32)
def changes(function: Block, parameter: str, helpers: int = 2) -> tuple[Mutation, ...]:
    """Changes to the argument, its parts and its copies, in the order written, following calls `helpers` deep."""
    links = {parameter: Link(Share.WHOLE)}
    found: list[Mutation] = []
    # `a = a.pop()` changes the old `a`, so a statement's names are rebound only once it has been read.
    pending: dict[str, Link | None] = {}
    for node in function.nodes:
        if isinstance(node, ast.stmt):
            links = {name: link for name, link in (links | pending).items() if link}
            pending = dict(_rebound(node, links))
        if (target := _target(node, links)) and (link := _link(target, links)):
            found.append(Mutation(function, node, link))
        elif helpers and isinstance(node, ast.Call):
            found += _changes_by_helper(function, node, links, helpers - 1)
    return tuple(found[:20])


def _target(node: ast.AST, links: dict[str, Link]) -> ast.expr | None:
    match node:
        case ast.AugAssign(ast.Name(name) as target) if name in links and links[name].share is not Share.PART:
            return target
        case ast.AugAssign(target, ast.Add(), ast.List()):
            return target
        case ast.Call(ast.Attribute(ast.Name("random"), "shuffle") | ast.Name("shuffle"), [target]):
            return target
    return changed_object(node)


def _changes_by_helper(function: Block, call: ast.Call, links: dict[str, Link], helpers: int) -> Iterator[Mutation]:
    helper = function.file.function(call.func.id) if isinstance(call.func, ast.Name) else None
    if not helper or helper is function:
        return
    for parameter, argument in zip(helper.parameters, call.args, strict=False):
        if (link := _link(argument, links)) and link.share is not Share.COPY:
            yield from changes(helper, parameter, helpers)


def _rebound(statement: ast.stmt, links: dict[str, Link]) -> Iterator[tuple[str, Link | None]]:
    match statement:
        case ast.Assign(targets, value):
            link = _link(value, links)
            if link and link.share is Share.COPY:
                link = replace(link, copy=link.copy or statement)
            elif link and link.share is Share.WHOLE:
                link = replace(link, alias=link.alias or statement)
            for target in targets:
                if isinstance(target, ast.Name):
                    yield target.id, link
                elif isinstance(target, ast.Tuple):
                    yield from ((each.id, None) for each in target.elts if isinstance(each, ast.Name))
        case ast.For(ast.Name(name), items) | ast.For(
            ast.Tuple([_, ast.Name(name)]), ast.Call(ast.Name("enumerate"), [items, *_])
        ):
            link = _link(items, links)
            yield name, link and replace(link, share=Share.PART)


def _link(value: ast.expr, links: dict[str, Link]) -> Link | None:
    match value:
        case ast.Name(name):
            return links.get(name)
        case (
            ast.Subscript(inner, ast.Slice())
            | ast.Call(ast.Name("list" | "dict" | "set" | "sorted" | "copy"), [inner])
            | ast.Call(ast.Attribute(ast.Name("copy"), "copy"), [inner])
            | ast.Call(ast.Attribute(inner, "copy" | "values"), [])
            | ast.List([ast.Starred(inner)])
            | ast.ListComp(ast.Name(), [ast.comprehension(ast.Name(), inner)])
        ):
            share = Share.COPY
        case ast.Subscript(inner) | ast.Attribute(inner):
            share = Share.PART
        case _:
            return None
    link = _link(inner, links)
    return link and replace(link, share=share)
