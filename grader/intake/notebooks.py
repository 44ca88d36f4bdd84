"""A Jupyter notebook as one module: its code cells in order, line for line.

Magics and shell lines are not run. `%time`, `%%time`, `%%capture` and `%%writefile` only wrap Python, so that is
kept; any other line magic becomes `pass`, and any other cell magic's cell becomes comments.
"""

import json
import re

from grader.intake.items import Unreadable
from grader.model.files import Source

_IS_CODE = {"code": True, "markdown": False, "raw": False, "heading": False}
_WRAPPING_CELLS = frozenset({"time", "timeit", "capture", "prun", "writefile", "file", "python", "python3"})
_CELL_MAGIC = re.compile(r"\s*%%(\w*)")
_TIMED = re.compile(r"(\s*(?:[\w.]+(?:\s*,\s*[\w.]+)*\s*=\s*)?)%time\s+(?=[^-\s])")
_MAGIC = re.compile(r"\s*(?:[%!?]|[\w.]+(?:\s*,\s*[\w.]+)*\s*=\s*[%!]|[\w.]+\?\??\s*$|(?:pip|conda) install\b)")
# Jupyter also runs its commonest magics without their `%`.
_BARE_MAGIC = re.compile(r"(?:cd|ls|cat|mkdir|run) +(?![(\[,:]|[^\w\s]*=|\.\w|(?:if|in|is|and|or|not)\b)\S")
_TOKEN = re.compile(r"""\\.|\\$|'''|\"\"\"|['"#()\[\]{}]""")


def read_notebook(name: str, text: str) -> tuple[Source, list[int]]:
    """The module, and the numbers of the cells in which something was left out. Cells of every kind count, from 1."""
    lines: list[str] = []
    starts, changed = [], []
    for number, code in _code_cells(name, text):
        python, left_out = _as_python(code.split("\n"))
        starts.append((len(lines) + 1, number))
        lines += python
        if left_out:
            changed.append(number)
    return Source(name, "".join(line + "\n" for line in lines), tuple(starts)), changed


def _code_cells(name: str, text: str) -> list[tuple[int, str]]:
    try:
        notebook = json.loads(text)
        old = "cells" not in notebook
        cells = [cell for sheet in notebook["worksheets"] for cell in sheet["cells"]] if old else notebook["cells"]
        return [
            (number, _plain("".join(cell.get("input" if old else "source") or "")))
            for number, cell in enumerate(cells, 1)
            if _IS_CODE[cell["cell_type"]]
        ]
    except json.JSONDecodeError as error:
        raise Unreadable(f"{name} is a damaged notebook: its JSON breaks at line {error.lineno}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Unreadable(f"{name} is not a Jupyter notebook: its cells are not as Jupyter writes them.") from error


def _plain(code: str) -> str:
    # JSON can spell half a surrogate pair, which no file can hold.
    return code.encode(errors="replace").decode().replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")


def _as_python(lines: list[str]) -> tuple[list[str], bool]:
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if magic := _CELL_MAGIC.match(lines[first]):
        if magic[1] not in _WRAPPING_CELLS:
            return [f"# {line}" for line in lines], True
        lines[first] = f"# {lines[first]}"
    # Jupyter forgives a cell that is indented as a whole.
    code = next((line for line in lines if line.strip() and not line.lstrip().startswith("#")), "")
    indent = code.removesuffix(code.lstrip())
    lines = [line.removeprefix(indent) for line in lines]
    scanner, in_magic, left_out = _Scanner(), False, False
    for index, line in enumerate(lines):
        if scanner.at_statement and (timed := _TIMED.match(line)):
            line = lines[index] = timed[1] + line[timed.end() :]
        if in_magic or (scanner.at_statement and (_MAGIC.match(line) or _BARE_MAGIC.match(line))):
            code = line.lstrip()
            lines[index] = f"# {line}" if in_magic else f"{line[: -len(code)]}pass  # {code}"
            in_magic, left_out = line.endswith("\\"), True
        else:
            scanner.feed(line)
    return lines, left_out


class _Scanner:
    """Knows whether the next line starts a statement: in a string or in brackets, `%` and `!` are Python's own."""

    def __init__(self) -> None:
        self.quote, self.depth, self.continued = "", 0, False

    @property
    def at_statement(self) -> bool:
        return not (self.quote or self.depth or self.continued)

    def feed(self, line: str) -> None:
        self.continued = False
        position = 0
        while found := _TOKEN.search(line, position):
            token, position = found[0], found.end()
            if token == "\\":
                self.continued = True
            elif self.quote:
                if token.startswith(self.quote):
                    self.quote, position = "", found.start() + len(self.quote)
            elif token == "#":
                break
            elif token[0] in "'\"":
                self.quote = token
            elif token[0] != "\\":
                self.depth = self.depth + 1 if token in "([{" else max(0, self.depth - 1)
        if len(self.quote) == 1 and not self.continued:
            self.quote = ""
