"""CSV that a spreadsheet opens as it was meant."""

import csv
import io
import re
from collections.abc import Iterable

from grader.formats.text import printable

# In many countries Excel splits rows at semicolons, so a cell may also start after one.
_FORMULA = re.compile(r"""(?:\A|(?<=;))(?=[\s"]*[-=+@＝＋－＠])""")


def csv_text(heading: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """A table as CSV, to be written as UTF-8 with its line endings as they are. The BOM tells Excel so."""
    stream = io.StringIO()
    writer = csv.writer(stream)
    writer.writerow(heading)
    writer.writerows(rows)
    return "\ufeff" + stream.getvalue()


def as_text(cell: str) -> str:
    """A cell that no spreadsheet takes for a formula."""
    return _FORMULA.sub("'", printable(cell).replace("\n", " ").replace("\t", " "))
