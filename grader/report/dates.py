"""The date on a page, which is when what it says last changed. So a regrade that changes nothing changes no file."""

import re
from datetime import datetime
from pathlib import Path

from grader.report.wording import time_text

# Users' text is escaped, so it can hold neither.
_SLOT = b"<!--date-->"
_DATE = re.compile(rb'<span class="dated">Updated <time datetime="([^"<]*)">[^<]*</time></span>')


def dated(page: str, replaces: Path | str) -> bytes:
    """The page's bytes with today's date, or with that of the file it replaces if nothing else differs."""
    new, old = page.encode("utf-8", "backslashreplace"), _read(replaces)
    if _SLOT not in old and undated(old) == new:
        return old
    now = datetime.now().astimezone()
    time = f'<time datetime="{now.isoformat(timespec="seconds")}">{time_text(now)}</time>'
    return new.replace(_SLOT, f'<span class="dated">Updated {time}</span>'.encode(errors="replace"), 1)


def undated(page: bytes) -> bytes:
    return _DATE.sub(_SLOT, page, 1)


def date_of(page: Path) -> datetime | None:
    found = _DATE.search(_read(page))
    try:
        return datetime.fromisoformat(found[1].decode()).astimezone() if found else None
    except (ValueError, OverflowError, OSError):
        return None


def _read(path: Path | str) -> bytes:
    try:
        return Path(path).read_bytes() if Path(path).is_file() else b""
    except OSError:
        return b""
