"""Bytes as people's editors save them, to text.

Encoding detectors misread short files, so the order is fixed: a BOM, a coding line, UTF-8, then cp1252.
"""

import codecs
import re

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODING_LINE = re.compile(rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
# Codecs that are no encoding of a file, and some of which take quadratic time.
_NOT_FOR_FILES = frozenset({"punycode", "idna", "unicode-escape", "raw-unicode-escape", "utf-7", "utf-16", "utf-32"})


def decode_source(data: bytes) -> tuple[str, str]:
    """As `decode_text`, but heeding Python's coding line."""
    if found := _CODING_LINE.match(data[:1000]):
        try:
            name = codecs.lookup(found[1].decode()).name
            if not name.startswith(tuple(_NOT_FOR_FILES)):
                return _with_newlines(data.decode(name)), ""
        except (LookupError, ValueError):
            pass
    return decode_text(data)


def decode_text(data: bytes) -> tuple[str, str]:
    """The text, with `\\n` line endings, and the name of its encoding if that had to be guessed."""
    for bom, name in _BOMS:
        if data.startswith(bom):
            return _with_newlines(data.decode(name, "replace")), ""
    if name := _bare_utf16(data):
        return _with_newlines(data.decode(name, "replace")), name
    try:
        return _with_newlines(data.decode()), ""
    except UnicodeDecodeError:
        return _with_newlines(data.decode("cp1252", "replace")), "cp1252"


def _bare_utf16(data: bytes) -> str:
    """Mostly ASCII text in UTF-16 has a null in every other byte."""
    even, odd = data[:200:2], data[1:200:2]
    if odd.count(0) > len(odd) / 2 and 0 not in even[:2]:
        return "utf-16-le"
    return "utf-16-be" if even.count(0) > len(even) / 2 and 0 not in odd[:2] else ""


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
