"""Finds the loop or recursion that a cut run was in, and what stayed the same in it."""

import ast
from collections import Counter
from collections.abc import Collection, Sequence

from grader.model.files import Location
from grader.model.recording import Binding, Recording
from grader.model.traces import Repetition, Unit, Variable
from grader.pipeline.traces.changes import parameters
from grader.pipeline.traces.statements import names_in
from grader.pipeline.traces.tree import Line, Loop, Tree

_FEWEST = 8
_MOST_NAMES = 6


def repetition(tree: Tree, recording: Recording) -> Repetition | None:
    seen = recording.snapshots
    loop = max(
        (each for call in tree.unfinished for each in call.open_loops), key=lambda it: len(it.rounds), default=None
    )
    commonest = Counter(call.function for call in tree.unfinished).most_common(1)
    calls = [call for function, _ in commonest for call in tree.unfinished if call.function == function]
    if loop and len(loop.rounds) >= max(len(calls), _FEWEST):
        states = [seen[items[0].start].variables for items in loop.rounds]
        return _over(states, Unit.ROUND, loop.head.location, _tested(loop))
    if len(calls) >= _FEWEST and (line := calls[-2].last):
        return _over([parameters(call, seen[call.start]) for call in calls], Unit.CALL, line.statement.location, None)
    return None


def _tested(loop: Loop) -> set[str]:
    """The names in its condition; or, if it has none, in the conditions that its last whole round met."""
    ran = [each.statement for each in loop.rounds[-2] if isinstance(each, Line)]
    statements = () if loop.head.is_for else [loop.head] if loop.head.test else ran
    return names_in((each.test for each in statements if each.test), ast.Load)


def _over(
    states: Sequence[Sequence[Binding]], unit: Unit, location: Location, names: Collection[str] | None
) -> Repetition:
    """`states` has the variables at the start of each round. A search may get on for a while before it sticks."""
    since = {}
    for binding in states[-1]:
        since[binding] = next((at + 1 for at in reversed(range(len(states))) if binding not in states[at]), 0)
    steady = [each for each, at in since.items() if at <= len(states) // 2]
    same = [each for each in steady if each.whole and (names is None or each.name in names)][:_MOST_NAMES]
    return Repetition(
        unit,
        location,
        len(states),
        tuple(Variable(each.name, each.text) for each in same),
        1 + max((since[each] for each in same), default=0),
        tuple(each.name for each in since if each not in steady)[:_MOST_NAMES],
    )
