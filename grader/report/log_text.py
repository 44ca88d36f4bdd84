"""Users' text, made harmless in a terminal and in a CI log."""

import re

from grader.formats.text import printable

# GitHub Actions obeys a line that starts with `::` after any whitespace, and `##[` anywhere in a line. Azure Pipelines
# and TeamCity put a word between `##` and `[`.
_LEADING_COLONS = re.compile(r"^([^\S\n]*+)::", re.MULTILINE)
_HASHES = re.compile(r"#(?=#\w*+\[)")


def log_safe(text: str) -> str:
    """The text, still readable, but no longer an escape sequence or a workflow command."""
    return defuse_hashes(_LEADING_COLONS.sub(r"\1\\::", printable(text)))


def defuse_hashes(text: str) -> str:
    return _HASHES.sub(r"#\\", text)
