"""A handed-in file as Python source."""

from dataclasses import replace
from itertools import pairwise

from grader.formats.check_calls import without_check_calls
from grader.formats.decoding import decode_source, decode_text
from grader.formats.notebooks import Cell, Decoded, NotANotebook, code_cells, read_notebook
from grader.formats.outline import Statement, outline
from grader.formats.tokens import code_tokens
from grader.intake import limits
from grader.intake.items import Item, Unreadable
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


class Reader:
    """Decodes each file of a hand-in at most once."""

    def __init__(self, source_kb: int) -> None:
        self._source_kb = source_kb
        self._contents: dict[Item, tuple[str | list[Cell], str] | Unreadable] = {}
        self._decoded: dict[Item, Decoded] = {}
        self._bytes = 0

    def decoded(self, item: Item) -> Decoded:
        """The file as a module. Raises Unreadable."""
        if item not in self._decoded:
            contents, guessed = self._contents_of(item)
            name = item.name
            read = Decoded(Source(name, contents)) if isinstance(contents, str) else read_notebook(name, contents)
            self._decoded[item] = replace(read, source=without_check_calls(read.source), guessed_encoding=guessed)
        return self._decoded[item]

    def remember(self, item: Item, source: Source) -> None:
        """Take this as the source of a file that needs no decoding."""
        self._decoded[item] = Decoded(source)

    def text(self, item: Item) -> str | None:
        try:
            return self.decoded(item).source.text
        except Unreadable:
            return None

    def statements(self, item: Item) -> tuple[Statement, ...]:
        """Its top-level statements, if it can be read. Those of broken cells come first: they replace nothing."""
        if (text := self.text(item)) is None:
            return ()
        return (*(each for cell in self.decoded(item).broken for each in cell.statements), *outline(text))

    def cells(self, item: Item) -> list[Cell]:
        """Its code cells, if it is a notebook that can be read."""
        try:
            contents, _ = self._contents_of(item)
        except Unreadable:
            return []
        return [] if isinstance(contents, str) else contents

    def _contents_of(self, item: Item) -> tuple[str | list[Cell], str]:
        """Its text or a notebook's code cells, and its encoding if that was guessed."""
        if item not in self._contents:
            try:
                self._contents[item] = self._read(item)
            except Unreadable as error:
                self._contents[item] = error
        known = self._contents[item]
        if isinstance(known, Unreadable):
            raise known
        return known

    def _read(self, item: Item) -> tuple[str | list[Cell], str]:
        is_named = is_named_as_notebook(item)
        if not is_named:
            check_size(item.name, item.size, self._source_kb)
        elif item.size > limits.NOTEBOOK_BYTES:
            most = f"{limits.NOTEBOOK_BYTES // limits.MB} MB"
            raise Unreadable(f"{item.name} is past the limit of {most} for a notebook. Clear its outputs.")
        self._bytes += item.size
        if self._bytes > limits.SOURCE_BYTES + self._source_kb * 1024 or len(self._contents) >= limits.SOURCE_FILES:
            most = f"{limits.SOURCE_FILES:,} files or {limits.SOURCE_BYTES // limits.MB} MB"
            raise Unreadable(f"{item.name} is past the limit of {most} of source.")
        data = item.read()
        for start, kind in _OTHER_FORMATS:
            if data.startswith(start):
                raise Unreadable(f"{item.name} is {kind}, not Python source. Save the code as plain text.")
        text, guessed = decode_text(data) if is_named else decode_source(data)
        # Browsers save notebooks under other names, and students rename scripts to .ipynb.
        first = text.lstrip()[:1]
        if not (is_named and first == "{"):
            if is_named and first == "<":
                raise Unreadable(f"{item.name} is a web page, not a notebook. Download the notebook itself.")
            check_size(item.name, item.size, self._source_kb)
            if not ((is_named or first == "{") and _is_notebook_json(text)):
                return text, guessed
        try:
            cells = code_cells(item.name, text)
        except NotANotebook as error:
            raise Unreadable(str(error)) from error
        check_size(f"The code in {item.name}", sum(len(code.encode()) + 1 for _, code in cells), self._source_kb)
        return cells, guessed


def is_named_as_notebook(item: Item) -> bool:
    return ".ipynb" in item.base.lower()


def _is_notebook_json(text: str) -> bool:
    """Whether it is a notebook, whole or damaged, and not a script that merely holds such a dict."""
    has_key = any((key.text, colon.text) == ('"nbformat"', ":") for key, colon in pairwise(code_tokens(text)))
    return has_key and not any(statement.tree and statement.binds for statement in outline(text))


class TooLong(Unreadable):
    """A source is past `limits.source_kb`."""


def check_size(name: str, size: int, source_kb: int) -> None:
    if size > source_kb * 1024:
        raise TooLong(f"{name} is {-(-size // 1024):,} KB, past the limit of {source_kb:,} KB.")
