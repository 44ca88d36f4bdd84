"""A recording's events as calls, loops and lines. Each has the positions of the events that start and end it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.model.files import Source
from grader.model.recording import Function, Recording
from grader.pipeline.traces.statements import Statement, Statements
from grader.sandbox.child.protocol import END, FIRST_CALL, GAP, RAISE, RETURN, UNWIND, YIELD

_ROUNDS_BEFORE_A_GAP = 2


@dataclass(eq=False, slots=True)
class Line:
    statement: Statement
    start: int
    end: int
    calls: "list[Call]" = field(default_factory=list)
    error: int | None = None
    """The event at which it raised."""
    next_line: int = 0


@dataclass(eq=False, slots=True)
class Loop:
    head: Statement
    rounds: "list[list[Line | Loop]]"

    @property
    def start(self) -> int:
        return self.rounds[0][0].start

    @property
    def end(self) -> int:
        return self.rounds[-1][-1].end


class Gap(NamedTuple):
    """What was not recorded of a long call. Only the line that ended the call comes after it."""

    start: int
    end: int


@dataclass(eq=False, slots=True)
class Call:
    function: Function
    start: int
    end: int
    ending: int = END
    body: list[Line | Loop] = field(default_factory=list)
    last: Line | None = None
    has_returned: bool = False
    """A `return` statement has run."""
    tallest: "Call | None" = None
    """The last of its own calls that goes deepest."""
    height: int = 1
    open_loops: list[Loop] = field(default_factory=list)
    gap: Gap | None = None
    """It comes between `body` and `last`."""

    @property
    def is_lambda(self) -> bool:
        return self.function.name.endswith("<lambda>")


class Tree:
    def __init__(self, recording: Recording, sources: Sequence[Source]) -> None:
        """Raises ValueError if the events could not have come from these sources."""
        self.calls: list[Call] = []
        """Those that the case made."""
        self.lines: list[Line] = []
        self._stack: list[Call] = []
        self._sources = {source.name: source for source in sources}
        self._statements: dict[str, Statements] = {}
        self._end = len(recording.path) - 1
        try:
            for at, event in enumerate(recording.path[:-1]):
                if event > 0:
                    self._line(self._stack[-1], event, at)
                elif event <= FIRST_CALL:
                    self._stack.append(Call(recording.functions[FIRST_CALL - event], at, self._end))
                elif event in (RETURN, YIELD, UNWIND):
                    self._leave(event, at)
                elif event == GAP:
                    _make_gap(self._stack[-1], at)
                elif event == RAISE and (line := self._stack[-1].last):
                    line.error = at
        except LookupError:
            raise ValueError("events that are out of order") from None
        self.unfinished = list(self._stack)
        """The calls that had not ended, outermost first."""
        while self._stack:
            self._leave(END, self._end)

    def _line(self, call: Call, number: int, at: int) -> None:
        file, last = call.function.file, call.last
        if file not in self._statements:
            self._statements[file] = Statements(self._sources[file])
        statement = self._statements[file].at(number)
        if call.gap:
            call.last = Line(statement, at, self._end)
            return
        if last and (statement.takes_in(last.statement) or call.is_lambda):
            return
        if last:
            last.end, last.next_line = at, number
        call.last = line = Line(statement, at, self._end)
        call.has_returned |= statement.returns
        self.lines.append(line)
        loops, wanted = call.open_loops, () if call.is_lambda else statement.loops
        while loops and (len(loops) > len(wanted) or loops[-1].head is not wanted[len(loops) - 1]):
            _close_loop(call)
        if loops and len(loops) == len(wanted) and _starts_round(statement, loops[-1]):
            loops[-1].rounds.append([])
        for head in wanted[len(loops) :]:
            _block(call).append(loop := Loop(head, [[]]))
            loops.append(loop)
        _block(call).append(line)

    def _leave(self, ending: int, at: int) -> None:
        call = self._stack.pop()
        call.ending, call.end = ending, at
        if call.last is None:
            return  # A generator that was only closed.
        call.last.end = at
        while call.open_loops and ending != END:
            _close_loop(call)
        if not self._stack:
            self.calls.append(call)
        elif line := (caller := self._stack[-1]).last:
            line.calls.append(call)
            if call.height + 1 >= caller.height:
                caller.height, caller.tallest = call.height + 1, call


def _make_gap(call: Call, end: int) -> None:
    """Leave out the line that was under way, and all but the first rounds of a loop that it was in."""
    start = call.last.start if call.last else call.start
    long = next((each for each in call.open_loops if len(each.rounds) > _ROUNDS_BEFORE_A_GAP), None)
    if long:
        start = long.rounds[_ROUNDS_BEFORE_A_GAP][0].start
    _cut_off(call.body, start)
    call.gap, call.open_loops, call.tallest, call.height = Gap(start, end), [], None, 1
    call.has_returned = True  # It can't be said that none did.


def _cut_off(items: list[Line | Loop], start: int) -> None:
    items[:] = [each for each in items if each.start < start]
    if items and isinstance(loop := items[-1], Loop):
        loop.rounds = [each for each in loop.rounds if each[0].start < start]
        _cut_off(loop.rounds[-1], start)


def _block(call: Call) -> list[Line | Loop]:
    return call.open_loops[-1].rounds[-1] if call.open_loops else call.body


def _starts_round(statement: Statement, loop: Loop) -> bool:
    """Python may not stop at the head of a loop that has no condition."""
    last = loop.rounds[-1][-1]
    after_head = isinstance(last, Line) and last.statement is loop.head
    return statement is loop.head or (statement.location.line == loop.head.body.start and not after_head)


def _close_loop(call: Call) -> None:
    """End the innermost loop. Its last look at its head, after which it stops, is no round."""
    loop = call.open_loops.pop()
    match loop.rounds[-1]:
        case [Line() as line] if line.statement is loop.head:
            loop.rounds.pop()
            block = _block(call)
            block[-1:] = [loop, line] if loop.rounds else [line]
