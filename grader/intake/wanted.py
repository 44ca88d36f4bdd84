"""What a spec asks to be handed in, and how well a file's name fits it."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache

from grader.formats.check_calls import without_check_calls
from grader.formats.outline import Statement, outline
from grader.model.spec import CaseKind, Spec, Task

_PYTHON_ENDING = re.compile(r"(?:\.(?:py[w3]?|ipynb))(?: ?\(\d+\)|-\d+)?(?:\.(?:py|ipynb|txt|json))*$", re.IGNORECASE)
_TEST_NAME = re.compile(r"^(?:tests?[\W_]|(?:conftest|setup|__init__|tests?)$)|[\W_]tests?$", re.IGNORECASE)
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
                statements = [statement for text in code for statement in outline(text)]
                # A test may look a name up by a string, as in `getattr(work, "Bank")` or `patch("work.Bank")`.
                used = {string.rpartition(".")[2] for each in statements for string in each.strings}
                used.update(name for each in statements for name in each.names)
                references = (each for source in task.references for each in outline(source.text))
                names |= {name for each in references for name in each.defines} & used
        return frozenset(names)

    @cached_property
    def starter(self) -> tuple[Statement, ...]:
        texts = dict.fromkeys(without_check_calls(task.starter).text for task in self.tasks if task.starter)
        return tuple(statement for text in texts for statement in outline(text))

    @cached_property
    def is_judged_whole(self) -> bool:
        """Whether code outside the named functions earns marks too."""
        return not self.names or any(case.kind is CaseKind.PROGRAM for task in self.tasks for case in task.cases)

    def matches(self, path: str, *, whole: bool = False) -> bool:
        """Whether the path's last parts fit, since people wrap work in folders; or with `whole`, all of it."""
        if whole and path.count("/") != self.pattern.count("/"):
            return False
        tail = "/".join(path.split("/")[-1 - self.pattern.count("/") :])
        return tail == self.pattern or fnmatchcase(tail, self.pattern)

    def is_named(self, base: str) -> bool:
        return base == self.pattern.rpartition("/")[2]

    def resembles(self, base: str) -> bool:
        """Whether the name is near: `Lists (1).py` and `s01_lists.ipynb` are to `lists.py`; `test_lists.py` isn't."""
        stem = stem_of(base)
        if is_test(base) and not is_test(self.pattern.rpartition("/")[2]):
            return False
        return bool(self.stem) and _near(self.stem).search(" ".join(words_of(stem))) is not None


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
    """Split a name into words and numbers: `FinalLists_v2` is final, lists, v, 2."""
    return re.findall(r"\d+|[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", stem).casefold())


@lru_cache
def _near(stem: str) -> re.Pattern[str]:
    """The stem as whole words, however they are separated: `a6p1` is in `a 6 p 1 final`, and not in `a 6 p 10`."""
    parts = (word if word.isdigit() else " ?".join(word) for word in words_of(stem))
    return re.compile(rf"(?<!\S){' ?'.join(parts)}(?!\S)")
