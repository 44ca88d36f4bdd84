"""Steps, packed for a child."""

import ast
import builtins
import io
import marshal
import sys
import tokenize
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from functools import lru_cache
from opcode import opname
from typing import Any
from weakref import WeakKeyDictionary

from grader.formats.literals import read_literal
from grader.formats.outline import outline
from grader.model.files import File, Source
from grader.sandbox.child.compiling import UNCOMPILABLE, Statement, compile_case, compile_statements, compile_whole
from grader.sandbox.child.protocol import BATCH, EVERY_FILE, KB, MARSHAL_VERSION, SPY, Settings
from grader.sandbox.steps import Mode, Program, Step

_MOST_COMPILED = 4 * KB
_INFALLIBLE = frozenset({"RESUME", "LOAD_CONST", "MAKE_FUNCTION", "STORE_NAME", "RETURN_CONST", "RETURN_VALUE"})
_OFTEN_REBOUND = frozenset(name for name in vars(builtins) if name.isalpha() and name.islower()) - {"super"}

Skipped = dict[tuple[int, int], tuple[str, str, str]]
"""Top-level statements to skip, by module and position, each with why, as `Abandoned` has it."""

_packed: WeakKeyDictionary[Step, bytes] = WeakKeyDictionary()
"""Every submission runs the same steps, and packing one takes longer than running it."""


def pack_batch(program: Program, skip: Skipped, steps: list[Step]) -> bytes:
    modules = tuple((source.name, source.text) for source in (program.main, *program.modules))
    files = hash(program.files) if program.files else None
    compiled = None if all(step.mode is Mode.PROGRAM for step in steps) else _compiled_main(program.main)
    body = marshal.dumps((modules, files, skip, compiled, [_packed.get(step) or _pack(step) for step in steps]), 4)
    return BATCH.pack(len(body)) + body


def files_for(program: Program, step: Step) -> tuple[list[File], list[File]]:
    """What the step finds in the scratch folder: the program's own files, and those that it is given."""
    main = step.file or program.main.name
    given = {file.name: file for file in step.files if file.name != main}
    sources = {source.name: source for source in program.modules} | {main: program.main}
    # Students hand in the output of their own last run, which is not what this case wrote.
    data = [file for file in program.files if file.name not in (*step.writes, *step.absent, *sources)]
    data = [] if EVERY_FILE in step.absent else data
    own = [*(File(name, _encoded(source.text)) for name, source in sources.items()), *data]
    return [file for file in own if file.name not in given], list(given.values())


def _encoded(text: str) -> bytes:
    """The text in the encoding that its coding line names, if any, for whoever runs it from the disk."""
    data = text.encode("utf-8", "replace")
    if not text.isascii():
        with suppress(SyntaxError, ValueError, LookupError):
            return text.encode(tokenize.detect_encoding(io.BytesIO(data).readline)[0])
    return data


@lru_cache(maxsize=4)
def _compiled_main(main: Source) -> tuple[int, bytes] | None:
    """The code of a small main file. A large one is left to the child, where compiling it has limits."""
    return _compiled(_statements, main) if len(main.text) < _MOST_COMPILED else None


def _statements(main: Source) -> list[Statement]:
    """Its statements. A file that only defines functions can't fail to load, and is quicker as one."""
    whole = compile_whole(main.name, main.text)
    if all(opname[operation] in _INFALLIBLE for operation in whole.co_code[::2]):
        return [(1, True, whole)]
    return compile_statements(main.name, main.text)


def _compiled(compiler: Callable[..., Any], *arguments: object) -> tuple[int, bytes] | None:
    """Our Python's version and the marshalled code, or None if it doesn't compile: the child then says why."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return sys.hexversion, marshal.dumps(compiler(*arguments))
    except UNCOMPILABLE:
        return None


def _pack(step: Step) -> bytes:
    """The fields of the step's `Job`, marshalled."""
    tree = ast.parse(step.source.strip() if step.mode not in (Mode.CODE, Mode.TESTS) else step.source)
    uses_function = any(isinstance(node, ast.Name) and node.id == step.function for node in ast.walk(tree))
    _rewrite_calls(tree, step.function)
    final = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    nodes = [*ast.walk(tree), *ast.walk(ast.parse(step.setup))]
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    statements, expression = ast.unparse(tree), ast.unparse(final.value) if isinstance(final, ast.Expr) else ""
    job = {each.name: value for each in fields(Settings) if (value := getattr(step, each.name)) != each.default}
    job.update(
        mode=step.mode.value,
        limits=vars(step.limits),
        statements=statements,
        expression=expression,
        compiled=_compiled(compile_case, step.setup, statements, expression, step.names),
        bound=tuple(name for text in (step.setup, statements) for each in outline(text) for name in each.binds),
        function=step.function if uses_function else "",
        files=tuple(file.name for file in step.files),
        layout=hash((step.file, step.files, step.writes, step.absent)),
        given_classes=tuple(node.name for node in classes),
        values=marshal.dumps([read_literal(value) for value in step.values], MARSHAL_VERSION),
    )
    if step.replier:
        job["replies"] = True
    if step.session:
        job["session"] = tuple(_rewritten(line, step.function) for line in step.session)
    packed = _packed[step] = marshal.dumps(job)
    return packed


def _rewritten(source: str, function: str) -> str:
    _rewrite_calls(tree := ast.parse(source), function)
    return ast.unparse(tree)


def _rewrite_calls(tree: ast.AST, function: str) -> None:
    for node in list(ast.walk(tree)):
        match node:
            case ast.Call(ast.Name(name)) if name == function:
                node.func = _spied(node.func)
            case ast.Call():
                _rewrite_arguments(node, function)
                node.func = _callable(node.func)
            case ast.Compare(ast.Call(ast.Name("type")), _, kinds):
                node.comparators = [*map(_callable, kinds)]


def _rewrite_arguments(call: ast.Call, function: str) -> None:
    """Rewrite those of a call's arguments that must be functions or classes."""

    def called(node: ast.expr) -> ast.expr:
        return _spied(node) if isinstance(node, ast.Name) and node.id == function else _callable(node)

    match call:
        case ast.Call(ast.Name("isinstance"), [_, kinds]):
            call.args[1] = _callable(kinds)
        case ast.Call(ast.Name("map" | "filter"), [first, *_]):
            call.args[0] = called(first)
        case ast.Call(ast.Name("sorted" | "min" | "max") | ast.Attribute(attr="sort")):
            for keyword in (each for each in call.keywords if each.arg == "key"):
                keyword.value = called(keyword.value)


def _spied(function: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(SPY, ast.Load()), [function], [])


def _callable(node: ast.expr) -> ast.expr:
    """The name, or else its builtin: a driver's `sum = 0` must not break `sum(…)`, but a `def sum` is meant."""
    match node:
        case ast.Tuple(items):
            return ast.Tuple([*map(_callable, items)], ast.Load())
        case ast.Name(name) if name in _OFTEN_REBOUND:
            return ast.parse(f"{name} if __builtins__.callable({name}) else __builtins__.{name}", mode="eval").body
    return node
