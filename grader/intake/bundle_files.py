"""The files in a student's folder that the self-check put there. None is an answer, even if it is handed in."""

import re

BEFORE_THE_UPDATE = "before the update"
"""Tags the student's own version of a given file that had to be replaced."""
FROM_THE_BUNDLE = "from the bundle"
"""Tags the staff's version of a file that is the student's to keep."""
PAGES = "selfcheck-report*.html"
"""What the launcher leaves where there is no terminal."""
CASES_FILE = "test_selfcheck.py"
"""Where pytest finds a bundle's cases. It is nobody's work, unless the spec asks for a file of that name."""

_NAMES = frozenset({"selfcheck.py", "TASKS.md", "report.html", "result.json"})
_NUMBERED = re.compile(
    rf"selfcheck-report(-\d+)?\.html|.* \(({BEFORE_THE_UPDATE}|{FROM_THE_BUNDLE})( \d+)?\)(\.[^.]*)?"
)


def is_from_the_selfcheck(base: str) -> bool:
    return base in _NAMES or _NUMBERED.fullmatch(base) is not None
