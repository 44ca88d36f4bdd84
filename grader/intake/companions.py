"""The other modules and the data files that go with the chosen ones, named as their code would name them."""

import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from grader.formats.outline import Statement, outline
from grader.formats.text import names_of
from grader.intake import limits
from grader.intake.items import Item, Unreadable
from grader.intake.sources import Reader
from grader.intake.wanted import Wanted, stem_of
from grader.model.files import File, Source

# Anything else, such as a report or a screenshot, goes along only if the code names it.
_DATA = frozenset({".txt", ".csv", ".tsv", ".json", ".dat", ".xml", ".in", ".yaml", ".yml"})
_UNNAMED_BYTES = 256 * 1024
_IMPORTING_BY_STRING = frozenset({"sys", "import_module", "__import__"})
# What some file system can't hold.
_AWKWARD = re.compile(r'[\x00-\x1f<>:"|?*]|[^/]{200}|.{800}|[. ](?:/|$)|(?i:(?:^|/)(?:con|prn|aux|nul)(?:[./]|$))')


@dataclass
class Gathered:
    names: dict[Item, str] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    review: list[str] = field(default_factory=list)


def gather(chosen: dict[Wanted, Item], items: list[Item], reader: Reader, *, named_only: bool = False) -> Gathered:
    """Read the chosen files, which must be readable, and their companions: with `named_only`, those the code names."""
    gathered = Gathered()
    roots = set()
    for want, item in chosen.items():
        if item not in gathered.names:
            depth = want.pattern.count("/") if want.matches(item.name) else 0
            name = "/".join(item.path.split("/")[-1 - depth :])
            roots.add(item.path.removesuffix(name))
            if _AWKWARD.search(name):
                name = re.sub(r"[^\w.]", "_", name)[-60:].rstrip(".")
            while name in gathered.names.values():
                name = "_" + name
            gathered.names[item] = name
            gathered.sources.append(replace(reader.decoded(item).source, name=name))
    if len(items) > len(gathered.names):
        longest_first = sorted(roots, key=len, reverse=True)
        beside = {
            item: name
            for item in _one_at_each_path(items, list(gathered.names))
            if (name := next((item.path[len(root) :] for root in longest_first if item.path.startswith(root)), ""))
            and ".zip/" not in name.lower()
            and not _AWKWARD.search(name)
        }
        _Gatherer(gathered, beside, reader, chosen).run(named_only)
    return gathered


def with_imported(answers: Sequence[Source], sources: Sequence[Source]) -> list[Source]:
    """The answers, and those of the sources that they may import, directly or not, and perhaps by a string."""
    used = list(answers)
    for source in used if len(sources) > len(used) else ():
        names = {name for each in outline(source.text) for name in (*each.imports, *each.strings)}
        used += [other for other in sources if other not in used and names & module_names(other)]
    return used


def module_names(source: Source) -> set[str]:
    """Its own, and those of the packages that it is in."""
    return set(stem_of(source.name).split("/"))


def _one_at_each_path(items: list[Item], chosen: list[Item]) -> list[Item]:
    """One unchosen file for each path. What a graded notebook writes replaces a file; another's only fills a gap."""
    notebooks = {item.written_by or item for item in chosen}
    found = {item.path: item for item in items if item.written_by}
    found |= {item.path: item for item in items if not item.written_by}
    found |= {item.path: item for item in items if item.written_by in notebooks}
    taken = {item.path for item in chosen}
    return [item for path, item in found.items() if path not in taken]


class _Gatherer:
    def __init__(self, gathered: Gathered, beside: dict[Item, str], reader: Reader, chosen: dict[Wanted, Item]) -> None:
        self._gathered, self._beside, self._reader = gathered, beside, reader
        tasks = [task for want in chosen for task in want.tasks]
        cases = [case for task in tasks for case in task.cases]
        # What the code may be naming. The words are the parts of its strings, any of which may be a file's name.
        self._words = _words(text for case in cases for text in (*case.input, *case.argv))
        self._modules, self._runs = set[str](), set[str]()
        code = [text for task in tasks for text in (task.setup, task.pytest.text if task.pytest else "")]
        for text in dict.fromkeys(code + [case.source for case in cases]):
            self._mention(outline(text))
        for item in gathered.names:
            self._mention_all_in(item)
        self._taken = {name.casefold(): item for item, name in gathered.names.items()}
        self._folders = {folder for name in self._taken for folder in _folders_of(name)}
        self._count, self._bytes = 0, 0
        self._given = {file for task in tasks for file in task.all_files}

    def run(self, named_only: bool) -> None:
        """Take the companions, first those that the code names, so that the limit leaves out only what is unused."""
        left_out = []
        while named := [item for item, name in self._beside.items() if self._is_named(item, name)]:
            left_out += [item.name for item in named if not self._take(item, needed=True)]
        if left_out:
            most = f"{limits.COMPANIONS} other files or {limits.COMPANION_BYTES // limits.MB} MB"
            self._gathered.review.append(f"The code may need {names_of(left_out)}, past the limit of {most}.")
        for item, name in list(self._beside.items()):
            is_module = item.suffix == ".py" and "/" not in name and name != "conftest.py"
            if named_only:
                if is_module and name[:-3] in sys.stdlib_module_names:
                    self._take(item, needed=False)
            elif is_module or (item.suffix in _DATA and self._bytes + item.size <= _UNNAMED_BYTES):
                self._take(item, needed=False)

    def _mention(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            self._words |= _words(statement.strings)
            self._modules |= statement.imports
            if statement.names & _IMPORTING_BY_STRING:
                self._modules |= _words(statement.strings)

    def _mention_all_in(self, item: Item) -> None:
        self._mention(self._reader.statements(item))
        self._runs.update(self._reader.decoded(item).runs)

    def _is_named(self, item: Item, name: str) -> bool:
        if item.suffix == ".py":
            top, _, rest = name.removesuffix(".py").partition("/")
            return top in self._modules or name in self._runs or (not rest and top in self._words)
        return name in self._runs if item.suffix == ".ipynb" else item.base.rpartition(" ")[2] in self._words

    def _take(self, item: Item, *, needed: bool) -> bool:
        """Add the file, unless it clashes or can't be read. Returns False only if there is no room."""
        name = self._beside.pop(item)
        key = name.casefold()
        if key in self._taken or key in self._folders or not self._taken.keys().isdisjoint(_folders_of(key)):
            other = self._taken.get(key)
            if needed and other and other.base == item.base and self._differ(item, other):
                self._gathered.review.append(f"The code uses {name}, but {other.name} and {item.name} differ.")
            return True
        if item.suffix != ".py" and self._is_handed_back(item, name):
            return True
        # A notebook's outputs don't go along.
        size = len(self._reader.text(item) or "") if item.suffix == ".ipynb" else item.size
        if self._count >= limits.COMPANIONS or self._bytes + size > limits.COMPANION_BYTES:
            return False
        try:
            if item.suffix in (".py", ".ipynb"):
                self._gathered.sources.append(replace(self._reader.decoded(item).source, name=name))
                if needed:
                    self._mention_all_in(item)
            else:
                self._gathered.files.append(File(name, item.read()))
        except Unreadable as error:
            self._gathered.review += [str(error)] if needed else []
            return True
        self._gathered.names[item], self._taken[key] = name, item
        self._folders.update(_folders_of(key))
        self._count, self._bytes = self._count + 1, self._bytes + size
        return True

    def _is_handed_back(self, item: Item, name: str) -> bool:
        """Whether it is a copy of a file of the spec's. A case that is not given that file must not find the copy."""
        if item.size > _UNNAMED_BYTES:
            return any(file.name == name for file in self._given)
        twins = [file for file in self._given if f"/{name}".endswith(f"/{file.name}")]
        with suppress(Unreadable):
            return any(file.data.splitlines() == item.read().splitlines() for file in twins)
        return False

    def _differ(self, item: Item, other: Item) -> bool:
        if item.suffix == ".py":
            return self._reader.text(item) != self._reader.text(other)
        try:
            return item.size != other.size or item.read() != other.read()
        except Unreadable:
            return True


def _words(texts: Iterable[str]) -> set[str]:
    text = " ".join(texts)
    return {word for kind in (r"\w+", r"[\w.-]+", r"[\w.()-]+") for word in re.findall(kind, text)}


def _folders_of(name: str) -> list[str]:
    return [name[:index] for index, character in enumerate(name) if character == "/"]
