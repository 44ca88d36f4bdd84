"""What a source's top-level statements define, use and import, even where some of them are not valid Python."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from grader.formats.syntax_trees import form_of, parse, parse_afresh
from grader.formats.tokens import Token, TokenKind, code_tokens

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

_GOING_ON = frozenset({"else", "elif", "except", "finally"})
_NEVER_IN_BRACKETS = frozenset({"def", "class", "import"})


@dataclass(frozen=True, eq=False)
class Statement:
    """One top-level statement, with its tree or, if it is not valid Python, its tokens."""

    first: int
    last: int
    tree: ast.stmt | None = None
    tokens: tuple[Token, ...] = ()

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.tree)) if self.tree else []

    @cached_property
    def defines(self) -> frozenset[str]:
        """Its functions and classes, but not those inside them."""
        if self.tree is None:
            return frozenset([token.text for token in defined_names(self.tokens)][:1])
        return frozenset(node.name for node in outside_definitions(self.tree) if isinstance(node, Definition))

    @cached_property
    def binds(self) -> frozenset[str]:
        """The module's names that it gives a value, in any way."""
        names = set(self.defines)
        if [token.text for token in self.tokens[1:2]] == ["="]:
            names.add(self.tokens[0].text)
        for node in outside_definitions(self.tree) if self.tree else ():
            match node:
                case ast.Name(name, ast.Store()) | ast.alias(asname=str(name)) | ast.alias(name):
                    names.add(name.partition(".")[0])
        return frozenset(names - {"*"})

    @cached_property
    def makes(self) -> frozenset[str]:
        """The names that it binds, or whose objects it fills."""
        names = set(self.binds)
        for node in outside_definitions(self.tree) if self.tree else ():
            match node:
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
                    names.add(name)
                case ast.Subscript(ast.Name(name), _, ast.Store()) | ast.Attribute(ast.Name(name), _, ast.Store()):
                    names.add(name)
        return frozenset(names)

    @cached_property
    def names(self) -> frozenset[str]:
        """Every variable, attribute, definition and import that it spells, at any depth."""
        names = {token.text for token in self.tokens if token.kind is TokenKind.NAME}
        for node in self.nodes:
            match node:
                case ast.Name(name) | ast.Attribute(attr=name):
                    names.add(name)
                case _ if isinstance(node, Definition):
                    names.add(node.name)
        return frozenset(names) | self.imports

    @cached_property
    def imports(self) -> frozenset[str]:
        """Each part of what it imports, at any depth: `from a.b import c` has a, b and c."""
        words = {token.text for token in self.tokens if token.kind is TokenKind.NAME}
        names = words if "import" in words else set()
        for node in self.nodes:
            match node:
                case ast.alias(name) | ast.ImportFrom(str(name)):
                    names.update(name.split("."))
        return frozenset(names)

    @cached_property
    def strings(self) -> list[str]:
        """Its string constants, but not its docstrings."""
        unused = {node.value for node in self.nodes if isinstance(node, ast.Expr)}
        values = [node.value for node in self.nodes if isinstance(node, ast.Constant) and node not in unused]
        quoted = [token.text for token in self.tokens if token.kind is TokenKind.STRING]
        return [value for value in values if isinstance(value, str)] + quoted

    @cached_property
    def form(self) -> tuple[object, ...]:
        """A value that is equal for two statements that differ only in layout, comments, docstrings and `pass`."""
        return (*(token.text for token in self.tokens), *form_of(self.tree, does_nothing))


@lru_cache(maxsize=16)
def outline(text: str) -> tuple[Statement, ...]:
    """The top-level statements. Never change their trees, whose line numbers are right only in a valid text."""
    if (whole := _parsed(text, 0)) is not None:
        return tuple(whole)
    statements: list[Statement] = []
    for block in _blocks(text):
        first, last = block[0], block[-1]
        parsed = _parsed(text[text.rfind("\n", 0, first.start) + 1 : last.end], first.line - 1)
        statements += parsed or [Statement(first.line, last.last_line, tokens=tuple(block))]
    return tuple(statements)


def names_in_code(*texts: str) -> set[str]:
    """The names that they spell, outside strings and comments."""
    return {name for text in texts for statement in outline(text) for name in statement.names}


def defined_names(tokens: Iterable[Token]) -> Iterator[Token]:
    """The name after each `def` and `class`."""
    return (name for word, name in pairwise(tokens) if word.text in ("def", "class") and name.kind is TokenKind.NAME)


def outside_definitions(tree: ast.AST) -> Iterator[ast.AST]:
    """It and all under it, but not the insides of functions, classes and comprehensions."""
    pending = [tree]
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, Definition | ast.Lambda | ast.comprehension):
            pending += ast.iter_child_nodes(node)


def does_nothing(node: object) -> bool:
    """Whether it is `pass`, `...` or a docstring."""
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def first_line(node: ast.stmt) -> int:
    """The statement's first line, counting its decorators."""
    return node.decorator_list[0].lineno if isinstance(node, Definition) and node.decorator_list else node.lineno


def _parsed(text: str, above: int) -> list[Statement] | None:
    if (tree := parse_afresh(text) if above else parse(text)) is None:
        return None
    return [Statement(above + first_line(node), above + (node.end_lineno or node.lineno), node) for node in tree.body]


def _blocks(text: str) -> Iterator[list[Token]]:
    """A block starts at the left margin. A bracket that is never closed ends at the next definition or import."""
    block: list[Token] = []
    depth, is_decorated = 0, False
    for token in code_tokens(text):
        if text[token.start - 1 : token.start] in ("", "\n") and (depth <= 0 or token.text in _NEVER_IN_BRACKETS):
            if block and not is_decorated and token.text not in _GOING_ON:
                yield block
                block = []
            depth, is_decorated = 0, token.text == "@"
        block.append(token)
        depth += token.nesting
    if block:
        yield block
