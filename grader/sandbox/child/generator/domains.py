"""Could these strategies have given this input? Hypothesis can't be asked, and takes long to import.

So each strategy's source is evaluated with stand-ins that recognise values instead of drawing them. The answer is
True, False or None for "can't tell", and True is never a guess: an input shown to a student must be a fair one.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any, Optional

from .scope import Expression, read

Answer = Optional[bool]
Many = Any


class Domain:
    def __init__(self, holds: Callable[[Any], Answer]) -> None:
        self.holds = holds

    def __or__(self, other: Domain) -> Domain:
        return one_of(self, other)

    def filter(self, condition: Callable[[Any], object]) -> Domain:
        return Domain(lambda value: self.holds(value) and bool(condition(deepcopy(value))))

    def map(self, function: Callable[[Any], object]) -> Domain:
        """Guess what was mapped: that undoes `sorted`, `tuple`, `"".join` and their like."""

        def gives(guess: Callable[[Any], Any], value: Any) -> bool:
            try:
                source = guess(deepcopy(value))
                return bool(self.holds(source)) and _same(function(source), value)
            except Exception:
                return False

        guesses = (lambda value: value, list, tuple, set, str.split, int, lambda value: list(value.items()))
        return Domain(lambda value: any(gives(guess, value) for guess in guesses) or None)

    def flatmap(self, function: object) -> Domain:
        return _unknown()


def _unknown(*arguments: object, **options: object) -> Domain:
    return Domain(lambda value: None)


def _same(one: object, other: object) -> bool:
    return type(one) is type(other) and repr(one) == repr(other)


def _all(answers: Iterable[Answer]) -> Answer:
    seen = set(answers)
    return False if False in seen else None if None in seen else True


def _between(number: Any, least: Any, most: Any) -> bool:
    return (least is None or least <= number) and (most is None or number <= most)


def _distinct(items: Iterable[Any]) -> bool:
    listed = list(items)
    return all(item not in listed[:index] for index, item in enumerate(listed))


def one_of(*domains: Any) -> Domain:
    options = list(domains[0]) if len(domains) == 1 and not isinstance(domains[0], Domain) else domains

    def holds(value: Any) -> Answer:
        seen = {option.holds(value) for option in options}
        return True if True in seen else None if None in seen else False

    return Domain(holds)


def sampled_from(elements: Iterable[Any]) -> Domain:
    if isinstance(elements, range):
        return Domain(lambda value: type(value) is int and value in elements)
    options = list(elements)
    return Domain(lambda value: any(_same(value, option) for option in options))


def integers(min_value: Any = None, max_value: Any = None) -> Domain:
    return Domain(lambda value: type(value) is int and _between(value, min_value, max_value))


def floats(
    min_value: Any = None,
    max_value: Any = None,
    *,
    allow_nan: bool | None = None,
    allow_infinity: bool | None = None,
    allow_subnormal: bool | None = None,
    exclude_min: bool = False,
    exclude_max: bool = False,
) -> Domain:
    def holds(value: Any) -> bool:
        if type(value) is not float:
            return False
        if math.isnan(value):
            return allow_nan is not False and min_value is None and max_value is None
        return _between(value, min_value, max_value) and not (
            (math.isinf(value) and allow_infinity is False)
            or (0 < abs(value) < 2.3e-308 and allow_subnormal is False)
            or (repr(value) == "-0.0" and min_value == 0)
            or (exclude_min and value == min_value)
            or (exclude_max and value == max_value)
        )

    return Domain(holds)


def characters(*, min_codepoint: Any = None, max_codepoint: Any = None, categories: Many = None) -> Domain:
    from unicodedata import category

    return Domain(
        lambda value: (
            type(value) is str
            and len(value) == 1
            and _between(ord(value), min_codepoint, max_codepoint)
            and (categories is None or category(value).startswith(tuple(categories)))
        )
    )


def _collection(kind: type, elements: Domain, min_size: int, max_size: int | None) -> Domain:
    return Domain(
        lambda value: (
            type(value) is kind and _between(len(value), min_size, max_size) and _all(map(elements.holds, value))  # type: ignore[arg-type, call-overload]
        )
    )


def text(alphabet: Many = None, *, min_size: int = 0, max_size: int | None = None) -> Domain:
    letters = characters() if alphabet is None else alphabet if isinstance(alphabet, Domain) else sampled_from(alphabet)
    return _collection(str, letters, min_size, max_size)


def lists(
    elements: Domain, *, min_size: int = 0, max_size: int | None = None, unique_by: Many = None, unique: bool = False
) -> Domain:
    keys = [lambda item: item] if unique else [unique_by] if callable(unique_by) else unique_by or []
    return _collection(list, elements, min_size, max_size).filter(
        lambda value: all(_distinct(map(key, value)) for key in keys)
    )


def sets(elements: Domain, *, min_size: int = 0, max_size: int | None = None) -> Domain:
    return _collection(set, elements, min_size, max_size)


def dictionaries(keys: Domain, values: Domain, *, min_size: int = 0, max_size: int | None = None) -> Domain:
    shape = _collection(dict, keys, min_size, max_size)
    return Domain(lambda value: shape.holds(value) and _all(map(values.holds, value.values())))


def fixed_dictionaries(mapping: dict[Any, Domain]) -> Domain:
    return Domain(
        lambda value: (
            type(value) is dict
            and value.keys() == mapping.keys()
            and _all(domain.holds(value[key]) for key, domain in mapping.items())
        )
    )


def tuples(*domains: Domain) -> Domain:
    return Domain(
        lambda value: (
            type(value) is tuple
            and len(value) == len(domains)
            and _all(domain.holds(item) for domain, item in zip(domains, value))
        )
    )


def permutations(values: Iterable[Any]) -> Domain:
    items = sorted(map(repr, values))
    return Domain(lambda value: type(value) is list and sorted(map(repr, value)) == items)


def from_regex(regex: Any, *, fullmatch: bool = False) -> Domain:
    import re

    match = re.fullmatch if fullmatch else re.search
    return Domain(lambda value: type(value) is str and bool(match(regex, value)))


_STAND_INS: dict[str, Any] = {
    **dict.fromkeys(("binary", "builds", "complex_numbers", "dates", "deferred", "emails", "recursive"), _unknown),
    **{each.__name__: each for each in (one_of, sampled_from, integers, floats, characters, text, lists, sets)},
    **{each.__name__: each for each in (dictionaries, fixed_dictionaries, tuples, permutations, from_regex)},
    "just": lambda value: sampled_from([value]),
    "none": lambda: sampled_from([None]),
    "booleans": lambda: sampled_from([False, True]),
}


def judge(
    module: dict[str, Any], parts: list[tuple[str, str]], names: list[str], where: str, inputs: list[str], origin: str
) -> list[Answer]:
    """Each input is a tuple in the order of `names`. `origin`, if given, is one that is known to be valid."""
    expressions = [(name, Expression(source, module, _STAND_INS)) for name, source in parts]
    precondition = Expression(where or "True", module, {})
    known = dict(zip(names, read(origin))) if origin else {}

    def valid(values: dict[str, Any]) -> Answer:
        changed = [name for name in names if name not in known or not _same(values[name], known[name])]
        earlier: dict[str, Any] = {}
        for name, expression in expressions:
            value = values[name] if name else tuple(values.values())
            if not name or name in changed or expression.uses(set(changed) & set(earlier)):
                answer: Answer = expression.evaluate(earlier).holds(value)
                if not answer:
                    return answer
            earlier[name] = value
        return bool(precondition.evaluate(values))

    def answer(literal: str) -> Answer:
        try:
            return valid(dict(zip(names, read(literal))))
        except Exception:
            return None  # Such as an option that no stand-in has.

    return [answer(literal) for literal in inputs]
