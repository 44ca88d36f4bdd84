"""A handed-in file as Python source."""

from dataclasses import dataclass

from grader.intake import limits
from grader.intake.items import Item, Unreadable
from grader.model.decoding import decode_source, decode_text
from grader.model.files import Source

_OTHER_FORMATS = (
    (b"PK\x03\x04", "a zip or a word processor's document"),
    (b"\xd0\xcf\x11\xe0", "a word processor's document"),
    (b"{\\rtf", "a rich text document"),
    (b"%PDF", "a PDF"),
    (b"\x89PNG", "a picture"),
    (b"\xff\xd8\xff", "a picture"),
    (b"\x00\x05\x16\x07", "a macOS resource file"),
    (b"version https://git-lfs", "a Git LFS pointer"),
)


@dataclass(frozen=True)
class Decoded:
    source: Source
    guessed_encoding: str = ""
    cells_with_magics: tuple[int, ...] = ()


class Reader:
    """Decodes each file of a hand-in at most once."""

    def __init__(self, source_kb: int) -> None:
        self._source_kb = source_kb
        self._known: dict[Item, Decoded | Unreadable] = {}
        self._bytes = 0

    def decoded(self, item: Item) -> Decoded:
        """Raises Unreadable."""
        if item not in self._known:
            try:
                self._known[item] = self._decode(item)
            except Unreadable as error:
                self._known[item] = error
        known = self._known[item]
        if isinstance(known, Unreadable):
            raise known
        return known

    def text(self, item: Item) -> str | None:
        try:
            return self.decoded(item).source.text
        except Unreadable:
            return None

    def _decode(self, item: Item) -> Decoded:
        is_notebook = ".ipynb" in item.base.lower()
        if not is_notebook:
            check_size(item.name, item.size, self._source_kb)
        elif item.size > limits.NOTEBOOK_BYTES:
            most = f"{limits.NOTEBOOK_BYTES // limits.MB} MB"
            raise Unreadable(f"{item.name} is past the limit of {most} for a notebook. Clear its outputs.")
        self._bytes += item.size
        if self._bytes > limits.SOURCE_BYTES + self._source_kb * 1024 or len(self._known) >= limits.SOURCE_FILES:
            most = f"{limits.SOURCE_FILES:,} files or {limits.SOURCE_BYTES // limits.MB} MB"
            raise Unreadable(f"{item.name} is past the limit of {most} of source.")
        data = item.read()
        for start, kind in _OTHER_FORMATS:
            if data.startswith(start):
                raise Unreadable(f"{item.name} is {kind}, not Python source. Save the code as plain text.")
        text, guessed = decode_text(data) if is_notebook else decode_source(data)
        # Browsers save notebooks under other names, and students rename scripts to .ipynb.
        signs = is_notebook + text.lstrip().startswith("{") + ('"nbformat"' in text)
        if signs < 2:
            if is_notebook and text.lstrip().startswith("<"):
                raise Unreadable(f"{item.name} is a web page, not a notebook. Download the notebook itself.")
            check_size(item.name, item.size, self._source_kb)
            return Decoded(Source(item.name, text), guessed)
        from grader.intake.notebooks import read_notebook

        source, changed = read_notebook(item.name, text)
        check_size(f"The code in {item.name}", len(source.text.encode()), self._source_kb)
        return Decoded(source, guessed, tuple(changed))


def check_size(name: str, size: int, source_kb: int) -> None:
    if size > source_kb * 1024:
        raise Unreadable(f"{name} is {-(-size // 1024):,} KB, past the limit of {source_kb:,} KB (limits.source_kb).")
