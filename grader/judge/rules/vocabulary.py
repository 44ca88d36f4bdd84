"""The ways in which a rule can name something, and which uses it then means."""

import builtins
from collections import deque
from collections.abc import Mapping
from enum import Enum, auto
from importlib import import_module
from typing import TypeAlias

from grader.judge.rules.graph import Use

CONSTRUCTS = {
    "for": "a `for` loop",
    "while": "a `while` loop",
    "loop": "a `for` or `while` loop",
    "recursion": "recursion (a function that calls itself, directly or through another)",
    "comprehension": "a comprehension",
    "global": "a `global` statement",
}
BUILT_IN_METHODS = frozenset(name for kind in (list, dict, set, str, deque) for name in dir(kind))
# Courses ask students to write what these modules have, and forbid the ready-made one.
_SHORT_CUTS = ("bisect", "collections", "copy", "functools", "heapq", "itertools", "math", "random", "statistics")


class Spelling(Enum):
    CONSTRUCT = auto()
    IMPORT = auto()
    OUTSIDE = auto()
    """The full name of a built-in, or of something from a library or the spec: `sorted`, `math.sqrt`."""
    LAST_NAME = auto()
    """The same without its module: `sqrt`."""
    ATTRIBUTE = auto()
    """An attribute that is no method of the student's."""
    OWN = auto()
    """A definition of the student's: `push`, `.push`, `Stack.push` or `work.Stack.push`."""
    CALLED = auto()
    """A name that is called, whatever it stands for."""


Used: TypeAlias = tuple[Spelling, str]


def uses_of(rule: str, uses: Mapping[Used, list[Use]], function: str) -> list[Use]:
    """The uses that a rule means. A name that Python has means Python's; any other may also be the student's."""

    def found(name: str, *spellings: Spelling) -> list[Use]:
        return [use for spelling in spellings for use in uses.get((spelling, name), ())]

    if rule in CONSTRUCTS:
        return found(rule, Spelling.CONSTRUCT)
    if rule.startswith("import "):
        return found(rule.split()[-1], Spelling.IMPORT)
    name = rule.removeprefix("builtins.")
    own = [] if is_pythons(name) else found(name, Spelling.OWN)
    if own and (name == function or _is_short_cut(name.removeprefix("."))):
        own = [use.only_if(False) for use in own]
    if name.startswith("."):
        return found(name[1:], Spelling.ATTRIBUTE) + own
    others = () if is_pythons(name) else (Spelling.LAST_NAME, Spelling.CALLED)
    return found(name, Spelling.OUTSIDE, *others) + own


def is_pythons(name: str) -> bool:
    return name[1:] in BUILT_IN_METHODS if name.startswith(".") else hasattr(builtins, name)


def rule_text(rule: str) -> str:
    if rule.startswith("import "):
        return f"the `{rule.split()[-1]}` module"
    return CONSTRUCTS.get(rule) or (f"the `{rule}` method" if rule.startswith(".") else f"`{rule}`")


def _is_short_cut(name: str) -> bool:
    """Whether Python has it ready-made. Under `forbid: [sqrt]`, writing a `sqrt` is most likely what was asked."""
    return name in BUILT_IN_METHODS or any(hasattr(import_module(module), name) for module in _SHORT_CUTS)
