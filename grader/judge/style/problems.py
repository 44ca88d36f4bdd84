"""What ruff finds in one source, by the source's own lines, whatever its comments ask ruff to overlook."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.formats import ruff_command
from grader.formats.check_calls import was_check_import
from grader.formats.ruff_command import Diagnostic
from grader.formats.spec_notebooks import with_code_cells
from grader.formats.tokens import Token, TokenKind, code_tokens, tokens
from grader.model.files import Source
from grader.model.spec import Lint

# Even with `--ignore-noqa`, these rules heed `# type: ignore`, `# isort: skip` and the like, or an empty `__all__`.
_CAN_BE_SILENCED = re.compile(r"E501|W505|I\d+|D1\d+")
_DIRECTIVE = re.compile(r"\b\w+(?=\s*:(?!//))|noqa|nosec", re.IGNORECASE)
_ABOUT_USE = ("F401", "F821", "F841")


@dataclass(frozen=True, slots=True)
class StyleProblem:
    code: str
    """Empty where ruff can't parse the code."""
    message: str
    """In ruff's words."""
    line: int
    last_line: int
    text: str
    """What is at fault, if that is within one line."""


def problems_in(source: Source, lint: Lint, modules: Sequence[str] = ()) -> list[StyleProblem]:
    """Every problem, in order. `modules` are the student's own. Raises GraderFault if ruff fails."""
    lines, plain = source.text.split("\n"), _without_directives(source.text)
    silenced = [code for code in lint.codes if _CAN_BE_SILENCED.fullmatch(code)] if plain != source.text else []
    # Preview changes what stable rules find, so the two kinds are checked apart.
    runs = (
        (source.text, [code for code in lint.codes if code not in silenced], False),
        (plain, silenced, False),
        (source.text, lint.preview_codes, True),
    )
    problems = [
        _problem(found, source, lines)
        for text, codes, preview in runs
        if codes
        for found in ruff_command.check(*_document(source, text), lint, codes, preview=preview, modules=modules)
    ]
    return sorted(_not_from_magics(source, lines, problems), key=lambda problem: problem.line)


def _without_directives(text: str) -> str:
    """The text with as many x's for each word that may be addressed to a tool."""

    def masked(token: Token) -> str:
        if token.kind is TokenKind.COMMENT:
            return _DIRECTIVE.sub(lambda found: "x" * len(found[0]), token.text)
        return "__xxx__" if token.text == "__all__" else token.text

    parts, done = [], 0
    for token in tokens(text):
        parts += [text[done : token.start], masked(token)]
        done = token.end
    return "".join(parts) + text[done:]


def _is_notebook(source: Source) -> bool:
    """Whether it is a notebook's own code, and not a module that a notebook writes."""
    return bool(source.cells) and not source.name.endswith(".py")


def _document(source: Source, text: str) -> tuple[str, str]:
    """What to send to ruff, and under which name. A student's own name for it could turn rules off."""
    if not _is_notebook(source):
        return text, "__init__.py" if source.name.endswith("/__init__.py") else "work.py"
    lines = text.removesuffix("\n").split("\n")
    for line in source.rewritten:
        # To ruff, a magic above an import is no code, while the `pass` that stands for it would be.
        if [token.text for token in code_tokens(lines[line - 1])] == ["pass"]:
            lines[line - 1] = lines[line - 1].partition("pass")[0] + "%magic"
    starts = [first - 1 for first, _ in source.cells]
    cells = ["\n".join(lines[start:end]) for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)]
    return with_code_cells("", cells), "work.ipynb"


def _problem(found: Diagnostic, source: Source, lines: list[str]) -> StyleProblem:
    above = source.cells[found.cell - 1][0] - 1 if found.cell else 0
    line = min(above + found.line, len(lines))
    # A range that ends with a line's end is given as ending at the start of the next.
    last = min(max(line, above + found.last_line - (found.columns[1] == 0)), len(lines))
    text = lines[line - 1][slice(*found.columns)] if found.line == found.last_line else ""
    return StyleProblem(found.code, found.message, line, last, text)


def _not_from_magics(source: Source, lines: list[str], problems: list[StyleProblem]) -> Iterator[StyleProblem]:
    """The problems, less those that come of leaving magics out: `%timeit f(n)` uses names, and `%run` makes them."""
    rewritten = set(source.rewritten)
    words = {word for line in rewritten for word in re.findall(r"\w+", lines[line - 1])}
    runs_a_file = any(token.text == "*" for line in rewritten for token in code_tokens(lines[line - 1]))
    for each in problems:
        is_excused = (
            each.line in rewritten
            or (each.code in _ABOUT_USE and each.text in words)
            or (each.code == "F405" and runs_a_file)
            # Imports that run on into the self-check's are only a part of their block.
            or (each.code == "I001" and each.last_line + 1 in rewritten and was_check_import(lines[each.last_line]))
            or (each.code == "W391" and bool(source.cells))
        )
        if not (each.code and is_excused):
            yield each
