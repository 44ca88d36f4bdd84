"""The files that exports start from."""

import re
from pathlib import Path

_FOLDER = Path(__file__).with_name("templates")


def template(name: str, **values: str) -> bytes:
    """With each `@NAME@` filled in, and Unix line endings even from a Windows checkout."""
    text = (_FOLDER / f"{name}.in").read_text(encoding="utf-8")
    # In one pass, so that a title which looks like a placeholder stays as it is.
    return re.sub(r"@([A-Z]+)@", lambda found: values[found[1].lower()], text).encode()
