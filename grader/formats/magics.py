"""One cell of a notebook as plain Python, line for line, without what only IPython understands."""

import re
import shlex
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import pairwise
from keyword import iskeyword

from grader.formats.outline import outline
from grader.formats.relative_paths import is_unsafe
from grader.formats.tokens import Token, TokenKind, code_tokens, tokens

SELF_CHECK = "selfcheck"
"""The module of a bundle that checks the work."""

_WRAPPING = frozenset({"time", "timeit", "capture", "prun", "python", "python3"})
_WRITING = frozenset({"writefile", "file"})
# Jupyter also runs a magic without its `%`, unless a variable has that name. These are the common ones.
_BARE = frozenset(
    {"cat", "cd", "clear", "conda", "cp", "history", "ll", "load_ext", "ls", "matplotlib", "mkdir", "mv", "pip", "pwd"}
    | {"rm", "run", "who", "whos"}
)
_RUN_OPTIONS_WITH_VALUES = frozenset({"-N", "-b", "-m"})
_COLAB_FOLDER = "/content/"
_PYTHON_PROMPT = re.compile(r"\s*(?:>>>|\.\.\.)[ \t]?")
_IPYTHON_PROMPT = re.compile(r"\s*(?:In ?\[[\d *]*\]|\.{3,}): ?")
_IPYTHON_RESULT = re.compile(r"\s*Out\[\d+\]:")


@dataclass(frozen=True)
class Writing:
    """What a `%%writefile` cell writes."""

    path: str
    appends: bool
    header: list[str]
    """The lines down to the magic's own, as comments."""
    lines: list[str]


@dataclass
class Translation:
    lines: list[str]
    left_out: bool = False
    """Whether something that Jupyter would do is not done."""
    runs: list[str] = field(default_factory=list)
    """The files that `%run` names."""


def translate(cell: str, variables: Container[str]) -> Translation:
    """Turn a cell into plain Python. `variables` are those that the cells above have set."""
    lines = _without_prompts(cell)
    if magic := _cell_magic(lines):
        at, name, _ = magic
        if name not in _WRAPPING:
            return Translation(commented(lines), left_out=writing_of(cell) is None)
        lines[at : at + 1] = commented(lines[at : at + 1])
    return _LineMagics(_unindented(lines), variables).translate()


def writing_of(cell: str) -> Writing | None:
    """What a `%%writefile` cell writes. None for any other cell, and for a path outside the notebook's folder."""
    lines = cell.split("\n")
    magic = _cell_magic(lines)
    if not magic or magic[1] not in _WRITING:
        return None
    at, _, arguments = magic
    words = _words(arguments)
    paths = [_inside_folder(word) for word in words if word not in ("-a", "--append")]
    if len(paths) != 1 or not paths[0]:
        return None
    indent = lines[at].removesuffix(lines[at].lstrip())
    body = [line.removeprefix(indent) for line in lines[at + 1 :]]
    return Writing(paths[0], len(words) > 1, commented(lines[: at + 1]), body)


def commented(lines: list[str]) -> list[str]:
    # Python refuses a null even in a comment.
    return [f"# {line}".replace("\0", "\ufffd") for line in lines]


def _first_code(lines: list[str]) -> int:
    return next((at for at, line in enumerate(lines) if line.strip() and not line.lstrip().startswith("#")), 0)


def _cell_magic(lines: list[str]) -> tuple[int, str, str] | None:
    """The line, name and arguments of the cell's `%%` magic, if any. Colab lets comments come first."""
    at = _first_code(lines)
    name, *arguments = lines[at].split(maxsplit=1) or [""]
    return (at, name[2:], "".join(arguments)) if name.startswith("%%") else None


def _unindented(lines: list[str]) -> list[str]:
    """Take the indent off a cell that is indented as a whole, as Jupyter does."""
    code = lines[_first_code(lines)]
    indent = code.removesuffix(code.lstrip())
    return [line.removeprefix(indent) for line in lines]


def _without_prompts(cell: str) -> list[str]:
    """Take the prompts off a pasted session, as Jupyter does. A doctest in a docstring keeps them."""
    lines = cell.split("\n")
    strings = (token for token in code_tokens(cell) if token.kind is TokenKind.STRING)
    quoted = {at for token in strings for at in range(token.line, token.last_line)}
    code = [line for at, line in enumerate(lines) if at not in quoted and line.strip()]
    if any(map(_IPYTHON_PROMPT.match, code[:2])):
        return [f"# {line}" if _IPYTHON_RESULT.match(line) else _after(_IPYTHON_PROMPT, line) for line in lines]
    if any(line.lstrip().startswith(">>>") for line in code):
        return [_after(_PYTHON_PROMPT, line) for line in lines]
    return lines


def _after(prompt: re.Pattern[str], line: str) -> str:
    return line[found.end() :] if (found := prompt.match(line)) else line


def _words(arguments: str) -> list[str]:
    try:
        return [word.strip("'\"") for word in shlex.split(arguments[:2000], posix=False)]
    except ValueError:
        return []


def _inside_folder(path: str) -> str:
    """The path from the notebook's folder, or nothing if it leads elsewhere."""
    path = path.replace("\\", "/").removeprefix(_COLAB_FOLDER)
    if is_unsafe(path) or path.startswith("~"):
        return ""
    return "/".join(part for part in path.split("/") if part not in ("", "."))


class _LineMagics:
    """Replaces line magics, statement by statement: in a string or in brackets, `%` and `!` are Python's own."""

    def __init__(self, lines: list[str], variables: Container[str]) -> None:
        self._lines, self._text, self._variables = lines, "\n".join(lines) + "\n", variables
        self._made = Translation([])
        # `cd /data` is also a division. Jupyter takes it for a command only in a cell of one line.
        self._is_alone = sum(bool(line.strip()) for line in lines) == 1

    def translate(self) -> Translation:
        start, done = 0, self._made.lines
        while (at := len(done)) < len(self._lines):
            column = self._command_in(self._lines[at])
            done += self._python(at, start) if column is None else self._command(at, start, column)
            start += sum(len(line) + 1 for line in self._lines[at : len(done)])
        return self._made

    def _command_in(self, line: str) -> int | None:
        """The column at which a statement's first line stops being Python, if it does."""
        found = [token for token in tokens(line) if token.kind is not TokenKind.COMMENT]
        if not found:
            return None
        if found[0].text in ("%", "!", "?") or self._is_bare(line, found):
            return found[0].start
        depth = 0
        for token, following in pairwise(found):
            depth += token.nesting
            if not depth and token.text == "=" and following.text in ("%", "!"):
                return following.start
        return found[0].start if line.rstrip().endswith("?") and found[-1].text == "?" else None

    def _is_bare(self, line: str, found: list[Token]) -> bool:
        name, *rest = found
        if name.text not in _BARE or name.text in self._variables:
            return False
        if not rest:
            return self._is_alone
        if rest[0].kind in (TokenKind.NAME, TokenKind.STRING):
            return not iskeyword(rest[0].text)
        is_python = rest[0].text in ("(", "[", ",", ":") or any(it.text.endswith("=") for it in rest[:2])
        goes_on = sum(token.nesting for token in rest) > 0
        if is_python or rest[0].start == name.end or goes_on or line.endswith("\\"):
            return False
        return self._is_alone or not all(statement.tree for statement in outline(line.strip()))

    def _python(self, at: int, start: int) -> list[str]:
        """The lines of the statement that starts at this line and offset."""
        depth = 0
        for token in tokens(self._text, start):
            depth += token.nesting
            if token.kind is TokenKind.NEWLINE and depth <= 0:
                return self._lines[at : at + token.line]
        return self._lines[at:]

    def _command(self, at: int, start: int, column: int) -> list[str]:
        line = self._lines[at]
        name, *rest = line[column:].split(maxsplit=1)
        arguments = "".join(rest)
        if name == "%time" and arguments and not arguments.startswith("-"):
            return [line[:column] + arguments, *self._python(at, start)[1:]]
        end = at + 1
        while end < len(self._lines) and self._lines[end - 1].endswith("\\"):
            end += 1
        is_check = _starts_a_check(line[column:])
        python = "pass" if is_check else self._equivalent(name.removeprefix("%"), arguments)
        self._made.left_out |= not python
        code = line.lstrip()
        first, *others = commented([code, *self._lines[at + 1 : end]])
        return [f"{line.removesuffix(code)}{python or 'pass'}  {first}", *others]

    def _equivalent(self, name: str, arguments: str) -> str:
        """Python that does what the magic does, if there is any."""
        if name == "pylab":
            return "from matplotlib.pylab import *"
        path = _file_to_run(arguments) if name == "run" else ""
        if not path:
            return ""
        self._made.runs.append(path)
        parts = path.removesuffix(".py").removesuffix(".ipynb").split("/")
        module = ".".join(parts)
        if all(part.isidentifier() and not iskeyword(part) for part in parts):
            return f"from {module} import *"
        names = f"vars(__import__('importlib').import_module({module!r})).items()"
        return f"globals().update({{name: value for name, value in {names} if name[:2] != '__'}})"


def _starts_a_check(command: str) -> bool:
    """Whether it is like `%run selfcheck`, `!python selfcheck.py` or `!grader check`."""
    words = [word.replace("\\", "/").rpartition("/")[2] for word in _words(command.lstrip("!%"))]
    return f"{SELF_CHECK}.py" in words or words[:2] in (["run", SELF_CHECK], ["grader", "check"])


def _file_to_run(arguments: str) -> str:
    pairs = pairwise(["", *_words(arguments)])
    files = (word for option, word in pairs if not word.startswith("-") and option not in _RUN_OPTIONS_WITH_VALUES)
    return _inside_folder(next(files, ""))
