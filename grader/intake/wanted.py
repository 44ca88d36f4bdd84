"""What a spec asks to be handed in, and how well a file's name or contents fit it."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache

from grader.model.spec import Spec, Task

_PYTHON_ENDING = re.compile(r"(?:\.(?:py[w3]?|ipynb))(?: ?\(\d+\)|-\d+)?(?:\.(?:py|ipynb|txt|json))*$", re.IGNORECASE)
_TEST_NAME = re.compile(r"^(?:tests?[\W_]|(?:conftest|setup|__init__|tests?)$)|[\W_]tests?$", re.IGNORECASE)
_DEFINITION = re.compile(r"^(?:def|class)[ \t]+(\w+)", re.MULTILINE)
_WILDCARD = re.compile(r"\[[^]]+]|[*?]")


@dataclass(frozen=True, eq=False)
class Wanted:
    """One `file` of a spec, with the tasks that share it."""

    pattern: str
    tasks: tuple[Task, ...]

    @property
    def source_kb(self) -> int:
        return max(task.limits.source_kb for task in self.tasks)

    @property
    def is_tests(self) -> bool:
        return any(task.own_tests for task in self.tasks)

    @property
    def is_glob(self) -> bool:
        return _WILDCARD.search(self.pattern) is not None

    @cached_property
    def stem(self) -> str:
        """The words and numbers of its name."""
        return " ".join(words_of(_WILDCARD.sub("", stem_of(self.pattern.rpartition("/")[2]))))

    @cached_property
    def names(self) -> frozenset[str]:
        """The functions and classes that an answer defines. A whole program has none."""
        names = {task.function.partition(".")[0] for task in self.tasks if task.function}
        for task in self.tasks:
            if not task.function and not task.own_tests:
                code = [task.setup, task.pytest.text if task.pytest else "", *(case.source for case in task.cases)]
                used = set(re.findall(r"\w+", " ".join(code)))
                names |= {name for source in task.references for name in _DEFINITION.findall(source.text)} & used
        return frozenset(names)

    def matches(self, path: str, *, whole: bool = False) -> bool:
        """By its last parts, since people wrap their work in folders; or with no folder around it."""
        if whole and path.count("/") != self.pattern.count("/"):
            return False
        tail = "/".join(path.split("/")[-1 - self.pattern.count("/") :])
        return tail == self.pattern or fnmatchcase(tail, self.pattern)

    def is_named(self, base: str) -> bool:
        return base == self.pattern.rpartition("/")[2]

    def resembles(self, base: str) -> bool:
        """`Lists (1).py`, `s01_lists.ipynb` and `lists.docx` resemble `lists.py`; `test_lists.py` doesn't."""
        stem = stem_of(base)
        if is_test(base) and not is_test(self.pattern.rpartition("/")[2]):
            return False
        return bool(self.stem) and _near(self.stem).search(" ".join(words_of(stem))) is not None

    def is_defined_in(self, text: str) -> bool:
        if self.is_tests:
            return re.search(r"^[ \t]*def test", text, re.MULTILINE) is not None
        names = "|".join(map(re.escape, self.names))
        found = names and re.search(
            rf"^(?:(?:async )?def|class)[ \t]+(?:{names})\b|^(?:{names}) *= *lambda", text, re.M
        )
        return bool(found)

    def is_mentioned_in(self, text: str) -> bool:
        """Whether the text may be an attempt, though it misspells the function or imports it."""
        plain = text.casefold().replace("_", "")
        return not self.names or any(it.casefold().replace("_", "") in plain for it in (*self.names, "import *"))

    def is_starter(self, text: str) -> bool:
        return any(task.starter and task.starter.text.split() == text.split() for task in self.tasks)


def wanted_by(spec: Spec) -> list[Wanted]:
    tasks: dict[str, list[Task]] = {}
    for task in spec.tasks:
        if task.file and not task.manual:
            tasks.setdefault(task.file, []).append(task)
    return [Wanted(pattern, tuple(sharing)) for pattern, sharing in tasks.items()]


def looks_like_python(base: str) -> bool:
    return _PYTHON_ENDING.search(base) is not None


def is_test(base: str) -> bool:
    return _TEST_NAME.search(stem_of(base)) is not None


def stem_of(base: str) -> str:
    if found := _PYTHON_ENDING.search(base):
        return base[: found.start()]
    return base.rpartition(".")[0] or base


def words_of(stem: str) -> list[str]:
    """`FinalLists_v2` is final, lists, v, 2."""
    return re.findall(r"\d+|[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", stem).casefold())


@lru_cache
def _near(stem: str) -> re.Pattern[str]:
    """The stem as whole words, however they are separated: `a6p1` is in `a 6 p 1 final`, and not in `a 6 p 10`."""
    parts = (word if word.isdigit() else " ?".join(word) for word in words_of(stem))
    return re.compile(rf"(?<!\S){' ?'.join(parts)}(?!\S)")
