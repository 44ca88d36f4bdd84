"""A notebook as it was saved, in nbformat 3 or 4: every cell, with its outputs and attachments."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from grader.formats.text import plain_newlines

Bundle = Mapping[str, str]
"""One thing in each of its media types."""

_OLD_TYPES = {
    "png": "image/png",
    "jpeg": "image/jpeg",
    "svg": "image/svg+xml",
    "html": "text/html",
    "markdown": "text/markdown",
}
_ANSI = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\([A-Z])")


@dataclass(frozen=True)
class Output:
    text: str
    """Its plain form, as a terminal would leave it."""
    forms: Bundle
    is_error: bool = False


@dataclass(frozen=True)
class SavedCell:
    number: int
    """Cells of every kind count, from 1."""
    kind: str
    text: str
    outputs: tuple[Output, ...]
    attachments: Mapping[str, Bundle]


def saved_cells(text: str) -> list[SavedCell] | None:
    """The cells, or None if it is no notebook. A part that is not as Jupyter writes it counts as empty."""
    try:
        notebook = _mapping(json.loads(text))
    except (ValueError, RecursionError):
        return None
    if not isinstance(notebook.get("cells", notebook.get("worksheets")), list):
        return None
    sheets = [notebook] if "cells" in notebook else notebook["worksheets"]
    cells = (cell for sheet in sheets for cell in _list(_mapping(sheet).get("cells")))
    return [_cell(number, _mapping(cell)) for number, cell in enumerate(cells, 1)]


def _cell(number: int, cell: dict[str, Any]) -> SavedCell:
    kind = _text(cell.get("cell_type"))
    text = plain_newlines(_text(cell.get("source", cell.get("input")))).removesuffix("\n")
    if kind == "heading":
        kind, text = "markdown", f"# {text}"
    outputs = tuple(_output(_mapping(each)) for each in _list(cell.get("outputs")))
    attachments = {name: _bundle(forms) for name, forms in _mapping(cell.get("attachments")).items()}
    return SavedCell(number, kind, text, outputs, attachments)


def _output(output: dict[str, Any]) -> Output:
    if output.get("output_type") in ("error", "pyerr"):
        text = "\n".join(map(_text, _list(output.get("traceback"))))
        summary = f"{_text(output.get('ename'))}: {_text(output.get('evalue'))}"
        return Output(_as_left(text or summary), {}, is_error=True)
    forms = {new: _text(output[old]) for old, new in _OLD_TYPES.items() if old in output} | _bundle(output.get("data"))
    is_error = output.get("name", output.get("stream")) == "stderr"
    return Output(_as_left(forms.get("text/plain") or _text(output.get("text"))), forms, is_error)


def _as_left(text: str) -> str:
    """Without colours, and with only the last state of each progress bar."""
    lines = _ANSI.sub("", text).replace("\b", "").split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines).rstrip("\n")


def _bundle(value: object) -> dict[str, str]:
    return {kind: _text(form) for kind, form in _mapping(value).items()}


def _text(value: object) -> str:
    text = value if isinstance(value, str) else "".join(each for each in _list(value) if isinstance(each, str))
    # JSON can spell half a surrogate pair, which no page can hold.
    return text if text.isascii() else text.encode(errors="replace").decode()


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
