"""The files that exports start from."""

from pathlib import Path

_FOLDER = Path(__file__).with_name("templates")


def template(name: str, **values: str) -> bytes:
    """With each `@NAME@` filled in, and Unix line endings even from a Windows checkout."""
    text = (_FOLDER / f"{name}.in").read_text(encoding="utf-8")
    for placeholder, value in values.items():
        text = text.replace(f"@{placeholder.upper()}@", value)
    return text.encode()
