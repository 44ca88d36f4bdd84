"""What can be told about a hand-in's files as answers, from their names and their code."""

import ast
from collections.abc import Callable, Iterable
from operator import gt

from grader.formats.outline import Statement, defined_names
from grader.formats.tokens import code_tokens
from grader.intake import limits
from grader.intake.bundle_files import original_of
from grader.intake.effort import Effort, effort_on, new_statements
from grader.intake.items import Item
from grader.intake.sources import Reader
from grader.intake.wanted import Wanted, is_test, looks_like_python, stem_of, words_of

_SET_ASIDE = {"old", "bak", "backup", "backups", "archive", "draft", "starter", "template", "skeleton", "build"}


class Candidates:
    def __init__(self, items: list[Item], wanted: list[Wanted], reader: Reader) -> None:
        self.items, self.wanted, self._text = items, wanted, reader.text
        self._reader, self._statements = reader, reader.statements
        self._modules = {stem_of(item.base) for item in items if looks_like_python(item.base)}

    def claimants(self, item: Item) -> list[Wanted]:
        """The wanted files that the item's name says it answers."""
        name = original_of(item.name) or item.name
        if exact := [want for want in self.wanted if want.matches(name)]:
            return [want for want in exact if not want.is_glob] or exact
        near = [want for want in self.wanted if want.resembles(item.base)]
        return [want for want in near if not any(want.stem in it.stem and want.stem != it.stem for it in near)]

    def named(self, want: Wanted) -> tuple[list[Item], list[Item]]:
        """The files with the right name, and those with a near one."""
        claimed = [item for item in self.items if _may_be_source(item) and want in self.claimants(item)]
        near = [it for it in claimed if not want.matches(it.name)]
        exact = [it for it in claimed if want.matches(it.name)]
        return exact, [it for it in near if looks_like_python(it.base) or self.defines(it, want)]

    def spare(self, taken: Iterable[Item]) -> list[Item]:
        """The sources that are not taken, and whose names fit no wanted file."""
        taken = set(taken)
        spare = [it for it in self.items if _may_be_source(it) and it not in taken and not self.claimants(it)]
        return sorted(spare, key=lambda item: not looks_like_python(item.base))[: limits.SEARCHED_FILES]

    def is_unreadable(self, item: Item) -> bool:
        return self._text(item) is None

    def defines(self, item: Item, want: Wanted) -> bool:
        """Whether it has a wanted function or class itself, not by an import; or, for a file of tests, a test."""
        text = self._text(item) or ""
        # Only a shortcut: a hand-in may hold hundreds of files, and one that never spells a name can't define it.
        if text.isascii() and not any(name in text for name in (["test"] if want.is_tests else want.names)):
            return False
        if want.is_tests:
            return any(name.text.startswith("test") for name in defined_names(code_tokens(text)))
        return any(not want.names.isdisjoint(_own_functions(each)) for each in self._statements(item))

    def is_work(self, item: Item, want: Wanted) -> bool:
        """Whether it has code that the starter lacks, and does more than `%run` a file. An unreadable one may."""
        if self.is_unreadable(item):
            return True
        statements = self._statements(item)
        if self._reader.decoded(item).runs:
            statements = tuple(each for each in statements if not isinstance(each.tree, ast.Import | ast.ImportFrom))
        return new_statements(statements, want.starter) > 0

    def is_attempt(self, item: Item, want: Wanted) -> bool:
        """Whether it is work on this task, and not a starter touched only outside the functions asked for."""
        if self.is_unreadable(item):
            return True
        if not self.is_work(item, want):
            return False
        if not want.names or any(self._efforts(item, want)):
            return True
        # It may misspell the function, have it out of reach, or be a program that leaves the given functions alone.
        statements = self._statements(item)
        bound = {name for each in statements for name in each.binds}
        spelt = {_plain(name) for each in statements for name in each.names - (want.names & bound)}
        return not spelt.isdisjoint(map(_plain, want.names)) or (want.is_judged_whole and bool(want.names & bound))

    def is_finished(self, item: Item, want: Wanted) -> bool:
        """Whether it has written every function that is asked for, so that no other file can outdo it."""
        return bool(want.names) and min(self._efforts(item, want)) is Effort.WRITTEN

    def outdoes(self, item: Item, other: Item, want: Wanted) -> bool:
        """Whether it has written a function that the other has not; or, as a program, over twice as much."""
        if want.names:
            return self.defines(item, want) and any(map(gt, self._efforts(item, want), self._efforts(other, want)))
        mine, theirs = (new_statements(self._statements(each), want.starter) for each in (item, other))
        return mine > 2 * theirs

    def _efforts(self, item: Item, want: Wanted) -> list[Effort]:
        modules = self._modules - {stem_of(item.base)}
        return [effort_on(name, self._statements(item), want.starter, modules) for name in sorted(want.names)]

    def identity(self, item: Item) -> object:
        """A value that is equal for two files that don't differ."""
        text = self._text(item)
        if text is not None and item.written_by:
            magics = {line for line, _ in self._reader.decoded(item).source.cells}
            text = "\n".join(line for number, line in enumerate(text.split("\n"), 1) if number not in magics)
        return item if text is None else text.rstrip()

    def imported_by(self, items: Iterable[Item]) -> set[str]:
        return {name for item in items for each in self._statements(item) for name in each.imports}

    def narrow(self, want: Wanted, items: list[Item]) -> list[Item]:
        """Drop the files that are plainly not the answer, and all but one of each set of copies."""
        if len(items) < 2:
            return items
        items = _preferring(items, lambda it: self.is_work(it, want))
        items = _preferring(items, lambda it: self.is_attempt(it, want))
        items.sort(key=lambda it: (not want.matches(it.name), len(it.name), it.name))
        first = items[0]
        items = [it for it in items if not _is_set_aside(it, first, want) or self.outdoes(it, first, want)]
        items = _preferring(items, lambda it: not is_test(it.base))
        if any(self.defines(item, want) for item in items):
            items = [it for it in items if want.is_named(it.base) or self.defines(it, want) or self.is_unreadable(it)]
        helpers = self.imported_by(items)
        items = _preferring(items, lambda it: want.is_named(it.base) or stem_of(it.base) not in helpers)
        distinct = {self.identity(item): item for item in reversed(items)}
        return sorted(distinct.values(), key=lambda item: item.name)


def _preferring(items: list[Item], is_better: Callable[[Item], bool]) -> list[Item]:
    return list(filter(is_better, items)) or list(items)


def _own_functions(statement: Statement) -> frozenset[str]:
    match statement.tree:
        case ast.Assign(value=ast.Lambda()) | ast.AnnAssign(value=ast.Lambda()):
            return statement.binds
    return statement.defines


def _plain(name: str) -> str:
    return name.casefold().replace("_", "")


def _may_be_source(item: Item) -> bool:
    return item.suffix in (".txt", "") or looks_like_python(item.base)


def _is_set_aside(item: Item, original: Item, want: Wanted) -> bool:
    """Whether it is like `backup/lists.py` or `lists_old.py` beside `lists.py`. `old/` beside `new/` is not."""
    if not want.matches(original.name) or not item.name.startswith(original.folder):
        return False
    path = (item.folder if want.is_glob else item.name).removeprefix(original.folder)
    return not _SET_ASIDE.isdisjoint(set(words_of(path)) - set(words_of(original.base)))
