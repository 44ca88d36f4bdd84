"""Digests that tell whether a person has changed a file."""

import hashlib
import json
from contextlib import suppress


def digest(data: bytes) -> str:
    # Git's conversion of line endings is not an edit.
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def written_digest(name: str, data: bytes) -> str:
    """The digest of what was written in a file. Of a notebook that is its cells: running and saving change the rest."""
    if name.lower().endswith(".ipynb"):
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            cells = [(cell["cell_type"], "".join(cell["source"]).rstrip()) for cell in json.loads(data)["cells"]]
            # Running the last cell adds an empty one.
            data = json.dumps([(kind, text.splitlines()) for kind, text in cells if text]).encode()
    return digest(data)
