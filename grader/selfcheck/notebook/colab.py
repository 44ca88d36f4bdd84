"""On Colab the notebook is on no disk of the kernel's, so its open cells take the place of the saved file."""

import io
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.formats.notebooks import NotANotebook, code_cells, read_notebook
from grader.formats.outline import outline
from grader.intake.assembly import assemble
from grader.intake.folders import list_path
from grader.intake.items import Item, Listing
from grader.intake.wanted import Wanted, stem_of
from grader.model.spec import Spec
from grader.model.submission import Submission


def with_open_notebook(
    folder: Path, spec: Spec, wanted: Sequence[Wanted], saved: Submission, cells: list[dict[str, Any]]
) -> Submission | None:
    """The folder's work, with these cells for the file that they answer. None if they answer none."""
    text = json.dumps({"cells": cells})
    defined: set[str] = set()
    with suppress(NotANotebook):
        source = read_notebook("", code_cells("", text)).source
        defined = {name for each in outline(source.text) for name in each.defines}
    chosen, paths = dict(saved.chosen), dict(saved.paths)
    files = {want: paths.get(name := chosen.get(want.pattern, want.pattern), name) for want in wanted}
    answered = [files[want] for want in wanted if want.names & defined]
    notebooks = {name for name in files.values() if name.endswith(".ipynb")}
    if not (answered := answered or (list(notebooks) if len(notebooks) == 1 else [])):
        return None
    names = {f"{stem_of(name)}.ipynb" for name in answered}
    listing, data = Listing(), text.encode()
    list_path(listing, str(folder), "", working=True)
    listing.items = [item for item in listing.items if item.name not in {*answered, *names}]
    listing.items += [Item(name, len(data), lambda: io.BytesIO(data)) for name in sorted(names)]
    return assemble(saved.id, listing, spec, own=True)
