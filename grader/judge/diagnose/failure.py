"""One failed case, joined to the student's source."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from grader.formats.syntax_trees import statements_of
from grader.judge.diagnose.code import Block, N, ParsedFile, T, read_file, within
from grader.judge.endings import error_location
from grader.judge.equality import same
from grader.judge.evidence import Evidence
from grader.model.observation import Argument, Call, Error
from grader.model.results import Channel, Note
from grader.model.spec import CaseKind
from grader.model.values import Kind, Node, Value, nodes_in

_MOST_REACHED = 30
_ARITY = re.compile(r"([\w.<>]+)\(\) (?:missing \d+ required positional|takes (?:from \d+ to )?\d+ positional)")


@dataclass(frozen=True)
class Raised:
    """An exception that Python itself raised on a line of the student's."""

    error: Error
    block: Block
    line: int

    def nodes(self, kind: type[N]) -> list[N]:
        """Those of this kind on its line."""
        return self.block.on(self.line, kind)

    @property
    def lacks_input(self) -> bool:
        """Whether `input()` found no line. An empty file makes `pickle` raise the same class of error."""
        return self.type == "EOFError" and self.error.message.startswith("EOF when reading")

    @property
    def shares_line(self) -> bool:
        """Whether the line is such as `a; b`, so that it is not known which statement failed."""
        return sum(not hasattr(each, "body") for each in self.nodes(ast.stmt)) > 1

    def note(self, kind: str, message: str, *cause: str) -> Note:
        return self.block.file.on_line(kind, self.line, message, *cause)

    @property
    def type(self) -> str:
        return self.error.types[0]


class FailedCase:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.outcome = evidence.outcome
        self.expected = evidence.expected
        self.main = read_file(evidence.main, True)

    def file(self, name: str) -> ParsedFile | None:
        if name == self.evidence.main.name:
            return self.main
        return next((read_file(source, False) for source in self.evidence.sources if source.name == name), None)

    def same(self, expected: Value, got: Value) -> bool:
        return same(expected, got, self.evidence.case.compare)

    def failed_on(self, channel: Channel) -> bool:
        return any(finding.channel is channel for finding in self.evidence.findings)

    @cached_property
    def test(self) -> list[ast.stmt]:
        return _statements(self.evidence.test)

    @cached_property
    def function(self) -> Block | None:
        """The function that the case is about."""
        return self.main.function(self.evidence.task.function or self._called_last)

    @property
    def reached(self) -> tuple[Block, ...]:
        """The functions and methods of the task's file that the case can lead to, and a program's top level."""
        return self._reach[0]

    @property
    def named(self) -> set[str]:
        """The names and attributes that the case and those blocks use."""
        return self._reach[1]

    @cached_property
    def _reach(self) -> tuple[tuple[Block, ...], set[str]]:
        is_program = self.evidence.case.kind is CaseKind.PROGRAM
        return _reached(self.main, None if is_program else _named_by_case(self.evidence.test))

    def found(self, search: Callable[[Block], Iterable[T]]) -> Iterator[T]:
        """What a search of the source finds in all that the case reaches."""
        return (each for block in self.reached for each in block.found(search))

    def passed(self, block: Block) -> dict[str, Value]:
        """What the case's one call passed for each parameter that is given no other value."""
        return self._passed if block is self.function else {}

    @cached_property
    def _passed(self) -> dict[str, Value]:
        function, calls = self.function, self.outcome.calls
        if not function or len(calls) != 1:
            return {}
        arguments = ((name, self.argument(calls[0], name)) for name in function.parameters)
        return {name: each.before for name, each in arguments if each and name not in function.stores}

    @cached_property
    def wanted_text(self) -> str:
        """All the text that the case should return, print or write."""
        expected = self.expected
        return _all_text(expected.value, expected.printed or expected.sample, expected.written)

    @cached_property
    def got_text(self) -> str:
        return _all_text(self.outcome.value, self.outcome.printed, self.outcome.written)

    @cached_property
    def wrong_sequences(self) -> list[tuple[Value, Value]]:
        """What was wanted and what came, for a wrong result and for each argument that should change."""
        pairs = [(self.expected.value, self.outcome.value)] if self.wrong_result else []
        for call, afters in zip(self.outcome.calls, self.expected.afters, strict=False):
            passed = {argument.key: argument.after for argument in call.arguments}
            pairs += [(wanted, passed.get(self.expected.parameters.index(n), passed.get(n))) for n, wanted in afters]
        return [(wanted, got) for wanted, got in pairs if length(wanted) is not None and not self.same(wanted, got)]

    @cached_property
    def wrong_result(self) -> bool:
        """Whether the case's value is wrong, and is just what that function returned."""
        function = self.function
        return function is not None and function.name == self._called_last and self.failed_on(Channel.VALUE)

    @cached_property
    def raised(self) -> Raised | None:
        error, location = self.outcome.error, error_location(self.outcome)
        if not error or not location:
            return None
        file = self.file(location.file)
        block = file.block_at(location.line) if file else None
        if not block or any(isinstance(node, ast.Raise | ast.Assert) for node in block.on(location.line, ast.stmt)):
            return None
        return Raised(error, block, location.line)

    def argument(self, call: Call, parameter: str) -> Argument | None:
        """What a call passed for a parameter, named as the student names it."""
        parameters = self.function.parameters if self.function else []
        position = parameters.index(parameter) if parameter in parameters else None
        return next((each for each in call.arguments if each.key in (position, parameter)), None)

    @cached_property
    def _called_last(self) -> str:
        match self.test:
            case [*_, ast.Expr(ast.Call(ast.Name(name)))]:
                return name
        return ""


@lru_cache(maxsize=512)
def _statements(test: str) -> list[ast.stmt]:
    """A case's statements. A whole class runs the same few cases, so they have a cache of their own."""
    return statements_of(test)


@lru_cache(maxsize=512)
def _named_by_case(test: str) -> frozenset[str]:
    return frozenset(_named([node for statement in _statements(test) for node in ast.walk(statement)]))


@lru_cache(maxsize=32)
def _reached(file: ParsedFile, by_case: frozenset[str] | None) -> tuple[tuple[Block, ...], set[str]]:
    blocks, named = ([file.top], _named(file.top.nodes)) if by_case is None else ([], set(by_case))
    waiting = list(file.definitions.values())
    while len(blocks) < _MOST_REACHED:
        node = next((each for each in waiting if each.name in named or each.name.startswith("__")), None)
        if node is None:
            break
        waiting.remove(node)
        block = file.block(node)
        waiting += {each.name: each for each in block.all(ast.FunctionDef)}.values()
        if isinstance(node, ast.ClassDef):
            named |= _named(within(node.bases))
        elif not node.decorator_list:
            blocks.append(block)
            named |= _named(block.nodes) - {*block.parameters, *block.stores} | block.reads.keys() - block.bound
    return tuple(blocks), named


def _named(nodes: list[ast.AST]) -> set[str]:
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    return names | {node.attr for node in nodes if isinstance(node, ast.Attribute)}


def _all_text(value: Value, printed: str, written: tuple[tuple[str, str | None], ...]) -> str:
    inside = (item for node in nodes_in([value]) for item in node.items)
    parts = (value, *inside, printed, *(text for _, text in written))
    return "\0".join(part for part in parts if isinstance(part, str))


def misfit_call(error: Error) -> tuple[str, str]:
    """The class, if any, and the function that was called with too many or too few values; or two empty strings."""
    found = _ARITY.match(error.message) if error.types[0] == "TypeError" else None
    owner, _, name = found[1].rpartition(".") if found else ("", "", "")
    return owner, name


def unknown_name(error: Error) -> str:
    """The name that a NameError or an UnboundLocalError is about."""
    found = re.search(r"'(\w+)'", error.message) if "NameError" in error.types else None
    return found[1] if found else ""


def length(value: Value) -> int | None:
    """The length of a list, tuple or string."""
    if isinstance(value, Node):
        return len(value.items) if value.kind in (Kind.LIST, Kind.TUPLE) else None
    return len(value) if isinstance(value, str) else None
