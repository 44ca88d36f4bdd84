"""How large a plain value is, and the values near it: smaller ones to shrink to, and others to find bugs with."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import itemgetter
from random import Random
from typing import Any, cast

from grader.formats.literals import read_literal, write_literal

Size = tuple[int, float, str]
Path = tuple[int, ...]
Parts = Sequence[tuple[Path, Any]]
Edits = Sequence[tuple[Path, object]]

_CONTAINERS = (list, tuple, set, dict)
_PLAINEST_CHARACTERS = "abcABC012 "


def arguments_of(literal: str) -> tuple[Any, ...]:
    return cast(tuple[Any, ...], read_literal(literal))


def size(value: object) -> Size:
    """Orders values as a reader would: fewer parts, then plainer numbers and letters. The last item is its literal."""
    parts = [part for _, part in walk(value)]
    count = len(parts) + sum(len(part) for part in parts if isinstance(part, str | bytes))
    return count, sum(map(_oddness, parts)), write_literal(value)


def _oddness(part: object) -> float:
    if isinstance(part, str):
        return sum(_PLAINEST_CHARACTERS.find(each) if each in _PLAINEST_CHARACTERS else 10 + ord(each) for each in part)
    if isinstance(part, bytes):
        return sum(part)
    if isinstance(part, float):
        return min(abs(part), 1e300) + 10 * len(repr(part)) if math.isfinite(part) else 1e301
    if isinstance(part, int):
        return min(2 * abs(part) + 3 * (part < 0), 10**300)
    return 0


def _items(value: Any) -> list[Any]:
    if type(value) is set:
        return sorted(value, key=write_literal)
    return list(value.items() if type(value) is dict else value)


def _rebuilt(like: Any, items: Sequence[Any]) -> Any:
    """A value of the same type, made of the items. Raises TypeError or ValueError if they can't make one."""
    return "".join(items) if isinstance(like, str) else type(like)(items)


def walk(value: object, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """The value and all of its parts, outermost first. A dict's parts are its (key, value) pairs."""
    yield path, value
    if type(value) in _CONTAINERS:
        for index, item in enumerate(_items(value)):
            yield from walk(item, (*path, index))


def _with(value: Any, path: Path, new: object) -> Any:
    if not path:
        return new
    items = _items(value)
    items[path[0]] = _with(items[path[0]], path[1:], new)
    return _rebuilt(value, items)


def _edited(value: object, edits: Edits) -> Iterator[Any]:
    try:
        for path, new in edits:
            value = _with(value, path, new)
    except (TypeError, ValueError, IndexError):
        return
    yield value


def smaller(arguments: tuple[Any, ...]) -> list[Size]:
    """The sizes, and so the literals, of argument tuples that are one edit smaller, smallest first."""
    parts = list(walk(arguments))[1:]
    found = {size(each) for edits in (*_one_part(parts), *_parts_together(parts)) for each in _edited(arguments, edits)}
    limit = size(arguments)
    return [each for each in sorted(found) if each < limit]


def _edited_parts(parts: Parts) -> int:
    """How many parts to try editing. Each edit copies the whole value, so a large one gets few."""
    return 40 if len(parts) <= 80 else 5


def _one_part(parts: Parts) -> Iterator[Edits]:
    numbers = [(path, part) for path, part in parts if type(part) is int]
    for path, part in sorted(parts, key=lambda each: len(each[0]))[: _edited_parts(parts)]:
        for new in _simpler(part):
            yield [(path, new)]
            if len(path) == 1 and hasattr(part, "__len__") and hasattr(new, "__len__") and len(new) < len(part):
                # Another argument may be a position in this one, or its length.
                cut = len(part) - len(new)
                yield from ([(path, new), (at, number - cut)] for at, number in numbers if len(at) == 1)


def _parts_together(parts: Parts) -> Iterator[Edits]:
    """Edits of several parts at once: a fault often needs values to stay equal, in order, or a fixed distance apart."""
    numbers = [(path, part) for path, part in parts if type(part) is int]
    for value in {
        repr(part): part for _, part in parts[: _edited_parts(parts)] if type(part) in (int, float, str)
    }.values():
        equal = [path for path, part in parts if type(part) is type(value) and part == value]
        if len(equal) > 1:
            yield from ([(path, new) for path in equal] for new in _simpler(value))
    for group in (numbers, [each for each in numbers if len(each[0]) > 1]):
        least = min((number for _, number in group), key=abs, default=0)
        yield from ([(path, number - least + new) for path, number in group] for new in _simpler_integers(least))
    for kind, plainest in ((int, (0, 1)), (float, (0.0, 1.0)), (str, ("", "a"))):
        for position in (None, *range(parts[-1][0][0] + 1)):
            alike = [path for path, part in parts if type(part) is kind and position in (None, path[0])]
            yield from ([(path, new) for path in alike] for new in plainest)
    ranks = {number: rank for rank, number in enumerate(sorted({number for _, number in numbers}))}
    yield from ([(path, ranks[number] + start) for path, number in numbers] for start in (0, 1))


def _simpler(part: Any) -> list[Any]:
    if type(part) is bool:
        return [False]
    if type(part) is int:
        return _simpler_integers(part)
    if type(part) is float:
        rounded = [round(part, digits) for digits in (0, 1, 2)] if math.isfinite(part) else []
        whole = _simpler_integers(int(part)) if rounded else [0, 1]
        return [*map(float, whole), 0.5, *rounded, abs(part)]
    if isinstance(part, str):
        return [*_shorter(part), *_plainer_text(part)]
    if isinstance(part, (bytes, *_CONTAINERS)):
        nested = [item for item in _items(part) if type(item) is type(part)] if type(part) is list else []
        return [*_shorter(part), *nested, *_in_order(part)]
    return []


def _simpler_integers(number: int) -> list[int]:
    """Simpler integers, by steps that halve, so that a threshold is reached in a few rounds."""
    far, sign = abs(number), -1 if number < 0 else 1
    steps = [far >> shift for shift in range(1, min(far.bit_length(), 12))]
    round_numbers = [10**power + extra for power in range(1, 7) for extra in (0, 1)]
    nearer = {0, 1, 2, 3, far - 1, far - 2, far // 10, far % 10, *round_numbers, *(far - step for step in steps)}
    return [sign * each for each in sorted(nearer) if 0 <= each < far] + ([1, 2, far] if number < 0 else [])


def _shorter(whole: Any) -> Iterator[Any]:
    items = _items(whole)
    widths = {len(items) >> shift for shift in range(4)} | ({1, 2, 3} if len(items) <= 20 else set())
    for width in sorted(widths - {0}):
        for start in range(0, len(items) - width + 1, 1 if len(items) <= 20 else width):
            yield _rebuilt(whole, items[:start] + items[start + width :])


def _plainer_text(text: str) -> Iterator[str]:
    for old in list(dict.fromkeys(text))[:12]:
        yield from (text.replace(old, new) for new in dict.fromkeys(["a", "b", "A", "0", "1", " ", min(text)]))


def _in_order(part: Any) -> list[Any]:
    return [_rebuilt(part, sorted(part, key=size))] if type(part) in (list, tuple) else []


def nearby(arguments: tuple[Any, ...], constants: Sequence[object], random: Random) -> tuple[Any, ...]:
    """The tuple after one small edit of a kind that shows up bugs: a tie, a near miss, a boundary, another order."""
    parts = list(walk(arguments))[1:]
    if not parts:
        return arguments
    numbers = [(path, part) for path, part in parts if type(part) is int]
    if any(abs(number) > 1000 for _, number in numbers) and random.random() < 0.7:
        return next(_edited(arguments, _tamed(numbers, random)), arguments)
    position = random.randrange(len(arguments))
    path, part = random.choice([each for each in parts if each[0][0] == position])
    if random.random() < 0.3:
        path, part = (position,), arguments[position]
    others = [other for _, other in parts]
    new = _varied(part, random.choice([others, others, list(constants)]), random)
    return next(_edited(arguments, [(path, new)]), arguments)


def _tamed(numbers: Parts, random: Random) -> Edits:
    """Edits that make the integers small, in the same order and with some ties. Unbounded ones are drawn huge."""
    steps = accumulate(random.choice((0, 1, 1, 2)) for _ in numbers)
    start = random.choice((-3, 0, 1))
    return [(path, start + step) for (path, _), step in zip(sorted(numbers, key=itemgetter(1)), steps, strict=True)]


def _varied(part: Any, others: Sequence[Any], random: Random) -> Any:
    alike = [other for other in others if type(other) is type(part)] or [part]
    if type(part) is bool:
        return not part
    if type(part) is int:
        return random.choice([*alike, *alike, part, 0]) + random.choice((-1, 0, 0, 1))
    if type(part) is float:
        numbers = [float(other) for other in others if type(other) in (int, float) and abs(other) < 1e300]
        return random.choice([*numbers, part, 0.0]) + random.choice((-0.5, 0, 0, 0.5))
    if isinstance(part, str) and (len(part) <= 1 or random.random() < 0.5):
        other = random.choice(alike)
        return random.choice([other, other, part + other, part.swapcase(), part + part[-2::-1], part[1:]])
    if isinstance(part, (str, *_CONTAINERS)) and part:
        try:
            return _rebuilt(part, _rearranged(_items(part), random))
        except (TypeError, ValueError):
            pass
    return part


def _rearranged(items: list[Any], random: Random) -> list[Any]:
    index, other = random.randrange(len(items)), random.randint(0, len(items))
    item = items[index]
    ordered = sorted(items, key=lambda each: each if type(each) in (int, float, str) else size(each))
    return random.choice(
        [
            [*items[:index], item, *items[index:]],
            [*items[:index], item, item, *items[index:]],
            [*items[:other], item, *items[other:]],
            [*items[:other], _varied(item, items, random), *items[other:]],
            [*items, _varied(ordered[-1], (), random)],
            items[:index] + items[index + 1 :],
            items[:index],
            random.sample(items, len(items)),
            random.choice([ordered, ordered[::-1]]),
        ]
    )
