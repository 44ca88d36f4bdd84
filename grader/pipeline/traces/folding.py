"""Chooses which steps to show: of a long loop or a deep recursion, the first and the last rounds."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from grader.model.traces import StepKind, Unit
from grader.pipeline.traces.tree import Call, Line, Loop, Tree
from grader.sandbox.child.protocol import END, RETURN

_WAYS = ((45, 1, 45), (3, 2, 60), (2, 2, 60), (2, 1, 80))
"""How many first rounds and last rounds to keep, if that makes no more than so many steps."""
_WAYS_WHEN_CUT = ((2, 2, 60),)
_MOST_STEPS = 160
_DEEPEST = 12

_Item = TypeVar("_Item", Call, list[Line | Loop])


class Place(NamedTuple):
    """A step that will be shown, before its values are known."""

    kind: StepKind
    depth: int
    until: int
    """The event at which it is over."""
    since: int | None = None
    """The event in the same call whose variables it is compared with."""
    call: Call | None = None
    line: Line | None = None
    round: int = 0
    left_out: int = 0
    unit: Unit | None = None


def fold(tree: Tree, kept: Collection[int], asides: Collection[Call], *, cut: bool) -> list[Place]:
    """The steps to show. Each of the `asides` is one step. No round or call that holds a `kept` event is left out."""
    for first, last, most in _WAYS_WHEN_CUT if cut else _WAYS:
        places = list(islice(_Folder(first, last, kept, asides).calls(tree.calls, ()), most + 1))
        if len(places) <= most:
            return places
    places = list(_Folder(1, 1, kept, asides).calls(tree.calls, ()))
    if len(places) <= _MOST_STEPS + 1:
        return places
    half = _MOST_STEPS // 2
    start, end = places[half - 1].until, places[-half - 1].until
    count = sum(start <= line.start < end for line in tree.lines)
    return [*places[:half], Place(StepKind.FOLD, 0, end, left_out=count, unit=Unit.STEP), *places[-half:]]


class _Folder:
    def __init__(self, first: int, last: int, kept: Collection[int], asides: Collection[Call]) -> None:
        self._first, self._last, self._kept, self._asides = first, last, kept, asides

    def _keeps(self, start: int, end: int) -> bool:
        return any(start <= each < end for each in self._kept)

    def calls(self, calls: Sequence[Call], around: tuple[Call, ...], line: Line | None = None) -> Iterator[Place]:
        """Calls that follow one another, from one line or from the case."""
        depth = _depth(around) + 1 if around else 0
        for at, run in self._runs(calls, lambda call: (call.start, call.end)):
            if line and at:
                yield Place(StepKind.BACK, depth - 1, run[0].start, call=around[-1], line=line)
            if len(run) > 1:
                yield Place(StepKind.FOLD, depth, run[-1].end, left_out=len(run), unit=Unit.CALL)
            elif run[0] in self._asides:
                yield Place(StepKind.FOLD, depth, run[0].end, call=run[0], left_out=1, unit=Unit.CALL)
            else:
                yield from self._deep_call(run[0], around)

    def _runs(
        self, items: Sequence[_Item], span: Callable[[_Item], tuple[int, int]]
    ) -> Iterator[tuple[int, list[_Item]]]:
        """Each item to show, alone, and each run of several to leave out, with its position."""
        run: list[_Item] = []
        for at, item in enumerate(items):
            if self._first <= at < len(items) - self._last and not self._keeps(*span(item)):
                run.append(item)
                continue
            if run:
                yield at - len(run), run
            yield at, [item]
            run = []

    def _deep_call(self, call: Call, around: tuple[Call, ...]) -> Iterator[Place]:
        """The call; or, once a recursion is deep, only the last of the calls that it leads to."""
        repeats = max(Counter(each.function.name for each in (*around, call)).values())
        inner, count = call, 0
        if (repeats > self._first or len(around) >= _DEEPEST) and call.height > self._last + 1:
            while inner.tallest and inner.height > self._last:
                if self._keeps(inner.start, inner.tallest.start) or self._keeps(inner.tallest.end, inner.end):
                    break
                inner, count = inner.tallest, count + 1
        depth = _depth((*around, call))
        if count:
            yield Place(StepKind.FOLD, depth, inner.start, left_out=count, unit=Unit.DEEPER_CALL)
        yield from self._call(inner, (*around, inner))
        if count and call.ending == RETURN:
            yield Place(StepKind.FOLD, depth, call.end, call=call, left_out=count, unit=Unit.RETURN)

    def _call(self, call: Call, around: tuple[Call, ...]) -> Iterator[Place]:
        function, depth = call.function, _depth(around)
        if function.name:
            yield Place(StepKind.RESUME if function.resumed else StepKind.CALL, depth, call.start, call=call)
        yield from self._block(call.body, around)
        said = call.is_lambda or (call.last and call.last.statement.returns)
        if call.gap:
            yield Place(StepKind.FOLD, depth, call.gap.end, call.gap.start, unit=Unit.STEP)
            if call.last and (said or call.ending != RETURN):
                yield Place(StepKind.LINE, depth, call.end, call.last.start, call, call.last)
        if call.ending == RETURN and function.name and not said:
            yield Place(StepKind.END, depth, call.end, call=call)

    def _block(self, items: Sequence[Line | Loop], around: tuple[Call, ...], number: int = 0) -> Iterator[Place]:
        call, depth = around[-1], _depth(around)
        for item in items:
            if isinstance(item, Loop):
                yield from self._loop(item, around)
            elif not item.calls:
                yield Place(StepKind.LINE, depth, item.end, item.start, call, item, number)
            else:
                yield Place(StepKind.LINE, depth, item.calls[0].start, None, call, item, number)
                yield from self.calls(item.calls, around, item)
                if item.calls[-1].ending != END:
                    yield Place(StepKind.BACK, depth, item.end, item.start, call, item)
            number = 0

    def _loop(self, loop: Loop, around: tuple[Call, ...]) -> Iterator[Place]:
        for at, run in self._runs(loop.rounds, lambda items: (items[0].start, items[-1].end)):
            if len(run) > 1:
                span = run[-1][-1].end, run[0][0].start
                yield Place(StepKind.FOLD, _depth(around), *span, left_out=len(run), unit=Unit.ROUND)
            else:
                # A generator's earlier rounds were in other calls, so these can't be numbered.
                yield from self._block(run[0], around, 0 if around[-1].function.resumed else at + 1)


def _depth(around: Sequence[Call]) -> int:
    return len(around) - 1
