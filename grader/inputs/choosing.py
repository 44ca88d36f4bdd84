"""From many valid inputs, the ones most likely to find a bug."""

import ast
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from random import Random
from typing import Any

from grader.formats.literals import write_literal
from grader.formats.syntax_trees import parse
from grader.inputs.neighbours import Size, arguments_of, nearby, size, walk

_MOST_PARTS_PROPOSED = 10_000


@dataclass(frozen=True)
class _Candidate:
    arguments: tuple[Any, ...]
    size: Size
    result: str
    """The kind of result that the reference gives."""
    features: frozenset[Hashable]


def constants_in(sources: Iterable[str]) -> list[object]:
    """The numbers and short strings written in some code: where its boundaries are likely to be."""
    found: dict[str, object] = {}
    for tree in filter(None, map(parse, sources)):
        for node in ast.walk(tree):
            match node:
                case ast.Constant(int() | float() | str() as value) if len(repr(value)) < 20:
                    found[repr(value)] = value
                case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                    found[repr(-number)] = -number
    return list(found.values())


class InputPool:
    def __init__(self, constants: Sequence[object], seed: int) -> None:
        self._constants = constants
        self._edges = {each + step for each in constants if isinstance(each, int | float) for step in (-1, 0, 1)}
        self._edges |= {-1, 0, 1}
        self._random = Random(seed)
        self._candidates: dict[str, _Candidate] = {}
        self._proposed: set[str] = set()

    def add(self, literals: Sequence[str], traces: Sequence[tuple[str, list[str]]] | None) -> None:
        for literal, (result, jumps) in zip(literals, traces or [("", [])] * len(literals), strict=True):
            arguments = arguments_of(literal)
            shapes = list(self._shapes(arguments))
            features = frozenset([*jumps, *shapes, *((result, shape) for shape in shapes)])
            self._candidates[literal] = _Candidate(arguments, size(arguments), result, features)

    def _shapes(self, arguments: tuple[Any, ...]) -> Iterator[Hashable]:
        leaves = [[repr(part) for _, part in walk(each) if isinstance(part, int | float | str)] for each in arguments]
        for position, argument in enumerate(arguments):
            if isinstance(argument, int | float):
                yield position, argument if argument in self._edges else "positive" if argument > 0 else "negative"
            elif hasattr(argument, "__len__"):
                yield position, "length", min(len(argument), 8 + len(argument).bit_length())
                yield position, "most alike", min(max(Counter(leaves[position]).values(), default=0), 4)
            else:
                yield position, repr(argument)
            yield from ((position, shared) for shared in _sharing(leaves, position))

    def propose(self, count: int) -> list[str]:
        """New inputs, which may not be valid, near to those that do something rare."""
        candidates = list(self._candidates.values())
        rarity = Counter(feature for each in candidates for feature in each.features)
        results = Counter(each.result for each in candidates)
        weights = [1 / min(rarity[f] for f in each.features) / results[each.result] ** 0.5 for each in candidates]
        mean_parts = sum(each.size[0] for each in candidates) // len(candidates)
        origins = self._random.choices(candidates, weights, k=min(count, 1 + _MOST_PARTS_PROPOSED // mean_parts))
        varied = [nearby(each.arguments, self._constants, self._random) for each in origins]
        near = map(write_literal, [*varied, *self._at_edges(origins)])
        fresh = [each for each in dict.fromkeys(near) if each not in self._candidates and each not in self._proposed]
        self._proposed.update(fresh)
        return fresh

    def _at_edges(self, origins: Sequence[_Candidate]) -> Iterator[tuple[Any, ...]]:
        """Each numeric argument at each boundary, which chance alone would often miss."""
        for edge, origin in zip(sorted(self._edges), origins, strict=False):
            for position, old in enumerate(origin.arguments):
                if type(old) is type(edge) or (type(old) is float and abs(edge) < 1e300):
                    yield *origin.arguments[:position], type(old)(edge), *origin.arguments[position + 1 :]

    def choose(self, count: int, spare: int) -> tuple[list[str], list[str]]:
        """The inputs to mark from, and the smallest of the rest, each smallest first."""
        ordered = sorted(self._candidates.values(), key=lambda each: each.size)
        chosen = {each.size[-1] for each in ordered[: 1 + count // 8]}
        for source, until in ((_novel(ordered), count // 2), (_spread(ordered), count)):
            unchosen = (each.size[-1] for each in source if each.size[-1] not in chosen)
            chosen.update(islice(unchosen, max(0, until - len(chosen))))
        literals = [each.size[-1] for each in ordered]
        return [each for each in literals if each in chosen], [each for each in literals if each not in chosen][:spare]


def _sharing(leaves: Sequence[list[str]], position: int) -> Iterator[tuple[int, bool, bool]]:
    """Which other arguments hold this one's first value, and whether at their start or end."""
    for other in range(len(leaves)):
        if other != position and leaves[position] and (first := leaves[position][0]) in leaves[other]:
            yield other, first == leaves[other][0], first == leaves[other][-1]


def _novel(ordered: Sequence[_Candidate]) -> Iterator[_Candidate]:
    """The smallest input with each feature, in an order that spreads over all sizes if only some are taken."""
    seen: set[Hashable] = set()
    novel = []
    for each in ordered:
        if not each.features <= seen:
            seen |= each.features
            novel.append(each)
    return _evenly(novel)


def _spread(ordered: Sequence[_Candidate]) -> Iterator[_Candidate]:
    """Each kind of result in turn, so that a rare True is as well tested as a common False."""
    groups = defaultdict(list)
    for each in ordered:
        groups[each.result].append(each)
    return filter(None, chain.from_iterable(zip_longest(*map(_evenly, groups.values()))))


def _evenly(ordered: Sequence[_Candidate]) -> Iterator[_Candidate]:
    """The last, the middle, the quarters, the eighths and so on."""
    bits = len(ordered).bit_length()
    return (ordered[-1 - index] for index in sorted(range(len(ordered)), key=lambda at: f"{at:0{bits}b}"[::-1]))
