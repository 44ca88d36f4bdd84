"""The names and files that a piece of code or a value refers to. Comments and docstrings refer to nothing."""

import ast
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from grader.formats.outline import Statement
from grader.judge.rules.scopes import imported_names, read_module
from grader.model.files import Source

_FOLDER_READERS = frozenset({"listdir", "scandir", "walk", "iterdir", "glob", "iglob", "rglob"})
# A file's name may be a whole string, a line, a quoted phrase, a field or a word.
_SEPARATORS = (r"\n", r"[\n`'\",;=]", r"[\s`'\",;=:!?()\[\]<>*]")
_BLANKS = ("{}", "%s", "")
_LONGEST_PATH = 300


@dataclass
class Mentions:
    names: set[str] = field(default_factory=set)
    """The global names that it uses without defining them."""
    attributes: set[str] = field(default_factory=set)
    """Also the names that it imports from a module."""
    strings: set[str] = field(default_factory=set)
    paths: set[str] = field(default_factory=set)
    """Each string, and each part of one, that could be a file's name. Also the files of imported modules."""

    def update(self, other: "Mentions") -> "Mentions":
        self.names |= other.names
        self.attributes |= other.attributes
        self.strings |= other.strings
        self.paths |= other.paths
        return self

    def has_file(self, name: str, endings: set[str], others: set[str]) -> bool:
        """Whether it names the file. Some code adds `endings` to a stem. `others` are all the files' full names."""
        parts = name.split("/")
        tails = {"/".join(parts[at:]) for at in range(1, len(parts))} - others
        stem, ending = posixpath.splitext(name)
        stems = {stem, posixpath.basename(stem)} if ending in endings or ending == ".py" else set()
        return bool(self.paths & {name, *tails} or self.strings & stems) or self._lists(name)

    def endings(self) -> set[str]:
        """The endings that it adds to names, such as `.txt` from `name + ".txt"` or `f"{name}.txt"`."""
        split = (posixpath.basename(each).rpartition(".") for each in self.strings)
        return {dot + ending for start, dot, ending in split if dot and start in _BLANKS}

    def _lists(self, name: str) -> bool:
        """Whether it reads a folder, and names the file's folder or a pattern that fits the file."""
        if _FOLDER_READERS.isdisjoint(self.names | self.attributes):
            return False
        folders = {posixpath.normpath(each) for each in self.strings if each}
        if (posixpath.dirname(name) or ".") in folders or any(name.startswith(f"{each}/") for each in folders):
            return True
        return any(fnmatchcase(name, each) or fnmatchcase(posixpath.basename(name), each) for each in folders)


def in_texts(texts: Iterable[str]) -> Mentions:
    """What strings that code is given, such as typed lines and arguments, may name."""
    whole = set(texts)
    pieces = {piece.strip() for text in whole for each in _SEPARATORS for piece in re.split(each, text)}
    paths = (piece.replace("\\", "/").rstrip(".") for piece in pieces if 0 < len(piece) < _LONGEST_PATH)
    return Mentions(
        strings={each for each in whole if len(each) < _LONGEST_PATH}, paths=set(map(posixpath.normpath, paths))
    )


def in_prose(text: str) -> Mentions:
    """What a description names. Whatever it tells students about, they may use."""
    return Mentions(names=set(re.findall(r"\w+", text)), paths=in_texts([text]).paths)


def in_code(text: str, with_own_globals: bool = False) -> Mentions:
    """What code names; with `with_own_globals` its own too, as a reference may copy what students are given."""
    module = read_module(Source("", text.strip()))
    if module is None:
        return in_prose(text)  # A starter with blanks to fill in is only text.
    found = Mentions()
    strings = [string for each in module.tree.body for string in Statement(0, 0, each).strings]
    for node in ast.walk(module.tree):
        match node:
            case ast.Name(name, ast.Load() | ast.Del()):
                scope = module.owner(node)
                if scope is None or (with_own_globals and scope is module.top):
                    found.names.add(name)
            case ast.AugAssign(ast.Name(name)):
                found.names.add(name)
            case ast.Attribute(_, name) | ast.alias(name):
                found.attributes.add(name)
            case ast.Import() | ast.ImportFrom():
                found.paths.update(path for dotted in imported_names(node) for path in _module_files(dotted))
            case ast.Call(ast.Name("listdir" | "scandir") | ast.Attribute(_, "listdir" | "scandir" | "getcwd"), []):
                strings.append(".")
    return found.update(in_texts(strings))


def _module_files(dotted: str) -> list[str]:
    parts = dotted.lstrip(".").split(".")
    modules = ("/".join(parts[:length]) for length in range(1, len(parts) + 1))
    return [each + ending for each in modules for ending in (".py", "/__init__.py")]
