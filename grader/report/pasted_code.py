"""Finds the code that was pasted into a comment with no fence, whose indentation and signs Markdown would eat."""

import ast
import re
import warnings
from collections.abc import Sequence
from textwrap import dedent

_LONGEST_STATEMENT = 200
_ITEM = re.compile(r" *(?:[-+*]|\d{1,9}[.)]) +(?=\S)")
_FENCE = re.compile(r"(`{3,}+)[^`]*$|(~{3,})")
_PROMPT = re.compile(r">>>|Traceback \(most recent call last\)")
_NO_PROSE = re.compile(r"#(?!#{1,5} \w)|@[\w.]+(\(.*\))?$|\*[ *]*$|(else|try|finally):$")
_HEADER = re.compile(r"(async|def|class|for|while|if|elif|with|except|match|case)\b.*:( *+#.*)?$")
_CLOSING = re.compile(r"[)\]}]+[,:]?$|(pass|break|continue|return)$")
_STATEMENTS = (ast.Assign, ast.AugAssign, ast.Import, ast.ImportFrom, ast.Return, ast.Delete, ast.FunctionDef)


def with_fences(text: str) -> str:
    """The text with a fence around each run of lines that is indented, or can be told to be Python."""
    lines = text.expandtabs(4).split("\n")
    out: list[str] = []
    margins = [0]  # Where the text of each open list item starts.
    at = 0
    while at < len(lines):
        line, end = lines[at], at + 1
        while line.strip() and _indent(line) < margins[-1]:
            margins.pop()
        item = _ITEM.match(line) if _indent(line) < margins[-1] + 4 else None
        if fence := _FENCE.match(line[item.end() :] if item else line.lstrip()):
            end = _end_of_fence(lines, at, fence[1] or fence[2])
        elif _is_code(lines, at) or (line.strip() and not item and _indent(line) >= margins[-1] + 4):
            end = _end_of_code(lines, at, margins[-1])
            out += _fenced(lines[at:end], margins[-1])
            at = end
            continue
        if item:
            margins.append(item.end())
        out += lines[at:end]
        at = end
    return "\n".join(out)


def _fenced(lines: Sequence[str], margin: int) -> list[str]:
    code = dedent("\n".join(lines))
    fence = "~" * max([3, *(len(run) + 1 for run in re.findall("~+", code))])
    return [" " * margin + line for line in (fence, *code.split("\n"), fence)]


def _end_of_fence(lines: Sequence[str], start: int, fence: str) -> int:
    for at in range(start + 1, len(lines)):
        if (line := lines[at].strip()).startswith(fence) and not line.strip(fence[0]):
            return at + 1
    return len(lines)


def _end_of_code(lines: Sequence[str], start: int, margin: int) -> int:
    """Code goes on over blank lines while it is indented or is Python. A session's answers go on to a blank line."""
    end, session = start + 1, bool(_PROMPT.match(lines[start].lstrip()))
    for at in range(start + 1, len(lines)):
        line = lines[at].strip()
        if not line:
            session = False
            continue
        if _indent(lines[at]) < margin or _FENCE.match(line):
            break
        session = session or bool(_PROMPT.match(line))
        if not (session or _indent(lines[at]) > margin or _CLOSING.match(line) or _is_code(lines, at)):
            break
        end = at + 1
    return end


def _is_code(lines: Sequence[str], at: int) -> bool:
    line = lines[at].strip()
    if not line or len(line) > _LONGEST_STATEMENT:
        return False
    if _PROMPT.match(line) or _NO_PROSE.match(line):
        return True
    below = lines[at + 1] if at + 1 < len(lines) else ""
    opens = bool(below.strip()) and _indent(below) > _indent(lines[at]) and not _ITEM.match(below)
    if _HEADER.match(line):
        return opens or _is_statement(f"{line}\n pass")
    if opens and line[-1] in "([{,":
        return any(_is_statement(line + closing) for closing in ")]}")
    return _is_statement(line)


def _is_statement(line: str) -> bool:
    """Whether it is Python that is unlikely to be English too, as "Note: good" and "Good (mostly)" are."""
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(line).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    match body:
        case [ast.Expr(ast.Call(func=called))]:
            return line.encode()[called.end_col_offset :].startswith(b"(")
        case [statement]:
            return isinstance(statement, _STATEMENTS) or hasattr(statement, "body")
    return False


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
