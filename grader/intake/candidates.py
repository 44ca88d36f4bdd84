"""What can be told about a hand-in's files as answers, from their names and their text."""

import re
from collections.abc import Callable, Iterable

from grader.intake import limits
from grader.intake.items import Item
from grader.intake.sources import Reader
from grader.intake.wanted import Wanted, is_test, looks_like_python, stem_of, words_of

_SET_ASIDE = {"old", "bak", "backup", "backups", "archive", "draft", "starter", "template", "skeleton", "build"}


class Candidates:
    def __init__(self, items: list[Item], wanted: list[Wanted], reader: Reader) -> None:
        self.items, self.wanted, self._text = items, wanted, reader.text

    def claimants(self, item: Item) -> list[Wanted]:
        """What the file's name says that it answers."""
        if exact := [want for want in self.wanted if want.matches(item.name)]:
            return [want for want in exact if not want.is_glob] or exact
        near = [want for want in self.wanted if want.resembles(item.base)]
        return [want for want in near if not any(want.stem in it.stem and want.stem != it.stem for it in near)]

    def named(self, want: Wanted) -> tuple[list[Item], list[Item]]:
        """Those with the right name, and those with a near one."""
        claimed = [item for item in self.items if _may_be_source(item) and want in self.claimants(item)]
        near = [it for it in claimed if not want.matches(it.name)]
        exact = [it for it in claimed if want.matches(it.name)]
        return exact, [it for it in near if looks_like_python(it.base) or self.defines(it, want)]

    def spare(self, taken: Iterable[Item]) -> list[Item]:
        """Those that no `file` claims."""
        taken = set(taken)
        spare = [it for it in self.items if _may_be_source(it) and it not in taken and not self.claimants(it)]
        return sorted(spare, key=lambda item: not looks_like_python(item.base))[: limits.SEARCHED_FILES]

    def is_unreadable(self, item: Item) -> bool:
        return self._text(item) is None

    def defines(self, item: Item, want: Wanted) -> bool:
        return want.is_defined_in(self._text(item) or "")

    def is_work(self, item: Item, want: Wanted) -> bool:
        """Not empty, and not the untouched starter. What can't be read may well be work."""
        text = self._text(item)
        return text is None or (bool(text.strip()) and not want.is_starter(text))

    def is_attempt(self, item: Item, want: Wanted) -> bool:
        """Work, and on this task."""
        text = self._text(item)
        return text is None or (self.is_work(item, want) and want.is_mentioned_in(text))

    def identity(self, item: Item) -> object:
        """Equal for two files that don't differ."""
        text = self._text(item)
        return item if text is None else text.rstrip()

    def imported_by(self, items: Iterable[Item]) -> set[str]:
        texts = "\n".join(self._text(item) or "" for item in items)
        return set(re.findall(r"\w+", " ".join(re.findall(r"^[ \t]*(?:import|from) .*", texts, re.MULTILINE))))

    def narrow(self, want: Wanted, items: list[Item]) -> list[Item]:
        """Without those that are plainly not the answer, and with one of each set of copies."""
        if len(items) < 2:
            return items
        items = _preferring(items, lambda it: self.is_work(it, want))
        items.sort(key=lambda it: (not want.matches(it.name), len(it.name), it.name))
        first = items[0]
        items = [item for item in items if not _is_set_aside(item, first, want)]
        items = _preferring(items, lambda it: not is_test(it.base))
        if any(self.defines(item, want) for item in items):
            items = [it for it in items if want.is_named(it.base) or self.defines(it, want) or self.is_unreadable(it)]
        helpers = self.imported_by(items)
        items = _preferring(items, lambda it: want.is_named(it.base) or stem_of(it.base) not in helpers)
        distinct = {self.identity(item): item for item in reversed(items)}
        return sorted(distinct.values(), key=lambda item: item.name)


def _preferring(items: list[Item], is_better: Callable[[Item], bool]) -> list[Item]:
    return list(filter(is_better, items)) or list(items)


def _may_be_source(item: Item) -> bool:
    return item.suffix in (".txt", "") or looks_like_python(item.base)


def _is_set_aside(item: Item, original: Item, want: Wanted) -> bool:
    """`backup/lists.py` or `lists_old.py` beside `lists.py`. But `old/` beside `new/` is for a person to judge."""
    if not want.matches(original.name) or not item.name.startswith(original.folder):
        return False
    path = (item.folder if want.is_glob else item.name).removeprefix(original.folder)
    return not _SET_ASIDE.isdisjoint(set(words_of(path)) - set(words_of(original.base)))
