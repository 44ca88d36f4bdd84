"""The other modules and the data files that go with the chosen ones, named as their code would name them."""

import re
import sys
from dataclasses import dataclass, field, replace

from grader.intake import limits
from grader.intake.items import Item, Unreadable
from grader.intake.sources import Reader
from grader.intake.wanted import Wanted
from grader.model.files import File, Source
from grader.model.text import names_of

# Anything else, such as a report or a screenshot, goes along only if the code names it.
_DATA = frozenset({".txt", ".csv", ".tsv", ".json", ".dat", ".xml", ".in", ".yaml", ".yml"})
_UNNAMED_BYTES = 256 * 1024
# What some file system can't hold.
_AWKWARD = re.compile(r'[\x00-\x1f<>:"|?*]|[^/]{200}|.{800}|[. ](?:/|$)|(?i:(?:^|/)(?:con|prn|aux|nul)(?:[./]|$))')


@dataclass
class Gathered:
    names: dict[Item, str] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    review: list[str] = field(default_factory=list)


def gather(chosen: dict[Wanted, Item], items: list[Item], reader: Reader, *, named_only: bool = False) -> Gathered:
    """The chosen files must be readable. `named_only` takes no more than the code names."""
    gathered = Gathered()
    roots = set()
    for want, item in chosen.items():
        if item not in gathered.names:
            depth = want.pattern.count("/") if want.matches(item.name) else 0
            name = "/".join(item.name.split("/")[-1 - depth :])
            roots.add(item.name.removesuffix(name))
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
            for item in items
            if item not in gathered.names
            and (name := next((item.name[len(root) :] for root in longest_first if item.name.startswith(root)), ""))
            and ".zip/" not in name.lower()
            and not _AWKWARD.search(name)
        }
        _Gatherer(gathered, beside, reader, chosen).run(named_only)
    return gathered


class _Gatherer:
    def __init__(self, gathered: Gathered, beside: dict[Item, str], reader: Reader, chosen: dict[Wanted, Item]) -> None:
        self._gathered, self._beside, self._reader = gathered, beside, reader
        tasks = [task for want in chosen for task in want.tasks]
        code = [task.setup + " " + (task.pytest.text if task.pytest else "") for task in tasks]
        code += [" ".join((case.source, *case.input, *case.argv)) for task in tasks for case in task.cases]
        self._words = _words(" ".join(code + [source.text for source in gathered.sources]))
        self._taken = {name.casefold(): item for item, name in gathered.names.items()}
        self._folders = {folder for name in self._taken for folder in _folders_of(name)}
        self._count, self._bytes = 0, 0

    def run(self, named_only: bool) -> None:
        """What the code names comes first, so that only what it has no use for is left out at the limit."""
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

    def _is_named(self, item: Item, name: str) -> bool:
        if item.suffix == ".py":
            top, _, rest = name.removesuffix(".py").partition("/")
            return top in self._words and (not rest or f"import {top}" in self._words)
        return item.suffix != ".ipynb" and item.base.rpartition(" ")[2] in self._words

    def _take(self, item: Item, *, needed: bool) -> bool:
        """False if there is no room."""
        name = self._beside.pop(item)
        key = name.casefold()
        if key in self._taken or key in self._folders or not self._taken.keys().isdisjoint(_folders_of(key)):
            other = self._taken.get(key)
            if needed and other and other.base == item.base and self._differ(item, other):
                self._gathered.review.append(f"The code uses {name}, but {other.name} and {item.name} differ.")
            return True
        if self._count >= limits.COMPANIONS or self._bytes + item.size > limits.COMPANION_BYTES:
            return False
        try:
            if item.suffix == ".py":
                self._gathered.sources.append(source := replace(self._reader.decoded(item).source, name=name))
                self._words |= _words(source.text) if needed else set()
            else:
                self._gathered.files.append(File(name, item.read()))
        except Unreadable as error:
            self._gathered.review += [str(error)] if needed else []
            return True
        self._gathered.names[item], self._taken[key] = name, item
        self._folders.update(_folders_of(key))
        self._count, self._bytes = self._count + 1, self._bytes + item.size
        return True

    def _differ(self, item: Item, other: Item) -> bool:
        if item.suffix == ".py":
            return self._reader.text(item) != self._reader.text(other)
        try:
            return item.size != other.size or item.read() != other.read()
        except Unreadable:
            return True


def _words(code: str) -> set[str]:
    """What code may be naming: its words, its dotted names, and `import NAME` for each word of an import."""
    imports = " ".join(re.findall(r"\b(?:import|from|import_module|sys\.path)\b.*", code))
    words = {word for kind in (r"\w+", r"[\w.-]+", r"[\w.()-]+") for word in re.findall(kind, code)}
    return words | {f"import {word}" for word in re.findall(r"\w+", imports)}


def _folders_of(name: str) -> list[str]:
    return [name[:index] for index, character in enumerate(name) if character == "/"]
