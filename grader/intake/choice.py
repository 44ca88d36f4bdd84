"""Which file answers each `file` of the spec.

In order: a person's word, the right name, a near name, the only file that defines the task's function. A file whose
name fits one `file` is never taken for another, and between two that differ nothing is guessed.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.intake import limits
from grader.intake.items import Item, names_of, readable_name
from grader.intake.sources import Reader
from grader.intake.wanted import Wanted, is_test, looks_like_python, stem_of, words_of

_SET_ASIDE = frozenset(
    {"old", "bak", "backup", "backups", "archive", "draft", "starter", "template", "skeleton", "build"}
)


@dataclass
class Choice:
    chosen: dict[Wanted, Item] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    review: list[str] = field(default_factory=list)
    unanswered: list[Wanted] = field(default_factory=list)


class Chooser:
    """`own`: the student is checking their own folder or file, so there is nobody to ask."""

    def __init__(self, items: list[Item], wanted: list[Wanted], reader: Reader, *, own: bool = False) -> None:
        self._items, self._wanted, self._reader, self._own = items, wanted, reader, own
        self._choice = Choice()

    def choose(self, use: Sequence[str] = ()) -> Choice:
        left = [text for text in use if not self._use(text, only_if_plain=True)]
        named = {want: self._by_name(want) for want in self._wanted if want not in self._choice.chosen}
        for text in left:
            self._use(text, only_if_plain=False, open_ones=[want for want, found in named.items() if len(found) != 1])
        for want, found in named.items():
            if found and want not in self._choice.chosen:
                self._settle(want, found)
        self._by_contents([want for want, found in named.items() if not found and want not in self._choice.chosen])
        return self._choice

    def _use(self, text: str, *, only_if_plain: bool, open_ones: Sequence[Wanted] = ()) -> bool:
        """Take a file that a person named, as `FILE` or `TASK=FILE`."""
        task_id, _, name = text.partition("=")
        wants = [want for want in self._wanted if name and any(task.id == task_id.strip() for task in want.tasks)]
        name, found = name.strip() if wants else text, files_named(text, self._items)
        if len(found) == 1:
            wants = wants or self._claimants(found[0]) or (self._wanted if len(self._wanted) == 1 else [])
            if not wants and not only_if_plain:
                wants = [want for want in open_ones if want not in self._choice.chosen]
                wants = [want for want in wants if self._defines(found[0], want)] or wants
                wants = [] if len(wants) > 1 and not all(self._is_distinct(want, wants) for want in wants) else wants
            for want in wants:
                self._choice.chosen[want] = found[0]
                self._choice.notes.append(f"The staff chose {found[0].name} as your {want.pattern}.")
            if wants:
                return True
        if not only_if_plain:
            self._choice.review.append(self._unusable(name, found))
        return False

    def _unusable(self, name: str, found: list[Item]) -> str:
        if len(found) == 1:
            return f"`use` names {name}, but not which task it answers. Write it as TASK={name}."
        there = names_of([item.name for item in found or self._items]) or "no files"
        return f"`use` names {name}, which is not one file of this hand-in. It has {there}."

    def _claimants(self, item: Item) -> list[Wanted]:
        """What the file's name says that it answers."""
        if exact := [want for want in self._wanted if want.matches(item.name)]:
            return [want for want in exact if not want.is_glob] or exact
        near = [want for want in self._wanted if want.resembles(item.base)]
        return [want for want in near if not any(want.stem in it.stem and want.stem != it.stem for it in near)]

    def _by_name(self, want: Wanted) -> list[Item]:
        """The differing files that could be the answer by their names."""
        if len(self._items) == 1 and len(self._wanted) == 1 and want.matches(self._items[0].name):
            return self._items
        claimed = [item for item in self._items if _may_be_source(item) and want in self._claimants(item)]
        exact = [item for item in claimed if want.matches(item.name)]
        near = [
            item
            for item in claimed
            if not want.matches(item.name) and (looks_like_python(item.base) or self._defines(item, want))
        ]
        exact_work, near_work = ([it for it in items if self._attempts(it, want)] for items in (exact, near))
        if not exact_work:
            if near_work or self._spare_definers(want):
                return self._narrow(want, near_work)
            return self._narrow(want, exact or near)
        if self._own:
            exact_work = [item for item in exact_work if want.matches(item.name, whole=True)] or exact_work
        # `lists (1).py` beside `lists.py` may be the later; a notebook beside it is only where it came from.
        copies = (
            [] if self._own else [it for it in near_work if (it.suffix == ".ipynb") == (exact[0].suffix == ".ipynb")]
        )
        found = self._narrow(want, exact_work + [it for it in copies if want.names or _is_copy(it, exact[0])])
        if len(found) == 1 and (others := [it.name for it in claimed if self._is_rival(it, found[0], want)]):
            self._choice.notes.append(f"{found[0].name} was graded, not {names_of(others)}. Hand in one version only.")
        return found

    def _attempts(self, item: Item, want: Wanted) -> bool:
        text = self._reader.text(item)
        return self._is_work(item, want) and (text is None or want.is_mentioned_in(text))

    def _is_rival(self, item: Item, chosen: Item, want: Wanted) -> bool:
        return self._defines(item, want) and self._is_work(item, want) and self._key(item) != self._key(chosen)

    def _is_work(self, item: Item, want: Wanted) -> bool:
        """Not empty, and not the untouched starter. What can't be read may well be work."""
        text = self._reader.text(item)
        return text is None or (bool(text.strip()) and not want.is_starter(text))

    def _narrow(self, want: Wanted, items: list[Item]) -> list[Item]:
        if len(items) > 1:
            items = [item for item in items if self._is_work(item, want)] or items
            top = min(items, key=lambda it: (not want.matches(it.name), len(it.name)))
            items = [item for item in items if not (want.matches(top.name) and _is_set_aside(item, top, want))]
            items = [item for item in items if not is_test(item.base)] or items
            if any(self._defines(item, want) for item in items):
                items = [
                    it
                    for it in items
                    if (it is top and want.is_named(it.base))
                    or self._defines(it, want)
                    or self._reader.text(it) is None
                ]
            # What another candidate imports is its helper.
            imported = self._imported_by(items)
            items = [it for it in items if want.is_named(it.base) or stem_of(it.base) not in imported] or items
            distinct: dict[object, Item] = {}
            for item in sorted(items, key=lambda it: (not want.matches(it.name), it.name.count("/"), len(it.name))):
                distinct.setdefault(self._key(item), item)
            items = sorted(distinct.values(), key=lambda item: item.name)
        return items

    def _key(self, item: Item) -> object:
        text = self._reader.text(item)
        return item if text is None else text.rstrip()

    def _imported_by(self, items: list[Item]) -> set[str]:
        texts = "\n".join(self._reader.text(item) or "" for item in items)
        return set(re.findall(r"\w+", " ".join(re.findall(r"^[ \t]*(?:import|from) .*", texts, re.MULTILINE))))

    def _defines(self, item: Item, want: Wanted) -> bool:
        return want.is_defined_in(self._reader.text(item) or "")

    def _spare(self) -> list[Item]:
        """The files that no `file` claims."""
        taken = set(self._choice.chosen.values())
        spare = [it for it in self._items if _may_be_source(it) and it not in taken and not self._claimants(it)]
        return sorted(spare, key=lambda item: not looks_like_python(item.base))[: limits.SEARCHED_FILES]

    def _spare_definers(self, want: Wanted) -> list[Item]:
        answers = {self._key(item) for item in self._choice.chosen.values()}
        found = [item for item in self._spare() if self._defines(item, want) and self._is_work(item, want)]
        return [item for item in found if self._key(item) not in answers]

    def _by_contents(self, wants: list[Wanted]) -> None:
        found = {want: self._narrow(want, self._spare_definers(want) or self._programs(want)) for want in wants}
        for want, items in found.items():
            rivals = [it for it in wants if items and found[it] == items]
            if not items:
                self._choice.unanswered.append(want)
            elif len(items) > 1 or self._is_distinct(want, rivals) or (self._own and want.names):
                self._settle(want, items)
            elif self._own and len(self._items) == 1 and any(rival.names for rival in rivals):
                self._choice.unanswered.append(want)
            else:
                patterns = " or ".join(rival.pattern for rival in rivals)
                self._choice.review.append(f"{items[0].name} could be {patterns}, and its name doesn't say.")

    def _is_distinct(self, want: Wanted, rivals: list[Wanted]) -> bool:
        """Whether one file can answer this along with the rest: it asks for something of its own."""
        if not want.names:
            return len(self._wanted) == 1 or all(task.own_tests for task in want.tasks)
        return all(rival is want or rival.names.isdisjoint(want.names) for rival in rivals)

    def _programs(self, want: Wanted) -> list[Item]:
        """What could be the answer though it has neither the name nor the function."""
        if any(task.own_tests for task in want.tasks) or (want.names and len(self._wanted) > 1):
            return []
        spare = [it for it in self._spare() if looks_like_python(it.base) and not is_test(it.base)]
        imported = self._imported_by(list(self._choice.chosen.values()))
        spare = [item for item in spare if stem_of(item.base) not in imported and self._is_work(item, want)]
        if self._own and len(self._items) > 1 and (len(spare) > 1 or len(self._wanted) > 1):
            return []
        return [it for it in spare if self._reader.text(it) is None] if want.names and len(spare) > 1 else spare

    def _settle(self, want: Wanted, items: list[Item]) -> None:
        if len(items) > 1:
            remedy = "Keep one, or rename the others" if self._own else "Choose one with `use` in the overrides"
            names = names_of([item.name for item in items])
            self._choice.review.append(f"{names} could each be {want.pattern}, and they differ. {remedy}.")
            return
        self._choice.chosen[want] = item = items[0]
        if not want.matches(item.name):
            self._choice.notes.append(f"{item.name} was graded as {want.pattern}. Next time, give it that name.")


def files_named(text: str, items: list[Item]) -> list[Item]:
    """What a person may mean by `FILE` or `TASK=FILE`: a path, or the end of one."""
    for name in (text, text.partition("=")[2]):
        name = readable_name(name.strip()).replace("\\", "/").removeprefix("./")
        found = [item for item in items if item.name == name] or [it for it in items if it.name.endswith("/" + name)]
        if found:
            return found
    return []


def _may_be_source(item: Item) -> bool:
    return item.suffix in (".py", ".txt", "") or looks_like_python(item.base)


def _is_copy(item: Item, original: Item) -> bool:
    stem = re.sub(r"(?: ?\(\d+\)|-\d+)$", "", stem_of(item.base))
    return stem.casefold() == stem_of(original.base).casefold()


def _is_set_aside(item: Item, original: Item, want: Wanted) -> bool:
    """`backup/lists.py` or `lists_old.py` beside `lists.py`. But `old/` beside `new/` is for a person to judge."""
    if not item.name.startswith(original.folder):
        return False
    path = (item.folder if want.is_glob else item.name).removeprefix(original.folder)
    return not _SET_ASIDE.isdisjoint(set(words_of(path)) - set(words_of(original.base)))
