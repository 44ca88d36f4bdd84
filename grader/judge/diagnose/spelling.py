"""Names that are one slip apart."""

from collections.abc import Iterable

from grader.formats.text import common_start


def near_miss(name: str, candidates: Iterable[str]) -> str:
    """The one candidate that differs only in capitals, underscores or one slip of the keys; or nothing.

    A similarity ratio is too generous here: it takes `get_max` for `get_min`, and `test_area` for `area`.
    """
    others = sorted(set(candidates) - {name})
    plain = _plain(name)
    found = [other for other in others if _plain(other) == plain]
    if not found and 4 <= len(plain) <= 100:
        found = [other for other in others if _one_slip(plain, _plain(other)) and not _is_sibling(name, other)]
    return found[0] if len(found) == 1 else ""


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _one_slip(first: str, second: str) -> bool:
    """A letter added, dropped or changed, or two neighbours swapped."""
    if abs(len(first) - len(second)) > 1:
        return False
    start = common_start(first, second)
    first, second = first[start:], second[start:]
    return first[1:] in (second, second[1:]) or first == second[1:] or first[:2][::-1] + first[2:] == second


def _is_sibling(first: str, second: str) -> bool:
    """Whether they are two names and not one misspelt, as `part1` and `part2` are, or `get_x` and `get_y`."""
    if [c for c in first if c.isdigit()] != [c for c in second if c.isdigit()]:
        return True
    words = set(first.lower().split("_")) ^ set(second.lower().split("_"))
    return all(len(word) == 1 for word in words)
