"""A notebook of the staff's, such as a reference or a starter: as code, and as a file to hand out."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import Any

from grader.formats.check_calls import without_check_calls
from grader.formats.decoding import decode_source, decode_text
from grader.formats.notebooks import NotANotebook, code_cells, read_notebook
from grader.formats.tokens import code_tokens
from grader.formats.written_files import files_written
from grader.model.files import File, Source

_KEPT_OF_NOTEBOOK = ("kernelspec", "language_info")
_KEPT_OF_CELL = ("deletable", "editable", "tags")


def is_notebook_name(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def notebook_source(name: str, text: str) -> Source:
    """The notebook as a module, with the files that it writes beside it. Raises NotANotebook."""
    cells = code_cells(name, text)
    written = tuple(each.source(each.path) for each in files_written(cells))
    return replace(without_check_calls(read_notebook(name, cells).source), beside=written)


def answering(source: Source, wanted: str) -> Source:
    """What answers a task's `file`: the module of that name that the notebook writes, or else the source itself."""
    for each in source.beside:
        if each.name.endswith(".py") and (each.name == wanted or fnmatchcase(each.name, wanted)):
            others = tuple(other for other in source.beside if other is not each)
            return replace(each, name=f"{source.name}/{each.name}", beside=others, notebook=source.notebook)
    return source


def companions(source: Source) -> tuple[tuple[Source, ...], tuple[File, ...]]:
    """The modules and the data files that its notebook writes."""
    modules = tuple(each for each in source.beside if each.name.endswith(".py"))
    return modules, tuple(File(each.name, each.text.encode()) for each in source.beside if each not in modules)


def code_in(file: File) -> list[str]:
    """The texts in which a file may hold code. A notebook has its module, and each file that it writes."""
    if is_notebook_name(file.name):
        with suppress(NotANotebook):
            source = notebook_source(file.name, decode_text(file.data)[0])
            return [each.text for each in (source, *source.beside)]
    return [decode_source(file.data)[0]]


def without_async(text: str) -> str:
    """Code with the same names in the same scopes, but no `await`, which newer `symtable`s refuse at a top level."""
    parts, done = [], 0
    for token, following in pairwise(code_tokens(text)):
        if token.text in ("async", "await"):
            parts.append(text[done : token.start])
            done = following.start
    return "".join(parts) + text[done:]


def handout(text: str) -> str:
    """A readable notebook without its outputs and the notes of other tools, which may show a solution's results."""
    notebook = json.loads(text)
    old = "cells" not in notebook
    cells = [cell for sheet in notebook["worksheets"] for cell in sheet["cells"]] if old else notebook["cells"]
    return _dumped([_cleared(cell) for cell in cells], _kept(notebook, _KEPT_OF_NOTEBOOK))


def with_code_cells(notebook: str, texts: Sequence[str]) -> str:
    """A `handout`, or a new notebook if that is empty, with a cell added for each text."""
    start = json.loads(notebook or _dumped([], {}))
    added = [_cleared({"cell_type": "code", "source": text}) for text in texts]
    return _dumped(start["cells"] + added, start["metadata"])


def cell_texts(notebook: str) -> Iterator[str]:
    """The text of each cell of a `handout`, of whatever kind."""
    return ("".join(cell["source"]) for cell in json.loads(notebook)["cells"])


def _cleared(cell: dict[str, Any]) -> dict[str, Any]:
    kind = "markdown" if cell["cell_type"] == "heading" else cell["cell_type"]
    text = cell.get("source") or cell.get("input") or ""
    lines = [text] if isinstance(text, str) else text if isinstance(text, list) else []
    kept = {
        "cell_type": kind,
        "metadata": _kept(cell, _KEPT_OF_CELL),
        "source": "".join(map(str, lines)).splitlines(keepends=True),
    }
    if kind == "code":
        return kept | {"execution_count": None, "outputs": []}
    return kept | ({"attachments": cell["attachments"]} if cell.get("attachments") else {})


def _kept(owner: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    metadata = owner.get("metadata")
    return {name: metadata[name] for name in names if name in metadata} if isinstance(metadata, dict) else {}


def _dumped(cells: list[dict[str, Any]], metadata: dict[str, Any]) -> str:
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}, indent=1) + "\n"
