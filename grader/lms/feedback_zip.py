"""The zip that Moodle takes under "Upload multiple feedback files in a zip"."""

import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from grader.intake.entries import Entry


def write_feedback_zip(stream: IO[bytes], pages: Iterable[tuple[Entry, Path]]) -> int:
    """Each student's page, under the name that their work had in the download. Returns how many there were."""
    count = 0
    with zipfile.ZipFile(stream, "w") as archive:
        for entry, page in pages:
            if entry.feedback_prefix:
                # Moodle goes by the number, and skips what starts like a hidden file. The date is fixed, so that
                # the same marks give the same zip.
                info = zipfile.ZipInfo(f"{entry.feedback_prefix.lstrip('.~')}feedback.html")
                info.external_attr = 0o644 << 16
                archive.writestr(info, page.read_bytes(), zipfile.ZIP_DEFLATED, compresslevel=3)
                count += 1
    return count
