"""A CSV file as people and spreadsheets save it: any separator, encoding or letter case, under a title or not."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path

from grader.formats.decoding import decode_text, guess_warning
from grader.model.errors import InputError

MOST_MB = 64
_HEADER_WITHIN = 30
_SEPARATORS = ",;\t|"
_NUMBER = re.compile(r"[-+]?(?:\d{1,15}(?:[.,]\d{0,20})?|[.,]\d{1,20})")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(,)\d{3})+\.\d+|[1-9]\d{0,2}(?:([. ])\d{3})+,\d+")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: tuple[str, ...]

    def text(self, column: int | None) -> str:
        return "" if column is None else self.cells[column].strip()


@dataclass(frozen=True)
class Table:
    path: str
    header: Row
    rows: tuple[Row, ...]
    """Those under the header that aren't blank, each as wide as it."""
    separator: str = ","
    is_plain_utf8: bool = True
    """It had no BOM, and was in no other encoding."""
    above: tuple[Row, ...] = ()
    """The title, if any."""
    warnings: tuple[str, ...] = ()

    def column(self, *headings: str) -> int | None:
        """The position of the first of these headings that the table has."""
        keys = [heading_key(cell) for cell in self.header.cells]
        for heading in headings:
            if keys.count(key := heading_key(heading)) > 1:
                raise self.error(f'two columns are headed "{heading}". Remove or rename one.', self.header)
            if key in keys:
                return keys.index(key)
        return None

    def error(self, message: str, row: Row | None = None) -> InputError:
        return InputError.at(self.path, message, row.line if row else 0)


def heading_key(text: str) -> str:
    """A heading's letters and digits, which are equal for `Student ID`, ` student_id` and `StudentId`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def read_number(text: str) -> Fraction | None:
    """The number, with a decimal point or comma. None for other text, and for `1,234`, which could be either."""
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1] or grouped[2], "")
    elif _MAYBE_THOUSANDS.fullmatch(text):
        return None
    return Fraction(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def read_table(path: Path, headings: Collection[str]) -> Table:
    """Read a CSV file. Its header is the row with most of `headings`, or else the first of the fullest rows."""
    data = _contents(path)
    text, guessed = decode_text(data, keep_line_endings=True)  # One inside a cell is part of that cell.
    text = text.lstrip("\ufeff")
    if "\0" in text or (guessed and "\ufffd" in text):
        raise InputError.at(path, "this is not text in an encoding that is read. Save it as CSV (UTF-8).")
    previous = csv.field_size_limit(MOST_MB << 20)
    try:
        keys = {heading_key(heading) for heading in headings}
        _, separator, position = max((_best_header(text, it, keys) for it in _SEPARATORS), key=lambda best: best[0])
        rows = list(_rows(text, separator, path))
    finally:
        csv.field_size_limit(previous)
    if not rows:
        raise InputError.at(path, "this file is empty.")
    header = rows[position]
    return Table(
        str(path),
        header,
        tuple(_as_wide_as(header, row, separator, path) for row in rows[position + 1 :]),
        separator,
        is_plain_utf8=text.encode() == data,
        above=tuple(rows[:position]),
        warnings=(guess_warning(path.name, guessed),) if guessed else (),
    )


def _contents(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            data = stream.read((MOST_MB << 20) + 1)
    except OSError as error:
        raise InputError.at(path, f"this file can't be read: {error.strerror}.") from error
    if len(data) > MOST_MB << 20:
        raise InputError.at(path, f"this file is past the limit of {MOST_MB} MB for a table.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError.at(path, "this is a workbook or a zip, not a CSV file. Save it as CSV (UTF-8).")
    return data


def _best_header(text: str, separator: str, keys: set[str]) -> tuple[tuple[int, int], str, int]:
    """How well this separator does, and the header's position among the rows that aren't blank."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    rows = list(islice((cells for cells in reader if any(map(str.strip, cells))), _HEADER_WITHIN))
    scores = [
        (len(keys.intersection(map(heading_key, cells))), sum(bool(cell.strip()) for cell in cells)) for cells in rows
    ]
    # A lone known word, in a title or among the data, doesn't make a header.
    widest = max((filled for _, filled in scores), default=0)
    scores = [(known if filled > 1 or widest < 3 else 0, filled) for known, filled in scores]
    best = max(range(len(rows)), key=lambda row: (scores[row][0], 0 if scores[row][0] else scores[row][1]), default=0)
    return scores[best] if rows else (0, 0), separator, best


def _rows(text: str, separator: str, path: Path) -> Iterator[Row]:
    # People type a space after the separator; an LMS never puts one before a quote.
    spaced = f'{separator} "' in text[:5000] and f'{separator}"' not in text[:5000]
    line = 1
    if spaced:
        text = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True, skipinitialspace=spaced)
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(line, tuple(cells))
            line = reader.line_num + 1
    except csv.Error as error:
        message = 'a quote that opens here is not closed where its cell ends. Inside a cell, write a quote as "".'
        raise InputError.at(path, message, line) from error


def _as_wide_as(header: Row, row: Row, separator: str, path: Path) -> Row:
    width = len(header.cells)
    if any(map(str.strip, row.cells[width:])):
        remedy = f"Put quotes around a cell that holds {separator!r}"
        raise InputError.at(
            path, f"this row has {len(row.cells)} cells and the header has {width}. {remedy}.", row.line
        )
    return Row(row.line, (row.cells + ("",) * width)[:width])
